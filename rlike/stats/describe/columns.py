"""Whole columns and matrices: their gaps, and their scales."""

from collections.abc import Mapping
from functools import reduce
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import ArgumentError, DataError, listing, warn
from rlike.language.functions.summaries import scaling
from rlike.language.values.convert import has_named_columns, to_value
from rlike.language.values.kinds import Matrix, missing_rows
from rlike.language.values.row_labels import LABELLED, in_order_of, labels, matched_to
from rlike.language.values.user_table import is_table
from rlike.results.arrays import Array, positions
from rlike.results.bare import on_rows_of, unlabelled
from rlike.results.tables import Table, UnnamedVector, Vector
from rlike.stats.describe.inputs import check_same_length, numeric_columns
from rlike.stats.describe.shared_functions import every_column, outside_site


def complete_cases(*x: Any) -> UnnamedVector:
    """Whether each row has no missing value, in some frames or columns.

    >>> sum(complete_cases(airquality))
    111
    """
    given: list[tuple[str, Any]] = []
    for place, one in enumerate(x, start=1):
        name = f"argument {place}"
        is_whole = not is_table(one) or (isinstance(one, pd.DataFrame) and len(one.columns))
        given += [(name, one)] if is_whole else every_column(one, name)
    if not given:
        raise ArgumentError("complete_cases() needs at least one column.")
    leader = next((one for _, one in given if isinstance(one, LABELLED)), None)
    gaps = [_gaps(in_order_of(leader, one), name) for name, one in given]
    check_same_length({name: len(one) for (name, _), one in zip(given, gaps, strict=True)})
    return on_rows_of(leader, ~reduce(np.logical_or, gaps))


def _gaps(column: Any, name: str) -> np.ndarray:
    """The rows with missing values. Text and factors are checked without finding their levels."""
    if not isinstance(column, LABELLED):
        return missing_rows(to_value(column, name))
    gaps = (
        np.asarray(pd.isna(one)) if one.dtype.kind in "OU" else missing_rows(to_value(one, name))
        for one in ([one for _, one in column.items()] if column.ndim == 2 else [column])
    )
    return reduce(np.logical_or, gaps)


class _Column(Vector):
    """A Series that prints as a matrix of one column."""

    def _lines(self) -> list[str]:
        return Table(
            self.to_numpy()[:, None], labels(positions(len(self), 0)), labels(positions(1, 1))
        )._lines()


def scale(x: Any, center: Any = True, scale: Any = True) -> Vector | Table:
    """Subtract each column's mean, and divide by its standard deviation.

    `center` and `scale` may be False, or the numbers to use, which are matched to the columns by
    name if they have names. Those used are in `.attrs`.

    >>> scale([1, 2, 3], scale=False)
         [,1]
    [1,]   -1
    [2,]    0
    [3,]    1
    attr(,"scaled:center")
    [1] 2
    """
    names, columns = numeric_columns(x, "x")
    arguments = {"center": False if center is None else center}
    arguments["scale"] = False if scale is None else scale
    if any(column.ndim > 1 for column in columns):
        raise DataError("Each entry of x must be one column.")
    if isinstance(x, np.ndarray) and not has_named_columns(x):
        names = names and [""] * len(names)
    arguments = {key: _for_columns(x, names, one, key) for key, one in arguments.items()}
    matrix = Matrix(np.array(columns), tuple(names) if names and any(names) else None)
    given = {key: one for key, one in arguments.items() if not isinstance(one, bool)}
    site, values = outside_site("scale", {"x": matrix, **given})
    read: dict[str, Any] = arguments | values
    with np.errstate(all="ignore"):
        found, *amounts = scaling(site, **read)
    if names is None:
        result = on_rows_of(x, found[0], kind=_Column)
    else:
        result = on_rows_of(x, found.T, x.columns if isinstance(x, pd.DataFrame) else names)
    if isinstance(x, pd.Series):
        result.name = x.name
    result.attrs = {}
    for (key, argument), numbers in zip(arguments.items(), amounts, strict=True):
        if argument is not False:
            shown = Vector(numbers, labels(names)) if names and any(names) else unlabelled(numbers)
            result.with_attribute(f"scaled:{key}", shown)
            result.attrs[f"scaled:{key}"] = numbers.tolist() if names else numbers.item()
    return result


def _for_columns(x: Any, names: list[str] | None, given: Any, name: str) -> Any:
    """Centres or scales, in the order of the columns. One number serves any lone column."""
    given = pd.Series(given) if isinstance(given, Mapping) else given
    if isinstance(x, pd.Series) and np.size(given) > 1:
        names = [str(x.name)]
    return matched_to(given, labels(names) if names and any(names) else None, name)


def cov2cor(V: Any) -> Table:
    """The correlations that a matrix of covariances implies.

    >>> cov2cor(cov(cars))
              speed      dist
    speed 1.0000000 0.8068949
    dist  0.8068949 1.0000000
    """
    if isinstance(V, pd.DataFrame) and V.index.is_unique and set(V.index) == set(V.columns):
        V = V.reindex(columns=V.index)
    array = Array.of(V, "V")
    if len(array.shape) != 2 or array.shape[0] != array.shape[1]:
        raise DataError(f"V must be a square matrix, but its shape is {array.shape}.")
    variances = array.values.diagonal()
    if faulty := list(compress(array.levels[0], ~(variances > 0))):
        warn(f"The variance of {listing(faulty)} is not positive, so its correlations are NA.")
    deviations = np.sqrt(np.where(variances > 0, variances, np.nan))
    values = array.values / deviations[:, None]
    values /= deviations
    np.fill_diagonal(values, 1)
    return Table(values, *(V.axes if isinstance(V, pd.DataFrame) else array.levels), copy=False)
