"""Results as plain DataFrames, under the column names of the R package broom."""

from typing import Any

import numpy as np
import pandas as pd

from rlike.after.coefficients.chosen_covariance import chosen_covariance
from rlike.after.coefficients.coeftest import CoefficientTests, coefficient_tests
from rlike.after.coefficients.wald import tidy_columns
from rlike.after.hypotheses.linear_hypothesis import JointTest
from rlike.dispatch import method
from rlike.errors import ArgumentError, check_level
from rlike.fits.capabilities import Estimates
from rlike.fits.fit import FitSummary
from rlike.generics import glance, tidy
from rlike.results.intervals import TukeyIntervals
from rlike.results.tables import AnovaTable
from rlike.stats.describe.data_frames import data_frame, stacked

_BROOM_NAMES = {
    "df": ("Df", "Chi Df"),
    "sumsq": ("Sum Sq", "Sum of Sq"),
    "meansq": ("Mean Sq",),
    "rss": ("RSS",),
    "statistic": ("F value", "F", "approx F", "Chisq", "LR Chisq"),
    "p.value": ("Pr(>F)", "Pr(>Chi)", "Pr(>Chisq)", "Pr(>|Chi|)"),
    "df.residual": ("Res.Df", "Resid. Df"),
    "num.df": ("num Df",),
    "den.df": ("den Df",),
    "deviance": ("Deviance",),
    "residual.deviance": ("Resid. Dev",),
    "Res.Sum.Sq": ("Res.Sum Sq",),
    "logLik": ("loglik",),
    "X.2.LL": ("-2*LL",),
    "X.Df": ("#Df",),
    "minus2logL": ("-2*log(L)",),
}
_ANOVA_NAMES = {column: name for name, columns in _BROOM_NAMES.items() for column in columns}


@method(tidy, Estimates)
def _tidy_fit(
    fit: Estimates, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
) -> pd.DataFrame:
    tests = coefficient_tests(chosen_covariance(fit), fit.test_df)
    return _tidy_coefficients(tests, conf_int, conf_level, exponentiate)


@method(tidy, FitSummary)
def _tidy_summary(summary: FitSummary, **options: Any) -> pd.DataFrame:
    return stacked([tidy(summary.fit, **options).dropna(subset="estimate")])


@method(tidy, AnovaTable)
def _tidy_table(table: AnovaTable) -> pd.DataFrame:
    models, terms = dict(enumerate(table.models, start=1)), list(table.index)
    if models.keys() >= set(terms):  # Rows that were given other labels keep those.
        terms = [models[place] for place in terms]
    return data_frame(
        {"term": terms}, {_ANOVA_NAMES.get(name, name): table[name].to_numpy() for name in table}
    )


@method(tidy, JointTest)
def _tidy_joint_test(test: JointTest) -> pd.DataFrame:
    """One row for each hypothesis, each with the one joint test."""
    sides, rhs, departures, covariance = test.tested
    joint = {_ANOVA_NAMES.get(name, name): value for name, value in test.iloc[-1].items()}
    order = ("statistic", "p.value", "df.residual", "rss", "df", "sumsq")
    return data_frame(
        {"term": sides, "null.value": rhs, "estimate": departures + rhs},
        {"std.error": np.sqrt(covariance.diagonal())},
        {name: joint[name] for name in order if name in joint},
    )


@method(tidy, TukeyIntervals)
def _tidy_intervals(intervals: TukeyIntervals, conf_int: bool = True) -> pd.DataFrame:
    """The intervals are always there, so asking for them changes nothing."""
    names = ["estimate", "conf.low", "conf.high", "adj.p.value"]
    return stacked(
        data_frame(
            {"term": term, "contrast": one.index, "null.value": 0.0},
            dict(zip(names, one.to_numpy().T, strict=True)),
        )
        for term, one in intervals.items()
    )


@method(tidy, CoefficientTests)
def _tidy_coefficients(
    tests: CoefficientTests,
    conf_int: bool = False,
    conf_level: float = 0.95,
    exponentiate: bool = False,
) -> pd.DataFrame:
    check_level("conf_level", conf_level)
    bounds = tests.bounds(conf_level) if conf_int else ()
    return data_frame({"term": tests.index}, tidy_columns(tests.to_numpy(), bounds, exponentiate))


@method(glance, AnovaTable)
def _glance_table(x: AnovaTable) -> pd.DataFrame:
    table = tidy(x)
    is_comparison = "df.residual" in table
    last = table.iloc[table["df.residual"].argmin()] if is_comparison else table.iloc[-1]
    if not is_comparison and last["term"] != "Residuals":
        raise ArgumentError("This table has no residuals to describe. Use tidy().")
    names = ("rss", "df.residual") if is_comparison else ("sumsq", "df")
    return data_frame({"deviance": last.get(names[0]), "df.residual": last[names[1]]})
