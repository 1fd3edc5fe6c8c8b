"""What `survfit` returns: its fields, its table and its printout."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from rlike.after.coefficients.summary_lines import dropped_lines
from rlike.errors import ArgumentError, choose, listing
from rlike.fits.specification import ModelCall
from rlike.models.survival.curves.intervals import limits
from rlike.models.survival.curves.steps import Steps
from rlike.models.survival.risk.life_table import LifeTable
from rlike.printing import layout
from rlike.printing.numbers import format_number, format_numbers, nan_as_undefined
from rlike.results.arrays import positions
from rlike.results.bare import unlabelled
from rlike.results.base import Printed, Record
from rlike.results.tables import Table, Vector, labels
from rlike.settings import settings


@dataclass(frozen=True, repr=False, eq=False)
class CurveFields(Record):
    """R's fields that curves and their summary share."""

    call: ModelCall
    steps: Steps
    conf_type: str
    conf_int: float
    has_errors: bool
    groups: list[str] | None  # The names of the groups, if the curves are by group.
    columns: list[str] | None  # The names of the rows of newdata, if each has a column.

    def _column(self, values: np.ndarray) -> Any:
        if self.columns is None or values.ndim == 1:
            return unlabelled(values.ravel().copy())
        rows = labels(positions(values.shape[1], 0))
        return Table(values.T.copy(), rows, labels(self.columns), copy=False)

    @cached_property
    def bands(self) -> tuple[np.ndarray, ...]:
        """The lower and the upper limits, or nothing."""
        if self.conf_type == "none":
            return ()
        return limits(self.steps.surv, self.steps.log_errors, self.conf_type, self.conf_int)

    @property
    def errors(self) -> np.ndarray:
        """The standard errors of S itself."""
        with np.errstate(invalid="ignore"):
            return nan_as_undefined(self.steps.surv * self.steps.log_errors)

    @property
    def time(self) -> Any:
        return self._column(self.steps.time)

    @property
    def n_risk(self) -> Any:
        return self._column(self.steps.n_risk)

    @property
    def n_event(self) -> Any:
        return self._column(self.steps.n_event)

    @property
    def n_censor(self) -> Any:
        return self._column(self.steps.n_censor)

    @property
    def surv(self) -> Any:
        return self._column(self.steps.surv)

    @property
    def cumhaz(self) -> Any:
        return self._column(self.steps.cumhaz)

    @property
    def std_chaz(self) -> Any:
        return self._column(self.steps.std_chaz) if self.has_errors else None

    @property
    def lower(self) -> Any:
        return self._column(self.bands[0]) if self.bands else None

    @property
    def upper(self) -> Any:
        return self._column(self.bands[1]) if self.bands else None

    def group_column(self, codes: np.ndarray) -> pd.Categorical:
        """Rows of newdata may share a label, so their curves may share a name."""
        names = np.array(self.groups, dtype=object)
        return pd.Categorical(names[codes], pd.unique(names))

    def call_lines(self) -> list[str]:
        return [*f"Call: {self.call}".split("\n"), ""]


SHARED_FIELDS = (
    *("n", "time", "n_risk", "n_event", "n_censor", "surv", "std_err", "cumhaz", "std_chaz"),
    *("strata", "conf_int", "conf_type", "lower", "upper", "call"),
)


@dataclass(frozen=True, repr=False, eq=False)
class SurvivalCurves(CurveFields):
    """Survival curves. As in R, `k[1]` is the first, and `k["sex=2"]` picks one by name."""

    records: np.ndarray  # The number of rows in each group.
    # The life table includes the times of entry, which the numbers at risk under a plot need.
    life_table: LifeTable
    life_table_strata: np.ndarray  # Each group's stratum in the life table.
    t0: float = 0.0
    # Whether `std_err` is that of log S. In R it is, unless the errors are robust.
    logse: bool = True
    dropped: int = 0
    subjects: np.ndarray | None = None  # The number of distinct ids in each group.
    newdata: Any = None

    description: ClassVar[str] = "survival curves"
    _fields = (*SHARED_FIELDS, "logse", "t0")

    @property
    def n(self) -> Any:
        return unlabelled(self.records.astype(int))

    @property
    def std_err(self) -> Any:
        errors = self.steps.log_errors if self.logse else self.errors
        return self._column(errors) if self.has_errors else None

    @property
    def strata(self) -> Vector | None:
        """How many entries of `time` and `surv` each group has."""
        sizes = self.steps.ends - self.steps.runs.starts
        return None if self.groups is None else Vector(sizes, labels(self.groups))

    def names(self) -> list[str] | None:
        """The names of all the curves, with the groups varying fastest."""
        if self.groups and self.columns:
            return [f"{group}, {column}" for column in self.columns for group in self.groups]
        return self.groups if self.groups and len(self.groups) > 1 else self.columns

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str) and key not in (self.names() or ()):
            if self.groups and self._field(key.replace(".", "_")) is None:
                raise KeyError(f"There is no curve or field {key!r}, only {listing(self.groups)}.")
            return super().__getitem__(key)
        if self.groups and self.columns:
            if not isinstance(key, tuple) or len(key) != 2:
                raise ArgumentError("These curves have strata and rows of newdata: write k[1, 2].")
            return self._of_groups(key[0])._of_columns(key[1])
        return self._of_columns(key) if self.columns else self._of_groups(key)

    def _of_groups(self, key: Any) -> Self:
        places, groups = pick(key, self.groups or ["1"], "curve"), self.groups or ["1"]
        return replace(
            self,
            steps=self.steps.of_groups(places),
            groups=[groups[place] for place in places] if len(places) > 1 else None,
            records=self.records[places],
            life_table_strata=self.life_table_strata[places],
            subjects=None if self.subjects is None else self.subjects[places],
            dropped=0,
            newdata=self.newdata if self.columns else None,
        )

    def _of_columns(self, key: Any) -> Self:
        places = pick(key, columns := self.columns or [], "curve")
        return replace(
            self,
            steps=self.steps.of_covariates(places),
            columns=[columns[place] for place in places] if len(places) > 1 else None,
            newdata=None if self.newdata is None else self.newdata.iloc[places],
        )

    def mean_limits(self, rmean: float | str) -> np.ndarray | None:
        """The time up to which each group's restricted mean is taken."""
        last = self.steps.time[self.steps.ends - 1]
        if isinstance(rmean, str):
            kind = choose("rmean", rmean, ("none", "common", "individual"))
            return {"common": np.full(len(last), last.max()), "individual": last}.get(kind)
        if not self.t0 < rmean < np.inf:
            raise ArgumentError(f"rmean must be a time after {self.t0:g}, not {rmean!r}.")
        return np.full(len(last), float(rmean))

    def overview(self, rmean: float | str, scale: float) -> dict[str, np.ndarray]:
        """The columns of R's table, with an entry for each curve."""
        if not 0 < scale < np.inf:
            raise ArgumentError(f"scale must be a positive number, such as 365.25, not {scale!r}.")
        steps, starts = self.steps, self.steps.runs.starts
        counts = {"records": self.records}
        if self.subjects is None:
            counts["n.max"] = np.maximum.reduceat(steps.n_risk, starts)
        else:
            counts["n.id"] = self.subjects
        counts |= {
            "n.start": steps.n_risk[starts],
            "events": np.add.reduceat(steps.n_event, starts),
        }
        times = {}
        if (until := self.mean_limits(rmean)) is not None:
            times["rmean"], times["se(rmean)"] = steps.restricted_mean(self.t0, until)
        level = format_number(self.conf_int)
        medians = steps.quantile(np.array([steps.surv, *self.bands]), 0.5, flat_end=False)
        times.update(zip(("median", f"{level}LCL", f"{level}UCL"), medians, strict=False))
        repeated = {name: np.tile(one + 0.0, len(steps.surv)) for name, one in counts.items()}
        return repeated | {name: one.ravel() / scale for name, one in times.items()}

    def printed(self, rmean: float | str = "none", scale: float = 1, digits: int = 0) -> Printed:
        """R's `print(k, rmean=365)`, since Python's `print` takes no such arguments."""
        return _Text(self._lines(rmean, scale, digits))

    def _lines(self, rmean: float | str = "none", scale: float = 1, digits: int = 0) -> list[str]:
        table, digits = self.overview(rmean, scale), digits or settings.fewer_digits(4)
        renamed = {"n.id": "n", "rmean": "rmean*"}
        if "n.id" in table or np.array_equal(table["n.max"], table["n.start"]):
            del table["n.start"]
            renamed["n.max"] = "n"
            if np.array_equal(table["records"], table.get("n.max", ())):
                del table["records"]
        titles = [renamed.get(one, one) for one in table]
        cells = [format_numbers(column, digits) for column in table.values()]
        lines = self.call_lines() + dropped_lines(self.dropped, "   {} ")
        lines += layout.matrix(self.names() or ["[1,]"], titles, cells)
        if (until := self.mean_limits(rmean)) is None:
            return lines
        if isinstance(rmean, str) and "individual".startswith(rmean):
            return [*lines, "   * restricted mean with variable upper limit"]
        limit = format_number(until[0] / scale, digits)
        return [*lines, f"    * restricted mean with upper limit =  {limit} "]


@dataclass(frozen=True, repr=False)
class _Text(Printed):
    lines: list[str]

    def _lines(self) -> list[str]:
        return self.lines


def pick(key: Any, names: list[str], noun: str) -> np.ndarray:
    """The places that R's index picks: names, or numbers from 1. `:` picks all."""
    if isinstance(key, slice) and key == slice(None):
        return np.arange(len(names))
    known: dict[Any, int] = {name: place for place, name in enumerate(names)}
    known |= {place + 1: place for place in range(len(names))}
    keys = [] if isinstance(key, slice | tuple) else np.array(key, dtype=object).ravel().tolist()
    if not keys or any(isinstance(one, bool) or one not in known for one in keys):
        raise ArgumentError(
            f"Pick a {noun} by its name or, as in R, by its number from 1 to {len(names)}, or "
            f"several by a list; not by {key!r}. The names are {listing(names)}."
        )
    return np.array([known[one] for one in keys])
