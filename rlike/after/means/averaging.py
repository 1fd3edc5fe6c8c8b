"""Averaging a reference grid over the variables that are not shown."""

import math
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from rlike.after.means.basis import cancelled
from rlike.after.means.combinations import Combinations
from rlike.after.means.grids import Grid, GridPiece, Reader
from rlike.after.means.linear_functions import level_names
from rlike.after.means.nesting import Nesting
from rlike.after.multiplicity.labelled import by_labels
from rlike.engine.design.matrix import BLOCK_CELLS, spans
from rlike.errors import ArgumentError, choose, listing
from rlike.language.evaluation.evaluate import Evaluator
from rlike.language.formulas.parse import parse
from rlike.language.values.kinds import Value
from rlike.language.values.user_table import UserTable
from rlike.stats.describe.inputs import vector

_WEIGHTS = ("equal", "proportional", "outer", "cells", "flat")
_MOST_CELLS = 2_000_000  # The most cells of one term, whose variables are all held at once.


class Weighting(NamedTuple):
    """Each mean averages over its own cells of `tied`, crossed with all cells of each of `free`."""

    means: Combinations
    tied: Combinations  # It has all the variables that are shown.
    free: list[Combinations]


def marginal_rows(
    grid: Grid, shown: Sequence[str], weights: Any, nesting: Nesting, limit: int
) -> tuple[Combinations, np.ndarray]:
    """The combinations of the variables that are shown, and the function for each."""
    means, tied, free = _weighting(grid, shown, weights, nesting, limit)
    owners = means.places(tied.codes, len(tied.weights))
    wanted, plans = [], []
    for piece in grid.pieces:
        groups = tied.groups(name for name in piece.needs if name in tied.codes)
        own = {name: tied.codes[name][groups.first] for name in piece.needs if name in tied.codes}
        others = [one.margin(piece.needs) for one in free if one.codes.keys() & piece.needs]
        others.append(Combinations(own, np.ones(len(groups.first))))
        _check_size(others, max(limit, _MOST_CELLS), "A term of the model would be evaluated at")
        wanted.append(Combinations.cross(others))
        plans.append(groups)
    rows = np.zeros((len(means.weights), grid.pieces[-1].columns.stop))
    for piece, cells, groups, read in zip(
        grid.pieces, wanted, plans, grid.readers(wanted), strict=True
    ):
        averages = _averages(piece, read, cells.weights, len(groups.first))
        links = Combinations({"group": groups.of_row, "mean": owners}, tied.weights)
        links = links.margin(links.codes)
        for block in _blocks(len(links.weights), averages.shape[1]):
            shares = averages[links.codes["group"][block]] * links.weights[block, None]
            _add(rows[:, piece.columns], links.codes["mean"][block], shares)
    rows[np.bincount(owners, minlength=len(rows)) == 0] = np.nan
    return means, rows


def _averages(piece: GridPiece, read: Reader, weights: np.ndarray, count: int) -> np.ndarray:
    """The weighted sums of a piece over `count` equal runs of its cells."""
    run, width = len(weights) // count, piece.columns.stop - piece.columns.start
    if piece.is_sparse:
        cells = np.arange(len(weights))
        sums = scipy.sparse.csr_array((weights, (cells // run, cells))) @ read(cells)
        return np.asarray(sums.toarray())
    averages, sizes = np.zeros((2, count, width))
    for block in _blocks(len(weights), width):
        shares = read(block) * weights[block, None]
        _add(averages, block // run, shares)
        _add(sizes, block // run, np.abs(shares))
    return cancelled(averages, sizes)  # The probabilities of all classes have a constant mean.


def _blocks(length: int, width: int) -> list[np.ndarray]:
    return [
        np.arange(one.start, one.stop)
        for one in spans(length, BLOCK_CELLS // (width + 1) + 1)
        if length
    ]


def _add(totals: np.ndarray, rising: np.ndarray, rows: np.ndarray) -> None:
    starts = np.flatnonzero(np.concatenate([[True], rising[1:] != rising[:-1]]))
    totals[rising[starts]] += np.add.reduceat(rows, starts)


def _check_size(tables: Sequence[Combinations], limit: int, what: str) -> None:
    if (total := math.prod(len(one.weights) for one in tables)) > limit:
        sizes = " by ".join(
            f"{len(one.weights):,} of {':'.join(one.codes)}"
            for one in tables
            if len(one.weights) > 1
        )
        raise ArgumentError(
            f"{what} {total:,} combinations of levels ({sizes}), and the limit is {limit:,}. "
            "Name fewer variables, choose fewer levels with at=, or raise rg_limit."
        )


def _weighting(
    grid: Grid, shown: Sequence[str], weights: Any, nesting: Nesting, limit: int
) -> Weighting:
    equal = {name: Combinations.equal(name, len(levels)) for name, levels in grid.levels.items()}
    averaged = {name: cells for name, cells in equal.items() if name not in shown}
    nests = nesting.cells

    def beside(table: Combinations) -> list[Combinations]:
        return [table, *(equal[name].unweighted() for name in shown if name not in table.codes)]

    _check_size(beside(nests.margin(shown)), limit, "The reference grid would have")
    means = Combinations.cross(beside(nests.margin(shown))).margin(shown)
    is_named = isinstance(weights, str) and "(" not in weights
    kind = choose("weights", weights, _WEIGHTS) if is_named else "given"
    tied, free = nesting.weighted(nests), []
    if kind == "given":
        free = [_given(weights, {name: grid.levels[name] for name in averaged}, bool(nests.codes))]
    elif kind != "equal" and any(len(cells.weights) > 1 for cells in averaged.values()):
        counts = grid.counts()
        if not len(counts.weights):
            raise ArgumentError(f"No data lie on this grid, so there are no {kind} weights.")
        others = [name for name in counts.codes if name in averaged and name not in nests.codes]
        # As in R, a nested factor is averaged out nest by nest, with the data of each nest alone.
        inner = [name for name in nesting.parents if name in averaged and name in nests.codes]
        outer = list({parent: 0 for name in inner for parent in nesting.parents[name]})
        if kind == "cells":
            tied = counts
        elif kind == "flat":
            tied = counts.unweighted().shares(counts.codes.keys() & {*outer, *shown})
            tied = tied.joined(nesting.weighted(counts.margin(outer))) if inner else tied
        elif kind == "proportional" and inner:
            tied = counts.margin([*nests.codes, *others])
        else:
            tied = nesting.weighted(counts.margin(nests.codes), by_counts=True)
            together = [others] if kind == "proportional" else [[name] for name in others]
            free = [counts.margin([*outer, *names]).shares(outer) for names in together]
            if inner:
                tied, free = reduce(Combinations.joined, free, tied), []
    covered = {name for table in (tied, *free) for name in table.codes}
    free += [cells for name, cells in averaged.items() if name not in covered]
    return Weighting(means, Combinations.cross(beside(tied)).shares(shown), free)


def stated_numbers(given: Any, argument: str) -> np.ndarray:
    """Numbers, or R text for them such as "c(1, 2)", as `lm` takes its weights and offset."""
    if isinstance(given, str):
        given = Evaluator.on(UserTable(None), {})(parse(given))
    return vector(given, argument)


def _given(weights: Any, averaged: Mapping[str, Value], is_nested: bool) -> Combinations:
    """The user's weights. With labels, they may be a table of several variables in any order."""
    if is_nested:
        raise ArgumentError(f"With nested factors, weights must be one of {listing(_WEIGHTS)}.")
    varied = {name: levels for name, levels in averaged.items() if len(levels) > 1}
    if isinstance(weights, pd.DataFrame):
        weights = weights.iloc[:, 0] if weights.shape[1] == 1 else weights.stack(future_stack=True)
    orders = [list(varied)]
    if isinstance(weights, pd.Series) and set(weights.index.names) == varied.keys():
        orders = [list(weights.index.names)]
    elif len(varied) == 2:
        orders.append(orders[0][::-1])
    count = math.prod(map(len, averaged.values()))
    if isinstance(weights, Mapping | pd.Series) and varied and count <= _MOST_CELLS:
        values = by_labels(weights, "weights", *(_cell_names(varied, order) for order in orders))
    else:
        values = stated_numbers(weights, "weights")
    if len(values) != count or not (values >= 0).all() or not 0 < values.sum() < np.inf:
        raise ArgumentError(
            f"weights needs {count} numbers, none of them negative: one for each combination of "
            f"{listing(varied)}, with the first varying fastest."
        )
    cells = Combinations(_all_cells(averaged).codes, values / values.sum())
    return cells.take(np.flatnonzero(values))


def _all_cells(levels: Mapping[str, Value]) -> Combinations:
    return Combinations.cross([Combinations.equal(name, len(own)) for name, own in levels.items()])


def _cell_names(levels: Mapping[str, Value], order: Sequence[str]) -> list[str]:
    """For each combination, the names of its levels in some order of the variables."""
    codes = _all_cells(levels).codes
    columns = (np.array(level_names(levels[name]), object)[codes[name]] for name in order)
    return list(map(" ".join, zip(*columns, strict=True)))
