"""How each distribution is drawn from the stream: by R's method, or else by NumPy's."""

import math
from collections.abc import Callable
from itertools import accumulate
from typing import Any

import numpy as np

from rlike.distributions import families
from rlike.distributions.stream import BLOCK, Stream, as_uniform, draw_starts

# R inverts the distribution function of counts with smaller means than these, as its sources do:
# Kachitvichyanukul and Schmeiser (1988), and Ahrens and Dieter (1982).
_SMALL_BINOMIAL, _SMALL_POISSON = 30, 10
_LOG_TWO = math.log(2)
# The sums of log(2)^k / k!. Eleven terms come closer to 1 than any word of 32 bits does.
_THRESHOLDS = np.array(list(accumulate(_LOG_TWO**k / math.factorial(k) for k in range(1, 12))))


def _stretched(values: np.ndarray, centre: Any, scale: Any) -> np.ndarray:
    values *= scale
    values += centre
    return values


def uniform(stream: Stream, size: int, low: Any, high: Any) -> np.ndarray:
    return _stretched(stream.uniform(size), low, high - low)


def normal(stream: Stream, size: int, mean: Any, sd: Any) -> np.ndarray:
    return _stretched(stream.normal(size), mean, sd)


def lognormal(*given: Any) -> np.ndarray:
    return np.exp(normal(*given))


def logistic(stream: Stream, size: int, location: Any, scale: Any) -> np.ndarray:
    odds = stream.uniform(size)
    odds /= 1 - odds
    return _stretched(np.log(odds, out=odds), location, scale)


def exponential(stream: Stream, size: int, rate: Any) -> np.ndarray:
    """Knuth 3.4.1, Algorithm S. A word's leading zeros count halvings; the rest is a fraction.

    If the fraction is above log(2), the smallest of the next few words takes its place.
    """
    parts = [np.empty(0)]
    while size:
        uniform = as_uniform(stream.peek(min(2 * size, BLOCK) + len(_THRESHOLDS)))
        firsts = uniform[: -len(_THRESHOLDS)]
        powers = np.frexp(firsts - 2.0**-40)[1]  # A power of 2 counts as just below itself.
        fractions = np.ldexp(firsts, 1 - powers) - 1
        lengths = 1 + 2 * (fractions > _LOG_TWO).view(np.int8)
        for threshold in _THRESHOLDS[1:]:
            lengths += fractions > threshold
        starts = draw_starts(lengths)[:size]
        fractions, lengths = fractions.take(starts), lengths.take(starts)
        long = np.flatnonzero(lengths > 1)
        bounds = np.column_stack([starts[long] + 1, starts[long] + lengths[long]]).ravel()
        fractions[long] = np.minimum.reduceat(np.append(uniform, 1), bounds)[::2] * _LOG_TWO
        parts.append(fractions - powers.take(starts) * _LOG_TWO)
        stream.skip(starts[-1] + lengths[-1])
        size -= len(starts)
    return np.asarray(np.concatenate(parts) / rate)


def _inverted(uniform: np.ndarray, chance: Any, ratio: Callable[[int], Any]) -> np.ndarray:
    """Counts, from the chance of 0 and the ratio of each chance to the one before."""
    counts, total, count = np.zeros(len(uniform), np.int8), chance, 0
    while (beyond := uniform > total).any():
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
    return counts + (prob > 0.5) * (trials.astype(np.int64) - counts - counts)


def poisson(stream: Stream, size: int, mean: Any) -> np.ndarray:
    if np.any(mean >= _SMALL_POISSON):
        return stream.numpy.poisson(mean, size)
    return _inverted(stream.uniform(size), np.exp(-mean), lambda k: mean / k)


def gamma(stream: Stream, size: int, shape: Any, scale: Any) -> np.ndarray:
    return stream.numpy.gamma(shape, scale, size)


def chi_squared(stream: Stream, size: int, df: Any, ncp: Any) -> np.ndarray:
    if np.any(ncp):
        return stream.numpy.noncentral_chisquare(df, ncp, size)
    return gamma(stream, size, df / 2, 2)


def _mean_square(stream: Stream, size: int, df: Any, ncp: Any = 0) -> np.ndarray:
    df = np.minimum(df, families.INFINITE_DF)
    return chi_squared(stream, size, df, ncp) / df


def t(stream: Stream, size: int, df: Any, ncp: Any) -> np.ndarray:
    return (stream.numpy.standard_normal(size) + ncp) / np.sqrt(_mean_square(stream, size, df))


def f(stream: Stream, size: int, df1: Any, df2: Any, ncp: Any) -> np.ndarray:
    return _mean_square(stream, size, df1, ncp) / _mean_square(stream, size, df2)


def beta(stream: Stream, size: int, a: Any, b: Any, ncp: Any) -> np.ndarray:
    if np.any(ncp):
        return 1 / (1 + chi_squared(stream, size, 2 * b, 0) / chi_squared(stream, size, 2 * a, ncp))
    return stream.numpy.beta(a, b, size)
