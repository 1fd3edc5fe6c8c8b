"""Fits of some of a model's terms, from its triangle alone."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rlike.design.design import Design
from rlike.errors import warn
from rlike.formulas.syntax import Chain, Group, Node, join
from rlike.formulas.terms import Formula, Terms, as_formula, expand
from rlike.linalg.solve import Solution, solve
from rlike.linalg.triangle import triangle
from rlike.models.fit import LinearModel

Key = frozenset[str]  # A term, whatever the order of its variables.


class Score(NamedTuple):
    rank: int
    rss: float


@dataclass(frozen=True)
class Columnwise:
    """A design with its triangle, whose terms can be fitted in any selection and order."""

    design: Design
    triangle: np.ndarray
    tolerance: float

    @classmethod
    def of(cls, fit: LinearModel) -> "Columnwise":
        return cls(fit.design, fit.sample.triangle, fit.solution.tolerance)

    @cached_property
    def columns(self) -> dict[Key, range]:
        """The columns of each term. The intercept is the empty term."""
        return {
            frozenset(one.term): range(one.span.start, one.span.stop) for one in self.design.blocks
        }

    def solve(self, terms: Iterable[Key]) -> Solution:
        chosen = [column for term in terms for column in self.columns[term]]
        return solve(triangle(self.triangle[:, [*chosen, -1]]), len(chosen), self.tolerance)

    def score(self, terms: Iterable[Key]) -> Score:
        solution = self.solve(terms)
        return Score(solution.rank, float(solution.rss[0]))


def keyed(terms: Terms) -> dict[Key, str]:
    return dict(zip(map(frozenset, terms.terms), terms.term_labels, strict=True))


def scope_terms(fit: LinearModel, scope: Any) -> Terms:
    """A scope, given as a formula in which `.` is the model, as term labels, or as a fit."""
    if isinstance(scope, LinearModel):
        scope = scope.terms.formula
    if not isinstance(scope, Formula) and "~" not in scope:
        scope = "~ " + (scope if isinstance(scope, str) else " + ".join(scope) or "1")
    return expand(fit.terms.formula.updated(Formula(None, as_formula(scope).right)))


def plus(terms: Terms, source: Terms, added: Iterable[Key]) -> Formula:
    """A formula with some of another's terms added at its end."""
    wanted = set(added)
    nodes: list[Node] = [
        join(":", [source.variables[label] for label in term])
        for term in source.terms
        if frozenset(term) in wanted
    ]
    return Formula(terms.formula.left, join("+", [terms.formula.right, *nodes]))


def keeping_rows(formula: Formula, variables: list[Node]) -> Formula:
    """As in R, a variable that is subtracted still drops the rows on which it is missing."""
    operands = (
        formula.right,
        *(Group(one) if isinstance(one, Chain) else one for one in variables),
    )
    return Formula(formula.left, Chain(operands, ("-",) * len(variables)))


class Universe:
    """A fit and all the terms that may be added to it, on the rows that are complete in all."""

    def __init__(self, fit: LinearModel, upper: Terms, scope: Mapping[str, Any]) -> None:
        self.request = replace(
            fit.sample.recipe.request, formula=plus(fit.terms, upper, keyed(upper))
        )
        self.sample = fit.sample.same_data(self.request, scope, saturated=True)
        census, fitted = self.sample.census, fit.sample.census
        if census.rows < fitted.rows:
            gaps = ", ".join(label for label in census.missing if label not in fitted.missing)
            warn(
                f"Values are missing in {gaps}, so all models use "
                f"{census.rows} of the {fitted.rows} rows."
            )

    def columnwise(self, terms: Terms) -> Columnwise:
        saturated = self.sample.recipe.design
        design = Design(terms, saturated.prototypes, self.request)
        return Columnwise(
            design, design.recoding(saturated, self.sample.triangle), self.request.tol
        )
