"""`Anova` for any model that can be refitted without a term."""

from typing import Any

import numpy as np

from rlike.after.hypotheses.nested import nested_test
from rlike.after.hypotheses.term_tests import Anova, TermTests
from rlike.after.hypotheses.wald_terms import wald_term_tests
from rlike.after.selection.refits import Refitted
from rlike.dispatch import method
from rlike.errors import ArgumentError, choose
from rlike.fits.capabilities import LinearPredictor
from rlike.results.tables import AnovaTable


@method(Anova, Refitted)
def likelihood_anova(
    mod: Refitted,
    type: str | int = "II",
    singular_ok: bool | None = None,
    test_statistic: str = "LR",
    vcov_: Any = None,
) -> AnovaTable:
    tests = TermTests.of(mod, type, singular_ok)
    heading = tests.heading("Analysis of Deviance Table")
    if choose("test_statistic", test_statistic, ("LR", "Wald")) == "Wald":
        if not isinstance(fit := mod, LinearPredictor):
            raise ArgumentError(f'Anova() of {mod.description} needs test_statistic="LR".')
        return AnovaTable.of(heading, *wald_term_tests(fit, tests.kind, vcov_))
    if vcov_ is not None:
        raise ArgumentError('Anova() uses vcov_ only with test_statistic="Wald".')
    terms, (df, gained) = tests.gains(mod.fits_of, intercept=False)
    gained = np.maximum(gained, 0)
    columns = {"LR Chisq": gained, "Df": df, "Pr(>Chisq)": nested_test(gained, df)[1]}
    return AnovaTable.of(heading, terms, columns)
