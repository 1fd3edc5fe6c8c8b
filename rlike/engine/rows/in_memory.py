"""Rows that are held in memory."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self, TypeVar

import numpy as np

from rlike.engine.design.census import Census
from rlike.engine.design.frame import ModelFrame, training_frame
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.design.recipe import Recipe
from rlike.engine.design.request import Request, as_expression, as_na_action
from rlike.engine.rows.source import RowSource, checked_design
from rlike.engine.rows.untransformed import untransformed
from rlike.errors import RlikeError
from rlike.language.evaluation.evaluate import Evaluator
from rlike.language.evaluation.memory import Memory
from rlike.language.evaluation.namespace import Captured, Namespace
from rlike.language.formulas.syntax import Node, names_in
from rlike.language.formulas.terms import Formula, Terms
from rlike.language.values.kinds import Value, stored_array
from rlike.language.values.user_table import UserTable
from rlike.numerics.quantiles import QUARTILES, quantiles

_Result = TypeVar("_Result")


class MemoryRows(RowSource):
    is_lazy = False

    def __init__(
        self,
        request: Request,
        columns: UserTable,
        scope: Mapping[str, Any],
        captured: Captured,
        *,
        saturated: bool = False,
    ) -> None:
        terms = request.terms(columns.names)
        columns.read_together(name for node in terms.variables.values() for name in names_in(node))
        evaluate = Evaluator(Namespace(columns, scope, captured), Memory(), columns.length)
        frame = training_frame(terms, request, evaluate)
        self.columns = columns
        self.census = Census.of(frame)
        design = checked_design(terms, frame.prototypes(), request, self.census, saturated)
        self.recipe = Recipe(request, design, captured, evaluate.memory, evaluate.per_row)
        self._matrix = DesignMatrix(design, frame)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle gets no column that the model does not use, and no row outside its subset."""
        frame, recipe = self._matrix.frame, self.recipe
        nodes = [node for label, node in frame.terms.variables.items() if label in frame.used]
        names = {
            name for node in (*nodes, *recipe.request.extras.values()) for name in names_in(node)
        }
        columns, captured, kept = self.columns.only(names), recipe.captured, {}
        if frame.selected is not None:
            with suppress(RlikeError):  # Marginal means need x itself, where the model has log(x).
                kept["untransformed"] = untransformed(self)
            columns = UserTable(None, "the pickle, which keeps only the subset (pass data=)")
            constants = {
                node: one for node, one in captured.objects.items() if node not in recipe.per_row
            }
            captured = replace(captured, objects=constants)
        return vars(self) | {
            **kept,
            "totals": self.totals,
            "columns": columns,
            "recipe": replace(recipe, captured=captured),
            "_matrix": DesignMatrix(recipe.design, frame.trimmed()),
        }

    def released(self) -> "MemoryRows":
        """The same rows, in a form that does not keep the user's frame alive."""
        source = object.__new__(type(self))
        vars(source).update(vars(self), columns=self.columns.only(self.columns.read))
        return source

    def in_memory(self, purpose: str) -> DesignMatrix:
        return self._matrix

    def reduce(
        self, function: Callable[[DesignMatrix], _Result], merge: Callable[[list[_Result]], _Result]
    ) -> _Result:
        return function(self._matrix)

    def map_rows(self, function: Callable[[DesignMatrix], Any]) -> Any:
        return function(self._matrix)

    def quartiles(self, function: Callable[[DesignMatrix], np.ndarray]) -> np.ndarray:
        return quantiles(function(self._matrix), QUARTILES, overwrite=True)

    def reopened(
        self, request: Request, scope: Mapping[str, Any], working: Any = None, **design: bool
    ) -> RowSource:
        columns, captured = self.columns.extended(), self.recipe.captured.copy()
        return MemoryRows(request, columns, scope, captured, **design)

    def of_response(self, terms: Terms, place: int) -> Self:
        source, frame = super().of_response(terms, place), self._matrix.frame
        column = stored_array(frame.variables[str(frame.terms.response)])[place]
        variables = {str(terms.response): column} | frame.variables
        frame = replace(frame, terms=terms, variables=variables)
        source._matrix = DesignMatrix(source.recipe.design, frame)
        return source

    def evaluate(self, node: Node, scope: Mapping[str, Any]) -> Value:
        evaluate = Evaluator.on(self.columns.extended(), scope, self.recipe.captured.copy())
        return evaluate.by_label(node)

    def current_data(self) -> Any:
        return self.columns.extended() if self.columns.data is None else self.columns.data


def formula_frame(
    formula: Formula, data: Any, subset: Any, scope: Mapping[str, Any], na_action: Any = None
) -> ModelFrame:
    """A formula's variables, with no model in view."""
    captured, columns = Captured(), UserTable(data)
    extras = {} if subset is None else {"subset": as_expression("subset", subset, captured)}
    request = Request(formula, extras, as_na_action(na_action))
    evaluate = Evaluator(Namespace(columns, scope, captured), Memory(), columns.length)
    frame = training_frame(request.terms(columns.names), request, evaluate)
    Census.of(frame).check()
    return frame
