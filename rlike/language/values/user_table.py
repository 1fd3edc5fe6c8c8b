"""Any table that users bring, as named columns that are read on demand and then never change."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import DataError, listing, suggestion
from rlike.language.values.convert import from_narwhals, has_named_columns, is_dask, to_value
from rlike.language.values.kinds import Value, stored_array
from rlike.language.values.ownership import copied, copied_together, protected, read_only
from rlike.language.values.row_labels import LABELLED, on_rows, unmatched

_MADE_UP_NAME = re.compile(r"X(\.?\d[\d.]*)?|V\d+")


def is_table(data: object) -> bool:
    if isinstance(data, np.ndarray):
        return data.dtype.names is not None or has_named_columns(data)
    return isinstance(data, pd.DataFrame | Mapping) or from_narwhals(data) is not None


class UserTable:
    """The columns of a table. Those of a `lasting` one are safe from any later edit."""

    def __init__(self, data: Any, name: str = "data", *, lasting: bool = False) -> None:
        self.lasting = lasting
        self.data = data
        self.name = name
        self.read: dict[str, Value] = {}
        self.index: pd.Index | None = None  # None until something gives the rows labels.
        self.length: int | None = None
        self._table = data
        if isinstance(data, pd.DataFrame):
            keys, self.index, self.length = data.columns.tolist(), data.index, len(data)
        elif data is None or isinstance(data, Mapping):
            keys = list(data or ())
        elif isinstance(data, np.ndarray) and data.dtype.names:
            keys, self.length = list(data.dtype.names), len(data)
        elif has_named_columns(data):
            keys, self.length = list(data.columns), len(data)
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
            self.read[name] = self._value(name)
        return self.read[name]

    def read_together(self, names: Iterable[str]) -> None:
        """Read some columns of a lasting frame now, which is quicker than one by one."""
        if self.lasting and self.length is not None:
            new = [name for name in dict.fromkeys(names) if name in self and name not in self.read]
            values = [to_value(self._column(name), repr(name)) for name in new]
            self.read.update(zip(new, copied_together(values), strict=True))

    def _value(self, name: str) -> Value:
        column = self._column(name)
        value = to_value(self.aligned(column, name, reorder=False), repr(name))
        return copied(value) if self.lasting else read_only(value)

    def _key(self, name: str) -> Any:
        if name not in self._keys:
            raise DataError(f"{name!r} is not in {self.name}.{self.hints(name)}")
        if name in self._repeated:
            raise DataError(f"{self.name} has more than one column named {name!r}. Rename one.")
        return self._keys[name]

    def _column(self, name: str) -> Any:
        column = self._table[self._key(name)]
        return column if self._table is self.data else column.to_native()

    def original(self, name: str) -> Any:
        """A copy of a column, in the user's own type."""
        column = self._column(name)
        is_copied = isinstance(column, (np.ndarray, pd.api.extensions.ExtensionArray, *LABELLED))
        return protected(column) if is_copied else column

    def aligned(
        self, column: Any, name: str, *, partial: bool = False, reorder: bool = True
    ) -> Any:
        """Match a Series to the rows by its index. `partial` lets rows that it lacks be NA."""
        if not isinstance(column, LABELLED) or column.index is self.index:
            return column
        if self.index is None:
            if self.length in (None, len(column)):
                self.index = column.index
            return column
        matched = on_rows(column, self.index, repr(name), reorder=reorder, partial=partial)
        if matched is None and len(column) == len(self.index):
            raise unmatched(column, self.index, repr(name))
        # A Series of another length is either a constant, such as knots, or a mistake that is
        # reported later.
        return column if matched is None else matched

    def extended(self) -> "UserTable":
        """The same rows, for reading further columns after a fit."""
        if self.data is None:
            return self.only(self.read)
        fresh = UserTable(self.data, self.name)
        if isinstance(self.data, pd.DataFrame | Mapping | np.ndarray) and not self._equals(fresh):
            fresh = self.only(self.read)
            fresh.name += " as it was fitted (it has been edited since, so fit the model again)"
        fresh.read, fresh.index, fresh.lasting = dict(self.read), self.index, True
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
    return np.array_equal(first, second) or np.array_equal(first, second, equal_nan=True)


def _not_a_table(data: object, name: str) -> str:
    if is_dask(data):
        return f"{name} is held by Dask, but this needs all its rows. Call .compute()."
    fix = "Call .collect()." if hasattr(data, "collect") else "Pass a frame or a dict of columns."
    return f"{name} is a {type(data).__name__}, not a table with named columns. {fix}"
