"""The tree of an R expression."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

# How tightly each infix operator binds. Every `%name%` operator binds like `%%`.
PRECEDENCE = {"~": 1, "|": 2, "||": 2, "&": 3, "&&": 3}
PRECEDENCE |= dict.fromkeys(("==", "!=", "<", ">", "<=", ">="), 5)
PRECEDENCE |= {"+": 6, "-": 6, "*": 7, "/": 7, "%%": 8, ":": 9, "^": 11}
PREFIX_PRECEDENCE = {"~": 1, "!": 4, "+": 10, "-": 10}


def precedence(operator: str) -> int:
    return PRECEDENCE.get("%%" if operator.startswith("%") else operator, 0)


@dataclass(frozen=True)
class Name:
    """A variable, or the dot."""

    name: str


@dataclass(frozen=True)
class Constant:
    """A number, a text or a word such as TRUE."""

    spelling: str
    value: Any = field(default=None, compare=False)
    exact: str = ""  # All the digits of a number whose spelling has rounded it.


@dataclass(frozen=True)
class Group:
    """An expression in parentheses."""

    inner: "Node"


@dataclass(frozen=True)
class Prefix:
    """`-x`, `+x`, `!x` or `~x`."""

    operator: str
    operand: "Node"


@dataclass(frozen=True)
class Chain:
    """Operands joined by operators of one precedence. Flat, so that long sums are not deep."""

    operands: tuple["Node", ...]
    operators: tuple[str, ...]


@dataclass(frozen=True)
class Call:
    """`function(...)`, with None as the keyword of a positional argument."""

    function: str
    arguments: tuple["Node", ...]
    keywords: tuple[str | None, ...]


@dataclass(frozen=True)
class Field:
    """`target$name`."""

    target: "Node"
    name: str


@dataclass(frozen=True)
class Index:
    """`target[...]` or `target[[...]]`."""

    target: "Node"
    arguments: tuple["Node", ...]
    bracket: str


Node: TypeAlias = Name | Constant | Group | Prefix | Chain | Call | Field | Index
DOT, ZERO, ONE = Name("."), Constant("0", 0.0), Constant("1", 1.0)
EMPTY = Constant("")  # The blank in `d[, 1]`.


def call(function: str, *arguments: Node) -> Call:
    return Call(function, arguments, (None,) * len(arguments))


def binding(node: Node) -> int:
    """How tightly a node holds together, on the scale of the operators."""
    if isinstance(node, Chain):
        return precedence(node.operators[0])
    return PREFIX_PRECEDENCE[node.operator] if isinstance(node, Prefix) else 99


def join(operator: str, operands: list[Node]) -> Node:
    """Join operands, with parentheses around those that would come apart."""
    if len(operands) == 1:
        return operands[0]
    level = precedence(operator)
    safe = tuple(Group(node) if binding(node) <= level else node for node in operands)
    return Chain(safe, (operator,) * (len(operands) - 1))


def map_children(node: Node, change: Callable[[Node], Node]) -> Node:
    match node:
        case Group(inner):
            return Group(change(inner))
        case Prefix(operator, operand):
            return Prefix(operator, change(operand))
        case Chain(operands, operators):
            return Chain(tuple(map(change, operands)), operators)
        case Call():
            return replace(node, arguments=tuple(map(change, node.arguments)))
        case Field(target, name):
            return Field(change(target), name)
        case Index(target, arguments, bracket):
            return Index(change(target), tuple(map(change, arguments)), bracket)
    return node


def children_of(node: Node) -> tuple[Node, ...]:
    match node:
        case Group(child) | Prefix(_, child) | Field(child):
            return (child,)
        case Index(target, arguments):
            return (target, *arguments)
        case Chain(operands) | Call(_, operands):
            return operands
    return ()


def parts_of(node: Node) -> list[Node]:
    """An expression, and every expression within it."""
    found = [node]
    for part in found:
        found += children_of(part)
    return found


def names_in(node: Node) -> Iterator[str]:
    """Every variable name in an expression, the names after `$` included."""
    return (part.name for part in parts_of(node) if isinstance(part, Name | Field))
