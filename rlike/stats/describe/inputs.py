"""Reading the vectors and tables that the describing functions and the tests are given."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rlike.errors import DataError, listing
from rlike.language.values.convert import to_value
from rlike.language.values.kinds import numbers
from rlike.language.values.user_table import UserTable, is_table
from rlike.results.bare import BareMatrix
from rlike.results.tables import PrintedFrame, Table


def vector(values: Any, name: str) -> np.ndarray:
    """One column of numbers, with NaN for NA."""
    if isinstance(label := getattr(values, "name", None), str) and label:
        name = f"{name} ({label!r})"
    found = numbers(to_value(values, name), name)
    if found.ndim > 1:
        raise DataError(f"{name} must be one column, but it has {len(found)}.")
    return found


def is_data_frame(x: Any) -> bool:
    """Whether R would call a table a data frame, and not a matrix."""
    is_matrix = isinstance(x, Table | BareMatrix) and not isinstance(x, PrintedFrame)
    return is_table(x) and not is_matrix


def check_same_length(lengths: dict[str, int]) -> None:
    if len(set(lengths.values())) > 1:
        sizes = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        raise DataError(f"The lengths differ: {sizes}.")


class NumericColumns(NamedTuple):
    names: list[str] | None  # None for a lone vector.
    columns: list[np.ndarray]


def numeric_columns(data: Any, name: str) -> NumericColumns:
    if isinstance(data, np.ndarray) and data.ndim == 2 and not is_table(data):
        data = pd.DataFrame(np.asarray(data))
    if isinstance(data, pd.Series) or not is_table(data):
        return NumericColumns(None, [vector(data, name)])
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
