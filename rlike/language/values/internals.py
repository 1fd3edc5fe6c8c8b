"""The few uses of pandas' private methods. Its public ones infer types and make a Series for each
column, which costs more than most statistics of a small sample do.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from pandas._libs.internals import BlockPlacement
from pandas.core.generic import NDFrame
from pandas.core.internals.blocks import new_block_2d
from pandas.core.internals.managers import BlockManager, SingleBlockManager


def column_array(frame: pd.DataFrame, place: int) -> Any:
    """The frame's own memory, to which nothing may write."""
    return frame._get_column_array(place)


def column_arrays(frame: pd.DataFrame) -> Iterator[Any]:
    return (column_array(frame, place) for place in range(len(frame.columns)))


def series_array(series: pd.Series) -> Any:
    """Its own memory, to which nothing may write."""
    return series._values


def is_all_numbers(frame: pd.DataFrame) -> bool:
    """Whether NumPy holds each column as numbers."""
    types = set(frame._mgr.get_dtypes())
    return all(isinstance(one, np.dtype) and one.kind in "iuf" for one in types)


def copied_rows(whole: NDFrame, rows: slice, kind: Any) -> Any:
    """`kind(whole).iloc[rows].copy()`."""
    store = whole._mgr.get_slice(rows, whole.ndim - 1).copy(deep=True)
    return on_store(kind, store).__finalize__(whole)


def on_store(kind: Any, store: Any) -> Any:
    result = kind._from_mgr(store, store.axes)
    vars(result)["_name"] = None
    return result


def is_ready(values: Any, *axes: Any) -> bool:
    """Whether numbers or a factor, and their labels, need no conversion."""
    kind = type(values)
    if not (values.dtype.kind in "iufb" if kind is np.ndarray else kind is pd.Categorical):
        return False
    return values.shape == tuple([len(one) if isinstance(one, pd.Index) else -1 for one in axes])


def fill(empty: NDFrame, values: Any, index: pd.Index, columns: Any = None) -> None:
    """What the constructor of a Series or a frame does with values that are ready."""
    if columns is None:
        NDFrame.__init__(empty, SingleBlockManager.from_array(values, index))
        vars(empty)["_name"] = None
    else:
        width = values.shape[1]
        blocks = (new_block_2d(values.T, BlockPlacement(slice(width))),) if width else ()
        NDFrame.__init__(empty, BlockManager(blocks, [columns, index], verify_integrity=False))
