"""Everything that touches Dask, which is imported only once the user has passed a Dask object."""

import io
import sys
from collections.abc import Callable, Collection
from contextlib import nullcontext
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from rlike.errors import DataError, RlikeError
from rlike.language.values.row_labels import on_rows, unmatched
from rlike.numerics.threads import serial_blas

_Result = TypeVar("_Result")
_MERGED_AT_ONCE = 8  # So a worker holds few results, and the tree is still shallow.
_QUIET_SECONDS = 2  # Before a progress bar shows.


def with_columns(data: Any, names: Collection[str]) -> Any:
    """Only the named columns, so that Dask reads no others."""
    wanted = [column for column in data.columns if str(column) in names]
    return data if len(wanted) == len(data.columns) else data[wanted or list(data.columns[:1])]


def converts_objects() -> bool:
    """Whether Dask turns every column of Python objects into text, as it does by default."""
    import dask

    return dask.config.get("dataframe.convert-string") is not False


def on_rows_of(data: Any, other: Any, name: str) -> Any:
    """`other`, such that each of its partitions has the rows of the same partition of `data`."""
    from dask.dataframe.dask_expr._expr import are_co_aligned

    if are_co_aligned(data.expr, other.expr):
        return other
    if not (data.known_divisions and other.known_divisions):
        raise DataError(
            f"{name} comes from another Dask collection, and nothing says which of its rows is "
            "which. Merge the two on a key, and name the column."
        )
    other = other.repartition(divisions=_spanning(data.divisions, other.divisions), force=True)
    data = data.repartition(divisions=other.divisions, force=True)
    column = data if data.ndim == 1 else data[data.columns[0]]
    return other.map_partitions(partial(_matched, name), column, meta=other._meta)


def _spanning(divisions: tuple[Any, ...], others: tuple[Any, ...]) -> list[Any]:
    return [min(divisions[0], others[0]), *divisions[1:-1], max(divisions[-1], others[-1])]


def _matched(name: str, partition: Any, rows: pd.Series) -> Any:
    if (matched := on_rows(partition, rows.index, name, reorder=True)) is None:
        raise unmatched(partition, rows.index, name)
    return matched


def as_one_frame(collections: list[Any]) -> Any:
    import dask.dataframe

    first, *others = collections
    matched = [first, *(on_rows_of(first, one, "y") for one in others)]
    frames = [one.to_frame() if one.ndim == 1 else one for one in matched]
    renamed = [one.add_prefix(f"{place}:") for place, one in enumerate(frames)]
    return dask.dataframe.concat(renamed, axis=1, ignore_unknown_divisions=True)


def at_one_end(data: Any, count: int, *, last: bool) -> Any:
    """Enough partitions from one end to hold `count` rows; all, if that is negative."""
    found: list[Any] = []
    for partition in data.to_delayed()[:: -1 if last else 1]:
        found.append(partition.compute())
        if 0 <= count <= sum(map(len, found)):
            break
    return pd.concat(found[:: -1 if last else 1])


def is_in_memory(data: Any, rows: int) -> bool:
    """Whether the rows are part of the recipe. Files joined to a small table are not."""
    return 10 * _rows_in_memory(data) >= rows


def frozen(
    data: Any, kept: Callable[[pd.DataFrame], pd.DataFrame], blanked: Collection[str]
) -> Any:
    """Some rows to pickle. Dask's recipe for a part of a frame in memory holds the whole frame."""
    import dask.dataframe

    partitions = [_only_gaps(kept(one), blanked) for one in dask.compute(*data.to_delayed())]
    return dask.dataframe.from_map(
        _itself, partitions, meta=_only_gaps(data._meta, blanked), enforce_metadata=False
    )


class FileRecipe:
    """Pickles as the data, without the unused columns of the tables joined to its files."""

    def __init__(self, data: Any) -> None:
        self.data = data

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle  # Plain pickle cannot carry a lambda given to map_partitions.
        import dask.dataframe

        recipe = self.data.expr.simplify()  # Now each table knows which columns are read.
        for step in [one for one in recipe.walk() if type(one).__name__ == "FromPandas"]:
            if (table := step.operand("frame"))._data.ndim == 2:
                narrow = type(table)(table._data[step.columns])
                recipe = recipe.substitute(step, step.substitute_parameters({"frame": narrow}))
        return cloudpickle.loads, (
            cloudpickle.dumps(dask.dataframe.dask_expr.new_collection(recipe)),
        )


def _rows_in_memory(data: Any) -> int:
    import cloudpickle

    lengths = []

    class Counter(cloudpickle.Pickler):
        def persistent_id(self, value: Any) -> int | None:
            if is_rows := isinstance(value, pd.DataFrame | pd.Series | np.ndarray) and value.ndim:
                lengths.append(len(value))
            return 1 if is_rows or isinstance(value, pd.Index) else None

    Counter(io.BytesIO()).dump(dict(data.optimize(fuse=False).__dask_graph__()))
    return sum(lengths)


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

    from rlike.engine.rows._parquet import without_copies

    results = list(map(dask.delayed(function, traverse=False), without_copies(data).to_delayed()))
    while len(results) > 1:
        groups = range(0, len(results), _MERGED_AT_ONCE)
        results = [
            dask.delayed(merge)(results[start : start + _MERGED_AT_ONCE]) for start in groups
        ]
    try:
        with serial_blas():  # Dask's own threads fill the cores.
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
    import dask.dataframe

    # Given a frame, Dask would read it apart from the user's other columns, and join small files
    # into other partitions than theirs. Given columns, it reads all of them together.
    columns, plain = [data[name] for name in data.columns], partial(_plain, function)
    return dask.dataframe.map_partitions(
        plain, *columns, meta=plain(*(column._meta for column in columns))
    )


def _plain(function: Callable[[pd.DataFrame], Any], *columns: pd.Series) -> Any:
    arrays = {column.name: column.array for column in columns}
    result = function(pd.DataFrame(arrays, columns[0].index, copy=False))
    return pd.Series(result) if result.ndim == 1 else pd.DataFrame(result)
