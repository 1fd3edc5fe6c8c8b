"""The scores of whole clusters, which may be spread over partitions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from operator import iadd
from typing import Any, NamedTuple

import numpy as np
import scipy

from rlike.after.influence.working_rows import FULL_LEVERAGE
from rlike.after.robust.robust import row_products
from rlike.after.robust.scores import (
    Robust,
    RowScores,
    ScoreBlock,
    StatedScores,
    WorkingScores,
    counted_rows,
)
from rlike.engine.design.design import TermColumns
from rlike.engine.design.matrix import DesignMatrix, block_height, spans
from rlike.engine.rows.source import RowSource
from rlike.language.values.groups import RowGroups
from rlike.numerics.limits import check_cells
from rlike.numerics.threads import parallel_map
from rlike.numerics.totals import pair_totals, totals

Clustering = Callable[[DesignMatrix], np.ndarray]  # A number for each row's cluster.
_POWERS = {"HC2": -0.5, "HC3": -1.0}


class _Labelled(NamedTuple):
    """Rows of numbers from a partition, with the labels of the cluster that each belongs to."""

    labels: np.ndarray  # A row for each clustering.
    rows: np.ndarray

    @classmethod
    def stacked(cls, parts: list["_Labelled"]) -> "_Labelled":
        return cls(np.hstack([one.labels for one in parts]), np.vstack([one.rows for one in parts]))


def cluster_products(
    fit: Robust, scoring: RowScores, source: RowSource, ways: Sequence[Clustering], kind: str
) -> tuple[np.ndarray, int]:
    """The cross-products of the scores of the clusters that `ways` define, and their count."""
    width = len(scoring.columns)
    if not source.is_lazy:
        matrix = source.in_memory("cluster")
        labels, codes = _clusters(scoring, ways, matrix)
        if (count := labels.shape[1]) == counted_rows(fit):
            return row_products(fit, scoring, kind), count
        if kind not in _POWERS:
            return _crossed([_sums(scoring, matrix, codes)], width)
        assert isinstance(scoring, WorkingScores)
        stacks = _stacks(partial(_stack_rows, scoring.blocks(matrix)), codes, width)
    elif kind not in _POWERS:
        sums = source.reduce(partial(_partition_sums, scoring, ways), _merged_sums)
        return _crossed([sums.rows], width)
    else:
        assert isinstance(scoring, WorkingScores)
        parts = source.reduce(partial(_partition_stacks, scoring, ways), _Labelled.stacked)
        codes = RowGroups.of(parts.labels, len(parts.rows)).of_row
        stacks = _stacks(parts.rows.__getitem__, codes, width)
    corrected = parallel_map(lambda one: _corrected(one[1], width, _POWERS[kind]), stacks)
    return _crossed(corrected, width)


def _crossed(pieces: Iterable[np.ndarray], rank: int) -> tuple[np.ndarray, int]:
    products, count = np.zeros((rank, rank)), 0
    for scores in pieces:
        products += scores.T @ scores
        count += len(scores)
    return products, count


def _clusters(scoring: RowScores, ways: Sequence[Clustering], matrix: DesignMatrix) -> Any:
    """Each cluster's labels; and each row's cluster, from 0, or -1 if its weight is zero."""
    labels, counted = np.array([way(matrix) for way in ways]), scoring.counted(matrix)
    labels = labels if counted is None else labels[:, counted]
    codes, first = RowGroups.of(labels, labels.shape[1])
    if counted is not None:
        of_counted, codes = codes, np.full(len(counted), -1)
        codes[counted] = of_counted
    return labels[:, first], codes


def _sums(scoring: RowScores, matrix: DesignMatrix, codes: np.ndarray) -> np.ndarray:
    """The clusters' scores."""
    count = int(codes.max(initial=-1)) + 1
    check_cells(count, len(scoring.columns), "The table of the clusters' scores")
    if not count:
        return np.zeros((0, len(scoring.columns)))
    # Rows of weight zero have zero scores, so they may join any cluster.
    codes = codes.clip(0) if scoring.has_zero_weights else codes
    if isinstance(scoring, StatedScores):
        return totals(codes, count, scoring.scores(matrix)).T
    assert isinstance(scoring, WorkingScores)
    return _working_sums(scoring, matrix, codes, count)


def _working_sums(
    scoring: WorkingScores, matrix: DesignMatrix, codes: np.ndarray, count: int
) -> np.ndarray:
    """These scores are linear in X, so X is summed first, a term at a time."""
    design, to_scores = matrix.design, scoring.to_scores
    roots, residuals = scoring.working(matrix)
    weights = residuals if roots is None else residuals * roots

    def by_columns(term: TermColumns) -> np.ndarray:
        def of_rows(rows: slice) -> np.ndarray:
            columns = np.atleast_2d(matrix.product(term.parts, matrix.positions(rows)))
            return totals(codes[rows], count, columns * weights[rows])

        height = max(count, block_height(len(term.columns)) // 4)
        return reduce(iadd, map(of_rows, spans(len(matrix), height)))

    def by_cells(term: TermColumns) -> np.ndarray:
        """A term of factors needs only a table of the clusters by its cells."""
        columns = matrix.by_cell[term.term]
        cells, size = matrix.cells(columns.factors, matrix.positions(slice(None))), columns.count
        if count * size <= len(matrix):
            table = pair_totals(codes, cells, (count, size), weights)
        else:
            table = scipy.sparse.csr_array((weights, (codes, cells)), (count, size))
        return np.asarray(table @ (columns.coding @ to_scores[term.span]))

    of_factors = [one for one in design.blocks if one.is_of_factors]
    others = [one for one in design.blocks if not one.is_of_factors]
    summed = np.concatenate([np.zeros((0, count)), *parallel_map(by_columns, others)])
    sums = summed.T @ np.concatenate([to_scores[:0], *(to_scores[one.span] for one in others)])
    return reduce(iadd, parallel_map(by_cells, of_factors), sums)


def _partition_sums(
    scoring: RowScores, ways: Sequence[Clustering], matrix: DesignMatrix
) -> _Labelled:
    labels, codes = _clusters(scoring, ways, matrix)
    return _Labelled(labels, _sums(scoring, matrix, codes))


def _merged_sums(parts: list[_Labelled]) -> _Labelled:
    labels, rows = _Labelled.stacked(parts)
    codes, examples = RowGroups.of(labels, len(rows))
    return _Labelled(labels[:, examples], totals(codes, len(examples), rows.T).T)


def _stack_rows(blocks: Callable[[np.ndarray], ScoreBlock], rows: np.ndarray) -> np.ndarray:
    """[Q, left, right], where a cluster's score is left' (I - QQ')^power right.

    Without weights, left is Q itself and is not repeated. With them, sandwich applies the
    correction to the residuals times their weights, and so does this.
    """
    basis, residuals, roots, _ = blocks(rows)
    if roots is None:
        return np.vstack([basis, residuals]).T
    return np.vstack([basis, basis / roots**2, residuals * roots**2]).T


def _stacks(
    fetch: Callable[[np.ndarray], np.ndarray], codes: np.ndarray, rank: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of clusters of one size: a row number of each, and each one's own matrix.

    A tall matrix is replaced by its triangle, which has the same cross-products.
    """
    order = np.argsort(codes, kind="stable")[np.count_nonzero(codes < 0) :]
    sizes = np.bincount(codes[order])
    starts = np.cumsum(sizes) - sizes
    for size in np.unique(sizes):
        alike = starts[sizes == size]
        for batch in spans(len(alike), max(2, block_height(rank) // (4 * size))):
            if (rows := order[alike[batch, None] + np.arange(size)]).size:
                stack: Any = fetch(rows.ravel()).reshape(*rows.shape, -1)
                stack = np.linalg.qr(stack, "r") if size > rank else stack
                yield rows[:, 0], stack


def _partition_stacks(
    scoring: WorkingScores, ways: Sequence[Clustering], matrix: DesignMatrix
) -> _Labelled:
    labels, codes = _clusters(scoring, ways, matrix)
    fetch = partial(_stack_rows, scoring.blocks(matrix))
    parts = [_Labelled(labels[:, :0], fetch(np.arange(0)))]
    for examples, stack in _stacks(fetch, codes, len(scoring.columns)):
        owners = codes[examples].repeat(stack.shape[1])
        parts.append(_Labelled(labels[:, owners], stack.reshape(len(owners), -1)))
    return _Labelled.stacked(parts)


def _corrected(stack: np.ndarray, rank: int, power: float) -> np.ndarray:
    """Bell and McCaffrey's (2002) scores. A direction of leverage 1 adds nothing to them."""
    basis, left, right = stack[..., :rank], stack[..., -1 - rank : -1], stack[..., -1:]
    hat, vectors = np.linalg.eigh(basis @ basis.swapaxes(1, 2))
    factors = np.where(hat < FULL_LEVERAGE, 1 - hat, np.inf)[..., None] ** power
    adjusted = vectors @ (factors * (vectors.swapaxes(1, 2) @ right))
    return np.asarray((left * adjusted).sum(axis=1))
