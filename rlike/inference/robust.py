"""Standard errors that allow unequal variances or clusters, as in sandwich and lmtest."""

import math
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import scipy

from rlike.data.convert import to_value
from rlike.data.user_table import UserTable, is_table
from rlike.data.values import Value, missing_rows, stored_array, take
from rlike.errors import ArgumentError, DataError, choose, listing, warn
from rlike.fits.capabilities import WorkingFit
from rlike.formulas.caller import Caller
from rlike.formulas.terms import Formula, as_formula, expand
from rlike.inference.working_rows import WorkingRows, leverages
from rlike.printing.numbers import nan_as_undefined
from rlike.results.tables import Table


def _sandwich(fit: WorkingFit, filling: np.ndarray) -> Table:
    """The covariance, from the cross-products of the scores in the basis Q."""
    inverse, names = fit.solution.inverse, fit.kept_names()
    return Table(nan_as_undefined(inverse @ filling @ inverse.T), names, names)


def _df_ratio(numerator: int, fit: WorkingFit) -> float:
    return numerator / fit.df_residual if fit.df_residual else math.nan


def vcovHC(x: WorkingFit, type: str = "HC3") -> Table:
    """The covariance of the coefficients under unequal variances: "HC0" to "HC3", or "const".

    >>> vcovHC(lm("dist ~ speed", data=cars), type="HC1")
                (Intercept)      speed
    (Intercept)   31.992028 -2.1599931
    speed         -2.159993  0.1655692
    """
    rows = WorkingRows(x, "vcovHC")
    kind = choose("type", "HC0" if type == "HC" else type, ("HC0", "HC1", "HC2", "HC3", "const"))
    if kind == "const":
        return _sandwich(x, x.dispersion * np.eye(x.rank))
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
    return _sandwich(x, filling * (_df_ratio(x.nobs, x) if kind == "HC1" else 1))


def vcovCL(x: WorkingFit, cluster: Any = None, type: str = "HC1", *, cadjust: bool = True) -> Table:
    """The covariance of the coefficients when errors are correlated within clusters.

    `cluster` is a formula such as "~ firm + year", or labels for the rows of the data or of the
    fit. `type` is "HC1" or "HC0"; `cadjust` scales by G / (G - 1) for G clusters.

    >>> vcovCL(lm("mpg ~ wt", data=mtcars), cluster="~ cyl").round(3)
                (Intercept)     wt
    (Intercept)      15.381 -3.762
    wt               -3.762  0.922
    """
    rows = WorkingRows(x, "vcovCL")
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
    return _sandwich(x, filling * (_df_ratio(x.nobs - 1, x) if kind == "HC1" else 1))


def _cluster_scores(rows: WorkingRows, codes: np.ndarray) -> np.ndarray:
    residuals = rows.residuals

    def sums(basis: np.ndarray, span: slice) -> tuple[np.ndarray, np.ndarray]:
        local, present = pd.factorize(codes[span])
        members = scipy.sparse.csc_array((residuals[span], local, np.arange(len(local) + 1)))
        return present, members @ basis.T

    scores = np.zeros((codes.max() + 1, rows.fit.rank))
    for present, part in rows.map_basis(sums):
        scores[present] += part
    return scores


def _groupings(rows: WorkingRows, cluster: Any, scope: Any) -> list[np.ndarray]:
    """For each clustering variable, a code for each row in use."""
    if cluster is None:
        return [np.arange(len(rows.matrix))]
    source, frame = rows.fit.source, rows.frame
    values: dict[str, Value]
    if isinstance(cluster, str | Formula):
        terms = expand(as_formula(cluster if "~" in str(cluster) else f"~ {cluster}"))
        values = source.evaluate(
            {label: terms.variables[label] for label in terms.predictors}, scope
        )
    else:
        table, fitted = (
            UserTable(cluster if is_table(cluster) else {"cluster": cluster}),
            UserTable(None),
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
