"""`aov`: from a call to a fit."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from rlike.engine.design.reduction import less_offset
from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError, inapplicable, listing
from rlike.fits.fit import Fit
from rlike.fits.specification import ModelKind, Specification, fit_call
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.grammar import Grammar
from rlike.language.formulas.terms import Formula, SpecialKind, declare
from rlike.models.aov.combined import SingleStrata
from rlike.models.aov.model import AovModel, MultipleAov
from rlike.models.aov.strata import StrataModel, fit_strata
from rlike.models.lm.fit import least_squares
from rlike.models.lm.model import LinearModel
from rlike.models.lm.several import MultipleModel, given_names


def aov(
    formula: str | Formula | Fit,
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

    A term such as `Error(subject/time)` gives one analysis in each of its strata. The response
    may be several, in `cbind()`. In place of a formula, it takes a fit from `lm`.

    >>> summary(aov("weight ~ group", data=PlantGrowth))
                Df Sum Sq Mean Sq F value Pr(>F)
    group        2  3.766  1.8832   4.846 0.0159 *
    Residuals   27 10.492  0.3886
    ---
    Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1
    """
    rows = {"subset": subset, "weights": weights, "na_action": na_action, "offset": offset}
    return fitted_as(AOV, Caller(aov, env), formula, data, **rows, contrasts=contrasts)


def _fit(specification: Specification, source: RowSource) -> Any:
    design = source.recipe.design
    if not design.terms.specials:
        return least_squares(specification, source, AovModel, MultipleAov)
    kind = StrataModel if given_names(design) else SingleStrata
    return kind(specification, source, *fit_strata(source))


def fitted_as(kind: ModelKind, caller: Caller, fit: Any, data: Any, **arguments: Any) -> Any:
    """Fit a formula. Given a fit from `lm`, refit it on its own rows, as R's `aov(fit)` does."""
    if not isinstance(fit, Fit):
        return fit_call(kind, caller, fit, data, **arguments)
    if not isinstance(fit, LinearModel | MultipleModel):
        raise inapplicable(kind.name, fit)
    if given := [name for name, one in {"data": data, **arguments}.items() if one is not None]:
        raise ArgumentError(f"{kind.name}() of a fit has no use for {listing(given)}.")
    written = {"formula": caller.written("formula", fit)}
    return kind.fit(replace(fit.specification, kind=kind, written=written), fit.source)


ERROR = declare(SpecialKind("Error", "{0} sets error strata, which only aov() takes."))
AOV = ModelKind(
    "aov",
    ("formula", "data", "contrasts"),
    _fit,
    grammar=Grammar(frozenset([ERROR])),
    working=less_offset,
)
