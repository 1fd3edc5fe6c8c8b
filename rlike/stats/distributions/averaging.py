"""Averages of a distribution over a second one, such as that of the estimate of sigma.

They are sums of positive terms, in logarithms, so that far tails keep their digits. Each row has
its own nodes, which lie where its terms matter.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy

from rlike.engine.design.matrix import spans
from rlike.stats.distributions.incomplete import log_poisson

NEGLIGIBLE = 40  # exp(-40) is below the precision of a double.
_COARSE = 32  # The number of nodes with which to find a peak.
_FEWEST, _MOST = 64, 8192  # The limits on the number of nodes with which to sum a peak.
_ROWS = 200  # Rows are taken in batches of this size, since each row has many nodes.
_MOST_DF = 1e13  # More degrees of freedom than this only add rounding error.


def around_peak(log_term: Callable[..., Any], low: Any, high: Any, least: float = 0) -> Any:
    """Narrow each row's range to where its terms matter, or to the `least` width."""
    for _ in range(30):  # Each pass narrows the range by a factor of up to sixteen.
        step = (high - low) / _COARSE
        terms = log_term(low + step * np.arange(_COARSE + 1))
        matters = terms >= terms.max(axis=1, keepdims=True) - NEGLIGIBLE
        before, after = (one.argmax(axis=1, keepdims=True) for one in (matters, matters[:, ::-1]))
        low, high = low + step * (before - 1).clip(0), high - step * (after - 1).clip(0)
        if ((before + after < _COARSE / 2) | (high - low <= least)).all():
            break
    return low, high


def in_batches(function: Callable[..., Any], *given: Any) -> Any:
    """`function` gets some rows of each argument, as a column, and gives a value for each row."""
    columns = np.broadcast_arrays(*given)
    stacked = np.reshape(columns, (len(given), -1, 1))
    found = [function(*stacked[:, rows]) for rows in spans(stacked.shape[1], _ROWS)]
    return np.concatenate(found).reshape(columns[0].shape)


@np.errstate(all="ignore")
def over_sigma(log_given: Callable[..., Any], df: Any, steepness: Any, *arguments: Any) -> Any:
    """The log of the mean of a function of s, where s^2 is chi-squared over its `df`.

    `log_given` gets s and the arguments, and gives the log of the function, which changes over
    about 1 / `steepness` of log(s). The terms are smooth and fall away quickly on both sides, so
    the trapezoid rule converges geometrically.
    """

    def of_rows(df: np.ndarray, steepness: np.ndarray, *arguments: np.ndarray) -> Any:
        def log_term(logs: np.ndarray) -> Any:
            return df * (logs - np.expm1(2 * logs) / 2) + log_given(np.exp(logs), *arguments)

        lowest = np.log(np.finfo(float).tiny) - NEGLIGIBLE / df
        low, high = around_peak(log_term, lowest, np.full_like(df, NEGLIGIBLE))
        nodes = int(np.clip(np.max((high - low) * (8 + 2 * steepness)), _FEWEST, _MOST))
        step = (high - low) / nodes
        total = scipy.special.logsumexp(log_term(low + step * np.arange(nodes + 1)), axis=1)
        return total + (log_poisson(df / 2, df / 2) + np.log(df * step))[:, 0]

    return in_batches(of_rows, np.minimum(df, _MOST_DF), steepness, *arguments)
