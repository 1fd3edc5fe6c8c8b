"""The Box-Pierce and Ljung-Box tests of a series for autocorrelation."""

from typing import Any

import numpy as np

from rlike.errors import ArgumentError, choose
from rlike.language.evaluation.caller import Caller
from rlike.numerics.statistics import present
from rlike.numerics.ties import is_constant
from rlike.results.hypothesis import HypothesisTest
from rlike.stats.describe.inputs import vector
from rlike.stats.htests import observations
from rlike.stats.htests.rank_tests import chi_squared_test

_TITLES = {"Box-Pierce": "Box-Pierce test", "Ljung-Box": "Box-Ljung test"}


def Box_test(x: Any, lag: int = 1, type: str = "Box-Pierce", fitdf: int = 0) -> HypothesisTest:
    """Test that the first `lag` autocorrelations of a series are 0. `type` may be "Ljung-Box".

    For the residuals of an ARMA(p, q) fit, `fitdf` is p + q. Missing values keep their places.

    >>> Box_test(longley["Armed.Forces"], lag=3, type="Ljung-Box").p_value
    [1] 0.004382068
    """
    name, type = Caller(Box_test).label("x", x), choose("type", type, _TITLES)
    values = observations.finite(vector(x, "x"), name)
    size, is_known = len(known := present(values)), ~np.isnan(values)
    if not 0 <= fitdf < lag < size:
        raise ArgumentError(
            f"lag must be above fitdf (0 or more), and below the {size:,} values of {name}."
        )
    if is_constant(known):
        raise observations.constant(name)
    centred, lags = np.where(is_known, values - known.mean(), 0), np.arange(1, lag + 1)
    products = np.array([centred[k:] @ centred[:-k] for k in lags])
    pairs = np.array([np.count_nonzero(is_known[k:] & is_known[:-k]) for k in lags])
    correlations = (products / (pairs + lags) / (centred @ centred / size)).clip(-1, 1)
    weights = 1 if type == "Box-Pierce" else (size + 2) / (size - lags)
    statistic = size * np.sum(weights * correlations**2)
    return chi_squared_test(_TITLES[type], name, "X-squared", statistic, lag - fitdf)
