"""The likelihood at one point, and Newton's step from there.

As in `lmer`, a step changes a triangular root of the covariance, in the axes of the current one.
Any root gives a covariance, so a variance of 0 or a correlation of 1 is an ordinary minimum, and
a false one is a saddle that the Hessian reveals.
"""

import math
from functools import cached_property

import numpy as np

from rlike.models.mixed.generalised.laplace import Laplace, Movement
from rlike.models.mixed.generalised.modes import Parameters, Problem, find_mode
from rlike.models.mixed.generalised.quadrature import Quadrature

_MAX_CUTS = 12
_FLAT = 1e-8  # Curvature of Λ below this, for each group, is rounding or an aliased parameter.
_SIDESTEP = 0.1  # The step away from a saddle, where the slope is 0 and gives no length.
ACCEPTABLE = 1e-7  # A fit has converged if Newton's step promises a smaller gain than this.
_WELL_DETERMINED = 9  # The curvature at which a standard deviation's error is a third of its unit.
EXACT = 1e-20  # A tolerance for modes that leaves only rounding errors.


def evaluate(problem: Problem, start: Parameters, tolerance: float) -> Laplace | None:
    """The likelihood at some parameters, whose effects are only where to look for the modes."""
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


class LocalQuadratic:
    """Minus the log-likelihood near a point whose Λ is `on_axes`.

    A rough one lacks a small part of β's curvature, which with several factors costs the most.
    """

    def __init__(self, point: Laplace, is_rough: bool = False) -> None:
        self.point, self.problem, self.is_rough = point, point.problem, is_rough
        problem, root = point.problem, point.parameters.root
        self.axes, self.sizes = np.eye(len(root)), np.sqrt((root * root).sum(axis=0))
        for term in problem.terms:
            if term.stop - term.start > 1:
                self.axes[term, term] = np.linalg.qr(root[term, term])[0]
        # Along each axis, the unit is the size of the effects that groups show by themselves.
        products = problem.columns.mean_diagonal(point.observed.products)
        information = np.abs((products @ self.axes * self.axes).sum(axis=0))
        self.units = np.sqrt(self.sizes**2 + 1 / np.maximum(information, 1e-8 * information.max()))
        rows, columns, self._groups = problem.free_entries
        frame = (self.axes * self.units).T
        self.directions = frame[rows, :, None] * np.eye(len(root))[columns, None]
        movement = Movement(point, self.directions)
        self.gradient, self.hessian = point.derivatives(movement, is_rough)
        self.value = point.value - movement.mode_error
        # `count` parameters come before β: the directions of Λ, and any spread.
        self.effects, self.count = movement.effects, len(rows) + problem.response.has_spread
        self.carried = np.eye(len(self.gradient))  # What a step in each free parameter moves.
        if not problem.nodes:  # Then β follows the others, as the modes do.
            by_loss = movement.loss_hessian[self.count :]
            self.carried = self.carried[:, : self.count]
            self.carried[self.count :] = -np.linalg.lstsq(
                by_loss[:, self.count :], by_loss[:, : self.count], 1e-14
            )[0]
            self.gradient = self.gradient @ self.carried
            self.hessian = self.carried.T @ self.hessian @ self.carried

    @property
    def is_finite(self) -> bool:
        return math.isfinite(self.hessian.sum() + self.gradient.sum())

    @cached_property
    def curvatures(self) -> tuple[np.ndarray, np.ndarray]:
        """The eigenvalues and eigenvectors of the Hessian, in which units do not matter."""
        count, squares = len(self._groups), np.abs(self.hessian.diagonal()) + 1e-300
        squares[:count] = self._groups
        scales = squares**-0.5
        scaled = self.hessian * scales * scales[:, None]
        scaled.ravel()[: count * len(scaled) + count : len(scaled) + 1] += _FLAT
        values, vectors = np.linalg.eigh(scaled)
        return values, vectors * scales[:, None]

    @cached_property
    def newton(self) -> tuple[np.ndarray, float]:
        """A step downhill, and the gain that it promises."""
        values, vectors = self.curvatures
        slopes = self.gradient @ vectors
        step = -slopes / np.maximum(np.abs(values), 1e-15)
        gain = -float(slopes @ step) / 2
        if values[0] < -100 * _FLAT:
            sidestep = min(_SIDESTEP / np.abs(vectors[: self.count, 0]).max(), (-values[0]) ** -0.5)
            if abs(step[0]) < sidestep:
                step[0] = -math.copysign(sidestep, slopes[0])
                gain -= float(values[0]) * sidestep**2 / 2
        step = vectors @ step
        # A change of more than one unit leaves the region that the quadratic describes.
        return step / max(1, np.abs(step[: self.count]).max()), gain

    def moved(self, step: np.ndarray) -> Parameters:
        root, spread, fixed, effects = self.point.parameters
        step, count = self.carried @ step, len(self.directions)
        moved = Parameters(
            root + self.directions.transpose(1, 2, 0) @ step[:count],
            spread + float(step[count]) if count < self.count else spread,
            fixed + step[self.count :],
            effects + step @ self.effects,
        )
        return on_axes(self.problem, moved) if len(root) > len(self.problem.terms) else moved

    def downhill(self) -> Laplace | None:
        """A lower point, at Newton's step or a part of it."""
        step, gain = self.newton
        # The modes need only be so exact that the value's error is a small part of the gain.
        tolerance = min(max(gain * gain / self.problem.columns.size / 100, EXACT), 1e-4)
        # The gradient is more exact than the value, so a tiny step may seem to go uphill.
        rounding = ACCEPTABLE + 1e-13 * abs(self.value)
        limit = self.value + (rounding if gain < rounding else 0)
        for cuts in range(_MAX_CUTS):
            trial = evaluate(
                self.problem, self.moved(step / 3**cuts), max(tolerance / 9**cuts, EXACT)
            )
            if trial and trial.value < limit:
                return trial
        return None

    @property
    def has_converged(self) -> bool:
        return self.newton[1] < ACCEPTABLE

    def is_beside(self, other: Laplace) -> bool:
        """Whether this is a minimum, and another point is near it and a little higher."""
        root = (self.axes / self.units).T @ other.parameters.root
        distance = np.abs(root @ root.T - np.diag((self.sizes / self.units) ** 2)).max()
        return (
            self.has_converged and distance < _SIDESTEP / 2 and 0 <= other.value - self.value < 0.1
        )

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
        return bool((variances * self._groups).max() * _FLAT < 0.01)
