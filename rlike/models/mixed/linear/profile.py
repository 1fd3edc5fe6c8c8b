"""The likelihood of a linear mixed model by its covariance, sigma and one coefficient.

The other coefficients are profiled out. With r the residual from X b in units of sigma, minus twice
the log-likelihood is log |V| + n log(sigma²) + r'V⁻¹r, and a constant.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from rlike.dispatch import method
from rlike.fits.newton import Derivatives
from rlike.models.mixed.common.intervals import Surface, surfaces
from rlike.models.mixed.linear.derivatives import Point
from rlike.models.mixed.linear.model import LinearMixedModel


@method(surfaces, LinearMixedModel)
def _surfaces(fit: LinearMixedModel) -> Callable[[int | None], Surface]:
    def surface(place: int | None) -> Surface:
        chosen = [] if place is None else [fit.estimates[fit.solution.kept[place]]]
        others = np.array([*chosen, math.log(fit.dispersion)])
        return Surface(partial(_derivatives, fit, place), others)

    return surface


def _derivatives(
    fit: LinearMixedModel,
    place: int | None,
    root: np.ndarray,
    directions: np.ndarray,
    others: np.ndarray,
) -> Derivatives:
    sigma, count = np.exp(others[-1] / 2), len(directions)
    if not np.isfinite(root / sigma).all():
        return Derivatives(math.nan, others, others)
    point = Point(fit.objective, root / sigma)
    solution, size = fit.objective.solution(point.upper), len(point.upper)
    # In the basis of the tangents: r, how it changes with the coefficient, and the free part of X.
    residual, by_coefficient, free = (
        np.zeros(size),
        np.zeros(size),
        np.diag(np.arange(size) < size - 1) * 1.0,
    )
    residual[-1] = solution.leftover[0, 0] / sigma
    if place is not None:
        row = solution.inverse[place]
        by_coefficient[:-1] = -row / (row @ row) / sigma
        residual += by_coefficient * (others[0] - row @ solution.effects[:, 0])
        free[:-1, :-1] -= np.outer(row, row) / (row @ row)
    squares, falls = residual @ residual, point.tangents @ residual
    rise = point.log_determinant - fit.point.log_determinant + squares - fit.nobs
    rise += fit.nobs * (others[-1] - math.log(fit.dispersion))

    # The derivatives by the entries of Σ, the coefficient and log(sigma²), each with the others
    # held fixed.
    traces, products = point.overlaps(1, residual[:, None])
    slopes = point.traces - falls @ residual
    moves = np.array([2 * by_coefficient, -residual])  # Twice the changes of r.
    gradient = np.concatenate([slopes, moves @ residual + [0, fit.nobs]])
    last = moves @ moves.T / 2 + np.array([[0, 1], [1, 0]]) * (moves[0] @ moves[1]) / 2
    last[1, 1] = squares
    across = -falls @ moves.T
    hessian = np.block(
        [[2 * (products[..., 0, 0] - falls @ free @ falls.T) - traces, across], [across.T, last]]
    )

    # Σ is root root' / sigma², so it changes with the directions and with sigma.
    _, rows, columns, _ = point.entries
    to_frame = (point.covariance.axes / point.units).T / sigma
    changes = to_frame @ np.concatenate([directions, [0 * root, -root / 2]])
    halves = changes @ (to_frame @ root).T
    jacobian = np.hstack(
        [(halves + halves.swapaxes(1, 2))[:, rows, columns], np.eye(count + 2)[:, count:]]
    )
    bending = 2 * np.tensordot(point.entries.as_matrix(slopes) @ changes, changes, ([1, 2], [1, 2]))
    through_covariance = jacobian[:, :-2] @ slopes
    bending[-1] -= through_covariance / 2
    bending[:-1, -1] = bending[-1, :-1]
    gradient, hessian = jacobian @ gradient, jacobian @ hessian @ jacobian.T + bending
    if place is None:
        gradient, hessian = (
            np.delete(gradient, count),
            np.delete(np.delete(hessian, count, 0), count, 1),
        )
    return Derivatives(fit.log_likelihood - float(rise) / 2, -gradient / 2, hessian / 2)
