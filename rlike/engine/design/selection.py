"""Some of a design's terms, coded as they are in the whole."""

import copy
from collections.abc import Collection, Iterable

import numpy as np

from rlike.engine.design.design import Design, TermColumns


def side_by_side(terms: Iterable[TermColumns]) -> list[TermColumns]:
    """The terms, with their columns numbered afresh."""
    placed, width = [], 0
    for term, parts, span in terms:
        start, width = width, width + span.stop - span.start
        placed.append(TermColumns(term, parts, slice(start, width)))
    return placed


def places_of(terms: Iterable[TermColumns]) -> np.ndarray:
    """The places in X of the terms' columns."""
    return np.array([place for term in terms for place in term.columns], dtype=int)


def selected(design: Design, terms: Collection[frozenset[str]]) -> Design:
    """A design of only these terms' columns. It still reads all the variables."""
    part = copy.copy(design)
    for cached in ("names", "assign"):
        vars(part).pop(cached, None)
    part.blocks = side_by_side(one for one in design.blocks if frozenset(one.term) in terms)
    part.width = part.blocks[-1].span.stop if part.blocks else 0
    part.intercept = design.intercept and frozenset() in terms
    used = {label for block in part.blocks for label in block.term}
    part.factors = {label: one for label, one in design.factors.items() if label in used}
    absorbed = design.absorbed and design.absorbed.term
    part.absorbed = next((one for one in part.blocks if one.term == absorbed), None)
    return part
