"""Several models side by side, under the argument names of the R package stargazer."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rlike.after.coefficients.coeftest import coeftest
from rlike.after.coefficients.wald import wald_interval, wald_tests
from rlike.after.reports.markup import MarkupTable, TextGrid, markup_table
from rlike.dispatch import require
from rlike.errors import ArgumentError, check_level, choose, listing
from rlike.fits.capabilities import Estimates
from rlike.generics import glance
from rlike.stats.describe.inputs import vector

_TYPES = {"latex": "latex", "text": "simple", "markdown": "pipe", "html": "html"}
# The name that `keep_stat` takes, the row's label, and the column of `glance`.
_STATISTICS = {
    "n": ("Observations", "nobs"),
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
    covariate_labels: Sequence[str] | None = None,
    keep: Sequence[str] | None = None,
    omit: Sequence[str] | None = None,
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
    `vcovHC`, or None for the fit's own. Stars and intervals follow from them. `keep` and `omit` are
    regular expressions for coefficients. `keep_stat` and `omit_stat` choose among "n", "rsq",
    "adj.rsq", "ll", "aic", "bic", "ser" and "f". `add_lines` is rows of a label and a cell for each
    fit. `out` is a file to write the table to.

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
    labels = _coefficient_labels(fits, keep, omit, covariate_labels or [])
    errors = _for_each("se", se if isinstance(se, list | tuple) else [se], len(fits))
    columns = [cells.coefficients(fit, one, labels) for fit, one in zip(fits, errors, strict=True)]
    responses = dep_var_labels or [str(fit.terms.response).strip("`") for fit in fits]
    rows = [["Dependent variable", *_for_each("dep_var_labels", responses, len(fits))]]
    if len(set(kinds := [_kind(fit) for fit in fits])) > 1:
        rows.append(["Model", *kinds])
    for name, label in labels.items():
        pairs = [column.get(name, ("", "")) for column in columns]
        if single_row:
            rows.append([label, *map(" ".join, pairs)])
        else:
            rows += [[label, *(one for one, _ in pairs)], ["", *(one for _, one in pairs)]]
    for line in add_lines or ():
        rows.append([str(one) for one in _for_each("A row of add_lines", line, len(fits) + 1)])
    rows += cells.statistics(fits, keep_stat, omit_stat)
    numbers = [f"({place + 1})" for place in range(len(fits))]
    titles = ["", *_for_each("column_labels", column_labels or numbers, len(fits))]
    legend = "; ".join(f"{'*' * (place + 1)}p<{one:g}" for place, one in enumerate(cutoffs))
    note = " ".join(filter(None, ["Note:", legend, notes])) if legend or notes else None
    sides = ["left", *["center"] * len(fits)]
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


def _kind(fit: Estimates) -> str:
    family = getattr(getattr(fit, "family", None), "family", None)
    return fit.specification.kind.name + (f" ({family})" if family else "")


def _coefficient_labels(fits: list[Estimates], keep: Any, omit: Any, given: Any) -> dict[str, str]:
    """The label of each that is shown, in the order of first use, with the intercept last."""
    try:
        kept, omitted = re.compile("|".join(keep or [])), re.compile("|".join(omit or ["$^"]))
    except re.error as error:
        raise ArgumentError(f"keep and omit are regular expressions: {error}.") from None
    names = sorted((name for fit in fits for name in fit.kept_names()), key="(Intercept)".__eq__)
    usual = ((name, name.replace("(Intercept)", "Constant")) for name in names)
    labels = {name: one for name, one in usual if kept.search(one) and not omitted.search(one)}
    if len(given) > len(labels):
        raise ArgumentError(f"covariate_labels has {len(given)} labels, for {listing(labels)}.")
    return labels | dict(zip(labels, given, strict=False))


def _standard_errors(fit: Estimates, given: Any) -> dict[str, float]:
    if callable(given) or np.ndim(given) == 2:
        return dict(coeftest(fit, given)["Std. Error"].items())
    values = fit.standard_errors if given is None else vector(given, "se")
    if isinstance(given, pd.Series) and given.index.isin(fit.names).all():
        return dict(zip(given.index, values, strict=True))
    is_labelled = isinstance(given, pd.Series) and given.index.dtype.kind not in "iu"
    if is_labelled or len(values) not in (fit.rank, len(fit.names)):
        raise ArgumentError(f"se needs one error for each of {listing(fit.kept_names())}.")
    names = fit.kept_names() if len(values) == fit.rank else fit.names
    return dict(zip(names, values, strict=True))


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

    def coefficients(self, fit: Estimates, se: Any, shown: Any) -> dict[str, tuple[str, str]]:
        """For each coefficient that is shown: its estimate, and its error or interval."""
        names, found = fit.kept_names(), _standard_errors(fit, se)
        estimates, df = fit.estimates[fit.aliasing.kept], fit.test_df
        errors = np.array([found.get(name, np.nan) for name in names])
        starred = wald_tests(estimates, errors, df)[:, [0, 3]].tolist()
        below = wald_interval(estimates, errors, df, self.level) if self.level else errors[None]
        return {
            name: (self.starred(*above), f"({', '.join(map(self.number, values))})")
            for name, above, values in zip(names, starred, below.T.tolist(), strict=True)
            if name in shown
        }

    def statistics(self, fits: list[Estimates], keep: Any, omit: Any) -> list[list[str]]:
        kept, omitted = (
            {choose("a statistic", one.lower(), _STATISTICS) for one in names or ()}
            for names in (keep, omit)
        )
        glances = [{"nobs": fit.nobs, **glance(fit).iloc[0]} for fit in fits]
        rows = [
            [label, *(self.statistic(column, one, bool(kept)) for one in glances)]
            for name, (label, column) in _STATISTICS.items()
            if name in (kept or _STATISTICS) and name not in omitted
        ]
        return [row for row in rows if any(row[1:])]

    def statistic(self, column: str, fit: dict[str, Any], is_asked_for: bool) -> str:
        """By default, least squares is judged by R-squared, and any other fit by its likelihood."""
        by_likelihood = column in ("logLik", "AIC", "BIC")
        is_usual = column == "nobs" or by_likelihood != ("r.squared" in fit)
        if pd.isna(value := fit.get(column, math.nan)) or not (is_usual or is_asked_for):
            return ""
        if column == "nobs":
            return f"{int(value):,}"
        if column == "statistic":
            df = f"{fit['df']:.0f}; {fit['df.residual']:.0f}"
            return f"{self.starred(value, fit['p.value'])} (df = {df})"
        has_df = column == "sigma" and "r.squared" in fit
        return self.number(value) + (f" (df = {fit['df.residual']:.0f})" if has_df else "")
