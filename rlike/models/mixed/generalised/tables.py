"""`summary`, `anova`, `drop1` and `Anova` of a generalised linear mixed model."""

import math

import numpy as np

from rlike.after.coefficients.wald import wald_tests
from rlike.after.hypotheses.nested import anova
from rlike.after.hypotheses.term_tests import Anova
from rlike.after.selection.single_terms import Scope, drop1
from rlike.dispatch import method
from rlike.engine.least_squares.solve import sums_by_run
from rlike.errors import choose
from rlike.fits.fit import Fit
from rlike.generics import summary
from rlike.language.evaluation.caller import Caller
from rlike.models.mixed.common import comparisons
from rlike.models.mixed.common.summary import MixedSummary
from rlike.models.mixed.generalised.model import GeneralisedMixedModel
from rlike.models.mixed.generalised.modes import Guess
from rlike.results.tables import AnovaTable


@method(summary, GeneralisedMixedModel)
def _summarise(fit: GeneralisedMixedModel, correlation: bool | None = None) -> MixedSummary:
    tests = wald_tests(fit.estimates[fit.aliasing.kept], fit.standard_errors, math.inf).T
    names = "Estimate", "Std. Error", "t value" if fit.has_sigma else "z value", "Pr(>|z|)"
    return MixedSummary(fit, dict(zip(names, tests, strict=True)), correlation)


@method(anova, GeneralisedMixedModel)
def _anova(fit: GeneralisedMixedModel, *others: Fit, test: str | None = None) -> AnovaTable:
    if others:
        return comparisons.likelihood_ratios([fit, *others], True, test, Caller(anova))
    comparisons.refuse_unused("one model", test=test)
    # As in lme4, the sums of squares are those of the last weighted least squares problem.
    guess = Guess(fit.problem(), fit.optimum.parameters)
    information = guess.weighted(guess.rows.expected).fixed_information
    # Separation can leave the information singular.
    ridge = 1e-14 * information.trace() * np.eye(fit.rank)
    effects = guess.parameters.fixed @ np.linalg.cholesky(information + ridge)
    blocks = fit.design.blocks
    starts = [block.span.start for block in blocks]
    ranks, sums = sums_by_run(starts, fit.aliasing.kept, effects**2 * fit.dispersion)
    found = zip(blocks, ranks.tolist(), sums.tolist(), strict=True)
    terms = {":".join(one.term): (rank, total) for one, rank, total in found if rank and one.term}
    return comparisons.sequential_table(terms, fit.dispersion)


@method(drop1, GeneralisedMixedModel)
def _drop1(
    fit: GeneralisedMixedModel, scope: Scope | None = None, test: str = "none", k: float = 2
) -> AnovaTable:
    return comparisons.refitted_deletions(fit, scope, test, k)


@method(Anova, GeneralisedMixedModel)
def _wald_tests(
    fit: GeneralisedMixedModel,
    type: str | int = "II",
    singular_ok: bool = True,
    test_statistic: str = "Chisq",
) -> AnovaTable:
    choose("test_statistic", test_statistic, ("Chisq",))
    return comparisons.wald_chi_squared(fit, type, singular_ok)
