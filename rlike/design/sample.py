"""The training data as a fit sees them: a design, a triangle, and a way back to the rows."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from rlike.data.columns import Columns
from rlike.data.values import Value, numbers
from rlike.design.design import Design
from rlike.design.frame import OFFSET, ModelFrame, evaluated, training_frame, with_complete_rows
from rlike.design.matrix import DesignMatrix
from rlike.design.reduction import reduce_rows
from rlike.design.request import Request
from rlike.design.text_checks import check_texts
from rlike.errors import DataError, warn
from rlike.formulas.evaluate import Evaluator
from rlike.formulas.memory import Memory
from rlike.formulas.namespace import Captured, Namespace, NewData
from rlike.formulas.syntax import Name, Node, names_in
from rlike.formulas.terms import Terms, expand
from rlike.linalg.quantiles import QUARTILES, quantiles

_Result = TypeVar("_Result")


@dataclass(frozen=True, eq=False)
class Recipe:
    """All that it takes to make X from new data. It holds no rows."""

    request: Request
    design: Design
    captured: Captured
    memory: Memory
    per_row: dict[Node, str]

    def columns(self) -> set[str]:
        return {node.name for node in self.per_row if isinstance(node, Name)}

    def matrix(self, newdata: Columns) -> DesignMatrix:
        terms = self.design.terms
        nodes = {label: terms.variables[label] for label in (*terms.predictors, *terms.offsets)}
        if "offset" in self.request.extras:
            nodes[OFFSET] = self.request.extras["offset"]
        variables, index = self._evaluated(nodes, newdata)
        return DesignMatrix(
            self.design, with_complete_rows(terms, variables, index, None, variables)
        )

    def response(self, newdata: Columns) -> np.ndarray:
        label = str(self.design.terms.response)
        return numbers(
            self._evaluated({label: self.design.terms.variables[label]}, newdata)[0][label], label
        )

    def _evaluated(
        self, nodes: dict[str, Node], newdata: Columns
    ) -> tuple[dict[str, Value], pd.Index]:
        namespace = NewData(newdata, self.captured, self.per_row)
        return evaluated(
            nodes, Evaluator(namespace, Memory(dict(self.memory.facts)), newdata.length)
        )


class Totals(NamedTuple):
    """Sums over the rows that few functions need."""

    weights: float
    log_weights: float
    response_hash: int  # The hashes do not depend on the order of the rows.
    unused_hash: int
    length: int

    @classmethod
    def of(cls, frame: ModelFrame) -> "Totals":
        weights, responses = frame.weights, frame.responses()[0] + 0.0
        unused = frame.index[:0] if frame.rows is None else frame.index.delete(frame.rows)  # type: ignore[arg-type]
        unused_hash = _hash(pd.util.hash_pandas_object(unused).to_numpy()) if len(unused) else 0
        if weights is None:
            return cls(len(frame), 0.0, _hash(responses), unused_hash, len(frame.index))
        positive = weights > 0
        log_weights, response_hash = np.log(weights[positive]).sum(), _hash(responses[positive])
        return cls(weights.sum(), log_weights, response_hash, unused_hash, len(frame.index))

    def same_rows(self, other: "Totals") -> bool:
        """Equal responses, and, out of frames of one length, the same rows left out."""
        return self.response_hash == other.response_hash and (
            self.length != other.length or self.unused_hash == other.unused_hash
        )


def _hash(values: np.ndarray) -> int:
    mixed = values.view(np.uint64) >> np.uint64(32)
    mixed ^= values.view(np.uint64)
    mixed *= np.uint64(0x9E3779B97F4A7C15)
    mixed *= mixed
    mixed >>= np.uint64(28)
    return int(mixed.sum())


class Census(NamedTuple):
    rows: int  # In use, those of weight zero included.
    observations: int  # With a weight above zero.
    dropped: int
    missing: dict[str, int]
    lightest: float
    heaviest: float

    @classmethod
    def of(cls, frame: ModelFrame) -> "Census":
        weights = frame.weights
        if weights is None:
            return cls(len(frame), len(frame), frame.dropped, frame.missing, 1.0, 1.0)
        extremes = weights.min(initial=np.inf), weights.max(initial=0)
        return cls(
            len(frame), int(np.count_nonzero(weights)), frame.dropped, frame.missing, *extremes
        )

    @classmethod
    def merge(cls, parts: list["Census"]) -> "Census":
        rows, observations, dropped, missing, lightest, heaviest = zip(*parts, strict=True)
        gaps = sum(map(Counter, missing), Counter[str]())
        return cls(sum(rows), sum(observations), sum(dropped), gaps, min(lightest), max(heaviest))

    @property
    def weights_vary(self) -> bool:
        return self.lightest != self.heaviest

    def check(self) -> None:
        if self.rows and not self.observations:
            raise DataError("All weights are zero, so there is nothing to fit.")
        if self.dropped and not self.rows:
            worst = sorted(self.missing, key=self.missing.__getitem__, reverse=True)[:5]
            counts = ", ".join(f"{label!r} on {self.missing[label]}" for label in worst)
            raise DataError(
                f"There are no complete rows: of {self.dropped}, values are missing in {counts}. "
                "Leave out or fill the variable. (mean() and sd() in a formula need na.rm = TRUE.)"
            )
        if not self.rows:
            raise DataError("There are no rows to fit: the data are empty, or subset picks none.")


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
