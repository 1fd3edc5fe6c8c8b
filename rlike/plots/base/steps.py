"""The steps of an empirical distribution function."""

from typing import Any, Unpack

import numpy as np

from rlike.dispatch import method
from rlike.errors import DataError
from rlike.plots.base.additions import lines
from rlike.plots.base.plot import plot
from rlike.plots.drawing import canvas, marks, surround
from rlike.plots.drawing.keywords import AddedSymbols, Style, SymbolPlot, graphical, styled
from rlike.stats.describe.empirical import EmpiricalCdf

_MOST_POINTS = 1000  # ?plot.stepfun: with this many steps or more, no points are drawn.


@method(plot, EmpiricalCdf)
@graphical
def _plot_steps(
    x: EmpiricalCdf,
    verticals: bool = False,
    do_points: bool | None = None,
    add: bool = False,
    col_01line: Any = "gray70",
    **graphics: Unpack[SymbolPlot],
) -> Any:
    style, knots = styled(graphics, pch=19, add=add), _knots(x)
    ax = canvas.fresh_axes(style)
    if not add:
        # There is room for a typical step on each side.
        has_margin = len(knots) > 1 and "x" not in style.get("log", "")
        margin = np.median(np.diff(knots)) if has_margin else 0
        ax.update_datalim([(knots[0] - margin, 0), (knots[-1] + margin, 1)])
        ax.autoscale_view()
    for height in (0, 1):
        ax.axhline(height, zorder=0.5, **marks.line_style({"col": col_01line, "lty": "dashed"}))
    surround.finish(ax, style, (x.call, "x", "Fn(x)"))
    return _draw(ax, x, style, verticals, do_points)


@method(lines, EmpiricalCdf)
@graphical
def _add_steps(
    x: EmpiricalCdf,
    verticals: bool = False,
    do_points: bool | None = None,
    **graphics: Unpack[AddedSymbols],
) -> Any:
    style = styled(graphics, pch=19)
    return _draw(canvas.current_axes(style, "lines()"), x, style, verticals, do_points)


def _knots(function: EmpiricalCdf) -> np.ndarray:
    values = function.x.to_numpy()
    if not len(knots := values[np.isfinite(values)]):
        raise DataError("x has no finite values to plot.")
    return knots


def _draw(
    ax: Any, function: EmpiricalCdf, style: Style, verticals: bool, do_points: bool | None
) -> Any:
    """The first and last steps run to the edges of the plot."""
    canvas.hold_limits(ax)
    knots, (low, high) = _knots(function), sorted(ax.get_xlim())
    edges = np.concatenate([[min(low, knots[0])], knots, [max(high, knots[-1])]])
    heights = np.asarray(function(np.concatenate([[-np.inf], knots, knots[-1:]])))
    if verticals:
        marks.line(ax, edges, heights, style, drawstyle="steps-post")
    else:
        ends = np.column_stack([edges[:-1], heights[:-1], edges[1:], heights[:-1]])
        marks.segments(ax, ends.reshape(-1, 2, 2), style)
    if len(knots) < _MOST_POINTS if do_points is None else do_points:
        marks.points(ax, knots, heights[1:-1], style, scale=0.7)
    return ax
