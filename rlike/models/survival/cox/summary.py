"""The summary of a Cox model, and its `tidy` and `glance`."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rlike.after.coefficients.summary_lines import dropped_lines
from rlike.after.coefficients.wald import tidy_columns, wald_interval
from rlike.dispatch import method
from rlike.errors import ArgumentError, check_level
from rlike.fits.fit import FitSummary
from rlike.generics import glance, summary, tidy
from rlike.models.survival.columns import note_lines
from rlike.models.survival.cox.model import CoxModel
from rlike.models.survival.tables import frame_of
from rlike.printing import layout
from rlike.printing.numbers import format_number, format_numbers, format_p_values, round_number
from rlike.results.tables import Table, Vector, labels
from rlike.settings import settings
from rlike.stats.distributions.tails import chi_squared_upper


@dataclass(frozen=True, repr=False, eq=False)
class CoxSummary(FitSummary):
    """`coefficients` has the Wald tests, and `conf_int` the hazard ratios with their intervals."""

    fit: CoxModel
    level: float  # The confidence level, or 0 for no intervals.
    scale: float

    _fields = (
        *("call", "n", "nevent", "loglik", "coefficients", "conf_int", "logtest", "sctest"),
        *("waldtest", "robscore", "rsq", "used_robust", "concordance"),
    )

    @property
    def n(self) -> int:
        return self.fit.n

    @property
    def nevent(self) -> int:
        return self.fit.nevent

    @property
    def loglik(self) -> Any:
        return self.fit.loglik

    @property
    def used_robust(self) -> bool:
        return self.fit.is_robust

    def _table(self, columns: dict[str, np.ndarray]) -> Table:
        return Table(np.array(list(columns.values())).T, labels(self.fit.names), labels(columns))

    @property
    def coefficients(self) -> Table:
        return self._table(self.fit.wald_table("Pr(>|z|)", self.scale))

    def _ratios(self) -> dict[str, np.ndarray]:
        fit, level = self.fit, f".{format_number(round_number(100 * self.level, 2))}"
        estimates = fit.estimates_with_na() * self.scale
        errors = fit.aliasing.with_aliased(fit.standard_errors * abs(self.scale))
        with np.errstate(over="ignore"):
            values = np.exp(
                [estimates, -estimates, *wald_interval(estimates, errors, math.inf, self.level)]
            )
        return dict(
            zip(
                ("exp(coef)", "exp(-coef)", f"lower {level}", f"upper {level}"), values, strict=True
            )
        )

    @property
    def conf_int(self) -> Table | None:
        return self._table(self._ratios()) if self.level else None

    @property
    def _ratio(self) -> float:
        return 2 * (self.fit.log_likelihood - self.fit.search.maximum.first.value)

    def _test(self, statistic: float, shown: float | None = None) -> Vector:
        values = statistic if shown is None else shown, self.fit.rank, self._p_value(statistic)
        return Vector(np.array(values), labels(["test", "df", "pvalue"]))

    def _p_value(self, statistic: float) -> float:
        return float(chi_squared_upper(statistic, self.fit.rank))

    @property
    def logtest(self) -> Vector:
        return self._test(self._ratio)

    @property
    def sctest(self) -> Vector:
        return self._test(self.fit.score)

    @property
    def waldtest(self) -> Vector:
        """R rounds this one statistic. The fit's `wald_test` has all its digits."""
        return self._test(statistic := self.fit.wald_test, round_number(statistic, 2))

    @property
    def robscore(self) -> Vector | None:
        return None if self.fit.rscore is None else self._test(self.fit.rscore)

    @property
    def rsq(self) -> Vector:
        gains = np.array([-self._ratio, 2 * self.fit.search.maximum.first.value])
        return Vector(-np.expm1(gains / self.n), labels(["rsq", "maxrsq"]))

    @property
    def concordance(self) -> Vector:
        pairs, variance = self.fit.pairs
        return Vector(np.array([pairs.concordance, math.sqrt(variance)]), labels(["C", "se(C)"]))

    def _test_text(self, statistic: float, middle: str) -> str:
        (p_value,) = format_p_values(
            [self._p_value(statistic)], max(1, settings.fewer_digits(3) - 4)
        )
        shown = format_number(round_number(statistic, 2), settings.fewer_digits(3))
        return f"{shown}  {middle}p={p_value}"

    def _lines(self) -> list[str]:
        if not self.fit.names:
            return [str(self.fit)]
        fit, digits = self.fit, settings.fewer_digits(3)
        lines = ["Call:", str(fit.call), "", f"  n= {fit.n}, number of events= {fit.nevent} "]
        lines += [*dropped_lines(fit.census.dropped, "   ({})"), ""]
        lines += [*fit.table_lines(fit.wald_table("Pr(>|z|)", self.scale), stars=True), ""]
        if self.level:
            ratios = self._ratios()
            cells = [format_numbers(column, digits) for column in ratios.values()]
            lines += [*layout.matrix(fit.names, list(ratios), cells), ""]
        if not fit.source.is_lazy:
            pairs, variance = fit.pairs
            c, error = (
                format_number(round_number(one, 3)) for one in (pairs.concordance, variance**0.5)
            )
            lines.append(f"Concordance= {c}  (se = {error} )")
        on = f"on {fit.rank} df,   "
        robust = "" if fit.rscore is None else f",   Robust = {self._test_text(fit.rscore, '')}"
        lines += [
            f"Likelihood ratio test= {self._test_text(self._ratio, on)}",
            f"Wald test            = {self._test_text(fit.wald_test, on)}",
            f"Score (logrank) test = {self._test_text(fit.score, on)}{robust}",
            *note_lines(fit.note),
            "",
        ]
        if fit.is_robust:
            lines += [
                "  (Note: the likelihood ratio and score tests assume independence of",
                "     observations within a cluster, the Wald and robust score tests do not).",
            ]
        return lines


@method(summary, CoxModel)
def _summary(object: CoxModel, conf_int: float | bool = 0.95, scale: float = 1) -> CoxSummary:
    if conf_int is not False:
        check_level("conf_int", conf_int := 0.95 if conf_int is True else conf_int)
    if not (scale and math.isfinite(scale)):
        raise ArgumentError(f"scale must be a number other than zero, not {scale!r}.")
    return CoxSummary(object, conf_int, scale)


@method(tidy, CoxModel)
def _tidy(
    x: CoxModel, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
) -> pd.DataFrame:
    """As in broom, `std.error` is the model's own, while the tests use any `robust.se`."""
    check_level("conf_level", conf_level)
    table = x.wald_table("p")
    errors = table.get("robust se", table["se(coef)"])
    bounds = wald_interval(table["coef"], errors, math.inf, conf_level) if conf_int else ()
    tests = np.array([table[name] for name in ("coef", "se(coef)", "z", "p")]).T
    columns = [("term", x.names), *tidy_columns(tests, bounds, exponentiate).items()]
    if x.is_robust:
        columns.insert(3, ("robust.se", errors))
    return frame_of(dict(columns))


@method(glance, CoxModel)
def _glance(x: CoxModel) -> pd.DataFrame:
    found, missing = CoxSummary(x, 0, 1), [np.nan] * 3
    row: dict[str, Any] = {"n": [x.n], "nevent": x.nevent}
    tests = found.logtest, found.sctest, found.waldtest, found.robscore
    for name, test in zip(("log", "sc", "wald", "robust"), tests, strict=True):
        row[f"statistic.{name}"], _, row[f"p.value.{name}"] = missing if test is None else test
    row["r.squared"], row["r.squared.max"] = found.rsq
    concordance = missing[:2] if x.source.is_lazy else found.concordance
    row["concordance"], row["std.error.concordance"] = concordance
    row["logLik"], deviance = x.log_likelihood, -2 * x.log_likelihood
    row["AIC"], row["BIC"] = deviance + 2 * x.rank, deviance + math.log(x.nobs) * x.rank
    return frame_of(row | {"nobs": x.nobs})
