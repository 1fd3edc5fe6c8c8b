"""Exponential draws by R's method: Knuth 3.4.1, Algorithm S.

A word's leading zeros count halvings, and the rest of it is a fraction. If that is above log(2),
the smallest of the next few words takes its place. A power of 2 counts as just below itself.
"""

import math
from bisect import bisect_left
from itertools import accumulate
from typing import Any

import numpy as np

from rlike.stats.random.stream import BLOCK, Stream, as_uniform, draw_starts

_LOG_TWO = math.log(2)
# The sums of log(2)^k / k!. Eleven terms come closer to 1 than any word of 32 bits does.
_THRESHOLDS = list(accumulate(_LOG_TWO**k / math.factorial(k) for k in range(1, 12)))
_MOST_WORDS = len(_THRESHOLDS) + 2  # In one draw.
_BITS_OF_ONE = 1023 << 52
_ONE_BY_ONE = 100  # Up to this many draws, a loop is quicker than arrays are.


def exponential(stream: Stream, size: int, rate: Any) -> np.ndarray:
    values, done = np.empty(size), 0
    while done < size:
        found = (_many if size - done > _ONE_BY_ONE else _few)(stream, size - done)
        values[done:][: len(found)], done = found, done + len(found)
    values /= rate
    return values


def _few(stream: Stream, size: int) -> list[float]:
    uniform = as_uniform(stream.peek(size * _MOST_WORDS)).tolist()
    values, place = [], 0
    for _ in range(size):
        power = math.frexp(math.nextafter(uniform[place], 0))[1]
        fraction, place = math.ldexp(uniform[place], 1 - power) - 1, place + 1
        if fraction > _LOG_TWO:
            end = place + 1 + bisect_left(_THRESHOLDS, fraction)
            fraction, place = min(uniform[place:end]) * _LOG_TWO, end
        values.append(fraction - power * _LOG_TWO)
    stream.skip(place)
    return values


def _many(stream: Stream, most: int) -> np.ndarray:
    """The draws that start within some words. Each word is one, unless a long draw uses it."""
    count = min(most, BLOCK)
    uniform = as_uniform(stream.peek(count + _MOST_WORDS))
    bits = uniform[:count].view(np.int64) - 1  # A double has its power above 52 bits of fraction.
    fractions = ((bits & 2**52 - 1) + (_BITS_OF_ONE + 1)).view(float) - 1
    starts, ends = _long_draws(fractions)
    stream.skip(max(count, ends.max(initial=0) + 1))
    is_start, least = np.ones(len(uniform), bool), uniform.take(ends)
    is_start[ends] = False
    rows, words = np.arange(len(starts)), starts + 1
    while len(rows):
        least[rows], is_start[words] = np.minimum(least.take(rows), uniform.take(words)), False
        more = np.flatnonzero(words + 1 < ends.take(rows))
        rows, words = rows.take(more), words.take(more) + 1
    fractions[starts] = least * _LOG_TWO
    fractions -= ((bits >> 52) - 1022).astype(np.int32) * _LOG_TWO
    return fractions.compress(is_start[:count])


def _long_draws(fractions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and last words of the draws that use several."""
    is_candidate = fractions > _LOG_TWO
    starts = np.flatnonzero(is_candidate)
    own, further = fractions.take(starts), np.ones(len(starts), np.int8)
    for threshold in _THRESHOLDS[: bisect_left(_THRESHOLDS, own.max(initial=0))]:
        further += (own > threshold).view(np.int8)
    ends = starts + further
    draws = draw_starts(is_candidate.cumsum(dtype=np.int32).take(ends, mode="clip"))
    return starts.take(draws), ends.take(draws)
