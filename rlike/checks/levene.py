"""Levene's test of equal variances, as in the R package car."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from rlike.after.hypotheses.nested import nested_test
from rlike.dispatch import method
from rlike.engine.rows.in_memory import formula_frame
from rlike.errors import ArgumentError, DataError, choose, listing
from rlike.fits.fit import Fit
from rlike.generics import tidy
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.terms import as_formula
from rlike.language.values.convert import to_value
from rlike.language.values.kinds import Factor, Value
from rlike.language.values.row_labels import in_order_of
from rlike.numerics import statistics
from rlike.results.tables import AnovaTable
from rlike.stats.describe.data_frames import data_frame
from rlike.stats.describe.inputs import check_same_length, vector
from rlike.stats.htests.observations import by_groups, finite, is_formula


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
    samples = by_groups({"": finite(values, "y"), **factors}, "y").values
    sizes = np.array([len(sample) for sample in samples])
    df = [len(sizes) - 1, sizes.sum() - len(sizes)]
    if min(df) < 1:
        raise DataError("leveneTest() needs two groups or more, and one with several values.")
    function = _centre_function(center, arguments)
    distances = [np.abs(sample - float(function(sample))) for sample in samples]
    means = np.array([one.sum() for one in distances]) / sizes
    within = sum(np.square(one - mean).sum() for one, mean in zip(distances, means, strict=True))
    between = sizes @ np.square(means - means @ sizes / sizes.sum())
    statistic, p_value = nested_test([between, 0], [df[0], 0], within / df[1], df[1])
    label = "median" if center is None else getattr(center, "__name__", f'"{center}"')
    further = ", ".join(caller.label(name, value) for name, value in arguments.items())
    label += f": {further}" if further else ""
    title = f"Levene's Test for Homogeneity of Variance (center = {label})"
    columns = {"Df": df, "F value": statistic, "Pr(>F)": p_value}
    return LeveneTable.of([title], ["group", ""], columns)


def _variables(
    y: Any, group: Any, data: Any, caller: Caller
) -> tuple[np.ndarray, dict[str, Value]]:
    if is_formula(y) and (group is None or data is None):
        frame = formula_frame(as_formula(y), data if group is None else group, None, caller.scope)
    elif isinstance(y, Fit) and group is None and data is None:
        frame = y.source.in_memory("leveneTest()").frame
    elif group is None or data is not None:
        raise ArgumentError("leveneTest() takes y and group, or a formula and data, or a fit.")
    else:
        values, groups = vector(y, "y"), to_value(in_order_of(y, group), "group")
        check_same_length({"y": len(values), "group": len(groups)})
        return values, {"group": groups}
    terms = frame.terms
    factors = {label: frame.value(label) for label in terms.predictors}
    if numeric := [label for label, one in factors.items() if not isinstance(one, Factor)]:
        raise ArgumentError(
            f"leveneTest() compares groups, but {listing(numeric)} is numeric. For numbered "
            f"groups, write factor({numeric[0]})."
        )
    if not (terms.response and factors and len(terms.terms[-1]) == len(factors)):
        raise ArgumentError(f"leveneTest() needs crossed factors, as in y ~ a * b, not {terms}.")
    if len(responses := frame.responses()) > 1:
        raise ArgumentError("leveneTest() takes one response.")
    return responses[0], factors


def _centre_function(center: Any, arguments: dict[str, Any]) -> Callable[[np.ndarray], Any]:
    if callable(center):
        return partial(center, **arguments)
    is_mean = choose("center", center or "median", ("median", "mean")) == "mean"
    if unused := arguments.keys() - ({"trim"} if is_mean else set()):
        raise ArgumentError(f"leveneTest() has no use for {listing(unused)} with this center.")
    trim = arguments.get("trim", 0 if is_mean else 0.5)
    if not (isinstance(trim, int | float) and trim >= 0):
        raise ArgumentError(f"trim must be a share from 0 to 0.5, not {trim!r}.")
    return partial(statistics.mean, trim=trim)


@method(tidy, LeveneTable)
def _tidy(table: LeveneTable) -> pd.DataFrame:
    (df, statistic, p_value), (df_residual, *_) = table.to_numpy()
    return data_frame(
        {"statistic": statistic, "p.value": p_value, "df": int(df), "df.residual": int(df_residual)}
    )
