"""Which coefficients the data cannot tell from the others, and what can still be estimated."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

TOLERANCE = 1e-7  # The default on the help page of R's `lm.fit`.


@dataclass(frozen=True, eq=False)
class Aliasing(ABC):
    """The column of each aliased coefficient is a combination of those of the kept ones."""

    kept: np.ndarray
    aliased: np.ndarray
    # The norms of all columns, in their own order. Dividing by them removes the units.
    norms: np.ndarray
    tolerance: float

    @property
    @abstractmethod
    def dependencies(self) -> np.ndarray:
        """Each aliased column as a combination of the kept ones, as [kept, aliased]."""

    @staticmethod
    def none(norms: np.ndarray) -> "Aliasing":
        """No aliasing. For parameters without columns, inverse standard errors serve as norms."""
        count = len(norms)
        return _Stated(np.arange(count), np.arange(0), norms, TOLERANCE, np.zeros((count, 0)))

    @property
    def rank(self) -> int:
        return len(self.kept)

    def then(self, other: "Aliasing") -> "Aliasing":
        """These coefficients followed by others, such as thresholds or a scale."""
        shift = len(self.norms)
        return _Stated(
            np.concatenate([self.kept, other.kept + shift]),
            np.concatenate([self.aliased, other.aliased + shift]),
            np.concatenate([self.norms, other.norms]),
            self.tolerance,
            scipy.linalg.block_diag(self.dependencies, other.dependencies),
        )

    def without_first(self) -> "Aliasing":
        """Without the first column, for a model whose X has an intercept but no such parameter."""
        rest = self.kept[1:] - 1, self.aliased - 1, self.norms[1:]
        return _Stated(*rest, self.tolerance, self.dependencies[1:])

    def with_aliased(self, per_kept: np.ndarray, fill: float = 0.0) -> np.ndarray:
        """One row for every column, from one for each kept column."""
        if not self.aliased.size:
            return per_kept
        full = np.full((len(self.norms), *per_kept.shape[1:]), fill)
        full[self.kept] = per_kept
        return full

    def estimable_combinations(self, rows: np.ndarray) -> np.ndarray:
        """Which rows of weights have the same value whichever columns are set aside."""
        kept, aliased = rows[:, self.kept], rows[:, self.aliased]
        sizes = np.abs(kept / self.norms[self.kept]).sum(axis=1)
        slack = max(self.tolerance, TOLERANCE) * np.outer(sizes, self.norms[self.aliased])
        return np.asarray((np.abs(aliased - kept @ self.dependencies) <= slack).all(axis=1))

    def estimable(self, columns: Any, mean_weight: float) -> np.ndarray:
        """Which rows of a block X' obey the dependencies that the training rows obey."""
        kept, aliased, relations = columns[self.kept], columns[self.aliased], self.dependencies.T
        size = np.abs(aliased) + np.abs(relations) @ np.abs(kept)
        size += self.norms[self.aliased, None] / np.sqrt(mean_weight)
        slack = max(self.tolerance, 1e-10) * size
        return ~np.asarray((np.abs(aliased - relations @ kept) > slack).any(axis=0))


@dataclass(frozen=True, eq=False)
class _Stated(Aliasing):
    relations: np.ndarray

    @property
    def dependencies(self) -> np.ndarray:
        return self.relations
