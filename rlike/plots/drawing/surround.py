"""What surrounds the marks: titles, limits, scales, ticks and the box."""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from rlike.errors import ArgumentError, choose, warn
from rlike.language.values.convert import labelled, to_value
from rlike.language.values.row_labels import matched_to
from rlike.plots.drawing import canvas
from rlike.plots.drawing.canvas import PLAIN_TEXT, from_extra, pyplot
from rlike.plots.drawing.colours import colour
from rlike.plots.drawing.device import magnification
from rlike.plots.drawing.keywords import Style

Titles: TypeAlias = tuple[str | None, str | None, str | None]  # R's main, xlab and ylab.
# Whether each letter of bty draws the top (t) and the right (r). The axes draw the other sides.
_BOXES = dict(zip("ol7c[u]n", ("tr", "", "tr", "t", "t", "r", "tr", ""), strict=True))
LETTERS = {"bty": _BOXES, "pty": "ms", "xaxs": "ri", "yaxs": "ri", "xaxt": "sltn", "yaxt": "sltn"}
_MOST_NAMES = 60  # More than a side has room for, even when they are turned.


def letter(style: Style, name: str) -> str:
    """The value of an argument that takes one letter. The default is the first of its choices."""
    choices = list(LETTERS[name])
    return choose(name, style.get(name, choices[0]).lower(), choices)


def boxed_sides(style: Style) -> list[str]:
    return [side for side in ("top", "right") if side[0] in _BOXES[letter(style, "bty")]]


def font(cex: Any = None, col: Any = None, face: Any = None, base: str = "font.size") -> Style:
    """matplotlib's properties of text, from R's size, colour and font number."""
    if face not in (None, 1, 2, 3, 4):
        raise ArgumentError(f"A font is 1 (plain), 2 (bold), 3 (italic) or 4 (both), not {face!r}.")
    usual = from_extra("matplotlib.font_manager").FontProperties(size=pyplot().rcParams[base])
    points = usual.get_size() * size("cex", 1 if cex is None else cex) * magnification()
    found = PLAIN_TEXT | {"fontsize": points}
    if face is not None:
        found |= {"weight": "normal" if face % 2 else "bold"}
        found |= {"style": "italic" if face > 2 else "normal"}
    return found if col is None else found | {"color": colour(col)}


def size(name: str, value: Any) -> float:
    if not isinstance(value, int | float | np.number) or not 0 <= value < 1000:
        raise ArgumentError(f"{name} must be a size, such as 1.5, not {value!r}.")
    return float(value)


def lettering(style: Style, part: str, base: str = "axes.labelsize") -> Style:
    return font(style.get(f"cex_{part}"), style.get(f"col_{part}"), style.get(f"font_{part}"), base)


def set_titles(ax: Any, style: Style) -> None:
    if "main" in style:
        ax.set_title(style["main"], **lettering(style, "main", "axes.titlesize"))
    for name, setter in (("xlab", ax.set_xlabel), ("ylab", ax.set_ylabel)):
        if name in style:
            setter(style[name], **lettering(style, "lab"))
    if "sub" in style:
        under = {"xycoords": ("axes fraction", ax.xaxis.label), "textcoords": "offset points"}
        type_face = lettering(style, "sub")
        ax.annotate(style["sub"], (0.5, 0), (0, -4), ha="center", va="top", **under, **type_face)


def words(given: Any, name: str, items: Any = None) -> list[str]:
    """Labels as text. Numbers are written as R writes them, and NA is blank.

    A Series is matched to the labels of the `items` that it names, if they have any.
    """
    given = matched_to(given, None if items is None else pd.Index(items), name)
    if isinstance(given, list | tuple) and all(isinstance(one, str) for one in given):
        return list(given)
    factor = labelled(to_value(given, name))
    return list(factor.lookup(np.array(factor.levels, dtype=object), ""))


def set_page_titles(figure: Any, style: Style) -> None:
    for name, side in (("main", "top"), ("sub", "bottom"), ("xlab", "bottom"), ("ylab", "left")):
        if name in style:
            base = "figure.titlesize" if name == "main" else "axes.labelsize"
            type_face = lettering(style, name.lstrip("xy"), base)
            write_beside_page(figure, side, style[name], 0.5, type_face)


def write_beside_page(figure: Any, side: str, text: str, along: float, type_face: Style) -> None:
    if side == "right":  # matplotlib keeps no room there by itself.
        figure.set_layout_engine("constrained", rect=(0, 0, 0.96, 1))
        figure.text(0.99, along, text, rotation=90, ha="right", va="center", **type_face)
    elif side == "left":
        figure.supylabel(text, y=along, **type_face)
    else:
        place = {"x": along, "ha": {0: "left", 1: "right"}.get(along, "center")}  # type: ignore[call-overload]
        (figure.suptitle if side == "top" else figure.supxlabel)(text, **place, **type_face)


def light_grid(ax: Any, is_wanted: bool) -> None:
    if is_wanted:
        ax.grid(color="0.85", linewidth=0.5)
        ax.set_axisbelow(True)


def side_name(side: int) -> str:
    if side not in (1, 2, 3, 4):
        raise ArgumentError(f"side is 1 (below), 2 (left), 3 (above) or 4 (right), not {side!r}.")
    return ("bottom", "left", "top", "right")[side - 1]


def is_upright(las: int, is_across: bool) -> bool:
    """Whether labels are turned: along the axis (0), never (1), across it (2), or always (3)."""
    if las not in range(4):
        raise ArgumentError(f"las must be 0, 1, 2 or 3, not {las!r}.")
    return las in ((2, 3) if is_across else (0, 3))


def shows_times(axis: Any) -> bool:
    return isinstance(axis.get_major_locator(), from_extra("matplotlib.dates").DateLocator)


def show_times(axis: Any, zone: Any) -> None:
    axis.axis_date(zone)
    concise = from_extra("matplotlib.dates").ConciseDateFormatter  # Full dates would overlap.
    axis.set_major_formatter(concise(axis.get_major_locator(), zone))


def moment(axis: Any, text: str) -> pd.Timestamp:
    """Text as a time in the zone of an axis."""
    if not shows_times(axis) or pd.isna(found := pd.to_datetime(text, errors="coerce")):
        raise ArgumentError(f"{text!r} is no place on the {axis.axis_name} axis.")
    return found if found.tz else found.tz_localize(axis.units)


def name_ticks(axis: Any, names: Sequence[Any], places: Any = None, margin: float = 0) -> None:
    """Put words on an axis, by default at 1, 2, 3. The axis ends `margin` beyond them, if given."""
    places = np.arange(len(names)) + 1.0 if places is None else np.asarray(places)
    step = math.ceil(len(names) / _MOST_NAMES) or 1
    axis.set_ticks(places[::step], list(map(str, names[::step])), **PLAIN_TEXT)
    if margin and len(places):
        axis.axes.set(**{f"{axis.axis_name}lim": (places.min() - margin, places.max() + margin)})


def style_ticks(axis: Any, style: Style) -> None:
    if (las := style.get("las")) is not None:
        is_turned = is_upright(las, axis.axis_name == "x")
        axis.set_tick_params(labelrotation=90 * is_turned)
        if axis.axis_name == "y" and is_turned:
            pyplot().setp(axis.get_ticklabels(), va="center")
    if style.keys() & {"cex_axis", "col_axis", "font_axis"} or magnification() != 1:
        type_face = lettering(style, "axis", "xtick.labelsize")
        colours = {"labelcolor": type_face["color"]} if "color" in type_face else {}
        axis.set_tick_params(labelsize=type_face["fontsize"], **colours)
        # Only a font needs the tick labels now, and they are slow to make.
        if "font_axis" in style:
            pyplot().setp(axis.get_ticklabels(), **type_face)


def _set_logarithmic(ax: Any, name: str) -> None:
    if getattr(ax.dataLim, f"{name}1") <= 0:
        raise ArgumentError(f"A logarithmic axis needs positive values of {name}.")
    if getattr(ax.dataLim, f"{name}0") <= 0 and not ax.containers:  # Bars start from zero.
        warn(f"Values of {name} that are not positive are left out of the logarithmic plot.")
    getattr(ax, f"set_{name}scale")("log", nonpositive="clip" if ax.containers else "mask")
    if getattr(ax, f"get_{name}lim")()[0] <= 0:
        ax.autoscale(axis=name)


def _number_logarithms(axis: Any) -> None:
    ticker, (low, high) = from_extra("matplotlib.ticker"), sorted(axis.get_view_interval())
    if high < 10 * low:
        axis.set_major_locator(ticker.AutoLocator())
    elif high < 1000 * low:  # Up to three decades have room for 2 and 5 as well.
        axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_locator(ticker.NullLocator())


def _set_axis(ax: Any, name: str, style: Style) -> None:
    axis = getattr(ax, f"{name}axis")
    if is_logarithmic := name in style.get("log", ""):
        _set_logarithmic(ax, name)
    if letter(style, f"{name}axs") == "i":
        ax.margins(**{name: 0})
    if (ends := style.get(f"{name}lim")) is not None:
        try:
            low, high = (moment(axis, one) if isinstance(one, str) else one for one in ends)
            if is_logarithmic and any(one is not None and one <= 0 for one in (low, high)):
                raise ValueError
            getattr(ax, f"set_{name}lim")(low, high)
        except (TypeError, ValueError):
            what = "positive" if is_logarithmic else "finite"
            raise ArgumentError(f"{name}lim takes two {what} limits, not {ends!r}.") from None
    if is_logarithmic:
        _number_logarithms(axis)
    if isinstance(locator := axis.get_major_locator(), from_extra("matplotlib.ticker").AutoLocator):
        locator.set_params(steps=[1, 2, 5, 10])  # As in R, never 2.5.
    style_ticks(axis, style)
    is_hidden = letter(style, f"{name}axt") == "n"
    if is_hidden or not style.get("axes", True):
        side = "bottom" if name == "x" else "left"
        axis.set_tick_params(which="both", **{side: False, f"label{side}": False})
        axis.offsetText.set_visible(False)


def finish(ax: Any, style: Style, titles: Titles = (None, None, None)) -> Any:
    """Apply the arguments that every new plot takes. `titles` are the plot's own defaults."""
    if style.get("add"):
        return ax
    if set(log := style.get("log", "")) - set("xy"):
        raise ArgumentError(f'log must be "x", "y" or "xy", not {log!r}.')
    for name in "xy":
        _set_axis(ax, name, style)
    for part in ("main", "sub", "lab"):  # A faulty style is refused even where it has no text.
        lettering(style, part)
    if style.get("ann", True):
        own = zip(("main", "xlab", "ylab"), titles, strict=True)
        set_titles(ax, {name: text for name, text in own if text is not None} | style)
    boxed = boxed_sides(style)
    if not style.get("frame_plot", style.get("axes", True)):
        ax.spines[:].set_visible(False)
    elif len(boxed) < 2:
        for side in ("top", "right"):
            ax.spines[side].set_visible(side in boxed)
    if letter(style, "pty") == "s":
        ax.set_box_aspect(1)
    if "asp" in style:
        ax.set_aspect(size("asp", style["asp"]) or "auto", adjustable="datalim")
    return ax


def finish_each(drawn: Sequence[tuple[Any, Titles]], style: Style) -> Any:
    """Finish a lone panel and return its axes, or several and return their figure."""
    ax, titles = drawn[0]
    return finish_panels(drawn, style) if len(drawn) > 1 else finish(ax, style, titles)


def finish_panels(drawn: Sequence[tuple[Any, Titles]], style: Style) -> Any:
    """Finish several panels and return their figure. On their own figure, `main` shows once."""
    figure = drawn[-1][0].figure
    if "main" in style and canvas.has_own_figure(style):
        set_page_titles(figure, {name: style[name] for name in style if name.endswith("main")})
        style = {name: one for name, one in style.items() if name != "main"}
    for ax, titles in drawn:
        finish(ax, style, titles)
    return figure
