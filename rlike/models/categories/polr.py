"""`polr`: an ordered response, as in the R package MASS."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from rlike.after.coefficients.summary_lines import dropped_lines
from rlike.after.selection.likelihood import BIC
from rlike.dispatch import method
from rlike.engine.design.design import Design
from rlike.engine.least_squares.aliasing import Aliasing
from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError, DataError, choose, listing
from rlike.fits.capabilities import LinearPredictor
from rlike.fits.cautions import caution_lines
from rlike.fits.families.links import IDENTITY, Link
from rlike.fits.specification import ModelKind, Specification, fit_call
from rlike.fits.start import read_start
from rlike.fits.submodels import RankDeviance
from rlike.generics import glance, summary
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.grammar import Grammar
from rlike.language.formulas.terms import Formula
from rlike.models.categories.classes import Classes, check_size
from rlike.models.categories.latent import LATENTS, Latent
from rlike.models.categories.model import (
    CategoricalFit,
    CategoricalSummary,
    Prediction,
    checked_digits,
    matrix_lines,
    refit_score,
    whole_if_it_is,
)
from rlike.models.categories.ordered_response import OrderedResponse
from rlike.models.categories.ordinal import OrdinalRule, fit_ordinal
from rlike.models.categories.rows import Rows
from rlike.printing import layout
from rlike.printing.numbers import format_numbers, round_decimals
from rlike.results.tables import Table, Vector, labels
from rlike.settings import settings
from rlike.stats.describe.data_frames import data_frame


@dataclass(frozen=True, repr=False, eq=False)
class OrdinalModel(CategoricalFit, LinearPredictor):
    """The result of `polr`. As a `LinearPredictor`, it gives the mean of the latent variable."""

    latent: Latent

    title, _decimals = "ordinal regression models", 2
    _fields: ClassVar[tuple[str, ...]] = (
        *("coefficients", "zeta", "deviance", "fitted_values", "lev", "terms", "df_residual"),
        *("edf", "n", "nobs", "call", "method", "convergence", "lp", "Hessian", "model"),
        *("contrasts", "xlevels", "na_action", "anova", "infinite"),
    )

    @property
    def names(self) -> list[str]:
        return _parameter_names(self.design, self.classes)

    @property
    def coefficient_count(self) -> int:
        return self.design.width - 1

    @property
    def coefficients(self) -> Vector:
        count = self.coefficient_count
        return Vector(self.estimates_with_na()[:count], labels(self.names[:count]))

    @property
    def zeta(self) -> Vector:
        """The thresholds."""
        return Vector(self.rule.zeta.copy(), labels(self.names[self.coefficient_count :]))

    @property
    def method(self) -> str:
        return self.latent.name

    @property
    def rule(self) -> OrdinalRule:
        beta, zeta = np.split(self.estimates, [self.coefficient_count])
        return OrdinalRule(self.latent, np.concatenate([[0], beta]), zeta)

    @property
    def nobs(self) -> int:
        """As in R, the weights count cases."""
        return self.cases  # type: ignore[no-any-return]

    n = nobs

    @property
    def coeftest_df(self) -> float:
        """As in lmtest, the tests are t, unless the weights are too small to count cases."""
        return self.df_residual if self.df_residual > 0 else math.inf

    error_df = coeftest_df

    @property
    def link(self) -> Link:
        return IDENTITY

    @property
    def column_aliasing(self) -> Aliasing:
        return self.aliased_columns

    @property
    def to_columns(self) -> np.ndarray:
        """As in R's emmeans, the latent variable is 0 at the mean of the thresholds."""
        moves = np.eye(self.design.width, len(self.names), -1)
        moves[0, self.coefficient_count :] = -1 / (len(self.classes) - 1)
        return moves

    @property
    def fitted_values(self) -> Any:
        return self.source.map_rows(Prediction(self.rule, self.classes, "probs").__call__)

    @property
    def lp(self) -> Any:
        """The linear predictor, with any offset."""
        return self.by_row(self.rule.eta)

    def observations(self, source: RowSource) -> int:
        return whole_if_it_is(Classes.of(source, "polr").totals.sum())  # type: ignore[no-any-return]

    def refit(self, source: RowSource, design: Design) -> RankDeviance:
        classes = self.classes if source is self.source else Classes.of(source, "polr")
        found, is_infinite = fit_ordinal(_checked_rows(source, design, classes), self.latent)
        return refit_score(found, is_infinite)

    def closing_lines(self) -> list[str]:
        return [*super().closing_lines(), *dropped_lines(self.census.dropped, "({})")]

    def _lines(self) -> list[str]:
        body = ["Coefficients:", *self.coefficients._lines()]
        return [
            *self.call_lines(),
            *(body if self.coefficient_count else ["No coefficients"]),
            *("", "Intercepts:", *self.zeta._lines()),
            *self.closing_lines(),
            *caution_lines(self.cautions()),
        ]


def polr(
    formula: str | Formula,
    data: Any = None,
    weights: Any = None,
    start: Any = None,
    *,
    subset: Any = None,
    na_action: str | Callable[..., Any] | None = None,
    contrasts: Mapping[str, Any] | None = None,
    offset: Any = None,
    Hess: bool | None = None,
    model: bool | None = None,
    method: str = "logistic",
    env: Mapping[str, Any] | None = None,
) -> OrdinalModel:
    """Fit an ordered response by proportional odds, as in the R package MASS.

    The response is a factor of three or more levels, from the lowest. The model is
    P(y <= k) = F(zeta[k] - x'beta), and `method` chooses F: "logistic", "probit", "loglog",
    "cloglog" or "cauchit". `weights` count cases. `start` has the coefficients and then the
    thresholds. The fit always has its exact Hessian and its model frame, whatever `Hess` and
    `model` say. The other arguments are as for `lm`.

    >>> polr("Sat ~ Cont", housing, weights="Freq").zeta.round(3)
     Low|Medium Medium|High
         -0.580       0.513
    """
    given = {"weights": weights, "start": start, "subset": subset, "na_action": na_action}
    given |= {"contrasts": contrasts, "offset": offset, "Hess": Hess, "model": model}
    given |= {"method": method}
    return fit_call(POLR, Caller(polr, env), formula, data, **given)


def _parameter_names(design: Design, classes: Classes) -> list[str]:
    return [*design.names[1:], *map("|".join, pairwise(classes.levels))]


def _checked_rows(source: RowSource, design: Design, classes: Classes) -> Rows:
    if len(classes) < 3:
        raise DataError(
            f"The response {design.terms.response!r} has only {listing(classes.levels)} on the "
            "rows in use, but polr() needs three or more classes. For two, use glm() with binomial."
        )
    check_size("polr", design.width + len(classes) - 2, len(classes), design.width - 1)
    return Rows(source, design, classes)


def _fit(specification: Specification, source: RowSource) -> OrdinalModel:
    design, options = source.recipe.design, specification.options
    latent = LATENTS[choose("method", options["method"], LATENTS)]
    classes = Classes.of(source, "polr")
    rows = _checked_rows(source, design, classes)
    start = read_start(options["start"], _parameter_names(design, classes))
    if start is not None and (np.diff(start[design.width - 1 :]) <= 0).any():
        raise ArgumentError("start must end in the thresholds, and these must increase.")
    found, is_infinite = fit_ordinal(rows, latent, start)
    fit = OrdinalModel(specification, source, classes, found, rows.solution, is_infinite, latent)
    return fit.warned()


POLR = ModelKind(
    "polr",
    (
        *("formula", "data", "weights", "start", "offset", "subset", "na.action", "contrasts"),
        *("Hess", "model", "method"),
    ),
    _fit,
    {"start": None, "Hess": None, "model": None, "method": "logistic"},
    Grammar(implies_intercept=True),
    response=OrderedResponse(),
)


class OrdinalSummary(CategoricalSummary):
    """The result of `summary` of a fit from `polr`."""

    fit: OrdinalModel
    _fields = (*OrdinalModel._fields, "pc", "correlation")

    @property
    def pc(self) -> int:
        return self.fit.coefficient_count

    @property
    def coefficients(self) -> Table:
        """The table includes the thresholds.

        As in R, there are no p-values; `coeftest` and `tidy` give them.
        """
        estimates, errors = self.fit.estimates_with_na(), self.fit.errors_with_na
        values = np.column_stack([estimates, errors, estimates / errors])
        return Table(values, labels(self.fit.names), labels(["Value", "Std. Error", "t value"]))

    def _lines(self) -> list[str]:
        table, count = self.coefficients, self.pc
        body = [self._heading(), *matrix_lines(table.iloc[:count], self.digits)]
        # As in R, the thresholds are formatted together with the whole table.
        cells = format_numbers(round_decimals(table, self.digits).ravel())[3 * count :]
        columns = [cells[place::3] for place in range(3)]
        names = self.fit.names[count:]
        return [
            *self.fit.call_lines(),
            *(body if count else ["No coefficients"]),
            *("", "Intercepts:", *layout.matrix(names, list(table.columns), columns, right=False)),
            *self.fit.closing_lines(),
            *self._notes(),
        ]


@method(summary, OrdinalModel)
def _summary(
    fit: OrdinalModel, digits: int | None = None, correlation: bool = False
) -> OrdinalSummary:
    return OrdinalSummary(fit, checked_digits(digits, settings.fewer_digits(3)), correlation)


@method(glance, OrdinalModel)
def _glance(fit: OrdinalModel) -> pd.DataFrame:
    return data_frame(
        {"edf": fit.edf, "logLik": fit.log_likelihood, "AIC": fit.AIC, "BIC": BIC(fit)},
        {"deviance": fit.deviance, "df.residual": fit.df_residual, "nobs": fit.nobs},
    )
