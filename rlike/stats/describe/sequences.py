"""Regular values to predict at: `seq` and `expand_grid`."""

import math
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import ArgumentError, DataError, listing
from rlike.language.values.convert import to_pandas, to_value
from rlike.language.values.exact import WHOLE_IN_DOUBLE
from rlike.language.values.gaps import nullable
from rlike.language.values.groups import MAX_CELLS
from rlike.language.values.kinds import Factor, Matrix, Time, Value, numbers, take
from rlike.language.values.user_table import is_table
from rlike.results.bare import BareVector
from rlike.stats.describe.factors import as_column_value
from rlike.stats.describe.shared_functions import call_outside, named_columns


def seq(
    from_: Any = None,
    to: Any = None,
    by: Any = None,
    length_out: float | None = None,
    along_with: Any = None,
) -> BareVector:
    """Numbers from `from_` to `to`, both included, in steps of `by` or `length_out` in number.

    The result is an array, so it joins a frame by position.

    >>> seq(0, 1, by=0.25)
    [1] 0.00 0.25 0.50 0.75 1.00
    """
    if along_with is not None:
        if length_out is not None:
            raise ArgumentError("Give seq() length_out or along_with, not both.")
        length_out = len(to_value(along_with, "along_with"))
    if from_ is not None and isinstance(to_value(from_, "from_"), Time):
        raise ArgumentError("seq() takes numbers. For dates, use pd.date_range().")
    given = {"from_": from_, "to": to, "by": by}
    found = numbers(call_outside("seq", given, length_out=length_out))
    ends = [*found[:2].tolist(), *found[-1:].tolist()]
    is_whole = all(end.is_integer() and abs(end) < WHOLE_IN_DOUBLE for end in ends)
    if is_whole and (by is None or isinstance(by, Integral)):
        found = found.astype(np.int64)
    return found.view(BareVector)


def expand_grid(*columns: Any, stringsAsFactors: bool = True, **named: Any) -> pd.DataFrame:
    """A frame with a row for each combination of values. The first column changes fastest.

    Pass a dict for names that Python cannot take as keywords. Text becomes a factor whose levels
    keep their order, unless `stringsAsFactors=False`.

    >>> head(expand_grid(wt=[2, 3], am=["a", "m"]))
      wt am
    1  2  a
    2  3  a
    3  2  m
    4  3  m
    """
    given: list[tuple[str, Any]] = []
    for one in columns:
        given += named_columns(one, "x") if is_table(one) else [(f"Var{len(given) + 1}", one)]
    given += named.items()
    values = {name: _axis(column, name, stringsAsFactors) for name, column in given}
    if len(values) < len(given):
        raise DataError(f"Column names repeat in {listing(name for name, _ in given)}.")
    rows = math.prod(map(len, values.values())) if values else 0
    if rows * len(values) > MAX_CELLS:
        raise DataError(
            f"The grid of {listing(values)} would have {rows:,} rows. Use fewer values."
        )
    grid, run = {}, 1
    for name, value in values.items():
        column = to_pandas(take(value, np.arange(len(value)).repeat(run if rows else 0)))
        cycles = rows // max(1, len(column))
        grid[name] = (
            np.tile(column, cycles)
            if isinstance(column, np.ndarray)
            else column.take(np.tile(np.arange(len(column)), cycles))
        )
        run *= len(value)
    return pd.DataFrame(
        {name: nullable(one) for name, one in grid.items()}, pd.RangeIndex(1, rows + 1), copy=False
    )


def _axis(column: Any, name: str, as_factor: bool) -> Value:
    value = as_column_value(column, repr(name))
    if isinstance(value, Matrix):
        raise DataError(f"{name!r} has several columns. Pass each under its own name.")
    if as_factor and isinstance(value, Factor) and value.kind == "text":
        seen = [value.levels[code] for code in pd.unique(value.codes) if code >= 0]
        return replace(value.recoded(seen), kind="factor")
    return value
