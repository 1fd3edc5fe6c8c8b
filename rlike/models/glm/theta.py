"""The likelihood of a negative binomial's theta, for given means."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import scipy

from rlike.fits.families.distributions import Observed
from rlike.models.glm.problem import Partition, Problem, eta_and_mu

_STEPS = 60  # Each step changes log(theta) by up to 2, so these can cross many powers of ten.
# Beyond this many times the mean count, theta gives Poisson's variance to seven digits.
_LARGEST = 1e7


class ThetaLikelihood:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        # The gamma functions, which are slow, are needed only once for each distinct count.
        counts = problem.reduce(_frequencies, _added)
        self.counts, self.frequencies = counts.index.to_numpy(), counts.to_numpy()

    def _summed(self, function: Callable[..., Any], beta: np.ndarray) -> Any:
        """The weighted sums of what a function makes of the counts and their means."""
        family = self.problem.family

        def of_block(observed: Observed, xb: np.ndarray) -> np.ndarray:
            terms = function(observed.y, eta_and_mu(family, observed, xb)[1])
            return np.array([observed.total(one) for one in terms])

        return self.problem.reduce_blocks(of_block, sum, beta)

    def _derivatives(self, beta: np.ndarray, theta: float) -> tuple[float, float]:
        """The score, and the observed information."""
        score, information = self._summed(partial(_of_means, theta), beta)
        digamma, trigamma = scipy.special.digamma, lambda x: scipy.special.zeta(2, x)
        score += self.frequencies @ (digamma(theta + self.counts) - digamma(theta))
        information += self.frequencies @ (trigamma(theta) - trigamma(theta + self.counts))
        return float(score), float(information)

    def maximum(self, beta: np.ndarray, theta: float) -> float:
        """The root of the score in log(theta), from a moment estimate if `theta` is infinite.

        `maximise` would compare likelihoods, whose differences are lost in rounding at large theta.
        """
        mean = float(np.average(self.counts, weights=self.frequencies))
        if math.isinf(theta):
            excess, squares = self._summed(lambda y, mu: ((y - mu) ** 2 - y, mu**2), beta)
            if excess <= 0:  # This is the sign of the score of 1 / theta, at 0.
                return math.inf
            theta = float(squares / excess)
        for _ in range(_STEPS):
            score, information = self._derivatives(beta, theta)
            curvature = theta * information - score
            step = min(max(score / curvature, -2), 2) if curvature > 0 else math.copysign(1, score)
            theta *= math.exp(step)
            if theta > _LARGEST * mean:
                return math.inf
            if abs(step) < 1e-6:  # Newton's method leaves an error of about its square.
                break
        return theta

    def standard_error(self, beta: np.ndarray, theta: float) -> float:
        information = self._derivatives(beta, theta)[1] if math.isfinite(theta) else 0
        return information**-0.5 if information > 0 else math.inf


def _frequencies(partition: Partition) -> Any:
    codes, counts = pd.factorize(partition.observed.y)
    return pd.Series(np.bincount(codes, partition.observed.weights), counts)


def _added(parts: list[Any]) -> Any:
    return pd.concat(parts).groupby(level=0).sum()


def _of_means(theta: float, y: np.ndarray, mu: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The terms of the score and of the information that depend on the means."""
    total = theta + mu
    surplus = (mu - y) / total
    return surplus - np.log1p(mu / theta), (surplus - mu / theta) / total
