"""A formula, and its expansion into terms."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeAlias

from rlike.errors import ArgumentError, FormulaError
from rlike.language.formulas.algebra import TermSet, check_crossing, check_size, combine, power
from rlike.language.formulas.deparse import deparse, deparse_lines
from rlike.language.formulas.parse import parse
from rlike.language.formulas.syntax import (
    DOT,
    ONE,
    PRECEDENCE,
    Call,
    Chain,
    Constant,
    Group,
    Name,
    Node,
    Prefix,
    binding,
    join,
    map_children,
    names_in,
)
from rlike.settings import settings

Term: TypeAlias = tuple[str, ...]  # The labels of its variables, in the formula's order.
_TERM_OPERATORS = {"+", "-", "*", "/", ":", "^", "%in%"}


@dataclass(frozen=True, repr=False)
class Formula:
    """A parsed model formula. It prints as R prints it."""

    left: Node | None
    right: Node

    @property
    def node(self) -> Node:
        if self.left is None:
            return Prefix("~", self.right)
        return Chain((self.left, self.right), ("~",))

    @cached_property
    def has_dot(self) -> bool:
        return "." in names_in(self.right)

    def __repr__(self) -> str:
        return "\n".join(deparse_lines(self.node))

    def updated(self, change: "Formula") -> "Formula":
        """Apply a formula in which `.` stands for the same side of this one."""
        left = self.left
        if change.left is not None:
            left = _fill_dot(change.left, self.left or DOT, everywhere=True)
        terms = expand(Formula(left, _fill_dot(change.right, self.right)))
        return terms.written(terms.with_specials)


def as_formula(object: "str | Formula") -> Formula:
    """Parse the text of a formula.

    >>> as_formula("mpg~wt+I(wt^2)")
    mpg ~ wt + I(wt^2)
    """
    if isinstance(object, Formula):
        return object
    if not isinstance(object, str):
        raise ArgumentError(
            f'A formula is text, such as "y ~ x"; this is a {type(object).__name__}.'
        )
    return _parse_formula(object, settings.scipen)


@lru_cache(maxsize=256)
def _parse_formula(text: str, scipen: int) -> Formula:
    match parse(text):
        case Prefix("~", right):
            return Formula(None, right)
        case Chain((left, right), ("~",)):
            return Formula(left, right)
    raise FormulaError(f'{text[:200]!r} is not a formula. It needs one ~, as in "y ~ x".')


class SpecialKind(NamedTuple):
    """A term or a response that only some models take. The model that needs it declares it."""

    name: str  # The name of a function, or "|".
    advice: str  # The error from any other model. {0} is the term.
    # Whether the call is itself a variable. Otherwise each of its arguments is a sum of terms.
    is_variable: bool = False
    advice_for_parts: str | None = None  # The error if a bar splits the whole right side.


_SPECIAL_KINDS: dict[str, SpecialKind] = {}


def declare(kind: SpecialKind) -> SpecialKind:
    _SPECIAL_KINDS[kind.name] = kind
    return kind


def special_kind(node: Node) -> SpecialKind | None:
    match node:
        case Call(function):
            return _SPECIAL_KINDS.get(function.rpartition("::")[2])
        case Chain(sides, ("|" | "||", *_)) if not any(map(_is_condition, sides)):
            return _SPECIAL_KINDS.get("|")
    return None


class Special(NamedTuple):
    """A term that is not part of X. The parts of `(x | g)` are its two sides."""

    kind: SpecialKind
    node: Node
    parts: tuple["Terms", ...]  # Empty if the call is itself a variable.


@dataclass(frozen=True, eq=False)
class Terms:
    """What a formula asks for. `variables` has all that it mentions, used or removed."""

    formula: Formula  # With `.` written out.
    variables: dict[str, Node]
    response: str | None
    terms: tuple[Term, ...]
    intercept: bool
    offsets: tuple[str, ...]
    ignores_response: bool  # Whether the response is on the right too.
    specials: dict[str, Special]
    with_specials: tuple[Term, ...]  # The terms and the specials, in the formula's order.
    further: tuple[str, ...] = ()  # Variables that are in use, but in no term.

    @cached_property
    def term_labels(self) -> list[str]:
        return [":".join(term) for term in self.terms]

    @cached_property
    def predictors(self) -> tuple[str, ...]:
        """The variables that make columns of X."""
        return tuple(dict.fromkeys(label for term in self.terms for label in term))

    @cached_property
    def in_use(self) -> tuple[str, ...]:
        """The response, if there is one, the predictors, and the variables of the specials."""
        inner = (one for s in self.specials.values() for part in s.parts for one in part.in_use)
        own = (label for label, special in self.specials.items() if special.kind.is_variable)
        labels = self.response, *self.predictors, *inner, *own, *self.further
        return tuple(dict.fromkeys(filter(None, labels)))

    def written(self, terms: Iterable[Term]) -> Formula:
        """This formula with other terms, spelled as a plain sum."""
        nodes = self.variables | {label: one.node for label, one in self.specials.items()}
        listed = dict.fromkeys([*terms, *((label,) for label in self.specials)])
        parts = [join(":", [nodes[label] for label in term]) for term in listed]
        parts += [self.variables[label] for label in self.offsets]
        parts = [Group(part) if binding(part) <= PRECEDENCE["+"] else part for part in parts]
        operands = (*(parts or [ONE]), *([] if self.intercept else [ONE]))
        operators = ("+",) * (len(parts) - 1) + (() if self.intercept else ("-",))
        return Formula(self.formula.left, Chain(operands, operators) if operators else operands[0])

    def __repr__(self) -> str:
        return repr(self.formula)


@lru_cache(maxsize=256)
def expand(formula: Formula, columns: tuple[str, ...] | None = None) -> Terms:
    """Expand a formula. `.` stands for those `columns` that are not on its left."""
    if columns is not None:
        taken = set(names_in(formula.left)) if formula.left else set()
        others: list[Node] = [Name(column) for column in columns if column not in taken]
        if columns:
            dot = join("+", others) if others else ONE
            formula = Formula(formula.left, _fill_dot(formula.right, dot))
    expansion = _Expansion()
    response = expansion.variable(formula.left) if formula.left else None
    found = expansion.terms(formula.right, adding=True)
    check_size(len(found), "it has too many terms.")
    offsets = tuple(label for label, node in expansion.variables.items() if _is_offset(node))
    place = {label: number for number, label in enumerate(expansion.variables)}
    terms = [
        tuple(sorted(term, key=place.__getitem__))
        for term in sorted(found, key=len)
        if term != {response} and term.isdisjoint(offsets)
    ]
    written = {
        label: one
        for label, node in expansion.variables.items()
        if label != response and (one := _special(node))
    }
    wrappers = {label for label, one in written.items() if not one.kind.is_variable}
    if nested := [term for term in terms if len(term) > 1 and wrappers.intersection(term)]:
        raise FormulaError(
            f"{':'.join(nested[0])}: add {min(wrappers & {*nested[0]})} with + alone."
        )
    specials = {label: one for label, one in written.items() if (label,) in terms}
    variables = {
        label: node for label, node in expansion.variables.items() if label not in wrappers
    }
    for part in (part for one in specials.values() for part in one.parts):
        variables |= part.variables
    return Terms(
        formula,
        variables,
        response,
        tuple(term for term in terms if len(term) > 1 or term[0] not in specials),
        expansion.intercept,
        offsets,
        frozenset([response]) in found,
        specials,
        tuple(terms),
    )


def _special(node: Node) -> Special | None:
    if (kind := special_kind(node)) is None:
        return None
    sides = node.arguments if isinstance(node, Call) else node.operands  # type: ignore[union-attr]
    parts = () if kind.is_variable else (expand(Formula(None, side)) for side in sides)
    return Special(kind, node, tuple(parts))


def _is_condition(node: Node) -> bool:
    return _is_condition(node.inner) if isinstance(node, Group) else binding(node) < PRECEDENCE["+"]


def _is_offset(node: Node) -> bool:
    return isinstance(node, Call) and node.function in ("offset", "stats::offset")


def _is_algebra(node: Node) -> bool:
    if isinstance(node, Chain):
        return _TERM_OPERATORS.issuperset(node.operators)
    return isinstance(node, Group) or (isinstance(node, Prefix) and node.operator in "+-")


def _fill_dot(node: Node, meaning: Node, *, everywhere: bool = False) -> Node:
    def fill(child: Node, bare: bool) -> Node:
        if child == DOT:
            return meaning if bare or binding(meaning) > PRECEDENCE["^"] else Group(meaning)
        if not (everywhere or _is_algebra(child)):
            return child
        return map_children(child, lambda inner: fill(inner, isinstance(child, Group | Call)))

    return fill(node, True)


class _Expansion:
    def __init__(self) -> None:
        self.variables: dict[str, Node] = {}
        self.intercept = True

    def variable(self, node: Node) -> str:
        if node == DOT:
            raise FormulaError("'.' stands for the other columns of the data, so pass data=.")
        label = deparse(node)
        self.variables.setdefault(label, node)
        return label

    def terms(self, node: Node, adding: bool) -> TermSet:
        """`adding` is false under a minus sign, where 0 and 1 swap their meanings."""
        match node:
            case Group(inner) | Prefix("+", inner):
                return self.terms(inner, adding)
            case Prefix("-", inner):
                self.terms(inner, not adding)
                return {}
            case Constant(value=0 | 1 as value):
                self.intercept = bool(value) == adding
                return {}
            case Constant(spelling):
                raise FormulaError(
                    f"{spelling} is not a term. Put arithmetic in I(), as in I(2 * x), "
                    "and a name that has spaces or starts with a digit in `backticks`."
                )
            case Chain((base, exponent), ("^",)):
                return power(self.terms(base, adding), _exponent(exponent))
            case Chain((Constant(value=1), *_), ("/" | "*", *_)):
                raise FormulaError(f"For arithmetic in a formula, write I({deparse(node)}).")
            case Chain() if _is_algebra(node):
                return self.chain(node, adding)
        return {frozenset([self.variable(node)]): None}

    def chain(self, chain: Chain, adding: bool) -> TermSet:
        pairs = zip(("+", *chain.operators), chain.operands, strict=True)
        result, *others = [self.terms(operand, adding != (sign == "-")) for sign, operand in pairs]
        if set(chain.operators) == {"*"}:
            check_crossing([result, *others])
        for operator, right in zip(chain.operators, others, strict=True):
            if operator == "+":
                result |= right
            elif operator == "-":
                result = {term: None for term in result if term not in right}
            else:
                result = combine(operator, result, right)
            check_size(len(result), "it has too many terms.")
        return result


def _exponent(node: Node) -> int:
    value = node.value if isinstance(node, Constant) else None
    if isinstance(value, float) and value >= 1 and value.is_integer():
        return int(value)
    raise FormulaError(
        f"^{deparse(node)}: a power of terms must be a whole number, 1 or more. "
        "For arithmetic, write I(x^0.5)."
    )


def without_margin(terms: Iterable[Term]) -> set[tuple[Term, str]]:
    """The pairs of a term and a variable in it whose other variables lie in no earlier term.

    In `a + a:b`, `b` gets contrasts, since `a` came before. `a` does not, since `b` did not.
    """
    found, earlier = set(), {frozenset[str]()}
    for term in terms:
        for label in term:
            rest = frozenset(term) - {label}
            if rest not in earlier and not any(map(rest.issubset, earlier)):
                found.add((term, label))
        earlier.add(frozenset(term))
    return found
