"""Statistics of one array. Each is NaN if a value is missing."""

import math

import numpy as np
from numpy.typing import ArrayLike

from rlike.errors import ArgumentError
from rlike.numerics import precise
from rlike.numerics.quantiles import quantiles
from rlike.printing.numbers import UNDEFINED

MAD_TO_SD = 1.4826  # One over the normal's upper quartile, to the digits that R documents.
# NumPy's names for R's types 1 to 9.
_TYPES = "inverted_cdf averaged_inverted_cdf closest_observation interpolated_inverted_cdf hazen"
_TYPES += " weibull linear median_unbiased normal_unbiased"


def present(values: np.ndarray) -> np.ndarray:
    return values[~np.isnan(values)] if has_gaps(values) else values


def has_gaps(values: np.ndarray) -> bool:
    return values.dtype.kind == "f" and math.isnan(values.min(initial=0))


def mean(values: np.ndarray, trim: float = 0) -> float:
    """`trim` is the share to leave out at each end."""
    if trim >= 0.5:
        return median(values)
    if (cut := math.floor(len(values) * trim)) > 0 and not has_gaps(values):
        values = np.partition(values, cut)[cut:]
        values.partition(len(values) - cut - 1)
        values = values[:-cut]
    with np.errstate(all="ignore"):
        return precise.mean(values.astype(float, copy=False)) if len(values) else UNDEFINED


def sample_quantiles(values: np.ndarray, shares: ArrayLike, type: float = 7) -> np.ndarray:
    """Quantiles by one of R's nine types."""
    shares = np.ravel(shares)
    if not ((shares >= 0) & (shares <= 1)).all():
        raise ArgumentError(f"probs must lie between 0 and 1, not {shares.tolist()}.")
    if type not in range(1, 10):
        raise ArgumentError(f"type must be a whole number from 1 to 9, not {type:g}.")
    values = values[:0] if has_gaps(values) else values
    if type == 7 or not len(values):
        return quantiles(values, shares.tolist())
    return np.quantile(values, shares, method=_TYPES.split()[int(type) - 1])  # type: ignore[call-overload]


def median(values: np.ndarray) -> float:
    return float(sample_quantiles(values, 0.5)[0])


def interquartile_range(values: np.ndarray, type: float = 7) -> float:
    low, high = sample_quantiles(values, [0.25, 0.75], type).tolist()
    return high - low


def mad(values: np.ndarray, centre: float | None = None, constant: float = MAD_TO_SD) -> float:
    with np.errstate(all="ignore"):
        distances = values - (median(values) if centre is None else centre)
    return constant * median(np.abs(distances, out=distances))


def variance(values: np.ndarray) -> float:
    with np.errstate(all="ignore"):
        deviations = values - mean(values)
        squares = float(np.square(deviations, out=deviations).sum())
    return squares / (len(values) - 1) if len(values) > 1 else math.nan


def weighted_mean(values: np.ndarray, weights: np.ndarray, skip_gaps: bool = False) -> float:
    """A value of weight zero does not count, even if it is missing or infinite."""
    with np.errstate(all="ignore"):
        total = (values * weights).sum()
        if np.isnan(total):
            counted = (weights != 0) & ~(np.isnan(values) & skip_gaps)
            values, weights = values[counted], weights[counted]
            total = (values * weights).sum()
        return float(total / weight) if (weight := weights.sum()) or total else UNDEFINED


def log_or_minus_infinity(value: float) -> float:
    return math.log(value) if value else -math.inf
