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
from typing import Any

import numpy as np

from rlike.engine.design.reduction import merge_triangles, triangle_of
from rlike.engine.least_squares.solve import Triangle
from rlike.fits.families.distributions import Observed
from rlike.fits.families.family import Family, binomial, poisson
from rlike.models.glm.passes import Partition, means
from rlike.models.glm.scoring import Path, Scoring

_MOVING = 0.01  # Under no link is the working residual of a 0 or a 1 as small.
_STILL = _MOVING**2  # What one of Newton's steps leaves of such a move.
_ARRIVED = 1e-12  # Where the link is this flat, a row has too little weight to steer a step.
_MORE_STEPS = 40  # Each takes a separated row 1 further, and 28 take any to that flatness.
# With the separated rows at these weights, the errors that depend on them differ tenfold.
_FAINT, _FAINTER = 1e-8, 1e-10


def infinite_coefficients(scoring: Scoring, path: Path) -> np.ndarray:
    """Their places in X."""
    family, none = scoring.problem.family, np.empty(0, dtype=int)
    is_at_rest = path.closing.move < _MOVING and not path.boundary
    if is_at_rest or not path.solution.rank or not (natural := _natural_family(family)):
        return none
    problem, last = scoring.problem, path
    if family.link != family.distribution.natural_link:
        problem = problem.with_family(natural)
        last = Scoring(problem, scoring.control).fit()
    stepping = Scoring(problem, scoring.control._replace(maxit=1))
    for _ in range(_MORE_STEPS):
        if last.previous is not None:
            ends = last.solution.estimates, last.previous
            leaving, unsettled, moving = problem.over_runs(partial(_movements, natural), sum, *ends)
            if not moving:
                break
            if leaving and not unsettled:
                return _undetermined(stepping, ends)
        if not (further := stepping.iterate(last.estimates, careful=True)):
            break
        last = further
    return none


def _natural_family(family: Family) -> Family | None:
    """One that separates the same rows, and whose steps are Newton's; None if no row can be."""
    if not family.distribution.reaches_bounds:
        return None
    if family.link == "log":
        return poisson()
    return binomial() if family.link in ("logit", "probit", "cauchit", "cloglog") else None


def _sorted_rows(
    family: Family, observed: Observed, values: np.ndarray, before: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How far the step moved each row, and which rows are on their way out or have arrived."""
    moves, goals = values - before, family.link_record.function(observed.y)
    eta = means(family, observed, values)[0]
    has_arrived = (family.link_record.slope(eta) < _ARRIVED) & ((eta > 0) == (goals > 0))
    if observed.weights is not None:
        moves[observed.weights == 0] = 0
    return np.abs(moves), np.isinf(goals) & ((moves * np.sign(goals) > _MOVING) | has_arrived)


def _movements(*run: Any) -> np.ndarray:
    """How many rows leave, how many others have not yet come to rest, and how many move."""
    moves, is_out = _sorted_rows(*run)
    kinds = is_out & (moves > _MOVING), ~is_out & (moves > _STILL), moves > _MOVING
    return np.count_nonzero(kinds, axis=1)


def _undetermined(scoring: Scoring, ends: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    family = scoring.problem.family

    def faint_triangle(weight: float, partition: Partition) -> Triangle:
        runs = partition.map_runs(lambda *run: _sorted_rows(family, *run)[1], *ends)
        weights = np.where(np.concatenate(runs), weight, 1.0)
        if partition.observed.weights is not None:
            weights *= partition.observed.weights > 0
        return triangle_of(lambda _: (partition.observed.y[None], weights), partition.matrix)

    def errors(weight: float) -> np.ndarray:
        triangle = scoring.problem.run(partial(faint_triangle, weight), merge_triangles)
        solution = triangle.solve(scoring.tolerance)
        return solution.with_aliased(solution.unit_errors, np.inf)

    faint = errors(_FAINT)
    return np.flatnonzero(np.isfinite(faint) & (errors(_FAINTER) > 3 * faint))
