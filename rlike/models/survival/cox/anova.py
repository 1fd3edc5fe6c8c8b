"""`anova` and `Anova` for Cox models."""

from typing import Any

import numpy as np

from rlike.after.hypotheses.nested import anova, check_comparable, nested_test
from rlike.after.hypotheses.term_tests import Anova
from rlike.dispatch import method
from rlike.errors import ArgumentError, choose
from rlike.language.formulas.deparse import deparse
from rlike.models.survival.cox.model import CoxModel
from rlike.models.survival.grammar import strata_labels
from rlike.models.survival.term_tests import refuse_robust, term_tests
from rlike.results.tables import AnovaTable

_TITLE = "Analysis of Deviance Table"


@method(anova, CoxModel)
def _anova(object: CoxModel, *others: CoxModel, test: str | bool | None = "Chisq") -> AnovaTable:
    fits, response = (object, *others), object.terms.response
    check_comparable(fits, "anova")
    for fit in fits:
        refuse_robust(fit.is_robust)
        if fit.method != object.method or {*strata_labels(fit.terms)} != {
            *strata_labels(object.terms)
        }:
            raise ArgumentError(
                "anova() cannot compare Cox models with other strata or another rule for ties: "
                "their likelihoods are about other risk sets."
            )
    models: list[str] = []
    if others:
        models = [f"~ {deparse(fit.terms.formula.right)}" for fit in fits]
        heading = [_TITLE, f" Cox model: response is  {response}"]
        heading += [f" Model {place}: {one}" for place, one in enumerate(models, start=1)]
        rows: Any = range(1, len(fits) + 1)
        scores = [(fit.rank, -2 * fit.log_likelihood) for fit in fits]
    else:
        heading = [_TITLE, f" Cox model: response is {response}"]
        heading += ["Terms added sequentially (first to last)", ""]
        rows, keys = (
            ["NULL", *object.terms.term_labels],
            list((nested := object.term_fits()).columns),
        )
        scores = [nested.fit(keys[:count]) for count in range(1, len(keys) + 1)]
    ranks, deviances = np.array(scores, dtype=float).T
    df, gained = np.diff(ranks, prepend=np.nan), -np.diff(deviances, prepend=np.nan)
    columns = {"loglik": -deviances / 2, "Chisq": np.abs(gained), "Df": np.abs(df)}
    if test:
        choose("test", test, ("Chisq", "LRT"))
        columns["Pr(>|Chi|)"] = nested_test(gained, df)[1]
    return AnovaTable.of(heading, rows, columns, models=models)


@method(Anova, CoxModel)
def _term_tests(
    mod: CoxModel,
    type: str | int = "II",
    singular_ok: bool | None = None,
    test_statistic: str | None = None,
    vcov_: Any = None,
) -> AnovaTable:
    table = term_tests(mod, mod.is_robust, type, singular_ok, test_statistic, vcov_)
    # As in R, a single term gets the sequential table.
    return _anova(mod) if len(table) == 1 and "LR Chisq" in table else table
