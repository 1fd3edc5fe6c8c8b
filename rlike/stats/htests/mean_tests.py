"""Student's and Welch's tests of means."""

import math
from functools import partial
from typing import Any

import numpy as np
import scipy

from rlike.errors import ArgumentError, DataError, check_level
from rlike.language.evaluation.caller import Caller
from rlike.language.evaluation.memory import Moments
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.terms import Formula, as_formula
from rlike.numerics.ties import is_constant
from rlike.results.base import Statistic
from rlike.results.hypothesis import HypothesisTest
from rlike.stats.distributions.tails import f_upper, t_quantile
from rlike.stats.htests import observations


def t_test(
    x: Any = None,
    y: Any = None,
    alternative: str = "two.sided",
    mu: float = 0,
    paired: bool = False,
    var_equal: bool = False,
    conf_level: float = 0.95,
    *,
    formula: str | Formula | None = None,
    data: Any = None,
    subset: Any = None,
    na_action: Any = None,
) -> HypothesisTest:
    """Test one mean, a mean difference (`paired`), or the difference between two means.

    `x` may be a formula with `data`: "y ~ group", "y ~ 1" or "Pair(a, b) ~ 1". Two samples get
    Welch's test, unless `var_equal`. `alternative` is "two.sided", "less" or "greater".

    >>> t_test("len ~ supp", data=ToothGrowth).p_value
    [1] 0.06063451
    """
    given = observations.Given(Caller(t_test), formula, data, subset, na_action)
    alternative = observations.side(alternative)
    check_level("conf_level", conf_level)
    samples = observations.one_or_two(x, y, paired, given)
    name, moments = samples.name, moments_of(samples)
    error, df = _standard_error(moments, var_equal or len(moments) == 1, name)
    if len(moments) == 1:
        method, subject, named = "One Sample t-test", "mean", ["mean of x"]
    else:
        method = " Two Sample t-test" if var_equal else "Welch Two Sample t-test"
        subject, named = "difference in means", ["mean of x", "mean of y"]
    if samples.pairs:
        method, subject, named = "Paired t-test", "mean difference", ["mean difference"]
    elif samples.levels:
        subject += " between " + " and ".join(f"group {level}" for level in samples.levels)
        named = [f"mean in group {level}" for level in samples.levels]
    estimate = moments[0].mean - sum(one.mean for one in moments[1:])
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


def moments_of(samples: observations.Samples) -> list[Moments]:
    """The moments of each sample. One that varies only by rounding gets a variance of 0."""
    found = []
    for values in samples.values:
        moments = Moments.of(observations.finite(values, samples.name))
        found.append(
            moments._replace(squares=0.0) if is_constant(values, *samples.pairs) else moments
        )
    return found


def _standard_error(moments: list[Moments], pooled: bool, name: str) -> tuple[float, float]:
    """The standard error of a mean or of a difference in means, with its degrees of freedom."""
    df: float = sum(one.size - 1 for one in moments)
    if df < 1 or min(one.size for one in moments) < (1 if pooled else 2):
        raise DataError(f"There are too few values in {name} to estimate a variance.")
    variance = sum(one.squares for one in moments) / df
    shares = [(variance if pooled else one.variance) / one.size for one in moments]
    error = math.sqrt(sum(shares))
    # An error within a digit of the mean's own rounding is only noise.
    if error <= 10 * np.finfo(float).eps * max(abs(one.mean) for one in moments):
        raise observations.constant(name)
    if not pooled:  # Welch and Satterthwaite's approximation.
        pairs = zip(shares, moments, strict=True)
        df = 1 / sum((share / error**2) ** 2 / (one.size - 1) for share, one in pairs)
    return error, df


def oneway_test(
    formula: str | Formula,
    data: Any = None,
    subset: Any = None,
    na_action: Any = None,
    var_equal: bool = False,
) -> HypothesisTest:
    """Test that groups have one mean: by Welch's (1951) F, or the usual one if `var_equal`.

    With several variables on the right, the groups are their combinations.

    >>> oneway_test("weight ~ feed", data=chickwts).p_value
    [1] 1.17706e-08
    """
    parsed = as_formula(formula)
    given = observations.Given(Caller(oneway_test), formula, data, subset, na_action)
    variables = given.variables(parsed)
    if parsed.left is None or len(variables) < 2:
        raise ArgumentError(f"The formula must be response ~ group, not {parsed}.")
    right = deparse(parsed.right) if len(variables) > 2 else list(variables)[1]
    samples = observations.by_groups(variables, name := f"{next(iter(variables))} and {right}")
    observations.at_least(1 if var_equal else 2, observations.two_or_more(samples))
    sizes, _, means, squares, *_ = np.array(moments_of(samples)).T
    varies, df = squares > 0, len(sizes) - 1
    if not (varies.any() if var_equal else varies.all()):
        raise observations.constant(f"{name} in {list(samples.labelled())[varies.argmin()]!r}")
    denominator = sizes.sum() - len(sizes)
    weights = sizes * (denominator / squares.sum() if var_equal else (sizes - 1) / squares)
    statistic = weights @ (means - np.average(means, weights=weights)) ** 2 / df
    if not var_equal:
        noise = np.sum((1 - weights / weights.sum()) ** 2 / (sizes - 1)) / (len(sizes) ** 2 - 1)
        statistic, denominator = statistic / (1 + 2 * (df - 1) * noise), 1 / (3 * noise)
    return HypothesisTest(
        "One-way analysis of means" + " (not assuming equal variances)" * (not var_equal),
        name,
        {"F": statistic},
        f_upper(statistic, df, denominator),
        {"num df": df, "denom df": denominator},
    )
