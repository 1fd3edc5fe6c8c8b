"""The gamma and beta integrals, on which most families rest, and their logs where they underflow.

Densities follow Loader (2000), who cancels the large terms of Stirling's formula by algebra.
SciPy's Poisson and gamma densities do not, and keep only six digits at a mean of 1e9.
"""

import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy

from rlike.stats.distributions.distribution import patched

_STIRLING = (1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12)  # DLMF 5.11.1.
_FIRST_EXACT = 15  # From here on, the next term of that series is lost in rounding.
_DEPTH = 60  # The depth of the continued fractions, enough from four standard deviations out.


def stirling_error(n: Any) -> Any:
    """log(n!) less Stirling's approximation to it."""

    def directly(n: Any) -> Any:
        return scipy.special.gammaln(n + 1) - (n + 0.5) * np.log(n) + n - math.log(2 * math.pi) / 2

    series, square = 0.0, n * n
    for coefficient in _STIRLING:
        series = series / square + coefficient
    return patched(series / n, n < _FIRST_EXACT, directly, n)


def _log_peak(count: Any) -> Any:
    """`log_poisson` at a mean that equals the count."""
    return -stirling_error(count) - np.log(2 * math.pi * count) / 2


def log_poisson(count: Any, mean: Any) -> Any:
    """log(mean^count exp(-mean) / count!), for any count that is not negative."""

    def directly(count: Any, mean: Any) -> Any:
        powers = scipy.special.xlogy(count, np.minimum(mean, sys.float_info.max))
        return powers - mean - scipy.special.gammaln(count + 1)

    excess = mean - count
    log_ratio = np.copysign(np.log1p(abs(excess) / np.minimum(mean, count)), excess)
    logs = count * log_ratio - excess + _log_peak(count)
    # The logs are not finite where the count or the mean is 0, or nearly so.
    return patched(logs, ~np.isfinite(logs), directly, count, mean)


def log_binomial(successes: Any, failures: Any, chance: Any, rest: Any) -> Any:
    """The log of a binomial probability, as that of two Poisson counts given their total.

    `rest` is 1 - chance, which is passed separately to keep its digits.
    """
    total = successes + failures
    both = log_poisson(successes, total * chance) + log_poisson(failures, total * rest)
    return both - patched(0.0, total > 0, _log_peak, total)


def log_beta_kernel(x: Any, rest: Any, a: Any, b: Any) -> Any:
    """log(x^a (1 - x)^b / B(a, b))."""
    return log_binomial(a, b, x, rest) + np.log(a / (a + b) * b)


def _fraction(numerator: Callable[[int], Any], denominator: Callable[[int], Any]) -> Any:
    """b0 + a1 / (b1 + a2 / (b2 + ...)), from the inside out."""
    value = denominator(_DEPTH)
    for level in range(_DEPTH, 0, -1):
        value = denominator(level - 1) + numerator(level) / value
    return value


def _lower_fraction(a: Any, x: Any, rest: Any, bx: Any) -> Any:
    """DLMF 8.17.22, two levels at a time, so that no digits cancel where x is near 1.

    As x goes to 0 with b x fixed, it becomes the continued fraction of the gamma integral.
    """

    def even(m: int) -> Any:
        return m * (bx - m * x) / (a + 2 * m - 1) if m else 0

    return _fraction(
        lambda m: even(m) * (a + m - 1) / (a + 2 * m - 1) * (bx + (a + m - 1) * x),
        lambda m: m + even(m) + (a + m) / (a + 2 * m + 1) * (a * rest - bx + 1 + m * (1 + rest)),
    )


def far_gamma_tail(x: Any, upper: bool, shape: Any) -> Any:
    """The log of a small tail. The upper one is Legendre's continued fraction."""
    if upper:
        fraction = _fraction(lambda k: k * (shape - k), lambda k: x + 2 * k + 1 - shape)
    else:
        fraction = _lower_fraction(shape, 0, 1, x)
    return log_poisson(shape, x) - np.log(fraction / shape)


def gamma_tail(x: Any, upper: bool, shape: Any) -> Any:
    def lower(x: Any, shape: Any) -> Any:
        logs = far_gamma_tail(x, False, shape)
        return -np.expm1(logs) if upper else np.exp(logs)

    tail = (scipy.special.gammaincc if upper else scipy.special.gammainc)(shape, x)
    return patched(tail, _beyond_scipy(x, shape), lower, x, shape)


def _beyond_scipy(x: Any, shape: Any) -> Any:
    """Whether SciPy's tail is inaccurate here, because it stops summing a series too soon."""
    return (shape > 1e5) & (x < shape - 4 * np.sqrt(shape))


def gamma_inverse(p: Any, upper: bool, shape: Any) -> Any:
    x = (scipy.special.gammainccinv if upper else scipy.special.gammaincinv)(shape, p)
    return patched(x, _beyond_scipy(x, shape), lambda: np.nan)


def far_beta_tail(x: Any, rest: Any, upper: bool, a: Any, b: Any) -> Any:
    """The log of a small tail."""
    if upper:
        return far_beta_tail(rest, x, False, b, a)
    return log_beta_kernel(x, rest, a, b) - np.log(_lower_fraction(a, x, rest, b * x))


def beta_tail(x: Any, rest: Any, upper: bool, a: Any, b: Any) -> Any:
    if upper:
        return beta_tail(rest, x, False, b, a)
    # Where x is this close to 1, it has lost three digits of `rest`, so betaincc is given `rest`
    # itself. Elsewhere betainc is quicker.
    close = rest < 1e-3
    tail = scipy.special.betainc(a, b, patched(x, close, lambda: 1.0))
    return patched(tail, close, scipy.special.betaincc, b, a, rest)
