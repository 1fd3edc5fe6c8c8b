"""Tests of normality and of constant variance."""

from typing import Any

import numpy as np
import scipy

from rlike.data.columns import Columns, is_table
from rlike.data.convert import to_value
from rlike.describe.inputs import in_order_of, vector
from rlike.design.request import Request
from rlike.design.sample import Sample
from rlike.errors import ArgumentError, DataError, listing
from rlike.formulas.memory import Moments
from rlike.formulas.namespace import Captured
from rlike.formulas.terms import Formula, as_formula
from rlike.inference import samples
from rlike.inference.leverage import FitRows
from rlike.linalg.solve import Solution, solve
from rlike.linalg.triangle import merge, triangle
from rlike.models.caller import Caller
from rlike.models.distributions import chi_squared_upper
from rlike.models.fit import LinearModel
from rlike.models.lm import lm
from rlike.results.hypothesis import HypothesisTest


def shapiro_test(x: Any) -> HypothesisTest:
    """The Shapiro-Wilk test of normality, for 3 to 5,000 values.

    >>> shapiro_test(cars["dist"]).p_value
    [1] 0.03909968
    """
    name, values = Caller(shapiro_test).label("x", x), samples.present(x, "x")
    if not 3 <= len(values) <= 5000:
        raise DataError(
            f"The test takes 3 to 5,000 values, but {name} has {len(values):,}. Try qqnorm()."
        )
    if not (spread := np.ptp(values)):
        raise DataError(f"The values of {name} are constant, so they cannot be tested.")
    statistic, p_value = scipy.stats.shapiro(values / spread)
    return HypothesisTest("Shapiro-Wilk normality test", name, {"W": float(statistic)}, p_value)


def bartlett_test(x: Any, g: Any = None, *, data: Any = None, subset: Any = None) -> HypothesisTest:
    """Bartlett's test that groups have one variance: of "y ~ group", of `x` by `g`, or of a list.

    >>> bartlett_test("weight ~ group", data=PlantGrowth).p_value
    [1] 0.2370968
    """
    caller = Caller(bartlett_test)
    if samples.is_formula(x):
        groups, name = samples.response_by_group(x, g if is_table(g) else data, subset, caller)
    elif g is None:
        listed = x.items() if hasattr(x, "items") else enumerate(x)
        groups, name = (
            {str(key): samples.present(one, "x") for key, one in listed},
            caller.label("x", x),
        )
    else:
        groups = samples.grouped(
            samples.finite(vector(x, "x"), "x"), to_value(in_order_of(x, g), "g")
        )
        name = f"{caller.label('x', x)} and {caller.label('g', g)}"
    if len(groups) < 2 or (small := [level for level, one in groups.items() if len(one) < 2]):
        cause = (
            "there is only one group" if len(groups) < 2 else f"{listing(small)} has only one value"
        )
        raise DataError(f"The variances of {name} cannot be compared: {cause}.")
    with np.errstate(all="ignore"):
        statistic, p_value = scipy.stats.bartlett(*groups.values())
    title = "Bartlett test of homogeneity of variances"
    return HypothesisTest(
        title, name, {"Bartlett's K-squared": float(statistic)}, p_value, {"df": len(groups) - 1}
    )


def tested_rows(model: Any, data: Any, caller: Caller, function: str) -> tuple[FitRows, str]:
    """The rows of a fit, or of a formula that is fitted now, and the name to print for it."""
    if not samples.is_formula(model):
        return FitRows(model, function), caller.label("formula", model)
    return FitRows(lm(model, data, env=caller.scope), function), " ".join(
        str(as_formula(model)).split()
    )


def bptest(
    formula: LinearModel | str | Formula,
    varformula: str | Formula | None = None,
    studentize: bool = True,
    data: Any = None,
) -> HypothesisTest:
    """The Breusch-Pagan test that the variance does not depend on the predictors.

    `varformula` gives other variables for it to depend on. `studentize` is Koenker's version,
    which does not assume normal errors. A weighted fit is tested on its weighted residuals.

    >>> bptest(lm("dist ~ speed", data=cars)).p_value
    [1] 0.07297155
    """
    caller = Caller(bptest)
    rows, name = tested_rows(formula, data, caller, "bptest")
    squares = rows.residuals**2
    moments = Moments.of(squares[rows.counted])
    if varformula is None and rows.roots is None and rows.fit.design.intercept:
        squares -= moments.mean
        effects, rank = (
            sum(rows.map_basis(lambda basis, span: basis @ squares[span])),
            rows.fit.rank,
        )
    else:
        solution = _variance_regression(rows, squares - moments.mean, varformula, data, caller)
        effects, rank = solution.effects[:, 0], solution.rank
    if rank < 2 or not rows.fit.df_residual:
        raise ArgumentError(
            "bptest() needs residuals, and a predictor for their variance to depend on."
        )
    scale = moments.squares / moments.size if studentize else 2 * moments.mean**2
    statistic = float(np.sum(np.square(effects)) / scale)
    title = "studentized " * studentize + "Breusch-Pagan test"
    return HypothesisTest(
        title, name, {"BP": statistic}, chi_squared_upper(statistic, rank - 1), {"df": rank - 1}
    )


def _variance_regression(
    rows: FitRows, target: np.ndarray, varformula: Any, data: Any, caller: Caller
) -> Solution:
    """An unweighted regression with an intercept, on the rows of the fit."""
    matrix, sample = rows.matrix, rows.fit.sample
    if varformula is not None:
        request = Request(Formula(None, as_formula(varformula).right))
        if data is None:
            other = sample.same_data(request, caller.scope)
        else:
            other = Sample(request, Columns(data), caller.scope, Captured())
        matrix = other.matrix("bptest()").on_rows_of(rows.frame)

    def piece(block: np.ndarray, span: slice) -> np.ndarray:
        columns = np.vstack([np.ones(block.shape[1]), block, target[span]])
        counted = rows.counted if isinstance(rows.counted, slice) else rows.counted[span]
        return triangle(columns[:, counted].T)

    return solve(merge(matrix.map_blocks(piece)), matrix.design.width + 1)
