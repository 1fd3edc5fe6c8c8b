"""Which variables, rows and codings a call asks for, whatever the model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from rlike.errors import choose
from rlike.language.evaluation.namespace import Captured
from rlike.language.formulas.grammar import Grammar
from rlike.language.formulas.parse import parse
from rlike.language.formulas.syntax import Name, Node, Prefix
from rlike.language.formulas.terms import Formula, Terms
from rlike.language.values.ownership import protected
from rlike.settings import settings

_NA_ACTIONS = ("na.omit", "na.exclude", "na.fail")


@dataclass(frozen=True)
class Request:
    """What a model asks of the data: a formula, and which rows and codings to use."""

    formula: Formula
    # The expressions that were given for subset, weights, offset and the grammar's columns.
    extras: Mapping[str, Node] = field(default_factory=dict)
    na_action: str = "na.omit"
    contrasts: Mapping[str, Any] = field(default_factory=dict)
    default_contrasts: tuple[str, ...] = field(default_factory=lambda: settings.contrasts)
    grammar: Grammar = field(default_factory=Grammar)

    def terms(self, columns: tuple[str, ...]) -> Terms:
        return self.grammar.terms(self.formula, columns)


def as_na_action(given: Any) -> str:
    """R's name for a function such as `na_exclude`, or for its name."""
    name = "na.omit" if given is None else getattr(given, "__name__", given)
    return choose("na_action", str(name).replace("_", "."), _NA_ACTIONS)


def passed_as_array(argument: str) -> Name:
    """The name under which an array that was passed as an argument is kept."""
    return Name(f"({argument})")


def as_expression(argument: str, given: Any, captured: Captured) -> Node:
    """An argument that is either R text, to evaluate in the data, or the values themselves."""
    if isinstance(given, str | Formula):
        node = parse(given) if isinstance(given, str) else given.node
        return node.operand if isinstance(node, Prefix) and node.operator == "~" else node
    captured.objects[passed_as_array(argument)] = protected(given)
    return passed_as_array(argument)
