"""`lmer`: from a call to a fit, in four stages."""

from collections.abc import Callable, Mapping
from typing import Any

from rlike.engine.rows.source import RowSource
from rlike.fits.responses import OneColumn
from rlike.fits.specification import ModelKind, Specification, fit_call
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.terms import Formula
from rlike.models.mixed.common.control import Control
from rlike.models.mixed.common.fitting import (
    GRAMMAR,
    check_rank,
    check_width,
    read_starts,
    with_fixed_contrasts,
)
from rlike.models.mixed.common.random_design import random_design
from rlike.models.mixed.linear.model import LinearMixedModel
from rlike.models.mixed.linear.objective import Objective
from rlike.models.mixed.linear.optimise import optimise
from rlike.numerics.threads import serial_blas


def lmer(
    formula: str | Formula,
    data: Any = None,
    REML: bool = True,
    control: Mapping[str, Any] | None = None,
    start: Any = None,
    *,
    subset: Any = None,
    weights: Any = None,
    na_action: str | Callable[..., Any] | None = None,
    offset: Any = None,
    contrasts: Mapping[str, Any] | None = None,
    env: Mapping[str, Any] | None = None,
) -> LinearMixedModel:
    """Fit a linear mixed model, by REML or, with `REML=False`, by maximum likelihood.

    `(1 | g)` gives each group of `g` its own intercept, and `(x | g)` a slope too. `(x || g)`
    makes them uncorrelated, and `(1 | a/b)` nests `b` in `a`. `control` comes from `lmerControl`,
    and `start` is a further place to search from, as `getME(fit, "theta")`. The other arguments
    are `lm`'s.

    >>> fixef(lmer("Reaction ~ Days + (Days | Subject)", data=sleepstudy))
    (Intercept)        Days
      251.40510    10.46729
    """
    rows = {"subset": subset, "weights": weights, "na_action": na_action, "offset": offset}
    own = {"REML": REML, "control": control, "start": start, "contrasts": contrasts}
    fit: LinearMixedModel = fit_call(LMER, Caller(lmer, env), formula, data, **own, **rows)
    return with_fixed_contrasts(fit, contrasts)


def _fit(specification: Specification, source: RowSource) -> LinearMixedModel:
    options = specification.options
    check_width(source, "lmer")
    with serial_blas():
        random = random_design(source, control := Control.of(options), is_linear=True)
        objective = Objective.of(random, source, options["REML"])
    check_rank(objective.least_squares, source, control)
    start, _ = read_starts(options["start"], random)
    return LinearMixedModel.at(optimise(objective, start), specification, source)


LMER = ModelKind(
    "lmer",
    (
        "formula",
        "data",
        "REML",
        "control",
        "start",
        "subset",
        "weights",
        "na.action",
        "offset",
        "contrasts",
    ),
    _fit,
    {"REML": True, "control": None, "start": None},
    GRAMMAR,
    response=OneColumn(),
)
