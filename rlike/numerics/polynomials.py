"""Polynomials that are orthonormal on a set of points, by Stieltjes's three-term recurrence."""

from typing import NamedTuple

import numpy as np
import scipy


class Recurrence(NamedTuple):
    """lengths[k + 1] p[k + 1] = (x - centres[k]) p[k] - lengths[k] p[k - 1]."""

    centres: np.ndarray
    lengths: np.ndarray
    # The degree asked for. With too few distinct points there are fewer than `degree + 1` centres.
    degree: int

    @classmethod
    def of(cls, points: np.ndarray, degree: int, weights: np.ndarray | None = None) -> "Recurrence":
        distinct = len(np.unique(points[:1000]))
        steps = min(degree + 1, distinct if distinct > degree else len(np.unique(points)))
        origin = points.mean() if steps else 0.0
        points = points - origin
        previous = np.zeros(len(points))
        current = np.ones(len(points)) if weights is None else np.sqrt(weights)
        centres: list[float] = []
        lengths: list[float] = []
        for step in range(steps):
            length = np.sqrt(np.einsum("i,i", current, current))
            if step > 1 and length < 1e-11 * lengths[1]:
                break
            current /= length
            following = points * current
            centre = np.einsum("i,i", following, current)
            following -= centre * current + length * previous
            previous, current = current, following
            centres.append(centre)
            lengths.append(length)
        return cls(origin + np.array(centres), np.array(lengths), degree)

    @classmethod
    def merge(cls, parts: list["Recurrence"]) -> "Recurrence":
        """The recurrence for the points of all parts together.

        The nodes and weights of a part's Gaussian quadrature stand in for its points, since they
        have all the moments that matter.
        """
        points, weights = [np.empty(0)], [np.empty(0)]
        for centres, lengths, _ in parts:
            if len(centres):
                nodes, vectors = scipy.linalg.eigh_tridiagonal(centres, lengths[1:])
                points.append(nodes)
                weights.append((lengths[0] * vectors[0]) ** 2)
        return cls.of(np.concatenate(points), parts[0].degree, np.concatenate(weights))

    def polynomials(self, points: np.ndarray) -> np.ndarray:
        """One row for each degree from 1."""
        basis = np.empty((self.degree, len(points)))
        previous, current = np.zeros(1), 1 / self.lengths[:1]
        for step, row in enumerate(basis):
            np.multiply(points - self.centres[step], current, out=row)
            row -= self.lengths[step] * previous
            row /= self.lengths[step + 1]
            previous, current = current, row
        return basis
