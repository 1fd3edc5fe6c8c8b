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


def unlabelled(values: Any) -> Any:
    """The values of an array, a Series or an Index, without labels."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return BareFactor(values)
    if isinstance(values.dtype, np.dtype) or values.dtype.kind == "O":
        return np.asarray(values).view(BareVector)
    return pd.array(values)  # NumPy would lose its gaps or its time zone.
