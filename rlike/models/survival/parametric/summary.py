"""The summary of a fit from `survreg`, its intervals, and its tests of terms."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from rlike.after.coefficients.wald import Parm, confint, wald_confint, wald_tests
from rlike.after.hypotheses.nested import anova, check_comparable, nested_test
from rlike.after.hypotheses.term_tests import Anova
from rlike.dispatch import method
from rlike.errors import choose
from rlike.fits.fit import FitSummary
from rlike.generics import glance, summary
from rlike.language.formulas.deparse import deparse
from rlike.models.survival.parametric.model import ParametricModel
from rlike.models.survival.tables import frame_of
from rlike.models.survival.term_tests import refuse_robust, term_tests
from rlike.printing.coefficients import Role, coefficient_table
from rlike.results.base import Statistic
from rlike.results.tables import AnovaTable, PrintedFrame, Table, Vector, labels
from rlike.settings import settings
from rlike.stats.distributions.tails import chi_squared_upper


@dataclass(frozen=True, repr=False, eq=False)
class ParametricSummary(FitSummary):
    """As in R, `table` has the Wald tests, and `coefficients` only the estimates."""

    fit: ParametricModel

    _fields = ("table", "coefficients", "scale", "loglik", "chi", "df", "iter", "n", "var", "call")

    @property
    def coefficients(self) -> Vector:
        return self.table["Value"].rename(None)

    @property
    def scale(self) -> Any:
        return self.fit.scale

    @property
    def loglik(self) -> Any:
        return self.fit.loglik

    @property
    def chi(self) -> Statistic:
        return self.fit.chi

    @property
    def df(self) -> int:
        return self.fit.df

    @property
    def iter(self) -> int:
        return self.fit.iter

    @property
    def n(self) -> int:
        return self.fit.census.rows

    @property
    def var(self) -> Table:
        return self.fit.var

    def _tests(self) -> tuple[list[str], dict[str, np.ndarray]]:
        fit, pad = self.fit, self.fit.aliasing.with_aliased
        tests = wald_tests(fit.estimates[fit.aliasing.kept], fit.standard_errors, math.inf)
        values, _, z, p = pad(tests, np.nan).T
        errors = {"Std. Error": pad(tests[:, 1])}
        if fit.is_robust:
            errors = {
                "Std. Err": pad(tests[:, 1]),
                "(Naive SE)": pad(np.sqrt(fit.bread.diagonal())),
            }
        by_stratum = fit.lifetime.scale_count > 1
        names = [*fit.design.names, *fit.lifetime.strata.levels()] if by_stratum else fit.names
        return names, {"Value": values, **errors, "z": z, "p": p}

    @property
    def table(self) -> Table:
        names, columns = self._tests()
        return Table(np.array(list(columns.values())).T, labels(names), labels(columns))

    def _lines(self) -> list[str]:
        fit, (names, columns), digits = self.fit, self._tests(), settings.fewer_digits(4)
        roles = [Role.ESTIMATE] * (len(columns) - 2) + [Role.STATISTIC, Role.P_VALUE]
        values = [one.tolist() for one in columns.values()]
        return [
            *("", "Call:", str(fit.call)),
            *coefficient_table(names, list(columns), values, roles, digits, stars=False),
            *("", *fit.scale_lines(digits), ""),
            f"{fit.lifetime.distribution.title} distribution",
            *fit.likelihood_lines(2),
            *["(Loglikelihood assumes independent observations)"] * fit.is_robust,
            f"Number of Newton-Raphson Iterations: {fit.iter} ",
            *(*fit.count_lines(), ""),
        ]


@method(summary, ParametricModel)
def _summary(object: ParametricModel) -> ParametricSummary:
    return ParametricSummary(object)


@method(confint, ParametricModel)
def _confint(object: ParametricModel, parm: Parm = None, level: float = 0.95) -> Table:
    """The log of a scale has an interval only if `parm` names it."""
    return wald_confint(object, range(1, object.design.width + 1) if parm is None else parm, level)


@method(glance, ParametricModel)
def _glance(x: ParametricModel) -> pd.DataFrame:
    deviance, df = -2 * x.log_likelihood, x.df - x.idf
    row: dict[str, Any] = {"iter": [x.iter], "df": x.df, "statistic": float(x.chi)}
    row |= {"logLik": x.log_likelihood, "AIC": deviance + 2 * x.df}
    row |= {"BIC": deviance + math.log(x.nobs) * x.df, "df.residual": x.df_residual, "nobs": x.nobs}
    return frame_of(row | {"p.value": chi_squared_upper(x.chi, df) if df > 0 else np.nan})


@method(Anova, ParametricModel)
def _term_tests(
    mod: ParametricModel,
    type: str | int = "II",
    singular_ok: bool | None = None,
    test_statistic: str | None = None,
    vcov_: Any = None,
) -> AnovaTable:
    return term_tests(mod, mod.is_robust, type, singular_ok, test_statistic, vcov_)


@method(anova, ParametricModel)
def _anova(
    object: ParametricModel, *others: ParametricModel, test: str | bool | None = "Chisq"
) -> PrintedFrame:
    fits = (object, *others)
    check_comparable(fits, "anova")
    refuse_robust(any(fit.is_robust for fit in fits))
    if others:
        scores = [(fit.df, -2 * fit.log_likelihood) for fit in fits]
    else:
        keys = list((nested := object.term_fits()).columns)
        scores = [
            nested.fit(keys[:count]) for count in range(object.design.intercept, len(keys) + 1)
        ]
    ranks, deviances = np.array(scores, dtype=float).T
    changes = {
        "Df": np.diff(ranks, prepend=np.nan),
        "Deviance": -np.diff(deviances, prepend=np.nan),
    }
    totals, tests = {"Resid. Df": object.nobs - ranks, "-2*LL": deviances}, {}
    if test and choose("test", test, ("Chisq", "none")) == "Chisq":
        tests["Pr(>Chi)"] = nested_test(changes["Deviance"], changes["Df"])[1]
    if others:
        terms = {"Terms": [deparse(fit.terms.formula.right) for fit in fits]}
        steps = {
            "Test": ["", *(_change(*pair, place) for place, pair in enumerate(pairwise(fits), 1))]
        }
        return PrintedFrame(frame_of(terms | totals | steps | changes | tests))  # type: ignore[operator]
    scale = object.lifetime.fixed_scale
    heading = [
        *("Analysis of Deviance Table", "", " distribution with  link", ""),  # As R prints it.
        *(f"Response: {object.terms.response}", ""),
        *(f"Scale fixed at {scale:g} " if scale else "Scale estimated", ""),
        "Terms added sequentially (first to last)",
    ]
    return AnovaTable.of(heading, ["NULL", *object.terms.term_labels], changes | totals | tests)


def _change(before: ParametricModel, after: ParametricModel, place: int) -> str:
    old, new = ([":".join(term) for term in fit.terms.with_specials] for fit in (before, after))
    lost, gained = ([one for one in a if one not in b] for a, b in ((old, new), (new, old)))
    if lost and gained:
        return f"{place} vs. {place + 1}"
    return "".join([*(f"-{one}" for one in lost), *(f"+{one}" for one in gained)]) or "="
