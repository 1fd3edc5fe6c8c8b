"""Keeping columns from later edits, and copying as few as that allows."""

import copy
import sys
import weakref
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from rlike.language.values.convert import COPY_ON_WRITE, from_narwhals, to_value
from rlike.language.values.internals import column_array
from rlike.language.values.kinds import Value, stored_array, with_array

_CHEAP_TO_COPY = 250_000  # Cells of a frame. Up to here, a copy costs less than a Series does.
_PRIVATE: weakref.WeakValueDictionary[int, np.ndarray] = weakref.WeakValueDictionary()


def protected(given: Any) -> Any:
    """An argument or a variable that later edits by the user cannot reach."""
    if isinstance(given, pd.Series) and isinstance(given.dtype, pd.ArrowDtype):
        values = given.array.take(np.arange(len(given)))  # Its copy() shares the memory.
        return pd.Series(values, given.index, name=given.name)
    if isinstance(given, pd.Series | pd.DataFrame):
        return given.copy()
    if isinstance(given, np.ndarray | list | pd.api.extensions.ExtensionArray):
        return copy.deepcopy(given)
    return given if from_narwhals(given, column=True) is None else on_own_memory(to_value(given))


def on_own_memory(value: Value) -> Value:
    array = stored_array(value)
    is_own = array.flags.owndata or getattr(array, "integers", None) is not None
    return value if is_own else with_array(value, array.copy())


def memory_of(array: np.ndarray) -> np.ndarray:
    """The array that a view keeps alive."""
    return array.base if isinstance(array.base, np.ndarray) else array


def cheap_copy(frame: pd.DataFrame, key: Any) -> np.ndarray | None:
    """A copy of a column, if the frame is small and NumPy holds it."""
    if len(frame.index) * len(frame.columns) > _CHEAP_TO_COPY or not frame.columns.is_unique:
        return None
    array = column_array(frame, frame.columns.get_loc(key))
    return array.copy() if isinstance(array, np.ndarray) else None


def is_guarded(column: Any) -> bool:
    """Whether nothing can edit a frame's column for as long as this Series of it lives.

    pandas copies before its own edits. Others can write only if they hold the memory too, as
    after `copy=False`, and that shows in its count of references. Once it has been seen to be
    pandas' alone it stays so, since pandas lends only read-only views.
    """
    if not COPY_ON_WRITE or not isinstance(column.dtype, np.dtype):
        return False
    memory, references = _memory_and_references(column)
    if references <= _references_by_pandas() and (
        memory.flags.owndata or type(memory.base).__name__ == "PyCapsule"
    ):
        _PRIVATE[id(memory)] = memory
    return _PRIVATE.get(id(memory)) is memory


def _memory_and_references(column: pd.Series) -> tuple[np.ndarray, int]:
    memory = memory_of(column.to_numpy())
    return memory, sys.getrefcount(memory)


@cache
def _references_by_pandas() -> int:
    frame = pd.DataFrame({"x": [0.0]})
    return _memory_and_references(frame["x"])[1]
