"""From rows to a bordered triangle, without making the dummies of any factor.

The absorbed factor needs only sums by level. Further factors need only their tables of counts,
whose Cholesky factor is their part of the corner. The numeric columns, where a Gram matrix would
cost digits, have all those factors subtracted row by row, and then go through a QR.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import scipy

from rlike.engine.design.design import TermColumns
from rlike.engine.design.matrix import DesignMatrix, block_height, spans
from rlike.engine.least_squares.bordered import BorderedTriangle, BorderLayout
from rlike.engine.least_squares.triangle import cross_products, divided, merge, triangle
from rlike.numerics.limits import MAX_BORDER
from rlike.numerics.threads import blas_for, parallel_map

_FEWEST_COUNTED = 4  # A term with fewer columns costs less as numbers than as tables of counts.
# A smaller share of a column's sum of squares is rounding. A real pivot has 1 / (2 rows) or more.
_LEAST_PIVOT = 1e-11


class _Counted(NamedTuple):
    """A term of factors, known by its counts: each row's cell, and each cell's row of X."""

    cells: np.ndarray
    coding: Any
    span: slice  # Among the columns of all such terms.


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
        self.counted: list[_Counted] = []
        self.numeric: list[TermColumns] = []
        of_counted: list[int] = []
        of_numeric: list[int] = []
        for block in design.term_blocks:
            if block is design.absorbed:
                continue
            columns = of_counted if (is_counted := self.is_countable(block)) else of_numeric
            span = slice(len(columns), len(columns) + len(block.columns))
            columns += block.columns
            if is_counted:
                labels, cell_rows = design.cell_coding(block.parts)
                self.counted.append(_Counted(matrix.cells(labels, everywhere), cell_rows, span))
            else:
                self.numeric.append(block._replace(span=span))
        self.factor_width, self.width = len(of_counted), len(of_numeric) + len(responses)
        others = np.array([0] * design.intercept + of_counted + of_numeric, dtype=int)
        negated = coding.base if coding.sums_to_zero else None
        self.layout = BorderLayout(
            design.absorbed.span.start, coding.levels, negated, others, design.intercept
        )

    def is_countable(self, block: TermColumns) -> bool:
        if any(part.coding is None for part in block.parts):
            return False
        cells = np.prod([part.coding.shape[1] for part in block.parts], dtype=float)
        fits = cells * max(cells, self.count) <= MAX_BORDER
        return len(block.columns) >= _FEWEST_COUNTED and bool(fits)

    def numbers(self, rows: Any) -> np.ndarray:
        """A block of the numeric columns and the responses."""
        targets = self.responses[:, rows]
        block = np.empty((self.width, targets.shape[1]))
        self.matrix.fill(block, rows, self.numeric)
        block[-len(targets) :] = targets
        return block

    def table(self, first: np.ndarray, height: int, term: _Counted) -> np.ndarray:
        """For each value of `first`, the weighted sums of a term's columns."""
        width = term.coding.shape[0]
        cells = term.cells * height
        cells += first
        counts = np.bincount(cells, self.weights, width * height).reshape(width, height)
        return np.asarray(term.coding.T @ counts).T

    def sums(self, shift: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The shifted numeric columns, summed by level, and times each counted column."""

        def of_slab(rows: slice) -> tuple[np.ndarray, np.ndarray]:
            block = self.numbers(rows)
            block -= shift[:, None]
            if self.weights is not None:
                block *= self.weights[rows]

            def by(codes: np.ndarray, count: int) -> np.ndarray:
                return np.array([np.bincount(codes[rows], one, count) for one in block])

            products = [by(term.cells, term.coding.shape[0]) @ term.coding for term in self.counted]
            return by(self.codes, self.count), np.hstack([block[:, :0], *products])

        by_level, products = (
            np.zeros((self.width, self.count)),
            np.zeros((self.width, self.factor_width)),
        )
        for part in parallel_map(of_slab, self.runs(2 * self.count)):
            by_level += part[0]
            products += part[1]
        return by_level.T, products.T

    def runs(self, fewest: int = 0) -> list[slice]:
        return spans(len(self.codes), max(block_height(self.width), fewest))

    def gram(self) -> np.ndarray:
        """The weighted cross-products of the counted terms' columns."""
        gram = np.empty((self.factor_width,) * 2)
        for place, term in enumerate(self.counted):
            cell_count = term.coding.shape[0]
            totals = np.bincount(term.cells, self.weights, cell_count)
            gram[term.span, term.span] = (term.coding.T @ (term.coding * totals[:, None])).toarray()
            for other in self.counted[:place]:
                gram[term.span, other.span] = term.coding.T @ self.table(
                    term.cells, cell_count, other
                )
                gram[other.span, term.span] = gram[term.span, other.span].T
        return gram

    def leftovers(self, by_level: np.ndarray, coefficients: np.ndarray) -> Iterator[np.ndarray]:
        """Triangles of the numeric columns, less a value for each level and the counted terms."""
        tables = [(self.codes, by_level)]
        tables += [(term.cells, term.coding @ coefficients[term.span]) for term in self.counted]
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
        for term in self.counted:
            np.multiply(self.table(self.codes, self.count, term), scales, out=factors[:, term.span])
        shift = self.typical_row()
        sums, products = self.sums(shift)
        np.multiply(sums, scales, out=numbers)
        corner = np.zeros((border.shape[1],) * 2, order="F")
        coefficients = products
        if self.counted:
            rows, kept = _cholesky(self.gram(), cross_products(factors))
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
    """Rows whose cross-products are `gram - explained`, and the columns that are triangular."""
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
