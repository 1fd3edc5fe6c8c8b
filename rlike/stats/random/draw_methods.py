"""How each distribution is drawn from the stream: by R's method, or else by NumPy's."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rlike.errors import ArgumentError
from rlike.stats.distributions import catalogue
from rlike.stats.distributions.counts import HYPERGEOMETRIC
from rlike.stats.random.stream import Stream

# R inverts the distribution function of counts with smaller means than these, as its sources do:
# Kachitvichyanukul and Schmeiser (1988 and 1985), and Ahrens and Dieter (1982).
_SMALL_BINOMIAL, _SMALL_HYPERGEOMETRIC, _SMALL_POISSON = 30, 10, 10


def uniform(stream: Stream, size: int, low: Any, high: Any) -> np.ndarray:
    return low + (high - low) * stream.uniform(size)


def normal(stream: Stream, size: int, mean: Any, sd: Any) -> np.ndarray:
    return mean + sd * stream.normal(size)


def lognormal(*given: Any) -> np.ndarray:
    return np.exp(normal(*given))


def logistic(stream: Stream, size: int, location: Any, scale: Any) -> np.ndarray:
    uniform = stream.uniform(size)
    return location + scale * np.log(uniform / (1 - uniform))


def weibull(stream: Stream, size: int, shape: Any, scale: Any) -> np.ndarray:
    return scale * (-np.log(stream.uniform(size))) ** (1 / shape)


def _inverted(uniform: np.ndarray, chance: Any, ratio: Callable[[int], Any]) -> np.ndarray:
    """Counts, from the chance of 0 and the ratio of each chance to the one before."""
    counts, total, count = np.zeros(len(uniform), np.int8), chance, 0
    while np.any(beyond := uniform > total):
        counts += beyond
        count += 1
        chance = chance * ratio(count)
        total = total + chance
    return counts


def binomial(stream: Stream, size: int, trials: Any, prob: Any) -> np.ndarray:
    rarer = np.minimum(prob, 1 - prob)
    if np.any(trials * rarer >= _SMALL_BINOMIAL):
        return stream.numpy.binomial(trials.astype(np.int64), prob, size)
    odds, none = rarer / (1 - rarer), np.exp(trials * np.log1p(-rarer))
    counts = _inverted(stream.uniform(size), none, lambda k: odds * ((trials + 1) / k - 1))
    return np.where(prob > 0.5, trials - counts, counts)


def poisson(stream: Stream, size: int, mean: Any) -> np.ndarray:
    if np.any(mean >= _SMALL_POISSON):
        return stream.numpy.poisson(mean, size)
    return _inverted(stream.uniform(size), np.exp(-mean), lambda k: mean / k)


def hypergeometric(stream: Stream, size: int, m: Any, n: Any, k: Any) -> np.ndarray:
    """Hypergeometric draws.

    Inversion counts the rarer colour, among the balls drawn or those left, whichever are fewer.
    """
    rare, common, taken = np.minimum(m, n), np.maximum(m, n), np.minimum(k, m + n - k)
    if np.any((taken + 1) * (rare + 1) / (m + n + 2) >= _SMALL_HYPERGEOMETRIC):
        if np.any(common >= 10**9):  # NumPy's limit.
            raise ArgumentError("m and n must be below 1,000,000,000. Draw with rbinom().")
        m, n, k = (one.astype(np.int64) for one in (m, n, k))
        return stream.numpy.hypergeometric(m, n, k, size)
    counts = _inverted(
        stream.uniform(size),
        HYPERGEOMETRIC.density(np.float64(0), rare, common, taken),
        lambda x: (rare - x + 1) * (taken - x + 1) / (x * (common - taken + x)),
    )
    drawn = np.where(2 * k >= m + n, rare - counts, counts)
    return np.where(m > n, k - drawn, drawn)


def negative_binomial_by_mean(stream: Stream, size: int, shape: Any, mu: Any) -> np.ndarray:
    shape = np.minimum(shape, catalogue.INFINITE_DF)
    means = gamma(stream, size, shape, mu / shape)
    if np.any(means > 2**53):
        raise ArgumentError("The mean of the draws is too large to count to.")
    return stream.numpy.poisson(means)


def negative_binomial(stream: Stream, size: int, shape: Any, prob: Any) -> np.ndarray:
    return negative_binomial_by_mean(stream, size, shape, shape * (1 - prob) / prob)


def geometric(stream: Stream, size: int, prob: Any) -> np.ndarray:
    return negative_binomial(stream, size, 1, prob)


def gamma(stream: Stream, size: int, shape: Any, scale: Any) -> np.ndarray:
    return stream.numpy.gamma(shape, scale, size)


def chi_squared(stream: Stream, size: int, df: Any, ncp: Any) -> np.ndarray:
    if np.any(ncp):
        return stream.numpy.noncentral_chisquare(df, ncp, size)
    return gamma(stream, size, df / 2, 2)


def _mean_square(stream: Stream, size: int, df: Any, ncp: Any = 0) -> np.ndarray:
    df = np.minimum(df, catalogue.INFINITE_DF)
    return chi_squared(stream, size, df, ncp) / df


def t(stream: Stream, size: int, df: Any, ncp: Any) -> np.ndarray:
    return (stream.numpy.standard_normal(size) + ncp) / np.sqrt(_mean_square(stream, size, df))


def f(stream: Stream, size: int, df1: Any, df2: Any, ncp: Any) -> np.ndarray:
    return _mean_square(stream, size, df1, ncp) / _mean_square(stream, size, df2)


def beta(stream: Stream, size: int, a: Any, b: Any, ncp: Any) -> np.ndarray:
    if np.any(ncp):
        return 1 / (1 + chi_squared(stream, size, 2 * b, 0) / chi_squared(stream, size, 2 * a, ncp))
    return stream.numpy.beta(a, b, size)
