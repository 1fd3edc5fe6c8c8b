"""Z on the rows: products with it, and its weighted cross-products Z'WZ.

A vector of effects lists each factor's as [effect, group]. Z'WZ is kept as a vector of `entries`:
for each pair of factors, a small matrix for each pair of groups that share a row. All functions
work on the last axis, so that one call serves the derivatives by all parameters.
"""

from collections.abc import Sequence
from itertools import accumulate, combinations_with_replacement
from typing import NamedTuple

import numpy as np
import scipy


class SparseSums:
    """A matrix in which row i has `values[:, i]` in the columns `places[:, i]`."""

    def __init__(self, values: np.ndarray, places: np.ndarray, width: int) -> None:
        starts = np.arange(0, values.size + 1, len(values), dtype=np.int32)
        parts = values.T.ravel(), places.T.ravel().astype(np.int32), starts
        self._matrix = scipy.sparse.csr_array(parts, shape=(values.shape[1], width))
        self._transposed = self._matrix.T

    @classmethod
    def by_code(cls, codes: np.ndarray, count: int) -> "SparseSums":
        return cls(np.ones((1, len(codes))), codes[None], count)

    def sums(self, rows: np.ndarray) -> np.ndarray:
        """The transposed matrix times values on the rows."""
        flat = rows.reshape(-1, rows.shape[-1])
        return np.asarray((self._transposed @ flat.T).T.reshape(*rows.shape[:-1], -1))

    def on_rows(self, columns: np.ndarray) -> np.ndarray:
        """The matrix times values on the columns."""
        return np.asarray((self._matrix @ columns.T).T)


class RunSums:
    """`SparseSums` for intercepts of groups whose rows are adjacent, at a third of the cost."""

    def __init__(self, codes: np.ndarray) -> None:
        self._sizes = np.bincount(codes)
        self._starts = self._sizes.cumsum() - self._sizes

    def sums(self, rows: np.ndarray) -> np.ndarray:
        return np.add.reduceat(rows, self._starts, axis=-1)

    def on_rows(self, columns: np.ndarray) -> np.ndarray:
        return columns.repeat(self._sizes, axis=-1)


class FactorRows(NamedTuple):
    codes: np.ndarray  # The group of each row.
    groups: int
    values: np.ndarray  # What multiplies each effect, as [effect, row].


class Block(NamedTuple):
    """The part of Z'WZ for two factors. A cell is a pair of their groups that share a row."""

    first: np.ndarray  # The first factor's group in each cell, in rising order.
    second: np.ndarray
    cells: np.ndarray  # The cell of each row.
    shape: tuple[int, int, int]  # The two factors' numbers of effects, and the number of cells.
    entries: slice

    def of(self, entries: np.ndarray) -> np.ndarray:
        return entries[..., self.entries].reshape(*entries.shape[:-1], *self.shape)

    def flat(self, entries: np.ndarray) -> np.ndarray:
        """This block's entries, with each cell's matrix flattened to one column."""
        return entries[..., self.entries].reshape(*entries.shape[:-1], -1, self.shape[2])


def _slices(sizes: Sequence[int]) -> list[slice]:
    ends = list(accumulate(sizes))
    return list(map(slice, [0, *ends], ends))


def _joined(parts: list[np.ndarray]) -> np.ndarray:
    """Flatten the last two axes of each array, and join the results along that axis."""
    flat = [part.reshape(*part.shape[:-2], -1) for part in parts]
    return flat[0] if len(flat) == 1 else np.concatenate(flat, axis=-1)


class RandomColumns:
    """Z, for rows that are sorted by the first factor's groups."""

    def __init__(self, factors: Sequence[FactorRows]) -> None:
        self.shapes = [(len(one.values), one.groups) for one in factors]
        self.spans = _slices([width for width, _ in self.shapes])  # Each factor's rows of Λ.
        # Each factor's part of u.
        self.places = _slices([width * groups for width, groups in self.shapes])
        self.width, self.size = self.spans[-1].stop, self.places[-1].stop
        self.blocks: dict[tuple[int, int], Block] = {}
        end = 0
        for f, g in combinations_with_replacement(range(len(factors)), 2):
            self.blocks[f, g] = block = _block(factors[f], factors[g], end)
            end = block.entries.stop
        self.identity = np.zeros(end)
        for f, (width, _) in enumerate(self.shapes):
            self.blocks[f, f].flat(self.identity)[:: width + 1] = 1
        self.by_group = RunSums(factors[0].codes)
        self.z: RunSums | SparseSums = self.by_group
        self.products: RunSums | SparseSums = self.by_group
        if self.width > 1 or (factors[0].values != 1).any():
            self._make_sparse(factors)

    def _make_sparse(self, factors: Sequence[FactorRows]) -> None:
        def places(whole: slice, count: int, codes: np.ndarray) -> np.ndarray:
            starts = np.arange(whole.start, whole.stop, count, dtype=np.int32)
            return np.asarray(starts[:, None] + codes.astype(np.int32))

        pairs = zip(self.places, factors, strict=True)
        columns = np.vstack([places(whole, one.groups, one.codes) for whole, one in pairs])
        self.z = SparseSums(np.vstack([one.values for one in factors]), columns, self.size)
        values = [
            (factors[f].values[:, None] * factors[g].values).reshape(-1, len(block.cells))
            for (f, g), block in self.blocks.items()
        ]
        entries = [places(one.entries, one.shape[2], one.cells) for one in self.blocks.values()]
        self.products = SparseSums(np.vstack(values), np.vstack(entries), len(self.identity))

    def split(self, effects: np.ndarray) -> list[np.ndarray]:
        """Each factor's part, as [effect, group]."""
        pairs = zip(self.places, self.shapes, strict=True)
        return [effects[..., place].reshape(effects.shape[:-1] + shape) for place, shape in pairs]

    def times(self, matrix: np.ndarray, effects: np.ndarray) -> np.ndarray:
        """Multiply each group's effects by its factor's part of a matrix like Λ."""
        if self.width == 1:
            return np.asarray(matrix[..., 0] * effects)
        pairs = zip(self.spans, self.split(effects), strict=True)
        return _joined([matrix[..., span, span] @ part for span, part in pairs])

    def between(self, left: np.ndarray, entries: np.ndarray, right: np.ndarray) -> np.ndarray:
        """left' M right, where M is given by its `entries`, and the others are shaped like Λ."""
        if self.width == 1:
            return np.asarray((left * right)[..., 0] * entries)
        parts = []
        for (f, g), block in self.blocks.items():
            rows, columns = self.spans[f], self.spans[g]
            both = np.einsum(
                "...ia,...jb->...abij", left[..., rows, rows], right[..., columns, columns]
            )
            size = block.shape[0] * block.shape[1]
            parts.append(both.reshape(*both.shape[:-4], size, size) @ block.flat(entries))
        return _joined(parts)

    def pairings(self, changes: np.ndarray, entries: np.ndarray, others: np.ndarray) -> np.ndarray:
        """`between(changes[a], entries, changes[b]) @ others`, for all a and b."""
        total = np.zeros((len(changes),) * 2)
        for (f, g), block in self.blocks.items():
            left, right = (
                changes[:, s, s].reshape(len(changes), -1) for s in (self.spans[f], self.spans[g])
            )
            moments = (block.flat(entries) @ block.flat(others).T).reshape(block.shape[:2] * 2)
            total += left @ moments.swapaxes(1, 2).reshape(left.shape[1], -1) @ right.T
        return total

    def mean_diagonal(self, entries: np.ndarray) -> np.ndarray:
        """Each factor's matrix for its average group, in a matrix like Λ."""
        result = np.zeros((self.width, self.width))
        for f, (span, (_, groups)) in enumerate(zip(self.spans, self.shapes, strict=True)):
            result[span, span] = self.blocks[f, f].of(entries).sum(axis=2) / groups
        return result


def _block(first: FactorRows, second: FactorRows, start: int) -> Block:
    if first is second:
        firsts = seconds = np.arange(first.groups)
        cells = first.codes
    else:
        keys, cells = np.unique(first.codes * second.groups + second.codes, return_inverse=True)
        firsts, seconds = np.divmod(keys, second.groups)
    shape = len(first.values), len(second.values), len(firsts)
    return Block(
        firsts, seconds, cells, shape, slice(start, start + shape[0] * shape[1] * shape[2])
    )
