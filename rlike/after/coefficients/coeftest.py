"""Tests of coefficients with a covariance of the user's choice, as in lmtest."""

import math
from functools import partial
from typing import Any, ClassVar

import numpy as np

from rlike.after.coefficients.chosen_covariance import (
    ChosenCovariance,
    chosen_covariance,
    either_vcov,
)
from rlike.after.coefficients.wald import (
    Parm,
    chosen_places,
    confint,
    interval_table,
    refuse_shared_names,
    wald_interval,
    wald_names,
    wald_tests,
)
from rlike.dispatch import method
from rlike.errors import ArgumentError, check_level
from rlike.fits.capabilities import Estimates
from rlike.printing.coefficients import COEFFICIENT_ROLES, coefficient_table
from rlike.results.cells import row_names
from rlike.results.tables import AnovaTable, Table, Vector
from rlike.settings import settings


class CoefficientTests(AnovaTable):
    """The result of `coeftest`."""

    _metadata: ClassVar[list[str]] = [*AnovaTable._metadata, "df"]
    df: Any = math.inf  # One number, or one under each coefficient's name.

    def bounds(self, level: float) -> np.ndarray:
        if self.columns.tolist()[:2] != wald_names(0)[:2]:
            raise ArgumentError("Intervals need the columns Estimate and Std. Error.")
        df = [self.df[name] for name in self.index] if isinstance(self.df, dict) else self.df
        estimates, errors = self.values[:, :2].T
        return wald_interval(estimates, errors, df, level)

    @property
    def _constructor_sliced(self) -> Any:
        return Vector

    def _test_lines(self, names: list[str], columns: list[list[float]]) -> list[str]:
        rows, digits = row_names(self.index), settings.fewer_digits(2)
        return [*coefficient_table(rows, names, columns, self._roles(names), digits), ""]


def coeftest(
    x: Estimates, vcov: Any = None, df: float | None = None, *, vcov_: Any = None, **arguments: Any
) -> CoefficientTests:
    """Test the coefficients with a given covariance: a matrix, or a function such as `vcovHC`.

    Further arguments go to that function. `df=math.inf` gives z tests. `vcov_` is R's `vcov.`.
    A matrix with labels may cover only some of the coefficients.

    >>> coeftest(lm("dist ~ speed", data=cars), vcovHC, type="HC1")["Std. Error"]
    (Intercept)       speed
       5.656150    0.406902
    """
    covariance = chosen_covariance(x, either_vcov(vcov, vcov_), arguments)
    tests = coefficient_tests(covariance, x.coeftest_df if df is None else df)
    is_shown = covariance.columns < x.coefficient_count
    return tests if is_shown.all() else tests[is_shown]


def _tested(covariance: ChosenCovariance, df: Any) -> tuple[list[str], np.ndarray, Any]:
    """The names, estimates and degrees of freedom of the coefficients that `covariance` covers."""
    fit, columns = covariance.fit, covariance.columns
    if isinstance(df, np.ndarray):
        df = fit.aliasing.with_aliased(df, math.inf)[columns]
    elif not df > 0:
        df = math.inf
    return [fit.names[one] for one in columns.tolist()], fit.estimates_with_na()[columns], df


def coefficient_tests(covariance: ChosenCovariance, df: Any) -> CoefficientTests:
    """`df` is one number, or one for each kept coefficient. A `df` of 0 gives z tests."""
    rows, estimates, df = _tested(covariance, df)
    tests = wald_tests(estimates, covariance.errors, df)
    tests[np.isnan(estimates)] = np.nan
    names = wald_names(df)
    heading = ["", f"{names[2][0]} test of coefficients:", ""]
    columns, roles = (dict(zip(names, one, strict=True)) for one in (tests.T, COEFFICIENT_ROLES))
    table = CoefficientTests.of(heading, rows, columns, roles)
    if isinstance(df, np.ndarray):
        refuse_shared_names(rows, rows, "Rename a variable.")
    table.df = dict(zip(rows, df, strict=True)) if isinstance(df, np.ndarray) else df
    return table


def coefci(
    x: Estimates,
    parm: Parm = None,
    level: float = 0.95,
    vcov: Any = None,
    df: float | None = None,
    *,
    vcov_: Any = None,
    **arguments: Any,
) -> Table:
    """Wald intervals for the coefficients, with a covariance and `df` as in `coeftest`.

    >>> coefci(lm("dist ~ speed", data=cars), "speed", vcov=vcovHC).round(3)
          2.5 % 97.5 %
    speed 3.073  4.792
    """
    covariance = chosen_covariance(x, either_vcov(vcov, vcov_), arguments)
    names, estimates, df = _tested(covariance, x.coeftest_df if df is None else df)
    if parm is None:
        parm = (np.flatnonzero(covariance.columns < x.coefficient_count) + 1).tolist()
    return _chosen_intervals(
        partial(wald_interval, estimates, covariance.errors, df), names, parm, level
    )


@method(confint, CoefficientTests)
def _intervals(tests: CoefficientTests, parm: Parm = None, level: float = 0.95) -> Table:
    return _chosen_intervals(tests.bounds, tests.index.tolist(), parm, level)


def _chosen_intervals(bounds: Any, names: list[str], parm: Parm, level: float) -> Table:
    check_level("level", level)
    places = chosen_places(parm, names)
    return interval_table(bounds(level).T[places], [names[one] for one in places], level)
