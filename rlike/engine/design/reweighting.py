"""Triangles of one X under many sets of weights, as an iterative fit needs them.

One pass over a block gives X b, the weights that follow from it, and the weighted
cross-products. Their Cholesky factor is the triangle, at half the cost of a QR. But it squares
the condition number, so wherever its pivots show a loss of digits, the QR takes over.

Terms made of factors alone are never expanded. They are gathered into groups with few cells,
and their cross-products come from the weights' totals in each cell and each pair of cells.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import combinations
from operator import iadd
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
import scipy

from rlike.engine.design.design import Design, TermColumns, cross_columns
from rlike.engine.design.matrix import BLOCK_CELLS, DesignMatrix, Rows, height_of, spans
from rlike.engine.design.reduction import triangle_of
from rlike.engine.design.selection import side_by_side
from rlike.engine.least_squares.solve import Triangle
from rlike.numerics.threads import parallel_map

_Result = TypeVar("_Result")
_SMALLEST_PIVOT = 1e-4  # Of its column's sum of squares. Such a pivot costs four digits.
_CELLS_IN_GROUP = 256  # So that the table of two groups stays in the processor's cache.
_LARGEST_TABLES = 2**19  # Entries of all tables together: 4 MB for each thread.
_TOO_SMALL_FOR_GROUPS = 20_000  # Cells of X, whose products cost less than making the groups.
_FEWEST_ROWS = 512  # So that adding up the blocks' products costs little beside making them.
_SHORT_PASS = 12_000_000  # Products; about 2 ms, which starting threads would lengthen.
_VECTORS = 12  # About how many arrays of a block's length the caller needs.

# From some rows and their X b: the working weights, the working residuals, and the deviance.
Working: TypeAlias = Callable[[slice, np.ndarray], tuple[np.ndarray, np.ndarray, float]]


class Reweighted(NamedTuple):
    triangle: Triangle | None  # Of X and X b + residuals. None if either sum is not finite.
    deviance: float
    squares: float  # The weighted sum of the squared residuals.


class _FactorGroup(NamedTuple):
    factors: list[str]
    columns: np.ndarray  # Their places in X.
    coding: np.ndarray  # `coding[j][cell]` is the value of the group's column j.


class _Block(NamedTuple):
    dense: np.ndarray
    cells: list[np.ndarray]  # For each group.


def _cell_count(design: Design, factors: Sequence[str]) -> int:
    return math.prod(len(design.factors[label].levels) for label in factors)


def _width(terms: Sequence[TermColumns]) -> int:
    return sum(len(term.columns) for term in terms)


def _places(terms: Sequence[TermColumns]) -> np.ndarray:
    return np.array([at for one in terms for at in one.columns], int)


def _grouped(design: Design, terms: list[TermColumns]) -> list[tuple[list[str], list[TermColumns]]]:
    groups: list[tuple[list[str], list[TermColumns]]] = []
    for term in sorted(terms, key=lambda one: -_cell_count(design, one.term)):
        for factors, members in groups:
            added = [label for label in term.term if label not in factors]
            if not added or _cell_count(design, factors + added) <= _CELLS_IN_GROUP:
                factors += added
                members.append(term)
                break
        else:
            groups.append((list(term.term), [term]))
    return groups


def _group(design: Design, factors: list[str], terms: list[TermColumns]) -> _FactorGroup:
    sizes = [len(design.factors[label].levels) for label in factors]
    codes = dict(zip(factors, np.indices(sizes).reshape(len(sizes), -1), strict=True))
    coding = [
        cross_columns([part.coding.take(codes[part.label], axis=1) for part in term.parts])
        for term in terms
    ]
    return _FactorGroup(factors, _places(terms), np.vstack(coding))


class Reweighting:
    def __init__(self, matrix: DesignMatrix) -> None:
        self.matrix, self.groups = matrix, list[_FactorGroup]()
        design, dense = matrix.design, matrix.design.blocks
        self.uses_products = design.absorbed is None and design.width * len(matrix) > 0
        if self.uses_products and len(matrix) * design.width > _TOO_SMALL_FOR_GROUPS:
            dense = self._make_groups()
        held = _VECTORS + self.uses_products * _width(dense)
        self.runs = spans(len(matrix), max(BLOCK_CELLS // held, _FEWEST_ROWS))
        if not self.uses_products:
            return
        self.columns, self.layout = _places(dense), side_by_side(dense)
        self.buffers: list[np.ndarray] = []
        self.shift: np.ndarray | None = None
        # Many blocks are filled afresh in each pass, since keeping them would be no quicker.
        self.only_block = self._block(self.runs[0]) if len(self.runs) == 1 else None
        if design.intercept:
            self._centre()

    def _make_groups(self) -> list[TermColumns]:
        """Group the terms of factors alone, if that pays, and return the other terms."""
        design = self.matrix.design
        of_factors = [one for one in design.term_blocks if design.factors.keys() >= set(one.term)]
        dense = [one for one in design.blocks if not any(one is other for other in of_factors)]
        grouped = _grouped(design, of_factors)
        counts = [_cell_count(design, factors) for factors, _ in grouped]
        slopes = _width([one for one in dense if design.factors.keys() & one.term])
        tables = sum(map(math.prod, combinations(counts, 2))) + sum(counts) * _width(dense)
        # With large tables or many slopes by level, the QR by cells is quicker.
        self.uses_products = tables < _LARGEST_TABLES and slopes < 60
        # A total by cell costs about as much as one more dense column does.
        if not self.uses_products or _width(of_factors) <= len(grouped) * (_width(dense) + 1):
            return design.blocks
        self.groups = [_group(design, *one) for one in grouped]
        return dense

    def _centre(self) -> None:
        """Take rough means out of the columns. If it must be done in each pass, only large ones."""
        spaced = np.arange(0, len(self.matrix), len(self.matrix) // 128 + 1)
        sample = (self.only_block or self._block(spaced)).dense
        shift = np.add.reduce(sample, axis=1) / sample.shape[1]
        shift[0] = 0
        if self.only_block or (np.abs(shift) > 3 * sample.std(axis=1)).any():
            sample -= shift[:, None]
            self.shift = shift

    def _map_runs(self, function: Callable[..., _Result], *given: Any) -> Iterator[_Result]:
        """Apply a function to each run of rows and a buffer, which later runs use again.

        The buffer holds the dense columns and the residuals. It is padded with zeros to a multiple
        of four columns, on which BLAS is quickest.
        """
        height = -(-len(self.matrix) // len(self.runs))

        def apply(rows: slice) -> _Result:
            try:
                buffer = self.buffers.pop()
            except IndexError:
                buffer = np.zeros((len(self.columns) // 4 * 4 + 4, height))
            buffer[:, height_of(rows) :] = 0
            result = function(rows, buffer, *given)
            self.buffers.append(buffer)
            return result

        is_short = len(self.matrix) * self.matrix.design.width**2 < _SHORT_PASS
        return (map if is_short else parallel_map)(apply, self.runs)

    def _block(self, rows: Rows, buffer: np.ndarray | None = None) -> _Block:
        shape = len(self.columns), height_of(rows)
        dense = np.empty(shape) if buffer is None else buffer[: shape[0], : shape[1]]
        self.matrix.fill(dense, rows, self.layout)
        if self.shift is not None:
            dense -= self.shift[:, None]
        cells = [self.matrix.cells(one.factors, self.matrix.positions(rows)) for one in self.groups]
        return _Block(dense, cells)

    def _multiplier(self, coefficients: np.ndarray) -> Callable[[_Block], np.ndarray]:
        slopes = coefficients[self.columns]
        if self.shift is not None:
            slopes[0] += self.shift.dot(slopes)
        tables = [coefficients[group.columns] @ group.coding for group in self.groups]

        def times(block: _Block) -> np.ndarray:
            values: np.ndarray = slopes @ block.dense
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

        def apply(rows: slice, buffer: np.ndarray) -> _Result:
            block = self.only_block or self._block(rows, buffer)
            return function(rows, *[times(block) for times in multipliers])

        return self._map_runs(apply)

    def triangle(self, coefficients: np.ndarray, working: Working) -> Reweighted:
        if self.uses_products:
            parts = self._map_runs(self._products, self._multiplier(coefficients), working)
            deviance, dense, *tables = reduce(lambda a, b: list(map(iadd, a, b)), parts)
            sums = float(deviance), float(dense[-1, -1])
            if not math.isfinite(sum(sums)):
                return Reweighted(None, *sums)
            if found := self._cholesky(self._assembled(dense, *tables), coefficients):
                return Reweighted(found, *sums)
            self.uses_products, self.only_block, self.buffers = False, None, []
        weights, response = np.empty((2, len(self.matrix)))

        @np.errstate(all="ignore")
        def store(rows: slice, values: np.ndarray) -> tuple[float, float]:
            weights[rows], residuals, deviance = working(rows, values)
            response[rows] = values + residuals
            return deviance, float((weights[rows] * residuals) @ residuals)

        deviance, squares = map(sum, zip(*self.map_times(store, coefficients), strict=True))
        if not math.isfinite(deviance + squares):
            return Reweighted(None, deviance, squares)
        triangle = triangle_of(lambda _: (response[None], weights), self.matrix)
        return Reweighted(triangle, deviance, squares)

    @np.errstate(all="ignore")
    def _products(
        self,
        rows: slice,
        padded: np.ndarray,
        times: Callable[[_Block], np.ndarray],
        working: Working,
    ) -> list[Any]:
        """The deviance, the dense columns' products, and their totals by cell and pair of cells."""
        block = self.only_block or self._block(rows, padded)
        buffer = padded[: len(self.columns) + 1, : height_of(rows)]
        weights, residuals, deviance = working(rows, times(block))
        roots = np.sqrt(weights)
        np.multiply(block.dense, roots, out=buffer[:-1])
        np.multiply(residuals, roots, out=buffer[-1])
        # Unlike @, dot() lets other threads run however small its result is.
        products = [deviance, padded.dot(padded.T)[: len(buffer), : len(buffer)]]
        if not self.groups:
            return products
        buffer *= roots
        counted = list(zip(block.cells, [one.coding.shape[1] for one in self.groups], strict=True))
        for cells, count in counted:
            products.append(
                np.array([np.bincount(cells, one, count) for one in (*buffer, weights)])
            )
        for (first, height), (second, width) in combinations(counted, 2):
            pairs = np.bincount(first * width + second, weights, height * width)
            products.append(pairs.reshape(height, width))
        return products

    def _assembled(self, dense: np.ndarray, *tables: np.ndarray) -> np.ndarray:
        """The cross-products of [X residuals]."""
        if not self.groups:
            return dense
        width = self.matrix.design.width
        whole, places = np.empty((width + 1, width + 1)), np.append(self.columns, width)

        def put(rows: np.ndarray, columns: np.ndarray, values: np.ndarray) -> None:
            whole[np.ix_(rows, columns)], whole[np.ix_(columns, rows)] = values, values.T

        put(places, places, dense)
        for (_, own, coding), totals in zip(self.groups, tables, strict=False):
            put(places, own, totals[:-1] @ coding.T)
            put(own, own, (coding * totals[-1]) @ coding.T)
        pairs = zip(combinations(self.groups, 2), tables[len(self.groups) :], strict=True)
        for (first, second), table in pairs:
            put(first.columns, second.columns, first.coding @ table @ second.coding.T)
        return whole

    def _cholesky(self, products: np.ndarray, coefficients: np.ndarray) -> Triangle | None:
        """The triangle, if Cholesky's method keeps enough of its digits."""
        width = len(coefficients)
        rows, failed_at = scipy.linalg.lapack.dpotrf(products)
        pairs = zip(rows.diagonal()[:width].tolist(), products.diagonal().tolist(), strict=False)
        # The bounds keep clear of squares that have underflowed or overflowed.
        if failed_at or not all(1e-250 < _SMALLEST_PIVOT * b < a * a < 1e250 for a, b in pairs):
            return None
        if self.shift is not None:
            rows[0][self.columns] += self.shift * rows[0, 0]
        rows[:width, width] += rows[:width, :width].dot(coefficients)  # Residuals plus X b.
        return Triangle(rows, width)
