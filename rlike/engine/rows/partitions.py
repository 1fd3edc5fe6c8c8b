"""What one partition contributes to a fit, and how contributions merge.

A partition knows only its own levels. So it gives the triangle of a saturated design, with a
dummy for each of them, and merging recodes those columns. That makes the fit a single pass.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from rlike.engine.design.census import Census, Totals
from rlike.engine.design.design import Design
from rlike.engine.design.frame import ModelFrame, training_frame
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.design.reduction import WorkingResponse, reduce_rows
from rlike.engine.design.request import Request
from rlike.engine.least_squares.triangle import merge
from rlike.errors import DataError
from rlike.language.evaluation.evaluate import Evaluator
from rlike.language.evaluation.memory import Memory, Parts, Unsettled, merge_levels, settle_all
from rlike.language.evaluation.namespace import Captured, Namespace
from rlike.language.formulas.syntax import Node
from rlike.language.formulas.terms import Terms
from rlike.language.values.kinds import Factor, Value, kind_of
from rlike.language.values.user_table import UserTable

_MOST_LEVELS_IN_ONE_PASS = 256  # With more, a saturated design costs more than a second pass.


def unsettled_parts(evaluate: Evaluator, nodes: list[Node]) -> Parts:
    try:
        settle_all(partial(evaluate, node) for node in nodes)
    except Unsettled as unsettled:
        return unsettled.parts
    return {}


def merge_parts(partitions: list[Parts]) -> Parts:
    merges = {key: combine for parts in partitions for key, (_, combine) in parts.items()}
    return {
        key: (combine([parts[key][0] for parts in partitions if key in parts]), combine)
        for key, combine in merges.items()
    }


@dataclass(frozen=True)
class Piece:
    """What the first pass finds in one partition, or in several that have been merged."""

    census: Census
    totals: Totals
    prototypes: dict[str, Value]  # Empty when no row is in use.
    orders: dict[str, set[tuple[str, ...]]]  # Each factor's lists of levels, used or not.
    sample: tuple[tuple[pd.DataFrame, float], ...]  # Some rows, and how many each stands for.
    # Each partition's first label, given twice if it drops rows and its own labels repeat.
    first_labels: tuple[Any, ...]
    design: Design | None = None  # None also when it is too wide to be worth trying.
    triangle: np.ndarray | None = None

    @property
    def labels_repeat(self) -> bool:
        return len(set(self.first_labels)) < len(self.first_labels)

    def ordered_prototypes(self) -> dict[str, Value]:
        ordered = dict(self.prototypes)
        for label, orders in self.orders.items():
            factor = self.prototypes[label]
            assert isinstance(factor, Factor)
            used = set(factor.levels)
            merged = merge_levels(sorted, factor.numbered, sorted(orders))  # As pandas sorts them.
            levels = tuple(level for level in merged if level in used)
            ordered[label] = replace(factor, levels=levels)
        return ordered


@dataclass(frozen=True)
class Worker:
    """The work on one partition. It holds no data and none of the caller's scope."""

    terms: Terms
    request: Request
    captured: Captured
    memory: Memory
    working: WorkingResponse | None
    integers: frozenset[Any]  # The columns that Dask declares to be integers.

    def _evaluator(self, partition: pd.DataFrame) -> Evaluator:
        namespace = Namespace(UserTable(self._as_declared(partition)), {}, self.captured)
        return Evaluator(namespace, self.memory.copy(), len(partition))

    def _as_declared(self, partition: pd.DataFrame) -> pd.DataFrame:
        """pandas reads integers as doubles in a partition where some are missing."""
        changed = {
            name: "Int64"
            for name in self.integers.intersection(partition.columns)
            if partition[name].dtype.kind == "f" and not (partition[name] % 1 > 0).any()
        }
        return partition.astype(changed) if changed else partition

    def learn(self, nodes: list[Node], partition: pd.DataFrame) -> Parts:
        """This partition's share of the means, knots and levels that the nodes still need."""
        return unsettled_parts(self._evaluator(partition), nodes)

    def frame(self, partition: pd.DataFrame) -> ModelFrame:
        return training_frame(self.terms, self.request, self._evaluator(partition))

    def in_subset(self, partition: pd.DataFrame) -> pd.DataFrame:
        rows = self.frame(partition).selected if "subset" in self.request.extras else None
        return partition if rows is None else partition.take(rows)

    def piece(self, sample_size: int, partition: pd.DataFrame) -> Piece:
        frame = self.frame(partition)
        prototypes = frame.prototypes() if len(frame) else {}
        orders = {
            label: {factor.levels}
            for label in self.terms.in_use
            if prototypes
            and isinstance(factor := frame.variables[label], Factor)
            and factor.kind != "text"
        }
        first = tuple(partition.index[:1]) * (
            1 if frame.rows is None or frame.index.is_unique else 2
        )
        sample = _sample(partition, sample_size)
        piece = Piece(Census.of(frame), Totals.of(frame), prototypes, orders, sample, first)
        if not prototypes:
            return piece
        if not (design := self._design(prototypes)):
            return piece
        assert self.working
        triangle = reduce_rows(self.working, DesignMatrix(design, frame))
        return replace(piece, design=design, triangle=triangle.rows)

    def _design(self, prototypes: dict[str, Value]) -> Design | None:
        levels = (getattr(prototypes[label], "levels", ()) for label in self.terms.predictors)
        if sum(map(len, levels)) > _MOST_LEVELS_IN_ONE_PASS or not self.working:
            return None
        return Design(self.terms, prototypes, self.request, saturated=True)

    def merge(self, pieces: list[Piece]) -> Piece:
        filled = [piece for piece in pieces if piece.prototypes]
        first = (filled or pieces)[0]
        merged = Piece(
            Census.merge([piece.census for piece in pieces]),
            Totals.merge([piece.totals for piece in pieces]),
            {
                label: _union(label, [one.prototypes[label] for one in filled])
                for label in first.prototypes
            },
            {label: set().union(*(one.orders[label] for one in filled)) for label in first.orders},
            tuple(one for piece in pieces for one in piece.sample),
            tuple(one for piece in pieces for one in piece.first_labels),
        )
        if not filled or not all(piece.design for piece in filled):
            return merged
        if not (design := self._design(merged.prototypes)):
            return merged
        return replace(
            merged, design=design, triangle=merge(recoded(design, one) for one in filled)
        )


def _sample(partition: pd.DataFrame, size: int) -> tuple[tuple[pd.DataFrame, float], ...]:
    if not (size := min(size, len(partition))):
        return ()
    rows = np.random.default_rng(len(partition)).choice(len(partition), size, replace=False)
    return ((partition.take(rows), len(partition) / size),)


def recoded(design: Design, piece: Piece) -> np.ndarray:
    assert piece.design is not None and piece.triangle is not None
    return design.recoding(piece.design, piece.triangle)


def _union(label: str, values: list[Any]) -> Value:
    if len(kinds := sorted(set(map(kind_of, values)))) > 1:
        raise DataError(
            f"{label!r} has different types in different partitions: {kinds}. Convert it."
        )
    if not isinstance(values[0], Factor):
        return values[0]
    levels = dict.fromkeys(level for value in values for level in value.levels)
    return replace(values[0], levels=tuple(levels))
