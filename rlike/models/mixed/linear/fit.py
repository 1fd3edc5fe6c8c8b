"""`lmer`: from a call to a fit, in four stages."""

from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError, listing
from rlike.fits.responses import OneColumn
from rlike.fits.specification import ModelKind, Specification, fit_call
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.algebra import check_size
from rlike.language.formulas.grammar import Grammar
from rlike.language.formulas.terms import Formula
from rlike.models.mixed.common.bars import BAR
from rlike.models.mixed.common.random_design import random_design
from rlike.models.mixed.linear.model import MixedModel
from rlike.models.mixed.linear.objective import Objective
from rlike.models.mixed.linear.optimise import optimise
from rlike.numerics.threads import serial_blas


def lmer(
    formula: str | Formula,
    data: Any = None,
    REML: bool = True,
    *,
    subset: Any = None,
    weights: Any = None,
    na_action: str | Callable[..., Any] | None = None,
    offset: Any = None,
    contrasts: Mapping[str, Any] | None = None,
    env: Mapping[str, Any] | None = None,
) -> MixedModel:
    """Fit a linear mixed model, by REML or, with `REML=False`, by maximum likelihood.

    `(1 | g)` gives each group of `g` its own intercept, and `(x | g)` a slope too. `(x || g)`
    makes them uncorrelated, and `(1 | a/b)` nests `b` in `a`. The other arguments are `lm`'s.

    >>> fixef(lmer("Reaction ~ Days + (Days | Subject)", data=sleepstudy))
    (Intercept)        Days
      251.40510    10.46729
    """
    rows = {"subset": subset, "weights": weights, "na_action": na_action, "offset": offset}
    fit = fit_call(LMER, Caller(lmer, env), formula, data, REML=REML, **rows, contrasts=contrasts)
    fixed = {label.strip("`") for label in fit.design.factors}
    if unused := [name for name in contrasts or () if name.strip("`") not in fixed]:
        raise ArgumentError(
            f"contrasts names {listing(unused)}, but applies to fixed factors only."
        )
    return fit


def glmer(*arguments: Any, **keywords: Any) -> NoReturn:
    """Generalised linear mixed models are not built. This says so.

    >>> glmer("case ~ age + (1 | stratum)", data=infert, family="binomial")
    Traceback (most recent call last):
    rlike.errors.ArgumentError: glmer() is not built. There are lmer() and glm().
    """
    raise ArgumentError("glmer() is not built. There are lmer() and glm().")


def _fit(specification: Specification, source: RowSource) -> MixedModel:
    design = source.recipe.design
    check_size(design.width, "lmer() makes a column for each level of a fixed factor.")
    with serial_blas():
        random = random_design(source)
        objective = Objective.of(random, source, specification.options["REML"])
    return MixedModel.at(optimise(objective), specification, source)


LMER = ModelKind(
    "lmer",
    ("formula", "data", "REML", "subset", "weights", "na.action", "offset", "contrasts"),
    _fit,
    {"REML": True},
    Grammar(frozenset([BAR])),
    response=OneColumn(),
)
