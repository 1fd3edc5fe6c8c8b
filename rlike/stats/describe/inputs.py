"""Reading the vectors and tables that the describing functions and the tests are given."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rlike.errors import DataError, listing
from rlike.language.values.convert import to_value
from rlike.language.values.internals import is_all_numbers, series_array
from rlike.language.values.kinds import numbers
from rlike.language.values.row_labels import as_list
from rlike.language.values.user_table import UserTable, is_table


def vector(values: Any, name: str) -> np.ndarray:
    """One column of numbers, with NaN for NA."""
    array = series_array(values) if isinstance(values, pd.Series) else None
    if type(array) is np.ndarray and array.dtype == float:
        array = array.view()
        array.flags.writeable = False
        return array
    if isinstance(label := getattr(values, "name", None), str) and label:
        name = f"{name} ({label!r})"
    found = numbers(to_value(values, name), name)
    if found.ndim > 1:
        raise DataError(f"{name} must be one column, but it has {len(found)}.")
    return found


def check_same_length(lengths: dict[str, int]) -> None:
    if len(set(lengths.values())) > 1:
        sizes = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        raise DataError(f"The lengths differ: {sizes}.")


class NumericColumns(NamedTuple):
    names: list[str] | None  # None for a lone vector.
    columns: list[np.ndarray]


def _plain_names(data: pd.DataFrame) -> list[str] | None:
    """The names of a small frame of NumPy's numbers, if they are distinct texts."""
    if not 0 < len(data.index) * len(columns := data.columns) < 100_000:
        return None
    is_named = columns.inferred_type == "string" and columns.is_unique
    return as_list(columns) if is_named and is_all_numbers(data) else None


def numeric_columns(data: Any, name: str) -> NumericColumns:
    if isinstance(data, np.ndarray) and data.ndim == 2:
        data = pd.DataFrame(data)
    if isinstance(data, pd.Series) or not is_table(data):
        return NumericColumns(None, [vector(data, name)])
    # A Series for each column would cost more than the statistic.
    if isinstance(data, pd.DataFrame) and (names := _plain_names(data)):
        return NumericColumns(names, list(data.to_numpy(float).T))
    table = UserTable(data, name)
    try:
        columns = [numbers(table[column], f"The column {column!r}") for column in table.names]
    except DataError as error:
        raise DataError(
            f"{error} Pass only numeric columns, out of {listing(table.names)}."
        ) from None
    if wide := [key for key, one in zip(table.names, columns, strict=True) if one.ndim > 1]:
        raise DataError(f"In {name}, {wide[0]!r} must be one column.")
    if not columns:
        raise DataError(f"{name} has no columns.")
    check_same_length(dict(zip(table.names, map(len, columns), strict=True)))
    return NumericColumns(list(table.names), columns)
