"""The baseline hazard at each event time, by Breslow's or Efron's rule for ties.

Efron's rule treats d tied events as happening in turn. Before the k-th, counting from 0, a share f
= k / d of each has left the risk set. The total risk S has then fallen to S - f D, where D is the
risk of those events. With q = D / S, the model needs only sums over k of f^i / (1 - f q)^j.
Breslow's rule has f = 0.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from rlike.models.survival.risk.risk_sets import RiskRows, Slots, cross_products

_EVENTS_AT_ONCE = 30_000


@dataclass(frozen=True, eq=False)
class Hazard:
    slots: Slots
    risk: np.ndarray  # The total risk S in each slot.
    means: np.ndarray  # The mean of each column in each risk set, weighted by the risk.
    # The sum of risk times each column over the tied events alone, divided by S.
    tied_sums: np.ndarray
    efron: np.ndarray  # For each tied slot, the six sums of `_efron_sums`.

    @classmethod
    def of(cls, slots: Slots, sums: np.ndarray) -> Self:
        """From the `RiskRows.sums` of all rows, which it overwrites."""
        risk, size = sums[0, : len(slots)], len(slots)
        # A stratum's first slot has no events, and may have nobody at risk.
        risk[slots.runs.starts] = 1
        sums[1:, :size] /= risk
        sums[:, size:] /= risk[slots.tied]
        counts = slots.events[slots.tied]
        efron = _efron_sums(counts, sums[0, size:]) * (slots.weights[slots.tied] / counts)
        return cls(slots, risk, sums[1:, :size], sums[1:, size:], efron)

    def _weights(self, efron_sum: int) -> np.ndarray:
        """The weight of each slot's events, or for tied ones one of Efron's sums."""
        weights = self.slots.weights.copy()
        weights[self.slots.tied] = self.efron[efron_sum]
        return weights

    @property
    def log_risk_sets(self) -> float:
        """The log of the partial likelihood's denominator."""
        return float(self.slots.weights.dot(np.log(self.risk)) + self.efron[0].sum())

    @cached_property
    def steps(self) -> np.ndarray:
        """The rise of the cumulative hazard, for a row at the means of its stratum."""
        return np.asarray(self._weights(1) / self.risk)

    @cached_property
    def spared(self) -> np.ndarray:
        """The part of its slot's step that a tied event does not face."""
        return np.asarray(self.efron[2] / self.risk[self.slots.tied])

    @property
    def step_variances(self) -> np.ndarray:
        return np.asarray(self._weights(3) / self.risk / self.risk)

    def mean_steps(self) -> tuple[np.ndarray, np.ndarray]:
        """`steps` and `spared`, each times the columns' means over the rows then at risk."""
        tied, (*_, mixed, squared) = self.slots.tied, self.efron
        steps = self.means * self._weights(3)
        steps[:, tied] -= mixed * self.tied_sums
        spared = mixed * self.means[:, tied] - squared * self.tied_sums
        return steps / self.risk, spared / self.risk[tied]

    def expected_values(self) -> np.ndarray:
        """The value of each column that the model expects of a slot's events."""
        tied, expected = self.slots.tied, self.means.copy()
        together = self.efron[1] * expected[:, tied] - self.efron[2] * self.tied_sums
        expected[:, tied] = together / self.slots.weights[tied]
        return expected

    def products_of_means(self, multiplier: np.ndarray | None = None) -> np.ndarray:
        """The sum over events of mean times mean'. Subtracting it centres the information."""
        tied, weights, (*_, mixed, squared) = self.slots.tied, self._weights(3), self.efron
        if multiplier is not None:
            weights, mixed = weights * multiplier, mixed * multiplier[tied]
            squared = squared * multiplier[tied]
        total = cross_products(self.means, weights)
        if not len(tied):
            return total
        half = (mixed * self.means[:, tied] - squared / 2 * self.tied_sums) @ self.tied_sums.T
        return np.asarray(total - half - half.T)

    def faced_by(self, rows: RiskRows, multiplier: np.ndarray | None = None) -> np.ndarray:
        """The cumulative baseline hazard over each row's time at risk."""
        if multiplier is None:
            return rows.while_at_risk(self.steps, self.spared, self.steps)
        spared = self.spared * multiplier[self.slots.tied]
        return rows.while_at_risk(self.steps * multiplier, spared, self.steps)


def _efron_sums(counts: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """With u = 1 / (1 - f q), each slot's sums of -log u, u, f u, u², f u² and f² u²."""
    found = np.empty((6, len(counts)))
    ends = counts.cumsum()
    cuts = ends.searchsorted(np.arange(0, counts.sum(), _EVENTS_AT_ONCE), "right").tolist()
    for start, stop in pairwise([*dict.fromkeys(cuts), len(counts)]):
        own = counts[start:stop]
        firsts = own.cumsum() - own
        gone = (np.arange(firsts[-1] + own[-1]) - firsts.repeat(own)) / own.repeat(own)
        terms = np.empty((6, len(gone)))
        left = 1 - gone * shares[start:stop].repeat(own)
        np.log(left, out=terms[0])
        np.divide(1, left, out=terms[1])
        np.multiply(gone, terms[1], out=terms[2])
        np.multiply(terms[1:3], terms[1], out=terms[3:5])
        np.multiply(terms[2], terms[2], out=terms[5])
        found[:, start:stop] = np.add.reduceat(terms, firsts, axis=1)
    return found
