"""Keeping what a fit uses from the user's later edits, by copying it."""

import copy
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from rlike.language.values.convert import from_narwhals, to_value
from rlike.language.values.kinds import Value, stored_array, with_array
from rlike.numerics.threads import parallel_map

_CELLS_AT_A_TIME = 1_000_000


def protected(given: Any) -> Any:
    """An argument or a variable that later edits by the user cannot reach."""
    if isinstance(given, pd.Series) and isinstance(given.dtype, pd.ArrowDtype):
        # The copy() of an Arrow array shares the memory.
        values = given.array.take(np.arange(len(given)))
        return pd.Series(values, given.index, name=given.name)
    if isinstance(given, pd.Series | pd.DataFrame):
        return given.copy()
    if isinstance(given, np.ndarray | list | pd.api.extensions.ExtensionArray):
        return copy.deepcopy(given)
    return given if from_narwhals(given, column=True) is None else copied(to_value(given))


def copied(value: Value) -> Value:
    array = stored_array(value)
    # An `Exact` array is never on the user's memory, so it needs no copy.
    if getattr(array, "integers", None) is not None:
        return value
    return with_array(value, np.array(array))


def read_only(value: Value) -> Value:
    """A read-only view of a value, which may be on the user's memory."""
    if type(array := stored_array(value)) is not np.ndarray:
        return value
    array = array.view()
    array.flags.writeable = False
    return with_array(value, array)


def copied_together(values: list[Value]) -> list[Value]:
    """Copies of columns of one length. Doubles go into one array, which all cores fill.

    Most of the cost is in touching new memory, and threads share that too.
    """
    is_double = [type(one) is np.ndarray and one.dtype == float for one in values]
    doubles: list[Any] = list(compress(values, is_double))
    block = np.empty((len(doubles), len(doubles[0]) if doubles else 0))
    height = max(_CELLS_AT_A_TIME // max(1, len(doubles)), 1024)

    def fill(start: int) -> None:
        for target, source in zip(block, doubles, strict=True):
            target[start : start + height] = source[start : start + height]

    list(parallel_map(fill, range(0, block.shape[1], height)))
    rows = iter(block)
    return [
        next(rows) if flag else copied(one) for one, flag in zip(values, is_double, strict=True)
    ]
