"""Values without labels, such as a sequence, which go into a frame by position."""

from typing import Any

import numpy as np
import pandas as pd

from rlike.printing import layout
from rlike.printing.numbers import FEW_NUMBERS, round_decimals
from rlike.results.base import OneAsNumber, Printed
from rlike.results.cells import format_column
from rlike.results.tables import UnnamedVector
from rlike.settings import settings


class BareVector(OneAsNumber, Printed, np.ndarray):
    """An array that prints as R's vector. With no labels, it joins any frame by position."""

    def _lines(self) -> list[str]:
        plain = self.view(np.ndarray)
        if (
            self.ndim == 1
            and self.dtype.kind in "iuf"
            and 0 < len(self) <= min(FEW_NUMBERS, settings.max_print)
        ):
            return layout.indexed_vector(format_column(plain))  # Spares a Series.
        return [repr(UnnamedVector(plain) if self.ndim == 1 else plain)]

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array.view(BareVector) if array.ndim else array[()]

    def round(self, decimals: Any = 0, out: Any = None) -> Any:
        plain = self.view(np.ndarray)
        is_r = self.dtype.kind == "f" and out is None
        return (round_decimals(plain, decimals) if is_r else plain.round(decimals, out)).view(
            BareVector
        )

    __round__ = round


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
