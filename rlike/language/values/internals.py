"""Whole-frame questions about columns."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd


def column_arrays(frame: pd.DataFrame) -> Iterator[Any]:
    columns = (column for _, column in frame.items())
    return (one.to_numpy() if isinstance(one.dtype, np.dtype) else one.array for one in columns)


def is_all_numbers(frame: pd.DataFrame) -> bool:
    """Whether NumPy holds each column as numbers."""
    return all(isinstance(one, np.dtype) and one.kind in "iuf" for one in frame.dtypes)
