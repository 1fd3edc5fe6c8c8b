"""The rows of a fit that have weight, as its plots see them."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from rlike.after.influence.influence import Influence
from rlike.after.prediction.predict import predict
from rlike.errors import ArgumentError, listing
from rlike.fits.by_row import linear_predictor
from rlike.fits.capabilities import NormalErrors
from rlike.fits.fit import Fit
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.terms import as_formula
from rlike.language.values.kinds import Value, take
from rlike.plots.drawing import by_item
from rlike.plots.drawing.canvas import MOST_PANELS, panels
from rlike.plots.drawing.coordinates import column_reader
from rlike.plots.drawing.keywords import Style
from rlike.results.cells import row_names


def reader_of(fit: Fit, caller: Caller) -> Callable[[str], Value]:
    """Reads a column, or R text, in a fit's data."""
    return column_reader(fit.source.evaluate, caller.scope)


def weighted_line(x: np.ndarray, y: np.ndarray, weights: Any = None) -> tuple[float, float]:
    """The intercept and the slope."""
    weights = np.ones(len(x)) if weights is None else weights
    across, up = (weights @ one / weights.sum() for one in (x, y))
    pulls = weights * (x - across)
    slope = pulls @ (y - up) / (pulls @ (x - across) or 1)
    return up - slope * across, slope


class FittedRows:
    def __init__(self, model: Any, function: str, style: Style, caller: Caller) -> None:
        self.function = function
        self.influence = rows = Influence(model, function)
        self.fit, self.matrix, self.counted = rows.fit, rows.matrix, rows.counted
        in_use = np.arange(len(rows.frame.index))[rows.matrix.positions(slice(None))]
        self.positions = in_use[self.counted]
        self.labels = rows.frame.labels[self.counted]
        self.has_normal_errors = isinstance(self.fit, NormalErrors)
        self.read = reader_of(self.fit, caller)
        frame = rows.frame
        self.style = by_item.on_rows(
            style, frame.index, self.positions, self.read, has_labels=frame.has_labels
        )

    @cached_property
    def linear(self) -> np.ndarray:
        return linear_predictor(self.fit.estimates, self.matrix)[self.counted]

    @cached_property
    def working_residuals(self) -> np.ndarray:
        """The residuals on the scale of the linear predictor, not weighted."""
        return self.influence.residuals_of_type("working")[self.counted]

    def variable(self, label: str) -> Value:
        return take(self.matrix.frame.variables[label], self.positions)

    def names(self, rows: np.ndarray) -> list[str]:
        return row_names(self.labels[rows])

    def chosen_terms(self, terms: Any) -> list[str]:
        """The labels of all terms, or of those that a formula, names or numbers from 1 choose."""
        labels, name = list(self.fit.terms.term_labels), f"{self.function}()"
        if isinstance(terms, str) and "~" in terms:
            formula = self.fit.terms.formula.updated(as_formula(terms))
            terms = replace(self.fit.recipe.request, formula=formula).terms(()).term_labels
        given = labels if terms is None else np.ravel(np.array(terms, dtype=object)).tolist()
        numbered: dict[Any, str] = dict(enumerate(labels, start=1)) | {one: one for one in labels}
        if not labels:
            raise ArgumentError(f"{name} has nothing to draw, since the model has no terms.")
        if not given or any(not isinstance(one, int | str) or one not in numbered for one in given):
            raise ArgumentError(f"{name} takes some of the terms {listing(labels)}, not {terms!r}.")
        return [numbered[one] for one in given]

    def components(self, labels: list[str], se: bool = False) -> np.ndarray:
        """Each term's centred component of the linear predictor and, with `se`, its error."""
        found = predict(self.fit, type="terms", terms=labels, se_fit=se)
        tables, frame = [found["fit"], found["se.fit"]] if se else [found], self.matrix.frame
        present = frame.complete if frame.pads and frame.complete is not None else slice(None)
        return np.stack([table.to_numpy()[present][self.counted].T for table in tables], axis=1)

    def term_panels(self, count: int, layout: Any = None) -> list[Any]:
        if count > MOST_PANELS:
            raise ArgumentError(f"That would be {count:,} panels. Choose some with terms=.")
        if layout and (min(layout) < 1 or not count <= np.prod(layout) <= 10 * MOST_PANELS):
            raise ArgumentError(f"layout must have rows and columns for {count} panels.")
        return panels(count, self.style, layout)
