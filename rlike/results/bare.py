"""Results without row labels.

pandas joins a Series to a frame by its labels, and an array by position. So a result by row is a
Series or a DataFrame only if its input was one. Otherwise it is one of the arrays here, which
print the same. `on_rows_of` makes that choice.
"""

from types import EllipsisType, NoneType
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from rlike.errors import listing
from rlike.language.values.factor_array import FactorArray
from rlike.language.values.row_labels import labels, row_index
from rlike.printing.numbers import round_decimals
from rlike.results.arrays import positions
from rlike.results.base import OneAsNumber, Printed
from rlike.results.tables import Table, UnnamedVector, Vector, WithAttributes

_NEW_AXES = (NoneType, EllipsisType, bool, np.bool_)  # Keys that pick no rows or columns.
_OF_PANDAS = ("index", "loc", "values", "isna", "dropna", "fillna", "head", "sort_values", "idxmax")


class _Layout(NamedTuple):
    """How an array prints: as which labelled type, and with which row numbers and column names."""

    kind: type[Vector] | type[Table]
    rows: pd.Index
    columns: pd.Index | None = None


class _UnnamedRows(Table):
    """A matrix without row names, and perhaps without column names. R shows their positions."""

    def _titles(self, labels: pd.Index, axis: int) -> list[str]:
        if axis == 0:
            width = len(f"[{self.index.max() + 1},]") if len(self) else 0
            return [f"[{number},]".rjust(width) for number in labels]
        return super()._titles(labels, 1) if any(labels != "") else positions(len(labels), 1)


class BareVector(OneAsNumber, WithAttributes, np.ndarray):
    """An array that prints as R's vector. With no labels, it joins any frame by position."""

    _layout: _Layout | None = None  # A view or a reshaped array starts without one.

    def _laid_out(self, layout: _Layout | None) -> Self:
        self._layout = layout
        return self

    def _labelled(self) -> Any:
        """The Series or the DataFrame that prints as this does."""
        plain = self.to_numpy()
        if self._layout is not None:
            kind, rows, columns = self._layout
            return kind(plain, rows) if columns is None else kind(plain, rows, columns)
        if self.ndim == 2:
            return as_rows(plain, None, [""] * self.shape[1])._labelled()
        return UnnamedVector(plain) if self.ndim == 1 else plain

    def _lines(self) -> list[str]:
        return [repr(self._labelled())]

    def __getattr__(self, name: str) -> Any:
        if name in _OF_PANDAS:
            raise AttributeError(
                f"This result is an array, as its input had no row labels, so it has no .{name}. "
                "Assign it to a frame, or make a Series of it."
            )
        return object.__getattribute__(self, name)

    def to_numpy(self, dtype: Any = None, copy: bool = False) -> np.ndarray:
        """The plain array. With `iloc`, it lets one line of code read any result by row."""
        plain = np.asarray(self, dtype)
        return plain.copy() if copy else plain

    @property
    def iloc(self) -> Any:
        return self

    def __getitem__(self, key: Any) -> Any:
        part = super().__getitem__(key)
        if self._layout is None or not isinstance(part, BareVector):
            return part
        kind, rows, columns = self._layout
        keys: list[Any] = [*(key if isinstance(key, tuple) else [key]), slice(None), slice(None)]
        if any(isinstance(one, _NEW_AXES) or np.ndim(one) > 1 for one in keys):
            return part
        rows = rows[keys[0]]
        if columns is None:
            return part._laid_out(_Layout(kind, rows))
        columns = columns[keys[1]]
        if part.ndim == 2:
            return part._laid_out(_Layout(kind, rows, columns))
        kept = [axis for axis in (rows, columns) if isinstance(axis, pd.Index)]
        if kind is not Table and isinstance(rows, pd.Index):  # Only a matrix names its column.
            kept = []
        return part.view(BareVector)._laid_out(_Layout(Vector, *kept) if len(kept) == 1 else None)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        if not array.ndim:
            return array[()]
        is_by_cell = context is not None and context[0].signature is None
        if is_by_cell and array.shape == self.shape and self._layout is not None:
            return self._like(array)
        return array.view(BareVector)

    def _like(self, array: np.ndarray) -> Self:
        kind = BareMatrix if isinstance(self, BareMatrix) else BareVector
        return array.view(kind)._laid_out(self._layout)  # type: ignore[return-value]

    def round(self, decimals: Any = 0, out: Any = None) -> Any:
        plain, is_r = self.to_numpy(), self.dtype.kind == "f" and out is None
        return self._like(round_decimals(plain, decimals) if is_r else plain.round(decimals, out))

    __round__ = round

    def sort(self, *arguments: Any, **options: Any) -> None:
        self._layout = None  # The row numbers would no longer match the values.
        super().sort(*arguments, **options)

    def copy(self, order: Any = "C") -> Self:
        return _rebuilt(type(self), self.to_numpy().copy(order), vars(self))

    def __copy__(self) -> Self:
        return self.copy("K")

    def __deepcopy__(self, memo: Any) -> Self:
        return self.copy("K")

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (type(self), self.to_numpy(), vars(self))


def _rebuilt(kind: type[BareVector], values: np.ndarray, attributes: dict[str, Any]) -> Any:
    result = values.view(kind)
    vars(result).update(attributes)
    return result


class BareMatrix(BareVector):
    """A matrix whose columns have names, as in `x["lwr"]`, and whose rows have none."""

    @property
    def columns(self) -> pd.Index:
        if self._layout is None or self._layout.columns is None:
            raise AttributeError("This array has lost the names of its columns.")
        return self._layout.columns

    def __getitem__(self, key: Any) -> Any:
        names = key if isinstance(key, list) else [key]
        if not (names and all(isinstance(name, str) for name in names)):
            return super().__getitem__(key)
        if unknown := [name for name in names if name not in self.columns]:
            raise KeyError(f"There is no column {listing(unknown)}, only {listing(self.columns)}.")
        places = list(map(list(self.columns).index, names))
        return super().__getitem__((slice(None), places if isinstance(key, list) else places[0]))


class BareFactor(Printed, FactorArray):
    """A Categorical that prints as a factor."""

    def _lines(self) -> list[str]:
        return UnnamedVector(self)._lines()

    def copy(self, *order: Any) -> FactorArray:
        """A copy that prints as pandas does, since a user's frame keeps a copy of the column."""
        return FactorArray(self, copy=True)


class BareLogical(Printed, pd.arrays.BooleanArray):
    """True, False and NA, for which NumPy has no type."""

    def _lines(self) -> list[str]:
        return UnnamedVector(self)._lines()


def unlabelled(values: Any) -> Any:
    """A NumPy or pandas array as one that prints as R's, if that loses nothing."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return BareFactor(values)
    if isinstance(values, pd.arrays.BooleanArray):
        return BareLogical(values.to_numpy(bool, na_value=False), values.isna())
    is_plain = isinstance(values, np.ndarray | pd.arrays.NumpyExtensionArray)
    if is_plain or values.dtype.kind == "O" or isinstance(values.dtype, np.dtype):
        return np.asarray(values).view(BareVector)
    return values  # NumPy would lose its gaps or its time zone.


def as_rows(
    values: Any,
    index: pd.Index | None,
    columns: Any = None,
    kind: Any = None,
    *,
    numbers: pd.Index | None = None,
) -> Any:
    """Values by row: a Series or a DataFrame of type `kind` on `index`, or with none, an array.

    The array prints as `kind` would. If that shows row names, they are `numbers`, or 1, 2, 3.
    """
    if kind is None:
        is_named = index is not None or numbers is not None
        kind = UnnamedVector if columns is None else Table if is_named else _UnnamedRows
    names = [] if columns is None else [labels(columns)]
    if index is not None:
        # The index is a view, so that naming it does not rename the user's.
        return kind(values, index.view(), *names, copy=False)
    if kind is UnnamedVector:
        return unlabelled(values)
    rows = pd.RangeIndex(1, len(values) + 1) if numbers is None else numbers
    return values.view(BareMatrix if names else BareVector)._laid_out(_Layout(kind, rows, *names))


def on_rows_of(given: Any, values: Any, columns: Any = None, kind: Any = None) -> Any:
    """A result for each row of `given`, with row labels only if that has them.

    `values` is an array or a Categorical that nothing else holds; a matrix needs its `columns`.
    """
    return as_rows(values, row_index(given), columns, kind)


def without_labels(result: Vector | Table) -> Any:
    """A finished result as an array that prints the same."""
    if result.ndim == 1:
        values = (
            result.array if isinstance(result.dtype, pd.CategoricalDtype) else result.to_numpy()
        )
    else:
        values = result.to_numpy()
    columns = getattr(result, "columns", None)
    bare = as_rows(values.copy(), None, columns, type(result), numbers=result.index)
    vars(bare).update(result._own())
    return bare


def as_printed(result: Any) -> Any:
    """A result by row as a Series or a DataFrame. An array gets the row numbers that it prints."""
    return result._labelled() if isinstance(result, BareVector) else result
