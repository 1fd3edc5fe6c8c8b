"""The triangle of a design whose largest factor comes first, with a dummy for every level.

    | diag(roots)  border |     One row for each level: the root of its total weight, and that
    |      0       corner |     times its means. The corner is the triangle of what is left.

So time and memory grow with the levels times the other columns, not with the levels squared. A
level that has no column in the model, such as the baseline, has its row merged into the corner.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rlike.engine.least_squares.solve import TOLERANCE, Solution, Triangle, solve, sums_by_run
from rlike.engine.least_squares.triangle import column_norms, extended, product, triangle
from rlike.numerics.limits import MAX_DENSE_COLUMNS, check_cells
from rlike.numerics.threads import blas_for

_NOISE = 1e-6  # This times the tolerance is the share of a column that may be rounding error.


class BorderLayout(NamedTuple):
    """Where the parts belong in X."""

    start: int  # Where the factor's columns begin.
    levels: np.ndarray  # The level of each of those columns.
    negated: int | None  # With sum contrasts, the level at which all of them are -1.
    others: np.ndarray  # The column of X for each column of the border. The responses follow.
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
        """A Givens rotation merges each level's rows. The difference in means joins the corner."""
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

    def without_dummies(self, dummies: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The triangle of some columns and the responses, once some dummies are projected out."""
        unused = self.roots > 0
        unused[self.level_of(dummies)] = False
        if np.array_equal(columns, self.layout.others):
            return extended(self.corner, self.border[unused])
        return triangle(self._stacked(columns, np.flatnonzero(unused)))

    def solve(self, tolerance: float = TOLERANCE, columns: Any = None) -> Solution:
        """If `columns` has any of the factor's columns, they must be next to each other."""
        fitted = self
        if columns is not None and len(self.corner) > len(self.layout.others) + 1:
            fitted = self.of_response(len(self.corner) - len(self.layout.others) - 1)
        columns = np.arange(self.width) if columns is None else np.asarray(columns, dtype=int)
        with blas_for(len(self.corner)):
            return fitted._solve(tolerance, columns)

    def _solve(self, tolerance: float, columns: np.ndarray) -> Solution:
        is_dummy, layout = self.places[columns] < 0, self.layout
        is_sum = layout.negated is not None
        # Sum contrasts are solved as dummies and then recentred, which needs all their columns.
        has_basis = not is_sum or (
            layout.intercept and 0 in columns and is_dummy.sum() == len(layout.levels)
        )
        if is_dummy.any() and has_basis:
            dummies = columns[is_dummy]
            dummies = dummies[self.roots[self.level_of(dummies)] > 0]
            others = layout.others[np.isin(layout.others, columns[~is_dummy])]
            corner = self.without_dummies(dummies, others)
            if (np.abs(corner.diagonal()[: len(others)]) <= tolerance * self.norms[others]).any():
                early = columns[: is_dummy.argmax()]
                dummies, others = self._independent(early, dummies, columns[~is_dummy], tolerance)
                corner = self.without_dummies(dummies, others)
            if not is_sum or len(dummies) == len(layout.levels):
                return BorderedSolution(self, columns, dummies, others, corner, tolerance)
        return solve(self.dense(columns), len(columns), tolerance)

    def _independent(
        self, early: np.ndarray, dummies: np.ndarray, others: np.ndarray, tolerance: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The dummies and other columns that R's rule keeps, which takes them in their order.

        If the dummies span an `early` column, one before the factor, a dummy is the aliased one.
        """
        first = solve(self.dense(early), len(early), tolerance)
        others, count = np.concatenate([early[first.kept], others[len(early) :]]), first.rank
        # Such a dependency is judged on one dummy, whose share of it is about 1 / sqrt(levels).
        sizes = self.norms[others]
        shares = np.abs(first.factor.diagonal()) / np.sqrt(len(self.roots))
        sizes[:count] = np.maximum(shares, _NOISE * sizes[:count])
        within = solve(self.without_dummies(dummies, others), len(others), tolerance, sizes)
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


class BorderedSolution(Solution):
    """Least squares on some `columns` of X. Its `kept` and `aliased` are places among those.

    The inverse of X'WX is a diagonal for the dummies, plus `tail @ tail.T`. Sum contrasts then
    subtract the mean of the levels' effects from each, and add it to the intercept. What needs R
    itself, such as `factor` and `effects`, comes from the dense triangle.
    """

    whole: BorderedTriangle
    columns: np.ndarray
    dummies: np.ndarray  # These two are the kept columns of X.
    others: np.ndarray
    within: Solution  # The solution for `others`, once the dummies are projected out.
    positions: np.ndarray  # The place of each column of X within `columns`.

    def __init__(
        self,
        whole: BorderedTriangle,
        columns: np.ndarray,
        dummies: np.ndarray,
        others: np.ndarray,
        corner: np.ndarray,
        tolerance: float,
    ) -> None:
        positions, is_kept = np.zeros(whole.width, dtype=int), np.zeros(len(columns), dtype=bool)
        positions[columns] = np.arange(len(columns))
        is_kept[positions[dummies]] = is_kept[positions[others]] = True
        within = solve(corner, len(others), 0, whole.norms[others])
        vars(self).update(
            whole=whole,
            columns=columns,
            dummies=dummies,
            others=others,
            within=within,
            positions=positions,
            kept=np.flatnonzero(is_kept),
            aliased=np.flatnonzero(~is_kept),
            norms=whole.norms[columns],
            tolerance=tolerance,
            leftover=within.leftover,
        )

    @cached_property
    def upper(self) -> np.ndarray:  # type: ignore[override]
        order = self.columns[np.concatenate([self.kept, self.aliased])]
        return np.asarray(self.whole.dense(order)[: self.rank])

    def of_response(self, place: int) -> Solution:
        single = self.whole.of_response(place)
        corner = single.without_dummies(self.dummies, self.others)
        kept = self.dummies, self.others
        return BorderedSolution(single, self.columns, *kept, corner, self.tolerance)

    @cached_property
    def _scales(self) -> np.ndarray:
        """The root of the diagonal part of the covariance."""
        scales = np.zeros(len(self.columns))
        scales[self.positions[self.dummies]] = (
            1 / self.whole.roots[self.whole.level_of(self.dummies)]
        )
        return scales

    @cached_property
    def _recentring(self) -> tuple[np.ndarray, np.ndarray] | None:
        """With sum contrasts, (u, v) such that coefficients b become b + u (v'b)."""
        if self.whole.layout.negated is None:
            return None
        signs = -np.sign(self._scales)
        shares = -signs / len(self.whole.roots)
        signs[self.positions[0]] = 1
        return signs, shares

    def _completed(self, of_others: np.ndarray, targets: np.ndarray | None = None) -> np.ndarray:
        """All coefficients, given those of `others`. `targets` has the responses' border places."""
        whole = self.whole
        weights = np.zeros((whole.border.shape[1], of_others.shape[1]))
        weights[whole.places[self.others]] = -of_others
        if targets is not None:
            weights[targets[targets >= 0], np.flatnonzero(targets >= 0)] = 1
        levels = np.zeros(len(self.columns), dtype=int)
        levels[self.positions[self.dummies]] = whole.level_of(self.dummies)
        full = product(whole.border, weights).take(levels, axis=0)
        full *= self._scales[:, None]
        full[self.positions[self.others]] = of_others
        if self._recentring:
            full += np.outer(self._recentring[0], self._recentring[1] @ full)
        return full

    @property
    def estimates(self) -> np.ndarray:
        response = self.whole.places[[self.whole.width]]
        return self._completed(self.within.estimates[:, None], response)[:, 0]

    @cached_property
    def dependencies(self) -> np.ndarray:  # type: ignore[override]
        check_cells(self.rank, len(self.aliased), "The table of aliased columns")
        aliased, count = self.columns[self.aliased], len(self.others)
        sought = self.norms[self.aliased] > 0
        rows = self.whole.without_dummies(
            self.dummies, np.concatenate([self.others, aliased[sought]])
        )
        joint, relations = solve(rows, count, 0), np.zeros((count, len(aliased)))
        relations[:, sought] = joint.divide(joint.effects[:, : sought.sum()])
        return np.asarray(self._completed(relations, self.whole.places[aliased])[self.kept])

    @property
    def log_volume(self) -> float:
        of_dummies = -np.log(self._scales[self._scales > 0]).sum()
        of_basis = np.log(len(self.whole.roots)) if self._recentring else 0
        return float(self.within.log_volume + of_dummies + of_basis)

    @cached_property
    def _tail(self) -> np.ndarray:
        return self._completed(self.within.inverse)

    @cached_property
    def _cross(self) -> tuple[np.ndarray, np.ndarray]:
        """(u, c) such that recentring adds u c' + c u' to the covariance."""
        if not self._recentring:
            return np.zeros(len(self.columns)), np.zeros(len(self.columns))
        signs, shares = self._recentring
        scaled = self._scales**2 * shares
        return signs, scaled + signs * (scaled @ shares) / 2

    @cached_property
    def unit_errors(self) -> np.ndarray:  # type: ignore[override]
        errors = column_norms(self._tail.T)
        diagonal = self._scales**2 + 2 * self._cross[0] * self._cross[1]
        return np.asarray(np.hypot(errors, np.sqrt(diagonal))[self.kept])

    def covariance(self, places: np.ndarray | None = None) -> np.ndarray:
        chosen = self.kept if places is None else self.kept[places]
        check_cells(len(chosen), len(chosen), "The covariance of all coefficients")
        tail, (signs, cross) = self._tail[chosen], (one[chosen] for one in self._cross)
        left, right = (np.column_stack([tail, *pair]) for pair in ((signs, cross), (cross, signs)))
        result = product(left, right.T)
        result.flat[:: len(chosen) + 1] += self._scales[chosen] ** 2
        return result

    def times_covariance(self, columns: Any) -> np.ndarray:
        columns = columns if isinstance(columns, np.ndarray) else columns.toarray()
        result = product(self._tail, self._tail.T @ columns)
        result += self._scales[:, None] ** 2 * columns
        if self._recentring:
            result += np.array(self._cross).T @ (np.array(self._cross[::-1]) @ columns)
        return result

    def unit_variances(self, columns: Any) -> np.ndarray:
        rows = columns.T
        basis = rows @ self._tail
        variances = np.einsum("ij,ij->i", basis, basis) + rows**2 @ self._scales**2
        if self._recentring:
            variances += 2 * (rows @ self._cross[0]) * (rows @ self._cross[1])
        return np.asarray(variances)

    def sums_of_squares(self, starts: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """The factor must lie within one run of columns, which gets what the others leave."""
        begins, rest = self.positions[self.dummies].min(), np.sort(self.positions[self.others])
        own_run = int(np.searchsorted(starts, begins, "right")) - 1
        early = rest[rest < starts[own_run]]
        before = solve(self.whole.dense(self.columns[early]), len(early), 0)
        late = rest[rest >= starts[own_run + 1]] if own_run + 1 < len(starts) else rest[:0]
        after = np.zeros(0)
        if len(late):
            rows = self.whole.without_dummies(self.dummies, self.columns[rest])
            after = rows[len(rest) - len(late) : len(rest), len(rest)]
        squares = np.concatenate([before.effects[:, 0], after]) ** 2
        ranks, sums = sums_by_run(starts, np.concatenate([early, late]), squares)
        ranks[own_run] = self.rank - ranks.sum()
        sums = sums.astype(float)
        sums[own_run] = max(before.rss[0] - after @ after - self.rss[0], 0)
        return ranks, sums

    def sum_added_last(self, columns: range) -> float | None:
        is_factor = np.array_equal(np.sort(self.positions[self.dummies]), columns)
        return self.sum_of_dummies() if is_factor and not self.aliased.size else None

    def sum_of_dummies(self) -> float:
        """The sum of squares that the dummies add to all the other columns."""
        without = solve(self.whole.dense(self.others), len(self.others), 0)
        return max(float(without.rss[0] - self.rss[0]), 0)
