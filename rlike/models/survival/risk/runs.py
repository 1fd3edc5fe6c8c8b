"""Running sums that start afresh in each stratum, with no loop over the strata."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy


def recurrence(links: np.ndarray, values: np.ndarray, *, backwards: bool = False) -> np.ndarray:
    """Solve y[i] = values[i] + links[i] y[i - 1] along the last axis.

    With `backwards`, the last term is links[i + 1] y[i + 1]. Either is a bidiagonal system, which
    LAPACK solves in one pass.
    """
    if not values.size:
        return np.zeros(values.shape)
    band = np.zeros((2, len(links)), order="F")
    np.negative(links[1:], out=band[1, :-1])
    solved, _ = scipy.linalg.lapack.dtbtrs(
        band, np.atleast_2d(values).T, uplo="L", trans="T" if backwards else "N", diag="U"
    )
    return np.asarray(solved.T.reshape(values.shape))


@dataclass(frozen=True, eq=False)
class Runs:
    """Runs of equal codes in a sorted array.

    Each run is summed from zero. One running sum over all runs, less its value where each begins,
    would lose the digits of a small stratum that follows a large one.
    """

    codes: np.ndarray

    @cached_property
    def is_first(self) -> np.ndarray:
        first = np.ones(len(self.codes), dtype=bool)
        np.not_equal(self.codes[1:], self.codes[:-1], out=first[1:])
        return first

    @cached_property
    def starts(self) -> np.ndarray:
        return self.is_first.nonzero()[0]

    @cached_property
    def _links(self) -> np.ndarray:
        return 1.0 - self.is_first

    def sums(self, values: np.ndarray) -> np.ndarray:
        """From the start of each run up to each place, along the last axis."""
        if len(self.starts) == 1:
            return values.cumsum(axis=-1)
        return recurrence(self._links, values)

    def sums_to_end(self, values: np.ndarray) -> np.ndarray:
        """From each place to the end of its run."""
        if len(self.starts) == 1:
            return values[..., ::-1].cumsum(axis=-1)[..., ::-1]
        return recurrence(self._links, values, backwards=True)

    def products(self, values: np.ndarray) -> np.ndarray:
        return recurrence(values * self._links, values * self.is_first)

    def previous(self, values: np.ndarray, first: float) -> np.ndarray:
        """The value before each one, and `first` at the start of a run."""
        return np.where(self.is_first, first, np.roll(values, 1, axis=-1))
