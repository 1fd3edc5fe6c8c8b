"""A function of each group of rows: `tapply` and `aggregate`."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from operator import getitem
from typing import Any, ClassVar, NamedTuple, cast

import numpy as np
import pandas as pd

from rlike.engine.rows.in_memory import formula_frame
from rlike.errors import ArgumentError, DataError, call_given, choose
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.syntax import DOT, Name, call, names_in
from rlike.language.formulas.terms import Formula, as_formula
from rlike.language.functions.groups import STATISTICS, by_group
from rlike.language.values.convert import to_pandas, to_value
from rlike.language.values.exact import occurring
from rlike.language.values.gaps import nullable
from rlike.language.values.groups import Cells, grouping
from rlike.language.values.kinds import Factor, Matrix, Time, Value, numbers, take
from rlike.language.values.user_table import UserTable, is_table
from rlike.printing.numbers import format_numbers, is_missing
from rlike.results.arrays import Array, NamedArray, dimension
from rlike.results.base import Fields, Printed
from rlike.results.cells import row_names
from rlike.results.tables import PrintedFrame, UnnamedVector, Vector
from rlike.stats.describe.correlation import sd, var
from rlike.stats.describe.shared_functions import named_columns, same_rows, whole_like, with_gaps
from rlike.stats.describe.single_numbers import mean, median

# Python's own `max` and `min` would give an answer that depends on where a gap is.
_KNOWN: dict[str, Any] = {"mean": mean, "median": median, "sd": sd, "var": var}
_KNOWN |= {"sum": sum, "min": min, "max": max, "length": len}


def _range(values: Any, na_rm: bool = False) -> Any:
    column = pd.Series(values)
    return [column.min(skipna=na_rm), column.max(skipna=na_rm)]


class _Function(NamedTuple):
    """FUN, and the arguments that follow each group's own values."""

    given: Any
    values: tuple[Any, ...]
    arguments: dict[str, Any]

    def _statistic(self) -> str | None:
        if isinstance(self.given, str):
            return choose("FUN", self.given, STATISTICS)
        if not callable(self.given):
            raise ArgumentError(f"FUN must be a function, such as mean, not {self.given!r}.")
        original = inspect.unwrap(self.given)
        return next((name for name, one in _KNOWN.items() if inspect.unwrap(one) is original), None)

    def __call__(self, value: Value, cells: Cells, used: np.ndarray, name: str) -> Any:
        """A column with a row for each cell in use, or a list if the results are not single."""
        if isinstance(value, Matrix) and len(value.columns) > 1:
            raise DataError(f"{name} must be one column. For several, use aggregate().")
        statistic = self._statistic()
        if statistic == "length" and not (self.values or self.arguments):
            return cells.totals()[used]
        if statistic not in (None, "length") and not self.values and {*self.arguments} <= {"na_rm"}:
            if not isinstance(na_rm := self.arguments.get("na_rm", False), int | np.bool_):
                raise ArgumentError(f"na_rm must be True or False, not a {type(na_rm).__name__}.")
            found = by_group(statistic, numbers(value, name), cells, bool(na_rm))[used]
            if isinstance(value, Time) and statistic in ("mean", "median", "min", "max"):
                return _column(to_pandas(replace(value, counts=found)))
            return whole_like(value, found) if statistic in ("sum", "min", "max") else found
        function = _KNOWN[statistic] if statistic else _range if self.given is range else self.given
        column = to_pandas(value)
        # NumPy's functions would skip the gaps of a nullable array, and SciPy's refuse them.
        is_numpy = str(getattr(function, "__module__", "")).startswith(("numpy", "scipy"))
        parts = cells.split(column if is_numpy else nullable(column)).values()
        apply = partial(call_given, f"On {name}, FUN", function)
        results = [apply(part, *self.values, **self.arguments) for part in parts]
        return _column(results) if all(map(_is_single, results)) else results


def _as_vector(result: Any) -> Any:
    if isinstance(result, Printed):
        return result
    if isinstance(result, Mapping | pd.Series):
        return Vector(result)
    return UnnamedVector(to_pandas(to_value(result, "FUN's result")))


def _is_single(result: Any) -> bool:
    return pd.api.types.is_scalar(result) or (
        isinstance(result, pd.Series | np.ndarray | list) and np.size(result) == 1
    )


def _column(results: Sequence[Any]) -> Any:
    singles = [one if pd.api.types.is_scalar(one) else np.ravel(one)[0] for one in results]
    return to_pandas(to_value(singles, "FUN's result"))


def _groupings(groups: Any, name: str) -> list[tuple[str | None, Any]]:
    if is_table(groups):
        return list(named_columns(groups, name))
    is_list = isinstance(groups, list | tuple) and groups and not pd.api.types.is_scalar(groups[0])
    return [(None, one) for one in (groups if is_list else [groups])]


def tapply(
    X: Any, INDEX: Any, FUN: Any, *values: Any, default: float | None = None, **arguments: Any
) -> NamedArray:
    """Apply a function to the values in each group. `INDEX` is a column, or a list or dict of them.

    `FUN` gets an array, nullable if `X` has gaps, and the other `values` and `arguments`. A group
    with no rows gets `default`, or NA. If `FUN` gives several numbers, as `range` does, the result
    is a dict.

    >>> tapply(airquality["Ozone"], airquality["Month"], median, na_rm=True)
     5  6  7  8  9
    18 23 60 52 23
    """
    groups = _groupings(INDEX, "INDEX")
    titles = [name or f"INDEX {place}" for place, (name, _) in enumerate(groups, start=1)]
    value, *keys = same_rows([("X", X), *zip(titles, (one for _, one in groups), strict=True)])
    if not keys:
        raise ArgumentError("INDEX has no columns.")
    factors = list(map(grouping, keys))
    cells = Cells.of_all(factors)
    array = Array(np.empty(0), list(map(dimension, factors)), [name for name, _ in groups])
    used = occurring(cells.codes - 1, cells.size).nonzero()[0]
    found = _Function(FUN, values, arguments)(value, cells, used, "X")
    if isinstance(found, list):
        codes = np.transpose(np.unravel_index(used, array.shape, order="F"))
        names = [".".join(map(getitem, array.levels, one)) for one in codes]
        return cast(NamedArray, Fields(zip(names, map(_as_vector, found), strict=True)))
    found = _with_empty_cells(found, used, cells.size, default)
    result = array._replace(values=found.reshape(array.shape, order="F")).as_matrix()
    dtype = _with_gaps(found).dtype
    return result if dtype == found.dtype else result.astype(dtype)


def _with_gaps(column: Any) -> Any:
    """A column in a nullable type, unless it holds R's NaN, such as the mean of no values.

    A nullable type could not tell that NaN from NA.
    """
    is_float = isinstance(column, np.ndarray) and column.dtype.kind == "f"
    if is_float and not all(map(is_missing, column[np.isnan(column)].tolist())):
        return column
    return nullable(column)


def _with_empty_cells(found: Any, used: np.ndarray, size: int, default: float | None) -> np.ndarray:
    if len(used) < size:
        places = np.full(size, -1)
        places[used] = np.arange(len(used))
        if (default or 0) % 1 and found.dtype.kind in "iu":
            found = found.astype(float)
        found = getattr(found, "array", found)  # An Index would not fill its gaps.
        found = pd.api.extensions.take(found, places, allow_fill=True, fill_value=default)
    return np.asarray(found)


class Aggregated(PrintedFrame):
    """In R, the several results of one variable are a matrix, so they share one format."""

    _metadata: ClassVar[list[str]] = ["blocks"]
    blocks: Sequence[Sequence[str]] = ()

    def _lines(self) -> list[str]:
        shown = PrintedFrame(self, copy=True)
        for block in self.blocks:
            names = [name for name in block if name in self and self[name].dtype.kind == "f"]
            if names and len(self):
                cells = format_numbers(self[names].to_numpy(float, na_value=np.nan).ravel())
                shown[names] = np.reshape(cells, (len(self), -1)).astype(object)
        return shown._lines()


def aggregate(
    x: Any,
    by: Any = None,
    FUN: Any = None,
    *values: Any,
    data: Any = None,
    subset: Any = None,
    na_action: Any = "na.omit",
    env: Mapping[str, Any] | None = None,
    **arguments: Any,
) -> pd.DataFrame:
    """Apply a function to each group, and return a frame with a row for each.

    Give a formula and `data`, which drops incomplete rows unless `na_action="na.pass"`; or a
    column or a frame, and the groups as a list or a dict in `by`. `FUN` is as in `tapply`.

    >>> aggregate("cbind(mpg, wt) ~ am", data=mtcars, FUN=median)
      am  mpg   wt
    1  0 17.3 3.52
    2  1 22.8 2.32
    """
    if isinstance(by, str | Formula) and is_table(x):
        x, by = by, x
    if isinstance(x, str | Formula):
        if by is not None and data is not None:
            raise ArgumentError("With a formula, give the data once, and the function as FUN=.")
        scope = Caller(aggregate, env).scope
        if na_action is None:
            raise ArgumentError(
                "na_action=None could be R's NULL, which keeps incomplete rows. For that, pass "
                'na_action="na.pass". To drop them, leave it out.'
            )
        action = getattr(na_action, "__name__", str(na_action)).replace("_", ".")
        keep_gaps = choose("na_action", action, ("na.omit", "na.exclude", "na.pass")) == "na.pass"
        data = by if data is None else data
        responses, keys = _from_formula(as_formula(x), data, subset, scope, keep_gaps)
    elif (
        by is None or na_action != "na.omit" or any(one is not None for one in (data, subset, env))
    ):
        raise ArgumentError("aggregate() takes a formula with data and subset, or x with by.")
    else:
        responses, keys = _from_columns(x, by)
    everyone = Factor(np.zeros(len(responses[0][1]), dtype=np.int8), ("",))
    cells = Cells.of_used([grouping(key) for _, key in keys] or [everyone])
    rows = cells.examples()
    used, function = np.flatnonzero(rows >= 0), _Function(FUN, values, arguments)
    columns, blocks = [(name, to_pandas(take(key, rows[used]))) for name, key in keys], []
    for name, value in responses:
        if isinstance(found := function(value, cells, used, repr(name)), list):
            block = _several(name, found)
            columns += block.items()
            blocks.append(list(block))
        else:
            columns.append((name, found))
    index = pd.RangeIndex(1, len(used) + 1)
    result = Aggregated(dict(enumerate(_with_gaps(column) for _, column in columns)), index)
    result.columns, result.blocks = [name for name, _ in columns], blocks
    return result


def _several(name: str, results: list[Any]) -> dict[str, np.ndarray]:
    """A column for each of the numbers that a function gives."""
    vectors = list(map(_as_vector, results))
    if not all(isinstance(one, pd.Series) for one in vectors):
        raise ArgumentError("FUN must give numbers. For other results, use tapply().")
    if any(not one.index.equals(vectors[0].index) for one in vectors):
        raise ArgumentError(f"FUN gives the groups of {name!r} unlike results. Use tapply().")
    first = vectors[0]
    suffixes = (
        range(1, len(first) + 1) if isinstance(first, UnnamedVector) else row_names(first.index)
    )
    columns = np.array([one.to_numpy() for one in vectors]).T
    return {f"{name}.{suffix}": one for suffix, one in zip(suffixes, columns, strict=True)}


_Named = list[tuple[str, Value]]


def _from_columns(x: Any, by: Any) -> tuple[_Named, _Named]:
    responses = named_columns(x, "x") if is_table(x) else [("x", x)]
    if not responses:
        raise DataError("x has no columns.")
    groups = enumerate(_groupings(by, "by"), start=1)
    given = [*responses, *((name or f"Group.{place}", one) for place, (name, one) in groups)]
    values = list(zip((name for name, _ in given), same_rows(given), strict=True))
    return values[: len(responses)], values[len(responses) :]


def _from_formula(
    formula: Formula, data: Any, subset: Any, scope: Mapping[str, Any], keep_gaps: bool
) -> tuple[_Named, _Named]:
    if formula.left is None:
        raise ArgumentError(f"The formula must be response ~ groups, not {formula}.")
    if formula.left == DOT:
        taken = set(names_in(formula.right))
        if not (others := [Name(name) for name in UserTable(data).names if name not in taken]):
            raise DataError("'.' stands for the other columns of the data, but there are none.")
        formula = Formula(call("cbind", *others), formula.right)
    frame = formula_frame(formula, data, subset, scope)
    variables = with_gaps(frame, data, subset, scope) if keep_gaps else frame.named_values()
    (name, response), *keys = ((label.strip("`"), one) for label, one in variables.items())
    if not isinstance(response, Matrix):
        return [(name, response)], keys
    names = response.names or [""] * len(response.columns)
    titles = [one or f"V{place}" for place, one in enumerate(names, start=1)]
    return list(zip(titles, response.columns, strict=True)), keys
