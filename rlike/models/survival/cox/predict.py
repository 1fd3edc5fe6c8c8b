"""Predictions from a Cox model."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from rlike.after.prediction.predict import predict, predictions
from rlike.after.prediction.predictor import Predictor
from rlike.dispatch import method
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.least_squares.aliasing import Aliasing
from rlike.errors import ArgumentError, choose
from rlike.models.survival.cox.baseline import Baseline, aliasing_to_check, covariates
from rlike.models.survival.cox.model import CoxModel
from rlike.models.survival.cox.row_scores import expected_events
from rlike.models.survival.prediction import Prediction
from rlike.models.survival.risk.groups import Groups
from rlike.models.survival.risk.lifetimes import Lifetimes
from rlike.results.tables import Vector

_TYPES = ("lp", "risk", "expected", "terms", "survival")


@method(predict, CoxModel)
def _predict(
    object: CoxModel,
    newdata: Any = None,
    type: str = "lp",
    se_fit: bool = False,
    terms: str | list[str] | None = None,
    reference: str | None = None,
) -> Vector:
    fit, kind = object, choose("type", type, _TYPES)
    predictor = Predictor.of(fit, se_fit, "none", 0.95).of_terms(fit, terms, kind == "terms")
    strata, aliasing = fit.layout.strata, aliasing_to_check(fit)
    if kind in ("expected", "survival"):
        if reference is not None:
            raise ArgumentError(f'reference= does not apply to type="{kind}", which is absolute.')
        own = fit.on_rows(expected_events) if newdata is None else None
        mean: Any = partial(_expected, Baseline.of(fit), aliasing, own, kind == "survival")
        further = (str(fit.terms.response), *strata.names)
        return Prediction(mean, se_fit, further, newdata is None).for_fit(fit, newdata)
    usual = "sample" if kind == "terms" else "strata"
    reference = choose("reference", reference or usual, ("strata", "sample", "zero"))
    if reference != "strata" or not strata.names:
        strata, centres = Groups((), ()), fit.reference[:, None] * (reference != "zero")
    elif kind == "terms":
        raise ArgumentError('With type="terms", reference is "sample" or "zero".')
    else:
        centres = fit.layout.centres[:-1]
    if kind == "terms":
        return predictions(fit, predictor._replace(centres=np.append(1, centres)), newdata, None)
    covariance = fit.in_full(fit.covariance.matrix()) if se_fit else None
    mean = partial(_relative, fit.estimates, covariance, aliasing, strata, centres, kind == "risk")
    is_named = newdata is not None or se_fit or bool(strata.names)
    return Prediction(mean, se_fit, strata.names, is_named).for_fit(fit, newdata)


def term_predictor(fit: CoxModel) -> Predictor:
    predictor = Predictor.of(fit, False, "none", 0.95)
    return predictor._replace(terms=fit.terms.term_labels, centres=np.append(1, fit.reference))


def _relative(
    estimates: np.ndarray,
    covariance: np.ndarray | None,
    aliasing: Aliasing | None,
    strata: Groups,
    centres: np.ndarray,
    as_risk: bool,
    matrix: DesignMatrix,
    is_new: bool,
) -> tuple[np.ndarray, np.ndarray]:
    values = covariates(matrix, aliasing if is_new else None)
    x = values[:-1]
    x -= centres[:, strata.of_rows(matrix.frame)] if strata.names else centres
    found = estimates @ x + values[-1]
    variances = (
        found if covariance is None else np.einsum("ij,ij->j", x, covariance @ x) + 0 * found
    )
    return (np.exp(found), variances * np.exp(2 * found)) if as_risk else (found, variances)


def _expected(
    baseline: Baseline,
    aliasing: Aliasing | None,
    of_own_rows: Callable[[DesignMatrix], np.ndarray] | None,
    as_survival: bool,
    matrix: DesignMatrix,
    is_new: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """The fit's own rows follow its rule for ties, so that they match its residuals."""
    slots, rows = baseline.layout.slots, Lifetimes.of(matrix.frame, baseline.layout.strata)
    enter = None if rows.start is None else slots.at(rows.strata, rows.start)
    values = covariates(matrix, aliasing if is_new else None)
    expected, errors = baseline.between(values, enter, slots.at(rows.strata, rows.stop))
    if of_own_rows is not None:
        expected = of_own_rows(matrix)
    if as_survival:
        return np.exp(-expected), (errors * np.exp(-expected)) ** 2
    return expected, errors**2
