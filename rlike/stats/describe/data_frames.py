"""Making data frames and looking at their ends."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from rlike.engine.rows.dask_tasks import at_one_end
from rlike.errors import ArgumentError, DataError, listing
from rlike.language.values.convert import is_dask, to_pandas
from rlike.language.values.gaps import nullable
from rlike.language.values.kinds import Matrix
from rlike.language.values.row_labels import by_labels_of, in_order_of
from rlike.language.values.user_table import is_table
from rlike.results.arrays import Array, Counts, CrossTable
from rlike.results.bare import BareVector, on_rows_of, unlabelled
from rlike.results.base import Printed
from rlike.results.flat_table import FlatTable
from rlike.results.tables import PrintedFrame, Table, UnnamedVector, Vector
from rlike.stats.describe.factors import as_column_value
from rlike.stats.describe.inputs import check_same_length, is_data_frame
from rlike.stats.describe.shared_functions import every_column


def _from_one(length: int) -> pd.Index:
    return pd.RangeIndex(1, length + 1)


def data_frame(*tables: Any, row_names: Any = None, **columns: Any) -> pd.DataFrame:
    """Make a plain DataFrame. Single values are repeated.

    The rows keep the labels of the Series or the frame that is given, and otherwise count from 1.
    Beside a named vector, such as `fitted(m)`, the other Series are matched to it by label.
    Pass a dict for names that Python cannot take as keywords.

    >>> head(data_frame({"Solar.R": [100, 300]}, Month=5))
      Solar.R Month
    1     100     5
    2     300     5
    """
    given = [pair for table in tables for pair in _named_columns(table)] + list(columns.items())
    uses = Counter(name for name, _ in given)
    if repeated := [name for name, count in uses.items() if count > 1]:
        raise DataError(f"Column names repeat: {listing(repeated)}.")
    series = [one for _, one in given if isinstance(one, pd.Series)]
    series = [one for one in series if len(one) != 1] or series
    named = [
        one for one in series if isinstance(one, Vector) and not isinstance(one, UnnamedVector)
    ]
    leader, match = next(iter(named + series), None), by_labels_of if named else in_order_of
    arrays = {name: plain_column(match(leader, column), name) for name, column in given}
    lengths = {repr(name): len(array) for name, array in arrays.items() if len(array) != 1}
    check_same_length(lengths)
    length = next(iter(lengths.values()), min(1, len(arrays)))
    if row_names is None:
        is_labelled = leader is not None and len(leader) == length
        row_names = leader.index.copy() if is_labelled else _from_one(length)  # type: ignore[union-attr]
    elif not isinstance(row_names, pd.Index):
        row_names = pd.Index(plain_column(row_names, "row_names"))
    check_same_length({"row_names": len(row_names), "each column": length})
    full = {name: one if len(one) == length else one.repeat(length) for name, one in arrays.items()}
    return pd.DataFrame({name: nullable(one) for name, one in full.items()}, row_names, copy=True)


def _named_columns(table: Any) -> list[tuple[str, Any]]:
    if isinstance(table, pd.Series) and table.name is not None:
        return [(str(table.name), table)]
    if not is_table(table):
        raise ArgumentError("Each column needs a name, as in data_frame(x=[1, 2]).")
    return every_column(table, "data")


def plain_column(column: Any, name: str) -> Any:
    if isinstance(column, pd.Series | pd.Index):
        return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array
    if isinstance(value := as_column_value(column, repr(name)), Matrix) and len(value.columns) != 1:
        raise DataError(f"{name!r} has several columns. Pass each under its own name.")
    return to_pandas(value)


def as_data_frame(x: Any) -> pd.DataFrame:
    """Copy any table into a plain DataFrame. A pandas frame keeps its row labels.

    >>> as_data_frame(cars).shape
    (50, 2)
    """
    if isinstance(x, Counts | CrossTable):
        return Array.of(x).long()
    if isinstance(x, FlatTable):
        return x.unfolded().long()
    if isinstance(x, pd.DataFrame | pd.Series):
        return pd.DataFrame(x, copy=True)
    if isinstance(x, Printed) and (to_frame := getattr(type(x), "to_frame", None)):
        return to_frame(x)
    if isinstance(x, np.ndarray) and x.ndim == 2 and not is_table(x):
        x = {f"V{place + 1}": column for place, column in enumerate(x.T)}
    return data_frame(x if is_table(x) else {"x": x})


def _printable(x: Any) -> Any:
    if isinstance(x, Vector | Table | BareVector):
        return x
    if isinstance(x, pd.DataFrame | pd.Series):
        return PrintedFrame(x) if x.ndim == 2 else UnnamedVector(x)
    if isinstance(x, np.ndarray) and x.ndim == 2:
        return on_rows_of(None, x, [""] * x.shape[1])
    if is_table(x):
        return PrintedFrame(data_frame(x))
    return unlabelled(plain_column(x, "x"))


def head(x: Any, n: int = 6) -> Vector | Table:
    """The first `n` rows or values, in R's layout. A negative `n` leaves out the last ones.

    >>> head(cars, 2)
      speed dist
    1     4    2
    2     4   10
    """
    return _some_rows(at_one_end(x, n, last=False) if is_dask(x) else x, slice(n))


def tail(x: Any, n: int = 6) -> Vector | Table:
    """The last `n` rows or values, in R's layout. A negative `n` leaves out the first ones.

    >>> tail(cars["dist"], 3)
    [1]  93 120  85
    """
    rows = slice(-n, None) if n else slice(0)
    return _some_rows(at_one_end(x, n, last=True) if is_dask(x) else x, rows)


def _some_rows(x: Any, rows: slice) -> Any:
    whole = _printable(x)
    part = getattr(whole, "iloc", whole)[rows].copy()
    return unlabelled(part) if isinstance(part, pd.api.extensions.ExtensionArray) else part


def _as_pandas(object: Any) -> Any:
    if isinstance(object, pd.DataFrame | pd.Series) or is_dask(object):
        return object
    if is_table(object) or np.ndim(object) == 2:
        return as_data_frame(object)
    return pd.Series(plain_column(object, "object"))


def na_omit(object: Any) -> Any:
    """The rows that have no missing value. Also `lm`'s default `na_action`.

    >>> len(na_omit(airquality))
    111
    """
    data = _as_pandas(object)
    if data is object or is_data_frame(object):
        return (
            data.dropna() if is_dask(data) else data.loc[~_gaps(data).any(axis=1).to_numpy()].copy()
        )
    return _printable(object)[~_gaps(data).any(axis=1).to_numpy()]


def _gaps(data: Any) -> Any:
    """Before pandas 3, a nullable column can also hold NaN, as from 0 / 0, which `isna` misses."""
    frame = data.to_frame() if data.ndim == 1 else data
    gaps = frame.isna()
    for place, dtype in enumerate(frame.dtypes):
        if isinstance(dtype, pd.Float64Dtype | pd.Float32Dtype) and not is_dask(frame):
            gaps.iloc[:, place] = np.isnan(frame.iloc[:, place].to_numpy(float, na_value=np.nan))
    return gaps


def na_exclude(object: Any) -> Any:
    """As `lm`'s `na_action`: drop incomplete rows, but give them NA in results by row.

    >>> len(fitted(lm("Ozone ~ Wind", data=airquality, na_action=na_exclude)))
    153
    """
    return na_omit(object)


def na_fail(object: Any) -> Any:
    """Return the data if nothing is missing, and raise otherwise. Also an `na_action` of `lm`.

    >>> na_fail(cars) is cars
    True
    """
    gaps = _gaps(_as_pandas(object)).any()
    gaps = gaps.compute() if is_dask(gaps) else gaps
    if gaps.any():
        raise DataError(f"There are missing values in {listing(gaps.index[gaps])}.")
    return object


def stacked(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Frames one under another, with their rows counted from 1."""
    whole = pd.concat(frames)
    return whole.set_axis(_from_one(len(whole)))
