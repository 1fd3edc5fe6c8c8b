"""Exact inference on an odds ratio, given the margins of one 2 x 2 table or of several.

Given its margins, a table is known by its shift: how far its first cell is from the one observed.
SciPy's `odds_ratio` gives the same numbers for one table, but takes seconds on 100,000 counts.
"""

import math
from typing import Any

import numpy as np

from rlike.stats.htests import observations
from rlike.stats.htests.resampling import EQUAL

_LAST_STEP = 1e-9  # Newton's method squares the error, so after such a step none is left.


def log_chances(counts: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """The log probabilities of consecutive shifts at an odds ratio of 1, up to a constant."""
    (a, b), (c, d) = counts.tolist()
    steps = shifts[1:]
    ratios = (b + 1 - steps) * (c + 1 - steps) / ((a + steps) * (d + steps))
    return np.concatenate([[0], np.log(ratios).cumsum()])


def conditional_p_value(shifts: np.ndarray, logs: np.ndarray, alternative: str) -> float:
    """The p-value of the observed table. A shift that is not listed is too rare to count."""
    chances = np.exp(logs - logs.max())
    as_rare = chances <= chances[shifts == 0].sum() * (1 + EQUAL)
    counted = {"less": shifts <= 0, "greater": shifts >= 0}.get(alternative, as_rare)
    return min(float(chances[counted].sum() / chances.sum()), 1)


def conditional_odds_ratio(
    shifts: np.ndarray, logs: np.ndarray, start: float, alternative: str, level: float
) -> tuple[float, list[float]]:
    """The estimate and its interval. `start` is a guess at the log of the estimate."""
    estimate, low, high = _odds_ratios(
        shifts, logs, start, observations.outside(alternative, level)
    )
    if shifts[-1] == 0:
        estimate = high = math.inf
    if shifts[0] == 0:
        estimate = low = 0
    return estimate, observations.opened(alternative, low, high, (0, np.inf))


def _odds_ratios(shifts: np.ndarray, logs: np.ndarray, start: float, beyond: float) -> Any:
    """The estimate and the two bounds, together, by Newton's method on the log odds.

    Each balances a weighted sum of chances above the table observed against one below it. The log
    of their ratio is nearly straight, and its slope, the gap between their means, is at least 1.
    """
    within, roots = 1 - beyond, np.full((3, 1), start)
    above = [shifts.clip(0), within * (shifts >= 0), beyond * (shifts > 0)]
    below = [-shifts.clip(None, 0), beyond * (shifts < 0), within * (shifts <= 0)]
    with np.errstate(all="ignore"):  # Where no table lies on one side, the root is NaN.
        sides = np.log([above, below]) + logs
        # It usually takes five steps, and some tens for a tiny cell at an extreme level.
        for _ in range(100):
            tilted = sides + roots * shifts
            largest = tilted.max(axis=2, keepdims=True)
            weights = np.exp(tilted - largest)
            totals = weights.sum(axis=2, keepdims=True)
            sums, means = largest + np.log(totals), weights @ shifts[:, None] / totals
            roots -= (step := (sums[0] - sums[1]) / (means[0] - means[1]))
            if not (np.abs(step) > _LAST_STEP).any():
                break
    return np.exp(roots).ravel().tolist()
