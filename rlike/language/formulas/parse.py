"""R text to a tree."""

import math
import re
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, NoReturn

from rlike.errors import FormulaError
from rlike.language.formulas.deparse import CONSTANTS, NAME_PATTERN, quote
from rlike.language.formulas.syntax import (
    EMPTY,
    PRECEDENCE,
    PREFIX_PRECEDENCE,
    Call,
    Chain,
    Constant,
    Field,
    Group,
    Index,
    Name,
    Node,
    Prefix,
    precedence,
)
from rlike.language.values.exact import WHOLE_IN_DOUBLE
from rlike.printing.numbers import number_label
from rlike.settings import settings

MAX_DEPTH = 50  # Each level of nesting takes several calls, and Python allows 1,000.

_TOKEN = re.compile(
    rf"""(?P<space>\s+|\#[^\n]*)
    |(?P<number>(?:0[xX][0-9a-fA-F]{{1,13}}|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)L?)
    |(?P<name>(?:\w+::)?(?:{NAME_PATTERN}|_[\w.]*))
    |(?P<backticks>`(?:[^`\\]|\\.)+`)
    |(?P<string>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
    |(?P<sign>%[^%\n]*%|\*\*|<<?-|->|\|>|[<>=!]=|&&|\|\||\[\[|[-+*/^:~<>!&|$=,()\[\]])
    |(?P<unknown>.)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r"}
_PIPES = ("|>", "%>%", "%<>%", "%$%")
_ADVICE = {
    "=": "To compare, write ==.",
    "<-": "Assign in Python, outside the quotes. To compare with a negative number, write < -.",
    **dict.fromkeys(("<<-", "->"), "Assign in Python, outside the quotes."),
    **dict.fromkeys(_PIPES, "rlike has no pipes: write f(x) for x |> f()."),
    "if": "rlike has no `if`: write ifelse(test, yes, no).",
    **dict.fromkeys(("function", "\\"), "Define the function in Python, and name it."),
    "{": "Write arithmetic inside I(), as in I(x + 1).",
    "and": "R writes & for 'and'.",
    "or": "R writes | for 'or'.",
    "in": "R writes %in% for 'in'.",
    "%": "R writes %% for the remainder; put a name with % in `backticks`.",
    **dict.fromkeys("\"'`", "This quote is never closed."),
    **dict.fromkeys("“”‘’", "Use straight quotes."),
    "[": "R writes a list of values as c(1, 2).",
}


class _Token(NamedTuple):
    kind: str
    text: str
    start: int


def parse(source: str) -> Node:
    """Parse one R expression, or raise a FormulaError that underlines the fault."""
    return _parse(source, settings.scipen)


@lru_cache(maxsize=512)
def _parse(source: str, scipen: int) -> Node:
    """`scipen` is part of the cache's key, since it decides how numbers are spelled."""
    return _Parser(source).whole()


def _unquote(quoted: str) -> str:
    def resolve(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else _CONTROLS.get(code, code)

    return _ESCAPE.sub(resolve, quoted[1:-1])


def _number(spelling: str) -> Constant:
    digits = spelling.removesuffix("L")
    value = float(int(digits, 16)) if digits[:2] in ("0x", "0X") else float(digits)
    if digits != spelling and math.isfinite(value) and value.is_integer() and value < 2**31:
        return Constant(f"{int(value)}L", value)
    label = number_label(float(number_label(value)))
    if digits.isdigit() and WHOLE_IN_DOUBLE <= value < 2**63:
        return Constant(label if float(label) == int(digits) else digits, int(digits), digits)
    return Constant(label, value, "" if float(label) == value else repr(value))


class _Parser:
    def __init__(self, source: str) -> None:
        self.source = source
        tokens = (_Token(str(m.lastgroup), m[0], m.start()) for m in _TOKEN.finditer(source))
        self.tokens = [token for token in tokens if token.kind != "space"]
        self.tokens += [_Token("end", "", len(source.rstrip()))] * 2
        self.position = 0
        self.numbers: dict[str, Constant] = {}  # Two values must not share a spelling.

    @property
    def next(self) -> _Token:
        return self.tokens[self.position]

    def take(self) -> _Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def accept(self, sign: str) -> bool:
        found = self.next.text == sign
        self.position += found
        return found

    def fail(self, problem: str) -> NoReturn:
        token = self.next
        start = max(0, token.start - 60)
        shown = re.sub(r"\s", " ", self.source[start : token.start + 40])
        underline = " " * (token.start - start) + "^" * min(40, max(1, len(token.text)))
        advice = f" {_ADVICE[token.text]}" if token.text in _ADVICE else ""
        raise FormulaError(f"Syntax error: {problem}.{advice}\n    {shown}\n    {underline}")

    def unexpected(self, wanted: str) -> NoReturn:
        if self.next.kind == "end":
            self.fail(f"the text ends where {wanted} should follow")
        spaced = self.next.kind in ("name", "number", "unknown") and self.next.text not in _ADVICE
        advice = ". Put a name that has spaces or signs in `backticks`" if spaced else ""
        self.fail(f"expected {wanted}, not {self.next.text[:40]!r}{advice}")

    def expect(self, sign: str) -> None:
        if not self.accept(sign):
            self.unexpected(repr(sign))

    def whole(self) -> Node:
        node = self.expression(0, 0)
        if self.next.kind != "end":
            self.unexpected("an operator")
        return node

    def infix(self) -> tuple[str, int]:
        operator = "^" if self.next.text == "**" else self.next.text
        if operator in _PIPES:
            self.unexpected("an operator")
        return operator, precedence(operator) if self.next.kind == "sign" else 0

    def deeper(self, depth: int) -> int:
        if depth >= MAX_DEPTH:
            self.fail(f"the expression is nested more than {MAX_DEPTH} deep")
        return depth + 1

    def expression(self, above: int, depth: int) -> Node:
        """Parse for as long as the operators bind more tightly than `above`."""
        node = self.operand(depth)
        while (level := self.infix()[1]) > above:
            operands = [node]
            operators: list[str] = []
            while self.infix()[1] == level:
                if operators and level == PRECEDENCE["=="]:
                    self.fail("comparisons do not chain; write a < x & x < b")
                operators.append(self.infix()[0])
                self.take()
                rightwards = operators[-1] == "^"
                inner = self.deeper(depth) if rightwards else depth
                operands.append(self.expression(level - rightwards, inner))
            node = Chain(tuple(operands), tuple(operators))
        return node

    def operand(self, depth: int) -> Node:
        if self.next.text in PREFIX_PRECEDENCE:
            operator = self.take().text
            return Prefix(
                operator, self.expression(PREFIX_PRECEDENCE[operator], self.deeper(depth))
            )
        node = self.atom(depth)
        while self.next.text in ("(", "$", "[", "[["):
            depth = self.deeper(depth)
            if self.next.text == "(" and not isinstance(node, Name):
                self.fail("only a function's name can be called; write * to multiply")
            opener = self.take().text
            if isinstance(node, Name) and opener == "(":
                node = Call(node.name, *self.arguments(")", depth))
            elif opener == "$":
                node = Field(node, self.name())
            else:
                node = Index(node, self.arguments("]", depth)[0] or (EMPTY,), opener)
                if opener == "[[":
                    self.expect("]")
        return node

    def name(self) -> str:
        if self.next.kind not in ("name", "backticks", "string") or self.next.text in ('""', "''"):
            self.unexpected("a name")
        token = self.take()
        return token.text if token.kind == "name" else _unquote(token.text)

    def atom(self, depth: int) -> Node:
        kind, text, _ = self.next
        if self.accept("("):
            inner = self.expression(0, self.deeper(depth))
            self.expect(")")
            return Group(inner)
        if kind == "number":
            number = _number(self.take().text)
            is_twin = self.numbers.setdefault(number.spelling, number) != number
            return replace(number, spelling=repr(number.value)) if is_twin else number
        if kind == "string":
            value = _unquote(self.take().text)
            return Constant(quote(value), value)
        if text in CONSTANTS:
            return Constant(self.take().text, CONSTANTS[text])
        is_statement = text in ("if", "function") and self.tokens[self.position + 1].text == "("
        if kind not in ("name", "backticks") or is_statement:
            self.unexpected("a name or a number")
        return Name(self.name())

    def arguments(self, closer: str, depth: int) -> tuple[tuple[Node, ...], tuple[str | None, ...]]:
        values: list[Node] = []
        keywords: list[str | None] = []
        while not self.accept(closer):
            if values and not self.accept(","):
                self.unexpected(f"',' or {closer!r}")
            named = closer == ")" and self.tokens[self.position + 1].text == "="
            keywords.append(self.name() if named else None)
            self.position += named
            blank = closer == "]" and self.next.text in (",", "]")
            values.append(EMPTY if blank else self.expression(0, depth))
        return tuple(values), tuple(keywords)
