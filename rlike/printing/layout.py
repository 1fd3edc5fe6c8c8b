"""The vector printer and the matrix printer. Both take text that is already formatted."""

import unicodedata
from collections.abc import Iterable, Sequence

from rlike.settings import settings

_ESCAPES = str.maketrans({"\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r", "\x1b": "\\033"})


def text_width(text: str) -> int:
    """The columns that text takes in a terminal."""
    if text.isascii():
        return len(text)
    visible = (char for char in text if not unicodedata.combining(char))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in visible)


def escape(texts: Iterable[str]) -> list[str]:
    """Show control characters as R does, so that a label cannot break the layout."""
    texts = list(texts)
    joined = "".join(texts)
    if joined.isprintable() and "\\" not in joined:
        return texts
    return [text.translate(_ESCAPES) for text in texts]


def pad(texts: Sequence[str], *, right: bool = True, width: int = 0) -> list[str]:
    """Pad texts to one width, of at least `width`."""
    if "".join(texts).isascii():
        width = max(width, 0, *map(len, texts))
        return [one.rjust(width) for one in texts] if right else [one.ljust(width) for one in texts]
    justify, width = str.rjust if right else str.ljust, max(width, *map(text_width, texts))
    return [justify(text, width + len(text) - text_width(text)) for text in texts]


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def omitted(what: str) -> str:
    return f""" [ reached 'max' / getOption("max.print") -- omitted {what} ]"""


def named_vector(names: Sequence[str], cells: Sequence[str], *, gap: int = 1) -> list[str]:
    """Lines of names over lines of values, wrapped to the console."""
    padded = pad([*escape(names), *cells])
    names, cells = padded[: len(names)], padded[len(names) :]
    per_line = max(1, settings.width // (text_width(padded[0]) + gap))
    space = " " * gap
    return [
        space.join(row[start : start + per_line]) + space
        for start in range(0, len(names), per_line)
        for row in (names, cells)
    ]


def indexed_vector(cells: Sequence[str], *, right: bool = True) -> list[str]:
    """Lines of values, each led by the position of its first: `[1] ...`."""
    cells = pad(cells, right=right)
    margin = len(f"[{len(cells)}]")
    per_line = max(1, (settings.width - margin) // (text_width(cells[0]) + 1))
    return [
        " ".join([f"[{start + 1}]".rjust(margin), *cells[start : start + per_line]])
        for start in range(0, len(cells), per_line)
    ]


def matrix(
    row_names: Sequence[str],
    column_names: Sequence[str],
    columns: Iterable[Sequence[str]],
    *,
    right: bool = True,
    gap: int = 1,
    margin_width: int = 0,
) -> list[str]:
    """A table, in as many bands of columns as the console needs."""
    margin = pad(["", *escape(row_names)], right=False, width=margin_width)
    bands: list[list[list[str]]] = [[margin]]
    used = margin_width = len(margin[0])
    for name, cells in zip(escape(column_names), columns, strict=True):
        column = pad([name, *cells], right=right)
        width = text_width(column[0]) + gap
        if used + width >= settings.width and len(bands[-1]) > 1:
            bands.append([margin])
            used = margin_width
        bands[-1].append(column)
        used += width
    return [line for band in bands for line in map((" " * gap).join, zip(*band, strict=True))]


def paragraph(text: str, width: float, *, prefix: str = "") -> list[str]:
    """Wrap words into lines that leave at least one column of `width` free."""
    lines = [""]
    for word in text.split():
        if lines[-1] and text_width(f"{lines[-1]} {word}") > width - 1:
            lines.append("")
        lines[-1] += f" {word}" if lines[-1] else word
    return [prefix + line for line in lines]
