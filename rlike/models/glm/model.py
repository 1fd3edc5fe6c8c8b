"""A fitted generalised linear model, with R's fields."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, ClassVar

import numpy as np

from rlike.after.coefficients.summary_lines import dropped_lines
from rlike.engine.design.design import Design
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.design.request import Request
from rlike.engine.design.selection import selected
from rlike.engine.rows.source import RowSource
from rlike.fits.by_row import linear_predictor
from rlike.fits.capabilities import WorkingFit, WorkingValues
from rlike.fits.cautions import caution_lines, separation_note
from rlike.fits.families.distributions import Poisson
from rlike.fits.families.family import Family
from rlike.fits.families.links import Link
from rlike.fits.fit import Fit
from rlike.fits.submodels import Submodels, TermFits
from rlike.language.formulas.terms import Terms
from rlike.models.glm.barrier import touches_edge
from rlike.models.glm.irls_fit import IrlsFit
from rlike.models.glm.problem import Coefficients, Control, Problem
from rlike.models.glm.restarts import best_fit
from rlike.models.glm.term_fits import DevianceFits
from rlike.printing import layout
from rlike.printing.numbers import UNDEFINED, format_number, format_numbers
from rlike.results.base import Fields, Statistic
from rlike.settings import settings


@dataclass(frozen=True, repr=False, eq=False)
class GeneralisedModel(WorkingFit, Submodels):
    """The result of `glm`."""

    irls: IrlsFit
    limits: Control  # The field `control` shows it as R's list.
    infinite: list[str]  # The coefficients that separation leaves without a finite estimate.

    _fields = (
        *Fit._fields,
        *("family", "linear_predictors", "deviance", "aic", "null_deviance", "iter", "df_null"),
        *("prior_weights", "y", "converged", "boundary", "formula", "control", "R", "qr"),
        "infinite",
    )
    has_theta: ClassVar[bool] = False  # Whether the family has a theta that is estimated too.
    R = WorkingFit.qr

    @classmethod
    def estimate(cls, problem: Problem, start: Coefficients = None) -> IrlsFit:
        fit = best_fit(problem, start)
        return replace(fit, boundary=True) if touches_edge(problem, fit.estimates) else fit

    def problem(self, design: Design | None = None, source: RowSource | None = None) -> Problem:
        """This fit's problem, or that of another design or other rows."""
        return Problem(source or self.source, design or self.design, self.family, self.limits)

    @property
    def family(self) -> Family:
        return self.irls.family

    @property
    def mean_name(self) -> str:
        return self.family.mean_name

    @property
    def means_df(self) -> float:
        """As in R's emmeans, only these two families get t tests."""
        return self.test_df if self.family.family in ("gaussian", "Gamma") else math.inf

    @property
    def coeftest_df(self) -> float:
        """As in lmtest, the tests are z even if the dispersion is estimated."""
        return math.inf

    @property
    def log_likelihood(self) -> float:
        return self.irls.log_likelihood

    @property
    def parameter_count(self) -> int:
        kind = self.family
        scale = kind.distribution.scale_parameters + self.has_theta if kind.has_likelihood else 1
        return self.rank + scale

    @property
    def link(self) -> Link:
        return self.family.link_record

    @property
    def formula(self) -> Any:
        return self.specification.request.formula

    @property
    def control(self) -> Fields:
        return control_fields(self.limits)

    @property
    def nobs(self) -> int:
        return self.irls.nobs

    @property
    def dispersion(self) -> float:
        return self.irls.dispersion

    @property
    def test_df(self) -> float:
        return self.df_residual if self.family.estimates_dispersion else math.inf

    @property
    def has_unit_scale(self) -> bool:
        return self.family.family in ("binomial", "poisson")

    @property
    def deviance(self) -> Statistic:
        return Statistic(self.irls.deviance)

    @property
    def aic(self) -> Statistic:
        return Statistic(self.irls.criterion(2) + 2 * self.has_theta)

    @property
    def df_null(self) -> int:
        return self.nobs - self.design.intercept

    @cached_property
    def null_deviance(self) -> Statistic:
        has_offset = self.terms.offsets or "offset" in self.recipe.request.extras
        is_rate = type(self.family.distribution) is Poisson and self.family.link == "log"
        known = self.irls.sums.null_deviance
        if not (has_offset and self.design.intercept) or (is_rate and math.isfinite(known)):
            return Statistic(UNDEFINED if math.isnan(known) else known)
        problem = self.problem(selected(self.design, [frozenset()]))
        maxit = max(self.limits.maxit, Control().maxit)
        return Statistic(best_fit(problem.with_control(maxit=maxit)).deviance)

    @property
    def iter(self) -> int:
        return len(self.irls.deviances) if self.design.width else 0

    @property
    def converged(self) -> bool:
        return self.irls.converged

    @property
    def boundary(self) -> bool:
        return self.irls.boundary

    @property
    def linear_predictors(self) -> Any:
        return self.by_row(partial(linear_predictor, self.estimates))

    @property
    def residuals(self) -> Any:
        """As in R, the field has the working residuals, and `residuals()` the deviance ones."""
        return self.by_row(self.residuals_of_type("working"))

    @property
    def weights(self) -> Any:
        """The working weights."""
        return self.by_row(self.irls.weights)

    @property
    def prior_weights(self) -> Any:
        return self.by_row(self.irls.prior_weights)

    @property
    def y(self) -> Any:
        return self.by_row(self.irls.y)

    @property
    def mean_weight(self) -> float:
        if not self.solution.aliased.size:
            return 1.0
        weights = self.irls.weights
        return float(sum(self.source.collect(lambda rows: weights(rows).sum())) / self.census.rows)

    def working_values(self) -> Callable[[DesignMatrix], WorkingValues]:
        return self.irls.working_values

    def residuals_of_type(self, type: str) -> Callable[[DesignMatrix], np.ndarray]:
        return partial(self.irls.residuals, type)

    def term_fits(self) -> DevianceFits:
        return self.fits_of(self.design, self.source, self.nobs)

    def fits_of(self, design: Design, source: RowSource, nobs: int) -> DevianceFits:
        def estimate(one: Design) -> IrlsFit:
            return self.irls if one is self.design else self.estimate(self.problem(one, source))

        return DevianceFits(design, nobs, source, self.limits, estimate, self.has_theta)

    def candidate_fits(
        self, request: Request, scope: Mapping[str, Any]
    ) -> tuple[RowSource, Callable[[Terms], TermFits]]:
        source = self.source.reopened(request, scope, saturated=True)
        saturated, nobs = source.recipe.design, self.nobs
        if not (has_same_rows := source.census.rows == self.census.rows):
            nobs = int(self.problem(selected(saturated, []), source).sums.observations)

        def term_fits(terms: Terms) -> TermFits:
            if has_same_rows and terms is self.terms:
                return self.fits_of(self.design, source, nobs)
            return self.fits_of(Design(terms, saturated.prototypes, request), source, nobs)

        return source, term_fits

    def cautions(self) -> list[str]:
        """Notes on an unreliable fit. Each is a warning at the fit, and is in its printouts."""
        notes = [separation_note(self.infinite)] if self.infinite else []
        if not self.converged:
            advice = "" if self.infinite else " Its numbers are not final: raise maxit=."
            notes.append(
                f"The fit did not converge in {layout.count(self.iter, 'iteration')}.{advice}"
            )
        if self.boundary:
            notes.append(
                "The fit stopped at the boundary of the valid means, where errors and tests are "
                "not reliable."
            )
        return notes

    def _lines(self) -> list[str]:
        digits, (first, *rest) = settings.fewer_digits(3), self.call._lines()
        body = ["No coefficients", ""]
        if self.design.width:
            cells = format_numbers(self.estimates_with_na(), digits)
            body = ["Coefficients:", *layout.named_vector(self.design.names, cells, gap=2)]
        null, residual, aic = (
            format_number(float(f"{one:.{digits}g}"))
            for one in (self.null_deviance, self.deviance, self.aic)
        )
        return [
            *("", f"Call:  {first}", *rest, "", *body, ""),
            f"Degrees of Freedom: {self.df_null} Total (i.e. Null);  {self.df_residual} Residual",
            *dropped_lines(self.census.dropped),
            f"Null Deviance:\t    {null} ",
            f"Residual Deviance: {residual} \tAIC: {aic}",
            *caution_lines(self.cautions()),
        ]


def control_fields(control: Control) -> Fields:
    return Fields(control._asdict(), epsilon=Statistic(control.epsilon))
