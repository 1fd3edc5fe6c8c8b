"""Fits whose best means lie on the edge of the valid ones, as log-binomial fits often do.

Halved steps stall against that edge, short of the maximum. So a logarithmic barrier is added to
the deviance, and made ever weaker (Fiacco and McCormick 1968).
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from rlike.fits.families.distributions import Observed
from rlike.fits.families.family import Family
from rlike.models.glm.irls import irls
from rlike.models.glm.irls_fit import IrlsFit
from rlike.models.glm.problem import FINEST_TOLERANCE, Problem, eta_and_mu

# A mean this near an edge, as a share of the mean response, touches it. IRLS stops about there.
_TOUCHING = 1e-7
# Each round divides the barrier's strength by this, which leaves the next fit a few steps away.
_WEAKENING = 10
_NUDGE = 1e-4  # The step of a finite difference, as a share of the distance to the edge.
# The least weight, as a share of the expected information. Less would make working residuals huge.
_LEAST_SHARE = 1e-3


def edges(family: Family) -> list[float]:
    """The values that a linear predictor may not cross."""
    distribution, link = family.distribution, family.link_record
    if family.link == distribution.natural_link:
        return []
    with np.errstate(all="ignore"):
        ends = link.function(np.array([distribution.lowest, distribution.highest]))
    return list(filter(math.isfinite, {*ends.tolist(), link.lowest}))


def touches_edge(problem: Problem, beta: np.ndarray) -> bool:
    """Whether a mean has reached an edge. Full steps can get there without ever crossing it."""
    family = problem.family
    if not (family.distribution.reaches_bounds and edges(family)):
        return False

    def least_gap(observed: Observed, xb: np.ndarray) -> float:
        bounds = family.link_record.inverse(np.array(edges(family)))
        gaps = eta_and_mu(family, observed, xb)[1][:, None] - bounds
        return float(np.abs(gaps).min(initial=math.inf))

    return problem.reduce_blocks(least_gap, min, beta) <= _TOUCHING * (problem.sums.mean or 1)


def fit_with_barrier(problem: Problem, beta: np.ndarray, deviance: float) -> IrlsFit | None:
    """Follow the fits under ever weaker barriers from `beta`, and end with one plain iteration.

    `deviance` is about the least that can be reached.
    """
    weakest, rows = problem.tolerance(deviance), problem.source.census.rows
    strength = max((deviance + problem.small_deviance) / rows / _WEAKENING, _WEAKENING * weakest)
    precise = problem.with_control(epsilon=max(problem.control.epsilon / 100, FINEST_TOLERANCE))
    deviances = []
    while True:
        barred = precise.changed(family=WithBarrier.of(problem.family, strength))
        if not (fit := irls(barred, beta, monotone=True)):
            return None
        beta = fit.estimates
        deviances.append(problem.deviance(beta))
        if strength <= weakest:
            break
        strength /= _WEAKENING
    # Each row on the edge keeps the deviance above its minimum by twice the strength. So the last
    # weakening lowered the deviance only if there is such a row.
    boundary = deviances[-2] - deviances[-1] > _WEAKENING * strength
    last = irls(problem.with_control(maxit=1), beta, monotone=True)
    return last and replace(
        last, deviances=deviances + last.deviances, converged=fit.converged, boundary=boundary
    )


@dataclass(frozen=True, repr=False, eq=False)
class WithBarrier(Family):
    """Its deviance has -2 * strength * log(distance to the edge) added for each row."""

    strength: float

    @classmethod
    def of(cls, family: Family, strength: float) -> "WithBarrier":
        return cls(family.family, family.link, family.distribution, False, strength)

    def _distances(self, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The distance to each edge, and the slope and the negated curvature of its logarithm."""
        if self.link == "log":
            # The distance is 1 - mu. The distance of eta would reward means that go to 0.
            slopes = -1 / np.expm1(np.minimum(-eta, 700))[None]
            return -np.expm1(eta)[None], slopes, slopes * (slopes - 1)
        gaps = eta - np.array(edges(self))[:, None]
        return np.abs(gaps), 1 / gaps, 1 / gaps**2

    def deviance(self, observed: Observed, eta: np.ndarray, mu: np.ndarray) -> float:
        barrier = np.log(self._distances(eta)[0]).sum()
        return float(super().deviance(observed, eta, mu) - 2 * self.strength * barrier)

    def _score(self, observed: Observed, eta: np.ndarray) -> np.ndarray:
        return np.multiply(*super().working(observed, eta, self.link_record.inverse(eta)))

    def working(
        self, observed: Observed, eta: np.ndarray, mu: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The weights are the observed information, which near an edge is far from the expected."""
        distances, slopes, curvatures = self._distances(eta)
        nudge = _NUDGE * distances.min(axis=0)
        fall = self._score(observed, eta - nudge) - self._score(observed, eta + nudge)
        expected, residuals = super().working(observed, eta, mu)
        weights = np.maximum(fall / (2 * nudge), _LEAST_SHARE * expected)
        weights += self.strength * curvatures.sum(axis=0)
        return weights, (expected * residuals + self.strength * slopes.sum(axis=0)) / weights
