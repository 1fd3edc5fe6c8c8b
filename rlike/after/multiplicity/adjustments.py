"""P-values and critical values for a family of t statistics that are judged together."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import scipy

from rlike.after.hypotheses.nested import f_tail
from rlike.after.multiplicity.largest_t import Dunnett, Largest, LargestT
from rlike.after.multiplicity.p_values import P_METHODS, adjusted_p
from rlike.stats.distributions import studentized_range
from rlike.stats.distributions.tails import t_quantile, t_two_sided

ADJUSTMENTS = ("tukey", "sidak", "scheffe", "dunnettx", "mvt", *P_METHODS)
SIDES = {"less": -1, "two.sided": 0, "greater": 1}


def t_tail(statistics: np.ndarray, df: Any, side: int) -> np.ndarray:
    """`side` is 1 for the upper tail, -1 for the lower and 0 for both."""
    tail = scipy.special.stdtr(df, -side * statistics) if side else t_two_sided(statistics, df)
    return np.asarray(tail)


@dataclass(frozen=True, eq=False)
class StatisticFamily:
    """Statistics that are judged together, none of them missing.

    Only "mvt" needs their covariance, and only "scheffe" their rank.
    """

    method: str
    df: np.ndarray
    side: int = 0
    covariance: np.ndarray | None = None
    rank: int = 0

    @property
    def means(self) -> Any:
        """The number of means that have this many pairs."""
        return (1 + math.sqrt(1 + 8 * len(self.df))) / 2

    @cached_property
    def _largest(self) -> Largest:
        if self.covariance is None:
            return Dunnett(len(self.df), 2)
        return LargestT.of(self.covariance, two_sided=not self.side)

    def p_values(self, statistics: np.ndarray) -> np.ndarray:
        method = self.method if len(statistics) > 1 else "none"
        oriented = self.side * statistics if self.side else np.abs(statistics)
        if method == "tukey":
            return studentized_range.upper_tail(math.sqrt(2) * oriented, self.means, self.df)
        if method == "scheffe":
            return np.asarray(f_tail(statistics**2 / self.rank, self.rank, self.df))
        if method in ("mvt", "dunnettx"):
            return self._largest.upper_tail(oriented, self.df)
        return adjusted_p(t_tail(statistics, self.df, self.side), method)

    def critical_values(self, level: float) -> np.ndarray:
        distinct, places = np.unique(self.df, return_inverse=True)
        return np.array([self._critical_value(level, df) for df in distinct.tolist()])[places]

    def _critical_value(self, level: float, df: float) -> Any:
        tests = len(self.df)
        method = self.method if tests > 1 else "none"
        if method == "tukey":
            return _range_quantile(level, self.means, df) / math.sqrt(2)
        if method == "scheffe":
            if math.isinf(df):
                return math.sqrt(scipy.special.chdtri(self.rank, 1 - level))
            return math.sqrt(self.rank * scipy.special.fdtri(self.rank, df, level))
        if method in ("mvt", "dunnettx"):
            return self._largest.quantile(level, df)
        missed = (1 - level) / (1 if method == "none" else tests)
        missed = 1 - level ** (1 / tests) if method == "sidak" else missed
        return -t_quantile(missed if self.side else missed / 2, df)


_range_quantile = lru_cache(maxsize=64)(studentized_range.quantile)  # Groups often share one.
