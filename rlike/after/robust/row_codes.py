"""Variables that group or order a fit's rows, though they are not in its formula."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rlike.engine.design.frame import ModelFrame
from rlike.engine.design.text_checks import check_groups
from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError, DataError, listing
from rlike.language.evaluation.evaluate import Evaluator
from rlike.language.formulas.syntax import Node
from rlike.language.formulas.terms import Formula, as_formula, expand
from rlike.language.values.convert import to_value
from rlike.language.values.exact import distinct, refuse_rounded
from rlike.language.values.kinds import Factor, Matrix, Value, stored_array, take
from rlike.language.values.user_table import UserTable, is_table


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
    """For each variable, a code from 0 for each row in use. `sort` orders text too.

    `given` is a formula, read in `data` or else in the fit's data, or it is columns.
    """
    frame = source.in_memory(argument).frame
    found: dict[str, tuple[Value, pd.Index | None]] = {}
    if isinstance(given, str | Formula):
        table = None if data is None else UserTable(data)
        for label, node in named_variables(given, argument).items():
            value = Evaluator.on(table, scope)(node) if table else source.evaluate(node, scope)
            found[label] = value, table and table.index
    else:
        if isinstance(given, list | tuple) and given and np.ndim(given[0]) == 1:
            given = {f"{argument}[{place}]": one for place, one in enumerate(given)}
        table = UserTable(given if is_table(given) else {argument: given})
        for name in table.names:
            column = table.original(name)
            index = column.index if isinstance(column, pd.Series) else None
            found[name] = to_value(column, name), index
    if not found:
        raise ArgumentError(f"{argument} has no columns.")
    variables = []
    for label, (value, index) in found.items():
        variables.append(codes := on_fitted_rows(_codes(value, label, sort), index, label, frame))
        if isinstance(value, Factor) and not sort:
            check_groups(label, replace(value, codes=codes))
    return variables


def row_order(source: RowSource, order_by: Any, scope: Mapping[str, Any], data: Any) -> np.ndarray:
    """The rows in use, sorted by `order_by`. Ties keep their order."""
    first, *others = row_codes(source, order_by, "order_by", scope, data, sort=True)
    if others:
        raise ArgumentError("order_by takes one variable.")
    # Each key includes its row's position, so the quick unstable sort gives a stable order.
    return np.asarray(np.sort(first * len(first) + np.arange(len(first))) % len(first))


def _codes(value: Value, label: str, sort: bool) -> np.ndarray:
    if isinstance(value, Factor):
        if sort and value.kind == "text":
            _check_sortable(label, value.used_levels())
        return (value.in_order() if sort else value).codes.astype(np.intp)
    if isinstance(value, Matrix) and len(value.columns) > 1:
        raise DataError(f"{label!r} has several columns. Give them as a data frame.")
    refuse_rounded(label, value)
    return distinct(stored_array(value))[0].astype(np.intp)


def _check_sortable(label: str, texts: Sequence[str]) -> None:
    """In the alphabet's order, 10 comes before 9, Feb before Jan, and 01/02 before 02/01."""
    patterns = {re.sub(r"\d", "0", one) for one in texts}
    if len(patterns) > 1 or any(re.match(r"00?\D.*0000|00?[-/.]00?", one) for one in patterns):
        raise DataError(
            f"{label!r} is text, such as {listing(texts, 3)}, whose alphabetical order may not be "
            "that of time. Convert it with pd.to_datetime(format=) or pd.to_numeric(), or make it "
            "a factor with its levels in order."
        )


def on_fitted_rows(
    codes: np.ndarray, index: pd.Index | None, label: str, frame: ModelFrame
) -> np.ndarray:
    """Put codes on the fit's rows, by label if both have labels.

    The codes may be given for all rows of the data, or only for those of the fit.
    """
    if frame.has_labels and index is not None and len(index) == len(codes):
        fitted = UserTable(None)
        fitted.index = frame.index
        matched = fitted.aligned(pd.Series(codes, index), label, partial=True)
        codes = matched.to_numpy(np.intp, na_value=-1)
    if len(codes) not in (len(frame.index), len(frame)):
        raise DataError(
            f"{label!r} has {len(codes)} rows, but the fit's data have {len(frame.index)} "
            f"and the fit uses {len(frame)}."
        )
    kept = take(codes, frame.rows) if len(codes) == len(frame.index) else codes
    if kept.min() < 0:
        rows = listing(frame.labels[kept < 0].tolist(), 5)
        raise DataError(f"{label!r} is missing on the fitted rows {rows}.")
    return kept
