"""Finding the parameters whose estimates are infinite.

If some direction of β takes rows ever closer to their responses, a 0 or a 1, and harms no others,
the search follows it until nothing is left to gain. Those rows then have next to no weight, and
the coefficients that the other rows do not determine are the infinite ones.
"""

import numpy as np

from rlike.engine.least_squares.triangle import triangle
from rlike.models.mixed.generalised.laplace import Laplace

# A separated row's mean comes this near to its response, even under the slowest link.
_ARRIVED = 1e-4
_UNBOUNDED = 1e4  # No finite estimate gives a row's η a variance as large as this.
# The other rows do not determine a direction whose scaled singular value is below this, since that
# much is only rounding error.
_UNDETERMINED = 1e-9


def infinite_places(point: Laplace, covariance: np.ndarray, to_user: np.ndarray) -> np.ndarray:
    """The positions of the infinite estimates.

    `covariance` is that of the search's β, which `to_user` turns into the user's.
    """
    problem, mu = point.problem, point.guess.rows.mu
    (y, weights), distribution = problem.response.observed[:2], problem.response.family.distribution
    if not distribution.reaches_bounds or covariance.trace() * len(y) < _UNBOUNDED:
        return np.empty(0, dtype=int)
    has_arrived = ((y == distribution.lowest) | (y == distribution.highest)) & (
        np.abs(y - mu) < _ARRIVED
    )
    arrived = problem.fixed[:, has_arrived]
    if (arrived * (covariance @ arrived)).sum(axis=0).max(initial=0) < _UNBOUNDED:
        return np.empty(0, dtype=int)
    others = problem.fixed[:, ~has_arrived if weights is None else ~has_arrived & (weights > 0)]
    upper = np.vstack([triangle(others.T), np.zeros_like(covariance)])
    _, sizes, directions = np.linalg.svd(upper)
    moves = to_user @ directions[sizes < _UNDETERMINED * len(y) ** 0.5].T
    return np.flatnonzero(np.linalg.norm(moves, axis=1) > 1e-6 * np.linalg.norm(to_user, axis=1))


def separating_factors(point: Laplace) -> list[int]:
    """The factors with a positive variance but no group that has both successes and failures.

    The true likelihood then rises, or stays level, as that variance grows without end.
    """
    columns, response = point.problem.columns, point.problem.response
    y, weights = response.observed[:2]
    if response.family.distribution.highest != 1:
        return []
    found, counted = [], 1 if weights is None else weights
    for place, span in enumerate(columns.spans):
        groups = columns.blocks[place, place].cells
        successes, failures = (np.bincount(groups, one * counted) for one in (y, 1 - y))
        if point.parameters.root[span].any() and not (successes * failures).any():
            found.append(place)
    return found
