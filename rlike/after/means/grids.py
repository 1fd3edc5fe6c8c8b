"""Reference grids. A grid is a sum of pieces that each depend on few variables, so that it can be
averaged piece by piece without ever being built."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from rlike.after.means.basis import cancelled
from rlike.after.means.combinations import Combinations
from rlike.after.means.grid_levels import GridLevels, with_numbers
from rlike.engine.design.frame import OFFSET, evaluated, with_complete_rows
from rlike.engine.design.matrix import DesignMatrix
from rlike.errors import ArgumentError, DataError, listing
from rlike.language.evaluation.evaluate import Evaluator
from rlike.language.evaluation.memory import Memory
from rlike.language.evaluation.namespace import NewData
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import Node
from rlike.language.values.kinds import Value, numbers, stored_array, take
from rlike.language.values.user_table import UserTable

Reader = Callable[[np.ndarray], Any]  # A piece's columns, on some of the cells asked for.


class GridPiece(NamedTuple):
    needs: list[str]
    columns: slice
    is_sparse: bool = False  # True for a term of factors alone, whose reader gives a sparse matrix.


class Grid(ABC):
    levels: Mapping[str, Value]
    pieces: list[GridPiece]

    @abstractmethod
    def counts(self) -> Combinations:
        """How much data lies in each cell, of those variables that have counts."""

    @abstractmethod
    def readers(self, wanted: list[Combinations]) -> list[Reader]:
        """For each piece, its values on the cells that are wanted of it."""


class _AtLevels(NewData):
    """New data that can stand for `d$x` as well as for a plain name."""

    values: dict[Node, Value]

    def value(self, node: Node) -> Value:
        return self.values[node] if node in self.values else super().value(node)


class ModelGrid(Grid):
    """A piece for each term, and one for the offset."""

    def __init__(self, variables: GridLevels, offset: float | None) -> None:
        self.variables, self.levels, self.offset = variables, variables.levels, offset
        design = variables.fit.design
        self.offsets = design.terms.offsets if offset is None else ()
        spans = [(one.term, one.span, one.is_of_factors) for one in design.blocks]
        spans.append((self.offsets, slice(design.width, design.width + 1), False))
        self.pieces = [
            GridPiece(
                list({name: 0 for label in labels for name in variables.needs[label]}),
                span,
                is_sparse,
            )
            for labels, span, is_sparse in spans
        ]

    def counts(self) -> Combinations:
        return self.variables.counts

    def moved(self, levels: Mapping[str, np.ndarray]) -> Self:
        """The same grid with other values of some covariates."""
        grid = copy.copy(self)
        grid.levels = {**self.levels} | {
            name: with_numbers(self.levels[name], values) for name, values in levels.items()
        }
        return grid

    def values(self, nodes: Mapping[str, Node], columns: Mapping[str, Value]) -> dict[str, Value]:
        recipe, length = self.variables.fit.recipe, max(map(len, columns.values()), default=0)
        namespace = _AtLevels(UserTable(None), recipe.captured, recipe.per_row)
        namespace.values = dict.fromkeys(recipe.per_row, np.zeros(length))  # As y in reorder(g, y).
        namespace.values |= {self.variables.nodes[name]: value for name, value in columns.items()}
        return evaluated(nodes, Evaluator(namespace, Memory(dict(recipe.memory.facts)), length))[0]

    def matrix(self, columns: Mapping[str, Value], length: int) -> DesignMatrix:
        """The model's variables on some cells, with the grid's offset."""
        design = self.variables.fit.design
        terms, labels = design.terms, (*design.terms.predictors, *self.offsets)
        if self.variables.model.predictions:
            labels += self.variables.model.further
        variables = self.values({label: terms.variables[label] for label in labels}, columns)
        constant = self.variables.mean_offset if self.offset is None else self.offset
        if constant:
            variables[OFFSET] = np.full(length, constant)
        frame = with_complete_rows(terms, variables, pd.RangeIndex(length), None, variables)
        infinite = [label for label, one in variables.items() if np.isinf(stored_array(one)).any()]
        if faulty := [*frame.missing, *infinite]:
            raise DataError(
                f"{listing(faulty)} has no finite value somewhere on the reference grid. "
                "Choose other values with at=."
            )
        return DesignMatrix(design, frame)

    def readers(self, wanted: list[Combinations]) -> list[Reader]:
        """The cells of all pieces are evaluated at once, with unused variables at level 0."""
        design, sizes = self.variables.fit.design, [len(cells.weights) for cells in wanted]
        columns = {}
        for name, values in self.levels.items():
            codes = [one.codes.get(name, np.zeros(len(one.weights), dtype=int)) for one in wanted]
            columns[name] = take(values, np.concatenate(codes))
        matrix = self.matrix(columns, sum(sizes))
        offsets = matrix.frame.offset

        def read(place: int, start: int, rows: np.ndarray) -> Any:
            values: Any
            if place == len(design.blocks):
                values = 0.0 if offsets is None else offsets[start + rows]
            elif self.pieces[place].is_sparse:
                return matrix.sparse_term(design.blocks[place], start + rows)
            else:
                values = matrix.product(design.blocks[place].parts, start + rows)
            return np.atleast_2d(values * np.ones(len(rows))).T

        return [partial(read, *pair) for pair in enumerate(np.cumsum([0, *sizes[:-1]]))]


class PredictionGrid(ModelGrid):
    """A model's own predictions, each replaced by its tangent at the estimates (the delta method).

    They are no sum over the terms, so there is one piece, which needs every variable.
    """

    def __init__(self, variables: GridLevels, offset: float | None) -> None:
        super().__init__(variables, offset)
        self.pieces = [GridPiece(list(self.levels), slice(0, variables.fit.rank + 1))]

    def readers(self, wanted: list[Combinations]) -> list[Reader]:
        return [partial(self._tangents, wanted[0])]

    def _tangents(self, wanted: Combinations, rows: np.ndarray) -> np.ndarray:
        fit, model, cells = self.variables.fit, self.variables.model, wanted.take(rows)
        assert model.predictions is not None
        groups = cells.groups(self.variables.nodes)  # The outcomes of one row are found together.
        columns = {
            name: take(self.levels[name], cells.codes[name][groups.first])
            for name in self.variables.nodes
        }
        matrix, outcome = self.matrix(columns, len(groups.first)), np.zeros(len(rows), dtype=int)
        if model.outcomes:
            name = model.outcomes.name
            outcome = stored_array(self.levels[name])[cells.codes[name]]
        values, gradients = (one[groups.of_row, outcome] for one in model.predictions(matrix))
        gradients, kept = gradients[:, fit.aliasing.kept], fit.estimates[fit.aliasing.kept]
        sizes = np.abs(values) + np.abs(gradients) @ np.abs(kept)
        tangents = np.column_stack([gradients, cancelled(values - gradients @ kept, sizes)])
        if model.column_aliasing and model.column_aliasing.aliased.size:
            x = matrix.block(slice(0, len(matrix))).T
            tangents[~model.column_aliasing.estimable_combinations(x)[groups.of_row]] = np.nan
        return tangents


class TrendGrid(Grid):
    """The change in a grid over a small step in one variable, per unit change in a `measure`."""

    def __init__(self, grid: ModelGrid, name: str, measure: Node, step: float) -> None:
        self.grid, self.name, self.levels, self.pieces = grid, name, grid.levels, grid.pieces
        self.moved = grid.moved({name: numbers(self.levels[name]) + step})
        before, after = (
            numbers(grid.values({"var": measure}, {name: one.levels[name]})["var"], "var")
            for one in (grid, self.moved)
        )
        self.steps = after - before
        if not (np.isfinite(self.steps) & (self.steps != 0)).all():
            raise ArgumentError(f"{deparse(measure)} does not change with {name} on the grid.")

    def counts(self) -> Combinations:
        return self.grid.counts()

    def readers(self, wanted: list[Combinations]) -> list[Reader]:
        before, after = self.grid.readers(wanted), self.moved.readers(wanted)

        def read(place: int, rows: np.ndarray) -> Any:
            codes = wanted[place].codes.get(self.name)
            steps = 1.0 if codes is None else self.steps[codes[rows], None]
            return (after[place](rows) - before[place](rows)) * (1 / steps)

        return [partial(read, place) for place in range(len(wanted))]


@dataclass
class TableGrid(Grid):
    """Functions that have been computed already: one piece, with a row for each cell."""

    levels: Mapping[str, Value]
    cells: Combinations  # Their weights are NaN if they are not known.
    rows: np.ndarray

    def __post_init__(self) -> None:
        self.pieces = [GridPiece(list(self.levels), slice(0, self.rows.shape[1]))]

    def counts(self) -> Combinations:
        if np.isnan(self.cells.weights).any():
            raise ArgumentError("These weights need the data. Pass the fit, or its ref_grid().")
        return self.cells.take(np.flatnonzero(self.cells.weights > 0))

    def readers(self, wanted: list[Combinations]) -> list[Reader]:
        places = self.cells.places(wanted[0].codes, len(wanted[0].weights))
        return [lambda rows: np.where(places[rows, None] < 0, np.nan, self.rows[places[rows]])]
