"""Counting the pairs of rows whose order of events a risk score gets right, in n log n.

A pair is comparable if one row has an event while the other is at risk and has none. Each row gets
a stage: twice its last slot, plus one if it is censored. So an event is comparable with the later
stages of its stratum. A row that enters late has a copy of negative weight at the stage of its
entry, which cancels it for the events before then.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from rlike.engine.design.matrix import spans
from rlike.models.survival.risk.clusters import ClusterSums
from rlike.models.survival.risk.risk_sets import RiskRows
from rlike.models.survival.risk.runs import Runs

KINDS = ("concordant", "discordant", "tied.x", "tied.y", "tied.xy")
_SAME_SCORE = 1e-13  # Equal rows can get scores that differ by rounding.
# Up to this many rows, every pair is compared directly, which keeps a small fit faster than R's.
_FEW_ROWS = 300
_CACHED_ROWS = 32_000
# Blocks are kept few because each costs a pass over all stages, and there may be as many stages as
# rows.
_FEW_BLOCKS = 4


class Pairs(NamedTuple):
    counts: np.ndarray  # A row for each stratum, and a column for each of the KINDS.
    concordance: float
    influence: np.ndarray  # The influence of each row on the concordance.

    def variance(self, clusters: np.ndarray | None) -> float:
        """The variance of the concordance, by the infinitesimal jackknife."""
        values = self.influence
        if clusters is not None:
            values = ClusterSums.of(clusters, values[None]).sums[0]
        return float(np.einsum("i,i", values, values))


def count_pairs(rows: RiskRows, score: np.ndarray) -> Pairs:
    """A pair is concordant if the row with the event has the higher score."""
    slots, strata_count = rows.slots, len(rows.slots.runs.starts)
    order, stages, weights, score_runs = _by_score(rows, score)
    events = weights * ((stages & 1) == 0)
    strata = slots.strata[stages >> 1] if strata_count > 1 else np.zeros(len(order), np.intp)

    def by_stratum(values: np.ndarray) -> np.ndarray:
        """Each pair was counted for both of its rows."""
        return np.bincount(strata, values, strata_count) / 2

    concordant = _concordant(rows, stages, weights, events, 2 * len(slots))
    comparable, together = _later_and_level(Runs(slots.strata.repeat(2)), stages, weights, events)
    net, counts = 2 * concordant - comparable, np.zeros((5, strata_count))
    if score_runs is not None:
        cells = Runs(score_runs * (2 * len(slots)) + stages)
        runs, codes = Runs(score_runs[cells.starts]), cells.is_first.cumsum() - 1
        tied, tied_together = _later_and_level(runs, codes, weights, events)
        net += tied
        counts[2], counts[4] = by_stratum(tied), by_stratum(tied_together)
    counts[0], counts[3] = by_stratum(concordant), by_stratum(together) - counts[4]
    counts[1] = by_stratum(comparable) - counts[0] - counts[2]
    if not (total := counts[:3].sum()) > 0:
        return Pairs(counts.T, np.nan, np.full(len(score), np.nan))
    somers_d = (counts[0] - counts[1]).sum() / total
    influence = np.bincount(order, net - somers_d * comparable, len(score)) / (2 * total)
    return Pairs(counts.T, float(somers_d + 1) / 2, influence)


def _by_score(
    rows: RiskRows, score: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray | None]:
    """The rows and their copies by stratum, score and stage, with their stages and weights.

    The last result numbers the runs of equal scores. It is None if no scores are tied.
    """
    lifetimes, slots = rows.lifetimes, rows.slots
    order = score.argsort()
    if has_strata := len(slots.runs.starts) > 1:
        order = order[np.argsort(lifetimes.strata[order] * len(order) + np.arange(len(order)))]
    ranked = score[order]
    is_new = np.concatenate([[True], ranked[1:] - ranked[:-1] > _SAME_SCORE * np.abs(ranked).max()])
    if has_strata:
        is_new |= Runs(lifetimes.strata[order]).is_first
    runs = None if is_new.all() else is_new.cumsum()
    stages = (2 * rows.leave + ~lifetimes.event)[order]
    # Running sums of integers are several times as quick.
    weights = np.ones(len(order), int) if lifetimes.weights is None else lifetimes.weights[order]
    if rows.enter is not None:
        enter = rows.enter[order]
        is_late = slots.events[enter] > 0
        repeated = np.arange(len(order)).repeat(1 + is_late)
        order, stages, weights = order[repeated], stages[repeated], weights[repeated]
        runs = None if runs is None else runs[repeated]
        copies = (repeated[1:] == repeated[:-1]).nonzero()[0]
        stages[copies] = 2 * enter[is_late] + 1
        weights[copies] *= -1
    if runs is None:
        return order, stages, weights, None
    within = np.argsort(runs * (2 * len(slots)) + stages)
    return order[within], stages[within], weights[within], runs


def _later_and_level(
    runs: Runs, cells: np.ndarray, weights: np.ndarray, events: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each row, two counts of its pairs within its run of cells.

    The first counts pairs of an event and a row in a later cell, and the second pairs of two events
    in the same cell.
    """
    in_cell, failing = (np.bincount(cells, one, len(runs.codes)) for one in (weights, events))
    later, earlier = runs.sums_to_end(in_cell) - in_cell, runs.sums(failing) - failing
    return events * later[cells] + weights * earlier[cells], events * (failing[cells] - events)


def _concordant(
    rows: RiskRows, stages: np.ndarray, weights: np.ndarray, events: np.ndarray, size: int
) -> np.ndarray:
    """Each row's count of pairs of an event and a later-stage row that is sorted before it.

    Blocks that fit the processor's cache count their own pairs. Totals by stage give the rest.
    """
    if len(stages) <= _FEW_ROWS:
        places = np.arange(len(stages), dtype=np.int16)
        is_pair = ((stages > stages[:, None]) & (places < places[:, None])).astype(float)
        return np.asarray(events * is_pair.dot(weights) + weights * events.dot(is_pair))
    blocks = spans(len(stages), max(_CACHED_ROWS, min(2 * size, len(stages) // _FEW_BLOCKS + 1)))
    if len(blocks) == 1:
        return _inversions(stages, weights, events, size)
    found = rows.spread(lambda at: _inversions(stages[at], weights[at], events[at], size), blocks)
    before = accumulate(np.bincount(stages[at], weights[at], size) for at in blocks)
    for at, own, totals in zip(blocks[1:], found[1:], before, strict=False):
        own += events[at] * (totals.sum() - totals.cumsum())[stages[at]]
    after = accumulate(np.bincount(stages[at], events[at], size) for at in blocks[::-1])
    for at, own, totals in zip(blocks[-2::-1], found[-2::-1], after, strict=False):
        own += weights[at] * (totals.cumsum() - totals)[stages[at]]
    return np.concatenate(found)


def _inversions(
    stages: np.ndarray, weights: np.ndarray, events: np.ndarray, size: int
) -> np.ndarray:
    """`_concordant` for one block, by a radix sort on the stages from their highest bit down.

    Each bit splits every group of rows into an early and a late half, and keeps their order. The
    pairs that it separates are then running sums over the other half.
    """
    if size > 2 * len(stages):
        ranks = (np.bincount(stages) > 0).cumsum() - 1
        stages, size = ranks[stages], int(ranks[-1]) + 1
    bits = max(1, (size - 1).bit_length())
    reversed_bits = np.zeros(1, dtype=np.int64)
    for _ in range(bits):
        reversed_bits = np.concatenate([2 * reversed_bits, 2 * reversed_bits + 1])
    groups = reversed_bits[stages]
    found = _from_other_groups(groups, weights, events, bits)
    carried = np.array([weights, events, found], dtype=weights.dtype)
    places, running = np.arange(len(stages)), np.zeros(len(stages) + 1, weights.dtype)
    keys = groups + (places << bits)  # The high bits of each key hold its row's position.
    for bit in range(bits):
        is_late = (keys & (1 << bit)) != 0
        early, late = (~is_late).nonzero()[0], is_late.nonzero()[0]
        order, split = np.concatenate([early, late]), len(early)
        keys, carried = keys.take(order, mode="clip"), carried.take(order, axis=1, mode="clip")
        weights, events, found = carried
        weights[split:].cumsum(out=running[1 : len(late) + 1])
        found[:split] += events[:split] * running.take(early - places[:split], mode="clip")
        events[:split].cumsum(out=running[1 : split + 1])
        found[split:] -= weights[split:] * running.take(late - places[: len(late)], mode="clip")
    result = np.empty(len(found))
    result[keys >> bits] = found
    return result


def _from_other_groups(
    groups: np.ndarray, weights: np.ndarray, events: np.ndarray, bits: int
) -> np.ndarray:
    """Cancel the share of other groups in `_inversions`, whose running sums span all groups."""
    halves, totals = (
        [],
        np.array([np.bincount(groups, one, 1 << bits) for one in (weights, events)]),
    )
    for bit in reversed(range(bits)):
        early, late = totals[:, : 1 << bit], totals[:, 1 << bit :]
        halves.append((late[0], early[1]))
        totals = early + late
    as_early = as_late = np.zeros(1)
    for late_weights, early_events in reversed(halves):
        as_early = np.concatenate([as_early + late_weights.cumsum() - late_weights, as_early])
        as_late = np.concatenate([as_late, as_late + early_events.cumsum()])
    return np.asarray(weights * as_late[groups] - events * as_early[groups])
