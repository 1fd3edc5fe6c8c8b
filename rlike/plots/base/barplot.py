"""Bar plots, and plots of tables."""

from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
import pandas as pd

from rlike.arguments.matching import checked
from rlike.dispatch import method
from rlike.errors import ArgumentError, DataError
from rlike.language.evaluation.caller import Caller
from rlike.language.values.groups import Cells, grouping
from rlike.language.values.kinds import read_numbers
from rlike.plots.base.colour_functions import gray
from rlike.plots.base.legend import legend
from rlike.plots.base.plot import plot as plot_generic
from rlike.plots.drawing import by_item, canvas, marks, surround
from rlike.plots.drawing.coordinates import variables
from rlike.plots.drawing.keywords import LinePlot, Style, SymbolPlot, graphical, styled
from rlike.plots.drawing.returned import Invisible
from rlike.results.arrays import Array, Counts, CrossTable, positions
from rlike.results.bare import BareVector
from rlike.results.tables import Table, UnnamedVector
from rlike.stats.describe.inputs import vector
from rlike.stats.htests.observations import is_formula

_MOSAIC_GAP = 0.02  # Of the plot's side, between tiles.


class Midpoints(Invisible, BareVector):
    """Where the bars are, and in `ax` their axes."""


class GroupedMidpoints(Invisible, Table):
    """The same, with a column for each group of bars."""


def _greys(count: int) -> Any:
    """With the defaults of ?gray.colors: from 0.3 to 0.9, evenly after a gamma of 2.2."""
    return gray((np.linspace(0.3**2.2, 0.9**2.2, count) ** (1 / 2.2)).round(9))


@graphical
def barplot(
    height: Any,
    width: Any = 1,
    space: Any = None,
    names_arg: Any = None,
    legend_text: Any = None,
    beside: bool = False,
    horiz: bool = False,
    *,
    data: Any = None,
    subset: Any = None,
    border: Any = True,
    axisnames: bool = True,
    density: Any = None,
    angle: Any = 45,
    cex_names: float | None = None,
    args_legend: Mapping[str, Any] | None = None,
    add: bool = False,
    plot: bool = True,
    **graphics: Unpack[LinePlot],
) -> Any:
    """Draw a bar for each value of a vector, a table, or a formula such as "count ~ group".

    The rows of a two-way table are stacked, or go `beside` each other; `legend_text=True` names
    them. Returns the bars' midpoints, for `text` and `arrows`, with the axes in `ax`.

    >>> barplot(table(mtcars["cyl"]), col="steelblue")
    [1] 0.7 1.9 3.1
    """
    if is_formula(height) and data is None and not by_item.is_single(width):
        data, width = width, 1
    array, titles, given = _heights(height, data, subset, Caller(barplot), dict(graphics))
    is_matrix, heights = array.values.ndim == 2, np.atleast_2d(array.values).astype(float)
    middles, widths = _layout(heights.shape, width, space, beside and is_matrix)
    result: Any = middles[0].view(Midpoints)
    if beside and is_matrix:
        result = GroupedMidpoints(middles, *map(positions, middles.shape, (0, 1)))
    if not plot:
        return result
    paint = True if density is not None else _greys(len(heights)) if is_matrix else "gray"
    style = styled(given, col=paint, border=border, density=density, angle=angle, add=add, bty="n")
    result.ax = ax = canvas.fresh_axes(style)
    bases = 0 if beside else np.nancumsum(heights, axis=0) - np.nan_to_num(heights)
    is_stacked = is_matrix and not beside  # Then the colours start again in each column.
    paints = _fills(style, len(heights)) if is_stacked else {}
    marks.bars(ax, (middles, heights, widths, bases), style | paints, horiz)
    names = _names(array, -1) if names_arg is None else surround.words(names_arg, "names_arg")
    if not add:
        _name_bars(ax, middles, names if axisnames else [], horiz)
    surround.finish(ax, style, (None, *(titles[::-1] if horiz else titles)))
    if cex_names is not None:
        surround.style_ticks(ax.yaxis if horiz else ax.xaxis, {"cex_axis": cex_names})
    if legend_text is not None and legend_text is not False:
        given_texts = _names(array, 0) if legend_text is True else legend_text
        texts = surround.words(given_texts, "legend_text")
        step = 1 if beside != horiz or not is_matrix else -1  # In the order in which the bars lie.
        own = {name: one[::step] for name, one in _fills(style, len(texts)).items()}
        own |= {"fill": own.pop("col"), "border": True, "legend": texts[::step], "ax": ax}
        checked(legend)(**{"x": "topright", **own, **(args_legend or {})})
    return result


def _fills(style: Style, count: int) -> Style:
    names = ("col", "border", "density", "angle")
    return {name: by_item.each(name, style.get(name), count) for name in names}


def _heights(
    height: Any, data: Any, subset: Any, caller: Caller, style: Style
) -> tuple[Array, tuple[Any, Any], Style]:
    """The bars' heights with their names, the titles of the axes, and the bars' style."""
    if not is_formula(height):
        if data is not None or subset is not None:
            raise ArgumentError('data= and subset= need a formula, such as "count ~ group".')
        by_item.refuse_shuffles(height, *style.values())
        is_named = isinstance(height, Mapping) and all(map(by_item.is_single, height.values()))
        array = Array.of(pd.Series(height) if is_named else height, "height")
        if array.values.ndim > 2 or not array.values.size or np.isinf(array.values).any():
            raise DataError("height must be a vector or a two-way table of finite numbers.")
        is_bare = not (is_named or isinstance(height, pd.Series | pd.DataFrame))
        if array.values.ndim == 1 and (is_bare or isinstance(height, UnnamedVector)):
            array = array._replace(levels=[[]])
        return array, (None, None), style
    across, up, style = variables(height, None, data, subset, caller, style)
    if up is None or len(across) > 2:
        raise ArgumentError(
            'barplot() takes a formula such as "y ~ group" or "y ~ rows + columns".'
        )
    factors = [grouping(one.value) for one in across]
    if (cells := Cells.of_all(factors)).totals().max() > 1:
        raise DataError("Some bar has several rows. Summarise them first, with aggregate().")
    heights = np.where(cells.totals(), cells.totals(vector(up.value, up.name)), np.nan)
    levels = [factor.levels for factor in factors]
    array = Array(heights.reshape(list(map(len, levels)), order="F"), levels, [None] * len(levels))
    return array, (across[-1].name, up.name), by_item.of_cells(style, cells)


def _names(array: Array, dimension: int) -> list[str]:
    names = list(array.levels[dimension])
    return [] if names[:1] in (["[1,]"], ["[,1]"]) else names


def _layout(shape: tuple[int, ...], width: Any, space: Any, beside: bool) -> list[np.ndarray]:
    """The midpoint and width of each bar, in one row or, side by side, in one for each series."""
    rows = shape[0] if beside else 1
    gaps = vector(([0, 1] if beside else 0.2) if space is None else space, "space")
    if beside and len(gaps) == 2:
        gaps = np.append(gaps[1], np.full(rows - 1, gaps[0]))
    given = vector(width, "width")
    if not (len(gaps) and len(given) and np.isfinite([*gaps, *given]).all()):
        raise ArgumentError("width and space must be numbers.")
    widths = np.resize(given, rows * shape[1])
    rights = np.cumsum(np.resize(gaps, len(widths)) * given.mean() + widths)
    return [one.reshape(-1, rows).T for one in (rights - widths / 2, widths)]


def _name_bars(ax: Any, middles: np.ndarray, names: list[str], horiz: bool) -> None:
    if len(names) not in (0, middles.size, middles.shape[1]):
        raise ArgumentError(f"names_arg has {len(names)} names, for {middles.shape[1]} bars.")
    places = middles.ravel("F") if len(names) == middles.size else middles.mean(axis=0)
    axis = ax.yaxis if horiz else ax.xaxis
    surround.name_ticks(axis, names, places[: len(names)])
    axis.set_tick_params(length=0)
    ax.spines["left" if horiz else "bottom"].set_visible(False)


@method(plot_generic, Counts)
@graphical
def _plot_counts(x: Counts, type: str = "h", **graphics: Unpack[SymbolPlot]) -> Any:
    """A spike at each level, which is at its own value if all are numbers."""
    array, style = Array.of(x), styled(graphics, lwd=2, type=type)
    if array.values.ndim > 1:
        raise ArgumentError("plot() takes a table of one dimension or two. Tabulate fewer columns.")
    if np.isnan(places := read_numbers(array.levels[0])).any():
        places = np.arange(len(places)) + 1.0
    ax = canvas.fresh_axes(style)
    marks.trace(ax, places, array.values, style)
    surround.name_ticks(ax.xaxis, array.levels[0], places)
    return surround.finish(ax, style, (None, array.names[0], Caller(plot_generic).label("x", x)))


@method(plot_generic, CrossTable)
@graphical
def _plot_mosaic(x: CrossTable, **graphics: Unpack[LinePlot]) -> Any:
    """A column for each row of the table, as wide as its share, and divided by its own shares."""
    array, style = Array.of(x), styled(graphics, col="gray", frame_plot=False, border=True)
    if not ((counts := array.values.astype(float)) >= 0).all() or not counts.any():
        raise DataError("A mosaic plot needs counts that are not negative, and not all zero.")
    totals, ax = counts.sum(axis=1), canvas.fresh_axes(style)
    widths, heights = totals / totals.sum(), counts / np.where(totals, totals, 1)[:, None]
    middles = np.cumsum(widths + _MOSAIC_GAP) - widths / 2
    bottoms = -np.cumsum(heights + _MOSAIC_GAP, axis=1)
    paint: Style = {"col": by_item.each("col", style["col"], counts.shape[1])}
    marks.bars(ax, (middles, heights.T, widths, bottoms.T), style | paint)
    surround.name_ticks(ax.xaxis, array.levels[0], middles)
    surround.name_ticks(ax.yaxis, array.levels[1], (bottoms + heights / 2)[0])
    ax.tick_params(length=0)
    across, up = array.names
    return surround.finish(ax, style, (Caller(plot_generic).label("x", x), across, up))
