"""Q-Q plots, against the normal distribution or another sample."""

from typing import Any, Literal, Unpack, overload

import numpy as np
import pandas as pd
import scipy

from rlike.errors import DataError
from rlike.language.evaluation.caller import Caller
from rlike.language.values.row_labels import row_index
from rlike.numerics.quantiles import quantiles
from rlike.plots.drawing import by_item, canvas, marks, surround
from rlike.plots.drawing.keywords import AddedLines, Style, SymbolPlot, graphical, styled
from rlike.plots.drawing.returned import Axes, Coordinates, Line2D
from rlike.results.bare import on_rows_of, unlabelled
from rlike.stats.describe.inputs import vector
from rlike.stats.htests.observations import finite


def sample(x: Any, name: str) -> tuple[np.ndarray, np.ndarray]:
    """The values that are not missing, and their positions."""
    values = finite(vector(x, name), name)
    if not len(rows := np.flatnonzero(~np.isnan(values))):
        raise DataError(f"{name} has no values to plot.")
    return values[rows], rows


def style_of_sample(style: Style, x: Any, rows: np.ndarray) -> Style:
    index = row_index(x)
    every = pd.RangeIndex(len(vector(x, "x"))) if index is None else index
    return by_item.on_rows(style, every, rows, has_labels=index is not None)


def plotting_positions(size: int) -> np.ndarray:
    """The probability that goes with each rank, as in ?ppoints."""
    offset = 3 / 8 if size <= 10 else 1 / 2
    return (np.arange(1, size + 1) - offset) / (size + 1 - 2 * offset)


def by_rank(values: np.ndarray, ascending: np.ndarray) -> np.ndarray:
    """For each value, the entry of `ascending` at its rank."""
    found = np.empty(len(values))
    found[values.argsort(kind="stable")] = ascending
    return found


def normal_scores(values: np.ndarray) -> np.ndarray:
    return by_rank(values, scipy.special.ndtri(plotting_positions(len(values))))


def through_quartiles(values: np.ndarray, quantile: Any = None) -> tuple[float, float]:
    """The intercept and slope of the line through a sample's and a distribution's quartiles."""
    low, high = quantiles(values, [0.25, 0.75])
    left, right = (quantile or scipy.special.ndtri)(np.array([0.25, 0.75]))
    slope = (high - low) / (right - left)
    return low - slope * left, slope


@overload
def qqnorm(y: Any, *, plot_it: Literal[False]) -> Coordinates: ...
@overload
def qqnorm(y: Any, *, plot_it: Literal[True] = True, **graphics: Unpack[SymbolPlot]) -> Axes: ...
@graphical
def qqnorm(y: Any, *, plot_it: bool = True, **graphics: Unpack[SymbolPlot]) -> Any:
    """Plot values against the quantiles of the normal distribution, and return the axes.

    `plot_it=False` returns the coordinates, `x` and `y`.

    >>> qqnorm(cars["dist"]).get_title()
    'Normal Q-Q Plot'
    """
    values, rows = sample(given := vector(y, "y"), "y")
    if not plot_it:
        scores = np.full(len(given), np.nan)
        scores[rows] = normal_scores(values)
        return Coordinates(x=on_rows_of(y, scores), y=on_rows_of(y, given.copy()))
    style = style_of_sample(styled(graphics), y, rows)
    ax = canvas.fresh_axes(style)
    marks.points(ax, normal_scores(values), values, style)
    titles = ("Normal Q-Q Plot", "Theoretical Quantiles", "Sample Quantiles")
    return surround.finish(ax, style, titles)


@graphical
def qqline(y: Any, **graphics: Unpack[AddedLines]) -> Line2D:
    """Add the line through the quartiles to a Q-Q plot, and return it.

    >>> line = qqline(cars["dist"], col="red", ax=qqnorm(cars["dist"]))
    """
    style, line = styled(graphics), through_quartiles(sample(y, "y")[0])
    return marks.straight_line(canvas.current_axes(style, "qqline()"), *line, style)


def _thinned(ordered: np.ndarray, count: int) -> np.ndarray:
    """`count` evenly spaced quantiles of sorted values."""
    if len(ordered) == count:
        return ordered
    return np.interp(np.linspace(0, 1, count), np.linspace(0, 1, len(ordered)), ordered)


@graphical
def qqplot(x: Any, y: Any, plot_it: bool = True, **graphics: Unpack[SymbolPlot]) -> Coordinates:
    """Plot the quantiles of two samples, as many as the smaller has values. Returns `x` and `y`.

    >>> qqplot(range(1, 8), [3, 1, 9]).x
    [1] 1 4 7
    """
    caller, ordered = Caller(qqplot), (np.sort(sample(x, "x")[0]), np.sort(sample(y, "y")[0]))
    count = min(map(len, ordered))
    across, up = (_thinned(one, count) for one in ordered)
    result = Coordinates(x=unlabelled(across), y=unlabelled(up))
    if not plot_it:
        return result
    ax = canvas.fresh_axes(style := styled(graphics))
    marks.points(ax, across, up, style)
    return result.on(surround.finish(ax, style, (None, caller.label("x", x), caller.label("y", y))))
