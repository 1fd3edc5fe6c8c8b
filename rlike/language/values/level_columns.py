"""Treatment and sum contrasts of a factor with many levels, without their matrix."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy

MANY_LEVELS = 256  # From about here, absorbing a factor is quicker than dense columns for it.


@dataclass(frozen=True, eq=False)
class LevelColumns:
    """A dummy for each level but `base`. It stands in for the array of columns by levels."""

    count: int
    base: int | None = None
    sums_to_zero: bool = False  # Whether every column is -1 at the base.

    @cached_property
    def levels(self) -> np.ndarray:
        """The level of each column."""
        return np.delete(np.arange(self.count), [] if self.base is None else self.base)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.levels), self.count

    def take(self, codes: np.ndarray, axis: int = 1) -> np.ndarray:
        columns = np.equal.outer(self.levels, codes).astype(float)
        if self.sums_to_zero:
            columns[:, codes == self.base] = -1
        return columns

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return self.take(np.arange(self.count))


def sparse_coding(coding: np.ndarray | LevelColumns) -> Any:
    """A coding as a sparse matrix with one row for each level."""
    if isinstance(coding, np.ndarray):
        return scipy.sparse.csr_array(coding.T)
    width = len(coding.levels)
    levels, columns, values = coding.levels, np.arange(width), np.ones(width)
    if coding.sums_to_zero:
        levels = np.concatenate([levels, np.full(width, coding.base)])
        columns, values = np.tile(columns, 2), np.concatenate([values, -values])
    return scipy.sparse.csr_array((values, (levels, columns)), (coding.count, width))
