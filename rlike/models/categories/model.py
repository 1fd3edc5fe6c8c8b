"""What the fits of `polr` and `multinom` share: predictions, scores, and parts of the printouts."""

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from rlike.after.coefficients.summary_lines import lower_triangle
from rlike.after.hypotheses.nested import anova, check_comparable
from rlike.after.hypotheses.ratio_table import ratio_table
from rlike.after.prediction.predict import predict
from rlike.after.prediction.predictor import blank_inestimable
from rlike.after.selection.likelihood import LogLik, logLik
from rlike.after.selection.refits import Refitted
from rlike.dispatch import method
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.design.recipe import Recipe
from rlike.engine.least_squares.aliasing import Aliasing
from rlike.engine.rows.opening import map_table
from rlike.errors import ArgumentError, choose, warn
from rlike.fits.by_row import by_row, on_labels
from rlike.fits.capabilities import Scores
from rlike.fits.cautions import caution_lines, separation_note
from rlike.fits.covariance import MatrixCovariance
from rlike.fits.extract import deviance
from rlike.fits.fit import SummaryWithFitFields
from rlike.fits.submodels import RankDeviance
from rlike.language.values.user_table import UserTable
from rlike.models.categories.classes import ByClass, Classes
from rlike.models.categories.multinomial import MultinomialRule
from rlike.models.categories.ordinal import OrdinalRule
from rlike.models.categories.rows import Estimation
from rlike.printing import layout
from rlike.printing.numbers import format_numbers, round_decimals
from rlike.results.base import Statistic
from rlike.results.cells import row_names
from rlike.results.tables import AnovaTable, Table, UnnamedVector, Vector

Rule = OrdinalRule | MultinomialRule


@dataclass(frozen=True, repr=False, eq=False)
class CategoricalFit(Refitted, Scores):
    classes: Classes
    estimation: Estimation
    aliased_columns: Aliasing  # The aliasing among the columns of X.
    is_infinite: np.ndarray  # For each parameter.

    title: ClassVar[str]  # The title of the table that compares fits.
    # The fewest decimals with which the deviance and the AIC are printed.
    _decimals: ClassVar[int] = 0

    @property
    @abstractmethod
    def rule(self) -> Rule: ...

    @property
    def is_binomial(self) -> bool:
        """Whether there are two classes and, as in R, results by class leave out the first."""
        return False

    def warned(self) -> Self:
        for caution in self.cautions():
            warn(caution)
        return self

    @cached_property
    def estimates(self) -> np.ndarray:
        return self.estimation.estimates

    @cached_property
    def covariance(self) -> MatrixCovariance:
        return self.estimation.covariance

    @property
    def test_df(self) -> float:
        return math.inf

    @property
    def log_likelihood(self) -> float:
        return self.estimation.maximum.last.value

    @property
    def cases(self) -> Any:
        """The sum of the weights and counts."""
        return whole_if_it_is(self.classes.totals.sum())

    @property
    def deviance(self) -> Statistic:
        return Statistic(-2 * self.log_likelihood)

    @property
    def AIC(self) -> Statistic:
        return Statistic(self.deviance + 2 * self.rank)

    @property
    def edf(self) -> int:
        return self.rank

    @property
    def lev(self) -> UnnamedVector:
        return UnnamedVector(self.classes.levels, dtype=object)

    @property
    def converged(self) -> bool:
        return self.estimation.maximum.converged

    @property
    def convergence(self) -> int:
        """R's code: 0 for success."""
        return int(not self.converged)

    @property
    def infinite(self) -> list[str]:
        """The parameters that separation leaves without a finite estimate."""
        return [self.names[place] for place in np.flatnonzero(self.is_infinite)]

    @property
    def Hessian(self) -> Table:
        """The Hessian of minus the log-likelihood."""
        inverse, names = np.linalg.inv(self.estimation.to_parameters), self.kept_names()
        return Table(inverse.T @ self.estimation.maximum.last.information @ inverse, names, names)

    @property
    def errors_with_na(self) -> np.ndarray:
        return self.aliasing.with_aliased(self.standard_errors, np.nan)

    @property
    def bread(self) -> np.ndarray:
        return self.covariance.matrix()

    def row_scores(self) -> Callable[[DesignMatrix], np.ndarray]:
        return partial(_weighted_scores, self.rule, self.classes, self.aliasing.kept)

    def cautions(self) -> list[str]:
        if self.infinite:
            return [separation_note(self.infinite)]
        steps = layout.count(self.estimation.maximum.iterations, "iteration")
        return [] if self.converged else [f"The fit did not converge in {steps}."]

    def call_lines(self) -> list[str]:
        return ["Call:", *self.call._lines(), ""]

    def closing_lines(self) -> list[str]:
        deviance, aic = (
            format_numbers([one], min_decimals=self._decimals)[0]
            for one in (self.deviance, self.AIC)
        )
        return ["", f"Residual Deviance: {deviance} ", f"AIC: {aic} "]


def whole_if_it_is(total: float) -> Any:
    return int(total) if total == int(total) else float(total)


def refit_score(found: Estimation, is_infinite: np.ndarray) -> RankDeviance:
    if not (found.maximum.converged or is_infinite.any()):
        warn("A model with other terms did not converge, so its deviance may be too high.")
    return RankDeviance(found.aliasing.rank, -2 * found.maximum.last.value)


def _weighted_scores(
    rule: Rule, classes: Classes, kept: np.ndarray, matrix: DesignMatrix
) -> np.ndarray:
    scores, weights = rule.scores(classes, matrix)[kept], matrix.frame.weights
    return scores if weights is None else np.where(weights > 0, scores * weights, 0)


@dataclass(frozen=True, repr=False, eq=False)
class CategoricalSummary(SummaryWithFitFields):
    digits: int
    _shows_correlation: bool

    @property
    def correlation(self) -> Table:
        errors, names = self.fit.standard_errors, self.fit.kept_names()
        return Table(self.fit.covariance.matrix() / np.outer(errors, errors), names, names)

    def _heading(self) -> str:
        count = len(self.fit.aliasing.aliased)
        return "Coefficients:" + f" ({count} not defined because of singularities)" * bool(count)

    def _notes(self) -> list[str]:
        """The correlations if they were asked for, and the cautions."""
        lines, names = [], self.fit.kept_names()
        if self._shows_correlation and len(names) > 1:
            rounded = round_decimals(self.correlation, self.digits)
            below, cells = np.tril_indices(len(names), -1), np.full(rounded.shape, "", object)
            cells[below] = format_numbers(rounded[below])
            triangle = lower_triangle(names, names, cells.ravel().tolist())
            lines = ["", "Correlation of Coefficients:", *triangle]
        return [*lines, *caution_lines(self.fit.cautions())]


def checked_digits(digits: int | None, default: int) -> int:
    if digits is not None and not 1 <= digits <= 22:
        raise ArgumentError(f"digits must be from 1 to 22, not {digits}.")
    return digits or default


def matrix_lines(table: Any, digits: int | None = None) -> list[str]:
    columns = [format_numbers(one, digits) for one in table.to_numpy().T]
    return layout.matrix(row_names(table.index), row_names(table.columns), columns)


class _OneRow(ByClass):
    """A table that prints a single row as a vector, since R returns a vector in that case."""

    def _lines(self) -> list[str]:
        return Vector(self.iloc[0])._lines() if len(self) == 1 else super()._lines()


class Prediction(NamedTuple):
    """A request for predictions. It holds no rows, so that Dask can ship it."""

    rule: Rule
    classes: Classes
    type: str
    is_binomial: bool = False
    aliasing: Aliasing | None = None  # Given for new rows, which may not be estimable.
    mean_weight: float = 1.0

    def __call__(self, matrix: DesignMatrix) -> Any:
        frame, probabilities = matrix.frame, self.rule.probabilities(matrix)
        if self.aliasing and self.aliasing.aliased.size:
            blank_inestimable(self.aliasing, self.mean_weight, matrix, probabilities)
        if self.type == "class":
            best = np.where(np.isnan(probabilities[:, 0]), -1, probabilities.argmax(axis=1))
            codes, index = frame.padded(best, -1)
            column = self.classes.as_column(codes.astype(int))
            return on_labels(frame, column, index, kind=UnnamedVector)
        if self.is_binomial:
            return by_row(frame, probabilities[:, 1])
        kind = _OneRow if self.aliasing and len(frame.index) == 1 else ByClass
        return self.classes.by_row(frame, probabilities, kind)

    def on_new_data(self, recipe: Recipe, newdata: Any) -> Any:
        return self(recipe.matrix(UserTable(newdata, "newdata")))


@method(predict, CategoricalFit)
def _predict(fit: CategoricalFit, newdata: Any = None, type: str = "class") -> Any:
    kind = choose("type", type, ("class", "probs"))
    prediction = Prediction(fit.rule, fit.classes, kind, fit.is_binomial)
    if newdata is None:
        return fit.source.map_rows(prediction.__call__)
    mean_weight = fit.cases / fit.census.rows
    prediction = prediction._replace(aliasing=fit.aliased_columns, mean_weight=mean_weight)
    return map_table(partial(prediction.on_new_data, fit.recipe), newdata, fit.recipe.columns())


@method(logLik, CategoricalFit)
def _log_likelihood(fit: CategoricalFit) -> LogLik:
    return LogLik.of(fit.log_likelihood, fit.rank, fit.cases)


@method(deviance, CategoricalFit)
def _deviance(fit: CategoricalFit) -> Statistic:
    return fit.deviance


@method(anova, CategoricalFit)
def _anova(
    first: CategoricalFit, *others: CategoricalFit, test: str | bool | None = "Chisq"
) -> AnovaTable:
    if not others:
        raise ArgumentError(
            f"anova() needs two or more fits from {first.specification.kind.name}(), as in R. "
            "To test each term of one fit, use Anova() or drop1()."
        )
    fits = [first, *others]
    check_comparable(fits, "anova")
    if len({getattr(one, "method", None) for one in fits}) > 1:
        raise ArgumentError("anova() cannot compare fits by different methods. Use AIC().")
    columns = {"Resid. df": lambda one: one.df_residual, "Resid. Dev": lambda one: one.deviance}
    table = ratio_table(first.title, fits, columns)
    is_tested = test is not False and choose("test", test, ("Chisq", "LRT", "none")) != "none"
    return table if is_tested else table.drop(columns="Pr(Chi)")
