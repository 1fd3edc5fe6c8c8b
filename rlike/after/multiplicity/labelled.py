"""Arguments that have a number for each of several named things."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rlike.stats.describe.inputs import vector


def labelled_numbers(given: Any, argument: str) -> tuple[np.ndarray, list[str] | None]:
    """The numbers, and their labels unless those only count them."""
    if isinstance(given, Mapping):
        return vector(list(given.values()), argument), list(map(str, given))
    if not isinstance(given, pd.Series) or isinstance(given.index, pd.RangeIndex):
        return vector(given, argument), None
    return vector(given, argument), list(map(str, given.index))
