"""`summary` of a column and of a data frame."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from rlike.data.convert import time_labels, to_value
from rlike.data.user_table import UserTable, is_table
from rlike.data.values import Factor, Time, Value, numbers
from rlike.dispatch import method
from rlike.generics import summary
from rlike.linalg import precise
from rlike.linalg.quantiles import QUARTILES, quantiles
from rlike.printing import layout
from rlike.printing.numbers import (
    UNDEFINED,
    format_numbers,
    number_label,
    zap_small,
)
from rlike.results.cells import in_own_unit, row_names
from rlike.results.tables import Table, Vector
from rlike.settings import settings

_STATISTICS = ["Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max."]
_MISSING = "NA's"


class ColumnSummary(Vector):
    """Six numbers, or counts, with the number of missing values last."""

    _metadata: ClassVar[list[str]] = [*pd.Series._metadata, "unit"]
    unit: str = ""  # Of durations.

    def _cells(self) -> list[str]:
        return _cells(row_names(self.index), self.tolist())

    def _body(self, shown: Vector) -> list[str]:
        cells = self._cells()
        if isinstance(self.iloc[0], pd.Timestamp):
            cells = [f'"{cell}"' for cell in cells]
        title = [f"Time differences in {self.unit}"] if self.unit else []
        blanked = [
            "" if cell.strip() in ("NA", "NaN") and _MISSING not in self else cell for cell in cells
        ]
        return [*title, *layout.named_vector(row_names(self.index), blanked)]


def _cells(names: Sequence[str], values: list[Any]) -> list[str]:
    missing = values[-1:] if names[-1] == _MISSING else []
    statistics = values[: len(values) - len(missing)]
    if all(isinstance(value, str | int) for value in values):
        return [str(value) for value in values]
    if isinstance(values[0], float):
        digits = settings.fewer_digits(3)
        cells = format_numbers(zap_small(values, digits + 4)[: len(statistics)], digits)
    else:
        cells = time_labels(to_value(pd.DatetimeIndex(statistics)))  # type: ignore[arg-type]
    return cells + [number_label(float(count)) for count in missing]


def _describe(value: Value, most: int) -> tuple[list[str], list[Any], str]:
    """The names and values of a column's summary, and their unit."""
    if isinstance(value, Factor):
        names, values = _counts(value, most)
        return names, values, ""
    column, unit = numbers(value).ravel(), ""
    if isinstance(value, Time) and value.kind == "duration":
        column, unit = in_own_unit(value)
    present = column[~np.isnan(column)]
    with np.errstate(all="ignore"):
        mean = precise.mean(present) if len(present) else UNDEFINED
    values = quantiles(present, QUARTILES, overwrite=True).tolist()
    values.insert(3, mean)
    if isinstance(value, Time) and not unit:
        counts = np.floor(values) if value.kind == "date" else np.array(values)
        values = list(replace(value, counts=counts).to_pandas())
    if missing := len(column) - len(present):
        return [*_STATISTICS, _MISSING], [*values, float(missing)], unit
    return _STATISTICS, values, unit


def _counts(factor: Factor, most: int) -> tuple[list[str], list[Any]]:
    if factor.kind == "text":
        return ["Length", "Class", "Mode"], [len(factor), "character", "character"]
    counts = factor.counts()
    missing = len(factor) - int(counts.sum())
    pairs: list[tuple[str, Any]]
    if factor.kind == "logical":
        present = zip(factor.levels, counts.tolist(), strict=True)
        pairs = [("Mode", "logical"), *(pair for pair in present if pair[1])]
    elif len(counts) > (room := most - bool(missing)):
        order = np.argsort(-counts, kind="stable")
        pairs = [(factor.levels[place], int(counts[place])) for place in order[: room - 1]]
        pairs.append(("(Other)", int(counts[order[room - 1 :]].sum())))
    else:
        pairs = list(zip(factor.levels, counts.tolist(), strict=True))
    pairs += [(_MISSING, missing)] * bool(missing)
    return [name for name, _ in pairs], [value for _, value in pairs]


@method(summary, object)
def _summarise_data(data: Any, maxsum: int | None = None) -> Any:
    if isinstance(data, np.ndarray) and data.ndim == 2:
        data = pd.DataFrame(data)
    return summarise_frame(data, maxsum) if is_table(data) else summarise_column(data, maxsum)


def summarise_column(column: Any, most: int | None) -> ColumnSummary:
    names, values, unit = _describe(to_value(column, "object"), most or 100)
    result = ColumnSummary(values, names)
    result.unit = unit
    return result


class FrameSummary(Table):
    """The summary of a frame. As in R, its cells are text; summarise a column for numbers."""

    _metadata: ClassVar[list[str]] = ["indents"]
    indents: ClassVar[dict[str, int]] = {}

    def _lines(self) -> list[str]:
        if not self.shape[1]:
            return ["< table of extent 0 x 0 >"]
        titles = [" " * self.indents.get(name, 0) + name for name in row_names(self.columns)]
        columns = [layout.escape(map(str, column)) for column in self.to_numpy().T]
        return layout.matrix([""] * len(self), titles, columns, right=False)


def summarise_frame(data: Any, most: int | None) -> FrameSummary:
    table = UserTable(data, "object")
    columns, indents = [], {}
    for name in table.names:
        value = table[name]
        labels, values, unit = _describe(value, most or 7)
        cells = _cells(labels, values) if labels else []
        if unit:
            cells[:6] = [f"{cell} {unit}" for cell in cells[:6]]
        labels = layout.pad(labels, right=False)
        cells = layout.pad(
            cells, right=isinstance(value, Factor) and value.kind in ("factor", "ordered")
        )
        columns.append([f"{label}:{cell}  " for label, cell in zip(labels, cells, strict=True)])
        label_width = max(map(layout.text_width, labels), default=0)
        indents[name] = max(0, int(label_width - layout.text_width(name) / 2))
    height = max(map(len, columns), default=0)
    grid = np.array([column + [""] * (height - len(column)) for column in columns], dtype=object)
    result = FrameSummary(
        grid.T.reshape(height, len(columns)),
        columns=pd.Index(table.names, dtype=object),
        dtype=object,
    )
    result.indents = indents  # type: ignore[misc]
    return result
