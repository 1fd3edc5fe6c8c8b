"""Sorting rows into the cells that several factors make."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from rlike.errors import DataError
from rlike.language.values.convert import as_factor, level_index
from rlike.language.values.kinds import Factor, Value
from rlike.language.values.level_names import LevelNames, with_values

MAX_CELLS = 10**8  # 800 MB of doubles.


def grouping(value: Value) -> Factor:
    """A value as groups. A factor keeps all its levels, and others get the values that occur."""
    if isinstance(value, Factor) and value.kind in ("text", "logical"):
        value = value.without_unused_levels()
    return as_factor(value)


def with_missing_level(factor: Factor, label: str) -> Factor:
    """Make NA the last level."""
    if label in factor.levels:
        raise DataError(f"There is a level {label!r} already, so NA cannot be one. Rename it.")
    codes = np.where(factor.codes < 0, np.int32(len(factor.levels)), factor.codes)
    valued = with_values(LevelNames(level_index(factor), factor.levels))
    return replace(factor, codes=codes, levels=(*valued, label), numbered=False)


class RowGroups(NamedTuple):
    of_row: np.ndarray
    first: np.ndarray  # The first row of each group.

    @classmethod
    def of(cls, columns: Sequence[np.ndarray] | np.ndarray, length: int) -> "RowGroups":
        """The combinations that occur, in the order of a grid: the first column varies fastest."""
        keys, size = np.zeros(length, dtype=np.intp), 1
        for codes in columns[::-1]:
            levels = int(codes.max(initial=0)) + 1
            keys *= levels
            keys += codes
            # A flag for each key is quicker than hashing, until most of them would be unused.
            if (size := size * levels) > 4 * length + 1000:
                keys, used = pd.factorize(keys, sort=True)
                size = len(used)
        first = np.full(size, -1)
        first[keys[::-1]] = np.arange(length)[::-1]
        found = first >= 0
        return cls((found.cumsum() - 1)[keys], first[found])

    def members(self) -> list[np.ndarray]:
        order, ends = np.argsort(self.of_row, kind="stable"), np.bincount(self.of_row).cumsum()
        return [order[start:stop] for start, stop in pairwise([0, *ends.tolist()])]


class Cells(NamedTuple):
    """The cell of each row, counted from 1 with the first factor fastest; 0 where one is NA."""

    codes: np.ndarray
    size: int

    @classmethod
    def of_all(cls, factors: Sequence[Factor]) -> "Cells":
        """A cell for each combination of levels."""
        shape = [len(factor.levels) for factor in factors]
        if (size := math.prod(shape)) > MAX_CELLS:
            raise DataError(
                f"A table of {' x '.join(f'{one:,}' for one in shape)} levels is too large. "
                "Is one of them an ID or a measurement? Group it with cut(), or use aggregate()."
            )
        kind = np.min_scalar_type(-size - 1)
        codes, stride = np.add(factors[0].codes, 1, dtype=kind, casting="unsafe"), shape[0]
        for factor in factors[1:] if size else ():
            codes += np.multiply(factor.codes, stride, dtype=kind, casting="unsafe")
            stride *= len(factor.levels)
        for factor in factors:
            if factor.codes.min(initial=0) < 0:
                codes *= factor.codes >= 0
        return cls(codes, size)

    @classmethod
    def of_used(cls, factors: Sequence[Factor]) -> "Cells":
        """Cells in the order of `of_all`, but never more of them than there are rows."""
        if math.prod(len(factor.levels) for factor in factors) <= len(factors[0]):
            return cls.of_all(factors)
        present = np.logical_and.reduce([factor.codes >= 0 for factor in factors])
        groups = RowGroups.of([factor.codes[present] for factor in factors], int(present.sum()))
        codes = np.zeros(len(present), dtype=np.int64)
        codes[present] = groups.of_row + 1
        return cls(codes, len(groups.first))

    def totals(self, weights: np.ndarray | None = None) -> np.ndarray:
        """The number of rows in each cell, or the sum of their weights."""
        return np.bincount(self.codes, weights, self.size + 1)[1:]

    def split(self, values: np.ndarray) -> dict[int, np.ndarray]:
        """The values in each cell that has any, by its place from 0."""
        order = np.argsort(self.codes, kind="stable")
        cells = np.arange(self.size + 1, dtype=self.codes.dtype)
        ends = np.searchsorted(self.codes, cells, "right", order)
        ordered, used = values.take(order), np.flatnonzero(np.diff(ends))
        spans = map(slice, ends[used].tolist(), ends[used + 1].tolist())
        return dict(zip(used.tolist(), map(ordered.__getitem__, spans), strict=True))

    def examples(self) -> np.ndarray:
        """One row of each cell, or -1 for a cell that has none."""
        rows = np.full(self.size + 1, -1)
        rows[self.codes] = np.arange(len(self.codes))
        return rows[1:]
