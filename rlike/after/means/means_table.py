"""The DataFrame of means or contrasts, and how it prints."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd

from rlike.after.means.linear_functions import Functions
from rlike.errors import listing
from rlike.language.values.convert import to_pandas
from rlike.language.values.kinds import Value
from rlike.printing import layout
from rlike.printing.numbers import (
    format_numbers,
    round_decimals,
    round_number,
    round_significant,
    zap_small,
)
from rlike.results.base import Fields
from rlike.results.cells import format_column
from rlike.results.tables import PrintedFrame, UnnamedVector
from rlike.settings import settings

_STATISTICS = ("t.ratio", "z.ratio", "F.ratio")
_DECIMALS = {"df": 2, "df2": 2, "Chisq": 3}
_EARLY_STEP = 0.01  # See `_digits`.


@dataclass(frozen=True, eq=False)
class Legend:
    """What a table's columns are, and the notes under it."""

    labels: dict[str, str]  # The column of each variable.
    results: tuple[str, ...]  # The other columns. The first has the estimates.
    as_made: dict[str, Any]  # All columns, which tell whether the table has been edited since.
    by: tuple[str, ...]
    notes: tuple[str, ...]
    adjusted: bool = False
    is_summary: bool = True  # Whether the user chose its columns, so that `tidy` keeps them.


class MeansTable(PrintedFrame):
    """Estimates that print as the R package emmeans prints them, for as long as all their columns
    are there. Any selection of the rows can be summarised or compared further."""

    _metadata: ClassVar[list[str]] = ["_functions", "_legend"]
    _functions: Functions | None = None
    _legend: Legend | None = None

    if TYPE_CHECKING:  # The usual columns, for editors to complete.
        emmean: UnnamedVector
        contrast: UnnamedVector
        estimate: UnnamedVector
        SE: UnnamedVector
        df: UnnamedVector
        lower_CL: UnnamedVector
        upper_CL: UnnamedVector
        t_ratio: UnnamedVector
        p_value: UnnamedVector

    @classmethod
    def of(
        cls,
        labels: Mapping[str, Value],
        results: Mapping[str, Any],
        by: tuple[str, ...],
        notes: list[str],
        functions: Functions | None = None,
        **flags: bool,
    ) -> Self:
        names = {name: f"{name}.1" if name in results else name for name in labels}
        columns = {names[name]: to_pandas(value) for name, value in labels.items()} | dict(results)
        length = len(next(iter(results.values())))
        table = cls(columns, pd.RangeIndex(1, length + 1), copy=True)
        by = tuple(names[name] for name in by)
        table._legend = Legend(names, tuple(results), columns, by, tuple(notes), **flags)
        table._functions = functions
        return table

    def __getattr__(self, name: str) -> Any:
        """`table.p_value` is R's `table$p.value`."""
        if "_" in name and not name.startswith("_") and name not in self.columns:
            for column in self.columns:
                if str(column).replace(".", "_") == name:
                    return self[column]
        return super().__getattr__(name)

    @property
    def _layout(self) -> Legend:
        """A table that was joined from several has an empty legend."""
        return self._legend or Legend({}, ("estimate",), {}, (), ())

    def _has_labels(self) -> bool:
        """Whether its rows can still be told apart."""
        legend = self._legend
        has_all = legend is not None and all(name in self for name in legend.labels.values())
        return has_all and self.columns.is_unique

    def _places(self) -> np.ndarray | None:
        """Where each row was when the table was made, or None if a label or a number has changed.

        The labels find the rows, since the index may have been reset.
        """
        if (legend := self._legend) is None or not self._has_labels() or not len(self):
            return None
        held, made = (
            list(zip(*(one[name].tolist() for name in legend.labels.values()), strict=True))
            for one in (self, legend.as_made)
        )
        places = np.arange(len(legend.as_made[legend.results[0]]))
        if held != made or len(self) != len(places):
            known = {labels: place for place, labels in enumerate(made)}
            if len(known) < len(places) or len(known.keys() & held) < len(self):
                return None
            places = np.array([known[labels] for labels in held])
        for name in set(legend.results) & set(self.columns):
            now, before = self[name], legend.as_made[name][places]
            if before.dtype == float and not (
                now.dtype.kind == "f"
                and np.array_equal(now.to_numpy(float, na_value=np.nan), before, equal_nan=True)
            ):
                return None
        return places

    def _lines(self) -> list[str]:
        legend = self._legend
        if (
            legend is None
            or not 0 < self.size <= settings.max_print
            or not (self._has_labels() and set(self.columns) >= set(legend.results))
        ):
            return super()._lines()
        columns = {name: _plain(column) for name, column in self.items()}
        cells = _cells(columns, legend.results[0])
        headings = [name for name in cells if name not in legend.by]
        for place, name in enumerate(headings):
            if columns[name].dtype.kind not in "iuf":
                headings[place], *cells[name] = layout.pad([str(name), *cells[name]], right=False)
        groups: dict[tuple[Any, ...], list[int]] = {}
        keys = zip(*(columns[name].tolist() for name in legend.by), strict=True)
        for row, key in enumerate(keys if legend.by else [()] * len(self)):
            groups.setdefault(key, []).append(row)
        lines, body = [], [column for name, column in cells.items() if name not in legend.by]
        for rows in groups.values():
            title = ", ".join(f"{name} = {cells[name][rows[0]]}" for name in legend.by)
            lines += [f"{title}:"] if title else []
            shown = ([column[row] for row in rows] for column in body)
            lines += [*layout.matrix([""] * len(rows), list(map(str, headings)), shown), ""]
        return [*lines, *(f"{note} " for note in legend.notes)]


class MeansList(Fields):
    """Several tables, such as `emmeans` and `contrasts`. A number picks one, counted from 0."""

    if TYPE_CHECKING:
        emmeans: MeansTable
        emtrends: MeansTable
        contrasts: MeansTable

        def __getitem__(self, key: Any) -> MeansTable: ...

    def __missing__(self, key: Any) -> MeansTable:
        if not isinstance(key, int):
            raise KeyError(f"There is no table {key!r}, only {listing(self)}.")
        return list(self.values())[key]  # type: ignore[no-any-return]


if TYPE_CHECKING:

    class TableOrList(MeansTable):
        """One table, or a `MeansList`. The text of a formula decides, so editors offer both."""

        emmeans: MeansTable
        emtrends: MeansTable
        contrasts: MeansTable

else:
    TableOrList = MeansTable | MeansList


def _plain(column: pd.Series) -> Any:
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


def _cells(columns: Mapping[str, Any], estimate: str) -> dict[str, list[str]]:
    numbers = {name: column for name, column in columns.items() if column.dtype == float}
    if "SE" in numbers:
        numbers["SE"] = round_significant(numbers["SE"], 3)
    if "model term" in columns and {"Chisq", "F.ratio"} <= numbers.keys():
        # As in R, the chi-squared statistic that is shown is a multiple of the F that is shown.
        numbers["Chisq"] = columns["df1"] * round_decimals(numbers["F.ratio"], 3)
    rounded = {
        name: zap_small(values.tolist(), settings.digits) for name, values in numbers.items()
    }
    digits = _digits(rounded[estimate], rounded["SE"]) if {estimate, "SE"} <= rounded.keys() else 7
    cells = {}
    for name, column in columns.items():
        if name not in numbers:
            texts = format_column(column)
            cells[name] = layout.pad(texts) if column.dtype.kind in "biu" else texts
        elif name == "p.value":
            cells[name] = [
                "<0.0001" if p < 1e-4 else f"{p:.4f}" if p == p else "NA" for p in rounded[name]
            ]
        elif name in _STATISTICS:
            shown = [round_number(one, 3) for one in rounded[name]]
            cells[name] = format_numbers(shown, 15, min_decimals=3, scipen=99)
        elif name in _DECIMALS:
            shown = [round_number(one, _DECIMALS[name]) for one in numbers[name].tolist()]
            cells[name] = format_numbers(shown, digits)
        else:
            cells[name] = format_numbers(rounded[name], digits)
    if "SE" in numbers:
        cells[estimate] = [("nonEst" if cell.strip() == "NA" else cell) for cell in cells[estimate]]
    return cells


def _digits(estimates: list[float], errors: list[float]) -> int:
    """Three significant digits, or enough to show the narrowest interval's width to about two.

    This is the rule of `opt.digits` in ?emm_options, which gives no formula. R's output gains a
    digit just short of each power of ten, when log10(size) reaches 1.99, 2.99 and so on. The test
    `test_digits_step_up_where_r_s_do` records that. A width under 1e-7 of the estimate lies beyond
    the usual seven digits, and asks for none.
    """
    digits = 3
    for estimate, error in zip(estimates, errors, strict=True):
        if error > 0 and (size := (abs(estimate) + 2 * error) / (4 * error)) < 1e7:
            digits = max(digits, 2 + math.floor(math.log10(size) + _EARLY_STEP))
    return digits
