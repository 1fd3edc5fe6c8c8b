"""Sums beyond the precision of a double: residuals and X'r for refinement, and means.

These are the error-free transformations of Knuth and Dekker. They give the same digits on every
machine, which `np.longdouble` does not.
"""

import math

import numpy as np

_SPLITTER = 2.0**27 + 1  # Dekker's constant, which splits a double into halves of 26 bits.


def _halves(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scaled = _SPLITTER * values
    high = scaled - (scaled - values)
    return high, values - high


def _product(left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A product and its rounding error."""
    (left_high, left_low), (right_high, right_low) = _halves(left), _halves(right)
    product = left * right
    error = (left_high * right_high - product) + left_high * right_low + left_low * right_high
    return product, error + left_low * right_low


def _sum(left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A sum and its rounding error."""
    total = left + right
    share = total - left
    return total, (left - (total - share)) + (right - share)


def total(high: np.ndarray, low: np.ndarray) -> np.ndarray:
    """Sum `high + low` over the first axis, pairwise. The result is its own [high, low]."""
    error = low.sum(axis=0)
    while len(high) > 1:
        half = len(high) // 2
        paired, rounding = _sum(high[:half], high[half : 2 * half])
        error += rounding.sum(axis=0)
        high = np.concatenate([paired, high[2 * half :]])
    return np.array(_sum(high[0], error))


def residual(columns: np.ndarray, response: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """y - Xb as [high, low], for a block X'."""
    products, errors = _product(columns, -coefficients[:, None])
    return total(np.vstack([response, products]), errors)


def gradient(columns: np.ndarray, residuals: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """X'Wr as [high, low], for a block X' and residuals as [high, low]."""
    high, low = residuals
    if weights is not None:
        high, error = _product(high, weights)
        low = error + low * weights
    products, errors = _product(columns, high)
    return total(products.T, (errors + columns * low).T)


def mean(values: np.ndarray) -> float:
    """The mean. Short data are summed exactly, since their mean is often a tie in rounding."""
    size, rough = len(values), float(values.sum() / len(values))
    if not abs(rough) < 1e300:
        return rough
    if size > 500:
        return rough + float((values - rough).sum()) / size
    return rough + math.fsum(values.tolist() + [-rough] * size) / size
