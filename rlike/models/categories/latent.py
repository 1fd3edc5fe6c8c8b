"""The distributions of the latent variable behind an ordered response."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import scipy

from rlike.fits.families.links import LINKS, Link

_Function = Callable[[np.ndarray], np.ndarray]
_LARGEST_EXPONENT = 300.0  # exp() of twice this does not overflow.


class Interval(NamedTuple):
    """log P(lower < latent < upper) on each row, with its derivatives by the two bounds."""

    log_probability: np.ndarray
    by_lower: np.ndarray
    by_upper: np.ndarray
    lower_lower: np.ndarray  # These three are minus the second derivatives.
    upper_upper: np.ndarray
    lower_upper: np.ndarray

    def mirrored(self) -> "Interval":
        """The same interval, for the latent variable with its sign reversed."""
        value, by_lower, by_upper, lower_lower, upper_upper, lower_upper = self
        return Interval(value, -by_upper, -by_lower, upper_upper, lower_lower, lower_upper)


class Latent(NamedTuple):
    """A latent distribution, in logarithms so that a row far out in a tail keeps its digits."""

    name: str
    link: Link
    log_cdf: _Function
    log_tail: _Function  # log(1 - cdf).
    log_density: _Function
    log_density_slope: _Function

    def __reduce__(self) -> tuple[Any, ...]:
        return _named, (self.name,)  # Lambdas cannot be pickled.

    def density(self, z: np.ndarray) -> np.ndarray:
        return np.exp(self.log_density(z))

    def log_probability(self, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
        """log P(lower < latent < upper), from the two tails on the side where they are smaller."""
        above = lower + upper > 0
        larger, smaller = np.empty((2, *above.shape))
        larger[above], smaller[above] = self.log_tail(lower[above]), self.log_tail(upper[above])
        below = ~above
        larger[below], smaller[below] = self.log_cdf(upper[below]), self.log_cdf(lower[below])
        return np.asarray(larger + np.log(-np.expm1(np.fmin(smaller - larger, 0))))

    def interval(self, cuts: np.ndarray, codes: np.ndarray, eta: np.ndarray) -> Interval:
        """`cuts` are the thresholds, with minus infinity before them and infinity after."""
        if self.name == "logistic":
            return _logistic_interval(cuts, codes, eta)
        bounds = np.array([cuts[:-1].take(codes), cuts[1:].take(codes)]) - eta
        if self.name == "cloglog":
            return _gumbel_interval(*bounds)
        if self.name == "loglog":
            return _gumbel_interval(*-bounds[::-1]).mirrored()
        log_probability, is_finite = self.log_probability(*bounds), np.isfinite(bounds)
        bounds[~is_finite] = 0
        low, high = np.where(is_finite, np.exp(self.log_density(bounds) - log_probability), 0)
        low_slope, high_slope = self.log_density_slope(bounds)
        curvatures = low * (low + low_slope), high * (high - high_slope), -low * high
        return Interval(log_probability, -low, high, *curvatures)


def _logistic_interval(cuts: np.ndarray, codes: np.ndarray, eta: np.ndarray) -> Interval:
    """Here P = F(upper) (1 - F(lower)) (1 - exp(lower - upper)), which is three times as quick.

    The last factor is the same for all rows of a class.
    """
    gaps = np.diff(cuts)
    gap_slopes = 1 / np.expm1(gaps)
    lower, upper = cuts[:-1].take(codes) - eta, cuts[1:].take(codes) - eta
    lower_odds, upper_odds = (np.exp(np.minimum(z, _LARGEST_EXPONENT)) for z in (lower, -upper))
    lower_tail, upper_cdf = 1 / (1 + lower_odds), 1 / (1 + upper_odds)
    lower_cdf, upper_tail = lower_odds * lower_tail, upper_odds * upper_cdf
    log_probability = np.log(lower_tail * upper_cdf * -np.expm1(-gaps).take(codes))
    log_probability -= np.maximum(np.maximum(lower, -upper) - _LARGEST_EXPONENT, 0)
    slopes = gap_slopes.take(codes)
    shared = slopes * (1 + slopes)
    curvatures = lower_cdf * lower_tail + shared, upper_cdf * upper_tail + shared, -shared
    return Interval(log_probability, -lower_cdf - slopes, upper_tail + slopes, *curvatures)


def _gumbel_interval(lower: np.ndarray, upper: np.ndarray) -> Interval:
    """Here P = exp(-a) (1 - exp(a - b)), with a = exp(lower) and b = exp(upper).

    Its upper tail is so thin that the general formulas would lose all their digits there.
    """
    a, b = np.exp(lower), _exp(upper)
    odds = 1 / np.expm1(b - a)
    low, high = a * (1 + odds), b * odds
    curvatures = low * (1 + a * odds), high * (b + high - 1), -low * high
    return Interval(np.log(-np.expm1(a - b)) - a, -low, high, *curvatures)


def _exp(z: np.ndarray) -> np.ndarray:
    return np.exp(np.minimum(z, _LARGEST_EXPONENT))


def _gumbel_log_cdf(z: np.ndarray) -> np.ndarray:
    # Below -40, the log cdf equals z to double precision.
    return np.where(z < -40, z, np.log(-np.expm1(-_exp(z))))


def _cauchy_log_cdf(z: np.ndarray) -> np.ndarray:
    return np.log(np.arctan2(1, -z) / np.pi)


class _LogLog(Link):
    """The mirror image of "cloglog". `glm` does not take it."""

    def __reduce__(self) -> Any:
        return "_LOGLOG"


_CLOGLOG = LINKS["cloglog"]
_LOGLOG = _LogLog(
    "loglog",
    lambda mu: -np.log(-np.log(mu)),
    lambda eta: np.exp(-_exp(-eta)),
    lambda eta: _CLOGLOG.slope(-eta),
)
LATENTS = {
    one.name: one
    for one in (
        Latent(
            "logistic",
            LINKS["logit"],
            lambda z: scipy.special.log_expit(z),
            lambda z: scipy.special.log_expit(-z),
            lambda z: 2 * scipy.special.log_expit(z) - z,
            lambda z: -np.tanh(z / 2),
        ),
        Latent(
            "probit",
            LINKS["probit"],
            lambda z: scipy.special.log_ndtr(z),
            lambda z: scipy.special.log_ndtr(-z),
            lambda z: -(z * z + math.log(2 * math.pi)) / 2,
            np.negative,
        ),
        Latent(
            "loglog",
            _LOGLOG,
            lambda z: -np.exp(-z),
            lambda z: _gumbel_log_cdf(-z),
            lambda z: -z - _exp(-z),
            lambda z: _exp(-z) - 1,
        ),
        Latent(
            "cloglog",
            _CLOGLOG,
            _gumbel_log_cdf,
            lambda z: -np.exp(z),
            lambda z: z - _exp(z),
            lambda z: 1 - _exp(z),
        ),
        Latent(
            "cauchit",
            LINKS["cauchit"],
            _cauchy_log_cdf,
            lambda z: _cauchy_log_cdf(-z),
            lambda z: -np.log(np.pi * (1 + z * z)),
            lambda z: -2 * z / (1 + z * z),
        ),
    )
}


def _named(name: str) -> Latent:
    return LATENTS[name]
