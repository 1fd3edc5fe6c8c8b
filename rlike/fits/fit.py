"""What every fitted model has: what was asked, the rows, and R's fields about them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from rlike.engine.design.census import Census
from rlike.engine.design.design import Design
from rlike.engine.design.frame import WEIGHTS, ModelFrame
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.design.recipe import Recipe
from rlike.engine.rows.source import RowSource
from rlike.fits.by_row import by_row, labelled_rows
from rlike.fits.specification import ModelCall, Specification
from rlike.language.formulas.syntax import Name
from rlike.language.formulas.terms import Terms
from rlike.language.values.convert import to_pandas
from rlike.language.values.kinds import Factor, Matrix, is_text
from rlike.results.base import Record
from rlike.results.tables import PrintedFrame, Table, UnnamedVector, Vector


@dataclass(frozen=True, repr=False, eq=False)
class Fit(Record):
    """What every model has: its specification, its rows, and R's fields."""

    specification: Specification
    source: RowSource
    anova: PrintedFrame | None = field(default=None, kw_only=True)  # The path that `step` took.

    _fields: ClassVar[tuple[str, ...]] = (
        *("coefficients", "residuals", "fitted_values", "rank", "df_residual", "weights", "offset"),
        *("assign", "call", "terms", "model", "xlevels", "contrasts", "na_action", "anova"),
    )

    if TYPE_CHECKING:  # Each model gives these in its own way.

        @property
        def coefficients(self) -> Any: ...
        @property
        def fitted_values(self) -> Any: ...
        @property
        def residuals(self) -> Any: ...
        @property
        def df_residual(self) -> int: ...

    @property
    def description(self) -> str:
        """How the fit is named in the message that a function does not apply to it."""
        return f"a fit from {self.specification.kind.name}()"

    @cached_property
    def call(self) -> ModelCall:
        return self.specification.call

    @property
    def recipe(self) -> Recipe:
        return self.source.recipe

    @property
    def census(self) -> Census:
        return self.source.census

    @property
    def nobs(self) -> int:
        return self.source.census.observations

    @property
    def design(self) -> Design:
        return self.source.recipe.design

    @property
    def terms(self) -> Terms:
        return self.design.terms

    @property
    def is_weighted(self) -> bool:
        return WEIGHTS in self.design.prototypes

    @property
    def assign(self) -> UnnamedVector:
        return UnnamedVector(self.design.assign.copy(), self.design.names)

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
    def data(self) -> Any:
        """The table that was passed, for `update(fit, data=fit.data)`."""
        return self.source.current_data()

    @property
    def weights(self) -> UnnamedVector | None:
        return self._column("weights") if self.is_weighted else None

    @property
    def offset(self) -> UnnamedVector | None:
        return self._column("offset")

    @property
    def na_action(self) -> Vector | None:
        """The positions, from 1, of the rows that were dropped for missing values."""
        frame = self._frame("na_action")
        if frame.complete is None:
            return None
        return Vector(np.flatnonzero(~frame.complete) + 1, frame.selected_labels[~frame.complete])

    def by_row(self, function: Callable[[DesignMatrix], np.ndarray]) -> Any:
        """A function's values, under the labels of their rows."""
        return self.source.map_rows(partial(labelled_rows, function))

    def _frame(self, purpose: str) -> ModelFrame:
        return self.source.in_memory(purpose).frame

    def _column(self, name: str) -> UnnamedVector | None:
        frame = self._frame(name)
        values = getattr(frame, name)
        return None if values is None else by_row(frame, values.copy(), kind=UnnamedVector)


@dataclass(frozen=True, repr=False, eq=False)
class FitSummary(Record):
    """The summary of any fit. Its `coefficients` are a table of tests."""

    fit: Any

    def __post_init__(self) -> None:
        """A stored summary must not keep the input frame alive."""
        fit = object.__new__(type(self.fit))
        vars(fit).update(vars(self.fit), source=self.fit.source.released())
        object.__setattr__(self, "fit", fit)

    if TYPE_CHECKING:

        @property
        def coefficients(self) -> Any: ...
        @property
        def residuals(self) -> Any: ...

    @property
    def call(self) -> ModelCall:
        return self.fit.call

    @property
    def terms(self) -> Terms:
        return self.fit.terms


class SummaryWithFitFields(FitSummary):
    """A summary that, as in R, takes from its fit each listed field that it lacks."""

    def __getattr__(self, name: str) -> Any:
        field = self._field(name) or name
        is_own = hasattr(type(self), field) or field in vars(self) or field not in self._fields
        return object.__getattribute__(self, field) if is_own else getattr(self.fit, field)


class WorkingSummary(FitSummary):
    """R's fields of the summary of a fit that is, or ended in, weighted least squares."""

    @property
    def aliased(self) -> Vector:
        return self.fit.coefficients.isna()

    @property
    def df(self) -> UnnamedVector:
        return UnnamedVector([self.fit.rank, self.fit.df_residual, self.fit.design.width])

    @property
    def cov_unscaled(self) -> Table:
        return Table(self.fit.solution.covariance(), self.fit.kept_names(), self.fit.kept_names())

    @property
    def correlation(self) -> Table:
        errors = self.fit.solution.unit_errors
        return self.cov_unscaled / np.outer(errors, errors)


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
