"""car's plots of partial residuals and of partial regressions."""

from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
import pandas as pd

from rlike.after.influence.influence import Influence
from rlike.errors import ArgumentError, DataError, warn
from rlike.fits.capabilities import WorkingFit
from rlike.fits.update import update
from rlike.language.evaluation.caller import Caller
from rlike.language.values.kinds import Factor, Matrix
from rlike.numerics.loess import LocalRegression, Smoothing
from rlike.plots.base.boxes import Boxes
from rlike.plots.drawing import by_item, canvas, marks, surround
from rlike.plots.drawing.coordinates import on_axis
from rlike.plots.drawing.keywords import Style, SymbolPlot, graphical, styled
from rlike.plots.drawing.point_labels import label_points, largest, marked_count
from rlike.plots.drawing.returned import Figure
from rlike.plots.fits.fitted_rows import FittedRows, weighted_line


@graphical
def crPlots(
    model: WorkingFit,
    terms: Any = None,
    *,
    layout: tuple[int, int] | list[int] | None = None,
    id: bool | Mapping[str, int] = False,
    line: bool = True,
    smooth: bool = True,
    col_lines: Any = ("blue", "magenta"),
    grid: bool = True,
    **graphics: Unpack[SymbolPlot],
) -> Figure:
    """Plot each term's component plus the residuals, to see whether the term is straight.

    The dashed line is that of least squares, and the solid one a robust loess. `terms` is a formula
    such as "~ . - x", and `id=dict(n=3)` labels extreme rows. Returns the figure.

    >>> crPlots(lm("mpg ~ wt + hp", data=mtcars)).axes[0].get_ylabel()
    'Component+Residual(mpg)'
    """
    rows = FittedRows(model, "crPlots", styled(graphics), Caller(crPlots))
    if any(len(term) > 1 for term in rows.fit.terms.terms):
        raise ArgumentError("crPlots() does not apply to a model with interactions. Try avPlots().")
    labels, drawn, style = rows.chosen_terms(terms), [], rows.style
    straight, curved = by_item.styles(_line_style(style, col_lines), 2)
    components, axes = rows.components(labels), rows.term_panels(len(labels), layout)
    for ax, label, (component,) in zip(axes, labels, components, strict=True):
        x, partial = rows.variable(label), component + rows.working_residuals
        if isinstance(x, Factor):
            Boxes.by_levels(partial, [x.without_unused_levels()], {}).draw(ax)
        else:  # A term of several columns is plotted against its own component.
            across = (
                component if isinstance(x, Matrix) and len(x.columns) > 1 else on_axis(ax.xaxis, x)
            )
            _scatter(ax, rows, across, partial, id, grid)
            if line:
                marks.straight_line(ax, *weighted_line(across, partial), straight | {"lty": 2})
            if smooth:
                _draw_smooth(ax, across, partial, curved)
        drawn.append((ax, (None, label, f"Component+Residual({rows.fit.terms.response})")))
    return _finish(drawn, style, "Component + Residual Plot")


def _draw_smooth(ax: Any, x: np.ndarray, y: np.ndarray, style: Style) -> None:
    """Draw a loess curve with the defaults in car's ?loessLine. As there, a failure omits it."""
    grid = np.linspace(x.min(), x.max(), 50)
    try:
        smoothing = Smoothing(span=2 / 3, degree=1, iterations=4)
        values = LocalRegression(x[None], y, np.ones(len(y)), smoothing).predictions(grid[None])[0]
    except DataError:
        warn("There are too few distinct values for a smooth, so it is left out.")
    else:
        marks.line(ax, grid, values, style)


def _line_style(style: Style, col: Any) -> Style:
    return {"lwd": 2} | {name: style[name] for name in style.keys() & {"lwd", "lty"}} | {"col": col}


def _scatter(ax: Any, rows: FittedRows, x: np.ndarray, y: np.ndarray, id: Any, grid: bool) -> None:
    """The points, with labels on the largest residuals and on those farthest across."""
    marks.points(ax, x, y, rows.style | {"lwd": 1})
    surround.light_grid(ax, grid)
    count, pearson = marked_count(id), rows.influence.pearson[rows.counted]
    marked = pd.unique(np.append(largest(pearson, count), largest(x - x.mean(), count)))
    label_points(ax, x[marked], y[marked], rows.names(marked))


def _finish(drawn: list[Any], style: Style, heading: str) -> Any:
    own = {"main": heading + "s" * (len(drawn) > 1)} if canvas.has_own_figure(style) else {}
    return surround.finish_panels(drawn, own | style)


@graphical
def avPlots(
    model: WorkingFit,
    terms: Any = None,
    intercept: bool = False,
    *,
    layout: tuple[int, int] | list[int] | None = None,
    id: bool | Mapping[str, int] = True,
    col_lines: Any = "blue",
    grid: bool = True,
    **graphics: Unpack[SymbolPlot],
) -> Figure:
    """Plot the response against each column of X, after taking the other columns out of both.

    In a linear model the line's slope is the coefficient. `terms` is a formula such as "~ . - x",
    and `id=dict(n=3)` or `id=False` sets how many rows are labelled. Returns the figure.

    >>> avPlots(lm("mpg ~ wt + hp", data=mtcars)).axes[0].get_xlabel()
    'wt | others'
    """
    rows = FittedRows(model, "avPlots", styled(graphics), Caller(avPlots))
    fit, style, drawn = rows.fit, rows.style, []
    spans = {":".join(block.term): block.span for block in fit.design.term_blocks}
    columns = [0] * (intercept and fit.design.intercept)
    for label in rows.chosen_terms(terms):
        columns += range(spans[label].start, spans[label].stop)
    if not (columns := [one for one in columns if one not in fit.solution.aliased]):
        raise ArgumentError("avPlots() has nothing to draw, since those terms are aliased.")
    weights = None if (roots := rows.influence.roots) is None else roots[rows.counted] ** 2
    for ax, column in zip(rows.term_panels(len(columns), layout), columns, strict=True):
        x, y = _given_the_others(rows, column)
        _scatter(ax, rows, x, y, id, grid)
        marks.straight_line(ax, *weighted_line(x, y, weights), _line_style(style, col_lines))
        titles = (None, f"{fit.design.names[column]} | others", f"{fit.terms.response} | others")
        drawn.append((ax, titles))
    return _finish(drawn, style, "Added-Variable Plot")


def _given_the_others(rows: FittedRows, column: int) -> tuple[np.ndarray, np.ndarray]:
    """A column's residuals on the other columns, and those of the fit without it."""
    fit, unit = rows.fit, np.zeros(rows.fit.design.width)
    unit[column] = 1
    combination = fit.solution.times_covariance(unit[:, None]).ravel()
    x = rows.matrix.times(combination / combination[column])[rows.counted]
    if rows.has_normal_errors:
        return x, rows.working_residuals + fit.estimates[column] * x
    # Wang (1985, Technometrics 27, 273-276) takes Pearson's residuals of the smaller fit.
    others = np.full((len(rows.matrix.frame.index), fit.rank - 1), np.nan)
    kept = fit.solution.kept[fit.solution.kept != column]
    others[rows.matrix.positions(slice(None))] = rows.matrix.whole()[:, kept]
    right = " + ".join(["0", *["`(others)`"][: len(kept)], *fit.terms.offsets])
    smaller = update(fit, f". ~ {right}", env={"(others)": others})
    return x, Influence(smaller, "avPlots").pearson[rows.counted]
