"""Winning back the digits that an ill-conditioned fit loses."""

from functools import partial

import numpy as np

from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.least_squares.solve import Solution
from rlike.engine.rows.source import RowSource
from rlike.numerics import precise

_STEPS = 3  # Each step wins back about as many digits as the fit had right.


def estimates(source: RowSource, solution: Solution) -> np.ndarray:
    """The coefficients, with 0 for the aliased ones."""
    if source.recipe.design.absorbed:
        return solution.estimates  # A step would need the factor's dummies.
    kept = solution.divide(solution.effects[:, 0])
    size = source.census.rows * solution.rank
    # A step costs several fits, so larger data must have lost more digits to get one.
    if size and _error_growth(source, solution, kept) > min(max(300, size**1.5), 1e9):
        for _ in range(_STEPS):
            parts = source.collect(partial(_gradient, solution.with_aliased(kept)))
            gradient = precise.total(*np.array(parts).swapaxes(0, 1))[0][solution.kept]
            step = solution.divide(solution.divide(gradient, transposed=True))
            if not np.isfinite(step).all():
                break
            kept = kept + step
            if (np.abs(step) <= 1e-13 * np.abs(kept)).all():
                break
    return solution.with_aliased(kept)


@np.errstate(all="ignore")
def _error_growth(source: RowSource, solution: Solution, kept: np.ndarray) -> float:
    """A first-order bound on the worst coefficient's error, in units of one rounding error."""
    norms, errors = solution.norms[solution.kept], solution.unit_errors
    sizes, misfit = np.abs(kept), float(solution.rss[0]) ** 0.5
    condition = (norms * errors).max()
    if not condition <= 1e14:
        return 0.0  # Refinement would not converge.
    # A coefficient far smaller than its standard error is judged against that error instead.
    least = max((sizes / errors).min(), misfit / source.census.observations**0.5, 1e-300)
    return float((sizes @ norms + condition * misfit) / least)


def _gradient(coefficients: np.ndarray, matrix: DesignMatrix) -> np.ndarray:
    """X'W(y - X b), in twice double precision."""
    target, weights = matrix.targets[0], matrix.frame.weights

    def of_block(columns: np.ndarray, rows: slice) -> np.ndarray:
        if not columns.size:
            return np.zeros((2, len(columns)))
        with np.errstate(all="ignore"):
            residuals = precise.residual(columns, target[rows], coefficients)
            return precise.gradient(columns, residuals, None if weights is None else weights[rows])

    return precise.total(*np.array(list(matrix.map_blocks(of_block))).swapaxes(0, 1))
