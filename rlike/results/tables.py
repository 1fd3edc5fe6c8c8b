"""The pandas types that print as R's vectors, matrices and data frames."""

from bisect import bisect
from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd

from rlike.language.formulas.deparse import spell_name
from rlike.language.values.level_names import names_of
from rlike.language.values.row_labels import labels as labels
from rlike.printing import layout
from rlike.printing.coefficients import Role, coefficient_table, usual_role
from rlike.results import brief
from rlike.results.base import Printed
from rlike.results.cells import format_column, row_names
from rlike.settings import settings


class WithAttributes(Printed):
    """R prints an object's attributes under it. As in R, `head` and arithmetic drop them."""

    _footer: tuple[str, ...] = ()

    def with_attribute(self, name: str, value: object) -> Self:
        title = f'attr(,"{name}")'
        if isinstance(value, dict):
            lines = [
                line
                for key, one in value.items()
                for line in (f"{title}${spell_name(key)}", str(one), "")
            ]
        else:
            lines = [str(value)]
        object.__setattr__(self, "_footer", (*self._footer, title, *lines))
        return self

    def __repr__(self) -> str:
        return "\n".join([*self._lines(), *self._footer])


class _Labelled(WithAttributes):
    """What the subclasses of Series and DataFrame share."""

    # From pandas' source, editors would infer a union of types that no code accepts.
    if TYPE_CHECKING:

        def __getitem__(self, key: Any) -> Any: ...
        @property
        def loc(self) -> Any: ...
        @property
        def iloc(self) -> Any: ...

    @property
    def _constructor(self) -> Any:
        return type(self)

    def _own(self) -> dict[str, Any]:
        """The attributes to add to a copy or a pickle, since pandas would drop them."""
        own = {name: one for name, one in vars(self).items() if not name.startswith("_")}
        return own | {"_footer": self._footer}

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | self._own()  # type: ignore[operator]

    def __copy__(self) -> Self:
        return self.__deepcopy__({})

    def __deepcopy__(self: Any, memo: Any = None) -> Any:
        result = self.copy()
        vars(result).update(self._own())
        return result


class Vector(_Labelled, pd.Series):
    """A Series that prints as a named vector."""

    @property
    def _constructor_expanddim(self) -> Any:
        return Table

    def _names(self, shown: "Vector") -> list[str]:
        return row_names(shown.index)

    def _body(self, shown: "Vector") -> list[str]:
        return layout.named_vector(self._names(shown), format_column(shown, quote=True))

    def _ends(self, first: "Vector", last: "Vector") -> tuple[list[str], list[str]]:
        return self._body(first), self._body(last)

    def _lines(self) -> list[str]:
        if not (size := len(self)):
            lines = [_empty(self.dtype)]
        elif brief.is_cut(size):
            kept = 2 * brief.ENDS
            first, last = self._ends(self.iloc[:kept], self.iloc[-kept:])
            lines = [*first, brief.left_out(2 * kept, size, "values"), *last]
        elif size <= settings.max_print + 1:
            lines = self._body(self)
        else:
            lines = self._body(self.iloc[: settings.max_print])
            lines.append(layout.omitted(f"{len(self) - settings.max_print} entries"))
        if isinstance(self.dtype, pd.CategoricalDtype):
            lines.append(_levels_line(self.dtype))
        return lines


class UnnamedVector(Vector):
    """A Series that prints without its labels, as a column of R's data frame does."""

    def _body(self, shown: Vector) -> list[str]:
        is_text = isinstance(dtype := shown.dtype, pd.CategoricalDtype) or (
            dtype.kind in "OU" and not pd.api.types.is_numeric_dtype(dtype)
        )
        return layout.indexed_vector(format_column(shown, quote=True), right=not is_text)

    def _ends(self, first: Vector, last: Vector) -> tuple[list[str], list[str]]:
        cells = layout.pad(format_column(pd.concat([first, last]), quote=True))
        margin = len(f"[{len(self)}]")
        step = max(1, (settings.width - margin) // (layout.text_width(cells[0]) + 1))

        def lines(cells: list[str], skipped: int) -> list[str]:
            return [
                " ".join([f"[{skipped + start + 1}]".rjust(margin), *cells[start : start + step]])
                for start in range(0, len(cells), step)
            ]

        return lines(cells[: len(first)], 0), lines(cells[len(first) :], len(self) - len(last))


def _empty(dtype: Any) -> str:
    if isinstance(dtype, pd.CategoricalDtype):
        return "ordered()" if dtype.ordered else "factor()"
    if isinstance(dtype, pd.StringDtype):
        return "character(0)"
    # Not integer(0), since pandas' integers often stand for R's doubles.
    return "logical(0)" if dtype.kind == "b" else "numeric(0)"


def _levels_line(dtype: pd.CategoricalDtype) -> str:
    count = len(dtype.categories)
    may_show = dtype.categories.delete(slice(settings.width, count - 1))
    levels = layout.escape(names_of(may_show))
    separator = " < " if dtype.ordered else " "
    ends = list(accumulate(layout.text_width(level + separator) for level in levels))
    room = settings.width - 15
    if len(levels) < 2 or ends[-1] <= room:
        return "Levels: " + separator.join(levels)
    fitting = max(1, bisect(ends, room))
    shown = [*levels[: max(1, fitting - 1)], "...", *levels[-1:][: fitting - 1]]
    return f"{count} Levels: {separator.join(shown)}"


class Table(_Labelled, pd.DataFrame):
    """A DataFrame that prints as a matrix."""

    @property
    def _constructor_sliced(self) -> Any:
        return Vector

    def _shown(self) -> tuple[int, int]:
        """How many rows and columns fit in `max.print` cells."""
        columns = min(self.shape[1], settings.max_print)
        return min(len(self), settings.max_print // max(1, columns)), columns

    def _titles(self, labels: pd.Index, axis: int) -> list[str]:
        return row_names(labels)

    def _grid(self, table: pd.DataFrame, rows: int, margin_width: int = 0) -> list[str]:
        index, titles = table.index, self._titles(table.columns, 1)
        height = len(index)
        cells = [format_column(column, rows) for _, column in table.items()]
        names = self._titles(index if rows == height else index[:rows], 0)
        if table is not self and brief.is_cut(len(self)):
            for column in (names, *cells):
                column.insert(brief.ENDS, "...")
        return layout.matrix(names, titles, cells, margin_width=margin_width)

    def _ends(self) -> list[str]:
        ends = self.iloc[np.r_[: brief.ENDS, -brief.ENDS : 0]]
        return [*self._grid(ends, len(ends)), brief.left_out(len(ends), len(self), "rows")]

    def _lines(self) -> list[str]:
        height, width = self.shape
        if brief.is_cut(height):
            return self._ends()
        if max(1, height) * max(1, width) <= settings.max_print:
            return self._grid(self, height, 0 if height else 4)
        rows, columns = self._shown()
        ends = self.index[[0, -1]] if isinstance(self.index, pd.RangeIndex) else self.index
        lines = self._grid(self.iloc[:, :columns], rows, max(map(len, row_names(ends))))
        left_out = [(height - rows, "row"), (width - columns, "column")]
        what = " and ".join(layout.count(*pair) for pair in left_out if pair[0])
        return [*lines, layout.omitted(what)]


class PrintedFrame(Table):
    """A DataFrame that prints as R's data frame."""

    @property
    def _constructor_sliced(self) -> Any:
        return UnnamedVector

    def _lines(self) -> list[str]:
        if not self.shape[1]:
            return [f"data frame with 0 columns and {layout.count(len(self), 'row')}"]
        if not len(self):
            names = layout.indexed_vector(row_names(self.columns), right=False)
            return [*names, "<0 rows> (or 0-length row.names)"]
        if brief.is_cut(len(self)):
            return self._ends()
        rows, _ = self._shown()
        lines = self._grid(self if rows == len(self) else self.iloc[:rows], rows)
        return lines if rows == len(self) else [*lines, layout.omitted(f"{len(self) - rows} rows")]


class AnovaTable(PrintedFrame):
    """A table of tests under its heading, with stars and with blanks for NA."""

    _metadata: ClassVar[list[str]] = ["heading", "roles", "models"]
    heading: tuple[str, ...] = ()
    roles: Mapping[str, Role] = {}  # The role of each column whose name does not imply one.
    models: tuple[str, ...] = ()  # In a comparison, the model on each row.

    @classmethod
    def of(
        cls,
        heading: list[str],
        rows: Any,
        columns: dict[str, Any],
        roles: Mapping[str, Role] | None = None,
        models: Iterable[str] = (),
    ) -> Self:
        values = np.array(list(columns.values()), dtype=float).T
        table = cls(values, labels(rows), labels(columns), copy=False)
        table.heading, table.roles, table.models = tuple(heading), roles or {}, tuple(models)
        return table

    def _roles(self, names: list[str]) -> list[Role]:
        return [self.roles.get(name) or usual_role(name) for name in names]

    def _test_lines(self, names: list[str], columns: list[list[float]]) -> list[str]:
        rows, digits = row_names(self.index), settings.fewer_digits(2)
        return coefficient_table(rows, names, columns, self._roles(names), digits, missing="")

    def _lines(self) -> list[str]:
        values = self.to_numpy()
        if self.heading and len(self.columns) and not len(self):
            return [*self.heading, " ".join(["    ", *row_names(self.columns)])]
        if values.dtype.kind not in "iuf" or not values.size:
            return super()._lines()
        columns = values.T.astype(float).tolist()
        return [*self.heading, *self._test_lines(row_names(self.columns), columns)]
