"""The one builder of X. It makes a block of rows at a time."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

import numpy as np
import scipy

from rlike.engine.design.cells import CellColumns
from rlike.engine.design.design import Design, Part, TermColumns, cross_columns
from rlike.engine.design.frame import ModelFrame, with_complete_rows
from rlike.engine.least_squares.triangle import FLOPS_AT_ONCE
from rlike.errors import DataError, listing
from rlike.language.formulas.terms import Term
from rlike.language.values.convert import labelled
from rlike.language.values.kinds import Factor, Matrix, changed_type, is_text, kind_of, stored_array
from rlike.language.values.levels import on_levels
from rlike.numerics.limits import MAX_CELLS, check_cells
from rlike.numerics.threads import parallel_map

Rows: TypeAlias = slice | np.ndarray  # Counted among the rows in use.
_Result = TypeVar("_Result")
BLOCK_CELLS = 400_000  # About 3 MB, which stays in the processor's cache.
# For an X with so few entries, the tables that `times` makes would add an eighth to a fit's time.
_FEW_ENTRIES = 12_000


def spans(length: int, most: int) -> list[slice]:
    """Split rows into equal runs of at most `most`; an even number, to share among cores."""
    count = 1 if length <= most else 2 * -(-length // (2 * most))
    return [slice(length * part // count, length * (part + 1) // count) for part in range(count)]


def block_height(width: int) -> int:
    """Rows in a block: enough to be worth a merge, but few enough to stop quickly at Ctrl-C."""
    tall = max(BLOCK_CELLS // (width + 1), min(10 * width, 5000))
    return min(tall, FLOPS_AT_ONCE // (width + 1) ** 2)


def pick(array: np.ndarray, rows: Rows) -> np.ndarray:
    if array.ndim == 1:
        return array[rows]
    return array[:, rows] if isinstance(rows, slice) else array.take(rows, axis=1)


def pick_into(out: np.ndarray, array: np.ndarray, rows: Rows) -> None:
    """`pick`, with no temporary array where NumPy can do without."""
    if isinstance(rows, slice) or array.dtype != out.dtype or not array.flags.c_contiguous:
        out[...] = pick(array, rows)
    else:
        np.atleast_2d(array).take(rows, axis=1, out=out, mode="clip")


def height_of(rows: Rows) -> int:
    return int(rows.stop - rows.start) if isinstance(rows, slice) else len(rows)


class DesignMatrix:
    """X for the rows of a frame. Blocks are transposed: `block[j]` is one column."""

    def __init__(self, design: Design, frame: ModelFrame) -> None:
        self.design = design
        self.frame = frame
        self._length = len(frame)
        self.arrays = {label: self._conformed(label) for label in design.terms.predictors}

    def __len__(self) -> int:
        return self._length

    def __reduce__(self) -> tuple[object, ...]:
        return DesignMatrix, (self.design, self.frame)

    def _conformed(self, label: str) -> np.ndarray:
        """A variable as the design expects it: the same type, and codes of the same levels."""
        value, fitted = self.frame.variables[label], self.design.prototypes[label]
        if not self._length:
            return stored_array(fitted)
        if isinstance(fitted, Factor):
            if fitted.numbered or (isinstance(value, Factor) and is_text(value) == is_text(fitted)):
                return on_levels(labelled(value), fitted.levels, label, self.frame.rows).codes
            raise changed_type(label, fitted.kind, value)
        if isinstance(value, Factor):
            raise changed_type(label, kind_of(fitted), value)
        array = stored_array(value)
        width = len(fitted.columns) if isinstance(fitted, Matrix) else 1
        if width != (len(array) if array.ndim > 1 else 1):
            raise DataError(
                f"{label!r} was fitted with {width} columns, but newdata gives another number."
            )
        return array

    def variable(self, label: str) -> np.ndarray:
        """Any variable on the rows in use. A factor has codes that all partitions agree on."""
        return pick(self._conformed(label), self.positions(slice(None)))

    @cached_property
    def targets(self) -> np.ndarray:
        """The responses less the offset, on the rows in use."""
        responses, offset = self.frame.responses(), self.frame.offset
        return responses if offset is None else responses - offset

    def positions(self, rows: Rows) -> Rows:
        """Where some of the rows in use lie in the full columns."""
        return rows if self.frame.rows is None else self.frame.rows[rows]

    def product(self, parts: Sequence[Part], positions: Rows) -> np.ndarray | float:
        if not parts:
            return 1.0
        columns = []
        for part in parts:
            values = pick(self.arrays[part.label], positions)
            if part.coding is not None:
                values = part.coding.take(values, axis=1)
            columns.append(values if values.ndim > 1 else values[None])
        return cross_columns(columns)

    def block(self, rows: Rows) -> np.ndarray:
        block = np.empty((self.design.width, height_of(rows)))
        self.fill(block, rows, self.design.blocks)
        return block

    def fill(self, block: np.ndarray, rows: Rows, layout: Sequence[TermColumns]) -> None:
        """Write some rows of the terms in `layout` into a block."""
        positions = self.positions(rows)
        for _, parts, span in layout:
            if len(parts) == 1 and parts[0].coding is None:
                pick_into(block[span], self.arrays[parts[0].label], positions)
            else:
                block[span] = self.product(parts, positions)

    def whole(self) -> np.ndarray:
        """All of X, one row per observation, for the few results that are as large."""
        if self.design.absorbed:
            check_cells(len(self), self.design.width, "The model matrix", 4 * MAX_CELLS)
        return self.block(slice(0, len(self))).T

    def map_blocks(self, function: Callable[[np.ndarray, slice], _Result]) -> Iterator[_Result]:
        """Apply a function to each block of X and its rows."""
        return parallel_map(lambda rows: function(self.block(rows), rows), self.runs())

    def map_compact(self, function: Callable[[Any, slice], _Result]) -> Iterator[_Result]:
        """`map_blocks`, with sparse blocks if a factor is absorbed."""
        if not self.design.absorbed:
            return self.map_blocks(function)
        others = self.design.width - len(self.design.absorbed.parts[0].names)
        runs = spans(len(self), max(4 * BLOCK_CELLS // (others + 8), 2000))
        return parallel_map(lambda rows: function(self.sparse_block(rows), rows), runs)

    def by_row(self, function: Callable[[Any], np.ndarray]) -> np.ndarray:
        """One number for each row, from a function of the blocks that `map_compact` makes."""
        return np.concatenate(list(self.map_compact(lambda block, _: function(block))))

    @cached_property
    def by_cell(self) -> dict[Term, CellColumns]:
        """The columns of each term that has a factor, stored by cell."""
        factors = self.design.factors.keys()
        return {one.term: CellColumns(one) for one in self.design.blocks if factors & one.term}

    def sparse_term(self, term: TermColumns, positions: Rows) -> Any:
        """Some rows of a term of factors alone."""
        columns = self.by_cell[term.term]
        return columns.sparse[self.cells(columns.factors, positions)]

    def sparse_block(self, rows: Rows) -> Any:
        positions, pieces = self.positions(rows), []
        for term in self.design.blocks:
            if term.is_of_factors:
                pieces.append(self.sparse_term(term, positions))
            else:
                columns, width = self.product(term.parts, positions), len(term.columns)
                pieces.append(_every_entry(np.broadcast_to(columns, (width, height_of(rows)))))
        return scipy.sparse.hstack(pieces, "csr").T

    def runs(self) -> list[slice]:
        check_cells(min(256, len(self)), self.design.width, "A block of the model matrix")
        return spans(len(self), max(256, BLOCK_CELLS // 4 // max(self.design.width, 4)))

    def with_design(self, design: Design) -> "DesignMatrix":
        """Another design, on the same variables and rows."""
        return self if design is self.design else DesignMatrix(design, self.frame)

    def on_rows(self, positions: np.ndarray) -> "DesignMatrix":
        """This design on some rows of its data, which a fit used and so must be complete."""
        own = self.frame
        frame = with_complete_rows(own.terms, own.variables, own.index, positions, own.variables)
        if frame.missing:
            raise DataError(
                f"Values are missing in {listing(frame.missing)} on rows that were fitted."
            )
        return DesignMatrix(self.design, frame)

    def times(self, coefficients: np.ndarray) -> np.ndarray:
        """X b. A term's factors become one table of values, so its dummies are never made."""
        if len(self) * self.design.width <= _FEW_ENTRIES:
            return np.asarray(coefficients @ self.block(slice(0, len(self))))
        plans = [
            (columns.numeric, columns.factors, columns.values(coefficients))
            if (columns := self.by_cell.get(term))
            else (parts, [], coefficients[span, None])
            for term, parts, span in self.design.blocks
        ]
        result = np.zeros(len(self))

        def add_terms(rows: slice) -> None:
            positions, total = self.positions(rows), result[rows]
            spare = np.empty((widest, len(total)))
            for numeric, factors, table in plans:
                share = table
                if factors:
                    share = table.take(
                        self.cells(factors, positions), 1, spare[: len(table)], "clip"
                    )
                if numeric:
                    share = np.multiply(
                        share, self.product(numeric, positions), spare[: len(table)]
                    )
                total += share[0] if len(share) == 1 else share.sum(axis=0)

        widest = max([len(table) for *_, table in plans], default=1)
        list(parallel_map(add_terms, spans(len(self), BLOCK_CELLS // (5 + widest) + 1)))
        return result

    def cells(self, labels: Sequence[str], positions: Rows, dtype: type = np.intp) -> np.ndarray:
        """A number for each combination of some factors' levels, the last varying fastest."""
        cells: np.ndarray = self.arrays[labels[0]][positions].astype(dtype)
        for label in labels[1:]:
            cells *= len(self.design.factors[label].levels)
            np.add(cells, self.arrays[label][positions], out=cells, casting="unsafe")
        return cells


def _every_entry(columns: np.ndarray) -> Any:
    """Dense columns as sparse rows, without the search for zeros."""
    width, height = columns.shape
    places = np.tile(np.arange(width, dtype=np.int32), height)
    starts = np.arange(height + 1, dtype=np.int32) * width
    return scipy.sparse.csr_array(
        (columns.T.astype(float).ravel(), places, starts), (height, width)
    )
