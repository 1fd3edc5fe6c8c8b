"""Columns of any type without their labels, so that they go into a frame by position."""

from typing import Any

import numpy as np
import pandas as pd

from rlike.results.bare import BareVector
from rlike.results.base import Printed
from rlike.results.tables import UnnamedVector


class BareFactor(Printed, pd.Categorical):
    """A Categorical that prints as a factor."""

    def _lines(self) -> list[str]:
        return UnnamedVector(self)._lines()

    def copy(self, *order: Any) -> pd.Categorical:
        """A plain one, since a copy is what a user's frame keeps."""
        return pd.Categorical(self, copy=True)


def unlabelled(values: Any) -> Any:
    """A NumPy or pandas array as one that prints as R's, if that loses nothing."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return BareFactor(values)
    is_plain = isinstance(values, np.ndarray | pd.arrays.NumpyExtensionArray)
    if is_plain or values.dtype.kind == "O" or isinstance(values.dtype, np.dtype):
        return np.asarray(values).view(BareVector)
    return values  # NumPy would lose its gaps or its time zone.
