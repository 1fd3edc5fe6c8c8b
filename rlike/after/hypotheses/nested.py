"""Comparing a fit with a smaller one: `anova`, and the one test behind every such table."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from rlike.dispatch import generic, require
from rlike.errors import ArgumentError, DataError
from rlike.fits.fit import Fit
from rlike.language.formulas.deparse import deparse_lines
from rlike.language.formulas.syntax import Name
from rlike.printing.numbers import nan_as_undefined
from rlike.results.tables import AnovaTable
from rlike.stats.distributions.tails import chi_squared_upper, f_upper


@generic
def anova(object: Fit, *others: Fit, test: str | bool | None = "default", **options: Any) -> Any:
    """Test one model's terms in sequence, or compare models that were fitted to the same rows.

    For a comparison, `test` is "F", "Chisq", "Cp" or False. A fit from `glm` also takes "Rao",
    and a known `dispersion`; one from `lmer` takes `type`, `ddf` and `refit`.

    >>> anova(lm("dist ~ speed", data=cars))["F value"]
    [1] 89.56711       NA
    """


def nested_test(
    gained: Any, df: Any, dispersion: Any = 1.0, df_residual: Any = None
) -> tuple[np.ndarray, np.ndarray]:
    """The statistic and p-value for deviance that is gained with `df` more coefficients.

    The test is F if the dispersion has `df_residual`, and otherwise chi-squared. Where `df` is 0 or
    missing, both results are NA.
    """
    gained, df = np.asarray(gained, dtype=float), np.asarray(df, dtype=float)
    with np.errstate(all="ignore"):
        if df_residual is None:
            statistics = gained * np.sign(df) / dispersion
            p_values = chi_squared_upper(statistics, np.abs(df))
        else:
            statistics = gained / df / dispersion
            p_values = f_tail(statistics, np.abs(df), df_residual)
    tests = nan_as_undefined([statistics, p_values])
    tests[:, ~(np.abs(df) > 0) | (statistics < 0)] = np.nan
    return tests[0], tests[1]


def f_tail(statistic: Any, df: Any, df_residual: Any) -> Any:
    """The upper tail of F. With infinite `df_residual` the dispersion is known: chi-squared."""
    tail, is_known = f_upper(statistic, df, df_residual), np.isinf(df_residual)
    if not is_known.any():
        return tail
    return np.where(is_known, chi_squared_upper(statistic * df, df), tail)


def comparison_tests(
    test: str,
    gained: np.ndarray,
    df: np.ndarray,
    deviances: np.ndarray,
    ranks: np.ndarray,
    dispersion: float,
    dispersion_df: float,
) -> dict[str, np.ndarray]:
    """The test columns of a table of fits, each of which is compared with the one before."""
    if test == "Cp":
        return {"Cp": deviances + 2 * dispersion * ranks}
    if test != "F":
        return {"Pr(>Chi)": nested_test(gained, df, dispersion)[1]}
    statistics, p_values = nested_test(gained, df, dispersion, dispersion_df)
    return {"F": statistics, "Pr(>F)": p_values}


def comparison_table(title: str, models: Sequence[object], columns: dict[str, Any]) -> AnovaTable:
    """A numbered row for each model, which is given as its terms or as any other label."""
    labels, width = list(map(str, models)), len(str(len(models)))
    lines = [f"Model {place:{width}}: {label}" for place, label in enumerate(labels, start=1)]
    on_one_line = [" ".join(label.split()) for label in labels]
    rows = range(1, len(labels) + 1)
    return AnovaTable.of([title, "", *lines], rows, columns, models=on_one_line)


def response_lines(model: Fit) -> list[str]:
    node = model.terms.variables[str(model.terms.response)]
    return [
        f"Response: {line}"
        for line in ([node.name] if isinstance(node, Name) else deparse_lines(node))
    ]


def check_comparable(models: Sequence[Any], function: str, *, same_kind: bool = True) -> None:
    first = models[0]
    for place, other in enumerate(models[1:], start=2):
        pair = f"{function}() cannot compare models 1 and {place}:"
        kinds = type(first), type(require(other, Fit, function))
        if same_kind and not (issubclass(*kinds) or issubclass(*kinds[::-1])):
            raise ArgumentError(f"{pair} they are {first.description} and {other.description}.")
        if other.terms.response != first.terms.response:
            raise ArgumentError(
                f"{pair} their responses differ, {first.terms.response} and {other.terms.response}."
            )
        check_same_rows(first, other, pair)
        sums = [
            (one.weights, one.log_weights) for one in (first.source.totals, other.source.totals)
        ]
        # The same weights in another order have sums that differ only by rounding.
        if not all(map(partial(math.isclose, rel_tol=1e-10, abs_tol=1e-8), *sums)):
            raise DataError(f"{pair} they have different weights.")


def check_same_rows(first: Fit, other: Fit, refusal: str) -> None:
    counts = first.census.observations, other.census.observations
    totals = first.source.totals, other.source.totals
    has_one_response = first.terms.response == other.terms.response
    if counts[0] == counts[1] and totals[0].same_rows(totals[1], has_one_response):
        return
    missing = {*first.census.missing, *other.census.missing}
    cause = f" Values are missing in {', '.join(sorted(missing))}." if missing else ""
    raise DataError(
        f"{refusal} they were fitted to different rows ({counts[0]} and {counts[1]}).{cause} "
        "Fit both to the same rows, for example to na_omit(data)."
    )
