"""The rows of a fit as its diagnostics and robust errors see them: weighted, and whitened."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from rlike.dispatch import require
from rlike.fits.capabilities import WorkingFit

_Result = TypeVar("_Result")


class WorkingRows:
    """Arrays here have an entry for every row in use. A row of weight zero has zeros."""

    def __init__(self, model: Any, function: str) -> None:
        self.fit = require(model, WorkingFit, function)
        self.matrix = self.fit.source.in_memory(f"{function}()")
        self.frame = self.matrix.frame
        self.roots, self.residuals = self.fit.working_values()(self.matrix)
        weights = self.frame.weights
        self.counted = slice(None) if weights is None or weights.all() else weights > 0

    def whitened(self, block: np.ndarray, rows: slice) -> np.ndarray:
        """A block of Q', the orthonormal basis of the weighted X, from that block of X'."""
        basis = self.fit.solution.whiten(block)
        if self.roots is not None:
            basis *= self.roots[rows]
        return basis

    def map_basis(self, function: Callable[[np.ndarray, slice], _Result]) -> Iterator[_Result]:
        return self.matrix.map_blocks(
            lambda block, rows: function(self.whitened(block, rows), rows)
        )

    @cached_property
    def hat(self) -> np.ndarray:
        return np.concatenate(list(self.map_basis(lambda basis, _: leverages(basis))))


def leverages(basis: np.ndarray) -> np.ndarray:
    hat = np.einsum("ij,ij->j", basis, basis)
    hat[hat > 1 - 1e-11] = 1  # The fit passes through such a row, whatever its response.
    return np.asarray(hat)
