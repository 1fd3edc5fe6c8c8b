"""Analysis of variance: of one linear model's terms in order, or between such models."""

from typing import Any

import numpy as np

from rlike.dispatch import method
from rlike.errors import ArgumentError, choose
from rlike.inference.nested import (
    anova,
    check_comparable,
    model_labels,
    model_lines,
    nested_test,
    response_lines,
)
from rlike.inference.term_tests import Anova, term_gains
from rlike.models.lm.model import LinearModel
from rlike.results.tables import AnovaTable

TITLE = ["Analysis of Variance Table", ""]


@method(anova, LinearModel)
def _anova(first: LinearModel, *others: LinearModel, test: str | None = "F") -> AnovaTable:
    test = test and choose("test", test, ("F", "Chisq", "LRT"))
    if not others:
        return AnovaTable.of([*TITLE, *response_lines(first)], *sequential_tests(first))
    check_comparable(models := [first, *others], "anova")
    return comparison_table(models, _comparison(models, test))


def comparison_table(models: list[Any], columns: dict[str, Any]) -> AnovaTable:
    heading, rows = [*TITLE, *model_lines(models)], range(1, len(models) + 1)
    return AnovaTable.of(heading, rows, columns, models=model_labels(models))


def sequential_tests(model: LinearModel) -> tuple[list[str], dict[str, Any]]:
    effects = model.term_effects()
    effects.pop("(Intercept)", None)
    df = [len(rows) for rows in effects.values()]
    sums = [float(rows[:, 0] @ rows[:, 0]) for rows in effects.values()]
    statistics, p_values = nested_test([*sums, 0], [*df, 0], model.dispersion, model.df_residual)
    return [*effects, "Residuals"], {
        "Df": [*df, model.df_residual],
        "Sum Sq": [*sums, model.rss],
        "Mean Sq": [*np.divide(sums, df), model.dispersion],
        "F value": statistics,
        "Pr(>F)": p_values,
    }


def _comparison(models: list[LinearModel], test: str | None) -> dict[str, Any]:
    df = np.array([model.df_residual for model in models], dtype=float)
    rss = np.array([model.rss for model in models])
    gained_df, gained = -np.diff(df, prepend=np.nan), -np.diff(rss, prepend=np.nan)
    # Two codings of one model differ only by rounding.
    gained[np.abs(gained) < 1e-13 * rss] = 0
    columns = {"Res.Df": df, "RSS": rss, "Df": gained_df, "Sum of Sq": gained}
    if not test:
        return columns
    largest = models[int(df.argmin())]
    if test != "F":
        return columns | {"Pr(>Chi)": nested_test(gained, gained_df, largest.dispersion)[1]}
    statistics, p_values = nested_test(gained, gained_df, largest.dispersion, largest.df_residual)
    return columns | {"F": statistics, "Pr(>F)": p_values}


@method(Anova, LinearModel)
def _term_tests(
    fit: LinearModel, type: str | int = "II", singular_ok: bool | None = None
) -> AnovaTable:
    if not fit.df_residual:
        raise ArgumentError(
            "The model has no residual degrees of freedom, so nothing can be tested."
        )
    kind, labels, (df, sums) = term_gains(fit, type, singular_ok)
    sums[df == 0] = np.nan
    statistics, p_values = nested_test([*sums, 0], [*df, 0], fit.dispersion, fit.df_residual)
    columns = {
        "Sum Sq": [*sums, fit.rss],
        "Df": [*df, fit.df_residual],
        "F value": statistics,
        "Pr(>F)": p_values,
    }
    heading = [f"Anova Table (Type {kind} tests)", "", *response_lines(fit)]
    return AnovaTable.of(heading, [*labels, "Residuals"], columns)
