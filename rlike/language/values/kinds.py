"""The kinds of value in a formula. Plain numbers are NumPy arrays, with NaN for NA."""

import datetime
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np
import pandas as pd

from rlike.errors import DataError
from rlike.language.values.collation import collate
from rlike.language.values.exact import occurring

SECONDS_PER_DAY = 86400.0


@dataclass(frozen=True, eq=False)
class Factor:
    """Codes into levels, with -1 for NA. Text and logicals are held this way too."""

    codes: np.ndarray
    levels: tuple[str, ...]
    kind: Literal["factor", "ordered", "text", "logical"] = "factor"
    contrast: Any = None
    numbered: bool = False  # The user's categories are numbers, so numbers may stand for them.
    stands_for: str = ""  # For text made from objects that are not categories, what they were.

    def __len__(self) -> int:
        return len(self.codes)

    def lookup(self, per_level: Sequence[Any] | np.ndarray, missing: Any) -> np.ndarray:
        """One entry per row, from one entry per level."""
        return np.concatenate([per_level, [missing]]).take(self.codes)

    def labels(self) -> np.ndarray:
        return self.lookup(np.array(self.levels, dtype=object), None)

    def recoded(self, levels: Sequence[str]) -> "Factor":
        """The same values on other levels. A value that is not among them becomes NA."""
        if levels is self.levels or tuple(levels) == self.levels:
            return self
        place = {level: code for code, level in enumerate(levels)}
        places = np.array([place.get(level, -1) for level in self.levels], dtype=np.int32)
        return replace(self, codes=self.lookup(places, np.int32(-1)), levels=tuple(levels))

    def renamed(self, labels: Sequence[str]) -> "Factor":
        """Give each level a new name. Levels that get the same name merge."""
        return replace(self, levels=tuple(labels)).merged()

    def merged(self) -> "Factor":
        return self.recoded(tuple(dict.fromkeys(self.levels)))

    def in_order(self) -> "Factor":
        return self.recoded(collate(self.levels)) if self.kind == "text" else self

    def counts(self) -> np.ndarray:
        """The number of rows at each level."""
        return np.bincount(np.add(self.codes, 1, dtype=np.intp), minlength=len(self.levels) + 1)[1:]

    def used_levels(self) -> tuple[str, ...]:
        return self._used_levels

    @cached_property
    def _used_levels(self) -> tuple[str, ...]:
        seen = occurring(self.codes, len(self.levels))
        return self.levels if seen.all() else tuple(compress(self.levels, seen.tolist()))

    def known_to_use_all_levels(self) -> "Factor":
        vars(self)["_used_levels"] = self.levels
        return self

    def without_unused_levels(self) -> "Factor":
        return self.recoded(self.used_levels())


@dataclass(frozen=True, eq=False)
class Matrix:
    """Several numeric columns under one name. `columns[j]` is one whole column."""

    columns: np.ndarray
    names: tuple[str, ...] | None = None

    def __len__(self) -> int:
        return int(self.columns.shape[1])

    def suffixes(self) -> tuple[str, ...]:
        return self.names or tuple(str(number + 1) for number in range(len(self.columns)))


@dataclass(frozen=True, eq=False)
class Time:
    """Dates in days, or timestamps in seconds, since 1970; or durations in seconds."""

    counts: np.ndarray
    kind: Literal["date", "timestamp", "duration"]
    zone: datetime.tzinfo | None = None

    def __len__(self) -> int:
        return len(self.counts)

    def seconds(self) -> np.ndarray:
        return self.counts * SECONDS_PER_DAY if self.kind == "date" else self.counts

    def to_pandas(self) -> Any:
        microseconds = np.round(self.seconds() * 1e6)
        if self.kind == "duration":
            return pd.TimedeltaIndex(microseconds.astype("m8[us]"))
        moments = pd.DatetimeIndex(microseconds.astype("M8[us]"))
        return moments.tz_localize("UTC").tz_convert(self.zone) if self.zone else moments


Value: TypeAlias = np.ndarray | Factor | Matrix | Time
_Value = TypeVar("_Value", bound=Value)


def kind_of(value: Value) -> str:
    if isinstance(value, Factor | Time):
        return value.kind
    return "matrix" if isinstance(value, Matrix) else "numeric"


def changed_type(name: str, fitted: str, value: Value) -> DataError:
    return DataError(
        f"{name!r} was fitted as type {fitted!r}, but in newdata it has type {kind_of(value)!r}. "
        "Convert it to the fitted type."
    )


def is_text(value: object) -> bool:
    """Whether a value is text or a factor: anything with labels in place of numbers."""
    return isinstance(value, Factor) and value.kind != "logical"


def stored_array(value: Value) -> np.ndarray:
    """The array behind a value, with the rows on its last axis."""
    if isinstance(value, np.ndarray):
        return value
    if isinstance(value, Factor):
        return value.codes
    return value.columns if isinstance(value, Matrix) else value.counts


def take(value: _Value, rows: np.ndarray | slice | None) -> _Value:
    if rows is None:
        return value
    return with_array(value, stored_array(value)[..., rows])


def with_array(value: _Value, array: np.ndarray) -> _Value:
    """A value of the same kind, on another array."""
    if isinstance(value, np.ndarray):
        return array  # type: ignore[return-value]
    _, *others = map(vars(value).get, value.__match_args__)
    return type(value)(array, *others)  # type: ignore


def missing_rows(value: Value) -> np.ndarray:
    if isinstance(value, Factor):
        return value.codes < 0
    missing = np.isnan(stored_array(value))
    return np.asarray(missing.any(axis=0)) if isinstance(value, Matrix) else missing


def logical(truth: np.ndarray, missing: np.ndarray | None = None) -> Factor:
    codes = truth.astype(np.int8)
    if missing is not None and missing.any():
        codes = np.where(missing, np.int8(-1), codes)
    return Factor(codes, ("FALSE", "TRUE"), "logical")


def text(codes: np.ndarray, distinct: Sequence[str]) -> Factor:
    """Text. Its levels are put in order only when it is used as a factor."""
    if not "".join(distinct).isascii():  # An accent may be stored apart from its letter.
        distinct = [unicodedata.normalize("NFC", label) for label in distinct]
    return Factor(codes, tuple(distinct), "text").merged()


def numbers(value: Value, name: str = "the value") -> np.ndarray:
    """A value as doubles. Only a matrix of several columns gives two dimensions."""
    if isinstance(value, np.ndarray):
        return np.asarray(value, dtype=float)
    if isinstance(value, Factor):
        if value.kind == "logical":
            return value.lookup([0.0, 1.0], np.nan)
        what = "text" if value.kind == "text" else "a factor"
        raise DataError(f"{name} is {what}{_example(value)}, but numbers are needed here.")
    array = np.asarray(stored_array(value), dtype=float)
    return array[0] if isinstance(value, Matrix) and len(array) == 1 else array


def read_numbers(labels: Sequence[str]) -> np.ndarray:
    """Labels as numbers, and NaN for those that are not."""
    return np.asarray(pd.to_numeric(np.array(labels, dtype=object), errors="coerce"), dtype=float)


def odd_level(factor: Factor) -> str | None:
    """The first level that does not read as a number, which is the likely cause of trouble."""
    odd = np.flatnonzero(np.isnan(read_numbers(factor.levels)))
    return factor.levels[odd[0]] if odd.size else None


def _example(factor: Factor) -> str:
    if not factor.levels:
        return ""
    odd = odd_level(factor)
    return f" (such as {factor.levels[0] if odd is None else odd!r})"
