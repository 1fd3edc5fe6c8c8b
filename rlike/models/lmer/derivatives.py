"""The criterion at one covariance Σ, with its derivatives by the entries of Σ."""

from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from rlike.linalg.triangle import triangle
from rlike.models.lmer.objective import Elimination, GroupProducts, Objective
from rlike.models.lmer.random_design import GroupingFactor


class Entries(NamedTuple):
    """The free entries of Σ, which has a block for each term: those on and below its diagonal."""

    spans: list[slice]
    rows: np.ndarray
    columns: np.ndarray
    units: np.ndarray  # For each entry, the change in Σ when it grows by 1.

    @classmethod
    def of(cls, objective: Objective) -> "Entries":
        factors = objective.random.factors
        return _entries(tuple(term.span.stop for factor in factors for term in factor.terms))

    def symmetric(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(self.units.T @ values)

    def as_matrix(self, gradient: np.ndarray) -> np.ndarray:
        """The G for which a change of Σ changes the function by the sum of G × that change."""
        return self.symmetric(np.where(self.rows == self.columns, gradient, gradient / 2))


@lru_cache(maxsize=64)
def _entries(ends: tuple[int, ...]) -> Entries:
    spans = list(map(slice, (0, *ends), ends))
    pairs = [(a, b) for s in spans for b in range(s.start, s.stop) for a in range(b, s.stop)]
    (rows, columns), units = np.array(pairs).T, np.zeros((len(pairs), ends[-1], ends[-1]))
    units[range(len(pairs)), rows, columns] = units[range(len(pairs)), columns, rows] = 1
    return Entries(spans, rows, columns, units)


class Point:
    """The criterion where Σ = root root'. The derivatives are made when they are asked for."""

    def __init__(self, objective: Objective, root: np.ndarray) -> None:
        self.objective, self.root, self.entries = objective, root, Entries.of(objective)
        self._elimination: Elimination = objective.eliminate(root)
        self.upper, self.log_determinant = (
            self._elimination.upper,
            self._elimination.log_determinant,
        )
        self.value = self.criterion(objective)

    def criterion(self, objective: Objective) -> float:
        """For ML or REML, whichever `objective` is."""
        of_triangle = objective.emphasis @ np.log(self.upper.diagonal() ** 2)
        return float(self.log_determinant + of_triangle + objective.constant)

    @cached_property
    def products(self) -> dict[GroupingFactor, GroupProducts]:
        return vars(self).pop("_elimination").products()  # type: ignore[no-any-return]

    @cached_property
    def _by_factor(self) -> list[tuple[np.ndarray, GroupProducts]]:
        units = self.entries.units
        return [
            (units[:, factor.span, factor.span].reshape(len(units), -1), products)
            for factor, products in self.products.items()
        ]

    @cached_property
    def traces(self) -> np.ndarray:
        """The derivatives of log |V|."""
        return np.asarray(
            sum(units @ own.sum(axis=2).ravel() for units, (own, _) in self._by_factor)
        )

    @cached_property
    def tangents(self) -> np.ndarray:
        """For each entry, R'⁻¹ T R⁻¹, where T is how fast [X y]'V⁻¹[X y] falls."""
        size = len(self.upper)
        total = np.zeros((len(self.traces), size * size))
        for units, (_, border) in self._by_factor:
            total += units @ _paired(border, border)
        return total.reshape(-1, size, size)

    def _slope(self, emphasis: np.ndarray) -> np.ndarray:
        return np.asarray(self.traces - self.tangents.diagonal(0, 1, 2) @ emphasis)

    @cached_property
    def gradient(self) -> np.ndarray:
        return self._slope(self.objective.emphasis)

    def _curvature(self, emphasis: np.ndarray) -> np.ndarray:
        """Exact for one factor. With several, it leaves out how their groups overlap."""
        tangents, places = self.tangents, np.arange(len(emphasis))
        weighted = tangents * emphasis[np.maximum(places, places[:, None])]
        total = -weighted.reshape(len(tangents), -1) @ tangents.reshape(len(tangents), -1).T
        for units, (own, border) in self._by_factor:
            fitted = np.einsum("acj,bcj->abj", border * (2 * emphasis[:, None]), border)
            total += units @ _paired(own, fitted - own) @ units.T
        return np.asarray(total)

    def information(self) -> tuple[np.ndarray, np.ndarray]:
        """The expected Hessian, and how the log of the residual variance falls with each entry."""
        emphasis = self.objective.emphasis.copy()
        emphasis[-1] = 0
        shares = self._slope(emphasis) / self.objective.df
        return -self._curvature(emphasis) - self.objective.df * shares * shares[:, None], shares

    @cached_property
    def axes(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Σ's eigenvectors, the root of its eigenvalues, and a natural step along each vector.

        The step is the spread of an effect's estimate from its own group, so it is never zero.
        """
        vectors, sizes = np.eye(len(self.root)), np.abs(self.root.diagonal())
        for span in self.entries.spans:
            if span.stop - span.start > 1:
                vectors[span, span], sizes[span], _ = np.linalg.svd(self.root[span, span])
        precisions = (self.entries.as_matrix(self.traces) @ vectors * vectors).sum(axis=0)
        for factor in self.products:
            precisions[factor.span] /= len(factor.groups)
        aliased = precisions * (1 + sizes**2) < 1e-14
        return vectors, sizes, np.where(aliased, 1, precisions) ** -0.5

    @cached_property
    def hessian(self) -> np.ndarray:
        if len(self.products) == 1:
            return self._curvature(self.objective.emphasis)
        # Differences of the exact gradient, in directions that keep Σ a covariance.
        (vectors, _, steps), (spans, rows, columns, _) = self.axes, self.entries
        directions, changes = [], []
        for row, column in zip(rows, columns, strict=True):
            vector = (vectors * steps)[:, list({row, column})].sum(axis=1)
            span = next(span for span in spans if row < span.stop)
            if self.objective.sparse:  # Each gradient is dear, and six digits are enough.
                changes.append(self._difference(span, vector, 1e-6))
            else:
                near, far = (self._difference(span, vector, size) for size in (1e-5, 2e-5))
                changes.append(2 * near - far)
            directions.append(vector[rows] * vector[columns])
        hessian = np.linalg.solve(directions, changes)
        return np.asarray(hessian + hessian.T) / 2

    def _difference(self, span: slice, vector: np.ndarray, size: float) -> np.ndarray:
        root = self.root.copy()
        root[span, span] = triangle(np.vstack([root[span, span].T, size**0.5 * vector[span]])).T
        return np.asarray(Point(self.objective, root).gradient - self.gradient) / size


def _paired(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The sum over groups of the Kronecker products."""
    height, width, count = left.shape
    products = left.reshape(-1, count) @ right.reshape(-1, count).T
    return products.reshape(height, width, height, width).swapaxes(1, 2).reshape(height**2, -1)
