"""Any table that users bring, as named columns that are read on demand and then never change."""

import copy
import re
from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from rlike.data.convert import COPY_ON_WRITE, from_narwhals, is_dask, to_value
from rlike.data.values import Value, stored_array
from rlike.errors import DataError, listing, suggestion

_MADE_UP_NAME = re.compile(r"X(\.?\d[\d.]*)?|V\d+")


def is_table(data: object) -> bool:
    if isinstance(data, np.ndarray):
        return data.dtype.names is not None
    return isinstance(data, pd.DataFrame | Mapping) or from_narwhals(data) is not None


def protected(column: Any) -> Any:
    """A column that later edits by the user cannot reach."""
    if isinstance(column, pd.Series | pd.DataFrame):
        return column.copy(deep=not COPY_ON_WRITE)
    mutable = np.ndarray | list | pd.api.extensions.ExtensionArray
    return copy.deepcopy(column) if isinstance(column, mutable) else column


class UserTable:
    """The columns of a table."""

    def __init__(self, data: Any, name: str = "data") -> None:
        self.data = data
        self.name = name
        self.read: dict[str, Value] = {}
        self.index: pd.Index | None = None  # None until something gives the rows labels.
        self.length: int | None = None
        self._held: list[object] = []  # While a Series lives, pandas copies before an edit.
        self._table = data
        if isinstance(data, pd.DataFrame):
            keys, self.index, self.length = data.columns.tolist(), data.index, len(data)
        elif data is None or isinstance(data, Mapping):
            keys = list(data or ())
        elif isinstance(data, np.ndarray) and data.dtype.names:
            keys, self.length = list(data.dtype.names), len(data)
        elif (table := from_narwhals(data)) is not None:
            self._table = table
            keys, self.length = self._table.columns, len(self._table)
        else:
            raise DataError(_not_a_table(data, name))
        self._keys = {str(key): key for key in keys}
        self._repeated = set()
        if len(self._keys) < len(keys):
            self._repeated = {key for key, times in Counter(map(str, keys)).items() if times > 1}

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._keys)

    def __contains__(self, name: str) -> bool:
        return name in self._keys

    def __getitem__(self, name: str) -> Value:
        if name not in self.read:
            self.read[name] = to_value(self.aligned(self.original(name), name), repr(name))
        return self.read[name]

    def original(self, name: str) -> Any:
        """A column in the user's own type, safe from later edits."""
        if name not in self:
            raise DataError(f"{name!r} is not in {self.name}.{self.hints(name)}")
        if name in self._repeated:
            raise DataError(f"{self.name} has more than one column named {name!r}. Rename one.")
        column = self._table[self._keys[name]]
        if self._table is not self.data:
            return column.to_native()
        if not (COPY_ON_WRITE and isinstance(self._table, pd.DataFrame)):
            column = protected(column)
        self._held.append(column)
        return column

    def aligned(self, column: Any, name: str, *, partial: bool = False) -> Any:
        """Match a Series to the rows by its index. `partial` lets rows that it lacks be NA."""
        if not isinstance(column, pd.Series | pd.DataFrame) or column.index is self.index:
            return column
        if self.index is None:
            if self.length in (None, len(column)):
                self.index = column.index
            return column
        if column.index.equals(self.index):
            return column
        if column.index.is_unique and column.index.nlevels == self.index.nlevels:
            found = column.index.get_indexer(self.index) >= 0
            if found.all() or (partial and found.sum() >= len(column)):
                return column.reindex(self.index)
        if len(column) != len(self.index):
            return column  # A constant, such as knots. Otherwise its length is reported later.
        raise DataError(
            f"{name!r} is a Series whose index does not match the rows of the data: it starts "
            f"{listing(column.index[:3])} and the rows start {listing(self.index[:3])}. "
            "Give both the same index, or pass .to_numpy() to match by position."
        )

    def extended(self) -> "UserTable":
        """The same rows, for reading further columns after a fit."""
        if self.data is None:
            return self.only(self.read)
        fresh = UserTable(self.data, self.name)
        if isinstance(self.data, pd.DataFrame | Mapping | np.ndarray) and not self._equals(fresh):
            fresh = self.only(self.read)
            fresh.name += " as it was fitted (it has been edited since, so fit the model again)"
        fresh.read, fresh.index = dict(self.read), self.index
        return fresh

    def _equals(self, other: "UserTable") -> bool:
        if isinstance(self.data, pd.DataFrame) and not self.data.index.equals(self.index):
            return False
        return all(name in other and _same(value, other[name]) for name, value in self.read.items())

    def only(self, names: Collection[str]) -> "UserTable":
        """Those of the named columns that were read, with no link to the user's table."""
        kept = UserTable(None, self.name)
        kept.read = {name: value for name, value in self.read.items() if name in names}
        kept._keys = {name: name for name in kept.read}
        kept.index, kept.length = self.index, self.length
        return kept

    def hints(self, name: str) -> str:
        """Sentences that help to find out why a column is not there."""
        names = self.names
        if not names:
            return ""
        hints = f"{suggestion(name, names)} The columns are {listing(names, 30)}."
        separators = [mark for mark in ";\t|," if any(mark in column for column in names)]
        if len(names) == 1 and " " in names[0] and name in names[0].split():
            separators.append(" ")
        if len(names) == 1 and f".{name}." in f".{names[0]}.":  # read_csv makes y;x into y.x.
            separators.append(";")
        if separators and len(names) <= 2:
            return f"{hints} Was the file read with the wrong separator? Try sep={separators[0]!r}."
        is_title = len(names) == 1 and not names[0].replace(".", "_").isidentifier()
        if is_title or (names[1:] and _mostly_unnamed(names)):
            options = "skip= (in pandas, skiprows=) and header="
            return f"{hints} Was the file's header on another line? See {options}."
        return hints


def _mostly_unnamed(names: tuple[str, ...]) -> bool:
    """Whether a reader made the names up, or took them from a row of numbers."""
    if any(name.startswith("Unnamed: ") or name[:1].isdigit() for name in names[1:]):
        return True
    return 2 * sum(bool(_MADE_UP_NAME.fullmatch(name)) for name in names) >= len(names)


def _same(old: Value, new: Value) -> bool:
    first, second = stored_array(old), stored_array(new)
    if first.__array_interface__ == second.__array_interface__:
        return True
    return np.array_equal(first, second, equal_nan=True)


def _not_a_table(data: object, name: str) -> str:
    if is_dask(data):
        return f"{name} is held by Dask, but this needs all its rows. Call .compute()."
    fix = "Call .collect()." if hasattr(data, "collect") else "Pass a frame or a dict of columns."
    return f"{name} is a {type(data).__name__}, not a table with named columns. {fix}"
