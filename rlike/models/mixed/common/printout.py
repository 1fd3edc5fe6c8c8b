"""The parts of lme4's printout that a fit and its summary share."""

from collections.abc import Mapping

from rlike.language.formulas.deparse import deparse_lines
from rlike.language.formulas.syntax import Node
from rlike.printing import layout
from rlike.settings import settings

_TITLES = {"formula": "Formula", "data": "Data", "weights": "Weights"}
_TITLES |= {"offset": "Offset", "control": "Control", "subset": "Subset"}


def call_lines(written: Mapping[str, Node], with_control: bool = False) -> list[str]:
    lines = []
    for argument in (
        one for one in _TITLES if one in written and (with_control or one != "control")
    ):
        first, *rest = deparse_lines(written[argument])
        lines += filled([f"{_TITLES[argument]:>7}:", first, *rest])
    return lines


def wrapped_title(title: str, kind: str) -> list[str]:
    """A long title is wrapped with an indent, and the class of the fit follows in brackets."""
    first, *rest = layout.paragraph(title, settings.width)
    *lines, last = [first, *(f"  {line}" for line in rest)]
    return [*lines, *filled([last, " [", kind, "]"], "")]


def paragraphs(texts: list[str]) -> list[str]:
    return [line for text in texts for line in layout.paragraph(text, settings.width)]


def filled(pieces: list[str], separator: str = " ") -> list[str]:
    """As many pieces on a line as fit, as R's `cat(fill = TRUE)` puts them."""
    lines = [pieces[0]]
    for piece in pieces[1:]:
        lines[-1] += separator
        if layout.text_width(lines[-1] + piece) > settings.width:
            lines.append("")
        lines[-1] += piece
    return lines


def group_lines(rows: int, counts: Mapping[str, int]) -> list[str]:
    groups = "; ".join(f"{name}, {count}" for name, count in counts.items())
    return filled([f"Number of obs: {rows}, groups: ", groups])
