"""`aov`: from a call to a fit."""

from collections.abc import Callable, Mapping
from typing import Any

from rlike.design.reduction import less_offset
from rlike.errors import ArgumentError
from rlike.fits.specification import ModelKind, Specification, fit_call
from rlike.formulas.caller import Caller
from rlike.formulas.terms import Formula
from rlike.models.aov.model import AovModel
from rlike.models.lm.fit import least_squares
from rlike.rows.source import RowSource


def aov(
    formula: str | Formula,
    data: Any = None,
    *,
    contrasts: Mapping[str, Any] | None = None,
    subset: Any = None,
    weights: Any = None,
    na_action: str | Callable[..., Any] | None = None,
    offset: Any = None,
    env: Mapping[str, Any] | None = None,
) -> AovModel:
    """Fit as `lm` does, for a model that prints and summarises as an analysis of variance.

    >>> summary(aov("weight ~ group", data=PlantGrowth))
                Df Sum Sq Mean Sq F value Pr(>F)
    group        2  3.766  1.8832   4.846 0.0159 *
    Residuals   27 10.492  0.3886
    ---
    Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1
    """
    rows = {"subset": subset, "weights": weights, "na_action": na_action, "offset": offset}
    return fit_call(AOV, Caller(aov, env), formula, data, **rows, contrasts=contrasts)


def _fit(specification: Specification, source: RowSource) -> AovModel:
    if not isinstance(fit := least_squares(specification, source, AovModel), AovModel):
        raise ArgumentError("aov() takes one response. For several, use anova(lm(...)).")
    return fit


AOV = ModelKind("aov", ("formula", "data", "contrasts"), _fit, working=less_offset)
