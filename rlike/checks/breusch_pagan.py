"""The Breusch-Pagan test."""

from typing import Any

import numpy as np

from rlike.checks.tested_rows import tested_rows
from rlike.data.user_table import UserTable
from rlike.design.request import Request
from rlike.distributions.tails import chi_squared_upper
from rlike.errors import ArgumentError
from rlike.fits.capabilities import WorkingFit
from rlike.formulas.caller import Caller
from rlike.formulas.memory import Moments
from rlike.formulas.namespace import Captured
from rlike.formulas.terms import Formula, as_formula
from rlike.inference.working_rows import WorkingRows
from rlike.linalg.solve import Solution, solve
from rlike.linalg.triangle import merge, triangle
from rlike.results.hypothesis import HypothesisTest
from rlike.rows.in_memory import MemoryRows


def bptest(
    formula: WorkingFit | str | Formula,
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
    rows: WorkingRows, target: np.ndarray, varformula: Any, data: Any, caller: Caller
) -> Solution:
    """An unweighted regression with an intercept, on the rows of the fit."""
    matrix, source = rows.matrix, rows.fit.source
    if varformula is not None:
        request = Request(Formula(None, as_formula(varformula).right))
        if data is None:
            other = source.reopened(request, caller.scope)
        else:
            other = MemoryRows(request, UserTable(data), caller.scope, Captured())
        matrix = other.in_memory("bptest()").on_rows_of(rows.frame)

    def piece(block: np.ndarray, span: slice) -> np.ndarray:
        columns = np.vstack([np.ones(block.shape[1]), block, target[span]])
        counted = rows.counted if isinstance(rows.counted, slice) else rows.counted[span]
        return triangle(columns[:, counted].T)

    return solve(merge(matrix.map_blocks(piece)), matrix.design.width + 1)
