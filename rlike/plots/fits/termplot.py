"""`termplot`: each main effect against its variable."""

from collections.abc import Sequence
from itertools import cycle, repeat
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from rlike.errors import ArgumentError, choose, warn
from rlike.fits.capabilities import WorkingFit
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.syntax import Name, names_in
from rlike.language.values.convert import as_factor, to_pandas
from rlike.language.values.kinds import Factor, Matrix, Value, stored_array, take
from rlike.plots.base.lowess import smooth as smoothed
from rlike.plots.drawing import marks, surround
from rlike.plots.drawing.coordinates import name_levels, on_axis
from rlike.plots.drawing.keywords import Page, Style, graphical, styled
from rlike.plots.drawing.returned import Figure
from rlike.plots.fits.fitted_rows import FittedRows
from rlike.results.base import Fields
from rlike.results.tables import PrintedFrame

_LEVEL_WIDTH = 0.4  # How far the line for a factor's level reaches to each side.

if TYPE_CHECKING:

    class FigureOrTerms(Figure):
        """The figure or, with `plot=False`, a frame under the name of each term."""

        def __getitem__(self, term: str) -> PrintedFrame: ...

else:
    FigureOrTerms = object


def _underlying_variable(rows: FittedRows, label: str) -> tuple[str, Value]:
    """What a term is a function of: x in log(x), and the factor itself in factor(x)."""
    node, value = rows.fit.terms.variables[label], rows.variable(label)
    names = [name for name in dict.fromkeys(names_in(node)) if name in rows.fit.recipe.columns()]
    if isinstance(value, Factor):
        return names[0] if len(names) == 1 else label, as_factor(value).without_unused_levels()
    if len(names) == 1 and not isinstance(node, Name):
        column = take(rows.read(names[0]), rows.positions)
        if not isinstance(column, Factor | Matrix):
            return names[0], column
    if isinstance(value, Matrix) and len(value.columns) > 1:
        raise ArgumentError(f"The term {label} depends on several columns. Leave it out of terms=.")
    return label.strip("`"), value


@graphical
def termplot(
    model: WorkingFit,
    *,
    partial_resid: bool = False,
    rug: bool = False,
    terms: Any = None,
    se: bool = False,
    xlabs: Sequence[str] | None = None,
    ylabs: Sequence[str] | None = None,
    col_term: Any = 2,
    lwd_term: float = 1.5,
    col_se: Any = "orange",
    lty_se: int | str = 2,
    lwd_se: float = 1,
    col_res: Any = "gray",
    cex: Any = None,
    pch: Any = None,
    smooth: bool = False,
    col_smth: Any = "darkred",
    span_smth: float = 2 / 3,
    plot: bool = True,
    **graphics: Unpack[Page],
) -> FigureOrTerms:
    """Plot each main effect against its variable, on the linear predictor's scale.

    `se` adds two standard errors to each side, `partial_resid` the residuals, and `smooth` their
    lowess line. All panels share their y limits, unless `ylim="free"`. Returns the figure, or with
    `plot=False` a frame of `x`, `y` and `se` for each term.

    >>> termplot(lm("mpg ~ log(wt) + factor(cyl)", data=mtcars), se=True).axes[0].get_xlabel()
    'wt'
    """
    if not span_smth > 0:
        raise ArgumentError("span_smth must be positive.")
    for col in (col_term, col_se, col_smth):
        marks.line_style({"col": col})
    style = styled(graphics, col=col_res, cex=cex, pch=pch)
    rows = FittedRows(model, "termplot", style, Caller(termplot))
    labels = [label for label in rows.chosen_terms(terms) if label in rows.fit.terms.variables]
    if not labels:
        raise ArgumentError("termplot() cannot draw an interaction. Try plot_bands().")
    if any(len(term) > 1 for term in rows.fit.terms.terms):
        warn(
            "termplot() leaves out interactions, so these are not whole effects. Try plot_bands()."
        )
    components = rows.components(labels, se)
    variables = [_underlying_variable(rows, label) for label in labels]
    names = [name for name, _ in variables]
    if not plot:  # Where two terms have one variable, their labels tell them apart.
        keys = names if len(set(names)) == len(names) else labels
        frames = (
            _as_frame(*_curve(one, x)) for one, (_, x) in zip(components, variables, strict=True)
        )
        return Fields(zip(keys, frames, strict=True))  # type: ignore[return-value]
    style, axes = rows.style, rows.term_panels(len(labels))
    for ax, component, (_, x) in zip(axes, components, variables, strict=True):
        across, partial = on_axis(ax.xaxis, x), component[0] + rows.working_residuals
        at, (heights, *errors) = _curve(component, x)
        _draw_curve(ax, at, heights, {"col": col_term, "lwd": lwd_term})
        for bound in (heights + times * error for error in errors for times in (2, -2)):
            _draw_curve(ax, at, bound, {"col": col_se, "lty": lty_se, "lwd": lwd_se})
        name_levels(ax.xaxis, x)
        if partial_resid:
            marks.points(ax, across, partial, style)
        if smooth and not isinstance(x, Factor):
            marks.line(ax, *smoothed(across, partial, span_smth), {"col": col_smth, "lty": 2})
        if rug:
            marks.rug(ax, across, {})
        if rug and partial_resid:
            marks.rug(ax, partial, {}, side=2)
    partials = [f"Partial for {label}" for label in labels]
    titles = zip(repeat(None), cycle(xlabs or names), cycle(ylabs or partials))
    return surround.finish_panels(list(zip(axes, titles, strict=False)), _with_limits(style, axes))


def _with_limits(style: Style, axes: Sequence[Any]) -> Style:
    if not isinstance(limits := style.get("ylim", "common"), str):
        return style
    ends = np.array([ax.get_ylim() for ax in axes])
    is_common = choose("ylim", limits, ("common", "free")) == "common"
    return style | {"ylim": (ends.min(), ends.max()) if is_common else None}


def _curve(component: np.ndarray, x: Value) -> tuple[Value, np.ndarray]:
    """A component at each distinct value of its variable, in order."""
    first = np.unique(stored_array(x).ravel(), return_index=True)[1]
    return take(x, first), component[:, first]


def _as_frame(x: Value, component: np.ndarray) -> PrintedFrame:
    columns = {"x": to_pandas(x), **dict(zip(("y", "se"), component, strict=False))}
    return PrintedFrame(columns, pd.RangeIndex(1, len(x) + 1))


def _draw_curve(ax: Any, x: Value, heights: np.ndarray, style: Style) -> None:
    places = on_axis(ax.xaxis, x)
    if isinstance(x, Factor):
        ends = places - _LEVEL_WIDTH, places + _LEVEL_WIDTH
        ax.hlines(heights, *ends, **marks.line_style(style))
    else:
        marks.line(ax, places, heights, style)
