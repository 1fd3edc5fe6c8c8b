"""`pairs`: a matrix of scatter plots, unless the object has a method of its own."""

from typing import Any, Unpack, overload

import numpy as np

from rlike.after.means.means_table import MeansList, MeansTable
from rlike.dispatch import generic, method
from rlike.errors import ArgumentError
from rlike.language.evaluation.caller import Caller
from rlike.plots.base import lowess
from rlike.plots.drawing import canvas, marks, surround
from rlike.plots.drawing.coordinates import Variables, on_axis, variables
from rlike.plots.drawing.keywords import SymbolPlot, graphical, styled
from rlike.plots.drawing.returned import Figure

_MOST_COLUMNS = 20  # Each panel is then half an inch wide.


@overload
def pairs(x: MeansTable | MeansList, **options: Any) -> MeansTable: ...
@overload
def pairs(
    x: Any,
    data: Any = None,
    *,
    subset: Any = None,
    labels: Any = None,
    smooth: bool = False,
    lower_panel: bool | None = True,
    upper_panel: bool | None = True,
    **options: Unpack[SymbolPlot],
) -> Figure: ...
@generic  # type: ignore[misc]
@graphical
def pairs(
    x: Any,
    data: Any = None,
    *,
    subset: Any = None,
    labels: Any = None,
    **options: Unpack[SymbolPlot],
) -> Any:
    """Plot each column of a frame, or of a formula, against each other, and return the figure.

    `smooth=True` adds a `lowess` line, and `lower_panel=False` or `upper_panel=False` leaves a
    half empty. For marginal means, compare each with each other instead.

    >>> len(pairs(trees).axes)
    9
    """


@method(pairs, object)
@graphical
def _pairs(
    x: Any,
    data: Any = None,
    subset: Any = None,
    labels: Any = None,
    smooth: bool = False,
    lower_panel: bool | None = True,
    upper_panel: bool | None = True,
    **graphics: Unpack[SymbolPlot],
) -> Any:
    found = variables(x, None, data, subset, Caller(pairs), styled(graphics))
    return draw_matrix(found, labels, smooth, (lower_panel, upper_panel))


def draw_matrix(
    found: Variables, labels: Any = None, smooth: bool = False, halves: Any = (True, True)
) -> Any:
    """`halves` says whether to fill the panels below the diagonal, and those above."""
    columns = [*([found.up] if found.up else []), *found.across]
    size, style = len(columns), found.style
    if not 2 <= size <= _MOST_COLUMNS:
        raise ArgumentError(f"pairs() takes 2 to {_MOST_COLUMNS} columns, not {size}.")
    own = [one.name for one in columns]
    names = own if labels is None else surround.words(labels, "labels", own)
    if len(names) != size:
        raise ArgumentError(f"labels needs an entry for each of the {size} columns.")
    if "ax" in style:
        grid = np.reshape(canvas.panels(size * size, style), (size, size))
    else:  # As in R, it takes a whole page.
        figure = canvas.new_figure((min(2.2 * size, 11),) * 2)
        grid = figure.subplots(size, size, sharex="col", sharey="row")
    whole = {name: style.pop(name) for name in ("main", "sub", "xlab", "ylab") if name in style}
    middle = {"ha": "center", "va": "center"} | surround.font()
    for (row, column), panel in np.ndenumerate(grid):
        x, y = on_axis(panel.xaxis, columns[column].value), on_axis(panel.yaxis, columns[row].value)
        if row == column:
            panel.text(0.5, 0.5, names[row], transform=panel.transAxes, **middle)
        elif halves[row < column]:
            marks.points(panel, x, y, style, scale=0.7)
            if smooth:
                marks.line(panel, *lowess.smooth(x, y), {"col": 2})
    for panel in grid.flat:
        surround.finish(panel, {"cex_axis": 0.8} | style)
    surround.set_page_titles(panel.figure, style | whole)
    return panel.figure
