"""Projection onto the strata of an `Error()` term, without a column for any subject.

The first few error terms together span the dummies of their cells. Where the last of them lies
within all the others, projecting is taking its cells' means. Otherwise the term with the most cells
is absorbed in that way, and what it leaves of the others falls into small independent blocks,
usually one for each subject.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from operator import iadd
from typing import Any, NamedTuple

import numpy as np
import scipy

from rlike.engine.design.frame import ModelFrame
from rlike.engine.design.matrix import block_height, spans
from rlike.engine.least_squares.triangle import merge, triangle
from rlike.language.formulas.terms import Terms
from rlike.language.values.groups import Cells, grouping
from rlike.numerics.limits import MAX_DENSE_COLUMNS, check_cells
from rlike.numerics.threads import parallel_map

# Eigenvalues below this share of the largest cell's size count as zero. Rounding leaves about 1e-16
# of that size, and a real eigenvalue is far above the threshold.
_LEAST_SHARE = 1e-10
# Dummies with up to this many entries stay dense. At that size, sparse matrices would make the fit
# slower than R's.
_MOST_DENSE = 30_000


class Grouping(NamedTuple):
    codes: np.ndarray  # Each row's cell, numbered from 0 with no number unused.
    sizes: np.ndarray

    @classmethod
    def of(cls, frame: ModelFrame, term: Sequence[str]) -> "Grouping":
        cells = Cells.of_used([grouping(frame.value(label)) for label in term])
        sizes = cells.totals()
        return cls(np.cumsum(np.append(-1, sizes > 0)).take(cells.codes), sizes[sizes > 0])

    def sums(self, columns: np.ndarray) -> np.ndarray:
        sums = np.empty((len(columns), len(self.sizes)))
        for total, column in zip(sums, columns, strict=True):
            total[:] = np.bincount(self.codes, column, len(total))
        return sums

    def lies_within(self, other: "Grouping") -> bool:
        parents = np.empty(len(self.sizes), dtype=other.codes.dtype)
        parents[self.codes] = other.codes
        return np.array_equal(parents.take(self.codes), other.codes)


def stratum_triangles(
    frame: ModelFrame, errors: Terms, columns: np.ndarray, has_mean: bool
) -> Iterator[tuple[str, int, np.ndarray]]:
    """Each stratum's name, its degrees of freedom, and the triangle of what lies in it.

    With `has_mean`, the columns are centred already. They are overwritten.
    """
    finest: list[Grouping] = []
    rank = int(has_mean)
    for label, term in zip(errors.term_labels, errors.terms, strict=True):
        new = Grouping.of(frame, term)
        if not any(old.lies_within(new) for old in finest):
            finest = [new, *(old for old in finest if not new.lies_within(old))]
            finest.sort(key=lambda one: -len(one.sizes))
            before, (rank, effects) = rank, _cell_effects(finest[0], finest[1:], columns)
            if rank > before:
                yield label, rank - before, _taken_out(finest, effects, columns)
    if rank < len(frame):
        rest = _by_blocks(lambda rows: triangle(columns[:, rows].T), columns)
        yield "Within", len(frame) - rank, rest


def _by_blocks(of_rows: Callable[[slice], np.ndarray], columns: np.ndarray) -> np.ndarray:
    """Merge the triangles of blocks of rows.

    Blocks that stay in the processor's cache keep the time in proportion to the rows.
    """
    runs = spans(columns.shape[1], block_height(len(columns)) // 4 + 1)
    return merge(parallel_map(of_rows, runs), triangular=True)


def _taken_out(groupings: list[Grouping], effects: list[np.ndarray], columns: np.ndarray) -> Any:
    """Subtract each row's cell effects from the columns. Returns the effects' triangle."""

    def subtract(rows: slice) -> np.ndarray:
        pairs = zip(groupings, effects, strict=True)
        part = reduce(iadd, (own.take(one.codes[rows], axis=1) for one, own in pairs))
        columns[:, rows] -= part
        return triangle(part.T, overwrite=True)

    return _by_blocks(subtract, columns)


def _cell_effects(
    largest: Grouping, others: list[Grouping], columns: np.ndarray
) -> tuple[int, list[np.ndarray]]:
    """The rank of all the groupings' dummies together, and each one's least-squares effects."""
    means = largest.sums(columns)
    means /= largest.sizes
    if not others:
        return len(largest.sizes), [means]
    ends = np.cumsum([len(one.sizes) for one in others])
    is_dense = (len(largest.sizes) + ends[-1]) * len(largest.codes) <= _MOST_DENSE
    absorbed, dummies = _dummies([largest], is_dense), _dummies(others, is_dense)
    counts = absorbed.T @ dummies
    shares = counts / largest.sizes[:, None]
    gram = dummies.T @ dummies - counts.T @ shares
    targets = np.vstack([one.sums(columns).T for one in others])
    targets -= counts.T @ means.T
    floor = _LEAST_SHARE * max(one.sizes.max() for one in others)
    if is_dense:
        (rank,), (inverse,) = _pseudo_inverses(gram[None], floor)
        found = inverse @ targets
    else:
        rank, found = _solved(gram.tocoo(), targets, floor)
    means -= (shares @ found).T
    own = map(np.ascontiguousarray, np.split(found.T, ends[:-1], axis=1))
    return len(largest.sizes) + int(rank), [means, *own]


def _dummies(groupings: list[Grouping], is_dense: bool) -> Any:
    if is_dense:
        return np.hstack([np.eye(len(one.sizes))[one.codes] for one in groupings])
    starts = np.cumsum([0, *(len(one.sizes) for one in groupings)])
    places = np.column_stack([one.codes for one in groupings]) + starts[:-1]
    rows = np.arange(0, places.size + 1, len(groupings))
    return scipy.sparse.csr_array((np.ones(places.size), places.ravel(), rows))


def _solved(gram: Any, targets: np.ndarray, floor: float) -> tuple[int, np.ndarray]:
    """The rank of a sparse, semidefinite matrix, and a solution that overwrites `targets`."""
    blocks = scipy.sparse.csgraph.connected_components(gram, directed=False)[1]
    order, sizes = np.argsort(blocks, kind="stable"), np.bincount(blocks)
    starts, places = np.cumsum(sizes) - sizes, np.empty_like(order)
    places[order] = np.arange(len(order)) - starts.repeat(sizes)
    rank = 0
    for size in np.unique(sizes).tolist():
        check_cells(size, size, "The table of crossed error terms", MAX_DENSE_COLUMNS**2)
        chosen = sizes == size
        numbers, own = np.cumsum(chosen) - 1, chosen[blocks[gram.row]]
        rows, columns = gram.row[own], gram.col[own]
        stack = np.zeros((chosen.sum(), size, size))
        stack[numbers[blocks[rows]], places[rows], places[columns]] = gram.data[own]
        ranks, inverses = _pseudo_inverses(stack, floor)
        members = order[starts[chosen, None] + np.arange(size)]
        rank, targets[members] = rank + int(ranks.sum()), inverses @ targets[members]
    return rank, targets


def _pseudo_inverses(stack: np.ndarray, floor: float) -> tuple[np.ndarray, np.ndarray]:
    """Each block's rank and pseudo-inverse.

    Most subjects have the same design, so each distinct block is inverted only once.
    """
    firsts: dict[bytes, int] = {}
    alike = [firsts.setdefault(block.tobytes(), place) for place, block in enumerate(stack)]
    distinct, places = np.unique(alike, return_inverse=True)
    values, vectors = np.linalg.eigh(stack[distinct])
    inverses = vectors / np.where(values > floor, values, np.inf)[:, None] @ vectors.swapaxes(1, 2)
    return (values > floor).sum(axis=1)[places], inverses[places]
