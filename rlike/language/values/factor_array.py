"""A factor as a pandas column.

Its categories keep their values, so that pandas can map and merge on them. As in R, a level also
answers to its name: the level 4 equals both 4 and "4".
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rlike.language.values.level_names import name_of, names_of


class FactorArray(pd.Categorical):
    """A Categorical that finds its levels by value or by name, and whose gaps compare as NA."""

    def _as_levels(self, given: Any) -> list[Any]:
        """The level that each value stands for, or else the value itself."""
        levels = self.categories.tolist()
        if (known := set(levels)).issuperset(given := list(given)):
            return given
        named = dict(zip(names_of(self.categories), levels, strict=True))
        return [one if one in known else named.get(name_of(one), one) for one in given]

    def _as_level(self, given: Any) -> Any:
        """`_as_levels` for one value, or for a column of them."""
        if pd.api.types.is_scalar(given):
            return self._as_levels([given])[0]
        if isinstance(given, pd.Categorical) or not isinstance(given, _COLUMNS):
            return given
        codes, found = pd.factorize(np.asarray(given, dtype=object))
        return np.array([*self._as_levels(found), None], dtype=object)[codes]

    def _compared(self, compare: Callable[[Any, Any], Any], other: Any) -> Any:
        if isinstance(other, pd.Series | pd.DataFrame | pd.Index):
            return NotImplemented
        plain = pd.Categorical(self)
        if isinstance(other, pd.Categorical):
            is_equality = compare in (operator.eq, operator.ne)
            other = other if not is_equality or other.dtype == self.dtype else np.asarray(other)
        other = self._as_level(other)
        truth = compare(plain, pd.Categorical(other) if isinstance(other, FactorArray) else other)
        missing = self.isna() | pd.isna(other)
        return pd.arrays.BooleanArray(truth, missing) if missing.any() else truth

    def __eq__(self, other: Any) -> Any:
        return self._compared(operator.eq, other)

    def __ne__(self, other: Any) -> Any:
        return self._compared(operator.ne, other)

    def __lt__(self, other: Any) -> Any:
        return self._compared(operator.lt, other)

    def __le__(self, other: Any) -> Any:
        return self._compared(operator.le, other)

    def __gt__(self, other: Any) -> Any:
        return self._compared(operator.gt, other)

    def __ge__(self, other: Any) -> Any:
        return self._compared(operator.ge, other)

    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(key, self._as_level(value) if isinstance(value, str) else value)

    def __contains__(self, value: Any) -> bool:
        return bool(super().__contains__(self._as_levels([value])[0]))

    def isin(self, values: Any) -> np.ndarray:
        return super().isin(self._as_levels(pd.Series(values, dtype=object).unique()))

    def _keyed_by_level(self, mapping: Any) -> Any:
        if isinstance(mapping, pd.Series) and mapping.index.nlevels == 1:
            return pd.Series(mapping.array, self._as_levels(mapping.index))
        if not isinstance(mapping, Mapping):
            return mapping
        keyed = dict(zip(self._as_levels(mapping), mapping.values(), strict=True))
        return mapping if keyed.keys() == mapping.keys() else keyed

    def map(self, mapper: Any, na_action: Any = "ignore") -> Any:
        """A Series of numbers by level gives numbers, where pandas would make them a factor."""
        mapped = super().map(self._keyed_by_level(mapper), na_action=na_action)
        if not isinstance(mapped, pd.Categorical):
            return mapped
        if isinstance(mapper, pd.Series) and mapper.dtype.kind in "iufb":
            return np.asarray(mapped)
        return FactorArray(mapped)

    def rename_categories(self, new_categories: Any) -> Any:
        return super().rename_categories(self._keyed_by_level(new_categories))

    def set_categories(self, new_categories: Any, ordered: Any = None, rename: bool = False) -> Any:
        chosen = new_categories if rename else self._as_known(new_categories)
        return super().set_categories(chosen, ordered, rename)

    def reorder_categories(self, new_categories: Any, ordered: Any = None) -> Any:
        return super().reorder_categories(self._as_known(new_categories), ordered)

    def _as_known(self, given: Any) -> Any:
        """The levels that `given` stands for. If none changes, an index is kept with its type."""
        levels = self._as_levels(given)
        return given if levels == list(given) else levels

    @classmethod
    def _concat_same_type(cls, to_concat: Sequence[Any], axis: int = 0) -> "FactorArray":
        """pandas' documented hook for `concat`."""
        return FactorArray(super()._concat_same_type(to_concat, axis))


_COLUMNS = (list, np.ndarray, pd.api.extensions.ExtensionArray)
