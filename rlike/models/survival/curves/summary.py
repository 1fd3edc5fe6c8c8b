"""Survival curves as tables: `summary`, `quantile`, `median`, `tidy` and `glance`."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rlike.after.coefficients.summary_lines import dropped_lines
from rlike.dispatch import method
from rlike.errors import ArgumentError, DataError
from rlike.generics import glance, summary, tidy
from rlike.models.survival.curves.curves import SHARED_FIELDS, CurveFields, SurvivalCurves
from rlike.models.survival.tables import frame_of
from rlike.printing import layout
from rlike.printing.numbers import format_number, format_numbers
from rlike.results.arrays import Array
from rlike.results.bare import unlabelled
from rlike.results.base import Fields
from rlike.results.hypothesis import NamedNumber
from rlike.results.tables import Table, Vector, labels
from rlike.settings import settings
from rlike.stats.describe.inputs import vector
from rlike.stats.describe.single_numbers import median
from rlike.stats.describe.summaries import quantile


@dataclass(frozen=True, repr=False, eq=False)
class CurvesSummary(CurveFields):
    """The curves at their events, or at chosen times. `table` has the medians and the means."""

    curves: SurvivalCurves
    rmean: float | str
    scale: float

    _fields = (*SHARED_FIELDS, "table", "rmean_endtime")

    @property
    def n(self) -> Any:
        return self.curves.n

    @property
    def std_err(self) -> Any:
        return self._column(self.errors) if self.has_errors else None

    @property
    def strata(self) -> Any:
        """The group of each entry."""
        return self.groups and unlabelled(self.group_column(self.steps.group))

    @property
    def table(self) -> Any:
        columns = self.curves.overview(self.rmean, self.scale)
        return _by_curve(self.curves, np.array(list(columns.values())).T, list(columns))

    @property
    def rmean_endtime(self) -> Any:
        until = self.curves.mean_limits(self.rmean)
        return None if until is None else unlabelled(until / self.scale)

    def as_frame(self) -> pd.DataFrame:
        steps, copies = self.steps, len(self.steps.surv)
        values = {"surv": steps.surv, "cumhaz": steps.cumhaz}
        if self.has_errors:
            values |= {"std.err": self.errors, "std.chaz": steps.std_chaz}
        values.update(zip(("lower", "upper"), self.bands, strict=False))
        columns: dict[str, Any] = {key: np.tile(one, copies) for key, one in _counts(self).items()}
        columns |= {name: one.ravel() for name, one in values.items()}
        if self.groups:
            columns["strata"] = self.group_column(np.tile(steps.group, copies))
        if (newdata := self.curves.newdata) is not None:
            rows = np.arange(copies).repeat(len(steps.time))
            rows = rows if len(newdata) == copies else steps.group
            columns |= {
                key: one.array.take(rows) for key, one in newdata.items() if key not in columns
            }
        return frame_of(columns)

    def _lines(self) -> list[str]:
        steps, columns = self.steps, _counts(self)
        del columns["n.censor"]
        if self.columns:
            columns |= {f"survival{place}": one for place, one in enumerate(steps.surv, start=1)}
        else:
            level = format_number(100 * self.conf_int)
            columns["survival"] = steps.surv[0]
            if self.has_errors:
                columns["std.err"] = self.errors[0]
            for side, band in zip(("lower", "upper"), self.bands, strict=False):
                columns[f"{side} {level}% CI"] = band[0]
        lines = self.call_lines() + dropped_lines(self.curves.dropped, "{} ")
        titles, values = list(columns), np.array(list(columns.values()))
        if not self.groups:
            return lines + _block(titles, values)
        ends = steps.group.searchsorted(np.arange(len(self.groups) + 1))
        for name, start, stop in zip(layout.escape(self.groups), ends, ends[1:], strict=False):
            own, digits = values[:, start:stop], settings.fewer_digits(4)
            lines.append(f"{'':16}{name} ")
            if stop - start == 1:  # R prints one row as a vector.
                lines += [*layout.named_vector(titles, format_numbers(own[:, 0], digits)), ""]
            else:
                lines += [*_block(titles, own), ""]
        return lines


def _block(titles: list[str], values: np.ndarray) -> list[str]:
    height, digits = values.shape[1], settings.fewer_digits(4)
    shown = min(height, settings.max_print // len(titles))
    cells = [format_numbers(column, digits, first=shown) for column in values]
    lines = layout.matrix([""] * shown, titles, cells, margin_width=0 if height else 4)
    return (
        lines if shown == height else [*lines, layout.omitted(layout.count(height - shown, "row"))]
    )


def _counts(curves: CurveFields) -> dict[str, np.ndarray]:
    names = ("time", "n.risk", "n.event", "n.censor")
    return {name: getattr(curves.steps, name.replace(".", "_")) for name in names}


def _by_curve(curves: SurvivalCurves, values: np.ndarray, titles: list[str]) -> Any:
    names = curves.names()
    return Table(values, labels(names), labels(titles)) if names else Vector(values[0], titles)


@method(summary, SurvivalCurves)
def _summary(
    object: SurvivalCurves,
    times: Any = None,
    censored: bool = False,
    scale: float = 1,
    extend: bool = False,
    rmean: float | str = "common",
    data_frame: bool = False,
    dosum: bool | None = None,
) -> CurvesSummary:
    object.overview(rmean, scale)  # Refuse a bad argument now, not later in `.table`.
    if times is None:
        if extend or dosum is not None:
            raise ArgumentError("extend and dosum apply only with times=.")
        steps = object.steps if censored else object.steps.at_events()
    else:
        times = np.asarray(vector(times, "times"), dtype=float)
        if not (len(times) and np.isfinite(times).all()):
            raise ArgumentError("times must be finite numbers, at least one, with none missing.")
        rises = bool((np.diff(times) > 0).all())
        if censored or (dosum and not rises):
            raise ArgumentError("With times=, leave out censored; and dosum needs rising times.")
        add_up, tolerance = rises if dosum is None else dosum, object.life_table.tolerance
        steps = object.steps.at(times, extend=extend, add_up=add_up, tolerance=tolerance)
        if not len(steps.time):
            raise DataError(
                f"All times lie after the last one observed, {object.steps.time.max():g}. "
                "extend=True carries the curves forward."
            )
    shared = object.conf_type, object.conf_int, object.has_errors, object.groups, object.columns
    steps = replace(steps, time=steps.time / scale)
    found = CurvesSummary(object.call, steps, *shared, object, rmean, scale)
    return found.as_frame() if data_frame else found  # type: ignore[return-value]


@method(quantile, SurvivalCurves)
def _quantile(
    x: SurvivalCurves, probs: Any = (0.25, 0.5, 0.75), conf_int: bool = True, scale: float = 1
) -> Any:
    shares = np.asarray(vector(probs, "probs"), dtype=float)
    if not (len(shares) and ((shares >= 0) & (shares <= 1)).all() and 0 < scale < np.inf):
        raise ArgumentError("probs must lie between 0 and 1, and scale must be positive.")
    titles = format_numbers(100 * shares)

    def read_off(curves: np.ndarray) -> Any:
        found = np.stack([x.steps.quantile(curves, one, flat_end=True) for one in shares], -1)
        found = np.where(shares == 0, x.t0, found) / scale
        if x.groups and x.columns:
            return Array(
                found.swapaxes(0, 1), [x.groups, x.columns, titles], [None] * 3
            ).as_matrix()
        if x.groups and not x.names():  # One row of newdata, in its own stratum.
            return Table(found[0], labels(x.groups), labels(titles))
        return _by_curve(x, found.reshape(-1, len(shares)), titles)

    if not (conf_int and x.bands):
        return read_off(x.steps.surv)
    found = map(read_off, (x.steps.surv, *x.bands))
    return Fields(zip(("quantile", "lower", "upper"), found, strict=True))


@method(median, SurvivalCurves)
def _median(x: SurvivalCurves, scale: float = 1) -> Any:
    found = _quantile(x, 0.5, False, scale)
    return NamedNumber.of("50", found.item()) if found.shape == (1,) else found


@method(tidy, SurvivalCurves)
def _tidy(x: SurvivalCurves) -> pd.DataFrame:
    values = {"estimate": x.steps.surv}
    if x.has_errors:
        values["std.error"] = x.steps.log_errors if x.logse else x.errors
    values.update(zip(("conf.high", "conf.low"), x.bands[::-1], strict=False))
    suffixes = [f".{name}" for name in x.columns] if x.columns else [""]
    columns: dict[str, Any] = _counts(x)
    for name, rows in values.items():
        columns.update(zip([name + suffix for suffix in suffixes], rows, strict=True))
    if x.groups:
        columns["strata"] = np.array(x.groups, dtype=object)[x.steps.group]
    return frame_of(columns)


@method(glance, SurvivalCurves)
def _glance(x: SurvivalCurves) -> pd.DataFrame:
    if x.names():
        raise ArgumentError("glance() takes one curve. For several, use summary(k).table.")
    names = ("records", "n.max", "n.start", "events", "rmean", "rmean.std.error", "median")
    values = x.overview("common", 1).values()
    columns = dict(zip((*names, "conf.low", "conf.high"), values, strict=False))
    return frame_of(columns | {"nobs": x.records.astype(int)})
