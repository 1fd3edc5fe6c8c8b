"""Finding the coefficients whose estimates are infinite.

A row is separated if some direction of the coefficients takes its mean ever closer to its
response, a 0 or a 1, and harms no other row. A coefficient has a finite estimate exactly if the
other rows determine it.

The steps of the fit show which case holds. The weighted residuals of a step are orthogonal to X.
If the step moves no row by as much as its working residual, they keep their signs, and then no
such direction exists (Stiemke's lemma). Otherwise more steps are taken, until they either
shrink or are themselves such a direction.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from rlike.engine.design.reduction import merge_triangles, triangle_of
from rlike.engine.least_squares.solve import Triangle
from rlike.fits.families.distributions import Observed
from rlike.fits.families.family import Family, binomial, poisson
from rlike.models.glm.irls import irls
from rlike.models.glm.irls_fit import IrlsFit
from rlike.models.glm.problem import Partition, Problem, eta_and_mu
from rlike.models.glm.restarts import best_fit

_MOVING = 0.01  # A move of eta below this is less than the working residual of any 0 or 1.
_AT_REST = _MOVING**2  # One Newton step shrinks such a move to about this.
# Where the inverse link's slope is this share of the mean response, a row has too little weight to
# affect a step.
_FLAT = 1e-12
_MORE_STEPS = 40  # Each step moves a separated row's eta by 1, so 28 take it to that slope.
# With the separated rows at these two weights, the errors that depend on them differ tenfold.
_FAINT, _FAINTER = 1e-8, 1e-10


def infinite_coefficients(problem: Problem, fit: IrlsFit) -> np.ndarray:
    """The places in X of the coefficients that have no finite estimate."""
    family, none = fit.family, np.empty(0, dtype=int)
    is_at_rest = fit.sums.largest_move < _MOVING and not fit.boundary
    if is_at_rest or not fit.rank or not (natural := _natural_family(family)):
        return none
    problem = problem.changed(family=natural)
    if family.link != family.distribution.natural_link:
        fit = best_fit(problem)
    for _ in range(_MORE_STEPS):
        if fit.previous is not None:
            rows = _Rows(natural, _FLAT * min(problem.sums.mean or 1, 1))
            step = fit.solution.estimates, fit.previous
            leaving, unsettled, moving = problem.reduce_blocks(rows.counts, sum, *step)
            if not moving:
                break
            if leaving and not unsettled:
                return _undetermined(problem, rows, step)
        if not (further := irls(problem.with_control(maxit=1), fit.estimates, monotone=True)):
            break
        fit = further
    return none


def _natural_family(family: Family) -> Family | None:
    """A family that separates the same rows, by Newton's steps. None if none can be separated."""
    if not family.distribution.reaches_bounds:
        return None
    if family.link == "log":
        return poisson()
    return binomial() if family.link in ("logit", "probit", "cauchit", "cloglog") else None


class _Rows(NamedTuple):
    """Classifies the rows of a block by what one step, from `before` to `xb`, did to them."""

    family: Family
    flat_slope: float

    def are_separated(self, observed: Observed, xb: np.ndarray, before: np.ndarray) -> np.ndarray:
        """The rows whose response lies at an infinite eta, which they approach or all but reach."""
        link, eta = self.family.link_record, eta_and_mu(self.family, observed, xb)[0]
        targets = link.function(observed.y)
        is_approaching = _moves(observed, xb, before) * np.sign(targets) > _MOVING
        has_arrived = (link.slope(eta) < self.flat_slope) & ((eta > 0) == (targets > 0))
        return np.isinf(targets) & (is_approaching | has_arrived)

    def counts(self, observed: Observed, xb: np.ndarray, before: np.ndarray) -> np.ndarray:
        """How many separated rows move, how many others are not at rest, and how many move."""
        moves = np.abs(_moves(observed, xb, before))
        separated = self.are_separated(observed, xb, before)
        kinds = separated & (moves > _MOVING), ~separated & (moves > _AT_REST), moves > _MOVING
        return np.count_nonzero(kinds, axis=1)


def _moves(observed: Observed, xb: np.ndarray, before: np.ndarray) -> np.ndarray:
    return xb - before if observed.weights is None else (xb - before) * (observed.weights > 0)


def _undetermined(problem: Problem, rows: _Rows, step: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """The coefficients whose errors grow as the separated rows lose their weight."""

    def faint_triangle(weight: float, partition: Partition) -> Triangle:
        is_separated = np.concatenate(partition.map_blocks(rows.are_separated, *step))
        weights = np.where(is_separated, weight, 1.0)
        if partition.observed.weights is not None:
            weights *= partition.observed.weights > 0
        return triangle_of(lambda _: (partition.observed.y[None], weights), partition.matrix)

    def errors(weight: float) -> np.ndarray:
        triangle = problem.reduce(partial(faint_triangle, weight), merge_triangles)
        solution = triangle.solve(problem.rank_tolerance)
        return solution.with_aliased(solution.unit_errors, np.inf)

    faint = errors(_FAINT)
    return np.flatnonzero(np.isfinite(faint) & (errors(_FAINTER) > 3 * faint))
