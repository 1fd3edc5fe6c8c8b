"""Cell means of the part of the response that terms explain, taken in the formula's order."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from rlike.engine.design.design import Design
from rlike.engine.design.matrix import DesignMatrix, block_height, spans
from rlike.engine.least_squares.solve import Solution
from rlike.errors import ArgumentError, listing
from rlike.language.formulas.terms import Term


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
    """Cell means of a term's sequential effects, with those of its margins if `with_margins`.

    Returns each cell's weighted mean and total weight, which are NaN if it is empty, and its number
    of rows. The first factor varies fastest.
    """
    design, weights = matrix.design, matrix.frame.weights
    effects, every_effect = np.zeros(design.width), solution.with_aliased(solution.effects[:, 0])
    for block in design.blocks:
        if set(block.term) <= set(term) if with_margins else block.term == term:
            effects[block.span] = every_effect[block.span]
    values = matrix.times(solution.with_aliased(solution.divide(effects[solution.kept])))
    count = math.prod(len(design.factors[label].levels) for label in term)
    rows, sizes, totals = np.zeros(count, dtype=int), np.zeros(count), np.zeros(count)
    for run in spans(len(matrix), max(count, block_height(4))):
        cells, own = matrix.cells(term[::-1], matrix.positions(run)), values[run]
        rows += np.bincount(cells, minlength=count)
        if weights is not None:
            sizes += np.bincount(cells, weights[run], count)
        totals += np.bincount(cells, own if weights is None else own * weights[run], count)
    sizes = rows if weights is None else sizes
    sizes = np.where(sizes > 0, sizes, np.nan)
    return totals / sizes, sizes, rows
