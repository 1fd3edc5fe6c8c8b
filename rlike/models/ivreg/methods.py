"""What else follows a fit with instruments: its stages, residuals, predictions and tests."""

import math
from functools import partial
from typing import Any

import numpy as np

from rlike.after.hypotheses.model_tests import waldtest
from rlike.after.hypotheses.nested import anova, comparison_table
from rlike.after.hypotheses.term_tests import Anova, TermTests
from rlike.after.influence.influence import hatvalues
from rlike.after.prediction.predict import predict, predictions
from rlike.after.prediction.predictor import Predictor
from rlike.dispatch import method
from rlike.engine.design.matrix import DesignMatrix
from rlike.errors import ArgumentError, choose
from rlike.fits.by_row import by_row
from rlike.fits.extract import coef, residuals
from rlike.models.ivreg.model import InstrumentalModel
from rlike.models.lm.anova import wald_f_tests
from rlike.results.tables import AnovaTable, Vector


@method(predict, InstrumentalModel)
def _predict(
    fit: InstrumentalModel,
    newdata: Any = None,
    se_fit: bool = False,
    interval: str = "none",
    level: float = 0.95,
    type: str = "response",
    terms: str | list[str] | None = None,
    weights: Any = None,
    df: float = math.inf,
) -> Any:
    """As in R, intervals use normal quantiles unless `df` is given."""
    by_term = choose("type", type, ("response", "terms")) == "terms"
    predictor = Predictor.of(fit, se_fit, interval, level).of_terms(fit, terms, by_term)
    return predictions(fit, predictor._replace(variance=fit.dispersion, df=df), newdata, weights)


@method(coef, InstrumentalModel)
def _coefficients(fit: InstrumentalModel, component: str = "stage2") -> Vector:
    if choose("component", component, ("stage2", "stage1")) == "stage2":
        return fit.coefficients
    stages, names = fit.stages, fit.stages.columns.instruments.names
    values = fit.orthogonal[: len(names), stages.endogenous]
    values[stages.first.aliased] = np.nan
    prefixes = [f"{one}:" for one in fit.endogenous] if len(fit.endogenous) != 1 else [""]
    return Vector(values.T.ravel(), [prefix + name for prefix in prefixes for name in names])


@method(residuals, InstrumentalModel)
def _residuals(fit: InstrumentalModel, type: str = "response") -> Any:
    kind = choose("type", type, ("response", "working", "deviance", "pearson", "stage1"))
    if kind != "stage1":
        return fit.by_row(fit.residuals_of_type(kind))
    stages = fit.stages
    weights = (stages.unit(stages.places) - fit.orthogonal)[:, stages.endogenous]
    return fit.source.map_rows(partial(_table, stages.values(weights), fit.endogenous))


def _table(values: Any, names: list[str], matrix: DesignMatrix) -> Any:
    found = values(matrix)
    return by_row(matrix.frame, *((found[0],) if len(names) == 1 else (found.T, names)))


@method(hatvalues, InstrumentalModel)
def _leverages(fit: InstrumentalModel) -> Any:
    return fit.by_row(fit.row_leverages())


@method(anova, InstrumentalModel)
def _anova(
    fit: InstrumentalModel, *others: InstrumentalModel, test: str = "F", vcov: Any = None
) -> AnovaTable:
    """Wald tests, since two-stage least squares does not minimise the residuals."""
    if not others:
        raise ArgumentError("anova() compares two fits from ivreg(). To test terms, use Anova().")
    fits, wald = [fit, *others], waldtest(fit, *others, vcov=vcov, test=test)
    rss = np.array([one.deviance for one in fits])
    df, change, *tests = wald.items()
    columns = dict([df, ("RSS", rss), change, ("Sum of Sq", -np.diff(rss, prepend=np.nan)), *tests])
    return comparison_table("Analysis of Variance Table", [one.terms for one in fits], columns)


@method(Anova, InstrumentalModel)
def _terms(
    fit: InstrumentalModel,
    type: str | int = "II",
    singular_ok: bool | None = None,
    vcov_: Any = None,
) -> AnovaTable:
    return wald_f_tests(TermTests.of(fit, type, singular_ok), vcov_)
