"""The triangle of a design whose largest factor comes first, with a dummy for every level.

    | diag(roots)  border |     One row for each level: the root of its total weight, and that
    |      0       corner |     times its means. The corner is the triangle of what is left.

Everything costs levels times other columns. A level that has no column in the model, such as the
baseline, just gives its row to the corner.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rlike.engine.least_squares.bordered_solution import BorderedSolution
from rlike.engine.least_squares.solve import TOLERANCE, Solution, Triangle, solve
from rlike.engine.least_squares.triangle import column_norms, extended, product, triangle
from rlike.numerics.limits import MAX_DENSE_COLUMNS, check_cells
from rlike.numerics.threads import blas_for

_NOISE = 1e-6  # Times the tolerance, the share of a column that may be rounding error.


class BorderLayout(NamedTuple):
    """Where the parts belong in X."""

    start: int  # Of the factor's columns.
    levels: np.ndarray  # The level of each of them.
    negated: int | None  # With sum contrasts, the level at which all of them are -1.
    others: np.ndarray  # The column of X for each of the border's. The responses follow.
    intercept: bool


class BorderedTriangle(Triangle):
    roots: np.ndarray
    border: np.ndarray
    corner: np.ndarray  # Square.
    layout: BorderLayout

    def __init__(
        self, roots: np.ndarray, border: np.ndarray, corner: np.ndarray, layout: BorderLayout
    ) -> None:
        width = len(layout.levels) + len(layout.others)
        vars(self).update(roots=roots, border=border, corner=corner, layout=layout, width=width)

    @classmethod
    def merge(cls, parts: list[Any]) -> "BorderedTriangle":
        """A rotation joins each level's two rows; what lies between their means is left over."""
        roots, border, corner = parts[0].roots, parts[0].border.copy(), parts[0].corner
        for part in parts[1:]:
            joint = np.hypot(roots, part.roots)
            new = np.flatnonzero(part.roots)
            cosines, sines = ((one[new] / joint[new])[:, None] for one in (roots, part.roots))
            between = (cosines * part.border[new] - sines * border[new])[roots[new] > 0]
            border[new] = cosines * border[new] + sines * part.border[new]
            roots, corner = joint, extended(corner, np.vstack([part.corner, between]))
        return cls(roots, border, corner, parts[0].layout)

    def of_response(self, place: int) -> "BorderedTriangle":
        count = len(self.layout.others)
        chosen = [*range(count), count + place]
        corner = triangle(self.corner[:, chosen])
        return BorderedTriangle(self.roots, self.border[:, chosen], corner, self.layout)

    @cached_property
    def rows(self) -> np.ndarray:  # type: ignore[override]
        return self.dense(np.arange(self.width))

    @cached_property
    def places(self) -> np.ndarray:
        """For each column of [X Y], its place in the border; -1 for the factor's."""
        others, places = self.layout.others, np.full(self.width, -1)
        places[others] = np.arange(len(others))
        return np.concatenate([places, np.arange(len(others), len(self.corner))])

    @cached_property
    def norms(self) -> np.ndarray:
        layout, norms = self.layout, np.empty(self.width)
        at_base = 0 if layout.negated is None else self.roots[layout.negated]
        norms[self.places[: self.width] < 0] = np.hypot(self.roots[layout.levels], at_base)
        both = np.hypot(column_norms(self.border), column_norms(self.corner))
        norms[layout.others] = both[: len(layout.others)]
        return norms

    def times(self, columns: np.ndarray) -> np.ndarray:
        layout, count = self.layout, len(self.layout.others)
        by_level = np.zeros((len(self.roots), columns.shape[1]))
        by_level[layout.levels] = columns[layout.start : layout.start + len(layout.levels)]
        if layout.negated is not None:
            by_level[layout.negated] = -by_level.sum(axis=0)
        others = np.vstack([self.border[:, :count], self.corner[:, :count]])
        rows = product(others, columns[layout.others])
        rows[: len(by_level)] += self.roots[:, None] * by_level
        return rows

    def level_of(self, columns: np.ndarray) -> np.ndarray:
        return self.layout.levels[columns - self.layout.start]

    def _stacked(self, columns: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """Some columns of X and all responses, on the rows of some levels and of the corner."""
        places = self.places[np.append(columns, np.arange(self.width, len(self.places)))]
        rows = np.vstack([self.border[np.ix_(levels, places)], self.corner[:, places]])
        dummies = np.flatnonzero(places < 0)
        rows[:, dummies] = 0
        own = np.equal.outer(levels, self.level_of(columns[dummies]))
        rows[: len(levels), dummies] = own * self.roots[levels, None]
        return rows

    def dense(self, columns: np.ndarray) -> np.ndarray:
        """The ordinary triangle of some columns of X and the responses."""
        check_cells(len(columns), len(columns), "The whole triangle", MAX_DENSE_COLUMNS**2)
        rows = self._stacked(columns, np.arange(len(self.roots)))
        if (base := self.layout.negated) is not None:
            rows[base, np.flatnonzero(self.places[columns] < 0)] = -self.roots[base]
        return triangle(rows)

    def beyond(self, dummies: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The triangle of some columns and the responses, once some dummies are projected out."""
        unused = self.roots > 0
        unused[self.level_of(dummies)] = False
        if np.array_equal(columns, self.layout.others):
            return extended(self.corner, self.border[unused])
        return triangle(self._stacked(columns, np.flatnonzero(unused)))

    def solve(self, tolerance: float = TOLERANCE, columns: Any = None) -> Solution:
        """`columns` keeps those of the factor together, if it has any."""
        fitted = self
        if columns is not None and len(self.corner) > len(self.layout.others) + 1:
            fitted = self.of_response(len(self.corner) - len(self.layout.others) - 1)
        columns = np.arange(self.width) if columns is None else np.asarray(columns, dtype=int)
        with blas_for(len(self.corner)):
            return fitted._solve(tolerance, columns)

    def _solve(self, tolerance: float, columns: np.ndarray) -> Solution:
        is_dummy, layout = self.places[columns] < 0, self.layout
        is_sum = layout.negated is not None
        # Sum contrasts are the last level as baseline in another basis, but only with all columns.
        has_basis = not is_sum or (
            layout.intercept and 0 in columns and is_dummy.sum() == len(layout.levels)
        )
        if is_dummy.any() and has_basis:
            dummies = columns[is_dummy]
            dummies = dummies[self.roots[self.level_of(dummies)] > 0]
            others = layout.others[np.isin(layout.others, columns[~is_dummy])]
            corner = self.beyond(dummies, others)
            if (np.abs(corner.diagonal()[: len(others)]) <= tolerance * self.norms[others]).any():
                early = columns[: is_dummy.argmax()]
                dummies, others = self._independent(early, dummies, columns[~is_dummy], tolerance)
                corner = self.beyond(dummies, others)
            if not is_sum or len(dummies) == len(layout.levels):
                return BorderedSolution(self, columns, dummies, others, corner, tolerance)
        return solve(self.dense(columns), len(columns), tolerance)

    def _independent(
        self, early: np.ndarray, dummies: np.ndarray, others: np.ndarray, tolerance: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The dummies and other columns that R's rule keeps, which takes them in their order.

        If the dummies span an `early` column, one before the factor, a dummy gives way to it.
        """
        first = solve(self.dense(early), len(early), tolerance)
        others, count = np.concatenate([early[first.kept], others[len(early) :]]), first.rank
        # Such a dependency is judged on one dummy, whose share of it is about 1 / sqrt(levels).
        sizes = self.norms[others]
        shares = np.abs(first.factor.diagonal()) / np.sqrt(len(self.roots))
        sizes[:count] = np.maximum(shares, _NOISE * sizes[:count])
        within = solve(self.beyond(dummies, others), len(others), tolerance, sizes)
        spanned = within.aliased < count
        relations = np.zeros((self.border.shape[1], spanned.sum()))
        relations[self.places[others[within.kept]]] = -within.dependencies[:, spanned]
        relations[self.places[others[within.aliased[spanned]]], np.arange(spanned.sum())] = 1
        displaced = _last_independent((self.border @ relations)[self.level_of(dummies)], tolerance)
        dropped = np.concatenate(
            [within.aliased[~spanned], within.aliased[spanned][len(displaced) :]]
        )
        return np.delete(dummies, displaced), np.delete(others, dropped)


def _last_independent(rows: np.ndarray, tolerance: float) -> Sequence[int]:
    """The rows that span all others, chosen from the bottom up, by Gaussian elimination."""
    columns = np.ascontiguousarray(rows.T)
    columns /= np.abs(columns).max(axis=1, keepdims=True, initial=1e-300)
    floor, chosen = max(tolerance, 1e-10), []
    ends = _last_entries(columns, floor)
    while (row := int(ends.max(initial=-1))) >= 0:
        tied = np.flatnonzero(ends == row)
        pivot = tied[np.abs(columns[tied, row]).argmax()]
        rest = tied[tied != pivot]
        columns[rest] -= np.outer(columns[rest, row] / columns[pivot, row], columns[pivot])
        ends[pivot], ends[rest] = -1, _last_entries(columns[rest, :row], floor)
        chosen.append(row)
    return chosen


def _last_entries(columns: np.ndarray, floor: float) -> np.ndarray:
    places = np.where(np.abs(columns) > floor, np.arange(columns.shape[1]), -1)
    return np.asarray(places.max(axis=1, initial=-1))
