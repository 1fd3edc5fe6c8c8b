"""Analysis of variance: of one linear model's terms in order, or between such models."""

from typing import Any

import numpy as np

from rlike.after.hypotheses.nested import (
    anova,
    check_comparable,
    comparison_table,
    comparison_tests,
    nested_test,
    response_lines,
)
from rlike.after.hypotheses.term_tests import Anova, TermTests
from rlike.after.hypotheses.wald_terms import wald_term_tests
from rlike.after.robust.robust import white_covariance
from rlike.dispatch import method, require
from rlike.engine.design.design import Design
from rlike.engine.design.reduction import less_offset
from rlike.errors import ArgumentError, choose
from rlike.fits.capabilities import GroupedFit, LinearPredictor
from rlike.models.lm.model import LinearModel
from rlike.models.lm.term_fits import TriangleFits
from rlike.results.tables import AnovaTable

TITLE = ["Analysis of Variance Table", ""]


@method(anova, LinearModel)
def _anova(
    first: LinearModel, *others: Any, test: str | bool | None = "F", scale: float = 0
) -> AnovaTable:
    test = test and choose("test", test, ("F", "Chisq", "LRT", "Rao", "Cp"))
    if not others:
        if test in ("Rao", "Cp") or scale:
            raise ArgumentError("For one linear model, anova() gives F tests. Compare several.")
        return AnovaTable.of([*TITLE, *response_lines(first)], *sequential_tests(first))
    if any(isinstance(one, GroupedFit) for one in others):
        raise ArgumentError("Put the mixed model first, as in anova(mixed, linear).")
    check_comparable(models := [first, *others], "anova")
    terms = [one.terms for one in models]
    return comparison_table(TITLE[0], terms, _comparison(models, test, scale))


def sequential_tests(model: LinearModel) -> tuple[list[str], dict[str, Any]]:
    terms = model.term_sums()
    df, sums = [rank for rank, _ in terms.values()], [total for _, total in terms.values()]
    statistics, p_values = nested_test([*sums, 0], [*df, 0], model.dispersion, model.df_residual)
    return [*terms, "Residuals"], {
        "Df": [*df, model.df_residual],
        "Sum Sq": [*sums, model.rss],
        "Mean Sq": [*np.divide(sums, df), model.dispersion],
        "F value": statistics,
        "Pr(>F)": p_values,
    }


def _comparison(models: list[LinearModel], test: Any, scale: float) -> dict[str, Any]:
    df = np.array([model.df_residual for model in models], dtype=float)
    rss = np.array([model.rss for model in models])
    gained_df, gained = -np.diff(df, prepend=np.nan), -np.diff(rss, prepend=np.nan)
    # Two codings of one model differ only by rounding.
    gained[np.abs(gained) < 1e-13 * rss] = 0
    columns = {"Res.Df": df, "RSS": rss, "Df": gained_df, "Sum of Sq": gained}
    if not test:
        return columns
    largest = models[int(df.argmin())]
    variance = scale or largest.dispersion
    ranks = largest.nobs - df
    return columns | comparison_tests(
        test, gained, gained_df, rss, ranks, variance, largest.df_residual
    )


@method(Anova, LinearModel)
def _term_tests(
    fit: LinearModel,
    type: str | int = "II",
    singular_ok: bool | None = None,
    white_adjust: bool | str = False,
    vcov_: Any = None,
) -> AnovaTable:
    if not fit.df_residual:
        raise ArgumentError(
            "The model has no residual degrees of freedom, so nothing can be tested."
        )
    tests = TermTests.of(fit, type, singular_ok)
    if white_adjust and vcov_ is not None:
        raise ArgumentError("Give white_adjust or vcov_, not both.")
    if white_adjust or vcov_ is not None:
        return wald_f_tests(tests, white_covariance(white_adjust) or vcov_)

    def fits_of(design: Design) -> TriangleFits:
        triangle = fit.source.triangle_on(design, less_offset)
        return TriangleFits(design, fit.nobs, triangle, fit.solution.tolerance)

    labels, (df, sums) = tests.gains(fits_of, intercept=True)
    sums[df == 0] = np.nan
    statistics, p_values = nested_test([*sums, 0], [*df, 0], fit.dispersion, fit.df_residual)
    columns = {
        "Sum Sq": [*sums, fit.rss],
        "Df": [*df, fit.df_residual],
        "F value": statistics,
        "Pr(>F)": p_values,
    }
    return AnovaTable.of(tests.heading("Anova Table"), [*labels, "Residuals"], columns)


def wald_f_tests(tests: TermTests, covariance: Any) -> AnovaTable:
    fit = require(tests.fit, LinearPredictor, "Anova")
    labels, wald = wald_term_tests(fit, tests.kind, covariance)
    df, squares = wald["Df"], wald["Chisq"]
    statistics, p_values = nested_test([*squares, 0], [*df, 0], 1, fit.df_residual)
    columns = {"Df": [*df, fit.df_residual], "F": statistics, "Pr(>F)": p_values}
    heading = tests.heading("Analysis of Deviance Table")
    return AnovaTable.of(heading, [*labels, "Residuals"], columns)
