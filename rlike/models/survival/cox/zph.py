"""The score test of proportional hazards (Grambsch and Therneau, 1994)."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from rlike.dispatch import method, require
from rlike.errors import ArgumentError, DataError, call_given, choose
from rlike.fits.newton import inverse_information
from rlike.generics import tidy
from rlike.models.survival.cox.model import CoxModel
from rlike.models.survival.cox.residuals import time_labels
from rlike.models.survival.cox.row_scores import schoenfeld_residuals
from rlike.models.survival.curves.curves import pick
from rlike.models.survival.risk.life_table import LifeTable
from rlike.models.survival.risk.risk_sets import RiskRows, cross_products
from rlike.models.survival.tables import frame_of, numbered_matrix
from rlike.numerics.totals import totals
from rlike.printing.coefficients import Role, coefficient_table
from rlike.results.bare import unlabelled
from rlike.results.base import Record
from rlike.results.tables import Table, labels
from rlike.settings import settings
from rlike.stats.distributions.tails import chi_squared_upper


@dataclass(frozen=True, repr=False, eq=False)
class ProportionalHazardsTest(Record):
    """`table` has the tests. `y` has each event's scaled Schoenfeld residual, at the time `x`.

    As in R, `z[1]` or `z["age"]` picks one term, to plot.
    """

    table: Table
    x: Any
    time: Any
    y: Table
    var: Table
    transform: str

    description: ClassVar[str] = "a test of proportional hazards"
    _fields = ("table", "x", "time", "y", "var", "transform")

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str) and (key in self._fields or key not in self.y.columns):
            return super().__getitem__(key)
        return self.of_terms(key)

    def of_terms(self, key: Any) -> Self:
        places = pick(key, list(self.y.columns), "term")
        var = numbered_matrix(self.var.to_numpy()[np.ix_(places, places)])
        return replace(self, table=self.table.iloc[places], y=self.y.iloc[:, places], var=var)

    def _lines(self) -> list[str]:
        rows, columns = list(self.table.index), self.table.to_numpy().T.tolist()
        roles, digits = (Role.ESTIMATE, Role.STATISTIC, Role.P_VALUE), settings.fewer_digits(4)
        return coefficient_table(rows, list(self.table), columns, roles, digits, stars=False)


def cox_zph(
    fit: CoxModel,
    transform: str | Callable[..., Any] = "km",
    terms: bool = True,
    singledf: bool = False,
    global_: bool = True,
) -> ProportionalHazardsTest:
    """Test whether each term's effect changes with time. `plot` shows how it changes.

    Time is on the scale of `transform`: "km", "rank", "identity", "log" or a function.
    `terms=False` tests each coefficient, and `singledf` gives a factor one degree of freedom.

    >>> cox_zph(coxph("Surv(time, status) ~ age + sex", data=lung))
           chisq df    p
    age    0.209  1 0.65
    sex    2.608  1 0.11
    GLOBAL 2.771  2 0.25
    """
    fit = require(fit, CoxModel, "cox_zph")
    if not fit.rank:
        raise ArgumentError("A model with no coefficients has no hazard ratio to test.")
    fit.refuse_exact("The Schoenfeld residuals")
    rows, kept = fit.likelihood.in_memory("cox_zph()"), fit.aliasing.kept
    events, residuals = schoenfeld_residuals(fit.hazard, rows)
    name = choose("transform", transform, _SCALES) if isinstance(transform, str) else None
    times = rows.slots.times[rows.leave[events]]
    x = _on_scale(fit.life_table, times, name or transform)
    multiplier = np.zeros(len(rows.slots))
    multiplier[rows.leave[events]] = x - x.mean()
    risk = rows.risk(rows.log_risk(fit.estimates))
    plain, mixed, squared = (
        _information(fit, rows, risk, multiplier**power)[np.ix_(kept, kept)] for power in range(3)
    )
    score = residuals[kept] @ (rows.observed[events] * (x - x.mean()))
    variance = squared - mixed @ inverse_information(plain) @ mixed
    places = _places_of_terms(fit, terms)
    # Reduce each term to one column, which is its part of the linear predictor.
    shares, estimates = np.zeros((len(places), len(kept))), fit.estimates[kept]
    for share, own in zip(shares, places.values(), strict=True):
        share[own] = estimates[own] if len(own) > 1 else 1
    unit = np.eye(len(kept))
    tested = list(shares[:, None]) if singledf else [unit[own] for own in places.values()]
    tested += [unit] * global_
    chisq = [
        one @ score @ inverse_information(one @ variance @ one.T) @ one @ score for one in tested
    ]
    df = list(map(len, tested))
    table = np.array([chisq, df, chi_squared_upper(np.array(chisq), np.array(df))]).T
    is_varied = (shares != 0) @ _varies_by_stratum(rows)[kept]
    y, var = _scaled(
        shares @ residuals[kept],
        shares @ plain @ shares.T,
        is_varied,
        rows.lifetimes.strata[events],
    )
    y += [1 if len(own) > 1 else estimates[own[0]] for own in places.values()]
    return ProportionalHazardsTest(
        Table(table, labels([*places, *["GLOBAL"] * global_]), labels(["chisq", "df", "p"])),
        unlabelled(x),
        unlabelled(times),
        Table(y, time_labels(times), labels(places)),
        numbered_matrix(var),
        name or getattr(transform, "__name__", "function"),
    )


_SCALES = ("km", "rank", "identity", "log")


def _on_scale(table: LifeTable, times: np.ndarray, transform: Any) -> np.ndarray:
    """The scales "km" and "rank" come from all rows together, without weights or strata."""
    if transform in ("km", "rank"):
        table = table.regrouped(0 * table.strata, table.times)
        leaving, events = table.counts[0] + table.counts[1], table.counts[1]
        if transform == "rank":
            values = leaving.cumsum() - (leaving - 1) / 2
        else:
            values = 1 - table.runs.previous((1 - events / table.rows_at_risk.clip(1)).cumprod(), 1)
        found = values[table.times.searchsorted(times)]
    else:
        function = {"identity": np.array, "log": np.log}.get(transform, transform)
        with np.errstate(all="ignore"):
            found = np.array(call_given("transform", function, times.copy()), dtype=float)
    if found.shape != times.shape or not np.isfinite(found).all():
        raise DataError('transform must give a finite number for each time of an event. Try "km".')
    if found.min() == found.max():
        raise DataError("All events happen at one time, so nothing can change with time.")
    return found


def _information(
    fit: CoxModel, rows: RiskRows, risk: np.ndarray, multiplier: np.ndarray
) -> np.ndarray:
    """The information, with each event time's contribution scaled by its `multiplier`."""
    products = cross_products(rows.x, risk * fit.hazard.faced_by(rows, multiplier))
    return np.asarray(products - fit.hazard.products_of_means(multiplier))


def _places_of_terms(fit: CoxModel, by_term: bool) -> dict[str, np.ndarray]:
    """The positions of each term's coefficients among the kept ones."""
    if not by_term:
        return {name: np.array([place]) for place, name in enumerate(fit.kept_names())}
    assign = fit.design.assign[1:][fit.aliasing.kept]
    return {
        fit.terms.term_labels[term - 1]: np.flatnonzero(assign == term)
        for term in np.unique(assign)
    }


def _varies_by_stratum(rows: RiskRows) -> np.ndarray:
    """Whether each column varies within each stratum, as [column, stratum]."""
    strata, count = rows.lifetimes.strata, len(rows.slots.runs.starts)
    example = np.zeros(count, dtype=np.intp)
    example[strata] = np.arange(len(strata))
    return totals(strata, count, (one != one[example][strata] for one in rows.x)) > 0


def _scaled(
    residuals: np.ndarray, information: np.ndarray, is_varied: np.ndarray, strata: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Residuals over the mean information of an event, and the inverse of that information.

    An event tells nothing of a term that is constant in its stratum, and has NA there.
    """
    patterns, of_stratum = np.unique(is_varied, axis=1, return_inverse=True)
    of_event = of_stratum.ravel()[strata]
    counts = (patterns * np.bincount(of_event, None, patterns.shape[1])) @ patterns.T
    mean, scaled = information / counts.clip(1), np.full(residuals.shape, np.nan)
    for place, used in enumerate(patterns.T):
        cells = np.ix_(used, of_event == place)
        scaled[cells] = np.linalg.solve(mean[np.ix_(used, used)], residuals[cells])
    return scaled.T, np.linalg.inv(mean)


@method(tidy, ProportionalHazardsTest)
def _tidy(x: ProportionalHazardsTest) -> pd.DataFrame:
    columns = zip(("statistic", "df", "p.value"), x.table.to_numpy().T, strict=True)
    return frame_of({"term": list(x.table.index), **dict(columns)})
