"""The fourth stage: a fitted mixed model, and the numbers that are read from it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from rlike.after.selection.likelihood import LogLik, logLik
from rlike.dispatch import method
from rlike.engine.rows.source import RowSource
from rlike.errors import DataError, choose, warn
from rlike.fits.capabilities import GroupedFit, Likelihood, TriangleEstimates
from rlike.fits.extract import deviance, residuals
from rlike.fits.families.links import IDENTITY
from rlike.fits.specification import Specification
from rlike.models.mixed.common import printout
from rlike.models.mixed.common.conditional import ConditionalMean
from rlike.models.mixed.common.random_design import RandomDesign, RandomTerm
from rlike.models.mixed.common.variances import (
    TermVariance,
    Variances,
    term_variances,
    variance_lines,
)
from rlike.models.mixed.linear.derivatives import Point
from rlike.models.mixed.linear.objective import Objective
from rlike.models.mixed.linear.optimise import LocalQuadratic, optimise
from rlike.models.mixed.linear.satterthwaite import Satterthwaite
from rlike.printing import layout
from rlike.printing.numbers import format_number, format_numbers, round_number
from rlike.results.base import Statistic
from rlike.results.tables import Vector, labels
from rlike.settings import settings

SINGULAR = 1e-4  # lme4's threshold for a relative standard deviation.
_EXACT = 1e12  # Residuals this much smaller than a random effect are rounding errors.


@dataclass(frozen=True, repr=False, eq=False)
class MixedModel(TriangleEstimates, GroupedFit, Likelihood):
    """The result of `lmer`. Its `solution` is generalised least squares at the fitted variances."""

    optimum: LocalQuadratic

    link = IDENTITY
    shows_aliased = False
    df_method = "satterthwaite"
    _fields = (
        *("coefficients", "residuals", "fitted_values", "rank", "df_residual", "weights", "offset"),
        *("call", "terms", "model", "xlevels", "contrasts", "na_action", "REML", "converged"),
    )

    @classmethod
    def at(
        cls, optimum: LocalQuadratic, specification: Specification, source: RowSource
    ) -> "MixedModel":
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
    def by_ml(self) -> "MixedModel":
        """The same model, fitted by maximum likelihood."""
        if not self.REML:
            return self
        optimum = optimise(replace(self.objective, reml=False))
        return self.at(optimum, self.specification, self.source)

    @property
    def dispersion(self) -> float:
        return float(self.solution.rss[0]) / self.objective.df

    @property
    def parameter_count(self) -> int:
        return self.rank + len(self.point.entries.rows) + 1

    @property
    def df_residual(self) -> int:
        return self.nobs - self.parameter_count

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
    def test_df(self) -> np.ndarray:
        return self.satterthwaite.each(self.solution.inverse.T)

    def contrast_df(self, contrasts: np.ndarray) -> np.ndarray:
        return self.satterthwaite.each((contrasts @ self.solution.inverse).T)

    def term_root(self, term: RandomTerm) -> np.ndarray:
        """Times its transpose, the covariance of a term's effects, in the user's units."""
        root = self.point.covariance.part(term.span).root
        return np.asarray(term.basis @ root * self.dispersion**0.5)

    @property
    def variances(self) -> list[TermVariance]:
        return term_variances(self.random, [self.term_root(term) for _, term in self.random.terms])

    @cached_property
    def conditional_mean(self) -> ConditionalMean:
        """With the modes of all random effects: Σ Z'V⁻¹ times the residuals from X b."""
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

    @property
    def criteria(self) -> dict[str, float]:
        """What the printout says of the likelihood."""
        if self.REML:
            return {"REML": self.criterion()}
        return likelihood_columns(logLik(self)) | {"df.resid": self.df_residual}

    def _criterion_lines(self, decimals: int) -> list[str]:
        values = [round_number(value, decimals) for value in self.criteria.values()]
        if self.REML:
            return [f"REML criterion at convergence: {format_number(values[0])}"]
        cells = [*format_numbers(values)[:-1], str(self.df_residual)]
        return layout.named_vector(list(self.criteria), cells)

    def _random_lines(self, digits: int, with_variances: bool = False) -> list[str]:
        table = variance_lines(self.variances, self.dispersion**0.5, digits, with_variances)
        return ["Random effects:", *table, *printout.group_lines(self.nobs, self.random.counts)]

    def _note_lines(self) -> list[str]:
        lines = []
        if aliased := len(self.solution.aliased):
            lost = f"{layout.count(aliased, 'column')} / coefficient{'s' * (aliased > 1)}"
            lines += [
                "fit warnings:",
                f"fixed-effect model matrix is rank deficient so dropping {lost}",
            ]
        if isSingular(self):
            lines.append("boundary (singular) fit: see help('isSingular')")
        if not self.converged:
            lines.append("Model failed to converge: the estimates are not the optimum")
        elif not self.optimum.is_unique:
            lines.append("The variances are not uniquely determined: other values fit as well")
        return lines

    def _lines(self) -> list[str]:
        digits, fixed = settings.fewer_digits(3), ["No fixed effect coefficients"]
        if cells := format_numbers(self.estimates[self.solution.kept], digits):
            fixed = ["Fixed Effects:", *layout.named_vector(self.kept_names(), cells, gap=2)]
        return [
            f"{printout.title(self.REML)} ['lmerModLmerTest']",
            *printout.call_lines(self.specification.written),
            *self._criterion_lines(4),
            *self._random_lines(digits),
            *fixed,
            *self._note_lines(),
        ]


def likelihood_columns(likelihood: LogLik) -> dict[str, float]:
    criterion = -2 * likelihood
    return {
        "AIC": criterion + 2 * likelihood.df,
        "BIC": criterion + math.log(likelihood.nobs) * likelihood.df,
        "logLik": float(likelihood),
        "-2*log(L)": criterion,
    }


def fixef(object: MixedModel, add_dropped: bool = False) -> Vector:
    """The fixed effects of a mixed model. `add_dropped` includes the aliased ones, as NA.

    >>> fixef(lmer("yield ~ N + (1 | block)", data=npk))
    (Intercept)          N1
      52.066667    5.616667
    """
    if add_dropped:
        return object.coefficients
    return Vector(object.estimates[object.solution.kept], labels(object.kept_names()), copy=False)


def VarCorr(x: MixedModel) -> Variances:
    """The covariance of each random term, and the residual standard deviation `sc`.

    >>> VarCorr(lmer("Reaction ~ Days + (1 | Subject)", data=sleepstudy))
     Groups   Name        Std.Dev.
     Subject  (Intercept) 37.124
     Residual             30.991
    """
    return Variances.of(x.variances, math.sqrt(x.dispersion))


def isSingular(x: MixedModel, tol: float = SINGULAR) -> bool:
    """Whether some combination of random effects varies less than `tol` times the residuals.

    >>> isSingular(lmer("decrease ~ 1 + (1 | rowpos)", data=OrchardSprays))
    True
    """
    return bool(x.point.covariance.sizes.min() < tol)


def REMLcrit(object: MixedModel) -> Statistic:
    """Minus twice the restricted log-likelihood.

    >>> REMLcrit(lmer("Reaction ~ Days + (1 | Subject)", data=sleepstudy))
    [1] 1786.465
    """
    return Statistic(object.criterion(reml=True))


def ngrps(object: MixedModel) -> Vector:
    """The number of groups of each grouping factor.

    >>> ngrps(lmer("strength ~ 1 + (1 | batch/cask)", data=Pastes))
    cask:batch      batch
            30         10
    """
    counts = object.random.counts
    return Vector(np.array(list(counts.values())), labels(counts), copy=False)


@method(residuals, MixedModel)
def _residuals(fit: MixedModel, type: str = "response", scaled: bool = False) -> Any:
    kind = choose("type", type, ("working", "response", "deviance", "pearson"))
    return fit.by_row(
        fit.residual_function(weighted=kind in ("deviance", "pearson"), scaled=scaled)
    )


@method(logLik, MixedModel)
def _log_likelihood(fit: MixedModel, REML: bool | None = None) -> LogLik:
    return LogLik.of(-fit.criterion(REML) / 2, fit.parameter_count, fit.nobs)


@method(deviance, MixedModel)
def _deviance(fit: MixedModel, REML: bool | None = None) -> Statistic:
    if fit.REML and REML is None:
        warn(
            "The fit is by REML, so this is its REML criterion. For the deviance, pass REML=False."
        )
    return Statistic(fit.criterion(REML))
