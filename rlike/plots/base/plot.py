"""`plot`, which draws what suits the object that it is given."""

from collections.abc import Sequence
from typing import Any, Unpack, overload

import numpy as np

from rlike.dispatch import generic, method
from rlike.language.evaluation.caller import Caller
from rlike.language.values.convert import as_factor
from rlike.language.values.groups import Cells
from rlike.language.values.kinds import Value, is_text
from rlike.plots.base.boxes import Boxes
from rlike.plots.base.pairs import draw_matrix
from rlike.plots.drawing import by_item, canvas, marks, surround
from rlike.plots.drawing.coordinates import name_levels, on_axis, variables
from rlike.plots.drawing.keywords import LinePlot, Style, SymbolPlot, graphical, styled
from rlike.plots.drawing.returned import AxesOrFigure
from rlike.results.intervals import TukeyIntervals
from rlike.stats.describe.inputs import vector


# The second form tells type checkers that methods have arguments of their own.
@overload
def plot(
    x: Any,
    y: Any = None,
    *,
    data: Any = None,
    subset: Any = None,
    type: str | None = None,
    which: int | Sequence[int] | None = None,
    id_n: int = 3,
    labels_id: Any = None,
    **options: Unpack[SymbolPlot],
) -> AxesOrFigure: ...
@overload
def plot(x: Any, y: Any = None, **options: Any) -> AxesOrFigure: ...
@generic  # type: ignore[misc]
@graphical
def plot(
    x: Any,
    y: Any = None,
    *,
    data: Any = None,
    subset: Any = None,
    type: str | None = None,
    which: int | Sequence[int] | None = None,
    id_n: int = 3,
    labels_id: Any = None,
    **options: Unpack[SymbolPlot],
) -> Any:
    """Plot a formula, `y` against `x`, a frame, a fit's diagnostics, or another result.

    A factor on the x axis gives box plots. `type` is "p" (points), "l" (lines), "b" or "o" (both),
    "h" (spikes), "s" (steps) or "n" (nothing). `col`, `pch`, `bg` and `cex` may name a column.
    For a fit, `which` picks among six panels, and the `id_n` most extreme rows get their labels
    or `labels_id`. One panel returns its axes; fits, intervals and several panels their figure.

    >>> [panel.get_title() for panel in plot(lm("dist ~ speed", data=cars), which=[1, 4]).axes]
    ['Residuals vs Fitted', "Cook's distance"]
    """


@method(plot, object)
@graphical
def _plot(
    x: Any,
    y: Any = None,
    data: Any = None,
    subset: Any = None,
    type: str | None = None,
    border: Any = True,
    **graphics: Unpack[SymbolPlot],
) -> Any:
    canvas.pyplot()
    found = variables(x, y, data, subset, Caller(plot), styled(graphics, type=type, border=border))
    style, first = found.style, found.across[0]
    if found.up is None and len(found.across) > 2:
        return draw_matrix(found)
    if found.up is None and len(found.across) == 1 and is_text(first.value):
        ax = canvas.fresh_axes(style)
        _draw_counts(ax, first.value, style)
        return surround.finish(ax, style, ("", first.name, "Count"))
    pairs, drawn = found.pairs(), []
    for (across, up), ax in zip(pairs, canvas.panels(len(pairs), style), strict=True):
        if is_text(across.value) and not is_text(up.value):
            Boxes.by_levels(vector(up.value, up.name), [across.value], style).draw(ax)
        else:
            marks.trace(ax, on_axis(ax.xaxis, across.value), on_axis(ax.yaxis, up.value), style)
            name_levels(ax.xaxis, across.value)
            name_levels(ax.yaxis, up.value)
        drawn.append((ax, ("", across.name, up.name)))
    return surround.finish_each(drawn, style)


def _draw_counts(ax: Any, value: Value, style: Style) -> None:
    factor = as_factor(value)
    places = np.arange(len(factor.levels))
    style = by_item.of_cells(style, Cells.of_all([factor]))
    marks.bars(ax, (places, factor.counts(), 0.8, 0), {"col": "gray"} | style)
    surround.name_ticks(ax.xaxis, factor.levels, places)


@method(plot, TukeyIntervals)
@graphical
def _plot_intervals(x: TukeyIntervals, **graphics: Unpack[LinePlot]) -> Any:
    style, drawn = styled(graphics), []
    for (term, table), ax in zip(x.items(), canvas.panels(len(x), style), strict=True):
        heights = np.arange(len(table), 0, -1)
        for height, bounds in zip(heights, table[["lwr", "diff", "upr"]].to_numpy(), strict=True):
            marks.line(ax, bounds, [height] * 3, style, marker="|", markersize=8)
        ax.axvline(0, **marks.line_style({"lty": "dashed", "lwd": 0.6}))
        surround.name_ticks(ax.yaxis, table.index, heights, margin=0.5)
        ax.grid(axis="y", color="0.85", linewidth=0.5)
        title = f"{100 * x.conf_level:g}% family-wise confidence level"
        drawn.append((ax, (title, f"Differences in mean levels of {term}", "")))
    return surround.finish_panels(drawn, style)
