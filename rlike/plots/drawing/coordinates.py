"""Reading what users plot: two columns, a formula, a frame, or a result with an x and a y."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rlike.engine.rows.in_memory import formula_frame
from rlike.errors import ArgumentError, FormulaError
from rlike.language.evaluation.caller import Caller
from rlike.language.evaluation.evaluate import Evaluator
from rlike.language.formulas.parse import parse
from rlike.language.formulas.syntax import Name, Node
from rlike.language.formulas.terms import as_formula
from rlike.language.values.convert import as_factor, to_value
from rlike.language.values.kinds import (
    SECONDS_PER_DAY,
    Factor,
    Matrix,
    Time,
    Value,
    is_text,
    numbers,
    take,
)
from rlike.language.values.row_labels import in_order_of
from rlike.language.values.user_table import UserTable, is_table
from rlike.plots.drawing import by_item, canvas, surround
from rlike.plots.drawing.keywords import Style
from rlike.results.base import Record
from rlike.stats.describe.inputs import check_same_length
from rlike.stats.htests.observations import is_formula


class Variable(NamedTuple):
    name: str
    value: Value


class Variables(NamedTuple):
    """What goes across and what goes up, with the style of the rows that are plotted."""

    across: list[Variable]
    up: Variable | None
    style: Style

    def pairs(self) -> list[tuple[Variable, Variable]]:
        """Each x with its y. A lone variable goes up, against its positions."""
        if self.up is not None:
            return [(one, self.up) for one in self.across]
        if len(self.across) > 2:
            raise ArgumentError(f"There are {len(self.across)} variables, but only two axes.")
        index = Variable("Index", np.arange(len(self.across[0].value)) + 1.0)
        return [tuple([index, *self.across][-2:])]  # type: ignore[list-item]

    def pair(self) -> tuple[Variable, Variable]:
        if len(found := self.pairs()) > 1:
            raise ArgumentError('This takes a formula with one predictor, such as "y ~ x".')
        return found[0]


def on_axis(axis: Any, value: Any) -> np.ndarray:
    """Where values go on an axis. A factor goes by its codes, from 1. Times keep their zone."""
    value = surround.moment(axis, value) if isinstance(value, str) else value
    value = to_value(value, f"the {axis.axis_name} coordinate")
    if isinstance(value, Time) and value.kind != "duration":
        if not (surround.shows_times(axis) or axis.axes.has_data()):
            surround.show_times(axis, value.zone)
        start = canvas.from_extra("matplotlib.dates").date2num(np.datetime64(0, "s"))
        return np.asarray(start + value.seconds() / SECONDS_PER_DAY)
    return as_numbers(value)


def as_numbers(value: Value) -> np.ndarray:
    if isinstance(value, Factor) and is_text(value):
        return value.in_order().lookup(np.arange(len(value.levels)) + 1.0, np.nan)
    if (values := numbers(value)).ndim > 1:
        raise ArgumentError("Several columns cannot go on one axis. Try matplot() or plot_bands().")
    return values


def by_column(cells: Any) -> Any:
    """A matrix, such as the midpoints of grouped bars, as R reads it: one column after another."""
    is_matrix = isinstance(cells, pd.DataFrame | np.ndarray) and cells.ndim == 2
    return np.asarray(cells).ravel("F") if is_matrix else cells


def name_levels(axis: Any, value: Value) -> None:
    if is_text(value):
        surround.name_ticks(axis, as_factor(value).levels)


def column_reader(evaluate: Callable[[Node, Any], Value], scope: Any) -> Callable[[str], Value]:
    """Reads a column's name, or R text. A bare name is never one of the user's variables."""

    def read(text: str) -> Value:
        try:
            return evaluate(Name(text), {})
        except FormulaError:
            if text.isidentifier():
                raise
        return evaluate(parse(text), scope)

    return read


def in_table(table: UserTable, node: Node, scope: Any) -> Value:
    return Evaluator.on(table, scope)(node)


def variables(x: Any, y: Any, data: Any, subset: Any, caller: Caller, style: Style) -> Variables:
    if is_formula(x) and data is None:
        data, y = y, None
    if y is not None and (is_formula(x) or is_table(x) or isinstance(x, Record)):
        raise ArgumentError("x gives both coordinates, so y has no use.")
    if subset is not None and not is_formula(x):
        raise ArgumentError('subset= needs a formula, such as "y ~ x".')
    table, rows, up = UserTable(x if data is None and is_table(x) else data), None, None
    if is_formula(x):
        model = formula_frame(as_formula(x), data, subset, caller.scope)
        # A line keeps the rows with missing values, so that it breaks there.
        rows, index = model.rows if style.get("type", "p") == "p" else model.selected, model.index
        used, has_labels = model.terms.in_use, model.has_labels
        across = [Variable(one.strip("`"), take(model.variables[one], rows)) for one in used]
        if model.terms.response is not None and len(across) > 1:
            up, *across = across
    elif across := _given_columns(x, y, caller):
        check_same_length({key: len(one.value) for key, one in zip("xy", across, strict=False)})
        labels = by_item.first_labels(x, y)
        has_labels = labels is not None
        index = pd.RangeIndex(len(across[0].value)) if labels is None else labels
    if not across:
        raise ArgumentError("There is no variable to plot.")
    read = column_reader(partial(in_table, table), caller.scope)
    return Variables(across, up, by_item.on_rows(style, index, rows, read, has_labels=has_labels))


def added_pair(
    function: Any, x: Any, y: Any, data: Any, subset: Any, style: Style
) -> tuple[Any, np.ndarray, np.ndarray, Style]:
    """The axes to add to, the coordinates on them, and the style of those rows."""
    if y is not None and not is_formula(x):
        x, y = by_column(x), by_column(y)
    found = variables(x, y, data, subset, Caller(function), style)
    across, up = found.pair()
    ax = canvas.current_axes(style, f"{function.__name__}()")
    return ax, on_axis(ax.xaxis, across.value), on_axis(ax.yaxis, up.value), found.style


def _given_columns(x: Any, y: Any, caller: Caller) -> list[Variable]:
    if isinstance(x, Record) and hasattr(x, "x") and hasattr(x, "y"):
        x = {"x": x.x, "y": x.y}
    if y is None:
        return columns_of(x, "x", caller)
    across, up = to_value(x, "x"), to_value(in_order_of(x, y), "y")
    return [Variable(caller.label("x", x), across), Variable(caller.label("y", y), up)]


def columns_of(x: Any, argument: str, caller: Caller) -> list[Variable]:
    """The columns of a table or a matrix, or a lone one."""
    if is_table(x):
        table = UserTable(x, argument)
        return [Variable(name, table[name]) for name in table.names]
    name, value = caller.label(argument, x), to_value(x, argument)
    if isinstance(value, Matrix) and len(value.columns) != 1:
        return [Variable(f"{name}[,{at}]", one) for at, one in enumerate(value.columns, start=1)]
    return [Variable(name, value)]
