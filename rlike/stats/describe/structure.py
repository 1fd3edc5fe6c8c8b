"""`str_`: the type and the first values of each column."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import DataError
from rlike.language.formulas.deparse import quote
from rlike.language.values.convert import time_labels, to_value
from rlike.language.values.kinds import Factor, Matrix, Time, Value, missing_rows, take
from rlike.language.values.user_table import is_table
from rlike.numerics.statistics import has_gaps, present
from rlike.printing import layout
from rlike.printing.numbers import format_numbers, round_significant
from rlike.results.base import Printed
from rlike.results.cells import in_own_unit
from rlike.settings import settings
from rlike.stats.describe.shared_functions import every_column

# R's defaults are in ?str: digits.d, vec.len and nchar.max. The counts are those that it prints.
_DIGITS = 3
# How many values are shown, by their kind.
_SHOWN = {"short": 10, "long": 5, "logical": 6, "text": 4, "time": 2}
_LEVELS_WIDTH = 13  # Levels are listed until they take more than this many characters.
_TEXT_WIDTH = 128
_CUT_OFF = '"| __truncated__'
_MORE = " ..."


@dataclass(frozen=True, repr=False)
class Structure(Printed):
    """The lines that R's `str` prints."""

    lines: tuple[str, ...]

    def _lines(self) -> list[str]:
        return list(self.lines)


def str_(object: Any) -> Structure:
    """The type and the first values of a column, or of each column of a frame or a dict.

    >>> str_(trees[["Girth", "Height"]])
    'data.frame':	31 obs. of  2 variables:
     $ Girth : num  8.3 8.6 8.8 10.5 10.7 10.8 11 11 11.1 11.2 ...
     $ Height: int  70 65 63 72 81 83 66 75 80 75 ...
    """
    if not is_table(object):
        return Structure(tuple(_describe(object, "object", in_frame=False)))
    columns = every_column(object, "object")
    if is_list := isinstance(object, Mapping):
        title = f"List of {len(object)}"
    else:
        width = layout.count(len(columns), "variable") + ":" * bool(columns)
        title = f"'data.frame':\t{len(object)} obs. of  {width}"
    lines = [title]
    names = layout.pad(layout.escape(name for name, _ in columns), right=False)
    for name, (key, column) in zip(names, columns, strict=True):
        first, *rest = (
            str_(column).lines if is_table(column) else _describe(column, repr(key), not is_list)
        )
        lines += [f" $ {name}:{first}", *(f"  ..{line[1:]}" for line in rest)]
    return Structure(tuple(lines))


def _start(column: Any, name: str) -> tuple[Value, int]:
    """The first values, and the length. The rest is not read if the type is known without it."""
    if isinstance(column, pd.Series):
        value = to_value(column.iloc[: settings.width], name)
        if column.dtype != object or not missing_rows(value).all():
            return value, len(column)
    value = to_value(column, name)
    if isinstance(value, Matrix):
        return value.columns.ravel()[: settings.width], value.columns.size
    return take(value, slice(settings.width)), len(value)


def _describe(column: Any, name: str, in_frame: bool) -> list[str]:
    try:
        value, length = _start(column, name)
    except DataError:
        if not in_frame:
            raise
        return [f"List of {len(column)}"]  # The column holds objects that no model can use.
    extent = ", ".join(f"1:{size}" for size in getattr(column, "shape", None) or [length])
    size = "" if length < 2 else " " if in_frame else f"[{extent}] "

    def line(start: str, cells: list[str], count: int) -> str:
        return start + " ".join(cells[:count]) + _MORE * (length > count)

    if isinstance(value, Time) and value.kind != "duration":
        cells = [_quoted(None if one == "<NA>" else one) for one in time_labels(value)]
        kind = "Date" if value.kind == "date" else "POSIXct"
        count = _SHOWN["time"] if in_frame else _fitting(" chr ", cells)
        return [line(f" {kind}{size.strip()}, format: ", cells, count)]
    if isinstance(value, Time):
        counts, unit = in_own_unit(value)
        cells = _numbers(counts[: _SHOWN["text"]])
        first = line(f" 'difftime' num {size}", cells, _SHOWN["text"])
        return [first, f' - attr(*, "units")= chr "{unit}"']
    if isinstance(value, np.ndarray):
        start = value[: _SHOWN["short"]]
        if _is_integer(column, value):
            exact = column.iloc[: len(start)] if isinstance(column, pd.Series) else start
            cells = ["NA" if pd.isna(one) else str(int(one)) for one in exact.tolist()]
            return [line(f" int {size}", cells, _SHOWN["short"])]
        count = _SHOWN["short" if _are_short(start) else "long"]
        return [line(f" num {size}", _numbers(start[:count]), count)]
    assert isinstance(value, Factor)
    if value.kind == "logical":
        return [line(f" logi {size}", [one or "NA" for one in value.labels()], _SHOWN["logical"])]
    if value.kind == "text":
        cells = list(map(_quoted, value.labels()))
        count = _SHOWN["text"] if in_frame else _fitting(f" chr {size}", cells)
        return [line(f" chr {size}", cells, count)]
    cells = ["NA" if code < 0 else str(code + 1) for code in value.codes.tolist()]
    return [line(_factor_title(value), cells, _SHOWN["short"])]


def _is_integer(column: Any, start: np.ndarray) -> bool:
    """Whole numbers with gaps count too, since pandas holds them as floats."""
    if {start.dtype.kind, getattr(getattr(column, "dtype", None), "kind", "")} & {"i", "u"}:
        return True
    if not _are_whole(present(start)):
        return False
    values = to_value(column)
    return isinstance(values, np.ndarray) and has_gaps(values) and _are_whole(present(values))


def _are_whole(values: np.ndarray) -> bool:
    return bool(((values == np.trunc(values)) & (np.abs(values) < 2**31)).all())


def _are_short(values: np.ndarray) -> bool:
    sizes = np.abs(values[np.isfinite(values) & (values != 0)].astype(float))
    is_exact = np.isclose(sizes, round_significant(sizes, _DIGITS), rtol=1e-15, atol=0)
    return bool((is_exact & (sizes > 1e-10) & (sizes < 1e10)).all())


def _numbers(values: np.ndarray) -> list[str]:
    cells = [cell.strip() for cell in format_numbers(values.astype(float), _DIGITS)]
    return [re.sub(r"(\.\d*[1-9])0+$|\.0+$|(\.\d+)e\+00$", r"\1\2", cell) for cell in cells]


def _quoted(label: str | None) -> str:
    if label is None:
        return "NA"
    text = quote(label)
    return text if len(text) <= _TEXT_WIDTH else text[: _TEXT_WIDTH - len(_CUT_OFF)] + _CUT_OFF


def _ends(cells: list[str]) -> list[int]:
    return list(accumulate(layout.text_width(cell) + 1 for cell in cells))


def _fitting(start: str, cells: list[str]) -> int:
    room = settings.width - len(start) - len(_MORE)
    return max(1, sum(end <= room for end in _ends(cells)))


def _factor_title(factor: Factor) -> str:
    levels = list(map(_quoted, factor.levels[:_LEVELS_WIDTH]))
    shown = levels[: 1 + sum(end <= _LEVELS_WIDTH for end in _ends(levels))]
    shown += [".."] * (len(shown) < len(factor.levels))
    kind, separator = ("Ord.factor", "<") if factor.kind == "ordered" else ("Factor", ",")
    count = layout.count(len(factor.levels), "level")
    return f" {kind} w/ {count} {separator.join(shown)}".rstrip() + ": "
