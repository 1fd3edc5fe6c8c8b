"""R's functions that take one thing out of a fit."""

import math
from collections.abc import Mapping
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from rlike.dispatch import generic, method
from rlike.engine.design.census import Census
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.design.request import Request
from rlike.engine.rows.in_memory import formula_frame
from rlike.engine.rows.source import checked_design
from rlike.errors import inapplicable
from rlike.fits.by_row import on_labels
from rlike.fits.capabilities import Estimates, GroupedFit, WorkingFit
from rlike.fits.curves import CurveFit
from rlike.fits.fit import Fit, FitSummary, frame_as_pandas
from rlike.generics import summary
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.terms import Formula, as_formula
from rlike.language.values.user_table import UserTable
from rlike.results.base import Statistic
from rlike.results.tables import PrintedFrame, Table, UnnamedVector, Vector, labels


@generic
def coef(object: Any, **options: Any) -> Any:
    """The coefficients of a fit, or the table of a summary. `coefficients` is the same.

    >>> coef(lm("dist ~ speed", data=cars)).round(2)
    (Intercept)       speed
         -17.58        3.93
    """


@method(coef, Estimates)
def _coefficients(fit: Estimates) -> Vector:
    return fit.coefficients if fit.shows_aliased else fit.coefficients.dropna()


@method(coef, Fit, FitSummary)
def _field_of_coefficients(object: Fit | FitSummary) -> Any:
    return object.coefficients


@method(summary, Fit)
def _no_summary(fit: Fit, **_: Any) -> NoReturn:
    """Refuse a fit that has no summary, which would otherwise be taken for a column of data."""
    raise inapplicable("summary", fit)


@generic
def fitted(object: Any) -> Any:
    """The fitted values, under the labels of their rows. `fitted_values` is the same.

    >>> head(fitted(lm("dist ~ speed", data=cars)), 3)
            1         2         3
    -1.849460 -1.849460  9.947766
    """


@method(fitted, Fit)
def _fitted(fit: Fit) -> Any:
    return fit.fitted_values


@generic
def residuals(object: Any, type: str | None = None, **options: Any) -> Any:
    """The residuals, of type "working", "response", "pearson", "deviance" or "partial".

    For `lm`, "pearson" and "deviance" scale them by the root of the weights. For `glm`, "deviance"
    is the default. `resid` is the same.

    >>> head(residuals(lm("dist ~ speed", data=cars)), 3)
            1         2         3
     3.849460 11.849460 -5.947766
    """


@method(residuals, FitSummary)
def _residuals_of_summary(summary: FitSummary) -> Any:
    return summary.residuals


@generic
def sigma(object: Fit) -> Any:
    """The residual standard error.

    >>> sigma(lm("dist ~ speed", data=cars))
    [1] 15.37959
    """


@method(sigma, WorkingFit, GroupedFit)
def _sigma(fit: WorkingFit | GroupedFit) -> Statistic:
    return Statistic(math.sqrt(fit.dispersion))


@generic
def deviance(object: Fit) -> Any:
    """The deviance: for `lm`, the residual sum of squares, weighted if the fit is.

    >>> deviance(lm("dist ~ speed", data=cars))
    [1] 11353.52
    """


@method(deviance, WorkingFit)
def _deviance(fit: WorkingFit) -> Statistic:
    return Statistic(fit.deviance)


def nobs(object: Fit) -> int:
    """The number of rows that were fitted, without those of weight zero.

    >>> nobs(lm("Ozone ~ Wind", data=airquality))
    116
    """
    return object.nobs


def df_residual(object: Fit) -> int:
    """The residual degrees of freedom.

    >>> df_residual(lm("dist ~ speed", data=cars))
    48
    """
    return int(object.df_residual)


@generic
def vcov(object: Any, complete: bool | None = None, **options: Any) -> Any:
    """The covariance of the coefficients. `complete=False` leaves out the aliased ones.

    >>> vcov(lm("dist ~ speed", data=cars))
                (Intercept)      speed
    (Intercept)   45.676514 -2.6588234
    speed         -2.658823  0.1726509
    """


@method(vcov, Estimates)
def _vcov(fit: Estimates, complete: bool | None = None) -> Table:
    covariance, names = fit.covariance.matrix(), fit.kept_names()
    if fit.shows_aliased if complete is None else complete:
        pad, names = fit.aliasing.with_aliased, fit.names
        covariance = pad(pad(covariance, np.nan).T, np.nan)
    return Table(covariance, labels(names), labels(names), copy=False)


@method(vcov, FitSummary)
def _vcov_of_summary(summary: FitSummary, complete: bool | None = None) -> Table:
    return vcov(summary.fit, complete)


def formula(x: Fit | str | Formula) -> Formula:
    """The formula of a fit, with `.` written out.

    >>> formula(lm("Volume ~ .", data=trees))
    Volume ~ Girth + Height
    """
    return x.terms.formula if isinstance(x, Fit) else as_formula(x)


def model_matrix(
    object: Fit | str | Formula,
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
    if not isinstance(object, Fit):
        request = Request(as_formula(object), contrasts=contrasts_arg or {})
        frame = formula_frame(request.formula, data, None, Caller(model_matrix, env).scope)
        design = checked_design(frame.terms, frame.prototypes(), request, Census.of(frame))
        matrix = DesignMatrix(design, frame)
    elif isinstance(object, CurveFit):
        raise inapplicable("model_matrix", object)
    elif data is None:
        matrix = object.source.in_memory("model_matrix()")
    else:
        matrix = object.recipe.matrix(UserTable(data))
    design = matrix.design
    # Where a baseline takes the place of the intercept, R shows no such column.
    has_baseline = isinstance(object, Fit) and object.recipe.request.grammar.implies_intercept
    shown = slice(int(has_baseline), None)
    values, names = matrix.whole()[:, shown], design.names[shown]
    table = on_labels(matrix.frame, values, matrix.frame.labels, names)
    table.with_attribute("assign", UnnamedVector(design.assign[shown]))
    named = {
        label.strip("`"): UnnamedVector([one.given])
        for label, one in design.contrasts.items()
        if isinstance(one.given, str)
    }
    return table.with_attribute("contrasts", named) if named else table


def model_frame(
    formula: Fit | str | Formula,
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
    if isinstance(formula, Fit):
        return PrintedFrame(formula.model)
    return PrintedFrame(
        frame_as_pandas(
            formula_frame(as_formula(formula), data, subset, Caller(model_frame, env).scope)
        )
    )


coefficients = coef
fitted_values = fitted
resid = residuals
