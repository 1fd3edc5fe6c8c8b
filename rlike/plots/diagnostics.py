"""R's six diagnostic panels for a fit."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlike.errors import ArgumentError, warn
from rlike.fits.by_row import linear_predictor
from rlike.formulas.deparse import deparse_lines
from rlike.formulas.syntax import Call
from rlike.inference.influence import Influence
from rlike.plots import canvas, marks
from rlike.plots.breaks import pretty
from rlike.plots.canvas import PLAIN_TEXT, Titles
from rlike.plots.one_variable import normal_scores, quartile_line
from rlike.results.cells import row_names

_MOST_SMOOTHED = 100_000
_STANDARDISED = "Standardized residuals"
_COOKS = "Cook's distance"
_GUIDE = {"color": "0.6", "linestyle": ":", "linewidth": 1}
_CONTOUR = {"color": "0.5", "linestyle": "--", "linewidth": 1}
_NOTE = {"color": "0.5", "fontsize": 8, "annotation_clip": True, "textcoords": "offset points"}


def lowess(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The smoother's x and y, with R's settings. Huge data are first thinned evenly along x."""
    order = np.argsort(x, kind="stable")
    if len(order) > _MOST_SMOOTHED:
        order = order[np.linspace(0, len(order) - 1, _MOST_SMOOTHED).astype(int)]
    smooth = canvas.from_extra("statsmodels.nonparametric.smoothers_lowess").lowess
    with np.errstate(all="ignore"):
        return np.asarray(smooth(y[order], x[order], 2 / 3, 3, 0.01 * np.ptp(x), is_sorted=True).T)


class Diagnostics:
    """The rows of a fit that have weight, and one method to draw each panel."""

    def __init__(self, model: Any, marked: int, col: Any, pch: Any, lty: Any, cex: float) -> None:
        rows = Influence(model, "plot")
        self.fit, self.matrix, counted = rows.fit, rows.matrix, rows.counted
        if not self.fit.df_residual or not self.fit.deviance:
            raise ArgumentError("The model fits every row exactly, so it has no residuals to plot.")
        self.marked, self.col, self.pch, self.lty, self.cex = marked, col, pch, lty, cex
        self.positions = np.arange(len(rows.frame.index))[rows.matrix.positions(slice(None))][
            counted
        ]
        self.labels = rows.frame.labels[counted]
        self.fitted = linear_predictor(self.fit.estimates, rows.matrix)[counted]
        self.residuals = rows.frame.responses()[0][counted] - self.fitted
        self.hat, self.cooks = rows.hat[counted], rows.cooks[counted]
        self.standardised = rows.standardised[counted]
        self.usable = self.hat < 1

    def draw(self, which: int | Sequence[int], ax: Any) -> list[tuple[Any, Titles]]:
        panels = [
            self.against_fitted,
            self.normal,
            self.scale,
            self.distances,
            self.leverage,
            self.both,
        ]
        chosen = sorted(set(np.ravel(which).tolist()))
        if not chosen or not set(chosen) <= set(range(1, 7)):
            raise ArgumentError(f"which takes panel numbers from 1 to 6, not {which!r}.")
        if not self.usable.all() and set(chosen) != {1}:
            exact = ", ".join(row_names(self.labels[~self.usable][:10]))
            warn(f"Rows of leverage 1 have no standardized residual, and are not plotted: {exact}.")
        axes = canvas.panels(len(chosen), ax)
        drawn = [
            (one, panels[int(number) - 1](one)) for number, one in zip(chosen, axes, strict=True)
        ]
        if ax is None:
            call = deparse_lines(
                Call(self.fit.call.node.function, self.fit.call.node.arguments[:1], (None,)), 80
            )
            caption = call[0][:75] + " ..." * (len(call) > 1 or len(call[0]) > 75)
            axes[0].figure.supxlabel(caption, fontsize=10, **PLAIN_TEXT)
        return drawn

    def _scatter(
        self, ax: Any, x: np.ndarray, y: np.ndarray, extremeness: np.ndarray, *, smooth: bool
    ) -> None:
        shown = ~np.isnan(y)
        marks.points(
            ax, x[shown], y[shown], self.col, self.pch, cex=self.cex, rows=self.positions[shown]
        )
        if smooth:
            ax.plot(*lowess(x[shown], y[shown]), **marks.line_style(2, self.lty, 1.3))
        ax.margins(y=0.1)
        ax.locator_params("x", nbins=6)  # Long numbers would overlap.
        self._mark(ax, x, y, extremeness)

    def _mark(self, ax: Any, x: np.ndarray, y: np.ndarray, extremeness: np.ndarray) -> None:
        worst = np.argsort(-np.abs(extremeness), kind="stable")[: self.marked]
        worst = worst[~np.isnan(y[worst])]
        across, up = (
            (one[worst] - np.nanmin(one)) / (np.nanmax(one) - np.nanmin(one) or 1) for one in (x, y)
        )
        for rank, (row, label) in enumerate(zip(worst, row_names(self.labels[worst]), strict=True)):
            side = -1 if across[rank] > 0.5 else 1
            near = (abs(across[:rank] - across[rank]) < 0.25) & (abs(up[:rank] - up[rank]) < 0.04)
            place = {
                "ha": "right" if side < 0 else "left",
                "va": "center",
                "textcoords": "offset points",
            }
            ax.annotate(
                label,
                (x[row], y[row]),
                (5 * side, -9 * near.sum()),
                fontsize=8,
                **place,
                **PLAIN_TEXT,
            )

    def against_fitted(self, ax: Any) -> Titles:
        self._scatter(ax, self.fitted, self.residuals, self.residuals, smooth=True)
        ax.axhline(0, **_GUIDE)
        return "Residuals vs Fitted", "Fitted values", "Residuals"

    def normal(self, ax: Any) -> Titles:
        scores = np.full(len(self.hat), np.nan)
        scores[self.usable] = normal_scores(self.standardised[self.usable])
        self._scatter(ax, scores, self.standardised, self.standardised, smooth=False)
        quartile_line(ax, self.standardised[self.usable], _GUIDE | {"color": "0.5"})
        return "Q-Q Residuals", "Theoretical Quantiles", _STANDARDISED

    def scale(self, ax: Any) -> Titles:
        self._scatter(
            ax, self.fitted, np.sqrt(np.abs(self.standardised)), self.standardised, smooth=True
        )
        ax.set_ylim(bottom=0)
        return "Scale-Location", "Fitted values", f"√|{_STANDARDISED}|"

    def distances(self, ax: Any) -> Titles:
        numbers, heights = np.arange(len(self.cooks)) + 1.0, np.nan_to_num(self.cooks)
        # Among very many rows, a pixel shows only its tallest spike.
        groups = np.array_split(np.arange(len(heights)), min(len(heights), 5000))
        tallest = [group[heights[group].argmax()] for group in groups]
        ax.vlines(
            numbers[tallest],
            0,
            heights[tallest],
            linewidth=0.8,
            color=marks.colour(None if np.ndim(self.col) else self.col),
        )
        self._mark(ax, numbers, self.cooks, self.cooks)
        return _COOKS, "Obs. number", _COOKS

    def leverage(self, ax: Any) -> Titles:
        if np.ptp(self.hat) <= 1e-10 * self.hat.mean() and self.fit.design.factors:
            return self._by_level(ax)
        self._scatter(ax, self.hat, self.standardised, self.cooks, smooth=True)
        highest = 1.04 * self.hat[self.usable].max() or 1
        ax.set_xlim(-0.04 * highest, highest)
        canvas.hold_limits(ax)
        ax.axhline(0, **_GUIDE)
        ax.axvline(0, **_GUIDE)
        hat = np.linspace(highest / 104, min(highest, 1), 101)
        for distance in (0.5, 1):
            contour = np.sqrt(distance * self.fit.rank * (1 - hat) / hat)
            for heights in (contour, -contour):
                ax.plot(hat, heights, **_CONTOUR)
                ax.annotate(f"{distance:g}", (hat[-1], heights[-1]), (3, 0), va="center", **_NOTE)
        ax.legend(
            ax.lines[-1:], [_COOKS], loc="lower left", frameon=False, fontsize=8, labelcolor="0.5"
        )
        return "Residuals vs Leverage", "Leverage", _STANDARDISED

    def _by_level(self, ax: Any) -> Titles:
        """In a balanced design all leverages are equal, so the factors' levels take their place."""
        factors = self.fit.design.factors
        cells = self.matrix.cells(list(factors), self.positions).astype(float)
        self._scatter(ax, cells, self.standardised, self.standardised, smooth=True)
        name, first = next(iter(factors.items()))
        width = np.prod([len(factor.levels) for factor in factors.values()]) / len(first.levels)
        starts = width * np.arange(len(first.levels) + 1) - 0.5
        ax.set_xticks(starts[:-1] + width / 2, first.levels, **PLAIN_TEXT)
        ax.set_xlim(starts[0], starts[-1])
        ax.axhline(0, **_GUIDE)
        for start in starts[1:-1]:
            ax.axvline(start, **_GUIDE)
        return (
            "Constant Leverage:\n Residuals vs Factor Levels",
            f"Factor Level Combinations ({name})",
            _STANDARDISED,
        )

    def both(self, ax: Any) -> Titles:
        odds = self.hat / np.where(self.usable, 1 - self.hat, np.nan)
        self._scatter(ax, odds, self.cooks, self.cooks, smooth=True)
        right, top = 1.04 * np.nanmax(odds), 1.08 * np.nanmax(self.cooks)
        ax.set(xlim=(-0.04 * right, right), ylim=(-0.04 * top, top))
        ticks = pretty(0, self.hat[self.usable].max(), 5)
        ticks = ticks[ticks <= right / (1 + right)]
        ax.set_xticks(ticks / (1 - ticks), [f"{tick:g}" for tick in ticks])
        sizes = np.abs(self.standardised[self.usable])
        for size in pretty(sizes.min(), sizes.max(), 5):  # Lines of equal standardized residual.
            slope = size**2 / self.fit.rank
            end = min(right, top / slope) if slope else right
            ax.plot([0, end], [0, slope * end], **_CONTOUR)
            ax.annotate(
                f"{size:g}",
                (0.98 * end, 0.98 * slope * end),
                (-4, 0),
                ha="right",
                va="center",
                **_NOTE,
            )
        return "Cook's dist vs Leverage* hᵢᵢ/(1 − hᵢᵢ)", "Leverage hᵢᵢ", _COOKS
