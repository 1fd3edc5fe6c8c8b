"""The groups of a grouping factor, which may be of any type or combine several variables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from rlike.engine.design.frame import ModelFrame
from rlike.errors import DataError
from rlike.language.values.convert import as_factor, in_zone
from rlike.language.values.exact import distinct
from rlike.language.values.kinds import (
    SECONDS_PER_DAY,
    Factor,
    Time,
    Value,
    changed_type,
    kind_of,
    missing_rows,
    read_numbers,
    stored_array,
)
from rlike.language.values.level_names import level_values


@dataclass(frozen=True, eq=False)
class Groups:
    """Groups are numbered in the order found. They are named and sorted only for display."""

    prototypes: Mapping[str, Value]  # The prototypes of the grouping variables.
    keys: tuple[Any, ...]  # Each group's value, or its tuple of values.

    @classmethod
    def of(cls, prototypes: Mapping[str, Value], frame: ModelFrame) -> "Groups":
        return cls(prototypes, _numbered(prototypes, frame)[1])

    @classmethod
    def merge(cls, parts: Sequence["Groups"]) -> "Groups":
        return cls(parts[0].prototypes, tuple(dict.fromkeys(chain(*(one.keys for one in parts)))))

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def name(self) -> str:
        return ":".join(label.strip("`") for label in self.prototypes)

    def codes(self, frame: ModelFrame) -> np.ndarray:
        """The group of each row in use, and -1 for one that is new."""
        codes, keys = _numbered(self.prototypes, frame)
        if keys == self.keys:
            return codes
        return np.array([self._places.get(key, -1) for key in keys], dtype=np.intp).take(codes)

    @cached_property
    def _places(self) -> dict[Any, int]:
        return {key: place for place, key in enumerate(self.keys)}

    @cached_property
    def in_order(self) -> tuple[np.ndarray, pd.Index]:
        """The groups in the order of R's levels, and those levels as labels that match the data."""
        columns = zip(*self.keys, strict=True) if len(self.prototypes) > 1 else [self.keys]
        factors = list(map(_as_factor, self.prototypes.values(), columns))
        order = np.lexsort([factor.codes for factor in reversed(factors)])
        if len(factors) == 1:
            [prototype], [factor] = self.prototypes.values(), factors
            is_numbered = prototype.numbered if isinstance(prototype, Factor) else factor.numbered
            return order, level_values(factor.levels, numbered=is_numbered).take(
                factor.codes[order]
            )
        return order, pd.Index(
            list(map(":".join, zip(*(f.labels()[order] for f in factors), strict=True)))
        )


def _as_factor(prototype: Value, keys: Sequence[Any]) -> Factor:
    if isinstance(prototype, Factor):
        codes = pd.Index(prototype.levels).get_indexer(list(keys))
        return as_factor(Factor(codes, prototype.levels, prototype.kind))
    if isinstance(prototype, Time):
        unit = SECONDS_PER_DAY if prototype.kind == "date" else 1
        return as_factor(replace(prototype, counts=np.array(keys) / unit))
    return as_factor(np.array(keys))


def _numbered(prototypes: Mapping[str, Value], frame: ModelFrame) -> tuple[np.ndarray, tuple]:
    """A number for each row's group, and the key of each number."""
    coded = [_coded(label, fitted, frame.value(label)) for label, fitted in prototypes.items()]
    codes = coded[0][0]
    if len(coded) == 1:
        return coded[0]
    for inner, keys in coded[1:]:
        codes, used = pd.factorize(codes * len(keys) + inner)
    examples = np.empty(len(used), dtype=np.intp)
    examples[codes] = np.arange(len(codes))
    columns = (map(keys.__getitem__, inner[examples].tolist()) for inner, keys in coded)
    return codes, tuple(zip(*columns, strict=True))


def _coded(label: str, fitted: Value, value: Value) -> tuple[np.ndarray, tuple]:
    """Codes into a variable's distinct values. In new data, NA counts as a new value."""
    if isinstance(fitted, Time) != isinstance(value, Time) and not missing_rows(value).all():
        raise changed_type(label, kind_of(fitted), value)
    if isinstance(fitted, Time) and isinstance(value, Time):
        local = in_zone(value, fitted.zone, label) if value.kind == "timestamp" else value
        value = np.asarray(local.seconds())
    keys: tuple[Any, ...]
    if isinstance(value, Factor):
        value = value.without_unused_levels()
        codes, keys = value.codes, value.levels
    elif stored_array(value).size > len(value):
        raise DataError(f"The grouping factor {label!r} must be one column, not a matrix.")
    else:
        codes, found = distinct(stored_array(value))
        keys = tuple(found.tolist())
        has_fractions = found.dtype.kind == "f" and (found != found.round()).any()
        if has_fractions and not isinstance(fitted, Time):
            merged = as_factor(value)  # As in factor(), 0.1 + 0.2 is 0.3.
            codes, keys = merged.codes, tuple(map(float, merged.levels))
    # In new data, 308 may stand for "308", or the other way round.
    if isinstance(fitted, Factor) and not isinstance(value, Factor):
        names: dict[Any, Any] = dict(zip(_numbers(fitted.levels), fitted.levels, strict=True))
        keys = tuple(names.get(key) for key in keys)
    elif isinstance(value, Factor) and not isinstance(fitted, Factor):
        keys = tuple(_numbers(keys))
    codes = codes.astype(np.intp)
    return (codes + 1, (None, *keys)) if codes.min(initial=0) < 0 else (codes, keys)


def _numbers(names: Sequence[str]) -> list[Any]:
    """Names as numbers. Whole numbers are read as int, so that long IDs are not rounded."""
    pairs = zip(names, read_numbers(names).tolist(), strict=True)
    return [int(name) if name.isdecimal() else number for name, number in pairs]
