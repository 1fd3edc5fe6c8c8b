"""Tables for Markdown, HTML, LaTeX and reStructuredText."""

import html
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from tabulate import tabulate

from rlike.data.user_table import is_table
from rlike.describe.frames import as_data_frame
from rlike.errors import ArgumentError, choose
from rlike.fits.fit import FitSummary
from rlike.generics import tidy
from rlike.printing.numbers import round_decimals
from rlike.results.cells import format_column, row_names
from rlike.results.tables import AnovaTable
from rlike.settings import settings

_LATEX = {char: "\\" + char for char in "&%$#_{}"} | {char: f"{{{char}}}" for char in "[]*"}
_LATEX |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
_ESCAPES: dict[str, Callable[[str], str]] = {
    "pipe": lambda text: re.sub(r"([\\`*_\[\]|$~^])", r"\\\1", html.escape(text, quote=False)),
    "html": html.escape,
    "latex": lambda text: text.translate(str.maketrans(_LATEX)),
    # At the start of a cell, much more is markup: lists, directives, comments.
    "rst": lambda text: re.sub(
        r"([\\`*_|]|^(?=\W+(?: |$)|\w+[.)] |[:>(]\S*[:>)] )|:(?=:$))", r"\\\1", text
    ),
}
_TABULATE_FORMATS = {"html": "unsafehtml", "latex": "latex_raw"}


class Kable(str):
    """The text of a table. A notebook shows it as a table."""

    _html: str | None = None

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str | None:
        # The classes keep MathJax from reading the text between two dollar signs.
        return self._html and f'<div class="tex2jax_ignore mathjax_ignore">{self._html}</div>'


def kable(
    x: Any,
    format: str = "pipe",
    digits: int | Sequence[int] | None = None,
    *,
    row_names: bool | None = None,
    col_names: Sequence[str] | None = None,
) -> Kable:
    """Any table, vector, summary, fit or test as "pipe" (Markdown), "html", "latex" or "rst".

    `digits` is the decimals to round to, for all columns or for each. Row labels are shown unless
    they just count the rows.

    >>> kable(confint(lm("dist ~ speed", data=cars)), digits=2)
    |             |   2.5 % |   97.5 % |
    |:------------|--------:|---------:|
    | (Intercept) |  -31.17 |    -3.99 |
    | speed       |    3.10 |     4.77 |
    """
    format = choose("format", "pipe" if format == "markdown" else format, _ESCAPES)
    grid = _grid(_as_table(x), settings.digits if digits is None else digits, row_names, col_names)
    result = Kable(_render(*grid, format))
    if format == "html" or (format == "pipe" and len(grid[1][0]) <= 1000):
        result._html = result if format == "html" else _render(*grid, "html")
    return result


def _as_table(x: Any) -> pd.DataFrame:
    if isinstance(x, FitSummary):
        return x.coefficients
    if isinstance(x, pd.Series):
        return x.to_frame("x" if x.name is None else x.name)
    if isinstance(x, pd.DataFrame):
        return x
    try:
        return tidy(x)
    except ArgumentError:
        if not (is_table(x) or isinstance(x, np.ndarray | list)):
            raise ArgumentError(f"kable() cannot make a table of a {type(x).__name__}.") from None
    return as_data_frame(x)


def _grid(
    table: pd.DataFrame, digits: Any, labelled: bool | None, titles: Any
) -> tuple[list[str], list[list[str]], list[str]]:
    """The titles, the cells of each column, and each column's alignment."""
    width = table.shape[1]
    titles = row_names(table.columns) if titles is None else list(map(str, titles))
    if not width or len(titles) != width or np.size(digits) not in (1, width):
        raise ArgumentError(
            f"The table has {width} columns; col_names and digits need one entry each."
        )
    columns, alignments = [], []
    for (_, column), decimals in zip(table.items(), np.broadcast_to(digits, width), strict=True):
        if column.dtype.kind == "f":
            column = pd.Series(
                round_decimals(column.to_numpy(float, na_value=np.nan), int(decimals))
            )
        cells = [cell.strip().replace("<NA>", "NA") for cell in format_column(column)]
        columns.append(
            ["" if cell == "NA" else cell for cell in cells]
            if isinstance(table, AnovaTable)
            else cells
        )
        alignments.append("right" if column.dtype.kind in "iuf" else "left")
    counts_rows = any(
        table.index.equals(pd.RangeIndex(start, start + len(table))) for start in (0, 1)
    )
    if not counts_rows if labelled is None else labelled:
        return ["", *titles], [row_names(table.index), *columns], ["left", *alignments]
    return titles, columns, alignments


def _render(titles: list[str], columns: list[list[str]], alignments: list[str], format: str) -> str:
    def safe(text: str) -> str:
        return str(_ESCAPES[format](" ".join(text.split())))

    cells = [
        one if side == "right" else list(map(safe, one))
        for one, side in zip(columns, alignments, strict=True)
    ]
    rows, style = list(zip(*cells, strict=True)), _TABULATE_FORMATS.get(format, format)
    return str(
        tabulate(
            rows,
            list(map(safe, titles)),
            style,
            disable_numparse=True,
            colalign=alignments if rows else None,
        )
    )
