"""The summary of a fitted curve, and its tidy forms."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rlike.after.coefficients.summary_lines import correlation_lines, dropped_lines
from rlike.after.coefficients.wald import tidy_columns, wald_names, wald_tests
from rlike.after.selection.likelihood import AIC, BIC, logLik
from rlike.dispatch import method
from rlike.errors import check_level
from rlike.fits.fit import FitSummary
from rlike.generics import glance, summary, tidy
from rlike.language.formulas.terms import Formula
from rlike.models.nls.inference import profile_limits
from rlike.models.nls.model import NonlinearModel
from rlike.printing.coefficients import COEFFICIENT_ROLES, coefficient_table
from rlike.printing.numbers import format_number
from rlike.results.base import Fields, Statistic
from rlike.results.tables import Table, UnnamedVector
from rlike.settings import settings
from rlike.stats.describe.data_frames import data_frame


@dataclass(frozen=True, repr=False, eq=False)
class NonlinearSummary(FitSummary):
    """The result of `summary` of a fit from `nls`."""

    fit: NonlinearModel
    _shows_correlation: bool

    _fields = (
        *("formula", "residuals", "sigma", "df", "cov_unscaled", "call", "convInfo", "control"),
        *("coefficients", "parameters", "correlation"),
    )

    @property
    def formula(self) -> Formula:
        return self.fit.formula

    @property
    def residuals(self) -> Any:
        """Weighted, if the fit is."""
        return self.fit.scaled_residuals(1.0)

    @property
    def sigma(self) -> Statistic:
        return Statistic(math.sqrt(self.fit.dispersion))

    @property
    def df(self) -> UnnamedVector:
        return UnnamedVector([len(self.fit.names), self.fit.df_residual])

    @property
    def cov_unscaled(self) -> Table:
        return Table(self.fit.bread, self.fit.names, self.fit.names)

    @property
    def correlation(self) -> Table:
        errors = np.sqrt(self.fit.bread.diagonal())
        return self.cov_unscaled / np.outer(errors, errors)

    @property
    def convInfo(self) -> Fields:
        return self.fit.convInfo

    @property
    def control(self) -> Fields:
        return self.fit.control

    @property
    def coefficients(self) -> Table:
        return Table(_tests(self.fit), self.fit.names, wald_names(self.fit.test_df))

    @property
    def parameters(self) -> Table:
        return self.coefficients

    def _lines(self) -> list[str]:
        fit, digits = self.fit, settings.fewer_digits(3)
        titles, columns = wald_names(fit.test_df), _tests(fit).T.tolist()
        lines = [
            *f"\nFormula: {fit.formula}\n\nParameters:".split("\n"),
            *coefficient_table(fit.names, titles, columns, COEFFICIENT_ROLES, digits),
            "",
            f"Residual standard error: {format_number(self.sigma, digits)} on {fit.df_residual} "
            "degrees of freedom",
        ]
        if self._shows_correlation and len(fit.names) > 1:
            table = correlation_lines(self.correlation, digits)[2:]
            lines += ["", "Correlation of Parameter Estimates:", *table]
        return [*lines, *fit.convergence_lines(), *dropped_lines(fit.census.dropped), ""]


def _tests(fit: NonlinearModel) -> np.ndarray:
    return wald_tests(fit.estimates, fit.standard_errors, fit.test_df)


@method(summary, NonlinearModel)
def _summarise(fit: NonlinearModel, correlation: bool = False) -> NonlinearSummary:
    return NonlinearSummary(fit, correlation)


@method(tidy, NonlinearModel)
def _tidy(fit: NonlinearModel, conf_int: bool = False, conf_level: float = 0.95) -> pd.DataFrame:
    check_level("conf_level", conf_level)
    bounds = profile_limits(fit, range(len(fit.names)), conf_level).T if conf_int else ()
    return data_frame({"term": fit.names}, tidy_columns(_tests(fit), bounds, False))


@method(glance, NonlinearModel)
def _glance(fit: NonlinearModel) -> pd.DataFrame:
    return data_frame(
        {"sigma": math.sqrt(fit.dispersion)},
        {name: fit.convInfo[name] for name in ("isConv", "finTol")},
        {"logLik": logLik(fit), "AIC": AIC(fit), "BIC": BIC(fit), "deviance": fit.deviance},
        {"df.residual": fit.df_residual, "nobs": fit.nobs},
    )
