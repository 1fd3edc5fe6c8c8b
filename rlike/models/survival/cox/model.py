"""A fitted Cox model: its fields, and what it offers to the functions that follow a fit."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from rlike.after.coefficients.summary_lines import dropped_lines
from rlike.after.coefficients.wald import wald_tests
from rlike.after.selection.refits import Refitted
from rlike.engine.design.design import Design
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.least_squares.aliasing import Aliasing
from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError
from rlike.fits.by_row import by_row
from rlike.fits.capabilities import LinearPredictor, Scores
from rlike.fits.covariance import Covariance, MatrixCovariance
from rlike.fits.families.links import LINKS, Link
from rlike.fits.newton import inverse_information
from rlike.fits.specification import ModelCall
from rlike.fits.submodels import RankDeviance
from rlike.models.survival.columns import Means, columns_of, convergence_note, note_lines
from rlike.models.survival.cox.hazard import Hazard
from rlike.models.survival.cox.likelihood import PartialLikelihood, RiskLayout, Search
from rlike.models.survival.cox.row_scores import expected_events, weighted_scores
from rlike.models.survival.grammar import strata_labels
from rlike.models.survival.risk.clusters import cluster_label, score_products
from rlike.models.survival.risk.groups import Groups
from rlike.models.survival.risk.life_table import LifeTable
from rlike.models.survival.risk.pairs import KINDS, Pairs, count_pairs
from rlike.models.survival.risk.risk_sets import RiskRows
from rlike.models.survival.surv import response_of
from rlike.models.survival.tables import numbered_matrix
from rlike.printing.coefficients import Role, coefficient_table
from rlike.printing.numbers import format_number, format_p_values, round_number
from rlike.results.bare import unlabelled
from rlike.results.base import Statistic
from rlike.results.tables import Table, UnnamedVector, Vector, labels
from rlike.settings import settings
from rlike.stats.distributions.tails import chi_squared_upper

# An infinite estimate grows by about 1 a step, and the likelihood takes some 25 steps to level off.
MOST_STEPS = 50


@dataclass(frozen=True, repr=False, eq=False)
class CoxModel(Refitted, LinearPredictor, Scores):
    """A fit from `coxph` or `clogit`, with R's fields."""

    likelihood: PartialLikelihood
    life_table: LifeTable
    search: Search
    method: str  # The rule for ties.
    init: np.ndarray
    is_robust: bool

    _fields = (
        *("coefficients", "var", "naive_var", "loglik", "score", "rscore", "wald_test", "iter"),
        *("linear_predictors", "residuals", "means", "method", "n", "nevent", "concordance"),
        *("weights", "offset", "call", "terms", "model", "xlevels", "contrasts", "na_action"),
        *("y", "anova"),
    )

    @property
    def layout(self) -> RiskLayout:
        return self.likelihood.layout

    @property
    def hazard(self) -> Hazard:
        return self.search.last

    @property
    def estimates(self) -> np.ndarray:
        return self.search.maximum.estimates

    @property
    def names(self) -> list[str]:
        return self.design.names[1:]

    @property
    def column_aliasing(self) -> Aliasing:
        return self.search.aliasing

    @cached_property
    def aliasing(self) -> Aliasing:
        return self.column_aliasing.without_first()

    @property
    def to_columns(self) -> np.ndarray:
        """As in R, marginal means are relative to a row whose columns are all zero."""
        return np.eye(len(self.names) + 1)[:, 1:]

    def _of_kept(self, matrix: np.ndarray) -> np.ndarray:
        return matrix[self.aliasing.kept][:, self.aliasing.kept]

    @cached_property
    def bread(self) -> np.ndarray:
        return inverse_information(self._of_kept(self.search.maximum.last.information))

    def row_scores(self) -> Callable[[DesignMatrix], np.ndarray]:
        return self._scores_at(self.estimates, self.hazard)

    def _scores_at(self, point: np.ndarray, hazard: Hazard) -> Callable[[DesignMatrix], np.ndarray]:
        self.refuse_exact("Scores by row")
        task = partial(weighted_scores, point, hazard, self.aliasing.kept)
        return self.likelihood.on_partition(task)

    def refuse_exact(self, what: str) -> None:
        if self.likelihood.is_exact:
            raise ArgumentError(
                f"{what} are not defined by the exact likelihood for tied events. Fit again with "
                'ties="efron", or method="efron" for clogit().'
            )

    @cached_property
    def covariance(self) -> Covariance:
        if not (self.is_robust and self.rank):
            return MatrixCovariance(self.aliasing, self.bread)
        filling = score_products(self.source, self.row_scores())
        return MatrixCovariance(self.aliasing, self.bread @ filling @ self.bread)

    @property
    def test_df(self) -> float:
        return math.inf

    @property
    def link(self) -> Link:
        return LINKS["log"]

    @property
    def log_likelihood(self) -> float:
        return float(self.search.maximum.last.value)

    @property
    def nobs(self) -> int:
        """The number of events, as in R, since they are what a Cox model learns from."""
        return self.nevent

    def observations(self, source: RowSource) -> int:
        return int(self._risk_sets_of(source)[1].counts[1].sum())

    def _risk_sets_of(self, source: RowSource) -> tuple[Groups, LifeTable]:
        if source is self.source:
            return self.layout.strata, self.life_table
        strata = Groups.on_rows(source, strata_labels(self.terms))
        return strata, LifeTable.on_rows(source, strata, self.specification.options["timefix"])

    def refit(self, source: RowSource, design: Design) -> RankDeviance:
        likelihood = PartialLikelihood.of(source, design, *self._risk_sets_of(source), self.method)
        search = likelihood.search(np.zeros(design.width - design.intercept), MOST_STEPS)
        return RankDeviance(search.aliasing.rank - 1, -2 * search.maximum.last.value)

    def in_full(self, matrix: np.ndarray) -> np.ndarray:
        """A matrix of the kept coefficients, with zeros for the aliased ones."""
        return self.aliasing.with_aliased(self.aliasing.with_aliased(matrix).T)

    @property
    def var(self) -> Table:
        return numbered_matrix(self.in_full(self.covariance.matrix()))

    @property
    def naive_var(self) -> Table | None:
        return numbered_matrix(self.in_full(self.bread.copy())) if self.is_robust else None

    @property
    def loglik(self) -> Any:
        """The log-likelihood at the start and at the estimates."""
        values = [self.search.maximum.first.value, self.log_likelihood]
        return unlabelled(np.array(values if self.names else values[1:]))

    def _score_test(self, variance: np.ndarray) -> Statistic:
        return _quadratic_form(self.search.maximum.first.score[self.aliasing.kept], variance)

    @property
    def score(self) -> Statistic:
        return self._score_test(self._of_kept(self.search.maximum.first.information))

    @cached_property
    def rscore(self) -> Statistic | None:
        if not self.is_robust:
            return None
        scores = self._scores_at(self.init, self.search.first)
        return self._score_test(score_products(self.source, scores))

    @property
    def wald_test(self) -> Statistic:
        moved = (self.estimates - self.init)[self.aliasing.kept]
        return _quadratic_form(moved, self.covariance.matrix())

    @property
    def iter(self) -> int:
        return self.search.maximum.iterations

    @property
    def n(self) -> int:
        return self.census.rows

    @property
    def nevent(self) -> int:
        return int(self.layout.slots.events.sum())

    @cached_property
    def reference(self) -> np.ndarray:
        """R's `means`: the mean of each column, but 0 for a dummy."""
        means = self.layout.means
        # With start times, R's means are unweighted.
        if self.is_weighted and self.life_table.has_entries:
            means = Means.on_rows(self.source, self.design, Groups((), ()), weighted=False)
        return np.where(means.not_dummies, means.overall[:-1], 0)

    @property
    def means(self) -> Vector:
        return Vector(self.reference.copy(), labels(self.names))

    @property
    def linear_predictors(self) -> Any:
        return self.source.map_rows(partial(_linear_predictors, self.reference, self.estimates))

    @property
    def y(self) -> Any:
        return response_of(self)

    @property
    def fitted_values(self) -> Any:
        return self.linear_predictors

    def on_rows(self, function: Callable[..., Any]) -> Callable[[DesignMatrix], Any]:
        """Bind a function of the coefficients, the hazard and some rows to this fit."""
        return self.likelihood.on_partition(partial(function, self.estimates, self.hazard))

    @property
    def residuals(self) -> Any:
        return self.by_row(self.on_rows(martingale_residuals))

    @cached_property
    def pairs(self) -> tuple[Pairs, float]:
        """The pairs behind the concordance, and its variance."""
        rows = self.likelihood.in_memory("The concordance")
        pairs, label = count_pairs(rows, rows.log_risk(self.estimates)), cluster_label(self.source)
        matrix = self.source.in_memory("The concordance")
        clusters = matrix.variable(label) if label and self.is_robust else None
        return pairs._replace(influence=np.zeros(0)), pairs.variance(clusters)

    @property
    def concordance(self) -> Vector:
        pairs, variance = self.pairs
        values = [*pairs.counts.sum(axis=0), pairs.concordance, math.sqrt(variance)]
        return Vector(np.array(values), labels([*KINDS, "concordance", "std"]))

    @property
    def note(self) -> str:
        maximum = self.search.maximum
        is_done = maximum.converged or self.specification.options["iter_max"] == 0
        return convergence_note(self.names, maximum.infinite, is_done, "iter_max")

    def wald_table(self, p_title: str, scale: float = 1) -> dict[str, np.ndarray]:
        kept, pad = self.aliasing.kept, self.aliasing.with_aliased
        tests = wald_tests(
            self.estimates[kept] * scale, self.standard_errors * abs(scale), math.inf
        )
        estimates, _, z, p = pad(tests, np.nan).T
        with np.errstate(over="ignore"):
            columns = {"coef": estimates, "exp(coef)": np.exp(estimates)}
        columns["se(coef)"] = pad(np.sqrt(self.bread.diagonal()) * abs(scale))
        if self.is_robust:
            columns["robust se"] = pad(tests[:, 1])
        return columns | {"z": z, p_title: p}

    def table_lines(self, columns: dict[str, np.ndarray], *, stars: bool) -> list[str]:
        roles = [Role.ESTIMATE] * (len(columns) - 2) + [Role.STATISTIC, Role.P_VALUE]
        values, digits = [one.tolist() for one in columns.values()], settings.fewer_digits(3)
        return coefficient_table(self.names, list(columns), values, roles, digits, stars=stars)

    @property
    def shown_call(self) -> ModelCall:
        return self.call

    def _lines(self) -> list[str]:
        if not self.names:
            count = dropped_lines(self.census.dropped, f"  n={self.n} ({{}})") or [
                f"  n= {self.n} "
            ]
            value = format_number(self.log_likelihood)
            return [f"Call:  {self.call}", "", "Null model", f"  log likelihood= {value} ", *count]
        ratio = 2 * (self.log_likelihood - self.search.maximum.first.value)
        statistic = format_number(round_number(ratio, 2), settings.fewer_digits(3))
        (p_value,) = format_p_values(
            [chi_squared_upper(ratio, self.rank)], settings.fewer_digits(3)
        )
        return [
            *("Call:", str(self.shown_call), ""),
            *self.table_lines(self.wald_table("p"), stars=False),
            "",
            f"Likelihood ratio test={statistic}  on {self.rank} df, p={p_value}",
            f"n= {self.n}, number of events= {self.nevent} ",
            *dropped_lines(self.census.dropped, "   ({})"),
            *note_lines(self.note),
        ]


def _quadratic_form(values: np.ndarray, variance: np.ndarray) -> Statistic:
    return Statistic(values @ inverse_information(variance) @ values)


def martingale_residuals(coefficients: np.ndarray, hazard: Hazard, rows: RiskRows) -> np.ndarray:
    return np.asarray(rows.lifetimes.event - expected_events(coefficients, hazard, rows))


def _linear_predictors(reference: np.ndarray, estimates: np.ndarray, matrix: DesignMatrix) -> Any:
    values = estimates @ (columns_of(matrix, matrix.design) - reference[:, None])
    offset = matrix.frame.offset
    return by_row(matrix.frame, values if offset is None else values + offset, kind=UnnamedVector)
