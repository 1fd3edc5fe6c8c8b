"""Triangles of one X under many sets of weights, as an iterative fit needs them.

One pass over a block gives X b, the weights that follow from it, and the weighted
cross-products. Their Cholesky factor is the triangle, at half the cost of a QR. But it squares
the condition number, so wherever its pivots show a loss of digits, the QR takes over.

Terms of factors alone are never expanded: `cells.py` gives their cross-products.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
import scipy

from rlike.engine.design.cells import CellGroups
from rlike.engine.design.matrix import BLOCK_CELLS, DesignMatrix, Rows, height_of, spans
from rlike.engine.design.reduction import triangle_of
from rlike.engine.design.selection import places_of, side_by_side
from rlike.engine.least_squares.solve import Triangle
from rlike.numerics.threads import parallel_map
from rlike.numerics.totals import added

_Result = TypeVar("_Result")
# A squared pivot below this share of its column's sum of squares costs over four digits.
_SMALLEST_PIVOT = 1e-4
_CELLS_IN_GROUP = 256  # So that the table of two groups stays in the processor's cache.
_LARGEST_TABLES = 2**19  # The most entries in all tables together: 4 MB for each thread.
# With no more entries than this, X's products cost less than making the groups would.
_TOO_SMALL_FOR_GROUPS = 20_000
# The fewest rows in a block, so that adding up the blocks' products costs little beside making
# them.
_FEWEST_ROWS = 512
# A pass with fewer multiplications takes under about 2 ms, and threads would only slow it.
_SHORT_PASS = 12_000_000
_VECTORS = 12  # About how many arrays of a block's length the caller needs.
_NO_GROUPS = CellGroups([])

# Given some rows and their X b, it returns the working weights, working residuals and deviance.
Working: TypeAlias = Callable[[slice, np.ndarray], tuple[np.ndarray, np.ndarray, float]]
# The triangle of X and X b + residuals, the deviance, and the weighted sum of the squared
# residuals. There is no triangle if either sum is not finite.
Reweighted: TypeAlias = tuple[Triangle | None, float, float]


class _Block(NamedTuple):
    dense: np.ndarray
    cells: list[np.ndarray]  # Each row's cell, in each group.


class Reweighting:
    def __init__(self, matrix: DesignMatrix) -> None:
        self.matrix, self.grouped, design = matrix, _NO_GROUPS, matrix.design
        self.uses_products = design.absorbed is None and design.width * len(matrix) > 0
        if self.uses_products and len(matrix) * design.width > _TOO_SMALL_FOR_GROUPS:
            self._make_groups()
        dense = [one for one in design.blocks if not (self.grouped.groups and one.is_of_factors)]
        self.columns, self.layout = places_of(dense), side_by_side(dense)
        held = _VECTORS + self.uses_products * len(self.columns)
        self.runs = spans(len(matrix), max(BLOCK_CELLS // held, _FEWEST_ROWS))
        self.map: Any = map if len(matrix) * design.width**2 < _SHORT_PASS else parallel_map
        self.shift = np.zeros(design.width + 1)  # What is taken out of each column.
        # A single block is kept. Several are filled afresh in each pass, since keeping them would
        # be no quicker.
        is_kept = self.uses_products and len(self.runs) == 1
        self.only_block = self._block(self.runs[0]) if is_kept else None
        if self.uses_products and design.intercept:
            self._centre()

    def _make_groups(self) -> None:
        """Group the terms of factors alone, if that pays."""
        design = self.matrix.design
        grouped = CellGroups([one for one in design.blocks if one.is_of_factors], _CELLS_IN_GROUP)
        counts, dense = [one.count for one in grouped.groups], design.width - len(grouped.places)
        with_factors = [one for one in design.blocks if design.factors.keys() & one.term]
        slopes = len(places_of(with_factors)) - len(grouped.places)
        tables = sum(map(math.prod, combinations(counts, 2))) + sum(counts) * dense
        # With large tables or many slopes by level, the QR by cells is quicker.
        self.uses_products = tables < _LARGEST_TABLES and slopes < 60
        # A total by cell costs about as much as one more dense column does.
        if self.uses_products and len(grouped.places) > len(counts) * (dense + 1):
            self.grouped = grouped

    def _centre(self) -> None:
        """Subtract rough means from the columns, to save digits.

        Blocks that are not kept would need this in every pass, so then it is done only if some mean
        is large.
        """
        spaced = np.arange(0, len(self.matrix), len(self.matrix) // 128 + 1)
        sample = (self.only_block or self._block(spaced)).dense
        means = np.add.reduce(sample, axis=1) / sample.shape[1]
        means[0] = 0
        if self.only_block or (np.abs(means) > 3 * sample.std(axis=1)).any():
            sample -= means[:, None]
            self.shift[self.columns] = means

    def _block(self, rows: Rows, out: np.ndarray | None = None) -> _Block:
        dense = np.empty((len(self.columns), height_of(rows))) if out is None else out
        self.matrix.fill(dense, rows, self.layout)
        if np.count_nonzero(self.shift):
            dense -= self.shift[self.columns, None]
        positions = self.matrix.positions(rows)
        return _Block(
            dense, [self.matrix.cells(one.factors, positions) for one in self.grouped.groups]
        )

    def _multiplier(self, coefficients: np.ndarray) -> Callable[[_Block], np.ndarray]:
        slopes = coefficients[self.columns]
        if self.matrix.design.intercept:
            slopes[0] += self.shift[:-1].dot(coefficients)
        tables = [group.values(coefficients)[0] for group in self.grouped.groups]

        def times(block: _Block) -> np.ndarray:
            values: np.ndarray = slopes.dot(block.dense)
            for table, cells in zip(tables, block.cells, strict=True):
                values += table.take(cells)
            return values

        return times

    def map_times(
        self, function: Callable[..., _Result], *vectors: np.ndarray
    ) -> Iterator[_Result]:
        """Apply a function to each run of rows, and to X times each vector on those rows."""
        if not self.uses_products:
            whole = [self.matrix.times(vector) for vector in vectors]
            return parallel_map(lambda at: function(at, *(one[at] for one in whole)), self.runs)
        multipliers = list(map(self._multiplier, vectors))

        def apply(rows: slice) -> _Result:
            block = self.only_block or self._block(rows)
            return function(rows, *[times(block) for times in multipliers])

        return self.map(apply, self.runs)

    def triangle(self, coefficients: np.ndarray, working: Working) -> Reweighted:
        if self.uses_products:
            of_rows = partial(self._products, self._multiplier(coefficients), working)
            deviance, products, *tables = added(self.map(of_rows, self.runs))
            squares = products.item(-1)
            if not math.isfinite(deviance + squares):
                return None, deviance, squares
            if tables:
                products = self._with_groups(products, tables)
            if found := self._cholesky(products, coefficients):
                return found, deviance, squares
            self.uses_products, self.only_block = False, None
        weights, response = np.empty((2, len(self.matrix)))

        @np.errstate(all="ignore")
        def store(rows: slice, values: np.ndarray) -> list[float]:
            weights[rows], residuals, deviance = working(rows, values)
            response[rows] = values + residuals
            return [deviance, float((weights[rows] * residuals) @ residuals)]

        deviance, squares = added(self.map_times(store, coefficients))
        if not math.isfinite(deviance + squares):
            return None, deviance, squares
        return triangle_of(lambda _: (response[None], weights), self.matrix), deviance, squares

    @np.errstate(all="ignore")
    def _products(
        self, times: Callable[[_Block], np.ndarray], working: Working, rows: slice
    ) -> list[Any]:
        """The deviance, the products of the dense columns and residuals, and the cells' totals."""
        width = len(self.columns) + 1
        # BLAS is quickest on a multiple of four columns.
        padded = np.empty((-(-width // 4) * 4, rows.stop - rows.start))
        padded[width:], weighted = 0, padded[:width]
        block = self.only_block or self._block(rows, weighted[:-1])
        weights, residuals, deviance = working(rows, times(block))
        roots = np.sqrt(weights)
        np.multiply(block.dense, roots, out=weighted[:-1])
        np.multiply(residuals, roots, out=weighted[-1])
        # Unlike @, dot() lets other threads run however small its result is.
        sums = [deviance, padded.dot(padded.T)[:width, :width]]
        if block.cells:
            weighted *= roots
            sums += self.grouped.column_totals(block.cells, weighted)
            sums += self.grouped.weight_totals(block.cells, weights)
        return sums

    def _with_groups(self, products: np.ndarray, tables: list[np.ndarray]) -> np.ndarray:
        """The cross-products of all of [X residuals]."""
        grouped, count = self.grouped, len(self.grouped.groups)
        across = grouped.products(tables[:count], len(products))
        whole = np.block([[products, across], [across.T, grouped.cross_products(tables[count:])]])
        order = np.argsort(np.hstack([self.columns, self.matrix.design.width, grouped.places]))
        return whole.take(order, axis=0).take(order, axis=1)

    def _cholesky(self, products: np.ndarray, coefficients: np.ndarray) -> Triangle | None:
        """The triangle, if Cholesky's method keeps enough of its digits."""
        width = len(coefficients)
        rows, failed_at = scipy.linalg.lapack.dpotrf(products)
        pairs = zip(rows.diagonal()[:width].tolist(), products.diagonal().tolist(), strict=False)
        # The bounds keep clear of squares that have underflowed or overflowed.
        if failed_at or not all(1e-250 < _SMALLEST_PIVOT * b < a * a < 1e250 for a, b in pairs):
            return None
        rows[0] += self.shift * rows.item(0)
        # The working response is the residuals plus X b.
        rows[:, width] += rows[:, :width].dot(coefficients)
        return Triangle(rows, width)
