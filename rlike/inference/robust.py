"""Standard errors that allow unequal variances or clusters, as in sandwich and lmtest."""

import math
from collections.abc import Callable
from itertools import combinations
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import scipy

from rlike.data.columns import Columns, is_table
from rlike.data.convert import to_value
from rlike.data.values import Value, missing_rows, stored_array, take
from rlike.errors import ArgumentError, DataError, choose, listing, warn
from rlike.formulas.terms import Formula, as_formula, expand
from rlike.inference.leverage import FitRows, leverages
from rlike.models.caller import Caller
from rlike.models.fit import LinearModel, require_single
from rlike.models.summary import COEFFICIENT_COLUMNS, coefficient_tests
from rlike.printing.coefficients import COEFFICIENT_ROLES, anova_roles, coefficient_table
from rlike.printing.numbers import nan_as_undefined
from rlike.results.cells import row_names
from rlike.results.tables import AnovaTable, Table, Vector
from rlike.settings import settings


def _sandwich(fit: LinearModel, filling: np.ndarray) -> Table:
    """The covariance, from the cross-products of the scores in the basis Q."""
    inverse, names = fit.solution.inverse, fit.kept_names()
    return Table(nan_as_undefined(inverse @ filling @ inverse.T), names, names)


def _df_ratio(numerator: int, fit: LinearModel) -> float:
    return numerator / fit.df_residual if fit.df_residual else math.nan


def vcovHC(x: LinearModel, type: str = "HC3") -> Table:
    """The covariance of the coefficients under unequal variances: "HC0" to "HC3", or "const".

    >>> vcovHC(lm("dist ~ speed", data=cars), type="HC1")
                (Intercept)      speed
    (Intercept)   31.992028 -2.1599931
    speed         -2.159993  0.1655692
    """
    rows = FitRows(x, "vcovHC")
    kind = choose("type", "HC0" if type == "HC" else type, ("HC0", "HC1", "HC2", "HC3", "const"))
    if kind == "const":
        return _sandwich(x, x.variance * np.eye(x.rank))
    power, residuals = {"HC2": 0.5, "HC3": 1}.get(kind), rows.residuals

    def products(basis: np.ndarray, span: slice) -> np.ndarray:
        scale = residuals[span]
        if power:
            hat = leverages(basis)
            scale = scale / np.where(hat < 1, 1 - hat, np.nan) ** power
        basis *= scale
        return np.asarray(basis @ basis.T)

    filling = sum(rows.map_basis(products), np.zeros((x.rank, x.rank)))
    if np.isnan(filling).any():
        exact = listing(rows.frame.labels[rows.hat == 1].tolist(), 5)
        warn(f'{kind} is undefined, since the rows {exact} have leverage 1. Try type="HC1".')
    return _sandwich(
        x, filling * (_df_ratio(x.sample.census.observations, x) if kind == "HC1" else 1)
    )


def vcovCL(
    x: LinearModel, cluster: Any = None, type: str = "HC1", *, cadjust: bool = True
) -> Table:
    """The covariance of the coefficients when errors are correlated within clusters.

    `cluster` is a formula such as "~ firm + year", or labels for the rows of the data or of the
    fit. `type` is "HC1" or "HC0"; `cadjust` scales by G / (G - 1) for G clusters.

    >>> vcovCL(lm("mpg ~ wt", data=mtcars), cluster="~ cyl").round(3)
                (Intercept)     wt
    (Intercept)      15.381 -3.762
    wt               -3.762  0.922
    """
    rows = FitRows(x, "vcovCL")
    kind = choose("type", type, ("HC1", "HC0"))
    groupings = _groupings(rows, cluster, Caller(vcovCL).scope)
    filling = np.zeros((x.rank, x.rank))
    # Inclusion and exclusion, so that rows that share several clusters count once.
    for size in range(1, len(groupings) + 1):
        for codes, *others in combinations(groupings, size):
            for other in others:
                codes = pd.factorize(codes * (other.max() + 1) + other)[0]
            count = np.count_nonzero(np.bincount(codes[rows.counted]))
            if count < 2:
                raise DataError("cluster has only one value, but two clusters or more are needed.")
            scores = _cluster_scores(rows, codes)
            filling -= (-1) ** size * (count / (count - 1) if cadjust else 1) * (scores.T @ scores)
    return _sandwich(
        x, filling * (_df_ratio(x.sample.census.observations - 1, x) if kind == "HC1" else 1)
    )


def _cluster_scores(rows: FitRows, codes: np.ndarray) -> np.ndarray:
    residuals = rows.residuals

    def sums(basis: np.ndarray, span: slice) -> tuple[np.ndarray, np.ndarray]:
        local, present = pd.factorize(codes[span])
        members = scipy.sparse.csc_array((residuals[span], local, np.arange(len(local) + 1)))
        return present, members @ basis.T

    scores = np.zeros((codes.max() + 1, rows.fit.rank))
    for present, part in rows.map_basis(sums):
        scores[present] += part
    return scores


def _groupings(rows: FitRows, cluster: Any, scope: Any) -> list[np.ndarray]:
    """For each clustering variable, a code for each row in use."""
    if cluster is None:
        return [np.arange(len(rows.matrix))]
    sample, frame = rows.fit.sample, rows.frame
    values: dict[str, Value]
    if isinstance(cluster, str | Formula):
        terms = expand(as_formula(cluster if "~" in str(cluster) else f"~ {cluster}"))
        values = sample.evaluate(
            {label: terms.variables[label] for label in terms.predictors}, scope
        )
    else:
        table, fitted = (
            Columns(cluster if is_table(cluster) else {"cluster": cluster}),
            Columns(None),
        )
        fitted.index = frame.index
        given = {name: table.original(name) for name in table.names}
        values = {
            name: to_value(fitted.aligned(one, name, partial=True), name)
            for name, one in given.items()
        }
    groupings = []
    for label, value in values.items():
        if len(value) not in (len(frame.index), len(frame)):
            raise DataError(
                f"{label!r} has {len(value)} labels, but the data have {len(frame.index)} rows "
                f"and the fit uses {len(frame)}."
            )
        kept = take(value, frame.rows) if len(value) == len(frame.index) else value
        if (gaps := missing_rows(kept)).any():
            raise DataError(
                f"{label!r} is missing on the fitted rows "
                f"{listing(frame.labels[gaps].tolist(), 5)}."
            )
        groupings.append(pd.factorize(stored_array(kept).ravel())[0])
    if not groupings:
        raise ArgumentError('cluster names no variable. Write it as "~ firm".')
    return groupings


class CoefficientTests(AnovaTable):
    """The result of `coeftest`."""

    _metadata: ClassVar[list[str]] = ["heading", "df"]
    df = math.inf

    @property
    def _constructor_sliced(self) -> Any:
        return Vector

    def _test_lines(self, names: list[str], columns: list[list[float]]) -> list[str]:
        roles = COEFFICIENT_ROLES if len(names) == 4 else anova_roles(names)
        return [
            *coefficient_table(
                row_names(self.index), names, columns, roles, settings.fewer_digits(2)
            ),
            "",
        ]


def coeftest(
    x: LinearModel,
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
    fit = require_single(x, "coeftest")
    given: Callable[..., Any] | Any = vcov if vcov_ is None else vcov_
    if arguments and not callable(given):
        raise ArgumentError(
            f"coeftest() has no argument {listing(arguments)}, and vcov is not a function."
        )
    estimates = fit.coefficients
    if given is None:
        variances = fit.solution.spread(fit.solution.reach**2 * fit.variance, np.nan)
    else:
        estimates, variances = _matched(fit, given(fit, **arguments) if callable(given) else given)
    df = fit.df_residual if df is None else df
    letter, df = ("t", df) if 0 < df < math.inf else ("z", math.inf)
    with np.errstate(invalid="ignore"):
        tests = coefficient_tests(estimates.to_numpy(), np.sqrt(variances), df)
    tests[estimates.isna().to_numpy()] = np.nan
    names = [
        name.replace("t value", f"{letter} value").replace("|t|", f"|{letter}|")
        for name in COEFFICIENT_COLUMNS
    ]
    heading = ["", f"{letter} test of coefficients:", ""]
    table = CoefficientTests.of(heading, estimates.index, dict(zip(names, tests.T, strict=True)))
    table.df = df
    return table


def _matched(fit: LinearModel, covariance: Any) -> tuple[Vector, np.ndarray]:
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
