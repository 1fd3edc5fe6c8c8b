"""What a fit may offer. Each function that follows a fit is written once, on one of these."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np

from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.least_squares.aliasing import Aliasing
from rlike.engine.least_squares.solve import Solution
from rlike.errors import ArgumentError, listing
from rlike.fits.by_row import linear_predictor
from rlike.fits.covariance import Covariance, MatrixCovariance, TriangleCovariance
from rlike.fits.families.links import IDENTITY, Link
from rlike.fits.fit import Fit
from rlike.results.tables import Table, Vector, labels


class Estimates(Fit, ABC):
    """Named parameters with a covariance. They need not be columns of X."""

    shows_aliased: ClassVar[bool] = True  # As NA, in `coef`, `vcov` and `confint`.
    has_exact_tests: ClassVar[bool] = False  # Whether joint tests are F, and not chi-squared.

    if TYPE_CHECKING:  # A model gives this as a field or as a property.

        @property
        def estimates(self) -> np.ndarray:
            """A value for each name, with 0 for an aliased parameter."""

    @property
    @abstractmethod
    def names(self) -> list[str]:
        """The names of all parameters that the covariance covers, the aliased ones included."""

    @property
    @abstractmethod
    def covariance(self) -> Covariance: ...

    @property
    @abstractmethod
    def test_df(self) -> Any:
        """Degrees of freedom: one number, or one per kept parameter. Infinity gives z tests."""

    def contrast_df(self, contrasts: np.ndarray) -> np.ndarray:
        """The degrees of freedom of each row, which has an entry for each kept parameter."""
        return np.full(len(contrasts), self.test_df, dtype=float)

    @property
    def coeftest_df(self) -> Any:
        """In place of `test_df`, for a model that R's lmtest treats otherwise than its summary."""
        return self.test_df

    @property
    def error_df(self) -> float:
        """The denominator df of a joint F test. Infinite if the model has no one such number."""
        return math.inf

    @property
    def aliasing(self) -> Aliasing:
        return self.covariance.aliasing

    @property
    def rank(self) -> int:
        return self.aliasing.rank

    @property
    def df_residual(self) -> int:
        return self.nobs - self.rank

    @property
    def coefficients(self) -> Any:
        return Vector(self.estimates_with_na(), labels(self.names), copy=False)

    @property
    def coefficient_count(self) -> int:
        """How many parameters `coeftest` and `confint_default` show. Thresholds come after them."""
        return len(self.names)

    @property
    def standard_errors(self) -> np.ndarray:
        return self.covariance.errors

    def estimates_with_na(self) -> np.ndarray:
        return self.aliasing.with_aliased(self.estimates[self.aliasing.kept], np.nan)

    def kept_names(self) -> list[str]:
        names = self.names
        return [names[at] for at in self.aliasing.kept] if self.aliasing.aliased.size else names[:]

    def refuse_aliasing(self, function: str) -> None:
        if aliased := [self.names[place] for place in self.aliasing.aliased]:
            raise ArgumentError(
                f"{function}() does not apply while coefficients are aliased: {listing(aliased)}. "
                "See alias(), and remove the redundant terms."
            )


class Likelihood(Estimates):
    """A fit that maximises a likelihood."""

    @property
    @abstractmethod
    def log_likelihood(self) -> float: ...

    @property
    def parameter_count(self) -> int:
        """The number of parameters. A model adds any beside its named ones, such as a variance."""
        return self.rank

    @property
    def is_restricted(self) -> bool:
        """Whether the likelihood is REML's."""
        return False

    @property
    def by_ml(self) -> Self:
        """The same model, fitted by maximum likelihood."""
        return self


class ColumnEstimates(NamedTuple):
    """A coefficient for each column of X, with 0 for an aliased one."""

    values: np.ndarray
    covariance: Covariance


class LinearPredictor(Estimates):
    """A mean that is a function of X b, for the rows that `recipe.matrix` makes of new data."""

    means_caveat: ClassVar[str | None] = None  # Printed under marginal means.

    @property
    @abstractmethod
    def link(self) -> Link: ...

    @property
    def mean_name(self) -> str:
        """What the inverse of the link gives, as a heading for marginal means."""
        return "response"

    @property
    def means_df(self) -> Any:
        """In place of `test_df`, for a model that R's emmeans treats otherwise than its summary."""
        return self.test_df

    @property
    def column_aliasing(self) -> Aliasing:
        """The aliasing of X's columns. A model overrides it if they are not its parameters."""
        return self.aliasing

    @property
    def to_columns(self) -> np.ndarray | None:
        """The matrix that takes the parameters to b, or None if they are b.

        An intercept that is no parameter gets a combination of others, such as a mean threshold.
        """
        return None

    def on_columns(self, covariance: Covariance | None = None) -> ColumnEstimates:
        """b and its covariance, from the fit's own covariance of the parameters or another."""
        covariance, moves = covariance or self.covariance, self.to_columns
        if moves is None:
            assert len(self.names) == self.design.width, "The model must give to_columns."
            return ColumnEstimates(self.estimates, covariance)
        aliasing = self.column_aliasing
        moved = MatrixCovariance(aliasing, covariance.of(moves[aliasing.kept]))
        return ColumnEstimates(moves @ self.estimates, moved)

    @property
    def fitted_values(self) -> Any:
        return self.by_row(partial(_means, self.link, self.on_columns().values))

    @property
    def mean_weight(self) -> float:
        """The mean weight, which `Aliasing.estimable` needs to scale its norms to one row."""
        needed = self.is_weighted and self.column_aliasing.aliased.size
        return self.source.totals.weights / self.census.rows if needed else 1.0


def _means(link: Link, estimates: np.ndarray, matrix: DesignMatrix) -> np.ndarray:
    return link.inverse(linear_predictor(estimates, matrix))


class GroupedFit(LinearPredictor):
    """X b is for the typical group, while fitted values and residuals include each group's own."""

    @property
    @abstractmethod
    def dispersion(self) -> float: ...


class Scores(Estimates):
    """A fit whose estimates set a sum over the rows to zero. Robust errors need no more."""

    cluster_type: ClassVar[str] = "HC0"  # The default of `vcovCL`.

    @abstractmethod
    def row_scores(self) -> Callable[[DesignMatrix], np.ndarray]:
        """A function that gives each row's weighted score: [kept parameter, row].

        It holds no rows, so that Dask can ship it.
        """

    @property
    @abstractmethod
    def bread(self) -> np.ndarray:
        """The inverse of minus the derivative of the summed scores."""

    def row_leverages(self) -> Callable[[DesignMatrix], np.ndarray] | None:
        """As `row_scores`, for each row's leverage, if the model has one. HC2 to HC5 need it."""
        return None


@dataclass(frozen=True, repr=False, eq=False)
class TriangleEstimates(LinearPredictor):
    """One coefficient for each column of X, with the covariance of a least squares solution."""

    solution: Solution
    estimates: np.ndarray

    @property
    @abstractmethod
    def dispersion(self) -> float: ...

    @property
    def names(self) -> list[str]:
        return self.design.names

    @property
    def aliasing(self) -> Aliasing:
        return self.solution

    @property
    def covariance(self) -> Covariance:
        return TriangleCovariance(self.solution, self.dispersion)

    def term_sums(self) -> dict[str, tuple[int, float]]:
        """Each term's rank and sequential sum of squares. A wholly aliased term is left out."""
        blocks = self.design.blocks
        ranks, sums = self.solution.sums_of_squares([block.span.start for block in blocks])
        found = zip(blocks, ranks.tolist(), sums.tolist(), strict=True)
        return {
            ":".join(one.term): (rank, total) for one, rank, total in found if rank and one.term
        }


class WorkingValues(NamedTuple):
    roots: np.ndarray | None  # The square roots of the weights; None if all are 1.
    residuals: np.ndarray  # The working residuals times those roots.


class WorkingFit(TriangleEstimates):
    """A fit that is, or ended in, weighted least squares."""

    cluster_type: ClassVar[str] = "HC0"  # The default of `vcovCL`.

    @property
    @abstractmethod
    def deviance(self) -> float: ...

    @property
    @abstractmethod
    def has_unit_scale(self) -> bool:
        """Whether residuals are on a known scale, so that studentising them needs no sigma."""

    @abstractmethod
    def working_values(self) -> Callable[[DesignMatrix], WorkingValues]:
        """A function that gives the working values. It holds no rows, so that Dask can ship it."""

    @abstractmethod
    def residuals_of_type(self, type: str) -> Callable[[DesignMatrix], np.ndarray]:
        """As `working_values`, for "deviance", "pearson", "working" or "response" residuals."""

    @property
    def error_df(self) -> float:
        return self.df_residual

    @property
    def qr(self) -> Table:
        """The triangle R of the kept columns, in place of R's packed QR."""
        return Table(self.solution.factor.copy(), self.kept_names(), self.kept_names())


class NormalErrors(WorkingFit):
    """The response is X b plus normal errors.

    So a new observation has an interval, and the residuals can be checked against that model.
    """

    has_exact_tests = True

    @property
    def has_unit_scale(self) -> bool:
        return False

    @property
    def link(self) -> Link:
        return IDENTITY

    @cached_property
    def test_df(self) -> int:
        return self.df_residual
