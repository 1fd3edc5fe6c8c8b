"""Confidence limits by profile likelihood, for any model that can hold one parameter fixed."""

import math
from collections.abc import Callable

import numpy as np

from rlike.fits.newton import Derivatives, Maximum, maximise

# How far the deviance rises when the parameter is held at a value and the others are refitted.
# NaN where the model cannot be fitted.
Rise = Callable[[float], float]

_MOST_FITS = 150  # A limit takes about four fits, or fifty at the edge of the valid values.
_PRECISION = 1e-9  # The error allowed in the root of the rise, as a share of the cutoff.
_NARROWEST = 1e-13  # The narrowest bracket, as a share of its distance from the estimate.
# A profile is flat if going over twice as far out adds less than this share of the cutoff.
_LEVELLED = 1e-4
_FAR = 3  # A flat profile counts as having levelled off only beyond this many times the first step.
# If the secant puts the limit this many bracket widths beyond the bracket's far end, that end is
# fitted again (doubtful), or the search gives up if the fit there failed (hopeless).
_DOUBTFUL, _HOPELESS = 10, 100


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
    lower, upper = (profile_limit(rise, estimate, error, cutoff, bound) for bound in bounds)
    return lower, upper


def profile_limit(rise: Rise, estimate: float, error: float, cutoff: float, bound: float) -> float:
    """The limit on the side of one bound."""
    side = 1 if bound > estimate else -1
    return estimate + side * _distance(
        rise, estimate, side, cutoff * error, cutoff, abs(bound - estimate)
    )


def _distance(
    rise: Rise, estimate: float, side: int, trial: float, cutoff: float, furthest: float
) -> float:
    """The distance from the estimate to the limit, starting from the guess `trial`.

    The root of the rise is nearly a straight line, so secants find the limit in a few fits.
    """
    inside, outside, has_failed, retried = 0.0, math.inf, False, math.nan
    before, root_before = 0.0, 0.0
    flat_steps, has_levelled = 0, False
    # The profile of an infinite estimate is flat on its finite side too, most of the way to 0.
    far = _FAR * trial + 2 * max(-side * estimate, 0)
    for _ in range(_MOST_FITS):
        if not (trial := min(trial, furthest)):
            return 0.0
        root = float(np.sqrt(np.maximum(rise(estimate + side * trial), 0)))
        if root < cutoff:
            is_flat = trial > 2 * before and root - root_before < _LEVELLED * cutoff
            inside, flat_steps = trial, flat_steps + 1 if is_flat else 0
            has_levelled |= is_flat and trial > far and (has_failed or outside == math.inf)
            if trial == furthest or (has_levelled and flat_steps >= 4):
                return furthest
        elif has_levelled and math.isnan(root):  # So far out, fits fail numerically.
            return furthest
        else:
            outside, has_failed, has_levelled = trial, math.isnan(root), False

        slope = (root - root_before) / (trial - before)
        following = trial + (cutoff - root) / slope if 0 < slope < math.inf else math.inf
        # A secant step's error is about the product of the errors of its two points.
        error = abs(root - cutoff) * min(abs(root_before / cutoff - 1), 1)
        if error <= _PRECISION * cutoff:
            return following if inside <= following <= outside else trial
        if (width := outside - inside) <= _NARROWEST * inside:
            return math.nan if has_failed else inside
        if math.isfinite(root):
            before, root_before = trial, root

        beyond = (following - outside) / width if root < cutoff and outside < math.inf else 0
        if beyond > _DOUBTFUL and retried != outside:
            # The far end was fitted from a distant start, so it may have failed or found another
            # peak. Fit it again, now that there is a nearer start.
            trial, retried, outside = outside, outside, math.inf
        elif has_failed and math.inf > beyond > _HOPELESS:
            return math.nan
        elif outside == math.inf:
            trial = min(max(following, (1 + _NARROWEST) * trial), 4 * trial)
        else:
            trial = following if inside < following < outside else (inside + outside) / 2
    return furthest if outside == math.inf else math.nan


def newton_rise(
    derivatives: Callable[[np.ndarray], Derivatives], maximum: Maximum, place: int
) -> Rise:
    """The profile of one parameter of a likelihood that Newton's method maximised."""
    best, fitted = maximum.estimates, [maximum.estimates]
    column = maximum.covariance[place]
    # The other parameters start where they would be best if the log-likelihood were quadratic.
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
