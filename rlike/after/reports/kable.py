"""Tables for Markdown, HTML, LaTeX and reStructuredText."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rlike.after.means.means_table import MeansList
from rlike.after.reports.markup import FORMATS, MarkupTable, TextGrid, markup_table
from rlike.errors import ArgumentError, choose, listing
from rlike.fits.fit import FitSummary
from rlike.generics import tidy
from rlike.language.values.user_table import is_table
from rlike.printing.numbers import format_numbers, round_decimals
from rlike.results.cells import format_column, row_names
from rlike.results.tables import AnovaTable
from rlike.settings import settings
from rlike.stats.describe.data_frames import as_data_frame

_SIDES = {"l": "left", "c": "center", "r": "right"}
_ERRORS = {"Std. Error", "se(coef)"}
_P_VALUE = re.compile(r"^Pr\(|^p$|(^|[\W_])p[\W_]?(val|adj)", re.IGNORECASE)


def kable(
    x: Any,
    format: str = "pipe",
    digits: pd.Series | Mapping[str, int] | int | Sequence[int] | None = None,
    *,
    row_names: bool | None = None,
    col_names: pd.Series | Mapping[str, str] | Sequence[str] | None = None,
    align: pd.Series | Mapping[str, str] | str | Sequence[str] | None = None,
    caption: str | None = None,
) -> MarkupTable:
    """Any table, vector, summary, fit or test as "pipe" (Markdown), "html", "latex" or "rst".

    `digits` is the decimals to round to, for all columns or for each. A p-value that would round
    to 0 shows as, say, <0.001. `align` has "l", "c" or "r" for all columns or for each. Row labels
    are shown unless they just count the rows. `digits`, `col_names` and `align` may be dicts
    by column.

    >>> kable(confint(lm("dist ~ speed", data=cars)), digits=2)
    |             |   2.5 % |   97.5 % |
    |:------------|--------:|---------:|
    | (Intercept) |  -31.17 |    -3.99 |
    | speed       |    3.10 |     4.77 |
    """
    format = choose("format", "pipe" if format == "markdown" else format, FORMATS)
    grid = _grid(_as_table(x), digits, row_names, col_names, align)
    return markup_table(grid._replace(caption=caption), format)


def _as_table(x: Any) -> pd.DataFrame:
    if isinstance(x, FitSummary):
        table = x.coefficients  # In some of R's summaries, these are just the estimates.
        has_errors = isinstance(table, pd.DataFrame) and _ERRORS.intersection(table.columns)
        return table if has_errors else tidy(x)
    if isinstance(x, pd.Series):
        return x.to_frame("x" if x.name is None else x.name)
    if isinstance(x, pd.DataFrame):
        return x
    if isinstance(x, MeansList):
        return tidy(x)  # This raises an error that says to pick one table.
    try:
        return tidy(x)
    except ArgumentError:
        if not (is_table(x) or isinstance(x, np.ndarray | list)):
            raise ArgumentError(f"kable() cannot make a table of a {type(x).__name__}.") from None
    return as_data_frame(x)


def _grid(
    table: pd.DataFrame, digits: Any, labelled: bool | None, titles: Any, align: Any
) -> TextGrid:
    width = table.shape[1]
    names = row_names(table.columns)
    titles = list(map(str, _by_column("col_names", titles, names, names)))
    digits = _by_column("digits", digits, names, [settings.digits] * width)
    if not width or len(titles) != width or np.size(digits) not in (1, width):
        raise ArgumentError(
            f"The table has {width} columns; col_names and digits need one entry each."
        )
    pairs = zip(table.items(), np.broadcast_to(digits, width).tolist(), strict=True)
    columns = [_cells(column, decimals) for (_, column), decimals in pairs]
    if isinstance(table, AnovaTable):
        columns = [["" if cell == "NA" else cell for cell in cells] for cells in columns]
    usual = ["r" if dtype.kind in "iuf" else "l" for dtype in table.dtypes]
    alignments = _alignments(_by_column("align", align, names, usual), width)
    counting = (pd.RangeIndex(start, start + len(table)) for start in (0, 1))
    if not any(map(table.index.equals, counting)) if labelled is None else labelled:
        titles, columns = ["", *titles], [row_names(table.index), *columns]
        alignments = ["left", *alignments]
    return TextGrid(titles, list(zip(*columns, strict=True)), alignments)


def _by_column(argument: str, given: Any, names: list[str], usual: list[Any]) -> Any:
    """An argument with labels is matched by them, and the other columns get the usual value."""
    if isinstance(given, pd.Series) and given.index.dtype.kind in "iu":
        return given.tolist()
    if not isinstance(given, Mapping | pd.Series):
        return usual if given is None else given
    if unknown := set(given.keys()) - set(names):
        raise ArgumentError(
            f"{argument} names {listing(unknown)}, but the columns are {listing(names)}."
        )
    return list(map(given.get, names, usual))


def _cells(column: pd.Series, decimals: int) -> list[str]:
    if column.dtype.kind != "f":
        cells = [cell.strip().replace("<NA>", "NA") for cell in format_column(column)]
        pairs = zip(column.tolist(), cells, strict=True)
        return [one if isinstance(one, str) else cell for one, cell in pairs]  # Text is unescaped.
    values = column.to_numpy(float, na_value=np.nan)
    rounded = round_decimals(values, decimals)
    if not (_P_VALUE.search(str(column.name)) and (tiny := rounded == 0).any()):
        return [cell.strip() for cell in format_numbers(rounded)]
    bound = 10.0**-decimals
    cells = format_numbers(np.where(tiny, bound, rounded), scipen=99)
    return ["<" * is_tiny + one.strip() for one, is_tiny in zip(cells, tiny.tolist(), strict=True)]


def _alignments(align: str | Sequence[str], width: int) -> list[str]:
    letters = "".join(align)
    if len(letters) not in (1, width) or set(letters) - _SIDES.keys():
        raise ArgumentError(
            f'align takes "l", "c" or "r", for all {width} columns or for each, not {align!r}.'
        )
    return [_SIDES[letter] for letter in letters * (width // len(letters))]
