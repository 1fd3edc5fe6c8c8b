"""Keeping integers exact where they are held as doubles: beside an NA, or as nanoseconds."""

from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import DataError

WHOLE_IN_DOUBLE = 2**53  # From here on, neighbouring integers share a double.
FIRST_IN_SCIENTIFIC = 100_000  # R names this double 1e+05, but the integer 100000.


class Exact(np.ndarray):
    """Doubles that remember the integers that they were made from. Arithmetic forgets them."""

    integers: np.ndarray | None = None

    @classmethod
    def of(cls, doubles: np.ndarray, integers: np.ndarray) -> "Exact":
        exact = doubles.view(cls)
        exact.integers = integers
        return exact

    def __getitem__(self, key: Any) -> Any:
        part = np.asarray(self)[key]
        if self.integers is None or not isinstance(part, np.ndarray):
            return part
        return Exact.of(part, self.integers[key])

    def __array_wrap__(self, array: Any, context: Any = None, scalar: bool = False) -> Any:
        return np.asarray(array)[()]

    def __reduce__(self) -> tuple[Any, ...]:
        return Exact.of, (np.asarray(self), self.integers)


def with_gaps(integers: np.ndarray, missing: np.ndarray) -> np.ndarray:
    """Integers as a value, with NaN where they are missing."""
    if integers.dtype.kind in "iu" and not missing.any():
        return integers
    doubles = integers.astype(float)
    is_large = np.abs(doubles).max(initial=0) >= FIRST_IN_SCIENTIFIC
    doubles[missing] = np.nan
    return Exact.of(doubles, integers.copy()) if is_large else doubles


def integers_of(value: object) -> np.ndarray | None:
    if isinstance(value, np.ndarray) and value.dtype.kind in "iu":
        return value
    return getattr(value, "integers", None)


def is_long(values: np.ndarray) -> bool:
    """Whether some value is beyond the integers that doubles tell apart."""
    return bool(((values >= WHOLE_IN_DOUBLE) | (values <= -WHOLE_IN_DOUBLE)).any())


def long_integers(value: object) -> np.ndarray | None:
    """A value's integers, if doubles would round some of them."""
    integers = integers_of(value)
    return integers if integers is not None and is_long(np.asarray(value, float)) else None


def refuse_rounded(label: str, value: object) -> None:
    """Refuse group labels that may be rounded: beside an NA, pandas reads integers as doubles."""
    if not isinstance(value, np.ndarray) or integers_of(value) is not None:
        return
    if np.isnan(value).any() and is_long(value[np.abs(value) < 2.0**64]):
        raise DataError(
            f"{label!r} is in doubles, which round long integers into one another. "
            "Read IDs as text or as Int64."
        )


def distinct(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A code for each value, with -1 for NaN, and the rising values that the codes stand for."""
    if (integers := getattr(values, "integers", None)) is not None:
        codes, present = np.full(len(values), -1, np.int32), ~np.isnan(values)
        codes[present], found = distinct(integers[present])
        return codes, found
    values = np.asarray(values).ravel()
    if values.dtype.kind == "i" and len(values):
        low, high = int(values.min()), int(values.max())
        if high - low <= len(values):
            return _distinct_in_range(values, low, high)
    codes, found = pd.factorize(values, sort=True)
    return codes.astype(np.int32), found


def _distinct_in_range(values: np.ndarray, low: int, high: int) -> tuple[np.ndarray, np.ndarray]:
    """`distinct` for a narrow range of integers, where flags save hashing and sorting."""
    places = np.subtract(
        values, np.int64(low), out=np.empty(len(values), np.int32), casting="unsafe"
    )
    seen = occurring(places, high - low + 1)
    if not seen.all():
        places = (np.cumsum(seen, dtype=np.int32) - 1).take(places)
    return places, np.flatnonzero(seen) + low


def occurring(codes: np.ndarray, count: int) -> np.ndarray:
    """Which of `count` codes occur. The first rows usually settle it."""
    seen = np.zeros(count + 1, dtype=bool)  # The code -1, for NA, lands in the spare last place.
    start, size = 0, max(4096, count)
    while start < len(codes) and not seen[:-1].all():
        seen[codes[start : start + size].astype(np.intp)] = True
        start, size = start + size, max(size, min(2 * size, 65536))
    return seen[:-1]
