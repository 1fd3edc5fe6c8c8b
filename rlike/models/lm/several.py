"""A linear model of several responses: one whole fit for each, on one solution."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from rlike.data.values import Matrix
from rlike.describe.data_frames import data_frame, stacked
from rlike.design.design import Design
from rlike.dispatch import method, require
from rlike.errors import ArgumentError, choose
from rlike.fits.extract import deviance, residuals, sigma, vcov
from rlike.fits.fit import Fit
from rlike.fits.specification import Specification
from rlike.formulas.deparse import deparse
from rlike.formulas.syntax import EMPTY, Call, Constant, Index, Name
from rlike.formulas.terms import Formula
from rlike.generics import summary, tidy
from rlike.inference.predict import predict
from rlike.inference.wald import Parm, chosen_places, confint
from rlike.linalg.solve import Solution, Triangle
from rlike.models.lm.model import LinearModel, printed
from rlike.models.lm.refinement import estimates
from rlike.models.lm.summary import summarise
from rlike.printing import layout
from rlike.printing.numbers import UNDEFINED, format_numbers
from rlike.results.arrays import positions
from rlike.results.base import Printed
from rlike.results.tables import Table, UnnamedVector, Vector
from rlike.rows.source import RowSource
from rlike.settings import settings


def given_names(design: Design) -> tuple[str, ...]:
    """The names of several responses, with "" for one that has none. One response gives ()."""
    response = design.prototypes[str(design.terms.response)]
    if not isinstance(response, Matrix) or len(response.columns) < 2:
        return ()
    return response.names or ("",) * len(response.columns)


def single_responses(
    specification: Specification, source: RowSource
) -> Iterator[tuple[Specification, RowSource]]:
    """Each response, under its own name, or else its expression, or else its place."""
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
    fits: tuple[LinearModel, ...]

    description = "several responses. Fit one at a time"

    @classmethod
    def of(
        cls,
        specification: Specification,
        source: RowSource,
        solution: Solution,
        triangle: Triangle,
        single: type[LinearModel],
    ) -> Self:
        fits = []
        for place, (own, rows) in enumerate(single_responses(specification, source)):
            part = solution.of_response(place)
            fits.append(single(own, rows, part, estimates(rows, part), triangle.of_response(place)))
        return cls(specification, source, solution, tuple(fits))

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
        if not isinstance(results[0], pd.Series):
            raise ArgumentError("With Dask data, fit one response at a time to get results by row.")
        return Table(np.column_stack(results), results[0].index, self.response_names)

    @property
    def coefficients(self) -> Table:
        return self.gather([fit.coefficients for fit in self.fits])

    @property
    def fitted_values(self) -> Table:
        return self.gather([fit.fitted_values for fit in self.fits])

    @property
    def residuals(self) -> Table:
        return _residuals(self)

    def _lines(self) -> list[str]:
        cells = format_numbers(self.coefficients.to_numpy().T.ravel(), settings.fewer_digits(3))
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
    return summarise(require(object, LinearModel, "summary_lm"), correlation)


@method(residuals, MultipleModel)
def _residuals(model: MultipleModel, type: str | None = None) -> Table:
    return model.gather([residuals(fit, type) for fit in model.fits])


@method(predict, MultipleModel)
def _predict(model: MultipleModel, newdata: Any = None, type: str = "response") -> Table:
    choose("type", type, ["response"])
    return model.gather([predict(fit, newdata) for fit in model.fits])


def _per_response(function: Any, model: MultipleModel) -> Vector:
    kind = Vector if any(given_names(model.design)) else UnnamedVector
    return kind([float(function(fit)) for fit in model.fits], model.response_names)


method(sigma, MultipleModel)(lambda model: _per_response(sigma, model))
method(deviance, MultipleModel)(lambda model: _per_response(deviance, model))


@method(vcov, MultipleModel)
def _vcov(model: MultipleModel, complete: bool = True) -> Table:
    solution, names = model.solution, model.coefficient_names()
    unscaled = solution.with_aliased(solution.with_aliased(solution.covariance(), np.nan).T, np.nan)
    products = solution.leftover.T @ solution.leftover
    scale = products / model.df_residual if model.df_residual else np.full_like(products, UNDEFINED)
    kept = np.tile(complete | ~np.isnan(unscaled.diagonal()), len(scale))
    return Table(Table(np.kron(scale, unscaled), names, names).iloc[kept, kept])


@method(confint, MultipleModel)
def _confint(model: MultipleModel, parm: Parm = None, level: float = 0.95) -> Table:
    names = model.coefficient_names()
    table = pd.concat([confint(fit, level=level) for fit in model.fits]).set_axis(names)
    return Table(table.iloc[chosen_places(parm, names)])


@method(tidy, MultipleModel)
def _tidy(model: MultipleModel, **options: Any) -> pd.DataFrame:
    return stacked(
        data_frame({"response": fit.terms.response}, tidy(fit, **options)) for fit in model.fits
    )
