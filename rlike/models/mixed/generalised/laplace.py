"""Laplace's approximation to minus the log-likelihood, and its exact gradient and Hessian.

With h the penalised loss, û its minimum and H its curvature there, the approximation is

    h(û) + ½ log |H|.

Both û and the weights in H depend on the parameters, and the derivatives allow for that. They are
taken along some directions of Λ, then by the spread (see `response.py`) if there is one, then by β.
"""

from functools import cached_property

import numpy as np

from rlike.models.mixed.generalised.modes import Mode
from rlike.models.mixed.generalised.response import RowLosses


class Laplace:
    def __init__(self, mode: Mode) -> None:
        self.mode, (self.guess, self.observed) = mode, mode
        self.problem, self.parameters = self.guess.problem, self.guess.parameters
        rows = self.guess.rows
        is_same = rows.weights is rows.observed
        self.determinant = self.observed if is_same else self.guess.weighted(rows.weights)

    @cached_property
    def value(self) -> float:
        spread_loss = self.problem.response.spread_loss(self.parameters.spread)
        return self.guess.loss + spread_loss + self.determinant.precision.log_determinant / 2

    def derivatives(
        self, movement: "Movement", is_rough: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        precision = self.determinant.precision
        halves = precision.slopes / 2
        gradient = movement.loss_gradient + movement.entries @ halves
        # With nAGQ=0, β is a mode too, and so has second derivatives by the other parameters.
        on_fixed = (
            None if self.problem.nodes else gradient[len(gradient) - len(self.problem.fixed) :]
        )
        hessian = movement.loss_hessian + movement.curvature(halves, on_fixed=on_fixed)
        count = len(gradient) - is_rough * len(self.problem.fixed)
        traces = precision.traces(movement.entries, count) / 2
        hessian[:count] -= traces
        hessian[count:, :count] -= traces[:, count:].T
        return gradient, hessian


def _with_spread_loss(rows: RowLosses) -> float:
    return rows.total + rows.response.spread_loss(rows.spread)


class Movement:
    """How the modes, η and H change with each parameter. The first axis is the parameter."""

    def __init__(self, point: Laplace, directions: np.ndarray) -> None:
        self.point, self.directions = point, directions
        problem, columns, rows = point.problem, point.problem.columns, point.guess.rows
        root, _, _, effects = point.parameters
        count, has_spread = len(directions), problem.response.has_spread
        self.transposed = directions.swapaxes(1, 2)

        # First find the derivatives with the random effects held fixed.
        eta = np.empty((count + has_spread + len(problem.fixed), len(rows.eta)))
        eta[:count] = columns.z.on_rows(columns.times(directions, effects))
        eta[count : count + has_spread], eta[count + has_spread :] = 0, problem.fixed
        scratch = eta * rows.observed  # The changes of the rows' slopes.
        if has_spread:
            scratch[count] = rows.by_spread(lambda one: one.slopes)[0]
        self.loss_gradient, self.loss_hessian = eta @ rows.slopes, eta @ scratch.T
        if has_spread:
            self.loss_hessian[count] = self.loss_hessian[:, count]
            derivatives = rows.by_spread(_with_spread_loss)
            self.loss_gradient[count], self.loss_hessian[count, count] = derivatives

        # The modes move so that the gradient of the penalised loss stays zero.
        pushes = columns.times(root.T, columns.z.sums(scratch))
        pushes[:count] += columns.times(self.transposed, point.guess.group_slopes)
        self.effects = -point.observed.precision.solve(pushes)
        self.loss_gradient += self.effects @ point.guess.gradient  # Modes are never quite exact.
        self.loss_hessian += self.effects @ pushes.T
        eta += columns.z.on_rows(columns.times(root, self.effects))
        self.eta, self._scratch = eta, scratch

        self.curvatures = rows.curvatures()
        np.multiply(eta, self.curvatures.weight_slopes, out=scratch)
        if has_spread:
            scratch[count] += rows.by_spread(lambda one: one.weights)[0]
        self.products = columns.products.sums(scratch)
        self.entries = columns.between(root, self.products, root)
        self.entries[:count] += self._both_sides(directions, point.determinant.products, root)

    def _both_sides(self, left: np.ndarray, entries: np.ndarray, right: np.ndarray) -> np.ndarray:
        between = self.point.problem.columns.between
        return np.asarray(between(left, entries, right) + between(right, entries, left))

    def curvature(
        self,
        on_entries: np.ndarray,
        on_effects: np.ndarray | float = 0,
        on_fixed: np.ndarray | None = None,
    ) -> np.ndarray:
        """The Hessian of a weighted sum of H's entries and of the modes.

        The modes' second derivatives solve equations in H, one for each pair of parameters.
        Only a weighted sum of them is wanted, so one solution, the `adjoint`, serves for all.
        """
        point, directions, count = self.point, self.directions, len(self.directions)
        columns, rows, root = point.problem.columns, point.guess.rows, point.parameters.root
        on_weights = columns.products.on_rows(columns.between(root.T, on_entries, root.T))
        on_eta = on_weights * self.curvatures.weight_slopes
        adjoint = columns.times(root.T, columns.z.sums(on_eta)) + on_effects
        adjoint = point.observed.precision.solve(adjoint)
        self.mode_error = 0.0  # The error in the weighted sum that comes from inexact modes.
        on_slopes: np.ndarray | float = 0.0
        if on_fixed is not None:
            last = slice(len(self.eta) - len(on_fixed), None)
            of_fixed = np.linalg.lstsq(self.loss_hessian[last, last], on_fixed, 1e-14)[0]
            adjoint += of_fixed @ self.effects[last]
            on_slopes = of_fixed @ point.problem.fixed
            self.mode_error = float(on_slopes @ rows.slopes)
        self.mode_error += float(adjoint @ point.guess.gradient)
        on_slopes = on_slopes + columns.z.on_rows(columns.times(root, adjoint))
        on_eta -= on_slopes * rows.observed

        bends = on_weights * self.curvatures.weight_bends - on_slopes * self.curvatures.third
        half = np.multiply(self.eta, bends, out=self._scratch) @ self.eta.T / 2
        turned = columns.z.on_rows(columns.times(directions, adjoint))
        half[:count] += self._both_sides(self.transposed, on_entries, root.T) @ self.products.T
        half[:count] += columns.times(self.transposed, columns.z.sums(on_eta)) @ self.effects.T
        half[:count] -= (turned * rows.observed) @ self.eta.T
        half[:count, :count] += columns.pairings(directions, point.determinant.products, on_entries)
        if point.problem.response.has_spread:
            slopes, observed, weights, weight_slopes = (
                rows.by_spread(read)
                for read in (
                    lambda one: one.slopes,
                    lambda one: one.observed,
                    lambda one: one.weights,
                    lambda one: one.curvatures().weight_slopes,
                )
            )
            half[count] += self.eta @ (on_weights * weight_slopes[0] - on_slopes * observed[0])
            half[:count, count] -= turned @ slopes[0]
            half[count, count] += (on_weights @ weights[1] - on_slopes @ slopes[1]) / 2
        return np.asarray(half + half.T)
