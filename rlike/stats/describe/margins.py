"""Shares, margins and the summary of a table."""

import math
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import scipy

from rlike.dispatch import method
from rlike.errors import ArgumentError, listing
from rlike.generics import summary
from rlike.language.values.convert import to_value
from rlike.language.values.kinds import Factor, is_text, numbers
from rlike.language.values.level_names import with_values
from rlike.printing.numbers import format_number, nan_as_undefined, zap_small
from rlike.results.arrays import (
    Array,
    Counts,
    CrossTable,
    NamedArray,
    NamedMatrix,
    counts_of,
    refuse_totals,
)
from rlike.results.bare import unlabelled
from rlike.results.base import Record, Statistic
from rlike.results.flat_table import FlatTable
from rlike.results.tables import Table, Vector
from rlike.settings import settings


def chosen_axes(array: Array, margin: Any, name: str = "margin") -> list[int]:
    """The dimensions that R's numbers from 1, or their names, stand for."""
    value = to_value(margin, name)
    known: list[Any] = list(range(1, array.values.ndim + 1))
    if isinstance(value, Factor) and is_text(value):
        wanted, known = value.labels().tolist(), list(array.names)
    else:
        wanted = numbers(value).ravel().tolist()
    if not set(wanted) <= set(known) - {None} or len(set(wanted)) < len(wanted):
        raise ArgumentError(
            f"{name} must be among {listing(known)}, not {margin!r}. "
            "As in R, 1 is the rows and 2 the columns."
        )
    return [known.index(one) for one in wanted]


def _others(array: Array, axes: list[int]) -> tuple[int, ...]:
    return tuple(axis for axis in range(array.values.ndim) if axis not in axes)


def _like(x: Any, array: Array) -> Any:
    return array.as_table() if isinstance(x, Counts | CrossTable) else array.as_matrix()


def prop_table(x: Any, margin: Any = None) -> Vector | Table:
    """Each cell as a share of the whole table, of its row (`margin=1`) or of its column (2).

    `proportions` is the same.

    >>> prop_table(table(mtcars["am"]))
    <BLANKLINE>
          0       1
    0.59375 0.40625
    """
    array = Array.of(x)
    kept = [] if margin is None else chosen_axes(array, margin)
    refuse_totals(x, array, "x", _others(array, kept))
    with np.errstate(all="ignore"):
        totals = array.values.sum(_others(array, kept), float, keepdims=True)
        shares = array.values / totals
    shares = np.where(totals == 0, nan_as_undefined(shares), shares)
    if shares.ndim == 1 and not isinstance(x, pd.Series):
        return unlabelled(shares)
    result = _like(x, array._replace(values=shares))
    if isinstance(x, pd.Series | pd.DataFrame):  # Labels that are not text stay as they are.
        result = (FlatTable if isinstance(x, FlatTable) else type(result))(result.values, *x.axes)
    return result


def addmargins(A: Any, margin: Any = None, FUN: Any = None) -> NamedArray | NamedMatrix:
    """Add sums to a table: a row for `margin=1`, a column for 2, and by default both.

    `FUN` is another function to use, or a dict of several, such as `dict(Mean=mean, Total=sum)`.

    >>> addmargins(table(mtcars["vs"], mtcars["am"]), 2)
    <BLANKLINE>
         0  1 Sum
      0 12  6  18
      1  7  7  14
    """
    array = Array.of(A, "A")
    functions = {"Sum": np.sum} if FUN is None else FUN
    if not isinstance(functions, dict):
        functions = {getattr(FUN, "__name__", "FUN"): FUN}
    if not all(map(callable, functions.values())):
        raise ArgumentError(f"FUN must be a function, or a dict of functions, not {FUN!r}.")
    values, levels = array.values, list(array.levels)
    for axis in range(values.ndim) if margin is None else chosen_axes(array, margin):
        if FUN is None:
            refuse_totals(A, array, "A", [axis])
        added = [_along(function, axis, values) for function in functions.values()]
        values = np.concatenate([values, *added], axis)
        levels[axis] = [*with_values(levels[axis]), *map(str, functions)]
    return _like(A, Array(values, levels, array.names))


def _along(function: Any, axis: int, values: np.ndarray) -> np.ndarray:
    if function in (sum, np.sum):
        return np.asarray(values.sum(axis, keepdims=True))
    lines = np.moveaxis(values, axis, -1).copy()
    found = [function(lines[place]) for place in np.ndindex(lines.shape[:-1])]
    if any(np.ndim(one) for one in found):
        raise ArgumentError("FUN must give one number for each row or column.")
    return np.expand_dims(Array.of(found, "FUN's result").values.reshape(lines.shape[:-1]), axis)


@dataclass(frozen=True, repr=False)
class TableSummary(Record):
    """The size of a table, and Pearson's test that all its factors are independent."""

    n_vars: int
    n_cases: float
    statistic: Statistic | None = None
    parameter: int | None = None
    p_value: Statistic | None = None
    approx_ok: bool = True

    def _lines(self) -> list[str]:
        lines = [f"Number of cases in table: {self.n_cases} ", f"Number of factors: {self.n_vars} "]
        if self.statistic is None or self.p_value is None:
            return lines
        digits = settings.fewer_digits(3)
        statistic = format_number(zap_small([self.statistic], digits)[0])
        p_value = format_number(self.p_value, digits)
        return [
            *lines,
            "Test for independence of all factors:",
            f"\tChisq = {statistic}, df = {self.parameter}, p-value = {p_value}",
            *["\tChi-squared approximation may be incorrect"] * (not self.approx_ok),
        ]


@method(summary, Counts, CrossTable)
def _summarise_table(x: Any) -> TableSummary:
    array = counts_of(x)
    counts, total = array.values, array.values.sum().item()
    if counts.ndim == 1:
        return TableSummary(1, total)
    with np.errstate(all="ignore"):
        shares = [counts.sum(_others(array, [axis])) / total for axis in range(counts.ndim)]
        expected = total * reduce(np.multiply.outer, shares)
        statistic = nan_as_undefined(((counts - expected) ** 2 / expected).sum())
    df = math.prod(counts.shape) - 1 - sum(size - 1 for size in counts.shape)
    p_value = Statistic(scipy.special.chdtrc(df, statistic) if df else 1)
    is_large = bool((expected >= 5).all())
    return TableSummary(counts.ndim, total, Statistic(statistic), df, p_value, is_large)


proportions = prop_table
