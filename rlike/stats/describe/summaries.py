"""`quantile`, and `summary` of a column and of a data frame."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from rlike.dispatch import generic, method
from rlike.errors import DataError
from rlike.generics import summary
from rlike.language.values import row_labels
from rlike.language.values.convert import level_index, time_labels, to_value
from rlike.language.values.kinds import Factor, Time, Value, kind_of, numbers
from rlike.language.values.user_table import UserTable, is_table
from rlike.numerics import precise
from rlike.numerics.quantiles import QUARTILES, quantiles
from rlike.numerics.statistics import has_gaps, present, sample_quantiles
from rlike.printing import layout
from rlike.printing.numbers import UNDEFINED, format_numbers, number_label, zap_small
from rlike.results.bare import BareVector, unlabelled
from rlike.results.base import Statistic
from rlike.results.by_name import LevelsByName
from rlike.results.cells import in_own_unit, row_names
from rlike.results.hypothesis import NamedNumber
from rlike.results.tables import Table, Vector
from rlike.settings import settings
from rlike.stats.describe.empirical import EmpiricalCdf
from rlike.stats.describe.inputs import vector

_STATISTICS = ["Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max."]
_MISSING = "NA's"


@generic
def quantile(
    x: Any,
    probs: Any = QUARTILES,
    na_rm: bool = False,
    names: bool = True,
    type: int = 7,
    **options: Any,
) -> Vector:
    """Sample quantiles, by any of R's nine `type`s. For one number in `probs`, it is one number.

    >>> quantile(cars["dist"], [0.1, 0.9])
     10%  90%
    15.8 80.4
    """


@method(quantile, object)
def _quantile(
    x: Any, probs: Any = QUARTILES, na_rm: bool = False, names: bool = True, type: int = 7
) -> Any:
    x = x.sample() if isinstance(x, EmpiricalCdf) else x
    values, shares = vector(x, "x"), vector(probs, "probs")
    if not na_rm and has_gaps(values):
        raise DataError(f"x has {np.isnan(values).sum()} missing values. Pass na_rm=True.")
    found = sample_quantiles(present(values), shares, type)
    index = row_labels.labels(f"{100 * share:.7g}%" for share in shares.tolist())
    if not np.ndim(probs):  # A Series of one value would be matched to a column by its label.
        return NamedNumber.of(index[0], found[0]) if names else Statistic(found[0])
    return Vector(found, index, copy=False) if names else unlabelled(found)


def fivenum(x: Any, na_rm: bool = True) -> BareVector:
    """Tukey's five numbers: the extremes, the median, and the medians of the two halves.

    >>> fivenum(cars["dist"])
    [1]   2  26  36  56 120
    """
    values = vector(x, "x")
    ordered = np.sort(present(values))
    if not (size := len(ordered)) or (size < len(values) and not na_rm):
        return np.full(5, np.nan).view(BareVector)
    hinge = ((size + 1) // 2 - 1) / 2
    places = np.array([0, hinge, (size - 1) / 2, size - 1 - hinge, size - 1])
    below, above = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
    with np.errstate(invalid="ignore"):
        return (below / 2 + above / 2).view(BareVector)


class ColumnSummary(Vector):
    """Six numbers, or counts, with the number of missing values last."""

    _metadata: ClassVar[list[str]] = [*pd.Series._metadata, "unit", "heading"]
    unit: str = ""  # The unit, if the values are durations.
    heading: str = ""

    def _body(self, shown: Vector) -> list[str]:
        names = row_names(self.index)
        cells = _cells(names, self.tolist())
        if isinstance(self.iloc[0], pd.Timestamp):
            cells = [f'"{cell}"' for cell in cells]
        title = [f"Time differences in {self.unit}"] if self.unit else []
        if _MISSING not in names:
            cells = ["" if cell.strip() in ("NA", "NaN") else cell for cell in cells]
        return [*filter(None, [self.heading]), *title, *layout.named_vector(names, cells)]


class LevelCounts(LevelsByName, ColumnSummary):
    """The summary of a factor, whose labels are the values of its levels."""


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
        pairs = _counts(value, most)
        return [name for name, _ in pairs], [count for _, count in pairs], ""
    column, unit = numbers(value).ravel(), ""
    if isinstance(value, Time) and value.kind == "duration":
        column, unit = in_own_unit(value)
    known = column[~np.isnan(column)]
    with np.errstate(all="ignore"):
        mean = precise.mean(known) if len(known) else UNDEFINED
    values = quantiles(known, QUARTILES, overwrite=True).tolist()
    values.insert(3, mean)
    if isinstance(value, Time) and not unit:
        counts = np.floor(values) if value.kind == "date" else np.array(values)
        values = list(replace(value, counts=counts).to_pandas())
    if missing := len(column) - len(known):
        return [*_STATISTICS, _MISSING], [*values, float(missing)], unit
    return _STATISTICS, values, unit


def _counts(factor: Factor, most: int) -> list[tuple[str, Any]]:
    if factor.kind == "text":
        return [("Length", len(factor)), ("Class", "character"), ("Mode", "character")]
    counts, kept = factor.counts(), np.arange(len(factor.levels))
    missing = len(factor) - int(counts.sum())
    if factor.kind != "logical" and len(kept) > (room := most - bool(missing)):
        kept = np.argsort(-counts, kind="stable")[: room - 1]
    pairs: list[tuple[str, Any]] = [(factor.levels[one], int(counts[one])) for one in kept]
    if factor.kind == "logical":
        pairs = [("Mode", "logical"), *(pair for pair in pairs if pair[1])]
    elif len(kept) < len(counts):
        pairs.append(("(Other)", int(counts.sum() - counts[kept].sum())))
    return pairs + [(_MISSING, missing)] * bool(missing)


@method(summary, object)
def _summarise_data(data: Any, maxsum: int | None = None) -> Any:
    if isinstance(data, np.ndarray) and data.ndim == 2 and not is_table(data):
        data = pd.DataFrame(np.asarray(data))
    if is_table(data):
        return _summarise_frame(UserTable(data, "object"), maxsum or 7)
    value = to_value(data, "object")
    names, values, unit = _describe(value, maxsum or 100)
    if isinstance(value, Factor) and value.kind in ("factor", "ordered"):
        levels = dict(zip(value.levels, level_index(value), strict=True))
        return LevelCounts(values, row_labels.labels(map(levels.get, names, names)))
    result = ColumnSummary(values, row_labels.labels(names))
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


def _summarise_frame(table: UserTable, most: int) -> FrameSummary:
    columns, indents = [], {}
    for name in table.names:
        value = table[name]
        labels, values, unit = _describe(value, most)
        cells = _cells(labels, values) if labels else []
        if unit:
            cells[:6] = [f"{cell} {unit}" for cell in cells[:6]]
        labels = layout.pad(labels, right=False)
        cells = layout.pad(cells, right=kind_of(value) in ("factor", "ordered"))
        columns.append([f"{label}:{cell}  " for label, cell in zip(labels, cells, strict=True)])
        label_width = max(map(layout.text_width, labels), default=0)
        indents[name] = max(0, int(label_width - layout.text_width(name) / 2))
    grid = np.array(list(zip_longest(*columns, fillvalue="")), dtype=object)
    names = pd.Index(table.names, dtype=object)
    result = FrameSummary(grid.reshape(len(grid), len(names)), columns=names, dtype=object)
    result.indents = indents  # type: ignore[misc]
    return result
