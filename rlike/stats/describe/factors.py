"""Factors and contrast matrices, for use outside formulas."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from rlike.errors import ArgumentError, DataError
from rlike.language.evaluation.site import known_function
from rlike.language.formulas.algebra import check_size
from rlike.language.values import convert, row_labels
from rlike.language.values.codings import dummies, named_coding
from rlike.language.values.convert import to_pandas, to_value
from rlike.language.values.kinds import Factor, Value, kind_of
from rlike.language.values.levels import make_factor, with_first_level
from rlike.printing import layout
from rlike.results.arrays import positions
from rlike.results.bare import on_rows_of
from rlike.results.tables import Table, UnnamedVector
from rlike.settings import settings
from rlike.stats.describe.shared_functions import call_outside, outside_site, same_rows
from rlike.stats.labelled import as_column


def like(original: Any, result: Value) -> Any:
    """A column made from another, with its row labels and its name if it has them."""
    made = on_rows_of(original, to_pandas(result).copy())
    if isinstance(original, pd.Series):
        made.name = original.name
    return made


def factor(
    x: Any, levels: Any = None, labels: Any = None, exclude: Any = (), ordered: bool | None = None
) -> UnnamedVector:
    """Make a factor. Its levels are sorted as R sorts them, unless they are given.

    It is a categorical Series if `x` is a Series, and otherwise a Categorical. Levels keep their
    values, and answer to their names too: the level 4 equals both 4 and "4". `labels` may be a dict
    by level.

    >>> factor([1, 0, 1], levels=[0, 1], labels=["auto", "manual"])
    [1] manual auto   manual
    Levels: auto manual
    """
    found = convert.as_factor(value := to_value(x, "x"))
    is_ordered = found.kind == "ordered" if ordered is None else ordered
    if exclude is None and (found.codes < 0).any():
        raise ArgumentError(
            "exclude=None could be R's NULL, which makes NA a level, and pandas has no such level. "
            'Name the gaps first, as in ifelse(x.isna(), "missing", x), or leave exclude out.'
        )
    found = found if kind_of(value) == "text" else found.without_unused_levels()
    chosen, left_out = (one if one is None else to_value(one) for one in (levels, exclude))
    names = None if labels is None else to_value(_by_level(labels, found, chosen, left_out))
    return like(x, make_factor(found, chosen, names, left_out, is_ordered, "x"))


def _by_level(labels: Any, found: Factor, chosen: Value | None, left_out: Value | None) -> Any:
    """Labels in the order of the levels, if they say which level each is for."""
    # A column of a code book, as in levels=book["code"], labels=book["name"], has row numbers.
    if isinstance(labels, pd.Series) and (
        labels.index.dtype.kind in "iu" and labels.index.name is None
    ):
        return labels
    if not isinstance(labels := as_column(labels), pd.Series):
        return labels
    index = convert.level_index(make_factor(found, chosen, None, left_out, False, "x"))
    return row_labels.matched_to(labels, index, "labels")


def as_factor(x: Any) -> UnnamedVector:
    """Like `factor`, but a factor keeps its unused levels.

    >>> as_factor([8, 4, 8])
    [1] 8 4 8
    Levels: 4 8
    """
    return like(x, convert.as_factor(to_value(x, "x")))


def ordered(x: Any, levels: Any = None, labels: Any = None) -> UnnamedVector:
    """Make an ordered factor, which `lm` codes with polynomial contrasts.

    >>> ordered(["low", "high"], levels=["low", "high"])
    [1] low  high
    Levels: low < high
    """
    return factor(x, levels, labels, ordered=True)


def relevel(x: Any, ref: str | int) -> UnnamedVector:
    """Make `ref` the first level, and so the baseline. A number is a position, from 1.

    >>> levels(relevel(iris["Species"], ref="virginica"))
    ['virginica', 'setosa', 'versicolor']
    """
    found = convert.as_factor(to_value(x, "x"))
    moved = with_first_level(found, ref, "x")
    if found.numbered and str(ref) in moved.levels[1:]:  # Such as a value taken from the column.
        raise ArgumentError(
            f'ref={ref} could be the level "{ref}" or, as R reads it, a position, which is the '
            f'level "{moved.levels[0]}". Give the level as text.'
        )
    return like(x, moved)


def interaction(*x: Any, drop: bool = False, sep: str = ".") -> UnnamedVector:
    """One factor with a level for each combination of several, or with `drop`, for those in use.

    >>> interaction(["a", "b"], [1, 2])
    [1] a.1 b.2
    Levels: a.1 b.1 a.2 b.2
    """
    if not x:
        raise ArgumentError("interaction() needs at least one column.")
    values = same_rows([(f"argument {place}", one) for place, one in enumerate(x, start=1)])
    site, _ = outside_site("interaction", {})
    crossed = known_function("interaction")(site, *values, sep=sep, drop=drop)
    return like(next((one for one in x if isinstance(one, pd.Series)), None), crossed)


def levels(x: Any) -> list[str]:
    """The levels of a factor, or those that text would get, in order.

    >>> levels(["b", "A", "a"])
    ['a', 'A', 'b']
    """
    value = to_value(x, "x")
    if not isinstance(value, Factor):
        raise ArgumentError("x holds numbers, so it has no levels. Make it a factor() first.")
    found = Levels(value.in_order().levels)
    found.numbered = value.numbered
    return found


class Levels(list[str]):
    """A list that `print` shows as R shows text."""

    numbered = False

    def __str__(self) -> str:
        cells = [f'"{label}"' for label in layout.escape(self[: settings.max_print])]
        lines = layout.indexed_vector(cells, right=False) if cells else ["character(0)"]
        if left_out := len(self) - len(cells):
            lines.append(layout.omitted(f"{left_out} entries"))
        return "\n".join(lines)


def as_column_value(column: Any, name: str) -> Value:
    """A column as a value, where the `levels` of a factor of numbers become such a factor again.

    As text, they would not merge with the column that they came from.
    """
    if not (isinstance(column, Levels) and column.numbered and len(set(column)) == len(column)):
        return to_value(column, name)
    return Factor(np.arange(len(column)), tuple(column), kind="factor", numbered=True)


def cut(
    x: Any,
    breaks: Any,
    labels: Any = None,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> UnnamedVector:
    """Make a factor of the intervals that numbers fall in. Unlike `pd.cut`'s, it is not ordered.

    `breaks` is the ends of the intervals, or how many of equal width. `labels=False` numbers them.

    >>> cut([1, 5, 9], [0, 5, 10])
    [1] (0,5]  (0,5]  (5,10]
    Levels: (0,5] (5,10]
    """
    if getattr(getattr(x, "dtype", None), "kind", "") in ("M", "m"):
        raise DataError("x holds times, and cut() takes numbers. Use .dt.to_period() or pd.cut().")
    if breaks is None or labels is True or not 1 <= dig_lab <= 22:
        raise ArgumentError(
            "cut() needs breaks, labels that are names or False, and dig_lab 1..22."
        )
    options = {"include_lowest": include_lowest, "right": right, "dig_lab": dig_lab}
    columns = {"x": x, "breaks": breaks, "labels": labels}
    return like(x, call_outside("cut", columns, ordered_result=ordered_result, **options))


class _Contrasts(Table):
    """R leaves the columns of some codings unnamed, and the rows of polynomial ones."""

    _metadata: ClassVar[list[str]] = ["coding"]
    coding = ""

    def _titles(self, labels: pd.Index, axis: int) -> list[str]:
        is_unnamed = self.coding in [("contr.poly",), ("contr.sum", "contr.helmert")][axis]
        return positions(len(labels), axis) if is_unnamed else super()._titles(labels, axis)


def _contrast_table(name: str, n: int | Sequence[str], base: int = 1) -> Table:
    check_size(n if isinstance(n, int) else len(n), f"{name} is asked for that many levels.")
    names = [str(level) for level in (range(1, n + 1) if isinstance(n, int) else n)]
    if len(names) < 2:
        raise ArgumentError(f"{name} needs two levels or more.")
    coding = named_coding(name, names, base)
    table = _Contrasts(
        coding.columns.T, *map(row_labels.labels, (names, coding.suffixes)), copy=True
    )
    # Plain assignment makes pandas look for a column of that name first.
    object.__setattr__(table, "coding", name)
    return table


def contrasts(x: Any, contrasts: bool = True) -> Table:
    """The columns that code a factor in a model, under the current `options`.

    `contrasts=False` gives a dummy for every level.

    >>> contrasts(warpbreaks["tension"])
      M H
    L 0 0
    M 1 0
    H 0 1
    """
    names = list(levels(x))
    table = _contrast_table(settings.contrasts[kind_of(to_value(x)) == "ordered"], names)
    return table if contrasts else Table(dummies(names).columns, names, names)


def contr_treatment(n: int | Sequence[str], base: int = 1) -> Table:
    """Contrasts of each level with level number `base`, for `n` levels or for named ones.

    >>> contr_treatment(["a", "b"], base=2)
      a
    a 1
    b 0
    """
    return _contrast_table("contr.treatment", n, base)


def contr_SAS(n: int | Sequence[str]) -> Table:
    """Contrasts of each level with the last.

    >>> list(contr_SAS(3))
    ['1', '2']
    """
    return _contrast_table("contr.SAS", n)


def contr_sum(n: int | Sequence[str]) -> Table:
    """Contrasts that sum to zero over the levels.

    >>> contr_sum(3)["1"].tolist()
    [1.0, 0.0, -1.0]
    """
    return _contrast_table("contr.sum", n)


def contr_helmert(n: int | Sequence[str]) -> Table:
    """Contrasts of each level with the mean of those before it.

    >>> contr_helmert(3)["2"].tolist()
    [-1.0, -1.0, 2.0]
    """
    return _contrast_table("contr.helmert", n)


def contr_poly(n: int | Sequence[str]) -> Table:
    """Orthogonal polynomials on equally spaced levels.

    >>> list(contr_poly(4))
    ['.L', '.Q', '.C']
    """
    return _contrast_table("contr.poly", n)
