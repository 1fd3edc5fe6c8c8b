"""Two-stage least squares, from one triangle of the instruments, the regressors and the response.

Call these columns A = [Z, E, y], where E has the regressors that are not among the instruments.
Every column that either stage or a diagnostic needs is A times a vector, and the triangle has the
cross-products of A. So the rows are read once.
"""

import copy
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from rlike.engine.design.design import Design
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.design.selection import selected
from rlike.engine.least_squares.solve import TOLERANCE, Solution, solve
from rlike.engine.least_squares.triangle import column_norms, triangle
from rlike.engine.rows.source import RowSource, checked_design
from rlike.language.formulas.algebra import check_size
from rlike.models.ivreg.parts import instrument_terms


@dataclass(frozen=True, eq=False)
class Columns:
    """How to make A on any rows. It holds no rows, so that Dask can ship it."""

    instruments: Design
    others: Design  # The terms of X that have a column that Z lacks.

    @property
    def width(self) -> int:
        return self.instruments.width + self.others.width + 1

    def beyond_instruments(self, matrix: DesignMatrix) -> tuple[np.ndarray, np.ndarray | None]:
        """[E, y] as responses of the instruments, and the weights."""
        own = matrix.with_design(self.others).whole().T
        return np.vstack([own, matrix.targets]), matrix.frame.weights

    def times(self, weights: np.ndarray, matrix: DesignMatrix) -> np.ndarray:
        """A times `weights`, transposed: the result has a row for each column of `weights`."""
        count = self.instruments.width
        values = weights[count:].T @ self.beyond_instruments(matrix)[0]

        def add(block: np.ndarray, rows: slice) -> None:
            values[:, rows] += weights[:count].T @ block

        list(matrix.with_design(self.instruments).map_blocks(add))
        return np.asarray(values)


@dataclass(frozen=True, eq=False)
class Stages:
    columns: Columns
    rows: np.ndarray  # The triangle of the weighted A.
    places: np.ndarray  # The position of each column of X within A.

    @classmethod
    def of(cls, source: RowSource) -> "Stages":
        design, request = source.recipe.design, source.recipe.request
        terms = instrument_terms(design.terms.formula)
        instruments = _dense(checked_design(terms, design.prototypes, request, source.census))
        # A term is shared only if both sides code it alike.
        shared = {_coding(instruments, one.term, one.span): one for one in instruments.blocks}
        lacking = [
            one for one in design.blocks if _coding(design, one.term, one.span) not in shared
        ]
        others = _dense(selected(design, [frozenset(one.term) for one in lacking]))
        places, following = list[int](), instruments.width
        for block in design.blocks:
            if twin := shared.get(_coding(design, block.term, block.span)):
                places += twin.columns
            else:
                places += range(following, following := following + len(block.columns))
        columns = Columns(instruments, others)
        rows = source.triangle_on(instruments, columns.beyond_instruments).rows
        return cls(columns, rows, np.array(places, dtype=int))

    def unit(self, places: np.ndarray | list[int]) -> np.ndarray:
        """The weights that pick some columns of A."""
        return np.asarray(np.eye(self.columns.width)[:, places])

    def regression(self, regressors: np.ndarray, response: np.ndarray) -> Solution:
        """Least squares of A times `response` on A times `regressors`."""
        rows = self.rows @ np.column_stack([regressors, response])
        return solve(triangle(rows), regressors.shape[1])

    @cached_property
    def first(self) -> Solution:
        """The first stage: the regression of E and y on the instruments."""
        return solve(self.rows, self.columns.instruments.width)

    @cached_property
    def projection(self) -> np.ndarray:
        """The weights that give, for each column of A, what the instruments explain of it."""
        count, weights = self.columns.instruments.width, np.eye(self.columns.width)
        weights[:count, count:] = self.first.with_aliased(self.first.divide(self.first.effects))
        weights[count:] = 0
        return weights

    @cached_property
    def endogenous(self) -> np.ndarray:
        """The columns of X that the instruments do not span."""
        left = np.concatenate([np.zeros(self.columns.instruments.width), self.first.rss**0.5])
        return np.flatnonzero((left > TOLERANCE * column_norms(self.rows))[self.places])

    def second(self) -> Solution:
        """The second stage: the regression of y on what the instruments explain of X.

        Its RSS is the part of the residual sum of squares that the instruments explain.
        """
        first, count = self.first, self.columns.instruments.width
        order = np.argsort(np.concatenate([first.kept, first.aliased]))
        explained = np.hstack([first.upper[:, order], first.upper[:, count:]])
        norms = column_norms(self.rows)[self.places]
        return solve(triangle(explained[:, [*self.places, -1]]), len(norms), norms=norms)

    def values(self, weights: np.ndarray) -> partial[np.ndarray]:
        return partial(self.columns.times, weights)


def _coding(design: Design, term: tuple[str, ...], span: slice) -> tuple[object, ...]:
    return frozenset(term), *design.names[span]


def _dense(design: Design) -> Design:
    check_size(design.width, "ivreg() makes a column for each level of a factor.")
    design = copy.copy(design)
    design.absorbed = None
    return design
