"""Finding a level by its name, as in `counts.loc["4", "1"]`, where the label is the number 4."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from rlike.language.values.level_names import LevelNames, level_of, value_of, with_values


def _words(key: Any) -> Iterator[str]:
    if isinstance(key, str):
        yield key
    elif isinstance(key, slice):
        yield from _words((key.start, key.stop))
    elif isinstance(key, tuple | list):
        for one in key:
            yield from _words(one)
    elif getattr(key, "ndim", 0) == 1 and key.dtype.kind in "OU":
        yield from _words(list(key))


def _named(axis: pd.Index, key: Any) -> pd.Index:
    """The axis with its labels replaced by their names, if the key uses such names."""
    if isinstance(axis.dtype, pd.StringDtype) or not (words := set(_words(key))):
        return axis
    if isinstance(axis, pd.MultiIndex):
        keys = [*key, *[None] * axis.nlevels] if isinstance(key, tuple) else [key] * axis.nlevels
        levels = list(map(_named, axis.levels, keys))
        is_same = all(new is old for new, old in zip(levels, axis.levels, strict=True))
        return axis if is_same else axis.set_levels(levels)
    names = LevelNames(axis)
    pairs = zip(names, axis, strict=True)
    if not any(name in words and not isinstance(label, str) for name, label in pairs):
        return axis
    return pd.Index(with_values(names), dtype=object, name=axis.name)


def _valued(axis: pd.Index) -> pd.Index:
    if isinstance(axis, pd.MultiIndex):
        return axis.set_levels(list(map(_valued, axis.levels)))
    return pd.Index(list(map(value_of, axis)), name=axis.name) if axis.dtype == object else axis


def _axis_keys(table: Any, key: Any) -> list[Any]:
    """The part of a key of `loc` that each axis gets."""
    if table.ndim == 1:
        return [key]
    if isinstance(key, tuple) and table.index.nlevels > 1 and all(map(np.isscalar, key)):
        return [key, None]  # As pandas reads it: the labels of one row.
    return list(key) if isinstance(key, tuple) and len(key) == 2 else [key, None]


def _by_name(table: Any, keys: list[Any], action: Callable[[Any], Any]) -> Any:
    """Apply `action` to a table, with its labels replaced by names where the keys use names."""
    axes = list(map(_named, table.axes, keys))
    if all(new is old for new, old in zip(axes, table.axes, strict=True)):
        return action(table)
    named = table.copy(deep=False)
    _set_axes(named, axes)
    found = action(named)
    if isinstance(found, pd.Series | pd.DataFrame):
        _set_axes(found, list(map(_valued, found.axes)))
    if isinstance(found, pd.Series):
        found.name = value_of(found.name)
    return found


def _set_axes(table: Any, axes: list[pd.Index]) -> None:
    for name, axis in zip(("index", "columns"), axes, strict=False):
        setattr(table, name, axis)


def _set_by_name(table: Any, keys: list[Any], action: Callable[[], None]) -> None:
    axes = list(map(_named, table.axes, keys))
    if all(new is old for new, old in zip(axes, table.axes, strict=True)):
        return action()
    _set_axes(table, axes)
    try:
        action()
    finally:
        _set_axes(table, list(map(_valued, table.axes)))


class _Locator:
    """`loc` or `at`."""

    def __init__(self, table: Any, name: str) -> None:
        self._table, self._name = table, name

    def _of(self, table: Any) -> Any:
        return getattr(super(LevelsByName, table), self._name)

    def __getitem__(self, key: Any) -> Any:
        return _by_name(self._table, _axis_keys(self._table, key), lambda one: self._of(one)[key])

    def __setitem__(self, key: Any, value: Any) -> None:
        keys = _axis_keys(self._table, key)
        _set_by_name(self._table, keys, lambda: self._of(self._table).__setitem__(key, value))

    def __call__(self, axis: Any = None) -> Any:
        return self._of(self._table)(axis)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._of(self._table), name)


class LevelsByName:
    """For a Series or a DataFrame whose labels are levels. pandas itself finds them by value."""

    @property
    def loc(self) -> Any:
        return _Locator(self, "loc")

    @property
    def at(self) -> Any:
        return _Locator(self, "at")

    def _bracket_keys(self: Any, key: Any) -> list[Any]:
        return [key] if self.ndim == 1 else [key, None] if isinstance(key, slice) else [None, key]

    def __getitem__(self, key: Any) -> Any:
        keys = self._bracket_keys(key)
        return _by_name(self, keys, lambda one: super().__getitem__(key))  # type: ignore[misc]

    def __setitem__(self, key: Any, value: Any) -> None:
        assign = super().__setitem__  # type: ignore[misc]
        _set_by_name(self, self._bracket_keys(key), lambda: assign(key, value))

    def __contains__(self: Any, key: Any) -> bool:
        return key in _named(self.axes[-1], key)

    def _relabelled(self: Any, method: str, labels: Any, options: dict[str, Any]) -> Any:
        """Call a method that takes labels as `labels` and `axis`, or as `index` and `columns`."""
        keys = [options.get("index"), options.get("columns")]
        if labels is not None:
            keys[options.get("axis") in (1, "columns")] = labels
        spelled = [level_of(axis, key) for axis, key in zip(self.axes, keys, strict=False)]
        given = dict(zip(("index", "columns"), spelled, strict=False))
        options = {name: one for name, one in options.items() if name != "axis"}
        options |= {name: one for name, one in given.items() if one is not None}
        return getattr(super(), method)(**options)

    def reindex(self, labels: Any = None, **options: Any) -> Any:
        return self._relabelled("reindex", labels, options)

    def drop(self, labels: Any = None, **options: Any) -> Any:
        return self._relabelled("drop", labels, options)

    def rename(self: Any, mapper: Any = None, **options: Any) -> Any:
        if self.ndim == 2:
            return self._relabelled("rename", mapper, options)
        mapper = options.pop("index", mapper)
        mapper = level_of(self.index, mapper) if isinstance(mapper, dict) else mapper
        return super().rename(mapper, **options)  # type: ignore[misc]

    def xs(self: Any, key: Any, axis: Any = 0, level: Any = None, drop_level: bool = True) -> Any:
        own = self.axes[axis in (1, "columns")]
        if isinstance(key, str):
            key = level_of(own.unique(level or 0), key)
        return super().xs(key, axis, level, drop_level)  # type: ignore[misc]
