"""Terms that turn a variable into a basis of columns: poly, bs and ns."""

import itertools
import math
from functools import partial
from typing import Any

import numpy as np
import scipy

from rlike.language.evaluation.memory import settle_all
from rlike.language.evaluation.site import Site, r_function
from rlike.language.formulas.algebra import check_size
from rlike.language.functions.operators import check_lengths
from rlike.language.values.kinds import Matrix, Value
from rlike.numerics.polynomials import Recurrence

_MAX_DEGREE = 100  # Far beyond any use, and small enough for a slip to be refused at once.


@r_function("poly", "polym")
def _poly(site: Site, *x: Value, degree: Any = None, raw: Any = False) -> Matrix:
    if degree is None and len(x) > 1 and site.is_constant(x[-1]):
        x, degree = x[:-1], x[-1]
    order = _whole(site, 1 if degree is None else degree, "degree", _MAX_DEGREE)
    check_lengths(site, *x)
    variables = [column for value in x for column in np.atleast_2d(site.numbers(value))]
    check_size(math.comb(len(variables) + order, order), "lower the degree of poly().")
    if site.number(raw):
        bases = [np.cumprod([one] * order, axis=0) for one in variables]
    else:
        bases = settle_all(
            partial(_orthogonal, site, order, *pair) for pair in enumerate(variables)
        )
    if len(bases) == 1:
        return Matrix(bases[0])
    picks = itertools.combinations_with_replacement(range(len(bases) + 1), order)
    degrees = [tuple(map(pick.count, range(len(bases)))) for pick in picks]
    degrees = sorted(degrees, key=lambda powers: powers[::-1])[1:]
    columns = [
        math.prod(basis[power - 1] for basis, power in zip(bases, powers, strict=True) if power)
        for powers in degrees
    ]
    return Matrix(np.array(columns), tuple(".".join(map(str, powers)) for powers in degrees))


def _orthogonal(site: Site, degree: int, place: int, x: np.ndarray) -> np.ndarray:
    if np.isinf(x).any():
        raise site.error("the variable has infinite values")
    recurrence = site.learn(place, lambda: Recurrence.of(x[~np.isnan(x)], degree), Recurrence.merge)
    if len(recurrence.centres) <= degree:
        raise site.error("the degree must be less than the number of distinct values")
    return recurrence.polynomials(x)


def _whole(site: Site, value: Any, name: str, most: int) -> int:
    if not 1 <= site.number(value) <= most:
        raise site.error(f"{name} must lie between 1 and {most}")
    return int(site.number(value))


def _knots(
    site: Site, x: np.ndarray, df: Any, fixed: int, knots: Any, boundary: Any, degree: int
) -> np.ndarray:
    """The full knot sequence. Without `knots`, `df - fixed` inner ones go at quantiles."""
    if boundary is None:
        moments = site.moments(x)
        low, high = moments.low, moments.high
    else:
        low, high = np.sort(site.numbers(boundary))[[0, -1]]
    if not -np.inf < low < high < np.inf:
        raise site.error("a spline needs finite values that are not all the same")
    inner = np.empty(0) if knots is None else np.sort(site.numbers(knots))
    if knots is None and df is not None and (count := _whole(site, df, "df", 1000) - fixed) > 0:

        def at_quantiles() -> np.ndarray:
            inside = x[(x >= low) & (x <= high)]
            found = np.quantile(inside, np.linspace(0, 1, count + 2)[1:-1])
            # A knot on the boundary moves in by an eighth of the way to the next knot.
            between = [*found[(found > low) & (found < high)]]
            nearest, farthest = (between[0], between[-1]) if between else (high, low)
            return np.clip(found, low + (nearest - low) / 8, high - (high - farthest) / 8)

        inner = site.learn("knots", at_quantiles, None, "Give the knots: knots = c(...)")
    if not ((inner >= low) & (inner <= high)).all():
        raise site.error(f"the knots must lie within the boundary, {low:g} to {high:g}")
    return np.concatenate([[low] * (degree + 1), inner, [high] * (degree + 1)])


def _b_splines(knots: np.ndarray, degree: int, coefficients: np.ndarray | None = None) -> Any:
    if coefficients is None:
        coefficients = np.eye(len(knots) - degree - 1)
    # A knot on the boundary adds a B-spline that is zero everywhere, and an empty interval.
    first, last = (np.count_nonzero(knots == knots[end]) - degree - 1 for end in (0, -1))
    return scipy.interpolate.BSpline(
        knots[first : len(knots) - last], coefficients[first : len(coefficients) - last], degree
    )


@r_function("bs")
def _bs(
    site: Site,
    x: Value,
    df: Any = None,
    knots: Any = None,
    degree: Any = 3,
    intercept: Any = False,
    boundary_knots: Any = None,
) -> Matrix:
    values, order = site.numbers(x), _whole(site, degree, "degree", _MAX_DEGREE)
    keep_first = bool(site.number(intercept))
    sequence = _knots(site, values, df, order + keep_first, knots, boundary_knots, order)
    return Matrix(_b_splines(sequence, order)(values).T[not keep_first :].copy())


@r_function("ns")
def _ns(
    site: Site,
    x: Value,
    df: Any = None,
    knots: Any = None,
    intercept: Any = False,
    boundary_knots: Any = None,
) -> Matrix:
    """Cubic B-splines, rotated to those with no curvature at the ends, and straight beyond."""
    values, keep_first = site.numbers(x), bool(site.number(intercept))
    sequence = _knots(site, values, df, 1 + keep_first, knots, boundary_knots, 3)
    ends = sequence[[0, -1]]
    used = np.eye(len(sequence) - 4)[:, not keep_first :]
    curvature = _b_splines(sequence, 3, used)(ends, nu=2)
    natural = _b_splines(sequence, 3, used @ np.linalg.qr(curvature.T, mode="complete")[0][:, 2:])
    inside = np.clip(values, *ends)
    basis = natural(inside)
    beyond = np.flatnonzero(values != inside)
    basis[beyond] += natural(inside[beyond], nu=1) * (values - inside)[beyond, None]
    return Matrix(basis.T.copy())
