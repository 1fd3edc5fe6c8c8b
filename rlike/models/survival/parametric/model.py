"""A fit from `survreg`: its fields, and what it offers to the functions that follow a fit."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from rlike.after.coefficients.summary_lines import dropped_lines
from rlike.after.selection.refits import Refitted
from rlike.engine.design.design import Design
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.least_squares.aliasing import Aliasing
from rlike.engine.rows.source import RowSource
from rlike.fits.by_row import by_row, linear_predictor
from rlike.fits.capabilities import LinearPredictor, Scores
from rlike.fits.covariance import Covariance, MatrixCovariance
from rlike.fits.extract import residuals
from rlike.fits.families.links import LINKS, Link
from rlike.fits.newton import inverse_information
from rlike.fits.submodels import RankDeviance
from rlike.models.survival.columns import convergence_note, note_lines
from rlike.models.survival.parametric.likelihood import Lifetime, Search, search
from rlike.models.survival.risk.clusters import score_products
from rlike.models.survival.risk.groups import Groups
from rlike.models.survival.surv import response_of
from rlike.printing import layout
from rlike.printing.numbers import format_number, format_numbers, format_p_values, round_number
from rlike.results.bare import unlabelled
from rlike.results.base import Statistic
from rlike.results.tables import Table, UnnamedVector, Vector, labels
from rlike.settings import settings
from rlike.stats.distributions.tails import chi_squared_upper

MOST_STEPS = 100


@dataclass(frozen=True, repr=False, eq=False)
class ParametricModel(Refitted, LinearPredictor, Scores):
    """A fit from `survreg`, with R's fields. Its coefficients are on the scale of log time."""

    search: Search
    null: Search  # The fit with the intercept alone.
    dist: str
    is_robust: bool

    _fields = (
        *("coefficients", "icoef", "var", "naive_var", "loglik", "iter", "linear_predictors"),
        *("df", "idf", "df_residual", "scale", "dist", "weights", "offset", "call", "terms"),
        *("model", "xlevels", "contrasts", "na_action", "y", "anova"),
    )

    @property
    def lifetime(self) -> Lifetime:
        return self.search.model

    @cached_property
    def estimates(self) -> np.ndarray:
        return np.asarray(self.lifetime.uncentring @ self.search.maximum.estimates)

    @cached_property
    def names(self) -> list[str]:
        count, strata = self.lifetime.scale_count, self.lifetime.strata
        scales = [f"Log(scale[{one}])" for one in strata.levels()] if count > 1 else ["Log(scale)"]
        return [*self.design.names, *scales[:count]]

    @property
    def coefficients(self) -> Vector:
        return Vector(
            self.estimates_with_na()[: self.design.width].copy(), labels(self.design.names)
        )

    @property
    def column_aliasing(self) -> Aliasing:
        return self.search.aliasing

    @cached_property
    def aliasing(self) -> Aliasing:
        return self.column_aliasing.then(Aliasing.none(np.ones(self.lifetime.scale_count)))

    @property
    def to_columns(self) -> np.ndarray:
        return np.eye(self.design.width, len(self.names))

    @cached_property
    def centred_bread(self) -> np.ndarray:
        """The inverse information for the centred columns, with zeros for the aliased ones."""
        cells, full = (
            np.ix_(self.aliasing.kept, self.aliasing.kept),
            np.zeros((len(self.names),) * 2),
        )
        full[cells] = inverse_information(self.search.maximum.last.information[cells])
        return full

    @cached_property
    def centred_covariance(self) -> np.ndarray:
        if not self.is_robust:
            return self.centred_bread
        scores = partial(_scores, self.lifetime, self.search.maximum.estimates, None)
        return np.asarray(
            self.centred_bread @ score_products(self.source, scores) @ self.centred_bread
        )

    def _uncentred(self, matrix: np.ndarray) -> np.ndarray:
        moves = self.lifetime.uncentring[self.aliasing.kept]
        return np.asarray(moves @ matrix @ moves.T)

    @property
    def bread(self) -> np.ndarray:
        return self._uncentred(self.centred_bread)

    @cached_property
    def covariance(self) -> Covariance:
        return MatrixCovariance(self.aliasing, self._uncentred(self.centred_covariance))

    def row_scores(self) -> Callable[[DesignMatrix], np.ndarray]:
        centring = 2 * np.eye(len(self.names)) - self.lifetime.uncentring
        moves = centring.T[self.aliasing.kept]
        return partial(_scores, self.lifetime, self.search.maximum.estimates, moves)

    @property
    def test_df(self) -> float:
        return math.inf

    @property
    def means_df(self) -> int:
        return self.df_residual

    @property
    def link(self) -> Link:
        return LINKS["log"]

    @property
    def log_likelihood(self) -> float:
        return self.search.log_likelihood

    def refit(self, source: RowSource, design: Design) -> RankDeviance:
        own = self.lifetime
        strata = own.strata if source is self.source else Groups.on_rows(source, own.strata.names)
        model = Lifetime.of(source, design, strata, own.distribution, own.fixed_scale)
        found = search(source, model, None, MOST_STEPS)
        return RankDeviance(found.parameter_count, -2 * found.log_likelihood)

    def _in_full(self, matrix: np.ndarray) -> Table:
        full = self.aliasing.with_aliased(self.aliasing.with_aliased(matrix).T)
        return Table(full, labels(self.names), labels(self.names))

    @property
    def var(self) -> Table:
        return self._in_full(self.covariance.matrix())

    @property
    def naive_var(self) -> Table | None:
        return self._in_full(self.bread) if self.is_robust else None

    @property
    def icoef(self) -> Vector:
        names = ["Intercept", *self.names[self.design.width :]]
        return Vector(self.null.maximum.estimates.copy(), labels(names))

    @property
    def loglik(self) -> Any:
        """The log-likelihood with the intercept alone, and with all terms."""
        return unlabelled(np.array([self.null.log_likelihood, self.log_likelihood]))

    @property
    def iter(self) -> int:
        return self.search.maximum.iterations

    @property
    def df(self) -> int:
        return self.rank

    @property
    def idf(self) -> int:
        return self.null.parameter_count

    @property
    def scale(self) -> Any:
        scales = np.exp(self.estimates[self.design.width :])
        if len(scales) > 1:
            return Vector(scales, labels(self.lifetime.strata.levels()))
        return Statistic(self.lifetime.fixed_scale or scales[0])

    @property
    def linear_predictors(self) -> Any:
        return self.source.map_rows(
            partial(_linear_predictors, self.estimates[: self.design.width])
        )

    @property
    def fitted_values(self) -> Any:
        return np.exp(self.linear_predictors)

    @property
    def residuals(self) -> Any:
        return residuals(self)

    @property
    def y(self) -> Any:
        return response_of(self)

    @property
    def chi(self) -> Statistic:
        """The likelihood ratio statistic, against the intercept alone."""
        return Statistic(2 * (self.search.maximum.last.value - self.null.maximum.last.value))

    @property
    def note(self) -> str:
        maximum = self.search.maximum
        is_done = maximum.converged or self.specification.options["maxiter"] == 0
        infinite = maximum.infinite.copy()
        # With centred columns, any infinite slope drags the intercept along, so judge the intercept
        # by its standard error instead.
        if self.design.intercept and infinite[1:].any():
            infinite[0] = abs(self.standard_errors[0]) > 100 * np.max(self.scale)
        return convergence_note(self.names, infinite, is_done, "maxiter")

    def scale_lines(self, digits: int) -> list[str]:
        if self.lifetime.scale_count > 1:
            cells = format_numbers(self.scale.to_numpy(), digits)
            return ["Scale:", *layout.named_vector(self.lifetime.strata.levels(), cells)]
        words = "Scale fixed at" if self.lifetime.fixed_scale else "Scale="
        return [f"{words} {format_number(self.scale, digits)} "]

    def likelihood_lines(self, p_digits: int) -> list[str]:
        null, full = (format_number(round_number(one, 1)) for one in self.loglik.tolist())
        lines = [f"Loglik(model)= {full}   Loglik(intercept only)= {null}"]
        if (df := self.df - self.idf) > 0:
            p_value = format_number(chi_squared_upper(max(self.chi, 0), df), p_digits)
            if p_digits > 2:
                (p_value,) = format_p_values([chi_squared_upper(max(self.chi, 0), df)], p_digits)
            statistic = format_number(round_number(self.chi, 2))
            lines.append(f"\tChisq= {statistic} on {df} degrees of freedom, p= {p_value} ")
        return lines

    def count_lines(self) -> list[str]:
        rows = self.census.rows
        count = dropped_lines(self.census.dropped, f"n={rows} ({{}})") or [f"n= {rows} "]
        return [*count, *note_lines(self.note)]

    def _lines(self) -> list[str]:
        aliased = len(self.aliasing.aliased)
        note = f" ({aliased} not defined because of singularities)" if aliased else ""
        return [
            *("Call:", str(self.call), "", f"Coefficients:{note}", str(self.coefficients), ""),
            *(*self.scale_lines(settings.digits), ""),
            *self.likelihood_lines(settings.fewer_digits(4)),
            *self.count_lines(),
        ]


def _scores(
    model: Lifetime, point: np.ndarray, moves: np.ndarray | None, matrix: DesignMatrix
) -> np.ndarray:
    rows = model.rows(matrix)
    _, by_eta, _, by_scale, _, _ = model.by_row(point, rows)
    scores = model.spread_out(rows, by_eta, by_scale) * rows.weights
    return np.asarray(scores if moves is None else moves @ scores)


def _linear_predictors(estimates: np.ndarray, matrix: DesignMatrix) -> Any:
    return by_row(matrix.frame, linear_predictor(estimates, matrix), kind=UnnamedVector)
