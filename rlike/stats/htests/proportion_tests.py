"""Tests of proportions: the exact binomial test, and chi-squared tests of equality and trend."""

import math
from bisect import bisect_left
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import scipy

from rlike.errors import ArgumentError, DataError, check_level
from rlike.language.evaluation.caller import Caller
from rlike.printing.numbers import format_number
from rlike.results.arrays import Array, refuse_totals
from rlike.results.cells import row_names
from rlike.results.hypothesis import HypothesisTest
from rlike.stats.describe.inputs import check_same_length, vector
from rlike.stats.distributions.discrete import dbinom, pbinom
from rlike.stats.distributions.tails import chi_squared_upper
from rlike.stats.htests import observations
from rlike.stats.htests.rank_tests import chi_squared_test
from rlike.stats.htests.resampling import EQUAL
from rlike.stats.htests.table_tests import counts_of, warn_if_few, whole_counts
from rlike.stats.labelled import as_column, matched, names_of


def _outcomes(x: Any, n: Any, joint: str, caller: Caller) -> tuple[np.ndarray, np.ndarray, str]:
    """The successes and the trials in each group, and R's name for them."""
    if n is None:
        table, name = counts_of(x, None, caller)
        if table.values.ndim > 2 or table.shape[-1] != 2:
            raise ArgumentError("Give the trials in n, or in x both successes and failures.")
        counts = np.atleast_2d(table.values).astype(float)
        successes, trials = counts[:, 0], counts.sum(axis=1)
    else:
        successes, trials = vector(as_column(x), "x"), vector(matched(names_of(x), n, "n"), "n")
        name = f"{caller.label('x', x)} {joint} {caller.label('n', n)}"
        check_same_length({"x": len(successes), "n": len(trials)})
        if (groups := _group_names(x, n)) is not None:
            both = Array(np.c_[successes, trials], [row_names(groups), ["x", "n"]], [None, None])
            refuse_totals(None, both, name, [0])
    if ((successes < 0) | (successes > trials) | (trials <= 0) | (trials == np.inf)).any():
        raise DataError(f"In {name}, there must be trials, and from 0 to that many successes.")
    return successes, trials, name


def _group_names(x: Any, n: Any) -> pd.Index | None:
    if n is None:  # Then the labels of a vector or of columns name the two outcomes.
        return x.index if isinstance(x, pd.DataFrame) else None
    return names_of(n) if (names := names_of(x)) is None else names


def binom_test(
    x: Any,
    n: Any = None,
    p: float = 0.5,
    alternative: str = "two.sided",
    conf_level: float = 0.95,
) -> HypothesisTest:
    """The exact test of `x` successes in `n` trials, with the Clopper-Pearson interval.

    Without `n`, `x` is the successes and the failures.

    >>> binom_test(14, 40).p_value
    [1] 0.08069047
    """
    alternative = observations.side(alternative)
    check_level("conf_level", conf_level)
    if not 0 <= p <= 1:
        raise ArgumentError(f"p must lie between 0 and 1, not {p}.")
    *outcomes, name = _outcomes(x, n, "and", Caller(binom_test))
    if len(outcomes[0]) != 1:
        raise DataError(f"{name} must be one count of successes. For several, see prop_test().")
    hits, trials = whole_counts(np.concatenate(outcomes), name).tolist()
    p_value = binomial_p_value(hits, trials, p, alternative)
    beyond, misses = observations.outside(alternative, conf_level), trials - hits
    bottom = scipy.special.betaincinv(hits, misses + 1, beyond) if hits else 0
    top = scipy.special.betainccinv(hits + 1, misses, beyond) if misses else 1
    return HypothesisTest(
        "Exact binomial test",
        name,
        {"number of successes": hits},
        p_value,
        {"number of trials": trials},
        alternative,
        {"probability of success": p},
        {"probability of success": hits / trials},
        observations.opened(alternative, bottom, top, (0, 1)),
        conf_level,
    )


def binomial_p_value(hits: int, trials: int, p: float, alternative: str) -> float:
    return exact_p_value(hits, alternative, dbinom, pbinom, trials * p, trials, p)


def exact_p_value(
    observed: int,
    alternative: str,
    density: Callable[..., Any],
    tail: Callable[..., Any],
    mean: float,
    *parameters: float,
) -> float:
    """The p-value of a count. A two-sided test adds up the counts no likelier than the observed."""
    limit = density(observed, *parameters, log=True) + EQUAL

    def is_rare(count: int) -> bool:
        return bool(density(count, *parameters, log=True) <= limit)

    low: float = -1 if alternative == "greater" else observed
    high: float = math.inf if alternative == "less" else observed
    if alternative == "two.sided" and observed < mean:
        start, width = math.ceil(mean), 1
        while not is_rare(start + width):
            width *= 8
        high = bisect_left(range(start + width), True, start, key=is_rare)
    elif alternative == "two.sided":
        low = bisect_left(range(math.floor(mean) + 1), True, key=lambda k: not is_rare(k)) - 1
    return min(float(tail(low, *parameters) + tail(high - 1, *parameters, lower_tail=False)), 1)


def prop_test(
    x: Any,
    n: Any = None,
    p: Any = None,
    alternative: str = "two.sided",
    conf_level: float = 0.95,
    correct: bool = True,
) -> HypothesisTest:
    """Test that proportions `x / n` are equal, or are `p`. One is tested against 0.5 by default.

    Without `n`, `x` is a table whose columns are successes and failures. One proportion gets
    Wilson's interval, and two get one for their difference. `correct` is Yates' correction.

    >>> prop_test([15, 25], [50, 55]).p_value
    [1] 0.1534436
    """
    caller, alternative = Caller(prop_test), observations.side(alternative)
    check_level("conf_level", conf_level)
    hits, trials, name = _outcomes(x, n, "out of", caller)
    null = None if p is None else vector(matched(_group_names(x, n), p, "p"), "p")
    if null is not None and (len(null) != len(hits) or not ((null > 0) & (null < 1)).all()):
        raise DataError(f"p must have a share between 0 and 1 for each of {len(hits)} groups.")
    if not (known := ~np.isnan(hits + trials)).any():
        raise DataError(f"{name} has no complete counts.")
    hits, trials, null = hits[known], trials[known], None if null is None else null[known]
    count, shares = len(hits), hits / trials
    null = np.array([0.5]) if null is None and count == 1 else null
    if null is not None:
        written = "0.5" if p is None else caller.label("p", p)
        name += f", null probabilit{'y' if count == 1 else 'ies'} {written}"
    expected = trials * (hits.sum() / trials.sum() if null is None else null)
    if not (expected * (trials - expected)).all():
        raise DataError(f"In {name}, all trials have the same outcome, so there is no test.")
    warn_if_few(np.append(expected, trials - expected), "Try binom_test() or fisher_test().")
    df, gaps = count - (null is None), np.abs(hits - expected)
    correction = 0.5 * (correct and count <= 2)
    if df == 1:  # The gaps are equal, but for rounding.
        gaps, correction = gaps[:1], min(correction, gaps[0])
    statistic = np.sum((gaps - correction) ** 2 * (1 / expected + 1 / (trials - expected)))
    p_value, bounds = chi_squared_upper(statistic, df), None
    if df == 1:
        z = math.copysign(statistic**0.5, hits[0] - expected[0])
        p_value = observations.tail(alternative, *scipy.special.ndtr([z, -z]))
        bounds = _interval(shares, trials, correction, alternative, conf_level)
    elif alternative != "two.sided":
        raise ArgumentError("A one-sided test is of one proportion, or of two against each other.")
    observations.warn_if_unused("with no interval", conf_level=conf_level != 0.95 and not bounds)
    claim = "equality of proportions" if null is None else "given proportions"
    labels = ["p"] if count == 1 else [f"prop {place}" for place in range(1, count + 1)]
    return HypothesisTest(
        f"{count}-sample {'proportions test' if count == 1 else f'test for {claim}'} "
        f"{'with' if correction else 'without'} continuity correction",
        name,
        {"X-squared": statistic},
        p_value,
        {"df": df},
        alternative,
        {} if null is None else dict(zip(labels, null, strict=True)),
        dict(zip(labels, shares, strict=True)),
        bounds,
        conf_level if bounds else None,
    )


def _interval(
    shares: np.ndarray, trials: np.ndarray, correction: float, alternative: str, level: float
) -> list[float]:
    z = -scipy.special.ndtri(observations.outside(alternative, level))
    allowance = correction * np.sum(1 / trials)
    if len(shares) == 2:
        margin = z * math.sqrt(np.sum(shares * (1 - shares) / trials)) + allowance
        difference = shares[0] - shares[1]
        return observations.opened(alternative, difference - margin, difference + margin, (-1, 1))

    def wilson(share: float, sign: int) -> float:
        if not (share if sign < 0 else 1 - share) > 0:
            return float(sign > 0)
        pull = z * z / (2 * trials[0])
        error = math.sqrt((share * (1 - share) + pull / 2) / trials[0])
        return float((share + pull + sign * z * error) / (1 + 2 * pull))

    low, high = (wilson(shares[0] + sign * allowance, sign) for sign in (-1, 1))
    return observations.opened(alternative, low, high, (0, 1))


def prop_trend_test(x: Any, n: Any, score: Any = None) -> HypothesisTest:
    """The Cochran-Armitage test of a trend in the proportions `x / n`, by default over 1, 2, 3, ...

    >>> prop_trend_test([15, 10, 5], [30, 30, 30]).p_value
    [1] 0.006169899
    """
    hits, trials, name = _outcomes(x, n, "out of", Caller(prop_trend_test))
    given = (
        np.arange(len(hits)) + 1 if score is None else matched(_group_names(x, n), score, "score")
    )
    scores = vector(given, "score")
    check_same_length({"x": len(hits), "score": len(scores)})
    if not np.isfinite(hits + trials + scores).all():
        raise DataError("x, n and score must have no missing or infinite values.")
    if len(set(scores)) < 2:
        raise DataError("A trend needs groups with two different scores or more.")
    if not 0 < (share := hits.sum() / trials.sum()) < 1:
        raise DataError(f"In {name}, all trials have the same outcome, so there is no test.")
    centred = scores - np.average(scores, weights=trials)
    statistic = (centred @ (hits - share * trials)) ** 2 / (
        share * (1 - share) * trials @ centred**2
    )
    name += " ,\n using scores: " + " ".join(format_number(one, 15) for one in scores.tolist())
    return chi_squared_test(
        "Chi-squared Test for Trend in Proportions", name, "X-squared", statistic, 1
    )
