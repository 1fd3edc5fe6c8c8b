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


def sequential_projection(
    solution: Solution, matrix: DesignMatrix, term: Term, with_margins: bool
) -> np.ndarray:
    """On each row, what a term adds to those before it, and perhaps what its margins add too."""
    effects, every_effect = (
        np.zeros(matrix.design.width),
        solution.with_aliased(solution.effects[:, 0]),
    )
    for block in matrix.design.blocks:
        if set(block.term) <= set(term) if with_margins else block.term == term:
            effects[block.span] = every_effect[block.span]
    return matrix.times(solution.with_aliased(solution.divide(effects[solution.kept])))


def cell_means(
    matrix: DesignMatrix, term: Term, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's weighted mean and total weight, the first factor fastest; NaN if it is empty."""
    cells, weights = matrix.cells(term[::-1], matrix.positions(slice(None))), matrix.frame.weights
    count = math.prod(len(matrix.design.factors[label].levels) for label in term)
    sizes = np.bincount(cells, weights, count).astype(float)
    sizes[sizes == 0] = np.nan
    return np.bincount(cells, values if weights is None else values * weights, count) / sizes, sizes
