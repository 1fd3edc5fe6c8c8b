"""Projection onto the strata of an `Error()` term, without a column for any subject.

The first few error terms together span the dummies of their cells. Where the last of them lies
within all the others, projecting is taking its cells' means. Otherwise the term with the most cells
is absorbed in that way, and what it leaves of the others falls into small independent blocks,
usually one for each subject.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy

from rlike.data.groups import Cells, grouping
from rlike.design.frame import ModelFrame
from rlike.formulas.terms import Terms
from rlike.linalg.limits import MAX_DENSE_COLUMNS, check_cells

# Of a cell's size. Rounding leaves about 1e-16 of it, and a real eigenvalue is far above this.
_LEAST_SHARE = 1e-10
_MOST_DENSE = 10_000  # Cells of dummies. With fewer, sparse matrices cost more than they save.


class Grouping(NamedTuple):
    codes: np.ndarray  # From 0, with none unused.
    sizes: np.ndarray

    @classmethod
    def of(cls, frame: ModelFrame, term: Sequence[str]) -> "Grouping":
        cells = Cells.of_used([grouping(frame.value(label)) for label in term])
        sizes = cells.totals()
        return cls(np.cumsum(np.append(-1, sizes > 0)).take(cells.codes), sizes[sizes > 0])

    def sums(self, columns: np.ndarray) -> np.ndarray:
        return np.array([np.bincount(self.codes, one, len(self.sizes)) for one in columns])

    def means(self, columns: np.ndarray) -> np.ndarray:
        """On each row, those of its cell."""
        return np.asarray((self.sums(columns) / self.sizes).take(self.codes, axis=1))

    def lies_within(self, other: "Grouping") -> bool:
        homes = np.empty(len(self.sizes), dtype=other.codes.dtype)
        homes[self.codes] = other.codes
        return np.array_equal(homes.take(self.codes), other.codes)


def projections(
    frame: ModelFrame, errors: Terms, columns: np.ndarray, has_mean: bool
) -> Iterator[tuple[str, int, np.ndarray]]:
    """Each stratum's name, its degrees of freedom, and the part of each column that lies in it.

    With `has_mean`, the columns are centred already. They are used up.
    """
    finest: list[Grouping] = []
    rank = int(has_mean)
    for label, term in zip(errors.term_labels, errors.terms, strict=True):
        new = Grouping.of(frame, term)
        if not any(old.lies_within(new) for old in finest):
            finest = [new, *(old for old in finest if not new.lies_within(old))]
            finest.sort(key=lambda one: -len(one.sizes))
            before, (rank, part) = rank, _projected(finest[0], finest[1:], columns)
            columns -= part
            if rank > before:
                yield label, rank - before, part
    if rank < len(frame):
        yield "Within", len(frame) - rank, columns


def _projected(
    largest: Grouping, others: list[Grouping], columns: np.ndarray
) -> tuple[int, np.ndarray]:
    """The rank of all the groupings' dummies together, and the columns' projection on them."""
    means = largest.means(columns)
    if not others:
        return len(largest.sizes), means
    floor = _LEAST_SHARE * max(one.sizes.max() for one in others)
    if sum(len(one.sizes) for one in others) * len(largest.codes) <= _MOST_DENSE:
        dense = np.vstack([np.eye(len(one.sizes))[:, one.codes] for one in others])
        dense -= largest.means(dense)
        (rank,), (inverse,) = _pseudo_inverses((dense @ dense.T)[None], floor)
        return len(largest.sizes) + int(rank), means + columns @ dense.T @ inverse @ dense
    absorbed, dummies = _dummies([largest]), _dummies(others)
    counts = absorbed.T @ dummies
    gram = dummies.T @ dummies - counts.T @ (counts / largest.sizes[:, None])
    rank, coefficients = _solved(gram.tocoo(), dummies.T @ (columns - means).T, floor)
    fitted = np.ascontiguousarray((dummies @ coefficients).T)
    means += fitted
    means -= largest.means(fitted)
    return len(largest.sizes) + rank, means


def _dummies(groupings: list[Grouping]) -> Any:
    starts = np.cumsum([0, *(len(one.sizes) for one in groupings)])
    places = np.column_stack([one.codes for one in groupings]) + starts[:-1]
    rows = np.arange(0, places.size + 1, len(groupings))
    return scipy.sparse.csr_array((np.ones(places.size), places.ravel(), rows))


def _solved(gram: Any, targets: np.ndarray, floor: float) -> tuple[int, np.ndarray]:
    """The rank of a sparse, semidefinite matrix, and a solution, block by block."""
    blocks = scipy.sparse.csgraph.connected_components(gram, directed=False)[1]
    order, sizes = np.argsort(blocks, kind="stable"), np.bincount(blocks)
    starts, places = np.cumsum(sizes) - sizes, np.empty_like(order)
    places[order] = np.arange(len(order)) - starts.repeat(sizes)
    rank, solution = 0, np.zeros_like(targets)
    for size in np.unique(sizes).tolist():
        check_cells(size, size, "The table of crossed error terms", MAX_DENSE_COLUMNS**2)
        chosen = sizes == size
        numbers, own = np.cumsum(chosen) - 1, chosen[blocks[gram.row]]
        rows, columns = gram.row[own], gram.col[own]
        stack = np.zeros((chosen.sum(), size, size))
        stack[numbers[blocks[rows]], places[rows], places[columns]] = gram.data[own]
        ranks, inverses = _pseudo_inverses(stack, floor)
        members = order[starts[chosen, None] + np.arange(size)]
        rank, solution[members] = rank + int(ranks.sum()), inverses @ targets[members]
    return rank, solution


def _pseudo_inverses(stack: np.ndarray, floor: float) -> tuple[np.ndarray, np.ndarray]:
    """Most subjects have the same design, so each distinct block is inverted once."""
    firsts: dict[bytes, int] = {}
    alike = [firsts.setdefault(block.tobytes(), place) for place, block in enumerate(stack)]
    distinct, places = np.unique(alike, return_inverse=True)
    values, vectors = np.linalg.eigh(stack[distinct])
    inverses = vectors / np.where(values > floor, values, np.inf)[:, None] @ vectors.swapaxes(1, 2)
    return (values > floor).sum(axis=1)[places], inverses[places]
