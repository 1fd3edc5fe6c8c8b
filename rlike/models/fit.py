"""A fitted linear model, with R's fields."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import scipy

from rlike.data.convert import to_pandas
from rlike.data.values import Factor, Matrix, is_text
from rlike.design.design import INTERCEPT, Design
from rlike.design.frame import WEIGHTS, ModelFrame
from rlike.design.sample import Sample
from rlike.errors import ArgumentError, listing
from rlike.formulas.deparse import deparse, deparse_lines
from rlike.formulas.syntax import Call, Name, Node
from rlike.formulas.terms import Terms
from rlike.linalg.solve import Solution
from rlike.models.rowwise import by_row, fitted_values, labelled_rows, residual_values
from rlike.printing import layout
from rlike.printing.numbers import UNDEFINED, format_numbers
from rlike.results.base import Printed, Record
from rlike.results.tables import Column, Frame, Table, Vector, labels
from rlike.settings import settings


@dataclass(frozen=True, repr=False)
class ModelCall(Printed):
    """The call that made a fit, in R's spelling."""

    node: Call

    def _lines(self) -> list[str]:
        return list(deparse_lines(self.node))

    def one_line(self) -> str:
        return deparse(self.node)

    def arguments(self) -> dict[str, Node]:
        return dict(zip(map(str, self.node.keywords), self.node.arguments, strict=True))


@dataclass(frozen=True, repr=False, eq=False)
class Model(Record):
    """What fits of one response and of several have in common."""

    call: ModelCall
    sample: Sample
    solution: Solution

    @property
    def design(self) -> Design:
        return self.sample.recipe.design

    @property
    def terms(self) -> Terms:
        return self.design.terms

    @property
    def rank(self) -> int:
        return self.solution.rank

    @property
    def df_residual(self) -> int:
        return self.sample.census.observations - self.rank

    @property
    def is_weighted(self) -> bool:
        return WEIGHTS in self.design.prototypes

    @property
    def assign(self) -> Column:
        return Column(self.design.assign.copy(), self.design.names)

    @property
    def xlevels(self) -> dict[str, list[str]]:
        return {
            label: list(one.levels) for label, one in self.design.factors.items() if is_text(one)
        }

    @property
    def contrasts(self) -> dict[str, Any]:
        return {label: contrast.given for label, contrast in self.design.contrasts.items()}

    @property
    def model(self) -> pd.DataFrame:
        return frame_as_pandas(self._frame("The model frame"))

    @property
    def weights(self) -> Column | None:
        return self._column("weights") if self.is_weighted else None

    @property
    def offset(self) -> Column | None:
        return self._column("offset")

    @property
    def na_action(self) -> Vector | None:
        """The positions, from 1, of the rows that were dropped for missing values."""
        frame = self._frame("na_action")
        if frame.complete is None:
            return None
        return Vector(np.flatnonzero(~frame.complete) + 1, frame.selected_labels[~frame.complete])

    def term_effects(self) -> dict[str, np.ndarray]:
        """The rows of Q'Y that belong to each term. A wholly aliased term is left out."""
        names = [INTERCEPT, *self.terms.term_labels]
        found, starts = np.unique(self.design.assign[self.solution.kept], return_index=True)
        pieces = np.split(self.solution.effects, starts[1:])
        return {names[number]: piece for number, piece in zip(found, pieces, strict=False)}

    def _frame(self, purpose: str) -> ModelFrame:
        return self.sample.matrix(purpose).frame

    def _column(self, name: str) -> Column | None:
        frame = self._frame(name)
        values = getattr(frame, name)
        return None if values is None else Column(by_row(frame, values.copy()))

    def _printed(self, coefficients: list[str]) -> list[str]:
        body = ["Coefficients:", *coefficients] if self.design.width else ["No coefficients"]
        return ["", "Call:", *self.call._lines(), "", *body, ""]


@dataclass(frozen=True, repr=False, eq=False)
class LinearModel(Model):
    """The result of `lm`."""

    estimates: np.ndarray  # With 0 for an aliased coefficient.
    which: int = 0  # Which of the sample's responses this is.
    anova: Frame | None = None  # The path that `step` took to this fit.

    @property
    def rss(self) -> float:
        return float(self.solution.rss[self.which]) if self.df_residual else 0.0

    @property
    def variance(self) -> float:
        return self.rss / self.df_residual if self.df_residual else UNDEFINED

    @property
    def coefficients(self) -> Vector:
        return Vector(self._with_na(), labels(self.design.names), copy=False)

    @property
    def fitted_values(self) -> Any:
        return self.sample.map_rows(partial(labelled_rows, partial(fitted_values, self.estimates)))

    @property
    def residuals(self) -> Any:
        return self.labelled_residuals(weighted=False)

    @property
    def fits(self) -> tuple["LinearModel", ...]:
        return (self,)

    @property
    def qr(self) -> Table:
        """The triangle R of the kept columns, in place of R's packed QR."""
        return Table(self.solution.factor.copy(), self.kept_names(), self.kept_names())

    @property
    def effects(self) -> Vector:
        """Q'y. Its signs and its tail belong to one particular Q, so this makes R's."""
        matrix, kept = self.sample.matrix("effects"), self.solution.kept
        rows = np.column_stack([matrix.whole()[:, kept], matrix.targets[self.which]])
        if (weights := matrix.frame.weights) is not None:
            rows = (rows * np.sqrt(weights)[:, None])[weights > 0]
        values = rows[:, -1:]
        if self.rank:
            packed, tau = scipy.linalg.qr(rows[:, :-1], mode="raw")[0]
            values = scipy.linalg.lapack.dormqr("L", "T", packed, tau, values, 64)[0]
        return Vector(values[:, 0], self.kept_names() + [""] * self.df_residual)

    def labelled_residuals(self, *, weighted: bool) -> Any:
        return self.sample.map_rows(
            partial(labelled_rows, self.residual_function(weighted=weighted))
        )

    def residual_function(self, *, weighted: bool) -> "partial[np.ndarray]":
        return partial(residual_values, self.estimates, self.which, weighted)

    def covariance(self, scale: float) -> np.ndarray:
        """`scale` times the inverse of X'WX, for the kept columns."""
        return np.asarray(scale * (self.solution.inverse @ self.solution.inverse.T))

    def kept_names(self) -> list[str]:
        return [self.design.names[column] for column in self.solution.kept]

    def refuse_aliasing(self, function: str) -> None:
        if aliased := [self.design.names[column] for column in self.solution.aliased]:
            raise ArgumentError(
                f"{function}() does not apply while coefficients are aliased: {listing(aliased)}. "
                "See alias(), and remove the redundant terms."
            )

    def _with_na(self) -> np.ndarray:
        return self.solution.spread(self.estimates[self.solution.kept], np.nan)

    def _lines(self) -> list[str]:
        cells = format_numbers(self._with_na(), settings.fewer_digits(3))
        return self._printed(layout.named_vector(self.design.names, cells, gap=2) if cells else [])


@dataclass(frozen=True, repr=False, eq=False)
class MultipleModel(Model):
    """The result of `lm` with several responses: one fit for each, on one solution."""

    fits: tuple[LinearModel, ...]

    @property
    def response_names(self) -> list[str]:
        response = self.design.prototypes[str(self.terms.response)]
        assert isinstance(response, Matrix)
        return list(response.names or (f"[,{place + 1}]" for place in range(len(self.fits))))

    def gather(self, results: list[Any]) -> Table:
        """One column for each response."""
        if not isinstance(results[0], pd.Series):
            raise ArgumentError("With Dask data, fit one response at a time to get results by row.")
        return Table(np.column_stack(results), results[0].index, self.response_names)

    @property
    def coefficients(self) -> Table:
        return self.gather([fit.coefficients for fit in self.fits])

    @property
    def fitted_values(self) -> Table:
        return self.gather([fit.fitted_values for fit in self.fits])

    @property
    def residuals(self) -> Table:
        return self.labelled_residuals(weighted=False)

    def labelled_residuals(self, *, weighted: bool) -> Table:
        return self.gather([fit.labelled_residuals(weighted=weighted) for fit in self.fits])

    def _lines(self) -> list[str]:
        cells = format_numbers(self.coefficients.to_numpy().T.ravel(), settings.fewer_digits(3))
        height = self.design.width
        columns = [cells[place * height :][:height] for place in range(len(self.fits))]
        return self._printed(
            layout.matrix(self.design.names, self.response_names, columns, right=False, gap=2)
        )


def frame_as_pandas(frame: ModelFrame) -> pd.DataFrame:
    """The model frame as users see it: one column for each variable, or more for a matrix."""
    columns: dict[str, Any] = {}
    for label in frame.variables:
        value, node = frame.value(label), frame.terms.variables.get(label)
        name = node.name if isinstance(node, Name) else label
        if isinstance(value, Matrix) and len(value.columns) > 1:
            names = (f"{name}.{suffix}" for suffix in value.suffixes())
            columns.update(zip(names, value.columns, strict=True))
            continue
        if isinstance(value, Factor) and is_text(value):
            value = value.without_unused_levels()
        columns[name] = to_pandas(value)
    return pd.DataFrame(columns, frame.labels, copy=True)


def require_model(object: Any, function: str) -> "LinearModel | MultipleModel":
    if not isinstance(object, LinearModel | MultipleModel):
        raise ArgumentError(
            f"{function}() takes a fit from lm() or aov(), not a {type(object).__name__}."
        )
    return object


def require_single(object: Any, function: str) -> LinearModel:
    model = require_model(object, function)
    if isinstance(model, MultipleModel):
        raise ArgumentError(f"{function}() does not apply to several responses. Fit one at a time.")
    return model
