"""The risk sets of a Cox model, and the sums over them.

A slot is an event time of one stratum. Each stratum begins with a slot that has no events and
comes before all times. A row is at risk in the slots after its `enter`, up to its `leave`.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeVar

import numpy as np

from rlike.engine.design.matrix import spans
from rlike.models.survival.risk.life_table import LifeTable, last_not_after
from rlike.models.survival.risk.lifetimes import Lifetimes
from rlike.models.survival.risk.runs import Runs
from rlike.numerics.threads import parallel_map

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_WORTH_THREADS = 30_000  # Threads pay off only with more rows than this.
_CACHED_CELLS = 100_000
_SAFE_SPREAD, _BAND = 1e8, 1e4


@dataclass(frozen=True, eq=False)
class Slots:
    strata: np.ndarray
    times: np.ndarray
    events: np.ndarray  # The number of rows that have an event in each slot.
    weights: np.ndarray  # The total weight of those rows.
    tied: np.ndarray  # The slots that get Efron's correction.
    tolerance: float

    @classmethod
    def of(cls, table: LifeTable, efron: bool) -> Self:
        entries = table.counts[1].nonzero()[0]
        own, count = table.strata[entries], int(table.strata[-1]) + 1
        places, size = np.arange(1, len(entries) + 1) + own, len(entries) + count
        times, events, weights = np.full(size, -np.inf), np.zeros(size, np.intp), np.zeros(size)
        times[places] = table.times[entries]
        events[places], weights[places] = table.counts[1][entries], table.weights[1][entries]
        strata = np.arange(count).repeat(np.bincount(own, minlength=count) + 1)
        tied = (events > 1).nonzero()[0] if efron else places[:0]
        return cls(strata, times, events, weights, tied, table.tolerance)

    def __len__(self) -> int:
        return len(self.times)

    @cached_property
    def runs(self) -> Runs:
        return Runs(self.strata)

    def at(self, strata: np.ndarray, times: np.ndarray) -> np.ndarray:
        """The last slot that has been reached by each time."""
        return last_not_after((self.strata, self.times), strata, times, self.tolerance)


@dataclass(frozen=True, eq=False)
class RiskRows:
    """Rows with their slots. `x[j]` is a column, less the mean of each row's stratum."""

    slots: Slots
    lifetimes: Lifetimes
    enter: np.ndarray | None
    leave: np.ndarray
    x: np.ndarray
    offset: np.ndarray | None

    @classmethod
    def of(cls, slots: Slots, rows: Lifetimes, x: np.ndarray, offset: np.ndarray | None) -> Self:
        enter = None if rows.start is None else slots.at(rows.strata, rows.start)
        return cls(slots, rows, enter, slots.at(rows.strata, rows.stop), x, offset)

    @cached_property
    def bins(self) -> np.ndarray:
        """Each row's last slot. Tied events have bins of their own, which follow the slots."""
        slots = self.slots
        if not len(slots.tied):
            return self.leave
        table = np.arange(len(slots)).repeat(2)
        table[2 * slots.tied + 1] = np.arange(len(slots), len(slots) + len(slots.tied))
        return np.asarray(table[2 * self.leave + self.lifetimes.event])

    @cached_property
    def observed(self) -> np.ndarray:
        """The weight of each row's event."""
        return self.lifetimes.weighted(self.lifetimes.event.astype(float))

    def log_risk(self, coefficients: np.ndarray) -> np.ndarray:
        values: np.ndarray = coefficients.dot(self.x)
        return values if self.offset is None else values + self.offset

    def risk(self, log_risk: np.ndarray) -> np.ndarray:
        """Each row's risk, times its weight."""
        return self.lifetimes.weighted(np.exp(log_risk))

    def spread(self, function: Callable[[_Item], _Result], tasks: Iterable[_Item]) -> list[_Result]:
        return list((parallel_map if len(self.leave) > _WORTH_THREADS else map)(function, tasks))

    def sums(self, risk: np.ndarray) -> np.ndarray:
        """Sums of the risk and of risk times each column: by risk set, then over tied events."""
        if self.enter is None or not (parts := _bands(risk)):
            return self._sums(risk)
        total = np.zeros((len(self.x) + 1, len(self.slots) + len(self.slots.tied)))
        for part in parts:
            total += self._sums(risk * part) * (self._by_slot(part[None] + 0.0, 0 * total[:1]) > 0)
        return total

    def _sums(self, risk: np.ndarray) -> np.ndarray:
        found = np.empty((len(self.x) + 1, len(self.slots) + len(self.slots.tied)))

        def fill(first: int) -> None:
            values = risk * self.x[max(first - 1, 0) : first - 1 + self._columns_at_once]
            values = values if first else np.concatenate([risk[None], values])
            self._by_slot(values, found[first : first + len(values)])

        self.spread(fill, range(0, len(found), self._columns_at_once))
        return found

    @cached_property
    def _columns_at_once(self) -> int:
        """As many as fit the processor's cache."""
        return max(1, min(_CACHED_CELLS // (len(self.leave) + len(self.slots)), len(self.x) + 1))

    @cached_property
    def _cells(self) -> list[np.ndarray]:
        """The bins and the slots of entry, offset for each of `_columns_at_once` columns."""
        own = [self.bins] if self.enter is None else [self.bins, self.enter]
        if self._columns_at_once == 1:
            return own
        starts = np.arange(self._columns_at_once) * (len(self.slots) + len(self.slots.tied))
        return [np.add.outer(starts, one).ravel() for one in own]

    def _by_slot(self, values: np.ndarray, out: np.ndarray) -> np.ndarray:
        slots, size = self.slots, len(self.slots)
        sums, *entering = (
            np.bincount(cells[: values.size], values.ravel(), out.size).reshape(out.shape)
            for cells in self._cells
        )
        leaving = sums[:, :size] - entering[0][:, :size] if entering else sums[:, :size]
        leaving[:, slots.tied] += sums[:, size:]
        out[:, :size], out[:, size:] = slots.runs.sums_to_end(leaving), sums[:, size:]
        return out

    def while_at_risk(self, steps: np.ndarray, spared: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """Each row's sum of `steps` over its slots. A tied event is `spared` part of the last.

        `sizes` has the order of magnitude of the steps.
        """
        runs, tied = self.slots.runs, self.slots.tied
        parts = [] if self.enter is None else _bands(sizes)
        total = None
        for part in parts or [None]:  # type: ignore[list-item]
            running = runs.sums(steps if part is None else steps * part)
            last = running[tied] - (spared if part is None else spared * part[tied])
            found: np.ndarray = np.concatenate([running, last]).take(self.bins)
            if self.enter is not None:
                found -= running.take(self.enter)
            total = found if total is None else total + found
        assert total is not None
        return total


def _bands(sizes: np.ndarray) -> list[np.ndarray]:
    """Masks that split the values into bands of similar size, or none if all are similar.

    With late entry a sum is a difference of running sums, in which a huge value that is added and
    taken away again would wipe out the small ones. So each band is summed separately.
    """
    high = sizes.max(initial=0)
    low = sizes.min(initial=high, where=sizes > 0)
    if not (np.isfinite(high) and high > _SAFE_SPREAD * low):
        return []
    bands = np.log(np.maximum(sizes, low)) // np.log(_BAND)
    return [bands == band for band in np.unique(bands)]


def cross_products(x: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The sum of weight times x x', where `x[j]` is a column."""

    def of_block(rows: slice) -> np.ndarray:
        return np.asarray((x[:, rows] * weights[rows]) @ x[:, rows].T)

    def of_run(run: slice) -> np.ndarray:
        stops = range(run.start, run.stop, height)
        return sum((of_block(slice(at, min(at + height, run.stop))) for at in stops), zeros)

    height, zeros = max(_CACHED_CELLS // (len(x) + 1), 1000), np.zeros((len(x), len(x)))
    if len(weights) <= height:
        return of_block(slice(None))
    return sum(parallel_map(of_run, spans(len(weights), 8 * height)), zeros)
