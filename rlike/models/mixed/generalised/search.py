"""Finding the highest likelihood: Newton's method, from several starts if need be."""

import math

import numpy as np

from rlike.models.mixed.generalised.laplace import Laplace
from rlike.models.mixed.generalised.modes import Parameters, Problem
from rlike.models.mixed.generalised.quadratic import (
    ACCEPTABLE,
    EXACT,
    LocalQuadratic,
    evaluate,
    on_axes,
)

_MAX_STEPS = 150  # A fit takes about four, and one with infinite estimates thirty.
_ZERO = 1e-4  # A standard deviation below this share of its unit is on the boundary.
_QUICK = 5  # Rough steps continue while each divides the remaining gain by at least this.
_NEARLY_THERE = 1e-4  # After a step that gains less, the next quadratic is often the last.
_MANY_GROUPS = 8  # Of equal weight. With so many, random trials found no second minimum.
_SMALL, _LARGE = 0.05, 5  # Standard deviations to start again from, in their units.
_SEPARATING = 6  # With this standard deviation of η, most groups' chances are nearly 0 or 1.
_SPREAD_SHIFT = 3  # Large variances can stand in for the spread, so it then starts lower.


def descend(
    problem: Problem, start: Parameters, known: LocalQuadratic | None = None
) -> LocalQuadratic | None:
    """Newton's method. It gives up where it could only end at a `known` minimum."""
    if not (point := evaluate(problem, on_axes(problem, start), 1e-4)):
        return None
    here, previous, is_exact = LocalQuadratic(point, bool(problem.plan)), math.inf, False
    if not here.is_finite:
        return None
    # The last step is taken without a new Hessian, which would differ in its sixth digit.
    enough = min(1e-12 * max(problem.columns.size, problem.fixed.shape[1] / 10), 1e-8)
    for steps in range(_MAX_STEPS):
        gain = here.newton[1]
        if steps and (gain < enough or previous <= gain < ACCEPTABLE):
            break
        lower = here.downhill()
        if not lower and not is_exact:  # Inexact modes may have given too low a value here.
            lower, gain, is_exact = evaluate(problem, here.point.parameters, EXACT), math.inf, True
        if not lower:
            break
        if known and known.is_beside(lower):
            return None
        is_rough = here.is_rough and (gain > 1 or _NEARLY_THERE < gain < previous / _QUICK)
        if not (there := LocalQuadratic(lower, is_rough)).is_finite:
            break
        here, previous = there, gain
    return here


def maximise_likelihood(
    problem: Problem, starts: list[Parameters]
) -> tuple[LocalQuadratic, Laplace] | None:
    """The last quadratic and the point at its minimum, or None if no start is valid."""
    best = None
    for start in starts:
        best = _better(best, descend(problem, start))
    if not best:
        return None
    for start in _other_starts(best, starts[0].spread):
        best = _better(best, descend(problem, start, best)) or best
    for start in _starts_near_separation(best):
        best = _better(best, descend(problem, start, best)) or best
    best = _on_boundary(best)
    best = LocalQuadratic(best.point) if best.is_rough else best
    last = best.moved(best.newton[0] * best.has_converged)
    last = last._replace(root=last.root * (best.sizes > 0))
    return best, evaluate(problem, last, EXACT) or best.point


def _better(best: LocalQuadratic | None, other: LocalQuadratic | None) -> LocalQuadratic | None:
    if not (best and other):
        return best or other
    margin = ACCEPTABLE if best.has_converged or not other.has_converged else -ACCEPTABLE
    return other if other.value < best.value - margin else best


def _other_starts(best: LocalQuadratic, spread: float) -> list[Parameters]:
    """The doubtful variances all small, all large, and each alone sent to the other end."""
    if best.is_well_determined:
        return []
    doubtful = _may_have_other_minima(best.point) | (not best.has_converged)
    opposites = np.where(best.sizes < best.units / 2, _LARGE, _SMALL)
    parameters, columns = best.point.parameters, best.problem.columns

    def start(changed: np.ndarray, scales: np.ndarray | float, spread: float) -> Parameters:
        root = np.where(changed, best.axes * best.units * scales, parameters.root)
        effects = columns.times(np.diag(1.0 - changed), parameters.effects)
        return Parameters(root, spread, parameters.fixed, effects)

    if not doubtful.any():
        return []
    smaller = spread - _SPREAD_SHIFT * best.problem.response.has_spread
    each = np.eye(len(doubtful), dtype=bool)[doubtful] if doubtful.sum() > 1 else []
    together = [start(doubtful, _SMALL, spread), start(doubtful, _LARGE, smaller)]
    return together + [start(one, opposites, spread) for one in each]


def _starts_near_separation(best: LocalQuadratic) -> list[Parameters]:
    """Where the effects nearly separate the outcomes, the approximation has minima along β too.

    These starts lie some standard errors out, on each side of the flattest directions.
    """
    if best.problem.response.family.distribution.highest != 1 or best.sizes.max() < _SEPARATING:
        return []
    values, vectors = best.curvatures
    errors = (vectors / np.sqrt(np.abs(values))).T[values > 1e-6][:4]
    return [best.moved(size * one) for one in errors for size in (-5, -2.5, 2.5, 5)]


def _may_have_other_minima(point: Laplace) -> np.ndarray:
    """For each column of Λ: whether its groups are few, or most have no event or only events.

    Groups of about one row count too, if there is a spread that they could stand in for.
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


def _on_boundary(best: LocalQuadratic) -> LocalQuadratic:
    """Make exactly zero the variances that only approach it."""
    vanishing, parameters = best.sizes < _ZERO * best.units, best.point.parameters
    if not best.sizes[vanishing].any():
        return best
    exact = evaluate(best.problem, parameters._replace(root=parameters.root * ~vanishing), EXACT)
    return LocalQuadratic(exact) if exact and exact.value < best.value + ACCEPTABLE else best
