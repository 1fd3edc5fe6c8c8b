"""The summary of a mixed model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rlike.after.coefficients.summary_lines import lower_triangle, quartile_lines
from rlike.after.coefficients.wald import wald_tests
from rlike.after.selection.likelihood import LogLik, logLik
from rlike.dispatch import method
from rlike.errors import choose
from rlike.fits.extract import residuals, sigma, vcov
from rlike.fits.fit import FitSummary
from rlike.generics import summary
from rlike.models.mixed.common import printout
from rlike.models.mixed.common.variances import Variances
from rlike.models.mixed.linear.model import MixedModel, VarCorr, ngrps
from rlike.printing import layout
from rlike.printing.abbreviate import abbreviate
from rlike.printing.coefficients import Role, coefficient_table
from rlike.printing.numbers import format_numbers, round_number
from rlike.results.base import Statistic
from rlike.results.tables import Table, Vector
from rlike.settings import settings

_MOST_CORRELATIONS = 12  # lme4 prints no larger matrix unless it is asked to.
_ROLES = {"t value": Role.STATISTIC, "Pr(>|t|)": Role.P_VALUE}


def uses_satterthwaite(ddf: str) -> bool:
    """Whether `ddf` asks for lmerTest's tests, or for lme4's output, which has none."""
    return choose("ddf", ddf, ("Satterthwaite", "lme4")) != "lme4"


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
        """Weighted, and in units of sigma."""
        return residuals(self.fit, "pearson", scaled=True)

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
        function = self.fit.residual_function(weighted=True, scaled=True)
        return list(self.fit.source.quartiles(function).tolist())

    def _lines(self) -> list[str]:
        fit, digits = self.fit, settings.fewer_digits(3)
        lines = [*self._title_lines(), *printout.call_lines(fit.specification.written), ""]
        lines += [*fit._criterion_lines(1), "", "Scaled residuals: "]
        lines += [*quartile_lines(self._quartiles, digits), ""]
        lines += fit._random_lines(digits, with_variances=True)
        if fit.rank:
            names, columns = list(self._columns), [one.tolist() for one in self._columns.values()]
            roles = [_ROLES.get(name, Role.ESTIMATE) for name in names]
            table = coefficient_table(fit.kept_names(), names, columns, roles, digits)
            lines += ["", "Fixed effects:", *table, *self._correlation_lines()]
        return lines + fit._note_lines()

    def _title_lines(self) -> list[str]:
        title = printout.title(self.fit.REML)
        if "df" not in self._columns:
            return [f"{title} ['lmerMod']"]
        first, *rest = layout.paragraph(
            f"{title}. t-tests use Satterthwaite's method", settings.width
        )
        *lines, last = [first, *(f"  {line}" for line in rest)]
        return [*lines, *printout.filled([last, " [", "lmerModLmerTest", "]"], "")]

    def _correlation_lines(self) -> list[str]:
        fit, size = self.fit, self.fit.rank
        if size < 2 or self._shows_correlation is False:
            return []
        if size > _MOST_CORRELATIONS and not self._shows_correlation:
            return []
        unit = fit.solution.inverse / fit.solution.unit_errors[:, None]
        values = [round_number(value, 3) for value in (unit @ unit.T).ravel().tolist()]
        cells, names = format_numbers(values, min_decimals=3), fit.kept_names()
        table = lower_triangle(abbreviate(names, 11), abbreviate(names, 6), cells)
        return ["", "Correlation of Fixed Effects:", *table]


@method(summary, MixedModel)
def _summarise(
    fit: MixedModel, ddf: str = "Satterthwaite", correlation: bool | None = None
) -> MixedSummary:
    tests = wald_tests(fit.estimates[fit.solution.kept], fit.standard_errors, fit.test_df).T
    columns = {"Estimate": tests[0], "Std. Error": tests[1], "df": fit.test_df.copy()}
    columns |= {"t value": tests[2], "Pr(>|t|)": tests[3]}
    if not uses_satterthwaite(ddf):
        del columns["df"], columns["Pr(>|t|)"]
    return MixedSummary(fit, columns, correlation)
