"""Predictions and residuals of a fit from `survreg`."""

from functools import partial
from typing import Any

import numpy as np

from rlike.after.prediction.predict import predict, predictions
from rlike.after.prediction.predictor import Predictor, blank_inestimable
from rlike.dispatch import method
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.least_squares.aliasing import Aliasing
from rlike.errors import ArgumentError, choose
from rlike.fits.extract import residuals
from rlike.models.survival.parametric.likelihood import Lifetime
from rlike.models.survival.parametric.model import ParametricModel
from rlike.models.survival.prediction import Prediction
from rlike.models.survival.residual_sums import residual_table
from rlike.results.arrays import positions
from rlike.results.tables import Vector
from rlike.stats.describe.inputs import vector

_PREDICTIONS = ("response", "link", "lp", "linear", "terms", "quantile", "uquantile")
_RESIDUALS = (
    *(
        "response",
        "deviance",
        "dfbeta",
        "dfbetas",
        "working",
        "ldcase",
        "ldresp",
        "ldshape",
        "matrix",
    ),
)


@method(predict, ParametricModel)
def _predict(
    object: ParametricModel,
    newdata: Any = None,
    type: str = "response",
    se_fit: bool = False,
    terms: str | list[str] | None = None,
    p: Any = None,
) -> Vector:
    fit, kind, model = object, choose("type", type, _PREDICTIONS), object.lifetime
    predictor = Predictor.of(fit, se_fit, "none", 0.95).of_terms(fit, terms, kind == "terms")
    if p is not None and not kind.endswith("quantile"):
        raise ArgumentError('predict() uses p only with type="quantile" or "uquantile".')
    if kind == "terms":
        return predictions(fit, predictor, newdata, None)
    errors = None
    if kind.endswith("quantile"):
        shares = np.asarray(vector([0.1, 0.9] if p is None else p, "p"), dtype=float)
        if not (len(shares) and ((shares >= 0) & (shares <= 1)).all()):
            raise ArgumentError("p must lie between 0 and 1, as 0.5 does for the median.")
        with np.errstate(divide="ignore"):
            errors = model.distribution.quantile(shares)
    covariance, as_time = (
        fit.centred_covariance if se_fit else None,
        kind in ("response", "quantile"),
    )
    point = fit.search.maximum.estimates
    mean = partial(_predicted, model, point, covariance, fit.column_aliasing, errors, as_time)
    further = () if errors is None else model.strata.names
    return Prediction(mean, se_fit, further, newdata is not None or se_fit).for_fit(fit, newdata)


def _predicted(
    model: Lifetime,
    point: np.ndarray,
    covariance: np.ndarray | None,
    aliasing: Aliasing,
    errors: np.ndarray | None,
    as_time: bool,
    matrix: DesignMatrix,
    is_new: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """X b plus the scale times each quantile in `errors`, and the variances of those values."""
    x, offset = matrix.whole() - model.centres, matrix.frame.offset
    width = x.shape[1]
    eta = x @ point[:width] + (0 if offset is None else offset)
    if is_new and len(aliasing.aliased):
        blank_inestimable(aliasing, 1, matrix, eta)
    strata = np.zeros(len(x), np.intp) if errors is None else model.strata.of_rows(matrix.frame)
    shifts = np.outer(
        np.ones(len(x)) * model.scales(point, strata), [0] if errors is None else errors
    )
    variances = found = eta[:, None] + shifts
    if covariance is not None:
        pulls = x @ covariance[:width]
        variances = np.einsum("ij,ij->i", pulls[:, :width], x)[:, None] + 0 * found
        if model.scale_count:
            own = width + strata
            mixed, of_scale = pulls[np.arange(len(x)), own], covariance[own, own]
            variances += shifts * (2 * mixed[:, None] + shifts * of_scale[:, None])
    if as_time:
        found = np.exp(found)
        variances = variances * found**2
    return (found[:, 0], variances[:, 0]) if found.shape[1] == 1 else (found, variances)


@method(residuals, ParametricModel)
def _residuals(
    object: ParametricModel, type: str = "response", collapse: Any = False, weighted: bool = False
) -> Vector:
    fit, kind = object, choose("type", type, _RESIDUALS)
    columns = ["g", "dg", "ddg", "ds", "dds", "dsg"] if kind == "matrix" else None
    matrix = fit.centred_bread
    if kind.startswith("dfbeta"):
        columns, matrix = positions(len(fit.names), 1), fit.lifetime.uncentring @ matrix
        if kind == "dfbetas":
            matrix = (
                matrix / fit.aliasing.with_aliased(np.sqrt(fit.bread.diagonal()), np.nan)[:, None]
            )
    task = partial(_residuals_of, kind, fit.lifetime, fit.search.maximum.estimates, matrix)
    return residual_table(fit, task, columns, weighted, collapse)


def _residuals_of(
    kind: str, model: Lifetime, point: np.ndarray, moves: np.ndarray, matrix: DesignMatrix
) -> Any:
    """The types "ld..." are the likelihood displacements of Escobar and Meeker (1992)."""
    rows = model.rows(matrix)
    scale, found = model.scales(point, rows.strata), model.by_row(point, rows)
    value, by_eta, by_eta_eta, by_scale, by_scale_scale, mixed = found
    if kind == "response":
        return np.exp(rows.log_time) - np.exp(point[: len(rows.x)] @ rows.x + rows.offset)
    if kind == "working":
        return -by_eta / by_eta_eta
    if kind == "matrix":
        return np.array(found)
    # In the saturated model, an event is at the mode of its density, and a censored row survives
    # with probability 1.
    if kind == "deviance":
        best = model.distribution.derivatives(0 * value, rows.event, scale)[0] * rows.event
        return np.sign(by_eta) * np.sqrt(2 * (best - value).clip(0))
    pulls = {"ldresp": (by_eta_eta * scale, mixed * scale), "ldshape": (mixed, by_scale_scale)}
    scores = model.spread_out(rows, *pulls.get(kind, (by_eta, by_scale)))
    moved = moves @ scores
    return moved if kind.startswith("dfbeta") else np.einsum("ij,ij->j", scores, moved)
