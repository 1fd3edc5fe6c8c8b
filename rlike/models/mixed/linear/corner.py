"""What is left once the nested factors are taken out: [Z of the crossed factors, X, y].

With Λ the root of the random effects' covariance, a corner is the triangle of [Z Λ, X, y] with
an identity under Z Λ. The crossed groups' columns are dense if they are few, and otherwise sparse.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy

from rlike.engine.design.matrix import DesignMatrix, spans
from rlike.engine.least_squares.triangle import triangle
from rlike.models.mixed.common.random_design import GroupingFactor
from rlike.models.mixed.common.small_matrices import GroupedRows, outer, stacked, sweep
from rlike.models.mixed.linear.condense import Condensed, Layout, weighted_columns
from rlike.numerics.threads import parallel_map

# Rows per block of a product that is as wide as the corner. A block takes a few megabytes.
_ROWS_AT_ONCE = 500


class Corner(NamedTuple):
    upper: np.ndarray
    products: np.ndarray  # The cross-products of Z with [Z X y], before scaling by Λ.


def scale_rows(
    matrix: np.ndarray, crossed: Sequence[GroupingFactor], root: np.ndarray
) -> np.ndarray:
    """Multiply, in place, the effects of each crossed group by their part of `root`."""
    end = 0
    for factor in crossed:
        start, end = end, end + factor.size
        rows, own = matrix[start:end], root[factor.span, factor.span]
        if factor.width == 1:
            rows *= own[0, 0]
        else:
            rows[...] = (own @ rows.reshape(factor.width, -1)).reshape(rows.shape)
    return matrix


def dense_corner(
    columns: np.ndarray, crossed: Sequence[GroupingFactor], root: np.ndarray
) -> Corner:
    upper, size = triangle(columns.T, overwrite=True), sum(factor.size for factor in crossed)
    if not crossed:
        return Corner(upper, upper[:0])
    scaled = np.hstack([scale_rows(upper.T.copy(), crossed, root.T), np.eye(len(columns), size)])
    return Corner(triangle(scaled.T, overwrite=True), upper[:, :size].T @ upper)


class SparseColumns(NamedTuple):
    """The crossed factors' columns, split by the largest factor's groups as dense ones are."""

    group_rows: Any  # A sparse matrix, with its rows in the order that `stacked` gives.
    within: np.ndarray  # The columns' cross-products within groups.
    with_border: np.ndarray  # Their cross-products with [X y] within groups.

    @classmethod
    def of(cls, layout: Layout, matrix: DesignMatrix) -> tuple[Condensed, "SparseColumns"]:
        factor, frame, rows = layout.levels[0].factor, matrix.frame, slice(0, len(matrix))
        codes, width = factor.groups.codes(frame), factor.width
        columns = weighted_columns(matrix, rows, [factor])
        group_rows = sweep(GroupedRows(columns, codes), width, len(factor.groups))
        norms = group_rows.diagonal().T
        basis = columns[:width] / np.where(norms > 0, norms, np.inf).take(codes, axis=1)
        roots, pieces = 1 if frame.weights is None else np.sqrt(frame.weights), []
        for other in layout.crossed:
            values = other.fill(np.empty((other.width, len(frame))), frame, rows) * roots
            pieces.append(_sparse_by_group(values, other.groups.codes(frame), len(other.groups)))
        crossed = scipy.sparse.hstack(pieces, "csr")
        own = _sparse_by_group(basis, codes, len(factor.groups)).T.tocsr() @ crossed
        within = (crossed.T @ crossed).toarray() - (own.T @ own).toarray()
        rest = columns[width:].T
        return Condensed([group_rows], triangle(rest)), cls(own, within, crossed.T @ rest)

    def mixed(self, matrices: np.ndarray) -> Any:
        """Each group's rows, times that group's matrix."""
        size, _, count = matrices.shape
        values = matrices.transpose(1, 0, 2).reshape(size, -1)
        return _sparse_by_group(values, np.tile(np.arange(count), size), count) @ self.group_rows

    def corner(
        self,
        whitener: np.ndarray,
        group_rows: np.ndarray,
        within: np.ndarray,
        crossed: Sequence[GroupingFactor],
        root: np.ndarray,
    ) -> Corner:
        """`group_rows` and `within` are rows of [X y]. `group_rows` must be whitened already."""
        own, border, size = self.mixed(whitener), stacked(group_rows), len(self.within)
        products = np.empty((size + len(border),) * 2)
        transposed = own.T.tocsr()

        def fill(rows: slice) -> None:
            np.add((transposed[rows] @ own).toarray(), self.within[rows], out=products[rows, :size])

        list(parallel_map(fill, spans(size, _ROWS_AT_ONCE)))
        products[:size, size:] = self.with_border + own.T @ border.T
        products[size:, :size] = products[:size, size:].T
        products[size:, size:] = within.T @ within + border @ border.T
        scaled = scale_rows(scale_rows(products.copy(), crossed, root.T).T, crossed, root.T)
        scaled[np.diag_indices(size)] += 1
        upper, failure = scipy.linalg.lapack.dpotrf(scaled, overwrite_a=True)
        return Corner(upper * np.nan if failure else upper, products[:size])

    def through(self, matrices: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For `mixed(matrices) @ right`: `outer` of its columns for Z, and the other columns."""
        own, (width, _, count), size = self.mixed(matrices), matrices.shape, len(self.within)

        def block(groups: slice) -> tuple[np.ndarray, np.ndarray]:
            rows = np.arange(width * count).reshape(width, count)[:, groups]
            product = (own[rows.ravel()] @ right).reshape(*rows.shape, -1).transpose(0, 2, 1)
            return outer(product[:, :size]), product[:, size:].copy()

        pieces = parallel_map(block, spans(count, _ROWS_AT_ONCE))
        squares, border = (np.concatenate(one, axis=2) for one in zip(*pieces, strict=True))
        return squares, border


def _sparse_by_group(values: np.ndarray, codes: np.ndarray, count: int) -> Any:
    """The sparse matrix that has each row's values in the columns of its group."""
    width, height = values.shape
    columns = codes[:, None] + count * np.arange(width)
    entries = values.T.ravel(), columns.ravel(), width * np.arange(height + 1)
    return scipy.sparse.csr_array(entries, shape=(height, width * count))
