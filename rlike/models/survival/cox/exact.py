"""The exact conditional likelihood of sets in which m of the rows are cases.

Its denominator sums over all ways to choose the m. Let each row be a case independently, with odds
in proportion to its risk: that sum is then the chance of exactly m cases, up to a known factor.
The chance of k cases among a set's first j rows follows from those for j - 1 rows (Gail, Lubin and
Rubinstein, 1981). These are probabilities, so none overflows, however large the set.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from rlike.errors import DataError
from rlike.models.survival.risk.risk_sets import RiskRows, cross_products
from rlike.models.survival.risk.runs import Runs, recurrence

# The limit on the sets' rows times their cases, summed over the sets: 240 MB.
_MOST_CELLS = 30_000_000


@dataclass(frozen=True, eq=False)
class MatchedSets:
    """The members of each risk set. The sets with the most cases come first."""

    members: np.ndarray  # Rows, set after set.
    sizes: np.ndarray
    cases: np.ndarray

    @classmethod
    def of(cls, rows: RiskRows) -> Self:
        slots = rows.slots
        enter = slots.runs.starts[rows.lifetimes.strata] if rows.enter is None else rows.enter
        lengths, events = rows.leave - enter, slots.events.cumsum()
        if (events[rows.leave] - events[enter]).sum() > _MOST_CELLS:
            raise DataError(
                "The risk sets are too large, and have too many events, for the exact likelihood. "
                'Efron\'s rule is close to it: give ties="efron", or method="efron" to clogit().'
            )
        members = np.arange(len(lengths)).repeat(lengths)
        sets = np.arange(len(members)) + (rows.leave + 1 - lengths.cumsum()).repeat(lengths)
        ranking = np.argsort(-slots.events, kind="stable")[: np.count_nonzero(slots.events)]
        order = np.lexsort((sets, -slots.events[sets]))
        return cls(members[order], np.bincount(sets)[ranking], slots.events[ranking])

    def log_denominators(
        self, x: np.ndarray, log_risk: np.ndarray
    ) -> tuple[float, np.ndarray, np.ndarray]:
        """The sum of the sets' log denominators, with its first and second derivatives."""
        sizes, cases, ends = self.sizes, self.cases, self.sizes.cumsum()
        starts, x = ends - sizes, x[:, self.members]
        shifts = self._shifts(log_risk[self.members], starts)
        log_odds = log_risk[self.members] + shifts.repeat(sizes)
        chance, against = scipy.special.expit(log_odds), scipy.special.expit(-log_odds)
        runs = Runs(np.arange(len(sizes)).repeat(sizes))
        is_first = runs.is_first
        is_last = np.roll(is_first, -1)

        # before[k][j] is the chance of k cases among the rows before j. Only the sets that have
        # more than k cases need it, and they come first.
        reach = [int(ends[np.count_nonzero(cases > k) - 1]) for k in range(cases[0])]
        links = np.roll(against, 1) * ~is_first
        before = [recurrence(links, is_first + 0.0)]
        for stop in reach[1:]:
            arriving = np.roll(chance[:stop] * before[-1][:stop], 1) * ~is_first[:stop]
            before.append(recurrence(links[:stop], arriving))

        # Going back, `after` is the chance that the rows after j hold just the cases still needed
        # if j is case k + 1, and `later` is that chance times the sum of x over those cases.
        links, needed = against * ~is_first, cases.repeat(sizes)
        included, paired = np.zeros(len(chance)), np.zeros(x.shape)
        after, later = np.zeros(0), np.zeros((len(x), 0))
        for k in reversed(range(cases[0])):
            stop, known = reach[k], len(after)
            sources = np.zeros((len(x) + 1, stop))
            sources[0, :known], sources[1:, :known] = after, later + x[:, :known] * after
            sources[:, :known] *= chance[:known] * ~is_first[:known]
            sources = np.roll(sources, -1, axis=1)
            sources[0] += is_last[:stop] & (needed[:stop] == k + 1)
            solved = recurrence(links[:stop], sources, backwards=True)
            after, later = solved[0], solved[1:]
            included[:stop] += before[k] * after
            paired[:, :stop] += before[k] * later
        totals = np.add.reduceat(included * chance, starts) / cases  # The chance of m cases.
        scale = chance / totals.repeat(sizes)
        included *= scale
        means = np.add.reduceat(x * included, starts, axis=1)
        pairs = (paired * scale) @ x.T
        value = np.log(totals).sum() + np.logaddexp(0, log_odds).sum() - shifts @ cases
        curvature = cross_products(x, included) + pairs + pairs.T - means @ means.T
        return float(value), means.sum(axis=1), curvature

    def _shifts(self, log_risk: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """Log odds to add in each set, so that about m cases are expected. Found by bisection."""
        room = np.log(2 * self.sizes)
        low = -np.maximum.reduceat(log_risk, starts) - room
        high = -np.minimum.reduceat(log_risk, starts) + room
        # In a set of n rows, an error e in the shift lowers the chance of m cases by at most a
        # factor exp(-n e² / 8).
        while np.isfinite(gap := ((high - low) ** 2 * self.sizes).max()) and gap > 1000:
            middle = (low + high) / 2
            chances = scipy.special.expit(log_risk + middle.repeat(self.sizes))
            too_many = np.add.reduceat(chances, starts) > self.cases
            if ((middle == low) | (middle == high)).any():
                break
            low, high = np.where(too_many, low, middle), np.where(too_many, middle, high)
        return np.asarray((low + high) / 2)
