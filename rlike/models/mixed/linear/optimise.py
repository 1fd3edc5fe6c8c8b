"""The third stage: finding the covariance with the lowest criterion.

Fisher scoring comes near quickly, and Newton's method (`common/search.py`) finishes.
"""

from functools import cached_property
from typing import Self

import numpy as np

from rlike.models.mixed.common.search import (
    ACCEPTABLE,
    FLAT,
    LARGE,
    QUICK,
    SIDESTEP,
    SMALL,
    Frame,
    RootQuadratic,
    Step,
    newton_step,
)
from rlike.models.mixed.linear.derivatives import Entries, Point
from rlike.models.mixed.linear.objective import Objective

# The most steps of Fisher scoring. It normally stops far sooner, as soon as progress slows.
_MOST_SCORING = 200
# The most steps on an approximate Hessian, which fails if two factors have nearly the same groups.
_MOST_GUESSES = 10
_LONGEST = 2  # A longer step than this leaves the region that the quadratic describes.
# A few unequal groups can give several minima. So unless the data pin each standard deviation
# to about a third of its unit, the search starts again from both sides.
_WELL_DETERMINED = 18  # The curvature, 2 / error^2, at an error of a third.
# Groups whose precisions are within this ratio count as balanced, and so as having one minimum.
_ALIKE = 1.5


class LocalQuadratic(RootQuadratic):
    """The criterion near a point, as a quadratic in the changes to the root.

    `order` says how exact its Hessian is: see `Point.hessian`.
    """

    def __init__(self, point: Point, order: int) -> None:
        self.point, self.order, self.loss = point, order, point.value

    @property
    def frame(self) -> Frame:
        return Frame(*self.point.covariance, self.point.units)

    @cached_property
    def rates(self) -> np.ndarray:
        """How fast each entry of Σ grows with the same entry of its root."""
        _, rows, columns, _ = self.point.entries
        return np.asarray(self.point.deviations[columns] * (1 + (rows == columns)))

    @cached_property
    def curvatures(self) -> tuple[np.ndarray, np.ndarray]:
        """The eigenvalues and eigenvectors of the Hessian."""
        point, (_, rows, columns, _) = self.point, self.point.entries
        bending = point.entries.as_matrix(point.gradient)[rows, rows[:, None]]
        hessian = point.hessian(self.order) * self.rates * self.rates[:, None]
        return np.linalg.eigh(hessian + 2 * bending * (columns == columns[:, None]))

    @property
    def floor(self) -> float:
        return FLAT * max(float(self.curvatures[0][-1]), 1)

    @cached_property
    def step(self) -> Step:
        gradient, floor = self.point.gradient * self.rates, self.floor
        return newton_step(
            gradient,
            *self.curvatures,
            least=floor,
            flat=floor,
            count=len(gradient),
            longest=_LONGEST,
        )

    def moved(self, share: float) -> Self:
        point, lower = self.point, np.diag(self.point.deviations)
        lower[point.entries.rows, point.entries.columns] += share * self.step.changes
        return type(self)(Point(point.objective, point.frame @ lower), self.order)

    def highest_loss(self, share: float) -> float:
        """The gradient is more exact than the criterion, so a tiny step may seem to go uphill."""
        return self.loss + ACCEPTABLE * self.has_converged

    def is_finished(self, before: Self | None) -> bool:
        gain = self.step.gain
        # The error in the estimates, in standard errors, is about the square root of the gain.
        enough = 1e-8 if self.point.objective.is_costly else 1e-17
        is_slow = not self.order and before is not None and before.step.gain / QUICK < gain < 1
        return gain < enough or is_slow or self.has_stalled(before)

    def without(self, vanishing: np.ndarray) -> Self:
        root = self.point.covariance.root * ~vanishing
        return type(self)(Point(self.point.objective, root), self.order)

    def error_root(self) -> np.ndarray:
        """A matrix that, times its transpose, is half the sampling covariance of Σ's entries."""
        values, vectors = self.curvatures
        curved = values > self.floor
        return np.asarray(self.rates[:, None] * vectors[:, curved] / np.sqrt(values[curved]))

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
            best = _better(best, _descend(Point(objective, start), best))
        if not (best.is_well_determined or _is_balanced(best.point)):
            for root in _other_starts(best.point):
                best = _better(best, _descend(Point(objective, root), best))
        order = 1 if objective.is_costly or len(objective.random.factors) == 1 else 2
        if (best := best.on_boundary()).order != order:
            best = LocalQuadratic(best.point, order)
        best.step  # noqa: B018  # Computed now, while BLAS has the right number of threads.
        return best


def _is_balanced(point: Point) -> bool:
    """Whether there is one factor, whose groups are all about equally informative."""
    (own, _), *others = point.products.values()
    precisions = own.diagonal()
    return not others and bool((precisions.max(axis=0) < _ALIKE * precisions.min(axis=0)).all())


def _other_starts(point: Point) -> list[np.ndarray]:
    """Restarts with all variances small, all large, and each alone moved to the other extreme."""
    axes, sizes = point.covariance
    opposites = np.where(point.deviations < 0.5, LARGE, SMALL) * point.units
    each = list(np.where(np.eye(len(sizes)), opposites, sizes)) if len(sizes) > 1 else []
    return [axes * one for one in (SMALL, LARGE, *each)]


def _better(best: LocalQuadratic, other: LocalQuadratic) -> LocalQuadratic:
    is_lower = other.point.value < best.point.value - ACCEPTABLE
    # With very few rows the likelihood can grow without bound as sigma vanishes. Ignore that.
    is_fit = is_lower and other.has_converged and other.point.covariance.sizes.max() < 1e6
    return other if is_fit else best


def _score(point: Point) -> Point:
    """Fisher scoring, for as long as it makes quick progress and stays within the boundary."""
    entries, previous = point.entries, np.inf
    # With several factors, Newton's steps cost far more than these.
    enough = 1e-2 if len(point.products) == 1 else 1e-9
    for _ in range(_MOST_SCORING):
        information, shares = point.information()
        step = -np.linalg.lstsq(information, point.gradient, FLAT)[0]
        gain = -float(point.gradient @ step) / 2
        if gain < enough or previous / QUICK < gain < 1:
            break
        # The step is linear in the absolute variances, of which the residual one changes too.
        change = entries.symmetric(step) / max(1 - shares @ step, 0.01)
        covariance, root, is_inside = np.diag(point.deviations**2) + change, 0 * change, True
        for span in entries.spans:
            values, vectors = np.linalg.eigh(covariance[span, span])
            is_inside &= values[0] > 0
            root[span, span] = vectors * np.where(values > 0, np.abs(values) ** 0.5, SIDESTEP)
        if not (trial := Point(point.objective, point.frame @ root)).value < point.value:
            break
        point, previous = trial, gain
        if not is_inside:
            break
    return point


def _descend(point: Point, known: LocalQuadratic | None = None) -> LocalQuadratic:
    """With several factors, an approximate Hessian serves for as long as it makes progress."""
    if len(point.products) > 1:
        point = LocalQuadratic(point, 0).descended(known, _MOST_GUESSES)[0].point
    return LocalQuadratic(point, 1).descended(known)[0]
