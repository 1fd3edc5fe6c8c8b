"""`multinom`: an unordered response, as in the R package nnet."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from rlike.after.coefficients.chosen_covariance import chosen_covariance
from rlike.after.coefficients.coeftest import coefficient_tests
from rlike.after.coefficients.wald import Parm, chosen_places, confint, wald_confint
from rlike.after.reports.model_report import ModelReport, model_report
from rlike.dispatch import method
from rlike.engine.design.design import Design
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError, DataError, listing
from rlike.fits.by_row import by_row
from rlike.fits.cautions import caution_lines
from rlike.fits.extract import residuals
from rlike.fits.specification import ModelKind, Specification, fit_call
from rlike.fits.submodels import RankDeviance
from rlike.generics import glance, summary, tidy
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.terms import Formula
from rlike.language.values.convert import level_index
from rlike.models.categories.classes import Classes, check_size
from rlike.models.categories.model import (
    CategoricalFit,
    CategoricalSummary,
    checked_digits,
    matrix_lines,
    refit_score,
)
from rlike.models.categories.multinomial import MultinomialRule, fit_multinomial
from rlike.models.categories.rows import Rows
from rlike.results.arrays import Array, NamedMatrix, dimension
from rlike.results.tables import Table, Vector, labels
from rlike.settings import settings
from rlike.stats.describe.data_frames import data_frame


@dataclass(frozen=True, repr=False, eq=False)
class MultinomialModel(CategoricalFit):
    """The result of `multinom`."""

    title = "Multinomial Models"
    _fields: ClassVar[tuple[str, ...]] = (
        *("coefficients", "fitted_values", "residuals", "lev", "lab", "call", "terms", "weights"),
        *("deviance", "AIC", "edf", "convergence", "Hessian", "model", "contrasts"),
        *("xlevels", "na_action", "anova", "infinite"),
    )
    lab = CategoricalFit.lev

    @property
    def is_binomial(self) -> bool:
        return len(self.classes) == 2 and not self.classes.are_counted

    @property
    def coefnames(self) -> list[str]:
        return self.design.names[:]

    @property
    def names(self) -> list[str]:
        if self.is_binomial:
            return self.coefnames
        return [f"{one}:{name}" for one in self.classes.levels[1:] for name in self.design.names]

    @property
    def rule(self) -> MultinomialRule:
        return MultinomialRule(self.estimates.reshape(len(self.classes) - 1, self.design.width))

    def by_class(self, values: np.ndarray) -> Any:
        """Lay out one value per parameter as a table, with a row for each class after the first."""
        if self.is_binomial:
            return Vector(values, labels(self.names))
        levels = level_index(self.classes.factor)[1:]
        cells = values.reshape(len(levels), self.design.width)
        return NamedMatrix(cells, levels, labels(self.design.names))

    @property
    def coefficients(self) -> Any:
        return self.by_class(self.estimates_with_na())

    @property
    def df_residual(self) -> int:
        """As in R's `anova`, each row counts once, whatever its weight."""
        return self.nobs * (len(self.classes) - 1) - self.rank

    @property
    def fitted_values(self) -> Table:
        return self._by_row_and_class(self.rule.probabilities)

    @property
    def residuals(self) -> Table:
        """The observed shares less the probabilities."""
        return self._by_row_and_class(partial(_residuals, self.rule, self.classes))

    def _by_row_and_class(self, function: Callable[[DesignMatrix], np.ndarray]) -> Table:
        labelled = partial(_by_row_and_class, function, self.classes, self.is_binomial)
        return self.source.map_rows(labelled)  # type: ignore[no-any-return]

    def refit(self, source: RowSource, design: Design) -> RankDeviance:
        classes = self.classes if source is self.source else Classes.of(source, "multinom")
        found = fit_multinomial(_checked_rows(source, design, classes))
        return refit_score(found, found.is_infinite)

    def _lines(self) -> list[str]:
        return [
            *self.call_lines(),
            *("Coefficients:", *self.coefficients._lines()),
            *self.closing_lines(),
            *caution_lines(self.cautions()),
        ]


@np.errstate(invalid="ignore")  # A row without counts has no shares.
def _residuals(rule: MultinomialRule, classes: Classes, matrix: DesignMatrix) -> np.ndarray:
    counts = classes.counts(matrix.frame)
    return np.asarray((counts / counts.sum(axis=0)).T - rule.probabilities(matrix))


def _by_row_and_class(
    function: Callable[[DesignMatrix], np.ndarray],
    classes: Classes,
    is_binomial: bool,
    matrix: DesignMatrix,
) -> Any:
    if is_binomial:  # R gives a matrix of one column, which has no name.
        return by_row(matrix.frame, function(matrix)[:, 1:], ["[,1]"])
    return classes.by_row(matrix.frame, function(matrix))


def multinom(
    formula: str | Formula,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: str | Callable[..., Any] | None = None,
    contrasts: Mapping[str, Any] | None = None,
    Hess: bool | None = None,
    *,
    model: bool | None = None,
    trace: bool | None = None,
    maxit: int = 100,
    env: Mapping[str, Any] | None = None,
) -> MultinomialModel:
    """Fit an unordered response by multinomial logits, as in the R package nnet.

    The response is a factor, text, or a matrix of counts such as `cbind(a, b, c)`. Each class is
    compared with the first; `relevel` chooses another. `weights` count cases. `maxit` limits
    Newton's steps, of which a fit takes about six. The fit always has its exact Hessian and its
    model frame, and prints no trace, whatever `Hess`, `model` and `trace` say. The other arguments
    are as for `lm`.

    >>> coef(multinom("Species ~ Sepal.Length", iris)).round(2)
               (Intercept) Sepal.Length
    versicolor      -26.08         4.82
    virginica       -38.76         6.85
    """
    given = {"weights": weights, "subset": subset, "na_action": na_action, "contrasts": contrasts}
    given |= {"Hess": Hess, "model": model, "trace": trace, "maxit": maxit}
    return fit_call(MULTINOM, Caller(multinom, env), formula, data, **given)


def _checked_rows(source: RowSource, design: Design, classes: Classes) -> Rows:
    if len(classes) < 2:
        raise DataError(
            f"The response {design.terms.response!r} has {listing(classes.levels) or 'no counts'} "
            "on the rows in use, but multinom() needs two or more classes."
        )
    if design.terms.offsets and len(classes) > 2:
        raise DataError(
            f"multinom() takes an offset only for two classes, but {design.terms.response!r} has "
            f"{len(classes)}. One that is the same for all classes would have no effect."
        )
    check_size("multinom", design.width * (len(classes) - 1), len(classes), design.width)
    return Rows(source, design, classes)


def _fit(specification: Specification, source: RowSource) -> MultinomialModel:
    if (maxit := specification.options["maxit"]) < 1:
        raise ArgumentError(f"maxit must be above 0, not {maxit}.")
    classes = Classes.of(source, "multinom")
    rows = _checked_rows(source, source.recipe.design, classes)
    found = fit_multinomial(rows, maxit)
    fit = MultinomialModel(specification, source, classes, found, rows.solution, found.is_infinite)
    return fit.warned()


MULTINOM = ModelKind(
    "multinom",
    ("formula", "data", "weights", "subset", "na.action", "contrasts", "Hess", "model"),
    _fit,
    {"Hess": None, "model": None, "trace": None, "maxit": 100},
)


@dataclass(frozen=True, repr=False, eq=False)
class MultinomialSummary(CategoricalSummary):
    """The result of `summary` of a fit from `multinom`."""

    fit: MultinomialModel
    _shows_ratios: bool

    _fields = (*MultinomialModel._fields, "standard_errors", "Wald_ratios", "correlation")

    @property
    def coefficients(self) -> Any:
        return self.fit.coefficients

    @property
    def standard_errors(self) -> Any:
        return self.fit.by_class(self.fit.errors_with_na)

    @property
    def Wald_ratios(self) -> Any:
        return self.fit.by_class(self.fit.estimates_with_na() / self.fit.errors_with_na)

    def _lines(self) -> list[str]:
        parts = [self.coefficients, self.standard_errors, self.Wald_ratios][
            : 2 + self._shows_ratios
        ]
        if self.fit.is_binomial:
            titles = ["Values", "Std. Err.", "Value/SE"][: len(parts)]
            parts = [Table(np.column_stack(parts), self.fit.names, titles)]
        lines = self.fit.call_lines()[:-1]
        headings = self._heading(), "Std. Errors:", "Value/SE (Wald statistics):"
        for heading, table in zip(headings, parts, strict=False):
            lines += ["", heading, *matrix_lines(table, self.digits)]
        return [*lines, *self.fit.closing_lines(), *self._notes()]


@method(summary, MultinomialModel)
def _summary(
    fit: MultinomialModel,
    correlation: bool = False,
    digits: int | None = None,
    Wald_ratios: bool = False,
) -> MultinomialSummary:
    digits = checked_digits(digits, settings.digits)
    return MultinomialSummary(fit, digits, correlation, Wald_ratios)


@method(residuals, MultinomialModel)
def _residuals_of_fit(fit: MultinomialModel) -> Table:
    return fit.residuals


@method(confint, MultinomialModel)
def _confint(fit: MultinomialModel, parm: Parm = None, level: float = 0.95) -> Any:
    """Wald intervals, as R's array of columns by limits by classes."""
    if fit.is_binomial:
        return wald_confint(fit, parm, level)
    names, table = fit.design.names, wald_confint(fit, None, level)
    places = chosen_places(parm, names)
    limits = table.to_numpy().reshape(len(fit.classes) - 1, len(names), 2)[:, places]
    axes = [names[at] for at in places], list(table.columns), dimension(fit.classes.factor)[1:]
    return Array(np.moveaxis(limits, 0, -1), axes, [None] * 3).as_matrix()


@method(tidy, MultinomialModel)
def _tidy(
    fit: MultinomialModel,
    conf_int: bool = False,
    conf_level: float = 0.95,
    exponentiate: bool = False,
) -> pd.DataFrame:
    tests = coefficient_tests(chosen_covariance(fit), fit.test_df)
    table = tidy(tests, conf_int, conf_level, exponentiate)
    codes = np.arange(1, len(fit.classes))
    table.insert(0, "y.level", fit.classes.as_column(codes.repeat(fit.design.width)))
    return table.assign(term=fit.design.names * len(codes))


@method(glance, MultinomialModel)
def _glance(fit: MultinomialModel) -> pd.DataFrame:
    return data_frame({"edf": fit.edf, "deviance": fit.deviance, "AIC": fit.AIC, "nobs": fit.nobs})


@method(model_report, MultinomialModel)
def _report(fit: MultinomialModel) -> ModelReport:
    equations = () if fit.is_binomial else fit.classes.levels[1:]
    return ModelReport("multinom", {"Observations": fit.cases}, equations)
