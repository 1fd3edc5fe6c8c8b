"""Tests as one row of a plain DataFrame, under the column names of the R package broom."""

from typing import Any

import pandas as pd

from rlike.dispatch import method
from rlike.errors import ArgumentError
from rlike.generics import glance, tidy
from rlike.results.hypothesis import HypothesisTest
from rlike.stats.describe.data_frames import data_frame
from rlike.stats.htests.power import PowerCalculation

_PARAMETERS = {"num df": "num.df", "denom df": "den.df"}


@method(glance, HypothesisTest)
@method(tidy, HypothesisTest)
def _tidy_test(test: HypothesisTest, conf_int: bool = False) -> pd.DataFrame:
    if conf_int and not test._interval:
        raise ArgumentError("This test has no interval. Where it can, the test takes conf_int.")
    estimates, parameters = list(test._estimate.values()), test._parameter
    row: dict[str, Any] = {}
    if len(estimates) == 1:
        row["estimate"] = estimates[0]
    elif estimates:
        if "t" in test._statistic:
            row["estimate"] = estimates[0] - estimates[1]
        row |= {f"estimate{place}": one for place, one in enumerate(estimates, start=1)}
    if len(parameters) > 1:
        row |= {_PARAMETERS.get(name, name): one for name, one in parameters.items()}
    row |= zip(["statistic"], test._statistic.values(), strict=False)
    row["p.value"] = test.p_value
    if len(parameters) == 1:
        (row["parameter"],) = parameters.values()
    row |= zip(("conf.low", "conf.high"), test._interval or (), strict=False)
    row = {name: float(one) for name, one in row.items()} | {"method": test.method.strip()}
    return data_frame(row | ({"alternative": test.alternative} if test.alternative else {}))


@method(glance, PowerCalculation)
@method(tidy, PowerCalculation)
def _tidy_power(calculation: PowerCalculation) -> pd.DataFrame:
    quantities = calculation._quantities()
    last = {name: quantities.pop(name) for name in ("p1", "p2") if name in quantities}
    return data_frame(quantities | last)
