"""What a fit may offer. Each function that follows a fit is written once, on one of these."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from rlike.engine.design.design import Design
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.design.request import Request
from rlike.engine.least_squares.solve import Solution
from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError, listing
from rlike.fits.by_row import linear_predictor
from rlike.fits.families.links import IDENTITY, Link
from rlike.fits.fit import Fit
from rlike.language.formulas.terms import Terms
from rlike.results.tables import Table, Vector, labels

Key = frozenset[str]  # A term, whatever the order of its variables. The intercept is empty.


@dataclass(frozen=True, repr=False, eq=False)
class Estimates(Fit, ABC):
    """Coefficients, whose covariance is the dispersion times that of the solution."""

    solution: Solution
    estimates: np.ndarray  # With 0 for an aliased coefficient.

    shows_aliased: ClassVar[bool] = True
    df_method: ClassVar[str | None] = None  # Named under means, where contrast_df is approximate.
    means_caveat: ClassVar[str | None] = None  # Printed under marginal means.

    @property
    @abstractmethod
    def dispersion(self) -> float: ...

    @property
    def test_df(self) -> Any:
        """For tests of the kept coefficients: one number or one for each. Infinity gives z."""
        return self.df_residual

    def contrast_df(self, contrasts: np.ndarray) -> np.ndarray:
        """The degrees of freedom of each row, which has an entry for each kept coefficient."""
        return np.full(len(contrasts), self.test_df, dtype=float)

    @property
    def is_least_squares(self) -> bool:
        """Whether it fits the response itself, with errors that are taken to be normal."""
        return False

    @property
    def family_name(self) -> str:
        return "gaussian"

    @property
    def is_restricted(self) -> bool:
        """Whether its likelihood is REML's."""
        return False

    @property
    def by_ml(self) -> Self:
        """The same model, fitted by maximum likelihood."""
        return self

    @property
    def rank(self) -> int:
        return self.solution.rank

    @property
    def df_residual(self) -> int:
        return self.nobs - self.rank

    @property
    def coefficients(self) -> Vector:
        return Vector(self.estimates_with_na(), labels(self.design.names), copy=False)

    @property
    def standard_errors(self) -> np.ndarray:
        return np.asarray(self.solution.unit_errors * self.dispersion**0.5)

    def covariance(self) -> np.ndarray:
        return self.dispersion * self.solution.covariance()

    def estimates_with_na(self) -> np.ndarray:
        return self.solution.with_aliased(self.estimates[self.solution.kept], np.nan)

    def kept_names(self) -> list[str]:
        names = self.design.names
        return [names[at] for at in self.solution.kept] if self.solution.aliased.size else names[:]

    def term_sums(self) -> dict[str, tuple[int, float]]:
        """Each term's rank and sequential sum of squares. A wholly aliased term is left out."""
        blocks = self.design.blocks
        ranks, sums = self.solution.sums_of_squares([block.span.start for block in blocks])
        found = zip(blocks, ranks.tolist(), sums.tolist(), strict=True)
        return {
            ":".join(one.term): (rank, total) for one, rank, total in found if rank and one.term
        }

    def refuse_aliasing(self, function: str) -> None:
        if aliased := [self.design.names[column] for column in self.solution.aliased]:
            raise ArgumentError(
                f"{function}() does not apply while coefficients are aliased: {listing(aliased)}. "
                "See alias(), and remove the redundant terms."
            )


class LinearPredictor(Estimates):
    """A mean that is a function of X b, for the rows that `recipe.matrix` makes of new data."""

    @property
    def link(self) -> Link:
        return IDENTITY

    @property
    def fitted_values(self) -> Any:
        return self.by_row(partial(_means, self.link, self.estimates))

    @property
    def mean_weight(self) -> float:
        """What `solution.estimable` needs, to put its norms on the scale of a row."""
        needed = self.is_weighted and self.solution.aliased.size
        return self.source.totals.weights / self.census.rows if needed else 1.0


def _means(link: Link, estimates: np.ndarray, matrix: DesignMatrix) -> np.ndarray:
    return link.inverse(linear_predictor(estimates, matrix))


class WorkingValues(NamedTuple):
    roots: np.ndarray | None  # Of the weights; None if all are 1.
    residuals: np.ndarray  # Times those roots.


class WorkingFit(LinearPredictor):
    """A fit that is, or ended in, weighted least squares."""

    @property
    @abstractmethod
    def deviance(self) -> float: ...

    @abstractmethod
    def working_values(self) -> Callable[[DesignMatrix], WorkingValues]:
        """A function that holds no rows, so that Dask can ship it."""

    @abstractmethod
    def residuals_of_type(self, type: str) -> Callable[[DesignMatrix], np.ndarray]:
        """Such a function for "deviance", "pearson", "working" or "response" residuals."""

    @property
    def qr(self) -> Table:
        """The triangle R of the kept columns, in place of R's packed QR."""
        return Table(self.solution.factor.copy(), self.kept_names(), self.kept_names())

    @property
    def has_unit_scale(self) -> bool:
        """Whether residuals are on a known scale, so that studentising them needs no sigma."""
        return False


class Score(NamedTuple):
    rank: int
    deviance: float


@dataclass(frozen=True)
class TermFits(ABC):
    """Fits of any selection of a design's terms, and how the model judges them."""

    design: Design
    nobs: int

    @cached_property
    def columns(self) -> dict[Key, range]:
        return {frozenset(one.term): one.columns for one in self.design.blocks}

    @abstractmethod
    def score(self, terms: Iterable[Key]) -> Score: ...

    @abstractmethod
    def criterion(self, score: Score, scale: float, k: float) -> float:
        """AIC, up to a constant."""

    @abstractmethod
    def change_columns(
        self, scores: list[Score], scale: float, k: float, test: str
    ) -> dict[str, np.ndarray]:
        """The table of `drop1`, `add1` and `step`, whose first row is the unchanged model."""

    def refitting(self) -> "TermFits":
        """Fits that estimate afresh whatever these hold fixed, as `stepAIC` wants them."""
        return self

    def widened(self, wider: "TermFits") -> "TermFits":
        """The fits of a design with more terms, keeping what these hold fixed beside the terms."""
        return wider

    def deletions(self, terms: Iterable[Key]) -> list[Score]:
        return [self.score(kept for kept in self.columns if kept != term) for term in terms]

    def additions(self, base: list[Key], terms: Iterable[Key]) -> list[Score]:
        return [self.score([*base, term]) for term in terms]

    def gain(self, before: list[Key], term: Key) -> Score:
        """The rank that a term adds to some others, and the deviance that it explains."""
        small, large = self.score(before), self.score([*before, term])
        return Score(large.rank - small.rank, small.deviance - large.deviance)


class Submodels(Estimates):
    """A fit that can be compared with fits of fewer or more terms."""

    @abstractmethod
    def term_fits(self) -> TermFits: ...

    @abstractmethod
    def universe(
        self, request: Request, scope: Mapping[str, Any]
    ) -> tuple[RowSource, Callable[[Terms], TermFits]]:
        """The rows for the largest model in view, and the fits of any smaller one on them."""


class GroupedFit(LinearPredictor):
    """X b is the mean of all groups, while fitted values and residuals include each group's own."""
