"""The auxiliary regressions of the checks."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from rlike.data.user_table import UserTable
from rlike.design.matrix import DesignMatrix
from rlike.design.request import Request
from rlike.design.triangle_choice import triangle_of
from rlike.errors import ArgumentError
from rlike.formulas.namespace import Captured
from rlike.formulas.terms import Formula, as_formula
from rlike.inference.working_rows import WorkingRows
from rlike.linalg.solve import solve
from rlike.linalg.triangle import triangle
from rlike.rows.in_memory import MemoryRows


class Addition(NamedTuple):
    """What some columns add to X in explaining a target."""

    df: int
    explained: float
    df_residual: int
    rss: float


def added_columns(
    matrix: DesignMatrix, columns: np.ndarray, weights: np.ndarray | None, function: str
) -> Addition:
    """`columns[-1]` is the target. As further responses, the others take the fit's quick path."""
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


def variance_regression(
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
        matrix = other.in_memory("A variance formula").on_rows_of(rows.frame)
    counted = None if isinstance(rows.counted, slice) else np.asarray(rows.counted, dtype=float)
    responses = (
        target[None] if matrix.design.intercept else np.array([np.ones_like(target), target])
    )
    solution = triangle_of(lambda _: (responses, counted), matrix).solve()
    last = solution.of_response(len(responses) - 1) if len(responses) > 1 else solution
    explained = float(last.sums_of_squares([0])[1][0])
    if matrix.design.intercept:
        return solution.rank - 1, explained
    constant = solve(triangle(solution.leftover), 1, norms=np.sqrt([rows.fit.nobs]))
    return solution.rank + constant.rank - 1, explained + float(np.square(constant.effects).sum())
