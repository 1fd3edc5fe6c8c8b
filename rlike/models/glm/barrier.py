"""Fits whose best means lie on the edge of the valid ones, as log-binomial fits often do.

Halved steps stall against that edge, short of the maximum. So a logarithmic barrier is added to
the deviance, and made ever weaker (Fiacco and McCormick 1968).
"""

import math
from dataclasses import dataclass

import numpy as np

from rlike.fits.families.distributions import Observed
from rlike.fits.families.family import Family
from rlike.models.glm.passes import Problem, means

_TOUCHING = 1e-7  # Of the mean response: about where scoring stops on its way to an edge.
_NUDGE = 1e-4  # Of the distance to the edge, for a derivative by differences.
_LEAST_SHARE = 1e-3  # Of the expected information. Less would make working residuals huge.


def edges(family: Family) -> list[float]:
    """The values that a linear predictor may not cross."""
    distribution, link = family.distribution, family.link_record
    if family.link == distribution.natural_link:
        return []
    with np.errstate(all="ignore"):
        ends = link.function(np.array([distribution.lowest, distribution.highest]))
    return list(filter(math.isfinite, {*ends.tolist(), link.lowest}))


def touches_edge(problem: Problem, point: np.ndarray) -> bool:
    """Whether a mean has reached an edge. Full steps can get there without ever crossing it."""
    family = problem.family
    if not (family.distribution.reaches_bounds and edges(family)):
        return False

    def least_gap(observed: Observed, values: np.ndarray) -> float:
        bounds = family.link_record.inverse(np.array(edges(family)))
        gaps = means(family, observed, values)[1][:, None] - bounds
        return float(np.abs(gaps).min(initial=math.inf))

    mean = problem.tally.response / problem.tally.weight
    return problem.over_runs(least_gap, min, point) <= _TOUCHING * (mean or 1)


@dataclass(frozen=True, repr=False, eq=False)
class Barred(Family):
    strength: float

    @classmethod
    def of(cls, family: Family, strength: float) -> "Barred":
        return cls(family.family, family.link, family.distribution, False, strength)

    def _rooms(self, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The distance to each edge, and the slope and the negated curvature of its logarithm."""
        if self.link == "log":  # That of the mean from 1, which gives separated rows no push.
            slopes = -1 / np.expm1(np.minimum(-eta, 700))[None]
            return -np.expm1(eta)[None], slopes, slopes * (slopes - 1)
        gaps = eta - np.array(edges(self))[:, None]
        return np.abs(gaps), 1 / gaps, 1 / gaps**2

    def deviance(self, observed: Observed, eta: np.ndarray, mu: np.ndarray) -> float:
        barrier = np.log(self._rooms(eta)[0]).sum()
        return float(super().deviance(observed, eta, mu) - 2 * self.strength * barrier)

    def _score(self, observed: Observed, eta: np.ndarray) -> np.ndarray:
        return np.multiply(*super().working(observed, eta, self.link_record.inverse(eta)))

    def working(
        self, observed: Observed, eta: np.ndarray, mu: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Newton's step. Near an edge, the expected information is far from the observed."""
        rooms, slopes, curvatures = self._rooms(eta)
        nudge = _NUDGE * rooms.min(axis=0)
        fall = self._score(observed, eta - nudge) - self._score(observed, eta + nudge)
        expected, residuals = super().working(observed, eta, mu)
        weights = np.maximum(fall / (2 * nudge), _LEAST_SHARE * expected)
        weights += self.strength * curvatures.sum(axis=0)
        return weights, (expected * residuals + self.strength * slopes.sum(axis=0)) / weights
