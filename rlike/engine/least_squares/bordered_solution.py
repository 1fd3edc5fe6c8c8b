"""Least squares from a bordered triangle, at a cost of levels times other columns.

The inverse of X'WX is a diagonal for the dummies, plus `tail @ tail.T`. Sum contrasts then subtract
the mean of the levels' effects from each, and add it to the intercept. What needs R itself, such as
`factor` and `effects`, comes from the dense triangle.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from rlike.engine.least_squares.solve import Solution, solve, sums_by_run
from rlike.engine.least_squares.triangle import column_norms, product
from rlike.numerics.limits import check_cells


class BorderedSolution(Solution):
    """Its columns count within `columns`, as those of any solution for chosen columns do."""

    whole: Any  # The BorderedTriangle.
    columns: np.ndarray
    dummies: np.ndarray  # These two are the kept columns of X.
    others: np.ndarray
    within: Solution  # Of the others, once the dummies are projected out.
    positions: np.ndarray  # Of each column of X within `columns`.

    def __init__(
        self,
        whole: Any,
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
        corner = single.beyond(self.dummies, self.others)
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
        moves = -np.sign(self._scales)
        shares = -moves / len(self.whole.roots)
        moves[self.positions[0]] = 1
        return moves, shares

    def _completed(self, of_others: np.ndarray, targets: np.ndarray | None = None) -> np.ndarray:
        """All coefficients, from the others', for targets at some places in the border."""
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
        rows = self.whole.beyond(self.dummies, np.concatenate([self.others, aliased[sought]]))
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
        moves, shares = self._recentring
        scaled = self._scales**2 * shares
        return moves, scaled + moves * (scaled @ shares) / 2

    @cached_property
    def unit_errors(self) -> np.ndarray:  # type: ignore[override]
        errors = column_norms(self._tail.T)
        diagonal = self._scales**2 + 2 * self._cross[0] * self._cross[1]
        return np.asarray(np.hypot(errors, np.sqrt(diagonal))[self.kept])

    def covariance(self, places: np.ndarray | None = None) -> np.ndarray:
        chosen = self.kept if places is None else self.kept[places]
        check_cells(len(chosen), len(chosen), "The covariance of all coefficients")
        tail, (moves, cross) = self._tail[chosen], (one[chosen] for one in self._cross)
        left, right = (np.column_stack([tail, *pair]) for pair in ((moves, cross), (cross, moves)))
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
        """The factor must lie within one run, which gets what the other runs leave."""
        begins, rest = self.positions[self.dummies].min(), np.sort(self.positions[self.others])
        home = int(np.searchsorted(starts, begins, "right")) - 1
        early = rest[rest < starts[home]]
        before = solve(self.whole.dense(self.columns[early]), len(early), 0)
        late = rest[rest >= starts[home + 1]] if home + 1 < len(starts) else rest[:0]
        after = np.zeros(0)
        if len(late):
            rows = self.whole.beyond(self.dummies, self.columns[rest])
            after = rows[len(rest) - len(late) : len(rest), len(rest)]
        squares = np.concatenate([before.effects[:, 0], after]) ** 2
        ranks, sums = sums_by_run(starts, np.concatenate([early, late]), squares)
        ranks[home] = self.rank - ranks.sum()
        sums = sums.astype(float)
        sums[home] = max(before.rss[0] - after @ after - self.rss[0], 0)
        return ranks, sums

    def sum_added_last(self, columns: range) -> float | None:
        is_factor = np.array_equal(np.sort(self.positions[self.dummies]), columns)
        return self.sum_of_dummies() if is_factor and not self.aliased.size else None

    def sum_of_dummies(self) -> float:
        """The sum of squares that the dummies add to all the other columns."""
        without = solve(self.whole.dense(self.others), len(self.others), 0)
        return max(float(without.rss[0] - self.rss[0]), 0)
