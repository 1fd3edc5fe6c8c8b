"""Confidence limits by profile likelihood, for any model that can hold one parameter fixed."""

import math
from collections.abc import Callable

import numpy as np

from rlike.fits.newton import Derivatives, Maximum, maximise

# How far the deviance rises when the parameter is held at a value and the others are refitted.
# NaN where the model cannot be fitted.
Rise = Callable[[float], float]

_MOST_FITS = 80  # A limit takes about five. One on the edge of the valid values takes forty.
_PRECISION = 1e-9  # As a share of the distance from the estimate.
_LEVELLED = 1e-7  # A profile that gains less, of the cutoff, on going further out never reaches it.


def profile_interval(
    rise: Rise,
    estimate: float,
    error: float,
    cutoff: float,
    bounds: tuple[float, float] = (-math.inf, math.inf),
) -> tuple[float, float]:
    """The values at which the root of the rise is `cutoff`, a normal or t quantile.

    `error` only sets the first step. A limit is a bound if the profile stays below the cutoff up
    to there, and NaN if the model cannot be fitted that far out.
    """
    lower, upper = (
        estimate
        + side * _distance(rise, estimate, side, cutoff * error, cutoff, abs(bound - estimate))
        for side, bound in zip((-1, 1), bounds, strict=True)
    )
    return lower, upper


def _distance(
    rise: Rise, estimate: float, side: int, trial: float, cutoff: float, furthest: float
) -> float:
    """The root of the rise is nearly a straight line, so secants find the limit in a few fits."""
    inside, outside, is_valid_outside = 0.0, math.inf, False
    before, root_before, flat_steps = 0.0, 0.0, 0
    for _ in range(_MOST_FITS):
        if not (trial := min(trial, furthest)):
            return 0.0
        root = float(np.sqrt(np.maximum(rise(estimate + side * trial), 0)))
        if root < cutoff:
            if trial == furthest:
                return furthest
            is_flat = trial > 2 * before and abs(root - root_before) < _LEVELLED * cutoff
            inside, flat_steps = trial, flat_steps + 1 if is_flat else 0
            if flat_steps == 4 and outside == math.inf:
                return furthest
        else:
            outside, is_valid_outside = trial, not math.isnan(root)
        slope = (root - root_before) / (trial - before)
        following = trial + (cutoff - root) / slope if 0 < slope < math.inf else math.inf
        if abs(following - trial) <= _PRECISION * trial:
            return following
        if outside - inside <= _PRECISION * inside:
            return inside if is_valid_outside else math.nan
        if math.isfinite(root):
            before, root_before = trial, root
        trial = min(following, 4 * trial) if outside == math.inf else following
        if not inside < trial < outside:
            trial = (inside + outside) / 2
    return furthest if outside == math.inf else math.nan


def newton_rise(
    derivatives: Callable[[np.ndarray], Derivatives], maximum: Maximum, place: int
) -> Rise:
    """The profile of one parameter of a likelihood that Newton's method maximised."""
    best, fitted = maximum.estimates, [maximum.estimates]
    column = maximum.covariance[place]
    # The others are first moved as they would be if the likelihood were quadratic.
    moves = column / column[place] if not maximum.infinite.any() else np.eye(len(best))[place]

    def rise(value: float) -> float:
        nearest = min(fitted, key=lambda one: abs(one[place] - value))
        for direction in (moves, np.eye(len(best))[place]):
            start = nearest + (value - nearest[place]) * direction
            if (found := maximise(derivatives, start, held=[place])).converged:
                fitted.append(found.estimates)
                return 2 * (maximum.last.value - found.last.value)
        return math.nan

    return rise
