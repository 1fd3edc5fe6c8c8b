"""Rows that Dask holds."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, NoReturn, Self, TypeVar

import numpy as np
import pandas as pd

from rlike.engine.design.design import Design
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.design.recipe import Recipe
from rlike.engine.design.reduction import WorkingResponse
from rlike.engine.design.request import Request, passed_as_array
from rlike.engine.design.text_checks import check_not_objects
from rlike.engine.least_squares.solve import Triangle
from rlike.engine.least_squares.triangle import triangle
from rlike.engine.rows.dask_tasks import (
    FileTasks,
    computed,
    converts_objects,
    map_and_merge,
    map_lazily,
    no_rows,
    pickles_as_rows,
    side_by_side,
    with_columns,
)
from rlike.engine.rows.partitions import Worker, merge_parts, recoded, unsettled_parts
from rlike.engine.rows.quartiles import FEW_ENOUGH, SAMPLE_SIZE, exact_quartiles
from rlike.engine.rows.source import RowSource, checked_design
from rlike.engine.rows.untransformed import untransformed
from rlike.errors import ArgumentError, DataError, RlikeError
from rlike.language.evaluation.evaluate import Evaluator
from rlike.language.evaluation.memory import Memory
from rlike.language.evaluation.namespace import Captured, Namespace
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import Call, Name, Node, names_in
from rlike.language.formulas.terms import Terms
from rlike.language.values.convert import is_dask
from rlike.language.values.kinds import Value
from rlike.language.values.user_table import UserTable

_Result = TypeVar("_Result")


class DaskRows(RowSource):
    """The pass that finds the levels also makes the triangle for `working`, if that is given."""

    is_lazy = True

    def __init__(
        self,
        request: Request,
        data: Any,
        scope: Mapping[str, Any],
        captured: Captured,
        working: WorkingResponse | None = None,
        *,
        saturated: bool = False,
    ) -> None:
        terms = request.terms(
            tuple(
                one
                for one in UserTable(no_rows(data)).names
                if one not in _argument_columns(request)
            )
        )
        self._live = data
        self._all_columns = data = _with_argument_columns(data.copy(), request, captured)
        memory = Memory(partitioned=True)
        integers = frozenset(name for name, dtype in data.dtypes.items() if dtype.kind in "iu")
        self._worker = worker = Worker(terms, request, captured, memory, working, integers)
        # Evaluating on no rows finds wrong names at once, and shows what must be learned first.
        evaluate = Evaluator(Namespace(UserTable(no_rows(data)), scope, captured), memory, 0)
        nodes = [*terms.variables.values(), *request.extras.values()]
        while pending := [node for node in nodes if unsettled_parts(evaluate, [node])]:
            learn = partial(worker.learn, pending)
            learned = map_and_merge(learn, _reading(data, pending), merge_parts)
            memory.facts.update({key: fact for key, (fact, _) in learned.items()})
        if outside := [label for label, node in terms.variables.items() if len(evaluate(node)) > 1]:
            raise DataError(f"With Dask data, {outside[0]!r} must come from the frame's columns.")
        self._data = _reading(data, nodes)
        piece = partial(worker.piece, max(64, SAMPLE_SIZE // data.npartitions))
        whole = map_and_merge(piece, self._data, worker.merge)
        self._sample = whole.sample if whole.census.rows > FEW_ENOUGH else ()
        self._labels_repeat = whole.labels_repeat
        prototypes = whole.ordered_prototypes()
        if prototypes and converts_objects():
            _refuse_converted(terms, prototypes, data)
        design = checked_design(terms, prototypes, request, whole.census, saturated)
        self.census, self.totals = whole.census, whole.totals
        self._triangles = {}
        if whole.design:
            self._triangles[working] = Triangle(triangle(recoded(design, whole)), design.width)
        self.recipe = Recipe(request, design, captured, memory, evaluate.per_row)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle gets no row outside the subset, and of an unused column only its gaps."""
        state = vars(self) | {"_sample": ()}
        terms = self._worker.terms
        unused = terms.variables.keys() - {*terms.in_use, *terms.offsets}
        blanked = {terms.variables[label] for label in unused}
        nodes = [*terms.variables.values(), *self._worker.request.extras.values()]
        used = {name for node in nodes if node not in blanked for name in names_in(node)}
        used |= {name for node in blanked if not isinstance(node, Name) for name in names_in(node)}
        used |= {name for node in self._worker.request.extras.values() for name in names_in(node)}
        if not pickles_as_rows(self._data, self.census.rows, used):
            return state | dict.fromkeys(("_data", "_live", "_all_columns"), FileTasks(self._data))
        names = [name for name in self._data.columns if str(name) not in used]
        whole = data = computed(self._data, self._worker.in_subset, names)
        if "subset" in self._worker.request.extras:
            whole = None
            with suppress(RlikeError):  # Marginal means need x itself, where the model has log(x).
                state["untransformed"] = untransformed(self)
        return state | {"_data": data, "_live": whole, "_all_columns": whole}

    def _whole(self) -> Any:
        if self._all_columns is None:
            raise DataError("The pickle keeps only the subset. Fit again with update(data=).")
        return self._all_columns

    def in_memory(self, purpose: str) -> NoReturn:
        raise ArgumentError(
            f"{purpose} needs all rows in memory, but the model's are Dask data. Fit the model to "
            "a part of them, as with data=data.sample(frac=0.01).compute()."
        )

    def _on_partition(
        self, function: Callable[[DesignMatrix], _Result]
    ) -> Callable[[Any], _Result]:
        return partial(_apply, function, self._worker, self.recipe.design)

    def evaluate(self, node: Node, scope: Mapping[str, Any]) -> NoReturn:
        self.in_memory(f"Reading {deparse(node)}")

    def reduce(
        self, function: Callable[[DesignMatrix], _Result], merge: Callable[[list[_Result]], _Result]
    ) -> _Result:
        return map_and_merge(self._on_partition(function), self._data, merge)

    def triangle(self, working: WorkingResponse) -> Triangle:
        return self._triangles.pop(working, None) or super().triangle(working)

    def map_rows(self, function: Callable[[DesignMatrix], Any]) -> Any:
        task = partial(_on_every_row, function) if self._labels_repeat else function
        return map_lazily(self._on_partition(task), self._data)

    def quartiles(self, function: Callable[[DesignMatrix], np.ndarray]) -> np.ndarray:
        def scan(tally: Callable[[np.ndarray], Any], merge: Callable[[list[Any]], Any]) -> Any:
            return self.reduce(lambda matrix: tally(function(matrix)), merge)

        values = self._on_partition(function)
        sample = [(values(rows), weight) for rows, weight in self._sample]
        return exact_quartiles(self.census.rows, scan, sample)

    def reopened(
        self, request: Request, scope: Mapping[str, Any], working: Any = None, **design: bool
    ) -> RowSource:
        captured = self.recipe.captured.copy()
        return DaskRows(request, self._whole(), scope, captured, working, **design)

    def of_response(self, terms: Terms, place: int) -> Self:
        source = super().of_response(terms, place)
        source._worker = replace(self._worker, terms=terms)
        return source

    def current_data(self) -> Any:
        arguments = _argument_columns(self.recipe.request).intersection(self._whole().columns)
        data = self._live
        for name in sorted(arguments.difference(data.columns)):
            data = side_by_side(data, self._all_columns[[name]], name.strip("()"))
        return data


def _argument_columns(request: Request) -> set[str]:
    """The names, such as (weights), under which arguments that are Dask Series join the frame."""
    arguments = ("subset", "weights", "offset", *request.grammar.columns)
    return {passed_as_array(name).name for name in arguments}


def _with_argument_columns(data: Any, request: Request, captured: Captured) -> Any:
    """Move the Dask Series that were passed as weights and their like into the frame."""
    for argument in request.extras:
        name = passed_as_array(argument)
        if (column := captured.objects.pop(name, None)) is not None:
            if not is_dask(column) or column.ndim != 1:
                raise ArgumentError(
                    f'With Dask data, {argument} must be a Dask Series or text, such as "w".'
                )
            others = with_columns(data, {str(one) for one in data.columns} - {name.name})
            data = side_by_side(others, column.to_frame(name.name), argument)
    return data


def _refuse_converted(terms: Terms, prototypes: dict[str, Value], data: Any) -> None:
    """Refuse the predictors that may be numbers or dates which Dask has turned into text."""
    slopes = [one.parts[0].predictors for one in terms.specials.values() if len(one.parts) == 2]
    texts = {name for name, dtype in data.dtypes.items() if dtype.kind in "OU"}
    for label in chain(terms.predictors, *slopes):
        node = terms.variables[label]
        is_made_text = isinstance(node, Call) and node.function not in ("I", "ifelse")
        if not is_made_text and texts.intersection(names_in(node)):
            check_not_objects(label, prototypes[label])


def _reading(data: Any, nodes: list[Node]) -> Any:
    return with_columns(data, {name for node in nodes for name in names_in(node)})


def _on_every_row(function: Callable[[DesignMatrix], Any], matrix: DesignMatrix) -> Any:
    """The function's result with NA on the rows left out, for data whose labels repeat."""
    result, frame = function(matrix), matrix.frame
    rows = frame.rows if len(result) == len(frame) else frame.selected
    if rows is None:
        return result
    return result.set_axis(rows).reindex(range(len(frame.index))).set_axis(frame.index)


def _apply(
    function: Callable[[DesignMatrix], _Result],
    worker: Worker,
    design: Design,
    partition: pd.DataFrame,
) -> _Result:
    return function(DesignMatrix(design, worker.frame(partition)))
