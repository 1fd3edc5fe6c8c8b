"""The likelihood at one point, and Newton's step from there: see `common/search.py`."""

import math
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from rlike.models.mixed.common.search import (
    ACCEPTABLE,
    FLAT,
    QUICK,
    Frame,
    RootQuadratic,
    Step,
    newton_step,
)
from rlike.models.mixed.generalised.laplace import Laplace, Movement
from rlike.models.mixed.generalised.modes import Parameters, Problem, find_mode
from rlike.models.mixed.generalised.quadrature import Quadrature

# After a step that gains less than this, the next quadratic is often the last.
_NEARLY_THERE = 1e-4
_WELL_DETERMINED = 9  # The curvature at which a standard deviation's error is a third of its unit.
EXACT = 1e-20  # A tolerance for modes that leaves only rounding errors.


def evaluate(problem: Problem, start: Parameters, tolerance: float) -> Laplace | None:
    """The likelihood at some parameters. Their effects only start the search for the modes."""
    mode = find_mode(problem, start, tolerance)
    return mode and (Quadrature if problem.nodes > 1 else Laplace)(mode)


def on_axes(problem: Problem, parameters: Parameters) -> Parameters:
    """The same covariance and effects, with Λ's columns orthogonal and falling in length."""
    root, turn = parameters.root.copy(), np.eye(problem.columns.width)
    for term in problem.terms:
        if term.stop - term.start > 1:
            axes, sizes, turn[term, term] = np.linalg.svd(root[term, term])
            root[term, term] = axes * sizes
    return parameters._replace(root=root, effects=problem.columns.times(turn, parameters.effects))


class _Slopes(NamedTuple):
    """Derivatives by the free parameters: Λ's `directions`, any spread, and β unless nAGQ is 0."""

    value: float  # The loss, corrected for the error of inexact modes.
    gradient: np.ndarray
    hessian: np.ndarray
    carried: np.ndarray  # How all parameters change with a step in each free one.
    effects: np.ndarray  # How the modes change with a step in each parameter, free or not.


class LocalQuadratic(RootQuadratic):
    """Minus the log-likelihood near a point whose Λ is `on_axes`.

    With `is_rough`, the Hessian leaves out a small part of β's curvature, which is the costliest
    part to compute when there are several factors.
    """

    def __init__(self, point: Laplace, is_rough: bool = False, promised: float = math.inf) -> None:
        self.point, self.problem, self.loss = point, point.problem, point.value
        self.is_rough, self._promised = is_rough, promised  # The gain of the step that led here.
        self._groups = self.problem.free_entries[2]
        # The number of parameters before β.
        self.count = len(self._groups) + self.problem.response.has_spread

    @cached_property
    def frame(self) -> Frame:
        problem, root = self.problem, self.point.parameters.root
        axes, sizes = np.eye(len(root)), np.sqrt((root * root).sum(axis=0))
        for term in problem.terms:
            if term.stop - term.start > 1:
                axes[term, term] = np.linalg.qr(root[term, term])[0]
        products = problem.columns.mean_diagonal(self.point.observed.products)
        information = np.abs((products @ axes * axes).sum(axis=0))
        units = np.sqrt(sizes**2 + 1 / np.maximum(information, 1e-8 * information.max()))
        return Frame(axes, sizes, units)

    @cached_property
    def directions(self) -> np.ndarray:
        (rows, columns, _), (axes, _, units) = self.problem.free_entries, self.frame
        return np.asarray((axes * units).T[rows, :, None] * np.eye(len(axes))[columns, None])

    @cached_property
    def slopes(self) -> _Slopes:
        movement, count = Movement(self.point, self.directions), self.count
        gradient, hessian = self.point.derivatives(movement, self.is_rough)
        carried = np.eye(len(gradient))
        if not self.problem.nodes:  # Then β follows the others, as the modes do.
            by_loss, carried = movement.loss_hessian[count:], carried[:, :count]
            carried[count:] = -np.linalg.lstsq(by_loss[:, count:], by_loss[:, :count], 1e-14)[0]
            gradient, hessian = gradient @ carried, carried.T @ hessian @ carried
        value = self.loss - movement.mode_error
        return _Slopes(value, gradient, hessian, carried, movement.effects)

    @property
    def is_finite(self) -> bool:
        return math.isfinite(self.slopes.hessian.sum() + self.slopes.gradient.sum())

    @cached_property
    def curvatures(self) -> tuple[np.ndarray, np.ndarray]:
        """The eigenvalues and eigenvectors of the Hessian, scaled so that units do not matter."""
        hessian, count = self.slopes.hessian, len(self._groups)
        squares = np.abs(hessian.diagonal()) + 1e-300
        squares[:count] = self._groups
        scales = squares**-0.5
        scaled = hessian * scales * scales[:, None]
        scaled.ravel()[: count * len(scaled) + count : len(scaled) + 1] += FLAT
        values, vectors = np.linalg.eigh(scaled)
        return values, vectors * scales[:, None]

    @cached_property
    def step(self) -> Step:
        gradient = self.slopes.gradient
        return newton_step(
            gradient, *self.curvatures, least=1e-15, flat=FLAT, count=self.count, longest=1
        )

    def parameters_after(self, changes: np.ndarray) -> Parameters:
        root, spread, fixed, effects = self.point.parameters
        step, count = self.slopes.carried @ changes, len(self.directions)
        moved = Parameters(
            root + self.directions.transpose(1, 2, 0) @ step[:count],
            spread + float(step[count]) if count < self.count else spread,
            fixed + step[self.count :],
            effects + step @ self.slopes.effects,
        )
        return on_axes(self.problem, moved) if len(root) > len(self.problem.terms) else moved

    def moved(self, share: float) -> Self | None:
        changes, gain = self.step
        # The modes need only be so exact that the value's error is a small part of the gain.
        tolerance = min(gain * gain / self.problem.columns.size / 100, 1e-4) * share**2
        point = evaluate(
            self.problem, self.parameters_after(share * changes), max(tolerance, EXACT)
        )
        is_rough = self.is_rough and (gain > 1 or _NEARLY_THERE < gain < self._promised / QUICK)
        return type(self)(point, is_rough, gain) if point else None

    def highest_loss(self, share: float) -> float:
        """The gradient is more exact than the value, so a tiny step may seem to go uphill."""
        rounding = ACCEPTABLE + 1e-13 * abs(self.loss)
        return self.slopes.value + (rounding if self.step.gain < rounding else 0)

    def is_finished(self, before: Self | None) -> bool:
        """The last step is taken without a new Hessian, which would differ in its sixth digit."""
        problem = self.problem
        enough = min(1e-12 * max(problem.columns.size, problem.fixed.shape[1] / 10), 1e-8)
        return before is not None and (self.step.gain < enough or self.has_stalled(before))

    def without(self, vanishing: np.ndarray) -> Self | None:
        parameters = self.point.parameters
        point = evaluate(
            self.problem, parameters._replace(root=parameters.root * ~vanishing), EXACT
        )
        return type(self)(point) if point else None

    @cached_property
    def covariance(self) -> np.ndarray:
        values, vectors = self.curvatures
        return np.asarray(vectors / np.maximum(np.abs(values), 1e-15) @ vectors.T)

    @property
    def is_well_determined(self) -> bool:
        variances = self.covariance.diagonal()[: len(self.directions)]
        return self.has_converged and bool(variances.max() * _WELL_DETERMINED < 1)

    @property
    def is_unique(self) -> bool:
        variances = self.covariance.diagonal()[: len(self.directions)]
        return bool((variances * self._groups).max() * FLAT < 0.01)
