"""Small pieces of R's layout that the survival results share."""

from typing import Any

import numpy as np
import pandas as pd

from rlike.results.arrays import positions
from rlike.results.tables import Table, labels


def numbered_matrix(values: np.ndarray) -> Table:
    """A matrix without names, as R prints it."""
    height, width = values.shape
    return Table(values, labels(positions(height, 0)), labels(positions(width, 1)))


def frame_of(columns: dict[str, Any]) -> pd.DataFrame:
    """A plain frame whose rows count from 1."""
    return pd.DataFrame(columns, pd.RangeIndex(1, len(next(iter(columns.values()))) + 1))
