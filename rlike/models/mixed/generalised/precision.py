"""The precision H = I + Λ'Z'WZΛ of the random effects: its determinant, solutions and inverse.

With one factor, H has a small matrix for each group. With several, the factors that nest are
eliminated in turn, from the finest. That fills in nothing but the dense `corner` of the others.
The inverse is needed only where H has entries, and comes from the same steps taken backwards
(Takahashi, Fagan and Chin 1973).
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np
import scipy

from rlike.models.mixed.common.small_matrices import times
from rlike.models.mixed.generalised.columns import RandomColumns, SparseSums

_ALL_DENSE = 100  # Up to this many effects, one dense matrix is quicker than elimination.
_DENSE_SHARE = 0.07  # Above this share of filled cells, dense products are quicker than sparse.
# The most entries that are gathered from the corner's inverse at once: 16 MB.
_PAIRS_AT_ONCE = 2**20
_COMPLEX_STEP = 1e-30


def _inverses(matrices: np.ndarray) -> tuple[np.ndarray, float]:
    """Each group's inverse by Gauss-Jordan elimination, and the sum of the log determinants.

    The sum is NaN unless all the matrices are positive definite.
    """
    if len(matrices) == 1:
        return 1 / matrices, float(np.log(matrices.real).sum())
    result, log_determinant = matrices.copy(), 0.0
    for step in range(len(result)):
        pivots, column = result[step, step].copy(), result[:, step].copy()
        log_determinant += np.log(pivots.real).sum()
        result[:, step], result[step, step], column[step] = 0, 1, 0
        result[step] /= pivots
        result -= column[:, None] * result[step]
    return result, log_determinant


class BlockDiagonal:
    """H for one grouping factor."""

    def __init__(self, columns: RandomColumns, entries: np.ndarray) -> None:
        self._block = columns.blocks[0, 0]
        self._inverses, self.log_determinant = _inverses(entries.reshape(self._block.shape))
        self.slopes = self._inverses.ravel()

    def solve(self, right: np.ndarray) -> np.ndarray:
        if len(self._inverses) == 1:
            return np.asarray(right * self.slopes)
        parts = right.reshape(right.shape[:-1] + self._block.shape[1:])
        return np.asarray(np.einsum("abj,...bj->...aj", self._inverses, parts).reshape(right.shape))

    def traces(self, changes: np.ndarray, count: int) -> np.ndarray:
        shares = np.einsum("abj,pbcj->pacj", self._inverses, self._block.of(changes))
        transposed = shares.swapaxes(1, 2).reshape(changes.shape)
        return np.asarray(shares.reshape(changes.shape)[:count] @ transposed.T)


class Border:
    """Where the groups of an eliminated factor meet the columns of the corner."""

    def __init__(self, columns: RandomColumns, factor: int, corner: dict[int, slice]) -> None:
        self.blocks = [columns.blocks[factor, g] for g in corner]
        groups, places = [], []
        for block, span in zip(self.blocks, corner.values(), strict=True):
            groups.append(np.tile(block.first, block.shape[1]))
            starts = np.linspace(span.start, span.stop, block.shape[1], endpoint=False, dtype=int)
            places.append((starts[:, None] + block.second).ravel())
        self.groups, self.places = np.concatenate(groups), np.concatenate(places)
        self.shape = columns.shapes[factor][1], max(span.stop for span in corner.values())
        self.is_dense = len(self.groups) > _DENSE_SHARE * self.shape[0] * self.shape[1]

    def gather(self, entries: np.ndarray) -> np.ndarray:
        return np.hstack([block.of(entries).reshape(block.shape[0], -1) for block in self.blocks])

    def add(self, entries: np.ndarray, values: np.ndarray) -> None:
        ends = list(accumulate(block.shape[1] * block.shape[2] for block in self.blocks))
        for block, part in zip(self.blocks, np.split(values, ends[:-1], axis=1), strict=True):
            entries[block.entries] += part.ravel()

    def _dense(self, values: np.ndarray) -> np.ndarray:
        matrix = np.zeros((len(values), *self.shape), values.dtype)
        matrix[:, self.groups, self.places] = values
        return matrix.reshape(-1, self.shape[1])

    def cross_products(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        if self.is_dense:
            return np.asarray(self._dense(left).T @ self._dense(right))
        rows = (self.groups + self.shape[0] * np.arange(len(left))[:, None]).ravel()
        places, shape = np.tile(self.places, len(left)), (len(left) * self.shape[0], self.shape[1])
        transposed = scipy.sparse.csr_array((left.ravel(), (places, rows)), shape[::-1])
        return np.asarray(
            (transposed @ scipy.sparse.csr_array((right.ravel(), (rows, places)), shape)).toarray()
        )

    def times(self, values: np.ndarray, square: np.ndarray) -> np.ndarray:
        """The product with a symmetric matrix, on the border's own cells only."""
        if self.is_dense:
            product = (self._dense(values) @ square).reshape(-1, *self.shape)
            return np.asarray(product[:, self.groups, self.places])
        result = np.empty_like(values)
        for cells in self._equal_groups:
            places = self.places[cells]
            part = square.take(places[:, :, None] * len(square) + places[:, None])
            result[:, cells] = np.einsum("aji,jik->ajk", values[:, cells], part)
        return result

    @cached_property
    def _equal_groups(self) -> list[np.ndarray]:
        """The cells as [group, cell], in batches of groups that have equally many."""
        order, sizes = np.argsort(self.groups, kind="stable"), np.bincount(self.groups)
        starts, batches = sizes.cumsum() - sizes, []
        for size in np.unique(sizes):
            cells = order[starts[sizes == size, None] + np.arange(size)]
            batches += np.array_split(
                cells, min(len(cells), 1 + cells.size * size // _PAIRS_AT_ONCE)
            )
        return batches


class Plan:
    """The order of elimination. The first `nested` factors each lie within the next."""

    def __init__(self, columns: RandomColumns, nested: int) -> None:
        self.columns, count = columns, len(columns.shapes)
        self.nested = nested = nested if columns.size > _ALL_DENSE else 0
        self.start = columns.places[nested - 1].stop if nested else 0
        self.corner = {
            g: slice(place.start - self.start, place.stop - self.start)
            for g, place in enumerate(columns.places)
            if g >= nested
        }
        self.borders = [Border(columns, f, self.corner) for f in range(nested) if self.corner]
        blocks = {
            pair: block for pair, block in columns.blocks.items() if pair[0] < min(nested, pair[1])
        }
        self.by_first, self.by_second = {}, {}
        for (f, g), block in blocks.items():
            self.by_first[f, g] = SparseSums.by_code(block.first, columns.shapes[f][1])
            self.by_second[f, g] = SparseSums.by_code(block.second, columns.shapes[g][1])
        # For f within g, the cell of (g, h) that holds each cell of (f, h).
        self.holders: dict[tuple[int, int, int], np.ndarray] = {}
        self.by_holder = {}
        paths = [(f, g, h) for f, g in blocks if g < nested for h in range(g, count)]
        for f, g, h in paths:
            own, coarse = columns.blocks[f, h], columns.blocks[g, h]
            self.holders[f, g, h] = holders = np.empty(own.shape[2], dtype=np.intp)
            holders[own.cells] = coarse.cells
            self.by_holder[f, g, h] = SparseSums.by_code(holders, coarse.shape[2])

    def later(self, factor: int) -> range:
        return range(factor + 1, len(self.columns.shapes))

    @cached_property
    def corner_cells(self) -> tuple[slice, np.ndarray, np.ndarray]:
        """The corner's entries, and the row and column of each."""
        rows, columns = [], []
        for (g, h), block in self.columns.blocks.items():
            if g in self.corner:
                a, b, _ = np.indices(block.shape, sparse=True)
                row = self.corner[g].start + a * self.columns.shapes[g][1] + block.first
                column = self.corner[h].start + b * self.columns.shapes[h][1] + block.second
                rows.append(np.broadcast_to(row, block.shape).ravel())
                columns.append(np.broadcast_to(column, block.shape).ravel())
        start = self.columns.blocks[self.nested, self.nested].entries.start
        return slice(start, None), np.concatenate(rows), np.concatenate(columns)


def elimination_order(codes: Sequence[np.ndarray], sizes: Sequence[int]) -> tuple[list[int], int]:
    """An order of the factors, and how many of the first nest, that leaves the smallest corner.

    The factors come with the most groups first, and `sizes` are their numbers of effects.
    """

    def lies_within(inner: np.ndarray, outer: np.ndarray) -> bool:
        parents = np.empty(inner.max() + 1, dtype=outer.dtype)
        parents[inner] = outer
        return np.array_equal(parents.take(inner), outer)

    def total(chain: list[int]) -> int:
        return sum(sizes[f] for f in chain)

    # For each factor, the chain of nested factors that ends in it and has the most effects.
    chains: list[list[int]] = []
    for g, outer in enumerate(codes):
        inner = [chain for chain in chains if lies_within(codes[chain[-1]], outer)]
        chains.append([*max(inner, key=total, default=[]), g])
    best = max(chains, key=total)
    return [*best, *(f for f in range(len(codes)) if f not in best)], len(best)


class Eliminated:
    """H for several grouping factors."""

    def __init__(self, plan: Plan, entries: np.ndarray) -> None:
        self.plan, self._entries = plan, entries
        # For each eliminated factor: its groups' inverses, and those times its other entries.
        self._steps, corner, self.log_determinant = self._eliminate(entries)
        if plan.corner:
            self._upper, failure = scipy.linalg.lapack.dpotrf(corner.T, overwrite_a=True)
            self.log_determinant += np.nan if failure else 2 * np.log(self._upper.diagonal()).sum()

    def _eliminate(self, entries: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        plan, blocks, log_determinant = self.plan, self.plan.columns.blocks, 0.0
        left, steps = entries.copy(), np.empty_like(entries)
        corner = np.zeros((plan.columns.size - plan.start,) * 2, entries.dtype)
        for f in range(plan.nested):
            inverses, gained = _inverses(blocks[f, f].of(left))
            blocks[f, f].of(steps)[...] = inverses
            log_determinant += gained
            for h in plan.later(f):
                own = blocks[f, h]
                own.of(steps)[...] = multipliers = times(inverses[..., own.first], own.of(left))
                for g in range(f + 1, min(h + 1, plan.nested)):
                    products = times(
                        blocks[f, g].of(left).swapaxes(0, 1)[..., own.first], multipliers
                    )
                    blocks[g, h].of(left)[...] -= plan.by_holder[f, g, h].sums(products)
            for border in plan.borders[f : f + 1]:
                corner -= border.cross_products(border.gather(left), border.gather(steps))
        if plan.corner:
            own_entries, rows, columns = plan.corner_cells
            corner[rows, columns] = corner[columns, rows] = (
                corner[rows, columns] + left[own_entries]
            )
        return steps, corner, log_determinant

    def solve(self, right: np.ndarray) -> np.ndarray:
        plan, blocks, result = self.plan, self.plan.columns.blocks, right.copy()
        parts = plan.columns.split(result)
        for f, h in plan.by_second:
            own = blocks[f, h]
            products = np.einsum("abj,...aj->...bj", own.of(self._steps), parts[f][..., own.first])
            parts[h] -= plan.by_second[f, h].sums(products)
        if plan.corner:
            last = result[..., plan.start :]
            last[...] = scipy.linalg.lapack.dpotrs(self._upper, last.T)[0].T
        for f in reversed(range(plan.nested)):
            parts[f][...] = np.einsum("abj,...bj->...aj", blocks[f, f].of(self._steps), parts[f])
            for h in plan.later(f):
                own = blocks[f, h]
                products = np.einsum(
                    "abj,...bj->...aj", own.of(self._steps), parts[h][..., own.second]
                )
                parts[f] -= plan.by_first[f, h].sums(products)
        return result

    @cached_property
    def _corner_inverse(self) -> np.ndarray:
        if not self.plan.corner:
            return np.empty((0, 0))
        upper = scipy.linalg.lapack.dpotri(self._upper)[0]
        return np.asarray(upper + np.triu(upper, 1).T)

    @cached_property
    def slopes(self) -> np.ndarray:
        return self._slopes(self._steps, self._corner_inverse)

    def _slopes(self, steps: np.ndarray, corner_inverse: np.ndarray) -> np.ndarray:
        plan, blocks, inverse = self.plan, self.plan.columns.blocks, np.zeros_like(steps)
        if plan.corner:
            own_entries, rows, columns = plan.corner_cells
            inverse[own_entries] = corner_inverse[rows, columns]
        for f in reversed(range(plan.nested)):
            for border in plan.borders[f : f + 1]:
                border.add(inverse, -border.times(border.gather(steps), corner_inverse))
            for g, h in self._paths(f):
                own, parent = blocks[f, h], blocks[f, g]
                known = blocks[g, h].of(inverse)[..., plan.holders[f, g, h]]
                own.of(inverse)[...] -= times(parent.of(steps)[..., own.first], known)
                if g < h:
                    products = times(own.of(steps), known.swapaxes(0, 1))
                    parent.of(inverse)[...] -= plan.by_first[f, h].sums(products)
            blocks[f, f].of(inverse)[...] = blocks[f, f].of(steps)
            for h in plan.later(f):
                products = times(blocks[f, h].of(steps), blocks[f, h].of(inverse).swapaxes(0, 1))
                blocks[f, f].of(inverse)[...] -= plan.by_first[f, h].sums(products)
        for (f, h), block in blocks.items():
            if f < h:  # These entries appear on both sides of the diagonal.
                inverse[block.entries] *= 2
        return inverse

    def _paths(self, factor: int) -> Iterator[tuple[int, int]]:
        return ((g, h) for f, g, h in self.plan.holders if f == factor)

    def traces(self, changes: np.ndarray, count: int) -> np.ndarray:
        """A complex step gives the change of the inverse, without a difference's cancellation."""
        result, inverse = np.empty((count, len(changes))), self._corner_inverse
        for row, change in zip(result, changes, strict=False):
            steps, corner, _ = self._eliminate(self._entries + 1j * _COMPLEX_STEP * change)
            moved = inverse - 1j * (inverse @ corner.imag.copy() @ inverse)
            row[:] = changes @ self._slopes(steps, moved).imag / -_COMPLEX_STEP
        return result


# Both kinds have `log_determinant`, its derivatives by H's entries (`slopes`), `solve`, and
# `traces`. Given some changes to the entries, `traces` is tr(H⁻¹ A H⁻¹ B), where A is each of the
# first `count` changes and B is each of them all.
Precision = BlockDiagonal | Eliminated
