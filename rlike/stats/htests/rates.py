"""Exact tests of one Poisson rate, and of the ratio of two."""

import math
from typing import Any

import numpy as np
import scipy

from rlike.errors import ArgumentError, DataError, check_level
from rlike.language.evaluation.caller import Caller
from rlike.printing.numbers import UNDEFINED
from rlike.results.hypothesis import HypothesisTest
from rlike.stats.describe.inputs import vector
from rlike.stats.distributions.continuous import qgamma
from rlike.stats.distributions.discrete import dpois, ppois
from rlike.stats.htests import observations
from rlike.stats.htests.proportion_tests import binomial_p_value, exact_p_value
from rlike.stats.htests.table_tests import whole_counts
from rlike.stats.labelled import as_column, matched, names_of


def poisson_test(
    x: Any, T: Any = 1, r: float = 1, alternative: str = "two.sided", conf_level: float = 0.95
) -> HypothesisTest:
    """Test that `x` events in the time `T` have the rate `r`, or that two rates have that ratio.

    >>> poisson_test([11, 23], [800, 3011]).p_value
    [1] 0.1366344
    """
    caller, alternative = Caller(poisson_test), observations.side(alternative)
    check_level("conf_level", conf_level)
    name = f"{caller.label('x', x)} time base: {caller.label('T', T)}"
    events = whole_counts(vector(as_column(x), "x"), "x").tolist()
    times = vector(matched(names_of(x), T, "T"), "T")
    if len(events) not in (1, 2) or len(times) not in (1, len(events)):
        raise DataError("x must be one count or two, and T one time for each. For more, see glm().")
    if not ((times > 0) & (times < np.inf)).all():
        raise DataError(f"T must be positive and finite, not {times.tolist()}.")
    if not 0 <= r < np.inf:
        raise ArgumentError(f"r must be finite and not negative, not {r}.")
    count, beyond = events[0], observations.outside(alternative, conf_level)
    if len(events) == 1:
        title, subject, unit = "Exact Poisson test", "event rate", times[0]
        statistic, parameter = {"number of events": count}, {"time base": unit}
        if r * unit > 2**50:
            raise observations.too_large("this rate", "a smaller r or T")
        p_value = exact_p_value(count, alternative, dpois, ppois, r * unit, r * unit)
        estimate, low, high = (
            count,
            qgamma(beyond, count),
            qgamma(beyond, count + 1, lower_tail=False),
        )
    else:
        # Given the total, the first count is binomial, with the rate ratio in its odds.
        title, subject, unit = "Comparison of Poisson rates", "rate ratio", times[0] / times[-1]
        other, share = events[1], r * unit / (1 + r * unit)
        statistic, parameter = {"count1": count}, {"expected count1": sum(events) * share}
        p_value = binomial_p_value(count, sum(events), share, alternative)
        estimate = count / other if other else math.inf if count else UNDEFINED
        low = _lowest_odds(count, other, beyond)
        high = 1 / _lowest_odds(other, count, beyond) if other else math.inf
    return HypothesisTest(
        title,
        name,
        statistic,
        p_value,
        parameter,
        alternative,
        {subject: r},
        {subject: estimate / unit},
        observations.opened(alternative, low / unit, high / unit, (0, np.inf)),
        conf_level,
    )


def _lowest_odds(hits: int, misses: int, beyond: float) -> float:
    """The lower bound of Clopper and Pearson, as odds."""
    share = scipy.special.betaincinv(hits, misses + 1, beyond) if hits else 0
    return float(share / (1 - share))
