"""Mosaic plots, in which each cell of a table is a tile with an area in proportion to its count."""

import math
from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from typing import Any, Unpack

import numpy as np

from rlike.errors import ArgumentError, DataError, choose
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.terms import as_formula
from rlike.language.values.groups import grouping
from rlike.plots.base.colour_functions import gray_colors
from rlike.plots.base.legend import draw_legend
from rlike.plots.drawing import by_item, canvas, marks, surround
from rlike.plots.drawing.coordinates import variables
from rlike.plots.drawing.keywords import LinePlot, Style, graphical, styled
from rlike.plots.drawing.returned import Axes
from rlike.results.arrays import Array, Counts, CrossTable, counts_of
from rlike.results.flat_table import FlatTable
from rlike.stats.describe.counts import tabulated, xtabs
from rlike.stats.describe.inputs import vector
from rlike.stats.htests.observations import is_formula

# The gap between the tiles of the first split, as a share of the plot. It halves at each further
# split in the same direction.
_GAP = 0.02
_MOST_TILES = 2000  # More are too small to read.


@graphical
def mosaicplot(
    x: Any,
    data: Any = None,
    *,
    subset: Any = None,
    color: Any = None,
    shade: bool | Sequence[float] = False,
    dir: str | Sequence[str] = ("v", "h"),
    border: Any = True,
    **graphics: Unpack[LinePlot],
) -> Axes:
    """Draw a table, or the counts of a formula such as "~ a + b", as tiles. Returns the axes.

    The first variable splits the plot into columns, the second splits those into rows, and so on,
    or as `dir` says. `color` is True for greys, or colours for the last variable's levels.
    `shade=True` colours the cells whose Pearson residual under independence is beyond 2 and 4:
    blue for more cases than expected, and red for fewer. A list gives other limits.

    >>> len(mosaicplot("~ cyl + am", data=mtcars, shade=True).patches)
    6
    """
    caller = Caller(mosaicplot)
    if not is_formula(x) and (data is not None or subset is not None):
        raise ArgumentError('data= and subset= need a formula, such as "~ a + b".')
    if color is not None and graphics.get("col") is not None:
        raise ArgumentError("col is short for color, so give only one.")
    if is_formula(x):
        array = _tabulate(x, data, subset, caller)
        heading = "" if data is None else caller.label("data", data)
    else:
        array, heading = _read_table(x), caller.label("x", x)
    options: Style = {**graphics, "border": border} | ({} if color is None else {"col": color})
    return draw_mosaic(array, heading, options, shade, dir)


def _read_table(x: Any) -> Array:
    return x.unfolded() if isinstance(x, FlatTable) else counts_of(x)


def _tabulate(formula: Any, data: Any, subset: Any, caller: Caller) -> Array:
    if isinstance(data, Counts | CrossTable | FlatTable):
        if not (text := str(as_formula(formula))).startswith("~"):
            raise ArgumentError('For a table, give a formula with no left side, such as "~ a + b".')
        return Array.of(xtabs(f"Freq {text}", _read_table(data).long(), subset))
    across, up, _ = variables(formula, None, data, subset, caller, {})
    columns = across if up is None else [up, *across]
    factors = [grouping(one.value) for one in columns]
    _check_size([len(factor.levels) for factor in factors])
    return tabulated(factors, [one.name for one in columns])


def _check_size(shape: Sequence[int]) -> None:
    if (size := math.prod(shape)) > _MOST_TILES:
        raise DataError(f"That makes {size:,} tiles. Is a variable an ID or a measurement?")


def draw_mosaic(
    array: Array, heading: str, given: Style, shade: Any = False, splits: Sequence[str] = "vh"
) -> Any:
    counts = array.values.astype(float)
    if not (np.isfinite(counts) & (counts >= 0)).all() or not counts.any():
        raise DataError("A mosaic plot needs counts that are not negative, and not all zero.")
    _check_size(counts.shape)
    if shade is not False and given.get("col") is not None:
        raise ArgumentError("shade chooses the colours, so color has no use.")
    letters = [choose("dir", one, ("v", "h")) for one in splits or [""]]
    sides = np.resize([int(one == "h") for one in letters], counts.ndim)
    style = styled(given, col="gray", frame_plot=False, xaxs="i", yaxs="i", xpd=True, lwd=0.8)
    if shade is False:
        color = by_item.matched(style, array.levels[-1])["col"]
        fills, is_dashed = _fills(color, counts.shape[-1]), counts == 0
    else:
        limits = _limits(shade)
        classes = _residual_classes(counts, limits)
        fills, is_dashed = [_shades(limits)[one] for one in classes.flat], classes <= len(limits)
    ax, (corners, sizes, middles) = canvas.fresh_axes(style), _tiles(counts, sides)
    look = marks.area_style(style | {"col": fills}, counts.size) | marks.clipping(style)
    tiles = ax.bar(corners[0], sizes[1], sizes[0], corners[1], align="edge", **look)
    canvas.pyplot().setp([tiles[one] for one in np.flatnonzero(is_dashed)], linestyle="--")
    ax.invert_yaxis()
    ax.xaxis.tick_top()
    titles = []
    for side, axis in enumerate((ax.xaxis, ax.yaxis)):
        own = np.flatnonzero(sides == side).tolist()
        _name_tiles(axis, [(array.levels[one], middles[one]) for one in own])
        titles.append(" / ".join(filter(None, (array.names[one] for one in own))))
    if shade is not False:
        _draw_key(ax, limits)
    return surround.finish(ax, style, (heading, titles[0], titles[1]))


def _fills(color: Any, count: int) -> list[Any]:
    if isinstance(color, bool):
        color = gray_colors(count) if color else None
    return by_item.each("color", color, count)


def _tiles(
    counts: np.ndarray, sides: np.ndarray
) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
    """Each tile's corner and size, across and down, and for each variable its labels' places.

    Each variable splits the tiles of those before it, by width (side 0) or by height (side 1).
    The gaps are added to a square of area 1, so that they take no area from any tile.
    """
    gaps, inner_gaps, total_gaps = np.zeros(counts.ndim), np.zeros(counts.ndim), [0.0, 0.0]
    for axis in reversed(range(counts.ndim)):
        side, levels = sides[axis], counts.shape[axis]
        gaps[axis] = _GAP / 2.0 ** np.sum(sides[:axis] == side) * min(1, 10 / levels)
        inner_gaps[axis] = total_gaps[side]
        total_gaps[side] = levels * inner_gaps[axis] + (levels - 1) * gaps[axis]
    corners, sizes, middles = np.zeros(2), np.ones(2), []
    for axis, side in enumerate(sides):
        parts = counts.sum(axis=tuple(range(axis + 1, counts.ndim)))
        parts = np.where(parts.any(axis=-1, keepdims=True), parts, 1)  # Avoids 0 / 0.
        corners, sizes = (one[..., None].repeat(parts.shape[-1], -1) for one in (corners, sizes))
        sizes[side] *= parts / parts.sum(axis=-1, keepdims=True)
        steps = sizes[side] + inner_gaps[axis] + gaps[axis]
        corners[side] += steps.cumsum(axis=-1) - steps
        along_edge = tuple(slice(None) if one == side else 0 for one in sides[: axis + 1])
        middles.append((corners[side] + (steps - gaps[axis]) / 2)[along_edge].ravel())
    return corners.reshape(2, -1), sizes.reshape(2, -1), middles


def _name_tiles(axis: Any, labelled: Sequence[tuple[Sequence[str], np.ndarray]]) -> None:
    """As in R, only the first two variables on a side are named, the second nearer the tiles."""
    surround.name_ticks(axis, *(labelled[0] if labelled else ([], [])))
    axis.set_tick_params(which="both", length=0)
    if len(labelled) > 1:
        levels, places = labelled[1]
        names = np.resize(list(map(str, levels)), len(places))
        axis.remove_overlapping_locs = False
        axis.set_ticks(places, names, minor=True, **surround.font(0.7))
        axis.set_tick_params(which="minor", labelrotation=90 * (axis.axis_name == "y"))
        axis.set_tick_params(which="major", pad=15)


def _limits(shade: Any) -> np.ndarray:
    limits = np.unique(vector([2, 4] if shade is True else shade, "shade"))
    if not (0 < len(limits) <= 5 and (np.isfinite(limits) & (limits > 0)).all()):
        raise ArgumentError("shade takes True, or up to five positive limits for the residuals.")
    return limits


def _residual_classes(counts: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """Each cell's class of Pearson residual under independence, from 0 for the most negative."""
    axes, total = range(counts.ndim), counts.sum()
    shares = (counts.sum(axis=tuple(set(axes) - {axis})) / total for axis in axes)
    expected = total * reduce(np.multiply.outer, shares)
    residuals = (counts - expected) / np.sqrt(np.where(expected > 0, expected, 1))
    return np.searchsorted([*-limits[::-1], 0, *limits], residuals)


def _shades(limits: np.ndarray) -> list[tuple[float, float, float]]:
    """From red to white, and from white to blue."""
    tints = np.linspace(0, 1, len(limits) + 1).tolist()
    return [(1.0, one, one) for one in tints] + [(one, one, 1.0) for one in tints[::-1]]


def _draw_key(ax: Any, limits: np.ndarray) -> None:
    cuts = [f"{one:g}" for one in (*-limits[::-1], 0, *limits)]
    texts = [f"< {cuts[0]}", *(f"{low} to {high}" for low, high in pairwise(cuts)), f"> {cuts[-1]}"]
    place = {
        "loc": "center left",
        "bbox_to_anchor": (1, 0.5),
        "frameon": False,
        "fontsize": "small",
    }
    entries = {"fill": _shades(limits)[::-1]}
    key = draw_legend(ax, texts[::-1], entries, title="Pearson\nresidual", **place)
    canvas.pyplot().setp(key.legend_handles[len(limits) + 1 :], linestyle="--")
