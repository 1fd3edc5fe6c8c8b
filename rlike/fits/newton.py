"""Newton's method with step halving.

`descend` is the loop, for any model that can say where its Newton step leads. `maximise` runs it
on a log-likelihood of ordinary parameters, from the value, the score and the information.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple, Self, TypeVar

import numpy as np
import scipy

_Quadratic = TypeVar("_Quadratic", bound="Quadratic")
_ROUNDING = 1e-12  # The rounding error of a log-likelihood, as a share of its size.
_FLAT = 1e-14  # Curvature below this share of the largest is rounding.
_CLEAR = 1e-10  # A pivot above this share of its diagonal is far from rounding.
# A step whose predicted gain is below this is the last. Newton's step squares the error, which
# leaves about 1e-8 of a standard error.
_LAST_GAIN = 1e-10
_NEGLIGIBLE = 1e-14  # A step with so small a predicted gain is under 1e-6 standard errors.


class Quadratic(ABC):
    """A loss near one point. Many trials are rejected, so costly derivatives should wait."""

    # The shares of Newton's step to try in turn. The last is lost in the estimates' rounding.
    shares = tuple(0.5**count for count in range(50))
    loss: float  # Such as a deviance, or minus a log-likelihood.

    @abstractmethod
    def moved(self, share: float) -> Self | None:
        """The quadratic at a share of Newton's step. None outside the valid parameters."""

    @abstractmethod
    def highest_loss(self, share: float) -> float:
        """The highest loss at which this share of the step is accepted, allowing for rounding."""

    @property
    def is_finite(self) -> bool:
        """Whether the derivatives of the loss are finite."""
        return True


def descend(
    here: _Quadratic, is_done: Callable[[_Quadratic | None, _Quadratic], bool], most_steps: int
) -> tuple[_Quadratic, int, bool]:
    """The last point, the number of steps, and whether `is_done(before, here)` ended the search."""
    before = None
    for steps in range(most_steps + 1):
        if (has_ended := is_done(before, here)) or steps == most_steps:
            break
        before = here
        for share in here.shares:
            there = here.moved(share)
            if there and there.loss <= here.highest_loss(share) and there.is_finite:
                break
        else:
            break
        here = there
    return here, steps, has_ended


class Derivatives(NamedTuple):
    """A log-likelihood and its derivatives at one point. They add up over blocks of rows."""

    value: float  # Minus infinity or NaN outside the valid parameters.
    score: np.ndarray
    information: np.ndarray  # Minus the second derivatives.

    @classmethod
    def merge(cls, parts: Sequence["Derivatives"]) -> "Derivatives":
        values, scores, informations = zip(*parts, strict=True)
        return cls(sum(values), np.sum(scores, axis=0), np.sum(informations, axis=0))

    @property
    def is_finite(self) -> bool:
        return all(np.isfinite(part).all() for part in self)


class Maximum(NamedTuple):
    estimates: np.ndarray
    last: Derivatives  # At the estimates.
    first: Derivatives  # At the start.
    iterations: int
    converged: bool
    infinite: np.ndarray  # Which estimates grow without end, while the likelihood levels off.

    @property
    def covariance(self) -> np.ndarray:
        return inverse_information(self.last.information)


def inverse_information(information: np.ndarray) -> np.ndarray:
    root = covariance_root(information)
    return np.asarray(root.dot(root.T))


def covariance_root(information: np.ndarray) -> np.ndarray:
    """A matrix L such that L L' is the inverse of the information, whatever the parameters' units.

    Away from a maximum a curvature may have the wrong sign. Its size is then used, so that a step
    still leads uphill.
    """
    if information.size:  # Nearly always Cholesky's factor serves, at a tenth of the cost.
        factor, failed = scipy.linalg.lapack.dpotrf(information)
        if not failed and (factor.diagonal() ** 2 > _CLEAR * information.diagonal()).all():
            return np.asarray(scipy.linalg.lapack.dtrtri(factor)[0])
    units = np.sqrt(np.abs(information.diagonal()))
    units[units == 0] = 1
    curvatures, axes = np.linalg.eigh(information / np.outer(units, units))
    curvatures = np.abs(curvatures)
    root = axes / np.sqrt(np.maximum(curvatures, _FLAT * curvatures.max(initial=1)))
    return np.asarray(root / units[:, None])


class _Climber(Quadratic):
    """A log-likelihood at some estimates, of which the `free` ones may move."""

    def __init__(
        self,
        derivatives: Callable[[np.ndarray], Derivatives],
        estimates: np.ndarray,
        free: np.ndarray,
        before: "_Climber | None" = None,
    ) -> None:
        self.derivatives, self.estimates, self.free = derivatives, estimates, free
        self.found = derivatives(estimates)
        self.loss = -self.found.value
        # Tiny weights make a tiny likelihood, which must not look like a finished search.
        self.size: float = before.size if before else abs(self.loss) or 1.0
        self.taken = estimates - before.estimates if before else 0 * estimates

    @property
    def is_finite(self) -> bool:
        return self.found.is_finite

    @cached_property
    def step(self) -> np.ndarray:
        _, score, information = self.found
        if len(free := self.free) == len(score):
            return np.asarray(inverse_information(information).dot(score))
        step = np.zeros(len(score))
        step[free] = inverse_information(information[np.ix_(free, free)]) @ score[free]
        return step

    def promises_under(self, gain: float) -> bool:
        return bool(self.found.score @ self.step <= gain * min(self.size, 100))

    def moved(self, share: float) -> Self:
        if share < 1 and self.promises_under(_LAST_GAIN):  # Rounding has spoilt the last step.
            share = 0
        return type(self)(self.derivatives, self.estimates + share * self.step, self.free, self)

    def highest_loss(self, share: float) -> float:
        return self.loss + _ROUNDING * abs(self.loss)


def maximise(
    derivatives: Callable[[np.ndarray], Derivatives],
    start: np.ndarray,
    *,
    held: Sequence[int] = (),
    most_steps: int = 100,
    settled: float = 0.0,
) -> Maximum:
    """Climb from `start`, with the parameters at the places in `held` left as they are.

    Units do not matter here. A model centres its columns itself, since only it knows which
    parameter takes up their means.

    A model gives `settled` to stop where R does, and so to get R's last digits: after a step that
    changes the log-likelihood by less than this share, if the next step would be negligible.
    """

    def is_done(before: _Climber | None, here: _Climber) -> bool:
        if not before:
            return False
        is_level = abs(here.loss - before.loss) < settled * abs(here.loss)
        return before.promises_under(_LAST_GAIN) or (is_level and here.promises_under(_NEGLIGIBLE))

    free = np.delete(np.arange(len(start)), list(held))
    with np.errstate(all="ignore"):
        first = _Climber(derivatives, np.array(start, dtype=float), free)
        last, iterations, converged = descend(first, is_done, most_steps * first.is_finite)
        infinite = np.zeros(len(start), dtype=bool)
        if converged:
            # Near a finite maximum, each step is far smaller than the one before. The steps of an
            # estimate that is infinite hardly shrink.
            step, units = np.abs(last.step), np.abs(first.found.information.diagonal()) / first.size
            infinite = (step * np.sqrt(units) > 1e-6) & (step > np.abs(last.taken) / 10)
    return Maximum(last.estimates, last.found, first.found, iterations, converged, infinite)
