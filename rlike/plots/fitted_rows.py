"""The rows of a fit that have weight, as its plots see them."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from rlike.data.values import Value, take
from rlike.errors import ArgumentError
from rlike.fits.by_row import linear_predictor
from rlike.fits.fit import Fit
from rlike.formulas.caller import Caller
from rlike.inference.influence import Influence
from rlike.plots import by_item
from rlike.plots.coordinates import column_reader
from rlike.plots.keywords import Style
from rlike.plots.point_labels import MOST_LABELS, label_points
from rlike.results.cells import row_names


def reader_of(fit: Fit, caller: Caller) -> Callable[[str], Value]:
    """Reads a column, or R text, in a fit's data."""
    return column_reader(
        lambda node, scope: fit.source.evaluate({"": node}, scope)[""], caller.scope
    )


def largest(sizes: np.ndarray, count: int) -> np.ndarray:
    """The positions of the largest absolute values, in order, without those that are missing."""
    sizes = np.nan_to_num(np.abs(sizes), nan=-1)
    if not (count := min(count, len(sizes))):
        return np.empty(0, dtype=int)
    candidates = np.flatnonzero(sizes >= max(np.partition(sizes, -count)[-count], 0))
    return candidates[np.argsort(-sizes[candidates], kind="stable")[:count]]


def marked_count(id: bool | Mapping[str, int]) -> int:
    """How many rows car's `id` asks for."""
    if isinstance(id, bool):
        return 2 * id
    if set(id) != {"n"} or not 0 <= id["n"] <= MOST_LABELS:
        raise ArgumentError(f"id takes True, False, or dict(n=) with up to {MOST_LABELS} rows.")
    return id["n"]


def weighted_line(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The intercept and the slope."""
    across, up = (weights @ one / weights.sum() for one in (x, y))
    pulls = weights * (x - across)
    slope = pulls @ (y - up) / (pulls @ (x - across) or 1)
    return up - slope * across, slope


class FittedRows:
    def __init__(self, model: Any, function: str, style: Style, caller: Caller) -> None:
        self.influence = rows = Influence(model, function)
        self.fit, self.matrix, self.counted = rows.fit, rows.matrix, rows.counted
        in_use = np.arange(len(rows.frame.index))[rows.matrix.positions(slice(None))]
        self.positions = in_use[self.counted]
        self.labels = rows.frame.labels[self.counted]
        self.read = reader_of(self.fit, caller)
        self.style = by_item.on_rows(style, rows.frame.index, self.positions, self.read)

    @cached_property
    def linear(self) -> np.ndarray:
        return linear_predictor(self.fit.estimates, self.matrix)[self.counted]

    @cached_property
    def working_residuals(self) -> np.ndarray:
        """On the scale of the linear predictor, and not weighted."""
        return self.influence.residuals_of_type("working")[self.counted]

    @property
    def robust_passes(self) -> int:
        """?plot.lm: a smoother must not take a glm's skewed residuals for outliers."""
        return 3 if self.fit.is_least_squares else 0

    def variable(self, label: str) -> Value:
        return take(self.matrix.frame.variables[label], self.positions)

    def least_squares(self, x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
        """The intercept and slope of a line with the fit's weights."""
        roots = self.influence.roots
        return weighted_line(x, y, np.ones(len(x)) if roots is None else roots[self.counted] ** 2)

    def names(self, rows: np.ndarray) -> list[str]:
        return row_names(self.labels[rows])

    def mark(self, ax: Any, x: np.ndarray, y: np.ndarray, rows: np.ndarray) -> None:
        label_points(ax, x[rows], y[rows], self.names(rows))
