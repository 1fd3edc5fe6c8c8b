"""The log-rank test, and the G-rho family of Harrington and Fleming (1982)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from rlike.after.coefficients.summary_lines import dropped_lines
from rlike.dispatch import method
from rlike.engine.rows.source import RowSource
from rlike.errors import ArgumentError, DataError, FormulaError
from rlike.fits.specification import ModelCall, ModelKind, Specification, fit_call
from rlike.generics import glance, tidy
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.terms import Formula
from rlike.language.values.convert import to_pandas
from rlike.language.values.exact import distinct
from rlike.models.survival.grammar import SPECIALS, ByGroup, CensoredTimes, strata_labels
from rlike.models.survival.risk.groups import Groups
from rlike.models.survival.risk.life_table import LifeTable
from rlike.models.survival.risk.runs import Runs
from rlike.models.survival.tables import numbered_matrix
from rlike.numerics.limits import check_cells
from rlike.printing import layout
from rlike.printing.numbers import (
    format_number,
    format_numbers,
    format_p_values,
    nan_as_undefined,
    round_number,
)
from rlike.results.bare import unlabelled
from rlike.results.base import Record, Statistic
from rlike.results.tables import Table, Vector, labels
from rlike.settings import settings
from rlike.stats.describe.data_frames import data_frame
from rlike.stats.distributions.tails import chi_squared_upper


@dataclass(frozen=True, repr=False, eq=False)
class LogRankTest(Record):
    """Observed and expected events by group. `obs` and `exp` have a column for each stratum."""

    call: ModelCall
    groups: Groups
    n: Vector
    obs: Any
    exp: Any
    var: Table
    chisq: Statistic
    df: int
    strata: Vector | None
    dropped: int

    description: ClassVar[str] = "a log-rank test"
    _fields = ("n", "obs", "exp", "var", "chisq", "df", "pvalue", "strata", "call")

    @property
    def pvalue(self) -> Statistic:
        return Statistic(chi_squared_upper(self.chisq, self.df))

    def totals(self) -> tuple[np.ndarray, ...]:
        return tuple(
            np.reshape(np.asarray(one), (len(self.n), -1)).sum(1) for one in (self.obs, self.exp)
        )

    def _lines(self) -> list[str]:
        (observed, expected), digits = self.totals(), settings.fewer_digits(4)
        with np.errstate(all="ignore"):
            shares = (observed - expected) ** 2 / np.array([expected, np.diag(self.var)])
        columns = [self.n.to_numpy(float), observed, expected, *nan_as_undefined(shares)]
        titles = ["N", "Observed", "Expected", "(O-E)^2/E", "(O-E)^2/V"]
        note = dropped_lines(self.dropped, f"n={self.n.sum()}, {{}}.")
        statistic = format_number(round_number(self.chisq, 1), digits)
        (p_value,) = format_p_values([self.pvalue], max(1, digits - 4))
        return [
            *("Call:", str(self.call), "", *note, *[""] * len(note)),
            *layout.matrix(
                list(self.n.index), titles, [format_numbers(c, digits) for c in columns]
            ),
            "",
            f" Chisq= {statistic}  on {self.df} degrees of freedom, p= {p_value} ",
        ]


def survdiff(
    formula: str | Formula,
    data: Any = None,
    subset: Any = None,
    na_action: Any = None,
    rho: float = 0,
    timefix: bool = True,
    *,
    env: Mapping[str, Any] | None = None,
) -> LogRankTest:
    """Test whether groups have one survival curve, within any `strata()`.

    Each event has the weight S(t) to the power `rho`: 0 is the log-rank test, and 1 the test of
    Peto and Peto, which stresses early events.

    >>> survdiff("Surv(time, status) ~ sex", data=lung).pvalue
    [1] 0.001311165
    """
    options = {"subset": subset, "na_action": na_action, "rho": rho, "timefix": timefix}
    return fit_call(_SURVDIFF, Caller(survdiff, env), formula, data, **options)  # type: ignore[no-any-return]


def _log_rank(specification: Specification, source: RowSource) -> LogRankTest:
    terms, rho = source.recipe.design.terms, specification.options["rho"]
    if not np.isfinite(rho):
        raise ArgumentError(f"rho must be a number, such as 0 or 1, not {rho!r}.")
    by = strata_labels(terms)
    if not (compared := [label for label in terms.further if label not in by]):
        raise FormulaError('There are no groups to compare. Name them: "Surv(time, status) ~ arm".')
    cells = Groups.on_rows(source, [*by, *compared])
    table = LifeTable.on_rows(source, cells, specification.options["timefix"])
    (strata, stratum), (groups, group) = cells.part(by), cells.part(compared)
    if len(groups) < 2:
        raise DataError(f"There is only one group on the rows in use, {groups.titles()[0]}.")
    observed, expected, variance = _events(table, stratum, group, rho)
    sizes = np.bincount(table.strata, table.counts[0] + table.counts[1]).astype(int)
    chisq, df = _statistic((observed - expected).sum(axis=1), variance)

    return LogRankTest(
        specification.call,
        groups,
        Vector(np.bincount(group, sizes).astype(int), labels(groups.titles())),
        numbered_matrix(observed) if by else unlabelled(observed[:, 0]),
        numbered_matrix(expected) if by else unlabelled(expected[:, 0]),
        numbered_matrix(variance),
        Statistic(chisq),
        df,
        Vector(np.bincount(stratum, sizes).astype(int), labels(strata.levels())) if by else None,
        source.census.dropped,
    )


def _events(
    table: LifeTable, stratum: np.ndarray, group: np.ndarray, rho: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Observed and expected events, by group and stratum, and the variance of their difference."""
    codes, times = distinct(table.times)
    codes, keys = distinct(stratum[table.strata] * len(times) + codes)
    runs, shape = Runs(keys // len(times)), (group.max() + 1, len(keys))
    check_cells(*shape, "The table of groups by times")
    events, leaving = np.zeros(shape), np.zeros(shape)
    events[group[table.strata], codes] = table.counts[1]
    leaving[group[table.strata], codes] = table.counts[0] + table.counts[1] - table.counts[2]
    at_risk = runs.sums_to_end(leaving)
    total, deaths = at_risk.sum(axis=0).clip(1), events.sum(axis=0)
    with np.errstate(divide="ignore"):
        weights = runs.previous(runs.products(1 - deaths / total), 1) ** rho if rho else 1.0
    weights = np.where(deaths > 0, weights, 0)
    shares = np.divide(at_risk, total, out=at_risk)
    spread = weights**2 * deaths * (total - deaths) / (total - 1).clip(1)  # Hypergeometric.
    variance = -(shares * spread) @ shares.T
    variance[np.diag_indices(len(shares))] = (shares * (1 - shares)) @ spread
    observed, expected = (
        np.add.reduceat(one * weights, runs.starts, axis=1) for one in (events, shares * deaths)
    )
    return observed, expected, variance


def _statistic(differences: np.ndarray, variance: np.ndarray) -> tuple[float, int]:
    """Groups that are never at risk together cannot be compared, and add no degree of freedom."""
    units = np.sqrt(variance.diagonal())
    units[units == 0] = 1
    values, axes = np.linalg.eigh(variance / np.outer(units, units))
    if not (kept := values > 1e-10).any():
        raise DataError("At no event are two groups at risk together, so they cannot be compared.")
    return float((((differences / units) @ axes[:, kept]) ** 2 / values[kept]).sum()), int(
        kept.sum()
    )


_SURVDIFF = ModelKind(
    "survdiff",
    ("formula", "data", "subset", "na.action", "rho", "timefix"),
    _log_rank,
    {"rho": 0, "timefix": True},
    ByGroup(SPECIALS),
    response=CensoredTimes(),
)


@method(tidy, LogRankTest)
def _tidy(x: LogRankTest) -> pd.DataFrame:
    levels = {
        name.strip("`"): to_pandas(one)
        for name, one in zip(x.groups.names, x.groups.factors, strict=True)
    }
    return data_frame(
        levels, {"N": x.n.to_numpy()}, dict(zip(("obs", "exp"), x.totals(), strict=True))
    )


@method(glance, LogRankTest)
def _glance(x: LogRankTest) -> pd.DataFrame:
    return data_frame({"statistic": float(x.chisq), "df": x.df, "p.value": float(x.pvalue)})
