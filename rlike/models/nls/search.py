"""The search for the least residual sum of squares.

It sees the data only as the triangle of a QR of [J r], the weighted Jacobian beside the weighted
residuals. Triangles merge across blocks of rows, so each point costs one pass over the data.

Three methods are tried in turn, each from the user's start, until one converges:

1. Gauss-Newton with step halving (Bates and Watts 1988, Nonlinear Regression Analysis, 2.2). It is
   R's method, so where there are several minima it tends to find the one that R finds.
2. Levenberg-Marquardt, scaled as in Moré (1978). Its short steps keep each parameter in the role
   that the start gave it.
3. The same with variable projection (Golub and Pereyra 1973): the parameters in which the model is
   linear are solved for at each point, so their start does not matter.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy

from rlike.engine.least_squares.triangle import column_norms, divided
from rlike.models.nls.control import NlsControl
from rlike.printing.numbers import EPSILON, format_general

_AIM = 1e-9  # A fit that has converged is refined to this relative offset, if rounding allows.
_NEAR = 0.1  # Below this offset, the Gauss-Newton steps shrink at a steady rate.
# The Jacobian counts as singular if, with columns of length 1, it has a singular value below this.
_SINGULAR = 1e-8


@dataclass(frozen=True, eq=False)
class Problem:
    """Least squares within bounds. A parameter whose bounds are equal is held there."""

    # The triangle of [J r] at some values. It is not finite where the model is not.
    triangle: Callable[[np.ndarray], np.ndarray]
    lower: np.ndarray
    upper: np.ndarray
    linear: Callable[[], np.ndarray]  # Whether the model is linear in each parameter.
    response_norm: float
    # The test of convergence adds the square of this to the residual sum of squares.
    scale_offset: float = 0.0

    @cached_property
    def free(self) -> np.ndarray:
        return np.asarray(self.lower < self.upper)

    @cached_property
    def is_bounded(self) -> bool:
        return bool(np.isfinite(self.lower).any() or np.isfinite(self.upper).any())

    def holding(self, place: int, value: float) -> "Problem":
        lower, upper = self.lower.copy(), self.upper.copy()
        lower[place] = upper[place] = value
        return replace(self, lower=lower, upper=upper)

    def allows(self, values: np.ndarray) -> bool:
        return not self.is_bounded or bool(((self.lower < values) & (values < self.upper)).all())

    def at(self, values: np.ndarray) -> "Point | None":
        """The point at `values`, or None if the model or its derivatives are not finite there."""
        if self.is_bounded:
            values = np.clip(values, self.lower, self.upper)
        triangle = self.triangle(values)
        with np.errstate(all="ignore"):
            return Point(self, values, triangle) if math.isfinite(triangle.sum()) else None


class Point:
    """The parameters' values, with the linear approximation of the model there."""

    def __init__(self, problem: Problem, values: np.ndarray, triangle: np.ndarray) -> None:
        self.problem, self.values = problem, values
        self.root, self.effects = triangle[:-1, :-1], triangle[:-1, -1]
        self.norms = column_norms(self.root)
        self.residual_norm = math.hypot(*triangle[:, -1].tolist())
        pivots = zip(self.root.diagonal().tolist(), self.norms.tolist(), strict=True)
        is_regular = all(abs(one) > _SINGULAR * norm for one, norm in pivots)
        self.step, self.is_singular = divided(self.root, self.effects), False
        if is_regular and problem.allows(values + self.step):
            self.shift = math.hypot(*self.effects.tolist())
        else:
            self.step, self.is_singular = self.damped_step(problem.free), bool(self.confounded())
            self.shift = math.hypot(*(self.root @ self.step).tolist())
        # Rounding alone moves the fitted values about this far.
        self.rounding = EPSILON * (problem.response_norm + float(self.norms @ np.abs(values)))
        # The relative offset of Bates and Watts: what a step would explain, over what it would not.
        rest = math.hypot(triangle[-1, -1], problem.scale_offset)
        self.offset = self.shift / rest if rest else (math.inf if self.shift else 0.0)

    @property
    def deviance(self) -> float:
        return self.residual_norm * self.residual_norm

    @property
    def is_on_bound(self) -> bool:
        if not (problem := self.problem).is_bounded:
            return False
        gaps = np.minimum(self.values - problem.lower, problem.upper - self.values)
        return bool((problem.free & (gaps * self.norms <= self.rounding)).any())

    def meets(self, tolerance: float) -> bool:
        """Whether the offset is within `tolerance`, or the step is within rounding error.

        The second test is for data without noise, whose offset is a ratio of two rounding errors.
        """
        return self.offset <= tolerance or self.shift <= self.rounding

    def improves_on(self, other: "Point") -> bool:
        """Near the minimum the sums of squares differ only by rounding, so the gradient decides."""
        gain = other.residual_norm - self.residual_norm
        return gain > 0 if abs(gain) > 8 * other.rounding else self.shift < other.shift

    def damped_step(self, moving: np.ndarray, penalties: np.ndarray | None = None) -> np.ndarray:
        """The best step of some parameters, within their bounds, with a ridge penalty on each."""
        step, units = np.zeros(len(moving)), np.where(self.norms > 0, self.norms, 1.0)[moving]
        if not len(units):
            return step
        matrix, target = self.root[:, moving] / units, self.effects
        if penalties is not None:
            ridge = np.minimum(penalties[moving] / units, 1e150)
            units = units * (sizes := np.hypot(1, ridge))
            matrix = np.vstack([matrix / sizes, np.diag(ridge / sizes)])
            target = np.append(target, np.zeros(len(units)))
        scaled = np.linalg.lstsq(matrix, target, rcond=1e-12)[0]
        low, high = (
            (one - self.values)[moving] * units for one in (self.problem.lower, self.problem.upper)
        )
        if ((scaled < low) | (scaled > high)).any() and (low < high).all():
            size = math.hypot(*target.tolist())
            bounds = low / size, high / size
            found = scipy.optimize.lsq_linear(matrix, target / size, bounds, "bvls", tol=1e-14)
            scaled = found.x * size
        step[moving] = scaled / units
        return step

    def confounded(self) -> list[int]:
        """The places of the free parameters that the data cannot tell apart here."""
        places = np.flatnonzero(self.problem.free)
        units = np.where(self.norms > 1e-300, self.norms, np.inf)[places]
        _, sizes, directions = np.linalg.svd(self.root[:, places] / units)
        flat = np.abs(directions[sizes < _SINGULAR])
        return list(places[flat.max(axis=0, initial=0) > 1e-4].tolist())


class Outcome(NamedTuple):
    point: Point
    iterations: int
    stop_code: int  # R's: 0 converged, 1 singular gradient, 2 no step helps, 3 too many iterations.
    confounded: list[int]  # The positions of the parameters that make the gradient singular.

    @property
    def has_converged(self) -> bool:
        return not self.stop_code


def search(
    start: Point,
    control: NlsControl,
    trace: bool = False,
    all_ways: bool = False,
    aim: float = _AIM,
) -> Outcome:
    """The outcome of the first method that converges, or else the best of them all.

    `all_ways` tries every method, for a start that is no guide to which minimum was meant. The
    later methods are also tried after a minimum on a bound, since one long step may have left the
    search in a corner.
    """
    outcomes = []
    for path in _paths(start, control):
        with np.errstate(all="ignore"):
            outcomes.append(_follow(start, path, control, trace, min(aim, control.tol)))
        if outcomes[-1].has_converged and not all_ways and not outcomes[-1].point.is_on_bound:
            return outcomes[-1]
    return best_of(outcomes)


def best_of(outcomes: list[Outcome]) -> Outcome:
    """The first of the best outcomes. Differences within rounding error count as ties."""
    contenders = [one for one in outcomes if one.has_converged] or outcomes
    least = min(one.point.residual_norm + 8 * one.point.rounding for one in contenders)
    return next(one for one in contenders if one.point.residual_norm <= least * (1 + 1e-9))


def _paths(start: Point, control: NlsControl) -> Iterator[Iterator[Point]]:
    yield _gauss_newton(start, control)
    yield _levenberg_marquardt(start, np.zeros_like(start.problem.free), control)
    if (linear := start.problem.linear() & start.problem.free).any():
        yield _levenberg_marquardt(start, linear, control)


def _follow(
    point: Point, path: Iterator[Point], control: NlsControl, trace: bool, aim: float
) -> Outcome:
    start, iterations = point.values, 0
    while True:
        if trace:
            values = " ".join(format_general(one, 7).strip() for one in point.values.tolist())
            print(f"{point.deviance:<#11.7g} ({point.offset:.2e}): par = ({values})")
        has_converged = point.meets(control.tol)
        if point.meets(aim) or iterations >= control.maxiter * (1 + has_converged):
            code = 0 if has_converged else 3
            break
        if (following := next(path, None)) is None:
            # A formula can lose more digits than `point.rounding` allows for.
            code = 0 if has_converged or point.shift <= 1000 * point.rounding else 2
            break
        point, iterations = following, iterations + 1
    # Find the parameters that no longer matter. On flat data, a sigmoid's midpoint runs off until
    # even doubling it changes the curve only by rounding error.
    effects = point.norms * np.maximum(np.abs(start), np.abs(point.values))
    is_idle = (effects < 100 * point.rounding) & (start != 0) & point.problem.free
    confounded = point.confounded() or np.flatnonzero(is_idle).tolist()
    return Outcome(point, iterations, 1 if confounded else code, confounded)


def _gauss_newton(point: Point, control: NlsControl) -> Iterator[Point]:
    """Yield better and better points, until the gradient is singular or no step helps."""
    previous, factor = None, 1.0
    while not point.is_singular:
        trial = _extrapolated(previous, point) if previous and previous.offset < _NEAR else None
        while trial is None or not trial.improves_on(point):
            if factor < control.minFactor:
                return
            trial = point.problem.at(point.values + factor * point.step)
            factor /= 2
        previous, point, factor = point, trial, min(4 * factor, 1.0)
        yield point


def _extrapolated(previous: Point, point: Point) -> Point | None:
    """Anderson's (1965) secant step. Gauss-Newton alone is slow when the residuals are large."""
    change = point.step - previous.step
    moved = point.root @ change / point.shift
    share = (moved @ point.effects) / point.shift / (moved @ moved)
    correction = share * (point.values - previous.values + change)
    return point.problem.at(point.values + point.step - correction)


def _levenberg_marquardt(point: Point, linear: np.ndarray, control: NlsControl) -> Iterator[Point]:
    """Yield better and better points, by damped steps.

    The `linear` parameters are not damped, and are solved for after each step. The damping follows
    Nielsen (1999): the better the linear approximation predicts a step's gain, the more the damping
    falls.
    """
    problem = point.problem

    def projected(trial: Point | None) -> Point | None:
        if trial is None or not linear.any():
            return trial
        return problem.at(trial.values + trial.damped_step(linear))

    if linear.any() and (first := projected(point)) and first.improves_on(point):
        yield (point := first)
    scales, damping, growth = point.norms, 1e-3, 2.0
    while damping < 1e16:
        scales = point.norms if linear.any() else np.maximum(scales, point.norms)
        step = point.damped_step(problem.free, math.sqrt(damping) * scales * ~linear)
        trial = projected(problem.at(point.values + step))
        if trial is None or not trial.improves_on(point):
            damping, growth = damping * growth, 2 * growth
            continue
        moved = point.root @ step / point.residual_norm
        expected = moved @ (2 * point.effects / point.residual_norm - moved)
        gain = np.clip((1 - (trial.residual_norm / point.residual_norm) ** 2) / expected, 0, 1)
        damping, growth = max(damping * max(0.1, 1 - (2 * gain - 1) ** 3), EPSILON**2), 2.0
        yield (point := trial)
        if point.offset < 1e-3:
            for point in _gauss_newton(point, control):  # noqa: B020
                yield point
