"""What it takes to estimate linear functions of a fit's coefficients."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy

from rlike.after.coefficients.chosen_covariance import chosen_covariance
from rlike.after.hypotheses.hypotheses import estimable
from rlike.engine.least_squares.solve import TOLERANCE, Solution, solve
from rlike.engine.least_squares.triangle import column_norms, triangle
from rlike.fits.capabilities import Estimates

_SPARSE_FROM = 100_000  # Cells. With fewer, looking for zeros costs more than it saves.
_ROUNDING = 1e-11  # Beside the terms of a sum, what is this small is taken to be zero.


@dataclass(frozen=True, eq=False)
class Basis:
    """A function is a row with a weight for each column of X, and then a constant."""

    solution: Solution
    coefficients: np.ndarray
    dispersion: float
    given: np.ndarray | None  # The user's covariance of the kept coefficients.
    # The fit is kept only if it must be asked about each function. With an array, one for each
    # coefficient, a function has the least of those that it uses.
    df: float | Estimates | np.ndarray

    @classmethod
    def of(cls, fit: Estimates, vcov: Any, df: float | None) -> Self:
        given = None
        if vcov is not None:
            given = chosen_covariance(fit, vcov).among(fit.solution.kept)
        coefficients = np.append(fit.estimates, 1.0)
        return cls(fit.solution, coefficients, fit.dispersion, given, fit if df is None else df)

    @classmethod
    def of_estimates(cls, values: np.ndarray, covariance: np.ndarray, df: np.ndarray) -> Self:
        solution = solve(triangle(np.eye(len(values))), len(values))
        return cls(solution, np.append(values, 1.0), 1.0, covariance, df)

    def estimable(self, rows: np.ndarray) -> np.ndarray:
        known = np.asarray(np.isfinite(rows.sum(axis=1)))
        return known & estimable(self.solution, rows) if self.solution.aliased.size else known

    def estimates(self, rows: np.ndarray) -> np.ndarray:
        return np.where(self.estimable(rows), rows @ self.coefficients, np.nan)

    def errors(self, rows: np.ndarray) -> np.ndarray:
        if self.given is None:
            variances = self.dispersion * self.solution.unit_variances(rows[:, :-1].T)
        else:
            kept = rows[:, self.solution.kept]
            variances = np.einsum("ij,ij->i", kept @ self.given, kept)
        with np.errstate(invalid="ignore"):
            return np.asarray(np.sqrt(variances))

    def covariance(self, rows: np.ndarray) -> np.ndarray:
        if self.given is None:
            weights = _compact(rows[:, :-1])
            moves = self.solution.times_covariance(weights.T)
            return np.asarray(self.dispersion * weights @ moves)
        kept = _compact(rows[:, self.solution.kept])
        return np.asarray(kept @ self.given @ kept.T)

    def contrast_df(self, rows: np.ndarray) -> np.ndarray:
        if isinstance(self.df, Estimates):
            return self.df.contrast_df(rows[:, self.solution.kept])
        if isinstance(self.df, np.ndarray):
            return np.asarray(np.where(rows[:, :-1] != 0, self.df, np.inf).min(axis=1))
        return np.full(len(rows), float(self.df))

    def joint_df(self, rows: np.ndarray) -> float:
        """As in R's emmeans, the least among the rows. A mixed model's are made orthogonal."""
        if isinstance(self.df, Estimates) and self.df.df_method:
            rows = np.linalg.qr(rows[:, :-1].T)[0].T
        return float(self.contrast_df(rows).min())

    def _unitless(self, rows: np.ndarray) -> np.ndarray:
        return rows[:, :-1] / np.where(self.solution.norms > 0, self.solution.norms, 1)

    def independent(self, rows: np.ndarray) -> np.ndarray:
        """The rows that do not follow from those before them."""
        return rows[leading_rows(self._unitless(rows))]

    def estimable_part(self, rows: np.ndarray) -> np.ndarray:
        """Of some independent rows, as many combinations as can be estimated."""
        lacking = ~self.estimable(rows)
        if not lacking.any():
            return rows
        solution, others = self.solution, rows[lacking]
        defects = others.copy()
        defects[:, solution.aliased] -= others[:, solution.kept] @ solution.dependencies
        defects = self._unitless(defects)[:, solution.aliased]
        sizes = np.abs(self._unitless(others)).sum(axis=1, keepdims=True)
        defects[np.abs(defects) <= TOLERANCE * sizes] = 0
        # Cancel each row's defect with those of the leading rows.
        leading = leading_rows(defects)
        shares = np.linalg.lstsq(defects[leading].T, defects[~leading].T, rcond=None)[0].T
        return np.vstack([rows[~lacking], others[~leading] - shares @ others[leading]])


def leading_rows(rows: np.ndarray) -> np.ndarray:
    """Which rows add a dimension to those before them."""
    found, used = np.zeros(len(rows), dtype=bool), rows.any(axis=0)
    if rows.size > _SPARSE_FROM and _is_staircase(rows):
        return ~found
    if used.any():
        found[solve(triangle(rows[:, used].T), len(rows)).kept] = True
    return found


def _is_staircase(rows: np.ndarray) -> bool:
    """Whether each row ends in a column of its own, as the differences of many levels do."""
    ends = rows.shape[1] - 1 - (rows[:, ::-1] != 0).argmax(axis=1)
    steps = np.abs(rows[np.arange(len(rows)), ends])
    return bool((np.diff(ends) > 0).all() and (steps > TOLERANCE * column_norms(rows.T)).all())


def _compact(rows: np.ndarray) -> Any:
    """The means of a factor with thousands of levels each use only a few coefficients."""
    is_sparse = rows.size > _SPARSE_FROM and np.count_nonzero(rows) < rows.size / 50
    return scipy.sparse.csr_array(rows) if is_sparse else rows


def combined(weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`weights @ rows`, in which what cancels is exactly zero, and a NaN spreads only if used."""
    unknown = np.isnan(rows).any(axis=1)
    rows = np.where(unknown[:, None], 0, rows) if unknown.any() else rows
    terms = _compact(rows)
    result = cancelled(weights @ terms, np.abs(weights) @ abs(terms))
    result[weights[:, unknown].any(axis=1)] = np.nan
    return result


def cancelled(sums: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Zero the sums that are mere rounding, beside the sizes of their terms."""
    sums[np.abs(sums) <= _ROUNDING * sizes] = 0
    return sums
