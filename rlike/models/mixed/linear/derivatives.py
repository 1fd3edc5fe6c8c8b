"""The criterion at one covariance Σ, and its derivatives.

The derivatives are by the entries of Σ in a basis called the `frame`. Its vectors lie along the
axes of Σ, and each is as long as the standard deviation of the effects that groups show by
themselves. In that basis Σ is diagonal and below 1, so that no step depends on the data's units.
"""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from rlike.engine.least_squares.triangle import divided, triangle
from rlike.models.mixed.common.random_design import GroupingFactor
from rlike.models.mixed.linear.objective import Covariance, GroupProducts, Objective

# An effect with less precision than this is aliased: its column is only rounding errors.
_ROUNDING = 1e-14


class Entries(NamedTuple):
    """The free entries of Σ, which has a block for each term: those on and below its diagonal."""

    spans: list[slice]
    rows: np.ndarray
    columns: np.ndarray
    patterns: np.ndarray  # For each entry, the change in Σ when it grows by 1.

    @classmethod
    def of(cls, objective: Objective) -> "Entries":
        factors = objective.random.factors
        return _entries(tuple(term.span.stop for factor in factors for term in factor.terms))

    def symmetric(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(self.patterns.T @ values)

    def as_matrix(self, gradient: np.ndarray) -> np.ndarray:
        """The G for which a change of Σ changes the function by the sum of G × that change."""
        return self.symmetric(np.where(self.rows == self.columns, gradient, gradient / 2))


@lru_cache(maxsize=64)
def _entries(ends: tuple[int, ...]) -> Entries:
    spans = list(map(slice, (0, *ends), ends))
    pairs = [(a, b) for s in spans for b in range(s.start, s.stop) for a in range(b, s.stop)]
    (rows, columns), patterns = np.array(pairs).T, np.zeros((len(pairs), ends[-1], ends[-1]))
    patterns[range(len(pairs)), rows, columns] = patterns[range(len(pairs)), columns, rows] = 1
    return Entries(spans, rows, columns, patterns)


class Point:
    """The criterion where Σ = root root'. The derivatives are made when they are asked for."""

    def __init__(self, objective: Objective, root: np.ndarray) -> None:
        self.objective, self.entries = objective, Entries.of(objective)
        axes, sizes = np.eye(len(root)), np.abs(root.diagonal())
        for span in self.entries.spans:
            if span.stop - span.start > 1:
                axes[span, span], sizes[span], _ = np.linalg.svd(root[span, span])
        self.covariance = Covariance(axes, sizes)
        self._elimination = found = objective.eliminate(self.covariance)
        self.upper, self.log_determinant = found.upper, found.log_determinant
        self.value = self.criterion(objective)

    def criterion(self, objective: Objective) -> float:
        """The criterion at this point, by ML or REML as `objective` says."""
        of_triangle = objective.column_df @ np.log(self.upper.diagonal() ** 2)
        return float(self.log_determinant + of_triangle + objective.constant)

    @cached_property
    def products(self) -> dict[GroupingFactor, GroupProducts]:
        products = self._elimination.products()
        del self._elimination  # A fit keeps its point, and should not keep this large object.
        return products

    @cached_property
    def units(self) -> np.ndarray:
        """The frame's unit along each axis."""
        sizes = self.covariance.sizes
        precisions = np.empty(len(sizes))
        for factor, (own, _) in self.products.items():
            precisions[factor.span] = own.diagonal().sum(axis=0) / len(factor.groups)
        is_aliased = precisions * (1 + sizes**2) < _ROUNDING
        return np.asarray(np.where(is_aliased, 1, precisions) ** -0.5)

    @property
    def frame(self) -> np.ndarray:
        return np.asarray(self.covariance.axes * self.units)

    @property
    def deviations(self) -> np.ndarray:
        """The diagonal of Σ's root in the frame."""
        return np.asarray(self.covariance.sizes / self.units)

    @cached_property
    def _by_factor(self) -> list[tuple[np.ndarray, GroupProducts]]:
        patterns = self.entries.patterns * self.units * self.units[:, None]
        return [
            (patterns[:, factor.span, factor.span].reshape(len(patterns), -1), products)
            for factor, products in self.products.items()
        ]

    @cached_property
    def traces(self) -> np.ndarray:
        """The derivatives of log |V|."""
        return np.asarray(
            sum(patterns @ own.sum(axis=2).ravel() for patterns, (own, _) in self._by_factor)
        )

    @cached_property
    def tangents(self) -> np.ndarray:
        """For each entry, R'⁻¹ T R⁻¹, where T is how fast [X y]'V⁻¹[X y] falls."""
        size = len(self.upper)
        total = np.zeros((len(self.traces), size * size))
        for patterns, (_, border) in self._by_factor:
            total += patterns @ _paired(border, border)
        return total.reshape(-1, size, size)

    def _slope(self, column_df: np.ndarray) -> np.ndarray:
        return np.asarray(self.traces - self.tangents.diagonal(0, 1, 2) @ column_df)

    @cached_property
    def gradient(self) -> np.ndarray:
        return self._slope(self.objective.column_df)

    def _curvature(self, column_df: np.ndarray) -> np.ndarray:
        """The Hessian. It is exact for one factor; with several, it ignores their overlap."""
        tangents, places = self.tangents, np.arange(len(column_df))
        weighted = tangents * column_df[np.maximum(places, places[:, None])]
        total = -weighted.reshape(len(tangents), -1) @ tangents.reshape(len(tangents), -1).T
        for patterns, (own, border) in self._by_factor:
            fitted = np.einsum("acj,bcj->abj", border * (2 * column_df[:, None]), border)
            total += patterns @ _paired(own, fitted - own) @ patterns.T
        return np.asarray(total)

    def information(self) -> tuple[np.ndarray, np.ndarray]:
        """The expected Hessian, and how the log of the residual variance falls with each entry."""
        column_df = self.objective.column_df.copy()
        column_df[-1] = 0
        shares = self._slope(column_df) / self.objective.df
        return -self._curvature(column_df) - self.objective.df * shares * shares[:, None], shares

    def hessian(self, order: int) -> np.ndarray:
        """The Hessian, which is exact for one factor.

        For several, `order` 0 gives a rough approximation, 1 gives six digits and 2 gives nine.
        """
        if len(self.products) == 1 or not order:
            return self._curvature(self.objective.column_df)
        hessian = self._differences(lambda point: point.gradient[:, None], order)[..., 0]
        return np.asarray(hessian + hessian.T) / 2

    def overlaps(self, order: int, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each pair of entries, whose changes to V are A and B, two second derivatives.

        They are tr(V⁻¹A V⁻¹B), and C'V⁻¹A V⁻¹B V⁻¹C made symmetric, where C is [X y] R⁻¹ times
        some `columns`.
        """
        count, size = len(self.traces), columns.shape[1]
        if len(self.products) == 1:
            [(patterns, (own, border))] = self._by_factor
            moved = np.tensordot(patterns.reshape(count, len(own), -1), columns.T @ border, 1)
            left = moved.swapaxes(1, 2).reshape(count * size, -1)
            right = np.einsum("abj,kbcj->kcaj", own, moved).reshape(count * size, -1)
            traces = patterns @ _paired(own, own) @ patterns.T
            products = (left @ right.T).reshape(count, size, count, size).swapaxes(1, 2)
        else:

            def first_order(point: Point) -> np.ndarray:
                change = (point.upper @ divided(self.upper, columns)).T
                tangents = change @ point.tangents @ change.T / 2
                return np.column_stack([point.traces, tangents.reshape(count, -1)])

            falls = -self._differences(first_order, order)
            traces, products = falls[..., 0], falls[..., 1:].reshape(count, count, size, size)
        return (traces + traces.T) / 2, (products + products.swapaxes(0, 1)) / 2

    def _differences(self, derivatives: Callable[["Point"], np.ndarray], order: int) -> np.ndarray:
        """How some exact derivatives, which have a row for each entry, change with each entry.

        Σ must stay a covariance, so the steps add the square of a vector to it.
        """
        spans, rows, columns, patterns = self.entries
        vectors, here = patterns.max(axis=1), derivatives(self)

        def change(vector: np.ndarray, size: float) -> np.ndarray:
            lower = np.diag(self.deviations)
            span = next(span for span in spans if vector[span].any())
            lower[span, span] = triangle(np.vstack([lower[span, span], size**0.5 * vector[span]])).T
            other = Point(self.objective, self.frame @ lower)
            turn = self.frame.T @ other.covariance.axes / other.units
            in_this_frame = (turn.T @ patterns @ turn)[:, rows, columns]
            return np.asarray(in_this_frame @ derivatives(other) - here) / size

        if order == 1:
            changes = [change(one, 1e-6) for one in vectors]
        else:  # Richardson's extrapolation.
            changes = [2 * change(one, 1e-5) - change(one, 2e-5) for one in vectors]
        return np.tensordot(np.linalg.inv(vectors[:, rows] * vectors[:, columns]), changes, 1)


def _paired(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The sum over groups of the Kronecker products."""
    height, width, count = left.shape
    products = left.reshape(-1, count) @ right.reshape(-1, count).T
    return products.reshape(height, width, height, width).swapaxes(1, 2).reshape(height**2, -1)
