"""t tests and rank tests between all pairs of groups, with no model."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice
from typing import Any

import numpy as np
import pandas as pd

from rlike.after.multiplicity.adjustments import SIDES, t_tail
from rlike.after.multiplicity.p_values import P_METHODS, adjusted_p
from rlike.dispatch import method
from rlike.errors import ArgumentError, DataError, choose, listing
from rlike.generics import tidy
from rlike.language.evaluation.caller import Caller
from rlike.language.values.convert import to_value
from rlike.numerics.statistics import present
from rlike.numerics.ties import is_constant
from rlike.printing import layout
from rlike.printing.numbers import format_p_values
from rlike.results.base import Record
from rlike.results.tables import Table, labels
from rlike.settings import settings
from rlike.stats.describe.data_frames import data_frame
from rlike.stats.describe.inputs import check_same_length, vector
from rlike.stats.htests import observations
from rlike.stats.htests.observations import Samples
from rlike.stats.htests.wilcoxon import wilcox_test
from rlike.stats.labelled import paired as paired_with


@dataclass(frozen=True, repr=False, eq=False)
class PairwiseTests(Record):
    """The result of `pairwise_t_test` or `pairwise_wilcox_test`."""

    method: str
    data_name: str
    levels: list[str]
    pairs: np.ndarray  # The p-values of the first level with each later one, then of the second.
    p_adjust_method: str

    _fields = ("method", "data_name", "p_value", "p_adjust_method")

    @cached_property
    def p_value(self) -> Table:
        table = np.full((len(self.levels) - 1,) * 2, np.nan)
        table.T[np.triu_indices(len(table))] = self.pairs
        return Table(table, labels(self.levels[1:]), labels(self.levels[:-1]))

    def _lines(self) -> list[str]:
        texts = format_p_values(self.pairs.tolist(), max(1, settings.digits - 5))
        cells, height = ("-" if text == "NA" else text for text in texts), len(self.levels) - 1
        columns = [["-"] * gaps + list(islice(cells, height - gaps)) for gaps in range(height)]
        return [
            *("", f"\tPairwise comparisons using {self.method} ", ""),
            *(f"data:  {self.data_name} ", ""),
            *layout.matrix(self.levels[1:], self.levels[:-1], columns, right=False),
            *("", f"P value adjustment method: {self.p_adjust_method} "),
        ]


def pairwise_t_test(
    x: Any,
    g: Any,
    p_adjust_method: str = "holm",
    pool_sd: bool | None = None,
    paired: bool = False,
    alternative: str = "two.sided",
    *,
    var_equal: bool = False,
) -> PairwiseTests:
    """Compare the mean of `x` between each pair of the groups in `g`.

    All groups share one standard deviation, unless `pool_sd=False`, which gives Welch's tests
    (or with `var_equal`, Student's). `paired` pairs the groups' values in their order.

    >>> pairwise_t_test(PlantGrowth["weight"], PlantGrowth["group"]).p_value.round(3)
          ctrl  trt1
    trt1 0.194    NA
    trt2 0.175 0.013
    """
    adjustment = choose("p_adjust_method", p_adjust_method, P_METHODS)
    side = SIDES[observations.side(alternative)]
    pooled = not paired if pool_sd is None else pool_sd
    if pooled + paired + var_equal > 1:
        raise ArgumentError("Choose one of pool_sd (the default), paired and var_equal.")
    values = observations.finite(vector(x, "x"), "x")
    samples = _groups(x, g, values, paired, Caller(pairwise_t_test))
    groups = samples.labelled()
    if len(groups) < 2:
        raise DataError(
            f"g needs two or more groups with data, but has {listing(groups) or 'none'}."
        )
    earlier, later = np.triu_indices(len(groups), 1)
    with np.errstate(all="ignore"):
        if paired:
            difference, variance, df = _paired(groups)
        else:
            difference, variance, df = _independent(groups, earlier, later, pooled, var_equal)
    if not (varies := variance > 0).all():
        pair = listing(list(groups)[one[varies.argmin()]] for one in (earlier, later))
        raise DataError(f"The groups {pair} have too few values, or none that vary, for a t test.")
    return PairwiseTests(
        "paired t tests" if paired else f"t tests with {'' if pooled else 'non-'}pooled SD",
        samples.name,
        list(groups),
        adjusted_p(t_tail(difference / variance**0.5, df, side), adjustment),
        adjustment,
    )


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
    adjustment = choose("p_adjust_method", p_adjust_method, P_METHODS)
    (values,), _ = observations.measured({"x": x}, by_ranks=not paired)
    groups = _groups(x, g, values, paired, Caller(pairwise_wilcox_test))
    tests = [
        wilcox_test(later, earlier, alternative, paired=paired, exact=exact, correct=correct)
        for earlier, later in combinations(observations.two_or_more(groups).values, 2)
    ]
    p_values = adjusted_p(np.array([test.p_value for test in tests]), adjustment)
    return PairwiseTests(
        tests[0].method, groups.name, list(groups.labelled()), p_values, adjustment
    )


def _groups(x: Any, g: Any, values: np.ndarray, paired: bool, caller: Caller) -> Samples:
    name = f"{caller.label('x', x)} and {caller.label('g', g)}"
    grouping = to_value(paired_with(x, g, "g"), "g")
    check_same_length({"x": len(values), "g": len(grouping)})
    if not paired:
        return observations.by_groups({"x": values, "g": grouping}, name)
    # Rows are grouped, not values, so that gaps keep their places in pairs.
    rows = observations.by_groups({"x": np.arange(len(values)), "g": grouping}, name)
    return rows._replace(values=[values[one.astype(np.intp)] for one in rows.values])


def _moments(samples: Iterable[np.ndarray]) -> np.ndarray:
    """The sizes, the means and the sums of squares."""
    found = []
    for values in samples:
        mean = values.sum() / len(values)
        found.append((len(values), mean, np.square(values - mean).sum()))
    return np.array(found).T


def _paired(groups: dict[str, np.ndarray]) -> Any:
    if len(set(map(len, groups.values()))) > 1:
        sizes = ", ".join(f"{level} has {len(values)}" for level, values in groups.items())
        raise DataError(f"Paired groups must be of one size, but {sizes}.")
    pairs = list(combinations(groups.values(), 2))
    size, mean, squares = _moments(present(later - earlier) for earlier, later in pairs)
    for place, pair in enumerate(pairs):
        earlier, later = observations.complete_pairs(*pair)
        squares[place] *= not is_constant(later - earlier, earlier, later)
    return mean, squares / (size - 1) / size, size - 1


def _independent(
    groups: dict[str, np.ndarray], earlier: np.ndarray, later: np.ndarray, pooled: bool, equal: bool
) -> Any:
    size, mean, squares = _moments(groups.values())

    def both(per_group: np.ndarray) -> Any:
        return per_group[earlier] + per_group[later]

    if pooled or equal:
        total = np.sum if pooled else both
        df = total(size - 1)
        variance = total(squares) / df * both(1 / size)
    else:
        shares = squares / (size - 1) / size
        variance = both(shares)
        df = variance**2 / both(shares**2 / (size - 1))
    return mean[later] - mean[earlier], variance, df


@method(tidy, PairwiseTests)
def _tidy(tests: PairwiseTests) -> pd.DataFrame:
    table = tests.p_value
    rows, columns = np.tril_indices(len(table))
    pairs = {"group1": table.index[rows], "group2": table.columns[columns]}
    return data_frame(pairs | {"p.value": table.to_numpy()[rows, columns]})
