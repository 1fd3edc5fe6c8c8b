"""Maximising a likelihood that is a sum over rows, in memory or on Dask.

Newton's method works on Z = X T, whose columns are orthonormal under the weights. So neither the
units of the predictors nor their correlation costs any digits.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from rlike.engine.design.design import Design
from rlike.engine.design.matrix import BLOCK_CELLS, DesignMatrix, spans
from rlike.engine.least_squares.aliasing import Aliasing
from rlike.engine.rows.source import RowSource
from rlike.errors import DataError
from rlike.fits.covariance import MatrixCovariance
from rlike.fits.newton import Derivatives, Maximum, covariance_root
from rlike.models.categories.classes import Classes
from rlike.numerics.threads import parallel_map

# After a step that changes the likelihood by less than this share, `maximise` may skip a last step
# of under a millionth of a standard error. That saves a pass.
SETTLED = 1e-6
# A block has at least this many rows, so that adding up the blocks costs little beside making them.
_FEWEST_ROWS = 256
# The most cells of Z to keep between passes (40 MB). Making them afresh would add a quarter to the
# time of a pass.
_MOST_KEPT = 5_000_000
# A direction is flat if its curvature per case is below this. That curvature is about p (1 - p),
# and where Newton's method stops under separation, p is below 1e-8 on the separated rows.
_FLAT = 1e-7
# A parameter is infinite if its share in the flat directions is above this. A smaller share is only
# rounding error.
_INVOLVED = 1e-4


class Block(NamedTuple):
    """Some rows. They lie along the last axis of each array.

    Products of blocks use dot(), which unlike @ lets other threads run even if the result is small.
    """

    z: np.ndarray
    y: np.ndarray  # The codes of the classes, or else counts as [class, row].
    weights: np.ndarray | None
    offset: np.ndarray | None


class Partition:
    """Rows that are in memory together. The first blocks are kept for later passes."""

    def __init__(
        self, design: Design, classes: Classes, basis: np.ndarray, matrix: DesignMatrix
    ) -> None:
        self.matrix, self.basis, frame = matrix.with_design(design), basis, matrix.frame
        y = classes.counts(frame) if classes.are_counted else classes.codes(frame)
        self.columns = y, frame.weights, frame.offset
        self.kept: dict[tuple[int, int], Block] = {}

    def block(self, rows: slice) -> Block:
        if block := self.kept.get((rows.start, rows.stop)):
            return block
        parts = [None if one is None else one[..., rows] for one in self.columns]
        block = Block(self.basis.T.dot(self.matrix.block(rows)), *parts)  # type: ignore[arg-type]
        if rows.stop * len(block.z) <= _MOST_KEPT:
            self.kept[rows.start, rows.stop] = block
        return block

    def total(self, function: Callable[[Block], Derivatives], width: int) -> Derivatives:
        @np.errstate(all="ignore")
        def of_rows(rows: slice) -> Derivatives:
            return function(self.block(rows))

        blocks = spans(len(self.matrix), max(BLOCK_CELLS // width, _FEWEST_ROWS))
        return reduce(lambda *two: Derivatives.merge(two), parallel_map(of_rows, blocks))


class Rows:
    """A design and the classes, on the rows of a source."""

    def __init__(self, source: RowSource, design: Design, classes: Classes) -> None:
        self.source, self.design, self.classes = source, design, classes
        # The regression of the offset on X. It also shows which columns are aliased.
        self.solution = source.triangle_on(design, partial(_offset, classes)).solve()
        self.cases = float(classes.totals.sum())
        # Multiplied by this, a column of unit length has entries near 1.
        self.unit = self.cases**0.5
        self.basis = self.solution.with_aliased(self.solution.inverse * self.unit)  # T, in Z = X T.
        self._partition = partial(Partition, design, classes, self.basis)
        self._in_memory = None if source.is_lazy else self._partition(source.in_memory(""))

    def total(self, function: Callable[[Block], Derivatives], width: int) -> Derivatives:
        """Sum `function` over all blocks. It needs about `width` numbers of memory for each row."""
        if self._in_memory:
            return self._in_memory.total(function, width)
        partition = self._partition
        return self.source.reduce(
            lambda matrix: partition(matrix).total(function, width), Derivatives.merge
        )


def _offset(classes: Classes, matrix: DesignMatrix) -> tuple[np.ndarray, np.ndarray | None]:
    offset = matrix.frame.offset
    return (np.zeros(len(matrix)) if offset is None else offset)[None], classes.weights(
        matrix.frame
    )


@dataclass(frozen=True, eq=False)
class Estimation:
    """A maximum that was found on Z, expressed as parameters for X."""

    maximum: Maximum
    to_parameters: np.ndarray  # The matrix from the parameters for Z to the kept ones for X.
    aliasing: Aliasing
    cases: float  # The sum of the weights.

    def __post_init__(self) -> None:
        if not self.maximum.first.is_finite:
            raise DataError("The likelihood is 0 at the start. Check start= and any offset.")

    @property
    def estimates(self) -> np.ndarray:
        return self.aliasing.with_aliased(self.to_parameters @ self.maximum.estimates)

    @property
    def covariance(self) -> MatrixCovariance:
        # Go through a root: under separation the covariance for Z has huge entries, whose rounding
        # would spoil the rest.
        root = self.to_parameters @ covariance_root(self.maximum.last.information)
        return MatrixCovariance(self.aliasing, root @ root.T)

    @property
    def flat_axes(self) -> np.ndarray:
        """Under separation, the directions in Z's parameters along which the likelihood is flat."""
        maximum = self.maximum
        if not maximum.infinite.any():
            return np.zeros((len(maximum.estimates), 0))
        curvatures, axes = np.linalg.eigh(maximum.last.information)
        return np.asarray(axes[:, : max(np.count_nonzero(curvatures < _FLAT * self.cases), 1)])

    @property
    def is_infinite(self) -> np.ndarray:
        """Whether each parameter moves along the flat axes, and so has no finite estimate."""
        moves = np.linalg.norm(self.to_parameters @ self.flat_axes, axis=1)
        shares = moves / np.linalg.norm(self.to_parameters, axis=1)
        return self.aliasing.with_aliased(shares) > _INVOLVED
