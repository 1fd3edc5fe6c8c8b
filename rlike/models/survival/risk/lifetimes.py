"""The times, events and weights of the rows in use."""

from typing import NamedTuple, Self

import numpy as np

from rlike.engine.design.frame import ModelFrame
from rlike.errors import DataError, FormulaError
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import Call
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
