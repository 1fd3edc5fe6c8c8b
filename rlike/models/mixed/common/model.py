"""What every fitted mixed model offers, and the numbers that are read from it."""

import math
from abc import abstractmethod
from collections.abc import Callable
from typing import ClassVar

import numpy as np

from rlike.after.selection.likelihood import LogLik
from rlike.engine.design.matrix import DesignMatrix
from rlike.fits.capabilities import GroupedFit, Likelihood
from rlike.models.mixed.common import printout
from rlike.models.mixed.common.conditional import ConditionalMean
from rlike.models.mixed.common.control import Control
from rlike.models.mixed.common.random_design import GroupingFactor, RandomDesign, RandomTerm
from rlike.models.mixed.common.variances import (
    TermVariance,
    Variances,
    term_variances,
    variance_lines,
)
from rlike.printing import layout
from rlike.printing.numbers import format_number, format_numbers, round_number
from rlike.results.tables import Vector, labels
from rlike.settings import settings

SINGULAR = 1e-4  # lme4's threshold for a relative standard deviation.


class MixedModel(GroupedFit, Likelihood):
    """A fit from `lmer` or `glmer`."""

    shows_aliased = False
    _fields: ClassVar[tuple[str, ...]] = (
        *("coefficients", "residuals", "fitted_values", "rank", "df_residual", "weights", "offset"),
        *("call", "terms", "model", "xlevels", "contrasts", "na_action", "converged"),
    )

    @property
    @abstractmethod
    def random(self) -> RandomDesign: ...

    @property
    @abstractmethod
    def root(self) -> np.ndarray:
        """R such that R R' is the covariance of one group's effects, in the terms' own bases."""

    @property
    @abstractmethod
    def root_units(self) -> np.ndarray:
        """For each column of `root`, the standard deviation that groups show by themselves."""

    @property
    @abstractmethod
    def relative_sizes(self) -> np.ndarray:
        """The standard deviation along each principal axis of the effects, free of units."""

    @property
    @abstractmethod
    def residual_deviation(self) -> float | None:
        """Sigma, if it is on the scale of the random effects and so belongs in their table."""

    @property
    @abstractmethod
    def has_sigma(self) -> bool:
        """Whether the dispersion is estimated."""

    @property
    @abstractmethod
    def converged(self) -> bool: ...

    @property
    @abstractmethod
    def is_unique(self) -> bool:
        """Whether no other variances fit as well."""

    @property
    @abstractmethod
    def conditional_mean(self) -> ConditionalMean:
        """The linear predictor, with the modes of all random effects."""

    @abstractmethod
    def conditional_covariances(self, factor: GroupingFactor) -> np.ndarray:
        """[effect, effect, group] in the user's units. As in lme4, fixed effects count as known."""

    @abstractmethod
    def scaled_residuals(self) -> Callable[[DesignMatrix], np.ndarray]:
        """A function that gives the Pearson residuals in units of sigma."""

    @abstractmethod
    def title_lines(self) -> list[str]: ...

    @property
    @abstractmethod
    def at_maximum(self) -> "MixedModel":
        """The same model at the maximum of its likelihood, where profiles start."""

    @property
    def control(self) -> Control:
        return Control.of(self.specification.options)

    @property
    def variance_count(self) -> int:
        """The number of variances and covariances of the random effects."""
        return sum(math.comb(term.design.width + 1, 2) for _, term in self.random.terms)

    @property
    def parameter_count(self) -> int:
        return self.rank + self.variance_count + self.has_sigma

    @property
    def df_residual(self) -> int:
        return self.nobs - self.parameter_count

    def term_root(self, term: RandomTerm) -> np.ndarray:
        """R such that R R' is the covariance of a term's effects, in the user's units."""
        return np.asarray(term.basis @ self.root[term.span, term.span])

    @property
    def variances(self) -> list[TermVariance]:
        return term_variances(self.random, [self.term_root(term) for _, term in self.random.terms])

    @property
    def criteria(self) -> dict[str, float]:
        """What the printout says of the likelihood."""
        if self.is_restricted:
            return {"REML": -2 * self.log_likelihood}
        likelihood = LogLik.of(self.log_likelihood, self.parameter_count, self.nobs)
        return likelihood_columns(likelihood) | {"df.resid": self.df_residual}

    def criterion_lines(self, decimals: int) -> list[str]:
        criteria = self.criteria
        values = [round_number(value, decimals) for value in criteria.values()]
        if self.is_restricted:
            return [f"REML criterion at convergence: {format_number(values[0])}"]
        cells = [*format_numbers(values)[:-1], str(criteria["df.resid"])]
        return layout.named_vector(list(criteria), cells)

    def random_lines(self, digits: int, columns: tuple[str, ...] = ("Std.Dev.",)) -> list[str]:
        table = variance_lines(self.variances, self.residual_deviation, digits, columns)
        return ["Random effects:", *table, *printout.group_lines(self.nobs, self.random.counts)]

    def note_lines(self) -> list[str]:
        lines = []
        if aliased := len(self.aliasing.aliased):
            lost = f"{layout.count(aliased, 'column')} / coefficient{'s' * (aliased > 1)}"
            lines += [
                "fit warnings:",
                f"fixed-effect model matrix is rank deficient so dropping {lost}",
            ]
        if self.relative_sizes.min() < SINGULAR and self.control.notes_singular:
            lines.append("boundary (singular) fit: see help('isSingular')")
        if not self.converged:
            lines.append("Model failed to converge: the estimates are not the optimum")
        elif not self.is_unique:
            lines.append("The variances are not uniquely determined: other values fit as well")
        return lines

    def _lines(self) -> list[str]:
        digits, fixed = settings.fewer_digits(3), ["No fixed effect coefficients"]
        if cells := format_numbers(self.estimates[self.aliasing.kept], digits):
            fixed = ["Fixed Effects:", *layout.named_vector(self.kept_names(), cells, gap=2)]
        return [
            *self.title_lines(),
            *printout.call_lines(self.specification.written),
            *self.criterion_lines(4),
            *self.random_lines(digits),
            *fixed,
            *self.note_lines(),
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
    return Vector(object.estimates[object.aliasing.kept], labels(object.kept_names()), copy=False)


def VarCorr(x: MixedModel) -> Variances:
    """The covariance of each random term, and the residual standard deviation `sc`.

    `print_(VarCorr(fit), comp="Variance")` shows variances in place of standard deviations.

    >>> VarCorr(lmer("Reaction ~ Days + (1 | Subject)", data=sleepstudy))
     Groups   Name        Std.Dev.
     Subject  (Intercept) 37.124
     Residual             30.991
    """
    return Variances.of(x.variances, math.sqrt(x.dispersion), x.residual_deviation)


def isSingular(x: MixedModel, tol: float = SINGULAR) -> bool:
    """Whether some combination of random effects varies less than `tol` times the residuals.

    >>> isSingular(lmer("decrease ~ 1 + (1 | rowpos)", data=OrchardSprays))
    True
    """
    return bool(x.relative_sizes.min() < tol)


def ngrps(object: MixedModel) -> Vector:
    """The number of groups of each grouping factor.

    >>> ngrps(lmer("strength ~ 1 + (1 | batch/cask)", data=Pastes))
    cask:batch      batch
            30         10
    """
    counts = object.random.counts
    return Vector(np.array(list(counts.values())), labels(counts), copy=False)
