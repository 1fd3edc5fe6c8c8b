"""The residuals of a Cox model."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import scipy

from rlike.dispatch import method
from rlike.engine.design.matrix import DesignMatrix
from rlike.errors import ArgumentError, choose
from rlike.fits.extract import residuals
from rlike.models.survival.cox.model import CoxModel, martingale_residuals
from rlike.models.survival.cox.predict import term_predictor
from rlike.models.survival.cox.row_scores import (
    expected_events,
    schoenfeld_residuals,
    score_residuals,
)
from rlike.models.survival.residual_sums import ByRow, residual_table
from rlike.models.survival.risk.risk_sets import RiskRows
from rlike.results.arrays import positions
from rlike.results.tables import Table, Vector, labels

_TYPES = (
    *("martingale", "deviance", "score", "schoenfeld", "dfbeta", "dfbetas", "scaledsch", "partial"),
)


@method(residuals, CoxModel)
def _residuals(
    object: CoxModel, type: str = "martingale", collapse: Any = False, weighted: bool | None = None
) -> Vector:
    fit, kind = object, choose("type", type, _TYPES)
    weighted = kind.startswith("dfbeta") if weighted is None else weighted
    martingale = fit.on_rows(martingale_residuals)
    if kind == "martingale":
        return residual_table(fit, martingale, None, weighted, collapse)
    if kind == "deviance":
        return _deviance(fit, weighted, collapse)
    if not fit.names:
        raise ArgumentError(f"A model with no predictors has no {kind} residuals.")
    if kind in ("partial", "schoenfeld", "scaledsch") and collapse is not False:
        raise ArgumentError(f"collapse= does not apply to {kind} residuals.")
    if kind == "partial":
        if weighted:
            raise ArgumentError("weighted= does not apply to partial residuals.")
        return fit.source.map_rows(partial(term_predictor(fit).plus_residuals, martingale))
    fit.refuse_exact(f"The {kind} residuals")
    if kind in ("schoenfeld", "scaledsch"):
        return _schoenfeld(fit, weighted, is_scaled=kind == "scaledsch")
    scores = fit.on_rows(score_residuals)
    if kind == "score":
        return residual_table(fit, scores, fit.names, weighted, collapse)
    moves = fit.in_full(fit.bread / (np.sqrt(fit.bread.diagonal()) if kind == "dfbetas" else 1))
    columns = positions(len(moves), 1)
    return residual_table(fit, partial(_moved, moves, scores), columns, weighted, collapse)


def _moved(moves: np.ndarray, scores: ByRow, matrix: DesignMatrix) -> np.ndarray:
    return np.asarray(moves @ scores(matrix))


def _deviance(fit: CoxModel, weighted: bool, collapse: Any) -> Any:
    if collapse is False:
        return residual_table(fit, fit.on_rows(_deviance_of_rows), None, weighted, False)
    sums = residual_table(fit, fit.on_rows(_counts), ["events", "expected"], weighted, collapse)
    return Vector(_signed_root(*sums.to_numpy().T), sums.index)


def _counts(coefficients: np.ndarray, hazard: Any, rows: RiskRows) -> np.ndarray:
    return np.array([rows.lifetimes.event, expected_events(coefficients, hazard, rows)])


def _deviance_of_rows(coefficients: np.ndarray, hazard: Any, rows: RiskRows) -> np.ndarray:
    return _signed_root(*_counts(coefficients, hazard, rows))


def _signed_root(events: np.ndarray, expected: np.ndarray) -> np.ndarray:
    deviance = 2 * scipy.special.kl_div(events, expected).clip(0)
    return np.asarray(np.sign(events - expected) * np.sqrt(deviance))


def _schoenfeld(fit: CoxModel, weighted: bool, *, is_scaled: bool) -> Any:
    """A row for each event, under its time."""
    rows = fit.likelihood.in_memory("The Schoenfeld residuals")
    events, values = schoenfeld_residuals(fit.hazard, rows)
    if weighted:
        values = values * rows.observed[events]
    if is_scaled:
        values = len(events) * fit.in_full(fit.bread) @ values + fit.estimates_with_na()[:, None]
    times = time_labels(rows.slots.times[rows.leave[events]])
    return (
        Vector(values[0], times) if len(values) == 1 else Table(values.T, times, labels(fit.names))
    )


def time_labels(times: np.ndarray) -> Any:
    """Whole times are shown without a decimal point."""
    return pd.Index(times.astype(np.int64) if (times == np.rint(times)).all() else times)
