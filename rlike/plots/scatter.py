"""Scatter plots, box plots, scatter-plot matrices and straight lines."""

from typing import Any

import numpy as np

from rlike.data.convert import as_factor
from rlike.data.user_table import UserTable
from rlike.data.values import SECONDS_PER_DAY, Factor, Time, Value, is_text, numbers
from rlike.describe.inputs import check_same_length, vector
from rlike.dispatch import require
from rlike.errors import ArgumentError, choose, warn
from rlike.fits.capabilities import Estimates
from rlike.fits.fit import Fit
from rlike.formulas.caller import Caller
from rlike.formulas.terms import as_formula
from rlike.htests.observations import grouped, is_formula
from rlike.plots import canvas, marks
from rlike.plots.canvas import PLAIN_TEXT, Limits
from rlike.rows.in_memory import formula_frame


def coordinates(value: Value) -> Any:
    """Where values go on an axis. A factor goes by its codes, from 1."""
    if isinstance(value, Time) and value.kind != "duration":
        return value.to_pandas()
    if isinstance(value, Factor) and is_text(value):
        return value.in_order().lookup(np.arange(len(value.levels)) + 1.0, np.nan)
    if (values := numbers(value)).ndim > 1:
        raise ArgumentError("A term of several columns cannot go on one axis. Try plot_bands().")
    return values


def draw_pair(
    ax: Any, x: Value, y: Value, kind: str, col: Any, pch: Any, lty: Any, cex: float, rows: Any
) -> None:
    """y against x: as boxes if x is a factor, and otherwise as points or lines."""
    check_same_length({"x": len(x), "y": len(y)})
    if is_text(y):
        levels = as_factor(y).levels
        ax.set_yticks(np.arange(len(levels)) + 1, levels, **PLAIN_TEXT)
    if is_text(x) and not is_text(y):
        return _draw_boxes(ax, grouped(numbers(y).ravel(), x), col)
    kind = choose("type", kind, ("p", "l", "b", "o", "n"))
    if kind in "pbon":
        marks.points(
            ax, coordinates(x), coordinates(y), 0 if kind == "n" else col, pch, cex=cex, rows=rows
        )
    if kind in "lbo":
        ax.plot(
            coordinates(x), coordinates(y), **marks.line_style(None if np.ndim(col) else col, lty)
        )
    return None


def _draw_boxes(ax: Any, groups: dict[str, np.ndarray], col: Any) -> None:
    style = {"color": canvas.ink(), "linewidth": 1}
    drawn = ax.bxp(
        [_box(np.sort(values)) for values in groups.values()],
        widths=0.7,
        patch_artist=True,
        medianprops=style | {"linewidth": 2.5},
        whiskerprops=style | {"linestyle": "--"},
    )
    fills = np.resize(
        marks.colours_of("lightgray" if col is None else col, len(groups)), (len(groups), 4)
    )
    for box, fill in zip(drawn["boxes"], fills, strict=True):
        box.set_facecolor(fill)
    ax.set_xticks(np.arange(len(groups)) + 1, list(groups), **PLAIN_TEXT)


def _box(ordered: np.ndarray) -> dict[str, Any]:
    """R's box runs between Tukey's hinges, the medians of the two halves."""
    half = (len(ordered) + 1) // 2
    low, high = np.median(ordered[:half]), np.median(ordered[-half:])
    inside = (ordered >= low - 1.5 * (high - low)) & (ordered <= high + 1.5 * (high - low))
    whiskers = {"whislo": ordered[inside][0], "whishi": ordered[inside][-1]}
    return {"q1": low, "med": np.median(ordered), "q3": high, "fliers": ordered[~inside]} | whiskers


def abline(
    a: Fit | float | None = None,
    b: float | None = None,
    h: Any = None,
    v: Any = None,
    *,
    col: Any = None,
    lty: int | str | None = None,
    lwd: float = 1,
    ax: Any = None,
) -> list[Any]:
    """Add straight lines to a plot, and return them.

    `a` is a fit, or an intercept with the slope `b`. `h` and `v` are heights and positions.

    >>> ax = plot("dist ~ speed", data=cars)
    >>> len(abline(lm("dist ~ speed", data=cars), h=[40, 80], col="red"))
    3
    """
    is_half_a_line = b is None and isinstance(a, int | float)
    if is_half_a_line or (a is None and (b is not None or (h is None and v is None))):
        raise ArgumentError("abline() takes a fit, both a and b, or h= or v=.")
    ax, style = canvas.current_axes(ax, "abline"), marks.line_style(col, lty, lwd)
    canvas.hold_limits(ax)
    lines = [] if a is None else [marks.straight_line(ax, *_intercept_and_slope(a, b), style)]
    lines += [ax.axhline(height, **style) for height in ([] if h is None else np.ravel(h))]
    return lines + [ax.axvline(place, **style) for place in ([] if v is None else np.ravel(v))]


def _intercept_and_slope(a: Any, b: float | None) -> tuple[float, float]:
    if b is not None:
        return float(a), float(b)
    if not isinstance(a, Fit):
        return tuple(vector(a, "a")[:2])
    fit = require(a, Estimates, "abline")
    if fit.design.width > 1 + fit.design.intercept:
        warn("abline() ignores all slopes but the first. plot_bands() draws the whole fit.")
    intercept, slope = np.pad(fit.estimates, (int(not fit.design.intercept), 2))[:2]
    predictor = fit.design.prototypes[fit.terms.terms[0][0]] if fit.terms.terms else None
    # matplotlib counts days, as the model does for dates; for timestamps the model counts seconds.
    in_seconds = isinstance(predictor, Time) and predictor.kind == "timestamp"
    return intercept, slope * (SECONDS_PER_DAY if in_seconds else 1)


def pairs(
    x: Any,
    data: Any = None,
    *,
    main: str | None = None,
    col: Any = None,
    pch: Any = None,
    cex: float = 1,
    xlim: Limits = None,
    ylim: Limits = None,
    ax: Any = None,
) -> Any:
    """Plot each column of a frame, or of a formula, against each other. Return the figure.

    >>> len(pairs(trees).axes)
    9
    """
    if is_formula(x):
        frame = formula_frame(as_formula(x), data, None, Caller(pairs).scope)
        columns = {label.strip("`"): frame.variables[label] for label in frame.terms.in_use}
    else:
        table = UserTable(x, "x")
        columns = {name: table[name] for name in table.names}
    size = len(columns)
    if not 2 <= size <= 20:
        raise ArgumentError(f"pairs() takes 2 to 20 columns, not {size}.")
    if ax is None:
        figure = canvas.new_figure((min(2.2 * size, 11),) * 2)
        ax = figure.subplots(size, size, sharex="col", sharey="row")
    grid = np.reshape(canvas.panels(size * size, ax), (size, size))
    names, values = list(columns), list(map(coordinates, columns.values()))
    for (row, column), panel in np.ndenumerate(grid):
        if row == column:
            panel.text(
                0.5,
                0.5,
                names[row],
                ha="center",
                va="center",
                transform=panel.transAxes,
                **PLAIN_TEXT,
            )
        else:
            marks.points(panel, values[column], values[row], col, pch, cex=0.7 * cex)
        canvas.annotate(panel, (None, None, None), (xlim, ylim)).tick_params(labelsize=8)
    if main is not None:
        panel.figure.suptitle(main, **PLAIN_TEXT)
    return panel.figure
