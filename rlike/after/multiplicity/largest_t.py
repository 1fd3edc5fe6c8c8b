"""The distribution of the largest of several correlated t statistics.

A multivariate t of rank r is a direction, uniform on the sphere, times an independent radius whose
square is r times an F variable (Genz and Bretz 2009, the spherical-radial form). The radius is
integrated exactly and the directions by a fixed rule, so one rule serves every p-value and
quantile of a family, and every run gives the same numbers.

SciPy's `multivariate_t.cdf` is wrong when the correlations are singular, as those of all pairs are.
"""

import math
from abc import ABC, abstractmethod
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np
import scipy

from rlike.after.hypotheses.nested import f_tail
from rlike.engine.design.matrix import spans
from rlike.numerics.threads import serial_blas
from rlike.stats.distributions.averaging import over_sigma
from rlike.stats.distributions.tails import t_quantile

_DIRECTIONS = 2**16  # Gives p-values to a few times 1e-4.
_ANGLES = 2**12  # On a circle, this many angles give p-values to about 1e-7.
# The projections are put in bins. Each bin's mean stands for it, so the error is of second order.
_BINS = 256
_BLOCK_CELLS = 100_000  # A block of this many entries stays in the processor's cache.
_LEAST_EIGENVALUE = 1e-10  # A smaller eigenvalue of the correlations is only rounding.
_STEP = 0.25
# Nodes for the control's mean, as a standard normal. The negative ones mirror them.
_CONTROL = np.arange(_STEP / 2, 11, _STEP)


@lru_cache(maxsize=4)
def _directions(rank: int) -> np.ndarray:
    """Unit vectors, as columns. With their opposites they cover the sphere evenly."""
    if rank < 3:
        angles = np.pi * (np.arange(_ANGLES) + 0.5) / _ANGLES
        return np.array([np.cos(angles), np.sin(angles)]) if rank == 2 else np.ones((1, 1))
    count = _DIRECTIONS // (1 if rank <= 64 else 4)
    points = scipy.stats.qmc.Sobol(rank, seed=0).random(count) + 2.0**-31  # Never exactly 0.
    normals = scipy.special.ndtri(points).T
    return np.ascontiguousarray(normals / np.linalg.norm(normals, axis=0), dtype=np.float32)


@dataclass(frozen=True)
class Largest(ABC):
    """The largest of some t statistics, or with two `sides`, of their sizes."""

    tests: int
    sides: int

    @abstractmethod
    def _tails(self, statistics: np.ndarray, df: Any) -> np.ndarray: ...

    def upper_tail(self, statistics: np.ndarray, df: Any) -> np.ndarray:
        """The chance of a larger maximum. It lies between one test's tail and Bonferroni's."""
        alone = self.sides * scipy.special.stdtr(df, -statistics)
        return self._tails(statistics, df).clip(alone, np.minimum(self.tests * alone, 1))

    def quantile(self, level: float, df: float) -> float:
        low, high = t_quantile(1 - (1 - level) / self.sides / np.array([1, self.tests]), df)

        def excess(statistic: float) -> float:
            return float(self.upper_tail(np.array([statistic]), df)[0] - (1 - level))

        # The bracket is widened a little, since the root may lie at one of its ends.
        return float(scipy.optimize.brentq(excess, low - 0.01, high + 0.01, xtol=1e-9))


@dataclass(frozen=True)
class LargestT(Largest):
    """The largest t is the radius times one of `projections`, whose probabilities are `chances`."""

    rank: int
    projections: np.ndarray
    chances: np.ndarray

    @classmethod
    def of(cls, covariance: np.ndarray, *, two_sided: bool) -> Self:
        errors = np.sqrt(covariance.diagonal())
        values, vectors = np.linalg.eigh(covariance / np.outer(errors, errors))
        real = values > _LEAST_EIGENVALUE
        directions = _directions(rank := int(real.sum()))
        axes = (vectors[:, real] * np.sqrt(values[real]))[:, ::-1].astype(directions.dtype)
        ends = []
        with serial_blas() if rank > 2 else nullcontext():
            for some in spans(directions.shape[1], _BLOCK_CELLS // len(axes) + 1):
                along = axes @ directions[:, some]
                if two_sided:
                    ends.append(np.abs(along, out=along).max(axis=0))
                else:
                    ends += [along.max(axis=0), -along.min(axis=0)]
        projections = np.concatenate(ends, dtype=float)
        # Directions of nearly the same projection count as one, but never across 0.
        bins = np.floor(projections * (_BINS / max(np.ptp(projections), 0.1))).astype(np.intp)
        bins -= bins.min()
        counts, sums = np.bincount(bins), np.bincount(bins, projections)
        counts, sums = counts[counts > 0], sums[counts > 0]
        return cls(len(axes), 1 + two_sided, rank, sums / counts, counts / len(projections))

    def _tails(self, statistics: np.ndarray, df: Any) -> np.ndarray:
        radius, each_df = statistics[:, None] / self.projections, np.reshape(df, (-1, 1))
        beyond = f_tail(np.maximum(radius, 0) ** 2 / self.rank, self.rank, each_df)
        return np.asarray(np.where(self.projections > 0, beyond, 1 - beyond) @ self.chances)


class Dunnett(Largest):
    """The largest difference from one control, among groups of one size.

    Given the control's mean and the estimate of sigma, the differences are independent. So the tail
    is a double integral (Dunnett 1955), whose smooth integrands suit the trapezoid rule.
    """

    def _tails(self, statistics: np.ndarray, df: Any) -> np.ndarray:
        logs = over_sigma(self._log_given_sigma, df, math.log(self.tests), statistics)
        return np.asarray(np.exp(logs))

    def _log_given_sigma(self, sigma: np.ndarray, statistics: np.ndarray) -> np.ndarray:
        bound = math.sqrt(2) * (sigma * statistics)[..., None]
        # A far tail comes from controls near half the bound, so the nodes move there.
        control = _CONTROL + (bound / 2 - _CONTROL.mean()).clip(0, 40)
        beyond = scipy.special.ndtr(control - bound) + scipy.special.ndtr(-control - bound)
        weights = 2 * _STEP * np.exp(-(control**2) / 2) / math.sqrt(2 * math.pi)
        chances = np.sum(-np.expm1(self.tests * np.log1p(-beyond.clip(max=1))) * weights, axis=-1)
        # Where these underflow, one test's tail still shows which way the peak lies.
        return np.asarray(np.maximum(np.log(chances), scipy.special.log_ndtr(-sigma * statistics)))
