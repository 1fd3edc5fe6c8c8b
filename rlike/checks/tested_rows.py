"""The rows that a check of least-squares residuals looks at, and what more columns add there."""

from typing import Any, NamedTuple

import numpy as np

from rlike.after.hypotheses.nested import nested_test
from rlike.after.influence.working_rows import WorkingRows
from rlike.dispatch import require
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.design.reduction import triangle_of
from rlike.engine.least_squares.solve import solve
from rlike.engine.least_squares.triangle import triangle
from rlike.errors import ArgumentError
from rlike.fits.capabilities import NormalErrors
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.terms import as_formula
from rlike.language.values.user_table import UserTable
from rlike.models.lm.fit import lm
from rlike.stats.htests.observations import is_formula


def tested_rows(model: Any, data: Any, caller: Caller, function: str) -> tuple[WorkingRows, str]:
    """The rows of a fit, or of a formula that is fitted now, and the name to print for it."""
    if is_formula(model):
        name, model = " ".join(str(as_formula(model)).split()), lm(model, data, env=caller.scope)
    else:
        name = caller.label("formula", model)
        UserTable(data)  # R's users pass the fit's data again; anything else is a mistake.
    return least_squares_rows(model, function), name


def least_squares_rows(model: Any, function: str) -> WorkingRows:
    rows = WorkingRows(require(model, NormalErrors, function), function)
    if not (rows.fit.deviance and rows.residuals.any()):
        raise ArgumentError(f"{function}() needs residuals, but the fit is exact.")
    return rows


class Addition(NamedTuple):
    """What some columns add to X in explaining a target."""

    df: int
    explained: float
    df_residual: int
    rss: float

    def f_test(self, explained: float, variance: float) -> tuple[float, float, dict[str, Any]]:
        """The statistic, its p-value and its degrees of freedom."""
        (statistic,), (p_value,) = nested_test([explained], [self.df], variance, self.df_residual)
        return float(statistic), p_value, {"df1": self.df, "df2": self.df_residual}


def added_columns(
    matrix: DesignMatrix, columns: np.ndarray, weights: np.ndarray | None, function: str
) -> Addition:
    """`columns[-1]` is the target. The others are fitted as responses, so X stays as it is."""
    solution = triangle_of(lambda _: (columns, weights), matrix).solve()
    added = columns[:-1]
    norms = np.sqrt(np.einsum("ij,ij->i", added, added if weights is None else added * weights))
    beyond = solve(triangle(solution.leftover), len(added), norms=norms)
    size = len(matrix) if weights is None else int(np.count_nonzero(weights))
    df_residual = size - solution.rank - beyond.rank
    if not beyond.rank or df_residual < 1 or not beyond.rss[0]:
        raise ArgumentError(
            f"{function}() needs residuals, and columns to add that the model does not span."
        )
    explained = float(np.square(beyond.effects).sum())
    return Addition(beyond.rank, explained, df_residual, float(beyond.rss[0]))
