"""Calling a formula's function on the user's own columns, so that it is written only once."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rlike.engine.design.frame import ModelFrame
from rlike.engine.rows.in_memory import formula_frame
from rlike.errors import ArgumentError
from rlike.language.evaluation.memory import Memory
from rlike.language.evaluation.site import Site, known_function
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import Name, call
from rlike.language.formulas.terms import Formula
from rlike.language.values.convert import to_value
from rlike.language.values.exact import WHOLE_IN_DOUBLE
from rlike.language.values.kinds import Value, stored_array, take
from rlike.language.values.row_labels import in_order_of
from rlike.language.values.user_table import UserTable
from rlike.stats.describe.inputs import check_same_length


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
        return known_function(name)(site, **values, **options)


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
    if "subset" in frame.missing:  # Rows on which the subset's condition is NA are dropped.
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
    """The columns of a table, whose names may repeat."""
    if isinstance(data, Mapping | pd.DataFrame):
        return [(str(key), column) for key, column in data.items()]
    return named_columns(data, name)
