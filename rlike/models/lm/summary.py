"""The summary of a linear model."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rlike.after.coefficients.summary_lines import (
    ResidualSpread,
    coefficient_lines,
    correlation_lines,
    dropped_lines,
)
from rlike.after.coefficients.wald import wald_names, wald_tests
from rlike.after.selection.likelihood import AIC, BIC, logLik
from rlike.dispatch import method
from rlike.errors import warn
from rlike.fits.extract import residuals
from rlike.fits.fit import WorkingSummary
from rlike.generics import glance, summary
from rlike.models.lm.model import LinearModel
from rlike.printing.numbers import (
    UNDEFINED,
    format_general,
    format_number,
    format_p_values,
)
from rlike.results.base import Statistic
from rlike.results.tables import Table, UnnamedVector, Vector
from rlike.settings import settings
from rlike.stats.describe.data_frames import data_frame
from rlike.stats.distributions.tails import f_upper


@dataclass(frozen=True, repr=False, eq=False)
class LinearSummary(WorkingSummary):
    """The result of `summary` of a fit."""

    fit: LinearModel
    _tests: np.ndarray
    _explained: float  # The sum of squares beyond the intercept and the offset.
    _shows_correlation: bool

    _fields = (
        *("call", "terms", "residuals", "weights", "coefficients", "aliased", "sigma", "df"),
        *("r_squared", "adj_r_squared", "fstatistic", "cov_unscaled", "correlation"),
    )

    @property
    def residuals(self) -> Any:
        """Weighted, if the fit is."""
        return residuals(self.fit, "pearson")

    @property
    def weights(self) -> UnnamedVector | None:
        return self.fit.weights

    @property
    def coefficients(self) -> Table:
        return Table(self._tests.copy(), self.fit.kept_names(), wald_names(0))

    @property
    def sigma(self) -> Statistic:
        return Statistic(math.sqrt(self.fit.dispersion))

    @property
    def r_squared(self) -> Statistic:
        return Statistic(
            _ratio(self._explained, self._explained + self.fit.rss) if self._model_df else 0
        )

    @property
    def adj_r_squared(self) -> Statistic:
        shrinkage = _ratio(self._model_df + self.fit.df_residual, self.fit.df_residual)
        return Statistic(
            1 - (1 - self.r_squared) * shrinkage if self.fit.df_residual else UNDEFINED
        )

    @property
    def fstatistic(self) -> Vector | None:
        return Vector(self._f_test, ["value", "numdf", "dendf"]) if self._model_df else None

    @property
    def _model_df(self) -> int:
        return self.fit.rank - self.fit.design.intercept

    @property
    def _f_test(self) -> tuple[float, int, int]:
        value = _ratio(self._explained / self._model_df, self.fit.dispersion)
        return value, self._model_df, self.fit.df_residual

    def _lines(self) -> list[str]:
        fit, digits = self.fit, settings.fewer_digits(3)
        sigma = format_number(float(f"{self.sigma:.{digits}g}") if fit.df_residual else UNDEFINED)
        lines = ["", "Call:", *self.call._lines(), "", *self._spread.lines(digits), ""]
        lines += coefficient_lines(fit, self._tests, wald_names(0), digits)
        lines += ["", f"Residual standard error: {sigma} on {fit.df_residual} degrees of freedom"]
        lines += dropped_lines(fit.census.dropped)
        if self._model_df:
            value, numerator, denominator = self._f_test
            (p_value,) = format_p_values([float(f_upper(value, numerator, denominator))], digits)
            lines += [
                f"Multiple R-squared:  {format_general(self.r_squared, digits)},\t"
                f"Adjusted R-squared:  {format_general(self.adj_r_squared, digits)} ",
                f"F-statistic: {format_general(value, digits)} on {numerator} and {denominator} DF,"
                f"  p-value: {p_value}",
            ]
        if self._shows_correlation and fit.rank > 1:
            lines += correlation_lines(self.correlation, digits)
        return [*lines, ""]

    @cached_property
    def _spread(self) -> ResidualSpread:
        return ResidualSpread.of(self.fit, self.fit.residuals_of_type("pearson"), lists_few=True)


def _ratio(numerator: float, denominator: float) -> float:
    if denominator:
        return numerator / denominator
    return math.inf if numerator > 0 else UNDEFINED


@method(summary, LinearModel)
def summarise(fit: LinearModel, correlation: bool = False) -> LinearSummary:
    of_mean, explained = fit.solution.explained(fit.design.intercept)
    tests = wald_tests(fit.estimates[fit.solution.kept], fit.standard_errors, fit.df_residual)
    # Residuals within a few rounding errors (2e-16) of the fitted values are only noise.
    if fit.dispersion * fit.census.rows < 1e-30 * (of_mean + explained):
        warn("The fit is essentially perfect, so its standard errors and tests mean little.")
    return LinearSummary(fit, tests, explained, correlation)


@method(glance, LinearSummary)
def _glance_summary(result: LinearSummary, likelihood: Any = None) -> pd.DataFrame:
    fit = result.fit
    statistic, df, _ = [np.nan] * 3 if result.fstatistic is None else result.fstatistic.tolist()
    return data_frame(
        {name: result[name] for name in ("r.squared", "adj.r.squared", "sigma")},
        {"statistic": statistic, "p.value": f_upper(statistic, df, fit.df_residual), "df": df},
        likelihood or {},
        {"df.residual": fit.df_residual, "nobs": fit.nobs},
    )


@method(glance, LinearModel)
def glance_fit(fit: LinearModel) -> pd.DataFrame:
    likelihood = {"logLik": logLik(fit), "AIC": AIC(fit), "BIC": BIC(fit), "deviance": fit.rss}
    return _glance_summary(summarise(fit), likelihood)
