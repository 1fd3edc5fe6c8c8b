"""Exponential draws by R's method: Knuth 3.4.1, Algorithm S.

A word's leading zeros count halvings, and the rest of it is a fraction. If that is above log(2),
the smallest of the next few words takes its place. A power of 2 counts as just below itself.
"""

import math
from itertools import accumulate
from typing import Any

import numpy as np

from rlike.stats.random.stream import BLOCK, Stream, as_uniform, draw_starts

_LOG_TWO = math.log(2)
# The sums of log(2)^k / k!. Eleven terms come closer to 1 than any word of 32 bits does.
_THRESHOLDS = list(accumulate(_LOG_TWO**k / math.factorial(k) for k in range(1, 12)))
_MOST_WORDS = len(_THRESHOLDS) + 2  # The most words of the stream that one draw can use.


def exponential(stream: Stream, size: int, rate: Any) -> np.ndarray:
    values, done = np.empty(size), 0
    while done < size:
        found = _next_block(stream, min(size - done, BLOCK))
        values[done:][: len(found)], done = found, done + len(found)
    return np.asarray(values / rate)


def _next_block(stream: Stream, words: int) -> np.ndarray:
    """The draws that start within the next `words` words of the stream."""
    uniform = as_uniform(stream.peek(words + _MOST_WORDS))
    powers = np.frexp(uniform[:words] * (1 - 2.0**-53))[1]
    fractions = np.ldexp(uniform[:words], 1 - powers) - 1
    further = np.searchsorted(_THRESHOLDS, fractions)
    nexts = np.arange(1, words + 1) + further + (further > 0)
    starts = draw_starts(nexts)
    stream.skip(end := nexts[starts[-1]])
    uniform[starts] = 1  # The first word of a draw is not among those that it compares.
    least = np.minimum.reduceat(uniform[:end], starts)
    fractions = np.where(further[starts] > 0, least * _LOG_TWO, fractions[starts])
    return np.asarray(fractions - powers[starts] * _LOG_TWO)
