"""Everything that touches Dask, which is imported only once the user has passed a Dask object."""

import sys
from collections.abc import Callable, Collection
from contextlib import nullcontext
from functools import partial
from typing import Any, TypeVar

import pandas as pd

from rlike.errors import DataError, RlikeError

_Result = TypeVar("_Result")
_MERGED_AT_ONCE = 8
_QUIET_SECONDS = 2


def with_columns(data: Any, names: Collection[str]) -> Any:
    """Only the named columns, so that Dask reads no others."""
    wanted = [column for column in data.columns if str(column) in names]
    return data if len(wanted) == len(data.columns) else data[wanted or list(data.columns[:1])]


def side_by_side(collections: list[Any]) -> Any:
    import dask.dataframe

    frames = [one.to_frame() if one.ndim == 1 else one for one in collections]
    renamed = [one.add_prefix(f"{place}:") for place, one in enumerate(frames)]
    return dask.dataframe.concat(renamed, axis=1, ignore_unknown_divisions=True)


def map_and_merge(
    function: Callable[[pd.DataFrame], _Result],
    data: Any,
    merge: Callable[[list[_Result]], _Result],
) -> _Result:
    """One pass over the data: a small result from each partition, merged in a tree."""
    import dask

    results = list(map(dask.delayed(function, traverse=False), data.to_delayed()))
    while len(results) > 1:
        groups = range(0, len(results), _MERGED_AT_ONCE)
        results = [
            dask.delayed(merge)(results[start : start + _MERGED_AT_ONCE]) for start in groups
        ]
    try:
        return _compute(results[0])
    except RlikeError as error:
        raise error.with_traceback(None) from None  # The worker's frames would only bury it.
    except Exception as error:
        raise DataError(
            f"Dask could not compute the data: {type(error).__name__}: {error}"
        ) from error


def _compute(task: Any) -> Any:
    """Compute on the scheduler in use. Show progress if that is slow and someone is watching."""
    import dask.diagnostics

    is_watched = sys.stdout.isatty() or type(sys.stdout).__module__.startswith("ipykernel")
    client = getattr(dask.base.get_scheduler(collections=[task]), "__self__", None)
    if client is None or not is_watched:
        with dask.diagnostics.ProgressBar(_QUIET_SECONDS) if is_watched else nullcontext():
            return task.compute()
    import distributed

    future = client.compute(task)
    try:
        distributed.wait(future, timeout=_QUIET_SECONDS)
    except TimeoutError:
        distributed.progress(future, notebook=False)
    return future.result()


def map_lazily(function: Callable[[pd.DataFrame], Any], data: Any) -> Any:
    """A Dask Series or frame of a function's results, with the data's partitions."""
    plain = partial(_plain, function)
    return data.map_partitions(plain, meta=plain(data._meta.iloc[:0]))


def _plain(function: Callable[[pd.DataFrame], Any], partition: pd.DataFrame) -> Any:
    result = function(partition)
    return pd.Series(result) if result.ndim == 1 else pd.DataFrame(result)
