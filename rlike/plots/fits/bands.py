"""The data with the fitted curve and its bands."""

import math
from typing import Any, Unpack

import numpy as np

from rlike.after.prediction.predict import predict
from rlike.engine.design.matrix import DesignMatrix
from rlike.errors import ArgumentError, listing
from rlike.fits.by_row import linear_predictor
from rlike.fits.capabilities import NormalErrors, WorkingFit
from rlike.fits.curves import CurveFit
from rlike.fits.fit import Fit
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import ZERO, Index, Name, names_in, parts_of
from rlike.language.values.convert import as_factor
from rlike.language.values.kinds import (
    Factor,
    Matrix,
    Time,
    Value,
    numbers,
    stored_array,
    take,
    with_array,
)
from rlike.plots.drawing import by_item, canvas, marks, surround
from rlike.plots.drawing.coordinates import on_axis
from rlike.plots.drawing.keywords import Style, SymbolPlot, graphical, styled
from rlike.plots.drawing.returned import Axes

_GRID_POINTS = 200  # This gives the curve a point every two or three pixels.
_MOST_CURVES = 12  # A factor of more levels is held fixed: its legend would cover the plot.
_MOST_BANDS = 4  # More prediction bands than this hide one another, and the data.


@graphical
def plot_bands(
    model: WorkingFit | CurveFit,
    x: str | None = None,
    by: str | None = None,
    *,
    level: float = 0.95,
    **graphics: Unpack[SymbolPlot],
) -> Axes:
    """Draw the data and the fit, with confidence (dark) and prediction (light) bands.

    The column `x` goes across, untransformed, and each level of the column `by` gets a curve. By
    default they are the first numeric predictor and the first factor. Other predictors are held
    at their mean or their commonest level, which the title states. A glm is drawn on the
    scale of its response, with a confidence band. More than four curves get only confidence
    bands, and a legend beside the plot. Fits from `nls` and `loess` are drawn too.
    Returns the axes.

    >>> plot_bands(lm("mpg ~ log(wt) + factor(am)", data=mtcars)).get_xlabel()
    'wt'
    """
    canvas.pyplot()
    matrix = model.source.in_memory("plot_bands()")
    columns, grouping = predictor_columns(model, matrix.frame.rows)
    x = x or next((name for name in columns if name not in grouping), None)
    few = (name for name, one in grouping.items() if len(one.levels) <= _MOST_CURVES)
    by = by or next(few, None)
    is_numeric = x in columns and not isinstance(columns[x], Factor | Matrix)
    if x is None or not is_numeric or by not in (None, *columns) or x == by:
        raise ArgumentError(
            f"plot_bands() needs a numeric column for x, and takes another for by. The model has "
            f'{listing(columns) or "none"}. For factors alone, try plot("y ~ group").'
        )
    groups = as_factor(columns[by]) if by else Factor(np.zeros(len(matrix), dtype=int), ("",))
    groups = groups.without_unused_levels()
    others = [name for name in columns if name not in (x, by)]
    held = {name: typical_value(columns[name], grouping.get(name)) for name in others}
    colours, intervals = curve_colours(len(groups.levels)), _intervals(model, len(groups.levels))
    is_crowded = len(colours) > _MOST_BANDS
    size = 0.3 if len(matrix) >= 2000 else 0.6 if is_crowded else 1
    # Dashes tell neighbours in the rainbow apart.
    style = styled(graphics, col=colours, cex=size, lty=[1, 5] if len(colours) > 10 else None)
    style = by_item.matched(style, groups.levels if by else None)
    ax, response, curves = canvas.fresh_axes(style), _observed(model, matrix), []
    for place, look in enumerate(by_item.styles(style, len(colours))):
        rows = np.flatnonzero(groups.codes == place)
        across = take(columns[x], rows)
        marks.points(ax, on_axis(ax.xaxis, across), response[rows], look | {"lwd": 1})
        constants = held | ({by: take(columns[by], rows[:1])} if by else {})
        newdata = grid_along(x, across, constants, "x" in (style.get("log") or ""))
        curves.append(_draw_curve(ax, model, x, newdata, level, intervals, {"lwd": 1.8} | look))
    if by:
        where: dict[str, Any] = {"loc": "best" if len(matrix) < marks.MANY else "upper left"}
        if is_crowded:
            where = {"loc": "center left", "bbox_to_anchor": (1, 0.5), "frameon": False}
            where["ncols"] = math.ceil(len(curves) / 16)
        legend = ax.legend(curves, groups.levels, title=by, **where)
        canvas.pyplot().setp([legend.get_title(), *legend.get_texts()], **canvas.PLAIN_TEXT)
    settings = ", ".join(f"{name} = {shown_value(value)}" for name, value in held.items())
    bands = "confidence and prediction bands" if len(intervals) > 1 else "confidence band"
    title = f"{100 * level:g}% {bands}" + (f"\nat {settings}" if held else "")
    return surround.finish(
        ax, style, (title, x, deparse(model.terms.formula.left or ZERO).strip("`"))
    )


def curve_colours(count: int) -> list[Any]:
    """The theme's colours or, if those would repeat, colours spread evenly along a rainbow."""
    if count <= len(canvas.pyplot().rcParams["axes.prop_cycle"]):
        return [f"C{place}" for place in range(count)]
    to_hex = canvas.from_extra("matplotlib.colors").to_hex
    return list(map(to_hex, canvas.pyplot().get_cmap("turbo")(np.linspace(0.03, 0.97, count))))


def _observed(fit: WorkingFit | CurveFit, matrix: DesignMatrix) -> np.ndarray:
    """The response on the scale of its mean: a proportion, for successes and failures."""
    if isinstance(fit, CurveFit):
        values = np.asarray(fit.fitted_values) + np.asarray(fit.residuals)
        return np.asarray(values[~np.isnan(values)])
    means = fit.link.inverse(linear_predictor(fit.estimates, matrix))
    return np.asarray(means + fit.residuals_of_type("response")(matrix))


def _intervals(fit: WorkingFit | CurveFit, curves: int) -> dict[str, float]:
    """The opacity of each band. Only normal errors give a range for new observations."""
    if curves > _MOST_BANDS:
        return {"confidence": 0.12}
    has_range = isinstance(fit, NormalErrors | CurveFit)
    return {"prediction": 0.12, "confidence": 0.3} if has_range else {"confidence": 0.3}


def predictor_columns(fit: Fit, rows: Any) -> tuple[dict[str, Value], dict[str, Factor]]:
    """The columns behind the predictors, and those of them that stand for groups."""
    recipe, terms = fit.recipe, fit.terms
    labels = fit.predictors if isinstance(fit, CurveFit) else (*terms.predictors, *terms.offsets)
    nodes = [terms.variables[label] for label in labels]
    nodes += [node for name, node in recipe.request.extras.items() if name == "offset"]
    in_data = recipe.columns()
    names = [name for node in nodes for name in names_in(node) if name in in_data]
    values = {name: fit.source.evaluate(Name(name), {}) for name in names}
    columns = {name: take(value, rows) for name, value in values.items()}
    grouping = {name: one for name, one in columns.items() if isinstance(one, Factor)}
    for label, factor in fit.design.factors.items():  # Such as cyl in factor(cyl).
        for name in set(names_in(terms.variables[label])) & columns.keys():
            if len(np.unique(stored_array(columns[name]))) <= len(factor.levels):
                grouping[name] = as_factor(columns[name])
    for node in parts_of(terms.formula.right):  # Such as g in a[g], for a parameter a.
        if isinstance(node, Index) and isinstance(fit, CurveFit):
            indexes = {name for one in node.arguments for name in names_in(one)} & columns.keys()
            grouping |= {name: as_factor(columns[name]) for name in sorted(indexes)}
    return columns, grouping


def typical_value(value: Value, groups: Factor | None) -> Value:
    if groups is not None:
        return take(value, np.flatnonzero(groups.codes == groups.counts().argmax())[:1])
    return with_array(value, np.nanmean(np.asarray(stored_array(value), float), -1, keepdims=True))


def shown_value(value: Value) -> str:
    if isinstance(value, Factor | Time):
        return str(as_factor(value).labels()[0])
    return ", ".join(f"{number:.4g}" for number in numbers(value).ravel())


def grid_along(
    x: str, across: Value, constants: dict[str, Value], is_log: bool
) -> dict[str, Value]:
    """New data in which x runs over its range, and the other columns are constant."""
    values, first = numbers(across), np.zeros(_GRID_POINTS, dtype=int)
    spaced = np.linspace
    if is_log and (values > 0).any():
        values, spaced = values[values > 0], np.geomspace  # type: ignore[assignment]
    steps = with_array(across, spaced(np.nanmin(values), np.nanmax(values), _GRID_POINTS))
    return {name: take(one, first) for name, one in constants.items()} | {x: steps}


def _draw_curve(
    ax: Any, fit: Any, x: str, newdata: Any, level: float, intervals: dict[str, float], look: Style
) -> Any:
    across, line = on_axis(ax.xaxis, newdata[x]), marks.line_style(look)
    options: dict[str, Any] = {"type": "response", "level": level}
    if (node := fit.recipe.request.extras.get("weights")) and "prediction" in intervals:
        # Weights that follow from the plotted columns shape the band; others count as their mean.
        follows = newdata.keys() >= set(names_in(node))
        options["weights"] = deparse(node) if follows else fit.source.totals.weights / fit.nobs
    for interval, opacity in intervals.items():
        means, low, high = predict(fit, newdata, interval=interval, **options).to_numpy().T
        ax.fill_between(across, low, high, color=line["color"], alpha=opacity, linewidth=0)
    outlined = canvas.from_extra("matplotlib.patheffects").withStroke
    halo = outlined(linewidth=3.2, foreground=ax.get_facecolor())
    return ax.plot(across, means, path_effects=[halo], **line)[0]
