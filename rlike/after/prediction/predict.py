"""Predictions, their standard errors and their intervals."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from rlike.after.prediction.predictor import Predictor
from rlike.dispatch import generic, method
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.design.recipe import Recipe
from rlike.engine.design.request import as_expression
from rlike.engine.rows.opening import is_lazy, map_table
from rlike.errors import ArgumentError, DataError, choose, warn
from rlike.fits.capabilities import LinearPredictor, NormalErrors, WorkingFit
from rlike.fits.fit import Fit
from rlike.language.evaluation.caller import Caller
from rlike.language.evaluation.evaluate import Evaluator
from rlike.language.evaluation.namespace import Captured
from rlike.language.formulas.parse import parse
from rlike.language.formulas.syntax import names_in
from rlike.language.values.kinds import numbers, take
from rlike.language.values.row_labels import matched_to
from rlike.language.values.user_table import UserTable


@generic
def predict(
    object: Any,
    newdata: Any = None,
    *,
    se_fit: bool = False,
    interval: str = "none",
    level: float = 0.95,
    type: str | None = None,
    terms: str | list[str] | None = None,
    weights: Any = None,
    **options: Any,
) -> Any:
    """Predict for new data, or for the rows of the fit.

    `interval` is "confidence" for the mean, or "prediction" for a new observation, whose
    variance is divided by `weights`. `type="terms"` gives each term's centred share, for all
    terms or those in `terms`. `se_fit=True` returns R's list: fit, se_fit, df, residual_scale.
    For `glm`, `type` is "link" unless "response" is asked for; intervals come on either scale.
    For a mixed model, `re_form="~0"` leaves out the random effects. Each model's page in the manual
    has its further types.

    >>> predict(lm("dist ~ speed", data=cars), data_frame(speed=[21]), interval="confidence")
           fit      lwr      upr
    1 65.00149 58.59738 71.40559
    """


@method(predict, LinearPredictor)
def _predict_mean(
    model: LinearPredictor,
    newdata: Any = None,
    se_fit: bool = False,
    interval: str = "none",
    level: float = 0.95,
    type: str = "link",
    terms: str | list[str] | None = None,
) -> Any:
    kind = choose("type", type, ("link", "response", "terms"))
    predictor = Predictor.of(model, se_fit, interval, level).of_terms(model, terms, kind == "terms")
    if predictor.interval == "prediction":
        raise ArgumentError(
            f"A prediction interval needs one variance of normal errors, which {model.description} "
            'lacks. For the mean, ask for interval="confidence".'
        )
    link = model.link if kind == "response" else None
    return predictions(model, predictor._replace(link=link), newdata, None)


@method(predict, NormalErrors)
def _predict_observation(
    model: NormalErrors,
    newdata: Any = None,
    se_fit: bool = False,
    interval: str = "none",
    level: float = 0.95,
    type: str = "response",
    terms: str | list[str] | None = None,
    weights: Any = None,
) -> Any:
    by_term = choose("type", type, ("response", "terms")) == "terms"
    predictor = Predictor.of(model, se_fit, interval, level).of_terms(model, terms, by_term)
    predictor = predictor._replace(variance=model.dispersion, lists_df=True)
    return predictions(model, predictor, newdata, weights)


def predictions(model: Fit, predictor: Predictor, newdata: Any, weights: Any) -> Any:
    se_fit, interval, by_term = predictor.se_fit, predictor.interval, predictor.terms is not None
    if interval == "prediction" and weights is None and model.is_weighted and newdata is not None:
        warn("The fit is weighted, but the intervals assume a weight of 1. Pass weights=.")
    needed, scope = model.recipe.columns(), {} if weights is None else Caller(predict).scope
    if model.source.is_lazy if newdata is None else is_lazy(newdata):
        if se_fit or (by_term and interval != "none") or not isinstance(weights, str | None):
            raise ArgumentError("With Dask data, ask for interval=, and give weights= as R text.")
        if newdata is None and weights is not None:
            raise ArgumentError("With Dask data, weights= needs newdata= too.")
        needed, scope = needed | set(names_in(parse(weights or "1"))), {}
    if newdata is not None:
        task = partial(_on_new_data, predictor, model.recipe, weights, scope)
        return map_table(task, newdata, needed)
    if weights is None:
        return model.source.map_rows(predictor.__call__)
    matrix = model.source.in_memory("predict")
    return predictor(matrix, _row_weights(weights, model.source.columns.extended(), scope, matrix))  # type: ignore[attr-defined]


def _on_new_data(
    predictor: Predictor, recipe: Recipe, weights: Any, scope: Any, newdata: Any
) -> Any:
    columns = UserTable(newdata, "newdata")
    matrix = recipe.matrix(columns, predictor.further)
    return predictor(matrix, _row_weights(weights, columns, scope, matrix), is_new=True)


def _row_weights(
    given: Any, columns: UserTable, scope: Any, matrix: DesignMatrix
) -> np.ndarray | None:
    if given is None:
        return None
    captured = Captured()
    node = as_expression("weights", given, captured)
    weights = numbers(Evaluator.on(columns, scope, captured).by_label(node), "weights")
    frame = matrix.frame
    if len(weights) == len(frame) < len(frame.index):  # Only for the rows in use.
        if isinstance(given, pd.Series) and frame.has_labels:
            labelled = pd.Series(weights, given.index)
            weights = matched_to(labelled, frame.labels, "weights").to_numpy()
    elif len(weights) == len(frame.index):
        weights = take(weights, frame.rows)
    if len(weights) not in (1, len(frame)) or (weights < 0).any():
        raise DataError("weights must be one number, or one for each row, and not negative.")
    return weights


def residuals_by_row(fit: WorkingFit, type: str) -> Any:
    kind = choose("type", type, ("deviance", "pearson", "working", "response", "partial"))
    if kind != "partial":
        return fit.by_row(fit.residuals_of_type(kind))
    # For each term, its centred share of the linear predictor plus the working residuals.
    predictor = Predictor.of(fit, False, "none", 0.95).of_terms(fit, None, True)
    return fit.source.map_rows(partial(predictor.plus_residuals, fit.residuals_of_type("working")))
