"""A pandas column or index as the text that R would print for it."""

from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import DataError
from rlike.language.values.convert import time_labels, to_value
from rlike.language.values.kinds import Factor, Time, is_text, numbers
from rlike.language.values.level_names import names_of
from rlike.printing.layout import escape
from rlike.printing.numbers import format_numbers

_UNITS = (("days", 86400), ("hours", 3600), ("mins", 60), ("secs", 1))


def row_names(index: pd.Index) -> list[str]:
    if isinstance(index, pd.MultiIndex):
        parts = map(row_names, map(index.get_level_values, range(index.nlevels)))
        return list(map(".".join, zip(*parts, strict=True)))
    return format_column(index) if isinstance(index, pd.DatetimeIndex) else names_of(index)


def in_own_unit(duration: Time) -> tuple[np.ndarray, str]:
    """Durations in the largest unit that the shortest of them fills."""
    sizes = np.abs(duration.counts)
    shortest = sizes[sizes > 0].min(initial=np.inf)
    unit, seconds = next((pair for pair in _UNITS if shortest >= pair[1]), _UNITS[-1])
    return duration.counts / seconds, unit


def format_column(column: Any, first: int | None = None, *, quote: bool = False) -> list[str]:
    """The first cells of a column. Numbers take the layout that suits the whole of it."""
    if isinstance(column.dtype, pd.CategoricalDtype):  # Naming every level may take long.
        column = pd.Categorical(column).remove_unused_categories()
    try:
        value = to_value(column)
    except DataError:  # Printing shows whatever the user has put there.
        return escape(map(str, column[:first]))
    if isinstance(value, Time):
        if value.kind != "duration":
            return time_labels(value)[:first]
        counts, unit = in_own_unit(value)
        return [f"{cell} {unit}" for cell in format_numbers(counts, first=first)]
    if isinstance(value, Factor):
        quoted = quote and value.kind == "text"
        labels = [f'"{label}"' if quoted else label for label in escape(value.levels)]
        missing = "<NA>" if is_text(value) and not quoted else "NA"
        return list(value.lookup(np.array(labels, dtype=object), missing)[:first])
    if column.dtype.kind in "iu":
        return ["NA" if cell is pd.NA else str(cell) for cell in column.tolist()[:first]]
    return format_numbers(numbers(value), first=first)
