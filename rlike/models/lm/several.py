"""A linear model of several responses: one whole fit for each, on one solution."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from rlike.after.coefficients.wald import Parm, chosen_places, confint, interval_table, wald_confint
from rlike.after.prediction.predict import predict
from rlike.dispatch import method
from rlike.engine.design.design import Design
from rlike.engine.least_squares.solve import Solution, Triangle
from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError, choose
from rlike.fits.extract import deviance, residuals, sigma, vcov
from rlike.fits.fit import Fit
from rlike.fits.specification import Specification
from rlike.generics import summary, tidy
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import EMPTY, Call, Constant, Index, Name
from rlike.language.formulas.terms import Formula
from rlike.language.values.convert import is_dask
from rlike.language.values.kinds import Matrix
from rlike.language.values.row_labels import row_index
from rlike.models.lm.model import LinearModel, printed
from rlike.models.lm.refinement import estimates
from rlike.models.lm.summary import summarise
from rlike.printing import layout
from rlike.printing.numbers import UNDEFINED, format_numbers
from rlike.results.arrays import positions
from rlike.results.bare import as_printed, as_rows
from rlike.results.base import Printed
from rlike.results.tables import Table, UnnamedVector, Vector, labels
from rlike.settings import settings
from rlike.stats.describe.data_frames import data_frame, stacked


def given_names(design: Design) -> tuple[str, ...]:
    """The names of several responses, with "" for one that has none. One response gives ()."""
    response = design.prototypes[str(design.terms.response)]
    if not isinstance(response, Matrix) or len(response.columns) < 2:
        return ()
    return response.names or ("",) * len(response.columns)


def _single_responses(
    specification: Specification, source: RowSource
) -> Iterator[tuple[Specification, RowSource]]:
    """Each response's specification and rows. Its label is its name, expression or position."""
    terms, names = source.recipe.design.terms, given_names(source.recipe.design)
    left = terms.variables[str(terms.response)]
    written = left.arguments if isinstance(left, Call) and left.function == "cbind" else ()
    is_written = len(written) == len(names)
    for place, name in enumerate(names):
        column = Index(left, (EMPTY, Constant(str(place + 1), place + 1.0)), "[")
        node = written[place] if is_written else column
        name = name or (deparse(node) if is_written and not any(names) else f"Y{place + 1}")
        formula, variables = Formula(node, terms.formula.right), {name: node} | terms.variables
        own = replace(terms, formula=formula, response=name, variables=variables)
        shown = {"formula": Formula(Name(name), specification.request.formula.right).node}
        single = replace(
            specification.with_formula(formula), written={**specification.written, **shown}
        )
        yield single, source.of_response(own, place)


@dataclass(frozen=True, repr=False, eq=False)
class MultipleModel(Fit):
    """The result of `lm` with several responses."""

    solution: Solution
    triangle: Triangle
    single: type[LinearModel]  # The kind of each response's fit.

    description = "several responses. Fit one at a time"

    @classmethod
    def of(cls, *parts: Any) -> Self:
        model = cls(*parts)
        if model.source.is_lazy:
            model.fits  # noqa: B018  # Refining them reads the rows, whose files may change later.
        return model

    @cached_property
    def fits(self) -> tuple[LinearModel, ...]:
        """Each response's fit, made on demand: `manova` and `aov` tables need only the solution."""
        fits = []
        for place, (own, rows) in enumerate(_single_responses(self.specification, self.source)):
            part, triangle = self.solution.of_response(place), self.triangle.of_response(place)
            fits.append(self.single(own, rows, part, estimates(rows, part), triangle))
        return tuple(fits)

    @property
    def rank(self) -> int:
        return self.solution.rank

    @property
    def df_residual(self) -> int:
        return self.nobs - self.rank

    @property
    def response_names(self) -> list[str]:
        names = given_names(self.design)
        return list(names) if any(names) else positions(len(names), 1)

    def coefficient_names(self) -> list[str]:
        return [f"{fit.terms.response}:{name}" for fit in self.fits for name in self.design.names]

    def gather(self, results: list[Any]) -> Table:
        """One column for each response."""
        if is_dask(results[0]):
            raise ArgumentError("With Dask data, fit one response at a time to get results by row.")
        values, numbers = np.array(results).T, as_printed(results[0]).index
        return as_rows(values, row_index(results[0]), self.response_names, numbers=numbers)

    def _estimates(self) -> np.ndarray:
        return np.array([fit.estimates_with_na() for fit in self.fits])

    @property
    def coefficients(self) -> Table:
        axes = labels(self.design.names), labels(self.response_names)
        return Table(self._estimates().T, *axes, copy=False)

    @property
    def fitted_values(self) -> Table:
        return self.gather([fit.fitted_values for fit in self.fits])

    @property
    def residuals(self) -> Table:
        return _residuals(self)

    def _lines(self) -> list[str]:
        cells = format_numbers(self._estimates().ravel().tolist(), settings.fewer_digits(3))
        columns = np.reshape(cells, (len(self.fits), -1)).tolist()
        table = layout.matrix(self.design.names, self.response_names, columns, right=False, gap=2)
        return printed(self, table)


class NamedResults(Printed, dict[str, Any]):
    """A result for each response or stratum, under R's names, such as `Response mpg`."""

    def _lines(self) -> list[str]:
        return [line for name, one in self.items() for line in (f"{name} :", *one._lines(), "")]


@method(summary, MultipleModel)
def _summaries(model: MultipleModel, correlation: bool = False) -> NamedResults:
    return NamedResults(
        (f"Response {fit.terms.response}", summarise(fit, correlation)) for fit in model.fits
    )


def summary_lm(object: LinearModel | MultipleModel, *, correlation: bool = False) -> Any:
    """The regression summary of a fit, even of one from `aov`.

    >>> summary_lm(aov("weight ~ group", data=PlantGrowth)).sigma
    [1] 0.6233746
    """
    if isinstance(object, MultipleModel):
        return _summaries(object, correlation)
    return summarise(object, correlation)


@method(residuals, MultipleModel)
def _residuals(model: MultipleModel, type: str | None = None) -> Table:
    return model.gather([residuals(fit, type) for fit in model.fits])


@method(predict, MultipleModel)
def _predict(model: MultipleModel, newdata: Any = None, type: str = "response") -> Table:
    choose("type", type, ["response"])
    return model.gather([predict(fit, newdata) for fit in model.fits])


def _per_response(function: Any, model: MultipleModel) -> Vector:
    kind = Vector if any(given_names(model.design)) else UnnamedVector
    values = np.array([function(fit) for fit in model.fits])
    return kind(values, labels(model.response_names), copy=False)


method(sigma, MultipleModel)(lambda model: _per_response(sigma, model))
method(deviance, MultipleModel)(lambda model: _per_response(deviance, model))


@method(vcov, MultipleModel)
def _vcov(model: MultipleModel, complete: bool = True) -> Table:
    solution, names = model.solution, model.coefficient_names()
    products = solution.leftover.T @ solution.leftover
    scale = products / model.df_residual if model.df_residual else np.full_like(products, UNDEFINED)
    unscaled = solution.covariance()
    if complete:
        unscaled = solution.with_aliased(solution.with_aliased(unscaled, np.nan).T, np.nan)
    else:
        names = np.reshape(names, (len(scale), -1))[:, solution.kept].ravel().tolist()
    return Table(np.kron(scale, unscaled), labels(names), labels(names), copy=False)


@method(confint, MultipleModel)
def _confint(model: MultipleModel, parm: Parm = None, level: float = 0.95) -> Table:
    bounds = np.vstack([wald_confint(fit, level=level).values for fit in model.fits])
    places = chosen_places(parm, names := model.coefficient_names())
    return interval_table(bounds[places], [names[one] for one in places], level)


@method(tidy, MultipleModel)
def _tidy(model: MultipleModel, **options: Any) -> pd.DataFrame:
    return stacked(
        data_frame({"response": fit.terms.response}, tidy(fit, **options)) for fit in model.fits
    )
