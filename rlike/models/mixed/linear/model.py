"""The fourth stage: a fitted linear mixed model."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self, cast

import numpy as np
import scipy

from rlike.after.selection.likelihood import LogLik, logLik
from rlike.dispatch import method
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError, DataError, choose, warn
from rlike.fits.capabilities import TriangleEstimates
from rlike.fits.covariance import Covariance, MatrixCovariance
from rlike.fits.extract import deviance, residuals
from rlike.fits.families.extract import family
from rlike.fits.families.family import Family, gaussian
from rlike.fits.families.links import IDENTITY
from rlike.fits.specification import Specification
from rlike.models.mixed.common.conditional import ConditionalMean
from rlike.models.mixed.common.model import MixedModel
from rlike.models.mixed.common.random_design import GroupingFactor, RandomDesign
from rlike.models.mixed.common.small_matrices import identities
from rlike.models.mixed.linear.derivatives import Point
from rlike.models.mixed.linear.kenward_roger import KenwardRoger
from rlike.models.mixed.linear.objective import Objective
from rlike.models.mixed.linear.optimise import LocalQuadratic, optimise
from rlike.models.mixed.linear.satterthwaite import Satterthwaite, principal_contrasts
from rlike.results.base import Statistic
from rlike.results.tables import Vector

# If a random effect is this many times the size of the residuals, they are only rounding errors.
_EXACT = 1e12


@dataclass(frozen=True, repr=False, eq=False)
class LinearMixedModel(TriangleEstimates, MixedModel):
    """The result of `lmer`. Its `solution` is generalised least squares at the fitted variances."""

    optimum: LocalQuadratic
    # The method for degrees of freedom: this or "kenward-roger".
    approximation: str = "satterthwaite"

    link = IDENTITY
    has_sigma = True
    _fields = (*MixedModel._fields, "REML")

    @classmethod
    def at(
        cls, optimum: LocalQuadratic, specification: Specification, source: RowSource
    ) -> "LinearMixedModel":
        if optimum.point.covariance.sizes.max() > _EXACT:
            raise DataError(
                f"The fixed and random effects fit {source.recipe.design.terms.response} exactly, "
                "so there is no residual variance. Does it vary within the groups?"
            )
        solution = optimum.point.objective.solution(optimum.point.upper)
        if not optimum.has_converged:
            warn(f"The fit of {source.recipe.design.terms} has not converged. Simplify the model.")
        return cls(specification, source, solution, solution.estimates, optimum)

    @property
    def point(self) -> Point:
        return self.optimum.point

    @property
    def objective(self) -> Objective:
        return self.point.objective

    @property
    def random(self) -> RandomDesign:
        return self.objective.random

    @property
    def REML(self) -> bool:
        return self.objective.reml

    is_restricted = REML

    @property
    def converged(self) -> bool:
        return self.optimum.has_converged

    @cached_property
    def by_ml(self) -> "LinearMixedModel":
        """The same model, fitted by maximum likelihood."""
        if not self.REML:
            return self
        optimum = optimise(replace(self.objective, reml=False))
        return self.at(optimum, self.specification, self.source)

    @property
    def at_maximum(self) -> "LinearMixedModel":
        return self.by_ml

    @property
    def dispersion(self) -> float:
        return float(self.solution.rss[0]) / self.objective.df

    @property
    def residual_deviation(self) -> float:
        return math.sqrt(self.dispersion)

    @property
    def root(self) -> np.ndarray:
        return self.point.covariance.root * self.residual_deviation

    @property
    def root_units(self) -> np.ndarray:
        return self.point.units * self.residual_deviation

    @property
    def relative_sizes(self) -> np.ndarray:
        return self.point.covariance.sizes

    @property
    def is_unique(self) -> bool:
        return self.optimum.is_unique

    def criterion(self, reml: bool | None = None) -> float:
        """Minus twice the log-likelihood, or the restricted one, at the fitted Σ."""
        if reml in (None, self.REML):
            return self.point.value
        return self.point.criterion(replace(self.objective, reml=bool(reml)))

    @property
    def log_likelihood(self) -> float:
        return -self.criterion() / 2

    @cached_property
    def satterthwaite(self) -> Satterthwaite:
        return Satterthwaite.at(self.optimum)

    @cached_property
    def kenward_roger(self) -> KenwardRoger:
        """The adjustment comes from the fit by REML, as in R's emmeans, even if this is by ML."""
        if self.REML or not self.rank:
            return KenwardRoger.at(self.point, self.solution, self.dispersion)
        optimum = optimise(replace(self.objective, reml=True))
        return self.at(optimum, self.specification, self.source).kenward_roger

    def with_approximation(self, name: str) -> Self:
        if name == self.approximation:
            return self
        result = replace(self, approximation=name)
        if name == "kenward-roger":  # Made once, however many tables are asked for.
            vars(result)["kenward_roger"] = self.kenward_roger
        return result

    def with_ddf(self, ddf: str) -> Self | None:
        """The fit with the tests that lmerTest's `ddf` names, or None for "lme4" (no tests)."""
        chosen = choose("ddf", ddf, ("Satterthwaite", "Kenward-Roger", "lme4")).lower()
        if chosen == "kenward-roger" and not self.REML:
            raise ArgumentError("Kenward and Roger's tests need a fit by REML, not REML=False.")
        return None if chosen == "lme4" else self.with_approximation(chosen)

    @property
    def method_name(self) -> str:
        return f"{self.approximation.title()}'s method"

    @property
    def covariance(self) -> Covariance:
        if self.approximation == "kenward-roger":
            return MatrixCovariance(self.solution, self.kenward_roger.covariance)
        return super().covariance

    @cached_property
    def test_df(self) -> np.ndarray:
        return self.contrast_df(np.eye(self.rank))

    def contrast_df(self, contrasts: np.ndarray) -> np.ndarray:
        whitened = (contrasts @ self.solution.inverse).T
        if self.approximation == "kenward-roger":
            return self.kenward_roger.each(
                whitened, self.solution.inverse * self.residual_deviation
            )
        return self.satterthwaite.each(whitened)

    def joint_test(self, contrasts: np.ndarray) -> tuple[float, float, float]:
        """F and its two degrees of freedom, for the hypothesis that all rows are 0."""
        principal = principal_contrasts((contrasts @ self.solution.inverse).T)
        if not (count := principal.shape[1]):
            return math.nan, math.nan, math.nan
        effects = self.solution.effects[:, 0] @ principal / self.residual_deviation
        if self.approximation == "kenward-roger":
            statistic, df = self.kenward_roger.joint(principal, effects)
            return statistic, count, df
        return effects @ effects / count, count, self.satterthwaite.joint(principal)

    def conditional_covariances(self, factor: GroupingFactor) -> np.ndarray:
        """Σ - Σ Z'V⁻¹Z Σ for each group."""
        sizes = self.point.covariance.sizes[factor.span, None]
        scaled = scipy.linalg.block_diag(*map(self.term_root, factor.terms))
        own = self.point.products[factor].own
        unknown = identities(own) - own * sizes * sizes[:, None]
        return np.asarray(scaled @ np.tensordot(scaled, unknown, 1))

    @cached_property
    def conditional_mean(self) -> ConditionalMean:
        """The linear predictor with all modes, which are Σ Z'V⁻¹ times the residuals from X b."""
        effects, length = {}, self.solution.leftover[0, 0]
        for factor, term in self.random.terms:
            axes, sizes = self.point.covariance.part(term.span)
            shares = self.point.products[factor].border[factor.within(term), -1]
            effects[term] = factor, (length * term.basis @ axes * sizes**2) @ shares + 0.0
        return ConditionalMean(self.estimates, effects)

    @property
    def fitted_values(self) -> Any:
        return self.by_row(self.conditional_mean)

    @property
    def residuals(self) -> Any:
        return _residuals(self)

    def residual_function(self, *, weighted: bool, scaled: bool) -> Any:
        unit = math.sqrt(self.dispersion) if scaled else 1.0
        return partial(self.conditional_mean.residuals, weighted=weighted, unit=unit)

    def scaled_residuals(self) -> Callable[[DesignMatrix], np.ndarray]:
        return self.residual_function(weighted=True, scaled=True)

    def title_lines(self) -> list[str]:
        return [f"{self.title} ['lmerModLmerTest']"]

    @property
    def title(self) -> str:
        return f"Linear mixed model fit by {'REML' if self.REML else 'maximum likelihood '}"


def REMLcrit(object: LinearMixedModel) -> Statistic:
    """Minus twice the restricted log-likelihood.

    >>> REMLcrit(lmer("Reaction ~ Days + (1 | Subject)", data=sleepstudy))
    [1] 1786.465
    """
    return Statistic(object.criterion(reml=True))


@method(family, LinearMixedModel)
def _family(fit: LinearMixedModel) -> Family:
    return gaussian()


@method(residuals, LinearMixedModel)
def _residuals(fit: LinearMixedModel, type: str = "response", scaled: bool = False) -> Vector:
    kind = choose("type", type, ("working", "response", "deviance", "pearson"))
    function = fit.residual_function(weighted=kind in ("deviance", "pearson"), scaled=scaled)
    return cast(Vector, fit.by_row(function))


@method(logLik, LinearMixedModel)
def _log_likelihood(fit: LinearMixedModel, REML: bool | None = None) -> LogLik:
    return LogLik.of(-fit.criterion(REML) / 2, fit.parameter_count, fit.nobs)


@method(deviance, LinearMixedModel)
def _deviance(fit: LinearMixedModel, REML: bool | None = None) -> Statistic:
    if fit.REML and REML is None:
        warn(
            "The fit is by REML, so this is its REML criterion. For the deviance, pass REML=False."
        )
    return Statistic(fit.criterion(REML))
