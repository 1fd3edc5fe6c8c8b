"""The summary of a linear model."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rlike.design.matrix import DesignMatrix
from rlike.errors import warn
from rlike.formulas.deparse import deparse
from rlike.formulas.syntax import Call, Name
from rlike.formulas.terms import Formula, Terms
from rlike.models.distributions import f_upper, t_two_sided
from rlike.models.fit import LinearModel, ModelCall, MultipleModel
from rlike.printing import layout
from rlike.printing.coefficients import COEFFICIENT_ROLES, coefficient_table
from rlike.printing.numbers import (
    UNDEFINED,
    format_general,
    format_number,
    format_numbers,
    format_p_values,
    nan_as_undefined,
    round_decimals,
    zap_small,
)
from rlike.results.base import Printed, Record, Statistic
from rlike.results.cells import row_names
from rlike.results.tables import Column, Table, Vector
from rlike.settings import settings

COEFFICIENT_COLUMNS = ["Estimate", "Std. Error", "t value", "Pr(>|t|)"]


def coefficient_tests(estimates: np.ndarray, errors: np.ndarray, df: float) -> np.ndarray:
    """One row for each coefficient, in the order of COEFFICIENT_COLUMNS."""
    with np.errstate(all="ignore"):
        statistics = estimates / errors
    return nan_as_undefined(
        np.array([estimates, errors, statistics, t_two_sided(statistics, df)]).T
    )


def dropped_rows_note(dropped: int) -> str:
    return f"{layout.count(dropped, 'observation')} deleted due to missingness"


@dataclass(frozen=True, repr=False, eq=False)
class LinearSummary(Record):
    """The result of `summary` of a fit."""

    fit: LinearModel
    call: ModelCall
    _tests: np.ndarray
    _explained: float  # The sum of squares beyond the intercept and the offset.
    _shows_correlation: bool

    @property
    def terms(self) -> Terms:
        return self.fit.terms

    @property
    def residuals(self) -> Any:
        """Weighted, if the fit is."""
        return self.fit.labelled_residuals(weighted=True)

    @property
    def weights(self) -> Column | None:
        return self.fit.weights

    @property
    def coefficients(self) -> Table:
        return Table(self._tests.copy(), self.fit.kept_names(), COEFFICIENT_COLUMNS)

    @property
    def aliased(self) -> Vector:
        return self.fit.coefficients.isna()

    @property
    def sigma(self) -> Statistic:
        return Statistic(math.sqrt(self.fit.variance))

    @property
    def df(self) -> Column:
        return Column([self.fit.rank, self.fit.df_residual, self.fit.design.width])

    @property
    def r_squared(self) -> Statistic:
        return Statistic(
            _ratio(self._explained, self._explained + self.fit.rss) if self._model_df else 0
        )

    @property
    def adj_r_squared(self) -> Statistic:
        shrinkage = _ratio(self._model_df + self.fit.df_residual, self.fit.df_residual)
        return Statistic(
            1 - (1 - self.r_squared) * shrinkage if self.fit.df_residual else UNDEFINED
        )

    @property
    def fstatistic(self) -> Vector | None:
        return Vector(self._f_test, ["value", "numdf", "dendf"]) if self._model_df else None

    @property
    def cov_unscaled(self) -> Table:
        return Table(self.fit.covariance(1.0), self.fit.kept_names(), self.fit.kept_names())

    @property
    def correlation(self) -> Table:
        reach = self.fit.solution.reach
        return self.cov_unscaled / np.outer(reach, reach)

    @property
    def _model_df(self) -> int:
        return self.fit.rank - self.fit.design.intercept

    @property
    def _f_test(self) -> tuple[float, int, int]:
        value = _ratio(self._explained / self._model_df, self.fit.variance)
        return value, self._model_df, self.fit.df_residual

    @cached_property
    def _quartiles(self) -> list[float]:
        return list(self.fit.sample.quartiles(self.fit.residual_function(weighted=True)).tolist())

    def _lines(self) -> list[str]:
        fit, digits = self.fit, settings.fewer_digits(3)
        sigma = format_number(float(f"{self.sigma:.{digits}g}") if fit.df_residual else UNDEFINED)
        lines = ["", "Call:", *self.call._lines(), "", *self._residual_lines(digits), ""]
        lines += self._coefficient_lines(digits)
        lines += ["", f"Residual standard error: {sigma} on {fit.df_residual} degrees of freedom"]
        if fit.sample.census.dropped:
            lines.append(f"  ({dropped_rows_note(fit.sample.census.dropped)})")
        if self._model_df:
            value, numerator, denominator = self._f_test
            (p_value,) = format_p_values([float(f_upper(*self._f_test))], digits)
            lines += [
                f"Multiple R-squared:  {format_general(self.r_squared, digits)},\t"
                f"Adjusted R-squared:  {format_general(self.adj_r_squared, digits)} ",
                f"F-statistic: {format_general(value, digits)} on {numerator} and {denominator} DF,"
                f"  p-value: {p_value}",
            ]
        if self._shows_correlation and fit.rank > 1:
            lines += ["", "Correlation of Coefficients:", *self._correlation_lines(digits)]
        return [*lines, ""]

    def _residual_lines(self, digits: int) -> list[str]:
        fit = self.fit
        title = "Weighted Residuals:" if fit.sample.census.weights_vary else "Residuals:"
        if fit.df_residual > 5:
            cells = format_numbers(zap_small(self._quartiles, digits + 1), digits)
            return [title, *layout.named_vector(["Min", "1Q", "Median", "3Q", "Max"], cells)]
        if not fit.df_residual:
            return [title, f"ALL {fit.rank} residuals are 0: no residual degrees of freedom!"]
        residuals = fit.residual_function(weighted=True)

        def listed(matrix: DesignMatrix) -> tuple[list[str], np.ndarray]:
            return row_names(matrix.frame.labels), residuals(matrix)

        names, values = zip(*fit.sample.collect(listed), strict=True)
        cells = format_numbers(np.concatenate(values), digits)
        return [title, *layout.named_vector([name for part in names for name in part], cells)]

    def _coefficient_lines(self, digits: int) -> list[str]:
        design, solution = self.fit.design, self.fit.solution
        if not design.width:
            return ["No Coefficients"]
        aliased = len(solution.aliased)
        note = f" ({aliased} not defined because of singularities)" if aliased else ""
        columns = solution.spread(self._tests, np.nan).T.tolist()
        table = coefficient_table(
            design.names, COEFFICIENT_COLUMNS, columns, COEFFICIENT_ROLES, digits
        )
        return [f"Coefficients:{note}", *table]

    def _correlation_lines(self, digits: int) -> list[str]:
        names, size = self.fit.kept_names(), self.fit.rank
        cells = format_numbers(round_decimals(self.correlation, 2).ravel(), digits, min_decimals=2)
        columns = [
            [cells[row * size + column] if row > column else "" for row in range(1, size)]
            for column in range(size - 1)
        ]
        return layout.matrix(names[1:], names[:-1], columns, right=False)


def _ratio(numerator: float, denominator: float) -> float:
    if denominator:
        return numerator / denominator
    return math.inf if numerator > 0 else UNDEFINED


def summarise(fit: LinearModel, correlation: bool = False) -> LinearSummary:
    solution = fit.solution
    effects = solution.effects[:, fit.which]
    errors = solution.reach * math.sqrt(fit.variance)
    tests = coefficient_tests(fit.estimates[solution.kept], errors, fit.df_residual)
    if fit.variance * fit.sample.census.rows < 1e-30 * float(effects @ effects):
        warn("The fit is essentially perfect, so its standard errors and tests mean little.")
    beyond = effects[fit.design.intercept :]
    return LinearSummary(fit, fit.call, tests, float(beyond @ beyond), correlation)


class Summaries(Printed, dict[str, LinearSummary]):
    """One summary for each response, under R's names: `Response mpg`."""

    def _lines(self) -> list[str]:
        return [line for name, one in self.items() for line in (f"{name} :", *one._lines(), "")]


def summarise_each(model: MultipleModel, correlation: bool) -> Summaries:
    def with_response(name: str) -> ModelCall:
        formula = Formula(Name(name), model.sample.recipe.request.formula.right)
        node = model.call.node
        return ModelCall(replace(node, arguments=(formula.node, *node.arguments[1:])))

    return Summaries(
        (f"Response {name}", replace(summarise(fit, correlation), call=with_response(name)))
        for name, fit in zip(response_labels(model), model.fits, strict=True)
    )


def response_labels(model: MultipleModel) -> Iterator[str]:
    """A name for each response: its own, or else its expression, or else its place."""
    left = model.terms.formula.left
    written = left.arguments if isinstance(left, Call) and left.function == "cbind" else ()
    for place, name in enumerate(model.response_names):
        if name.startswith("[,") and len(written) == len(model.fits):
            yield deparse(written[place])
        else:
            yield name if name and not name.startswith("[,") else f"Y{place + 1}"
