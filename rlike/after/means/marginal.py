"""Estimated marginal means and trends, as in the R package emmeans."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

import numpy as np

from rlike.after.means.contrasts import Levels, contrasted
from rlike.after.means.grid_levels import Kept
from rlike.after.means.inference import tabulate
from rlike.after.means.linear_functions import Functions, Infer, variable_names
from rlike.after.means.means_table import MeansList, MeansTable, TableOrList
from rlike.after.means.nesting import Nests
from rlike.after.means.reference_grid import (
    MOST_ROWS,
    GridOptions,
    ReferenceGrid,
    on_response_scale,
)
from rlike.after.means.shown import Shown
from rlike.after.multiplicity.named_contrasts import family_named
from rlike.errors import ArgumentError, listing, warn
from rlike.language.formulas.parse import parse
from rlike.language.formulas.syntax import Chain, Name, names_in
from rlike.language.formulas.terms import Formula, as_formula


def ref_grid(
    object: Any,
    at: Mapping[str, Any] | None = None,
    cov_reduce: Any = None,
    cov_keep: Kept = 2,
    *,
    offset: float | str | None = None,
    nesting: Nests = "auto",
    vcov: Any = None,
    vcov_: Any = None,
    df: float | None = None,
    type: str | None = None,
    regrid: str | None = None,
    rg_limit: int = MOST_ROWS,
    **options: Any,
) -> MeansTable:
    """Predictions at every combination of the factors' levels, with each covariate at its mean.

    `at` gives other values. `cov_reduce` is a function of a covariate's values, such as `median`
    or `range`, or a dict of them. Covariates that `cov_keep` names, or that have no more values
    than it says, keep them all. `offset` replaces the model's. `nesting` is found from the model
    and the data, unless it is None or like "plot %in% block". `vcov` is a covariance of the
    coefficients, or a function such as `vcovHC`. `regrid="response"` back-transforms before any
    averaging. More rows than `rg_limit` are refused. Further `options` are the model's own, such
    as `mode=` or `lmer_df=`; its page in the manual lists them.

    >>> ref_grid(lm("mpg ~ wt + am", data=mtcars))["prediction"]
    [1] 20.10022 20.07660
    """
    grid = GridOptions(at, cov_reduce, cov_keep, nesting, vcov, vcov_, options, offset)
    reference = ReferenceGrid.of(object, ref_grid, grid, rg_limit, regrid)
    return tabulate(reference.whole().viewed(type=type, df=df))


def emmeans(
    object: Any,
    specs: Any,
    by: Any = None,
    *,
    contr: Any = None,
    ref: Levels = None,
    reverse: bool | None = None,
    weights: Any = "equal",
    at: Mapping[str, Any] | None = None,
    type: str | None = None,
    infer: Infer = None,
    level: float | None = None,
    adjust: str | None = None,
    null: Any = None,
    side: Any = None,
    delta: float | None = None,
    df: float | None = None,
    cov_reduce: Any = None,
    cov_keep: Kept = 2,
    offset: float | str | None = None,
    nesting: Nests = "auto",
    vcov: Any = None,
    vcov_: Any = None,
    regrid: str | None = None,
    rg_limit: int = MOST_ROWS,
    **options: Any,
) -> TableOrList:
    """The fit's predictions for some variables, averaged over the levels of the others.

    `specs` is names, or a formula: "~ a * b", "~ a | b" for a table at each level of b, or
    "pairwise ~ a" for contrasts too (`ref` and `reverse` are as in `contrast`). `weights` is
    "equal", "proportional", "outer", "cells", "flat" or numbers. `type="response"` undoes a link
    or a transformation such as log(y).
    `infer` to `df` are as in `summary` (see `test`), and the others as in `ref_grid`.

    >>> emmeans(lm("breaks ~ wool + tension", data=warpbreaks), "~ wool")
     wool emmean   SE df lower.CL upper.CL
     A      31.0 2.24 50     26.5     35.5
     B      25.3 2.24 50     20.8     29.7
    <BLANKLINE>
    Results are averaged over the levels of: tension
    Confidence level used: 0.95
    """
    grid = GridOptions(at, cov_reduce, cov_keep, nesting, vcov, vcov_, options, offset)
    reference = ReferenceGrid.of(object, emmeans, grid, rg_limit, regrid)
    view = dict(type=type, infer=infer, level=level, null=null, side=side, delta=delta, df=df)
    compare = contr, {"ref": ref, "reverse": reverse}
    return cast(
        TableOrList,
        _tables(reference, "emmeans", specs, by, weights, compare, view | {"adjust": adjust}),
    )


def emtrends(
    object: Any,
    specs: Any = None,
    var: str | None = None,
    delta_var: float | None = None,
    *,
    by: Any = None,
    contr: Any = None,
    ref: Levels = None,
    reverse: bool | None = None,
    weights: Any = "equal",
    at: Mapping[str, Any] | None = None,
    type: str | None = None,
    infer: Infer = None,
    level: float | None = None,
    adjust: str | None = None,
    null: Any = None,
    side: Any = None,
    delta: float | None = None,
    df: float | None = None,
    cov_reduce: Any = None,
    cov_keep: Kept = 2,
    nesting: Nests = "auto",
    vcov: Any = None,
    vcov_: Any = None,
    regrid: str | None = None,
    rg_limit: int = MOST_ROWS,
    **options: Any,
) -> TableOrList:
    """Slopes of the linear predictor in `var`, which may be a function such as "log(dose)".

    A slope is the change over a step of `delta_var`: by default, a thousandth of the variable's
    range. `regrid="response"` gives slopes of the response. The rest is as in `emmeans`.

    >>> emtrends(lm("mpg ~ wt * am", data=mtcars), "~ am", var="wt")["wt.trend"]
    [1] -3.785908 -9.084268
    """
    if var is None:
        raise ArgumentError('emtrends() needs the variable of the slopes, as in var="x".')
    grid = GridOptions(at, cov_reduce, cov_keep, nesting, vcov, vcov_, options)
    reference = ReferenceGrid.of(object, emtrends, grid, rg_limit)
    measure = Name(var) if var in reference.grid.levels else parse(var)
    trends = reference.trends(var, measure, delta_var, regrid)
    view = dict(type=type, infer=infer, level=level, null=null, side=side, delta=delta, df=df)
    specs = list(trends.grid.levels) if specs is None else specs
    compare = contr, {"ref": ref, "reverse": reverse}
    return cast(
        TableOrList,
        _tables(trends, "emtrends", specs, by, weights, compare, view | {"adjust": adjust}),
    )


def regrid(object: Any, transform: str = "response") -> MeansTable:
    """Move estimates to the response's scale for good, so that their contrasts are differences.

    `transform="mu"` undoes only the link. "log" goes on to the response's logarithm, which gives
    ratios of risks from a logistic fit. Standard errors come from the delta method.

    >>> e = emmeans(lm("log(breaks) ~ wool", data=warpbreaks), "~ wool")
    >>> pairs(regrid(e))["estimate"]
    [1] 3.894097
    """
    shown = Shown.by(object, "regrid")
    return shown._replace(family=on_response_scale(shown.family, transform)).table()


def _tables(
    reference: ReferenceGrid, kind: str, specs: Any, by: Any, weights: Any, compare: Any, view: Any
) -> MeansTable | MeansList:
    """`compare` is `contr` and its options. If there are contrasts, only they get `adjust`."""
    contr, options = compare

    def tables(spec: Any, in_list: bool) -> tuple[str, dict[str, MeansTable]]:
        method, primary, groups = _read_specs(spec, by, contr, reference)
        means = _means(reference, primary, groups, weights)
        subject = ", ".join(primary) + (f" | {', '.join(groups)}" if groups else "")
        if method is None:
            if any(one is not None for one in options.values()):
                raise ArgumentError('ref and reverse are for contrasts, as in "trt.vs.ctrl ~ a".')
            return subject, {kind: tabulate(means.viewed(**view))}
        heading = ("2" if groups else "1") if in_list else "contrast"  # As R prints them.
        compared = contrasted(means.viewed(type=view["type"]), method, options, name=heading)
        title = family_named(method).title if isinstance(method, str) else "contrasts"
        unadjusted = tabulate(means.viewed(**view | {"adjust": None}))
        return subject, {kind: unadjusted, title: tabulate(compared.viewed(**view))}

    if not (isinstance(specs, list | tuple) and any(map(_is_formula, specs))):
        means, *contrasts = tables(specs, False)[1].values()
        return MeansList({kind: means, "contrasts": contrasts[0]}) if contrasts else means
    found = [tables(spec, True) for spec in specs]
    return MeansList(
        (f"{title} of {subject}", table) for subject, own in found for title, table in own.items()
    )


def _is_formula(spec: Any) -> bool:
    return isinstance(spec, Formula) or (isinstance(spec, str) and "~" in spec)


def _read_specs(
    spec: Any, by: Any, contr: Any, reference: ReferenceGrid
) -> tuple[Any, list[str], list[str]]:
    """The contrasts that are asked for, the variables to show, and those that make groups."""
    if _is_formula(spec):
        left, spec, groups = formula_variables(as_formula(spec))
        if (groups and by is not None) or (left and contr is not None):
            raise ArgumentError("Give by and contr either in the formula or apart, not both.")
        contr, by = left[0] if left else contr, groups or by
    known = reference.grid.levels
    spec = None if isinstance(spec, str) and spec == "1" else spec
    return contr, variable_names("specs", spec, known), variable_names("by", by, known)


def formula_variables(formula: Formula) -> tuple[list[str], list[str], list[str]]:
    """The names in each part of `left ~ right | by`."""
    right, by = formula.right, None
    if isinstance(right, Chain) and right.operators == ("|",):
        right, by = right.operands
    return _in_order(formula.left), _in_order(right), _in_order(by)


def _in_order(node: Any) -> list[str]:
    if isinstance(node, Chain):
        return [name for operand in node.operands for name in _in_order(operand)]
    return list(names_in(node)) if node else []


def _means(reference: ReferenceGrid, primary: list[str], by: list[str], weights: Any) -> Functions:
    means = reference.means([*primary, *by], weights)
    hidden = set(means.averaged) - means.nesting.parents.keys()
    for term in means.terms:
        if term & {*primary, *by} and term & hidden:
            warn(
                f"These means may mislead: they average over {listing(sorted(term & hidden))}, "
                f"which interacts with {listing(sorted(term & {*primary, *by}))}."
            )
            break
    if not means.levels:
        means = means.overall()
    outer = [name for name in means.nesting.with_parents(by) if name not in by]
    view = replace(means.view, by=(*outer, *by), intervals=True, tests=False, adjust="none")
    heading = "emmean" if means.heading == "prediction" else means.heading
    means = replace(means, view=view, heading=heading)
    return means.take(np.concatenate(means.groups())) if outer else means
