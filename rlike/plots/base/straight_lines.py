"""Straight lines across a plot, or around it."""

from typing import Any, Unpack

import numpy as np

from rlike.dispatch import require
from rlike.errors import ArgumentError, warn
from rlike.fits.capabilities import LinearPredictor
from rlike.fits.fit import Fit
from rlike.language.values.kinds import SECONDS_PER_DAY, Time
from rlike.language.values.row_labels import row_index
from rlike.plots.drawing import by_item, canvas, marks, surround
from rlike.plots.drawing.coordinates import on_axis
from rlike.plots.drawing.keywords import AddedLines, graphical, styled
from rlike.plots.drawing.returned import Axes, Line2D
from rlike.stats.describe.inputs import vector


@graphical
def abline(
    a: Any = None,
    b: float | None = None,
    h: Any = None,
    v: Any = None,
    *,
    reg: Fit | None = None,
    coef: Any = None,
    **graphics: Unpack[AddedLines],
) -> list[Line2D]:
    """Add straight lines to a plot, and return them.

    `a` is a fit, or an intercept with the slope `b`. `h` and `v` are heights and positions.

    >>> ax = plot("dist ~ speed", data=cars)
    >>> len(abline(lm("dist ~ speed", data=cars), h=[40, 80], col="red"))
    3
    """
    sloped = [one for one in (a, reg, coef) if one is not None]
    if len(sloped) > 1 or (not sloped and (b is not None or (h is None and v is None))):
        raise ArgumentError("abline() takes a fit, both a and b, or h= or v=.")
    line = [_intercept_and_slope(one, b) for one in sloped]
    style = styled(graphics)
    ax = canvas.current_axes(style, "abline()")
    lines = [marks.straight_line(ax, *one, style) for one in line]
    for given, axis, draw in ((h, ax.yaxis, ax.axhline), (v, ax.xaxis, ax.axvline)):
        places = np.empty(0) if given is None else on_axis(axis, given)
        looks = by_item.styles(by_item.matched(style, row_index(given)), len(places))
        for place, look in zip(places, looks, strict=True):
            lines.append(draw(place, **marks.line_style(look), **marks.clipping(look)))
    return lines


def _intercept_and_slope(a: Any, b: float | None) -> tuple[float, float]:
    if not isinstance(a, Fit) or b is not None:
        given = vector(a, "a") if b is None else np.append(vector(a, "a"), b)
        if len(given) != 2:
            raise ArgumentError("abline() takes a fit, both a and b, or h= or v=.")
        return given[0], given[1]
    fit = require(a, LinearPredictor, "abline")
    if fit.design.width > 1 + fit.design.intercept:
        warn("abline() ignores all slopes but the first. plot_bands() draws the whole fit.")
    intercept, slope = np.pad(fit.on_columns().values, (int(not fit.design.intercept), 2))[:2]
    predictor = fit.design.prototypes[fit.terms.terms[0][0]] if fit.terms.terms else None
    # matplotlib counts days, as the model does for dates; for timestamps the model counts seconds.
    in_seconds = isinstance(predictor, Time) and predictor.kind == "timestamp"
    return intercept, slope * (SECONDS_PER_DAY if in_seconds else 1)


@graphical
def grid(nx: bool = True, ny: bool = True, **graphics: Unpack[AddedLines]) -> Axes:
    """Add dotted lines at the ticks, and return the axes. `nx=False` leaves out the upright ones.

    >>> grid(ax=plot(cars)).get_xgridlines()[0].get_linestyle()
    ':'
    """
    style = styled(graphics, col="lightgray", lty="dotted")
    ax = canvas.current_axes(style, "grid()")
    for axis in [ax.xaxis] * nx + [ax.yaxis] * ny:
        axis.grid(**marks.line_style(style))
    ax.set_axisbelow(True)
    return ax


@graphical
def box(*, bty: str | None = None, **graphics: Unpack[AddedLines]) -> Axes:
    """Draw the box around a plot, and return the axes.

    >>> box(lwd=2, ax=plot(cars, axes=False)).spines["top"].get_visible()
    True
    """
    style = styled(graphics, bty=bty)
    ax = canvas.current_axes(style, "box()")
    for side in ("bottom", "left", *surround.boxed_sides(style)):
        ax.spines[side].set(visible=True, **marks.line_style(style))
    return ax
