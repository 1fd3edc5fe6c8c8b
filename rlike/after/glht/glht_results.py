"""Tests, intervals and letters for general linear hypotheses."""

import math
import string
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from rlike.after.coefficients.wald import confint, interval, wald_names
from rlike.after.glht.glht import LinearHypotheses
from rlike.after.glht.simultaneous import Procedure, family_of, p_values
from rlike.after.hypotheses.hypotheses import wald_statistic
from rlike.after.hypotheses.nested import nested_test
from rlike.after.means.basis import leading_rows
from rlike.after.means.letters import LevelLetters, alike_sets, cld, lettered
from rlike.dispatch import method
from rlike.engine.least_squares.solve import TOLERANCE
from rlike.errors import ArgumentError, check_level
from rlike.generics import summary, tidy
from rlike.language.values.convert import level_index
from rlike.printing import layout
from rlike.printing.coefficients import COEFFICIENT_ROLES, coefficient_table
from rlike.printing.numbers import EPSILON, format_number, format_numbers, round_number
from rlike.results.base import Fields, Record, Statistic
from rlike.results.tables import Table, labels
from rlike.settings import settings
from rlike.stats.describe.data_frames import data_frame

_SINGLE_STEP = Procedure("single-step")
_COLUMNS = ("coefficients", "sigma", "tstat", "pvalues")


@dataclass(frozen=True, repr=False, eq=False)
class HypothesesSummary(Record):
    hypotheses: LinearHypotheses
    test: Fields

    def _lines(self) -> list[str]:
        own, test, digits = self.hypotheses, self.test, settings.fewer_digits(3)
        names, floor = wald_names(own.each_df), EPSILON
        if own.side:
            names[-1] = f"Pr({'<' if own.side < 0 else '>'}{'t' if own.df else 'z'})"
        # R's floor for printed p-values, which follows from the error of its integration.
        if test.type in ("single-step", "free", "Westfall"):
            floor = {1: EPSILON, 2: 1e-10}.get(len(own.names), 1e-3)
        columns = [test[name].tolist() for name in _COLUMNS]
        table = coefficient_table(
            own.statements(), names, columns, COEFFICIENT_ROLES, digits, p_floor=floor
        )
        note = f"Adjusted p values reported -- {test.type} method"
        note = "Univariate p values reported" if test.type == "univariate" else note
        heading = own.heading("Simultaneous Tests for General Linear Hypotheses", with_fit=True)
        return [*heading, "Linear Hypotheses:", *table, f"({note})", ""]


@dataclass(frozen=True, repr=False, eq=False)
class GlobalTest(HypothesesSummary):
    """One test of all the hypotheses, in place of a test for each."""

    def _lines(self) -> list[str]:
        test = self.test
        if test.type == "F":
            row = {"F": test.fstat, "DF1": test.df[0], "DF2": test.df[1], "Pr(>F)": test.pvalue}
        else:
            row = {"Chisq": test.SSH, "DF": test.df[0], "Pr(>Chisq)": test.pvalue}
        cells = [[format_number(value, settings.fewer_digits(3))] for value in row.values()]
        return [*self.hypotheses._lines(), "Global Test:", *layout.matrix(["1"], list(row), cells)]


@dataclass(frozen=True, repr=False, eq=False)
class SimultaneousIntervals(Record):
    hypotheses: LinearHypotheses
    confint: Table
    conf_level: float
    calpha: Statistic
    is_family_wise: bool

    @property
    def title(self) -> str:
        kind = "family-wise " * self.is_family_wise
        return f"{format_number(100 * self.conf_level)}% {kind}confidence level"

    def _lines(self) -> list[str]:
        own, digits = self.hypotheses, settings.fewer_digits(3)
        cells = format_numbers(self.confint.to_numpy().T.ravel(), digits, min_decimals=digits)
        columns = np.reshape(cells, (3, -1)).tolist()
        return [
            *own.heading("Simultaneous Confidence Intervals", with_fit=True),
            f"Quantile = {format_number(round_number(self.calpha, digits))}",
            *(self.title, " ", "", "Linear Hypotheses:"),
            *layout.matrix(own.statements(), list(self.confint), columns, right=False),
            "",
        ]


@method(summary, LinearHypotheses)
def _summary(own: LinearHypotheses, test: Procedure = _SINGLE_STEP) -> HypothesesSummary:
    if test.type in ("F", "Chisq"):
        return _global_test(own, test.type if own.df else "Chisq")
    statistics = (own.estimates - own.rhs) / own.errors
    columns = own.estimates, own.errors, statistics, p_values(own, statistics, test.type)
    named = zip(_COLUMNS, map(own.named, columns), strict=True)
    return HypothesesSummary(own, Fields(named, type=test.type))


def _global_test(own: LinearHypotheses, kind: str) -> GlobalTest:
    rows = leading_rows(own.covariance / np.outer(own.errors, own.errors))
    covariance, rank = own.covariance[np.ix_(rows, rows)], int(rows.sum())
    implied = own.covariance[:, rows] @ np.linalg.solve(covariance, own.rhs[rows])
    if not np.allclose(implied, own.rhs, 0, TOLERANCE * np.abs(own.rhs).max()):
        raise ArgumentError("The hypotheses contradict each other, so they have no global test.")
    statistic = wald_statistic((own.estimates - own.rhs)[rows], covariance)
    (ratio,), (p_value,) = nested_test([statistic], [rank], 1, own.df if kind == "F" else math.inf)
    results = {"SSH": statistic, "fstat": ratio, "pvalue": p_value}
    named = {name: Statistic(value) for name, value in results.items()}
    return GlobalTest(own, Fields(named, df=[rank, own.df], type=kind))


@method(confint, LinearHypotheses, HypothesesSummary)
def _confint(
    object: Any, level: float = 0.95, calpha: float | Procedure = _SINGLE_STEP
) -> SimultaneousIntervals:
    check_level("level", level)
    own = object if isinstance(object, LinearHypotheses) else object.hypotheses
    if calpha in (_SINGLE_STEP, Procedure("univariate")):
        critical = family_of(own, calpha.type).critical_values(level)  # type: ignore[union-attr]
    elif isinstance(calpha, Procedure) or not calpha > 0:
        raise ArgumentError("calpha is adjusted_calpha(), univariate_calpha() or a number above 0.")
    else:
        critical = np.array([calpha])
    bounds = interval(own.estimates, critical * own.errors, own.side)
    columns = labels(["Estimate", "lwr", "upr"])
    table = Table(np.transpose([own.estimates, *bounds]), labels(own.names), columns)
    quantile = Statistic(critical.max() * (-1 if own.side > 0 else 1))
    return SimultaneousIntervals(own, table, level, quantile, calpha == _SINGLE_STEP)


@method(cld, LinearHypotheses, HypothesesSummary, SimultaneousIntervals)
def _letters(object: Any, level: float | None = None, decreasing: bool = False) -> LevelLetters:
    own = object if isinstance(object, LinearHypotheses) else object.hypotheses
    if own.type != ("Tukey",) or own.side or own.rhs.any():
        raise ArgumentError('cld() needs two-sided tests of all pairs: mcp(factor="Tukey").')
    if isinstance(object, SimultaneousIntervals):
        if level is not None:
            raise ArgumentError("These intervals have their level already.")
        differs = (object.confint["lwr"] > 0) | (object.confint["upr"] < 0)
    else:
        check_level("level", level := 0.05 if level is None else level)
        if isinstance(object, GlobalTest):
            raise ArgumentError("cld() needs a test for each pair, not a global test.")
        differs = (_summary(own) if object is own else object).test.pvalues < level
    levels = level_index(own.model.design.factors[own.focus[0]]).rename(own.focus[0])
    pairs = zip(combinations(range(len(levels)), 2), differs.tolist(), strict=True)
    sets = _swept(alike_sets(range(len(levels)), [pair for pair, found in pairs if found]))
    sets.sort(key=min, reverse=decreasing)
    words = lettered(len(levels), sets, string.ascii_letters, blank="")
    return LevelLetters(words, levels, dtype="O")


def _swept(sets: list[set[int]]) -> list[set[int]]:
    """Take a member out of a set if other sets already pair it with all the rest."""
    sets.sort(key=len)
    for own in sets:
        for member in sorted(own):
            others = [one for one in sets if one is not own and member in one]
            if others and own <= set[int]().union(*others):
                own.remove(member)
    return sorted(filter(None, sets), key=len)


@method(tidy, LevelLetters)
def _tidy_letters(letters: LevelLetters) -> pd.DataFrame:
    return data_frame({letters.index.name: letters.index}, {"letters": letters.to_numpy()})


def _described(own: LinearHypotheses) -> dict[str, Any]:
    return ({"term": own.terms} if own.terms else {}) | {"contrast": own.contrasts}


@method(tidy, SimultaneousIntervals)
def _tidy_intervals(intervals: SimultaneousIntervals) -> pd.DataFrame:
    estimates, low, high = intervals.confint.to_numpy().T
    columns = {"estimate": estimates, "conf.low": low, "conf.high": high}
    return data_frame(_described(intervals.hypotheses) | columns)


@method(tidy, LinearHypotheses, HypothesesSummary)
def _tidy_tests(
    object: Any, conf_int: bool = False, conf_level: float = 0.95, test: Procedure | None = None
) -> pd.DataFrame:
    own = object if isinstance(object, LinearHypotheses) else object.hypotheses
    found = (_summary(own, test or _SINGLE_STEP) if test or object is own else object).test
    if "pvalues" not in found:
        raise ArgumentError("A global test has no row for each hypothesis. Read its .test.")
    precision = {"std.error": own.errors}
    if conf_int:
        _, low, high = _confint(own, conf_level).confint.to_numpy().T
        precision = {"conf.low": low, "conf.high": high}
    p_name = "p.value" if found.type in ("none", "univariate") else "adj.p.value"
    tests = {"statistic": found.tstat.to_numpy(), p_name: found.pvalues.to_numpy()}
    estimates = {"null.value": own.rhs, "estimate": own.estimates}
    return data_frame(_described(own) | estimates | precision | tests)
