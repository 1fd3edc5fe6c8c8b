"""Finding the highest likelihood: Newton's method, from several starts if need be."""

import numpy as np

from rlike.models.mixed.common.search import ACCEPTABLE, LARGE, SMALL
from rlike.models.mixed.generalised.laplace import Laplace
from rlike.models.mixed.generalised.modes import Parameters, Problem
from rlike.models.mixed.generalised.quadratic import (
    EXACT,
    LocalQuadratic,
    evaluate,
    on_axes,
)

_MANY_GROUPS = 8  # With this many groups of equal weight, random trials found no second minimum.
_SEPARATING = 6  # With this standard deviation of η, most groups' chances are nearly 0 or 1.
# Large variances can take the place of the spread, so a start with them lowers it by this much.
_SPREAD_SHIFT = 3


def _descend(
    problem: Problem, start: Parameters, known: LocalQuadratic | None = None
) -> LocalQuadratic | None:
    """The minimum reached from `start`. None if that is invalid or leads to the `known` one."""
    point = evaluate(problem, on_axes(problem, start), 1e-4)
    if not (point and (here := LocalQuadratic(point, bool(problem.plan))).is_finite):
        return None
    here, is_stuck = here.descended(known)
    # Inexact modes may have given too low a value, which no step could better.
    exact = evaluate(problem, here.point.parameters, EXACT) if is_stuck else None
    if exact and (again := LocalQuadratic(exact, here.is_rough)).is_finite:
        here = again.descended(known)[0]
    return None if here.leads_to(known) else here


def maximise_likelihood(
    problem: Problem, starts: list[Parameters]
) -> tuple[LocalQuadratic, Laplace] | None:
    """The last quadratic and the point at its minimum, or None if no start is valid."""
    best = None
    for start in starts:
        best = _better(best, _descend(problem, start))
    if not best:
        return None
    for start in _other_starts(best, starts[0].spread):
        best = _better(best, _descend(problem, start, best)) or best
    for start in _starts_near_separation(best):
        best = _better(best, _descend(problem, start, best)) or best
    best = best.on_boundary()
    best = LocalQuadratic(best.point) if best.is_rough else best
    last = best.parameters_after(best.step.changes * best.has_converged)
    last = last._replace(root=last.root * (best.frame.sizes > 0))
    return best, evaluate(problem, last, EXACT) or best.point


def _better(best: LocalQuadratic | None, other: LocalQuadratic | None) -> LocalQuadratic | None:
    if not (best and other):
        return best or other
    margin = ACCEPTABLE if best.has_converged or not other.has_converged else -ACCEPTABLE
    return other if other.slopes.value < best.slopes.value - margin else best


def _other_starts(best: LocalQuadratic, spread: float) -> list[Parameters]:
    """Restarts with the doubtful variances all small, all large, and each alone reversed.

    To reverse a variance is to make it large if it was small, and small if it was large.
    """
    if best.is_well_determined:
        return []
    doubtful = _may_have_other_minima(best.point) | (not best.has_converged)
    opposites = np.where(best.frame.sizes < best.frame.units / 2, LARGE, SMALL)
    parameters, columns = best.point.parameters, best.problem.columns

    def start(changed: np.ndarray, scales: np.ndarray | float, spread: float) -> Parameters:
        root = np.where(changed, best.frame.axes * best.frame.units * scales, parameters.root)
        effects = columns.times(np.diag(1.0 - changed), parameters.effects)
        return Parameters(root, spread, parameters.fixed, effects)

    if not doubtful.any():
        return []
    smaller = spread - _SPREAD_SHIFT * best.problem.response.has_spread
    each = np.eye(len(doubtful), dtype=bool)[doubtful] if doubtful.sum() > 1 else []
    together = [start(doubtful, SMALL, spread), start(doubtful, LARGE, smaller)]
    return together + [start(one, opposites, spread) for one in each]


def _starts_near_separation(best: LocalQuadratic) -> list[Parameters]:
    """Where the effects nearly separate the outcomes, the approximation has minima along β too.

    These starts lie some standard errors out, on each side of the flattest directions.
    """
    if (
        best.problem.response.family.distribution.highest != 1
        or best.frame.sizes.max() < _SEPARATING
    ):
        return []
    values, vectors = best.curvatures
    errors = (vectors / np.sqrt(np.abs(values))).T[values > 1e-6][:4]
    return [best.parameters_after(size * one) for one in errors for size in (-5, -2.5, 2.5, 5)]


def _may_have_other_minima(point: Laplace) -> np.ndarray:
    """For each column of Λ: whether its groups are few, or most have no event or only events.

    Groups of about one row count too if the model has a spread, since their variance could take its
    place.
    """
    columns, response = point.problem.columns, point.problem.response
    y, distribution = response.observed.y, response.family.distribution
    result = np.empty(columns.width, dtype=bool)
    for place, (span, (width, _)) in enumerate(zip(columns.spans, columns.shapes, strict=True)):
        block = columns.blocks[place, place]
        information = block.of(point.observed.products).trace()
        needed = _MANY_GROUPS if columns.width == 1 else 2 * _MANY_GROUPS * width
        is_few = information.sum() ** 2 < needed * (information @ information)
        above, below = (
            np.bincount(block.cells, one)
            for one in (y > distribution.lowest, y < distribution.highest)
        )
        rivals_spread = response.has_spread and 2 * len(above) > len(y)
        result[span] = is_few or rivals_spread or np.count_nonzero(above * below) <= len(above) / 2
    return result
