"""The second stage: the criterion as a function of the random effects' covariance.

With Σ = Λ Λ' relative to the residual variance, V = I + Z Σ Z', and R the triangle of [X y]
weighted by V⁻¹, the profiled criterion (Bates, Mächler, Bolker and Walker 2015) is

    log |V| + the sum of column_df[a] × log R[a, a]² + a constant.

For y, `column_df` is the residual degrees of freedom. For X's columns it is 1 under REML, else 0.
"""

import math
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy

from rlike.engine.least_squares.solve import Solution, solve
from rlike.engine.least_squares.triangle import triangle
from rlike.engine.rows.source import RowSource
from rlike.errors import DataError
from rlike.models.mixed.common.random_design import GroupingFactor, RandomDesign
from rlike.models.mixed.common.small_matrices import (
    GroupedRows,
    identities,
    outer,
    stacked,
    times,
    whiten,
)
from rlike.models.mixed.linear.condense import Condensed, Layout, arrange, condense
from rlike.models.mixed.linear.corner import Corner, SparseColumns, dense_corner, scale_rows
from rlike.numerics.threads import blas_for

_COSTLY = 400  # With more crossed effects than this, an evaluation takes over about 10 ms.
_INVERTIBLE = 1e-2  # Dividing twice by a standard deviation this small costs four digits.


class Covariance(NamedTuple):
    """Σ by its principal axes. In one matrix, a small variance would lose digits to a large one."""

    axes: np.ndarray  # Orthogonal, with a block for each term.
    sizes: np.ndarray  # The standard deviation along each axis.

    @property
    def root(self) -> np.ndarray:
        return np.asarray(self.axes * self.sizes)

    def part(self, span: slice) -> "Covariance":
        return Covariance(self.axes[span, span], self.sizes[span])


class GroupProducts(NamedTuple):
    """Products with each group's columns Z, along the axes of Σ, for derivatives and modes."""

    own: np.ndarray  # Z'V⁻¹Z.
    border: np.ndarray  # Z'V⁻¹[X y] R⁻¹.


@dataclass(frozen=True, eq=False)
class Objective:
    """The criterion. Its rows have X orthonormal, and y as least-squares residuals of length 1."""

    random: RandomDesign
    layout: Layout
    rows: Condensed
    sparse: SparseColumns | None
    least_squares: Solution
    nobs: int
    log_weights: float
    reml: bool

    @classmethod
    def of(cls, random: RandomDesign, source: RowSource, reml: bool) -> "Objective":
        layout, sparse = arrange(random.factors, source), None
        if layout.is_sparse:
            rows, sparse = SparseColumns.of(layout, source.in_memory("lmer()"))
        else:
            rows = condense(layout, source)
        width, census = source.recipe.design.width + 1, source.census
        border = [*(stacked(one[:, -width:]) for one in rows.group_rows), rows.within[:, -width:].T]
        fit = solve(triangle(np.concatenate(border, axis=1).T), width - 1)
        change = _standardising(fit, source)

        def changed(columns: np.ndarray) -> np.ndarray:
            leading, last = columns[..., :-width, :], columns[..., -width:, :]
            return np.concatenate([leading, change.T @ last], axis=-2)

        rows = Condensed(list(map(changed, rows.group_rows)), changed(rows.within.T).T)
        sparse = sparse and sparse._replace(with_border=sparse.with_border @ change)
        is_weighted = census.lightest != 1 or census.weights_vary
        log_weights = source.totals.log_weights if is_weighted else 0
        reml = reml and fit.rank > 0
        return cls(random, layout, rows, sparse, fit, census.observations, log_weights, reml)

    @property
    def df(self) -> int:
        return self.nobs - self.reml * self.least_squares.rank

    @cached_property
    def column_df(self) -> np.ndarray:
        return np.array([self.reml] * self.least_squares.rank + [self.df], dtype=float)

    @cached_property
    def constant(self) -> float:
        fit = self.least_squares
        of_x = 2 * fit.log_volume if self.reml else 0
        of_y = self.df * (1 + math.log(2 * math.pi * fit.rss[0] / self.df))
        return float(of_x + of_y - self.log_weights)

    @property
    def is_costly(self) -> bool:
        """Whether evaluations are so slow that the search should stop at about seven digits."""
        return sum(factor.size for factor in self.layout.crossed) > _COSTLY

    def threads(self) -> AbstractContextManager[None]:
        """Let BLAS use threads only if the corner is wide, since they slow a narrow one."""
        width = len(self.column_df) + sum(factor.size for factor in self.layout.crossed)
        return blas_for(width)

    def solution(self, upper: np.ndarray) -> Solution:
        """Generalised least squares in the user's units, from the triangle R."""
        fit, length = self.least_squares, math.sqrt(self.least_squares.rss[0])
        rows = upper[:-1, :-1] @ fit.upper
        rows[:, -1] += upper[:-1, -1] * length
        return replace(fit, upper=rows, leftover=upper[-1:, -1:] * length)

    def eliminate(self, covariance: Covariance) -> "Elimination":
        """Take out the levels from the finest up, and then the corner."""
        whitened, log_determinant, passed = [], 0.0, list[GroupedRows]()
        for level, group_rows in zip(self.layout.levels, self.rows.group_rows, strict=True):
            width, (axes, sizes) = level.factor.width, covariance.part(level.factor.span)
            if passed:
                group_rows, rest = level.sweep([*passed, GroupedRows.of(group_rows)])
                passed = [rest]
            own = axes.T @ group_rows[:, :width]
            # Sparse columns are whitened later. Whitening an identity here gives the matrix for
            # that.
            columns = [own, group_rows[:, width:], *([identities(own)] if self.sparse else [])]
            scaled = own * sizes[:, None]
            whitened_rows, gained = whiten(scaled, np.concatenate(columns, axis=1))
            whitened.append((scaled, whitened_rows))
            log_determinant += gained
            parents = np.concatenate([level.parents] * width)
            passed.append(GroupedRows(stacked(whitened_rows[:, width:]), parents))
        crossed, within, root = self.layout.crossed, self.rows.within, covariance.root
        if self.sparse:
            whitener, border = whitened_rows[:, -width:], whitened_rows[:, width:-width]
            corner = self.sparse.corner(whitener, border, within, crossed, root)
        else:
            rows = np.concatenate([*(one.columns for one in passed), within.T], axis=1)
            corner = dense_corner(rows, crossed, root)
        if size := len(corner.products):
            log_determinant += 2 * np.log(np.abs(corner.upper.diagonal()[:size])).sum()
        return Elimination(self, covariance, whitened, corner, log_determinant)


def _standardising(fit: Solution, source: RowSource) -> np.ndarray:
    """The matrix that takes [X y] to the objective's columns."""
    if source.census.observations <= fit.rank or fit.rss[0] <= 1e-28 * (fit.effects**2).sum():
        raise DataError(
            f"The fixed effects fit {source.recipe.design.terms.response} exactly, "
            "so no variance is left to divide between the groups and the residual."
        )
    change = np.zeros((len(fit.norms) + 1, fit.rank + 1))
    change[fit.kept, :-1] = fit.inverse
    change[:-1, -1], change[-1, -1] = -fit.estimates, 1
    change[:, -1] /= math.sqrt(fit.rss[0])
    return change


@dataclass(frozen=True, eq=False)
class Elimination:
    objective: Objective
    covariance: Covariance
    whitened: list[tuple[np.ndarray, np.ndarray]]  # Each level's Z Λ, and its rows weighted by V⁻¹.
    corner: Corner
    log_determinant: float

    @property
    def upper(self) -> np.ndarray:
        size = len(self.corner.products)
        return self.corner.upper[size:, size:].copy()

    def products(self) -> dict[GroupingFactor, GroupProducts]:
        """Substitute back, from the corner down to the finest level."""
        crossed = self.objective.layout.crossed
        inverse = scipy.linalg.lapack.dtrtri(self.corner.upper)[0]
        coefficients = scale_rows(inverse.copy(), crossed, self.covariance.root)
        found, end = self._of_levels(coefficients), 0
        for factor in crossed:
            start, end = end, end + factor.size
            found[factor] = self._of_crossed(factor, slice(start, end), inverse, coefficients)
        return found

    def _of_levels(self, coefficients: np.ndarray) -> dict[GroupingFactor, GroupProducts]:
        """`above` has the rows of the whole triangle's inverse for each group's ancestors."""
        levels, sparse = self.objective.layout.levels, self.objective.sparse
        found, above, border = {}, np.empty((0, 0, 1)), len(self.objective.column_df)
        for (factor, parents), (scaled, whitened_rows) in zip(
            levels[::-1], self.whitened[::-1], strict=True
        ):
            width, nested = factor.width, len(above)
            products = np.einsum("abj,acj->bcj", whitened_rows[:, :width], whitened_rows)
            own, rest = products[:, :width], products[:, width + nested :]
            if sparse:
                size = len(sparse.within)
                squares, shares = sparse.through(rest[:, border:], coefficients[:size])
                shares += coefficients[size:, size:].T @ rest[:, :border]
                return {factor: GroupProducts(own - squares, shares)}
            shares = coefficients.T @ rest
            if nested:
                above = above.take(parents, axis=2)
                inherited = times(products[:, width : width + nested], above)
                inherited[:, nested:] += shares
                shares = inherited
            explained = outer(shares[:, :-border]) if shares.shape[1] > border else 0
            found[factor] = GroupProducts(own - explained, shares[:, -border:])
            if factor is not levels[0].factor:
                above = _with_level(self.covariance.part(factor.span), scaled, shares, above)
        return found

    def _of_crossed(
        self, factor: GroupingFactor, rows: slice, inverse: np.ndarray, coefficients: np.ndarray
    ) -> GroupProducts:
        (axes, sizes), size = self.covariance.part(factor.span), len(self.corner.products)
        shape = factor.width, len(factor.groups)

        def by_group(matrix: np.ndarray) -> np.ndarray:
            return matrix.reshape(*shape, -1).transpose(0, 2, 1)

        if sizes.min() > _INVERTIBLE:  # This way is quicker, and loses fewer digits.
            shares, undo = by_group(inverse[rows]), 1 / sizes[:, None]
            own = (identities(shares) - outer(shares[:, :size])) * undo * undo[:, None]
            return GroupProducts(own, -shares[:, size:] * undo[:, None])
        products = self.corner.products[rows]
        shares = np.tensordot(axes.T, by_group(products @ coefficients), 1)
        own = np.einsum("ac,ajbj,bd->cdj", axes, products[:, rows].reshape(shape * 2), axes)
        return GroupProducts(own - outer(shares[:, :size]), shares[:, size:])


def _with_level(
    covariance: Covariance, scaled: np.ndarray, shares: np.ndarray, above: np.ndarray
) -> np.ndarray:
    """Put a level's rows of the inverse on top of those of its ancestors."""
    (width, columns, count), root = shares.shape, covariance.root
    result = np.zeros((width + len(above), width + columns, count))
    inverse_root = whiten(scaled.transpose(1, 0, 2), root.T[:, :, None].repeat(count, axis=2))[0]
    result[:width, :width] = inverse_root.transpose(1, 0, 2)
    result[:width, width:] = -np.tensordot(root * covariance.sizes, shares, 1)
    if len(above):
        result[width:, width:] = above
    return result
