"""R's six diagnostic panels for a fit, and the one for a fit with random effects."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd
import scipy

from rlike.dispatch import method
from rlike.errors import ArgumentError, DataError, warn
from rlike.fits.capabilities import GroupedFit
from rlike.fits.extract import residuals
from rlike.fits.fit import Fit
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.deparse import deparse_lines
from rlike.language.formulas.syntax import Call
from rlike.language.values.convert import to_value
from rlike.language.values.kinds import take
from rlike.language.values.row_labels import matched_to
from rlike.plots.base.histogram import pretty
from rlike.plots.base.lowess import smooth
from rlike.plots.base.normal import by_rank, plotting_positions, through_quartiles
from rlike.plots.base.plot import plot
from rlike.plots.drawing import by_item, canvas, marks, surround
from rlike.plots.drawing.keywords import Style, SymbolPlot, graphical, styled
from rlike.plots.drawing.point_labels import MOST_LABELS, label_points, largest
from rlike.plots.drawing.surround import Titles
from rlike.plots.fits.fitted_rows import FittedRows, reader_of

_COOKS = "Cook's distance"
_CONTOUR = {"color": "0.5", "linestyle": "--", "linewidth": 1}
# R takes leverages for equal if they differ by 1e-11, but not by 1e-9: see tests/plots/record.R.
_EQUAL_LEVERAGES = 1e-10
_MARGIN = 0.04  # ?par: an axis reaches beyond the data by this share of their range.


@method(plot, Fit)
@graphical
def _plot_fit(
    x: Fit,
    y: Any = None,
    which: int | Sequence[int] = (1, 2, 3, 5),
    id_n: int | None = 3,
    labels_id: Any = None,
    cex_id: float = 0.8,
    caption: Sequence[str] | None = None,
    sub_caption: str | None = None,
    ask: bool = False,  # R waits between pages. Here every page stays open.
    add_smooth: bool = True,
    cook_levels: Sequence[float] = (0.5, 1),
    **graphics: Unpack[SymbolPlot],
) -> Any:
    canvas.pyplot()
    chosen = np.ravel(which if y is None else y).tolist()  # R has `which` in second place.
    if not chosen or not all(number in range(1, 7) for number in chosen):
        raise ArgumentError(f"which takes panel numbers from 1 to 6, not {chosen!r}.")
    if not 0 <= (id_n or 0) <= MOST_LABELS or min(cook_levels, default=1) <= 0:
        raise ArgumentError(f"id_n must lie in 0..{MOST_LABELS}, and cook_levels be positive.")
    options = {"id_n": id_n or 0, "labels_id": labels_id, "cex_id": cex_id}
    options |= {"add_smooth": add_smooth, "cook_levels": cook_levels}
    panels = Diagnostics(x, styled(graphics) | options, Caller(plot))
    drawn, style = panels.draw(sorted(set(map(int, chosen))), caption), panels.style
    if sub_caption is not None or canvas.has_own_figure(style):
        text = _short_call(x) if sub_caption is None else sub_caption
        drawn[0][0].figure.supxlabel(text, **surround.font())
    return surround.finish_panels(drawn, style)


@method(plot, GroupedFit)
@graphical
def _plot_residuals(x: GroupedFit, **graphics: Unpack[SymbolPlot]) -> Any:
    frame = x.source.in_memory("plot()").frame
    rows = frame.selected if frame.pads else frame.rows
    read = reader_of(x, Caller(plot))
    style = by_item.on_rows(styled(graphics), frame.index, rows, read, has_labels=frame.has_labels)
    ax = canvas.fresh_axes(style)
    marks.points(ax, x.fitted_values, residuals(x, "pearson"), style)
    ax.axhline(0, **marks.GUIDE)
    return surround.finish(ax, style, ("", "Fitted values", "Pearson residuals"))


def _short_call(fit: Fit) -> str:
    call = deparse_lines(Call(fit.call.node.function, fit.call.node.arguments[:1], (None,)), 80)
    return call[0][:75] + " ..." * (len(call) > 1 or len(call[0]) > 75)


def _name_contour(ax: Any, value: float, point: Any, shift: float) -> None:
    """Write a contour's value `shift` points to the right of `point`, or left if negative."""
    look = {"color": "0.5", "fontsize": 8, "ha": "left" if shift > 0 else "right", "va": "center"}
    place = {"annotation_clip": True, "textcoords": "offset points"}
    ax.annotate(f"{value:g}", point, (shift, 0), **look, **place)


def _half_normal(probabilities: np.ndarray) -> np.ndarray:
    return np.asarray(scipy.special.ndtri((1 + probabilities) / 2))


class Diagnostics(FittedRows):
    """One method to draw each panel. Each returns the panel's titles."""

    def __init__(self, model: Any, style: Style, caller: Caller) -> None:
        super().__init__(model, "plot", style, caller)
        if not self.fit.df_residual or not self.fit.deviance:
            raise ArgumentError("The model fits every row exactly, so it has no residuals to plot.")
        rows, counted = self.influence, self.counted
        self.hat, self.cooks = rows.hat[counted], rows.cooks[counted]
        self.standardised = rows.standardised_pearson[counted]
        self.usable = self.hat < 1
        self.own_labels = self._given_labels(style["labels_id"])
        if self.has_normal_errors:
            self.residuals, self.fitted_name = self.working_residuals, "Fitted values"
            self.residual_name, self.standard_name = "Residuals", "Standardized residuals"
        else:
            self.residuals, self.fitted_name = rows.pearson[counted], "Predicted values"
            self.residual_name, self.standard_name = "Pearson Residuals", "Std. Pearson resid."

    def _given_labels(self, given: Any) -> Any:
        if given is None:
            return None
        index = (frame := self.matrix.frame).index
        if isinstance(given, pd.Series) and frame.has_labels and not given.index.equals(index):
            return to_value(matched_to(given, self.labels, "labels_id"), "labels_id")
        column = self.read(given) if isinstance(given, str) else given
        value = to_value(column, "labels_id")
        if len(value) == len(index):
            return take(value, self.positions)
        if len(value) == len(self.matrix):
            return take(value, self.counted)
        raise DataError(f"labels_id has {len(value)} values, but there are {len(index)} rows.")

    def draw(self, numbers: list[int], captions: Sequence[str] | None) -> list[tuple[Any, Titles]]:
        panels = [self.residuals_against_fitted, self.normal_quantiles, self.scale_location]
        panels += [
            self.cooks_distances,
            self.residuals_against_leverage,
            self.cooks_against_leverage,
        ]
        if not self.usable.all() and numbers != [1]:
            exact = ", ".join(self.names(np.flatnonzero(~self.usable)[:10]))
            warn(f"Rows of leverage 1 have no standardized residual, and are not plotted: {exact}.")
        given, drawn = dict(enumerate(captions or (), start=1)), []
        for number, ax in zip(numbers, canvas.panels(len(numbers), self.style), strict=True):
            own, across, up = panels[number - 1](ax)
            drawn.append((ax, (own if captions is None else given.get(number, ""), across, up)))
        return drawn

    def _scatter(
        self, ax: Any, x: np.ndarray, y: np.ndarray, extremeness: np.ndarray, smoothed: bool = True
    ) -> None:
        shown = slice(None) if self.usable.all() else np.flatnonzero(~np.isnan(y))
        marks.points(ax, x[shown], y[shown], by_item.at(self.style, shown, len(x)))
        if smoothed and self.style["add_smooth"]:
            look = {"lwd": 1.3} | self.style | {"col": 2}
            # ?plot.lm: a smoother must not take a glm's skewed residuals for outliers.
            marks.line(ax, *smooth(x, y, passes=3 if self.has_normal_errors else 0), look)
        ax.margins(y=0.1)
        ax.locator_params("x", nbins=6)  # Long numbers would overlap.
        self._mark(ax, x, y, extremeness)

    def _mark(self, ax: Any, x: np.ndarray, y: np.ndarray, extremeness: np.ndarray) -> None:
        rows = largest(extremeness, self.style["id_n"])
        if self.own_labels is None:
            names = self.names(rows)
        else:
            names = surround.words(take(self.own_labels, rows), "labels_id")
        label_points(ax, x[rows], y[rows], names, self.style["cex_id"])

    def residuals_against_fitted(self, ax: Any) -> Titles:
        self._scatter(ax, self.linear, self.residuals, self.residuals)
        ax.axhline(0, **marks.GUIDE)
        return "Residuals vs Fitted", self.fitted_name, self.residual_name

    def normal_quantiles(self, ax: Any) -> Titles:
        values, name, quantile = self.standardised, self.standard_name, scipy.special.ndtri
        if not self.has_normal_errors:
            values = np.abs(self.influence.standardised[self.counted])
            name, quantile = "|Std. Deviance resid.|", _half_normal
        scores, usable = np.full(len(values), np.nan), values[self.usable]
        scores[self.usable] = by_rank(usable, quantile(plotting_positions(len(usable))))
        self._scatter(ax, scores, values, values, smoothed=False)
        guide = {"col": "gray50", "lty": "dotted"}
        marks.straight_line(ax, *through_quartiles(usable, quantile), guide)
        return "Q-Q Residuals", "Theoretical Quantiles", name

    def scale_location(self, ax: Any) -> Titles:
        self._scatter(ax, self.linear, np.sqrt(np.abs(self.standardised)), self.standardised)
        ax.set_ylim(bottom=0)
        return "Scale-Location", self.fitted_name, f"√|{self.standard_name}|"

    def cooks_distances(self, ax: Any) -> Titles:
        numbers = np.arange(len(self.cooks)) + 1.0
        marks.spikes(ax, numbers, self.cooks, {"lwd": 0.8} | self.style)
        self._mark(ax, numbers, self.cooks, self.cooks)
        return _COOKS, "Obs. number", _COOKS

    def residuals_against_leverage(self, ax: Any) -> Titles:
        if np.ptp(self.hat) <= _EQUAL_LEVERAGES * self.hat.mean() and self.fit.design.factors:
            return self._by_level(ax)
        self._scatter(ax, self.hat, self.standardised, self.cooks)
        highest = (1 + _MARGIN) * self.hat[self.usable].max() or 1
        ax.set_xlim(-_MARGIN * highest, highest)
        canvas.hold_limits(ax)
        ax.axhline(0, **marks.GUIDE)
        ax.axvline(0, **marks.GUIDE)
        hat = np.linspace(highest / (1 + _MARGIN) / 100, min(highest, 1), 101)  # As R draws them.
        for distance in self.style["cook_levels"]:
            contour = np.sqrt(distance * self.fit.rank * (1 - hat) / hat)
            for heights in (contour, -contour):
                ax.plot(hat, heights, **_CONTOUR)
                _name_contour(ax, distance, (hat[-1], heights[-1]), 3)
        if self.style["cook_levels"]:
            look = {"frameon": False, "fontsize": 8, "labelcolor": "0.5"}
            ax.legend(ax.lines[-1:], [_COOKS], loc="lower left", **look)
        return "Residuals vs Leverage", "Leverage", self.standard_name

    def _by_level(self, ax: Any) -> Titles:
        """In a balanced design all leverages are equal, so the factors' levels take their place."""
        factors = self.fit.design.factors
        cells = self.matrix.cells(list(factors), self.positions).astype(float)
        self._scatter(ax, cells, self.standardised, self.standardised)
        name, first = next(iter(factors.items()))
        width = np.prod([len(factor.levels) for factor in factors.values()]) / len(first.levels)
        starts = width * np.arange(len(first.levels) + 1) - 0.5
        surround.name_ticks(ax.xaxis, first.levels, starts[:-1] + width / 2)
        ax.set_xlim(starts[0], starts[-1])
        ax.axhline(0, **marks.GUIDE)
        for start in starts[1:-1]:
            ax.axvline(start, **marks.GUIDE)
        heading = "Constant Leverage:\n Residuals vs Factor Levels"
        return heading, f"Factor Level Combinations ({name})", self.standard_name

    def cooks_against_leverage(self, ax: Any) -> Titles:
        odds = self.hat / np.where(self.usable, 1 - self.hat, np.nan)
        self._scatter(ax, odds, self.cooks, self.cooks)
        right, top = (1 + _MARGIN) * np.nanmax(odds), (1 + 2 * _MARGIN) * np.nanmax(self.cooks)
        ax.set(xlim=(-_MARGIN * right, right), ylim=(-_MARGIN * top, top))
        ticks = pretty(0, self.hat[self.usable].max(), 5)
        ticks = ticks[ticks <= right / (1 + right)]
        ax.set_xticks(ticks / (1 - ticks), [f"{tick:g}" for tick in ticks])
        sizes = np.abs(self.standardised[self.usable])
        for size in pretty(sizes.min(), sizes.max(), 5):  # Lines of equal standardized residual.
            slope = size**2 / self.fit.rank
            end = min(right, top / slope) if slope else right
            ax.plot([0, end], [0, slope * end], **_CONTOUR)
            _name_contour(ax, size, (0.98 * end, 0.98 * slope * end), -4)
        return "Cook's dist vs Leverage* hᵢᵢ/(1 − hᵢᵢ)", "Leverage hᵢᵢ", _COOKS
