"""`survreg`."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from rlike.engine.design.design import Design
from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError
from rlike.fits.specification import ModelKind, Specification, fit_call
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.syntax import ONE
from rlike.language.formulas.terms import Formula, expand
from rlike.models.survival.columns import check_weights, starting_values, warn_of
from rlike.models.survival.grammar import (
    SPECIALS,
    CensoredTimes,
    Stratified,
    strata_labels,
    with_cluster_argument,
)
from rlike.models.survival.parametric.distributions import DISTRIBUTIONS, distribution_name
from rlike.models.survival.parametric.likelihood import Lifetime, search
from rlike.models.survival.parametric.model import MOST_STEPS, ParametricModel
from rlike.models.survival.risk.clusters import is_robust
from rlike.models.survival.risk.groups import Groups
from rlike.models.survival.risk.lifetimes import check_units


def survreg(
    formula: str | Formula,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: Any = None,
    dist: str = "weibull",
    init: Any = None,
    scale: float = 0,
    *,
    robust: bool | None = None,
    cluster: Any = None,
    maxiter: int = MOST_STEPS,
    env: Mapping[str, Any] | None = None,
) -> ParametricModel:
    """Fit a model of the log of a censored time: log T = X b + scale * error.

    `dist` is "weibull", "exponential", "rayleigh", "lognormal" or "loglogistic". `scale` fixes the
    scale, and `strata(g)` gives each group one of its own. `cluster` or `robust` gives robust
    errors. `init` has starting values for the coefficients, and perhaps for the log scales.

    >>> coef(survreg("Surv(time, status) ~ sex", data=lung)).round(3)
    (Intercept)         sex
      5.489       0.396
    """
    options = {"weights": weights, "subset": subset, "na_action": na_action, "dist": dist}
    options |= {"init": init, "scale": scale, "robust": robust, "cluster": cluster}
    return fit_call(_SURVREG, Caller(survreg, env), formula, data, **options, maxiter=maxiter)  # type: ignore[no-any-return]


def _fit(specification: Specification, source: RowSource) -> ParametricModel:
    options, design = specification.options, source.recipe.design
    distribution = DISTRIBUTIONS[name := distribution_name(options["dist"])]
    if not 0 <= options["scale"] < math.inf or options["maxiter"] < 0:
        raise ArgumentError("scale and maxiter must be zero or more.")
    if options["scale"] and distribution.scale not in (0, options["scale"]):
        raise ArgumentError(f'dist="{name}" has the scale {distribution.scale}. Leave out scale=.')
    scale, by = options["scale"] or distribution.scale, strata_labels(design.terms)
    if scale and by:
        raise ArgumentError(f"{by[0]} asks for a scale for each group, but the scale is fixed.")
    check_weights(source)
    check_units(source.recipe)
    strata = Groups.on_rows(source, by)
    model, start = Lifetime.of(source, design, strata, distribution, scale), None
    if (init := options["init"]) is not None:
        scales = [f"Log(scale[{one}])" for one in strata.levels()] or ["Log(scale)"]
        has_scales = (
            not scale and np.size(list(init) if isinstance(init, Mapping) else init) > design.width
        )
        start = starting_values(init, design.names + scales * has_scales)
    null = found = search(source, model, start, options["maxiter"])
    if design.terms.terms or not design.intercept:
        bare = Design(
            expand(Formula(design.terms.formula.left, ONE)),
            design.prototypes,
            source.recipe.request,
        )
        null = search(
            source, Lifetime.of(source, bare, strata, distribution, scale), None, MOST_STEPS
        )
    has_clusters = "cluster" in specification.request.extras
    robust = (
        is_robust(source, options["robust"], False) if has_clusters else bool(options["robust"])
    )
    fit = ParametricModel(specification, source, found, null, name, robust)
    warn_of(fit.note)
    return fit


_SURVREG = ModelKind(
    "survreg",
    (
        *("formula", "data", "weights", "subset", "na.action", "dist", "init", "scale", "robust"),
        "cluster",
    ),
    _fit,
    {"dist": "weibull", "init": None, "scale": 0, "robust": None, "maxiter": MOST_STEPS},
    Stratified(SPECIALS, ("cluster",)),
    response=CensoredTimes(),
    prepare=with_cluster_argument,
)
