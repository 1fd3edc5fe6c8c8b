"""F tests of the fixed terms: the hypotheses of types I, II and III, as SAS defines them.

Each is a matrix with a column for each kept coefficient. Satterthwaite's degrees of freedom
depend on its rows, not only on their span, so they are scaled as lmerTest scales them.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np

from rlike.after.hypotheses.term_tests import Anova, TermTests
from rlike.after.hypotheses.wald_terms import wald_term_tests
from rlike.dispatch import method
from rlike.engine.design.design import Design
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.least_squares.solve import TOLERANCE, solve
from rlike.engine.least_squares.triangle import triangle
from rlike.errors import choose
from rlike.language.formulas.terms import Term
from rlike.models.mixed.linear.model import MixedModel
from rlike.models.mixed.linear.satterthwaite import principal_contrasts
from rlike.results.tables import AnovaTable
from rlike.stats.distributions.tails import f_upper

_TYPES = {"1": "I", "2": "II", "3": "III"}


def chosen_type(given: str | int, choices: Iterable[str] = ("I", "II", "III")) -> str:
    return choose("type", _TYPES.get(str(given), given), tuple(choices))


class TermHypotheses:
    def __init__(self, fit: MixedModel) -> None:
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
        """The term's coefficients, but for what other terms' aliased columns would take over."""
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
        # Each coefficient of that design, in the dummies' coefficients and then in the fit's.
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


def f_tests(fit: MixedModel, heading: list[str], hypotheses: dict[Term, np.ndarray]) -> AnovaTable:
    sums, df, denominators = tests = np.full((3, len(hypotheses)), np.nan)
    for test, contrasts in zip(tests.T, hypotheses.values(), strict=True):
        principal = principal_contrasts((contrasts @ fit.solution.inverse).T)
        if len(effects := fit.solution.effects[:, 0] @ principal):
            test[:] = effects @ effects, len(effects), fit.satterthwaite.joint(principal)
    statistics = sums / df / fit.dispersion
    columns = {"Sum Sq": sums, "Mean Sq": sums / df, "NumDF": df, "DenDF": denominators}
    columns |= {"F value": statistics, "Pr(>F)": f_upper(statistics, df, denominators)}
    return AnovaTable.of(heading, map(":".join, hypotheses), columns)


def satterthwaite_table(fit: MixedModel, kind: str) -> AnovaTable:
    hypotheses = TermHypotheses(fit).of_type(kind) if fit.terms.terms else {}
    aliased_last = sorted(hypotheses.items(), key=lambda pair: not len(pair[1]))
    heading = f"Type {kind} Analysis of Variance Table with Satterthwaite's method"
    return f_tests(fit, [heading], dict(aliased_last))


def sequential_table(fit: MixedModel) -> AnovaTable:
    """lme4's own table, which has no p-values."""
    terms = fit.term_sums()
    df, sums = np.reshape(list(terms.values()), (-1, 2)).T
    means = sums / df
    columns = {"npar": df, "Sum Sq": sums, "Mean Sq": means, "F value": means / fit.dispersion}
    return AnovaTable.of(["Analysis of Variance Table"], terms, columns)


@method(Anova, MixedModel)
def _wald_tests(
    fit: MixedModel, type: str | int = "II", singular_ok: bool = True, test_statistic: str = "Chisq"
) -> AnovaTable:
    choose("test_statistic", test_statistic, ("Chisq",))
    asked = TermTests.of(fit, type, singular_ok)
    labels, tests = wald_term_tests(fit, asked.kind)
    columns = {name: tests[name] for name in ("Chisq", "Df", "Pr(>Chisq)")}
    title, *rest = asked.heading("Analysis of Deviance Table")
    return AnovaTable.of([title.replace(" tests", " Wald chisquare tests"), *rest], labels, columns)
