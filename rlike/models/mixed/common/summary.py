"""The summary of a mixed model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rlike.after.coefficients.summary_lines import lower_triangle, quartile_lines
from rlike.after.selection.likelihood import LogLik, logLik
from rlike.fits.extract import sigma, vcov
from rlike.fits.fit import FitSummary
from rlike.models.mixed.common import printout
from rlike.models.mixed.common.model import MixedModel, VarCorr, ngrps
from rlike.models.mixed.common.variances import Variances
from rlike.printing.abbreviate import abbreviate
from rlike.printing.coefficients import Role, coefficient_table
from rlike.printing.numbers import format_numbers, round_number
from rlike.results.base import Statistic
from rlike.results.tables import Table, Vector
from rlike.settings import settings

_MOST_CORRELATIONS = 12  # lme4 prints a larger correlation matrix only on request.
_ROLES = dict.fromkeys(["t value", "z value"], Role.STATISTIC)
_ROLES |= dict.fromkeys(["Pr(>|t|)", "Pr(>|z|)"], Role.P_VALUE)


@dataclass(frozen=True, repr=False, eq=False)
class MixedSummary(FitSummary):
    fit: MixedModel
    _columns: dict[str, np.ndarray]
    _shows_correlation: bool | None

    _fields = (
        *("call", "terms", "coefficients", "sigma", "vcov", "varcor", "AICtab", "logLik", "ngrps"),
        "residuals",
    )

    @property
    def coefficients(self) -> Table:
        return Table(self._columns, self.fit.kept_names())

    @property
    def residuals(self) -> Any:
        """The residuals are weighted, and in units of sigma."""
        return self.fit.by_row(self.fit.scaled_residuals())

    @property
    def sigma(self) -> Statistic:
        return sigma(self.fit)

    @property
    def vcov(self) -> Table:
        return vcov(self.fit)

    @property
    def varcor(self) -> Variances:
        return VarCorr(self.fit)

    @property
    def AICtab(self) -> Vector:
        return Vector(self.fit.criteria)

    @property
    def logLik(self) -> LogLik:
        return logLik(self.fit)

    @property
    def ngrps(self) -> Vector:
        return ngrps(self.fit)

    @cached_property
    def _quartiles(self) -> list[float]:
        return list(self.fit.source.quartiles(self.fit.scaled_residuals()).tolist())

    def _title_lines(self) -> list[str]:
        return self.fit.title_lines()

    def _lines(self) -> list[str]:
        fit, digits = self.fit, settings.fewer_digits(3)
        lines = [*self._title_lines(), *printout.call_lines(fit.specification.written, True), ""]
        lines += [*fit.criterion_lines(1), "", "Scaled residuals: "]
        lines += [*quartile_lines(self._quartiles, digits), ""]
        lines += fit.random_lines(digits, ("Variance", "Std.Dev."))
        if fit.rank:
            names, columns = list(self._columns), [one.tolist() for one in self._columns.values()]
            roles = [_ROLES.get(name, Role.ESTIMATE) for name in names]
            table = coefficient_table(fit.kept_names(), names, columns, roles, digits)
            lines += ["", "Fixed effects:", *table, *self._correlation_lines()]
        return lines + fit.note_lines()

    def _correlation_lines(self) -> list[str]:
        fit, size = self.fit, self.fit.rank
        if size < 2 or self._shows_correlation is False:
            return []
        if size > _MOST_CORRELATIONS and not self._shows_correlation:
            return []
        covariance = fit.covariance
        correlations = covariance.matrix() / covariance.errors / covariance.errors[:, None]
        values = [round_number(value, 3) for value in correlations.ravel().tolist()]
        cells, names = format_numbers(values, min_decimals=3), fit.kept_names()
        table = lower_triangle(abbreviate(names, 11), abbreviate(names, 6), cells)
        return ["", "Correlation of Fixed Effects:", *table]
