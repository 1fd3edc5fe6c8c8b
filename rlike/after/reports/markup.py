"""Cells as a table in plain text, Markdown, HTML, LaTeX or reStructuredText. Text stays text."""

import html
import re
import textwrap
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tabulate import tabulate

_LATEX = {char: "\\" + char for char in "&%$#_{}"} | {char: f"{{{char}}}" for char in "[]*"}
_LATEX |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
_MAY_OPEN_TAG = re.compile(r"<([A-Za-z/!?]|\S*>)")


def _markdown(text: str) -> str:
    """`<` is markup only where it can open a tag or a link, so <0.001 stays as it is."""
    has_tag = _MAY_OPEN_TAG.search(text)
    text = html.escape(text, quote=False) if has_tag else text.replace("&", "&amp;")
    return re.sub(r"([\\`*_\[\]|$~^])", r"\\\1", text)


_ESCAPES: dict[str, Callable[[str], str]] = {
    "simple": str,
    "pipe": _markdown,
    "html": html.escape,
    "latex": lambda text: text.translate(str.maketrans(_LATEX)),
    # At the start of a cell, much more is markup: lists, directives, comments.
    "rst": lambda text: re.sub(
        r"([\\`*_|]|^(?=\W+(?: |$)|\w+[.)] |[:>(]\S*[:>)] )|:(?=:$))", r"\\\1", text
    ),
}
FORMATS = tuple(_ESCAPES)
_TABULATE_FORMATS = {"html": "unsafehtml", "latex": "latex_raw"}
_MOST_ROWS_SHOWN = 1000  # Beyond this, a notebook gets the text, which it can cut short.
_PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]\d+)?")


class MarkupTable(str):
    """The text of a table. A notebook shows it as a table."""

    _grid: "TextGrid | None" = None  # Kept if a notebook is to show it.

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str | None:
        if self._grid is None:
            return None
        # The classes keep MathJax from reading the text between two dollar signs.
        return f'<div class="tex2jax_ignore mathjax_ignore">{_render(self._grid, "html")}</div>'


class TextGrid(NamedTuple):
    titles: list[str]
    rows: Sequence[Sequence[str]]
    alignments: list[str]
    caption: str | None = None
    note: str | None = None


def markup_table(grid: TextGrid, format: str) -> MarkupTable:
    result = MarkupTable(_render(grid, format))
    if format == "html" or (format == "pipe" and len(grid.rows) <= _MOST_ROWS_SHOWN):
        result._grid = grid
    return result


def _render(grid: TextGrid, format: str) -> str:
    def safe(text: str) -> str:
        return text if _PLAIN_NUMBER.fullmatch(text) else _ESCAPES[format](" ".join(text.split()))

    titles, *rows = (list(map(safe, row)) for row in (grid.titles, *grid.rows))
    kind, sides = _TABULATE_FORMATS.get(format, format), grid.alignments if rows else None
    table = tabulate(rows, titles, kind, disable_numparse=True, colalign=sides)
    caption, note = (text and safe(text) for text in (grid.caption, grid.note))
    if format == "html":
        table = table.replace("<table>", f"<table>\n<caption>{caption}</caption>", bool(caption))
        return f"{table}\n<p>{note}</p>" if note else table
    table = f"{table}\n\n{note}" if note else table
    if not caption:
        return table
    if format == "latex":
        return f"\\begin{{table}}\n\\centering\n\\caption{{{caption}}}\n{table}\n\\end{{table}}"
    if format == "rst":
        return f".. table:: {caption}\n\n{textwrap.indent(table, '   ')}"
    return f"{'Table: ' * (format == 'pipe')}{caption}\n\n{table}"
