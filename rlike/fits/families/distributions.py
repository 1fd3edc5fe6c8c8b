"""What a family knows of its response: the variance, the deviance and the likelihood."""

import math
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from rlike.numerics.statistics import log_or_minus_infinity


class Observed(NamedTuple):
    """The response on some rows. For counts of successes, it is their proportion."""

    y: np.ndarray
    weights: np.ndarray | None  # The prior weights, times the trials.
    trials: np.ndarray | None  # Unless the response has two columns, the prior weights.
    offset: np.ndarray | None
    is_binary: bool
    eta_start: np.ndarray | None = None  # From the user's etastart or mustart.

    def part(self, rows: slice) -> "Observed":
        if rows.stop - rows.start == len(self.y):
            return self
        return Observed(*[one[rows] if isinstance(one, np.ndarray) else one for one in self])  # type: ignore[arg-type]

    def total(self, values: np.ndarray) -> float:
        """The weighted sum."""
        return float(np.add.reduce(values) if self.weights is None else values @ self.weights)


class ResponseSums(NamedTuple):
    """Sums that depend on the response alone."""

    observations: float
    weight: float
    response: float  # This and the next two are weighted.
    magnitude: float  # The sum of the response's absolute values.
    exposure: float  # The sum of exp(offset).
    fractional: float  # How many counts are not whole numbers.

    @classmethod
    def merge(cls, parts: Iterable["ResponseSums"]) -> "ResponseSums":
        return cls(*map(sum, zip(*parts, strict=True)))

    @property
    def mean(self) -> float:
        return self.response / self.weight


def _log_ratio(y: np.ndarray, mu: np.ndarray) -> np.ndarray:
    """y log(y / mu), which is 0 where y is 0."""
    return y * np.log(np.fmax(y / mu, sys.float_info.min))


def _fractional(counts: np.ndarray, tolerance: float) -> int:
    return int(np.count_nonzero(np.abs(counts - np.rint(counts)) > tolerance))


class ResponseLaw(ABC):
    """The distribution of the response, given its mean."""

    lowest, highest = 0.0, math.inf  # Means lie strictly between these.
    reaches_bounds = False  # Whether a response may lie on them.
    natural_link = ""  # The canonical link, if it gives a valid mean for every linear predictor.
    scale_parameters = 1  # How many parameters the likelihood has beside the coefficients.
    allowed = "above 0"

    @abstractmethod
    def variance(self, mu: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def deviances(self, y: np.ndarray, mu: np.ndarray) -> np.ndarray:
        """Each row's deviance, for a weight of 1."""

    @abstractmethod
    def likelihood_terms(self, observed: Observed, mu: np.ndarray) -> float:
        """The sum over rows that `log_likelihood` needs beside the deviance."""

    def log_likelihood(self, deviance: float, terms: float, sums: ResponseSums) -> float:
        return terms - deviance / 2

    def deviance(self, observed: Observed, mu: np.ndarray) -> float:
        return observed.total(self.deviances(observed.y, mu))

    def deviance_scale(self, sums: ResponseSums) -> float:
        """Roughly, the deviance of a fit that misses each response by its own size."""
        size = min(sums.magnitude / sums.weight or 1, self.highest / 2)
        return float(sums.weight * size**2 / self.variance(np.asarray(size)))

    def excludes(self, y: np.ndarray) -> np.ndarray:
        return (y < self.lowest) | (y > self.highest) if self.reaches_bounds else y <= self.lowest

    def start(self, observed: Observed) -> np.ndarray:
        """The first means: the response, moved off the bounds."""
        return observed.y

    def fractional(self, observed: Observed) -> int:
        return 0


def _normal_likelihood(deviance: float, size: float) -> float:
    return -size / 2 * (1 + log_or_minus_infinity(2 * math.pi * deviance / size))


class Gaussian(ResponseLaw):
    lowest = -math.inf

    def variance(self, mu: np.ndarray) -> np.ndarray:
        return np.ones_like(mu, dtype=float)

    def deviances(self, y: np.ndarray, mu: np.ndarray) -> np.ndarray:
        return np.square(y - mu)

    def likelihood_terms(self, observed: Observed, mu: np.ndarray) -> float:
        weights = observed.weights
        return 0.0 if weights is None else float(np.log(weights[weights > 0]).sum())

    def log_likelihood(self, deviance: float, terms: float, sums: ResponseSums) -> float:
        return _normal_likelihood(deviance, sums.observations) + terms / 2


class Gamma(ResponseLaw):
    def variance(self, mu: np.ndarray) -> np.ndarray:
        return np.square(mu)

    def deviances(self, y: np.ndarray, mu: np.ndarray) -> np.ndarray:
        return 2 * ((y - mu) / mu - np.log(y / mu))

    def likelihood_terms(self, observed: Observed, mu: np.ndarray) -> float:
        return observed.total(np.log(observed.y))

    def log_likelihood(self, deviance: float, terms: float, sums: ResponseSums) -> float:
        """As in R, the shape is estimated from the mean deviance."""
        if deviance <= 0:
            return math.inf
        shape = sums.weight / deviance
        return sums.weight * (shape * (math.log(shape) - 1) - math.lgamma(shape) - 0.5) - terms


class InverseGaussian(Gamma):
    def variance(self, mu: np.ndarray) -> np.ndarray:
        return np.square(mu) * mu

    def deviances(self, y: np.ndarray, mu: np.ndarray) -> np.ndarray:
        return np.square((y - mu) / mu) / y

    def log_likelihood(self, deviance: float, terms: float, sums: ResponseSums) -> float:
        return _normal_likelihood(deviance, sums.weight) - 1.5 * terms


class Poisson(ResponseLaw):
    reaches_bounds, natural_link, scale_parameters, allowed = True, "log", 0, "0 or more"
    takes_fractions = False  # As in R, fractional counts have no likelihood.

    def variance(self, mu: np.ndarray) -> np.ndarray:
        return mu

    def deviances(self, y: np.ndarray, mu: np.ndarray) -> np.ndarray:
        return 2 * (_log_ratio(y, mu) - (y - mu))

    def start(self, observed: Observed) -> np.ndarray:
        return observed.y + 0.1

    def fractional(self, observed: Observed) -> int:
        return _fractional(observed.y, 1e-7)  # This allows for rounding in whole numbers.

    def likelihood_terms(self, observed: Observed, mu: np.ndarray) -> float:
        """The log-likelihood of the saturated model, whose means equal the counts."""
        y, is_whole = observed.y, not self.fractional(observed)
        if is_whole and (largest := y.max(initial=0)) < len(y) / 4:  # Then a table saves time.
            return observed.total(self._saturated(np.arange(largest + 2))[(y + 0.5).astype(int)])
        return observed.total(self._saturated(y)) if is_whole or self.takes_fractions else -math.inf

    def _saturated(self, y: np.ndarray) -> np.ndarray:
        return scipy.special.xlogy(y, y) - y - scipy.special.gammaln(y + 1)


@dataclass(frozen=True)
class NegativeBinomial(Poisson):
    theta: float
    natural_link, takes_fractions = "", True

    def variance(self, mu: np.ndarray) -> np.ndarray:
        return mu + np.square(mu) / self.theta

    def deviances(self, y: np.ndarray, mu: np.ndarray) -> np.ndarray:
        # The textbook's two logarithms are regrouped, since for huge counts they nearly cancel.
        theta, excess = self.theta, y - mu
        of_counts = y * np.log1p(np.where(y > 0, theta * excess / (mu * (y + theta)), 0))
        return 2 * (of_counts - theta * np.log1p(excess / (mu + theta)))

    def _saturated(self, y: np.ndarray) -> np.ndarray:
        theta = self.theta
        ways = -scipy.special.betaln(theta, y + 1) - np.log(theta + y)
        return ways + scipy.special.xlogy(y, y / (theta + y)) - theta * np.log1p(y / theta)


class Binomial(ResponseLaw):
    highest, allowed = 1.0, "from 0 to 1"
    reaches_bounds, natural_link, scale_parameters = True, "logit", 0

    def variance(self, mu: np.ndarray) -> np.ndarray:
        return mu * (1 - mu)

    def deviances(self, y: np.ndarray, mu: np.ndarray) -> np.ndarray:
        return 2 * (_log_ratio(y, mu) + _log_ratio(1 - y, 1 - mu))

    def deviance(self, observed: Observed, mu: np.ndarray) -> float:
        if not observed.is_binary:
            return super().deviance(observed, mu)
        chances = observed.y - 1
        chances += mu
        return -2 * observed.total(np.log(np.abs(chances, out=chances), out=chances))

    def start(self, observed: Observed) -> np.ndarray:
        """Half a success and half a failure are added."""
        trials = 1 if observed.trials is None else observed.trials
        return (trials * observed.y + 0.5) / (trials + 1)

    def fractional(self, observed: Observed) -> int:
        trials = observed.trials
        if trials is None and observed.is_binary:
            return 0
        # Proportions are often given to a few decimals only.
        return _fractional(observed.y if trials is None else trials * observed.y, 1e-3)

    def likelihood_terms(self, observed: Observed, mu: np.ndarray) -> float:
        """As in R, the counts are rounded."""
        if observed.weights is None and observed.is_binary:
            return 0.0
        weights = np.ones_like(mu) if observed.weights is None else observed.weights
        trials = weights if observed.trials is None else observed.trials
        size, successes = np.rint(trials), np.rint(trials * observed.y)
        ways = -scipy.special.betaln(successes + 1, size - successes + 1) - np.log1p(size)
        logs = ways + successes * np.log(mu) + (size - successes) * np.log1p(-mu)
        repeats = weights / np.where(trials > 0, trials, 1)
        return float(repeats @ logs) + self.deviance(observed, mu) / 2
