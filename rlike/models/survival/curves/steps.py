"""The numbers of some survival curves, and what is read off them: quantiles and means."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from rlike.models.survival.risk.life_table import ROUNDING, last_not_after
from rlike.models.survival.risk.runs import Runs

_COUNTS = ("time", "n_risk", "n_event", "n_censor")
_AT_START = {"surv": 1.0, "log_errors": 0.0, "cumhaz": 0.0, "std_chaz": 0.0}


@dataclass(frozen=True, eq=False)
class Steps:
    """An entry for each time of each group, one group after another.

    The last four fields have a row for each set of covariates. Kaplan-Meier curves have one row.
    """

    group: np.ndarray
    time: np.ndarray
    n_risk: np.ndarray
    n_event: np.ndarray
    n_censor: np.ndarray
    surv: np.ndarray
    log_errors: np.ndarray  # The standard errors of log S.
    cumhaz: np.ndarray
    std_chaz: np.ndarray

    @cached_property
    def runs(self) -> Runs:
        return Runs(self.group)

    @cached_property
    def ends(self) -> np.ndarray:
        return np.append(self.runs.starts[1:], len(self.time))

    def take(self, entries: np.ndarray, group: np.ndarray | None = None) -> Self:
        found = {name: getattr(self, name)[..., entries] for name in (*_COUNTS, *_AT_START)}
        return type(self)(self.group[entries] if group is None else group, **found)

    def of_groups(self, groups: np.ndarray) -> Self:
        sizes = (self.ends - self.runs.starts)[groups]
        entries = np.arange(sizes.sum()) + (self.ends[groups] - sizes.cumsum()).repeat(sizes)
        return self.take(entries, np.arange(len(groups)).repeat(sizes))

    def of_covariates(self, rows: np.ndarray) -> Self:
        return replace(self, **{name: getattr(self, name)[rows] for name in _AT_START})

    def at_events(self) -> Self:
        """The entries with events. Rows censored between events are counted at the next one."""
        kept = (self.n_event > 0).nonzero()[0]
        found, censored = self.take(kept), self.runs.sums(self.n_censor)[kept]
        return replace(found, n_censor=censored - found.runs.previous(censored, 0))

    def at(self, times: np.ndarray, *, extend: bool, add_up: bool, tolerance: float) -> Self:
        """The curves at `times`. With `add_up`, the counts cover all since the time before."""
        count = len(self.ends)
        group, time = np.arange(count).repeat(len(times)), np.tile(times, count)
        if not extend:
            followed = time <= self.time[self.ends - 1][group] + tolerance / 2
            group, time = group[followed], time[followed]
        last = last_not_after((self.group, self.time), group, time, tolerance)
        has_begun = last >= self.runs.starts[group]
        is_exact = has_begun & (self.time[last] >= time - tolerance / 2)
        following = last + ~is_exact
        at_risk = np.append(self.n_risk, 0)[following] * (following < self.ends[group])
        counts = np.array([self.n_event, self.n_censor])
        if add_up:
            totals = self.runs.sums(counts)[:, last] * has_begun
            counts = totals - Runs(group).previous(totals, 0)
        else:
            counts = counts[:, last] * is_exact
        values = {
            name: np.where(has_begun, getattr(self, name)[:, last], start)
            for name, start in _AT_START.items()
        }
        return type(self)(group, time, at_risk, counts[0], counts[1], **values)

    def quantile(self, curves: np.ndarray, share: float, *, flat_end: bool) -> np.ndarray:
        """When each group's curve falls to 1 - share, or the midpoint if it stays at that level.

        If the curve stays flat to its end, R's `quantile` takes the midpoint up to that end
        (`flat_end`), but R's printed median takes the time at which the level is reached.
        """
        level, times = 1 - share, np.append(self.time, np.nan)
        reached = times[self._first(curves < level + ROUNDING)]
        passed = times[self._first(curves < level - ROUNDING)]
        otherwise = self.time[self.ends - 1] if flat_end else reached
        return np.asarray((reached + np.where(np.isnan(passed), otherwise, passed)) / 2)

    def _first(self, holds: np.ndarray) -> np.ndarray:
        """The first entry of each group where something holds, or one past all entries."""
        places = np.where(holds, np.arange(len(self.time)), len(self.time))
        return np.minimum.reduceat(places, self.runs.starts, axis=-1)

    def restricted_mean(self, origin: float, limits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The area under each curve up to its group's limit, and its standard error."""
        starts, limit = self.runs.starts, limits[self.group]
        time = np.minimum(self.time, limit)
        until = np.roll(time, -1)
        until[self.ends - 1] = limits
        remaining = self.runs.sums_to_end(self.surv * (until - time))
        spread = self.n_risk * (self.n_risk - self.n_event)
        greenwood = np.divide(self.n_event, spread, out=np.zeros(len(time)), where=spread > 0)
        variance = np.add.reduceat(remaining**2 * greenwood, starts, axis=-1)
        return remaining[:, starts] + time[starts] - origin, np.sqrt(variance)
