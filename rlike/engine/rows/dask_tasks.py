"""Everything that touches Dask, which is imported only once the user has passed a Dask object."""

import io
import sys
from collections.abc import Callable, Collection
from contextlib import nullcontext
from functools import partial, reduce
from typing import Any, TypeVar

import cloudpickle
import numpy as np
import pandas as pd

from rlike.errors import DataError, RlikeError, listing
from rlike.language.values.row_labels import on_rows, unmatched
from rlike.numerics.threads import serial_blas

_Result = TypeVar("_Result")
_MERGED_AT_ONCE = 8  # So that a worker holds few results, and merging takes few rounds.
_MOST_PICKLED_ROWS = 10_000_000
_QUIET_SECONDS = 2  # How long a computation runs before a progress bar shows.


def no_rows(data: Any) -> Any:
    """An empty pandas frame or Series with the data's names and types. It computes nothing."""
    import dask.dataframe.utils

    return dask.dataframe.utils.make_meta(data)


def with_columns(data: Any, names: Collection[str]) -> Any:
    """Only the named columns, so that Dask reads no others."""
    wanted = [column for column in data.columns if str(column) in names]
    return data if len(wanted) == len(data.columns) else data[wanted or list(data.columns[:1])]


def converts_objects() -> bool:
    """Whether Dask turns every column of Python objects into text, as it does by default."""
    import dask

    return dask.config.get("dataframe.convert-string") is not False


def side_by_side(data: Any, other: Any, name: str) -> Any:
    """The columns of two frames in one, with the rows of `other` matched to those of `data`."""
    import dask.dataframe

    is_by_label = data.known_divisions and other.known_divisions
    if is_by_label:
        first, last = (one.divisions for one in (data, other))
        divisions = [min(first[0], last[0]), *first[1:-1], max(first[-1], last[-1])]
        data, other = (one.repartition(divisions=divisions, force=True) for one in (data, other))
    elif data.npartitions != other.npartitions or data.known_divisions != other.known_divisions:
        raise _unrelated(name)
    matched = other.map_partitions(
        partial(_matched, name, is_by_label), data[data.columns[0]], meta=no_rows(other)
    )
    if is_by_label:
        return data.assign(**{column: matched[column] for column in matched.columns})
    # Without divisions, assign() would shuffle the rows by their labels.
    return dask.dataframe.concat([data, matched], axis=1, ignore_unknown_divisions=True)


def _matched(name: str, is_by_label: bool, partition: pd.DataFrame, column: pd.Series) -> Any:
    rows = column.index
    if not is_by_label and not partition.index.equals(rows):
        raise _unrelated(name)
    if (matched := on_rows(partition, rows, name, reorder=True)) is None:
        raise unmatched(partition, rows, name)
    return matched


def _unrelated(name: str) -> DataError:
    return DataError(
        f"{name} comes from another Dask collection, and nothing says which of its rows is "
        "which. Merge the two on a key, and name the column."
    )


def as_one_frame(collections: list[Any]) -> Any:
    frames = [one.to_frame() if one.ndim == 1 else one for one in collections]
    renamed = [one.add_prefix(f"{place}:") for place, one in enumerate(frames)]
    return reduce(partial(side_by_side, name="y"), renamed)


def at_one_end(data: Any, count: int, *, last: bool) -> Any:
    """Enough partitions from one end to hold `count` rows; all, if that is negative."""
    found: list[Any] = []
    for partition in data.to_delayed()[:: -1 if last else 1]:
        found.append(partition.compute())
        if 0 <= count <= sum(map(len, found)):
            break
    return pd.concat(found[:: -1 if last else 1])


class _Inspector(cloudpickle.Pickler):
    """Finds what a pickle of some tasks would hold: tables and arrays, and the keys of joins."""

    def __init__(self) -> None:
        super().__init__(io.BytesIO())
        self.tables: list[Any] = []
        self.keys: set[str] = set()

    def persistent_id(self, value: Any) -> int | None:
        if isinstance(value, dict):  # Dask passes these arguments on to pandas' merge().
            for given in map(value.get, ("left_on", "right_on")):
                self.keys.update(map(str, given if isinstance(given, list) else [given]))
        is_table = isinstance(value, pd.DataFrame | pd.Series | np.ndarray) and value.ndim
        if is_table and len(value):
            self.tables.append(value)
        return 1 if is_table or isinstance(value, pd.Index) else None


def pickles_as_rows(data: Any, rows: int, used: Collection[str]) -> bool:
    """Whether a pickle should hold the computed rows, since the tasks may hold unused data.

    Tasks that only read files hold no data. The rows of very large files joined to a small table
    would not fit in memory, so the tasks are pickled instead. If they hold unused columns, pickling
    is refused.
    """
    found = _Inspector()
    found.dump(data.to_delayed())
    held = sum(map(len, found.tables))
    if held and (rows <= _MOST_PICKLED_ROWS or 10 * held >= rows):
        return True
    names = dict.fromkeys(name for table in found.tables for name in _column_names(table))
    if unused := [name for name in names if name not in used and name not in found.keys]:
        raise DataError(
            f"A pickle of this fit would hold {listing(unused)} of a table in memory, which the "
            "model does not use. Write the Dask frame to files with .to_parquet(), and fit the "
            "model to dd.read_parquet() of those."
        )
    return False


def _column_names(table: Any) -> list[str]:
    if isinstance(table, np.ndarray):  # A plain vector is not data but an argument, as to isin().
        return list(table.dtype.names or ["the columns"] * (table.ndim > 1))
    return list(map(str, table.columns if table.ndim > 1 else [table.name]))


def computed(
    data: Any, kept: Callable[[pd.DataFrame], pd.DataFrame], blanked: Collection[str]
) -> Any:
    """A Dask frame of only the `kept` rows, in which the `blanked` columns show only their gaps.

    This is what to pickle of a frame in memory, since Dask's own pickle holds all of that frame.
    """
    import dask.dataframe

    partitions = [_only_gaps(kept(one), blanked) for one in dask.compute(*data.to_delayed())]
    return dask.dataframe.from_map(
        _itself, partitions, meta=_only_gaps(no_rows(data), blanked), enforce_metadata=False
    )


class FileTasks:
    """Pickles as a Dask frame of the tasks that read the data's files.

    Dask has optimised those tasks, so a table joined to the files keeps only the columns they read.
    """

    def __init__(self, data: Any) -> None:
        self.data = data

    def __reduce__(self) -> tuple[Any, ...]:
        # Plain pickle cannot carry a lambda given to map_partitions.
        return _from_tasks, (cloudpickle.dumps(self.data.to_delayed()), no_rows(self.data))


def _from_tasks(tasks: bytes, meta: pd.DataFrame) -> Any:
    import dask.dataframe

    return dask.dataframe.from_delayed(cloudpickle.loads(tasks), meta, verify_meta=False)


def _only_gaps(partition: pd.DataFrame, names: Collection[str]) -> pd.DataFrame:
    return partition.assign(**{name: np.where(partition[name].isna(), np.nan, 0) for name in names})


def _itself(partition: pd.DataFrame) -> pd.DataFrame:
    return partition


def map_and_merge(
    function: Callable[[pd.DataFrame], _Result],
    data: Any,
    merge: Callable[[list[_Result]], _Result],
) -> _Result:
    """One pass over the data: a small result from each partition, merged in a tree."""
    import dask

    try:
        results = list(map(dask.delayed(function, traverse=False), data.to_delayed()))
        while len(results) > 1:
            starts = range(0, len(results), _MERGED_AT_ONCE)
            results = [dask.delayed(merge)(results[at : at + _MERGED_AT_ONCE]) for at in starts]
        with serial_blas():  # Dask's own threads fill the cores.
            return _compute(results[0])
    except RlikeError:
        raise
    except Exception as error:
        raise DataError(
            f"Dask could not compute the data: {type(error).__name__}: {error}"
        ) from error


def _compute(task: Any) -> Any:
    """Compute on the scheduler in use. Show progress if that is slow and someone is watching."""
    import dask.diagnostics

    is_watched = sys.stdout.isatty() or type(sys.stdout).__module__.startswith("ipykernel")
    if not is_watched or dask.config.get("scheduler", None) != "dask.distributed":
        with dask.diagnostics.ProgressBar(_QUIET_SECONDS) if is_watched else nullcontext():
            return task.compute()
    import distributed

    future = distributed.get_client().compute(task)
    try:
        distributed.wait(future, timeout=_QUIET_SECONDS)
    except TimeoutError:
        distributed.progress(future, notebook=False)
    return future.result()


def map_lazily(function: Callable[[pd.DataFrame], Any], data: Any) -> Any:
    """A Dask Series or frame of a function's results, with the data's partitions."""
    import dask.dataframe

    # Dask joins small files into partitions by how many columns it reads. Passed one by one, these
    # columns are read together with the user's others, so the result lines up with those.
    columns, plain = [data[name] for name in data.columns], partial(_plain, function)
    return dask.dataframe.map_partitions(plain, *columns, meta=plain(*map(no_rows, columns)))


def _plain(function: Callable[[pd.DataFrame], Any], *columns: pd.Series) -> Any:
    arrays = {column.name: column.array for column in columns}
    result = function(pd.DataFrame(arrays, columns[0].index, copy=False))
    return pd.Series(result) if result.ndim == 1 else pd.DataFrame(result)
