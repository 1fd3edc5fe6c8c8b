"""Wilcoxon's signed rank and rank sum tests, with the interval of Hodges and Lehmann."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import scipy

from rlike.errors import DataError, check_level, warn
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.terms import Formula
from rlike.numerics.ties import noise_of, tied_ranks
from rlike.printing.numbers import round_significant
from rlike.results.hypothesis import HypothesisTest
from rlike.stats.htests import observations

_EXACT_BELOW = 50  # See ?wilcox.test.
_DOUBLE_DIGITS = 17  # This many digits tell any two doubles apart.
_MOST_SIGNS = 1000  # The exact test counts 2^n patterns of signs, and a double holds 2^1000.
_MOST_ADDITIONS = 3e7  # This many additions of long integers take a second or two.


def wilcox_test(
    x: Any = None,
    y: Any = None,
    alternative: str = "two.sided",
    mu: float = 0,
    paired: bool = False,
    exact: bool | None = None,
    correct: bool = True,
    conf_int: bool = False,
    conf_level: float = 0.95,
    *,
    digits_rank: float = math.inf,
    formula: str | Formula | None = None,
    data: Any = None,
    subset: Any = None,
    na_action: Any = None,
) -> HypothesisTest:
    """The signed rank test of one sample or of pairs, or the rank sum (Mann-Whitney) test of two.

    The samples are given as for `t_test`. The p-value is exact below 50 values with no ties, and
    otherwise normal, with a continuity correction if `correct`. Values that differ only by
    rounding, or that agree to `digits_rank` digits, are tied.
    `conf_int=True` adds an estimate and its interval. Two samples may be ordered factors.

    >>> wilcox_test("len ~ supp", data=ToothGrowth, exact=False).p_value
    [1] 0.06449067
    """
    alternative = observations.side(alternative)
    check_level("conf_level", conf_level)
    observations.warn_if_unused(
        "without conf_int=True", conf_level=conf_level != 0.95 and not conf_int
    )
    given = observations.Given(Caller(wilcox_test), formula, data, subset, na_action, by_ranks=True)
    samples = observations.one_or_two(x, y, paired, given)
    values = observations.at_least(1, samples).values
    is_signed, sizes = len(values) == 1, list(map(len, values))
    if samples.is_ordinal and (mu or conf_int):
        raise observations.unspaced(f"The response in {samples.name}", "mu or conf_int")
    noise = sum(map(noise_of, samples.pairs or [np.concatenate(values)]), np.zeros(1))
    noise[: sizes[0]] += noise_of(np.array([mu]))
    if is_signed:
        differs = np.abs(values[0] - mu) > noise
        values, noise = [values[0][differs]], noise[differs]
    ranked = _ranked(values, noise, mu, digits_rank)
    if not ranked.variance:
        raise observations.constant(samples.name)
    wanted = max(map(len, values)) < _EXACT_BELOW if exact is None else exact
    is_tied = wanted and (len(values[0]) < sizes[0] or observations.has_ties(ranked.ranks))
    is_exact = observations.can_be_exact(wanted, is_tied)
    low, high = ranked.statistic, ranked.most - ranked.statistic
    if is_exact:
        below = _signed_rank_tails(*sizes) if is_signed else _rank_sum_tails(*sorted(sizes))
        tails = below[[round(low), round(high)]]
    else:
        below, distances = None, np.array([low, high]) - ranked.most / 2 + correct / 2
        tails = scipy.special.ndtr(distances / math.sqrt(ranked.variance))
    estimate, bounds = {}, None
    if conf_int:
        values = [observations.finite(one, samples.name) for one in values]
        depth, conf_level = _depth(values, noise, below, alternative, conf_level, correct)
        places = [depth - 1, ranked.most - depth, (ranked.most - 1) // 2, ranked.most // 2]
        found = _ordered_shifts(list(map(np.sort, values)), places)
        found = np.append(found[:2], found[2:].mean())
        found[np.abs(found) <= 2 * np.median(noise)] = 0
        estimate = {"(pseudo)median" if is_signed else "difference in location": found[2]}
        bounds = observations.opened(alternative, found[0], found[1])
    kind = " exact test" if is_exact else " test" + " with continuity correction" * correct
    return HypothesisTest(
        f"Wilcoxon {'signed rank' if is_signed else 'rank sum'}{kind}",
        samples.name,
        {"V" if is_signed else "W": ranked.statistic},
        observations.tail(alternative, *tails),
        {},
        alternative,
        {"location" if is_signed and not samples.pairs else "location shift": mu},
        estimate,
        bounds,
        conf_level if conf_int else None,
    )


class _Ranked(NamedTuple):
    ranks: np.ndarray
    statistic: float
    most: int  # The statistic lies between 0 and this, and is symmetric under the null.
    variance: float


def _ranked(values: list[np.ndarray], noise: np.ndarray, mu: float, digits: float) -> _Ranked:
    size, shifted = len(values[0]), values[0] - mu
    keys = np.abs(shifted) if len(values) == 1 else np.concatenate([shifted, values[1]])
    if digits <= _DOUBLE_DIGITS:
        keys = round_significant(keys, int(max(digits, 1)))
    places = tied_ranks(keys, noise)
    if len(values) == 1:
        most = size * (size + 1) // 2
        return _Ranked(places, np.sum(places * (shifted > 0)), most, np.square(places).sum() / 4)
    most, total = size * len(values[1]), len(keys)
    variance = most * np.square(places - (total + 1) / 2).sum() / (total * (total - 1))
    return _Ranked(places, places[:size].sum() - size * (size + 1) / 2, most, variance)


@lru_cache(maxsize=16)
def _signed_rank_tails(size: int) -> np.ndarray:
    """The chance of each value or less. The counts are the coefficients of prod(1 + q^k)."""
    if size > _MOST_SIGNS:
        raise observations.too_large(f"{size:,} values")
    counts = np.zeros(size * (size + 1) // 2 + 1)
    counts[0] = 1
    for rank in range(1, size + 1):
        end = rank * (rank + 1) // 2 + 1
        counts[rank:end] += counts[: end - rank]
    return _cumulative(counts * math.exp(-size * math.log(2)), len(counts) - 1)


@lru_cache(maxsize=16)
def _rank_sum_tails(fewer: int, more: int) -> np.ndarray:
    """The chance of each rank sum or less.

    The counts are the coefficients of prod((1 - q^(more + k)) / (1 - q^k)). They are found in
    integers, since the terms cancel.
    """
    most = fewer * more
    if (fewer + 10) * most > _MOST_ADDITIONS:
        raise observations.too_large(f"{fewer:,} and {more:,} values")
    counts = np.zeros(most // 2 + fewer + 1, dtype=object)
    counts[0] = 1
    for k in range(1, fewer + 1):
        counts[more + k :] = counts[more + k :] - counts[: -(more + k)]
        rows = counts[: len(counts) // k * k].reshape(-1, k)
        rows[:] = rows.cumsum(axis=0)
    return _cumulative((counts / math.comb(fewer + more, fewer)).astype(float), most)


def _cumulative(chances: np.ndarray, most: int) -> np.ndarray:
    """The distribution function on 0 to `most`, by symmetry from the chances in the lower half."""
    lower = np.append(0, chances[: most // 2 + 1].cumsum())
    return np.append(lower[1:], 1 - lower[: most - most // 2][::-1])


def _depth(
    values: list[np.ndarray],
    noise: np.ndarray,
    below: Any,
    alternative: str,
    level: float,
    correct: bool,
) -> tuple[int, float]:
    """How far in from each end of the ordered shifts the interval lies, and its level."""
    beyond, achieved = observations.outside(alternative, level), level
    sides = 2 if alternative == "two.sided" else 1
    if below is not None:
        depth = max(1, int(below.searchsorted(beyond * (1 - 1e-12))))  # Allows for rounding.
        # R reports a lower level only if the tail is over 1.5 times the one asked for. With five
        # values, it does so for a level of 0.96 but not for 0.95.
        if below[depth - 1] > 1.5 * beyond:
            achieved = 1 - float(round_significant(sides * below[depth - 1], 2))
    else:
        # Away from the shifts themselves, only values of the same sample are tied.
        size = len(values[0])
        apart = [tied_ranks(values[0], noise[:size])]
        apart += [size + tied_ranks(other, noise[size:]) for other in values[1:]]
        _, _, most, variance = _ranked(apart, np.zeros(len(noise)), 0, math.inf)
        while (
            depth := math.ceil((most - correct) / 2 + scipy.special.ndtri(beyond) * variance**0.5)
        ) < 1 and 2 * sides * beyond < 1:
            beyond *= 2
            achieved = 1 - sides * beyond
        depth = min(max(depth, 1), most)
    if achieved < level:
        warn(f"There are too few values for conf_level={level}, so the interval has a lower one.")
    if not achieved:
        raise DataError("There are too few values for an interval.")
    return depth, achieved


def _ordered_shifts(values: list[np.ndarray], places: list[int]) -> np.ndarray:
    """Order statistics of all differences x - y, or of all means of two values of one sample."""
    if len(values) == 1:
        first = second = values[0] / 2
        partners = np.arange(1, len(first) + 1)  # Each pair once.
    else:
        first, second = values[0], -values[1][::-1]
        partners = np.full(len(second), len(first))

    def at(place: int) -> float:
        """The sum of one rank, by bisection, since a million values have too many sums to list."""
        low, high = first[0] + second[0], first[-1] + second[-1]
        while low < (middle := (low + high) / 2) < high:
            counts = np.minimum(first.searchsorted(middle - second, "right"), partners)
            # The bound moves on to the nearest sum on its side.
            if counts.sum() > place:
                high = min(middle, (first[counts - 1] + second)[counts > 0].max())
            else:
                low = max(
                    middle, (first.take(counts, mode="clip") + second)[counts < partners].min()
                )
        return float(high)

    return np.array(list(map(at, places)))
