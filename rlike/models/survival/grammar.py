"""How survival models read their formula: `Surv`, `strata` and `cluster`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from rlike.errors import FormulaError
from rlike.fits.responses import Response
from rlike.fits.specification import Specification
from rlike.language.evaluation.namespace import Captured
from rlike.language.formulas.grammar import Grammar, with_variables
from rlike.language.formulas.syntax import ONE, Call, Chain, Node
from rlike.language.formulas.terms import (
    Formula,
    Special,
    SpecialKind,
    Terms,
    declare,
    expand,
    special_kind,
)
from rlike.language.values.kinds import Value
from rlike.models.survival import formula_functions  # noqa: F401  # It defines Surv and strata.
from rlike.models.survival.risk.lifetimes import response_columns

SURV = declare(
    SpecialKind("Surv", "{0} is a censored time, for survfit(), coxph() or survreg().", True)
)
STRATA = declare(
    SpecialKind("strata", "{0} gives each group a baseline hazard, as coxph() does.", True)
)
CLUSTER = declare(
    SpecialKind(
        "cluster",
        "{0} asks for robust errors in coxph(), survreg() or survfit(), and is added with + alone. "
        "For other models, use vcovCL().",
        True,
    )
)
SPECIALS = frozenset([SURV, STRATA])


class CensoredTimes(Response):
    def check(self, function: str, label: str, prototype: Value) -> None:
        response_columns(prototype, label)


@dataclass(frozen=True)
class Stratified(Grammar):
    """`x:strata(g)` stratifies by g, and the strata must stay when `step` drops that term."""

    def terms(self, formula: Formula, columns: tuple[str, ...]) -> Terms:
        terms = super().terms(formula, columns)
        if crossed := [label for label in strata_labels(terms) if label not in terms.specials]:
            added = {label: Special(STRATA, terms.variables[label], ()) for label in crossed}
            return replace(terms, specials=terms.specials | added)
        return terms


@dataclass(frozen=True)
class ByGroup(Grammar):
    """The right side's variables define groups, whatever their type or number, and no columns."""

    def terms(self, formula: Formula, columns: tuple[str, ...]) -> Terms:
        terms = super().terms(formula, columns)
        if crossed := [":".join(term) for term in terms.terms if len(term) > 1]:
            raise FormulaError(
                f"{crossed[0]} is an interaction. Join the variables with +, which gives a group "
                "for each combination."
            )
        if terms.offsets:
            raise FormulaError(f"{terms.offsets[0]} does not apply to groups. Use coxph().")
        groups = {label: terms.variables[label] for (label,) in terms.with_specials}
        return with_variables(expand(Formula(formula.left, ONE)), terms.formula, groups)


def strata_labels(terms: Terms) -> list[str]:
    """The labels of all `strata()` terms, even in an interaction such as `x:strata(g)`."""
    return [label for label in terms.in_use if special_kind(terms.variables[label]) is STRATA]


def with_cluster_argument(
    specification: Specification, data: Any, scope: Mapping[str, Any], captured: Captured
) -> Specification:
    """As in R, `+ cluster(id)` becomes `cluster = id`."""
    formula = specification.request.formula
    right, found = _without_clusters(formula.right)
    if not found:
        return specification
    if len(found) > 1 or len(found[0].arguments) != 1 or "cluster" in specification.request.extras:
        raise FormulaError("Give one cluster variable, either as cluster= or as + cluster(id).")
    moved = specification.with_formula(Formula(formula.left, right or ONE))
    cluster = {"cluster": found[0].arguments[0]}
    request = replace(moved.request, extras={**moved.request.extras, **cluster})
    return replace(moved, request=request, written={**moved.written, **cluster})


def _without_clusters(node: Node) -> tuple[Node | None, list[Call]]:
    if isinstance(node, Call) and special_kind(node) is CLUSTER:
        return None, [node]
    if not isinstance(node, Chain) or not set(node.operators) <= {"+", "-"}:
        return node, []
    kept, found = [], []
    for sign, operand in zip(("+", *node.operators), node.operands, strict=True):
        rest, clusters = _without_clusters(operand) if sign == "+" else (operand, [])
        kept += [(sign, rest)] if rest else []
        found += clusters
    if not kept or kept[0][0] == "-":
        kept.insert(0, ("+", ONE))
    signs, operands = zip(*kept, strict=True)
    return (Chain(operands, signs[1:]) if len(kept) > 1 else operands[0]), found
