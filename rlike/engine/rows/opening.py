"""The one place that chooses between memory and Dask."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from rlike.engine.design.reduction import WorkingResponse
from rlike.engine.design.request import Request
from rlike.engine.rows.dask_tasks import map_lazily, no_rows, with_columns
from rlike.engine.rows.in_memory import MemoryRows
from rlike.engine.rows.on_dask import DaskRows
from rlike.engine.rows.source import RowSource
from rlike.language.evaluation.namespace import Captured
from rlike.language.values.convert import is_dask
from rlike.language.values.user_table import UserTable

is_lazy = is_dask


def open_rows(
    request: Request,
    data: Any,
    scope: Mapping[str, Any],
    captured: Captured,
    working: WorkingResponse | None = None,
) -> RowSource:
    """`working` says which triangle will be asked for first, which can save a pass."""
    if is_lazy(data):
        return DaskRows(request, data, scope, captured, working)
    table = data if isinstance(data, UserTable) else UserTable(data, lasting=True)
    return MemoryRows(request, table, scope, captured)


def map_table(function: Callable[[Any], Any], data: Any, columns: Collection[str]) -> Any:
    """A function's result for every row of new data, of which it reads only some columns."""
    if not is_lazy(data):
        return function(data)
    # This reports a missing column now, while the error can still list all of the frame's columns.
    function(no_rows(data))
    return map_lazily(function, with_columns(data, columns))
