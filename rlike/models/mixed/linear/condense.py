"""Condensing the rows to a few for each group, which give the same criterion at any variances.

The columns are [Z of the nested factors, Z of the crossed ones, X, y]. Each nested factor, from
the finest up, takes a few rows for each group, and what is left becomes one triangle. Every step
is orthogonal, and the results of blocks or of partitions merge by the same steps.
"""

from collections.abc import Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from rlike.engine.design.matrix import DesignMatrix, block_height, spans
from rlike.engine.least_squares.triangle import merge, triangle
from rlike.engine.rows.source import RowSource
from rlike.errors import DataError, listing
from rlike.models.mixed.common.random_design import GroupingFactor
from rlike.models.mixed.common.small_matrices import GroupedRows, sweep
from rlike.numerics.limits import MAX_DENSE_COLUMNS, check_cells
from rlike.numerics.threads import parallel_map

# The largest dense table: 80 MB, of which an evaluation holds a few copies.
_MAX_DENSE_CELLS = 10_000_000
_SPARSE_OVERHEAD = 2e7  # Making a few sparse matrices takes as long as this many products.


class Level(NamedTuple):
    """A factor each of whose groups lies within one group of the next level."""

    factor: GroupingFactor
    parents: np.ndarray

    def sweep(self, parts: list[GroupedRows]) -> tuple[np.ndarray, GroupedRows]:
        """Each group's own rows, and the rest, for the next level."""
        rows, width = GroupedRows.join(parts), self.factor.width
        group_rows = sweep(rows, width, len(self.parents))
        codes = self.parents.take(rows.codes) if self.parents.any() else rows.codes
        return group_rows, GroupedRows(rows.columns[width:], codes)


class Layout(NamedTuple):
    levels: tuple[Level, ...]
    crossed: tuple[GroupingFactor, ...]
    is_sparse: bool  # Whether the crossed factors are too large for a column per group.


class Condensed(NamedTuple):
    group_rows: list[np.ndarray]  # For each level, [row, column from that level on, group].
    within: np.ndarray  # The triangle of the columns after the last level.


def arrange(factors: Sequence[GroupingFactor], source: RowSource) -> Layout:
    """Find the factors that nest, and the cheaper way to treat the others."""
    cells = factors[0].size, source.recipe.design.width
    check_cells(*cells, f"The table of the groups of {factors[0].groups.name} by the fixed effects")
    if len(factors) == 1:
        return Layout((_top(factors[0]),), (), False)
    if source.is_lazy:
        raise DataError(
            "lmer() with several grouping factors needs all rows in memory. Pass the columns that "
            "it uses, as in data[columns].compute()."
        )
    frame = source.in_memory("lmer()").frame
    levels, crossed, finer = [_top(factors[0])], [], factors[0].groups.codes(frame)
    for factor in factors[1:]:
        codes, parents = factor.groups.codes(frame), np.empty_like(levels[-1].parents)
        parents[finer] = codes
        if np.array_equal(parents.take(finer), codes):
            levels[-1:], finer = [Level(levels[-1].factor, parents), _top(factor)], codes
        else:
            crossed.append(factor)
    largest = max(factors, key=lambda factor: factor.size)
    others = tuple(factor for factor in factors if factor is not largest)
    dense, sparse = (sum(factor.size for factor in some) for some in (crossed, others))
    # The data's rows are factored once, but the groups' rows in each of about 20 evaluations.
    dense_cost = 2 * dense**2 * (len(frame) / 20 + factors[0].size + 4 * dense)
    is_cheaper = dense_cost < _SPARSE_OVERHEAD + sparse**3 or sparse > MAX_DENSE_COLUMNS
    if is_cheaper and dense * factors[0].size <= _MAX_DENSE_CELLS:
        return Layout(tuple(levels), tuple(crossed), False)
    if sparse > MAX_DENSE_COLUMNS:
        raise DataError(
            f"{listing(factor.groups.name for factor in others)} would cross "
            f"{largest.groups.name!r} with {sparse:,} random effects, and the limit is "
            f"{MAX_DENSE_COLUMNS:,}. Use fewer groups or slopes. If one factor lies within "
            "another, write (1 | outer/inner)."
        )
    return Layout((_top(largest),), others, True)


def _top(factor: GroupingFactor) -> Level:
    return Level(factor, np.zeros(len(factor.groups), dtype=np.intp))


def condense(layout: Layout, source: RowSource) -> Condensed:
    return source.reduce(partial(_condense_matrix, layout), partial(_merge, layout.levels))


def _condense_matrix(layout: Layout, matrix: DesignMatrix) -> Condensed:
    finest, frame = layout.levels[0].factor, matrix.frame
    codes = [factor.groups.codes(frame) for factor in (finest, *layout.crossed)]
    nested = [level.factor for level in layout.levels]

    def block(rows: slice) -> Condensed:
        crossed = [
            (factor, own[rows]) for factor, own in zip(layout.crossed, codes[1:], strict=True)
        ]
        passed = GroupedRows(weighted_columns(matrix, rows, nested, crossed), codes[0][rows])
        group_rows = []
        for level in layout.levels:
            own, passed = level.sweep([passed])
            group_rows.append(own)
        return Condensed(group_rows, triangle(passed.columns.T, overwrite=True))

    width = matrix.design.width + sum(factor.size for factor in layout.crossed)
    # Merging costs as much as a block of twice the groups' rows, so blocks are far taller.
    height = max(block_height(width + finest.width), 8 * finest.size)
    blocks = parallel_map(block, spans(len(matrix), height))
    return reduce(lambda *pair: _merge(layout.levels, pair), blocks)


def weighted_columns(
    matrix: DesignMatrix,
    rows: slice,
    nested: Sequence[GroupingFactor],
    crossed: Sequence[tuple[GroupingFactor, np.ndarray]] = (),
) -> np.ndarray:
    frame, height = matrix.frame, rows.stop - rows.start
    width = sum(one.width for one in nested) + sum(one.size for one, _ in crossed)
    columns, end = np.empty((width + matrix.design.width + 1, height)), 0
    for factor in nested:
        start, end = end, end + factor.width
        factor.fill(columns[start:end], frame, rows)
    for factor, codes in crossed:
        start, end = end, end + factor.size
        values = factor.fill(np.empty((factor.width, height)), frame, rows)
        columns[start:end] = 0
        columns[start:end].reshape(factor.width, -1, height)[:, codes, np.arange(height)] = values
    matrix.fill(columns[end:-1], rows, matrix.design.blocks)
    columns[-1] = matrix.targets[0, rows]
    if frame.weights is not None:
        columns *= np.sqrt(frame.weights[rows])
    return columns


def _merge(levels: Sequence[Level], parts: Sequence[Condensed]) -> Condensed:
    group_rows, passed = [], list[GroupedRows]()
    for place, level in enumerate(levels):
        own, rest = level.sweep(
            [*passed, *(GroupedRows.of(one.group_rows[place]) for one in parts)]
        )
        group_rows.append(own)
        passed = [rest]
    return Condensed(group_rows, merge([rest.columns.T, *(one.within for one in parts)]))
