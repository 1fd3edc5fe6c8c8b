"""The covariance of a fit's estimates, in a form that need not be one large matrix."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlike.engine.least_squares.aliasing import Aliasing
from rlike.engine.least_squares.solve import Solution


class Covariance(ABC):
    """The covariance of the kept coefficients.

    The weights that its methods take have an entry for each aliased coefficient too, which is
    unused.
    """

    aliasing: Aliasing

    @property
    @abstractmethod
    def errors(self) -> np.ndarray:
        """The standard errors."""

    @abstractmethod
    def matrix(self, places: np.ndarray | None = None) -> np.ndarray:
        """The whole matrix, or its part for some places among the kept coefficients."""

    @abstractmethod
    def root(self) -> np.ndarray:
        """A matrix L such that L L' is a multiple of the covariance."""

    @abstractmethod
    def times(self, weights: Any) -> np.ndarray:
        """The matrix times columns of weights, which may be sparse."""

    def variances(self, weights: Any) -> np.ndarray:
        """The variance of the combination that each column of weights makes."""
        return np.asarray((weights * self.times(weights)).sum(axis=0))

    def of(self, rows: Any) -> np.ndarray:
        """The covariance of the combinations that rows of weights make."""
        return np.asarray(rows @ self.times(rows.T))

    def quick_wald(self, columns: range) -> float | None:
        """The chi-squared statistic for these coefficients being 0, if it needs no matrix."""
        return None


@dataclass(frozen=True, eq=False)
class MatrixCovariance(Covariance):
    """A plain matrix, such as the inverse of the information."""

    aliasing: Aliasing
    values: np.ndarray

    @property
    def errors(self) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            return np.asarray(np.sqrt(self.values.diagonal()))

    def matrix(self, places: np.ndarray | None = None) -> np.ndarray:
        return self.values.copy() if places is None else self.values[np.ix_(places, places)]

    def root(self) -> np.ndarray:
        errors = np.where(self.errors > 0, self.errors, 1)
        variances, axes = np.linalg.eigh(self.values / np.outer(errors, errors))
        return np.asarray(errors[:, None] * axes * np.sqrt(variances.clip(0)))

    def times(self, weights: Any) -> np.ndarray:
        kept = weights[self.aliasing.kept] if self.aliasing.aliased.size else weights
        return self.aliasing.with_aliased(np.asarray(self.values @ kept))


@dataclass(frozen=True, eq=False)
class TriangleCovariance(Covariance):
    """The dispersion times the inverse of X'WX. The triangle keeps digits that a matrix loses."""

    aliasing: Solution
    dispersion: float

    @property
    def errors(self) -> np.ndarray:
        return np.asarray(self.aliasing.unit_errors * self.dispersion**0.5)

    def matrix(self, places: np.ndarray | None = None) -> np.ndarray:
        return self.dispersion * self.aliasing.covariance(places)

    def root(self) -> np.ndarray:
        return self.aliasing.inverse

    def times(self, weights: Any) -> np.ndarray:
        return self.dispersion * self.aliasing.times_covariance(weights)

    def variances(self, weights: Any) -> np.ndarray:
        return self.dispersion * self.aliasing.unit_variances(weights)

    def quick_wald(self, columns: range) -> float | None:
        squares = self.aliasing.sum_added_last(columns)
        return None if squares is None else squares / self.dispersion
