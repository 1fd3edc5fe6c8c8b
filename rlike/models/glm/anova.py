"""Analysis of deviance: of one model's terms, or between models."""

import math
from collections.abc import Callable
from itertools import pairwise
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
from rlike.dispatch import method
from rlike.errors import ArgumentError, choose
from rlike.fits.capabilities import GroupedFit
from rlike.fits.submodels import RankDeviance
from rlike.models.glm.model import GeneralisedModel
from rlike.models.glm.summary import chosen_dispersion
from rlike.models.glm.term_fits import score_statistic, warn_of_f_test
from rlike.results.tables import AnovaTable

TITLE = "Analysis of Deviance Table"


@method(anova, GeneralisedModel)
def deviance_table(
    first: GeneralisedModel,
    *others: GeneralisedModel,
    test: str | bool | None = "default",
    dispersion: float | None = None,
) -> AnovaTable:
    models = [first, *others]
    if others:
        check_same_family(models)
    largest = min(models, key=lambda one: one.df_residual)
    scale, scale_df = chosen_dispersion(largest, dispersion)
    if test in ("default", None, True):
        test = "Chisq" if math.isinf(scale_df) else "F"
    test = test and choose("test", test, ("Chisq", "LRT", "F", "Rao", "Cp"))
    if test == "F" and dispersion is None:
        warn_of_f_test(largest.family)
    steps, rao = (models, _rao) if others else _in_sequence(first, test == "Rao")
    ranks, deviances = np.array([(one.rank, one.deviance) for one in steps]).T
    gained_df, gained = np.diff(ranks, prepend=np.nan), -np.diff(deviances, prepend=np.nan)
    residual = {"Resid. Df": first.nobs - ranks, "Resid. Dev": deviances}
    if others:
        gained[np.abs(gained) < 1e-13 * deviances] = 0  # Two codings of one model.
        columns = residual | {"Df": gained_df, "Deviance": gained}
    else:
        gained = np.where(gained_df == 0, 0, np.maximum(gained, 0))
        columns = {"Df": gained_df, "Deviance": gained} | residual
    if test == "Rao":
        columns["Rao"] = gained = np.array([np.nan, *(rao(*pair) for pair in pairwise(steps))])
    if test:
        columns |= comparison_tests(test, gained, gained_df, deviances, ranks, scale, scale_df)
    if others:
        return comparison_table(TITLE, [one.terms for one in models], columns)
    heading = [TITLE, "", f"Model: {first.family.family}, link: {first.family.link}", ""]
    heading += [*response_lines(first), "", "Terms added sequentially (first to last)", "", ""]
    return AnovaTable.of(heading, ["NULL", *first.terms.term_labels], columns)


def _in_sequence(
    fit: GeneralisedModel, refits_null: bool
) -> tuple[list[Any], Callable[..., float]]:
    """The rank and deviance as one term after another is added, and Rao's test of any two."""
    fits, start = fit.term_fits(), int(fit.design.intercept)
    terms = list(fits.columns)
    null = fits.fit(terms[:start]) if refits_null else RankDeviance(start, fit.null_deviance)
    return [null, *(fits.fit(terms[: end + 1]) for end in range(start, len(terms)))], fits.rao


def check_same_family(models: list[GeneralisedModel]) -> None:
    if any(isinstance(one, GroupedFit) for one in models):
        raise ArgumentError("Put the mixed model first, as in anova(mixed, plain).")
    check_comparable(models, "anova")
    names = [one.family.family.partition("(")[0] for one in models]
    if len(set(names)) > 1:
        raise ArgumentError(
            f"anova() cannot compare the deviances of {' and '.join(dict.fromkeys(names))}. "
            "Compare their likelihoods, with AIC() or lrtest()."
        )


def _rao(first: GeneralisedModel, second: GeneralisedModel) -> float:
    """Rao's score statistic, made negative if the second model is the smaller."""
    if first.rank == second.rank:
        return 0.0
    small, large = sorted((first, second), key=lambda one: one.rank)
    residuals: Any = small.irls.working_residuals
    if not (
        large.source.is_lazy and small.design.prototypes.keys() <= large.design.prototypes.keys()
    ):
        known = residuals(small.source.in_memory("Rao's test of models with other variables"))
        residuals = lambda _: known  # noqa: E731
    statistic = score_statistic(large.source, residuals, large.irls)
    return statistic if second is large else -statistic


@method(Anova, GeneralisedModel)
def _term_tests(
    fit: GeneralisedModel,
    type: str | int = "II",
    singular_ok: bool | None = None,
    test_statistic: str = "LR",
    error_estimate: str | None = None,
    vcov_: Any = None,
) -> AnovaTable:
    statistic = choose("test_statistic", test_statistic, ("LR", "Wald", "F"))
    if (error_estimate and statistic != "F") or (vcov_ is not None and statistic != "Wald"):
        raise ArgumentError('error_estimate needs test_statistic="F", and vcov_ needs "Wald".')
    tests = TermTests.of(fit, type, singular_ok)
    heading = tests.heading(TITLE)
    if statistic == "Wald":
        return AnovaTable.of(heading, *wald_term_tests(fit, tests.kind, vcov_))
    labels, (df, gained) = tests.gains(
        lambda one: fit.fits_of(one, fit.source, fit.nobs), intercept=not fit.terms.terms
    )
    gained = np.where(df == 0, np.nan, np.maximum(gained, 0))
    if statistic == "LR":
        squares, p_values = nested_test(gained, df, fit.dispersion)
        columns = {"LR Chisq": squares, "Df": df, "Pr(>Chisq)": p_values}
        return AnovaTable.of(heading, labels, columns)
    basis, error = _error_estimate(fit, error_estimate or "pearson")
    with np.errstate(all="ignore"):
        variance = np.float64(error) / fit.df_residual
    ratios, p_values = nested_test([*gained, 0], [*df, 0], variance, fit.df_residual)
    columns = {"Sum Sq": [*gained, error], "Df": [*df, fit.df_residual]}
    columns |= {"F value" if tests.kind == "II" else "F values": ratios, "Pr(>F)": p_values}
    heading += [f"Error estimate based on {basis} ", ""]
    return AnovaTable.of(heading, [*labels, "Residuals"], columns)


def _error_estimate(fit: GeneralisedModel, name: str) -> tuple[str, float]:
    kind = choose("error_estimate", name, ("pearson", "dispersion", "deviance"))
    if kind == "deviance":
        return "deviance", fit.deviance
    if kind == "dispersion" and fit.family.estimates_dispersion:
        return "estimated dispersion", fit.dispersion * fit.df_residual
    pearson = fit.residuals_of_type("pearson")
    return "Pearson residuals", sum(fit.source.collect(lambda rows: np.square(pearson(rows)).sum()))
