"""What is to be fitted, and the passes over its rows, in memory or on Dask."""

import copy
import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from rlike.engine.design.design import Design
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.design.reduction import merge_triangles
from rlike.engine.design.reweighting import Reweighting
from rlike.engine.least_squares.aliasing import Aliasing
from rlike.engine.least_squares.solve import TOLERANCE, Solution, Triangle
from rlike.engine.rows.source import RowSource
from rlike.errors import DataError
from rlike.fits.families.distributions import Observed, ResponseSums
from rlike.fits.families.family import Family
from rlike.fits.families.response import observe, response_sums
from rlike.numerics.threads import blas_for

_Result = TypeVar("_Result")
_Merge: TypeAlias = Callable[[list[_Result]], _Result]
# None stands for the starting means, which come from the response and have no coefficients.
Coefficients: TypeAlias = np.ndarray | None
FINEST_TOLERANCE = 1e-13  # A finer one, for rank or for convergence, would measure only rounding.


class Control(NamedTuple):
    epsilon: float = 1e-8
    maxit: int = 25
    trace: bool = False


class WorkingProblem(NamedTuple):
    """The weighted least squares problem at some coefficients."""

    # The triangle of X and the working response, or None if a mean is out of range.
    triangle: Triangle | None
    deviance: float  # NaN in that case.
    pearson: float  # The weighted sum of the squared working residuals.
    sums: ResponseSums

    @classmethod
    def merge(cls, parts: list["WorkingProblem"]) -> "WorkingProblem":
        triangles, deviances, pearsons, sums = zip(*parts, strict=True)
        triangle = merge_triangles(list(triangles)) if all(triangles) else None
        return cls(triangle, sum(deviances), sum(pearsons), ResponseSums.merge(sums))

    def expected_fall(self, solution: Solution) -> float:
        """How far the deviance would fall on going to the solution, if it were quadratic."""
        return self.pearson - float(np.vdot(solution.leftover, solution.leftover))


class FinalSums(NamedTuple):
    """What the summary needs of the last coefficients."""

    deviance: float
    pearson: float  # With the weights of the last iteration, as in R.
    likelihood_terms: float
    null_deviance: float  # Right if there is no offset, or if the means are Poisson rates.
    largest_move: float  # The most that the last iteration changed a linear predictor.

    @classmethod
    def merge(cls, parts: list["FinalSums"]) -> "FinalSums":
        *sums, moves = zip(*parts, strict=True)
        return cls(*map(sum, sums), max(moves))  # type: ignore[call-arg]


def eta_and_mu(
    family: Family, observed: Observed, xb: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """The linear predictor and the means, from X b. Without X b, they are the starting ones."""
    if xb is not None:
        eta = xb if observed.offset is None else xb + observed.offset
    elif observed.eta_start is not None:
        eta = observed.eta_start
    else:
        mu = family.distribution.start(observed)
        return family.link_record.function(mu), mu
    return eta, family.link_record.inverse(eta)


class Partition:
    """Rows that are in memory together: all of them, or one partition of a Dask frame."""

    def __init__(self, family: Family, design: Design, matrix: DesignMatrix) -> None:
        self.matrix = matrix.with_design(design)
        self.observed = observe(family, self.matrix)
        self.sums = response_sums(family, self.observed)

    @cached_property
    def reweighting(self) -> Reweighting:
        return Reweighting(self.matrix)

    def linearise(self, family: Family, beta: Coefficients) -> WorkingProblem:
        def working(rows: slice, xb: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
            observed = self.observed.part(rows)
            eta, mu = eta_and_mu(family, observed, None if beta is None else xb)
            weights, residuals = family.working(observed, eta, mu)
            if beta is None:  # X b is then 0, so the residual is the whole working response.
                residuals += eta if observed.offset is None else eta - observed.offset
            return weights, residuals, family.deviance(observed, eta, mu)

        at = np.zeros(self.matrix.design.width) if beta is None else beta
        triangle, deviance, pearson = self.reweighting.triangle(at, working)
        return WorkingProblem(triangle, deviance if triangle else math.nan, pearson, self.sums)

    def map_blocks(self, function: Callable[..., _Result], *betas: np.ndarray) -> list[_Result]:
        """For each block of rows, a function of its response and of X b for each b."""

        def of_block(rows: slice, *xb: np.ndarray) -> _Result:
            with np.errstate(all="ignore"):
                return function(self.observed.part(rows), *xb)

        return list(self.reweighting.map_times(of_block, *betas))


class Problem:
    """A family and a design on the rows of a source, and when to stop iterating."""

    aliasing: Aliasing | None = None  # Which columns the first iteration set aside.
    only_deviance = False  # Whether to skip the other final sums, which would double the cost.

    def __init__(self, source: RowSource, design: Design, family: Family, control: Control) -> None:
        self.source, self.design, self.family, self.control = source, design, family, control
        self._partition = partial(Partition, family, design)
        self._in_memory = None if source.is_lazy else self._partition(source.in_memory("glm()"))

    def changed(self, **attributes: Any) -> "Problem":
        """The same rows and response, with other attributes, such as the family."""
        other = copy.copy(self)
        vars(other).update(attributes)
        return other

    def with_control(self, **limits: Any) -> "Problem":
        return self.changed(control=self.control._replace(**limits))

    def threads(self) -> AbstractContextManager[None]:
        """Set the threads of BLAS once for many passes, and not once in each."""
        return blas_for(self.design.width, self.source.census.rows if self._in_memory else 0)

    def reduce(self, function: Callable[[Partition], _Result], merge: _Merge[_Result]) -> _Result:
        """One pass. So that Dask can ship the function, it must not refer to the problem."""
        if self._in_memory:
            return function(self._in_memory)
        partition = self._partition
        return self.source.reduce(lambda matrix: function(partition(matrix)), merge)

    def reduce_blocks(
        self, function: Callable[..., _Result], merge: _Merge[Any], *betas: np.ndarray
    ) -> _Result:
        """One pass of `Partition.map_blocks`."""
        return self.reduce(lambda partition: merge(partition.map_blocks(function, *betas)), merge)

    @cached_property
    def sums(self) -> ResponseSums:
        return self.reduce(lambda partition: partition.sums, ResponseSums.merge)

    def linearise(self, beta: Coefficients) -> WorkingProblem:
        family = self.family
        working = self.reduce(lambda one: one.linearise(family, beta), WorkingProblem.merge)
        self.sums = working.sums  # This saves Dask a pass.
        if not working.sums.observations:
            raise DataError(f"The response {self.design.terms.response!r} has no trials to fit.")
        return working

    def deviance(self, beta: np.ndarray) -> float:
        """NaN if a mean is out of range."""
        return self.reduce_blocks(partial(_deviance, self.family), sum, beta)

    def final_sums(self, beta: np.ndarray, previous: Coefficients) -> FinalSums:
        if self.only_deviance:
            return FinalSums(self.deviance(beta), *[math.nan] * 4)
        size = self.sums.exposure if self.family.link == "log" else self.sums.weight
        with np.errstate(all="ignore"):
            null = self.family.link_record.function(np.divide(self.sums.response, size))
        sums = partial(_final_sums, self.family, null if self.design.intercept else np.float64(0))
        betas = [beta] if previous is None else [beta, previous]
        return self.reduce_blocks(sums, FinalSums.merge, *betas)

    def tolerance(self, deviance: float) -> float:
        """A change in the deviance that counts as none: see ?glm.control in R."""
        return self.control.epsilon * (abs(deviance) + self.small_deviance)

    @cached_property
    def small_deviance(self) -> float:
        """What is added to the deviance, so that a fit whose deviance tends to 0 can converge.

        R adds 0.1. In tiny units that swamps the deviance and ends the fit at once, and in huge
        ones it is lost in rounding. In both cases the amount here scales with the units instead.
        """
        scale = self.family.distribution.deviance_scale(self.sums)
        return 1e-3 * scale if scale < 0.01 else max(0.1, 1e-7 * scale)

    @property
    def rank_tolerance(self) -> float:
        """R uses epsilon / 1000, which is too fine for the triangle of an absorbed factor."""
        asked = min(TOLERANCE, max(self.control.epsilon / 1000, FINEST_TOLERANCE))
        return TOLERANCE if self.design.absorbed else asked

    def solve(self, working: WorkingProblem) -> Solution:
        """Weighted least squares, with the same columns aliased in every iteration.

        Some rows may come to outweigh others so far that rounding would change the rank.
        """
        assert working.triangle
        if self.aliasing is None or self.design.absorbed:
            return working.triangle.solve(self.rank_tolerance)
        return working.triangle.solve_like(self.aliasing)


def _deviance(family: Family, observed: Observed, xb: np.ndarray) -> float:
    return family.deviance(observed, *eta_and_mu(family, observed, xb))


def _final_sums(
    family: Family,
    null_intercept: Any,
    observed: Observed,
    xb: np.ndarray,
    previous_xb: np.ndarray | None = None,
) -> FinalSums:
    distribution, pearson = family.distribution, 0.0
    eta, mu = eta_and_mu(family, observed, xb)
    if family.estimates_dispersion:
        weights = family.working(observed, *eta_and_mu(family, observed, previous_xb))[0]
        pearson = float(weights @ np.square(family.working(observed, eta, mu)[1]))
    return FinalSums(
        family.deviance(observed, eta, mu),
        pearson,
        distribution.likelihood_terms(observed, mu) if family.has_likelihood else 0.0,
        distribution.deviance(observed, eta_and_mu(family, observed, null_intercept)[1]),
        math.inf if previous_xb is None else np.abs(xb - previous_xb).max(initial=0),
    )
