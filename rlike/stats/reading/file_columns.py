"""R's rules for the names and the types of the columns in a file."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import DataError
from rlike.language.formulas.deparse import NAME_PATTERN, spell_name
from rlike.language.functions.numeric import LOGICAL_WORDS
from rlike.language.values.convert import as_factor, to_pandas, to_value
from rlike.language.values.gaps import nullable

CLASSES = ("character", "factor", "numeric", "integer", "logical", "Date", "POSIXct", "NULL")
_WHOLE = r"[-+]?[0-9]{1,18}"  # More digits may not fit in 64 bits.
_NUMBER = r"[-+]?(?:(?:[0-9]+{0}?[0-9]*|{0}[0-9]+)(?:[eE][-+]?[0-9]+)?|(?i:inf|infinity|nan))"
_FIRST_ROWS = 50  # A column of text can usually be recognised from this many rows.


def make_names(names: Sequence[str]) -> list[str]:
    """Names that need no backticks, and do not repeat. Those that were valid are kept first."""
    valid = [name if re.match(NAME_PATTERN, name) else f"X{name}" for name in names]
    valid = [re.sub(r"[^\w.]", ".", name) for name in valid]
    valid = [name if spell_name(name) == name else f"{name}." for name in valid]
    taken, uses = set(valid), Counter[str]()
    for place in sorted(range(len(names)), key=lambda place: valid[place] != names[place]):
        stem = valid[place]
        if uses[stem]:
            while f"{stem}.{uses[stem]}" in taken:
                uses[stem] += 1
            valid[place] = f"{stem}.{uses[stem]}"
            taken.add(valid[place])
        uses[stem] += 1
    return valid


def _fields(column: pd.Series, na_strings: Sequence[str]) -> pd.Series:
    """The text without its spaces, and NA where that leaves nothing or a mark for NA."""
    stripped = column.str.strip()
    return stripped.mask(stripped.isin(["", *na_strings]))


def _matches(fields: pd.Series, pattern: str) -> bool:
    return bool(fields.str.fullmatch(pattern, na=True).all())


def _patterns(decimal: str) -> dict[str, str]:
    number = _NUMBER.format(re.escape(decimal))
    return {"logical": "|".join(LOGICAL_WORDS), "integer": _WHOLE, "numeric": number}


def _converted(fields: pd.Series, kind: str, decimal: str) -> pd.Series:
    if kind == "logical":
        return fields.map(LOGICAL_WORDS).astype("boolean")
    if kind == "integer":
        return (
            fields.fillna("0").str.lstrip("+").astype(np.int64).astype("Int64").mask(fields.isna())
        )
    return (fields if decimal == "." else fields.str.replace(decimal, ".")).astype(float)


def typed(column: pd.Series, decimal: str, na_strings: Sequence[str]) -> pd.Series:
    """Text as logicals or numbers, if all of it that is not blank reads as such."""
    patterns = _patterns(decimal)
    first = {one.strip() for one in column.array[:_FIRST_ROWS].dropna()} - {"", *na_strings}
    possible = [
        kind
        for kind, pattern in patterns.items()
        if all(re.fullmatch(pattern, one) for one in first)
    ]
    if not possible:
        return column
    fields = _fields(column, na_strings)
    kind = next((kind for kind in possible if _matches(fields, patterns[kind])), None)
    if kind == "logical" and set(fields.dropna().unique()) in ({"F"}, {"T"}):
        return column  # A column of only F or only T may well mean female or treated.
    if kind is None:
        return column
    if kind == "numeric" and _matches(fields, r"[-+]?[0-9]+"):
        return fields  # Whole numbers too long for 64 bits stay text, and so keep their digits.
    return _converted(fields, kind, decimal)


def as_class(
    column: pd.Series, name: str, kind: str, decimal: str, na_strings: Sequence[str]
) -> Any:
    """Text as one of R's CLASSES."""
    if kind == "character":
        return column
    if kind == "factor":
        return pd.Series(
            to_pandas(replace(as_factor(to_value(column)), numbered=True)), column.index
        )
    fields = _fields(column, na_strings)
    if pattern := _patterns(decimal).get(kind):
        faulty = ~fields.str.fullmatch(pattern, na=True)
        if not faulty.any():
            return _converted(fields, kind, decimal)
    else:
        times = pd.to_datetime(fields, format="ISO8601", errors="coerce")
        if not (faulty := times.isna() & fields.notna()).any():
            return times.dt.date if kind == "Date" else times
    row = int(faulty.to_numpy(bool).argmax())
    raise DataError(
        f"colClasses makes {name!r} {kind}, but its row {row + 1} is {column.iloc[row]!r}."
    )


def plain(column: pd.Series) -> Any:
    """A column's values in pandas' usual types, or in nullable ones if it has gaps."""
    values = column.array
    if isinstance(values.dtype, pd.StringDtype):
        return values if column.hasnans else values.astype(pd.Index([""]).dtype)
    kind = getattr(values.dtype, "numpy_dtype", None)
    if kind is not None and kind.kind == "f":  # The text NaN is a gap too.
        return nullable(values.to_numpy(kind, na_value=np.nan))
    return values if kind is None or column.hasnans else values.to_numpy(kind)
