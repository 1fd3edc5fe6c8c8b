"""Analysis of variance: of one model's terms in order, or between models."""

from typing import Any

import numpy as np

from rlike.errors import ArgumentError, DataError, choose
from rlike.formulas.deparse import deparse_lines
from rlike.formulas.syntax import Name
from rlike.models import multivariate
from rlike.models.distributions import chi_squared_upper, f_upper
from rlike.models.fit import LinearModel, Model, MultipleModel, require_model
from rlike.printing.numbers import nan_as_undefined
from rlike.results.tables import AnovaTable

_TITLE = ["Analysis of Variance Table", ""]


def anova(object: Model, *others: Model, test: str | None = "F") -> AnovaTable:
    """Test one model's terms in sequence, or compare models that were fitted to the same rows.

    For a comparison, `test` is "F", "Chisq" or None.

    >>> anova(lm("dist ~ speed", data=cars))["F value"]
    [1] 89.56711       NA
    """
    models: list[Any] = [require_model(model, "anova") for model in (object, *others)]
    several = isinstance(object, MultipleModel)
    if not others:
        if several:
            return AnovaTable.of(_TITLE, *multivariate.sequential_tests(models[0]))
        return AnovaTable.of([*_TITLE, *response_lines(object)], *sequential_tests(models[0]))
    check_comparable(models, "anova")
    width = len(str(len(models)))
    formulas = [f"Model {place:{width}}: {one.terms}" for place, one in enumerate(models, start=1)]
    columns = multivariate.comparison(models) if several else _comparison(models, test)
    return AnovaTable.of([*_TITLE, *formulas], range(1, len(models) + 1), columns)


def response_lines(model: Model) -> list[str]:
    node = model.terms.variables[str(model.terms.response)]
    return [
        f"Response: {line}"
        for line in ([node.name] if isinstance(node, Name) else deparse_lines(node))
    ]


def f_tests(sums: Any, df: Any, variance: float, df_residual: int) -> tuple[np.ndarray, np.ndarray]:
    """F and its p-value for sums of squares, and NA for those with no degrees of freedom."""
    sums, df = np.asarray(sums, dtype=float), np.asarray(df, dtype=float)
    with np.errstate(all="ignore"):
        statistics = sums / df / variance
        tests = nan_as_undefined([statistics, f_upper(statistics, np.abs(df), df_residual)])
    tests[:, ~(np.abs(df) > 0) | (statistics < 0)] = np.nan
    return tests[0], tests[1]


def sequential_tests(model: LinearModel) -> tuple[list[str], dict[str, Any]]:
    effects = model.term_effects()
    effects.pop("(Intercept)", None)
    df = [len(rows) for rows in effects.values()]
    sums = [float(rows[:, 0] @ rows[:, 0]) for rows in effects.values()]
    statistics, p_values = f_tests([*sums, 0], [*df, 0], model.variance, model.df_residual)
    return [*effects, "Residuals"], {
        "Df": [*df, model.df_residual],
        "Sum Sq": [*sums, model.rss],
        "Mean Sq": [*np.divide(sums, df), model.variance],
        "F value": statistics,
        "Pr(>F)": p_values,
    }


def check_comparable(models: list[Any], function: str) -> None:
    first = models[0]
    for place, other in enumerate(models[1:], start=2):
        pair = f"{function}() cannot compare models 1 and {place}:"
        if other.terms.response != first.terms.response:
            raise ArgumentError(
                f"{pair} their responses differ, {first.terms.response} and {other.terms.response}."
            )
        counts = first.sample.census.observations, other.sample.census.observations
        if counts[0] != counts[1] or not first.sample.totals.same_rows(other.sample.totals):
            missing = {*first.sample.census.missing, *other.sample.census.missing}
            cause = f" Values are missing in {', '.join(sorted(missing))}." if missing else ""
            raise DataError(
                f"{pair} they were fitted to different rows ({counts[0]} and {counts[1]}).{cause} "
                "Fit both to the same rows, for example to na_omit(data)."
            )
        sums = [
            (one.sample.totals.weights, one.sample.totals.log_weights) for one in (first, other)
        ]
        if not np.allclose(sums[0], sums[1], rtol=1e-10):
            raise DataError(f"{pair} they have different weights.")


def _comparison(models: list[LinearModel], test: str | None) -> dict[str, Any]:
    df = np.array([model.df_residual for model in models], dtype=float)
    rss = np.array([model.rss for model in models])
    gained_df, gained = -np.diff(df, prepend=np.nan), -np.diff(rss, prepend=np.nan)
    # Two codings of one model differ only by rounding.
    gained[np.abs(gained) < 1e-13 * rss] = 0
    columns = {"Res.Df": df, "RSS": rss, "Df": gained_df, "Sum of Sq": gained}
    if test is None:
        return columns
    largest = models[int(df.argmin())]
    statistics, p_values = f_tests(gained, gained_df, largest.variance, largest.df_residual)
    if choose("test", test, ("F", "Chisq", "LRT")) == "F":
        return columns | {"F": statistics, "Pr(>F)": p_values}
    steps = np.abs(gained_df)
    return columns | {"Pr(>Chi)": chi_squared_upper(statistics * steps, steps)}
