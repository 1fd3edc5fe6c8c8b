"""How each distribution is drawn from the stream: by R's method, or else by NumPy's."""

import math
from bisect import bisect_left
from collections.abc import Callable
from itertools import accumulate
from typing import Any

import numpy as np

from rlike.distributions import families
from rlike.distributions.incomplete import some
from rlike.distributions.stream import BLOCK, Stream, as_uniform, draw_starts

# R inverts the distribution function of counts with smaller means than these, as its sources do:
# Kachitvichyanukul and Schmeiser (1988), and Ahrens and Dieter (1982).
_SMALL_BINOMIAL, _SMALL_POISSON = 30, 10
_LOG_TWO = math.log(2)
# The sums of log(2)^k / k!. Eleven terms come closer to 1 than any word of 32 bits does.
_THRESHOLDS = list(accumulate(_LOG_TWO**k / math.factorial(k) for k in range(1, 12)))
_NUDGE = 2.0**-40  # With it, a power of 2 counts as just below itself.
_ONE_BY_ONE = 100  # Below this many draws, a loop is quicker than arrays are.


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
    values, done = np.empty(size), 0
    while done < size:
        draw = _exponentials if size - done > _ONE_BY_ONE else _few_exponentials
        found = draw(stream, size - done)
        values[done:][: len(found)], done = found, done + len(found)
    values /= rate
    return values


def _few_exponentials(stream: Stream, size: int) -> Any:
    uniform = as_uniform(stream.peek(size * (len(_THRESHOLDS) + 1))).tolist()
    values, place = [], 0
    for _ in range(size):
        power = math.frexp(uniform[place] - _NUDGE)[1]
        fraction, place = math.ldexp(uniform[place], 1 - power) - 1, place + 1
        if fraction > _LOG_TWO:
            end = place + 1 + bisect_left(_THRESHOLDS, fraction)
            fraction, place = min(uniform[place:end]) * _LOG_TWO, end
        values.append(fraction - power * _LOG_TWO)
    stream.skip(place)
    return values


def _exponentials(stream: Stream, most: int) -> np.ndarray:
    """Only the draws of several words are followed one from another. Each other word is a draw."""
    count = min(most, BLOCK)
    uniform = as_uniform(stream.peek(count + len(_THRESHOLDS) + 1))
    halves, powers = np.frexp(uniform[:count] - _NUDGE)
    fractions = 2 * halves + (np.ldexp(_NUDGE, 1 - powers) - 1)
    long = np.flatnonzero(fractions > _LOG_TWO)
    own, further = fractions.take(long), np.ones(len(long), np.int8)
    for threshold in _THRESHOLDS:
        further += own > threshold
    overlapped = np.ones(len(long), np.int8)
    for step in range(1, further.max(initial=0) + 1):
        overlapped[:-step] += long[step:] - long[:-step] <= further[:-step]
    starts = draw_starts(overlapped)
    long, further = long.take(starts), further.take(starts)
    is_first, end = np.ones(len(uniform), bool), count
    fractions[long], rows = 1, long
    for step in range(1, further.max(initial=0) + 1):
        rows, further = rows[further >= step], further[further >= step]
        is_first[rows + step], end = False, max(end, rows[-1] + step + 1)
        fractions[rows] = np.minimum(fractions[rows], uniform[rows + step] * _LOG_TWO)
    stream.skip(end)
    return np.asarray((fractions - powers * _LOG_TWO).compress(is_first[:count]))


def _inverted(uniform: np.ndarray, chance: Any, ratio: Callable[[int], Any]) -> np.ndarray:
    """Counts, from the chance of 0 and the ratio of each chance to the one before."""
    counts, total, count = np.zeros(len(uniform), np.int8), chance, 0
    while some(beyond := uniform > total):
        counts += beyond
        count += 1
        chance = chance * ratio(count)
        total = total + chance
    return counts


def binomial(stream: Stream, size: int, trials: Any, prob: Any) -> np.ndarray:
    if not some(trials != 1):  # One comparison settles each.
        uniform = stream.uniform(size)
        return np.asarray((uniform > np.maximum(prob, 1 - prob)) != (prob > 0.5))
    rarer = np.minimum(prob, 1 - prob)
    if some(trials * rarer >= _SMALL_BINOMIAL):
        return stream.numpy.binomial(trials.astype(np.int64), prob, size)
    odds, none = rarer / (1 - rarer), np.exp(trials * np.log1p(-rarer))
    counts = _inverted(stream.uniform(size), none, lambda k: odds * ((trials + 1) / k - 1))
    return counts + (prob > 0.5) * (trials.astype(np.int64) - counts - counts)


def poisson(stream: Stream, size: int, mean: Any) -> np.ndarray:
    if some(mean >= _SMALL_POISSON):
        return stream.numpy.poisson(mean, size)
    return _inverted(stream.uniform(size), np.exp(-mean), lambda k: mean / k)


def gamma(stream: Stream, size: int, shape: Any, scale: Any) -> np.ndarray:
    return stream.numpy.gamma(shape, scale, size)


def chi_squared(stream: Stream, size: int, df: Any, ncp: Any) -> np.ndarray:
    if some(ncp):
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
    if some(ncp):
        return 1 / (1 + chi_squared(stream, size, 2 * b, 0) / chi_squared(stream, size, 2 * a, ncp))
    return stream.numpy.beta(a, b, size)
