"""Rank tests between all pairs of groups."""

from itertools import combinations
from typing import Any

import numpy as np

from rlike.describe.counts import same_rows
from rlike.describe.inputs import vector
from rlike.errors import choose
from rlike.formulas.caller import Caller
from rlike.htests import observations
from rlike.htests.wilcoxon import wilcox_test
from rlike.means.p_values import P_METHODS, adjusted_p
from rlike.means.pairwise import PairwiseTests


def pairwise_wilcox_test(
    x: Any,
    g: Any,
    p_adjust_method: str = "holm",
    paired: bool = False,
    *,
    alternative: str = "two.sided",
    exact: bool | None = None,
    correct: bool = True,
) -> PairwiseTests:
    """`wilcox_test` between each pair of the groups in `g`. `paired` pairs values in their order.

    >>> pairwise_wilcox_test(iris["Sepal.Width"], iris["Species"]).p_value["versicolor"]
    versicolor   virginica
            NA 0.004572142
    """
    caller = Caller(pairwise_wilcox_test)
    adjustment = choose("p_adjust_method", p_adjust_method, P_METHODS)
    name = f"{caller.label('x', x)} and {caller.label('g', g)}"
    column, grouping = same_rows([("x", x), ("g", g)])
    values = vector(column, "x")
    # Rows are grouped, not values, so that gaps keep their places in pairs.
    rows = np.where(np.isnan(values) & (not paired), np.nan, np.arange(len(values)))
    groups = observations.two_or_more(observations.by_groups({"x": rows, "g": grouping}, name))
    samples = [values[one.astype(np.intp)] for one in groups.values]
    tests = [
        wilcox_test(later, earlier, alternative, paired=paired, exact=exact, correct=correct)
        for earlier, later in combinations(samples, 2)
    ]
    p_values = adjusted_p(np.array([test.p_value for test in tests]), adjustment)
    return PairwiseTests(tests[0].method, name, list(groups.labelled()), p_values, adjustment)
