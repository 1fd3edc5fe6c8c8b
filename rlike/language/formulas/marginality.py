"""Which factors of a formula need a dummy for each level."""

from collections.abc import Iterable

from rlike.language.formulas.terms import Term


def without_margin(terms: Iterable[Term]) -> set[tuple[Term, str]]:
    """Each term and variable for which the rest of the term is within no earlier term.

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
