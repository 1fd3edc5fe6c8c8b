"""Correlation and covariance."""

from functools import partial
from itertools import combinations_with_replacement, compress
from typing import Any, NamedTuple, overload

import numpy as np
import pandas as pd
import scipy

from rlike.engine.design.matrix import spans
from rlike.engine.rows.dask_tasks import as_one_frame, map_and_merge, no_rows
from rlike.errors import ArgumentError, DataError, choose, listing, warn
from rlike.language.values.convert import is_dask
from rlike.language.values.row_labels import in_order_of, matched_to, row_index
from rlike.language.values.user_table import is_table
from rlike.numerics.comoments import Comoments
from rlike.numerics.threads import parallel_map
from rlike.numerics.ties import tied_ranks
from rlike.results import tables
from rlike.results.bare import on_rows_of
from rlike.results.base import Fields, Statistic
from rlike.results.tables import Table, Vector
from rlike.stats.describe.inputs import check_same_length, numeric_columns, vector

METHODS = ("pearson", "kendall", "spearman")
_USES = ("everything", "all.obs", "complete.obs", "na.or.complete", "pairwise.complete.obs")


class _Pairs(NamedTuple):
    covariances: np.ndarray
    # Where each pair has its own rows: the variance of its first column on those.
    variances: np.ndarray | None = None


@overload
def cor(x: Any, y: None = None, use: str = ..., method: str = ...) -> Table: ...
@overload
def cor(x: Any, y: Any, use: str = ..., method: str = ...) -> Statistic: ...
def cor(
    x: Any, y: Any = None, use: str = "everything", method: str = "pearson"
) -> Statistic | Table:
    """The correlation of two vectors, or of all pairs of columns.

    `method` is "pearson", "spearman" or "kendall". With missing values, `use` is "everything"
    (the result is NA), "complete.obs", "pairwise.complete.obs" or "all.obs" (an error).

    >>> cor(cars["speed"], cars["dist"])
    [1] 0.8068949
    """
    return _associate(x, y, use, method, scaled=True)


@overload
def cov(x: Any, y: None = None, use: str = ..., method: str = ...) -> Table: ...
@overload
def cov(x: Any, y: Any, use: str = ..., method: str = ...) -> Statistic: ...
def cov(
    x: Any, y: Any = None, use: str = "everything", method: str = "pearson"
) -> Statistic | Table:
    """The covariance of two vectors, or of all pairs of columns. The arguments are `cor`'s.

    >>> cov(cars["speed"], cars["dist"])
    [1] 109.9469
    """
    return _associate(x, y, use, method, scaled=False)


def var(x: Any, y: Any = None, na_rm: bool = False, use: str | None = None) -> Statistic:
    """The variance of a vector, with divisor n - 1. For a frame, the covariance matrix.

    >>> var(cars["dist"])
    [1] 664.0608
    """
    use = use or ("na.or.complete" if na_rm else "everything")
    return _associate(x, y, use, "pearson", scaled=False, alone=True)


def sd(x: Any, na_rm: bool = False) -> Statistic:
    """The standard deviation of a vector, with divisor n - 1.

    >>> sd(airquality["Ozone"], na_rm=True)
    [1] 32.98788
    """
    return Statistic(var(vector(x, "x"), na_rm=na_rm) ** 0.5)


def _associate(x: Any, y: Any, use: str, method: str, *, scaled: bool, alone: bool = False) -> Any:
    use, method = choose("use", use, _USES), choose("method", method, METHODS)
    is_partitioned = is_dask(x) or is_dask(y)
    down, columns = across, others = numeric_columns(no_rows(x) if is_dask(x) else x, "x")
    labels, height = down or ["x"], len(columns)
    if y is not None:
        across, others = numeric_columns(no_rows(y) if is_dask(y) else in_order_of(x, y), "y")
        labels, columns = labels + (across or ["y"]), columns + others
    elif down is None and not alone:
        raise ArgumentError("Give two vectors, or one frame.")
    with np.errstate(all="ignore"):
        if is_partitioned:
            pairs = _partitioned_pairs([x] if y is None else [x, y], labels, use, method)
        else:
            check_same_length({"x": len(columns[0]), "y": len(others[0])})
            pairs = _pairs(columns, labels, use, method)
        values = _correlations(pairs, labels) if scaled else pairs.covariances
    if down is None and across is None:
        return Statistic(values[0, -1])
    if y is None and scaled and not use.startswith("pairwise"):
        values.flat[:: height + 1] = 1
    axes = tables.labels(down or ["[1,]"]), tables.labels(across or ["[,1]"])
    return Table(values[:height, -len(others) :], *axes, copy=False)


def _correlations(pairs: _Pairs, labels: list[str]) -> np.ndarray:
    covariances, variances = pairs
    variances = covariances.diagonal()[:, None] if variances is None else variances
    if np.count_nonzero(variances) < variances.size:
        constant = [label for label, row in zip(labels, variances, strict=True) if not row.all()]
        warn(f"{listing(constant)} does not vary, so its correlation is NA.")
    deviations = np.sqrt(variances)
    # The square of a square root may be off by rounding, but equal columns must give exactly 1.
    most = np.where(variances == variances.T, variances, deviations * deviations.T)
    return np.asarray(np.maximum(np.minimum(covariances / most, 1), -1))


def _usable(columns: list[np.ndarray], labels: list[str], use: str) -> list[np.ndarray]:
    """The columns, on the rows that `use` keeps."""
    if use == "everything" or use.startswith("pairwise"):
        return columns
    gaps = np.isnan(columns)
    if use == "all.obs" and gaps.any():
        missing = [label for label, row in zip(labels, gaps, strict=True) if row.any()]
        raise DataError(f'There are missing values in {listing(missing)}. Try use="complete.obs".')
    complete = np.flatnonzero(~gaps.any(axis=0))
    return [column[complete] for column in columns] if gaps.any() else columns


def _pairs(columns: list[np.ndarray], labels: list[str], use: str, method: str) -> _Pairs:
    columns = _usable(columns, labels, use)
    if use == "complete.obs" and not len(columns[0]):
        raise DataError(f"No row is complete in {listing(labels)}.")
    if use.startswith("pairwise") and any(np.isnan(column).any() for column in columns):
        return _pairwise(np.array(columns), method)
    return _shared_rows(columns, method)


def _shared_rows(columns: list[np.ndarray], method: str) -> _Pairs:
    if method != "pearson":
        columns = list(parallel_map(ranks, columns))
    if method == "kendall" and len(columns[0]) > 1:
        return _Pairs(concordances(columns))
    return _Pairs(_comoments(columns).covariances)


def _comoments(columns: list[np.ndarray]) -> Comoments:
    def of_block(rows: slice) -> Comoments:
        with np.errstate(all="ignore"):
            return Comoments.of(np.array([column[rows] for column in columns]))

    size = max(200_000 // len(columns), 8 * len(columns))
    return Comoments.merge(list(parallel_map(of_block, spans(len(columns[0]), size))))


def ranks(values: np.ndarray) -> np.ndarray:
    """Ranks from 1, with ties at their average; all NA if any value is."""
    if np.isnan(values).any():
        return np.full(len(values), np.nan)
    return tied_ranks(values)


def concordances(columns: list[np.ndarray]) -> np.ndarray:
    """Concordant less discordant ordered pairs of rows: R's covariance for Kendall's method."""
    size = len(columns[0])
    ties = [np.unique(column, return_counts=True)[1].astype(float) for column in columns]
    untied = [size**2 - sizes @ sizes for sizes in ties]
    result = np.zeros((len(columns),) * 2)
    for one, other in combinations_with_replacement(range(len(columns)), 2):
        if np.isnan(columns[one]).any() or np.isnan(columns[other]).any():
            result[one, other] = result[other, one] = np.nan
        elif untied[one] and untied[other]:
            tau = 1 if one == other else scipy.stats.kendalltau(columns[one], columns[other])[0]
            result[one, other] = result[other, one] = np.rint(
                tau * np.sqrt(untied[one] * untied[other])
            )
    return result


def _pairwise(columns: np.ndarray, method: str) -> _Pairs:
    """Each pair on the rows where both are present."""
    present = ~np.isnan(columns)
    covariances, variances = np.zeros((2, len(columns), len(columns)))
    unsure = np.ones_like(covariances, dtype=bool)
    if method == "pearson":
        masks, centred = present.astype(float), np.where(present, columns, 0)
        centred -= (centred.sum(axis=1) / masks.sum(axis=1).clip(1))[:, None]
        centred *= masks
        sizes, sums, squares = masks @ masks.T, centred @ masks.T, np.square(centred) @ masks.T
        covariances = (centred @ centred.T - sums * sums.T / sizes) / (sizes - 1)
        variances = (squares - sums**2 / sizes) / (sizes - 1)
        # Where too many digits have cancelled, the pair is computed again below.
        unsure = ~(variances * (sizes - 1) > 0.01 * squares)
    for one, other in zip(*np.nonzero(np.triu(unsure | unsure.T)), strict=True):
        shared = present[one] & present[other]
        exact = _shared_rows([columns[one][shared], columns[other][shared]], method)
        covariances[one, other] = covariances[other, one] = exact.covariances[0, 1]
        variances[one, other], variances[other, one] = exact.covariances.diagonal()
    return _Pairs(covariances, variances)


def _partitioned_pairs(data: list[Any], labels: list[str], use: str, method: str) -> _Pairs:
    if method != "pearson" or use.startswith("pairwise") or not all(map(is_dask, data)):
        raise ArgumentError(
            'With Dask data, both sides must be Dask, method "pearson", and use not pairwise. '
            "For anything else, select the columns and call .compute()."
        )
    task = partial(_partition_comoments, labels, use)
    return _Pairs(map_and_merge(task, as_one_frame(data), Comoments.merge).covariances)


def _partition_comoments(labels: list[str], use: str, partition: pd.DataFrame) -> Comoments:
    with np.errstate(all="ignore"):
        return _comoments(_usable(numeric_columns(partition, "x").columns, labels, use))


def cov_wt(
    x: Any, wt: Any = None, cor: bool = False, center: Any = True, method: str = "unbiased"
) -> Fields:
    """Weighted covariances of a frame's columns: R's list of cov, center, n_obs, wt and cor.

    `center` is True, False or the centres. `method` is "unbiased" or "ML".

    >>> cov_wt(cars, wt=cars["speed"]).center
       speed     dist
    17.17922 49.97662
    """
    names, listed = numeric_columns(x, "x")
    wt = matched_to(wt, row_index(x), "wt")
    center = pd.Series(center) if isinstance(center, dict) else center
    center = matched_to(center, tables.labels(names) if names and is_table(x) else None, "center")
    columns, names = np.array(listed), names or ["x"]
    weights = np.ones(columns.shape[1]) if wt is None else vector(wt, "wt")
    check_same_length({"x": columns.shape[1], "wt": len(weights)})
    if not (finite := np.isfinite(columns).all(axis=1)).all():
        faulty = listing(compress(names, ~finite))
        raise DataError(f"There are missing or infinite values in {faulty}. Try na_omit().")
    if not ((weights >= 0).all() and 0 < weights.sum() < np.inf):
        raise DataError("wt must be finite, not negative, and not all zero.")
    weights = weights / weights.sum()
    centres = columns @ weights * center if isinstance(center, bool) else vector(center, "center")
    check_same_length({"center": len(centres), "a row of x": len(names)})
    columns -= centres[:, None]
    columns *= np.sqrt(weights)
    unbiased = choose("method", method, ("unbiased", "ML")) == "unbiased"
    covariances = columns @ columns.T / (1 - unbiased * weights @ weights)

    def named(matrix: np.ndarray) -> Table:
        return Table(matrix, tables.labels(names), tables.labels(names), copy=False)

    centre = Vector(centres, tables.labels(names))
    result = Fields({"cov": named(covariances), "center": centre, "n.obs": len(weights)})
    if wt is not None:
        result["wt"] = on_rows_of(x, weights)
    if cor:
        deviations = np.sqrt(covariances.diagonal())
        result["cor"] = named(covariances / np.outer(deviations, deviations))
    return result
