"""Comparison arrows: two means differ significantly if their arrows do not overlap."""

from dataclasses import replace

import numpy as np

from rlike.after.means.contrasts import contrasted
from rlike.after.means.inference import Inference
from rlike.after.means.linear_functions import Functions
from rlike.errors import warn


def comparison_arrows(means: Functions, adjust: str | None, alpha: float) -> np.ndarray:
    """The left and the right ends, on the linear predictor's scale; NaN where there is none."""
    estimates = means.basis.estimates(means.rows)
    ends = np.full((2, len(means)), np.nan)
    for rows in means.groups():
        rows = rows[np.argsort(estimates[rows])][: np.count_nonzero(~np.isnan(estimates[rows]))]
        if len(rows) > 1:
            compared = contrasted(replace(means.take(rows), scale=None), "revpairwise")
            tests = Inference(compared.viewed(adjust=adjust, level=1 - alpha))
            left, right = _lengths(len(rows), tests.estimates, tests.bounds()[1] - tests.estimates)
            ends[:, rows] = estimates[rows] - left, estimates[rows] + right
    return ends


def _lengths(count: int, gaps: np.ndarray, margins: np.ndarray) -> np.ndarray:
    """A lower mean's right arrow and a higher one's left should add up to their margin of error.

    Each starts as half of a typical margin. Least squares corrects that, giving most weight to the
    pairs whose gap is nearest to its margin, since a small error would misreport those.
    """
    if not (margins > 0).all():
        return np.full((2, count), np.nan)
    (higher, lower), pairs = np.tril_indices(count, -1), np.arange(len(gaps))
    sums = np.zeros((len(gaps), 2 * count))
    sums[pairs, higher] = sums[pairs, count + lower] = 1
    # The floor keeps a pair that lies on its margin from outweighing all others.
    start, weights = np.median(margins) / 2, 1 / np.maximum(np.abs(gaps - margins), margins / 1000)
    change = np.linalg.lstsq(sums * weights[:, None], (margins - 2 * start) * weights, rcond=None)
    lengths = np.maximum(start + change[0], 0)
    if wrong := np.count_nonzero((sums @ lengths < gaps) != (margins < gaps)):
        warn(f"The arrows misreport {wrong} of {len(gaps)} comparisons. Rely on pairs().")
    lengths[[0, -1]] = np.nan  # Nothing lies beyond the lowest mean or the highest.
    return np.asarray(lengths.reshape(2, count))
