"""Variables that group or order a fit's rows, though they are not in its formula."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rlike.data.convert import as_factor, to_value
from rlike.data.user_table import UserTable, is_table
from rlike.data.values import Factor, Matrix, Time, Value, stored_array, take
from rlike.design.frame import ModelFrame
from rlike.errors import ArgumentError, DataError, listing
from rlike.formulas.evaluate import Evaluator
from rlike.formulas.memory import Memory
from rlike.formulas.namespace import Captured, Namespace
from rlike.formulas.syntax import Node, call
from rlike.formulas.terms import Formula, as_formula, expand
from rlike.rows.source import RowSource

_EXACT_INTEGERS = 2**53


def named_variables(given: str | Formula, argument: str) -> dict[str, Node]:
    terms = expand(as_formula(given if "~" in str(given) else f"~ {given}"))
    if not terms.predictors:
        raise ArgumentError(f'{argument} names no variable. Write it as "~ name".')
    return {label: terms.variables[label] for label in terms.predictors}


def row_codes(
    source: RowSource,
    given: Any,
    argument: str,
    scope: Mapping[str, Any],
    data: Any = None,
    *,
    sort: bool = False,
) -> list[np.ndarray]:
    """For each variable, a code from 0 for each row in use. With `sort`, in the values' order.

    `given` is a formula, read in `data` or else in the fit's data, or it is columns.
    """
    frame = source.in_memory(argument).frame
    found: dict[str, tuple[Value, pd.Index | None]] = {}
    if isinstance(given, str | Formula):
        table = None if data is None else UserTable(data)
        for label, node in named_variables(given, argument).items():
            value = _evaluated(node, source, scope, table)
            if _may_be_rounded(value):
                value = _evaluated(call("factor", node), source, scope, table)
            found[label] = value, table and table.index
    else:
        table = UserTable(given if is_table(given) else {argument: given})
        for name in table.names:
            column = table.original(name)
            found[name] = (
                _exact(column, name),
                column.index if isinstance(column, pd.Series) else None,
            )
    if not found:
        raise ArgumentError(f"{argument} has no columns.")
    return [
        _on_fitted_rows(_codes(value, label, sort), index, label, frame)
        for label, (value, index) in found.items()
    ]


def row_order(source: RowSource, order_by: Any, scope: Mapping[str, Any], data: Any) -> np.ndarray:
    """The rows in use, sorted by `order_by`. Ties keep their order."""
    first, *others = row_codes(source, order_by, "order_by", scope, data, sort=True)
    if others:
        raise ArgumentError("order_by takes one variable.")
    return np.argsort(first, kind="stable")


def _evaluated(
    node: Node, source: RowSource, scope: Mapping[str, Any], table: UserTable | None
) -> Value:
    if table is None:
        return source.evaluate({"": node}, scope)[""]
    return Evaluator(Namespace(table, scope, Captured()), Memory(), None)(node)


def _may_be_rounded(value: Value) -> bool:
    """Whether different values may have become the same double."""
    if isinstance(value, np.ndarray):
        return value.dtype.kind == "f" and bool((np.abs(value) >= _EXACT_INTEGERS).any())
    return isinstance(value, Time) and value.kind != "date"


def _exact(column: Any, name: str) -> Value:
    value = to_value(column, name)
    return as_factor(value) if _may_be_rounded(value) else value


def _codes(value: Value, label: str, sort: bool) -> np.ndarray:
    if isinstance(value, Factor):
        return (value.in_order() if sort else value).codes.astype(np.intp)
    if isinstance(value, Matrix) and len(value.columns) > 1:
        raise DataError(f"{label!r} has several columns. Give them as a data frame.")
    return np.asarray(pd.factorize(stored_array(value).ravel(), sort=sort)[0])


def _on_fitted_rows(
    codes: np.ndarray, index: pd.Index | None, label: str, frame: ModelFrame
) -> np.ndarray:
    if index is not None and len(index) == len(codes) and index is not frame.index:
        fitted = UserTable(None)
        fitted.index = frame.index
        matched = fitted.aligned(pd.Series(codes, index), label, partial=True)
        codes = matched.to_numpy(np.intp, na_value=-1)
    if len(codes) not in (len(frame.index), len(frame)):
        raise DataError(
            f"{label!r} has {len(codes)} labels, but the data have {len(frame.index)} rows "
            f"and the fit uses {len(frame)}."
        )
    kept = take(codes, frame.rows) if len(codes) == len(frame.index) else codes
    if kept.min() < 0:
        rows = listing(frame.labels[kept < 0].tolist(), 5)
        raise DataError(f"{label!r} is missing on the fitted rows {rows}.")
    return kept
