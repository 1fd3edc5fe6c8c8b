"""A fitted linear model, with R's fields."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import scipy

from rlike.after.prediction.predict import residuals_by_row
from rlike.after.selection.likelihood import LogLik, logLik
from rlike.dispatch import method
from rlike.engine.design.design import Design
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.design.reduction import less_offset
from rlike.engine.design.request import Request
from rlike.engine.least_squares.solve import Triangle
from rlike.engine.rows.source import RowSource
from rlike.fits.capabilities import NormalErrors, WorkingValues
from rlike.fits.extract import residuals
from rlike.fits.fit import Fit
from rlike.fits.submodels import Submodels, TermFits
from rlike.language.formulas.terms import Terms
from rlike.models.lm.term_fits import TriangleFits
from rlike.numerics.statistics import log_or_minus_infinity
from rlike.printing import layout
from rlike.printing.numbers import UNDEFINED, format_numbers
from rlike.results.tables import Vector
from rlike.settings import settings


@dataclass(frozen=True, repr=False, eq=False)
class LinearModel(NormalErrors, Submodels):
    """The result of `lm`."""

    triangle: Triangle

    _fields = (*Fit._fields, "effects", "qr")
    cluster_type = "HC1"

    @cached_property
    def df_residual(self) -> int:  # type: ignore[override]
        return self.nobs - self.rank

    @property
    def rss(self) -> float:
        return float(self.solution.rss[0]) if self.df_residual else 0.0

    deviance = rss

    @cached_property
    def dispersion(self) -> float:
        return self.rss / self.df_residual if self.df_residual else UNDEFINED

    @property
    def parameter_count(self) -> int:
        return self.rank + 1

    @property
    def log_likelihood(self) -> float:
        return float(_log_likelihood(self))

    @property
    def residuals(self) -> Any:
        return _residuals(self)

    @property
    def effects(self) -> Vector:
        """Q'y. Its signs and its last entries depend on the choice of Q, so this builds R's Q."""
        matrix, kept = self.source.in_memory("effects"), self.solution.kept
        rows = np.column_stack([matrix.whole()[:, kept], matrix.targets[0]])
        if (weights := matrix.frame.weights) is not None:
            rows = (rows * np.sqrt(weights)[:, None])[weights > 0]
        values = rows[:, -1:]
        if self.rank:
            packed, tau = scipy.linalg.qr(rows[:, :-1], mode="raw")[0]
            values = scipy.linalg.lapack.dormqr("L", "T", packed, tau, values, 64)[0]
        return Vector(values[:, 0], self.kept_names() + [""] * self.df_residual)

    def residuals_of_type(self, type: str) -> Callable[[DesignMatrix], np.ndarray]:
        return partial(residual_values, self.estimates, type in ("deviance", "pearson"))

    def working_values(self) -> Callable[[DesignMatrix], WorkingValues]:
        return partial(_working_values, self.estimates)

    def term_fits(self) -> TermFits:
        return TriangleFits(self.design, self.nobs, self.triangle, self.solution.tolerance)

    def candidate_fits(
        self, request: Request, scope: Mapping[str, Any]
    ) -> tuple[RowSource, Callable[[Terms], TermFits]]:
        """One triangle with a dummy for every level, which is recoded for each model.

        With an absorbed factor, reading the rows for each model costs less.
        """
        source = self.source.reopened(request, scope, less_offset, saturated=True)
        saturated = source.recipe.design
        rows = None if saturated.absorbed else source.triangle(less_offset).rows

        def term_fits(terms: Terms) -> TermFits:
            design = Design(terms, saturated.prototypes, request)
            if rows is None:
                triangle = source.triangle_on(design, less_offset)
            else:
                triangle = Triangle(design.recoding(saturated, rows), design.width)
            return TriangleFits(
                design, source.census.observations, triangle, self.solution.tolerance
            )

        return source, term_fits

    def _lines(self) -> list[str]:
        cells = format_numbers(self.estimates_with_na(), settings.fewer_digits(3))
        return printed(self, layout.named_vector(self.design.names, cells, gap=2) if cells else [])


def printed(fit: Fit, coefficients: list[str]) -> list[str]:
    body = ["Coefficients:", *coefficients] if fit.design.width else ["No coefficients"]
    return ["", "Call:", *fit.call._lines(), "", *body, ""]


def residual_values(estimates: np.ndarray, weighted: bool, matrix: DesignMatrix) -> np.ndarray:
    values = matrix.times(estimates)
    np.subtract(matrix.targets[0], values, out=values)
    if weighted and matrix.frame.weights is not None:
        values *= np.sqrt(matrix.frame.weights)
    return values


def _working_values(estimates: np.ndarray, matrix: DesignMatrix) -> WorkingValues:
    weights = matrix.frame.weights
    roots = None if weights is None else np.sqrt(weights)
    return WorkingValues(roots, residual_values(estimates, True, matrix))


@method(residuals, LinearModel)
def _residuals(fit: LinearModel, type: str = "working") -> Any:
    return residuals_by_row(fit, type)


@method(logLik, LinearModel)
def _log_likelihood(fit: LinearModel, REML: bool = False) -> LogLik:
    size = fit.df_residual if REML else fit.nobs
    log_weights = fit.source.totals.log_weights if fit.is_weighted else 0.0
    value = (
        log_weights - size * (1 + log_or_minus_infinity(2 * math.pi * fit.rss / max(size, 1)))
    ) / 2
    if REML:
        value -= fit.solution.log_volume
    return LogLik.of(value, fit.parameter_count, size)
