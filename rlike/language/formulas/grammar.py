"""How one model reads its formula."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from rlike.errors import FormulaError
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import Chain, Node
from rlike.language.formulas.terms import Formula, SpecialKind, Terms, expand, special_kind


@dataclass(frozen=True)
class Grammar:
    """Reads the right side as terms. A model that reads it in another way has a subclass."""

    specials: frozenset[SpecialKind] = frozenset()  # The special terms and responses that it takes.
    columns: tuple[str, ...] = ()  # Further arguments that, like weights, are read in the data.
    # Whether thresholds or a baseline take the place of an intercept, even one that is removed.
    implies_intercept: bool = False

    def given(self, options: Mapping[str, Any]) -> "Grammar":
        """The grammar for one call, where it depends on the model's own arguments."""
        return self

    def terms(self, formula: Formula, columns: tuple[str, ...]) -> Terms:
        terms = expand(formula, columns if formula.has_dot else None)
        self.check_specials(terms)
        return terms

    def variables(self, formula: Formula) -> list[Node]:
        """The expressions that are evaluated."""
        return list(expand(formula).variables.values())

    def also_reading(self, variables: list[Node]) -> "Grammar":
        """The grammar for a formula that subtracts these variables to have them in its frame."""
        return self

    def updated(self, formula: Formula, change: Formula) -> Formula:
        """What `update` makes of a formula."""
        return formula.updated(change)

    def check_specials(self, terms: Terms) -> None:
        response = terms.formula.left
        for node in (response, *(one.node for one in terms.specials.values())):
            kind = node and special_kind(node)
            if node and kind and kind not in self.specials:
                is_part = node == terms.formula.right and isinstance(node, Chain)
                advice = kind.advice_for_parts if is_part else None
                raise FormulaError((advice or kind.advice).format(deparse(node)))


def parts_of_right(formula: Formula) -> list[Node]:
    """The parts into which bars outside any brackets split the right side."""

    def split(node: Node) -> list[Node]:
        if isinstance(node, Chain) and set(node.operators) == {"|"}:
            return [part for operand in node.operands for part in split(operand)]
        return [node]

    return split(formula.right)


def with_variables(terms: Terms, formula: Formula, further: Mapping[str, Node]) -> Terms:
    """`terms`, shown as `formula`, with further variables that join the frame but not X."""
    variables = terms.variables | dict(further)
    return replace(terms, formula=formula, variables=variables, further=tuple(further))
