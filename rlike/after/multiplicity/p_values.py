"""Adjusting p-values for their number, whatever the tests were."""

from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import ArgumentError, DataError, choose
from rlike.results.bare import on_rows_of
from rlike.results.tables import UnnamedVector, Vector
from rlike.stats.describe.inputs import vector

P_METHODS = ("holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr", "none")


def p_adjust(p: Any, method: str = "holm", n: int | None = None) -> Vector:
    """Adjust p-values for `n` tests: by default, for as many as are not missing.

    `method` is "holm", "hochberg", "hommel" or "bonferroni", which control the chance of any
    false finding; "BH" (or "fdr") or "BY", which control their share; or "none".

    >>> p_adjust([0.001, 0.02, 0.03, 0.2, 0.04], "BH")
    [1] 0.005 0.050 0.050 0.200 0.050
    """
    p = Vector(p) if isinstance(p, dict) else p
    values = vector(p, "p")
    if np.count_nonzero((values < 0) | (values > 1)):
        raise DataError("p has values outside 0 to 1, so they are not p-values.")
    if n is not None and n < (present := np.count_nonzero(values == values)):
        raise ArgumentError(f"n is {n}, but there are {present} p-values.")
    adjusted = adjusted_p(values, choose("method", method, P_METHODS), n)
    is_named = isinstance(p, pd.Series) and (
        type(p) is Vector or not (isinstance(p, UnnamedVector) or p.index.dtype.kind in "iu")
    )
    return on_rows_of(p, adjusted, kind=Vector if is_named else None)  # type: ignore[no-any-return]


def adjusted_p(p: np.ndarray, method: str, tests: int | None = None) -> np.ndarray:
    """One of `P_METHODS`, or "sidak". Missing values stay missing, and do not count."""
    present = int(np.count_nonzero(p == p))
    tests = present if tests is None else tests
    if method == "none" or tests < 2:
        return p.copy()
    if method == "bonferroni":
        return np.asarray(np.minimum(tests * p, 1))
    if method == "sidak":
        with np.errstate(divide="ignore"):
            return np.asarray(-np.expm1(tests * np.log1p(-p)))
    order, result = p.argsort()[:present], p.copy()
    result[order] = np.minimum(_stepwise(p[order], method, tests), 1)
    return result


def _stepwise(rising: np.ndarray, method: str, tests: int) -> np.ndarray:
    ranks = np.arange(1, len(rising) + 1)
    if method == "hommel":
        return _hommel(np.pad(rising, (0, tests - len(rising)), constant_values=1))[: len(rising)]
    if method == "holm":
        return np.maximum.accumulate((tests + 1 - ranks) * rising)
    multiples = tests + 1 - ranks if method == "hochberg" else tests / ranks
    if method == "BY":
        multiples = multiples * (1 / np.arange(1, tests + 1)).sum()
    return np.minimum.accumulate((multiples * rising)[::-1])[::-1]


def _hommel(rising: np.ndarray) -> np.ndarray:
    """Hommel (1988): at level a, reject if p h <= a, where h is the size of the largest set of
    hypotheses that Simes's test keeps. The least such a is the least max(p h, keeps[h])."""
    count = len(rising)
    ranks = np.arange(1, count + 1)
    simes = np.array([size * (rising[-size:] / ranks[:size]).min() for size in ranks])
    # From the level keeps[h] upwards, no set larger than h is kept.
    keeps = np.append(np.maximum.accumulate(simes[::-1])[::-1], 0)
    sizes = np.searchsorted(-keeps[1:] / ranks, -rising) + 1  # The first h with p h >= keeps[h].
    return np.asarray(np.minimum(sizes * rising, keeps[sizes - 1]))
