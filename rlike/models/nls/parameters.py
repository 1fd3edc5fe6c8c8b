"""The parameters of a curve as one vector: their names, their start and their bounds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import ArgumentError, listing
from rlike.language.values.convert import to_value
from rlike.language.values.kinds import numbers
from rlike.printing.numbers import number_label


def labelled_entries(given: Any, argument: str) -> dict[str, Any] | None:
    """A dict, or a Series such as `coef(m)`, as a dict. None for values without names."""
    if isinstance(given, pd.Series) and all(isinstance(one, str) for one in given.index):
        if not given.index.is_unique:
            raise ArgumentError(f"{argument} has a name twice: {listing(given.index)}.")
    elif not isinstance(given, Mapping):
        return None
    return {str(name): value for name, value in given.items()}


def read_start(start: Any) -> dict[str, Any]:
    if (entries := {} if start is None else labelled_entries(start, "start")) is None:
        raise ArgumentError(
            "start must name each parameter, as dict(Vm=200, K=0.05) and coef(m) do."
        )
    return entries


def count_of(given: Any) -> int:
    if isinstance(given, float | int):
        return 1
    return len(given) if isinstance(given, Mapping) else int(np.size(given))


def _as_numbers(given: Any, what: str) -> np.ndarray:
    if isinstance(given, float | int):
        values = np.array([given], dtype=float)
    else:
        values = np.array([np.nan]) if given is None else numbers(to_value(given, what), what)
    if values.ndim > 1 or not len(values) or np.isnan(values).any():
        raise ArgumentError(f"{what} must be one or more numbers, with no NA.")
    return values


def _in_order_of_levels(given: Any, levels: Sequence[str] | None, what: str) -> np.ndarray:
    """A parameter's values. If they have labels, they are matched to its factor's levels."""
    if not isinstance(given, Mapping | pd.Series):
        return _as_numbers(given, what)
    keys = [key if isinstance(key, str) else number_label(float(key)) for key in given.keys()]  # noqa: SIM118
    values = _as_numbers([value for _, value in given.items()], what)
    if levels is not None and sorted(keys) == sorted(levels):
        return values[[keys.index(level) for level in levels]]
    # Repeated labels, as in coef(m)[["Vm", "Vm"]], and a default index say nothing of the order.
    is_counted = isinstance(given, pd.Series) and isinstance(given.index, pd.RangeIndex)
    if levels is None or is_counted or (isinstance(given, pd.Series) and len(set(keys)) == 1):
        return values
    raise ArgumentError(
        f"{what} is labelled {listing(keys)}, but the levels are {listing(levels)}."
    )


@dataclass(frozen=True)
class Parameters:
    """The parameters. `Vm[state]` has a value for each level, named Vm1, Vm2 and so on."""

    sizes: dict[str, int | None]  # None for a single number.
    levels: Mapping[str, Sequence[str]]

    @classmethod
    def of(
        cls,
        names: Sequence[str],
        start: Mapping[str, Any],
        least_sizes: Mapping[str, int],
        levels: Mapping[str, Sequence[str]],
    ) -> "Parameters":
        """`least_sizes` has the indexed parameters. A single start serves for all values of one."""
        sizes: dict[str, int | None] = {}
        for name in names:
            size = count_of(start.get(name, 0.0))
            if name in least_sizes:
                sizes[name] = least_sizes[name] if size == 1 or name in levels else size
            else:
                sizes[name] = size if size > 1 else None
        return cls(sizes, levels)

    @cached_property
    def places(self) -> dict[str, int | slice]:
        places: dict[str, int | slice] = {}
        first = 0
        for name, size in self.sizes.items():
            places[name] = first if size is None else slice(first, first + size)
            first += size or 1
        return places

    @cached_property
    def names(self) -> list[str]:
        names = [
            f"{name}{number + 1}" if (size or 1) > 1 else name
            for name, size in self.sizes.items()
            for number in range(size or 1)
        ]
        if len(set(names)) < len(names):
            raise ArgumentError(f"Two parameters get one name, in {listing(names)}. Rename one.")
        return names

    def vector(self, entries: Mapping[str, Any], argument: str, fill: float) -> np.ndarray:
        """One vector from entries that each name a whole parameter or one of its elements."""
        vector = np.full(len(self.names), fill)
        for name, given in entries.items():
            if name not in self.places and name not in self.names:
                raise ArgumentError(
                    f"{argument} names {name!r}, but the parameters are {listing(self.names)}."
                )
            place = self.places[name] if name in self.places else self.names.index(name)
            what, levels = f"The {argument} of {name}", self.levels.get(name)
            values = _in_order_of_levels(given, levels, what)
            if len(values) not in (1, size := self.sizes.get(name) or 1):
                each = f", one for each of {listing(levels)}" if levels else ""
                raise ArgumentError(f"{what} has {len(values)} values, but needs {size}{each}.")
            vector[place] = values if isinstance(place, slice) else values[0]
        return vector

    def bound(self, given: Any, argument: str, default: float) -> np.ndarray:
        if (entries := {} if given is None else labelled_entries(given, argument)) is not None:
            return self.vector(entries, argument, default)
        if len(values := _as_numbers(given, argument)) not in (1, len(self.names)):
            raise ArgumentError(
                f"{argument} has {len(values)} values, but the parameters are "
                f"{listing(self.names)}. Give one for each, or a dict with some of them."
            )
        return np.broadcast_to(values, len(self.names)).copy()
