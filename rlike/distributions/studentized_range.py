"""The distribution of the studentized range, after Copenhaver and Holland (1988).

SciPy has it too, but takes milliseconds for each value, and a table can have thousands.
"""

import math
from functools import cache

import numpy as np
import scipy

_INFINITE_DF = 25_000  # Above this, R treats sigma as known.


@cache
def _gauss_rule(pieces: int, order: int) -> tuple[np.ndarray, np.ndarray]:
    """Gauss-Legendre nodes and weights on equal pieces of (0, 1)."""
    nodes, weights = np.polynomial.legendre.leggauss(order)
    places = (np.arange(pieces)[:, None] + (nodes + 1) / 2) / pieces
    return places.ravel(), np.tile(weights / (2 * pieces), pieces)


def _normal_range(width: np.ndarray, means: int) -> np.ndarray:
    """The chance that the range of standard normal values is below `width`, by Hartley's form."""
    half = np.minimum(width / 2, 8)[..., None]
    places, weights = _gauss_rule(3, 12)
    highest = half + (8 - half) * places
    between = scipy.special.ndtr(highest) - scipy.special.ndtr(highest - 2 * half)
    integral = (8 - half) * np.exp(-(highest**2) / 2) * between ** (means - 1) @ weights
    inside = (2 * scipy.special.ndtr(half[..., 0]) - 1) ** means
    return np.asarray(inside + 2 * means * integral / math.sqrt(2 * math.pi))


def probability(ranges: np.ndarray, means: int, df: float) -> np.ndarray:
    """The distribution function: the normal range's, averaged over the estimate of sigma."""
    if df > _INFINITE_DF:
        return _normal_range(ranges, means).clip(0, 1)
    low, high = np.log(scipy.special.chdtri(df, [1 - 1e-14, 1e-14]) / df) / 2
    places, weights = _gauss_rule(4 if df > 20 else 24, 16)
    logs = low + (high - low) * places
    weights = weights * np.exp(df * (logs - np.expm1(2 * logs) / 2))
    batches = np.array_split(ranges, len(ranges) // 100 + 1)
    values = [_normal_range(np.outer(batch, np.exp(logs)), means) @ weights for batch in batches]
    return np.asarray(np.concatenate(values) / weights.sum()).clip(0, 1)


def quantile(level: float, means: int, df: float) -> float:
    """The root by secant steps, stopped where R stops, since its last printed digit shows that."""

    def gap(width: float) -> float:
        return float(probability(np.array([width]), means, df)[0]) - level

    previous = _first_guess(level, means, df)
    previous_gap = gap(previous)
    current = previous - 1 if previous_gap > 0 and previous > 1 else previous + 1
    for _ in range(30):
        if current <= 0 or (current_gap := gap(current)) == previous_gap:
            break
        change = current_gap * (current - previous) / (current_gap - previous_gap)
        previous, previous_gap, current = current, current_gap, current - change
        if abs(change) < 1e-4 and abs(current_gap) < 1e-4:
            return current
    return float(scipy.optimize.brentq(gap, 0, 1e7))  # The secant strays when df is tiny.


def _first_guess(level: float, means: int, df: float) -> float:
    """The formula of algorithm AS 190. The cubic is fitted so that the steps end on R's output."""
    t = float(
        np.polyval([-0.005153, 0.065456, 0.613912, 0.159471], scipy.special.ndtri((1 + level) / 2))
    )
    inverse_df = 1 / df if df < 120 else 0
    t += (t + t**3) * inverse_df / 4
    slope = 0.8832 - 0.2368 * t + (1.208 * t - 1.214) * inverse_df
    return t * (slope * math.log(means - 1) + 1.4142)
