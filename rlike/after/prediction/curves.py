"""Predictions from a fitted curve, with confidence and prediction intervals."""

import math
from typing import Any

import numpy as np

from rlike.after.prediction.predict import predictions
from rlike.after.prediction.predictor import Predictor
from rlike.errors import check_level, choose
from rlike.fits.curves import CurveFit
from rlike.results.bare import BareVector, unlabelled
from rlike.results.base import Fields
from rlike.results.tables import UnnamedVector, Vector


def curve_predictions(
    fit: CurveFit, newdata: Any, se_fit: bool, interval: str, level: float, type: str, weights: Any
) -> Any:
    choose("type", type, ("response",))
    interval = choose("interval", interval, ("none", "confidence", "prediction"))
    check_level("level", level)
    # The variance may be slow to find, and plain predictions do not need it.
    is_needed = se_fit or interval != "none"
    df, variance = (fit.test_df, fit.dispersion) if is_needed else (math.inf, None)
    predictor = Predictor(np.empty(0), None, df, 1.0, se_fit, interval, level)  # type: ignore[arg-type]
    further = tuple(one for one in fit.predictors if one not in fit.terms.predictors)
    predictor = predictor._replace(variance=variance, mean=fit.mean(is_needed), further=further)
    found = predictions(fit, predictor, newdata, weights)
    return Fields(found, df=df) if se_fit else found


def unnamed(result: Any) -> Any:
    """The same predictions, which print without the labels of their rows."""
    if isinstance(result, Fields):
        return Fields({name: unnamed(one) for name, one in result.items()})
    if isinstance(result, BareVector) and result.ndim == 1:
        return unlabelled(np.asarray(result))
    return UnnamedVector(result) if isinstance(result, Vector) else result
