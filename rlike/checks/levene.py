"""Levene's test of equal variances, as in the R package car."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rlike.data.convert import to_value
from rlike.data.groups import Cells, grouping
from rlike.data.values import Factor, Value, numbers
from rlike.describe.inputs import check_same_length, in_order_of, vector
from rlike.errors import ArgumentError, DataError, choose, listing
from rlike.fits.fit import Fit
from rlike.formulas.caller import Caller
from rlike.formulas.terms import as_formula
from rlike.htests.observations import finite, is_formula
from rlike.inference.nested import nested_test
from rlike.results.tables import AnovaTable
from rlike.rows.in_memory import formula_frame


class LeveneTable(AnovaTable):
    """The result of `leveneTest`."""


def leveneTest(
    y: Any,
    group: Any = None,
    center: str | Callable[..., Any] | None = None,
    *,
    data: Any = None,
    **arguments: Any,
) -> LeveneTable:
    """Test that groups have equal variances, by their distances from their centres.

    `y` is a column with a `group`, a formula of crossed factors, or a fit of one. `center` is the
    median by default; it is "mean", or a function, which takes further arguments such as `trim`.

    >>> leveneTest("count ~ spray", data=InsectSprays)["Pr(>F)"]
    [1] 0.004222791          NA
    """
    caller = Caller(leveneTest)
    values, factors = _variables(y, group, data, caller)
    cells = Cells.of_used(factors)
    if (gaps := np.isnan(values)).any():
        cells = Cells(cells.codes * ~gaps, cells.size)
    samples = list(cells.split(finite(values, "y")).values())
    sizes = np.array([len(sample) for sample in samples])
    df = [len(sizes) - 1, sizes.sum() - len(sizes)]
    if min(df) < 1:
        raise DataError("leveneTest() needs two groups or more, and one with several values.")
    function = _centre_function(center, arguments)
    distances = [np.abs(sample - function(sample, **arguments)) for sample in samples]
    means = np.array([one.sum() for one in distances]) / sizes
    within = sum(np.square(one - mean).sum() for one, mean in zip(distances, means, strict=True))
    between = sizes @ np.square(means - means @ sizes / sizes.sum())
    statistic, p_value = nested_test([between, 0], [df[0], 0], within / df[1], df[1])
    label = "median" if center is None else caller.label("center", center)
    further = ", ".join(caller.label(name, value) for name, value in arguments.items())
    title = f"Levene's Test for Homogeneity of Variance (center = {label}{further and ': '}{further})"
    return LeveneTable.of([title], ["group", ""], {"Df": df, "F value": statistic, "Pr(>F)": p_value})


def _centre_function(center: Any, arguments: dict[str, Any]) -> Callable[..., Any]:
    return center
