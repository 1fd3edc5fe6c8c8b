"""Marginal means, hypotheses and random effects, drawn as points on their intervals."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
import scipy

from rlike.after.coefficients.wald import confint
from rlike.after.glht.glht import LinearHypotheses
from rlike.after.glht.glht_results import HypothesesSummary, SimultaneousIntervals
from rlike.after.means.arrows import comparison_arrows
from rlike.after.means.contrasts import contrast
from rlike.after.means.inference import Inference
from rlike.after.means.linear_functions import UNCHANGED
from rlike.after.means.means_table import MeansList, MeansTable
from rlike.after.means.shown import Shown
from rlike.after.means.views import bounds_of
from rlike.arguments.matching import checked
from rlike.dispatch import method
from rlike.errors import ArgumentError, check_level
from rlike.language.values.level_names import name_of
from rlike.plots.base.pairs import pairs
from rlike.plots.base.plot import plot
from rlike.plots.drawing import canvas, marks, surround
from rlike.plots.drawing.keywords import Style, SymbolPlot, graphical, styled
from rlike.plots.drawing.returned import Axes, AxesOrFigure
from rlike.results.random_effects import RandomEffects

_MOST_NAMES = 20  # The most names of groups that a panel has room for.


@method(pairs, MeansTable, MeansList)
def _pairs(x: MeansTable | MeansList, reverse: bool = False, **options: Any) -> MeansTable:
    """In R the generic of the scatterplot matrix also gives all differences between means."""
    if "method" in options:
        raise ArgumentError("pairs() has no method but its own. Use contrast().")
    Shown.by(x, "pairs")
    table: MeansTable = checked(contrast)(x, "revpairwise" if reverse else "pairwise", **options)
    return table


def _draw(
    ax: Any, names: Sequence[str], values: np.ndarray, style: Style, horizontal: bool = True
) -> None:
    """`values` has the estimates and their two bounds. An unbounded side has no end mark."""
    places, finite = np.arange(len(names), dtype=float), values[np.isfinite(values)]
    beyond: Any = (0, 1)
    if finite.size:  # An unbounded side runs on for a quarter of the range.
        beyond = finite.min() - np.ptp(finite) / 4, finite.max() + np.ptp(finite) / 4
    for place, bounds in zip(places, values[1:].T, strict=True):
        x, y = _oriented(bounds.clip(*beyond), [place] * 2, horizontal)
        ends = {"marker": "|" if horizontal else "_", "markevery": np.isfinite(bounds).tolist()}
        marks.line(ax, x, y, style, **ends)
    x, y = _oriented(values[0], places, horizontal)
    marks.points(ax, x, y, style)
    axis = ax.yaxis if horizontal else ax.xaxis
    surround.name_ticks(axis, names, places, margin=0.5)
    axis.grid(color="0.85", linewidth=0.5)
    ax.set_axisbelow(True)


def _oriented(values: Any, places: Any, horizontal: bool) -> tuple[Any, Any]:
    return (values, places) if horizontal else (places, values)


def _point(ax: Any, estimates: np.ndarray, ends: np.ndarray, horizontal: bool) -> None:
    arrow = {"arrowstyle": "->", "color": "C3", "shrinkA": 0, "shrinkB": 0}
    for side, place in np.argwhere(np.isfinite(ends)):
        tip = _oriented(ends[side, place], place - 0.15, horizontal)
        tail = _oriented(estimates[place], place - 0.15, horizontal)
        ax.annotate("", tip, tail, arrowprops=arrow)
        ax.update_datalim([tip])


def _letter(ax: Any, words: Sequence[str], estimates: np.ndarray, horizontal: bool) -> None:
    shift, look = ((0, 6), {"ha": "center"}) if horizontal else ((6, 0), {"va": "center"})
    look |= {"textcoords": "offset points"} | surround.font()
    for place, (word, estimate) in enumerate(zip(words, estimates, strict=True)):
        ax.annotate(word.replace(" ", ""), _oriented(estimate, place, horizontal), shift, **look)


@method(plot, MeansTable, MeansList)
@graphical
def _plot_means(
    x: MeansTable | MeansList,
    type: str | None = None,
    by: Any = UNCHANGED,
    level: float | None = None,
    adjust: str | None = None,
    comparisons: bool = False,
    alpha: float = 0.05,
    horizontal: bool = True,
    **graphics: Unpack[SymbolPlot],
) -> AxesOrFigure:
    """A panel for each group. The letters of a table from `cld` stand beside its points.

    With `comparisons`, `adjust` is for the arrows, and otherwise for the intervals.
    """
    check_level("alpha", alpha)
    given = table = next(iter(x.values())) if isinstance(x, MeansList) else x
    view = dict(type=type, level=level, adjust=None if comparisons else adjust)
    is_drawable = table._has_labels() and bounds_of(table) and table._layout.results[0] in table
    if not is_drawable or by is not UNCHANGED or any(one is not None for one in view.values()):
        table = Shown.by(x, "plot").viewed(by=by, infer=[True, False], **view).table()
    legend, style = table._layout, styled(graphics, pch=19)
    heading, primary = (
        legend.results[0],
        [one for one in legend.labels.values() if one not in legend.by],
    )
    values = table[[heading, *bounds_of(table)]].to_numpy(float, na_value=np.nan).T
    labels = {name: list(map(name_of, table[name])) for name in legend.labels.values()}
    panels: dict[str, list[int]] = {}
    for row in range(len(table)):
        title = ", ".join(f"{name} = {labels[name][row]}" for name in legend.by)
        panels.setdefault(title, []).append(row)
    if not 0 < len(panels) <= canvas.MOST_PANELS:
        raise ArgumentError(
            f"There are {len(panels)} groups, but a plot takes 1 to {canvas.MOST_PANELS}."
        )
    arrows = None
    if comparisons:
        means = Shown.by(table, "plot").functions
        arrows = Inference(means).undone(comparison_arrows(means, adjust, alpha))
    axes, drawn = canvas.panels_on_one_scale(len(panels), style, "x" if horizontal else "y"), []
    for (title, rows), ax in zip(panels.items(), axes, strict=True):
        names = [" ".join(labels[name][row] for name in primary) for row in rows]
        _draw(ax, names, values[:, rows], style, horizontal)
        if arrows is not None:
            _point(ax, values[0, rows], arrows[:, rows], horizontal)
        if ".group" in given:
            _letter(ax, given[".group"].to_numpy()[rows], values[0, rows], horizontal)
        drawn.append((ax, (title, *_oriented(heading, ":".join(primary), horizontal))))
    return surround.finish_each(drawn, style)


@method(plot, LinearHypotheses, HypothesesSummary, SimultaneousIntervals)
@graphical
def _plot_hypotheses(x: Any, **graphics: Unpack[SymbolPlot]) -> Axes:
    intervals = x if isinstance(x, SimultaneousIntervals) else confint(x)
    style, table = styled(graphics, pch=19), intervals.confint[::-1]
    ax = canvas.fresh_axes(style)
    _draw(ax, table.index.tolist(), table.to_numpy().T, style)
    for null in set(intervals.hypotheses.rhs.tolist()):
        ax.axvline(null, **marks.line_style({"lty": "dashed", "lwd": 0.6}))
    return surround.finish(ax, style, (intervals.title, "Linear Function", ""))


@method(plot, RandomEffects)
@graphical
def _plot_effects(
    x: RandomEffects, level: float = 0.95, **graphics: Unpack[SymbolPlot]
) -> AxesOrFigure:
    """A panel for each effect, with the groups sorted by their first effect."""
    check_level("level", level)
    style, drawn = styled(graphics, pch=19), []
    panels = iter(canvas.panels(sum(table.shape[1] for table in x.values()), style))
    for name, table in x.items():
        modes, heights = table.to_numpy(), np.arange(len(table))
        order = np.argsort(modes[:, 0], kind="stable")
        for place, effect in enumerate(table.columns):
            ax, values = next(panels), modes[order, place]
            if x.postVar:
                margins = scipy.special.ndtri((1 + level) / 2) * x.errors(name)[order, place]
                ax.hlines(heights, values - margins, values + margins, **marks.line_style(style))
            marks.points(ax, values, heights, style, scale=0.7)
            ax.axvline(0, **marks.GUIDE)
            step = -(-len(table) // _MOST_NAMES)
            surround.name_ticks(ax.yaxis, table.index[order][::step], heights[::step])
            drawn.append((ax, ("", effect, name)))
    return surround.finish_panels(drawn, style)
