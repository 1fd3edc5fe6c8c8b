"""Binomial coefficients."""

import math
from typing import Any

import numpy as np
import pandas as pd
import scipy

from rlike.errors import DataError
from rlike.language.evaluation.site import Site, r_function
from rlike.language.values.kinds import Value
from rlike.language.values.row_labels import in_order_of
from rlike.results.bare import on_rows_of
from rlike.results.base import Statistic
from rlike.results.tables import Vector
from rlike.stats.describe.inputs import check_same_length, vector

_ROUNDS_EXACTLY = 1e9  # Below this, SciPy's error is far less than a half.


def choose(n: Any, k: Any) -> Statistic:
    """The number of ways to choose `k` of `n`. As in R, `n` may be negative or a fraction.

    >>> choose(5, [0, 1, 2])
    [1]  1  5 10
    """
    found = _binomials(vector(n, "n"), vector(in_order_of(n, k), "k"))
    if not (np.ndim(n) or np.ndim(k)):
        return Statistic(found.item())
    series = (one for one in (n, k) if isinstance(one, pd.Series) and len(one) == len(found))
    leader = next(series, None)
    return on_rows_of(leader, found, kind=type(leader) if isinstance(leader, Vector) else None)


@r_function("choose")
def _choose(site: Site, n: Value, k: Value) -> np.ndarray:
    return _binomials(site.numbers(n), site.numbers(k))


@np.errstate(all="ignore")
def _binomials(n: np.ndarray, k: np.ndarray) -> np.ndarray:
    check_same_length({name: len(one) for name, one in (("n", n), ("k", k)) if len(one) != 1})
    if (faulty := np.isinf(k) | (np.abs(k - np.rint(k)) > 1e-7)).any():
        raise DataError(f"k must be whole numbers, but it has {k[faulty][0]}.")
    n, k = np.broadcast_arrays(n, np.rint(k))
    # The coefficient of a negative n is that of k - n - 1, with the sign of (-1)^k.
    top, sign = np.where(n < 0, k - n - 1, n), np.where((n < 0) & (k % 2 == 1), -1, 1)
    found = np.where(np.isinf(top), np.inf, scipy.special.binom(top, k))
    found = np.where(k <= 0, k == 0, found)
    is_whole = (top % 1 == 0) & (k > 0)
    found[is_whole] = np.where(k > top, 0, np.rint(found))[is_whole]
    large = is_whole & (found > _ROUNDS_EXACTLY) & (found < 1e308)
    places, pairs = pd.factorize(top[large] + 1j * k[large])
    exact = [float(math.comb(int(pair.real), int(pair.imag))) for pair in pairs.tolist()]
    found[large] = np.array(exact)[places]
    return np.where(np.isnan(n + k), np.nan, sign * found + 0.0)
