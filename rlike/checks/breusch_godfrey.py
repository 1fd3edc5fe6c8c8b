"""The Breusch-Godfrey test."""

from typing import Any

import numpy as np

from rlike.after.robust.row_codes import row_order
from rlike.checks.tested_rows import added_columns, tested_rows
from rlike.errors import ArgumentError, choose
from rlike.fits.capabilities import WorkingFit
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.terms import Formula
from rlike.numerics.limits import check_cells
from rlike.results.hypothesis import HypothesisTest
from rlike.stats.distributions.tails import chi_squared_upper


def bgtest(
    formula: WorkingFit | str | Formula,
    order: int = 1,
    order_by: Any = None,
    type: str = "Chisq",
    data: Any = None,
    fill: float | None = 0,
) -> HypothesisTest:
    """Test the residuals for autocorrelation at the lags up to `order`.

    `order_by` is the time, if the rows are not in its order. `type` is "Chisq" or "F". `fill`
    stands in for the residuals before the first; with None, the rows that need it are left out.

    >>> bgtest(lm("dist ~ speed", data=cars), order=2).p_value
    [1] 0.2485065
    """
    caller = Caller(bgtest)
    rows, name = tested_rows(formula, data, caller, "bgtest")
    kind, size = choose("type", type, ("Chisq", "F")), len(rows.matrix)
    if not 0 < order < rows.fit.df_residual or not np.isfinite(fill or 0):
        raise ArgumentError(
            f"bgtest() needs a finite fill, and an order from 1 to below the "
            f"{rows.fit.df_residual} residual degrees of freedom, not {order}."
        )
    check_cells(size, order, "The table of lagged residuals")
    times: Any = slice(None)
    if order_by is not None:
        times = row_order(rows.fit.source, order_by, caller.scope, data)
    if rows.roots is not None:
        times = np.arange(size)[times][rows.roots[times] > 0]
    series = np.concatenate([np.full(order, fill or 0.0), rows.residuals[times]])
    columns = np.zeros((order + 1, size))
    columns[:, times] = np.lib.stride_tricks.sliding_window_view(series, len(series) - order)
    weights = rows.frame.weights
    if rows.roots is not None:
        columns[:, times] /= rows.roots[times]
    if fill is None:
        weights = np.ones(size) if weights is None else weights.copy()
        weights[np.arange(size)[times][:order]] = 0
    added = added_columns(rows.matrix, columns, weights, "bgtest")
    used = series[order if fill is not None else 2 * order :]
    # With all rows, the residuals are orthogonal to X, and a difference would lose digits.
    explained = added.explained if fill is not None else used @ used - added.rss
    if kind == "F":
        statistic, p_value, df = added.f_test(explained, added.rss / added.df_residual)
    else:
        statistic, df = len(used) * explained / (used @ used), {"df": added.df}
        p_value = chi_squared_upper(statistic, added.df)
    title = f"Breusch-Godfrey test for serial correlation of order up to {order}"
    return HypothesisTest(title, name, {"LM test": float(statistic)}, p_value, df)
