"""The data with the fitted curve and its bands."""

from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from rlike.data.convert import as_factor
from rlike.data.values import Factor, Matrix, Time, Value, numbers, stored_array, take
from rlike.dispatch import require
from rlike.errors import ArgumentError, listing
from rlike.fits.by_row import linear_predictor
from rlike.fits.capabilities import WorkingFit
from rlike.formulas.deparse import deparse
from rlike.formulas.syntax import Name, names_in
from rlike.inference.predict import predict
from rlike.plots import by_item, canvas, marks
from rlike.plots.canvas import PLAIN_TEXT
from rlike.plots.coordinates import on_axis
from rlike.plots.keywords import Style, SymbolPlot, graphical, styled
from rlike.plots.surround import finish

_GRID_POINTS = 200
_MOST_CURVES = 12


@graphical
def plot_bands(
    model: WorkingFit,
    x: str | None = None,
    by: str | None = None,
    *,
    level: float = 0.95,
    **graphics: Unpack[SymbolPlot],
) -> Any:
    """Draw the data and the fit, with confidence (dark) and prediction (light) bands.

    The column `x` goes across, untransformed, and each level of the column `by` gets a curve. By
    default they are the first numeric predictor and the first factor. Other predictors are held
    at their mean or their commonest level, which the title states. A glm is drawn on the
    scale of its response, with a confidence band. Returns the axes.

    >>> plot_bands(lm("mpg ~ log(wt) + factor(am)", data=mtcars)).get_xlabel()
    'wt'
    """
    canvas.pyplot()
    fit = require(model, WorkingFit, "plot_bands")
    frame = fit.source.in_memory("plot_bands()").frame
    columns, grouping = _predictor_columns(fit)
    x = x or next((name for name in columns if name not in grouping), None)
    by = by or next(
        (name for name, one in grouping.items() if len(one.levels) <= _MOST_CURVES), None
    )
    if (
        x not in columns
        or isinstance(columns[x], Factor | Matrix)
        or by not in (None, *columns)
        or x == by
    ):
        raise ArgumentError(
            f"plot_bands() needs a numeric column for x, and takes another for by. The model has "
            f'{listing(columns) or "none"}. For factors alone, try plot("y ~ group").'
        )
    assert x is not None
    groups = as_factor(columns[by]) if by else Factor(np.zeros(len(frame), dtype=int), ("",))
    groups = groups.without_unused_levels()
    held = {
        name: _typical(one, grouping.get(name))
        for name, one in columns.items()
        if name not in (x, by)
    }
    colours = [f"C{place}" for place in range(len(groups.levels))]
    style = styled(graphics, col=colours, cex=1 if len(frame) < 2000 else 0.3)
    ax, response, curves = canvas.fresh_axes(style), _observed(fit), []
    for place, look in enumerate(by_item.styles(style, len(colours))):
        rows = np.flatnonzero(groups.codes == place)
        across = take(columns[x], rows)
        marks.points(ax, on_axis(ax.xaxis, across), response[rows], look | {"lwd": 1})
        constants = held | ({by: take(columns[by], rows[:1])} if by else {})
        line = marks.line_style({"lwd": 1.8} | look)
        curves.append(_draw_curve(ax, fit, x, across, constants, level, line))
    if by:
        legend = ax.legend(
            curves, groups.levels, title=by, loc="best" if len(frame) < 20_000 else "upper left"
        )
        for text in (legend.get_title(), *legend.get_texts()):
            text.set(**PLAIN_TEXT)
    settings = ", ".join(f"{name} = {_shown(value)}" for name, value in held.items())
    bands = "confidence and prediction bands" if len(_intervals(fit)) > 1 else "confidence band"
    title = f"{100 * level:g}% {bands}" + (f"\nat {settings}" if held else "")
    titles = (title, x, str(fit.terms.response).strip("`"))
    return finish(ax, style, titles)


def _observed(fit: WorkingFit) -> np.ndarray:
    """The response on the scale of its mean: a proportion, for successes and failures."""
    matrix = fit.source.in_memory("plot_bands()")
    if fit.is_least_squares:
        return np.asarray(matrix.frame.responses()[0])
    means = fit.link.inverse(linear_predictor(fit.estimates, matrix))
    return np.asarray(means + fit.residuals_of_type("response")(matrix))


def _intervals(fit: WorkingFit) -> dict[str, float]:
    """The opacity of each band. Only normal errors give a range for new observations."""
    return {"prediction": 0.12, "confidence": 0.3} if fit.is_least_squares else {"confidence": 0.3}


def _predictor_columns(fit: WorkingFit) -> tuple[dict[str, Value], dict[str, Factor]]:
    """The columns behind the predictors, and those of them that stand for groups."""
    recipe, terms = fit.recipe, fit.terms
    nodes = [terms.variables[label] for label in (*terms.predictors, *terms.offsets)]
    nodes += [node for name, node in recipe.request.extras.items() if name == "offset"]
    in_data = recipe.columns()
    names = [name for node in nodes for name in names_in(node) if name in in_data]
    rows = fit.source.in_memory("plot_bands()").frame.rows
    values = fit.source.evaluate({name: Name(name) for name in names}, {})
    columns = {name: take(value, rows) for name, value in values.items()}
    grouping = {name: one for name, one in columns.items() if isinstance(one, Factor)}
    for label, factor in fit.design.factors.items():  # Such as cyl in factor(cyl).
        for name in set(names_in(terms.variables[label])) & columns.keys():
            if len(np.unique(stored_array(columns[name]))) <= len(factor.levels):
                grouping[name] = as_factor(columns[name])
    return columns, grouping


def _with_numbers(like: Value, values: np.ndarray) -> Value:
    return replace(like, counts=values) if isinstance(like, Time) else values


def _typical(value: Value, groups: Factor | None) -> Value:
    if groups is not None:
        return take(value, np.flatnonzero(groups.codes == groups.counts().argmax())[:1])
    means = np.nanmean(numbers(value), axis=-1, keepdims=True)
    return (
        Matrix(np.atleast_2d(means)) if isinstance(value, Matrix) else _with_numbers(value, means)
    )


def _shown(value: Value) -> str:
    if isinstance(value, Factor | Time):
        return str(as_factor(value).labels()[0])
    return ", ".join(f"{number:.4g}" for number in numbers(value).ravel())


def _draw_curve(
    ax: Any,
    fit: WorkingFit,
    x: str,
    across: Value,
    constants: dict[str, Value],
    level: float,
    style: Style,
) -> Any:
    values = numbers(across)
    grid = _with_numbers(across, np.linspace(np.nanmin(values), np.nanmax(values), _GRID_POINTS))
    newdata = {
        name: take(one, np.zeros(_GRID_POINTS, dtype=int)) for name, one in constants.items()
    } | {x: grid}
    options: dict[str, Any] = {"type": "response", "level": level}
    if (node := fit.recipe.request.extras.get("weights")) and "prediction" in _intervals(fit):
        # Weights that follow from the plotted columns shape the band; others count as their mean.
        follows = newdata.keys() >= set(names_in(node))
        options["weights"] = deparse(node) if follows else fit.source.totals.weights / fit.nobs
    for interval, opacity in _intervals(fit).items():
        band = predict(fit, newdata, interval=interval, **options)
        ax.fill_between(
            on_axis(ax.xaxis, grid),
            band["lwr"],
            band["upr"],
            color=style["color"],
            alpha=opacity,
            linewidth=0,
        )
    halo = canvas.from_extra("matplotlib.patheffects").withStroke(
        linewidth=3.2, foreground=ax.get_facecolor()
    )
    return ax.plot(on_axis(ax.xaxis, grid), band["fit"].to_numpy(), path_effects=[halo], **style)[0]
