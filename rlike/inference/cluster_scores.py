"""The scores of whole clusters, which may be spread over partitions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rlike.design.matrix import DesignMatrix, block_height, spans
from rlike.fits.capabilities import WorkingFit
from rlike.inference.robust import row_products
from rlike.inference.scores import FULL_LEVERAGE, RowScores, ScoreBlock
from rlike.linalg.limits import check_cells
from rlike.linalg.threads import parallel_map
from rlike.rows.source import RowSource

Clustering = Callable[[DesignMatrix], np.ndarray]  # A label for each row's cluster.
_POWERS = {"HC2": -0.5, "HC3": -1.0}


class _Labelled(NamedTuple):
    """What a partition knows of its clusters: rows of numbers, and whose they are."""

    labels: list[np.ndarray]  # One array for each clustering.
    rows: np.ndarray

    @classmethod
    def stacked(cls, parts: list["_Labelled"]) -> "_Labelled":
        labels = [np.concatenate(one) for one in zip(*(part.labels for part in parts), strict=True)]
        return cls(labels, np.vstack([part.rows for part in parts]))


def cluster_products(
    fit: WorkingFit, scoring: RowScores, source: RowSource, ways: Sequence[Clustering], kind: str
) -> tuple[np.ndarray, int]:
    """The cross-products of the scores of the clusters that `ways` make together; their number."""
    width = len(scoring.columns)
    if not source.is_lazy:
        matrix = source.in_memory("cluster")
        codes = _counted_codes([way(matrix) for way in ways], scoring.counted(matrix))
        if (count := int(codes.max()) + 1) == fit.nobs:
            return row_products(fit, scoring, kind), count
        if kind not in _POWERS:
            return _crossed([_sums(scoring, matrix, codes)], width)
        stacks = _stacks(partial(_stack_rows, scoring.blocks(matrix)), codes, width)
    elif kind not in _POWERS:
        sums = source.reduce(partial(_partition_sums, scoring, ways), _merged_sums)
        return _crossed([sums.rows], width)
    else:
        parts = source.reduce(partial(_partition_stacks, scoring, ways), _Labelled.stacked)
        stacks = _stacks(parts.rows.__getitem__, _joint_codes(parts.labels), width)
    corrected = parallel_map(lambda one: _corrected(one[1], width, _POWERS[kind]), stacks)
    return _crossed(corrected, width)


def _crossed(pieces: Iterable[np.ndarray], rank: int) -> tuple[np.ndarray, int]:
    products, count = np.zeros((rank, rank)), 0
    for scores in pieces:
        products += scores.T @ scores
        count += len(scores)
    return products, count


def _joint_codes(labels: list[np.ndarray]) -> np.ndarray:
    codes, *others = (pd.factorize(one)[0] for one in labels)
    for other in others:
        codes = pd.factorize(codes * (other.max(initial=0) + 1) + other)[0]
    return np.asarray(codes)


def _counted_codes(labels: list[np.ndarray], counted: np.ndarray | None) -> np.ndarray:
    """A code from 0 for each row's cluster, and -1 for a row of weight zero."""
    if counted is None:
        return _joint_codes(labels)
    codes = np.full(len(counted), -1)
    codes[counted] = _joint_codes([one[counted] for one in labels])
    return codes


def _totals(codes: np.ndarray, columns: np.ndarray, count: int) -> np.ndarray:
    """One row for each code, with the sums of `columns[j]` on its rows."""
    places = codes + count * np.arange(len(columns))[:, None]
    return np.bincount(places.ravel(), columns.ravel(), count * len(columns)).reshape(-1, count).T


def _sums(scoring: RowScores, matrix: DesignMatrix, codes: np.ndarray) -> np.ndarray:
    count = int(codes.max(initial=-1)) + 1

    def add(block: ScoreBlock) -> tuple[np.ndarray, np.ndarray]:
        own = codes[block.rows].clip(0)  # A row of weight zero adds nothing anywhere.
        own, present = pd.factorize(own) if count > len(own) else (own, np.arange(count))
        scores = np.multiply(block.basis, block.residuals, block.basis)
        return present, _totals(own, scores, len(present))

    check_cells(count, len(scoring.columns), "The table of the clusters' scores")
    sums = np.zeros((count, len(scoring.columns)))
    for present, part in scoring.map(add, matrix) if count else ():
        sums[present] += part
    return sums


def _examples(codes: np.ndarray) -> np.ndarray:
    """A row of each cluster."""
    found, rows = np.unique(codes, return_index=True)
    return np.asarray(rows[found >= 0])


def _partition_sums(
    scoring: RowScores, ways: Sequence[Clustering], matrix: DesignMatrix
) -> _Labelled:
    labels = [way(matrix) for way in ways]
    codes = _counted_codes(labels, scoring.counted(matrix))
    examples = _examples(codes)
    return _Labelled([one[examples] for one in labels], _sums(scoring, matrix, codes))


def _merged_sums(parts: list[_Labelled]) -> _Labelled:
    labels, rows = whole = _Labelled.stacked(parts)
    examples = _examples(codes := _joint_codes(labels))
    if not len(rows):
        return whole
    return _Labelled([one[examples] for one in labels], _totals(codes, rows.T, len(examples)))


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
    scoring: RowScores, ways: Sequence[Clustering], matrix: DesignMatrix
) -> _Labelled:
    labels, fetch = [way(matrix) for way in ways], partial(_stack_rows, scoring.blocks(matrix))
    parts = [_Labelled([one[:0] for one in labels], fetch(np.arange(0)))]
    codes = _counted_codes(labels, scoring.counted(matrix))
    for examples, stack in _stacks(fetch, codes, len(scoring.columns)):
        owners = examples.repeat(stack.shape[1])
        parts.append(_Labelled([one[owners] for one in labels], stack.reshape(len(owners), -1)))
    return _Labelled.stacked(parts)


def _corrected(stack: np.ndarray, rank: int, power: float) -> np.ndarray:
    """Bell and McCaffrey's (2002) scores. What the fit passes through exactly adds nothing."""
    basis, left, right = stack[..., :rank], stack[..., -1 - rank : -1], stack[..., -1:]
    hat, vectors = np.linalg.eigh(basis @ basis.swapaxes(1, 2))
    factors = np.where(hat < FULL_LEVERAGE, 1 - hat, np.inf)[..., None] ** power
    adjusted = vectors @ (factors * (vectors.swapaxes(1, 2) @ right))
    return np.asarray((left * adjusted).sum(axis=1))
