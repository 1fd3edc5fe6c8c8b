"""Tests of normality and of equal variances."""

from typing import Any

import numpy as np
import scipy

from rlike.errors import ArgumentError, DataError, check_level
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.terms import Formula
from rlike.numerics.ties import is_constant, noise_of, tied_ranks
from rlike.results.hypothesis import HypothesisTest
from rlike.stats.distributions import catalogue
from rlike.stats.htests import observations
from rlike.stats.htests.mean_tests import moments_of
from rlike.stats.htests.rank_tests import chi_squared_test, score_test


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
    if is_constant(observations.finite(values, name)):
        raise observations.constant(name)
    statistic, p_value = scipy.stats.shapiro(values / np.ptp(values))
    return HypothesisTest("Shapiro-Wilk normality test", name, {"W": float(statistic)}, p_value)


def bartlett_test(
    x: Any = None,
    g: Any = None,
    *,
    formula: str | Formula | None = None,
    data: Any = None,
    subset: Any = None,
    na_action: Any = None,
) -> HypothesisTest:
    """Bartlett's test that groups have one variance: of "y ~ group", of `x` by `g`, or of a list.

    >>> bartlett_test("weight ~ group", data=PlantGrowth).p_value
    [1] 0.2370968
    """
    given = observations.Given(Caller(bartlett_test), formula, data, subset, na_action)
    samples = observations.several(x, g, given)
    moments = moments_of(observations.at_least(2, samples))
    dfs, variances = np.array([(one.size - 1, one.variance) for one in moments]).T
    if not variances.any():
        raise observations.constant(samples.name)
    df = len(dfs) - 1
    with np.errstate(divide="ignore"):
        ratio = dfs @ np.log(np.average(variances, weights=dfs) / variances)
    statistic = max(ratio, 0) / (1 + (np.sum(1 / dfs) - 1 / dfs.sum()) / (3 * df))
    title = "Bartlett test of homogeneity of variances"
    return chi_squared_test(title, samples.name, "Bartlett's K-squared", statistic, df)


def fligner_test(
    x: Any = None,
    g: Any = None,
    *,
    formula: str | Formula | None = None,
    data: Any = None,
    subset: Any = None,
    na_action: Any = None,
) -> HypothesisTest:
    """The Fligner-Killeen test of equal variances, which needs no normality. As `bartlett_test`.

    >>> fligner_test("count ~ spray", data=InsectSprays).p_value
    [1] 0.01281678
    """
    given = observations.Given(Caller(fligner_test), formula, data, subset, na_action)
    samples = observations.several(x, g, given)
    values = observations.finite(np.concatenate(samples.values), samples.name)
    sizes, noise = np.array(list(map(len, samples.values))), noise_of(values)
    medians = np.repeat(list(map(np.median, samples.values)), sizes)
    # A median has the noise of the values in the middle of its group.
    noise += np.repeat([np.median(one) for one in np.split(noise, sizes.cumsum()[:-1])], sizes)
    places = tied_ranks(np.abs(values - medians), noise)
    return score_test(
        "Fligner-Killeen test of homogeneity of variances",
        "Fligner-Killeen:med chi-squared",
        samples,
        scipy.special.ndtri((1 + places / (len(places) + 1)) / 2),
    )


def var_test(
    x: Any = None,
    y: Any = None,
    ratio: float = 1,
    alternative: str = "two.sided",
    conf_level: float = 0.95,
    *,
    formula: str | Formula | None = None,
    data: Any = None,
    subset: Any = None,
    na_action: Any = None,
) -> HypothesisTest:
    """The F test of the ratio of two variances: of two samples, "y ~ group", or two `lm` fits.

    >>> var_test("len ~ supp", data=ToothGrowth).p_value
    [1] 0.2331433
    """
    given = observations.Given(Caller(var_test), formula, data, subset, na_action)
    alternative = observations.side(alternative)
    check_level("conf_level", conf_level)
    if not 0 < ratio < np.inf:
        raise ArgumentError(f"ratio must be positive, not {ratio}.")
    name, dfs, variances = _two_variances(x, y, given)
    if not any(variances):
        raise observations.constant(name)
    beyond = observations.outside(alternative, conf_level)
    family: Any = catalogue.F
    with np.errstate(all="ignore"):
        estimate = np.divide(variances[0], variances[1])
        statistic = min(estimate / ratio, np.finfo(float).max)
        tails = [family.tail(statistic, upper, *dfs) for upper in (False, True)]
        bounds = [estimate / family.inverse(beyond, upper, *dfs) for upper in (True, False)]
    return HypothesisTest(
        "F test to compare two variances",
        name,
        {"F": estimate / ratio},
        observations.tail(alternative, *tails),
        {"num df": dfs[0], "denom df": dfs[1]},
        alternative,
        {"ratio of variances": ratio},
        {"ratio of variances": estimate},
        observations.opened(alternative, bounds[0], bounds[1], (0, np.inf)),
        conf_level,
    )


def _two_variances(x: Any, y: Any, given: observations.Given) -> tuple[str, list[int], list[float]]:
    # This layer cannot import the fits, so it knows one by its dispersion and its exact tests.
    kinds = type(x), type(y)
    if all(getattr(one, "has_exact_tests", False) and hasattr(one, "dispersion") for one in kinds):
        name = f"{given.caller.label('x', given.first(x))} and {given.caller.label('y', y)}"
        if not (x.df_residual and y.df_residual):
            raise DataError(f"{name} must both have residual degrees of freedom.")
        return name, [x.df_residual, y.df_residual], [x.dispersion, y.dispersion]
    samples = observations.one_or_two(x, y, False, given)
    if len(samples.values) < 2:
        raise ArgumentError('var_test() needs x and y, or a formula "y ~ group".')
    moments = moments_of(observations.at_least(2, samples))
    return samples.name, [one.size - 1 for one in moments], [one.variance for one in moments]
