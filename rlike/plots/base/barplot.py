"""Bar plots, and plots of tables."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd

from rlike.arguments.matching import checked
from rlike.dispatch import method
from rlike.errors import ArgumentError, DataError, listing
from rlike.language.evaluation.caller import Caller
from rlike.language.values.groups import Cells, grouping
from rlike.language.values.kinds import read_numbers
from rlike.language.values.row_labels import matched_to
from rlike.plots.base.colour_functions import gray_colors
from rlike.plots.base.legend import legend
from rlike.plots.base.mosaic import draw_mosaic
from rlike.plots.base.plot import plot as plot_generic
from rlike.plots.drawing import by_item, canvas, marks, surround
from rlike.plots.drawing.coordinates import variables
from rlike.plots.drawing.keywords import LinePlot, Style, SymbolPlot, graphical, stated, styled
from rlike.plots.drawing.returned import Invisible
from rlike.results.arrays import Array, Counts, CrossTable, counts_of, positions, refuse_totals
from rlike.results.bare import BareVector
from rlike.results.tables import Table, UnnamedVector
from rlike.stats.describe.inputs import vector
from rlike.stats.htests.observations import is_formula


class Midpoints(Invisible, BareVector):
    """Where the bars are, and in `ax` their axes."""


class GroupedMidpoints(Invisible, Table):
    """The midpoints of the bars, with a column for each group of bars."""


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
) -> Midpoints | GroupedMidpoints:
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
    series, groups = _labels(height, array)
    width = matched_to(width, series if beside else groups, "width")
    middles, widths = _bar_places(heights.shape, width, space, beside and is_matrix)
    result: Any = middles[0].view(Midpoints)
    if beside and is_matrix:
        result = GroupedMidpoints(middles, *map(positions, middles.shape, (0, 1)))
    if not plot:
        return result
    paint = True if density is not None else gray_colors(len(heights)) if is_matrix else "gray"
    style = styled(given, col=paint, border=border, density=density, angle=angle, add=add, bty="n")
    style = by_item.matched(style, series)
    result.ax = ax = canvas.fresh_axes(style)
    bases = 0 if beside else np.nancumsum(heights, axis=0) - np.nan_to_num(heights)
    is_stacked = is_matrix and not beside  # Then the colours start again in each column.
    paints = _fills(style, len(heights)) if is_stacked else {}
    marks.bars(ax, (middles, heights, widths, bases), style | paints, horiz)
    names = (
        _names(array, -1) if names_arg is None else surround.words(names_arg, "names_arg", groups)
    )
    if not add:
        _name_bars(ax, middles, names if axisnames else [], horiz)
    surround.finish(ax, style, (None, *(titles[::-1] if horiz else titles)))
    if cex_names is not None:
        surround.style_ticks(ax.yaxis if horiz else ax.xaxis, {"cex_axis": cex_names})
    if legend_text is not None and legend_text is not False:
        given_texts = _names(array, 0) if legend_text is True else legend_text
        texts = surround.words(given_texts, "legend_text", series)
        # The legend lists the series in the order in which the bars show them.
        step = 1 if beside != horiz or not is_matrix else -1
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
        is_named = isinstance(height, Mapping) and all(map(by_item.is_single, height.values()))
        array = Array.of(pd.Series(height) if is_named else height, "height")
        if array.values.ndim > 2 or not array.values.size or np.isinf(array.values).any():
            raise DataError("height must be a vector or a two-way table of finite numbers.")
        if array.values.ndim == 2:  # Totals would be stacked on what they sum.
            refuse_totals(height, array, "height", (0, 1))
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


def _labels(height: Any, array: Array) -> tuple[Any, Any]:
    """The labels to which a Series of colours is matched, and those for a Series of names."""
    if isinstance(height, pd.Series | pd.DataFrame) and height.ndim == array.values.ndim:
        return height.axes[0], height.axes[-1]
    first, last = (pd.Index(names) if (names := _names(array, one)) else None for one in (0, -1))
    return first, last


def _names(array: Array, dimension: int) -> list[str]:
    names = list(array.levels[dimension])
    return [] if names[:1] in (["[1,]"], ["[,1]"]) else names


def _bar_places(shape: tuple[int, ...], width: Any, space: Any, beside: bool) -> list[np.ndarray]:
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


@method(plot_generic, Counts, CrossTable)
@graphical
def _plot_table(
    x: Counts | CrossTable,
    type: str | None = None,
    color: Any = None,
    shade: bool | Sequence[float] = False,
    **graphics: Unpack[SymbolPlot],
) -> Any:
    """A mosaic or, for one variable, a spike at each level: at its value, if all are numbers."""
    array, name = Array.of(x), Caller(plot_generic).label("x", x)
    if array.values.ndim > 1:
        if unused := stated(graphics, {"type": type}).keys() & {"type", "pch", "cex", "bg"}:
            raise ArgumentError(f"A mosaic plot has no use for {listing(unused)}.")
        return draw_mosaic(
            counts_of(x), name, stated(graphics, {"col": color, "border": True}), shade
        )
    if color is not None or shade is not False:
        raise ArgumentError("color and shade are for a table of two variables or more.")
    style = styled(graphics, lwd=2, type=type or "h")
    if np.isnan(places := read_numbers(array.levels[0])).any():
        places = np.arange(len(places)) + 1.0
    ax = canvas.fresh_axes(style)
    marks.trace(ax, places, array.values, style)
    surround.name_ticks(ax.xaxis, array.levels[0], places)
    return surround.finish(ax, style, (None, array.names[0], name))
