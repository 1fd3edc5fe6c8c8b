"""The names of levels. A name depends on the value alone, and tells it from every other value."""

import datetime
import re
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from rlike.language.values.kinds import Time
from rlike.printing.numbers import number_label
from rlike.settings import settings

_NANOSECONDS = 10**9
_WHOLE = re.compile(r"-?[0-9]+")


class Level(str):
    """A level's name, with the value that the name does not spell: 1/3, True or a date."""

    __slots__ = ("value",)
    value: Any

    @classmethod
    def of(cls, name: str, value: Any) -> "Level":
        level = cls(name)
        level.value = value
        return level


LOGICAL_LEVELS = Level.of("FALSE", False), Level.of("TRUE", True)


def value_of(level: Any) -> Any:
    return level.value if isinstance(level, Level) else level


def name_of(value: Any) -> str:
    """The name that one value has as a level."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return LOGICAL_LEVELS[int(value)]
    if value is None or value is pd.NA or value != value:
        return "<NA>"
    if isinstance(value, Real):
        return number_names(np.array([value]))[0]
    if isinstance(value, datetime.datetime | datetime.timedelta):
        return names_of(pd.Index([value]))[0]
    return str(value)


def names_of(index: pd.Index) -> list[str]:
    """The name of each label."""
    if index.dtype.kind in "iuf" and not index.hasnans:
        return number_names(index.to_numpy())
    if isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex) and not index.hasnans:
        kind: Any = "duration" if index.dtype.kind == "m" else "timestamp"
        zone = getattr(index, "tz", None)
        times = (index.tz_convert(None) if zone else index).to_numpy()
        if times.dtype.name.endswith("[ns]"):
            return time_names(Time(times.view(np.int64), kind, zone))
        return time_names(
            Time((times - times.dtype.type(0, "s")) / np.timedelta64(1, "s"), kind, zone)
        )
    return list(map(name_of, index.tolist()))


class LevelNames(list[str]):
    """The names of some labels, which stay at hand as `labels`."""

    def __init__(self, labels: pd.Index, names: Sequence[str] | None = None) -> None:
        super().__init__(names_of(labels) if names is None else names)
        self.labels = labels.rename(None)

    def __reduce__(self) -> tuple[Any, ...]:
        return LevelNames, (self.labels, list(self))


def with_values(levels: Sequence[str]) -> list[str]:
    """Names that each remember their own label, so that they can be mixed with others."""
    if not isinstance(levels, LevelNames):
        return list(levels)
    pairs = zip(levels, levels.labels.array, strict=True)
    return [name if isinstance(value, str) else Level.of(name, value) for name, value in pairs]


def level_values(levels: Sequence[str], *, numbered: bool = False) -> pd.Index:
    """What levels stand for. `numbered` ones stay text unless each is the name of a number."""
    if isinstance(levels, LevelNames):
        return levels.labels.view()
    if numbered and (found := _as_numbers(levels)) is not None:
        return found
    return pd.Index(list(map(value_of, levels)), dtype=None if len(levels) else object)


def _as_numbers(levels: Sequence[str]) -> pd.Index | None:
    spelled = [level for level in levels if not isinstance(level, Level)]
    try:
        is_whole = all(map(_WHOLE.fullmatch, spelled))
        numbers = list(map(int if is_whole else float, spelled))
    except ValueError:
        return None
    if names_of(pd.Index(numbers)) != spelled:  # Such as 007 or 1.50, which are codes.
        return None
    if len(spelled) < len(levels):
        rest = iter(numbers)
        numbers = [level.value if isinstance(level, Level) else next(rest) for level in levels]
    found = pd.Index(numbers)
    return found if found.is_unique else None


def level_of(axis: pd.Index, key: Any) -> Any:
    """`key`, with each name replaced by the label of `axis` that it stands for.

    `key` is one label, a list of labels, or a dict with labels as its keys.
    """
    is_several = isinstance(key, list | dict | np.ndarray | pd.Index)
    words = [one for one in (key if is_several else [key]) if isinstance(one, str)]
    if not words or axis.nlevels > 1 or all(word in set(axis) for word in words):
        return key
    named = dict(zip(names_of(axis), axis, strict=True))
    if isinstance(key, dict):
        return {named.get(label, label): one for label, one in key.items()}
    return [named.get(one, one) for one in key] if is_several else named.get(key, key)


def number_names(values: np.ndarray) -> list[str]:
    """As in R, doubles that agree to 15 digits share a name. Whole numbers never do."""
    if values.dtype.kind != "f":
        return list(map(str, values.tolist()))
    # Use the shortest digits of the float32: 0.1, not 0.100000001490116.
    if values.dtype == np.float32:
        return list(map(Level.of, number_names(values.astype(str).astype(float)), values))
    pairs = zip(map(_double_name, values.tolist()), values.tolist(), strict=True)
    return [name if float(name) == value else Level.of(name, value) for name, value in pairs]


def _double_name(value: float) -> str:
    name = f"{value:.15g}"
    if 1e-3 <= abs(value) < 1e14 and not name.endswith("00000") and settings.scipen >= 0:
        return name  # Scientific notation cannot be narrower.
    name = number_label(value)
    is_rounded = abs(value) >= 1e15 and float(name) != value
    return repr(value).removesuffix(".0") if is_rounded else name


def time_levels(time: Time) -> list[Level]:
    """`time_names`, each of which remembers its time."""
    if time.counts.dtype.kind == "i":
        moments = pd.Index(time.counts.astype("m8[ns]" if time.kind == "duration" else "M8[ns]"))
        moments = moments.tz_localize("UTC").tz_convert(time.zone) if time.zone else moments
    else:
        moments = time.to_pandas()
    return list(map(Level.of, time_names(time), moments.date if time.kind == "date" else moments))


def time_names(time: Time) -> list[str]:
    """Names for distinct `counts`, which are nanoseconds if they are integers."""
    is_exact = time.counts.dtype.kind == "i"
    if time.kind == "duration":
        if not is_exact:
            return number_names(time.counts)
        return [
            f"{'-' * (count < 0)}{abs(count) // _NANOSECONDS}{_fraction(abs(count))}"
            for count in time.counts.tolist()
        ]
    if time.kind == "date":
        return list(time.to_pandas().strftime("%Y-%m-%d"))
    moments = pd.DatetimeIndex(time.counts.astype("M8[ns]")) if is_exact else time.to_pandas()
    if is_exact and time.zone:
        moments = moments.tz_localize("UTC").tz_convert(time.zone)
    fractions = (moments.microsecond * 1000 + moments.nanosecond).tolist()
    seconds = np.datetime_as_string(moments.tz_localize(None).to_numpy(), "s").tolist()
    names = [
        (second + _fraction(fraction)).removesuffix("T00:00:00").replace("T", " ")
        for second, fraction in zip(seconds, fractions, strict=True)
    ]
    if time.zone:  # When clocks go back, an hour comes twice.
        repeated = moments.tz_localize(None).tz_localize(time.zone, ambiguous="NaT").isna()
        for place in np.flatnonzero(repeated):
            names[place] += moments[place].strftime(" %z")
    return names


def _fraction(nanoseconds: int) -> str:
    return f".{nanoseconds % _NANOSECONDS:09}".rstrip("0").rstrip(".")
