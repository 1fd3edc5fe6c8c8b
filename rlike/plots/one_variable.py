"""Plots of one variable: the histogram and the normal Q-Q plot."""

from typing import Any

import numpy as np
import scipy

from rlike.describe.inputs import vector
from rlike.errors import DataError
from rlike.formulas.caller import Caller
from rlike.htests.observations import present
from rlike.linalg.quantiles import quantiles
from rlike.plots import canvas, marks
from rlike.plots.breaks import histogram
from rlike.plots.canvas import Limits


def _values(x: Any, name: str) -> np.ndarray:
    if not len(values := present(x, name)):
        raise DataError(f"{name} has no values to plot.")
    return values


def hist(
    x: Any,
    breaks: Any = "Sturges",
    freq: bool | None = None,
    *,
    probability: bool | None = None,
    right: bool = True,
    col: Any = "lightgray",
    border: Any = None,
    lty: int | str | None = None,
    main: str | None = None,
    xlab: str | None = None,
    ylab: str | None = None,
    xlim: Limits = None,
    ylim: Limits = None,
    ax: Any = None,
) -> Any:
    """Draw a histogram on R's breaks, and return its axes.

    `breaks` is "Sturges", "Scott", "FD", a rough number of bins, or the edges. Bars show counts
    if they are equally wide, unless `freq=False` asks for densities.

    >>> [int(bar.get_height()) for bar in hist(cars["dist"]).patches]
    [10, 18, 11, 6, 4, 1]
    """
    name, values = Caller(hist).label("x", x), _values(x, "x")
    edges, counts = histogram(values, breaks, right)
    widths = np.diff(edges)
    if freq is None:
        freq = np.allclose(widths, widths[0], atol=0) if probability is None else not probability
    ax, outline = canvas.fresh_axes(ax), marks.line_style(border, lty, 0.8)
    outline["edgecolor"], outline["color"] = outline["color"], marks.colours_of(col, len(counts))
    ax.bar(
        edges[:-1],
        counts if freq else counts / len(values) / widths,
        widths,
        align="edge",
        **outline,
    )
    titles = (f"Histogram of {name}", name, "Frequency" if freq else "Density")
    return canvas.annotate(ax, (main, xlab, ylab), (xlim, ylim), titles)


def normal_scores(values: np.ndarray) -> np.ndarray:
    """The normal quantile at each value's rank."""
    size, scores = len(values), np.empty(len(values))
    offset = 3 / 8 if size <= 10 else 1 / 2
    shares = (np.arange(1, size + 1) - offset) / (size + 1 - 2 * offset)
    scores[np.argsort(values, kind="stable")] = scipy.special.ndtri(shares)
    return scores


def quartile_line(ax: Any, values: np.ndarray, style: dict[str, Any]) -> Any:
    low, high = quantiles(values, [0.25, 0.75])
    return marks.straight_line(
        ax, (low + high) / 2, (high - low) / (2 * scipy.special.ndtri(0.75)), style
    )


def qqnorm(
    y: Any,
    *,
    main: str = "Normal Q-Q Plot",
    xlab: str = "Theoretical Quantiles",
    ylab: str = "Sample Quantiles",
    col: Any = None,
    pch: Any = None,
    cex: float = 1,
    xlim: Limits = None,
    ylim: Limits = None,
    ax: Any = None,
) -> Any:
    """Plot values against the quantiles of the normal distribution, and return the axes.

    >>> qqnorm(cars["dist"]).get_title()
    'Normal Q-Q Plot'
    """
    values, ax = _values(y, "y"), canvas.fresh_axes(ax)
    marks.points(
        ax, normal_scores(values), values, col, pch, cex=cex, rows=~np.isnan(vector(y, "y"))
    )
    return canvas.annotate(ax, (main, xlab, ylab), (xlim, ylim))


def qqline(
    y: Any, *, col: Any = None, lty: int | str | None = None, lwd: float = 1, ax: Any = None
) -> Any:
    """Add the line through the quartiles to a Q-Q plot, and return it.

    >>> line = qqline(cars["dist"], col="red", ax=qqnorm(cars["dist"]))
    """
    return quartile_line(
        canvas.current_axes(ax, "qqline"), _values(y, "y"), marks.line_style(col, lty, lwd)
    )
