"""Which rows belong together, and when R takes errors to be robust."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.design.text_checks import check_spellings
from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError
from rlike.language.formulas.deparse import deparse
from rlike.language.values.exact import distinct
from rlike.models.survival.risk.groups import Groups
from rlike.models.survival.risk.lifetimes import Lifetimes
from rlike.numerics.totals import totals

CLUSTER, ID = "(cluster)", "(id)"


class ClusterSums(NamedTuple):
    """Sums of some values by cluster. The sums of separate partitions can be merged."""

    clusters: np.ndarray
    sums: np.ndarray  # [value, cluster].

    @classmethod
    def of(cls, clusters: np.ndarray, values: np.ndarray) -> Self:
        codes, found = distinct(clusters)
        return cls(found, totals(codes, len(found), values))

    @classmethod
    def merge(cls, parts: list[Self]) -> Self:
        filled = [part for part in parts if len(part.clusters)] or parts
        return cls.of(*(np.concatenate(one, axis=-1) for one in zip(*filled, strict=True)))


def cluster_label(source: RowSource) -> str | None:
    """`cluster=`, or else `id=`."""
    return next((one for one in (CLUSTER, ID) if one in source.recipe.design.prototypes), None)


def is_robust(source: RowSource, asked: bool | None, has_entries: bool) -> bool:
    """Whether errors are robust.

    By default they are with clusters, with weights that are not whole, or with several events for
    one id.
    """
    if (label := cluster_label(source)) is not None:
        name = deparse(source.recipe.request.extras[label.strip("()")])
        check_spellings([name], {name: source.recipe.design.prototypes[label]})
    if asked is False and label == CLUSTER:
        raise ArgumentError("cluster= asks for robust errors. Leave out it or robust=False.")
    if asked and has_entries and label is None:
        raise ArgumentError(
            "With start and stop times, robust errors must know which rows are one subject's. "
            "Give id= or cluster=."
        )
    if asked is not None or label == CLUSTER:
        return asked is not False
    if "weights" in source.recipe.request.extras and any(source.collect(_has_fractions)):
        return True
    return label == ID and bool(source.reduce(_events_by_id, ClusterSums.merge).sums.max() > 1)


def _has_fractions(matrix: DesignMatrix) -> bool:
    return bool((np.asarray(matrix.frame.weights) % 1).any())


def _events_by_id(matrix: DesignMatrix) -> ClusterSums:
    events = Lifetimes.of(matrix.frame, Groups((), ())).event
    return ClusterSums.of(matrix.variable(ID), events[None])


def score_products(source: RowSource, scores: Callable[[DesignMatrix], np.ndarray]) -> np.ndarray:
    """The filling of a sandwich: the cross-products of each cluster's summed scores."""
    if (label := cluster_label(source)) is None:
        return source.reduce(partial(_row_products, scores), partial(np.sum, axis=0))
    sums = source.reduce(partial(_cluster_sums, scores, label), ClusterSums.merge).sums
    return np.asarray(sums @ sums.T)


def _row_products(scores: Callable[[DesignMatrix], np.ndarray], matrix: DesignMatrix) -> np.ndarray:
    values = scores(matrix)
    return np.asarray(values @ values.T)


def _cluster_sums(
    scores: Callable[[DesignMatrix], np.ndarray], label: str, matrix: DesignMatrix
) -> ClusterSums:
    return ClusterSums.of(matrix.variable(label), scores(matrix))
