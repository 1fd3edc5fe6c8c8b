"""The loss of each row, which is minus its log-likelihood given η, and its derivatives by η.

Gamma, inverse Gaussian and normal responses have a dispersion, and the negative binomial has
1 / theta. The log of either is the `spread`, which is estimated with the other parameters.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy

from rlike.fits.families import distributions
from rlike.fits.families.distributions import Observed
from rlike.fits.families.family import Family

# The step of central differences by the spread. It gives the first two derivatives to eight digits.
SPREAD_STEP = 2e-4
_Three = tuple[Any, Any, Any]


def _cauchit_bends(eta: np.ndarray, *_: np.ndarray) -> _Three:
    share = 1 / (1 + eta**2)
    return -2 * eta * share, 2 * (eta**2 - 1) * share**2, 4 * eta * (3 - eta**2) * share**3


def _cloglog_bends(eta: np.ndarray, *_: np.ndarray) -> _Three:
    rate = np.exp(np.minimum(eta, 4))  # Beyond η = 4 the mean is 1 to sixteen digits.
    return 1 - rate, -rate, -rate


def _power_bends(power: float) -> Callable[..., _Three]:
    """The entry of `LINK_BENDS` for a link whose mean is η ** power."""
    return lambda eta, *_: ((power - 1) / eta, (1 - power) / eta**2, 2 * (power - 1) / eta**3)


# The first three derivatives of log |dμ/dη|, from η, μ and dμ/dη.
LINK_BENDS: dict[str, Callable[..., _Three]] = {
    "logit": lambda _, mu, slope: (1 - 2 * mu, -2 * slope, 2 * slope * (2 * mu - 1)),
    "probit": lambda eta, *_: (-eta, -1, 0),
    "cloglog": _cloglog_bends,
    "cauchit": _cauchit_bends,
    "log": lambda *_: (1, 0, 0),
    "identity": lambda *_: (0, 0, 0),
    "sqrt": _power_bends(2),
    "inverse": _power_bends(-1),
    "1/mu^2": _power_bends(-0.5),
}


def _variance_slopes(family: Family, mu: np.ndarray) -> _Three:
    """The first three derivatives of the variance function."""
    match family.distribution:
        case distributions.Binomial():
            return 1 - 2 * mu, -2, 0
        case distributions.NegativeBinomial(theta):
            return 1 + 2 * mu / theta, 2 / theta, 0
        case distributions.Poisson():
            return 1, 0, 0
        case distributions.InverseGaussian():
            return 3 * mu**2, 6 * mu, 6
        case distributions.Gamma():
            return 2 * mu, 2, 0
    return 0, 0, 0


@dataclass(frozen=True, eq=False)
class Response:
    family: Family
    observed: Observed
    estimates_theta: bool = False

    @cached_property
    def has_dispersion(self) -> bool:
        return not self.family.distribution.reaches_bounds

    @cached_property
    def has_spread(self) -> bool:
        return self.has_dispersion or self.estimates_theta

    @cached_property
    def is_natural(self) -> bool:
        """Whether the link is canonical, so that the loss's curvature does not depend on y."""
        return self.family.link == self.family.distribution.natural_link

    @cached_property
    def uses_expected_weights(self) -> bool:
        """Whether Laplace's determinant uses the expected weights instead of the observed ones.

        lme4's does. Binomial and Poisson fits follow it, so as to give its numbers.
        """
        return type(self.family.distribution) in (distributions.Binomial, distributions.Poisson)

    def family_at(self, spread: float) -> Family:
        if not self.estimates_theta:
            return self.family
        return replace(self.family, distribution=distributions.NegativeBinomial(math.exp(-spread)))

    def weights_at(self, spread: float) -> Any:
        """The prior weights over the dispersion, or None if all are 1."""
        weights = self.observed.weights
        if not self.has_dispersion:
            return weights
        return math.exp(-spread) * (1 if weights is None else weights)

    @cached_property
    def size(self) -> float:
        """The number of observations behind a dispersion.

        As in R, the weights of a normal response are precisions, and others are frequencies.
        """
        weights = self.observed.weights
        if weights is None:
            return len(self.observed.y)
        is_normal = isinstance(self.family.distribution, distributions.Gaussian)
        return float(np.count_nonzero(weights) if is_normal else weights.sum())

    def spread_loss(self, spread: float) -> float:
        """The part of the loss that depends on the spread alone."""
        if self.estimates_theta:
            (counts, frequencies), theta = self._frequencies, math.exp(-spread)
            errors = _stirling_error(theta) - _stirling_error(theta + counts)
            return float(frequencies @ (np.log1p(counts / theta) / 2 + errors))
        if type(self.family.distribution) is distributions.Gamma:
            return self.size * (spread / 2 + float(_stirling_error(math.exp(-spread))))
        return self.size * spread / 2 if self.has_dispersion else 0.0

    @cached_property
    def _frequencies(self) -> tuple[np.ndarray, np.ndarray]:
        counts, codes = np.unique(self.observed.y, return_inverse=True)
        return counts, np.bincount(codes, self.observed.weights)

    @cached_property
    def mean(self) -> float:
        y, weights = self.observed[:2]
        return float(y.mean() if weights is None else y @ weights / weights.sum())

    @cached_property
    def null_spread(self) -> float:
        """The starting spread: the log dispersion about the overall mean, or 0 without one."""
        if not self.has_dispersion:
            return 0.0
        means = np.full(len(self.observed.y), self.mean)
        return float(np.log(self.family.distribution.deviance(self.observed, means) / self.size))

    def constant_loss(self) -> float:
        """The part of the loss that depends on no parameter."""
        distribution = self.family.distribution
        if self.estimates_theta:
            distribution = distributions.Poisson()
        terms = distribution.likelihood_terms(
            self.observed, self.observed.y.clip(1e-300, 1 - 1e-16)
        )
        if not self.has_dispersion:
            return -terms
        shares = {distributions.Gaussian: -0.5, distributions.InverseGaussian: 1.5}
        return self.size * math.log(2 * math.pi) / 2 + shares.get(type(distribution), 1) * terms


def _stirling_error(x: Any) -> Any:
    """log Γ(x) less Stirling's formula. For large x, the series avoids the cancellation."""
    square = np.maximum(x, 30.0) ** -2
    series = (1 / 12 - square * (1 / 360 - square * (1 / 1260 - square / 1680))) / x
    plain = scipy.special.gammaln(x) - (x - 0.5) * np.log(x) + x - math.log(2 * math.pi) / 2
    return np.where(x < 30, plain, series)


class Curvatures(NamedTuple):
    """The higher derivatives of each row's loss, and the weights in Laplace's determinant."""

    third: np.ndarray
    weights: np.ndarray
    weight_slopes: np.ndarray
    weight_bends: np.ndarray


class RowLosses:
    """At one η, `slopes` and `observed` are the first two derivatives of each row's loss."""

    def __init__(self, response: Response, eta: np.ndarray, spread: float) -> None:
        self.response, self.eta, self.spread = response, eta, spread
        self.family = family = response.family_at(spread)
        self.prior = prior = response.weights_at(spread)
        self.mu = mu = family.link_record.inverse(eta)
        self.slopes, variances = mu - response.observed.y, family.distribution.variance(mu)
        if response.is_natural:
            if prior is not None:
                self.slopes *= prior
                variances = variances * prior
            self.expected = self.observed = variances
            return
        # The slope is (μ - y) g, where g is the prior weight times dμ/dη over the variance.
        self._mean_slopes = slope = family.link_record.slope(eta)
        self._bends = LINK_BENDS[family.link](eta, mu, slope)
        self._ratios = slope / variances
        self._variance_slopes = _variance_slopes(family, mu)
        self._growth = self._bends[0] - self._ratios * self._variance_slopes[0]  # d(log g)/dη.
        factors = self._ratios if prior is None else self._ratios * prior
        self.slopes *= factors
        self.expected = factors * slope
        self.observed = self.expected + self.slopes * self._growth

    @property
    def outside(self) -> np.ndarray:
        """The rows whose means are not in the family's range."""
        distribution, lowest = self.family.distribution, self.family.link_record.lowest
        return ~(
            (distribution.lowest < self.mu) & (self.mu < distribution.highest) & (lowest < self.eta)
        )

    @property
    def is_valid(self) -> bool:
        return self.response.is_natural or not self.outside.any()

    @cached_property
    def total(self) -> float:
        """The sum of the losses, less the parts free of η. It is NaN if a mean is out of range."""
        deviance = self.family.deviance(self.response.observed, self.eta, self.mu)
        return deviance / 2 * (math.exp(-self.spread) if self.response.has_dispersion else 1)

    @property
    def each(self) -> np.ndarray:
        losses = self.family.distribution.deviances(self.response.observed.y, self.mu) / 2
        return losses if self.prior is None else losses * self.prior

    @property
    def weights(self) -> np.ndarray:
        return self.expected if self.response.uses_expected_weights else self.observed

    def curvatures(self) -> Curvatures:
        expected, slopes = self.expected, self.slopes
        if self.response.is_natural:
            first, second, _ = _variance_slopes(self.family, self.mu)
            third = expected * first
            bends = third * first + second * self.family.distribution.variance(self.mu) * expected
            return Curvatures(third, expected, third, bends)
        (r1, r2, r3), (v1, v2, v3) = self._bends, self._variance_slopes
        ratios, slope = self._ratios, self._mean_slopes
        # a1, a2 and a3 are the derivatives of log g. g2 and g3 are those of g, divided by g.
        a1 = self._growth
        a2 = r2 - ratios * (a1 * v1 + v2 * slope)
        g2 = a1 * a1 + a2
        third = expected * (r1 + 2 * a1) + slopes * g2
        growth = r1 + a1  # The derivative of the log of the expected weights.
        bends = expected * (growth * growth + r2 + a2)
        if self.response.uses_expected_weights:
            return Curvatures(third, expected, expected * growth, bends)
        a3 = r3 - ratios * (g2 * v1 + slope * (v2 * (2 * a1 + r1) + v3 * slope))
        g3 = a1 * (g2 + 2 * a2) + a3
        fourth = bends + expected * (r1 * a1 + 2 * g2) + slopes * g3
        return Curvatures(third, self.observed, third, fourth)

    @cached_property
    def _neighbours(self) -> list["RowLosses"]:
        steps = (-SPREAD_STEP, SPREAD_STEP)
        return [RowLosses(self.response, self.eta, self.spread + step) for step in steps]

    def by_spread(self, read: Callable[["RowLosses"], Any]) -> tuple[Any, Any]:
        """The first and second derivatives of `read(self)` by the spread."""
        below, above = map(read, self._neighbours)
        return (above - below) / (2 * SPREAD_STEP), (
            above + below - 2 * read(self)
        ) / SPREAD_STEP**2
