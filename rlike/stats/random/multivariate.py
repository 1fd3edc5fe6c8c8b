"""Draws from the multivariate normal distribution."""

from typing import Any

import numpy as np
import pandas as pd
import scipy

from rlike.errors import ArgumentError, DataError
from rlike.results.arrays import Array, positions
from rlike.results.bare import BareVector, as_rows
from rlike.results.tables import Vector
from rlike.stats.describe.inputs import vector
from rlike.stats.labelled import as_column, matched, names_of
from rlike.stats.random.stream import as_count, drawing


def mvrnorm(
    n: int = 1, mu: Any = None, Sigma: Any = None, tol: float = 1e-6, empirical: bool = False
) -> BareVector | Vector:
    """Draw `n` rows of normal values with means `mu` and covariance matrix `Sigma`, as MASS does.

    The columns have the names of `mu` or of `Sigma`, and one row is a vector. With `empirical`, the
    sample itself has these means and covariances. An eigenvalue of `Sigma` may be negative by `tol`
    times the largest.

    >>> set_seed(1)
    >>> mvrnorm(2, [0, 10], [[10, 3], [3, 2]]).round(3)
           [,1]   [,2]
    [1,]  1.707 11.450
    [2,] -0.073  8.294
    """
    if mu is None or Sigma is None:
        raise ArgumentError("mvrnorm() needs both mu and Sigma.")
    means, covariance, names = _parameters(mu, Sigma)
    width = len(means)
    # The signs of the axes decide the draws, and this is the LAPACK routine that ?eigen names.
    variances, axes = scipy.linalg.eigh(covariance, driver="evr")
    if variances[0] < -tol * abs(variances[-1]):
        raise DataError("Sigma is no covariance matrix: it has a negative eigenvalue.")
    if empirical and n <= width:
        raise ArgumentError(f"With empirical=True, n must be above the {width} columns.")
    with drawing() as stream:
        scores = stream.normal(as_count(n * width, "n times the columns"))
    scores = scores.reshape(width, n).T
    if empirical:
        centred = scores - scores.mean(axis=0)
        scores = np.linalg.svd(centred, full_matrices=False).U * np.sqrt(n - 1)
    values = means + scores @ (axes * np.sqrt(variances.clip(0))).T[::-1]
    if n == 1:
        return values[0].view(BareVector) if names is None else Vector(values[0], names)
    if names is None:
        return values.view(BareVector)
    named: BareVector = as_rows(values, None, names, numbers=pd.Index(positions(n, 0)))
    return named


def _parameters(mu: Any, Sigma: Any) -> tuple[np.ndarray, np.ndarray, pd.Index | None]:
    """The means, the covariances in their order, and the names of the variables."""
    means = vector(as_column(mu), "mu")
    covariance, names = np.atleast_2d(Array.of(Sigma, "Sigma").values), names_of(mu)
    if covariance.shape != (len(means),) * 2 or not len(means):
        shape = " x ".join(map(str, covariance.shape))
        raise DataError(
            f"Sigma must have a row and a column for each of {len(means)} means, not {shape}."
        )
    if isinstance(Sigma, pd.DataFrame):
        own = names_of(Sigma.T)
        names = own if names is None or isinstance(names, pd.RangeIndex) else names
        places = (pd.Series(range(len(means)), axis) for axis in Sigma.axes)
        covariance = covariance[np.ix_(*(matched(names, one, "Sigma") for one in places))]
    if not (np.isfinite(means).all() and np.isfinite(covariance).all()):
        raise DataError("mu and Sigma must have no missing or infinite values.")
    spreads = np.sqrt(np.abs(covariance.diagonal()))
    if (np.abs(covariance - covariance.T) > 1e-6 * np.outer(spreads, spreads)).any():
        raise DataError("Sigma is no covariance matrix: it is not symmetric.")
    return means, covariance, None if isinstance(names, pd.RangeIndex) else names
