"""Several models side by side, under the argument names of the R package stargazer."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rlike.after.coefficients.chosen_covariance import chosen_covariance
from rlike.after.coefficients.wald import wald_interval, wald_tests
from rlike.after.multiplicity.labelled import by_labels
from rlike.after.reports.coefficient_rows import (
    Choice,
    Key,
    Parameter,
    coefficient_rows,
    columns_of,
)
from rlike.after.reports.markup import MarkupTable, TextGrid, markup_table
from rlike.after.reports.model_report import model_report
from rlike.after.selection.likelihood import AIC, BIC, logLik
from rlike.dispatch import require
from rlike.errors import ArgumentError, check_level, choose, listing
from rlike.fits.capabilities import Estimates, Likelihood, NormalErrors
from rlike.generics import glance
from rlike.language.formulas.deparse import deparse

_TYPES = {"latex": "latex", "text": "simple", "markdown": "pipe", "html": "html"}
# The name that `keep_stat` takes, the row's label, and the column of `glance`.
_STATISTICS = {
    "rsq": ("R2", "r.squared"),
    "adj.rsq": ("Adjusted R2", "adj.r.squared"),
    "ll": ("Log Likelihood", "logLik"),
    "aic": ("Akaike Inf. Crit.", "AIC"),
    "bic": ("Bayesian Inf. Crit.", "BIC"),
    "ser": ("Residual Std. Error", "sigma"),
    "f": ("F Statistic", "statistic"),
}


def stargazer(
    *models: Any,
    type: str = "latex",
    se: Any = None,
    title: str | None = None,
    column_labels: Sequence[str] | None = None,
    dep_var_labels: Sequence[str] | None = None,
    covariate_labels: pd.Series | Mapping[str, str] | Sequence[str] | None = None,
    order: Choice = None,
    keep: Choice = None,
    omit: Choice = None,
    keep_stat: Sequence[str] | None = None,
    omit_stat: Sequence[str] | None = None,
    add_lines: Sequence[Sequence[Any]] | None = None,
    digits: int = 3,
    ci: bool = False,
    ci_level: float = 0.95,
    single_row: bool = False,
    star_cutoffs: Sequence[float] = (0.1, 0.05, 0.01),
    notes: str | None = None,
    out: str | Path | None = None,
) -> MarkupTable:
    """A table of fits side by side, as "latex", "text", "markdown" or "html".

    `se` has an entry for each fit: standard errors, a covariance matrix, a function such as
    `vcovHC`, or None for the fit's own. Stars and intervals follow from them. `order`, `keep` and
    `omit` take regular expressions for coefficients, or positions from 1. `covariate_labels` is a
    dict by name, or a list in the table's order. `keep_stat` and `omit_stat` choose among "n",
    "rsq", "adj.rsq", "ll", "aic", "bic", "ser", "f", and a model's own rows by their first word,
    such as "events". `add_lines` is rows of a label and a cell for each fit. `out` is a file to
    write the table to.

    >>> stargazer(lm("mpg ~ wt", data=mtcars), type="text", keep="wt", keep_stat="n")
                           (1)
    ------------------  ---------
    Dependent variable     mpg
    wt                  -5.344***
                         (0.559)
    Observations           32
    <BLANKLINE>
    Note: *p<0.1; **p<0.05; ***p<0.01
    """
    listed = models[0] if len(models) == 1 and isinstance(models[0], list | tuple) else models
    fits = [require(model, Estimates, "stargazer") for model in listed]
    if not fits or digits < 0 or not all(0 < cutoff < 1 for cutoff in star_cutoffs):
        raise ArgumentError("stargazer() needs a fit, digits from 0, and star_cutoffs in (0, 1).")
    check_level("ci_level", ci_level)
    format, cutoffs = _TYPES[choose("type", type, _TYPES)], sorted(star_cutoffs, reverse=True)
    cells = _CellFormat(digits, cutoffs, ci_level if ci else None)
    equations = [columns_of(fit) for fit in fits]
    every = [column for own in equations for column in own.values()]
    if isinstance(given := covariate_labels, pd.Series):
        given = given.tolist() if given.index.dtype.kind in "iu" else given.to_dict()
    labels = coefficient_rows(every, order, keep, omit, given or [])
    errors = _for_each("se", se if isinstance(se, list | tuple) else [se], len(fits))
    columns = [
        column
        for fit, own, given in zip(fits, equations, errors, strict=True)
        for column in cells.coefficients(fit, given, own, labels)
    ]

    def spread(argument: str, given: Sequence[Any], *, repeat: bool = False) -> list[str]:
        """A cell for each fit, under the first of its columns or under all."""
        if len(given) != len(columns):
            pairs = zip(_for_each(argument, given, len(fits)), equations, strict=True)
            given = [
                one if repeat or not at else "" for one, own in pairs for at in range(len(own))
            ]
        return list(map(str, given))

    responses = dep_var_labels or [_response(fit) for fit in fits]
    rows = [["Dependent variable", *spread("dep_var_labels", responses, repeat=True)]]
    if any(titles := [title for own in equations for title in own]):
        rows.append(["", *titles])
    if len(set(kinds := [model_report(fit).name for fit in fits])) > 1:
        rows.append(["Model", *spread("", kinds)])
    for key, label in labels.items():
        pairs = [column.get(key, ("", "")) for column in columns]
        if single_row:
            rows.append([label, *map(" ".join, pairs)])
        else:
            rows += [[label, *(one for one, _ in pairs)], ["", *(one for _, one in pairs)]]
    for label, *line in [
        *filter(len, add_lines or ()),
        *cells.statistics(fits, keep_stat, omit_stat),
    ]:
        rows.append([str(label), *spread(f"After its label, the line {label!r}", line or [""])])
    numbers = [f"({place + 1})" for place in range(len(columns))]
    titles = ["", *spread("column_labels", column_labels or numbers, repeat=True)]
    legend = "; ".join(f"{'*' * (place + 1)}p<{one:g}" for place, one in enumerate(cutoffs))
    note = " ".join(filter(None, ["Note:", legend, notes])) if legend or notes else None
    sides = ["left", *["center"] * len(columns)]
    table = markup_table(TextGrid(titles, rows, sides, title, note), format)
    if out is not None:
        try:
            Path(out).write_text(f"{table}\n", "utf-8")
        except OSError as error:
            raise ArgumentError(f"out={str(out)!r} cannot be written: {error.strerror}.") from error
    return table


def _for_each(argument: str, given: Sequence[Any], count: int) -> list[Any]:
    if len(given) not in (1, count):
        raise ArgumentError(f"{argument} has {len(given)} entries, but needs {count}.")
    return list(given) * (count // len(given))


def _response(fit: Estimates) -> str:
    left = fit.terms.formula.left
    return "" if left is None else deparse(left).strip("`")


def _glance(fit: Estimates) -> dict[str, Any]:
    """What `glance` lacks is taken from the likelihood, if the model has one."""
    found: dict[str, Any] = {}
    with suppress(ArgumentError):
        found = dict(glance(fit).iloc[0])
    if isinstance(fit, Likelihood):
        found |= {one.__name__: one(fit) for one in (logLik, AIC, BIC) if one.__name__ not in found}
    return found if isinstance(fit, NormalErrors) else found | {"statistic": math.nan}  # No F.


def _standard_errors(fit: Estimates, given: Any) -> np.ndarray:
    """The standard errors of the kept parameters, with NaN for those that are not given."""
    if callable(given) or np.ndim(given) == 2:
        chosen, errors = chosen_covariance(fit, given), np.full(len(fit.names), np.nan)
        errors[chosen.columns] = chosen.errors
        return errors[fit.aliasing.kept]
    if given is None:
        return fit.standard_errors
    is_for_all = isinstance(given, pd.Series) and list(given.index) == fit.names
    values = by_labels(given, "se", fit.names if is_for_all else fit.kept_names(), fill=np.nan)
    if len(values) not in (fit.rank, len(fit.names)):
        raise ArgumentError(f"se needs one error for each of {listing(fit.kept_names())}.")
    return values if len(values) == fit.rank else values[fit.aliasing.kept]


class _CellFormat(NamedTuple):
    digits: int
    cutoffs: list[float]
    level: float | None  # Of the intervals, if they are shown in place of errors.

    def number(self, value: float) -> str:
        """A value that is not zero never shows as zero."""
        if math.isnan(value):
            return "NA"
        is_lost = value and not round(value, self.digits)
        return f"{value:.1g}" if is_lost else f"{value:,.{self.digits}f}"

    def starred(self, value: float, p_value: float) -> str:
        return self.number(value) + "*" * sum(p_value < cutoff for cutoff in self.cutoffs)

    def coefficients(
        self,
        fit: Estimates,
        se: Any,
        equations: Mapping[str, Mapping[Key, Parameter]],
        shown: Mapping[Key, str],
    ) -> list[dict[Key, tuple[str, str]]]:
        """In each of a fit's columns, a row's estimate and then its error or interval."""
        estimates, errors = fit.estimates[fit.aliasing.kept], _standard_errors(fit, se)
        p_values, df = wald_tests(estimates, errors, fit.test_df)[:, 3], fit.test_df
        below = wald_interval(estimates, errors, df, self.level) if self.level else errors[None]

        def cells(place: int, is_tested: bool) -> tuple[str, str]:
            above = self.starred(estimates[place], p_values[place] if is_tested else 1)
            return above, f"({', '.join(map(self.number, below[:, place]))})"

        return [
            {key: cells(one.place, one.is_coefficient) for key, one in own.items() if key in shown}
            for own in equations.values()
        ]

    def statistics(self, fits: list[Estimates], keep: Any, omit: Any) -> list[list[str]]:
        further = [{"Observations": fit.nobs, **model_report(fit).statistics} for fit in fits]
        names = {label: label.split()[0].strip(":").lower() for own in further for label in own}
        names["Observations"] = "n"
        known = list(dict.fromkeys([*names.values(), *_STATISTICS]))
        kept, omitted = (
            {choose("a statistic", one.lower(), known) for one in given or ()}
            for given in (keep, omit)
        )
        shown = (kept or set(known)) - omitted
        rows = [
            [label, *(self.count_or_number(own[label]) if label in own else "" for own in further)]
            for label, name in names.items()
            if name in shown
        ]
        glances = list(map(_glance, fits))
        rows += [
            [label, *(self.statistic(column, one, bool(kept)) for one in glances)]
            for name, (label, column) in _STATISTICS.items()
            if name in shown
        ]
        return [row for row in rows if any(row[1:])]

    def count_or_number(self, value: float) -> str:
        return f"{value:,}" if isinstance(value, Integral) else self.number(value)

    def statistic(self, column: str, fit: dict[str, Any], is_asked_for: bool) -> str:
        """By default, least squares is judged by R-squared, and any other fit by its likelihood."""
        has_r_squared = "adj.r.squared" in fit
        is_usual = has_r_squared != (column in ("logLik", "AIC", "BIC"))
        if pd.isna(value := fit.get(column, math.nan)) or not (is_usual or is_asked_for):
            return ""
        if column == "statistic":
            df = f"{fit['df']:.0f}; {fit['df.residual']:.0f}"
            return f"{self.starred(value, fit['p.value'])} (df = {df})"
        has_df = column == "sigma" and has_r_squared
        return self.number(value) + (f" (df = {fit['df.residual']:.0f})" if has_df else "")
