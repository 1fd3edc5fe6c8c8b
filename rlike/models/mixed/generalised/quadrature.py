"""Adaptive Gauss-Hermite quadrature, for one effect in each group (Liu and Pierce 1994).

A group's nodes are at û + z / √H. Its part of minus the log-likelihood is ½ log H less the log of
the weighted sum of exp(-h) at the nodes. With one node, that is Laplace's approximation.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import scipy

from rlike.models.mixed.generalised.laplace import Laplace, Movement
from rlike.models.mixed.generalised.response import RowLosses


class Quadrature(Laplace):
    def _nodes(self) -> Iterator[tuple[float, float, np.ndarray, RowLosses, np.ndarray]]:
        """For each node: z, its log weight, the effects, the rows' losses, and the valid groups."""
        columns, centre, (root, spread, _, modes) = (
            self.problem.columns,
            self.guess.rows,
            self.parameters,
        )
        nodes, weights = scipy.special.roots_hermitenorm(self.problem.nodes)
        widths = np.sqrt(self.determinant.precision.slopes)
        reach = columns.z.on_rows(root[0] * widths)
        for z, weight in zip(nodes, np.log(weights / weights.sum()) + nodes**2 / 2, strict=True):
            rows = RowLosses(self.problem.response, centre.eta + z * reach, spread)
            is_inside = np.ones(len(modes), dtype=bool)
            if not rows.is_valid:  # A group with an impossible mean has no likelihood here.
                is_inside = columns.by_group.sums(rows.outside.astype(int)) == 0
                eta = np.where(columns.by_group.on_rows(is_inside), rows.eta, centre.eta)
                rows = RowLosses(self.problem.response, eta, spread)
            yield z, weight, modes + z * widths, rows, is_inside

    @cached_property
    def _integrals(self) -> tuple[np.ndarray, np.ndarray]:
        """The log of each group's sum, and each node's share of it."""
        sums = self.problem.columns.by_group.sums
        logs = np.array(
            [
                np.where(is_inside, weight - sums(rows.each) - effects**2 / 2, -np.inf)
                for _, weight, effects, rows, is_inside in self._nodes()
            ]
        )
        totals = np.logaddexp.reduce(logs)
        return totals, np.exp(logs - totals)

    @cached_property
    def value(self) -> float:
        spread_loss = self.problem.response.spread_loss(self.parameters.spread)
        half_log = self.determinant.precision.log_determinant / 2
        return float(spread_loss + half_log - self._integrals[0].sum())

    def derivatives(
        self, movement: Movement, is_rough: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """The Hessian of -log Σ exp(-h) is the mean Hessian of h less its gradient's covariance."""
        problem, columns = self.problem, self.problem.columns
        by_group, count = columns.by_group, len(movement.directions)
        root, directions = self.parameters.root[0, 0], movement.directions[:, 0]
        inverses, has_spread = self.determinant.precision.slopes, problem.response.has_spread
        widening = -(inverses**1.5) / 2 * movement.entries  # How the nodes' spacing changes.
        means, hessian = np.zeros(movement.effects.shape), np.zeros((len(movement.eta),) * 2)
        on_modes, on_widths = np.zeros((2, len(inverses)))
        for (z, _, effects, rows, _), shares in zip(self._nodes(), self._integrals[1], strict=True):
            group_slopes, on_rows = columns.z.sums(rows.slopes), by_group.on_rows(shares)
            moves = movement.effects + z * widening
            shifts = root * moves
            shifts[:count] += directions * effects
            eta = columns.z.on_rows(shifts)
            eta[count + has_spread :] += problem.fixed
            gradients = by_group.sums(eta * rows.slopes) + effects * moves
            half = (eta * (on_rows * rows.observed)) @ eta.T / 2 + (moves * shares) @ moves.T / 2
            half[:count] += directions * (moves @ (shares * group_slopes))
            if has_spread:
                first, second = rows.by_spread(lambda one: by_group.sums(one.each))
                gradients[count] += first
                half[count] += eta @ (on_rows * rows.by_spread(lambda one: one.slopes)[0])
                half[count, count] += shares @ second / 2
            hessian += half + half.T - (gradients * shares) @ gradients.T
            means += gradients * shares
            on_nodes = shares * (root * group_slopes + effects)
            on_modes += on_nodes
            on_widths += z * on_nodes
        gradient = means.sum(axis=1) + movement.entries @ inverses / 2
        if has_spread:
            first, second = self.guess.rows.by_spread(
                lambda one: problem.response.spread_loss(one.spread)
            )
            gradient[count] += first
            hessian[count, count] += second
        bends = 0.75 * on_widths * inverses**2.5 - inverses**2 / 2
        hessian += means @ means.T + (movement.entries * bends) @ movement.entries.T
        on_entries = (inverses - on_widths * inverses**1.5) / 2
        return gradient, hessian + movement.curvature(on_entries, on_modes)
