"""`ftable`: a table of many dimensions on one page."""

from typing import Any

import numpy as np

from rlike.errors import ArgumentError, listing
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import DOT, Chain, Name, Node
from rlike.language.formulas.terms import Formula, as_formula
from rlike.language.values.user_table import UserTable, is_table
from rlike.results.arrays import Array, NamedArray, NamedMatrix
from rlike.results.flat_table import FlatTable
from rlike.stats.describe.counts import table
from rlike.stats.describe.margins import chosen_axes


def ftable(
    *x: Any, row_vars: Any = None, col_vars: Any = None, data: Any = None, **named: Any
) -> FlatTable:
    """Lay out a table, or the counts of some columns, with several dimensions down the side.

    `row_vars` and `col_vars` are names, or positions from 1; by default the last dimension goes
    across. A formula with `data` says the same as `"across ~ down"`.

    >>> ftable(xtabs("~ vs + am + gear", mtcars), row_vars="vs")
       am    0        1
       gear  3  4  5  3  4  5
    vs
    0       12  0  0  0  2  4
    1        3  4  0  0  6  1
    """
    if len(x) in (1, 2) and isinstance(x[0], str | Formula):
        if (
            named
            or row_vars is not None
            or col_vars is not None
            or len(x) + (data is not None) != 2
        ):
            raise ArgumentError("With a formula, ftable() takes the data and nothing else.")
        return _from_formula(as_formula(x[0]), data if len(x) == 1 else x[1])
    if data is not None:
        raise ArgumentError("ftable() uses data only with a formula.")
    array = _as_array(x[0]) if len(x) == 1 and not named else None
    return _flattened(array or Array.of(table(*x, **named)), row_vars, col_vars)


def _as_array(x: Any) -> Array | None:
    """A table that is counted already. Anything else is data to count."""
    if isinstance(x, FlatTable):
        return x.unfolded()
    is_crosstab = None not in getattr(getattr(x, "columns", None), "names", [None])
    if is_crosstab and x.index.nlevels + x.columns.nlevels > 2:
        return FlatTable(x).unfolded()
    is_array = isinstance(x, np.ndarray) and x.ndim > 1
    return (
        Array.of(x) if is_array or is_crosstab or isinstance(x, NamedArray | NamedMatrix) else None
    )


def _flattened(array: Array, row_vars: Any, col_vars: Any) -> FlatTable:
    axes = range(len(array.shape))
    down = None if row_vars is None else chosen_axes(array, row_vars, "row_vars")
    across = None if col_vars is None else chosen_axes(array, col_vars, "col_vars")
    if across is None:
        across = [axes[-1]] if down is None else [axis for axis in axes if axis not in down]
    if down is None:
        down = [axis for axis in axes if axis not in across]
    if both := set(down) & set(across):
        names = [array.names[axis] or axis + 1 for axis in sorted(both)]
        raise ArgumentError(f"{listing(names)} cannot go both down and across.")
    return FlatTable.of(array, down, across)


def _from_formula(formula: Formula, data: Any) -> FlatTable:
    if formula.left is None or formula.left == formula.right == DOT:
        raise ArgumentError(f"ftable() takes the formula across ~ down, not {formula}.")
    down, across = (None if side == DOT else _names(side) for side in (formula.right, formula.left))
    if (array := _as_array(data)) is None:
        if not is_table(data):
            raise ArgumentError("data must be a table of counts or a data frame.")
        columns = UserTable(data)
        names = columns.names if down is None or across is None else [*down, *across]
        array = Array.of(table({name: columns.original(name) for name in names}))
    return _flattened(array, down, across)


def _names(side: Node) -> list[str]:
    if isinstance(side, Name):
        return [side.name]
    if not (isinstance(side, Chain) and set(side.operators) == {"+"}):
        raise ArgumentError(f"ftable() takes names joined by +, not {deparse(side)}.")
    return [name for one in side.operands for name in _names(one)]
