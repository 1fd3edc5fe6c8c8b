"""What every model may ask of its rows, wherever they are held."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from typing import Any, Self, TypeVar

import numpy as np

from rlike.engine.design.census import Census, Totals
from rlike.engine.design.design import Design
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.design.recipe import Recipe
from rlike.engine.design.reduction import WorkingResponse, merge_triangles, triangle_of
from rlike.engine.design.request import Request
from rlike.engine.design.text_checks import check_texts
from rlike.engine.least_squares.solve import Triangle
from rlike.errors import FormulaError, warn
from rlike.language.formulas.syntax import Node
from rlike.language.formulas.terms import Terms
from rlike.language.values.kinds import Value
from rlike.numerics.limits import MAX_DENSE_COLUMNS

_Result = TypeVar("_Result")


class RowSource(ABC):
    """A fit's rows. Functions passed to it see one partition at a time, and must hold no data."""

    recipe: Recipe
    census: Census
    is_lazy: bool  # Whether `map_rows` gives a result that is still to be computed.

    @abstractmethod
    def reduce(
        self, function: Callable[[DesignMatrix], _Result], merge: Callable[[list[_Result]], _Result]
    ) -> _Result:
        """One pass: a small result from each partition, merged."""

    @abstractmethod
    def map_rows(self, function: Callable[[DesignMatrix], Any]) -> Any:
        """A function's result for every row."""

    @abstractmethod
    def quartiles(self, function: Callable[[DesignMatrix], np.ndarray]) -> np.ndarray:
        """The five-number summary of a function's values."""

    @abstractmethod
    def in_memory(self, purpose: str) -> DesignMatrix:
        """All the rows at once, or an error that names the `purpose`."""

    @abstractmethod
    def reopened(
        self,
        request: Request,
        scope: Mapping[str, Any],
        working: WorkingResponse | None = None,
        *,
        saturated: bool = False,
    ) -> "RowSource":
        """Other variables or rows, from the data as they were at this fit."""

    @abstractmethod
    def evaluate(self, node: Node, scope: Mapping[str, Any]) -> Value:
        """A further variable in memory, on all rows of the data as they were at this fit."""

    @abstractmethod
    def current_data(self) -> Any:
        """The user's data as they are now, or after unpickling, the columns that were used."""

    def released(self) -> "RowSource":
        """The same rows, in a form that does not keep the input frame alive."""
        return self

    def collect(self, function: Callable[[DesignMatrix], _Result]) -> list[_Result]:
        """A function's small result on each partition."""
        return self.reduce(lambda matrix: [function(matrix)], lambda parts: list(chain(*parts)))

    def triangle(self, working: WorkingResponse) -> Triangle:
        return self.reduce(partial(triangle_of, working), merge_triangles)

    def triangle_on(self, design: Design, working: WorkingResponse) -> Triangle:
        """The triangle of another design on the same variables."""
        return self.reduce(
            lambda one: triangle_of(working, one.with_design(design)), merge_triangles
        )

    @cached_property
    def totals(self) -> Totals:
        return self.reduce(lambda matrix: Totals.of(matrix.frame), Totals.merge)

    def of_response(self, terms: Terms, place: int) -> Self:
        """The same rows, for `terms` whose response is one column of this one's."""
        source, design = object.__new__(type(self)), copy.copy(self.recipe.design)
        vars(source).update({key: one for key, one in vars(self).items() if key != "totals"})
        design.terms, request = terms, replace(self.recipe.request, formula=terms.formula)
        source.recipe = replace(self.recipe, design=design, request=request)
        return source


def checked_design(
    terms: Terms,
    prototypes: dict[str, Value],
    request: Request,
    census: Census,
    saturated: bool = False,
) -> Design:
    census.check()
    _refuse_identifiers(terms, prototypes, census)
    check_texts(terms.predictors, prototypes, census.levels)
    design = Design(terms, prototypes, request, saturated=saturated)
    if terms.ignores_response:
        warn(f"The response {terms.response} is on the right side too, and is left out there.")
    return design


def _refuse_identifiers(terms: Terms, prototypes: dict[str, Value], census: Census) -> None:
    for label in terms.predictors:
        count = len(getattr(prototypes[label], "levels", ()))
        if count > max(MAX_DENSE_COLUMNS, 0.9 * census.rows):
            raise FormulaError(
                f"{label} has {count:,} levels on {census.rows:,} rows, so nearly every row would "
                "get a coefficient of its own. Is it an ID? Remove it, or group its levels."
            )
