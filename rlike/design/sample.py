"""The training data as a fit sees them: a design, a triangle, and a way back to the rows."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from rlike.data.columns import Columns
from rlike.data.values import Value
from rlike.design.census import Census, Totals
from rlike.design.design import Design
from rlike.design.frame import training_frame
from rlike.design.matrix import DesignMatrix
from rlike.design.recipe import Recipe
from rlike.design.reduction import reduce_rows
from rlike.design.request import Request
from rlike.design.text_checks import check_texts
from rlike.errors import warn
from rlike.formulas.evaluate import Evaluator
from rlike.formulas.memory import Memory
from rlike.formulas.namespace import Captured, Namespace
from rlike.formulas.syntax import Node, names_in
from rlike.formulas.terms import Terms, expand
from rlike.linalg.quantiles import QUARTILES, quantiles

_Result = TypeVar("_Result")


def checked_design(
    terms: Terms,
    prototypes: dict[str, Value],
    request: Request,
    census: Census,
    saturated: bool = False,
) -> Design:
    census.check()
    warnings = check_texts(terms.predictors, prototypes)
    if terms.ignores_response:
        warnings.append(
            f"The response {terms.response} is on the right side too, and is left out there."
        )
    design = Design(terms, prototypes, request, saturated=saturated)
    for warning in warnings:
        warn(warning)
    return design


class Sample:
    """Training data in memory. `PartitionedSample` offers the same for Dask."""

    recipe: Recipe
    census: Census
    is_partitioned = False

    def __init__(
        self,
        request: Request,
        columns: Columns,
        scope: Mapping[str, Any],
        captured: Captured,
        *,
        saturated: bool = False,
    ) -> None:
        terms = expand_in(request, columns.names)
        evaluate = Evaluator(Namespace(columns, scope, captured), Memory(), columns.length)
        frame = training_frame(terms, request, evaluate)
        self.columns = columns
        self.census = Census.of(frame)
        design = checked_design(terms, frame.prototypes(), request, self.census, saturated)
        self.recipe = Recipe(request, design, captured, evaluate.memory, evaluate.per_row)
        self._matrix = DesignMatrix(design, frame)
        if terms.response:
            self.triangle = reduce_rows(self._matrix)

    @cached_property
    def totals(self) -> Totals:
        return Totals.of(self._matrix.frame)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle gets no column that the model does not use, and no row outside its subset."""
        frame, recipe = self._matrix.frame, self.recipe
        nodes = [node for label, node in frame.terms.variables.items() if label in frame.used]
        names = {
            name for node in (*nodes, *recipe.request.extras.values()) for name in names_in(node)
        }
        columns, captured = self.columns.only(names), recipe.captured
        if frame.selected is not None:
            columns = Columns(None, "the pickle, which keeps only the subset (pass data=)")
            constants = {
                node: one for node, one in captured.objects.items() if node not in recipe.per_row
            }
            captured = replace(captured, objects=constants)
        return vars(self) | {
            "totals": self.totals,
            "columns": columns,
            "recipe": replace(recipe, captured=captured),
            "_matrix": DesignMatrix(recipe.design, frame.trimmed()),
        }

    def matrix(self, purpose: str) -> DesignMatrix:
        """All the rows, which only data in memory can give for any `purpose`."""
        return self._matrix

    def collect(self, function: Callable[[DesignMatrix], _Result]) -> list[_Result]:
        """A function's small result on each partition."""
        return [function(self._matrix)]

    def map_rows(self, function: Callable[[DesignMatrix], Any]) -> Any:
        """A function's result for every row."""
        return function(self._matrix)

    def quartiles(self, function: Callable[[DesignMatrix], np.ndarray]) -> np.ndarray:
        """The five-number summary of a function's values."""
        return quantiles(function(self._matrix), QUARTILES, overwrite=True)

    def same_data(
        self, request: Request, scope: Mapping[str, Any], *, saturated: bool = False
    ) -> "Sample":
        """Another sample from the data as they were at this fit."""
        columns, captured = self.columns.extended(), self.recipe.captured.copy()
        return Sample(request, columns, scope, captured, saturated=saturated)

    def evaluate(self, nodes: dict[str, Node], scope: Mapping[str, Any]) -> dict[str, Value]:
        """Further variables, on all rows of the data as they were at this fit."""
        namespace = Namespace(self.columns.extended(), scope, self.recipe.captured.copy())
        return {label: Evaluator(namespace, Memory(), None)(node) for label, node in nodes.items()}

    def current_data(self) -> Any:
        """The user's data as they are now, or after unpickling, the columns that were used."""
        return self.columns.extended() if self.columns.data is None else self.columns.data


def expand_in(request: Request, columns: tuple[str, ...]) -> Terms:
    return expand(request.formula, columns if request.formula.has_dot else None)
