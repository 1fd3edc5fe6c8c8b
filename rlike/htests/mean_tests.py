"""Student's and Welch's t tests."""

import math
from functools import partial
from typing import Any

import numpy as np
import scipy

from rlike.data.user_table import is_table
from rlike.data.values import numbers
from rlike.distributions.tails import t_quantile
from rlike.errors import ArgumentError, DataError, check_level, listing
from rlike.formulas.caller import Caller
from rlike.formulas.memory import Moments
from rlike.formulas.terms import as_formula, expand
from rlike.htests import observations
from rlike.results.base import Statistic
from rlike.results.hypothesis import HypothesisTest


def t_test(
    x: Any,
    y: Any = None,
    alternative: str = "two.sided",
    mu: float = 0,
    paired: bool = False,
    var_equal: bool = False,
    conf_level: float = 0.95,
    *,
    data: Any = None,
    subset: Any = None,
) -> HypothesisTest:
    """Test one mean, a mean difference (`paired`), or the difference between two means.

    `x` may be a formula, "y ~ group" or "y ~ 1", with `data`. Two samples get Welch's test,
    unless `var_equal`. `alternative` is "two.sided", "less" or "greater".

    >>> t_test("len ~ supp", data=ToothGrowth).p_value
    [1] 0.06063451
    """
    caller, alternative = Caller(t_test), observations.side(alternative)
    check_level("conf_level", conf_level)
    subject = "difference in means"
    if observations.is_formula(x):
        if paired:
            raise ArgumentError(
                "A formula does not say which rows pair up. Pass x and y with paired=True."
            )
        data = y if is_table(y) else data
        if expand(as_formula(x)).terms:
            groups, name = observations.response_by_group(x, data, subset, caller)
            if len(groups) != 2:
                raise DataError(f"{name} must have exactly two groups, not {listing(groups)}.")
            subject += " between " + " and ".join(f"group {level}" for level in groups)
            named = {f"mean in group {level}": values for level, values in groups.items()}
        else:
            name, value = next(
                iter(observations.formula_variables(x, data, subset, caller).items())
            )
            named = {"mean of x": numbers(value)}
    elif y is None:
        if paired:
            raise ArgumentError("A paired test needs y.")
        name, named = caller.label("x", x), {"mean of x": observations.present(x, "x")}
    else:
        name = f"{caller.label('x', x)} and {caller.label('y', y)}"
        if paired:
            named = {"mean difference": np.subtract(*observations.complete_pairs(x, y))}
        else:
            named = {
                "mean of x": observations.present(x, "x"),
                "mean of y": observations.present(y, "y"),
            }
    moments = [Moments.of(values) for values in named.values()]
    method, estimate, error, df = _standard_error(moments, var_equal, name)
    if len(named) == 1:
        method, subject = ("Paired t-test", "mean difference") if paired else (method, "mean")
    statistic = (estimate - mu) / error
    return HypothesisTest(
        method,
        name,
        {"t": statistic},
        observations.tail(alternative, *scipy.special.stdtr(df, [statistic, -statistic])),
        {"df": df},
        alternative,
        {subject: mu},
        {label: one.mean for label, one in zip(named, moments, strict=True)},
        observations.interval(alternative, conf_level, estimate, error, partial(t_quantile, df=df)),
        conf_level,
        Statistic(error),
    )


def _standard_error(
    moments: list[Moments], var_equal: bool, name: str
) -> tuple[str, float, float, float]:
    """The name of the test, the estimate, its standard error, and the degrees of freedom."""
    df: float = sum(one.size - 1 for one in moments)
    pooled = var_equal or len(moments) == 1
    if df < 1 or min(one.size for one in moments) < (1 if pooled else 2):
        raise DataError(f"There are too few values in {name} to estimate a variance.")
    variance = sum(one.squares for one in moments) / df
    shares = [(variance if pooled else one.variance) / one.size for one in moments]
    error = math.sqrt(sum(shares))
    if error <= 10 * np.finfo(float).eps * max(abs(one.mean) for one in moments):
        raise DataError(f"The values of {name} are constant, so they cannot be tested.")
    if len(moments) == 1:
        return "One Sample t-test", moments[0].mean, error, df
    if not pooled:
        df = 1 / sum(
            (share / error**2) ** 2 / (one.size - 1)
            for share, one in zip(shares, moments, strict=True)
        )
    return (
        " Two Sample t-test" if pooled else "Welch Two Sample t-test",
        moments[0].mean - moments[1].mean,
        error,
        df,
    )
