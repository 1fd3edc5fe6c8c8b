"""What it takes to estimate linear functions of a fit's coefficients."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import scipy

from rlike.after.coefficients.chosen_covariance import chosen_covariance
from rlike.after.means.model_basis import DegreesOfFreedom, ModelBasis
from rlike.engine.least_squares.aliasing import Aliasing
from rlike.engine.least_squares.solve import TOLERANCE, solve
from rlike.engine.least_squares.triangle import column_norms, triangle
from rlike.fits.capabilities import Estimates
from rlike.fits.covariance import Covariance, MatrixCovariance

_SPARSE_FROM = 100_000  # With fewer entries, looking for zeros costs more than it saves.
_ROUNDING = 1e-11  # A sum below this share of the size of its terms is taken to be zero.


@dataclass(frozen=True, eq=False)
class Basis:
    """A function is a row with a weight for each coefficient, and then a constant."""

    coefficients: np.ndarray
    of_coefficients: Covariance
    # If `df` is an array, it has an entry for each coefficient, and a function gets the least among
    # the coefficients that it uses.
    df: DegreesOfFreedom | np.ndarray

    @classmethod
    def of(cls, fit: Estimates, model: ModelBasis, vcov: Any) -> Self:
        """The coefficients are those of X, or for a model's own predictions its kept parameters."""
        covariance = model.covariance if vcov is None else chosen_covariance(fit, vcov).whole()
        values, df, kept = fit.estimates, model.df, fit.aliasing.kept
        if model.predictions is not None:
            values, aliasing = values[kept], Aliasing.none(fit.aliasing.norms[kept])
            covariance = MatrixCovariance(aliasing, covariance.matrix())
        elif model.to_columns is not None and model.column_aliasing is not None:
            values, moves = model.to_columns @ values, model.to_columns[model.column_aliasing.kept]
            covariance = MatrixCovariance(model.column_aliasing, covariance.of(moves))
            df = partial(_df_of_columns, df, moves[:, kept]) if callable(df) else df
        return cls(np.concatenate([values, [1.0]]), covariance, df)

    @classmethod
    def of_estimates(cls, values: np.ndarray, covariance: np.ndarray, df: np.ndarray) -> Self:
        stated = MatrixCovariance(Aliasing.none(np.ones(len(values))), covariance)
        return cls(np.concatenate([values, [1.0]]), stated, df)

    @property
    def aliasing(self) -> Aliasing:
        return self.of_coefficients.aliasing

    def estimable(self, rows: np.ndarray) -> np.ndarray:
        known, aliasing = np.asarray(np.isfinite(rows.sum(axis=1))), self.aliasing
        return known & aliasing.estimable_combinations(rows) if aliasing.aliased.size else known

    def estimates(self, rows: np.ndarray) -> np.ndarray:
        return np.where(self.estimable(rows), rows @ self.coefficients, np.nan)

    def errors(self, rows: np.ndarray) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            return np.asarray(np.sqrt(self.of_coefficients.variances(rows[:, :-1].T)))

    def covariance(self, rows: np.ndarray) -> np.ndarray:
        return self.of_coefficients.of(_compact(rows[:, :-1]))

    def contrast_df(self, rows: np.ndarray) -> np.ndarray:
        if callable(self.df):
            return self.df(rows[:, self.aliasing.kept])
        if isinstance(self.df, np.ndarray):
            return np.asarray(np.where(rows[:, :-1] != 0, self.df, np.inf).min(axis=1))
        return np.full(len(rows), float(self.df))

    def joint_df(self, rows: np.ndarray) -> float:
        """As in R's emmeans, the least degrees of freedom among the rows.

        If `df` is computed for each row, the rows are first made orthogonal.
        """
        if callable(self.df):
            rows = np.linalg.qr(rows[:, :-1].T)[0].T
        return float(self.contrast_df(rows).min())

    def _unitless(self, rows: np.ndarray) -> np.ndarray:
        return rows[:, :-1] / np.where(self.aliasing.norms > 0, self.aliasing.norms, 1)

    def independent(self, rows: np.ndarray) -> np.ndarray:
        """The rows that do not follow from those before them."""
        return rows[leading_rows(self._unitless(rows))]

    def estimable_part(self, rows: np.ndarray) -> np.ndarray:
        """As many estimable combinations as can be made of some independent rows."""
        lacking = ~self.estimable(rows)
        if not lacking.any():
            return rows
        aliasing, others = self.aliasing, rows[lacking]
        defects = others.copy()
        defects[:, aliasing.aliased] -= others[:, aliasing.kept] @ aliasing.dependencies
        defects = self._unitless(defects)[:, aliasing.aliased]
        sizes = np.abs(self._unitless(others)).sum(axis=1, keepdims=True)
        defects[np.abs(defects) <= TOLERANCE * sizes] = 0
        # Cancel each row's defect with those of the leading rows.
        leading = leading_rows(defects)
        shares = np.linalg.lstsq(defects[leading].T, defects[~leading].T, rcond=None)[0].T
        return np.vstack([rows[~lacking], others[~leading] - shares @ others[leading]])


def _df_of_columns(df: Callable[[np.ndarray], Any], moves: np.ndarray, rows: np.ndarray) -> Any:
    return df(rows @ moves)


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
