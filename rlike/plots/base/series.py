"""Several series in one plot: the columns of a matrix, or the means at each level of a factor."""

from collections.abc import Callable, Sequence
from typing import Any, Unpack

import numpy as np

from rlike.errors import ArgumentError, DataError, call_given, choose
from rlike.language.evaluation.caller import Caller
from rlike.language.values.convert import to_value
from rlike.language.values.groups import Cells, grouping
from rlike.language.values.kinds import Value, read_numbers
from rlike.plots.base.legend import draw_legend
from rlike.plots.drawing import by_item, canvas, marks, surround
from rlike.plots.drawing.coordinates import columns_of, on_axis
from rlike.plots.drawing.keywords import AddedSymbols, Style, SymbolPlot, graphical, styled
from rlike.plots.drawing.returned import Axes
from rlike.stats.describe.inputs import check_same_length, vector

# The defaults of ?matplot.
_LOOKS: Style = {"lty": [1, 2, 3, 4, 5], "col": [1, 2, 3, 4, 5, 6]}
_LOOKS |= {"pch": [*"1234567890abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"]}
# Each series is drawn separately. More suggest a matrix that should be transposed.
_MOST_SERIES = 5000
_MOST_TRACES = 100  # Each has a line of the legend. More suggest a measurement, not a factor.


def _series(x: Any, y: Any, caller: Caller) -> list[tuple[Value, Value]]:
    """Each column of x with its column of y. A single column pairs with all of the other's."""
    by_item.refuse_shuffles(x, y)
    first = [one.value for one in columns_of(x, "x", caller)]
    up = first if y is None else [one.value for one in columns_of(y, "y", caller)]
    if not 0 < len(up) <= _MOST_SERIES:
        raise DataError(f"There must be 1 to {_MOST_SERIES:,} columns to plot, not {len(up):,}.")
    across = [np.arange(len(up[0])) + 1.0] if y is None else first
    picks = by_item.recycled(np.arange(len(across)), np.arange(len(up)))
    pairs = [(across[left], up[right]) for left, right in zip(*picks, strict=True)]
    for left, right in pairs:
        check_same_length({"x": len(left), "y": len(right)})
    return pairs


def _column_names(x: Any, y: Any) -> Any:
    return getattr(x if y is None else y, "columns", None)


def _draw(ax: Any, series: Sequence[tuple[Value, Value]], style: Style) -> None:
    for (x, y), look in zip(series, by_item.styles(style, len(series)), strict=True):
        marks.trace(ax, on_axis(ax.xaxis, x), on_axis(ax.yaxis, y), look)


@graphical
def matplot(
    x: Any,
    y: Any = None,
    type: str | Sequence[str] = "p",
    *,
    add: bool = False,
    **graphics: Unpack[SymbolPlot],
) -> Axes:
    """Plot each column of `y` against `x`, in the next `col`, `lty` and `pch`. Returns the axes.

    >>> len(matplot(trees["Girth"], trees[["Height", "Volume"]], type="l").lines)
    2
    """
    series = _series(x, y, caller := Caller(matplot))
    style = by_item.matched(styled(graphics, **_LOOKS, type=type, add=add), _column_names(x, y))
    _draw(ax := canvas.fresh_axes(style), series, style)
    x_name = caller.label("x", x)
    titles = (None, None, x_name) if y is None else (None, x_name, caller.label("y", y))
    return surround.finish(ax, style, titles)


@graphical
def matlines(
    x: Any, y: Any = None, type: str | Sequence[str] = "l", **graphics: Unpack[AddedSymbols]
) -> Axes:
    """Add a line for each column of `y`, such as a prediction and its bounds. Returns the axes.

    >>> grid = data_frame(speed=range(4, 26))
    >>> bands = predict(lm("dist ~ speed", data=cars), grid, interval="confidence")
    >>> len(matlines(grid["speed"], bands, lty=[1, 2, 2], col=1, ax=plot(cars)).lines)
    3
    """
    series = _series(x, y, Caller(matlines))
    style = by_item.matched(styled(graphics, **_LOOKS, type=type), _column_names(x, y))
    _draw(ax := canvas.current_axes(style, "matlines()"), series, style)
    return ax


@graphical
def interaction_plot(
    x_factor: Any,
    trace_factor: Any,
    response: Any,
    fun: Callable[..., Any] | None = None,
    type: str = "l",
    legend: bool = True,
    trace_label: str | None = None,
    fixed: bool = False,
    *,
    leg_bty: str = "n",
    **graphics: Unpack[SymbolPlot],
) -> Axes:
    """Draw the mean response, or its `fun`, across a factor, in a line for each level of another.

    The legend is in the order of the lines' right ends, unless it is `fixed`. Incomplete rows
    are left out. Returns the axes.

    >>> ax = interaction_plot(warpbreaks["tension"], warpbreaks["wool"], warpbreaks["breaks"])
    >>> ax.lines[0].get_ydata().round(2).tolist()
    [44.56, 24.0, 24.56]
    """
    caller = Caller(interaction_plot)
    given = {"x_factor": x_factor, "trace_factor": trace_factor, "response": response}
    by_item.refuse_shuffles(*given.values())
    across, traces = (grouping(to_value(given[name], name)) for name in list(given)[:2])
    values = vector(response, "response")
    check_same_length(dict(zip(given, (len(across), len(traces), len(values)), strict=True)))
    if not 0 < (count := len(traces.levels)) <= _MOST_TRACES:
        raise DataError(f"trace_factor must have 1 to {_MOST_TRACES} levels, not {count:,}.")
    heights = _by_cell(Cells.of_all([across, traces]), values, fun or np.mean).reshape(count, -1)
    places = read_numbers(across.levels)  # An ordered factor of numbers keeps their spacing.
    if across.kind != "ordered" or np.isnan(places).any():
        places = np.arange(len(places)) + 1.0
    style = styled(graphics, **_LOOKS | {"col": True, "lty": [*range(count, 0, -1)]}, type=type)
    style = by_item.matched(style, traces.levels)
    _draw(ax := canvas.fresh_axes(style), [(places, one) for one in heights], style)
    surround.name_ticks(ax.xaxis, across.levels, places)
    x_name, trace_name, y_name = (caller.label(name, one) for name, one in given.items())
    if legend:
        order = np.arange(count) if fixed else np.argsort(-heights[:, -1], kind="stable")
        shown = {"l": ("lty", "lwd"), "p": ("pch", "bg")}.get(type, ("lty", "lwd", "pch", "bg"))
        looks = by_item.styles(style, count)
        entries = by_item.by_argument([looks[one] for one in order], (*shown, "col"))
        place: Style = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
        place["frameon"] = choose("leg_bty", leg_bty, "on") == "o"
        heading = trace_name if trace_label is None else trace_label
        draw_legend(ax, [traces.levels[one] for one in order], entries, title=heading, **place)
    summary = "mean" if fun is None else getattr(fun, "__name__", "").strip("<>")
    return surround.finish(ax, style, (None, x_name, f"{summary} of  {y_name}"))


def _by_cell(cells: Cells, values: np.ndarray, summary: Callable[..., Any]) -> np.ndarray:
    found = np.full(cells.size, np.nan)
    for place, piece in cells._replace(codes=cells.codes * ~np.isnan(values)).split(values).items():
        if len(one := vector(call_given("fun", summary, piece), "The value of fun")) != 1:
            raise ArgumentError("fun must give one number for each cell.")
        found[place] = one[0]
    return found
