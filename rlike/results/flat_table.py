"""R's flat table: some dimensions of an array down the rows, and the others across."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import DataError
from rlike.language.values.level_names import LevelNames, level_values, names_of
from rlike.printing import layout
from rlike.results.arrays import Array, ByLevel
from rlike.results.by_name import LevelsByName
from rlike.results.cells import format_column
from rlike.results.tables import Table
from rlike.settings import settings


class FlatTable(LevelsByName, Table):
    """A DataFrame with a level of its index or of its columns for each dimension."""

    @classmethod
    def of(cls, array: Array, down: Sequence[int], across: Sequence[int]) -> "FlatTable":
        """Flatten an array, summing over the dimensions that are in neither `down` nor `across`."""
        others = [axis for axis in range(len(array.shape)) if axis not in (*down, *across)]
        index, columns = _axis(array, down), _axis(array, across)
        cells = array.values.transpose([*down, *across, *others])
        rest = math.prod(array.shape[axis] for axis in others)
        return cls(cells.reshape(len(index), len(columns), rest).sum(axis=2), index, columns)

    @property
    def _constructor_sliced(self) -> Any:
        return ByLevel

    def unfolded(self) -> Array:
        """The array, with the dimensions of the rows first."""
        levels: list[list[str]] = []
        names = []
        for axis in self.axes:
            found = [part.unique() for part in _dimensions(axis)]
            if len(found) > 1 and not axis.equals(pd.MultiIndex.from_product(found)):
                raise DataError("This flat table lacks some combinations of its labels.")
            levels += map(LevelNames, found)
            names += [one.name for one in found]
        return Array(Array.of(self).values.reshape(list(map(len, levels))), levels, names)

    def _lines(self) -> list[str]:
        if not 0 < self.size <= settings.max_print:
            return super()._lines()
        down, across = _dimensions(self.index), _dimensions(self.columns)
        blank, above = [""] * len(self), [""] * len(across)
        left = [
            [*above, _title(one), *labels] for one, labels in zip(down, _shown(down), strict=True)
        ]
        left.append([*map(_title, across), "", *blank])
        cells = np.reshape(
            layout.pad(format_column(self.to_numpy().ravel())), self.shape
        ).T.tolist()
        headings = _shown(across)
        right = [
            [*(labels[place] for labels in headings), "", *column]
            for place, column in enumerate(cells)
        ]
        columns = [*(layout.pad(one, right=False) for one in left), *map(layout.pad, right)]
        return list(map(" ".join, zip(*columns, strict=True)))


def _axis(array: Array, axes: Sequence[int]) -> pd.Index:
    parts = [level_values(array.levels[axis]).rename(array.names[axis]) for axis in axes]
    if len(parts) > 1:
        return pd.MultiIndex.from_product(parts)
    return parts[0] if parts else pd.Index([""])


def _dimensions(axis: pd.Index) -> list[pd.Index]:
    """For each dimension of an axis, its label in each row or column.

    An axis with just one blank label has no dimensions.
    """
    is_blank = axis.names == [None] and axis.tolist() == [""]
    return [] if is_blank else list(map(axis.get_level_values, range(axis.nlevels)))


def _title(dimension: Any) -> str:
    return layout.escape([str(dimension.name or "")])[0]


def _shown(dimensions: list[pd.Index]) -> list[list[str]]:
    """The labels to print: each shows only where it, or that of an outer dimension, changes."""
    shown, changes = [], np.False_
    for dimension in dimensions:
        names = np.array(layout.escape(names_of(dimension)), dtype=object)
        changes = changes | np.concatenate([[True], names[1:] != names[:-1]])
        shown.append(np.where(changes, names, "").tolist())
    return shown
