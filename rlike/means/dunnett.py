"""Dunnett's distribution: the largest difference from one control, among groups of one size.

Given the control's mean and the estimate of sigma, the differences are independent. So the tail is
a double integral (Dunnett 1955), whose smooth integrands suit the trapezoid rule.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from rlike.means.largest_t import Largest

_NEGLIGIBLE = 30  # Densities are followed until they have fallen by exp(-30).
_CONTROL = np.arange(0.125, 9, 0.25)  # Its standard normal values; the negative ones mirror them.
_CHANCES = np.exp(-(_CONTROL**2) / 2) / np.exp(-(_CONTROL**2) / 2).sum()


@dataclass(frozen=True)
class Dunnett(Largest):
    def _tails(self, statistics: np.ndarray, df: Any) -> np.ndarray:
        pairs = np.transpose(np.broadcast_arrays(statistics, df)).tolist()
        return np.array([self._tail(*pair) for pair in pairs])

    def _tail(self, statistic: float, df: float) -> float:
        if math.isinf(df):
            return float(self._given_sigma(np.array([statistic]))[0])
        # The log of sigma's estimate has a spread of 1 / sqrt(2 df), and many tests sharpen it.
        step, depth = (
            0.6 / math.sqrt(2 * df + (2 * math.log(self.tests) + 2) ** 2),
            _NEGLIGIBLE / df,
        )
        grid = np.arange(
            -depth - math.sqrt(depth), math.log1p(2 * depth + 2 * depth**0.5) / 2, step
        )
        logs = grid - math.log(math.hypot(1, statistic / math.sqrt(df)))  # Where the tail lies.
        density, total = (np.exp(df * (one - np.expm1(2 * one) / 2)) for one in (logs, grid))
        return float(density @ self._given_sigma(statistic * np.exp(logs)) / total.sum())

    def _given_sigma(self, statistics: np.ndarray) -> np.ndarray:
        bound = math.sqrt(2) * statistics[:, None]
        beyond = scipy.special.ndtr(_CONTROL - bound) + scipy.special.ndtr(-_CONTROL - bound)
        with np.errstate(divide="ignore"):
            return np.asarray(-np.expm1(self.tests * np.log1p(-beyond.clip(max=1))) @ _CHANCES)
