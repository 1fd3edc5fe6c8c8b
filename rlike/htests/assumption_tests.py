"""Tests of normality and of equal variances."""

from typing import Any

import numpy as np
import scipy

from rlike.data.convert import to_value
from rlike.data.user_table import is_table
from rlike.describe.inputs import in_order_of, vector
from rlike.errors import DataError, listing
from rlike.formulas.caller import Caller
from rlike.htests import observations
from rlike.results.hypothesis import HypothesisTest


def shapiro_test(x: Any) -> HypothesisTest:
    """The Shapiro-Wilk test of normality, for 3 to 5,000 values.

    >>> shapiro_test(cars["dist"]).p_value
    [1] 0.03909968
    """
    name, values = Caller(shapiro_test).label("x", x), observations.present(x, "x")
    if not 3 <= len(values) <= 5000:
        raise DataError(
            f"The test takes 3 to 5,000 values, but {name} has {len(values):,}. Try qqnorm()."
        )
    if not (spread := np.ptp(values)):
        raise DataError(f"The values of {name} are constant, so they cannot be tested.")
    statistic, p_value = scipy.stats.shapiro(values / spread)
    return HypothesisTest("Shapiro-Wilk normality test", name, {"W": float(statistic)}, p_value)


def bartlett_test(x: Any, g: Any = None, *, data: Any = None, subset: Any = None) -> HypothesisTest:
    """Bartlett's test that groups have one variance: of "y ~ group", of `x` by `g`, or of a list.

    >>> bartlett_test("weight ~ group", data=PlantGrowth).p_value
    [1] 0.2370968
    """
    caller = Caller(bartlett_test)
    if observations.is_formula(x):
        groups, name = observations.response_by_group(x, g if is_table(g) else data, subset, caller)
    elif g is None:
        listed = x.items() if hasattr(x, "items") else enumerate(x)
        groups, name = (
            {str(key): observations.present(one, "x") for key, one in listed},
            caller.label("x", x),
        )
    else:
        groups = observations.grouped(
            observations.finite(vector(x, "x"), "x"), to_value(in_order_of(x, g), "g")
        )
        name = f"{caller.label('x', x)} and {caller.label('g', g)}"
    if len(groups) < 2 or (small := [level for level, one in groups.items() if len(one) < 2]):
        cause = (
            "there is only one group" if len(groups) < 2 else f"{listing(small)} has only one value"
        )
        raise DataError(f"The variances of {name} cannot be compared: {cause}.")
    with np.errstate(all="ignore"):
        statistic, p_value = scipy.stats.bartlett(*groups.values())
    title = "Bartlett test of homogeneity of variances"
    return HypothesisTest(
        title, name, {"Bartlett's K-squared": float(statistic)}, p_value, {"df": len(groups) - 1}
    )
