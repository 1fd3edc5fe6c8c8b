"""The covariance when errors are correlated in time (Newey and West 1987, 1994)."""

import math
from typing import Any

import numpy as np

from rlike.after.robust.row_codes import row_order
from rlike.after.robust.scores import (
    Robust,
    RowScores,
    counted_rows,
    covered_columns,
    per_residual_df,
)
from rlike.engine.design.design import INTERCEPT
from rlike.errors import ArgumentError
from rlike.language.evaluation.caller import Caller
from rlike.language.values.user_table import UserTable
from rlike.numerics.limits import check_cells
from rlike.numerics.threads import serial_blas
from rlike.results.base import Statistic
from rlike.results.tables import Table

_BARTLETT_CONSTANT = 1.1447  # (3/2)^(1/3), to the digits that Newey and West (1994) give.


def NeweyWest(
    x: Robust,
    lag: float | None = None,
    order_by: Any = None,
    prewhite: int | bool = True,
    adjust: bool = False,
    *,
    data: Any = None,
    verbose: bool = False,
    complete: bool = False,
) -> Table:
    """The covariance of the coefficients under autocorrelation and unequal variances.

    `lag` is the last one that counts; by default `bwNeweyWest` chooses it, and `verbose` prints
    it. `order_by` is the time, if the rows are not in its order. `prewhite` is the order of an
    autoregression that is taken out first. `adjust` scales by n / (n - k). `complete` is as in
    `vcovHC`.

    >>> NeweyWest(lm("dist ~ speed", data=cars), lag=2, prewhite=False).round(2)
                (Intercept) speed
    (Intercept)       41.28 -2.98
    speed             -2.98  0.24
    """
    if lag is not None and not 0 <= lag < math.inf:
        raise ArgumentError(f"lag must be zero or more, not {lag!r}.")
    with serial_blas():
        scoring, scores = _ordered_scores(x, complete, order_by, data, Caller(NeweyWest))
        scores, recolouring = _prewhitened(scores, int(prewhite))
        if lag is None:
            lag = math.floor(_bandwidth(x, scoring, scores, prewhite))
        meat = recolouring @ _bartlett_products(scores, lag) @ recolouring.T
    if verbose:
        print(f"\nLag truncation parameter chosen: {lag:g} ")
    return scoring.covariance(x, meat * (per_residual_df(x, counted_rows(x)) if adjust else 1))


def bwNeweyWest(
    x: Robust, order_by: Any = None, *, prewhite: int | bool = 1, data: Any = None
) -> Statistic:
    """The bandwidth for Bartlett's kernel. Rounded down, it is the default lag of `NeweyWest`.

    >>> bwNeweyWest(lm("dist ~ speed", data=cars))
    [1] 3.032204
    """
    with serial_blas():
        scoring, scores = _ordered_scores(x, False, order_by, data, Caller(bwNeweyWest))
        return Statistic(_bandwidth(x, scoring, _prewhitened(scores, int(prewhite))[0], prewhite))


def _ordered_scores(
    fit: Robust, complete: bool, order_by: Any, data: Any, caller: Caller
) -> tuple[RowScores, np.ndarray]:
    """One row for each coefficient, and a column for each time."""
    scoring = RowScores.of(fit, complete, in_q=len(covered_columns(fit, complete)) == fit.rank)
    matrix = fit.source.in_memory("NeweyWest()")
    check_cells(len(matrix), len(scoring.columns), "The table of scores")
    scores = np.empty((len(scoring.columns), len(matrix)))
    list(
        scoring.map(lambda one: np.multiply(one.basis, one.residuals, scores[:, one.rows]), matrix)
    )
    UserTable(data)  # Refuses what is no table, even without order_by.
    rows = None if order_by is None else row_order(fit.source, order_by, caller.scope, data)
    if (counted := scoring.counted(matrix)) is not None:
        rows = np.flatnonzero(counted) if rows is None else rows[counted[rows]]
    return scoring, scores if rows is None else scores.take(rows, axis=1)


def _prewhitened(scores: np.ndarray, order: int) -> tuple[np.ndarray, np.ndarray]:
    """The residuals of a vector autoregression, and the matrix that undoes it in the long run."""
    rank, size = scores.shape
    if not order:
        return scores, np.eye(rank)
    if order < 0 or size - order <= order * rank:
        raise ArgumentError(
            f"prewhite={order} needs an order of 0 or more that {size} rows can estimate "
            f"for {rank} coefficients. Try prewhite=False."
        )
    lags = [scores[:, order - lag : size - lag] for lag in range(1, order + 1)]
    past, present = lags[0] if order == 1 else np.vstack(lags), scores[:, order:]
    # A row of leverage 1 has no score, so the past may have less than full rank. Its
    # cross-products hold rounding of up to about 1e-12 of the largest.
    slopes = np.linalg.lstsq(past @ past.T, past @ present.T, rcond=1e-12)[0].T
    total = slopes.reshape(rank, order, rank).sum(axis=1)
    predicted = slopes @ past
    return np.subtract(present, predicted, predicted), np.linalg.inv(np.eye(rank) - total)


def _bandwidth(fit: Robust, scoring: RowScores, scores: np.ndarray, prewhite: int) -> float:
    """The bandwidth, from the autocovariances of the summed scores without the intercept's."""
    weights = np.ones(len(scores))
    weights[: int(fit.names[:1] == [INTERCEPT] and len(scores) > 1)] = 0
    series, size = scoring.in_own_basis(weights) @ scores, scores.shape[1]
    # The number of lags is that of Newey and West (1994), for Bartlett's kernel.
    last = min(int((3 if prewhite else 4) * (counted_rows(fit) / 100) ** (2 / 9)), size - 1)
    products = np.array([series[: size - lag] @ series[lag:] for lag in range(last + 1)])
    spectrum, moment = 2 * products.sum() - products[0], 2 * products @ np.arange(last + 1)
    ratio = moment / spectrum if spectrum else 0.0
    return float(_BARTLETT_CONSTANT * (ratio**2 * counted_rows(fit)) ** (1 / 3))


def _bartlett_products(scores: np.ndarray, lag: float) -> np.ndarray:
    """The products of the scores at each distance d, times 1 - d / (lag + 1), all summed."""
    size, whole = scores.shape[1], math.floor(lag)
    running = np.zeros((len(scores), size + 1))
    np.cumsum(scores, axis=1, out=running[:, 1:])

    def windows(width: int) -> np.ndarray:
        """Two times that are d apart share width - d windows, so no lag is visited alone."""
        inner = min(width, size)
        sums = [running[:, :inner], running[:, inner:] - running[:, : size + 1 - inner]]
        sums.append(running[:, -1:] - running[:, size + 1 - inner :])
        beyond = (width - inner) * np.outer(running[:, -1], running[:, -1])
        return np.asarray(sum((one @ one.T for one in sums), beyond))

    products = windows(whole + 1)
    if fraction := lag - whole:
        products += fraction * (windows(whole + 2) - products)
    return products / (lag + 1)
