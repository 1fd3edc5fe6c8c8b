"""The covariance that a test uses: the fit's own, or one of the user's choice."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import ArgumentError, call_given, listing
from rlike.fits.capabilities import Estimates
from rlike.fits.covariance import Covariance, MatrixCovariance


@dataclass(frozen=True, eq=False)
class ChosenCovariance:
    fit: Estimates
    columns: np.ndarray  # The places of the parameters that it covers, in order.
    given: np.ndarray | None  # None for the fit's own, which is then never formed.

    @property
    def errors(self) -> np.ndarray:
        """A standard error for each parameter that is covered, and NaN for an aliased one."""
        if self.given is None:
            return self.fit.aliasing.with_aliased(self.fit.standard_errors, np.nan)
        with np.errstate(invalid="ignore"):
            return np.asarray(np.sqrt(self.given.diagonal()))

    def of(self, combinations: np.ndarray) -> np.ndarray:
        """The covariance of combinations, each with a weight for every parameter."""
        if self.given is None:
            return self.fit.covariance.of(combinations)
        is_used = np.asarray(combinations.any(axis=0))
        is_used[self.fit.aliasing.aliased] = False
        weights = combinations[:, is_used]
        return np.asarray(weights @ self.among(np.flatnonzero(is_used)) @ weights.T)

    def among(self, columns: Any) -> np.ndarray:
        """The covariance of some kept parameters."""
        if self.given is None:
            return self.of(unit_rows(columns, len(self.fit.names)))
        if lacking := sorted(set(columns) - set(self.columns.tolist())):
            names = self.fit.names
            raise ArgumentError(f"vcov does not cover {listing(names[one] for one in lacking)}.")
        places = np.searchsorted(self.columns, columns)
        return self.given[places[:, None], places]

    def whole(self) -> Covariance:
        """The covariance of all kept parameters."""
        if self.given is None:
            return self.fit.covariance
        return MatrixCovariance(self.fit.aliasing, self.among(self.fit.aliasing.kept))


def chosen_covariance(
    fit: Estimates, vcov: Any = None, arguments: Mapping[str, Any] | None = None
) -> ChosenCovariance:
    """`vcov` is None, a matrix, or a function of the fit that also takes `arguments`.

    A matrix with labels may cover only some of the coefficients, in any order.
    """
    if arguments and not callable(vcov):
        raise ArgumentError(f"There is no use for {listing(arguments)}: vcov is not a function.")
    width = len(fit.names)
    if vcov is None:
        return ChosenCovariance(fit, np.arange(width), None)
    given = call_given("vcov", vcov, fit, **arguments or {}) if callable(vcov) else vcov
    matrix = numeric_matrix(given, "vcov")
    rows = given.index.tolist() if isinstance(given, pd.DataFrame) else []
    is_labelled = bool(rows) and isinstance(rows[0], str)
    if len(matrix) != matrix.shape[1] or not (is_labelled or len(matrix) in (width, fit.rank)):
        raise ArgumentError(f"vcov must be {fit.rank} by {fit.rank}, not of shape {matrix.shape}.")
    usual = np.arange(width) if len(matrix) == width else fit.aliasing.kept
    has_labelled_columns = isinstance(given, pd.DataFrame) and isinstance(given.columns[0], str)
    if has_labelled_columns and is_labelled and not given.columns.equals(given.index):
        raise ArgumentError(
            f"vcov must be a covariance, with the same labels on its rows and on its columns, but "
            f"its columns are {listing(given.columns)}."
        )
    check_symmetric(matrix, "vcov")
    if has_labelled_columns and not is_labelled:
        return _by_label(fit, given.set_axis(given.columns), matrix)
    if not is_labelled or rows == (fit.names if len(matrix) == width else fit.kept_names()):
        return ChosenCovariance(fit, usual, matrix)
    return _by_label(fit, given, matrix)


def check_symmetric(matrix: np.ndarray, argument: str) -> None:
    sizes = np.sqrt(np.abs(matrix.diagonal()))
    with np.errstate(invalid="ignore"):
        # A variance that should be zero is only rounding error, so the sizes get a floor.
        sizes = np.maximum(sizes, 1e-6 * np.nanmax(sizes, initial=0))
        if (np.abs(matrix - matrix.T) > 1e-3 * np.outer(sizes, sizes)).any():
            raise ArgumentError(f"{argument} must be a covariance, but it is not symmetric.")


def _by_label(fit: Estimates, given: pd.DataFrame, matrix: np.ndarray) -> ChosenCovariance:
    names, rows = pd.Index(fit.names), given.index
    if not (names.is_unique and rows.is_unique and rows.isin(names).all()):
        raise ArgumentError(f"vcov is for {listing(rows)}, but the fit has {listing(names)}.")
    columns = names.get_indexer(rows)
    order = columns.argsort()
    return ChosenCovariance(fit, columns[order], matrix[np.ix_(order, order)])


def unit_rows(columns: Any, width: int) -> np.ndarray:
    """The combinations that are each one coefficient."""
    rows = np.zeros((len(columns), width))
    rows[np.arange(len(columns)), columns] = 1
    return rows


def either_vcov(vcov: Any, vcov_: Any) -> Any:
    """R spells the argument `vcov.`, and its users write `vcov`."""
    if vcov is not None and vcov_ is not None:
        raise ArgumentError("vcov and vcov_ are the same argument. Give one of them.")
    return vcov if vcov_ is None else vcov_


def numeric_matrix(given: Any, argument: str) -> np.ndarray:
    """Numbers with two dimensions. A flat list is one row."""
    try:
        matrix = np.atleast_2d(np.asarray(given, dtype=float))
    except (TypeError, ValueError):
        raise ArgumentError(f"{argument} must be numbers, in rows of equal length.") from None
    if matrix.ndim > 2:
        raise ArgumentError(f"{argument} must be a matrix, not of shape {matrix.shape}.")
    return matrix
