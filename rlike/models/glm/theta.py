"""The likelihood of a negative binomial's theta, for given means."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import scipy

from rlike.fits.families.distributions import Observed
from rlike.models.glm.passes import Partition, Problem, means

_STEPS = 60  # Each may change log(theta) by 1, so they cross 26 powers of ten.
_LARGEST = 1e7  # Times the mean count. Beyond it, the variance is Poisson's to seven digits.


class Likelihood:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        # The gamma functions, which are slow, are needed only once for each distinct count.
        counts = problem.run(_frequencies, lambda parts: pd.concat(parts).groupby(level=0).sum())
        self.counts, self.frequencies = counts.index.to_numpy(), counts.to_numpy()

    def _summed(self, function: Callable[..., Any], point: np.ndarray) -> Any:
        """The weighted sums of what a function makes of the counts and their means."""
        family = self.problem.family

        def of_run(observed: Observed, values: np.ndarray) -> np.ndarray:
            terms = function(observed.y, means(family, observed, values)[1])
            return np.array([observed.total(one) for one in terms])

        return self.problem.over_runs(of_run, sum, point)

    def _derivatives(self, point: np.ndarray, theta: float) -> tuple[float, float]:
        """The score, and the observed information."""
        score, information = self._summed(partial(_of_means, theta), point)
        digamma, trigamma = scipy.special.digamma, lambda x: scipy.special.zeta(2, x)
        score += self.frequencies @ (digamma(theta + self.counts) - digamma(theta))
        information += self.frequencies @ (trigamma(theta) - trigamma(theta + self.counts))
        return float(score), float(information)

    def best(self, point: np.ndarray, theta: float) -> float:
        """Newton's steps in log(theta), from a moment estimate if `theta` is infinite."""
        mean = float(np.average(self.counts, weights=self.frequencies))
        if math.isinf(theta):
            excess, squares = self._summed(lambda y, mu: ((y - mu) ** 2 - y, mu**2), point)
            if excess <= 0:  # This is the sign of the score of 1 / theta, at 0.
                return math.inf
            theta = float(squares / excess)
        for _ in range(_STEPS):
            score, information = self._derivatives(point, theta)
            curvature = theta * information - score
            step = min(max(score / curvature, -2), 2) if curvature > 0 else math.copysign(1, score)
            theta *= math.exp(step)
            if theta > _LARGEST * mean:
                return math.inf
            if abs(step) < 1e-6:  # What is left is its square.
                break
        return theta

    def standard_error(self, point: np.ndarray, theta: float) -> float:
        information = self._derivatives(point, theta)[1] if math.isfinite(theta) else 0
        return information**-0.5 if information > 0 else math.inf


def _frequencies(partition: Partition) -> Any:
    codes, counts = pd.factorize(partition.observed.y)
    return pd.Series(np.bincount(codes, partition.observed.weights), counts)


def _of_means(theta: float, y: np.ndarray, mu: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The terms of the score and of the information that depend on the means."""
    total = theta + mu
    surplus = (mu - y) / total
    return surplus - np.log1p(mu / theta), (surplus - mu / theta) / total
