"""The times, events and weights of the rows in use."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, Self

import numpy as np

from rlike.engine.design.frame import ModelFrame
from rlike.engine.design.recipe import Recipe
from rlike.errors import DataError, FormulaError
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import Call, Chain, Node, children_of
from rlike.language.formulas.terms import Terms
from rlike.language.values.kinds import Matrix, Value
from rlike.models.survival.risk.groups import Groups

RIGHT_CENSORED, START_STOP = ("time", "status"), ("start", "stop", "status")


class Lifetimes(NamedTuple):
    """Each row is at risk after its start, up to and including its stop."""

    start: np.ndarray | None  # None if all are at risk from the beginning.
    stop: np.ndarray
    event: np.ndarray
    weights: np.ndarray | None
    strata: np.ndarray

    @classmethod
    def of(cls, frame: ModelFrame, strata: Groups) -> Self:
        label = str(frame.terms.response)
        *start, stop, status = response_columns(frame.value(label), label)
        event = status == 1
        if np.count_nonzero(event) != np.count_nonzero(status):
            raise FormulaError(f"{label} has other codes than 0 and 1. Make it with Surv().")
        if start:
            first, last = written_arguments(frame.terms)[:2]
            frame.refuse(stop < start[0], f"{last} is before {first} on", _NEGATIVE)
        else:
            frame.refuse(stop < 0, f"{written_arguments(frame.terms)[0]} is negative on", _NEGATIVE)
        return cls(start[0] if start else None, stop, event, frame.weights, strata.of_rows(frame))

    def weighted(self, values: np.ndarray) -> np.ndarray:
        return values if self.weights is None else values * self.weights


_NEGATIVE = " A length of time cannot be negative. Correct them, or leave them out with subset=."


def response_columns(value: Value, label: str) -> np.ndarray:
    if not isinstance(value, Matrix) or value.names not in (RIGHT_CENSORED, START_STOP):
        raise FormulaError(
            f'The response must be times with their status, as in "Surv(time, status) ~ x", '
            f"not {label}."
        )
    return value.columns


def written_arguments(terms: Terms) -> list[str]:
    """The times and the status as the formula writes them, for messages."""
    node = terms.variables[str(terms.response)]
    if not isinstance(node, Call) or not node.arguments:
        return [repr(deparse(node))] * 3
    order = {"time2": 1, "event": 2}
    pairs = [pair for pair in zip(node.keywords, node.arguments, strict=True) if pair[0] != "type"]
    return [repr(deparse(one)) for _, one in sorted(pairs, key=lambda p: order.get(p[0] or "", 0))]


def no_events(terms: Terms) -> DataError:
    return DataError(
        f"There are no events: by {written_arguments(terms)[-1]}, every row in use is censored. "
        "The status must be 1 or TRUE for an event and 0 or FALSE otherwise (or 2 and 1). Check "
        "its coding, and the subset."
    )


def check_units(recipe: Recipe) -> None:
    """Refuse arithmetic on pandas' times, which counts seconds where R's dates count days."""
    terms = recipe.design.terms
    node = terms.variables[str(terms.response)]
    if not isinstance(node, Call):
        return
    pairs = [pair for pair in zip(node.keywords, node.arguments, strict=True) if pair[0] != "type"]
    times = [one for key, one in pairs if key != "event"]
    for time in times[:-1] if len(times) == len(pairs) > 1 else times:
        names = list(_in_seconds(time, recipe.per_row))
        is_difference = isinstance(time, Chain) and time.operators == ("-",)
        if names and tuple(names) != (time.operands if is_difference else (time,)):  # type: ignore[union-attr]
            raise DataError(
                f"{deparse(time)} would count seconds, where R counts days. For dates, write "
                "as.Date(exit) - as.Date(entry). Turn a duration into days first, with .dt.days."
            )


def _in_seconds(node: Node, kinds: Mapping[Node, str]) -> Iterator[Node]:
    if kinds.get(node) in ("timestamp", "duration"):
        yield node
    elif not (isinstance(node, Call) and node.function == "as.Date"):
        is_choice = isinstance(node, Call) and node.function == "ifelse"
        for child in children_of(node)[is_choice:]:
            yield from _in_seconds(child, kinds)
