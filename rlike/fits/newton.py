"""Newton's method with step halving, for any smooth log-likelihood."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import scipy

_HALVINGS = 50  # A step this often halved is below the rounding of the estimates.
_ROUNDING = 1e-12  # Of a log-likelihood, as a share of its size.
_FLAT = 1e-14  # Curvature below this share of the largest is rounding.
_CLEAR = 1e-10  # A pivot above this share of its diagonal is far from rounding.
# A step that promises so little is the last. It squares the error, which leaves about 1e-8 of a
# standard error.
_LAST_GAIN = 1e-10
_NEGLIGIBLE = 1e-14  # A step that promises so little is under a millionth of a standard error.


class Derivatives(NamedTuple):
    """A log-likelihood at one point. Those of blocks of rows add up."""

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
    """Times its transpose, the inverse of the information, whatever the parameters' units.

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
    changes the likelihood by no more than this share, if what is left is negligible.
    """
    point, free = np.array(start, dtype=float), np.delete(np.arange(len(start)), list(held))

    def newton_step(at: Derivatives) -> np.ndarray:
        if len(free) == len(point):
            return np.asarray(inverse_information(at.information).dot(at.score))
        step = np.zeros(len(point))
        step[free] = inverse_information(at.information[np.ix_(free, free)]) @ at.score[free]
        return step

    with np.errstate(all="ignore"):
        first = here = derivatives(point)
        infinite, iterations, converged = np.zeros(len(point), dtype=bool), 0, False
        if not first.is_finite:
            return Maximum(point, here, first, iterations, converged, infinite)
        # Tiny weights make a tiny likelihood, which must not look like a finished search.
        size = abs(first.value) or 1.0
        step = taken = newton_step(here)
        while iterations < most_steps and not converged:
            is_last = here.score @ step <= _LAST_GAIN * min(size, 100)
            for _ in range(_HALVINGS):
                there = derivatives(point + step)
                if there.is_finite and there.value >= here.value - _ROUNDING * abs(here.value):
                    break
                if is_last:
                    there, step = here, 0 * step
                    break
                step = step / 2
            else:
                break
            is_level = abs(there.value - here.value) < settled * abs(there.value)
            point, here, taken, iterations = point + step, there, step, iterations + 1
            step = newton_step(here)
            converged = bool(
                is_last or (is_level and here.score @ step <= _NEGLIGIBLE * min(size, 100))
            )
        # Towards a finite maximum, each step is far smaller than the last. To infinity, it is not.
        matters = np.abs(step) * np.sqrt(np.abs(first.information.diagonal()) / size) > 1e-6
        infinite = converged & matters & (np.abs(step) > np.abs(taken) / 10)
    return Maximum(point, here, first, iterations, converged, infinite)
