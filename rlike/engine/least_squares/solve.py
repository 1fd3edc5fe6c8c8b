"""Least squares from the triangle of [X Y], with R's rule for rank."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from rlike.engine.least_squares.aliasing import TOLERANCE, Aliasing
from rlike.engine.least_squares.triangle import column_norms, divided, merge, product, triangle
from rlike.numerics.threads import blas_for


@dataclass(frozen=True, eq=False)
class Solution(Aliasing):
    """A least squares fit: Q'[X Y], with the aliased columns moved behind the kept ones."""

    upper: np.ndarray  # The first `rank` rows: [R, R of the aliased columns, effects].
    leftover: np.ndarray  # The other rows of Q'Y, whose squares sum to the RSS.

    @property
    def factor(self) -> np.ndarray:
        return self.upper[:, : self.rank]

    @property
    def effects(self) -> np.ndarray:
        return self.upper[:, len(self.norms) :]

    @cached_property
    def rss(self) -> np.ndarray:
        return np.asarray(np.einsum("ij,ij->j", self.leftover, self.leftover))

    def of_response(self, place: int) -> "Solution":
        width = len(self.norms)
        upper = self.upper[:, [*range(width), width + place]]
        return replace(self, upper=upper, leftover=self.leftover[:, [place]])

    @property
    def estimates(self) -> np.ndarray:
        """The coefficients for the first response, with 0 for the aliased ones."""
        return self.with_aliased(self.divide(self.effects[:, 0]))

    @property
    def log_volume(self) -> float:
        """Half the log of the determinant of X'WX."""
        return float(np.log(np.abs(self.factor.diagonal())).sum())

    def covariance(self, places: np.ndarray | None = None) -> np.ndarray:
        """The inverse of X'WX, for the kept columns or those at some places among them."""
        inverse = self.inverse if places is None else self.inverse[places]
        return np.asarray(inverse @ inverse.T)

    def times_covariance(self, columns: Any) -> np.ndarray:
        """The inverse of X'WX, times columns that have an entry for each column of X."""
        return self.with_aliased(self.inverse @ self.whiten(columns))

    def unit_variances(self, columns: Any) -> np.ndarray:
        """The variance of x'b per unit of dispersion, for each x in a dense or sparse block X'."""
        basis = self.whiten(columns)
        return np.asarray(np.einsum("ij,ij->j", basis, basis))

    def sums_of_squares(self, starts: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """The rank and the sum of squares that each run of columns adds to those before it."""
        return sums_by_run(starts, self.kept, self.effects[:, 0] ** 2)

    def sum_added_last(self, columns: range) -> float | None:
        """The sum of squares that some columns add to all others, if it is known at little cost."""
        return None

    def explained(self, count: int) -> tuple[float, float]:
        """The sums of squares of the first `count` columns, which are kept, and of the rest."""
        first, rest = self.sums_of_squares([0, count])[1].tolist()
        return first, rest

    def divide(self, right: np.ndarray, *, transposed: bool = False) -> np.ndarray:
        """Solve R b = right, or R' b = right."""
        return divided(self.factor, right, transposed=transposed)

    @cached_property
    def inverse(self) -> np.ndarray:
        """The inverse of R, whose product with its own transpose is the inverse of X'X."""
        if not self.rank:
            return np.zeros((0, 0))
        with blas_for(self.rank, 2 * self.rank):
            return np.asarray(scipy.linalg.lapack.dtrtri(self.factor)[0])

    @cached_property
    def unit_errors(self) -> np.ndarray:
        """The row norms of the inverse: each coefficient's standard error, per unit of sigma."""
        return column_norms(self.inverse.T)

    @cached_property
    def dependencies(self) -> np.ndarray:
        """Each aliased column as a combination of the kept ones."""
        return self.divide(self.upper[:, self.rank : len(self.norms)])

    def whiten(self, columns: Any) -> np.ndarray:
        """(X R⁻¹)' for a block X', whose column sums of squares are leverages."""
        return np.asarray(self.inverse.T @ (columns[self.kept] if self.aliased.size else columns))


@dataclass(frozen=True, eq=False)
class Triangle:
    """Rows that have the cross-products of [X Y], of which X has the first `width` columns."""

    rows: np.ndarray
    width: int

    @classmethod
    def merge(cls, parts: list["Triangle"]) -> "Triangle":
        return cls(merge((one.rows for one in parts), triangular=True), parts[0].width)

    def of_response(self, place: int) -> "Triangle":
        return Triangle(self.rows[:, [*range(self.width), self.width + place]], self.width)

    def times(self, columns: np.ndarray) -> np.ndarray:
        """Rows that have the cross-products of X @ columns."""
        return product(self.rows[:, : self.width], columns)

    def solve(self, tolerance: float = TOLERANCE, columns: Any = None) -> Solution:
        """Fit all columns, or some of them in the order given."""
        if columns is None:
            return solve(self.rows, self.width, tolerance)
        return solve(
            triangle(self.rows[:, np.append(columns, -1).astype(int)]), len(columns), tolerance
        )

    def solve_like(self, other: Aliasing) -> Solution:
        """Fit the columns that another fit kept, however little they add here."""
        rows, width, rank = self.rows, self.width, len(other.kept)
        norms = column_norms(rows[:, :width])
        if rank < width:
            rows = triangle(rows[:, np.r_[other.kept, other.aliased, width : rows.shape[1]]])
        if np.count_nonzero(rows.diagonal()[:rank]) < rank:
            return self.solve(other.tolerance)  # One of the kept columns adds exactly nothing.
        upper, leftover = rows[:rank], rows[rank:, width:]
        return Solution(other.kept, other.aliased, norms, other.tolerance, upper, leftover)


def sums_by_run(
    starts: Sequence[int], columns: np.ndarray, squares: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How many of the columns lie in each run, and the sum of their squares."""
    runs = np.searchsorted(starts, columns, "right") - 1
    return np.bincount(runs, None, len(starts)), np.bincount(runs, squares, len(starts))


def solve(
    triangle: np.ndarray, width: int, tolerance: float = TOLERANCE, norms: np.ndarray | None = None
) -> Solution:
    """Keep the first `width` columns in order, but set aside each that adds too little.

    A column is aliased when what the kept ones leave of it is under `tolerance` of its norm.
    """
    norms = column_norms(triangle[:, :width]) if norms is None else norms
    floors = np.maximum(tolerance * norms, 1e-300)
    diagonal = np.abs(triangle.diagonal()[:width])
    (weak,) = (diagonal < floors[: len(diagonal)]).nonzero()
    rank = int(weak[0]) if weak.size else len(diagonal)
    order = np.arange(triangle.shape[1])
    if weak.size:
        triangle = triangle.copy()
        kept = list(range(rank))
        for column in range(rank, width):
            # Below row `column` the triangle is still zero, so each reflection is short.
            block = triangle[len(kept) : column + 1, column:]
            if block.size and scipy.linalg.blas.dnrm2(block[:, 0]) >= floors[column]:
                _reflect(block)
                kept.append(column)
        rank = len(kept)
        order = np.concatenate([kept, np.delete(order, kept)]).astype(int)
        triangle = triangle[:, order]
    upper, leftover = triangle[:rank], triangle[rank:, width:]
    return Solution(order[:rank], order[rank:width], norms, tolerance, upper, leftover)


def _reflect(block: np.ndarray) -> None:
    """Zero the first column below its top, by a Householder reflection of the whole block."""
    if len(block) > 1:
        top, tail, tau = scipy.linalg.lapack.dlarfg(len(block), block[0, 0], block[1:, 0].copy())
        vector = np.concatenate([[1.0], tail])
        block -= np.outer(tau * vector, vector @ block)
        block[:, 0] = 0
        block[0, 0] = top
