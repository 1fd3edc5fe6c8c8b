"""Points and lines, in the style that R's arguments ask for."""

import math
import re
from collections.abc import Sequence
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from rlike.errors import ArgumentError, choose
from rlike.numerics.recycling import recycle
from rlike.plots.drawing import by_item, fixed_size
from rlike.plots.drawing.canvas import from_extra, hold_limits
from rlike.plots.drawing.colours import colour
from rlike.plots.drawing.device import magnification
from rlike.plots.drawing.keywords import Style
from rlike.plots.drawing.surround import size

# For pch 0 to 25, as ?points shows them. Several markers make a compound symbol.
_MARKERS = ["s", "o", "^", "+", "x", "D", "v", "sx", "+x", "D+", "o+", "^v", "s+", "ox", "s^"]
_MARKERS += [*"so^Do.osD^v"]
_LINE_TYPES: dict[str, Any] = {"blank": "none", "solid": "-", "dashed": "--", "dotted": ":"}
_LINE_TYPES |= {"dotdash": "-.", "longdash": (0, (7, 3)), "twodash": (0, (2, 2, 6, 2))}
_TYPES = ("p", "l", "b", "o", "c", "h", "s", "S", "n")
# The style of guide lines, such as the one at zero.
GUIDE = {"color": "0.6", "linestyle": ":", "linewidth": 1}
_CLEAR = np.zeros((1, 4))
# matplotlib takes over 10 microseconds for each mark that has a look of its own. So above this
# many, those that look alike are drawn together, and a vector file gets points as an image.
MANY = 20_000
_MOST_BARS = 1000  # More are thinner than a pixel, and are drawn as spikes.
_LAYERS, _MOST_COLOURS = 20, 20  # See `_layers`.


def clipping(style: Style) -> Style:
    return {"clip_on": not style.get("xpd", False)}


def line_style(style: Style) -> Style:
    """matplotlib's properties of a line. Of several values, R takes the first."""
    (one,) = by_item.styles(style, 1)
    lty, names = one.get("lty", 1), list(_LINE_TYPES)
    if isinstance(lty, str) and re.fullmatch(r"([1-9A-Fa-f]{2}){1,4}", lty):
        dashes: Any = (0, tuple(int(digit, 16) for digit in lty))
    elif isinstance(lty, str):
        dashes = lty if lty in _LINE_TYPES.values() else _LINE_TYPES[choose("lty", lty, names)]
    else:
        number = 0 if lty is None else int(size("lty", lty))
        dashes = _LINE_TYPES[names[number and (number - 1) % 6 + 1]]
    width = size("lwd", one.get("lwd", 1) or 0)
    return {"color": colour(one.get("col", True)), "linestyle": dashes, "linewidth": width}


def area_style(style: Style, count: int | None = None) -> Style:
    """matplotlib's properties of one area, or of `count`: `col` is the fill, `border` the edge."""
    found = line_style(style | {"col": True})
    del found["color"]
    for key, name in (("facecolor", "col"), ("edgecolor", "border")):
        paints = by_item.rgba(name, style.get(name), count or 1)
        found[key] = paints if count else tuple(paints[0])
    return found


def shade(patches: Sequence[Any], style: Style) -> None:
    """Hatch in place of filling, where there is a `density` of lines per inch."""
    if style.get("density") is None:
        return
    looks = by_item.styles({name: style.get(name) for name in ("density", "angle")}, len(patches))
    for patch, look in zip(patches, looks, strict=True):
        if look["density"] is not None:
            # matplotlib has four directions, and draws six lines to the inch for each character.
            if not isinstance(angle := look["angle"], Real) or not math.isfinite(angle):
                raise ArgumentError(f"angle must be a number of degrees, not {angle!r}.")
            direction = "-/|\\"[round(float(angle) % 180 / 45) % 4]
            patch.set(hatch=direction * math.ceil(size("density", look["density"]) / 6))
            paint = patch.get_facecolor()
            patch.set(edgecolor=paint if paint[3] else colour(True), facecolor="none")


def line(ax: Any, x: Any, y: Any, style: Style, **more: Any) -> Any:
    (drawn,) = ax.plot(x, y, **line_style(style), **clipping(style), **more)
    if len(x) > MANY:
        drawn.draw = partial(fixed_size.draw_in_pieces, drawn)
    return drawn


def segments(ax: Any, ends: np.ndarray, style: Style, **more: Any) -> None:
    """`ends` is indexed by segment, by its two ends, and by x and y."""
    for look, rows in by_item.alike(style, len(ends)):
        if len(rows) > MANY:  # One line, which missing values break into pieces.
            path = np.insert(ends[rows], 2, np.nan, axis=1).reshape(-1, 2)
            line(ax, path[:, 0], path[:, 1], look, solid_capstyle="butt", **more)
        else:
            collection = from_extra("matplotlib.collections").LineCollection
            drawn = collection(ends[rows], **line_style(look), **clipping(look), **more)
            ax.add_collection(drawn, autolim="transform" not in more)
    ax.autoscale_view()


def straight_line(ax: Any, intercept: float, slope: float, style: Style) -> Any:
    """A line across the plot. As in R, on a logarithmic axis it holds for the logarithms."""
    hold_limits(ax)
    ends = np.array(ax.get_xlim())
    heights = intercept + slope * (np.log10(ends) if ax.get_xscale() == "log" else ends)
    with np.errstate(over="ignore"):
        return line(ax, ends, 10**heights if ax.get_yscale() == "log" else heights, style)


def trace(ax: Any, x: np.ndarray, y: np.ndarray, style: Style) -> Any:
    """Points, lines, spikes or steps, as R's `type` says. Returns the axes."""
    kind = choose("type", style.get("type", "p"), _TYPES)
    if kind == "h":
        spikes(ax, x, y, style)
    elif kind != "p":
        steps = {"s": "steps-post", "S": "steps-pre"}.get(kind, "default")
        drawn = line(ax, x, y, style, drawstyle=steps, visible=kind != "n", zorder=1)
        if kind in "bc":
            drawn.draw = partial(fixed_size.draw_with_gaps, drawn, 5 * _sizes(style, len(x)).max())
    if kind in "pbo":
        points(ax, x, y, style)
    return ax


def spikes(ax: Any, x: np.ndarray, y: np.ndarray, style: Style, across: bool = False) -> None:
    """Lines from zero to each y. On a logarithmic axis, with no zero, they start at the bottom."""
    base, name = 0.0, "x" if across else "y"
    if getattr(ax, f"get_{name}scale")() == "log":
        base = min(getattr(ax, f"get_{name}lim")())
    elif name in style.get("log", "") and (y > 0).any():
        limits = np.array(style.get(f"{name}lim", ()), dtype=float)
        base = np.nanmin(np.append(limits, y[y > 0].min() / 2))
    ends = np.column_stack([x, np.full(len(x), base), x, y]).reshape(-1, 2, 2)
    segments(ax, ends[..., ::-1] if across else ends, style)


def bars(ax: Any, shapes: Sequence[Any], style: Style, across: bool = False) -> None:
    """`shapes` has the middles, heights, widths and bases. They broadcast, and go by column."""
    middles, heights, widths, bases = (one.ravel("F") for one in np.broadcast_arrays(*shapes))
    if len(heights) <= _MOST_BARS:
        draw = ax.barh if across else ax.bar
        shade(draw(middles, heights, widths, bases, **area_style(style, len(heights))), style)
        return
    paint = style["col"] if style.get("border") is None else style["border"]
    spikes(ax, middles, bases + heights, style | {"col": paint}, across)


def rug(ax: Any, places: np.ndarray, style: Style, side: int = 1, length: float = 0.03) -> None:
    base, tip = (0, length) if side < 3 else (1 - length, 1)
    ends = np.stack(np.broadcast_arrays(places[:, None], [base, tip]), axis=-1)
    transform = ax.get_xaxis_transform() if side % 2 else ax.get_yaxis_transform()
    hold_limits(ax)
    look = style | {"xpd": length < 0}
    segments(ax, ends if side % 2 else ends[..., ::-1], look, transform=transform)


def _sizes(style: Style, count: int) -> np.ndarray:
    given = style.get("cex", 1)
    is_numbers = isinstance(given, np.ndarray) and given.dtype.kind in "iuf" and given.size
    if is_numbers and not (given < 0).any():  # A long column is not checked size by size.
        return magnification() * recycle(np.nan_to_num(given), count)
    values, picks = by_item.distinct("cex", given)
    sizes = magnification() * np.array([size("cex", one or 0) for one in values])
    return sizes if len(sizes) == 1 else sizes[recycle(picks, count)]


def symbol(pch: Any) -> tuple[Any, str | None]:
    """matplotlib's marker, and the argument that fills it, if any does."""
    if isinstance(pch, int | float | np.number) and pch in range(32, 127):
        pch = chr(int(pch))
    if isinstance(pch, str) and len(pch) == 1:
        if pch in ".+xo":
            return pch, "col" if pch == "." else None
        letter = from_extra("matplotlib.textpath").TextPath((0, 0), pch, usetex=False)
        middle = letter.get_extents().get_points().mean(axis=0) if pch.strip() else 0
        return from_extra("matplotlib.path").Path(letter.vertices - middle, letter.codes), "col"
    if not isinstance(pch, int | float | np.number) or not 0 <= pch < len(_MARKERS):
        raise ArgumentError(
            f"pch must be a character, a number from 0 to 25, or a column, not {pch!r}."
        )
    marker: Any = _MARKERS[int(pch)]
    if len(marker) > 1:
        parts = map(from_extra("matplotlib.markers").MarkerStyle, marker)
        paths = [part.get_path().transformed(part.get_transform()) for part in parts]
        marker = paths[0].make_compound_path(*paths)
    return marker, None if pch < 15 else "col" if pch <= 20 else "bg"


def _area(pch: Any) -> float:
    """A symbol's area in square points. R's full stop is a speck, and a letter needs more room."""
    return 22 * (1 if not isinstance(pch, str) or pch in "+xo" else 0.15 if pch == "." else 2)


def _edge_width(pch: Any, style: Style) -> float:
    is_solid = isinstance(pch, str) and pch not in "+xo"
    return 0 if is_solid else 0.7 * line_style(style | {"col": True})["linewidth"]


def marker_style(look: Style) -> Style:
    """One symbol, as the properties of a line's marker."""
    marker, fill = symbol(look["pch"])
    paints = {"col": colour(look.get("col", True)), "bg": colour(look.get("bg")), None: "none"}
    found = {"marker": marker, "markersize": _area(look["pch"]) ** 0.5 * _sizes(look, 1)[0]}
    found |= {"markerfacecolor": paints[fill], "markeredgecolor": paints["col"]}
    return found | {"markeredgewidth": _edge_width(look["pch"], {})}


def points(ax: Any, x: Any, y: Any, style: Style, scale: float = 1) -> None:
    x, y, count = np.asarray(x), np.asarray(y), len(x)
    paints: dict[Any, np.ndarray] = {None: _CLEAR}
    for name, usual in (("col", True), ("bg", None)):
        paints[name] = by_item.rgba(name, style.get(name, usual), count)
    symbols, picks = by_item.distinct("pch", style.get("pch", 1))
    sizes = _sizes(style, count)
    for place, pch in enumerate(symbols):
        if pch is None:
            continue
        marker, fill = symbol(pch)
        for rows in _layers(np.flatnonzero(recycle(picks, count) == place), style, count):
            edge = _colours_on(paints["col"], rows)
            look: Style = {"edgecolors": edge, "facecolors": _colours_on(paints[fill], rows)}
            if marker in ("+", "x"):  # matplotlib gives these one colour only.
                look = {"color": edge}
            look |= clipping(style) | {"linewidths": _edge_width(pch, style)}
            areas = _area(pch) * (scale * (sizes if len(sizes) == 1 else sizes[rows])) ** 2
            ax.scatter(x[rows], y[rows], areas, marker=marker, rasterized=count > MANY, **look)


def _colours_on(paints: np.ndarray, rows: np.ndarray) -> np.ndarray:
    own = paints if len(paints) == 1 else paints[rows]
    return own[:1] if (own == own[:1]).all() else own


def _layers(rows: np.ndarray, style: Style, count: int) -> list[np.ndarray]:
    """Very many points in a few colours, as sets of one colour, which draw ten times as fast.

    So that no colour hides the rest, the points are dealt into layers, and the top layer keeps
    its colours mixed.
    """
    if len(rows) <= 10 * MANY:  # This many points draw in a second or two without layers.
        return [rows]
    colours = by_item.combinations(style, ("col", "bg"), count)
    if not 1 < len(distinct := np.unique(colours[rows])) <= _MOST_COLOURS:
        return [rows]
    top, *lower = (rows[start::_LAYERS] for start in range(_LAYERS))
    return [*(layer[colours[layer] == one] for layer in lower for one in distinct), top]
