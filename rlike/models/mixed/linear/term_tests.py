"""F tests of the fixed terms: the hypotheses of types I, II and III, as SAS defines them.

Each is a matrix with a column for each kept coefficient. Satterthwaite's degrees of freedom
depend on its rows, not only on their span, so they are scaled as lmerTest scales them.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np

from rlike.after.hypotheses.nested import anova
from rlike.after.hypotheses.term_tests import Anova, TermTests
from rlike.after.hypotheses.wald_terms import wald_effects
from rlike.after.selection.single_terms import Scope, drop1
from rlike.dispatch import method
from rlike.engine.design.design import Design
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.least_squares.solve import TOLERANCE, solve
from rlike.engine.least_squares.triangle import triangle
from rlike.errors import choose
from rlike.fits.fit import Fit
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.terms import Term
from rlike.models.mixed.common.comparisons import (
    dropped,
    likelihood_ratios,
    refitted_deletions,
    refuse_unused,
    sequential_table,
    wald_chi_squared,
    wald_table,
)
from rlike.models.mixed.linear.model import LinearMixedModel
from rlike.results.tables import AnovaTable
from rlike.stats.distributions.tails import f_upper

_TYPES = {"1": "I", "2": "II", "3": "III"}


def chosen_type(given: str | int, choices: Iterable[str] = ("I", "II", "III")) -> str:
    return choose("type", _TYPES.get(str(given), given), tuple(choices))


class TermHypotheses:
    def __init__(self, fit: LinearMixedModel) -> None:
        self.fit = fit
        self.columns = _columns_of_terms(fit.design, fit.solution.kept)
        self.saturated = Design(
            fit.terms, fit.design.prototypes, fit.recipe.request, saturated=True
        )

    @cached_property
    def _rows(self) -> np.ndarray:
        """The unweighted triangle of X with a dummy for every level."""
        return self.fit.source.triangle_on(self.saturated, _unweighted).rows[:, :-1]

    @cached_property
    def _kept(self) -> np.ndarray:
        return self.fit.design.recoding(self.saturated, self._rows)[:, self.fit.solution.kept]

    def of_type(self, kind: str) -> dict[Term, np.ndarray]:
        terms = self.fit.terms.terms
        if kind == "III":
            return self._averaged()
        if kind == "I" or len(terms) == 1:
            return {term: self._after(terms[:place], term) for place, term in enumerate(terms)}
        return {term: self._marginal(term) for term in terms}

    def coefficients(self, term: Term) -> np.ndarray:
        return np.asarray(np.eye(self.fit.rank)[self.columns[term]])

    def deletion(self, term: Term) -> np.ndarray:
        """The contrasts within a term that the aliased columns of other terms cannot absorb."""
        solution, own = self.fit.solution, self.columns[term]
        span = next(block.span for block in self.fit.design.blocks if block.term == term)
        others = (solution.aliased < span.start) | (span.stop <= solution.aliased)
        norms, sizes = solution.norms[solution.kept[own]], solution.norms[solution.aliased[others]]
        shares = solution.dependencies[own][:, others] * norms[:, None] / np.where(sizes, sizes, 1)
        if not (rank := np.linalg.matrix_rank(shares, TOLERANCE) if shares.size else 0):
            return self.coefficients(term)
        return np.asarray(np.linalg.svd(shares)[0][:, rank:].T * norms @ self.coefficients(term))

    def _containing(self, term: Term) -> list[Term]:
        """The terms that add only factors to this one."""
        factors, inner = self.fit.design.factors.keys(), set(term)
        return [one for one in self.fit.terms.terms if inner < set(one) <= inner | factors]

    def _marginal(self, term: Term) -> np.ndarray:
        if not (containing := self._containing(term)):
            return self.coefficients(term)
        others = [one for one in self.fit.terms.terms if one != term and one not in containing]
        return self._after(others, term)

    def _after(self, earlier: Iterable[Term], term: Term) -> np.ndarray:
        """What a term adds to the intercept and some others: its rows of their triangle."""
        before = [column for one in ((), *earlier) for column in self.columns.get(one, [])]
        order = [*before, *self.columns[term]]
        upper = triangle(np.hstack([self._kept[:, order], self._kept]))
        own = slice(len(before), len(order))
        return np.asarray(upper[own, len(order) :] / upper.diagonal()[own, None])

    def _averaged(self) -> dict[Term, np.ndarray]:
        """Differences from the first levels, made orthogonal to the terms that contain them."""
        fit = self.fit
        treatment = dict.fromkeys(fit.design.factors, "contr.treatment")
        request = replace(fit.recipe.request, contrasts=treatment)
        design = Design(fit.terms, fit.design.prototypes, request)
        rows = np.hstack([design.recoding(self.saturated, self._rows), self._rows, self._kept])
        solution = solve(triangle(rows), design.width)
        # Each coefficient of the treatment-coded design, written in terms of the dummies'
        # coefficients and then of the fit's.
        meanings = solution.divide(solution.effects)
        cells = slice(not design.intercept, -fit.rank)
        columns, found = _columns_of_terms(design, solution.kept), {}
        for term in fit.terms.terms:
            own, relatives = meanings[columns[term]], self._containing(term)
            if relatives:
                larger = meanings[[column for one in relatives for column in columns[one]]]
                own = own - np.linalg.lstsq(larger[:, cells].T, own[:, cells].T)[0].T @ larger
            found[term] = own[:, -fit.rank :]
        return found


def _columns_of_terms(design: Design, kept: np.ndarray) -> dict[Term, list[int]]:
    """Where each term's columns are among the kept ones."""
    return {one.term: np.flatnonzero(np.isin(kept, one.columns)).tolist() for one in design.blocks}


def _unweighted(matrix: DesignMatrix) -> tuple[np.ndarray, np.ndarray | None]:
    weights = matrix.frame.weights
    return matrix.targets, None if weights is None else np.sign(weights)


def f_tests(
    fit: LinearMixedModel, heading: list[str], hypotheses: dict[Term, np.ndarray]
) -> AnovaTable:
    statistics, df, denominators = _joint_tests(fit, hypotheses.values())
    means = statistics * fit.dispersion
    columns = {"Sum Sq": means * df, "Mean Sq": means, "NumDF": df, "DenDF": denominators}
    columns |= {"F value": statistics, "Pr(>F)": f_upper(statistics, df, denominators)}
    return AnovaTable.of(heading, map(":".join, hypotheses), columns)


def _joint_tests(fit: LinearMixedModel, hypotheses: Iterable[np.ndarray]) -> np.ndarray:
    return np.reshape([fit.joint_test(one) for one in hypotheses], (-1, 3)).T


@method(anova, LinearMixedModel)
def _anova(
    fit: LinearMixedModel,
    *others: Fit,
    type: str | int | None = None,
    ddf: str | None = None,
    refit: bool | None = None,
    test: str | None = None,
) -> AnovaTable:
    if others:
        refuse_unused("several models", type=type, ddf=ddf)
        return likelihood_ratios([fit, *others], refit is not False, test, Caller(anova))
    refuse_unused("one model", refit=refit, test=test)
    if not (tested := fit.with_ddf(ddf or "Satterthwaite")):
        chosen_type(type or "I", ["I"])
        return sequential_table(fit.term_sums(), fit.dispersion)
    kind = chosen_type(type or "III")
    with fit.objective.threads():
        hypotheses = TermHypotheses(fit).of_type(kind) if fit.terms.terms else {}
        aliased_last = sorted(hypotheses.items(), key=lambda pair: not len(pair[1]))
        heading = f"Type {kind} Analysis of Variance Table with {tested.method_name}"
        return f_tests(tested, [heading], dict(aliased_last))


@method(drop1, LinearMixedModel)
def _drop1(
    fit: LinearMixedModel,
    scope: Scope | None = None,
    ddf: str = "Satterthwaite",
    test: str = "none",
) -> AnovaTable:
    if not (tested := fit.with_ddf(ddf)):
        return refitted_deletions(fit, scope, test)
    choose("test", test, ("none", "F", "Chisq"))  # As in lmerTest, all three give an F test.
    hypotheses, title = TermHypotheses(fit), f"Single term deletions using {tested.method_name}:"
    heading = [title, "", "Model:", deparse(fit.terms.formula.node)]
    return f_tests(tested, heading, {one: hypotheses.deletion(one) for one in dropped(fit, scope)})


@method(Anova, LinearMixedModel)
def _wald_tests(
    fit: LinearMixedModel,
    type: str | int = "II",
    singular_ok: bool = True,
    test_statistic: str = "Chisq",
) -> AnovaTable:
    if choose("test_statistic", test_statistic, ("Chisq", "F")) == "Chisq":
        return wald_chi_squared(fit, type, singular_ok)
    asked, tested = TermTests.of(fit, type, singular_ok), fit.with_ddf("Kenward-Roger")
    assert tested is not None
    # With the identity in place of the estimates, the effects are the hypotheses themselves.
    rows = wald_effects(tested, asked.kind, np.eye(fit.design.width), tested.covariance.of)
    statistics, df, residual = _joint_tests(
        tested, (one[:, fit.solution.kept] for one in rows.values())
    )
    columns = {"F": statistics, "Df": df, "Df.res": residual}
    columns["Pr(>F)"] = f_upper(statistics, df, residual)
    return wald_table(asked, "Wald F tests with Kenward-Roger df", list(rows), columns)
