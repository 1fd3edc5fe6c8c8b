"""What `+ - * : / ^ %in%` make of their terms. The products come from formulaic."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

from formulaic.parser import DefaultOperatorResolver
from formulaic.parser.types import Factor, OrderedSet, Term

from rlike.errors import FormulaError
from rlike.numerics.limits import MAX_DENSE_COLUMNS

_TOO_MANY = "its interactions expand to too many terms. Use fewer variables or a lower power."

# A term is the set of its variables' labels. A dict keeps terms in order, without repeats.
TermSet: TypeAlias = dict[frozenset[str], None]


def check_size(columns: int, cause: str) -> None:
    if columns > (most := MAX_DENSE_COLUMNS):
        raise FormulaError(f"The model would pass the limit of {most:,} columns: {cause}")


@cache
def _formulaic_operator(symbol: str) -> Callable[[TermSet, TermSet], TermSet]:
    operator = next(one for one in DefaultOperatorResolver().operators if one.symbol == symbol)

    def apply(*sides: TermSet) -> TermSet:
        operands = (OrderedSet(Term(map(Factor, term)) for term in side) for side in sides)
        product: Any = operator.to_terms(*operands)
        return dict.fromkeys(frozenset(factor.expr for factor in term.factors) for term in product)

    return apply


def _check_bound(bound: int, *sides: TermSet) -> None:
    """Refuse a product before making it. `bound` can count a term twice, as a:b and b:a."""
    variables = frozenset().union(*(term for side in sides for term in side))
    check_size(min(bound // 2, 2 ** len(variables) - 1), _TOO_MANY)


def check_crossing(sides: list[TermSet]) -> None:
    """Refuse a*b*c... before making any of it. Sides that share no variable multiply in full."""
    seen, count = set[str](), 1
    for side in sides:
        variables = set[str]().union(*side)
        if seen.isdisjoint(variables):
            seen, count = seen | variables, count * (len(side) + 1)
    check_size(count - 1, _TOO_MANY)


def combine(operator: str, left: TermSet, right: TermSet) -> TermSet:
    """Apply `*`, `:`, `/` or `%in%`."""
    if not left or not right:
        return {} if operator == ":" or not left else left
    if operator == "%in%":
        operator, right = ":", {frozenset().union(*right): None}
    if operator != "/":
        _check_bound(len(left) * len(right), left, right)
    return _formulaic_operator(operator)(left, right)


def power(terms: TermSet, exponent: int) -> TermSet:
    """All interactions of up to `exponent` terms. formulaic's own takes exponential time."""
    exponent = min(exponent, len(terms))
    bound = sum(math.comb(len(terms), order) for order in range(1, min(exponent, 20) + 1))
    _check_bound(2 * bound, terms)
    result = terms
    for _ in range(exponent - 1):
        previous, result = result, _formulaic_operator(":")(terms, result)
        if list(result) == list(previous):
            break
    return result
