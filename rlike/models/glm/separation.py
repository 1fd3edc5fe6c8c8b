"""Finding the coefficients whose estimates are infinite.

A row is separated if some direction of the coefficients takes its mean ever closer to its
response, a 0 or a 1, and harms no other row. A coefficient has a finite estimate exactly if the
other rows determine it.

The steps of the fit show which case holds. The weighted residuals of a step are orthogonal to X.
If the step moves no row by as much as its working residual, they keep their signs, and then no
such direction exists (Stiemke's lemma). Otherwise more steps are taken, until they either
shrink or are themselves such a direction.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from rlike.design.triangles import merge_triangles, triangle_of
from rlike.linalg.solve import Triangle
from rlike.models.glm.families import Family
from rlike.models.glm.passes import Partition, Point, means
from rlike.models.glm.scoring import Path, Scoring

_MOVING = 0.01  # Under no link is the working residual of a 0 or a 1 as small.
_STILL = 1e-4
_ARRIVED = 1e-12  # A mean this near its response has too little weight to steer a step.
_MORE_STEPS = 40
# With the separated rows at these weights, the errors that depend on them differ tenfold.
_FAINT, _FAINTER = 1e-8, 1e-10


def infinite_coefficients(scoring: Scoring, path: Path) -> np.ndarray:
    """Their places in X."""
    problem, none = scoring.problem, np.empty(0, dtype=int)
    if not problem.family.distribution.reaches_bounds or not path.solution.rank:
        return none
    if path.closing.move < _MOVING and not path.boundary:
        return none
    stepping = replace(scoring, control=scoring.control._replace(maxit=1), close=problem.deviance)
    last: Path | None = path
    for _ in range(_MORE_STEPS):
        if last is None:
            break
        if last.previous is not None:
            # The whole step, even if it was cut short.
            ends = {"point": last.solution.estimates, "previous": last.previous}
            leaving, unsettled, moving = problem.run(_movements, sum, **ends)  # type: ignore[arg-type, misc]
            if not moving:
                break
            if leaving and not unsettled:
                return _undetermined(scoring, path, ends)
        last = stepping.iterate(last.estimates, careful=False)
    return none


@np.errstate(all="ignore")
def _sorted_rows(
    partition: Partition, family: Family, rows: slice, values: np.ndarray, before: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How far the step moved each row, and which rows are on their way out or have arrived."""
    observed = partition.observed.part(rows)
    moves, goals = values - before, family.link_record.function(observed.y)
    has_arrived = np.abs(means(family, observed, values)[1] - observed.y) < _ARRIVED
    if observed.weights is not None:
        moves[observed.weights == 0] = 0
    return np.abs(moves), np.isinf(goals) & ((moves * np.sign(goals) > _MOVING) | has_arrived)


def _movements(partition: Partition, family: Family, point: np.ndarray, previous: Point) -> Any:
    """How many rows leave, how many others have not yet come to rest, and how many move."""

    def count(*run: Any) -> np.ndarray:
        moves, is_out = _sorted_rows(partition, family, *run)
        kinds = is_out & (moves > _MOVING), ~is_out & (moves > _STILL), moves > _MOVING
        return np.count_nonzero(kinds, axis=1)

    assert previous is not None
    return sum(partition.blocks.map_times(count, point, previous))


def _faint_triangle(
    partition: Partition, family: Family, point: np.ndarray, previous: np.ndarray, weight: float
) -> Triangle:
    runs = partition.blocks.map_times(
        lambda *run: _sorted_rows(partition, family, *run)[1], point, previous
    )
    weights = np.where(np.concatenate(list(runs)), weight, 1.0)
    if partition.observed.weights is not None:
        weights *= partition.observed.weights > 0
    return triangle_of(lambda _: (partition.observed.y[None], weights), partition.matrix)


def _undetermined(scoring: Scoring, path: Path, ends: dict[str, Any]) -> np.ndarray:
    errors = []
    for weight in (_FAINT, _FAINTER):
        triangle = scoring.problem.run(_faint_triangle, merge_triangles, **ends, weight=weight)
        solution = triangle.solve(path.solution.tolerance)
        errors.append(solution.with_aliased(solution.unit_errors, np.inf)[path.solution.kept])
    return path.solution.kept[errors[1] >= 3 * errors[0]]
