"""From rows to a bordered triangle, without making the dummies of any factor.

The absorbed factor needs only sums by level. Further factors need only their tables of counts,
whose Cholesky factor is their part of the corner. The numeric columns, where a Gram matrix would
cost digits, have all those factors subtracted row by row, and then go through a QR.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy

from rlike.engine.design.cells import CellGroups, cell_count
from rlike.engine.design.design import TermColumns
from rlike.engine.design.matrix import DesignMatrix, block_height, spans
from rlike.engine.design.selection import places_of, side_by_side
from rlike.engine.least_squares.bordered import BorderedTriangle, BorderLayout
from rlike.engine.least_squares.triangle import cross_products, divided, merge, triangle
from rlike.numerics.limits import MAX_BORDER
from rlike.numerics.threads import blas_for, parallel_map
from rlike.numerics.totals import added, pair_totals, totals

_FEWEST_COUNTED = 4  # A term with fewer columns costs less as numbers than as tables of counts.
# A pivot below this share of its column's sum of squares is rounding. A real one is at least 1 / (2
# rows) of it.
_LEAST_PIVOT = 1e-11


def absorb(
    matrix: DesignMatrix, responses: np.ndarray, weights: np.ndarray | None
) -> BorderedTriangle:
    absorber = _Absorber(matrix, responses, weights)
    with blas_for(len(absorber.layout.others)):
        return absorber.triangle()


class _Absorber:
    def __init__(
        self, matrix: DesignMatrix, responses: np.ndarray, weights: np.ndarray | None
    ) -> None:
        design, everywhere = matrix.design, matrix.positions(slice(None))
        assert design.absorbed
        self.matrix, self.responses, self.weights = matrix, responses, weights
        coding = design.absorbed.parts[0].coding
        self.codes, self.count = matrix.cells(design.absorbed.term, everywhere), coding.count
        terms = [one for one in design.term_blocks if one is not design.absorbed]
        numeric = [one for one in terms if not self.is_countable(one)]
        self.counted = CellGroups(filter(self.is_countable, terms))
        self.cells = [matrix.cells(one.factors, everywhere) for one in self.counted.groups]
        self.numeric, of_numeric = side_by_side(numeric), places_of(numeric)
        self.factor_width, self.width = len(self.counted.places), len(of_numeric) + len(responses)
        others = np.concatenate([np.arange(int(design.intercept)), self.counted.places, of_numeric])
        negated = coding.base if coding.sums_to_zero else None
        self.layout = BorderLayout(
            design.absorbed.span.start, coding.levels, negated, others, design.intercept
        )

    def is_countable(self, term: TermColumns) -> bool:
        """Whether a term is better handled by its tables of counts than as numeric columns."""
        cells = cell_count(term)
        fits = cells * max(cells, self.count) <= MAX_BORDER
        return term.is_of_factors and len(term.columns) >= _FEWEST_COUNTED and fits

    def numbers(self, rows: Any) -> np.ndarray:
        """A block of the numeric columns and the responses."""
        targets = self.responses[:, rows]
        block = np.empty((self.width, targets.shape[1]))
        self.matrix.fill(block, rows, self.numeric)
        block[-len(targets) :] = targets
        return block

    def sums(self, shift: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The shifted numeric columns, summed by level, and times each counted column."""

        def of_slab(rows: slice) -> list[np.ndarray]:
            block = self.numbers(rows)
            block -= shift[:, None]
            if self.weights is not None:
                block *= self.weights[rows]
            by_cell = self.counted.column_totals([one[rows] for one in self.cells], block)
            return [totals(self.codes[rows], self.count, block), *by_cell]

        by_level, *by_cell = added(parallel_map(of_slab, self.runs(2 * self.count)))
        return by_level.T, self.counted.products(by_cell, self.width).T

    def runs(self, fewest: int = 0) -> list[slice]:
        return spans(len(self.codes), max(block_height(self.width), fewest))

    def leftovers(self, by_level: np.ndarray, coefficients: np.ndarray) -> Iterator[np.ndarray]:
        """Triangles of the numeric columns, less a value for each level and the counted terms."""
        tables = [(self.codes, by_level)]
        for cells, (span, group) in zip(self.cells, self.counted, strict=True):
            tables.append((cells, group.coding @ coefficients[span]))
        tables = [(codes, np.ascontiguousarray(table.T)) for codes, table in tables]

        def of_block(rows: slice) -> np.ndarray:
            block = self.numbers(rows)
            spare = np.empty(block.shape[1])
            for codes, table in tables:
                for column, values in zip(block, table, strict=True):
                    column -= values.take(codes[rows], out=spare, mode="clip")
            if self.weights is not None:
                block *= np.sqrt(self.weights[rows])
            return triangle(block.T, overwrite=True)

        return parallel_map(of_block, self.runs())

    def triangle(self) -> BorderedTriangle:
        roots = np.sqrt(np.bincount(self.codes, self.weights, self.count))
        scales = 1 / np.where(roots > 0, roots, np.inf)[:, None]
        start = int(self.layout.intercept)
        middle = start + self.factor_width
        border = np.empty((self.count, middle + self.width), order="F")
        border[:, :start] = roots[:, None]
        factors, numbers = border[:, start:middle], border[:, middle:]
        for cells, (span, group) in zip(self.cells, self.counted, strict=True):
            table = pair_totals(cells, self.codes, (group.count, self.count), self.weights)
            np.multiply((group.sparse.T @ table).T, scales, out=factors[:, span])
        shift = self.typical_row()
        sums, products = self.sums(shift)
        np.multiply(sums, scales, out=numbers)
        corner = np.zeros((border.shape[1],) * 2, order="F")
        coefficients = products
        if self.cells:
            gram = self.counted.cross_products(self.counted.weight_totals(self.cells, self.weights))
            rows, kept = _cholesky(gram, cross_products(factors))
            upper, remaining = rows[:, kept], (products - factors.T @ numbers)[kept]
            effects = divided(upper, remaining, transposed=True)
            coefficients = np.zeros_like(products)
            coefficients[kept] = divided(upper, effects)
            top = np.hstack([rows, effects])
            in_order = np.array_equal(kept, np.arange(self.factor_width))
            corner[start : start + len(rows), start:] = top if in_order else triangle(top)
        by_level = (numbers - factors @ coefficients) * scales + shift
        within = merge(self.leftovers(by_level, coefficients), triangular=True)
        corner[middle : middle + len(within), middle:] = within
        numbers += roots[:, None] * shift
        return BorderedTriangle(roots, border, corner, self.layout)

    def typical_row(self) -> np.ndarray:
        """Subtracting one row first saves the digits that a large mean would cost."""
        if not len(self.codes):
            return np.zeros(self.width)
        row = 0 if self.weights is None else int(self.weights.argmax())
        return self.numbers(slice(row, row + 1))[:, 0]


def _cholesky(gram: np.ndarray, explained: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows whose cross-products are `gram - explained`, and the columns that form a triangle."""
    lapack, sizes = scipy.linalg.lapack, np.sqrt(gram.diagonal())
    gram -= explained
    rows, failed = lapack.dpotrf(gram.T, clean=True)
    if not failed and (rows.diagonal() ** 2 > 1e3 * _LEAST_PIVOT * sizes**2).all():
        return rows, np.arange(len(rows))
    units = np.where(sizes > 0, sizes, 1)
    gram /= np.outer(units, units)
    if gram.diagonal().max() <= _LEAST_PIVOT:
        return rows[:0], np.zeros(0, dtype=int)
    pivoted, order, rank, _ = lapack.dpstrf(gram, tol=_LEAST_PIVOT)
    return np.triu(pivoted[:rank])[:, np.argsort(order)] * units, order[:rank] - 1
