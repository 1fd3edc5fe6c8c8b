"""Arithmetic on the columns of factors, without making them.

Rows that have the same levels of some factors form a cell. Let D have a dummy for each cell, and
let the coding C have each cell's row of X. The columns are then D C, and

    X b       = D (C b)                  looks up a value for each row's cell,
    X' v      = C' (D' v)                needs the totals of v by cell,
    X1' W X2  = C1' (D1' W D2) C2        needs the totals of the weights by pair of cells.

Each product costs one operation per row, however many levels there are.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import combinations
from typing import Any

import numpy as np
import scipy

from rlike.engine.design.design import TermColumns
from rlike.language.values.level_columns import MANY_LEVELS, sparse_coding
from rlike.numerics.totals import pair_totals, totals


def _level_counts(terms: Iterable[TermColumns]) -> dict[str, int]:
    parts = (part for term in terms for part in reversed(term.parts))
    return {part.label: part.coding.shape[1] for part in parts if part.coding is not None}


def cell_count(*terms: TermColumns) -> int:
    return math.prod(_level_counts(terms).values())


class CellColumns:
    """The columns of one term, or of several terms of factors alone, stored by cell.

    `places[i, j]` is the column of X that is the term's numeric column i times C's column j.
    """

    def __init__(self, *terms: TermColumns) -> None:
        levels = _level_counts(terms)
        self.factors, self.count = list(levels), math.prod(levels.values())
        self.numeric = [part for part in terms[0].parts if part.coding is None]
        self.places = np.hstack([self._places(term) for term in terms])

        def codings(term: TermColumns) -> list[Any]:
            """The term's coding of each factor. One that it lacks is 1 at every level."""
            own = {part.label: part.coding for part in term.parts}
            return [own.get(label, np.ones((1, count))) for label, count in levels.items()]

        self.coding: Any  # The matrix C, with a row for each cell.
        if self.count <= MANY_LEVELS:
            self.coding = np.vstack([reduce(np.kron, codings(term)) for term in terms]).T
        else:
            pieces = [reduce(scipy.sparse.kron, map(sparse_coding, codings(one))) for one in terms]
            self.coding = scipy.sparse.hstack(pieces, "csr")

    def _places(self, term: TermColumns) -> np.ndarray:
        parts = term.parts[::-1]  # In X, the first part varies fastest.
        order = [*(part.label for part in reversed(self.numeric)), *self.factors]
        axes = sorted(range(len(parts)), key=lambda axis: order.index(parts[axis].label))
        places = np.arange(term.span.start, term.span.stop)
        places = places.reshape([len(part.names) for part in parts]).transpose(axes)
        return places.reshape(math.prod([len(part.names) for part in self.numeric]), -1)

    def values(self, coefficients: np.ndarray) -> np.ndarray:
        """C b: each numeric column's coefficient in each cell, as [column, cell]."""
        return np.ascontiguousarray((self.coding @ coefficients[self.places].T).T)

    @cached_property
    def sparse(self) -> Any:
        """C as a sparse matrix, however few the cells."""
        return scipy.sparse.csr_array(self.coding)


class CellGroups:
    """Terms of factors alone, in groups that share their cells. Their columns go group by group.

    A group takes in further factors while it has at most `most_cells`. The totals of blocks of
    rows add up, so the codings are applied once, to their sum.
    """

    def __init__(self, terms: Iterable[TermColumns], most_cells: int = 0) -> None:
        members: list[list[TermColumns]] = []
        for term in sorted(terms, key=cell_count, reverse=True):
            for group in members:
                if cell_count(*group, term) <= max(most_cells, cell_count(*group)):
                    group.append(term)
                    break
            else:
                members.append([term])
        self.groups = [CellColumns(*group) for group in members]
        self.places = np.concatenate([np.arange(0), *(one.places[0] for one in self.groups)])
        ends = np.cumsum([one.places.size for one in self.groups]).tolist()
        self._spans = list(map(slice, [0, *ends], ends))

    def __iter__(self) -> Iterator[tuple[slice, CellColumns]]:
        """Each group, and where its columns lie among `places`."""
        return zip(self._spans, self.groups, strict=True)

    def weight_totals(self, cells: list[np.ndarray], weights: np.ndarray | None) -> list[Any]:
        """The weights summed by each group's `cells`, and then by those of each pair of groups."""
        counted = list(zip(cells, [one.count for one in self.groups], strict=True))
        return [np.bincount(one, weights, count) for one, count in counted] + [
            pair_totals(first, second, (height, width), weights)
            for (first, height), (second, width) in combinations(counted, 2)
        ]

    def cross_products(self, weight_totals: Sequence[np.ndarray]) -> np.ndarray:
        """X'WX."""
        products, tables = np.empty((len(self.places),) * 2), iter(weight_totals)
        codings = [(span, group.coding) for span, group in self]
        for span, coding in codings:
            own = coding.T @ (coding * next(tables)[:, None])
            products[span, span] = own if isinstance(own, np.ndarray) else own.toarray()
        for (rows, first), (columns, second) in combinations(codings, 2):
            products[rows, columns] = first.T @ next(tables) @ second
            products[columns, rows] = products[rows, columns].T
        return products

    def column_totals(self, cells: list[np.ndarray], columns: np.ndarray) -> list[np.ndarray]:
        """The totals of some columns V, by each group's `cells`."""
        return [totals(one, by.count, columns) for one, by in zip(cells, self.groups, strict=True)]

    def products(self, column_totals: Sequence[np.ndarray], width: int) -> np.ndarray:
        """V'X, from the totals of `width` columns."""
        products = np.empty((width, len(self.places)))
        for table, (span, group) in zip(column_totals, self, strict=True):
            products[:, span] = table @ group.coding
        return products
