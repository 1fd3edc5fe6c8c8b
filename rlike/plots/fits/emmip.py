"""The interaction plot of marginal means."""

from typing import Any, Unpack

import numpy as np

from rlike.after.means.inference import Inference
from rlike.after.means.marginal import emmeans, formula_variables
from rlike.after.means.shown import Shown
from rlike.errors import ArgumentError
from rlike.language.formulas.terms import Formula, as_formula
from rlike.language.values.kinds import numbers
from rlike.plots.base.legend import draw_legend
from rlike.plots.drawing import by_item, canvas, marks, surround
from rlike.plots.drawing.canvas import MOST_PANELS
from rlike.plots.drawing.keywords import SymbolPlot, graphical, styled
from rlike.plots.drawing.returned import AxesOrFigure

# The lines share this much of a step along the x axis, so that their intervals lie side by side.
_DODGE = 0.2


@graphical
def emmip(
    object: Any,
    formula: str | Formula,
    CIs: bool = False,
    *,
    at: dict[str, Any] | None = None,
    type: str | None = None,
    weights: Any = "equal",
    cov_reduce: Any = None,
    level: float | None = None,
    plotit: bool = True,
    mode: str | None = None,
    **graphics: Unpack[SymbolPlot],
) -> AxesOrFigure:
    """Plot marginal means: "a ~ b | c" has a line for each a, across b, in a panel for each c.

    `CIs` adds their intervals. `plotit=False` returns the means. The rest is as in `emmeans`.

    >>> ax = emmip(lm("breaks ~ wool * tension", data=warpbreaks), "wool ~ tension")
    >>> ax.lines[0].get_ydata().round(2).tolist()
    [44.56, 24.0, 24.56]
    """
    traces, across, by = formula_variables(as_formula(formula))
    if not across:
        raise ArgumentError(f"The formula must be like lines ~ across | panels, not {formula}.")
    options = {"at": at, "type": type, "weights": weights, "cov_reduce": cov_reduce}
    options |= {} if mode is None else {"mode": mode}
    table = emmeans(object, [*traces, *across], by, level=level, **options)
    if not plotit:
        return table  # type: ignore[return-value]  # Editors are told the usual type.
    means = Shown.by(table, "emmip").functions
    inference, lines = Inference(means), means.cells.groups(traces)
    if max(len(inference.groups), count := len(lines.first)) > MOST_PANELS:
        raise ArgumentError(
            f"There are over {MOST_PANELS} lines or panels. Choose levels with at=."
        )
    (heading, estimates), *_, (_, low), (_, high) = inference.columns().items()
    steps = means.cells.groups(across)
    is_numeric = len(across) == 1 and isinstance(means.levels[across[0]], np.ndarray)
    x = numbers(means.column(across[0])) if is_numeric else steps.of_row + 1.0
    if CIs:
        step = np.diff(np.unique(x)).min() if np.ptp(x) else 1
        x = x + _DODGE * step * (lines.of_row - (count - 1) / 2) / count
    names = means.take(lines.first).row_labels(traces)
    style = styled(graphics, col=list(range(1, count + 1)), pch=19, lty=1, type="o")
    style = by_item.matched(style, names)
    looks, drawn = by_item.styles(style, count), []
    axes = canvas.panels_on_one_scale(len(inference.groups), style, "y")
    for rows, ax in zip(inference.groups, axes, strict=True):
        for line, look in enumerate(looks):
            own = rows[lines.of_row[rows] == line]
            own = own[np.argsort(x[own])]
            marks.trace(ax, x[own], estimates[own], look)
            for row in own if CIs else ():
                marks.line(ax, [x[row]] * 2, [low[row], high[row]], look, marker="_")
        if not is_numeric:
            surround.name_ticks(ax.xaxis, means.take(steps.first).row_labels(across))
        title = ", ".join(f"{name} = {means.row_labels([name])[rows[0]]}" for name in means.view.by)
        drawn.append((ax, (title, ":".join(across), heading)))
    if traces:
        entries = by_item.by_argument(looks, ("col", "lty", "pch"))
        draw_legend(axes[-1], names, entries, title=":".join(traces), loc="best")
    return surround.finish_each(drawn, style)
