"""What a call of `lm` asks for, apart from the data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from rlike.data.columns import protected
from rlike.formulas.namespace import Captured
from rlike.formulas.parse import parse
from rlike.formulas.syntax import Name, Node, Prefix
from rlike.formulas.terms import Formula
from rlike.linalg.solve import TOLERANCE
from rlike.settings import settings


@dataclass(frozen=True)
class Request:
    formula: Formula
    # The expressions for those of subset, weights and offset that were given.
    extras: Mapping[str, Node] = field(default_factory=dict)
    na_action: str = "na.omit"
    contrasts: Mapping[str, Any] = field(default_factory=dict)
    default_contrasts: tuple[str, ...] = field(default_factory=lambda: settings.contrasts)
    tol: float = TOLERANCE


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
