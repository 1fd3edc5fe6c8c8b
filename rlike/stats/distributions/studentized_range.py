"""The distribution of the studentized range: the range of normal values over an estimate of sigma.

Each tail is a double integral of positive terms, summed in logarithms, so a tiny tail keeps its
digits. Both integrands are smooth and fall away quickly, so the trapezoid rule converges
geometrically. SciPy takes milliseconds for each value, and a table can have thousands.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import scipy

from rlike.stats.distributions.averaging import over_sigma
from rlike.stats.distributions.tails import log_complement, t_quantile

# Above these df, R takes sigma as known, which shows in the fifth digit of Tukey's intervals. In R,
# ptukey(3.5, 5, c(25000, 25001, Inf)) gives 0.90363, 0.90366 and 0.90366.
_KNOWN_SIGMA = 25_000
# Two pairs of values are both w apart about exp(-w^2 / 12) times as often as one pair is, which is
# negligible from w = 24 on. Up to that width, the inner integral is interpolated piece by piece.
_WIDEST, _PIECES, _DEGREE = 24, 64, 11


def _log_range_tail(widths: np.ndarray, means: int, groups: int, upper: bool) -> np.ndarray:
    """The log of a tail when sigma is known, as an integral over the highest of the values."""
    # The step follows the spread of the highest of n values. That is about 1 / sqrt(2 log n), or 1
    # / sqrt(n) when the values are close together.
    step = 0.25 / math.sqrt(math.log(means) + 1) if upper else 0.5 / math.sqrt(means + 1)
    highest = np.arange(-9, 9, step) + (widths[:, None] / 2 if upper else 0)
    log_below = scipy.special.log_ndtr(highest)
    log_within = log_complement(scipy.special.log_ndtr(highest - widths[:, None]) - log_below)
    all_within = (means - 1) * log_within
    terms = (means - 1) * log_below + (log_complement(all_within) if upper else all_within)
    one = scipy.special.logsumexp(terms - highest**2 / 2, axis=-1)
    one += math.log(means * step / math.sqrt(2 * math.pi))
    return log_complement(groups * log_complement(one.clip(max=0))) if upper else groups * one


def _log_outline(widths: np.ndarray, means: int, groups: int, upper: bool) -> Any:
    """The log of the tail if it came from separate pairs. The true tail is a smooth multiple."""
    if upper:
        return scipy.special.log_ndtr(-widths / math.sqrt(2))
    return groups * (means - 1) * np.log(scipy.special.erf(widths / 2))


@lru_cache(maxsize=64)
def _polynomials(*shape: Any) -> np.ndarray:
    """Piecewise polynomials for the log tail less `_log_outline`.

    Each piece has a column of coefficients, with the highest power first.
    """
    nodes = np.polynomial.chebyshev.chebpts1(_DEGREE + 1)
    widths = ((np.arange(_PIECES) + (nodes[:, None] + 1) / 2) * (_WIDEST / _PIECES)).ravel()
    multiples = _log_range_tail(widths, *shape) - _log_outline(widths, *shape)
    return np.linalg.solve(np.vander(nodes), multiples.reshape(-1, _PIECES))


def _interpolated_tail(widths: np.ndarray, *shape: Any) -> np.ndarray:
    places = np.fmin(widths * (_PIECES / _WIDEST), _PIECES - 0.5)
    pieces = places.astype(np.intp)
    within, total = 2 * (places - pieces) - 1, np.zeros(widths.shape)
    for coefficients in _polynomials(*shape):
        total *= within
        total += coefficients.take(pieces)
    return np.asarray(total + _log_outline(widths, *shape))


def _log_tail(ranges: np.ndarray, means: int, df: float, groups: int, upper: bool) -> np.ndarray:
    """The tail with sigma known, averaged over the log of its estimate."""
    if df > _KNOWN_SIGMA:
        return _interpolated_tail(ranges, means, groups, upper)
    # The log of the range has a spread of about 1 / (2 log n), and less in its lower tail.
    count = means * groups
    steepness = math.hypot(4 * math.log(count), 0 if upper else math.sqrt(2 * count))

    def log_given(s: np.ndarray, ranges: np.ndarray) -> np.ndarray:
        return _interpolated_tail(ranges * s, means, groups, upper)

    return np.asarray(over_sigma(log_given, df, steepness, ranges))


def _for_each_shape(function: Callable[..., np.ndarray]) -> Callable[..., np.ndarray]:
    """Extend a function that takes one set of parameters to columns of parameters."""

    def apply(x: Any, upper: bool, *parameters: Any) -> np.ndarray:
        if not any(map(np.ndim, parameters)):
            x = np.asarray(x, dtype=float)
            return function(x.ravel(), upper, *map(float, parameters)).reshape(x.shape)
        shape = np.broadcast(x, *parameters).shape
        x, *columns = map(np.ravel, np.broadcast_arrays(x, *parameters))
        values = np.full(len(x), np.nan)  # Rows with a NaN parameter stay NaN.
        for own, rows in pd.Series(x).groupby(columns).indices.items():
            values[rows] = apply(x[rows], upper, *own)
        return values.reshape(shape)

    return apply


@_for_each_shape
@np.errstate(all="ignore")
def log_tail(ranges: np.ndarray, upper: bool, means: int, df: float, groups: int) -> np.ndarray:
    """The log of a tail of the largest of `groups` ranges, each among `means` values."""
    logs = np.where((ranges > 0) == upper, -np.inf, 0.0)
    logs[np.isnan(ranges) | (not df > 0)] = np.nan
    if (inside := (ranges > 0) & (ranges < np.inf) & (df > 0)).any():
        logs[inside] = _log_tail(ranges[inside], means, df, groups, upper).clip(max=0)
    return logs


def upper_tail(ranges: Any, means: int, df: Any) -> np.ndarray:
    """The chance of a larger range. `df` is one number, or one for each range."""
    return np.asarray(np.exp(log_tail(ranges, True, means, df, 1)))


@_for_each_shape
def inverse(tails: np.ndarray, upper: bool, means: int, df: float, groups: int) -> np.ndarray:
    """The ranges that have these tails, by Newton's steps on the log of the range.

    A log tail is concave in the log of the range, so the steps cannot stray. They start from
    Bonferroni's bound.
    """
    logs, share = np.log(tails), tails.clip(1e-100) / (groups * means * (means - 1))
    ranges = -math.sqrt(2) * t_quantile(share, df) if upper else np.ones(len(logs))
    nudge = 1e-6
    for _ in range(100):
        here, beside = log_tail([ranges, ranges * math.exp(nudge)], upper, means, df, groups)
        steps = (logs - here) * nudge / (beside - here)
        ranges = ranges * np.exp(steps)
        if not (np.abs(steps) > 1e-8).any():  # The error that is left is the step times the nudge.
            break
    return np.asarray(ranges)


def quantile(level: float, means: int, df: Any) -> Any:
    """The range that has `level` below it. `df` is one number, or an array."""
    return inverse(min(level, 1 - level), level > 0.5, means, df, 1)[()]
