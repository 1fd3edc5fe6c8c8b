"""What `emmeans` may average for `polr` and `multinom`, under the names of R's modes."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from rlike.after.means.model_basis import ModelBasis, PseudoFactor, linear_basis, model_basis
from rlike.after.means.scales import Scale, link_scale
from rlike.dispatch import method
from rlike.engine.design.matrix import DesignMatrix
from rlike.errors import ArgumentError, choose
from rlike.language.formulas.syntax import names_in
from rlike.models.categories.model import CategoricalFit
from rlike.models.categories.multinom import MultinomialModel
from rlike.models.categories.ordinal import OrdinalRule
from rlike.models.categories.polr import OrdinalModel

_Values = tuple[np.ndarray, np.ndarray]  # Values as [row, outcome], and their gradients.
_ORDINAL_MODES = "latent", "prob", "cum.prob", "exc.prob", "linear.predictor", "mean.class"


def _response_factor(fit: CategoricalFit, comes_first: bool) -> PseudoFactor:
    """The classes as a factor, named after the response's variable: gear, for factor(gear)."""
    label = str(fit.terms.response)
    names = [one for one in names_in(fit.terms.variables[label]) if one in fit.recipe.columns()]
    name = names[0] if len(set(names)) == 1 else "class"
    return PseudoFactor(name, fit.classes.levels, comes_first)


def _exceeding(rule: OrdinalRule, matrix: DesignMatrix) -> _Values:
    below, gradients = rule.cumulative(matrix)
    return 1 - below, -gradients


def _mean_class(rule: OrdinalRule, matrix: DesignMatrix) -> _Values:
    above, gradients = _exceeding(rule, matrix)
    return 1 + above.sum(axis=1, keepdims=True), gradients.sum(axis=1, keepdims=True)


def _rescaled(rule: OrdinalRule, rescale: Sequence[float], matrix: DesignMatrix) -> _Values:
    latent, gradients = (-one.mean(axis=1, keepdims=True) for one in rule.bounds(matrix))
    return rescale[0] + rescale[1] * latent, rescale[1] * gradients


@method(model_basis, OrdinalModel)
def _ordinal_basis(
    fit: OrdinalModel, mode: str = "latent", rescale: Sequence[float] | None = None
) -> ModelBasis:
    mode, rule = choose("mode", mode, _ORDINAL_MODES), fit.rule
    if rescale is not None and (mode != "latent" or len(rescale) != 2):
        raise ArgumentError('rescale takes an intercept and a slope, and needs mode="latent".')
    basis = ModelBasis(fit.covariance, math.inf, column_aliasing=fit.aliased_columns)
    cuts = PseudoFactor("cut", list(fit.zeta.index))
    match mode:
        case "latent" if rescale is None:
            return replace(linear_basis(fit), scale=None)
        case "latent":
            return replace(basis, predictions=partial(_rescaled, rule, tuple(rescale or ())))
        case "prob":
            outcomes = _response_factor(fit, comes_first=True)
            return replace(basis, predictions=rule.with_gradients, outcomes=outcomes, heading=mode)
        case "cum.prob":
            return replace(basis, predictions=rule.cumulative, outcomes=cuts, heading="cumprob")
        case "exc.prob":
            return replace(
                basis, predictions=partial(_exceeding, rule), outcomes=cuts, heading=mode
            )
        case "linear.predictor":
            scale = link_scale(fit.latent.link, "cumprob")
            return replace(basis, predictions=rule.bounds, outcomes=cuts, scale=scale)
    return replace(basis, predictions=partial(_mean_class, rule), heading=mode)


@method(model_basis, MultinomialModel)
def _multinomial_basis(fit: MultinomialModel, mode: str = "prob") -> ModelBasis:
    """As in R's emmeans, the degrees of freedom are the number of parameters."""
    outcomes = _response_factor(fit, comes_first=False)
    basis = ModelBasis(
        fit.covariance, fit.edf, column_aliasing=fit.aliased_columns, outcomes=outcomes
    )
    if choose("mode", mode, ("prob", "latent")) == "prob":
        return replace(basis, predictions=fit.rule.with_gradients, heading="prob")
    return replace(basis, predictions=fit.rule.centred_logs, scale=Scale("clr", None))
