"""Cox's partial likelihood, with its score and information, as sums over blocks of rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np

from rlike.engine.design.design import Design
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.least_squares.aliasing import Aliasing
from rlike.engine.rows.source import RowSource
from rlike.errors import DataError
from rlike.fits.newton import Derivatives, Maximum, maximise
from rlike.models.survival.columns import Means, aliasing_of, columns_of
from rlike.models.survival.cox.exact import MatchedSets
from rlike.models.survival.cox.hazard import Hazard
from rlike.models.survival.risk.groups import Groups
from rlike.models.survival.risk.life_table import LifeTable
from rlike.models.survival.risk.lifetimes import Lifetimes
from rlike.models.survival.risk.risk_sets import RiskRows, Slots, cross_products
from rlike.numerics.threads import blas_for

_SETTLED = 1e-9  # The default of `eps` on the help page of R's coxph.control.


@dataclass(frozen=True, eq=False)
class RiskLayout:
    """What is needed to place rows in their risk sets. It holds no rows."""

    design: Design
    strata: Groups
    slots: Slots
    means: Means

    @cached_property
    def centres(self) -> np.ndarray:
        """The strata's means. Subtracting them prevents overflow, and changes no likelihood."""
        return self.means.by_stratum

    def rows(self, matrix: DesignMatrix) -> RiskRows:
        lifetimes = Lifetimes.of(matrix.frame, self.strata)
        x, offset = columns_of(matrix, self.design), matrix.frame.offset
        if len(self.strata) == 1:
            x -= self.centres[:-1]
        else:
            for column, centres in zip(x, self.centres, strict=False):
                column -= centres[lifetimes.strata]
        if offset is not None:
            offset = offset - self.centres[-1][lifetimes.strata]
        return RiskRows.of(self.slots, lifetimes, x, offset)


class Evaluation(NamedTuple):
    coefficients: np.ndarray
    derivatives: Derivatives
    hazard: Hazard
    squares: np.ndarray  # The diagonal of the information before the means are taken out.


class Search(NamedTuple):
    maximum: Maximum
    aliasing: Aliasing  # The aliasing of X, with its intercept.
    first: Hazard
    last: Hazard


@dataclass(frozen=True, eq=False)
class PartialLikelihood:
    source: RowSource
    layout: RiskLayout
    is_exact: bool  # Whether there are ties that need the exact likelihood.

    @classmethod
    def of(
        cls, source: RowSource, design: Design, strata: Groups, table: LifeTable, ties: str
    ) -> Self:
        slots = Slots.of(table, ties == "efron")
        layout = RiskLayout(design, strata, slots, Means.on_rows(source, design, strata))
        return cls(source, layout, ties == "exact" and slots.events.max() > 1)

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in ("source", "layout", "is_exact")}

    def in_memory(self, purpose: str) -> RiskRows:
        self.source.in_memory(purpose)
        return self._rows

    @cached_property
    def _rows(self) -> RiskRows:
        return self.layout.rows(self.source.in_memory("The risk sets"))

    @cached_property
    def _sets(self) -> MatchedSets:
        return MatchedSets.of(self.in_memory("The exact likelihood for tied events"))

    def on_partition(self, function: Callable[[RiskRows], Any]) -> Callable[[DesignMatrix], Any]:
        """Turn a function of `RiskRows` into one of a design matrix, which Dask can ship."""
        if self.source.is_lazy:
            return partial(_on_matrix, self.layout, function)
        own = self.source.in_memory("The risk sets")
        return lambda matrix: function(self._rows if matrix is own else self.layout.rows(matrix))

    def total(self, function: Callable[[RiskRows], Any], merge: Callable[[list[Any]], Any]) -> Any:
        return self.source.reduce(self.on_partition(function), merge)

    def at(self, coefficients: np.ndarray) -> Evaluation:
        """Two passes: one sums the risk sets, and one gives each row its expected events."""
        if self.source.is_lazy:
            sums = self.total(partial(_risk_sums, coefficients), partial(np.sum, axis=0))
            hazard = Hazard.of(self.layout.slots, sums)
            value, score, products = self.total(
                partial(row_terms, coefficients, hazard), Derivatives.merge
            )
        else:
            rows = self._rows
            risk = rows.risk(log_risk := rows.log_risk(coefficients))
            hazard = Hazard.of(self.layout.slots, rows.sums(risk))
            value, score, products = _row_terms(rows, log_risk, risk * hazard.faced_by(rows))
        if self.is_exact:
            denominator, means, information = self._sets.log_denominators(rows.x, log_risk)
            found = Derivatives(value - denominator, rows.x @ rows.observed - means, information)
        else:
            found = Derivatives(
                value - hazard.log_risk_sets, score, products - hazard.products_of_means()
            )
        return Evaluation(coefficients, found, hazard, products.diagonal())

    def search(self, start: np.ndarray, most_steps: int) -> Search:
        """A column is aliased if, within every risk set, the earlier ones determine it."""
        with np.errstate(all="ignore"), blas_for(len(start) + 1, self.source.census.rows):
            first = self.at(start)
            if not first.derivatives.is_finite:
                raise DataError(
                    "The risk overflows at the start. Check the offset and init, and rescale a "
                    "predictor whose squares are too large for a double."
                )
            information, means = first.derivatives.information, self.layout.means.overall[:-1]
            aliasing = aliasing_of(information, np.sqrt(first.squares), means)
            held, latest = aliasing.aliased - 1, [first]
            if start[held].any():
                return self.search(
                    np.where(np.isin(np.arange(len(start)), held), 0, start), most_steps
                )

            def evaluation(point: np.ndarray) -> Evaluation:
                if (point != latest[0].coefficients).any():
                    latest[0] = self.at(point.copy())
                return latest[0]

            maximum = maximise(
                lambda point: evaluation(point).derivatives,
                start,
                held=held,
                most_steps=most_steps,
                settled=_SETTLED,
            )
            return Search(maximum, aliasing, first.hazard, evaluation(maximum.estimates).hazard)


def _on_matrix(
    layout: RiskLayout, function: Callable[[RiskRows], Any], matrix: DesignMatrix
) -> Any:
    with np.errstate(all="ignore"):  # A trial step may overflow, and is then halved.
        return function(layout.rows(matrix))


def _risk_sums(coefficients: np.ndarray, rows: RiskRows) -> np.ndarray:
    return rows.sums(rows.risk(rows.log_risk(coefficients)))


def row_terms(coefficients: np.ndarray, hazard: Hazard, rows: RiskRows) -> Derivatives:
    log_risk = rows.log_risk(coefficients)
    return _row_terms(rows, log_risk, rows.risk(log_risk) * hazard.faced_by(rows))


def _row_terms(rows: RiskRows, log_risk: np.ndarray, expected: np.ndarray) -> Derivatives:
    """The rows' part of the derivatives. The value and information lack the risk sets' part."""
    score = rows.x.dot(rows.observed - expected)
    return Derivatives(rows.observed.dot(log_risk), score, cross_products(rows.x, expected))
