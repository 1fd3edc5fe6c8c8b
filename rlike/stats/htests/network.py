"""The sum over all tables with given margins, by the network of Mehta and Patel (1983).

A table is built column by column. A node is what is left of the row totals, in rising order, and
an edge is one way to fill the next column, with its chance. A table is a path, and counts if it is
no likelier than the one observed. Paths are not followed beyond the node from which all their
continuations count, or none does.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from rlike.stats.htests import observations
from rlike.stats.htests.resampling import EQUAL

# The edges allowed for each unit of workspace, and in all. R's default workspace of 200,000 gives
# about a second and 500 MB.
_EDGES_PER_UNIT, _MOST_EDGES = 30, 24_000_000
_GRAIN = EQUAL / 1000  # Log chances are rounded to this, so that paths can be merged.


class _Edges(NamedTuple):
    parents: np.ndarray
    children: np.ndarray
    logs: np.ndarray  # The log of each edge's chance.


class _Network:
    def __init__(self, counts: np.ndarray, workspace: float) -> None:
        self.room = min(_EDGES_PER_UNIT * workspace, _MOST_EDGES)
        self._shape = " x ".join(map(str, counts.shape))
        self._check_room(int(counts.sum()))
        self._factorials = scipy.special.gammaln(np.arange(counts.sum() + 1) + 1.0)
        nodes = np.sort(counts.sum(axis=1))[:, None].astype(np.int32)
        self.stages: list[_Edges] = []
        # The margins leave no choice for the last column.
        *sizes, last_choice, _ = np.sort(counts.sum(axis=0)).tolist()
        for size in sizes:
            parents, left, logs = self._columns(nodes, size)
            nodes, children = _distinct(np.sort(left, axis=0))
            self.stages.append(_Edges(parents, children, logs))
        parents, _, logs = self._columns(nodes, last_choice)
        self.stages.append(_Edges(parents, np.zeros(len(logs), np.intp), logs))
        margins = (counts.sum(axis=0), counts.sum(axis=1), counts, counts.sum())
        sums = [np.sum(self._factorials[one]) for one in margins]
        self.observed = sums[0] + sums[1] - sums[2] - sums[3]

    def _check_room(self, entries: int) -> None:
        if entries > self.room:
            raise observations.too_large(
                f"this {self._shape} table", "simulate_p_value=True, or use chisq_test()"
            )

    def runs(self, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every integer in some ranges, as two arrays: the index of its range, and the integer."""
        lengths = ends - starts
        self._check_room(int(lengths.sum()))
        places = np.arange(len(lengths)).repeat(lengths)
        return places, np.arange(len(places)) - (lengths.cumsum() - ends).repeat(lengths)

    def _columns(self, nodes: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each way to draw a column from each node: the node, what is left, and the log chance."""
        factorials, total = self._factorials, int(nodes[:, 0].sum())
        parents, wanted = np.arange(nodes.shape[1]), np.full(nodes.shape[1], size)
        logs = factorials[nodes].sum(axis=0)
        logs += factorials[size] + factorials[total - size] - factorials[total]
        left = nodes
        for row in range(len(nodes)):
            later = nodes[row + 1 :].sum(axis=0).take(parents)
            places, cells = self.runs(
                np.maximum(wanted - later, 0), np.minimum(wanted, left[row]) + 1
            )
            parents, wanted, left = parents[places], wanted[places] - cells, left.take(places, 1)
            left[row] -= cells
            logs = logs[places] - factorials[cells] - factorials[left[row]]
        self.room -= len(logs)
        return parents, left, logs


def _distinct(nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    codes = np.zeros(nodes.shape[1], np.int64)
    for row in nodes[:-1]:  # The last row is what the total leaves.
        codes = pd.factorize(codes * (int(row.max()) + 1) + row)[0]
    examples = np.empty(codes.max() + 1, np.intp)
    examples[codes] = np.arange(len(codes))
    return nodes.take(examples, axis=1), codes


def _futures(stages: list[_Edges]) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each edge, the log chances of the least and the most likely way to finish through it."""
    least = most = np.zeros(1)
    found = []
    for parents, children, logs in reversed(stages):
        found.append((logs + least[children], logs + most[children]))
        firsts = parents.searchsorted(np.arange(parents[-1] + 1))
        least = np.minimum.reduceat(found[-1][0], firsts)
        most = np.maximum.reduceat(found[-1][1], firsts)
    return found[::-1]


def chance_of_rarer_tables(counts: np.ndarray, workspace: float) -> float:
    network = _Network(counts if counts.shape[0] <= counts.shape[1] else counts.T, workspace)
    limit, p_value = network.observed + EQUAL, 0.0
    # A path is stored as its node plus i times its log chance, so that paths sort by node and then
    # by chance.
    paths, masses = np.zeros(1, complex), np.ones(1)
    for edges, (least, most) in zip(network.stages, _futures(network.stages), strict=True):
        firsts = paths.real.searchsorted(np.arange(edges.parents[-1] + 1))[edges.parents]
        sure = paths.searchsorted(edges.parents + 1j * (limit - most), "right")
        totals = _running_totals(masses, paths.real.astype(np.int32))
        p_value += np.sum(totals[sure - 1] * np.exp(edges.logs), where=sure > firsts)
        if edges is network.stages[-1]:
            break
        places, chosen = network.runs(
            sure, paths.searchsorted(edges.parents + 1j * (limit - least), "right")
        )
        if not len(places):
            break
        network.room -= 3 * len(places)  # Merging a path takes as long as making three edges.
        logs = edges.logs[places]
        paths, masses = _merged(
            edges.children[places], paths.imag[chosen] + logs, masses[chosen] * np.exp(logs)
        )
    return min(p_value, 1.0)


def _running_totals(masses: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """Running totals within each node, found by doubling.

    Differences of one long cumulative sum would lose the tiny totals.
    """
    totals, gap = masses.copy(), 1
    while (is_same := nodes[gap:] == nodes[:-gap]).any():
        totals[gap:] += totals[:-gap] * is_same
        gap *= 2
    return totals


def _merged(nodes: np.ndarray, logs: np.ndarray, masses: np.ndarray) -> tuple[Any, np.ndarray]:
    """Paths that reach a node with the same chance go on as one."""
    steps, values = pd.factorize(np.rint(logs / _GRAIN), sort=True)
    codes, keys = pd.factorize(nodes * len(values) + steps, sort=True)
    paths = keys // len(values) + 1j * _GRAIN * values[keys % len(values)]
    return paths, np.bincount(codes, masses)
