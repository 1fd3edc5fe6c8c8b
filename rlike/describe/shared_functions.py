"""Calling a formula's function on the user's own columns, so that it is written only once."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rlike.data.convert import to_value
from rlike.data.exact import WHOLE_IN_DOUBLE
from rlike.data.row_labels import in_order_of
from rlike.data.user_table import UserTable
from rlike.data.values import Value, stored_array, take
from rlike.describe.inputs import check_same_length
from rlike.design.frame import ModelFrame
from rlike.errors import ArgumentError
from rlike.formulas import evaluate  # noqa: F401  It fills the table of functions.
from rlike.formulas.deparse import deparse
from rlike.formulas.memory import Memory
from rlike.formulas.site import Site, known_function
from rlike.formulas.syntax import Name, call
from rlike.formulas.terms import Formula
from rlike.rows.in_memory import formula_frame


class _Outside(Site):
    def error(self, problem: str) -> Any:
        return ArgumentError(f"In {deparse(self.node)}: {problem}.")


def outside_site(name: str, columns: dict[str, Any]) -> tuple[Site, dict[str, Value]]:
    """A place to call a function from, and the values of those columns that are not None."""
    values = {
        key: to_value(one, key) for key, one in columns.items() if one is not None or key == "x"
    }
    x = columns.get("x")
    label = x.name if isinstance(x, pd.Series) and isinstance(x.name, str) else "x"
    operands: list[Any] = [(Name(label if key == "x" else key), one) for key, one in values.items()]
    return _Outside(call(name), operands, Memory(), [False] * len(operands)), values


def call_outside(name: str, columns: dict[str, Any], **options: Any) -> Value:
    """`options` are single numbers and flags, which the function takes as they are."""
    site, values = outside_site(name, columns)
    with np.errstate(all="ignore"):
        return known_function(name)(site, **values, **options)  # type: ignore[no-any-return]


def same_rows(columns: Sequence[tuple[str, Any]]) -> list[Value]:
    """Read named columns that must have one value for each of the same rows."""
    labelled = next((column for _, column in columns if hasattr(column, "reindex")), None)
    values = [to_value(in_order_of(labelled, column), name) for name, column in columns]
    check_same_length({name: len(one) for (name, _), one in zip(columns, values, strict=True)})
    return values


def with_gaps(
    frame: ModelFrame, data: Any, subset: Any, scope: Mapping[str, Any]
) -> dict[str, Value]:
    """A frame's variables on all the rows of its subset, the incomplete ones too."""
    terms, rows = frame.terms, frame.selected
    if "subset" in frame.missing:  # Rows on which the condition is NA go.
        never_missing = call("is.na", terms.variables[terms.in_use[-1]])
        rows = formula_frame(Formula(None, never_missing), data, subset, scope).rows
    return {label: take(frame.variables[label], rows) for label in terms.in_use}


def whole_like(value: Value, found: np.ndarray) -> np.ndarray:
    """Sums and extremes of whole numbers are whole, if doubles have held them exactly."""
    is_whole = stored_array(value).dtype.kind in "iu" and (np.abs(found) < WHOLE_IN_DOUBLE).all()
    return found.astype(np.int64) if is_whole else found


def named_columns(data: Any, name: str) -> list[tuple[str, Any]]:
    """The columns of a table whose names do not repeat."""
    columns = UserTable(data, name)
    return [(key, columns.original(key)) for key in columns.names]


def every_column(data: Any, name: str) -> list[tuple[str, Any]]:
    """The same, where names may repeat."""
    if isinstance(data, Mapping | pd.DataFrame):
        return [(str(key), column) for key, column in data.items()]
    return named_columns(data, name)
