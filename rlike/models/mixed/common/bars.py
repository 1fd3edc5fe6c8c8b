"""What the bars of a formula stand for: `(x || a/b)` is four random terms."""

from typing import NamedTuple

from rlike.errors import FormulaError
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import ONE, PRECEDENCE, ZERO, Chain, Group, Node, binding, join
from rlike.language.formulas.terms import (
    Formula,
    Special,
    SpecialKind,
    Term,
    Terms,
    declare,
    expand,
)

BAR = declare(
    SpecialKind(
        "|",
        "({0}) is a random effect, which lmer() fits, or glmer() for counts and yes-or-no "
        "outcomes. For a logical 'or', write I({0}).",
        advice_for_parts="A bar splits {0} into parts, which this model does not take. For "
        "fixest's fixed effects, add factor(g) as a term, or use the package pyfixest. For "
        "instruments, use ivreg(). A random effect goes in brackets, as in y ~ x + (1 | g), and "
        "needs lmer() or glmer(). For a logical 'or', write I({0}).",
    )
)


class Bar(NamedTuple):
    """Effects that are correlated with each other, and vary between the groups of one factor."""

    effects: Node
    grouping: tuple[Node, ...]  # The variables whose combinations are the groups.

    @property
    def terms(self) -> Terms:
        return expand(Formula(None, self.effects))

    @property
    def variables(self) -> Term:
        return tuple(map(deparse, self.grouping))

    @property
    def node(self) -> Node:
        return Group(Chain((self.effects, join(":", list(self.grouping))), ("|",)))


def bars_of(terms: Terms) -> list[Bar]:
    for label in terms.predictors:
        if binding(terms.variables[label]) == PRECEDENCE["|"]:
            raise FormulaError(
                f"({label}) is not a random term such as (x | g). Put any condition in I()."
            )
    return [
        Bar(effects, grouping)
        for label, special in terms.specials.items()
        for effects in _effects(label, special)
        for grouping in _groupings(special)
    ]


def term_nodes(terms: Terms) -> list[Node]:
    return [join(":", [terms.variables[label] for label in term]) for term in terms.terms]


def _effects(label: str, special: Special) -> list[Node]:
    if any(part.offsets for part in special.parts):
        raise FormulaError(f"({label}) has an offset, which belongs among the fixed terms.")
    effects, groups = special.parts
    if not (effects.terms or effects.intercept) or not groups.terms:
        raise FormulaError(f"({label}) needs an effect before the bar and a factor after it.")
    if isinstance(special.node, Chain) and special.node.operators == ("|",):
        return [effects.formula.right]
    slopes: list[Node] = [Chain((ZERO, node), ("+",)) for node in term_nodes(effects)]
    return [ONE, *slopes] if effects.intercept else slopes


def _groupings(special: Special) -> list[tuple[Node, ...]]:
    """As in lme4, `a/b` is `b:a` and `a`."""
    groups = special.parts[1]
    found = [tuple(groups.variables[label] for label in term) for term in groups.terms]
    written = groups.formula.right
    while isinstance(written, Group):
        written = written.inner
    if isinstance(written, Chain) and "/" in written.operators:
        return [grouping[::-1] for grouping in reversed(found)]
    return found
