"""The model frame: every variable evaluated, and the rows that count."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np
import pandas as pd

from rlike.engine.design.request import Request
from rlike.engine.design.subset import selection
from rlike.engine.design.text_checks import advice_for_response
from rlike.errors import DataError, listing
from rlike.language.evaluation.evaluate import Evaluator
from rlike.language.evaluation.namespace import NewData
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import Node
from rlike.language.formulas.terms import Terms
from rlike.language.functions.rows import kept_labels
from rlike.language.values.kinds import (
    Factor,
    Value,
    is_text,
    kind_of,
    logical,
    missing_rows,
    numbers,
    stored_array,
    take,
)

WEIGHTS, OFFSET = "(weights)", "(offset)"


@dataclass(frozen=True, eq=False)
class ModelFrame:
    """Variables keep their full length, so that dropping rows copies no column."""

    terms: Terms
    variables: dict[str, Value]
    index: pd.Index
    selected: np.ndarray | None  # The positions that `subset` picks; None for all.
    complete: np.ndarray | None  # Which of those have no NA; None for all.
    missing: dict[str, int]  # For each variable with NAs, how many.
    pads: bool = True  # Whether results get NA back on the incomplete rows.
    has_labels: bool = True  # False for bare arrays, whose rows `index` only counts.

    @cached_property
    def rows(self) -> np.ndarray | None:
        """The positions in use; None for all."""
        if self.complete is None:
            return self.selected
        return (
            np.flatnonzero(self.complete) if self.selected is None else self.selected[self.complete]
        )

    def __len__(self) -> int:
        return len(self.index if self.rows is None else self.rows)

    @property
    def dropped(self) -> int:
        return 0 if self.complete is None else len(self.complete) - len(self)

    @cached_property
    def labels(self) -> pd.Index:
        return self.index if self.rows is None else self.index[self.rows]

    @property
    def selected_labels(self) -> pd.Index:
        return self.index if self.selected is None else self.index[self.selected]

    def value(self, label: str) -> Value:
        """A variable on the rows in use."""
        return take(self.variables[label], self.rows)

    def named_values(self) -> dict[str, Value]:
        """The formula's variables on the rows in use, named without backticks."""
        return {label.strip("`"): self.value(label) for label in self.terms.in_use}

    @cached_property
    def weights(self) -> np.ndarray | None:
        return numbers(self.value(WEIGHTS)) if WEIGHTS in self.variables else None

    @property
    def offset(self) -> np.ndarray | None:
        labels = [label for label in (*self.terms.offsets, OFFSET) if label in self.variables]
        parts = [numbers(self.value(label), label) for label in labels]
        return reduce(np.add, parts) if parts else None

    def responses(self) -> np.ndarray:
        """The response as numbers: one row for each of its columns."""
        label = str(self.terms.response)
        try:
            return np.atleast_2d(numbers(self.value(label), f"The response {label!r}"))
        except DataError as error:
            fix = advice_for_response(label, self.value(label))
            raise DataError(f"{error} {fix}") from None

    @cached_property
    def used(self) -> set[str]:
        """The variables that the formula does not subtract."""
        subtracted = self.terms.variables.keys() - {*self.terms.in_use, *self.terms.offsets}
        return self.variables.keys() - subtracted

    def trimmed(self) -> "ModelFrame":
        """This frame without its subtracted variables, and without the rows outside the subset."""
        variables = {
            label: take(one, self.selected)
            for label, one in self.variables.items()
            if label in self.used
        }
        for label, value in variables.items():
            if isinstance(value, Factor) and is_text(value):
                variables[label] = value.without_unused_levels()
        return replace(self, variables=variables, index=self.selected_labels, selected=None)

    def prototypes(self) -> dict[str, Value]:
        """Each variable with no rows, and with only the levels that are in use."""
        found, no_rows = {}, np.empty(0, dtype=int)  # Unlike a slice, this keeps no column alive.
        for label in self.used:
            found[label] = empty = take(value := self.variables[label], no_rows)
            if isinstance(value, Factor) and is_text(value):
                found[label] = replace(empty, levels=take(value, self.rows).used_levels())  # type: ignore
        return found

    def refuse(self, faulty: Any, before: str, after: str) -> None:
        """An error that lists the faulty rows, if there are any."""
        if faulty.any():
            raise DataError(f"{before} the rows {listing(self.labels[faulty].tolist(), 5)}.{after}")

    def padded(self, values: np.ndarray, fill: float = np.nan) -> tuple[np.ndarray, pd.Index]:
        """Results for the rows in use, and their labels, as `na_action` wants them shown."""
        if self.complete is None or not self.pads:
            # With a view, naming the index leaves the user's own index alone.
            return values, self.labels.view()
        full = np.full((len(self.complete), *values.shape[1:]), fill, dtype=float)
        full[self.complete] = values
        return full, self.selected_labels.view()


def training_frame(terms: Terms, request: Request, evaluate: Evaluator) -> ModelFrame:
    """Evaluate on all rows, then take the subset, then drop the rows with NA, as R does."""
    extras = {f"({name})": node for name, node in request.extras.items() if name != "subset"}
    variables, index = evaluated(terms.variables | extras, evaluate)
    selected = None
    conditions: dict[str, Value] = {}
    if subset := request.extras.get("subset"):
        picked = evaluate.by_label(subset)
        if evaluate.memory.partitioned and kind_of(picked) != "logical":
            raise DataError("With Dask data, subset must be a condition, not positions or names.")
        if isinstance(picked, Factor) and picked.kind == "logical" and len(picked) == len(index):
            # As in R, a row on which the condition is NA counts as an incomplete row.
            conditions = {"subset": picked}
            picked = logical(picked.codes != 0)
        selected = selection(subset, picked, index)
    with np.errstate(all="ignore"):
        to_check = {label: value for label, value in variables.items() if _may_have_gaps(value)}
    pads, has_labels = (
        request.na_action == "na.exclude",
        evaluate.namespace.columns.index is not None,
    )
    frame = with_complete_rows(
        terms, variables, index, selected, to_check | conditions, pads=pads, has_labels=has_labels
    )
    if frame.missing and request.na_action == "na.fail":
        raise DataError(
            f"There are missing values in {listing(frame.missing)}, and na_action is na_fail."
        )
    for label in to_check:
        if label in frame.used and not isinstance(variables[label], Factor):
            infinite = np.atleast_2d(np.isinf(stored_array(frame.value(label)))).any(axis=0)
            fix = " Correct them, or leave them out with subset=."
            frame.refuse(infinite, f"{label!r} is infinite on", fix)
    _check_numeric(frame, request)
    return frame


def evaluated(nodes: Mapping[str, Node], evaluate: Evaluator) -> tuple[dict[str, Value], pd.Index]:
    """The values of some expressions, all of one length, and the labels of their rows."""
    variables = {
        label: evaluate.by_label(node) if _is_argument(label) else evaluate(node)
        for label, node in nodes.items()
    }
    columns, is_new = evaluate.namespace.columns, isinstance(evaluate.namespace, NewData)
    length, source, index = columns.length, columns.name, columns.index
    first = next(iter(nodes), "")
    if nodes and len(variables[first]) != (evaluate.length or 0) and not is_new:
        # diff(y) ~ diff(x) is a model of fewer rows, which keep their labels.
        whole = pd.RangeIndex(1, (evaluate.length or 0) + 1) if index is None else index
        kept = kept_labels(nodes[first], evaluate.memory, whole)
        if kept is not None and len(kept) == len(variables[first]):
            length, index = None, kept
    for label, value in variables.items():
        if length is None:
            length, source = len(value), repr(label)
        if len(value) != length:
            name = label.strip("()") if _is_argument(label) else label
            raise DataError(
                f"The lengths differ: {name!r} has {len(value)} values, but {source} has {length}. "
                "Each needs one per row."
            )
    has_labels = index is not None and len(index) == length
    return variables, index if has_labels else pd.RangeIndex(1, (length or 0) + 1)


def _is_argument(label: str) -> bool:
    """Whether it is a label such as (weights). No formula's variable is one word in brackets."""
    return label[0] == "(" and label[1:-1].isidentifier()


def with_complete_rows(
    terms: Terms,
    variables: dict[str, Value],
    index: pd.Index,
    selected: np.ndarray | None,
    to_check: Mapping[str, Value],
    **traits: bool,
) -> ModelFrame:
    """The frame without the rows on which a variable in `to_check` is missing."""
    complete, missing = None, {}
    for label, value in to_check.items():
        gaps = take(missing_rows(value), selected)
        if gaps.any():
            missing[label] = int(gaps.sum())
            complete = ~gaps if complete is None else complete & ~gaps
    return ModelFrame(terms, variables, index, selected, complete, missing, **traits)


def _may_have_gaps(value: Value) -> bool:
    """Most columns are all finite, which one sum shows."""
    array = stored_array(value)
    if isinstance(value, Factor):
        return bool(array.min(initial=0) < 0)
    return array.dtype.kind == "f" and not np.isfinite(np.add.reduce(array, axis=None))


def _check_numeric(frame: ModelFrame, request: Request) -> None:
    for label in (*frame.terms.offsets, OFFSET, WEIGHTS):
        if label in frame.variables and numbers(frame.variables[label], label).ndim > 1:
            raise DataError(f"{label} must be one column, not a matrix.")
    if frame.weights is not None:
        written = deparse(request.extras["weights"]).strip("`")
        name = "weights" if written == WEIGHTS else f"weights = {written}"
        frame.refuse(frame.weights < 0, f"{name} is negative on", " Weights must be zero or more.")
