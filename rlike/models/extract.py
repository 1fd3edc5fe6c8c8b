"""R's functions that take one thing out of a fit."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rlike.data.columns import Columns
from rlike.design.census import Census
from rlike.design.frame import ModelFrame, training_frame
from rlike.design.matrix import DesignMatrix
from rlike.design.request import Request, as_expression
from rlike.design.sample import checked_design, expand_in
from rlike.errors import ArgumentError, check_level, choose, listing
from rlike.formulas.evaluate import Evaluator
from rlike.formulas.memory import Memory
from rlike.formulas.namespace import Captured, Namespace
from rlike.formulas.terms import Formula, as_formula
from rlike.models.aov import AovModel
from rlike.models.caller import Caller
from rlike.models.distributions import t_quantile
from rlike.models.fit import Model, MultipleModel, frame_as_pandas, require_model
from rlike.models.summary import LinearSummary, response_labels
from rlike.printing.numbers import UNDEFINED, format_numbers
from rlike.results.base import Statistic
from rlike.results.tables import Column, Frame, Table, Vector, labels


def coef(object: Model | LinearSummary) -> Any:
    """The coefficients of a fit, or the table of a summary. `coefficients` is the same.

    >>> coef(lm("dist ~ speed", data=cars)).round(2)
    (Intercept)       speed
         -17.58        3.93
    """
    if isinstance(object, LinearSummary):
        return object.coefficients
    found = require_model(object, "coef").coefficients
    return found.dropna() if isinstance(object, AovModel) else found


def fitted(object: Model) -> Any:
    """The fitted values, under the labels of their rows.

    >>> head(fitted(lm("dist ~ speed", data=cars)), 3)
            1         2         3
    -1.849460 -1.849460  9.947766
    """
    return require_model(object, "fitted").fitted_values


def residuals(object: Model | LinearSummary, type: str = "working") -> Any:
    """The residuals. "pearson" and "deviance" scale them by the root of the weights.

    `resid` is the same.

    >>> head(residuals(lm("dist ~ speed", data=cars)), 3)
            1         2         3
     3.849460 11.849460 -5.947766
    """
    if isinstance(object, LinearSummary):
        return object.residuals
    model = require_model(object, "residuals")
    kind = choose("type", type, ("working", "response", "deviance", "pearson"))
    return model.labelled_residuals(weighted=kind in ("deviance", "pearson"))


def _per_response(model: Model, values: Sequence[float]) -> Any:
    if not isinstance(model, MultipleModel):
        return Statistic(values[0])
    unnamed = model.response_names[0].startswith("[,")
    return (Column if unnamed else Vector)(values, model.response_names)


def sigma(object: Model) -> Any:
    """The residual standard error.

    >>> sigma(lm("dist ~ speed", data=cars))
    [1] 15.37959
    """
    return _per_response(
        object, [math.sqrt(fit.variance) for fit in require_model(object, "sigma").fits]
    )


def deviance(object: Model) -> Any:
    """The residual sum of squares, weighted if the fit is.

    >>> deviance(lm("dist ~ speed", data=cars))
    [1] 11353.52
    """
    return _per_response(object, [fit.rss for fit in require_model(object, "deviance").fits])


def nobs(object: Model) -> int:
    """The number of rows that were fitted, without those of weight zero.

    >>> nobs(lm("Ozone ~ Wind", data=airquality))
    116
    """
    return require_model(object, "nobs").sample.census.observations


def df_residual(object: Model) -> int:
    """The residual degrees of freedom.

    >>> df_residual(lm("dist ~ speed", data=cars))
    48
    """
    return require_model(object, "df_residual").df_residual


def _coefficient_names(model: Model) -> list[str]:
    if not isinstance(model, MultipleModel):
        return model.design.names
    return [
        f"{response}:{name}" for response in response_labels(model) for name in model.design.names
    ]


def vcov(object: Model | LinearSummary, complete: bool | None = None) -> Table:
    """The covariance of the coefficients. `complete=False` leaves out the aliased ones.

    >>> vcov(lm("dist ~ speed", data=cars))
                (Intercept)      speed
    (Intercept)   45.676514 -2.6588234
    speed         -2.658823  0.1726509
    """
    model = require_model(object.fit if isinstance(object, LinearSummary) else object, "vcov")
    solution, names = model.solution, _coefficient_names(model)
    unscaled = solution.spread(solution.spread(model.fits[0].covariance(1.0), np.nan).T, np.nan)
    products = solution.leftover.T @ solution.leftover
    scale = products / model.df_residual if model.df_residual else np.full_like(products, UNDEFINED)
    table = Table(np.kron(scale, unscaled), names, names)
    if not isinstance(model, AovModel) if complete is None else complete:
        return table
    kept = np.tile(~np.isnan(unscaled.diagonal()), len(scale))
    return Table(table.iloc[kept, kept])


def confint(
    object: Model, parm: str | int | Sequence[str | int] | None = None, level: float = 0.95
) -> Table:
    """Confidence intervals for the coefficients in `parm`: names, or positions from 1.

    >>> confint(lm("dist ~ speed", data=cars), "speed", level=0.9)
               5 %     95 %
    speed 3.235501 4.629317
    """
    model = require_model(object, "confint")
    check_level("level", level)
    tails = np.array([(1 - level) / 2, (1 + level) / 2])
    solution, names = model.solution, _coefficient_names(model)
    reach = np.outer(solution.reach, t_quantile(tails, model.df_residual or 1))
    bounds = [
        fit.estimates[solution.kept, None] + reach * math.sqrt(fit.variance) for fit in model.fits
    ]
    columns = [
        f"{share.strip()} %" for share in format_numbers((100 * tails).tolist(), 3, scipen=99)
    ]
    table = Table(
        np.vstack([solution.spread(one, np.nan) for one in bounds]),
        labels(names),
        labels(columns),
        copy=False,
    )
    if parm is None:
        return Table(table.iloc[solution.kept]) if isinstance(model, AovModel) else table
    places = {name: place for place, name in enumerate(names)} | {
        n + 1: n for n in range(len(names))
    }
    wanted = [parm] if isinstance(parm, str | int) else list(parm)
    if unknown := [one for one in wanted if one not in places]:
        raise ArgumentError(
            f"parm has {listing(unknown)}, but takes positions from 1 or the names "
            f"{listing(names)}."
        )
    return Table(table.iloc[[places[one] for one in wanted]])


def formula(x: Model | str | Formula) -> Formula:
    """The formula of a fit, with `.` written out.

    >>> formula(lm("Volume ~ .", data=trees))
    Volume ~ Girth + Height
    """
    return x.terms.formula if isinstance(x, Model) else as_formula(x)


def formula_frame(formula: Formula, data: Any, subset: Any, scope: Mapping[str, Any]) -> ModelFrame:
    """A formula's variables, with no model in view."""
    captured, columns = Captured(), Columns(data)
    request = Request(
        formula, {} if subset is None else {"subset": as_expression("subset", subset, captured)}
    )
    evaluate = Evaluator(Namespace(columns, scope, captured), Memory(), columns.length)
    frame = training_frame(expand_in(request, columns.names), request, evaluate)
    Census.of(frame).check()
    return frame


def model_matrix(
    object: Model | str | Formula,
    data: Any = None,
    *,
    contrasts_arg: Mapping[str, Any] | None = None,
    env: Mapping[str, Any] | None = None,
) -> Table:
    """The matrix X: of a fit, of a fit on new `data`, or of a formula.

    >>> head(model_matrix("~ group", data=PlantGrowth), 1)
      (Intercept) grouptrt1 grouptrt2
    1           1         0         0
    """
    if not isinstance(object, Model):
        request = Request(as_formula(object), contrasts=contrasts_arg or {})
        frame = formula_frame(request.formula, data, None, Caller(model_matrix, env).scope)
        design = checked_design(frame.terms, frame.prototypes(), request, Census.of(frame))
        matrix = DesignMatrix(design, frame)
    elif data is None:
        matrix = object.sample.matrix("model_matrix()")
    else:
        matrix = object.sample.recipe.matrix(Columns(data))
    design = matrix.design
    table = Table(matrix.whole(), matrix.frame.labels, design.names, copy=False)
    table.with_attribute("assign", Column(design.assign))
    named = {
        label.strip("`"): Column([one.given])
        for label, one in design.contrasts.items()
        if isinstance(one.given, str)
    }
    return table.with_attribute("contrasts", named) if named else table


def model_frame(
    formula: Model | str | Formula,
    data: Any = None,
    subset: Any = None,
    *,
    env: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """The variables of a fit or a formula, on the rows that are used.

    >>> head(model_frame("log(dist) ~ speed", data=cars), 1)
      log(dist) speed
    1 0.6931472     4
    """
    if isinstance(formula, Model):
        return Frame(formula.model)
    return Frame(
        frame_as_pandas(
            formula_frame(as_formula(formula), data, subset, Caller(model_frame, env).scope)
        )
    )


coefficients = coef
resid = residuals
