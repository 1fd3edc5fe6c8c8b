"""The fitted probabilities of the classes against one predictor."""

from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
import scipy

from rlike.after.coefficients.wald import wald_interval
from rlike.dispatch import require
from rlike.errors import ArgumentError, check_level, listing
from rlike.language.values.convert import as_factor, to_value
from rlike.language.values.kinds import Matrix, Value, take
from rlike.language.values.user_table import UserTable
from rlike.models.categories.model import CategoricalFit
from rlike.plots.drawing import by_item, canvas, marks, surround
from rlike.plots.drawing.coordinates import on_axis
from rlike.plots.drawing.keywords import SymbolPlot, graphical, styled
from rlike.plots.fits.bands import (
    curve_colours,
    grid_along,
    predictor_columns,
    shown_value,
    typical_value,
)

# The width over which the classes at one level spread, as a share of the gap between levels.
_DODGE = 0.3


@graphical
def plot_probabilities(
    model: CategoricalFit,
    x: str | None = None,
    *,
    at: Mapping[str, Any] | None = None,
    level: float = 0.95,
    **graphics: Unpack[SymbolPlot],
) -> Any:
    """Draw each class's probability against the column `x`, for a fit from `polr` or `multinom`.

    A numeric `x` gives curves with confidence bands, and a factor gives points with bars. By
    default it is the first predictor. The others are held at the values in `at`, or else at their
    mean or their commonest level, which the title states. Returns the axes.

    >>> plot_probabilities(multinom("Species ~ Sepal.Length", iris)).get_xlabel()
    'Sepal.Length'
    """
    fit = require(model, CategoricalFit, "plot_probabilities")
    check_level("level", level)
    canvas.pyplot()
    frame = fit.source.in_memory("plot_probabilities()").frame
    columns, grouping = predictor_columns(fit, frame.rows)
    x = x or next(iter(columns), "")
    if x not in columns or isinstance(columns[x], Matrix):
        known = listing(columns) or "none"
        raise ArgumentError(f"plot_probabilities() needs one column for x. The model has {known}.")
    held = {name: typical_value(one, grouping.get(name)) for name, one in columns.items()}
    del held[x]
    held |= _chosen(at or {}, held)
    style = styled(graphics, col=curve_colours(len(fit.classes)), ylim=(0, 1), lwd=1.8, pch=19)
    if groups := grouping.get(x):
        examples = np.unique(groups.in_order().codes, return_index=True)[1]
        newdata = {name: take(one, 0 * examples) for name, one in held.items()}
        newdata[x] = take(columns[x], examples)
    else:
        newdata = grid_along(x, columns[x], held, "x" in (style.get("log") or ""))
    values = _with_limits(fit, newdata, level)
    ax, handles = canvas.fresh_axes(style), []
    for place, look in enumerate(by_item.styles(style, len(fit.classes))):
        (probabilities, low, high), line = values[:, :, place], marks.line_style(look)
        if groups:
            across = np.arange(len(low)) + _DODGE * (place / (len(fit.classes) - 1) - 0.5)
            ax.vlines(across, low, high, color=line["color"])
            marks.points(ax, across, probabilities, look)
        else:
            across = on_axis(ax.xaxis, newdata[x])
            ax.fill_between(across, low, high, color=line["color"], alpha=0.2, linewidth=0)
        handles += ax.plot(across, probabilities, **line)
    if groups:
        names = list(as_factor(newdata[x]).labels())
        ax.set_xticks(range(len(names)), names, **canvas.PLAIN_TEXT)
    response = str(fit.terms.response).strip("`")
    legend = ax.legend(handles, fit.classes.levels, title=response, loc="best")
    canvas.pyplot().setp([legend.get_title(), *legend.get_texts()], **canvas.PLAIN_TEXT)
    settings = ", ".join(f"{name} = {shown_value(value)}" for name, value in held.items())
    title = f"{100 * level:g}% confidence limits" + (f"\nat {settings}" if held else "")
    return surround.finish(ax, style, (title, x, "Probability"))


def _chosen(at: Mapping[str, Any], held: Mapping[str, Value]) -> dict[str, Value]:
    if unknown := [name for name in at if name not in held]:
        raise ArgumentError(
            f"at has {listing(unknown)}, but the other predictors are {listing(held) or 'none'}."
        )
    if any(np.size(one) != 1 for one in at.values()):
        raise ArgumentError("at takes one value for each predictor. Draw a plot for each.")
    return {name: to_value(np.ravel(one).tolist(), name) for name, one in at.items()}


@np.errstate(all="ignore")
def _with_limits(fit: CategoricalFit, newdata: dict[str, Value], level: float) -> np.ndarray:
    """[probability or lower or upper limit, row, class]. The limits are Wald's, on the logits."""
    matrix = fit.recipe.matrix(UserTable(newdata))
    probabilities, gradients = fit.rule.with_gradients(matrix)
    estimable = fit.aliased_columns.estimable(matrix.whole().T, fit.cases / fit.census.rows)
    probabilities[~estimable] = np.nan
    variances = fit.covariance.variances(gradients.reshape(probabilities.size, -1).T)
    errors = np.sqrt(variances).reshape(probabilities.shape) / (probabilities * (1 - probabilities))
    limits = wald_interval(scipy.special.logit(probabilities), errors, np.inf, level)
    return np.array([probabilities, *scipy.special.expit(limits)])
