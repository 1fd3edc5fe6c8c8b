"""How `nls` reads its formula: each name is a parameter, a variable of the rows, or a constant."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from rlike.errors import ArgumentError, FormulaError, listing, warn
from rlike.language.derivatives import has_rule
from rlike.language.evaluation.namespace import Namespace
from rlike.language.evaluation.site import FUNCTIONS, known_function
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.grammar import Grammar, with_variables
from rlike.language.formulas.syntax import (
    DOT,
    ONE,
    ZERO,
    Call,
    Chain,
    Group,
    Index,
    Name,
    Node,
    children_of,
    parts_of,
)
from rlike.language.formulas.terms import Formula, Terms, expand
from rlike.models.nls.self_starts import self_start_of, substituted


@dataclass(frozen=True)
class CurveGrammar(Grammar):
    """The right side is an expression. Only its bare variables join the model frame.

    So, as in R, `min(t)` is the minimum over the fitted rows, and `log(dose)` may be -Inf.
    """

    parameters: tuple[str, ...] = ()
    per_row: tuple[Node, ...] = ()
    start: Mapping[str, Any] = field(default_factory=dict, compare=False)

    def terms(self, formula: Formula, columns: tuple[str, ...]) -> Terms:
        left = formula.left
        parts = [] if left is None else parts_of(left)
        is_response = any(one in self.per_row for one in parts) and all(map(_is_by_row, parts))
        terms = expand(Formula(left if is_response else None, ONE))
        return with_variables(terms, formula, {deparse(one): one for one in self.per_row})

    def variables(self, formula: Formula) -> list[Node]:
        return [formula.node]

    def also_reading(self, variables: list[Node]) -> Grammar:
        return replace(self, per_row=tuple(dict.fromkeys([*self.per_row, *variables])))

    def updated(self, formula: Formula, change: Formula) -> Formula:
        left, right = formula.left or ZERO, formula.right
        is_alone = change.right == DOT or not isinstance(right, Chain)
        return Formula(
            substituted(change.left or DOT, {DOT: left}),
            substituted(change.right, {DOT: right if is_alone else Group(right)}),
        )


def _is_by_row(node: Node) -> bool:
    return not isinstance(node, Index | Call) or (isinstance(node, Call) and has_rule(node))


def read_formula(
    formula: Formula, started: Mapping[str, Any], namespace: Namespace
) -> CurveGrammar:
    """Classify the formula's names. The namespace captures constants and the user's functions."""
    right = _references(formula.right, namespace, started)
    left = _references(formula.left or ZERO, namespace, started)
    names = [one.name for one in right if isinstance(one, Name)]
    parameters = _parameters(formula.right, names, started, namespace)
    if both := [name for name in parameters if name in namespace.columns]:
        raise FormulaError(
            f"{listing(both)} is both a parameter and a column of data. Rename the parameter."
        )
    if on_left := [name for name in parameters if Name(name) in left]:
        raise FormulaError(
            f"The parameter {listing(on_left)} is on the left of the ~. Write the residual alone "
            'on the right, as in "~ y - a * x".'
        )
    own = set(map(Name, parameters))
    others = [one for one in dict.fromkeys(left + right) if one not in own]
    per_row = _per_row(others, namespace)
    return CurveGrammar(parameters=tuple(parameters), per_row=per_row, start=started)


def _references(whole: Node, namespace: Namespace, started: Collection[str]) -> list[Node]:
    """The references to variables, such as x and d$x, in the order in which they are written."""
    found: dict[Node, None] = {}
    waiting = [whole]
    while waiting:
        node = waiting.pop()
        is_element = isinstance(node, Index) and getattr(node.target, "name", None) in started
        if not is_element and namespace.is_reference(node):
            found[node] = None
            continue
        name = node.function.rpartition("::")[2] if isinstance(node, Call) else None
        if name and not has_rule(node) and not known_function(name):  # type: ignore[arg-type]
            namespace.function(name, FUNCTIONS)
        waiting += children_of(node)[::-1]
    return list(found)


def indexes_in(node: Node) -> dict[str, set[Node]]:
    """For each name a that is indexed, every g of a[g]."""
    found: dict[str, set[Node]] = {}
    for one in parts_of(node):
        if isinstance(one, Index) and isinstance(one.target, Name):
            found.setdefault(one.target.name, set()).update(one.arguments)
    return found


def by_parameter(start: Mapping[str, Any], right: Node) -> dict[str, Any]:
    """Join another fit's coefficients Vm1 and Vm2 into one entry, if the formula has Vm[state]."""
    is_numbered = any(key[-1:].isdigit() for key in start)
    grouped = [name for name in indexes_in(right) if name not in start] if is_numbered else []
    found: dict[str, Any] = {}
    for key, value in start.items():
        owners = [name for name in grouped if re.fullmatch(rf"{re.escape(name)}\d+", key)]
        if owners and Name(key) not in parts_of(right):
            found.setdefault(owner := max(owners, key=len), {})[int(key[len(owner) :])] = value
        else:
            found[key] = value
    for name in found.keys() & set(grouped):
        if sorted(found[name]) != list(range(1, len(found[name]) + 1)):
            raise ArgumentError(f"start must number the values of {name} from 1, with no gaps.")
        found[name] = [found[name][place] for place in sorted(found[name])]
    return found


def self_started(right: Node) -> dict[str, str]:
    """The parameters that a self-starting model finds starts for, and its own name for each."""
    if (model := self_start_of(right)) is None:
        return {}
    assert isinstance(right, Call)
    arguments = model.arguments(right)
    nodes = {own: arguments[own] for own in model.parameters}
    nodes = {own: one.target if isinstance(one, Index) else one for own, one in nodes.items()}
    return {one.name: own for own, one in nodes.items() if isinstance(one, Name)}


def _parameters(
    right: Node, names: list[str], started: Collection[str], namespace: Namespace
) -> list[str]:
    if unused := [name for name in started if name not in names]:
        raise ArgumentError(
            f"start has {listing(unused)}, which is not on the right of the formula. The names "
            f"there are {listing(names)}."
        )
    own = self_started(right)
    if own and not started:
        return list(own)
    unknown = [name for name in names if name not in started and not _is_known(name, namespace)]
    if (lacking := [name for name in unknown if name not in own]) and started:
        raise FormulaError(
            f"{listing(lacking)} has no start, and is not in data or in the caller's scope."
            f"{namespace.columns.hints(lacking[0])} If it is a parameter, add it to start."
        )
    if not started and not unknown:
        raise FormulaError(
            f"{deparse(right)} has no parameters, since {listing(names)} are all columns or "
            "variables. Name the parameters in start, as in start=dict(a=1, b=0.5)."
        )
    if not started:
        warn(
            f"There is no start, so {listing(unknown)} are taken to be the parameters, and start "
            "at 1. Give start=, or use a self-starting model such as SSlogis."
        )
    return [*started, *unknown]


def _is_known(name: str, namespace: Namespace) -> bool:
    try:
        return name in namespace.columns or namespace.value(Name(name)) is not None
    except FormulaError:
        return False


def _per_row(references: list[Node], namespace: Namespace) -> tuple[Node, ...]:
    """The columns, and the caller's vectors that are as long as the data."""
    columns = namespace.columns
    is_column = [isinstance(one, Name) and one.name in columns for one in references]
    if all(is_column) and columns.length is not None:
        return tuple(references)
    lengths = [
        columns.length if column and columns.length is not None else len(namespace.value(one))
        for one, column in zip(references, is_column, strict=True)
    ]
    rows = max(lengths, default=0) if columns.length is None else columns.length
    found = []
    for one, column, length in zip(references, is_column, lengths, strict=True):
        if length == rows > 1 or (column and (columns.length is not None or length != 1)):
            found.append(one)
        elif column:  # A dict may hold constants beside its columns, as R's list may.
            namespace.captured.objects[one] = namespace.value(one)
    if not found:
        raise FormulaError("The formula has no variable with a value for each row. Pass data=.")
    return tuple(found)
