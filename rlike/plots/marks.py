"""Points and lines, from R's `col`, `pch` and `lty`."""

import re
from typing import Any

import numpy as np

from rlike.data.convert import as_factor, to_value
from rlike.data.values import Factor, take
from rlike.errors import ArgumentError, choose
from rlike.plots.canvas import from_extra, hold_limits, ink

PALETTE = ("black", "#DF536B", "#61D04F", "#2297E6", "#28E2E5", "#CD0BBC", "#F5C710", "#9E9E9E")
_OWN_COLOURS = {"green": "#00FF00", "gray": "#BEBEBE", "grey": "#BEBEBE", "purple": "#A020F0"}
# For pch 0 to 25. matplotlib lacks R's compound symbols, 7 to 14, so others stand in.
_MARKERS = [*"so^+xDvX", (8, 2, 0), *"dP*phH", *"so^Do.osD^v"]
_LINE_TYPES = {"blank": "none", "solid": "-", "dashed": "--", "dotted": ":", "dotdash": "-."}
_LINE_TYPES |= {"longdash": (0, (7, 3)), "twodash": (0, (2, 2, 6, 2))}  # type: ignore[dict-item]
_MANY_POINTS = 20_000


def colour(col: Any) -> Any:
    """One colour: a number in R's palette, an R name such as "gray50", or matplotlib's own."""
    if col is None:
        return ink()
    if isinstance(col, int | float | np.number):
        return PALETTE[(int(col) - 1) % len(PALETTE)] if col > 0 else "none"
    if (found := _named_colour(col) if isinstance(col, str) else col) is None:
        raise ArgumentError(
            f"col={col!r} is not a colour. To colour by group, pass the column itself."
        )
    return found


def _named_colour(given: str) -> Any:
    name, colours = given.lower().replace(" ", ""), from_extra("matplotlib.colors")
    if grey := re.fullmatch(r"gr[ae]y(\d\d?|100)", name):
        return str(int(grey[1]) / 100)
    if (shade := re.fullmatch(r"([a-z]{3,})([1-4])", name)) and _named_colour(shade[1]):
        base = np.array(colours.to_rgb(_named_colour(shade[1])))
        return tuple(base / (base.max() or 1) * (1, 0.932, 0.804, 0.548)[int(shade[2]) - 1])
    return next(filter(colours.is_color_like, (_OWN_COLOURS.get(name, name), given)), None)


def by_item(given: Any, count: int, rows: Any = None) -> tuple[list[Any], np.ndarray]:
    """The distinct values of `col` or `pch`, and which of them each of `count` items has."""
    if np.ndim(given) == 0 or (isinstance(given, tuple) and isinstance(given[0], float)):
        return [given], np.zeros(count, dtype=int)
    value = to_value(given, "col or pch")
    if rows is not None and len(value) > count:
        value = take(value, rows)
    factor = as_factor(value)
    if not isinstance(value, Factor):
        distinct: list[Any] = [float(level) for level in factor.levels]
    elif value.kind == "text" and all(len(one) > 1 and _named_colour(one) for one in factor.levels):
        distinct = list(factor.levels)
    else:
        distinct = list(range(1, len(factor.levels) + 1))
    return distinct, np.resize(factor.codes, count)


def colours_of(col: Any, count: int, rows: Any = None) -> np.ndarray:
    distinct, picks = by_item(col, count, rows)
    table = from_extra("matplotlib.colors").to_rgba_array([*map(colour, distinct), "none"])
    return np.asarray(table[:1] if len(distinct) == 1 else table[picks])


def points(
    ax: Any, x: Any, y: Any, col: Any = None, pch: Any = None, *, cex: float = 1, rows: Any = None
) -> None:
    """`rows` picks the plotted ones out of a `col` or `pch` that has an entry for every row."""
    colours = colours_of(col, len(x), rows)
    symbols, picks = by_item(1 if pch is None else pch, len(x), rows)
    for place, symbol in enumerate(symbols):
        chosen = slice(None) if len(symbols) == 1 else picks == place
        own = colours if len(colours) == 1 else colours[chosen]
        if isinstance(symbol, str):
            marker, filled = (
                symbol if symbol in ".+x*o" else rf"$\mathrm{{{symbol[0]}}}$",
                symbol != "o",
            )
        elif 0 <= symbol < len(_MARKERS):
            marker, filled = _MARKERS[int(symbol)], 15 <= symbol <= 20 or symbol in (3, 4, 8)  # type: ignore[assignment]
        else:
            raise ArgumentError(
                f"pch must be a character, or a number from 0 to 25, not {symbol!r}."
            )
        paint = {"color": own} if filled else {"edgecolors": own, "facecolors": [(0, 0, 0, 0)]}
        ax.scatter(
            x[chosen],
            y[chosen],
            22 * cex**2,
            marker=marker,
            linewidths=0.7,
            rasterized=len(x) > _MANY_POINTS,
            **paint,
        )


def line_style(col: Any, lty: int | str | None, lwd: float = 1) -> dict[str, Any]:
    names = list(_LINE_TYPES)
    if isinstance(lty, str):
        style = lty if lty in _LINE_TYPES.values() else _LINE_TYPES[choose("lty", lty, names)]
    else:
        style = _LINE_TYPES[names[1 if lty is None else lty and (lty - 1) % 6 + 1]]
    return {"color": colour(col), "linestyle": style, "linewidth": lwd}


def straight_line(ax: Any, intercept: float, slope: float, style: dict[str, Any]) -> Any:
    hold_limits(ax)
    ends = np.array(ax.get_xlim())
    return ax.plot(ends, intercept + slope * ends, **style)[0]
