"""The Cochran-Mantel-Haenszel test of independence within strata."""

import math
from typing import Any

import numpy as np
import scipy

from rlike.errors import ArgumentError, DataError, check_level
from rlike.language.evaluation.caller import Caller
from rlike.printing.numbers import UNDEFINED
from rlike.results.hypothesis import HypothesisTest
from rlike.stats.htests import observations
from rlike.stats.htests.odds_ratios import conditional_odds_ratio, conditional_p_value, log_chances
from rlike.stats.htests.rank_tests import chi_squared_test
from rlike.stats.htests.table_tests import counts_of, cross_table, whole_counts

_SUBJECT = "common odds ratio"
_MOST_EXACT = 5_000_000  # At this total count, the exact test takes a second or two.


def mantelhaen_test(
    x: Any,
    y: Any = None,
    z: Any = None,
    alternative: str = "two.sided",
    correct: bool = True,
    exact: bool = False,
    conf_level: float = 0.95,
) -> HypothesisTest:
    """Test that `x` and `y` are independent within each stratum of `z`.

    `x` may instead be a table of three dimensions, whose last one is the strata. The other
    arguments are for 2 x 2 strata, which also get an estimate of their common odds ratio.

    >>> mantelhaen_test(birthwt["low"], birthwt["smoke"], birthwt["race"]).p_value
    [1] 0.003798132
    """
    caller, alternative = Caller(mantelhaen_test), observations.side(alternative)
    check_level("conf_level", conf_level)
    if y is None and z is None:
        table, name = counts_of(x, None, caller)
    elif y is None or z is None:
        raise ArgumentError("mantelhaen_test() needs either one table, or all of x, y and z.")
    else:
        table, name = cross_table({"x": x, "y": y, "z": z}, caller)
    if len(table.shape) != 3 or min(table.shape) < 2:
        shape = " x ".join(map(str, table.shape))
        raise DataError(f"{name} must make a table of at least 2 x 2 x 2, not {shape}.")
    strata = np.moveaxis(table.values, 2, 0).astype(float)
    strata = strata[strata.sum(axis=(1, 2)) > 1]  # A single row says nothing about association.
    gaps, covariance = _score(strata, name)
    if table.shape[:2] != (2, 2):
        if exact or alternative != "two.sided":
            raise ArgumentError("exact and alternative are for strata of 2 x 2.")
        observations.warn_if_unused("with no interval", conf_level=conf_level != 0.95)
        statistic = gaps @ np.linalg.solve(covariance, gaps)
        title = "Cochran-Mantel-Haenszel"
        return chi_squared_test(f"{title} test", name, f"{title} M^2", statistic, len(gaps))
    if exact:
        return _exact(whole_counts(strata, name), name, alternative, conf_level)
    # A gap of exactly a half is corrected, even if rounding has left it just below.
    corrected = bool(correct and abs(gaps[0]) > 0.5 - 1e-9)
    z_value = math.copysign(abs(gaps[0]) - corrected / 2, gaps[0]) / math.sqrt(covariance.item())
    estimate, bounds = _common_odds_ratio(strata, alternative, conf_level)
    return HypothesisTest(
        f"Mantel-Haenszel chi-squared test {'with' if corrected else 'without'} "
        "continuity correction",
        name,
        {"Mantel-Haenszel X-squared": z_value**2},
        observations.tail(alternative, *scipy.special.ndtr([z_value, -z_value])),
        {"df": 1},
        alternative,
        {_SUBJECT: 1},
        {_SUBJECT: estimate},
        bounds,
        conf_level,
    )


def _score(strata: np.ndarray, name: str) -> tuple[np.ndarray, np.ndarray]:
    """The counts less their means, without the last row and column, and their covariance."""
    totals = strata.sum(axis=(1, 2))[:, None, None]
    rows, columns = strata.sum(axis=2, keepdims=True), strata.sum(axis=1, keepdims=True)
    gaps = (strata - rows * columns / totals).sum(axis=0)[:-1, :-1].ravel()

    def spread(margins: np.ndarray) -> np.ndarray:
        own = margins[:, :-1]
        return np.asarray(own * (totals * np.eye(own.shape[1]) - own.swapaxes(1, 2)) / totals)

    down, across = spread(rows) / (totals - 1), spread(columns.swapaxes(1, 2))
    covariance = np.einsum("kab,kcd->acbd", down, across, optimize=True).reshape(len(gaps), -1)
    if np.linalg.matrix_rank(covariance, hermitian=True) < len(gaps):
        raise DataError(
            f"In {name}, some level never shares a stratum with the others, so there is no test. "
            "factor() drops unused levels."
        )
    return gaps, covariance


def _products(strata: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each stratum's part in the numerator and the denominator of Mantel and Haenszel's ratio."""
    (a, b), (c, d) = np.moveaxis(strata, 0, 2)
    return a * d / (a + b + c + d), b * c / (a + b + c + d)


def _common_odds_ratio(
    strata: np.ndarray, alternative: str, level: float
) -> tuple[float, list[float]]:
    """Mantel and Haenszel's estimate, and its interval.

    The variance of the log of the estimate is that of Robins, Breslow and Greenland (1986).
    """
    above, below = _products(strata)
    if not (above.any() and below.any()):
        unknown = observations.opened(alternative, UNDEFINED, UNDEFINED, (0, np.inf))
        return math.inf if above.any() else 0, unknown
    estimate = above.sum() / below.sum()
    diagonal = strata.trace(axis1=1, axis2=2) / strata.sum(axis=(1, 2))
    shares = above / above.sum() + below / below.sum()
    variance = shares @ (diagonal / above.sum() + (1 - diagonal) / below.sum()) / 2
    logs = observations.interval(
        alternative, level, math.log(estimate), variance**0.5, scipy.special.ndtri
    )
    return estimate, np.exp(logs).tolist()


def _exact(strata: np.ndarray, name: str, alternative: str, level: float) -> HypothesisTest:
    if strata.sum() > _MOST_EXACT:
        raise observations.too_large("these counts")
    above, below = _products(strata)
    start = math.log((above.sum() + 0.5) / (below.sum() + 0.5))
    # Under the null, the chances near the observed total may underflow. Near the estimate none do.
    shifts, logs = _total_shift(strata, start)
    estimate, bounds = conditional_odds_ratio(
        shifts, logs - shifts * start, start, alternative, level
    )
    return HypothesisTest(
        "Exact conditional test of independence in 2 x 2 x k tables",
        name,
        {"S": strata[:, 0, 0].sum()},
        conditional_p_value(*_total_shift(strata, 0), alternative),
        {},
        alternative,
        {_SUBJECT: 1},
        {_SUBJECT: estimate},
        bounds,
        level,
    )


def _total_shift(strata: np.ndarray, log_odds: float) -> tuple[np.ndarray, np.ndarray]:
    """The totals of the strata's shifts whose chances do not underflow, and their log chances."""

    def trimmed(first: int, chances: np.ndarray) -> tuple[int, np.ndarray]:
        kept = np.flatnonzero(chances > np.finfo(float).tiny)
        return first + kept[0], chances[kept[0] : kept[-1] + 1]

    first, total = 0, np.ones(1)
    for counts in strata:
        (a, b), (c, d) = counts.tolist()
        shifts = np.arange(-min(a, d), min(b, c) + 1.0)
        logs = log_chances(counts, shifts) + shifts * log_odds
        lowest, chances = trimmed(-min(a, d), scipy.special.softmax(logs))
        first, total = trimmed(first + lowest, np.convolve(total, chances))
    return first + np.arange(len(total), dtype=float), np.log(total)
