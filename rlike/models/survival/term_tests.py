"""What the tests of terms share between the two regressions."""

from typing import Any

from rlike.after.hypotheses.likelihood_terms import likelihood_anova
from rlike.after.selection.refits import Refitted
from rlike.errors import ArgumentError, choose
from rlike.models.survival.grammar import strata_labels
from rlike.results.tables import AnovaTable


def refuse_robust(is_robust: bool) -> None:
    if is_robust:
        raise ArgumentError(
            "Likelihood ratio tests assume independent rows, but this fit has robust errors. For "
            "Wald tests that use them, write Anova(m) or waldtest()."
        )


def term_tests(
    fit: Refitted,
    is_robust: bool,
    type: str | int,
    singular_ok: bool | None,
    test_statistic: str | None,
    vcov: Any,
) -> AnovaTable:
    """`Anova`. As in R, its tests are Wald's by default where there are strata or robust errors."""
    usual = "Wald" if is_robust or strata_labels(fit.terms) or vcov is not None else "LR"
    if choose("test_statistic", test_statistic or usual, ("LR", "Wald")) == "Wald":
        return likelihood_anova(fit, type, singular_ok, "Wald", vcov)
    refuse_robust(is_robust)
    table = likelihood_anova(fit, type, singular_ok, "LR", vcov)
    table.heading = table.heading[:1]
    return table
