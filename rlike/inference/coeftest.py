"""Tests of coefficients with a covariance of the user's choice, as in lmtest."""

import math
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from rlike.dispatch import require
from rlike.errors import ArgumentError, listing
from rlike.fits.capabilities import Estimates
from rlike.inference.wald import wald_names, wald_tests
from rlike.printing.coefficients import COEFFICIENT_ROLES, coefficient_table
from rlike.results.cells import row_names
from rlike.results.tables import AnovaTable, Vector
from rlike.settings import settings


class CoefficientTests(AnovaTable):
    """The result of `coeftest`."""

    _metadata: ClassVar[list[str]] = [*AnovaTable._metadata, "df"]
    df = math.inf

    @property
    def _constructor_sliced(self) -> Any:
        return Vector

    def _test_lines(self, names: list[str], columns: list[list[float]]) -> list[str]:
        roles = self._roles(names)
        return [
            *coefficient_table(
                row_names(self.index), names, columns, roles, settings.fewer_digits(2)
            ),
            "",
        ]


def coeftest(
    x: Estimates,
    vcov: Any = None,
    df: float | None = None,
    *,
    vcov_: Any = None,
    **arguments: Any,
) -> CoefficientTests:
    """Test the coefficients with a given covariance: a matrix, or a function such as `vcovHC`.

    Further arguments go to that function. `df=math.inf` gives z tests. `vcov_` is R's `vcov.`.

    >>> coeftest(lm("dist ~ speed", data=cars), vcovHC, type="HC1")["Std. Error"]
    (Intercept)       speed
       5.656150    0.406902
    """
    fit = require(x, Estimates, "coeftest")
    given: Callable[..., Any] | Any = vcov if vcov_ is None else vcov_
    if arguments and not callable(given):
        raise ArgumentError(
            f"coeftest() has no argument {listing(arguments)}, and vcov is not a function."
        )
    estimates = fit.coefficients
    if given is None:
        variances = fit.solution.with_aliased(fit.standard_errors**2, np.nan)
    else:
        estimates, variances = _matched(fit, given(fit, **arguments) if callable(given) else given)
    df = fit.test_df if df is None else df
    df = df if df > 0 else math.inf
    with np.errstate(invalid="ignore"):
        tests = wald_tests(estimates.to_numpy(), np.sqrt(variances), df)
    tests[estimates.isna().to_numpy()] = np.nan
    names = wald_names(df)
    table = CoefficientTests.of(
        ["", f"{names[2][0]} test of coefficients:", ""],
        estimates.index,
        dict(zip(names, tests.T, strict=True)),
        dict(zip(names, COEFFICIENT_ROLES, strict=True)),
    )
    table.df = df
    return table


def _matched(fit: Estimates, covariance: Any) -> tuple[Vector, np.ndarray]:
    """The coefficients that a covariance matrix covers, and their variances."""
    estimates, matrix = fit.coefficients, np.asarray(covariance, dtype=float)
    if matrix.shape not in ((len(estimates),) * 2, (fit.rank,) * 2):
        raise ArgumentError(f"vcov must be {fit.rank} by {fit.rank}, not of shape {matrix.shape}.")
    estimates = estimates if len(matrix) == len(estimates) else estimates.dropna()
    labels = list(covariance.index) if isinstance(covariance, pd.DataFrame) else []
    if not labels or labels == list(estimates.index) or not isinstance(labels[0], str):
        return estimates, matrix.diagonal()
    if set(labels) != set(estimates.index):
        raise ArgumentError(
            f"vcov is for {listing(labels)}, but the fit has {listing(estimates.index)}."
        )
    return estimates, matrix.diagonal()[[labels.index(name) for name in estimates.index]]
