"""The summary of a generalised linear model."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from rlike.after.coefficients.summary_lines import (
    coefficient_lines,
    correlation_lines,
    dropped_lines,
)
from rlike.after.coefficients.wald import wald_names, wald_tests
from rlike.after.reports.model_report import ModelReport, model_report
from rlike.after.selection.likelihood import AIC, BIC, logLik
from rlike.dispatch import method
from rlike.errors import ArgumentError
from rlike.fits.cautions import caution_lines
from rlike.fits.extract import residuals, vcov
from rlike.fits.fit import SummaryWithFitFields, WorkingSummary
from rlike.generics import glance, summary
from rlike.models.glm.model import GeneralisedModel
from rlike.printing import layout
from rlike.printing.numbers import format_number, format_numbers
from rlike.results.base import Statistic
from rlike.results.tables import Table
from rlike.settings import settings
from rlike.stats.describe.data_frames import data_frame


@dataclass(frozen=True, repr=False, eq=False)
class GeneralisedSummary(WorkingSummary, SummaryWithFitFields):
    """The result of `summary` of a fit from `glm`."""

    fit: GeneralisedModel
    dispersion: Statistic
    _test_df: float
    _shows_correlation: bool

    _fields: ClassVar[tuple[str, ...]] = (
        *("call", "terms", "family", "deviance", "aic", "contrasts", "df_residual"),
        *("null_deviance", "df_null", "iter", "deviance_resid", "coefficients", "aliased"),
        *("dispersion", "df", "cov_unscaled", "cov_scaled", "correlation"),
    )

    @classmethod
    def of(
        cls, fit: GeneralisedModel, dispersion: float | None = None, correlation: bool = False
    ) -> "GeneralisedSummary":
        dispersion, df = chosen_dispersion(fit, dispersion)
        return cls(fit, Statistic(dispersion), df, correlation)

    @property
    def deviance_resid(self) -> Any:
        return residuals(self.fit)

    residuals = deviance_resid

    @property
    def tests(self) -> np.ndarray:
        solution = self.fit.solution
        errors = solution.unit_errors * math.sqrt(self.dispersion)
        return wald_tests(self.fit.estimates[solution.kept], errors, self._test_df)

    @property
    def coefficients(self) -> Table:
        return Table(self.tests, self.fit.kept_names(), wald_names(self._test_df))

    @property
    def cov_scaled(self) -> Table:
        return self.cov_unscaled.mul(self.dispersion)

    def _lines(self) -> list[str]:
        fit, digits = self.fit, settings.fewer_digits(3)
        null, residual = format_numbers([fit.null_deviance, fit.deviance], max(5, digits + 1))
        null_df, df = layout.pad([str(fit.df_null), str(fit.df_residual)])
        dispersion = format_number(self.dispersion)
        lines = [
            *("", "Call:", *self.call._lines(), ""),
            *coefficient_lines(fit, self.tests, wald_names(self._test_df), digits),
            *caution_lines(fit.cautions()),
            "",
            f"(Dispersion parameter for {fit.family.family} family taken to be {dispersion})",
            "",
            f"    Null deviance: {null}  on {null_df}  degrees of freedom",
            f"Residual deviance: {residual}  on {df}  degrees of freedom",
            *dropped_lines(fit.census.dropped),
            f"AIC: {format_number(fit.aic, max(4, digits + 1))}",
            "",
            f"Number of Fisher Scoring iterations: {fit.iter}",
        ]
        if self._shows_correlation and fit.rank > 1:
            lines += correlation_lines(self.correlation, digits)
        return [*lines, ""]


def chosen_dispersion(fit: GeneralisedModel, dispersion: float | None) -> tuple[float, float]:
    """The dispersion and its degrees of freedom. One that is given counts as known."""
    if dispersion is None:
        return fit.dispersion, fit.test_df
    if not 0 < dispersion < math.inf:
        raise ArgumentError(f"dispersion must be a number above 0, not {dispersion!r}.")
    return dispersion, math.inf


method(summary, GeneralisedModel)(GeneralisedSummary.of)


@method(vcov, GeneralisedSummary)
def _vcov_of_summary(result: GeneralisedSummary, complete: bool | None = None) -> Table:
    table = vcov(result.fit, complete)
    kept = result.fit.solution.kept if len(table) > result.fit.rank else slice(None)
    table.iloc[kept, kept] = result.cov_scaled.to_numpy()
    return table


@method(model_report, GeneralisedModel)
def _report(fit: GeneralisedModel) -> ModelReport:
    return ModelReport(f"glm ({fit.family.family})")


@method(glance, GeneralisedModel)
def _glance(fit: GeneralisedModel) -> pd.DataFrame:
    return data_frame(
        {"null.deviance": fit.null_deviance, "df.null": fit.df_null},
        {"logLik": logLik(fit), "AIC": AIC(fit), "BIC": BIC(fit), "deviance": fit.deviance},
        {"df.residual": fit.df_residual, "nobs": fit.nobs},
    )
