"""`plot`, which draws what suits the object that it is given."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlike.data.convert import as_factor, to_value
from rlike.data.user_table import UserTable, is_table
from rlike.data.values import Value, is_text
from rlike.describe.inputs import in_order_of
from rlike.errors import ArgumentError
from rlike.fits.fit import Fit
from rlike.formulas.caller import Caller
from rlike.formulas.terms import as_formula
from rlike.htests.observations import is_formula
from rlike.plots import canvas, marks
from rlike.plots.canvas import PLAIN_TEXT, Limits, Titles
from rlike.plots.diagnostics import Diagnostics
from rlike.plots.scatter import draw_pair, pairs
from rlike.results.intervals import TukeyIntervals
from rlike.rows.in_memory import formula_frame


def plot(
    x: Any,
    y: Any = None,
    *,
    data: Any = None,
    subset: Any = None,
    which: int | Sequence[int] = (1, 2, 3, 5),
    id_n: int = 3,
    type: str = "p",
    main: str | None = None,
    xlab: str | None = None,
    ylab: str | None = None,
    col: Any = None,
    pch: Any = None,
    lty: int | str | None = None,
    cex: float = 1,
    xlim: Limits = None,
    ylim: Limits = None,
    ax: Any = None,
) -> Any:
    """Plot a fit's diagnostics, a formula, `y` against `x`, a frame, or Tukey's intervals.

    For a fit, `which` picks among six panels, and the `id_n` most extreme rows are labelled.
    A factor on the x axis gives box plots. `type` is "p" (points), "l" (lines) or "b" (both).
    A single scatter or box plot returns its axes; everything else returns its figure.

    >>> [panel.get_title() for panel in plot(lm("dist ~ speed", data=cars), which=[1, 4]).axes]
    ['Residuals vs Fitted', "Cook's distance"]
    """
    canvas.pyplot()
    whole_figure = isinstance(x, Fit | TukeyIntervals)
    if isinstance(x, Fit):
        drawn = Diagnostics(x, id_n, col, pch, lty, cex).draw(which if y is None else y, ax)
    elif isinstance(x, TukeyIntervals):
        drawn = [
            (one, _draw_intervals(one, x, term, col, lty))
            for term, one in zip(x, canvas.panels(len(x), ax), strict=True)
        ]
    elif is_table(x) and len(UserTable(x).names) > 2:
        return pairs(x, main=main, col=col, pch=pch, cex=cex, xlim=xlim, ylim=ylim, ax=ax)
    else:
        across, (y_name, y_value), rows = _variables(x, y, data, subset, Caller(plot))
        drawn = []
        for (x_name, x_value), one in zip(
            across.items(), canvas.panels(len(across), ax), strict=True
        ):
            if y_value is None:
                _draw_counts(one, x_value, col)
            else:
                draw_pair(one, x_value, y_value, type, col, pch, lty, cex, rows)
            drawn.append((one, ("", x_name, y_name)))
    shared_title = main is not None and (whole_figure or len(drawn) > 1) and ax is None
    for one, titles in drawn:
        given = (None if shared_title else main, xlab, ylab)
        canvas.annotate(one, given, (xlim, ylim), titles)
    if shared_title:
        one.figure.suptitle(main, **PLAIN_TEXT)
    return one.figure if whole_figure or len(drawn) > 1 else one


def _variables(
    x: Any, y: Any, data: Any, subset: Any, caller: Caller
) -> tuple[dict[str, Value], tuple[str, Value | None], Any]:
    """The named values for each x axis, those for the y axis, and which rows they are."""
    if is_formula(x):
        frame = formula_frame(as_formula(x), y if is_table(y) else data, subset, caller.scope)
        if frame.terms.response is None or not frame.terms.predictors:
            raise ArgumentError(
                f'plot() takes a formula such as "y ~ x", not {frame.terms}. Try pairs().'
            )
        response, *named = frame.named_values().items()
        return dict(named), response, frame.rows
    if is_table(x):
        table = UserTable(x, "x")
        named = [(name, table[name]) for name in table.names]
    else:
        given = {"x": x} if y is None else {"x": x, "y": in_order_of(x, y)}
        named = [
            (caller.label(key, x if key == "x" else y), to_value(one, key))
            for key, one in given.items()
        ]
    if len(named) == 2:
        return dict(named[:1]), named[1], None
    if is_text(named[0][1]):
        return dict(named), ("Count", None), None
    return {"Index": np.arange(len(named[0][1])) + 1}, named[0], None


def _draw_counts(ax: Any, value: Value, col: Any) -> None:
    factor = as_factor(value)
    places = np.arange(len(factor.levels))
    ax.bar(
        places,
        factor.counts(),
        color=marks.colours_of("gray" if col is None else col, len(places)),
        edgecolor=canvas.ink(),
    )
    ax.set_xticks(places, factor.levels, **PLAIN_TEXT)


def _draw_intervals(ax: Any, tukey: TukeyIntervals, term: str, col: Any, lty: Any) -> Titles:
    table = tukey[term]
    heights, style = np.arange(len(table), 0, -1), marks.line_style(col, lty)
    for height, bounds in zip(heights, table[["lwr", "diff", "upr"]].to_numpy(), strict=True):
        ax.plot(bounds, [height] * 3, marker="|", markersize=8, **style)
    ax.axvline(0, **marks.line_style(None, "dashed", 0.6))
    ax.set_yticks(heights, table.index, **PLAIN_TEXT)
    ax.set_ylim(0.5, len(table) + 0.5)
    ax.grid(axis="y", color="0.85", linewidth=0.5)
    return (
        f"{100 * tukey.conf_level:g}% family-wise confidence level",
        f"Differences in mean levels of {term}",
        "",
    )
