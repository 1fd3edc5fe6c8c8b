"""Weighted combinations of levels, held as codes."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from rlike.language.values.groups import RowGroups


class Combinations(NamedTuple):
    codes: dict[str, np.ndarray]
    weights: np.ndarray

    @classmethod
    def equal(cls, name: str, levels: int) -> "Combinations":
        return cls({name: np.arange(levels)}, np.full(levels, 1 / levels))

    @classmethod
    def cross(cls, tables: Sequence["Combinations"]) -> "Combinations":
        """All combinations of a cell from each table, the first table varying fastest."""
        total = math.prod(len(table.weights) for table in tables)
        codes: dict[str, np.ndarray] = {}
        weights, run = np.ones(total), 1
        for table in tables:
            picks = np.arange(total) // run % len(table.weights)
            codes |= {name: column[picks] for name, column in table.codes.items()}
            weights *= table.weights[picks]
            run *= len(table.weights)
        return cls(codes, weights)

    @classmethod
    def merge(cls, parts: list["Combinations"]) -> "Combinations":
        codes = {
            name: np.concatenate([one.codes[name] for one in parts]) for name in parts[0].codes
        }
        return cls(codes, np.concatenate([one.weights for one in parts])).margin(codes)

    def joined(self, other: "Combinations") -> "Combinations":
        """Each cell with those of the other table that agree with it. Their weights multiply."""
        common = [name for name in self.codes if name in other.codes]
        left, right = (
            pd.DataFrame(
                {place: one.codes[name] for place, name in enumerate(common)}
                | {side: np.arange(len(one.weights))}
            )
            for side, one in (("own", self), ("other", other))
        )
        pairs = left.merge(right, "inner" if common else "cross")
        own, others = self.take(pairs["own"].to_numpy()), other.take(pairs["other"].to_numpy())
        return Combinations(own.codes | others.codes, own.weights * others.weights)

    def groups(self, names: Iterable[str]) -> RowGroups:
        return RowGroups.of([self.codes[name] for name in names], len(self.weights))

    def margin(self, names: Collection[str]) -> "Combinations":
        """Add up the weights over the variables that are not named."""
        kept = [name for name in names if name in self.codes]
        groups = self.groups(kept)
        codes = {name: self.codes[name][groups.first] for name in kept}
        return Combinations(codes, np.bincount(groups.of_row, self.weights, len(groups.first)))

    def shares(self, within: Iterable[str] = ()) -> "Combinations":
        """Make the weights add up to 1 for each combination of some variables."""
        groups = self.groups(within).of_row
        return Combinations(self.codes, self.weights / np.bincount(groups, self.weights)[groups])

    def unweighted(self) -> "Combinations":
        return Combinations(self.codes, np.ones(len(self.weights)))

    def take(self, rows: np.ndarray) -> "Combinations":
        return Combinations(
            {name: codes[rows] for name, codes in self.codes.items()}, self.weights[rows]
        )

    def places(self, others: Mapping[str, np.ndarray], length: int) -> np.ndarray:
        """Where each of some combinations is in this table, or -1."""
        own = len(self.weights)
        columns = [np.concatenate([codes, others[name]]) for name, codes in self.codes.items()]
        groups = RowGroups.of(columns, own + length)
        first = groups.first[groups.of_row[own:]]
        return np.where(first < own, first, -1)
