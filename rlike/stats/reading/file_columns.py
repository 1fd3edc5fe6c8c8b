"""R's rules for the names and the types of the columns in a file."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import DataError
from rlike.language.formulas.deparse import NAME_PATTERN, spell_name
from rlike.language.functions.numeric import LOGICAL_WORDS
from rlike.language.values.convert import as_factor, to_pandas, to_value
from rlike.language.values.row_labels import labels

CLASSES = ("character", "factor", "numeric", "integer", "logical", "Date", "POSIXct", "NULL")
_WHOLE = r"[-+]?[0-9]{1,18}"  # More digits may not fit in 64 bits.
_NUMBER = r"[-+]?(?:(?:[0-9]+{0}?[0-9]*|{0}[0-9]+)(?:[eE][-+]?[0-9]+)?|(?i:inf|infinity|nan))"
_FIRST_ROWS = 50  # Text usually shows itself within these.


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


def _fields(column: pd.Series) -> pd.Series:
    """The text without its spaces, and NA where that leaves nothing."""
    stripped = column.str.strip()
    return stripped.mask(stripped == "")


def _matches(fields: pd.Series, pattern: str) -> bool:
    parts = (fields.iloc[:_FIRST_ROWS], fields)
    return all(part.dropna().str.fullmatch(pattern).all() for part in parts)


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


def typed(column: pd.Series, decimal: str) -> pd.Series:
    """Text as logicals or numbers, if all of it that is not blank reads as such."""
    patterns = _patterns(decimal)
    is_value = re.compile("|".join(["", *patterns.values()])).fullmatch
    first = islice(column.array, _FIRST_ROWS)
    if not all(is_value(one.strip()) for one in first if one is not pd.NA):
        return column
    fields = _fields(column)
    kind = next((kind for kind, pattern in patterns.items() if _matches(fields, pattern)), None)
    if kind == "logical" and set(fields.dropna().unique()) in ({"F"}, {"T"}):
        return column  # A file of females, or of the treated.
    if kind is None:
        return column
    if kind == "numeric" and _matches(fields, r"[-+]?[0-9]+"):
        return fields  # Whole numbers too long for 64 bits stay text, and so keep their digits.
    return _converted(fields, kind, decimal)


def as_class(column: pd.Series, name: str, kind: str, decimal: str) -> Any:
    """Text as one of R's CLASSES."""
    if kind == "character":
        return column
    if kind == "factor":
        return pd.Series(to_pandas(as_factor(to_value(column))), column.index)
    fields = _fields(column)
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


def plain(column: Any) -> Any:
    """pandas' usual types, but for whole numbers and logicals with gaps, which they cannot hold."""
    values = column.array
    if isinstance(values.dtype, pd.StringDtype):
        return values.astype(labels([""]).dtype)
    kind = getattr(values.dtype, "numpy_dtype", None)
    if kind is None or (kind.kind != "f" and values.isna().any()):
        return values
    return values.to_numpy(kind, na_value=np.nan if kind.kind == "f" else 0)
