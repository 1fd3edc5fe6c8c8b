"""A curve on rows of data: its values, its Jacobian, and the triangle that the search needs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rlike.engine.design.frame import ModelFrame
from rlike.engine.design.matrix import DesignMatrix, block_height, spans
from rlike.engine.least_squares.triangle import triangle
from rlike.engine.rows.partitions import merge_parts
from rlike.engine.rows.source import RowSource
from rlike.errors import DataError, RlikeError
from rlike.language.derivatives import Expression, Input
from rlike.language.evaluation.evaluate import Evaluator
from rlike.language.evaluation.memory import Memory, Parts, Unsettled, settle_all
from rlike.language.evaluation.namespace import Captured, Namespace, NewData
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import Name, Node, call, names_in
from rlike.language.values.kinds import (
    Value,
    is_text,
    kind_of,
    stored_array,
    take,
    with_array,
)
from rlike.language.values.user_table import UserTable
from rlike.numerics.threads import blas_for, parallel_map

_WORTH_THREADS = 16_000  # Threads pay off only with more rows than this.


class Rows(NamedTuple):
    """What a curve needs from some rows. None of it depends on the parameters."""

    inputs: list[Any]
    per_row: list[bool]  # Whether each input has a value for each row.
    response: np.ndarray
    roots: np.ndarray | None  # The square roots of the weights.

    def at(self, places: np.ndarray | slice) -> "Rows":
        pairs = zip(self.inputs, self.per_row, strict=True)
        inputs = [take(one, places) if per_row else one for one, per_row in pairs]
        roots = None if self.roots is None else self.roots[places]
        return Rows(inputs, self.per_row, self.response[places], roots)

    @classmethod
    def merge(cls, parts: list["Rows"]) -> "Rows":
        def joined(values: Sequence[Any]) -> Any:
            return with_array(values[0], np.concatenate(list(map(stored_array, values)), axis=-1))

        inputs, per_row, responses, roots = zip(*parts, strict=True)
        pairs = zip(zip(*inputs, strict=True), per_row[0], strict=True)
        merged = [joined(values) if is_per_row else values[0] for values, is_per_row in pairs]
        return cls(
            merged, per_row[0], joined(responses), None if roots[0] is None else joined(roots)
        )


@dataclass(frozen=True, eq=False)
class Curve:
    """Both sides of a formula. It holds no rows, so Dask can ship it."""

    expression: Expression
    response: Node
    labels: dict[str, str]  # For each name of a variable, its label in the model frame.
    constants: Captured
    memory: Memory = field(default_factory=Memory)

    def learn(self, source: RowSource) -> None:
        """On Dask, pass over all partitions to learn facts such as the levels of g in a[g]."""
        self.memory.partitioned = source.is_lazy
        prototypes = source.recipe.design.prototypes
        while source.is_lazy and self._unsettled(
            {n: prototypes[at] for n, at in self.labels.items()}
        ):
            learned = source.reduce(self._unsettled_on, merge_parts)
            self.memory.facts.update({key: fact for key, (fact, _) in learned.items()})

    def _unsettled_on(self, matrix: DesignMatrix) -> Parts:
        return self._unsettled(self._columns(matrix.frame))

    def _unsettled(self, columns: dict[str, Value]) -> Parts:
        try:
            self._values(columns, [*self.expression.inputs, Input(self.response, "number")])
        except Unsettled as unsettled:
            return unsettled.parts
        return {}

    def _columns(self, frame: ModelFrame) -> dict[str, Value]:
        return {name: frame.value(at) for name, at in self.labels.items() if at in frame.variables}

    def _values(
        self, columns: dict[str, Value], inputs: list[Input], is_new: bool = False
    ) -> list[Value]:
        table, length = UserTable(columns), max(map(len, columns.values()), default=0)
        evaluate = old = Evaluator(Namespace(table, {}, self.constants), self.memory, length)
        if is_new:
            kinds: dict[Node, str] = {Name(name): kind_of(one) for name, one in columns.items()}
            memory = Memory(dict(self.memory.facts))
            evaluate = Evaluator(NewData(table, self.constants, kinds), memory, length)

        def value(node: Node, use: str) -> Value:
            if not self.is_per_row(node):
                return old(node)
            found = columns[node.name] if isinstance(node, Name) else evaluate(node)
            if use != "number" and (is_text(found) or self.levels(node) is not None):
                return evaluate(call("factor", node))  # factor() remembers the levels for new data.
            return found

        return settle_all(partial(value, *one) for one in inputs)

    def is_per_row(self, node: Node) -> bool:
        """Whether a node has a value for each row, unlike a summary such as a mean."""
        return node not in self.memory.facts and any(name in self.labels for name in names_in(node))

    def levels(self, node: Node) -> tuple[str, ...] | None:
        return self.memory.facts.get((call("factor", node), "levels"))

    def rows(self, frame: ModelFrame, is_new: bool = False, further: Sequence[Node] = ()) -> Rows:
        """New rows get a response of 0. The `further` inputs follow the expression's."""
        inputs = [*self.expression.inputs, *(Input(one, "number") for one in further)]
        left = [] if is_new else [Input(self.response, "number")]
        values = self._values(self._columns(frame), inputs + left, is_new)
        response: Any = 0.0 if is_new else left[0].prepared(values.pop(), len(frame), False)
        per_row = [
            self.is_per_row(one.node) and len(value) == len(frame)
            for one, value in zip(inputs, values, strict=True)
        ]
        prepared = [
            one.prepared(value, len(frame), is_per_row)
            for one, value, is_per_row in zip(inputs, values, per_row, strict=True)
        ]
        if np.shape(response) != (len(frame),):
            response = np.full(len(frame), response)
        roots = None if frame.weights is None else np.sqrt(frame.weights)
        return Rows(prepared, per_row, response, roots)

    @property
    def predictors(self) -> tuple[str, ...]:
        """The labels of the variables on the right."""
        names = dict.fromkeys(names_in(self.expression.node))
        return tuple(self.labels[name] for name in names if name in self.labels)

    def values(self, point: np.ndarray, rows: Rows) -> np.ndarray:
        if not (count := len(rows.response)):
            return np.empty(0)
        try:
            with np.errstate(all="ignore"):
                return np.array(np.broadcast_to(self.expression.value(point, rows.inputs), count))
        except RlikeError:
            raise
        except ValueError as error:  # A function gave a result of another length.
            raise DataError(
                f"{deparse(self.expression.node)} must give one value for each of the {count} "
                f"rows, but the lengths differ ({error})."
            ) from None

    def jacobian(self, point: np.ndarray, rows: Rows) -> np.ndarray:
        """A row for each parameter."""
        jacobian = np.zeros((len(point), len(rows.response)))
        if len(rows.response):
            with np.errstate(all="ignore"):
                self.expression.gradient(point, rows.inputs, jacobian, careful=True)
        return jacobian

    def triangle(self, rows: Rows, point: np.ndarray) -> np.ndarray:
        """The triangle of the weighted Jacobian, with the weighted residuals as its last column."""
        # A function with no rule for its derivative may need all rows at once, as the solution of a
        # differential equation does.
        if (count := len(rows.response)) <= _WORTH_THREADS or self.expression.numerical:
            with blas_for(len(point), count):
                return self._block_triangle(point, rows)
        # The formula's intermediate values need about as much cache as [J r] does.
        height = min(block_height(2 * (len(point) + 1)), math.ceil(count / 2))
        blocks = map(rows.at, spans(count, height))
        return merged(list(parallel_map(partial(self._block_triangle, point), blocks)))

    def _block_triangle(self, point: np.ndarray, rows: Rows) -> np.ndarray:
        width = len(point) + 1
        if not (height := len(rows.response)):
            return np.zeros((width, width))
        block = np.empty((width, height))
        with np.errstate(all="ignore"):
            for careful in (False, True):
                values = self.expression.gradient(point, rows.inputs, block, careful)
                np.subtract(rows.response, values, out=block[-1])
                if rows.roots is not None:
                    block *= rows.roots
                found = triangle(block.T, overwrite=True)
                if math.isfinite(found.sum()) or not np.isfinite(values).all():
                    break
        return found if height >= width else np.vstack([found, np.zeros((width - height, width))])

    def triangle_on(self, point: np.ndarray, matrix: DesignMatrix) -> np.ndarray:
        return self.triangle(self.rows(matrix.frame), point)


def merged(triangles: list[np.ndarray]) -> np.ndarray:
    return triangle(np.vstack(triangles))
