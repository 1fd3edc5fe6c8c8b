"""Triangles of one X under many sets of weights, as an iterative fit needs them.

One sweep over a block gives X b, the weights that follow from it, and the weighted
cross-products. Their Cholesky factor is the triangle, at half the cost of a QR. But it squares
the condition number, so wherever its pivots show a loss of digits, the QR takes over.

Terms made of factors alone are never expanded. They are gathered into groups with few cells,
and their cross-products come from the weights' totals in each cell and each pair of cells.
"""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
import scipy

from rlike.design.design import Design, TermColumns, cross_columns
from rlike.design.matrix import DesignMatrix, block_height, height_of, spans
from rlike.design.selection import side_by_side
from rlike.design.triangles import triangle_of
from rlike.linalg.solve import Triangle
from rlike.linalg.threads import parallel_map

_Result = TypeVar("_Result")
_SMALLEST_PIVOT = 1e-4  # As a share of its column's sum of squares: four digits of sixteen go.
_CELLS_IN_GROUP = 256  # So that the table of two groups stays in the processor's cache.
_LARGEST_TABLES = 2**19
_TOO_SMALL_FOR_GROUPS = 20_000
_KEPT_BYTES, _KEPT_BYTES_PER_ROW = 6_000_000, 48  # Blocks within this are built only once.
_VECTORS = 12  # About how many the caller has in use beside a block.

# From some rows and their X b: the weights, the response less X b, and some numbers to add up.
Weigh: TypeAlias = Callable[[slice, np.ndarray], tuple[np.ndarray, np.ndarray, tuple[float, ...]]]


class _Group(NamedTuple):
    factors: list[str]
    columns: np.ndarray  # Their places in X.
    coding: np.ndarray  # `coding[j][cell]` is the value of the group's column j.


class _Block(NamedTuple):
    dense: np.ndarray
    cells: list[np.ndarray]  # For each group.


def _cell_count(design: Design, factors: Sequence[str]) -> int:
    return math.prod(len(design.factors[label].levels) for label in factors)


def _width(terms: Sequence[TermColumns]) -> int:
    return sum(term.span.stop - term.span.start for term in terms)


def _places(terms: Sequence[TermColumns]) -> np.ndarray:
    return np.array([at for one in terms for at in range(one.span.start, one.span.stop)], int)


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


def _group(design: Design, factors: list[str], terms: list[TermColumns]) -> _Group:
    sizes = [len(design.factors[label].levels) for label in factors]
    codes = dict(zip(factors, np.indices(sizes).reshape(len(sizes), -1), strict=True))
    coding = [
        cross_columns([part.coding.take(codes[part.label], axis=1) for part in term.parts])
        for term in terms
    ]
    return _Group(factors, _places(terms), np.vstack(coding))


class Reweighting:
    def __init__(self, matrix: DesignMatrix) -> None:
        self.matrix, self.groups = matrix, list[_Group]()
        design, dense = matrix.design, matrix.design.blocks
        self.uses_products = design.absorbed is None and design.width * len(matrix) > 0
        if self.uses_products and len(matrix) * design.width > _TOO_SMALL_FOR_GROUPS:
            dense = self._make_groups()
        self.runs = spans(len(matrix), block_height(_VECTORS + self.uses_products * _width(dense)))
        if not self.uses_products:
            return
        self.columns, self.layout = _places(dense), side_by_side(dense)
        self.scratch, self.kept = threading.local(), dict[int, _Block]()
        per_row = 8 * (len(self.columns) + len(self.groups))
        self.keeps = (per_row - _KEPT_BYTES_PER_ROW) * len(matrix) < _KEPT_BYTES
        self.shift: np.ndarray | None = None
        if design.intercept:
            self._centre()

    def _make_groups(self) -> list[TermColumns]:
        """Group the terms of factors alone, if that pays, and return the other terms."""
        design = self.matrix.design
        coded = [one for one in design.term_blocks if design.factors.keys() >= set(one.term)]
        dense = [one for one in design.blocks if not any(one is other for other in coded)]
        grouped = _grouped(design, coded)
        counts = [_cell_count(design, factors) for factors, _ in grouped]
        slopes = _width([one for one in dense if design.factors.keys() & one.term])
        tables = sum(map(math.prod, combinations(counts, 2))) + sum(counts) * _width(dense)
        # The QR by cells is quicker for these.
        self.uses_products = tables < _LARGEST_TABLES and slopes < 60
        # A total by cell costs about as much as one more dense column does.
        if not self.uses_products or _width(coded) <= len(grouped) * (_width(dense) + 1):
            return design.blocks
        self.groups = [_group(design, *one) for one in grouped]
        return dense

    def _centre(self) -> None:
        """Take rough means out of the columns, unless that costs time and gains nothing."""
        sample = self._block(self.runs[0]).dense
        shift = np.add.reduce(sample, axis=1) / sample.shape[1]
        shift[0] = 0
        if self.keeps or (np.abs(shift) > 3 * sample[:, :256].std(axis=1)).any():
            sample -= shift[:, None]
            self.shift = shift

    def _space(self, rows: slice) -> np.ndarray:
        """This thread's room for the dense columns and one more."""
        shape = len(self.columns) + 1, height_of(rows)
        if not hasattr(self.scratch, "cells"):
            self.scratch.cells = np.empty(shape[0] * (shape[1] + 1))
        return self.scratch.cells[: shape[0] * shape[1]].reshape(shape)  # type: ignore[no-any-return]

    def _block(self, rows: slice) -> _Block:
        if block := self.kept.get(rows.start):
            return block
        shape = len(self.columns), height_of(rows)
        dense = np.empty(shape) if self.keeps else self._space(rows)[:-1]
        self.matrix.fill(dense, rows, self.layout)
        if self.shift is not None:
            dense -= self.shift[:, None]
        cells = [self.matrix.cells(one.factors, self.matrix.positions(rows)) for one in self.groups]
        block = _Block(dense, cells)
        if self.keeps:
            self.kept[rows.start] = block
        return block

    def _multiplier(self, coefficients: np.ndarray) -> Callable[[_Block], np.ndarray]:
        slopes = coefficients[self.columns]
        if self.shift is not None:
            slopes[0] += self.shift @ slopes
        tables = [coefficients[group.columns] @ group.coding for group in self.groups]

        def times(block: _Block) -> np.ndarray:
            values: np.ndarray = np.dot(slopes, block.dense)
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
            block = self._block(rows)
            return function(rows, *[times(block) for times in multipliers])

        return parallel_map(apply, self.runs)

    def triangle(
        self, coefficients: np.ndarray, weigh: Weigh
    ) -> tuple[Triangle | None, np.ndarray]:
        """The triangle of [X response] and the sums; or no triangle, if a sum is not finite."""
        if self.uses_products:
            times = self._multiplier(coefficients)
            parts = parallel_map(lambda rows: self._products(rows, times, weigh), self.runs)
            totals = next(parts)
            for part in parts:
                totals = list(map(np.add, totals, part))
            sums, *products = totals
            if not math.isfinite(sum(sums.tolist())):
                return None, sums
            if triangle := self._factored(self._assembled(*products), coefficients):
                return triangle, sums
            self.uses_products, self.kept = False, {}
        weights, response = np.empty((2, len(self.matrix)))

        def store(rows: slice, values: np.ndarray) -> tuple[float, ...]:
            weights[rows], residuals, sums = weigh(rows, values)
            response[rows] = values + residuals
            return sums

        sums = np.sum(list(self.map_times(store, coefficients)), axis=0)
        if not np.isfinite(sums).all():
            return None, sums
        return triangle_of(lambda _: (response[None], weights), self.matrix), sums

    @np.errstate(all="ignore")
    def _products(
        self, rows: slice, times: Callable[[_Block], np.ndarray], weigh: Weigh
    ) -> list[np.ndarray]:
        """The sums, the dense columns' products, and their totals by cell and pair of cells."""
        block, space = self._block(rows), self._space(rows)
        weights, residuals, sums = weigh(rows, times(block))
        roots = np.sqrt(weights)
        np.multiply(block.dense, roots, out=space[:-1])
        np.multiply(residuals, roots, out=space[-1])
        products = [np.array(sums), np.dot(space, space.T)]
        if not self.groups:
            return products
        space *= roots
        counted = list(zip(block.cells, [one.coding.shape[1] for one in self.groups], strict=True))
        for cells, count in counted:
            products.append(np.array([np.bincount(cells, one, count) for one in (*space, weights)]))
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

    def _factored(self, products: np.ndarray, coefficients: np.ndarray) -> Triangle | None:
        """The triangle, if Cholesky's method keeps enough of its digits."""
        width = len(coefficients)
        rows, failed_at = scipy.linalg.lapack.dpotrf(products)
        pairs = zip(rows.diagonal()[:width].tolist(), products.diagonal().tolist(), strict=False)
        # The bounds keep clear of squares that have underflowed or overflowed.
        if failed_at or not all(1e-250 < _SMALLEST_PIVOT * b < a * a < 1e250 for a, b in pairs):
            return None
        if self.shift is not None:
            rows[0, self.columns] += self.shift * rows[0, 0]
        rows[:, width] += rows[:, :width] @ coefficients
        return Triangle(rows, width)
