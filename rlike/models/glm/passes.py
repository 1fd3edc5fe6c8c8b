"""The passes over the rows from which a fit is made, in memory or on Dask."""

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
from rlike.engine.design.reweighting import Newton, Reweighting
from rlike.engine.least_squares.solve import Triangle
from rlike.engine.rows.source import RowSource
from rlike.errors import DataError
from rlike.fits.families.distributions import Observed, Tally
from rlike.fits.families.family import Family
from rlike.fits.families.response import observe, tally
from rlike.numerics.threads import blas_for

_Result = TypeVar("_Result")
_Merge: TypeAlias = Callable[[list[_Result]], _Result]
Point: TypeAlias = np.ndarray | None  # Coefficients; or None for the family's first means.


class Step(NamedTuple):
    """The least squares problem at a point."""

    triangle: Triangle | None
    deviance: float  # NaN if the point is not valid.
    squares: float  # Of the weighted working residuals.
    newton: Newton | None  # If it came with the triangle.
    tally: Tally

    @classmethod
    def merge(cls, parts: list["Step"]) -> "Step":
        triangles, deviances, squares, _, tallies = zip(*parts, strict=True)
        triangle = merge_triangles(list(triangles)) if all(triangles) else None
        return cls(triangle, sum(deviances), sum(squares), None, Tally.merge(tallies))


class Closing(NamedTuple):
    """What is wanted of the last point, which needs no triangle."""

    deviance: float
    pearson: float = 0.0  # With the weights of the last step, as in R.
    likelihood_terms: float = 0.0
    null_deviance: float = 0.0
    move: float = 0.0  # The most that the last step changed a linear predictor.

    @classmethod
    def merge(cls, parts: list["Closing"]) -> "Closing":
        *sums, moves = zip(*parts, strict=True)
        return cls(*map(sum, sums), max(moves))  # type: ignore[call-arg]


def means(
    family: Family, observed: Observed, values: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """The linear predictor and the means: from X b, or else the family's first ones."""
    if values is None:
        mu = family.distribution.start(observed)
        return family.link_record.function(mu), mu
    eta = values if observed.offset is None else values + observed.offset
    return eta, family.link_record.inverse(eta)


class Partition:
    """Rows that are held together."""

    def __init__(self, family: Family, design: Design, matrix: DesignMatrix) -> None:
        self.matrix = matrix.with_design(design)
        self.observed = observe(family, self.matrix)
        self.tally = tally(family, self.observed)

    @cached_property
    def blocks(self) -> Reweighting:
        return Reweighting(self.matrix)

    def step(self, family: Family, point: Point) -> Step:
        def weigh(rows: slice, values: np.ndarray) -> Any:
            observed = self.observed.part(rows)
            eta, mu = means(family, observed, None if point is None else values)
            weights, residuals = family.working(observed, eta, mu)
            if point is None:
                residuals += eta if observed.offset is None else eta - observed.offset
            return weights, residuals, family.deviance(observed, eta, mu)

        coefficients = np.zeros(self.matrix.design.width) if point is None else point
        triangle, deviance, squares, newton = self.blocks.weighed(coefficients, weigh)
        return Step(triangle, deviance if triangle else math.nan, squares, newton, self.tally)

    def map_runs(self, function: Callable[..., _Result], *points: np.ndarray) -> list[_Result]:
        """A function of the response on each run of rows, and of X times each point there."""

        @np.errstate(all="ignore")
        def of_run(rows: slice, *values: np.ndarray) -> _Result:
            return function(self.observed.part(rows), *values)

        return list(self.blocks.map_times(of_run, *points))


def _deviance(family: Family, observed: Observed, values: np.ndarray) -> float:
    return family.deviance(observed, *means(family, observed, values))


def _closing(
    family: Family,
    null: Any,
    observed: Observed,
    values: np.ndarray,
    before: np.ndarray | None = None,
) -> Closing:
    """`null` is the intercept of the null model."""
    distribution, pearson = family.distribution, 0.0
    eta, mu = means(family, observed, values)
    if family.estimates_dispersion:
        weights = family.working(observed, *means(family, observed, before))[0]
        pearson = float(weights @ np.square(family.working(observed, eta, mu)[1]))
    return Closing(
        family.deviance(observed, eta, mu),
        pearson,
        distribution.likelihood_terms(observed, mu) if family.has_likelihood else 0.0,
        distribution.deviance(observed, means(family, observed, null)[1]),
        math.inf if before is None else np.maximum.reduce(np.abs(values - before), initial=0),
    )


class Problem:
    """A family and some columns, on the rows of a source. In memory, these are prepared once."""

    tally: Tally  # Known from the first step on.
    aliased: np.ndarray | None = None  # The columns that the first step set aside.

    def __init__(self, source: RowSource, design: Design, family: Family) -> None:
        self.source, self.design, self.family = source, design, family
        self._prepare = partial(Partition, family, design)
        self._held = None if source.is_lazy else self._prepare(source.in_memory("glm()"))

    def with_family(self, family: Family) -> "Problem":
        """The same rows and response, for another family to fit."""
        other = copy.copy(self)
        other.family = family
        return other

    def threads(self) -> AbstractContextManager[None]:
        """To hold around many passes, each of which would else set BLAS's threads itself."""
        return blas_for(self.design.width, self.source.census.rows if self._held else 0)

    def run(self, function: Callable[[Partition], _Result], merge: _Merge[_Result]) -> _Result:
        """One pass. So that Dask can ship the function, it must not refer to the problem."""
        if self._held:
            return function(self._held)
        prepare = self._prepare
        return self.source.reduce(lambda matrix: function(prepare(matrix)), merge)

    def over_runs(
        self, function: Callable[..., _Result], merge: _Merge[Any], *points: np.ndarray
    ) -> _Result:
        """One pass of `Partition.map_runs`."""
        return self.run(lambda partition: merge(partition.map_runs(function, *points)), merge)

    def counted(self) -> Tally:
        return self.run(lambda partition: partition.tally, Tally.merge)

    def step(self, point: Point) -> Step:
        step = self.run(partial(Partition.step, family=self.family, point=point), Step.merge)
        self.tally = step.tally
        if not step.tally.observations:
            raise DataError(f"The response {self.design.terms.response!r} has no trials to fit.")
        return step

    def deviance(self, point: np.ndarray) -> float:
        return self.over_runs(partial(_deviance, self.family), sum, point)

    def close(self, point: np.ndarray, previous: Point) -> Closing:
        """The null deviance is right if there is no offset, or if the means are Poisson rates."""
        size = self.tally.exposure if self.family.link == "log" else self.tally.weight
        with np.errstate(all="ignore"):
            null = self.family.link_record.function(np.divide(self.tally.response, size))
        closing = partial(_closing, self.family, null if self.design.intercept else np.float64(0))
        points = [point] if previous is None else [point, previous]
        return self.over_runs(closing, Closing.merge, *points)
