"""Tables of counts: `table` and `xtabs`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rlike.engine.rows.in_memory import formula_frame
from rlike.errors import ArgumentError, choose
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.syntax import Name
from rlike.language.formulas.terms import Formula, as_formula
from rlike.language.functions.groups import by_group
from rlike.language.values.convert import as_factor, to_value
from rlike.language.values.groups import Cells, grouping, with_missing_level
from rlike.language.values.kinds import Factor, Matrix, Value, missing_rows, numbers
from rlike.language.values.levels import make_factor
from rlike.language.values.user_table import is_table
from rlike.results.arrays import MISSING_LEVEL, Array, Counts, CrossTable, dimension
from rlike.stats.describe.shared_functions import named_columns, same_rows, whole_like, with_gaps

_NA = (np.nan,)


def tabulated(factors: Sequence[Factor], names: Sequence[str | None]) -> Array:
    """The number of rows at each combination of levels."""
    levels = list(map(dimension, factors))
    counts = Cells.of_all(factors).totals()
    return Array(counts.reshape(list(map(len, levels)), order="F"), levels, names)


def table(
    *x: Any,
    exclude: Any = _NA,
    useNA: str | None = None,
    dnn: Any = None,
    **named: Any,
) -> Counts | CrossTable:
    """Count each combination of the values in some columns, or in the columns of one frame.

    A keyword names its dimension, and `dnn` names them all. `useNA` is "no", "ifany" or "always".
    `exclude` gives the values to leave out; as in R, NA is counted unless it is among them.

    >>> table(cyl=mtcars["cyl"], am=mtcars["am"])
       am
    cyl  0  1
      4  3  8
      6  4  3
      8 12  2
    """
    if len(x) == 1 and not named and is_table(x[0]):
        given = named_columns(x[0], "x")
    else:
        caller = Caller(table)
        written = [caller.written(place, column) for place, column in enumerate(x)]
        titles = [node.name if isinstance(node, Name) else "" for node in written]
        given = [*zip(titles, x, strict=True), *named.items()]
    if not given:
        raise ArgumentError("table() needs at least one column.")
    names = [name for name, _ in given] if dnn is None else _dimension_names(dnn, len(given))
    values = same_rows(
        [(name or f"argument {place}", one) for place, (name, one) in enumerate(given, start=1)]
    )
    left_out = None if exclude is None or exclude is _NA else to_value(exclude, "exclude")
    has_na = exclude is _NA or (left_out is not None and missing_rows(left_out).any())
    default = "no" if has_na else "ifany"
    use = choose("useNA", default if useNA is None else useNA, ("no", "ifany", "always"))
    return tabulated([_counted(value, left_out, use) for value in values], names).as_table()


def _dimension_names(dnn: Any, count: int) -> list[str]:
    names = [name or "" for name in as_factor(to_value(dnn, "dnn")).labels()]
    if len(names) != count:
        raise ArgumentError(f"dnn has {len(names)} names, but there are {count} dimensions.")
    return names


def _counted(value: Value, left_out: Value | None, use: str) -> Factor:
    factor = grouping(np.ravel(value.columns) if isinstance(value, Matrix) else value)
    if use == "always" or (use == "ifany" and missing_rows(factor).any()):
        factor = with_missing_level(factor, MISSING_LEVEL)
    if left_out is None or missing_rows(left_out).all():
        return factor
    return make_factor(factor, None, None, left_out, False, "table()")


def xtabs(
    formula: str | Formula = "~ .",
    data: Any = None,
    subset: Any = None,
    *,
    na_rm: bool = False,
    addNA: bool = False,
    drop_unused_levels: bool = False,
    env: Mapping[str, Any] | None = None,
) -> Counts | CrossTable:
    """A table from a formula: counts for `~ a + b`, and sums of `y` for `y ~ a + b`.

    `addNA` makes NA a level. A sum with a missing value is NA, and blank, unless `na_rm`.

    >>> xtabs("breaks ~ wool + tension", data=warpbreaks)
        tension
    wool   L   M   H
       A 401 216 221
       B 254 259 169
    """
    scope = Caller(xtabs, env).scope
    frame = formula_frame(as_formula(formula), data, subset, scope)
    terms = frame.terms
    if not terms.terms or any(len(term) > 1 for term in terms.terms):
        raise ArgumentError(f"xtabs() takes variables joined by +, not {terms.formula}.")
    values = with_gaps(frame, data, subset, scope)
    use = "ifany" if addNA else "no"
    factors = [_counted(values[label], None, use) for label in terms.predictors]
    if drop_unused_levels:
        factors = [factor.without_unused_levels() for factor in factors]
    counts = tabulated(factors, [label.strip("`") for label in terms.predictors])
    if terms.response is None:
        return counts.as_table()
    response = values[terms.response]
    columns = np.atleast_2d(numbers(response, repr(terms.response)))
    cells = Cells.of_all(factors)
    totals = np.array([by_group("sum", column, cells, na_rm) for column in columns])
    totals[:, counts.values.ravel("F") == 0] = 0
    totals = whole_like(response, totals)
    if isinstance(response, Matrix):
        counts = Array(totals, [*counts.levels, response.suffixes()], [*counts.names, ""])
    return counts._replace(values=totals.ravel().reshape(counts.shape, order="F")).as_table()
