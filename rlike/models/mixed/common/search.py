"""Newton's method on the covariance of the random effects, shared by `lmer` and `glmer`.

A step changes a triangular root of the covariance, in the axes of the current one. Any root gives
a covariance, so a variance of 0 or a correlation of 1 is an ordinary minimum, and a false one is
a saddle that the Hessian reveals.
"""

import math
from abc import abstractmethod
from typing import NamedTuple, Self

import numpy as np

from rlike.fits.newton import Quadratic, descend

ACCEPTABLE = 1e-7  # A fit has converged if Newton's step promises a smaller gain than this.
FLAT = 1e-8  # Curvature below this share of its usual size is rounding, or an aliased parameter.
SIDESTEP = 0.1  # The length of a step away from a saddle, where a slope of 0 suggests no length.
QUICK = 5  # Cheap steps continue while each divides the remaining gain by at least this.
SMALL, LARGE = 0.05, 5  # Standard deviations for restarts, a hundredfold apart.
_MOST_STEPS = 200  # A fit takes about five steps, or thirty if some estimates are infinite.
_ZERO = 1e-4  # A standard deviation below this share of its unit is on the boundary.
# A search whose criterion is within this of a known minimum's, at nearly the same variances, would
# end at that minimum.
_BESIDE = 0.1


class Step(NamedTuple):
    changes: np.ndarray
    gain: float  # The fall in the criterion that the step promises.


def newton_step(
    gradient: np.ndarray,
    values: np.ndarray,
    vectors: np.ndarray,
    *,
    least: float,
    flat: float,
    count: int,
    longest: float,
) -> Step:
    """A step downhill, from the Hessian's eigenvalues and eigenvectors.

    Curvatures smaller in size than `least` are raised to it, and one well below -`flat` marks a
    saddle. The first `count` parameters are the root's. None of those changes by more than
    `longest`.
    """
    slopes = gradient @ vectors
    step = -slopes / np.maximum(np.abs(values), least)
    gain = -float(slopes @ step) / 2
    if values[0] < -100 * flat:
        sidestep = min(SIDESTEP / np.abs(vectors[:count, 0]).max(), (-values[0]) ** -0.5)
        if abs(step[0]) < sidestep:
            step[0] = -math.copysign(sidestep, slopes[0])
            gain -= float(values[0]) * sidestep**2 / 2
    step = vectors @ step
    return Step(step / max(1, np.abs(step[:count]).max() / longest), gain)


class Frame(NamedTuple):
    """A covariance's principal axes, with the standard deviation and its unit along each."""

    axes: np.ndarray
    sizes: np.ndarray
    units: np.ndarray  # The size of the effects that groups show by themselves.


class RootQuadratic(Quadratic):
    """A mixed model's criterion near one covariance."""

    # The shares of a step to try. They are few, since each trial refits all the random effects.
    shares = tuple(3.0**-count for count in range(12))

    @property
    @abstractmethod
    def frame(self) -> Frame: ...

    @property
    @abstractmethod
    def step(self) -> Step: ...

    @abstractmethod
    def is_finished(self, before: Self | None) -> bool:
        """Whether a further step is not worth taking."""

    @abstractmethod
    def without(self, vanishing: np.ndarray) -> Self | None:
        """The quadratic where some of the axes have no variance."""

    @property
    def has_converged(self) -> bool:
        return self.step.gain < ACCEPTABLE

    def has_stalled(self, before: Self | None) -> bool:
        """Whether only rounding errors are left to gain."""
        return before is not None and before.step.gain <= self.step.gain < ACCEPTABLE

    def leads_to(self, known: Self | None) -> bool:
        """Whether a search from here could only end at a `known` minimum."""
        if not (known and known.has_converged and 0 <= self.loss - known.loss < _BESIDE):
            return False
        axes, sizes, units = known.frame
        root = (axes / units).T @ (self.frame.axes * self.frame.sizes)
        return bool(np.abs(root @ root.T - np.diag((sizes / units) ** 2)).max() < SIDESTEP / 2)

    def descended(self, known: Self | None, most_steps: int = 0) -> tuple[Self, bool]:
        """Where Newton's method ends, and whether that is because no step led downhill."""

        def is_done(before: Self | None, here: Self) -> bool:
            return here.leads_to(known) or here.is_finished(before)

        most_steps = most_steps or _MOST_STEPS
        end, steps, has_ended = descend(self, is_done, most_steps)
        return end, not has_ended and steps < most_steps

    def on_boundary(self) -> Self:
        """Set to exactly zero the variances that the search has only brought near zero."""
        _, sizes, units = self.frame
        vanishing = sizes < _ZERO * units
        exact = self.without(vanishing) if sizes[vanishing].any() else None
        return exact if exact and exact.loss < self.loss + ACCEPTABLE else self
