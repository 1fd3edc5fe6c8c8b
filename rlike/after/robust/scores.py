"""All that the robust covariances know of a fit: its scores, and the bread around them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from rlike.after.coefficients.chosen_covariance import unit_rows
from rlike.engine.design.matrix import DesignMatrix, Rows, block_height, spans
from rlike.engine.least_squares.solve import Solution
from rlike.errors import ArgumentError
from rlike.fits.capabilities import Scores, WorkingFit, WorkingValues
from rlike.numerics.limits import check_cells
from rlike.numerics.threads import parallel_map
from rlike.printing.numbers import UNDEFINED, nan_as_undefined
from rlike.results.tables import Table, labels

Robust = WorkingFit | Scores
_Result = TypeVar("_Result")
_MOST_BY_DEFAULT = 2000  # The covariance of this many coefficients takes 32 MB.


class ScoreBlock(NamedTuple):
    """Some rows. Their scores are `basis * residuals`; a row of weight zero has zeros."""

    basis: np.ndarray  # One column for each row. The receiver may overwrite it.
    residuals: np.ndarray  # Multiplied by the roots of the weights.
    roots: np.ndarray | None
    rows: Any


def covered_columns(fit: Robust, complete: bool) -> np.ndarray:
    """The kept columns. If they are very many, only those outside the absorbed factor."""
    kept, absorbed = fit.aliasing.kept, isinstance(fit, WorkingFit) and fit.design.absorbed
    if complete or not absorbed or len(kept) <= _MOST_BY_DEFAULT:
        return kept
    return np.asarray(kept[(kept < absorbed.span.start) | (kept >= absorbed.span.stop)])


class RowScores(ABC):
    """How to make the scores on any rows. It holds no rows, so that Dask can ship it."""

    columns: np.ndarray  # The places of the coefficients for which the covariance is made.
    has_zero_weights: bool

    @staticmethod
    def of(fit: Robust, complete: bool, *, in_q: bool = False) -> "RowScores":
        if isinstance(fit, WorkingFit):
            return WorkingScores.of_working(fit, complete, in_q)
        has_zero_weights = fit.census.observations < fit.census.rows
        return StatedScores(
            fit.row_scores(), fit.row_leverages(), fit.bread, fit.aliasing.kept, has_zero_weights
        )

    @abstractmethod
    def counted(self, matrix: DesignMatrix) -> np.ndarray | None:
        """Which rows have any weight; None for all."""

    @abstractmethod
    def map(
        self, function: Callable[[ScoreBlock], _Result], matrix: DesignMatrix
    ) -> Iterator[_Result]: ...

    @abstractmethod
    def leverages(self, matrix: DesignMatrix) -> np.ndarray: ...

    @abstractmethod
    def sandwiched(self, meat: np.ndarray) -> np.ndarray:
        """The meat, which is the cross-products of the scores, with the bread on both sides."""

    @abstractmethod
    def in_own_basis(self, weights: np.ndarray) -> np.ndarray:
        """Weights on the scores of the coefficients, as weights on the scores that `map` gives."""

    def covariance(self, fit: Robust, meat: np.ndarray) -> Table:
        """The covariance of the coefficients, from the cross-products of the scores."""
        names = labels(map(fit.names.__getitem__, self.columns.tolist()))
        return Table(nan_as_undefined(self.sandwiched(meat)), names, names.copy(), copy=False)


@dataclass(frozen=True, eq=False)
class StatedScores(RowScores):
    """The scores and the bread as a model gives them."""

    scores: Callable[[DesignMatrix], np.ndarray]
    hat: Callable[[DesignMatrix], np.ndarray] | None
    bread: np.ndarray
    columns: np.ndarray
    has_zero_weights: bool

    def counted(self, matrix: DesignMatrix) -> np.ndarray | None:
        return np.asarray(matrix.frame.weights) > 0 if self.has_zero_weights else None

    def map(
        self, function: Callable[[ScoreBlock], _Result], matrix: DesignMatrix
    ) -> Iterator[_Result]:
        yield function(ScoreBlock(self.scores(matrix), np.ones(len(matrix)), None, slice(None)))

    def leverages(self, matrix: DesignMatrix) -> np.ndarray:
        assert self.hat is not None
        return self.hat(matrix)

    def sandwiched(self, meat: np.ndarray) -> np.ndarray:
        return np.asarray(self.bread @ meat @ self.bread.T)

    def in_own_basis(self, weights: np.ndarray) -> np.ndarray:
        return weights


@dataclass(frozen=True, eq=False)
class WorkingScores(RowScores):
    """A row's score is its X times its working residual, so X need never be whole.

    Scores are in Q, the orthonormal basis of the weighted X, which keeps the digits that the
    cross-products of X would lose. With an absorbed factor Q is too large. The scores are then
    multiplied by the bread at once, for only the coefficients in `columns`.
    """

    solution: Solution
    working: Callable[[DesignMatrix], WorkingValues]
    columns: np.ndarray
    has_zero_weights: bool
    bread: np.ndarray | None = None  # Those columns of the inverse of X'WX; None for the basis Q.

    @classmethod
    def of_working(cls, fit: WorkingFit, complete: bool, in_q: bool) -> "WorkingScores":
        columns, bread = fit.solution.kept, None
        if in_q or not fit.design.absorbed:
            fit.solution.inverse  # noqa: B018  # If it is too large, this says so before any work.
        else:
            columns, width = covered_columns(fit, complete), fit.design.width
            check_cells(width, len(columns), "The covariance of all coefficients")
            bread = np.ascontiguousarray(fit.solution.times_covariance(unit_rows(columns, width).T))
        return cls(fit.solution, fit.working_values(), columns, fit.nobs < fit.census.rows, bread)

    @property
    def to_scores(self) -> np.ndarray:
        """A row of X, times its weight, its residual and this matrix, is that row's score."""
        return (
            self.solution.with_aliased(self.solution.inverse) if self.bread is None else self.bread
        )

    def counted(self, matrix: DesignMatrix) -> np.ndarray | None:
        return np.asarray(self.working(matrix).roots) > 0 if self.has_zero_weights else None

    def blocks(self, matrix: DesignMatrix) -> Callable[[Rows], ScoreBlock]:
        roots, residuals = self.working(matrix)

        def block(rows: Any) -> ScoreBlock:
            if self.bread is None:
                basis = self.solution.whiten(matrix.block(rows))
            else:
                basis = (matrix.sparse_block(rows).T @ self.bread).T
            if roots is not None:
                basis *= roots[rows]
            return ScoreBlock(basis, residuals[rows], None if roots is None else roots[rows], rows)

        return block

    def map(
        self, function: Callable[[ScoreBlock], _Result], matrix: DesignMatrix
    ) -> Iterator[_Result]:
        block = self.blocks(matrix)
        is_dense = self.bread is None
        runs = matrix.runs() if is_dense else spans(len(matrix), block_height(len(self.columns)))
        return parallel_map(lambda rows: function(block(rows)), runs)

    def leverages(self, matrix: DesignMatrix) -> np.ndarray:
        hat, roots = matrix.by_row(self.solution.unit_variances), self.working(matrix).roots
        return hat if roots is None else hat * roots**2

    def sandwiched(self, meat: np.ndarray) -> np.ndarray:
        if self.bread is not None:
            return meat
        return np.asarray(self.solution.inverse @ meat @ self.solution.inverse.T)

    def in_own_basis(self, weights: np.ndarray) -> np.ndarray:
        if self.bread is None:
            return np.asarray(self.solution.factor @ weights)
        return np.linalg.solve(self.bread[self.columns], weights)


def counted_rows(fit: Robust) -> int:
    """The rows that have any weight. A model's `nobs` may count events or people instead."""
    return fit.nobs if isinstance(fit, WorkingFit) else fit.census.observations


def per_residual_df(fit: Robust, count: int) -> float:
    """The factor that makes up for the coefficients that were estimated."""
    df = counted_rows(fit) - fit.rank
    return count / df if df > 0 else UNDEFINED


def check_type(fit: Robust, kind: str, has_leverages: bool) -> None:
    if kind not in ("HC0", "HC1") and not has_leverages:
        raise ArgumentError(
            f'type="{kind}" does not apply to {fit.description}. Use "HC0" or "HC1".'
        )
