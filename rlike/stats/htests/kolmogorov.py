"""The Kolmogorov-Smirnov tests of one sample and of two."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy

from rlike.arguments.matching import checked
from rlike.engine.design.matrix import spans
from rlike.errors import ArgumentError, DataError, call_given, choose, warn
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.terms import Formula
from rlike.numerics.ties import tied_ranks
from rlike.results.hypothesis import HypothesisTest
from rlike.stats.describe.inputs import vector
from rlike.stats.distributions.by_name import BY_NAME
from rlike.stats.htests import observations
from rlike.stats.htests.resampling import check_replicates, monte_carlo_p

_STATISTICS = {"two.sided": "D", "greater": "D^+", "less": "D^-"}
# At either limit, the walk in `_two_samples` takes about a second.
_MOST_STEPS, _MOST_CELLS = 100_000, 2e8
# Beyond this n D^2, the two one-sided tails overlap by exp(-6 n D^2) of their sum, which is 4e-11.
# From D = 1/2 on, they do not overlap at all.
_FAR_TAIL = 4
_CELLS_AT_ONCE = 20_000  # This many cells stay in the processor's cache.


def ks_test(
    x: Any = None,
    y: Any = None,
    *parameters: Any,
    alternative: str = "two.sided",
    exact: bool | None = None,
    simulate_p_value: bool = False,
    B: int = 2000,
    formula: str | Formula | None = None,
    data: Any = None,
    subset: Any = None,
    na_action: Any = None,
    **named: Any,
) -> HypothesisTest:
    """Test that `x` follows a distribution, or that two samples (or "y ~ group") share one.

    A distribution `y` is a function such as `pnorm`, or its name; further arguments go to it.
    The p-value is exact below 100 values with no ties, or where two sizes have a product below
    10,000. Otherwise it is asymptotic or, for two samples, from `B` shuffles if `simulate_p_value`.

    >>> ks_test(longley["GNP"], "pnorm", mean=380, sd=100).p_value
    [1] 0.9786154
    """
    alternative, is_function = observations.side(alternative), isinstance(y, str) or callable(y)
    check_replicates(simulate_p_value, B)
    second = None if is_function else y
    given = observations.Given(Caller(ks_test), formula, data, subset, na_action, by_ranks=True)
    samples = observations.one_or_two(x, second, False, given)
    values = list(map(np.sort, observations.at_least(1, samples).values))
    if is_function == (len(values) == 2):
        raise ArgumentError('ks_test() needs either two samples, or one and a y such as "pnorm".')
    if is_function:
        if simulate_p_value:
            raise ArgumentError("simulate_p_value is for two samples.")
        levels = call_given("y", _distribution(y), values[0], *parameters, **named)
        statistic, p_value, kind = _one_sample(values[0], levels, alternative, exact)
    elif parameters or named:
        raise ArgumentError(f"ks_test() has no use for {[*parameters, *named][0]!r} here.")
    else:
        replicates = B if simulate_p_value else None
        statistic, p_value, kind = _two_samples(values, alternative, exact, replicates)
    claim = f"the CDF of x lies {'below' if alternative == 'less' else 'above'} "
    claim += "the null hypothesis" if is_function else "that of y"
    return HypothesisTest(
        f"{kind} {'one' if is_function else 'two'}-sample Kolmogorov-Smirnov test",
        samples.name,
        {_STATISTICS[alternative]: statistic},
        min(p_value, 1),
        alternative="two-sided" if alternative == "two.sided" else claim,
    )


def _distribution(y: Any) -> Callable[..., Any]:
    if callable(y):
        return y  # type: ignore[no-any-return]
    return checked(BY_NAME[choose("y", y, [name for name in BY_NAME if name[0] == "p"])])


def _towards(alternative: str, above: Any, below: Any) -> Any:
    return {"greater": above, "less": below}.get(alternative, np.maximum(above, below))


def _asymptotic(statistic: float, size: float, alternative: str) -> tuple[float, float, str]:
    scaled, is_two_sided = statistic * math.sqrt(size), alternative == "two.sided"
    p_value = scipy.special.kolmogorov(scaled) if is_two_sided else math.exp(-2 * scaled**2)
    return statistic, p_value, "Asymptotic"


def _one_sample(
    values: np.ndarray, levels: Any, alternative: str, exact: bool | None
) -> tuple[float, float, str]:
    size, levels = len(values), vector(levels, "The result of y")
    if len(levels) != size or not 0 <= levels.min() <= levels.max() <= 1:
        raise DataError("y must give a probability for each value of x. Check its parameters.")
    if is_tied := observations.has_ties(tied_ranks(values) if size < 100 else values):
        warn("There are ties, which a continuous distribution does not give.")
    gaps = levels - np.arange(size) / size
    statistic = _towards(alternative, max(1 / size - gaps.min(), 0), gaps.max())
    if not (size < 100 and not is_tied if exact is None else exact):
        return _asymptotic(statistic, size, alternative)
    if size > _MOST_STEPS:
        raise observations.too_large(f"{size:,} values")
    is_two_sided = alternative == "two.sided"
    if is_two_sided and size * statistic**2 < _FAR_TAIL and statistic < 0.5:
        return statistic, 1 - _chance_within(statistic, size), "Exact"
    return statistic, (1 + is_two_sided) * scipy.special.smirnov(size, statistic), "Exact"


def _chance_within(distance: float, size: int) -> float:
    """Durbin's formula (Marsaglia, Tsang and Wang 2003). SciPy approximates beyond 140 values."""
    middle = int(size * distance)
    short, width = middle + 1 - size * distance, 2 * middle + 1
    places = np.arange(1, width + 1)
    matrix, powers = np.ones((width, width)), short**places
    matrix[:, 0] -= powers
    matrix[-1] -= powers[::-1]
    matrix[-1, 0] += max(0, 2 * short - 1) ** width
    # One over a factorial, and 0 for a negative number. Dividing by e keeps the power in range.
    matrix *= scipy.special.rgamma(places[:, None] - places + 2) / math.e
    factor = math.exp(math.lgamma(size + 1) + size - size * math.log(size))
    return float(np.linalg.matrix_power(matrix, size)[middle, middle] * factor)


def _two_samples(
    samples: list[np.ndarray], alternative: str, exact: bool | None, replicates: int | None
) -> tuple[float, float, str]:
    """The statistic, the p-value, and how it was found.

    The pooled values, in order, are a walk that counts how many came from the smaller sample.
    """
    x, y = sorted(samples, key=len)
    if x is not samples[0]:
        alternative = {"less": "greater", "greater": "less"}.get(alternative, alternative)
    size, total, pooled = len(x), len(x) + len(y), np.concatenate([x, y])
    order = np.argsort(pooled, kind="stable")
    pooled = pooled.take(order)
    # True at the last of each run of equal values.
    is_last = np.diff(tied_ranks(pooled), append=np.inf) > 0

    def distance(taken: Any, steps: Any) -> Any:
        """The gap between the two distribution functions, times both sizes to make it whole."""
        gap = taken * total - steps * size
        return np.abs(gap) if alternative == "two.sided" else _towards(alternative, gap, -gap)

    largest = (distance(np.cumsum(order < size), np.arange(1, total + 1)) * is_last).max()
    statistic = largest / (size * len(y))
    is_exact = size * len(y) < 10_000 if exact is None else exact
    if not is_exact and replicates is None:
        if (pooled[1:] == pooled[:-1]).any():
            warn("There are ties, so the p-value is approximate.")
        return _asymptotic(statistic, size * len(y) / total, alternative)
    if total > _MOST_STEPS or total * (size if is_exact else replicates or 0) > _MOST_CELLS:
        raise observations.too_large(f"{size:,} and {len(y):,} values", "exact=False alone")

    def crosses(taken: np.ndarray, step: Any) -> Any:
        return is_last[step] & (distance(taken, step + 1) >= largest)

    if is_exact:
        observations.warn_if_unused("unless exact=False", simulate_p_value=bool(replicates))
        return statistic, _chance_of_crossing(crosses, size, total), "Exact"
    return statistic, _share_crossing(crosses, size, total, replicates or 0), "Monte-Carlo"


def _chance_of_crossing(crosses: Callable[..., Any], size: int, total: int) -> float:
    """Step by step, the share of the walks to each place that have crossed on their way."""
    taken, padded = np.arange(size + 1), np.zeros(size + 2)
    shares, with_one_fewer = padded[1:], padded[:-1]
    for block in spans(total, 1 + _CELLS_AT_ONCE // size):
        steps = np.arange(block.start, block.stop)[:, None]
        just_took = np.minimum(taken / (steps + 1), 1)
        for weight, crossed in zip(just_took, crosses(taken, steps), strict=True):
            shares += weight * (with_one_fewer - shares)
            shares[crossed] = 1
    return float(shares[-1])


def _share_crossing(crosses: Callable[..., Any], size: int, total: int, replicates: int) -> float:
    def walk(generator: np.random.Generator, count: int) -> np.ndarray:
        taken, crossed = np.zeros(count, np.int64), np.zeros(count, bool)
        for step in range(total):
            taken += generator.random(count) * (total - step) < size - taken
            crossed |= crosses(taken, step)
        return crossed

    return monte_carlo_p(walk, replicates)
