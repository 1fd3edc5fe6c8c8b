"""The plots of a fit with random effects: its residuals, and the effects themselves."""

from typing import Any, Unpack

import numpy as np
import scipy

from rlike.dispatch import method
from rlike.errors import check_level
from rlike.fits.extract import residuals
from rlike.fits.grouped import GroupedFit
from rlike.formulas.caller import Caller
from rlike.plots import by_item, canvas, marks, surround
from rlike.plots.fitted_rows import reader_of
from rlike.plots.keywords import SymbolPlot, graphical, styled
from rlike.plots.plot import plot
from rlike.results.random_effects import RandomEffects

_ZERO_LINE = {"color": "0.6", "linestyle": ":", "linewidth": 1}
_MOST_NAMES = 20  # That a panel has room for.


@method(plot, GroupedFit)
@graphical
def _plot_residuals(x: GroupedFit, **graphics: Unpack[SymbolPlot]) -> Any:
    frame = x.source.in_memory("plot()").frame
    rows = frame.selected if frame.pads else frame.rows
    style = by_item.on_rows(styled(graphics), frame.index, rows, reader_of(x, Caller(plot)))
    ax = canvas.fresh_axes(style)
    marks.points(ax, x.fitted_values, residuals(x, "pearson"), style)
    ax.axhline(0, **_ZERO_LINE)
    return surround.finish(ax, style, ("", "Fitted values", "Pearson residuals"))


@method(plot, RandomEffects)
@graphical
def _plot_effects(x: RandomEffects, level: float = 0.95, **graphics: Unpack[SymbolPlot]) -> Any:
    """A panel for each effect, with the groups sorted by their first effect."""
    check_level("level", level)
    style, drawn = styled(graphics, pch=19), []
    panels = iter(canvas.panels(sum(table.shape[1] for table in x.values()), style))
    for name, table in x.items():
        modes, heights = table.to_numpy(), np.arange(len(table))
        order = np.argsort(modes[:, 0], kind="stable")
        for place, effect in enumerate(table.columns):
            ax, values = next(panels), modes[order, place]
            if x.postVar:
                margins = scipy.special.ndtri((1 + level) / 2) * x.errors(name)[order, place]
                ax.hlines(heights, values - margins, values + margins, **marks.line_style(style))
            marks.points(ax, values, heights, style, scale=0.7)
            ax.axvline(0, **_ZERO_LINE)
            step = -(-len(table) // _MOST_NAMES)
            surround.name_ticks(ax.yaxis, table.index[order][::step], heights[::step])
            drawn.append((ax, ("", effect, name)))
    return surround.finish_panels(drawn, style)
