"""The third stage: finding the covariance with the lowest criterion.

Fisher scoring comes near quickly, and Newton's method finishes. Newton's steps change a triangular
root of Σ, in the axes of the current Σ. Any root gives a covariance, so a variance of 0 or a
correlation of 1 is an ordinary minimum, and a false one is a saddle that the Hessian reveals.
"""

from functools import cached_property

import numpy as np

from rlike.models.mixed.linear.derivatives import Entries, Point
from rlike.models.mixed.linear.objective import Objective

_MAX_STEPS = 200  # A fit takes about five. One that takes all says that it has not converged.
_MAX_GUESSES = 10  # Steps on an approximate Hessian. It fails if factors have nearly equal groups.
_FLAT = 1e-8  # Curvature below this share of the largest is rounding, or an aliased parameter.
_SIDESTEP = 0.1  # The step away from a saddle, where the slope is 0 and gives no length.
_LONGEST = 2  # A longer step than this leaves the region that the quadratic describes.
_ZERO = 1e-4  # A standard deviation below this share of its unit is on the boundary.
# A few unequal groups can give several minima. So unless the data pin each standard deviation
# to about a third of its unit, the search starts again from both sides.
_WELL_DETERMINED = 18  # The curvature, 2 / error^2, at an error of a third.
_SMALL, _LARGE = 0.05, 5  # Standard deviations to start from, a hundredfold apart.
_ALIKE = 1.5  # Groups whose precisions are within this ratio count as balanced: one minimum.
_QUICK = 5  # Cheap steps continue while each divides the remaining gain by at least this.
_ACCEPTABLE = 1e-7  # A fit has converged if Newton's step promises a smaller gain than this.


class LocalQuadratic:
    """The criterion near a point, as a quadratic in the changes to the root.

    `order` says how exact its Hessian is: see `Point.hessian`.
    """

    def __init__(self, point: Point, order: int) -> None:
        self.point, self.order = point, order
        _, rows, columns, _ = point.entries
        # How fast each entry of Σ grows with the same entry of its root.
        self.rates = point.deviations[columns] * (1 + (rows == columns))
        self.gradient = point.gradient * self.rates

    @cached_property
    def curvatures(self) -> tuple[np.ndarray, np.ndarray]:
        """The eigenvalues and eigenvectors of the Hessian."""
        point, (_, rows, columns, _) = self.point, self.point.entries
        bending = point.entries.as_matrix(point.gradient)[rows, rows[:, None]]
        hessian = point.hessian(self.order) * self.rates * self.rates[:, None]
        return np.linalg.eigh(hessian + 2 * bending * (columns == columns[:, None]))

    @property
    def floor(self) -> float:
        return _FLAT * max(float(self.curvatures[0][-1]), 1)

    @cached_property
    def newton(self) -> tuple[np.ndarray, float]:
        """A step downhill, and the gain that it promises."""
        values, vectors = self.curvatures
        slopes = self.gradient @ vectors
        step = -slopes / np.maximum(np.abs(values), self.floor)
        gain = -float(slopes @ step) / 2
        if values[0] < -100 * self.floor and abs(step[0]) < _SIDESTEP:
            step[0] = -np.copysign(_SIDESTEP, slopes[0])
            gain -= float(values[0]) * _SIDESTEP**2 / 2
        return vectors @ step / max(1, np.abs(step).max() / _LONGEST), gain

    def downhill(self) -> Point | None:
        """A lower point, at Newton's step or a part of it."""
        point, (step, gain) = self.point, self.newton
        # The gradient is more exact than the criterion, so a tiny step may seem to go uphill.
        limit = point.value + (_ACCEPTABLE if gain < _ACCEPTABLE else 0)
        for cuts in range(12):
            lower = np.diag(point.deviations)
            lower[point.entries.rows, point.entries.columns] += step / 3**cuts
            if (trial := Point(point.objective, point.frame @ lower)).value < limit:
                return trial
        return None

    def error_root(self) -> np.ndarray:
        """A matrix that, times its transpose, is half the sampling covariance of Σ's entries."""
        values, vectors = self.curvatures
        curved = values > self.floor
        return np.asarray(self.rates[:, None] * vectors[:, curved] / np.sqrt(values[curved]))

    @property
    def has_converged(self) -> bool:
        return self.newton[1] < _ACCEPTABLE

    @property
    def is_well_determined(self) -> bool:
        return bool(self.curvatures[0][0] >= _WELL_DETERMINED)

    @property
    def is_unique(self) -> bool:
        return bool(np.abs(self.curvatures[0]).min() > self.floor)


def optimise(objective: Objective, start: np.ndarray | None = None) -> LocalQuadratic:
    with objective.threads(), np.errstate(all="ignore"):  # A step too far gives NaN.
        identity = np.eye(Entries.of(objective).spans[-1].stop)
        best = _descend(_score(Point(objective, identity)))
        if start is not None:
            best = _better(best, _descend(Point(objective, start), best.point))
        if not (best.is_well_determined or _is_balanced(best.point)):
            for root in _other_starts(best.point):
                best = _better(best, _descend(Point(objective, root), best.point))
        order = 1 if objective.is_costly or len(objective.random.factors) == 1 else 2
        if (point := _on_boundary(best.point)) is not best.point or best.order != order:
            best = LocalQuadratic(point, order)
        best.newton  # noqa: B018  # Computed now, while BLAS has the right number of threads.
        return best


def _is_balanced(point: Point) -> bool:
    """Whether there is one factor, whose groups are all about equally informative."""
    (own, _), *others = point.products.values()
    precisions = own.diagonal()
    return not others and bool((precisions.max(axis=0) < _ALIKE * precisions.min(axis=0)).all())


def _other_starts(point: Point) -> list[np.ndarray]:
    """All variances small, all large, and each alone sent to the other end."""
    axes, sizes = point.covariance
    opposites = np.where(point.deviations < 0.5, _LARGE, _SMALL) * point.units
    each = list(np.where(np.eye(len(sizes)), opposites, sizes)) if len(sizes) > 1 else []
    return [axes * one for one in (_SMALL, _LARGE, *each)]


def _better(best: LocalQuadratic, other: LocalQuadratic) -> LocalQuadratic:
    is_lower = other.point.value < best.point.value - _ACCEPTABLE
    # With very few rows the likelihood can grow without bound as sigma vanishes. Ignore that.
    is_fit = is_lower and other.has_converged and other.point.covariance.sizes.max() < 1e6
    return other if is_fit else best


def _score(point: Point) -> Point:
    """Fisher scoring, for as long as it makes quick progress and stays within the boundary."""
    entries, previous = point.entries, np.inf
    # With several factors, Newton's steps cost far more than these.
    enough = 1e-2 if len(point.products) == 1 else 1e-9
    for _ in range(_MAX_STEPS):
        information, shares = point.information()
        step = -np.linalg.lstsq(information, point.gradient, _FLAT)[0]
        gain = -float(point.gradient @ step) / 2
        if gain < enough or previous / _QUICK < gain < 1:
            break
        # The step is linear in the absolute variances, of which the residual one changes too.
        change = entries.symmetric(step) / max(1 - shares @ step, 0.01)
        covariance, root, is_inside = np.diag(point.deviations**2) + change, 0 * change, True
        for span in entries.spans:
            values, vectors = np.linalg.eigh(covariance[span, span])
            is_inside &= values[0] > 0
            root[span, span] = vectors * np.where(values > 0, np.abs(values) ** 0.5, _SIDESTEP)
        if not (trial := Point(point.objective, point.frame @ root)).value < point.value:
            break
        point, previous = trial, gain
        if not is_inside:
            break
    return point


def _descend(point: Point, known: Point | None = None) -> LocalQuadratic:
    """Newton's method. It gives up where it could only end at a `known` minimum."""
    # An error in the estimates, in standard errors, is about the root of the gain.
    enough, previous = 1e-8 if point.objective.is_costly else 1e-17, np.inf
    quadratic = LocalQuadratic(point, int(len(point.products) == 1))
    for steps in range(_MAX_STEPS):
        if known and quadratic.point.value >= known.value and _is_near(quadratic.point, known):
            break
        gain = quadratic.newton[1]
        is_slow = not quadratic.order and (previous / _QUICK < gain < 1 or steps >= _MAX_GUESSES)
        is_done = gain < enough or previous <= gain < _ACCEPTABLE
        if not (is_slow or is_done) and (lower := quadratic.downhill()):
            quadratic, previous = LocalQuadratic(lower, quadratic.order), gain
        elif quadratic.order:
            break
        else:  # The approximate Hessian makes no more progress, so take the exact one.
            quadratic, previous = LocalQuadratic(quadratic.point, 1), np.inf
    return quadratic


def _is_near(point: Point, known: Point) -> bool:
    root = (known.covariance.axes / known.units).T @ point.covariance.root
    return bool(np.abs(root @ root.T - np.diag(known.deviations**2)).max() < _SIDESTEP / 2)


def _on_boundary(point: Point) -> Point:
    """Make exactly zero the variances that only approach it."""
    vanishing = point.deviations < _ZERO
    if not point.deviations[vanishing].any():
        return point
    exact = Point(point.objective, point.covariance.root * ~vanishing)
    return exact if exact.value < point.value + _ACCEPTABLE else point
