"""A tree to R text, spaced and wrapped as R writes it."""

import math
import re
from functools import lru_cache

from rlike.language.formulas.syntax import (
    Call,
    Chain,
    Constant,
    Field,
    Group,
    Index,
    Name,
    Node,
    Prefix,
)

NAME_PATTERN = r"(?:[^\W\d_]|\.(?![0-9]))[\w.]*"
CONSTANTS = {"TRUE": True, "FALSE": False, "NULL": None, "Inf": math.inf}
CONSTANTS |= dict.fromkeys(("NA", "NaN", "NA_real_", "NA_integer_", "NA_character_"), math.nan)

_PLAIN_NAME = re.compile(rf"(?:\w+::)?{NAME_PATTERN}")
_KEYWORDS = ("if", "else", "repeat", "while", "function", "for", "next", "break", "in")
_RESERVED = {*CONSTANTS, *_KEYWORDS}
_TIGHT_OPERATORS = ("/", "^", ":", "%%", "%/%")
_ESCAPES = str.maketrans({"\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r"})


def quote(text: str, mark: str = '"') -> str:
    return mark + text.translate(_ESCAPES).replace(mark, "\\" + mark) + mark


def spell_name(name: str) -> str:
    plain = _PLAIN_NAME.fullmatch(name) and name not in _RESERVED and not name[0].isdigit()
    return name if plain else quote(name, "`")


def deparse(node: Node) -> str:
    """An expression on one line."""
    return deparse_lines(node, math.inf)[0]


@lru_cache(maxsize=64)
def deparse_lines(node: Node, cutoff: float = 60) -> tuple[str, ...]:
    """An expression that breaks at the first chance after a line has passed `cutoff` bytes."""
    writer = _Writer(cutoff)
    writer.node(node)
    return tuple("".join(line) for line in writer.lines)


class _Writer:
    def __init__(self, cutoff: float) -> None:
        self.cutoff = cutoff
        self.lines: list[list[str]] = [[]]
        self.length = 0
        self.indent = 0

    def write(self, text: str) -> None:
        self.lines[-1].append(text)
        self.length += len(text.encode(errors="replace"))

    def wrap(self, indent: int) -> None:
        if self.length > self.cutoff:
            self.indent, self.length = indent, 0
            self.lines.append([])
            self.write(" " * (2 * indent + 2 * min(indent, 4)))

    def node(self, node: Node) -> None:
        match node:
            case Name(name):
                self.write(spell_name(name))
            case Constant(spelling):
                self.write(spelling)
            case Group(inner):
                self.write("(")
                self.node(inner)
                self.write(")")
            case Prefix(operator, operand):
                self.write(operator)
                self.node(operand)
            case Chain():
                self.chain(node)
            case Call(function, arguments, keywords):
                self.write(spell_name(function) + "(")
                self.arguments(arguments, keywords)
                self.write(")")
            case Field(target, name):
                self.node(target)
                self.write("$" + spell_name(name))
            case Index(target, arguments, bracket):
                self.node(target)
                self.write(bracket)
                self.arguments(arguments, (None,) * len(arguments))
                self.write("]" * len(bracket))

    def chain(self, chain: Chain) -> None:
        outer = self.indent
        self.node(chain.operands[0])
        for operator, operand in zip(chain.operators, chain.operands[1:], strict=True):
            tight = operator in _TIGHT_OPERATORS
            self.write(operator if tight else f" {operator} ")
            if not tight:
                self.wrap(outer + 1)
            self.node(operand)
            self.indent = outer

    def arguments(self, values: tuple[Node, ...], keywords: tuple[str | None, ...]) -> None:
        outer = self.indent
        for place, (keyword, value) in enumerate(zip(keywords, values, strict=True)):
            if place:
                self.write(", ")
                self.wrap(outer + 1)
            if keyword:
                self.write(f"{spell_name(keyword)} = ")
            self.node(value)
        self.indent = outer
