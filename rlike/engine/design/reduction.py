"""From the rows of [X Y] to their triangle.

Rows that share the levels of some factors form a cell. Within a cell, every column that those
factors touch is a constant, or a constant times one numeric column. So only the numeric columns
are factored row by row, and each cell adds a few rows of its own. Every step is orthogonal, so
the triangle is that of a plain QR.
"""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from rlike.engine.design.absorption import absorb
from rlike.engine.design.design import Design, Part, TermColumns, cross_columns
from rlike.engine.design.matrix import DesignMatrix, Rows, block_height, height_of, pick_into, spans
from rlike.engine.least_squares.solve import Triangle
from rlike.engine.least_squares.triangle import merge, sweep_groups, triangle
from rlike.numerics.threads import blas_for, parallel_map

_MOST_CELLS = 2**16 - 1  # Cell numbers of 16 bits sort in linear time.
_SORTED_AT_ONCE = 2**20  # The sort order of this many rows takes 8 MB.
_SETUP = 100_000  # The fixed cost of working by cells, in nanoseconds.


# Given some rows, it returns the responses to fit (one array row for each) and the weights.
WorkingResponse: TypeAlias = Callable[[DesignMatrix], tuple[np.ndarray, np.ndarray | None]]


def less_offset(matrix: DesignMatrix) -> tuple[np.ndarray, np.ndarray | None]:
    """The working response of least squares."""
    return matrix.targets, matrix.frame.weights


def triangle_of(working: WorkingResponse, matrix: DesignMatrix) -> Triangle:
    if matrix.design.absorbed:
        return absorb(matrix, *working(matrix))
    return reduce_rows(working, matrix)


def merge_triangles(parts: list[Triangle]) -> Triangle:
    return type(parts[0]).merge(parts)


def reduce_rows(
    working: WorkingResponse, matrix: DesignMatrix, factors: Sequence[str] | None = None
) -> Triangle:
    """The triangle of the weighted [X Y]. `factors` make the cells; by default, the quickest."""
    design = matrix.design
    if factors is None:
        factors = _best_factors(design, len(matrix))
    reducer = _Reducer(matrix, _Plan(design, factors), *working(matrix))
    with blas_for(design.width, len(matrix)):
        result = merge(reducer.pieces(), triangular=not factors)
    if len(result):
        result[0, reducer.targets] += reducer.shift * result[0, 0]
    return Triangle(result, design.width)


class _Plan:
    """The columns that are factored row by row, once the cells' factors are taken out of X.

    A term's remainder is its parts without those factors: `x` for `x:g`, and nothing for `g`.
    The `leading` columns are the remainders of interactions. The others are plain columns of X.
    """

    def __init__(self, design: Design, factors: Sequence[str]) -> None:
        self.factors = factors
        self.layout, self.leading = design.blocks, 0
        self.plain = np.arange(design.width)
        if not factors:
            return
        self.cells = math.prod(len(design.factors[label].levels) for label in factors)
        # How many rows are sorted at once. Fewer stay in cache, but each batch adds rows by cell.
        self.slab = min(_SORTED_AT_ONCE, 4 * self.cells * design.width)
        self.remainders = [
            tuple(part for part in block.parts if part.label not in factors)
            for block in design.blocks
        ]
        pairs = list(zip(self.remainders, design.blocks, strict=True))
        mixed = {
            remainder: None for remainder, block in pairs if 0 < len(remainder) < len(block.parts)
        }
        plain = {
            remainder: block.span
            for remainder, block in pairs
            if remainder and remainder not in mixed
        }
        self.layout, width = [], 0
        for remainder in (*mixed, *plain):
            start, width = width, width + math.prod(len(part.names) for part in remainder)
            self.layout.append(TermColumns((), remainder, slice(start, width)))
            self.leading = width if remainder in mixed else self.leading
        self.plain = np.concatenate(
            [self.plain[:0], *(self.plain[span] for span in plain.values())]
        )


def _best_factors(design: Design, rows: int) -> Sequence[str]:
    """The largest factors, as many as make the sweep quickest. Costs are rough nanoseconds."""

    def dense(width: int) -> float:
        return width * (1.5 + 0.045 * width)

    best, lowest = 0, rows * dense(design.width) - _SETUP
    if lowest < 0:
        return ()
    levels = {label: len(factor.levels) for label, factor in design.factors.items()}
    ranked = sorted(levels, key=levels.__getitem__, reverse=True)
    for count in range(1, len(ranked) + 1):
        plan = _Plan(design, ranked[:count])
        if plan.cells > _MOST_CELLS:
            break
        steps, plain = plan.leading + 1, len(plan.plain) + 1
        per_row = 6 + dense(plain) + (plan.leading + plain) * (1 + 1.5 * steps)
        cell_rows = min(rows, plan.cells * (1 + rows // max(plan.slab, 30_000))) * steps
        if (cost := rows * per_row + 2 * cell_rows * dense(design.width)) < lowest:
            best, lowest = count, cost
    return ranked[:best]


class _Reducer:
    def __init__(
        self, matrix: DesignMatrix, plan: _Plan, responses: np.ndarray, weights: np.ndarray | None
    ) -> None:
        self.matrix, self.plan = matrix, plan
        # Each thread reuses one block, since on Dask's workers new memory costs more than the QR.
        self.scratch = threading.local()
        self.responses, self.weights = responses, weights
        self.width = matrix.design.width + len(self.responses)
        # Where the plain columns and the responses belong in [X Y].
        self.targets = np.concatenate([plan.plain, np.arange(matrix.design.width, self.width)])
        self.shift = np.zeros(len(self.targets))
        self.height = block_height(plan.leading + len(self.targets))
        if matrix.design.intercept and len(matrix):
            self.shift = self.centres()

    def columns(self, rows: Rows) -> np.ndarray:
        shape = (self.plan.leading + len(self.targets), height_of(rows))
        if len(getattr(self.scratch, "cells", ())) <= math.prod(shape):
            self.scratch.cells = np.empty(shape[0] * (shape[1] + 1))
        block: np.ndarray = self.scratch.cells[: math.prod(shape)].reshape(shape)
        self.matrix.fill(block, rows, self.plan.layout)
        pick_into(block[-len(self.responses) :], self.responses, rows)
        return block

    def centres(self) -> np.ndarray:
        """Rough means. Subtracting them first saves the digits that a large mean would cost."""
        rows = np.arange(0, len(self.matrix), max(1, len(self.matrix) // 64))
        if self.weights is not None:
            rows[0] = self.weights.argmax()  # The heaviest row may decide the means.
        sample = self.columns(rows)
        weights = np.ones(sample.shape[1]) if self.weights is None else self.weights[rows]
        centres = sample[self.plan.leading :] @ (weights / (weights.sum() or 1))
        if not self.plan.factors:
            centres[0] = 0  # The intercept itself.
        return np.asarray(centres)

    def weighted(self, rows: Rows) -> tuple[np.ndarray, np.ndarray | None]:
        block = self.columns(rows)
        block[self.plan.leading :] -= self.shift[:, None]
        if self.weights is None:
            return block, None
        roots = np.sqrt(self.weights[rows])
        block *= roots
        return block, roots

    def pieces(self) -> Iterator[np.ndarray]:
        """Blocks of rows that, stacked, have the cross-products of [X Y]."""
        if self.plan.factors:
            return self.cell_pieces()
        return parallel_map(self.plain_piece, spans(len(self.matrix), self.height))

    def sorted_runs(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Blocks of row numbers, sorted by cell, and their cells."""
        for slab in spans(len(self.matrix), max(self.height, self.plan.slab)):
            cells = self.matrix.cells(self.plan.factors, self.matrix.positions(slab), np.uint16)
            order = np.argsort(cells, kind="stable")
            cells = cells.take(order)
            order += slab.start
            yield from ((order[run], cells[run]) for run in spans(len(order), self.height))

    def plain_piece(self, rows: slice) -> np.ndarray:
        return triangle(self.weighted(rows)[0].T, overwrite=True)

    def cell_pieces(self) -> Iterator[np.ndarray]:
        """The cells' own rows, and last the triangle of what varies within cells."""
        within = np.zeros((0, len(self.targets)))
        for cell_rows, part in parallel_map(self.sweep, self.sorted_runs()):
            within = merge([within, part], triangular=True)
            yield cell_rows
        widened = np.zeros((len(within), self.width))
        widened[:, self.targets] = within
        yield widened

    def sweep(self, run: tuple[np.ndarray, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """For rows sorted by cell: the cells' own rows, and the triangle of what is left."""
        (rows, cells), leading = run, self.plan.leading
        block, roots = self.weighted(rows)
        starts = np.flatnonzero(np.concatenate([[True], cells[1:] != cells[:-1]]))
        codes = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(cells)))
        # Dividing by a power of two is exact, and keeps the squares from overflowing.
        units = np.ldexp(1.0, np.frexp(np.abs(block[:leading]).max(axis=1, initial=0))[1])[:, None]
        block[:leading] /= units
        sums = partial(np.add.reduceat, indices=starts)
        triangles = sweep_groups([roots, *block], leading + 1, codes, sums)
        triangles[:, 1 : leading + 1] *= units
        cell_rows = triangles.swapaxes(0, 1).reshape(len(block) + 1, -1)
        expanded = self.expand(cell_rows, np.tile(rows[starts], leading + 1))
        return expanded.T, triangle(block[leading:].T, overwrite=True)

    def expand(self, cell_rows: np.ndarray, examples: np.ndarray) -> np.ndarray:
        """The cells' rows in the columns of [X Y]. `examples` has a row of each cell."""
        positions, out = self.matrix.positions(examples), np.empty((self.width, len(examples)))
        of_remainder = {parts: cell_rows[1:][span] for _, parts, span in self.plan.layout} | {
            (): cell_rows[:1]
        }
        for (_, parts, span), remainder in zip(
            self.matrix.design.blocks, self.plan.remainders, strict=True
        ):
            coded: list[Part] = [part for part in parts if part not in remainder]
            columns = of_remainder[remainder]
            if coded:
                columns = cross_columns(
                    [columns, np.asarray(self.matrix.product(coded, positions))]
                )
            slowest_first = [*reversed(coded), *reversed(remainder)]
            columns = columns.reshape(*[len(part.names) for part in slowest_first], -1)
            in_order = [*(slowest_first.index(part) for part in reversed(parts)), len(parts)]
            out[span] = columns.transpose(in_order).reshape(-1, len(examples))
        out[-len(self.responses) :] = cell_rows[-len(self.responses) :]
        return out
