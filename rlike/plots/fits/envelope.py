"""car's `qqPlot`: a Q-Q plot with a pointwise envelope."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Unpack

import numpy as np
import pandas as pd
import scipy

from rlike.errors import ArgumentError, check_level, choose, inapplicable
from rlike.fits.fit import Fit
from rlike.language.evaluation.caller import Caller
from rlike.language.values.row_labels import row_index
from rlike.numerics.limits import check_cells
from rlike.plots.base.normal import plotting_positions, sample, style_of_sample, through_quartiles
from rlike.plots.drawing import by_item, canvas, marks, surround
from rlike.plots.drawing.keywords import Style, SymbolPlot, graphical, styled
from rlike.plots.drawing.point_labels import label_points, largest, marked_count
from rlike.plots.drawing.returned import WithAxes
from rlike.plots.fits.fitted_rows import FittedRows, weighted_line
from rlike.results.bare import as_printed
from rlike.results.cells import row_names
from rlike.results.tables import UnnamedVector, Vector
from rlike.stats.distributions.by_name import BY_NAME
from rlike.stats.random.draws import rnorm

_DISTRIBUTIONS = ("norm", "t", "chisq", "exp", "unif", "lnorm", "logis")
_MOST_SIMULATED = 10_000  # Beyond this many rows, residuals are as good as independent.
_HUBER = 1.345  # The default of MASS's rlm, which keeps 95% efficiency for normal errors.


class _MarkedLabels(WithAxes, UnnamedVector):
    """The labels of the marked rows, where those are whole numbers."""


class _MarkedPositions(WithAxes, Vector):
    """The positions of the marked rows, under labels of any other kind."""


@graphical
def qqPlot(
    x: Any,
    distribution: str | None = None,
    *,
    df: float | None = None,
    envelope: bool | float = True,
    line: str | None = None,
    simulate: bool = True,
    reps: int = 100,
    id: bool | Mapping[str, int] = True,
    col_lines: Any = "blue",
    grid: bool = True,
    **graphics: Unpack[SymbolPlot],
) -> _MarkedLabels | _MarkedPositions:
    """Plot values, or a linear model's studentized residuals, against a distribution's quantiles.

    `envelope` is the level of the band, by default 0.95; for a fit it comes from `reps` simulated
    responses. `line` is "quartiles", "robust" or "none". Returns the labels of the two extreme
    rows, or under text labels their positions from 1. The axes are its `ax`.

    >>> qqPlot(cars["dist"])
    [1] 49 48
    """
    caller, style, rows = Caller(qqPlot), styled(graphics), None
    level = 0.95 if isinstance(envelope, bool) else envelope
    check_level("envelope", level)
    if isinstance(x, Fit):
        rows = FittedRows(x, "qqPlot", style, caller)
        if not rows.has_normal_errors or rows.fit.df_residual < 2:
            raise inapplicable("qqPlot", x)
        values, kept = sample(rows.influence.studentised[rows.counted], "The fit")
        labels, style = rows.labels[kept], by_item.at(rows.style, kept, len(rows.labels))
        name = choose("distribution", distribution or "t", ("t", "norm"))
        df = rows.fit.df_residual - 1 if df is None and name == "t" else df
        titles = (None, f"{name} Quantiles", f"Studentized Residuals({caller.label('x', x)})")
    else:
        values, kept = sample(x, "x")
        # An array from a fit is marked with the row numbers that it prints, as the fit's plots are.
        index = row_index(as_printed(x))
        labels = pd.Index(kept) if index is None else index[kept]
        style = style_of_sample(style, x, kept)
        name = choose("distribution", distribution or "norm", _DISTRIBUTIONS)
        titles = (None, f"{name} quantiles", caller.label("x", x))
    if (df is None) == (name in ("t", "chisq")) or reps < 2:
        raise ArgumentError(
            'df goes with the distributions "t" and "chisq", and reps is 2 or more.'
        )
    line = line or ("robust" if rows else "quartiles")
    line = choose("line", line, ("quartiles", "robust", "none"))
    quantile, density = (partial(_evaluate, letter + name, df) for letter in "qd")
    order, p = values.argsort(kind="stable"), plotting_positions(len(values))
    scores, ordered = quantile(p), values[order]
    fitted = _robust(scores, ordered) if line == "robust" else through_quartiles(values, quantile)
    intercept, slope = fitted
    ax = canvas.fresh_axes(style)
    marks.points(ax, scores, ordered, by_item.at(style, order, len(order)) | {"lwd": 1})
    surround.light_grid(ax, grid)
    canvas.hold_limits(ax)
    look = {"lwd": 2} | style | {"col": col_lines}
    if envelope and rows is not None and simulate and len(values) <= _MOST_SIMULATED:
        _draw_band(ax, scores, _simulated(rows, kept, reps, level), look)
    elif envelope and line != "none":  # From the errors of order statistics (Fox 2016, 3.1.3).
        errors = slope / density(scores) * np.sqrt(p * (1 - p) / len(p))
        margins = scipy.special.ndtri((1 + level) / 2) * errors * np.array([[-1], [1]])
        _draw_band(ax, scores, intercept + slope * scores + margins, look)
    if line != "none":
        marks.straight_line(ax, intercept, slope, look)
    marked = largest(values - values.mean(), marked_count(id))
    marked = np.sort(marked) if rows else marked
    label_points(ax, scores[order.argsort()[marked]], values[marked], row_names(labels[marked]))
    surround.finish(ax, style, titles)
    if pd.api.types.is_integer_dtype(labels):
        return _MarkedLabels(labels[marked].to_numpy(), labels[marked]).on(ax)
    positions = rows.positions[kept] if rows else kept
    return _MarkedPositions(positions[marked] + 1, labels[marked]).on(ax)


def _evaluate(function: str, df: float | None, at: np.ndarray) -> np.ndarray:
    return np.asarray(BY_NAME[function](at, *([] if df is None else [df])))


def _robust(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Huber's line, by reweighting, with the scale from the median residual."""
    if len(x) > _MOST_SIMULATED:  # The points are sorted, so an even sample gives the same line.
        step = len(x) // _MOST_SIMULATED
        x, y = x[step // 2 :: step], y[step // 2 :: step]
    weights = None
    for _ in range(50):
        intercept, slope = weighted_line(x, y, weights)
        sizes = np.abs(y - intercept - slope * x)
        if not (limit := _HUBER * np.median(sizes) / scipy.special.ndtri(0.75)):
            break
        weights = limit / np.maximum(sizes, limit)
    return intercept, slope


def _simulated(rows: FittedRows, kept: np.ndarray, reps: int, level: float) -> np.ndarray:
    """The quantiles of each order statistic, among the residuals of normal responses."""
    influence, df = rows.influence, rows.fit.df_residual
    basis = np.hstack(list(influence.map_basis(lambda block, _: block)))[:, rows.counted]
    check_cells(reps, len(rows.labels), "The simulation")
    errors = np.asarray(rnorm(reps * len(rows.labels))).reshape(reps, -1)
    residuals = errors - errors @ basis.T @ basis
    squares = residuals[:, kept] ** 2 / (1 - influence.hat[rows.counted][kept])
    remaining = np.square(residuals).sum(axis=1, keepdims=True) - squares
    studentised = np.sign(residuals[:, kept]) * np.sqrt(squares * (df - 1) / remaining)
    return np.quantile(np.sort(studentised), [(1 - level) / 2, (1 + level) / 2], axis=0)


def _draw_band(ax: Any, x: np.ndarray, bounds: np.ndarray, look: Style) -> None:
    outline = marks.line_style(look | {"lwd": 1})
    ax.fill_between(x, *bounds, color=outline["color"], alpha=0.15, linewidth=0)
    ax.plot(x, bounds.T, **outline)
