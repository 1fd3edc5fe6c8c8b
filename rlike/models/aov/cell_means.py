"""The means, at each level of a term, of what the terms explain in their order."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from rlike.design.design import Design
from rlike.design.matrix import DesignMatrix
from rlike.errors import ArgumentError, listing
from rlike.formulas.terms import Term
from rlike.linalg.solve import Solution


def factor_terms(
    design: Design, estimable: Collection[str], which: str | Sequence[str] | None, function: str
) -> dict[str, Term]:
    """The terms that `which` names; by default, all the `estimable` ones made of factors."""
    terms = {
        label: term
        for term in design.terms.terms
        if design.factors.keys() >= set(term) and (label := ":".join(term)) in estimable
    }
    chosen = list(terms) if which is None else [which] if isinstance(which, str) else list(which)
    if not chosen or not terms.keys() >= set(chosen):
        raise ArgumentError(
            f"{function}() compares the levels of factors; the model has {listing(terms) or 'none'}"
            f"{f', not {listing(chosen)}' if chosen else ''}. For numbered groups, write factor(x)."
        )
    return {label: terms[label] for label in chosen}


def cell_means(
    solution: Solution, matrix: DesignMatrix, term: Term, with_margins: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Of what a term adds to those before it, and perhaps of what its margins add too.

    Each cell, the first factor fastest, has its weighted mean and its total weight, which are NaN
    if it is empty, and its number of rows.
    """
    design, weights = matrix.design, matrix.frame.weights
    effects, every_effect = np.zeros(design.width), solution.with_aliased(solution.effects[:, 0])
    for block in design.blocks:
        if set(block.term) <= set(term) if with_margins else block.term == term:
            effects[block.span] = every_effect[block.span]
    values = matrix.times(solution.with_aliased(solution.divide(effects[solution.kept])))
    cells = matrix.cells(term[::-1], matrix.positions(slice(None)))
    rows = np.bincount(cells, minlength=math.prod(len(design.factors[one].levels) for one in term))
    sizes = rows if weights is None else np.bincount(cells, weights, len(rows))
    sizes = np.where(sizes > 0, sizes, np.nan)
    totals = np.bincount(cells, values if weights is None else values * weights, len(rows))
    return totals / sizes, sizes, rows
