"""Fisher's exact test."""

import math
from typing import Any

import numpy as np
import scipy

from rlike.errors import ArgumentError, check_level
from rlike.language.evaluation.caller import Caller
from rlike.results.hypothesis import HypothesisTest
from rlike.stats.htests import observations
from rlike.stats.htests.network import chance_of_rarer_tables
from rlike.stats.htests.odds_ratios import conditional_odds_ratio, conditional_p_value, log_chances
from rlike.stats.htests.resampling import by_random_tables, check_replicates, simulated_title
from rlike.stats.htests.table_tests import check_two_way, counts_of, whole_counts

_TITLE = "Fisher's Exact Test for Count Data"
# The limit on the smallest cell of a 2 x 2 table, whose square root sets the length of the sums.
_LARGEST_CELL = 10**9


def fisher_test(
    x: Any,
    y: Any = None,
    workspace: float = 200_000,
    *,
    or_: float = 1,
    alternative: str = "two.sided",
    conf_int: bool = True,
    conf_level: float = 0.95,
    simulate_p_value: bool = False,
    B: int = 2000,
) -> HypothesisTest:
    """The exact test of independence in a table, or of two columns.

    A 2 x 2 table also gets the conditional estimate of its odds ratio, tested against `or_`.
    For a larger one, `simulate_p_value` draws `B` tables in place of summing over all, and
    a larger `workspace` lets that sum take up to four times the usual time and memory.

    >>> fisher_test(birthwt["race"], birthwt["low"]).p_value
    [1] 0.07888813
    """
    alternative = observations.side(alternative)
    check_level("conf_level", conf_level)
    check_replicates(simulate_p_value, B)
    table, name = counts_of(x, y, Caller(fisher_test))
    counts = whole_counts(check_two_way(table, name).values, name)
    has_interval = conf_int and counts.shape == (2, 2)
    observations.warn_if_unused(
        "with no interval", conf_level=conf_level != 0.95 and not has_interval
    )
    if counts.shape == (2, 2):
        observations.warn_if_unused("on a 2 x 2 table", simulate_p_value=simulate_p_value)
        return _two_by_two(counts, name, or_, alternative, conf_level if conf_int else None)
    if or_ != 1 or alternative != "two.sided":
        raise ArgumentError("or_ and alternative are for a 2 x 2 table.")
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        p_value = 1.0
    elif simulate_p_value:
        p_value = by_random_tables(counts, lambda cells, *_: scipy.special.gammaln(cells + 1), B)
    else:
        p_value = chance_of_rarer_tables(counts, workspace)
    title = _TITLE + simulated_title(B) if simulate_p_value else _TITLE
    return HypothesisTest(title, name, {}, p_value, alternative=alternative)


def _two_by_two(
    counts: np.ndarray, name: str, odds: float, alternative: str, level: float | None
) -> HypothesisTest:
    if not 0 < odds < np.inf:
        raise ArgumentError(f"or_ must be positive, not {odds}.")
    if counts.min() > _LARGEST_CELL:
        raise observations.too_large("these counts", "them to chisq_test()")
    (a, b), (c, d) = counts.tolist()
    # Probabilities underflow 40 standard deviations out, and the standard deviation is below the
    # square root of the smallest cell.
    half_width = 100 * math.isqrt(counts.min()) + 3000
    shifts = np.arange(-min(a, d, half_width), min(b, c, half_width) + 1.0)
    logs = log_chances(counts, shifts)
    p_value = conditional_p_value(shifts, logs + shifts * math.log(odds), alternative)
    # No confidence level puts a bound beyond 9 standard deviations.
    near = np.abs(shifts) <= half_width / 4
    start = math.log((a + 0.5) * (d + 0.5) / ((b + 0.5) * (c + 0.5)))
    estimate, interval = conditional_odds_ratio(
        shifts[near], logs[near], start, alternative, level or 0.95
    )
    bounds = None if level is None else interval
    claims = {"odds ratio": odds}, {"odds ratio": estimate}
    return HypothesisTest(_TITLE, name, {}, p_value, {}, alternative, *claims, bounds, level)
