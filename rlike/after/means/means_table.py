"""The DataFrame of means or contrasts, and how it prints."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from rlike.after.means.linear_functions import Functions
from rlike.errors import ArgumentError, inapplicable, listing
from rlike.language.values.convert import to_pandas
from rlike.language.values.internals import column_arrays
from rlike.language.values.kinds import Factor, Value, is_text
from rlike.language.values.row_labels import as_list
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
from rlike.results.tables import PrintedFrame
from rlike.results.tables import labels as index_of
from rlike.settings import settings

_STATISTICS = ("t.ratio", "z.ratio", "F.ratio")
_DECIMALS = {"df": 2, "df2": 2, "Chisq": 3}


@dataclass(frozen=True)
class Legend:
    """What a table's columns are, and the notes under it."""

    labels: dict[str, str]  # The column of each variable.
    results: tuple[str, ...]  # The other columns.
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
        columns = {names[name]: _label_column(value) for name, value in labels.items()}
        columns.update(results)
        length = len(next(iter(results.values())))
        table = cls(dict(enumerate(columns.values())), pd.RangeIndex(1, length + 1), copy=False)
        table.columns = index_of(columns)
        by = tuple(names[name] for name in by)
        table._legend = Legend(names, tuple(results), by, tuple(notes), **flags)
        table._functions = functions
        return table

    def __getattr__(self, name: str) -> Any:
        """`table.p_value` is R's `table$p.value`."""
        if "_" in name and not name.startswith("_") and name not in self.columns:
            for column in self.columns:
                if str(column).replace(".", "_") == name:
                    return self[column]
        return super().__getattr__(name)

    def _has_labels(self) -> bool:
        """Whether its rows can still be told apart."""
        legend = self._legend
        return legend is not None and all(name in self for name in legend.labels.values())

    def _arrays(self) -> dict[Any, Any]:
        """A Series for each column would cost more than formatting it does."""
        return dict(zip(as_list(self.columns), column_arrays(self), strict=True))

    def _lines(self) -> list[str]:
        legend, columns = self._legend, self._arrays()
        if (
            legend is None
            or not 0 < self.size <= settings.max_print
            or len(columns) < self.shape[1]
            or not columns.keys() >= {*legend.labels.values(), *legend.results}
        ):
            return super()._lines()
        cells = _cells(columns, legend.results[0])
        headings = [name for name in cells if name not in legend.by]
        for place, name in enumerate(headings):
            if columns[name].dtype.kind not in "iuf":
                headings[place], *cells[name] = layout.pad([str(name), *cells[name]], right=False)
        groups: dict[tuple[Any, ...], list[int]] = {}
        keys = zip(*(_listed(columns[name]) for name in legend.by), strict=True)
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

    def __missing__(self, key: Any) -> MeansTable:
        if not isinstance(key, int):
            raise KeyError(f"There is no table {key!r}, only {listing(self)}.")
        return list(self.values())[key]  # type: ignore[no-any-return]


def functions_of(object: Any, function: str) -> Functions:
    """The functions on a table's rows. Its labels find them, since its index may have changed."""
    table = next(iter(object.values())) if isinstance(object, MeansList) else object
    if not isinstance(table, MeansTable):
        raise inapplicable(function, table)
    functions, legend = table._functions, table._legend
    if functions is not None and legend is not None and table._has_labels():
        arrays = table._arrays()
        held = [_listed(arrays[column]) for column in legend.labels.values()]
        made = [_listed(_label_column(one)) for one in functions.shown_labels().values()]
        if held == made and len(table) == len(functions):
            return functions
        places = {labels: place for place, labels in enumerate(zip(*made, strict=True))}
        chosen = [places.get(labels, -1) for labels in zip(*held, strict=True)]
        is_distinct = len(places) == len(functions) and len(set(chosen)) == len(chosen)
        if is_distinct and min(chosen, default=-1) >= 0:
            return functions.take(np.array(chosen))
    raise ArgumentError(
        f"{function}() needs rows of a table from emmeans() or contrast(), with their labels "
        "as they were."
    )


def _listed(column: Any) -> list[Any]:
    if isinstance(column, pd.Categorical):  # Its own tolist() costs several times as much.
        levels = [*column.categories.tolist(), None]
        return [levels[code] for code in column.codes.tolist()]
    return np.asarray(column).tolist()  # type: ignore[no-any-return]


def _label_column(value: Value) -> Any:
    if not (isinstance(value, Factor) and is_text(value)):
        return to_pandas(value)
    return pd.Categorical.from_codes(value.codes, dtype=_categories(value.levels), validate=False)


@lru_cache(maxsize=64)
def _categories(levels: tuple[str, ...]) -> pd.CategoricalDtype:
    """Making one costs more than the statistics of a small table do."""
    return pd.CategoricalDtype(levels)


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
    """Three significant digits, or as many as show about two of the narrowest interval's width.

    R's output gains its fourth digit at a size of 97.7, just short of 100, as a test records.
    A width under 1e-7 of the estimate lies beyond the usual seven digits, and asks for none.
    """
    digits = 3
    for estimate, error in zip(estimates, errors, strict=True):
        if error > 0 and (size := (abs(estimate) + 2 * error) / (4 * error)) < 1e7:
            digits = max(digits, round(1.51 + math.log10(size)))
    return digits
