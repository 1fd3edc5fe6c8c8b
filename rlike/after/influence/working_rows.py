"""The rows of a fit as its diagnostics and robust errors see them: weighted, and whitened."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from rlike.dispatch import require
from rlike.fits.capabilities import NormalErrors, WorkingFit

_Result = TypeVar("_Result")
FULL_LEVERAGE = 1 - 1e-11  # A larger leverage cannot be told from 1, because of rounding.


class WorkingRows:
    """Arrays here have an entry for every row in use. A row of weight zero has zeros."""

    def __init__(self, model: Any, function: str) -> None:
        self.fit = require(model, WorkingFit, function)
        self.matrix = self.fit.source.in_memory(f"{function}()")
        self.frame = self.matrix.frame
        # The roots of the weights, and the working residuals times those.
        self.roots, self.residuals = self.fit.working_values()(self.matrix)
        self.counted: slice | np.ndarray = slice(None)
        if self.roots is not None and self.fit.nobs < len(self.matrix):
            self.counted = self.roots > 0

    def residuals_of_type(self, type: str) -> np.ndarray:
        """Any of "deviance", "pearson", "working" and "response". The last two are unweighted."""
        if isinstance(self.fit, NormalErrors) and type in ("deviance", "pearson"):
            return self.residuals  # In least squares both are these, which saves a pass.
        return self.fit.residuals_of_type(type)(self.matrix)

    def map_basis(self, function: Callable[[np.ndarray, slice], _Result]) -> Iterator[_Result]:
        """Apply a function to each block of Q', the orthonormal basis of the weighted X."""

        def of_block(block: np.ndarray, rows: slice) -> _Result:
            basis = self.fit.solution.whiten(block)
            if self.roots is not None:
                basis *= self.roots[rows]
            return function(basis, rows)

        return self.matrix.map_blocks(of_block)

    @cached_property
    def hat(self) -> np.ndarray:
        hat = self.matrix.by_row(self.fit.solution.unit_variances)
        return _rounded(hat if self.roots is None else hat * self.roots**2)


def leverages(basis: np.ndarray) -> np.ndarray:
    return _rounded(np.einsum("ij,ij->j", basis, basis))


def _rounded(hat: np.ndarray) -> np.ndarray:
    hat[hat > FULL_LEVERAGE] = 1  # The fit passes through such a row, whatever its response.
    return hat
