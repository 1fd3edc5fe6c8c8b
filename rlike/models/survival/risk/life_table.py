"""What happens at each distinct time of each stratum. The tables of partitions merge."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.rows.source import RowSource
from rlike.errors import DataError
from rlike.language.formulas.terms import Terms
from rlike.language.values.exact import distinct
from rlike.models.survival.risk.groups import Groups
from rlike.models.survival.risk.lifetimes import Lifetimes, check_units, no_events
from rlike.models.survival.risk.runs import Runs
from rlike.numerics.totals import totals

# R's tolerance for equal times, as the help page of aeqSurv gives it.
ROUNDING = float(np.finfo(float).eps) ** 0.5


@dataclass(frozen=True, eq=False)
class LifeTable:
    """One entry for each stratum and time, in order."""

    strata: np.ndarray
    times: np.ndarray
    counts: np.ndarray  # Three rows: the numbers censored, with an event, and entering.
    weights: np.ndarray  # The same three, as sums of weights.
    shortest: float | None  # The shortest time at risk of any row, if rows have a start.
    tolerance: float = 0.0  # Times within this distance of each other have been made equal.

    @classmethod
    def on_rows(cls, source: RowSource, strata: Groups, timefix: bool = True) -> Self:
        check_units(source.recipe)
        table = source.reduce(partial(cls._in, strata), cls.merge)
        table = table.with_events(source.recipe.design.terms)
        return table.with_ties() if timefix else table

    def with_events(self, terms: Terms) -> Self:
        if not self.weights[1].any():
            raise no_events(terms)
        return self

    @classmethod
    def _in(cls, strata: Groups, matrix: DesignMatrix) -> Self:
        return cls.of(Lifetimes.of(matrix.frame, strata))

    @classmethod
    def of(cls, rows: Lifetimes) -> Self:
        strata, times, kinds, weights = rows.strata, rows.stop, rows.event, rows.weights
        if rows.start is not None:
            strata, times = np.tile(strata, 2), np.concatenate([times, rows.start])
            kinds = np.concatenate([kinds, np.full(len(kinds), 2)])
            weights = None if weights is None else np.tile(weights, 2)
        cells, strata, times = _cells(strata, times)
        cells = cells + kinds * len(times)
        counts = np.bincount(cells, None, 3 * len(times)).astype(float).reshape(3, -1)
        sums = counts if weights is None else np.bincount(cells, weights, counts.size) + 0.0
        shortest = None if rows.start is None else (rows.stop - rows.start).min(initial=np.inf)
        return cls(strata, times, counts, sums.reshape(3, -1), shortest)

    @classmethod
    def merge(cls, parts: list[Self]) -> Self:
        strata, times, counts, weights = (
            np.concatenate([getattr(part, name) for part in parts], axis=-1)
            for name in ("strata", "times", "counts", "weights")
        )
        shortest = min((one.shortest for one in parts if one.shortest is not None), default=None)
        return cls(strata, times, counts, weights, shortest).regrouped(strata, times)

    @property
    def has_entries(self) -> bool:
        return self.shortest is not None

    def regrouped(self, strata: np.ndarray, times: np.ndarray) -> Self:
        """Give the entries other strata or times, and add up those that then coincide."""
        cells, strata, times = _cells(strata, times)
        return self._summed(cells, strata, times)

    def _summed(self, cells: np.ndarray, strata: np.ndarray, times: np.ndarray) -> Self:
        counts, weights = (totals(cells, len(times), one) for one in (self.counts, self.weights))
        return replace(self, strata=strata, times=times, counts=counts, weights=weights)

    def with_ties(self) -> Self:
        """Times that differ only by rounding all become the smallest of them."""
        is_one = self.strata[0] == self.strata[-1]
        times = self.times if is_one else np.unique(self.times)
        # The cap keeps any row's start from being tied with its own stop.
        tolerance = min(_tolerance(times), (self.shortest or np.inf) / 100)
        is_new = np.concatenate([[True], times[1:] - times[:-1] > tolerance])
        table = replace(self, tolerance=tolerance)
        if is_new.all():
            return table
        if is_one:
            return table._summed(is_new.cumsum() - 1, self.strata[is_new], times[is_new])
        kept = times[is_new]
        return table.regrouped(self.strata, kept[kept.searchsorted(self.times, "right") - 1])

    def starting_at(self, time: float, names: list[str]) -> Self:
        """For curves that are conditional on being at risk at some time."""
        entries = self.times >= time - self.tolerance / 2
        if len(lost := np.setdiff1d(self.strata, self.strata[entries])):
            group = f" for {names[lost[0]]}" if names else ""
            raise DataError(f"start_time={time:g} is after the last time{group}.")
        return replace(
            self,
            strata=self.strata[entries],
            times=self.times[entries],
            counts=self.counts[:, entries],
            weights=self.weights[:, entries],
        )

    def places(self, strata: np.ndarray, times: np.ndarray) -> np.ndarray:
        return last_not_after((self.strata, self.times), strata, times, self.tolerance)

    @cached_property
    def runs(self) -> Runs:
        return Runs(self.strata)

    @cached_property
    def rows_at_risk(self) -> np.ndarray:
        return self.runs.sums_to_end(self.counts[0] + self.counts[1] - self.counts[2])

    @cached_property
    def at_risk(self) -> np.ndarray:
        """The weight at risk just before each time."""
        leaving = self.weights[0] + self.weights[1]
        at_risk = self.runs.sums_to_end(leaving - self.weights[2])
        # Where everyone at risk leaves, use their weight itself. The running sum has rounding error
        # from entries that cancel.
        return np.where(self.rows_at_risk == self.counts[0] + self.counts[1], leaving, at_risk)

    def at_risk_at(self, stratum: int, times: np.ndarray) -> np.ndarray:
        """The weight at risk at any times. At the first time of entry, those who enter count."""
        own = self.strata == stratum
        places = self.times[own].searchsorted(times - self.tolerance / 2)
        at_risk = np.append(self.at_risk[own], 0)
        is_opening = (places == 0) & (times >= self.times[own][0]) & (at_risk[0] == 0)
        return np.asarray(at_risk[places + is_opening])


def _tolerance(times: np.ndarray) -> float:
    """The tolerance for ties. It is relative to the times, so that their unit does not matter."""
    if (times == np.rint(times)).all():
        return 0.0
    size, spread = np.abs(times).sum() / len(times), times[-1] - times[0]
    return float(max(ROUNDING * min(size, spread), 1e-13 * size))


def _cells(strata: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Number the pairs of stratum and time in order. Also returns each pair's two values."""
    codes, known = distinct(times)
    known = known.astype(float, copy=False)
    if not strata.any():
        return codes, np.zeros(len(known), dtype=np.intp), known
    cells, keys = distinct(strata * len(known) + codes)
    strata, codes = np.divmod(keys.astype(np.intp), len(known))
    return cells, strata, known[codes]


def last_not_after(
    entries: tuple[np.ndarray, np.ndarray], strata: np.ndarray, times: np.ndarray, tolerance: float
) -> np.ndarray:
    """For each stratum and time, the last of some sorted `entries` that does not come after it."""
    cells, strata, times = _cells(strata, times)  # A search is quick only for sorted values.
    times = times + tolerance / 2
    if not (entries[0].any() or strata.any()):
        return np.asarray((entries[1].searchsorted(times, "right") - 1)[cells])
    # NumPy orders complex numbers by the real part, and then by the imaginary.
    known, sought = (np.column_stack(one).view(complex)[:, 0] for one in (entries, (strata, times)))
    return np.asarray((known.searchsorted(sought, "right") - 1)[cells])
