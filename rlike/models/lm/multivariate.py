"""Pillai's test, for `anova` of models with several responses."""

from typing import Any

import numpy as np

from rlike.dispatch import method
from rlike.distributions.tails import f_upper
from rlike.errors import DataError, choose
from rlike.inference.nested import anova, check_comparable
from rlike.models.lm.anova import TITLE, comparison_table
from rlike.models.lm.model import term_effects
from rlike.models.lm.several import MultipleModel
from rlike.results.tables import AnovaTable

_COLUMNS = ("Pillai", "approx F", "num Df", "den Df", "Pr(>F)")
_BLANK = [np.nan] * len(_COLUMNS)


def _error_products(model: MultipleModel) -> np.ndarray:
    return np.asarray(model.solution.leftover.T @ model.solution.leftover)


def _pillai(hypothesis: np.ndarray, df: int, model: MultipleModel) -> list[float]:
    error, responses = _error_products(model), len(model.fits)
    sizes = np.sqrt(error.diagonal())
    if not sizes.all() or np.linalg.matrix_rank(error / np.outer(sizes, sizes)) < responses:
        raise DataError("The responses' residuals are collinear, so they cannot be tested jointly.")
    trace = float(np.trace(np.linalg.solve(hypothesis + error, hypothesis)))
    roots = min(responses, df)
    numerator, denominator = responses * df, roots * (model.df_residual - responses + roots)
    statistic = denominator / numerator * trace / (roots - trace)
    return [trace, statistic, numerator, denominator, f_upper(statistic, numerator, denominator)]


def sequential_tests(model: MultipleModel) -> tuple[list[str], dict[str, Any]]:
    effects = term_effects(model.design, model.solution)
    tests = [_pillai(rows.T @ rows, len(rows), model) for rows in effects.values()]
    columns = {"Df": [*map(len, effects.values()), model.df_residual]}
    return [*effects, "Residuals"], columns | dict(
        zip(_COLUMNS, np.array([*tests, _BLANK]).T, strict=True)
    )


def comparison(models: list[MultipleModel]) -> dict[str, Any]:
    df = np.array([model.df_residual for model in models])
    errors = np.array([_error_products(model) for model in models])
    tests = [
        _pillai(np.sign(step) * change, abs(step), models[int(df.argmin())]) if step else _BLANK
        for step, change in zip(np.diff(df), np.diff(errors, axis=0), strict=True)
    ]
    variances = np.linalg.det(errors / df[:, None, None]) ** (1 / len(models[0].fits))
    columns = {"Res.Df": df, "Df": [np.nan, *np.diff(df)], "Gen.var.": variances}
    return columns | dict(zip(_COLUMNS, np.array([_BLANK, *tests]).T, strict=True))


@method(anova, MultipleModel)
def _anova(first: MultipleModel, *others: MultipleModel, test: str = "Pillai") -> AnovaTable:
    choose("test", test, ["Pillai"])
    if not others:
        return AnovaTable.of(TITLE, *sequential_tests(first))
    check_comparable(models := [first, *others], "anova")
    return comparison_table(models, comparison(models))
