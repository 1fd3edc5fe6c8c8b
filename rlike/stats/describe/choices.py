"""`ifelse`: a value for each row, from one of two columns."""

from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import DataError
from rlike.language.values.convert import as_factor, to_pandas, to_value
from rlike.language.values.gaps import nullable
from rlike.language.values.kinds import Matrix, Time, Value, is_text, missing_rows, numbers
from rlike.language.values.row_labels import in_order_of
from rlike.results.bare import on_rows_of
from rlike.results.tables import UnnamedVector
from rlike.stats.describe.inputs import check_same_length


def ifelse(test: Any, yes: Any, no: Any) -> UnnamedVector:
    """`yes` on the rows where `test` is true, `no` where it is false, and NA where it is NA.

    A factor gives its labels, where R would give its codes.

    >>> ifelse(head(airquality["Ozone"]) > 30, "high", "low")
    [1] "high" "high" "low"  "low"  NA     "low"
    """
    given = {"test": test, "yes": yes, "no": no}
    leader = next((one for one in given.values() if isinstance(one, pd.Series)), None)
    values = {name: to_value(in_order_of(leader, one), name) for name, one in given.items()}
    if wide := [name for name, one in values.items() if isinstance(one, Matrix)]:
        raise DataError(f"{wide[0]} must be one column.")
    lengths = {name: len(one) for name, one in values.items() if len(one) != 1}
    check_same_length(lengths)
    length = next(iter(lengths.values()), 1)
    truth = np.broadcast_to(numbers(values["test"], "test"), length)
    choices = _alike(values["yes"], values["no"])
    second = len(choices[0])  # Where the values of `no` start.
    places = np.where(truth != 0, np.arange(second), second + np.arange(len(choices[1])))
    places[np.isnan(truth)] = -1
    found = pd.concat(choices).array.take(places, allow_fill=True)
    is_labelled = leader is not None and len(leader) == length
    column = _settled(found, keeps_type=is_labelled)
    return on_rows_of(leader if is_labelled else None, column)


def _alike(*values: Value) -> list[pd.Series]:
    """The two choices in one type, as R would join them: text before numbers before logicals."""
    is_known = [not missing_rows(one).all() for one in values]  # A bare NA suits any type.
    is_known = is_known if any(is_known) else [True] * len(values)
    known = list(compress(values, is_known))
    if any(map(is_text, known)):
        return [pd.Series(_as_text(one), dtype=object) for one in values]
    if len({isinstance(one, Time) for one in known}) > 1:
        raise DataError("One of yes and no holds times, and the other numbers.")
    columns = [pd.Series(to_pandas(one)) for one in values]
    types = [column.dtype for column in compress(columns, is_known)]
    if isinstance(known[0], Time):
        return [
            column if has_times else pd.Series([None] * len(column), dtype=types[0])
            for column, has_times in zip(columns, is_known, strict=True)
        ]
    kinds = {dtype.kind for dtype in types}
    dtype = "boolean" if kinds == {"b"} else "Int64" if kinds <= {*"biu"} else "Float64"
    return [column.astype(dtype) for column in columns]


def _as_text(value: Value) -> np.ndarray:
    factor = as_factor(value)
    return factor.lookup(np.array(list(map(str, factor.levels)), dtype=object), None)


def _settled(column: Any, *, keeps_type: bool) -> Any:
    """The result in its final type, which is nullable only if values are missing.

    Without `keeps_type`, numbers are a plain array even then, with NaN for those values.
    """
    if column.dtype.kind == "O":
        objects = np.where(column.isna(), None, np.asarray(column))  # type: ignore[call-overload]
        return nullable(objects) if keeps_type else objects
    if column.dtype.kind not in "biuf":
        return column
    if not column.isna().any():
        return column.to_numpy(column.dtype.numpy_dtype)
    return (
        column
        if keeps_type or column.dtype.kind == "b"
        else column.to_numpy(float, na_value=np.nan)
    )
