"""The summary of a fit with instruments."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from rlike.after.coefficients.chosen_covariance import chosen_covariance, either_vcov
from rlike.after.coefficients.summary_lines import ResidualSpread
from rlike.after.coefficients.wald import wald_names, wald_tests
from rlike.after.hypotheses.hypotheses import wald_statistic
from rlike.after.hypotheses.nested import f_tail
from rlike.dispatch import method
from rlike.errors import DataError
from rlike.fits.fit import FitSummary
from rlike.generics import glance, summary
from rlike.models.ivreg.diagnostics import diagnostic_tests
from rlike.models.ivreg.model import InstrumentalModel
from rlike.printing.coefficients import COEFFICIENT_ROLES, Role, coefficient_table
from rlike.printing.numbers import format_general, format_number, format_p_values
from rlike.results.base import Statistic
from rlike.results.tables import Table, UnnamedVector
from rlike.settings import settings
from rlike.stats.describe.data_frames import data_frame


@dataclass(frozen=True, repr=False, eq=False)
class InstrumentalSummary(FitSummary):
    """The result of `summary` of a fit from `ivreg`."""

    fit: InstrumentalModel
    _covariance: np.ndarray
    _df: float
    diagnostics: Table | None

    _fields = (
        *("call", "terms", "residuals", "coefficients", "sigma", "df", "r_squared"),
        *("adj_r_squared", "waldtest", "vcov", "diagnostics"),
    )

    @property
    def residuals(self) -> Any:
        """Weighted, if the fit is."""
        return self.fit.by_row(self.fit.residuals_of_type("pearson"))

    @property
    def _tests(self) -> np.ndarray:
        estimates = self.fit.estimates[self.fit.solution.kept]
        return wald_tests(estimates, np.sqrt(self._covariance.diagonal()), self._df)

    @property
    def coefficients(self) -> Table:
        return Table(self._tests, self.fit.kept_names(), wald_names(self._df))

    @property
    def vcov(self) -> Table:
        return Table(self._covariance.copy(), self.fit.kept_names(), self.fit.kept_names())

    @property
    def sigma(self) -> Statistic:
        return self.fit.sigma

    @property
    def df(self) -> UnnamedVector:
        return UnnamedVector([self.fit.rank, self._df, len(self.fit.names)])

    @cached_property
    def r_squared(self) -> Statistic:
        """R squared can be negative, since the estimates do not minimise the residuals."""
        stages = self.fit.stages
        mean = stages.unit(stages.places[: self.fit.design.intercept])
        return Statistic(1 - self.fit.deviance / stages.regression(mean, stages.unit([-1])).rss[0])

    @property
    def adj_r_squared(self) -> Statistic:
        fit = self.fit
        shrinkage = (fit.nobs - fit.design.intercept) / (fit.df_residual or math.nan)
        return Statistic(1 - (1 - self.r_squared) * shrinkage)

    @cached_property
    def waldtest(self) -> UnnamedVector:
        """The joint test of all slopes: the statistic, its p-value and its degrees of freedom."""
        slopes = slice(int(self.fit.design.intercept), None)
        estimates, statistic = self.fit.estimates[self.fit.solution.kept][slopes], math.nan
        if (count := len(estimates)) and self.fit.dispersion > 0:
            with suppress(DataError):  # Fewer clusters than slopes allow no joint test.
                statistic = wald_statistic(estimates, self._covariance[slopes, slopes]) / count
        p_value = float(f_tail(statistic, count, self._df))
        if math.isinf(self._df):
            return UnnamedVector([statistic * count, p_value, count])
        return UnnamedVector([statistic, p_value, count, self._df])

    @cached_property
    def _spread(self) -> ResidualSpread:
        return ResidualSpread.of(self.fit, self.fit.residuals_of_type("pearson"), lists_few=False)

    def _lines(self) -> list[str]:
        fit, digits = self.fit, settings.fewer_digits(3)
        residuals = self._spread.lines(digits, zapped=False)
        columns = fit.solution.with_aliased(self._tests, np.nan).T.tolist()
        table = coefficient_table(
            fit.names, wald_names(self._df), columns, COEFFICIENT_ROLES, digits
        )
        if (tests := self.diagnostics) is not None:
            roles = Role.ESTIMATE, Role.ESTIMATE, Role.STATISTIC, Role.P_VALUE
            columns = tests.to_numpy().T.tolist()
            shown = coefficient_table(list(tests.index), list(tests), columns, roles, digits)
            # One legend serves both tables.
            table = table[: table.index("---")] if "---" in table and "---" in shown else table
            table += ["", "Diagnostic tests:", *shown]
        statistic, p_value, *df = self.waldtest.tolist()
        sigma = format_number(float(f"{self.sigma:.{digits}g}"))
        lines = [
            *("", "Call:", *self.call._lines(), "", *residuals, "", "Coefficients:", *table, ""),
            f"Residual standard error: {sigma} on {format_number(self._df)} degrees of freedom",
            f"Multiple R-Squared: {format_general(self.r_squared, digits)},\t"
            f"Adjusted R-squared: {format_general(self.adj_r_squared, digits)} ",
            f"Wald test: {format_general(statistic, digits)} on "
            f"{' and '.join(f'{one:.0f}' for one in df)} DF,  "
            f"p-value: {format_p_values([p_value], digits)[0]} ",
        ]
        return [*lines, ""]


@method(summary, InstrumentalModel)
def summarise(
    fit: InstrumentalModel,
    vcov: Any = None,
    df: float | None = None,
    diagnostics: bool = True,
    vcov_: Any = None,
    **arguments: Any,
) -> InstrumentalSummary:
    """As in R, the diagnostics use `vcov` only if it is a function to apply to their fits."""
    given = either_vcov(vcov, vcov_)
    covariance = chosen_covariance(fit, given, arguments).among(fit.solution.kept)
    robust = partial(given, **arguments) if callable(given) else None
    tests = diagnostic_tests(fit, robust) if diagnostics else None
    df = fit.df_residual if df is None else df if df > 0 else math.inf
    return InstrumentalSummary(fit, covariance, df, tests)


@method(glance, InstrumentalModel)
def _glance(fit: InstrumentalModel) -> pd.DataFrame:
    result = summarise(fit, diagnostics=False)
    statistic, p_value, *_ = result.waldtest.tolist()
    return data_frame(
        {name: result[name] for name in ("r.squared", "adj.r.squared", "sigma")},
        {"statistic": statistic, "p.value": p_value, "df": fit.rank},
        {"df.residual": fit.df_residual, "nobs": fit.nobs},
    )
