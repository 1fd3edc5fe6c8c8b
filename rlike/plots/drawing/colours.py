"""R's colours: palette numbers and the names of the X Window System."""

from functools import cache
from importlib.resources import files
from numbers import Real
from typing import Any

import pandas as pd

from rlike.errors import ArgumentError, suggestion
from rlike.plots.drawing.canvas import from_extra, pyplot

PALETTE = ("black", "#DF536B", "#61D04F", "#2297E6", "#28E2E5", "#CD0BBC", "#F5C710", "#9E9E9E")


@cache
def names() -> dict[str, str]:
    found = {name: name for name in from_extra("matplotlib.colors").CSS4_COLORS}
    for line in files("rlike.plots.drawing").joinpath("x11_colours.txt").read_text().splitlines():
        name, *codes = line.split()
        if name != "!":
            suffixes = "1234" if len(codes) > 1 else [""]
            found |= {name + suffix: code for suffix, code in zip(suffixes, codes, strict=True)}
    for percent in range(101):
        code = "#" + 3 * f"{int(2.55 * percent + 0.5):02X}"
        found |= {f"gray{percent}": code, f"grey{percent}": code}
    return found | {"transparent": "none"}


def named(given: str) -> Any:
    """The colour of an R name, or else of one of matplotlib's. None if it is neither."""
    if (name := given.lower().replace(" ", "")) in names():
        return names()[name]
    if given.isdecimal():
        return colour(int(given))
    return given if from_extra("matplotlib.colors").is_color_like(given) else None


def is_rgb(given: Any) -> bool:
    """Whether a tuple is one colour, such as (1, 0, 0, 0.5), and not several palette numbers."""
    is_short = isinstance(given, tuple) and len(given) in (3, 4)
    return is_short and all(isinstance(one, Real) and 0 <= float(one) <= 1 for one in given)


def colour(col: Any) -> Any:
    """One colour for matplotlib. True is the foreground; NA and 0 are none."""
    if col is True or is_rgb(col):  # The foreground follows the user's matplotlib style.
        return pyplot().rcParams["text.color"] if col is True else col
    if col is None or (pd.api.types.is_scalar(col) and pd.isna(col)):
        return "none"
    if isinstance(col, Real) and 0 <= float(col) < 2**31:
        return PALETTE[(int(float(col)) - 1) % len(PALETTE)] if float(col) >= 1 else "none"
    if (found := named(col) if isinstance(col, str) else None) is None:
        hint = suggestion(str(col), names()) or " To colour by group, pass the column itself."
        raise ArgumentError(f"{col!r} is not a colour.{hint}")
    return found
