"""R's functions that make and recode factors."""

from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from rlike.language.evaluation.site import FUNCTIONS, Site, r_function
from rlike.language.formulas.algebra import check_size
from rlike.language.functions.operators import cross
from rlike.language.values.codings import Contrast, named_coding
from rlike.language.values.convert import labelled
from rlike.language.values.groups import with_missing_level
from rlike.language.values.kinds import Factor, Matrix, Value, is_text, missing_rows
from rlike.language.values.levels import make_factor, with_first_level
from rlike.settings import CONTRAST_NAMES

_ONLY_NA = object()  # The default of `exclude`. None cannot serve, since it stands for NULL.


@r_function("factor")
def _factor(
    site: Site,
    x: Value,
    levels: Value | None = None,
    labels: Value | None = None,
    exclude: Any = _ONLY_NA,
    ordered: Any = None,
) -> Factor:
    factor = site.settled(site.factor(x), drop=True) if levels is None else labelled(x)
    is_ordered = factor.kind == "ordered" if ordered is None else bool(site.number(ordered))
    if exclude is _ONLY_NA:
        exclude = None
    elif levels is None and (exclude is None or not missing_rows(exclude).any()):
        factor = _with_gaps_as_level(site, factor)  # As in R, NA is a level unless it is excluded.
    return make_factor(factor, levels, labels, exclude, is_ordered, site.written(x))


@r_function("ordered")
def _ordered(site: Site, x: Value, levels: Any = None, labels: Any = None) -> Factor:
    return _factor(site, x, levels, labels, ordered=True)


@r_function("as.factor", "droplevels")
def _as_factor(site: Site, x: Value) -> Factor:
    return site.settled(site.factor(x))


@r_function("as.ordered")
def _as_ordered(site: Site, x: Value) -> Factor:
    return replace(_as_factor(site, x), kind="ordered")


@r_function("relevel")
def _relevel(site: Site, x: Value, ref: Value) -> Factor:
    if not is_text(x):
        raise site.error(f"{site.written(x)} is not a factor; wrap it in factor()")
    first = site.word(ref) if isinstance(ref, Factor) else int(site.number(ref))
    return with_first_level(_as_factor(site, x), first, site.written(x))


@r_function("addNA")
def _add_na(site: Site, x: Value, ifany: Any = False) -> Factor:
    factor = site.settled(site.factor(x), drop=not is_text(x))
    if site.number(ifany):
        return _with_gaps_as_level(site, factor)
    return with_missing_level(factor, "NA")


def _with_gaps_as_level(site: Site, factor: Factor) -> Factor:
    has_gaps = site.learn("gaps", lambda: missing_rows(factor).any(), any)
    return with_missing_level(factor, "NA") if has_gaps else factor


@r_function("interaction")
def _interaction(
    site: Site, *x: Value, sep: Any = ".", drop: Any = False, lex_order: Any = False
) -> Factor:
    crossed = cross(site, list(x), site.word(sep), first_fastest=not site.number(lex_order))
    return site.settled(crossed, drop=True) if site.number(drop) else crossed


@r_function("cut")
def _cut(
    site: Site,
    x: Value,
    breaks: Value,
    labels: Value | None = None,
    include_lowest: Any = False,
    right: Any = True,
    dig_lab: Any = 3,
    ordered_result: Any = False,
) -> Value:
    values = site.numbers(x)
    if values.ndim > 1:
        raise site.error(f"{site.written(x)} must be one column")
    edges = (
        _even_breaks(site, values, breaks) if len(breaks) == 1 else np.sort(site.numbers(breaks))
    )
    if len(edges) < 2 or not (edges[1:] > edges[:-1]).all():
        raise site.error("the breaks must be different numbers")
    closed_right, closed_ends = bool(site.number(right)), bool(site.number(include_lowest))
    count = len(edges) - 1
    codes = np.searchsorted(edges, values, side="left" if closed_right else "right") - 1
    if closed_ends:
        codes[values == edges[0 if closed_right else -1]] = 0 if closed_right else count - 1
    names = _interval_names(edges, int(site.number(dig_lab)), closed_right, closed_ends)
    codes[codes == count] = -1
    factor = Factor(codes, tuple(names))
    if isinstance(labels, Factor) and labels.kind == "logical":
        return factor.lookup(np.arange(count) + 1.0, np.nan)
    return make_factor(factor, None, labels, None, bool(site.number(ordered_result)), "cut()")


def _even_breaks(site: Site, values: np.ndarray, count: Value) -> np.ndarray:
    """Equal intervals, with the ends moved out by a thousandth of the range."""
    if not 2 <= site.number(count) <= 10**6:
        raise site.error("give at least two intervals, or their breaks")
    moments = site.moments(values)
    margin = (moments.high - moments.low or abs(moments.low) or 1) / 1000
    outer = moments.low - margin, moments.high + margin
    ends = (moments.low, moments.high) if moments.high > moments.low else outer
    edges = np.linspace(*ends, int(site.number(count)) + 1)
    edges[[0, -1]] = outer
    return edges


def _interval_names(edges: np.ndarray, digits: int, right: bool, closed_ends: bool) -> list[str]:
    for shown in range(digits, max(digits, 17) + 1):
        ends = [f"{edge + 0.0:.{shown}g}".replace("inf", "Inf") for edge in edges]
        if len(set(ends)) == len(ends):
            break
    if ends[0] == "-Inf" and ends[-1] == "Inf":
        ends[-1] = " Inf"  # R pads the two to one width.
    names = [f"({low},{high}]" if right else f"[{low},{high})" for low, high in pairwise(ends)]
    if closed_ends:
        outer = 0 if right else -1
        names[outer] = f"[{names[outer][1:-1]}]"
    return names


@r_function("C")
def _with_contrast(
    site: Site, object: Value, contr: Any = None, how_many: Any = None, base: Any = 1
) -> Factor:
    if not isinstance(object, Factor):
        name = site.written(object)
        raise site.error(
            f"R's C() sets the contrasts of a factor, and {name} is not a factor. For categories, "
            f"write factor({name})"
        )
    if contr is None:
        contr = "contr.poly" if object.kind == "ordered" else "contr.treatment"
    given = site.word(contr) if isinstance(contr, Factor) else contr
    width = None if how_many is None else int(site.number(how_many))
    return replace(object, contrast=Contrast(given, width, int(site.number(base))))


def _contrast_matrix(name: str, site: Site, n: Value, base: Any = 1) -> Matrix:
    check_size(int(site.number(n)), f"{name} is asked for that many levels.")
    levels = [str(level + 1) for level in range(int(site.number(n)))]
    return Matrix(*named_coding(name, levels, int(site.number(base))))


FUNCTIONS.update({name: partial(_contrast_matrix, name) for name in CONTRAST_NAMES})
