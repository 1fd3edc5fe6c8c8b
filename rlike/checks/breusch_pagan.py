"""The Breusch-Pagan test, and its version for the fitted values."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlike.after.influence.working_rows import WorkingRows
from rlike.after.robust.row_codes import on_fitted_rows
from rlike.checks.tested_rows import least_squares_rows, tested_rows
from rlike.engine.design.reduction import triangle_of
from rlike.engine.design.request import Request
from rlike.engine.least_squares.solve import solve
from rlike.engine.least_squares.triangle import triangle
from rlike.engine.rows.in_memory import MemoryRows
from rlike.errors import ArgumentError
from rlike.fits.by_row import linear_predictor
from rlike.fits.capabilities import WorkingFit
from rlike.language.evaluation.caller import Caller
from rlike.language.evaluation.namespace import Captured
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.terms import Formula, as_formula
from rlike.language.values.user_table import UserTable
from rlike.printing.numbers import format_number, format_p_values
from rlike.results.base import Record, Statistic
from rlike.results.hypothesis import HypothesisTest
from rlike.settings import settings
from rlike.stats.distributions.tails import chi_squared_upper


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
    squares = _centred_squares(rows)
    if varformula is None and rows.roots is None and rows.fit.design.intercept:
        # The regressors are the fit's own, so its solution saves a second QR.
        products = sum(rows.matrix.map_compact(lambda block, span: block @ squares[span]))
        df = rows.fit.rank - 1
        explained = rows.fit.solution.unit_variances(np.reshape(products, (-1, 1)))[0]
    else:
        df, explained = _variance_regression(rows, squares, varformula, data, caller.scope)
    _check_testable(df, "bptest")
    counted = squares[rows.counted]
    variance = np.einsum("i,i", counted, counted) / len(counted) if studentize else 2
    statistic = float(explained / variance)
    title = "studentized " * studentize + "Breusch-Pagan test"
    return HypothesisTest(
        title, name, {"BP": statistic}, chi_squared_upper(statistic, df), {"df": df}
    )


def _centred_squares(rows: WorkingRows) -> np.ndarray:
    """The squared residuals divided by their mean, minus 1. The result has no units."""
    squares = np.square(rows.residuals)
    squares /= squares[rows.counted].mean()
    return np.subtract(squares, 1, out=squares)


def _variance_regression(
    rows: WorkingRows, target: np.ndarray, formula: Any, data: Any, scope: Mapping[str, Any]
) -> tuple[int, float]:
    """The degrees of freedom and the sum of squares that some terms explain of a centred target.

    The terms are the fit's, or else `formula`'s. There is an intercept, and there are no weights.
    """
    matrix = rows.matrix
    if formula is not None:
        request = Request(Formula(None, as_formula(formula).right))
        if data is None:
            other = rows.fit.source.reopened(request, scope)
        else:
            other = MemoryRows(request, UserTable(data), scope, Captured())
        matrix = other.in_memory("A variance formula")
        index, places = matrix.frame.index, np.arange(len(matrix.frame.index))
        labels = index if matrix.frame.has_labels else None
        matrix = matrix.on_rows(on_fitted_rows(places, labels, "data", rows.frame))
    counted = None if isinstance(rows.counted, slice) else np.asarray(rows.counted, dtype=float)
    intercept = matrix.design.intercept
    responses = target[None] if intercept else np.array([np.ones_like(target), target])
    solution = triangle_of(lambda _: (responses, counted), matrix).solve()
    last = solution if intercept else solution.of_response(1)
    explained = float(last.sums_of_squares([0])[1][0])
    if intercept:
        return solution.rank - 1, explained
    constant = solve(triangle(solution.leftover), 1, norms=np.sqrt([rows.fit.nobs]))
    return solution.rank + constant.rank - 1, explained + float(np.square(constant.effects).sum())


def _check_testable(df: int, function: str) -> None:
    if df < 1:
        raise ArgumentError(f"{function}() needs a predictor for the variance to depend on.")


@dataclass(frozen=True, repr=False, eq=False)
class VarianceScoreTest(Record):
    """The result of `ncvTest`."""

    formula: Formula
    ChiSquare: Statistic
    Df: int
    p: Statistic
    test: str = "Non-constant Variance Score Test"

    def _lines(self) -> list[str]:
        (p_value,) = format_p_values([self.p], max(1, settings.digits - 2))
        return [
            f"{self.test} ",
            f"Variance formula: ~ {deparse(self.formula.right)} ",
            f"Chisquare = {format_number(self.ChiSquare)}, Df = {self.Df}, p = {p_value}",
        ]


def ncvTest(
    model: WorkingFit, var_formula: str | Formula | None = None, *, data: Any = None
) -> VarianceScoreTest:
    """Cook and Weisberg's score test that the variance does not change with the fitted values.

    `var_formula` gives other variables for it to change with, from `data` or the fit's data.

    >>> ncvTest(lm("dist ~ speed", data=cars)).p
    [1] 0.03104933
    """
    rows = least_squares_rows(model, "ncvTest")
    squares = _centred_squares(rows)
    if var_formula is not None:
        formula = Formula(None, as_formula(var_formula).right)
        df, explained = _variance_regression(rows, squares, formula, data, Caller(ncvTest).scope)
    elif data is not None:
        raise ArgumentError("ncvTest() has no use for data without var_formula.")
    else:
        formula = as_formula("~ fitted.values")
        fitted = linear_predictor(model.estimates, rows.matrix)[rows.counted]
        level, fitted = fitted.mean(), fitted - fitted.mean()
        df = int(np.abs(fitted).max() > 1e-13 * abs(level))  # Less is rounding.
        explained = np.sum(fitted * squares[rows.counted]) ** 2 / np.sum(fitted**2) if df else 0
    _check_testable(df, "ncvTest")
    statistic = explained / 2
    return VarianceScoreTest(
        formula, Statistic(statistic), df, Statistic(chi_squared_upper(statistic, df))
    )
