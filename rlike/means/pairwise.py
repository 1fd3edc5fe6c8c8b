"""t tests between all pairs of groups, with no model."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rlike.data.convert import to_value
from rlike.describe.frames import data_frame
from rlike.describe.inputs import check_same_length, in_order_of, vector
from rlike.dispatch import method
from rlike.errors import ArgumentError, DataError, choose, listing
from rlike.formulas.caller import Caller
from rlike.generics import tidy
from rlike.htests import observations
from rlike.linalg.statistics import present
from rlike.means.adjustments import t_tail
from rlike.means.families import all_pairs
from rlike.means.p_values import P_METHODS, adjusted_p
from rlike.printing import layout
from rlike.printing.numbers import format_p_values
from rlike.results.base import Record
from rlike.results.cells import row_names
from rlike.results.tables import Table, labels
from rlike.settings import settings


@dataclass(frozen=True, repr=False, eq=False)
class PairwiseTests(Record):
    """The result of `pairwise_t_test`."""

    method: str
    data_name: str
    p_value: Table
    p_adjust_method: str

    def _lines(self) -> list[str]:
        table, height = self.p_value, len(self.p_value)
        digits = max(1, settings.digits - 5)
        texts = format_p_values(table.to_numpy().T.ravel().tolist(), digits)
        cells = ["-" if text == "NA" else text for text in texts]
        columns = [cells[start : start + height] for start in range(0, len(cells), height)]
        return [
            *("", f"\tPairwise comparisons using {self.method} ", ""),
            *(f"data:  {self.data_name} ", ""),
            *layout.matrix(row_names(table.index), row_names(table.columns), columns, right=False),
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
    caller = Caller(pairwise_t_test)
    adjustment = choose("p_adjust_method", p_adjust_method, P_METHODS)
    side = {"less": -1, "greater": 1}.get(observations.side(alternative), 0)
    pooled = not paired if pool_sd is None else pool_sd
    if pooled + paired + var_equal > 1:
        raise ArgumentError("Choose one of pool_sd (the default), paired and var_equal.")
    values, grouping = observations.finite(vector(x, "x"), "x"), to_value(in_order_of(x, g), "g")
    check_same_length({"x": len(values), "g": len(grouping)})
    # Gaps must keep their places while values are paired.
    values = np.nan_to_num(values, nan=np.inf) if paired else values
    groups = observations.by_groups({"x": values, "g": grouping}, "x").labelled()
    if len(groups) < 2:
        raise DataError(
            f"g needs two or more groups with data, but has {listing(groups) or 'none'}."
        )
    earlier, later = all_pairs(len(groups))
    with np.errstate(all="ignore"):
        if paired:
            difference, variance, df = _paired(groups, earlier, later)
        else:
            difference, variance, df = _independent(groups, earlier, later, pooled, var_equal)
    if not (varies := variance > 0).all():
        pair = listing(list(groups)[one[varies.argmin()]] for one in (earlier, later))
        raise DataError(f"The groups {pair} have too few values, or none that vary, for a t test.")
    table = np.full((len(groups) - 1,) * 2, np.nan)
    table[later - 1, earlier] = adjusted_p(t_tail(difference / variance**0.5, df, side), adjustment)
    return PairwiseTests(
        "paired t tests" if paired else f"t tests with {'' if pooled else 'non-'}pooled SD",
        f"{caller.label('x', x)} and {caller.label('g', g)}",
        Table(table, labels(list(groups)[1:]), labels(list(groups)[:-1])),
        adjustment,
    )


def _moments(samples: Iterable[np.ndarray]) -> np.ndarray:
    """The sizes, the means and the sums of squares."""
    found = []
    for values in samples:
        mean = values.sum() / len(values)
        deviations = values - mean
        found.append((len(values), mean, np.einsum("i,i", deviations, deviations)))
    return np.array(found).T


def _paired(groups: dict[str, np.ndarray], earlier: np.ndarray, later: np.ndarray) -> Any:
    if len(set(map(len, groups.values()))) > 1:
        sizes = ", ".join(f"{level} has {len(values)}" for level, values in groups.items())
        raise DataError(f"Paired groups must be of one size, but {sizes}.")
    columns = [np.where(np.isinf(values), np.nan, values) for values in groups.values()]
    size, mean, squares = _moments(
        present(columns[one] - columns[other]) for one, other in zip(later, earlier, strict=True)
    )
    return mean, squares / (size - 1) / size, size - 1


def _independent(
    groups: dict[str, np.ndarray], earlier: np.ndarray, later: np.ndarray, pooled: bool, equal: bool
) -> Any:
    size, mean, squares = _moments(groups.values())

    def both(per_group: np.ndarray) -> Any:
        return per_group[earlier] + per_group[later]

    if pooled or equal:
        total = np.add.reduce if pooled else both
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
