"""R's tables, and its arrays with named dimensions.

Two dimensions are a DataFrame. One is a Series, and three or more a Series with a MultiIndex. The
names of the dimensions are those of the indexes, so they last through pandas' own operations.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rlike.errors import DataError
from rlike.language.values.convert import level_index, to_pandas, to_value
from rlike.language.values.kinds import Factor, Value, numbers, stored_array
from rlike.language.values.level_names import LevelNames, level_values, with_values
from rlike.language.values.user_table import UserTable, is_table
from rlike.printing import layout
from rlike.results.by_name import LevelsByName
from rlike.results.cells import format_column, row_names
from rlike.results.tables import Table, Vector, labels
from rlike.settings import settings

MISSING_LEVEL = "<NA>"
_TOTALS = ("all", "sum", "total", "totals", "grand total", "overall")
_INDENT = 2  # The indent of the row labels, under the name of their dimension.


class Array(NamedTuple):
    """Cells, with the labels and the name of each dimension. A name is None or may be ""."""

    values: np.ndarray
    levels: Sequence[Sequence[str]]
    names: Sequence[str | None]

    @classmethod
    def of(cls, x: Any, name: str = "x") -> "Array":
        """Read the numbers of a table, a frame, a Series, an array or nested lists."""
        if isinstance(x, pd.Series):
            if not (array := _cells_of(x)):
                raise DataError(f"{name} lacks some combinations of its labels. Use .unstack().")
            return array._replace(values=_counts(to_value(x, name), name).reshape(array.shape))
        if is_table(x):
            frame = UserTable(x, name)
            columns = [_counts(frame[key], f"The column {key!r} of {name}") for key in frame.names]
            if any(column.shape != (len(columns[0]),) for column in columns):
                raise DataError(f"The entries of {name} must be columns of one length.")
            values = np.array(columns).T if columns else np.empty((frame.length or 0, 0))
            if isinstance(x, pd.DataFrame):
                return cls(values, *_dimensions(x.axes))
            return cls(values, [positions(len(values), 0), frame.names], [None, None])
        cells = np.array(x, dtype=object) if isinstance(x, list | tuple) else np.atleast_1d(x)
        counts = _counts(to_value(cells.ravel(), name), name).reshape(cells.shape)
        levels = [positions(size, axis, cells.ndim) for axis, size in enumerate(cells.shape)]
        return cls(counts, levels, [None] * cells.ndim)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.levels))

    def as_table(self) -> "Counts | CrossTable":
        """As R's table, whose cells share one format."""
        return self._as_pandas(Counts, CrossTable)

    def as_matrix(self) -> Any:
        """As R's array or matrix, in which each column has a format of its own."""
        return self._as_pandas(NamedArray, NamedMatrix)

    def _as_pandas(self, series: type, frame: type) -> Any:
        axes = list(map(level_values, self.levels))
        for axis, name in zip(axes, self.names, strict=True):
            axis.name = name
        if len(axes) == 2:
            return frame(self.values, *axes)
        index = axes[0] if len(axes) == 1 else pd.MultiIndex.from_product(axes)
        return series(self.values.ravel(), index)

    def long(self) -> pd.DataFrame:
        """R's `as.data.frame` of a table: one row for each cell, with its count in Freq."""
        codes = np.unravel_index(np.arange(self.values.size), self.shape, order="F")
        columns = [
            *map(to_pandas, map(Factor, codes, (tuple(with_values(one)) for one in self.levels))),
            self.values.ravel("F"),
        ]
        names = [name or f"Var{place}" for place, name in enumerate(self.names, start=1)]
        frame = pd.DataFrame(dict(enumerate(columns)), pd.RangeIndex(1, self.values.size + 1))
        frame.columns = labels([*names, "Freq"])
        return frame


def counts_of(x: Any, name: str = "x") -> Array:
    """Read a table of counts. One with totals would count each case twice or more."""
    array = Array.of(x, name)
    refuse_totals(x, array, name, range(len(array.shape)))
    return array


def refuse_totals(x: Any, array: Array, name: str, axes: Iterable[int]) -> None:
    """Refuse a table if one of `axes` ends in the sums of its other cells, labelled as a total."""
    # In table(x), a level "total" may have as many cases as the others by chance.
    totals = ("sum",) if isinstance(x, Counts) and len(array.shape) == 1 else _TOTALS
    for axis in axes:
        last = str(array.levels[axis][-1]) if array.shape[axis] else ""
        is_named = last.strip(". ").lower() in totals or _has_corner(array)
        if is_named and _ends_in_sums(np.moveaxis(array.values, axis, 0)):
            raise DataError(
                f"{name} has totals, under {last!r}, so it is not a table of counts. Make it "
                "without margins, or drop them. If they are counts, pass .to_numpy()."
            )


def _has_corner(array: Array) -> bool:
    """Whether both dimensions end in one label, as pd.crosstab(margins_name=...) leaves them."""
    if array.values.ndim != 2 or min(array.shape) < 3 or array.levels[0][-1] != array.levels[1][-1]:
        return False
    return _ends_in_sums(array.values) and _ends_in_sums(array.values.T)


def _ends_in_sums(values: np.ndarray) -> bool:
    return len(values) > 1 and np.allclose(values[-1], values[:-1].sum(axis=0), 1e-9, 0)


def dimension(factor: Factor) -> list[str]:
    """A factor's levels as those of an array, in which they keep their values."""
    return LevelNames(level_index(factor), factor.levels)


def positions(size: int, axis: int, dimensions: int = 2) -> list[str]:
    """What R prints along a dimension that has no labels."""
    pattern = ("[{},]", "[,{}]", "{}")[min(axis, 2) if dimensions > 1 else 2]
    marks = list(map(pattern.format, range(1, size + 1)))
    return layout.pad(marks, width=len(f"[{size + 1},]")) if pattern.endswith(",]") else marks


def _counts(value: Value, name: str) -> np.ndarray:
    return numbers(value, name) if isinstance(value, Factor) else stored_array(value)


def _dimensions(axes: Sequence[pd.Index]) -> tuple[list[list[str]], list[str | None]]:
    names = [None if axis.name is None else str(axis.name) for axis in axes]
    return [(row_names if one.nlevels > 1 else LevelNames)(one) for one in axes], names


def _cells_of(series: pd.Series) -> Array | None:
    """A Series as an array, if it has each combination of its labels, in order."""
    axes = [series.index]
    if series.index.nlevels > 1:
        axes = [series.index.unique(level) for level in range(series.index.nlevels)]
        is_full = math.prod(map(len, axes)) == len(series)
        if not (is_full and series.index.equals(pd.MultiIndex.from_product(axes))):
            return None
    return Array(series.to_numpy().reshape(list(map(len, axes))), *_dimensions(axes))


def _formatted(array: Array, is_counts: bool) -> Array:
    """The cells as text. A table leaves NA blank."""
    values = array.values
    cells = np.empty(values.shape, dtype=object)
    if is_counts and values.size:
        words = map(str.strip, format_column(values.ravel()))
        cells.flat[:] = layout.pad(["" if word == "NA" else word for word in words])
        cells[pd.isna(values)] = " " * layout.text_width(cells.flat[0])
    elif values.size:
        for place in np.ndindex(values.shape[1:]):
            cells[:, *place] = format_column(values[:, *place], quote=True)
    return array._replace(values=cells)


def _row_lines(array: Array) -> list[str]:
    lines = layout.named_vector(array.levels[0], array.values.tolist())
    title = [] if array.names[0] is None else layout.escape([array.names[0]])
    return [line for pair in zip(lines[::2], lines[1::2], strict=True) for line in (*title, *pair)]


def _matrix_lines(cells: np.ndarray, array: Array, right: bool) -> list[str]:
    rows, columns = array.levels[:2]
    if all(name is None for name in array.names):
        return layout.matrix(rows, columns, cells.T.tolist(), right=right)
    down, across = layout.escape(name or "" for name in array.names[:2])
    widest = max(map(layout.text_width, layout.escape(rows)))
    indent = max(_INDENT, layout.text_width(down) - widest)
    margin, indented = widest + indent, [" " * indent + row for row in rows]
    corner = layout.pad([down], right=False, width=margin)[0]
    lines = []
    for place, line in enumerate(layout.matrix(indented, columns, cells.T.tolist(), right=right)):
        is_heading = place % (len(rows) + 1) == 0
        lines += [" " * margin + across, corner + line[margin:]] if is_heading else [line]
    return lines


def text_lines(array: Array, *, right: bool = True) -> list[str]:
    """Lay out an array whose cells are text already."""
    if not array.values.size:
        return [f"< table of extent {' x '.join(map(str, array.shape))} >"]
    if len(array.shape) < 3:
        is_row = len(array.shape) == 1
        return _row_lines(array) if is_row else _matrix_lines(array.values, array, right)
    lines = []
    for backwards in product(*map(range, array.shape[:1:-1])):
        place = backwards[::-1]
        titles = [
            ("" if name is None else f"{name} = ") + levels[code].replace(MISSING_LEVEL, "NA")
            for name, levels, code in zip(array.names[2:], array.levels[2:], place, strict=True)
        ]
        matrix = _matrix_lines(array.values.T[backwards].T, array, right)
        lines += [", , " + ", ".join(layout.escape(titles)), "", *matrix, ""]
    return lines


class ByLevel(LevelsByName, Vector):
    """A row or a column of a table, or a sum of them."""


class NamedArray(ByLevel):
    """A Series that prints as an array of one dimension, or of several if it has a MultiIndex."""

    @property
    def _constructor_expanddim(self) -> Any:
        return CrossTable if isinstance(self, Counts) else NamedMatrix

    def _lines(self) -> list[str]:
        array = _cells_of(self) if len(self) <= settings.max_print else None
        if not array:
            return super()._lines()
        return text_lines(_formatted(array, isinstance(self, Counts)))


class Counts(NamedArray):
    """A table of one dimension, or of three or more."""


class NamedMatrix(LevelsByName, Table):
    """A DataFrame that prints as a matrix, under the names of its two dimensions."""

    @property
    def _constructor_sliced(self) -> Any:
        return ByLevel

    def _lines(self) -> list[str]:
        values = self.to_numpy()
        if self.size > settings.max_print or (values.dtype == object and len(set(self.dtypes)) > 1):
            return super()._lines()
        array = Array(values, *_dimensions(self.axes))
        return text_lines(_formatted(array, isinstance(self, CrossTable)))


class CrossTable(NamedMatrix):
    """A table of two dimensions."""
