"""`aov` with an `Error()` term: one analysis of variance in each stratum."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rlike.after.prediction.predict import predict
from rlike.dispatch import method
from rlike.engine.design.design import INTERCEPT, Design
from rlike.engine.design.text_checks import check_spellings
from rlike.engine.least_squares.solve import TOLERANCE, solve
from rlike.engine.least_squares.triangle import column_norms, triangle
from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError, DataError, FormulaError, inapplicable, listing
from rlike.fits.extract import coef
from rlike.fits.fit import Fit
from rlike.generics import summary, tidy
from rlike.language.formulas.terms import Terms
from rlike.language.values.kinds import Factor
from rlike.models.aov.error_spaces import stratum_triangles
from rlike.models.aov.missing_cells import missing_cells_note
from rlike.models.aov.stratum import Stratum, summarise_stratum
from rlike.models.lm.several import NamedResults, given_names
from rlike.numerics.limits import check_cells
from rlike.numerics.threads import serial_blas
from rlike.printing import layout
from rlike.printing.numbers import format_numbers
from rlike.results.base import Printed
from rlike.settings import settings
from rlike.stats.describe.data_frames import data_frame, stacked


class StratumResults(Printed, dict[str, Any]):
    """The summary of each stratum, under R's names: `Error: Within`."""

    note: tuple[str, ...] = ()

    def _lines(self) -> list[str]:
        lines = [line for name, one in self.items() for line in ("", name, *one._lines())]
        return [*lines, *self.note]


@dataclass(frozen=True, repr=False, eq=False)
class StrataModel(Fit):
    """The result of `aov` with `Error()`. `fit["Within"]` is one of its `strata`."""

    strata: dict[str, Stratum]  # The intercept's stratum comes first, if there is one.
    triangles: dict[str, np.ndarray]  # The triangle of [X Y] in each stratum.

    _fields = ("call", "terms", "model", "xlevels", "contrasts", "na_action", "strata")
    description = "a fit with Error() strata"

    def __getitem__(self, name: str) -> Any:
        return self.strata[name] if name in self.strata else super().__getitem__(name)

    def __getattr__(self, name: str) -> Any:
        strata = vars(self).get("strata", {})
        return strata[name] if name in strata else super().__getattr__(name)  # type: ignore[misc]

    @property
    def error_strata(self) -> dict[str, Stratum]:
        return {name: one for name, one in self.strata.items() if name != INTERCEPT}

    @property
    def coefficients(self) -> Any:
        return NamedResults((name, one.coefficients) for name, one in self.strata.items())

    @property
    def fitted_values(self) -> Any:
        raise inapplicable("fitted", self)

    @property
    def df_residual(self) -> int:
        raise inapplicable("df_residual", self)

    def _lines(self) -> list[str]:
        lines = ["", "Call:", *self.call._lines()]
        if mean := self.strata.get(INTERCEPT):
            cells = format_numbers(mean.coefficients.to_numpy().ravel())
            if mean.responses:
                lines += ["", "Grand Means:", *layout.named_vector(mean.responses, cells)]
            else:
                lines += ["", f"Grand Mean: {cells[0]}"]
        for number, (name, stratum) in enumerate(self.error_strata.items(), start=1):
            lines += ["", f"Stratum {number}: {name}", *stratum._lines()]
        return [*lines, *self.note_lines()]

    def note_lines(self) -> tuple[str, ...]:
        frame = self.source.in_memory("Error()").frame
        note = missing_cells_note(self.design, _error_terms(self.source), frame)
        return ("", *layout.paragraph(note, settings.width)) if note else ()


def fit_strata(source: RowSource) -> tuple[dict[str, Stratum], dict[str, np.ndarray]]:
    matrix, errors = source.in_memory("Error()"), _error_terms(source)
    design, size = matrix.design, len(matrix)
    check_cells(size, design.width, "The model matrix")
    columns = np.empty((design.width + len(matrix.targets), size))
    matrix.fill(columns, slice(0, size), design.blocks)
    columns[design.width :] = matrix.targets
    triangles, df = {}, {INTERCEPT: 1}
    if design.intercept:
        # Centre twice, or the rounding error of a large mean would stay in the next stratum.
        triangles[INTERCEPT] = (_centre(columns) + _centre(columns)).T * size**0.5
    with serial_blas():
        for name, count, rows in stratum_triangles(matrix.frame, errors, columns, design.intercept):
            triangles[name], df[name] = rows, count
    strata, start = solve_strata(design, triangles, df), 0
    for name, stratum in strata.items():
        strata[name], start = replace(stratum, source=source, start=start), start + df[name]
    return strata, triangles


def solve_strata(
    design: Design, triangles: dict[str, np.ndarray], df: dict[str, int]
) -> dict[str, Stratum]:
    """Solve each stratum, on the columns whose variation there is more than rounding error."""
    width, responses, strata = design.width, given_names(design), {}
    norms = {name: column_norms(rows[:, :width]) for name, rows in triangles.items()}
    largest = np.max([np.zeros(width), *(norms[n] for n in norms if n != INTERCEPT)], axis=0)
    for name, rows in triangles.items():
        varies = [True] if name == INTERCEPT else norms[name] > TOLERANCE * largest
        present = np.flatnonzero(varies)
        solution = solve(triangle(np.hstack([rows[:, present], rows[:, width:]])), len(present))
        strata[name] = Stratum(design, solution, present, df[name] - solution.rank, responses)
    return strata


def _centre(columns: np.ndarray) -> np.ndarray:
    means = columns.mean(axis=1, keepdims=True)
    columns -= means
    return np.asarray(means)


def _error_terms(source: RowSource) -> Terms:
    design = source.recipe.design
    if len(specials := design.terms.specials) > 1:
        raise FormulaError(f"aov() takes one Error() term, not {listing(specials)}. Join them.")
    if "weights" in source.recipe.request.extras:
        raise ArgumentError("aov() cannot have both weights and Error(). Use lmer().")
    ((label, special),) = specials.items()
    if len(special.parts) != 1:
        raise FormulaError(f"{label} takes one argument, as in Error(subject/within).")
    (errors,) = special.parts
    if numeric := [n for n in errors.predictors if not isinstance(design.prototypes[n], Factor)]:
        raise DataError(
            f"In {label}, {listing(numeric)} is numeric, and would give the wrong strata. Write "
            f"factor({numeric[0]}) wherever the formula has it, or make the column categorical."
        )
    check_spellings(errors.predictors, design.prototypes)
    if not errors.terms or {"Within"} & set(errors.term_labels):
        raise FormulaError(f"{label} must name factors, and none that is called Within.")
    return errors


@method(summary, StrataModel)
def _summary(
    fit: StrataModel, split: Mapping[str, Any] | None = None, expand_split: bool = True
) -> StratumResults:
    results = StratumResults(
        (f"Error: {name}", summarise_stratum(stratum, False, split, expand_split))
        for name, stratum in fit.error_strata.items()
    )
    results.note = fit.note_lines()
    return results


@method(tidy, StrataModel)
def _tidy(fit: StrataModel) -> pd.DataFrame:
    if given_names(fit.design):
        raise ArgumentError("tidy() takes Error() strata of one response. Fit one at a time.")
    return stacked(
        data_frame({"stratum": name}, tidy(summarise_stratum(stratum)))
        for name, stratum in fit.error_strata.items()
    )


@method(predict, StrataModel)
def _predict(fit: StrataModel, **_: Any) -> Any:
    raise inapplicable("predict", fit)


method(coef, StrataModel)(lambda fit: fit.coefficients)
