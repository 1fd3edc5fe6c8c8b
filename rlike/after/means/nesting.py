"""Factors whose levels mean something only within the levels of others."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Self

import numpy as np

from rlike.after.means.combinations import Combinations
from rlike.after.means.grid_levels import GridLevels, check_variables
from rlike.errors import ArgumentError
from rlike.language.values.kinds import Value

Nests = str | Sequence[str] | Mapping[str, str | Sequence[str]] | None


@dataclass(frozen=True, eq=False)
class Nesting:
    parents: dict[str, list[str]]
    cells: Combinations  # The combinations that occur, of the nested factors and their parents.

    @classmethod
    def none(cls) -> Self:
        return cls({}, Combinations.cross([]))

    @classmethod
    def of(cls, variables: GridLevels, given: Any) -> Self:
        parents = _detected(variables) if given == "auto" else _stated(given, variables.counted)
        tables = [
            variables.counts.margin([name, *outer])
            for name, outer in parents.items()
            if name in variables.counted
        ]
        cells = reduce(Combinations.joined, tables, Combinations.cross([])).unweighted()
        if not len(cells.weights):
            raise ArgumentError("The levels of the nested factors in at= never occur together.")
        return cls(parents, cells)

    def with_parents(self, names: Iterable[str]) -> list[str]:
        """The names and all factors in which they are nested, with the outer factors last."""
        found = list(names)
        outer: list[str] = []
        for name in found:
            outer += self.parents.get(name, ())
            found += [parent for parent in outer if parent not in found]
        return sorted(dict.fromkeys(found), key=outer.__contains__)

    def among(self, levels: Mapping[str, Value], cells: Combinations) -> "Nesting":
        """The nesting that remains in a table that has only some variables and cells."""
        parents = {name: outer for name, outer in self.parents.items() if name in levels}
        involved = self.with_parents(parents)
        return Nesting(parents, cells.unweighted().margin(involved).unweighted())

    def weighted(self, cells: Combinations, *, by_counts: bool = False) -> Combinations:
        """Average level by level: each factor's levels share the weight of their parents' cell."""
        weights = np.ones(len(cells.weights))
        for name in cells.codes:
            own = self.with_parents([name])
            margin = cells.margin(own)
            shares = (margin if by_counts else margin.unweighted()).shares(own[1:])
            weights *= shares.weights[cells.groups(own).of_row]
        return Combinations(cells.codes, weights)


def _detected(variables: GridLevels) -> dict[str, list[str]]:
    """A factor is nested in another if no term has it without the other, while some term has the
    other without it; or if each of its levels occurs with just one level of the other."""
    fit = variables.fit
    factors = [name for name in variables.counted if name in variables.factors]
    terms = [
        {name for label in term for name in variables.needs[label]} for term in fit.terms.terms
    ]
    within = {
        name: {place for place, term in enumerate(terms) if name in term}
        for name, levels in variables.levels.items()
        if name in factors or len(levels) > 1
    }
    parents = {
        name: [other for other in factors if own and own < within[other]]
        for name, own in within.items()
    }
    aliasing = variables.model.column_aliasing
    if (
        aliasing and aliasing.aliased.size
    ):  # Nesting in the data always leaves some columns aliased.
        varied = [name for name in factors if len(variables.levels[name]) > 1]

        def count(*names: str) -> int:
            return len(variables.counts.groups(names).first)

        for name in varied:
            parents[name] += [
                other
                for other in varied
                if other not in parents[name]
                and 1 < count(other) < count(name) == count(name, other)
            ]
    return {name: outer for name, outer in parents.items() if outer}


def _stated(given: Any, factors: Collection[str]) -> dict[str, list[str]]:
    """A dict from each nested factor to its parents, or text such as "b %in% a, c %in% (a*b)"."""
    if isinstance(given, Mapping):
        parents = {name: np.atleast_1d(outer).tolist() for name, outer in given.items()}
    else:
        parents = {}
        for text in ",".join(map(str, np.atleast_1d(given))).split(",") if given else ():
            inner, found, outer = text.partition("%in%")
            if not found:
                raise ArgumentError(f'nesting must be None or like "b %in% a", not {text!r}.')
            parents[inner.strip()] = [one.strip() for one in re.split("[*:]", outer.strip(" ()"))]
    check_variables(
        "nesting", [*parents, *(one for outer in parents.values() for one in outer)], factors
    )
    return parents
