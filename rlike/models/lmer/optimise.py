"""The third stage: finding the covariance with the lowest criterion.

Fisher scoring comes near quickly, and Newton's method finishes. Newton's steps change a triangular
root of Σ, in the axes of the current Σ. Any root gives a covariance, so a variance of 0 or a
correlation of 1 is an ordinary minimum, and a false one is a saddle that the Hessian reveals.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from rlike.models.lmer.derivatives import Entries, Point
from rlike.models.lmer.objective import Objective

_MAX_STEPS = 200
_FLAT = 1e-8  # Curvature below this share of the largest is rounding, or an aliased parameter.
_ZERO = 1e-6  # A standard deviation below this share of its natural step is on the boundary.
_ACCEPTABLE = 1e-7  # What may be left to gain in the criterion, if rounding stops the search.


class Chart:
    """The criterion near a point, as a quadratic in the changes to the root."""

    def __init__(self, point: Point) -> None:
        self.point = point
        (vectors, sizes, steps), (_, rows, columns, _) = point.axes, point.entries
        moving, resting = (vectors * steps)[:, rows], (vectors * sizes)[:, columns]
        self.jacobian = moving[rows] * resting[columns] + resting[rows] * moving[columns]
        self.gradient = point.gradient @ self.jacobian
        self._moving = moving

    @cached_property
    def curvatures(self) -> tuple[np.ndarray, np.ndarray]:
        """The eigenvalues and eigenvectors of the Hessian."""
        point, columns = self.point, self.point.entries.columns
        bending = self._moving.T @ point.entries.as_matrix(point.gradient) @ self._moving
        hessian = self.jacobian.T @ point.hessian @ self.jacobian
        return np.linalg.eigh(hessian + 2 * bending * (columns == columns[:, None]))

    @cached_property
    def newton(self) -> tuple[np.ndarray, float]:
        """A step downhill, and the gain that it promises."""
        values, vectors = self.curvatures
        floor, slopes = _FLAT * max(values[-1], 1), self.gradient @ vectors
        step = -slopes / np.maximum(np.abs(values), floor)
        gain = -float(slopes @ step) / 2
        if (
            values[0] < -100 * floor and abs(step[0]) < 0.1
        ):  # A saddle, where the slope says little.
            step[0] = -np.copysign(0.1, slopes[0])
            gain -= values[0] * step[0] ** 2 / 2
        return vectors @ step / max(1, np.abs(step).max() / 2), gain

    def moved(self, step: np.ndarray) -> Point:
        (vectors, sizes, steps), (_, rows, columns, _) = self.point.axes, self.point.entries
        lower = np.diag(sizes)
        lower[rows, columns] += step * steps[rows]
        return Point(self.point.objective, vectors @ lower)

    def spread(self) -> np.ndarray:
        """A matrix that, times its transpose, is half the sampling covariance of Σ's entries."""
        values, vectors = self.curvatures
        curved = values > _FLAT * max(values[-1], 1)
        return np.asarray(self.jacobian @ vectors[:, curved] / np.sqrt(values[curved]))

    @property
    def has_converged(self) -> bool:
        return self.newton[1] < _ACCEPTABLE


def optimise(objective: Objective, start: np.ndarray | None = None) -> Chart:
    with objective.threads(), np.errstate(all="ignore"):  # A step too far gives NaN.
        root = np.eye(Entries.of(objective).spans[-1].stop) if start is None else start
        best = _descend(_score(Point(objective, root)))
        for other in _other_starts(best):
            found = _descend(Point(objective, other))
            best = found if found.point.value < best.point.value - _ACCEPTABLE else best
        best = _on_boundary(best)
        best.newton
        return best


def _score(point: Point) -> Point:
    """Fisher scoring, for as long as it makes quick progress and stays within the boundary."""
    entries, previous = point.entries, np.inf
    # With several factors, Newton's steps cost far more than these.
    enough = 1e-2 if len(point.products) == 1 else 1e-9
    for _ in range(_MAX_STEPS):
        information, shares = point.information()
        step = -np.linalg.lstsq(information, point.gradient, _FLAT**2)[0]
        gain = -float(point.gradient @ step) / 2
        if gain < enough or previous / 5 < gain < 1:
            break
        # The step is linear in the absolute variances, of which the residual one changes too.
        change = entries.symmetric(step) / max(1 - shares @ step, 0.01)
        covariance, root, is_inside = point.root @ point.root.T + change, 0 * point.root, True
        for span in entries.spans:
            values, vectors = np.linalg.eigh(covariance[span, span])
            if values[0] <= 0:
                is_inside, values = False, np.maximum(values, point.axes[2][span].min() ** 2 / 100)
            root[span, span] = vectors * np.sqrt(values)
        if not (trial := Point(point.objective, root)).value < point.value:
            break
        point, previous = trial, gain
        if not is_inside:
            break
    return point


def _descend(point: Point) -> Chart:
    # An error in the estimates, in standard errors, is about the root of the gain.
    enough, previous = 1e-8 if point.objective.sparse else 1e-17, np.inf
    chart = Chart(point)
    for _ in range(_MAX_STEPS):
        step, gain = chart.newton
        if gain < enough or previous <= gain < _ACCEPTABLE:
            break
        # The last gains are lost in the criterion's rounding, though not in the gradient's.
        limit = chart.point.value + (_ACCEPTABLE if gain < _ACCEPTABLE else 0)
        trials = (chart.moved(step / 3**halvings) for halvings in range(12))
        if not (lower := next((trial for trial in trials if trial.value < limit), None)):
            break
        chart, previous = Chart(lower), gain
    return chart


def _other_starts(chart: Chart) -> Iterator[np.ndarray]:
    yield from ()


def _on_boundary(chart: Chart) -> Chart:
    """Make exactly zero the variances that only approach it."""
    vectors, sizes, steps = chart.point.axes
    vanishing = sizes < _ZERO * steps
    if not sizes[vanishing].any():
        return chart
    return Chart(Point(chart.point.objective, vectors * np.where(vanishing, 0, sizes)))
