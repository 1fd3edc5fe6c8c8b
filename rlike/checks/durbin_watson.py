"""The Durbin-Watson test."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import scipy

from rlike.after.robust.row_codes import row_order
from rlike.checks.tested_rows import tested_rows
from rlike.engine.design.matrix import DesignMatrix, Rows, spans
from rlike.engine.least_squares.solve import Solution
from rlike.errors import ArgumentError
from rlike.fits.capabilities import WorkingFit
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.terms import Formula
from rlike.numerics.threads import parallel_map
from rlike.results.hypothesis import HypothesisTest
from rlike.stats.htests import observations

_CLAIMS = {"greater": "greater than", "less": "less than", "two.sided": "not"}
_MOST_EXACT_ROWS = 5000  # The exact test needs an n by n matrix, which is then 200 MB.
# The saddle point is sought at these shares of the way from 0 to the pole.
_TRIAL_SHARES = np.linspace(0.002, 0.998, 100)
_ROWS_AT_ONCE = 50_000  # So that memory does not grow with the rows.


def dwtest(
    formula: WorkingFit | str | Formula,
    order_by: Any = None,
    alternative: str = "greater",
    *,
    exact: bool | None = None,
    data: Any = None,
) -> HypothesisTest:
    """Test the residuals for autocorrelation, in the order of the rows or of `order_by`.

    `order_by` is a formula such as "~ year", or a column.
    The p-value is exact below 100 rows, or if `exact`; otherwise it is a normal approximation.

    >>> dwtest(lm("dist ~ speed", data=cars)).p_value
    [1] 0.09521709
    """
    caller = Caller(dwtest)
    rows, name = tested_rows(formula, data, caller, "dwtest")
    alternative, size = observations.side(alternative), len(rows.matrix)
    if rows.roots is not None and (rows.roots != 1).any():
        raise ArgumentError("dwtest() does not apply to a weighted fit.")
    if rows.fit.df_residual < 2:
        raise ArgumentError("dwtest() needs residuals with two degrees of freedom or more.")
    if exact and size > _MOST_EXACT_ROWS:
        raise ArgumentError(
            f"exact=True takes at most {_MOST_EXACT_ROWS:,} rows; beyond that it changes nothing."
        )
    matrix, residuals = rows.matrix, rows.residuals
    if order_by is not None:
        order = row_order(rows.fit.source, order_by, caller.scope, data)
        frame = replace(matrix.frame, selected=np.asarray(matrix.positions(order)), complete=None)
        matrix, residuals = DesignMatrix(matrix.design, frame), residuals[order]
    steps = (np.diff(residuals[run.start : run.stop + 1]) for run in spans(size, _ROWS_AT_ONCE))
    statistic = float(sum(map(_squared_length, steps)) / _squared_length(residuals))
    tails = _exact_tails if (size < 100 if exact is None else exact) else _normal_tails
    low, high = tails(rows.fit, matrix, statistic)
    # Positive autocorrelation makes the statistic small.
    p_value = observations.tail(alternative, below=high, above=low)
    claim = f"true autocorrelation is {_CLAIMS[alternative]} 0"
    return HypothesisTest("Durbin-Watson test", name, {"DW": statistic}, p_value, alternative=claim)


def _squared_length(values: np.ndarray) -> Any:
    return np.einsum("i,i", values, values)


def _normal_tails(fit: WorkingFit, matrix: DesignMatrix, statistic: float) -> Any:
    """Normal tails, from the statistic's exact mean and variance (Durbin and Watson, 1971)."""
    size, df = len(matrix), fit.df_residual
    products, second_squares = (_sparse_sums if fit.design.absorbed else _dense_sums)(
        fit.solution, matrix
    )
    first = 2 * (size - 1) - np.trace(products)
    second = 2 * (3 * size - 4) - 2 * second_squares + np.square(products).sum()
    z = (statistic - first / df) / math.sqrt(2 * (second - first**2 / df) / (df * (df + 2)))
    return scipy.special.ndtr([z, -z])


def _with_neighbours(span: slice, size: int) -> Rows:
    """One row more on each side. At the ends of the data, a repeat makes the difference zero."""
    start, stop = span.start - 1, span.stop + 1
    is_inside = start >= 0 and stop <= size
    return slice(start, stop) if is_inside else np.arange(start, stop).clip(0, size - 1)


def _dense_sums(solution: Solution, matrix: DesignMatrix) -> tuple[np.ndarray, float]:
    """The cross-products of Q's first differences; the sum of its squared second differences."""

    def sums(span: slice) -> tuple[np.ndarray, float]:
        basis = solution.whiten(matrix.block(_with_neighbours(span, len(matrix))))
        steps = np.diff(basis)
        return steps[:, 1:] @ steps[:, 1:].T, np.einsum("ij,ij", steps[:, 1:], steps[:, :-1])

    products, lagged = np.zeros_like(solution.inverse), 0.0
    for own_products, own_lagged in parallel_map(sums, matrix.runs()):
        products += own_products
        lagged += own_lagged
    # A second difference is b - a for neighbouring steps, and (b - a)^2 = a^2 + b^2 - 2ab.
    return products, 2 * (np.trace(products) - lagged)


def _sparse_sums(solution: Solution, matrix: DesignMatrix) -> tuple[np.ndarray, float]:
    """As `_dense_sums`, but X is differenced while it is sparse, and only then whitened."""
    size, inverse = len(matrix), solution.with_aliased(solution.inverse)
    products, second_squares = np.zeros((len(inverse),) * 2), 0.0
    for span in spans(size, _ROWS_AT_ONCE):
        rows = matrix.sparse_block(_with_neighbours(span, size)).T
        steps = rows[1:] - rows[:-1]
        products += (steps[1:].T @ steps[1:]).toarray()
        second_squares += solution.unit_variances((steps[1:] - steps[:-1]).T).sum()
    return inverse.T @ products @ inverse, second_squares


def _exact_tails(fit: WorkingFit, matrix: DesignMatrix, statistic: float) -> tuple[float, float]:
    kept = matrix.whole()[:, fit.solution.kept]
    residual_space = np.linalg.qr(kept, mode="complete")[0][:, fit.rank :]
    steps = residual_space[1:] - residual_space[:-1]
    weights = np.linalg.eigvalsh(steps.T @ steps) - statistic
    smaller = _chance_negative(weights if weights.sum() > 0 else -weights)
    return (smaller, 1 - smaller) if weights.sum() > 0 else (1 - smaller, smaller)


def _chance_negative(weights: np.ndarray) -> float:
    """The chance that a weighted sum of independent squared normals is negative.

    It inverts the Laplace transform along the line through the saddle point, where nothing
    cancels, so that even tiny p-values get all their digits.
    """
    if weights.min() >= 0:
        return 0.0

    pole = -0.5 / weights.min()
    trials = pole * _TRIAL_SHARES
    logs = np.log(1 + 2 * np.outer(trials, weights)).sum(axis=1) / 2 + np.log(trials)
    saddle = trials[logs.argmax()]
    # Each factor of the transform, over its value at the saddle, is 1 + i slope.
    rates = np.append(2 * weights / (1 + 2 * saddle * weights), [1 / saddle] * 2)
    scale = min(saddle, pole - saddle)
    step = min(0.05, 0.5 / (scale * np.linalg.norm(rates)))  # Several steps across the peak.
    # Beyond the peak, the integrand falls by exp(-len(weights) / 2) per unit: here by exp(-40).
    places = np.arange(step / 2, 6 + 80 / len(weights), step)
    slopes = np.outer(scale * np.sinh(places), rates)
    sizes = np.exp(-logs.max() - np.log(1 + slopes * slopes).sum(axis=1) / 4)
    values = sizes * np.cos(np.arctan(slopes).sum(axis=1) / 2)
    return float(np.clip(step * scale / math.pi * (values @ np.cosh(places)), 0, 1))
