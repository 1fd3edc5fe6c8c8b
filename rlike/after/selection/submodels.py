"""The terms that may leave or join a model, and the rows on which they are compared."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from rlike.errors import warn
from rlike.fits.fit import Fit
from rlike.fits.submodels import Key, Submodels
from rlike.language.formulas.syntax import Chain, Group, Node, join
from rlike.language.formulas.terms import Formula, Terms, as_formula, expand


def keyed(terms: Terms) -> dict[Key, str]:
    return dict(zip(map(frozenset, terms.terms), terms.term_labels, strict=True))


def scope_terms(fit: Fit, scope: Any) -> Terms:
    """A scope, given as a formula in which `.` is the model, as term labels, or as a fit."""
    if isinstance(scope, Fit):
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
    """As in R, a variable that is subtracted still drops the rows on which it is missing.

    One that the formula has already is left alone, since subtracting it would remove its term.
    """
    present = set(expand(formula).variables.values())
    absent = [
        Group(one) if isinstance(one, Chain) else one for one in variables if one not in present
    ]
    if not absent:
        return formula
    return Formula(formula.left, Chain((formula.right, *absent), ("-",) * len(absent)))


class Candidates:
    """A fit and all the terms that may be added to it, on the rows that are complete in all."""

    def __init__(self, fit: Submodels, upper: Terms, scope: Mapping[str, Any]) -> None:
        request = replace(fit.recipe.request, formula=plus(fit.terms, upper, keyed(upper)))
        self.source, self.term_fits = fit.candidate_fits(request, scope)
        census, fitted = self.source.census, fit.census
        if census.rows < fitted.rows:
            gaps = ", ".join(label for label in census.missing if label not in fitted.missing)
            warn(
                f"Values are missing in {gaps}, so all models use "
                f"{census.rows} of the {fitted.rows} rows."
            )
