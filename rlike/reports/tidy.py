"""Results as plain DataFrames, under the column names of the R package broom."""

from typing import Any

import numpy as np
import pandas as pd

from rlike.describe.frames import data_frame, stacked
from rlike.dispatch import method
from rlike.errors import ArgumentError, check_level
from rlike.fits.capabilities import Estimates
from rlike.fits.fit import FitSummary
from rlike.generics import glance, tidy
from rlike.inference.coeftest import CoefficientTests, coeftest
from rlike.inference.wald import wald_interval
from rlike.results.hypothesis import HypothesisTest
from rlike.results.intervals import TukeyIntervals
from rlike.results.tables import AnovaTable

_ANOVA_NAMES = {
    "Df": "df",
    "Sum Sq": "sumsq",
    "Mean Sq": "meansq",
    "Sum of Sq": "sumsq",
    "RSS": "rss",
}
_ANOVA_NAMES |= {
    "F value": "statistic",
    "F": "statistic",
    "approx F": "statistic",
    "Res.Df": "df.residual",
}
_ANOVA_NAMES |= {"Pr(>F)": "p.value", "Pr(>Chi)": "p.value", "num Df": "num.df", "den Df": "den.df"}


@method(tidy, Estimates)
def _tidy_fit(fit: Estimates, **options: Any) -> pd.DataFrame:
    return tidy(coeftest(fit), **options)


@method(tidy, FitSummary)
def _tidy_summary(summary: FitSummary, **options: Any) -> pd.DataFrame:
    return stacked([_tidy_fit(summary.fit, **options).dropna(subset="estimate")])


@method(tidy, AnovaTable)
def _tidy_table(table: AnovaTable) -> pd.DataFrame:
    terms = (
        [table.models[place - 1] for place in table.index] if table.models else list(table.index)
    )
    return data_frame(
        {"term": terms}, {_ANOVA_NAMES.get(name, name): table[name].to_numpy() for name in table}
    )


@method(tidy, TukeyIntervals)
def _tidy_intervals(intervals: TukeyIntervals) -> pd.DataFrame:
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
    columns = dict(
        zip(("estimate", "std.error", "statistic", "p.value"), tests.to_numpy().T, strict=True)
    )
    if conf_int:
        bounds = wald_interval(columns["estimate"], columns["std.error"], tests.df, conf_level)
        columns |= {"conf.low": bounds[0], "conf.high": bounds[1]}
    for name in columns.keys() & {"estimate", "conf.low", "conf.high"} if exponentiate else ():
        columns[name] = np.exp(columns[name])
    return data_frame({"term": tests.index}, columns)


@method(glance, HypothesisTest)
@method(tidy, HypothesisTest)
def _tidy_test(test: HypothesisTest) -> pd.DataFrame:
    row: dict[str, Any] = {}
    if test.estimate is not None:
        first, *second = test.estimate.tolist()
        row = (
            {"estimate": first - second[0], "estimate1": first, "estimate2": second[0]}
            if second
            else {"estimate": first}
        )
    row |= {"statistic": test.statistic.item(), "p.value": float(test.p_value)}  # type: ignore[union-attr]
    if test.parameter is not None:
        row["parameter"] = test.parameter.item()
    if test.conf_int is not None:
        row["conf.low"], row["conf.high"] = test.conf_int.tolist()
    row["method"] = test.method.strip()
    return data_frame(row | ({"alternative": test.alternative} if test.alternative else {}))


@method(glance, AnovaTable)
def _glance_table(x: AnovaTable) -> pd.DataFrame:
    table = tidy(x)
    is_comparison = "df.residual" in table
    last = table.iloc[table["df.residual"].argmin()] if is_comparison else table.iloc[-1]
    if not is_comparison and last["term"] != "Residuals":
        raise ArgumentError("This table has no residuals to describe. Use tidy().")
    names = ("rss", "df.residual") if is_comparison else ("sumsq", "df")
    return data_frame({"deviance": last.get(names[0]), "df.residual": last[names[1]]})
