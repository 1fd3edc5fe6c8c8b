"""What terms learn from the training data: a mean, knots, levels.

A fit keeps it, so that `predict` transforms new data as the training data were. Each fact is a
reduction whose partial results merge, so it can also be learned one partition at a time.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from rlike.language.values.kinds import read_numbers
from rlike.language.values.levels import level_value
from rlike.numerics import precise

Merge: TypeAlias = Callable[[list[Any]], Any]
Parts: TypeAlias = dict[Hashable, tuple[Any, Merge]]
_Result = TypeVar("_Result")


class Unsettled(Exception):
    """One partition cannot go on until all partitions have merged their parts of some facts."""

    def __init__(self, parts: Parts) -> None:
        self.parts = parts


def settle_all(steps: Iterable[Callable[[], _Result]]) -> list[_Result]:
    """Run every step even if some are unsettled, so that one pass over the data serves them all."""
    results = []
    parts: Parts = {}
    for step in steps:
        try:
            results.append(step())
        except Unsettled as unsettled:
            parts |= unsettled.parts
    if parts:
        raise Unsettled(parts)
    return results


@dataclass
class Memory:
    """What functions such as `poly` learnt from the fitted rows, to use on new ones."""

    facts: dict[Hashable, Any] = field(default_factory=dict)
    partitioned: bool = False

    def copy(self) -> "Memory":
        return Memory(dict(self.facts), self.partitioned)


class Moments(NamedTuple):
    """A mergeable summary of the values that are not missing."""

    size: int
    missing: int
    mean: float
    squares: float  # The sum of squares about the mean.
    low: float
    high: float

    @classmethod
    def of(cls, values: np.ndarray) -> "Moments":
        missing = np.isnan(values)
        present = values[~missing] if missing.any() else values.ravel()
        if not present.size:
            return cls(0, values.size, np.nan, 0.0, np.inf, -np.inf)
        mean = precise.mean(present)
        deviations = present - mean
        squares = np.square(deviations, out=deviations).sum()
        return cls(present.size, int(missing.sum()), mean, squares, present.min(), present.max())

    @classmethod
    def merge(cls, parts: list["Moments"]) -> "Moments":
        missing = sum(part.missing for part in parts)
        filled = [part for part in parts if part.size]
        if not filled:
            return parts[0]._replace(missing=missing)
        sizes, _, means, squares, lows, highs = np.array(filled).T
        mean = means[0] + np.average(means - means[0], weights=sizes)
        total = squares.sum() + sizes @ (means - mean) ** 2
        return cls(int(sizes.sum()), missing, mean, total, lows.min(), highs.max())

    @property
    def variance(self) -> float:
        return self.squares / (self.size - 1) if self.size > 1 else np.nan


def merge_levels(
    sort_text: Callable[[list[str]], list[str]], numbered: bool, parts: Sequence[tuple[str, ...]]
) -> tuple[str, ...]:
    """The levels of all partitions, if possible in an order that agrees with that of each one."""
    if numbered:  # One partition may hold integers, and another doubles.
        names = {level_value(level): level for part in parts for level in part}
        parts = [tuple(names[level_value(level)] for level in part) for part in parts]
    union = list(dict.fromkeys(level for part in parts for level in part))
    longest = max(parts, key=len)
    natural = _by_value(union) if numbered else sort_text(union)
    for order in (longest, natural, sorted(union)):
        rank = {level: place for place, level in enumerate(order)}
        if len(order) == len(union) and all(
            list(one) == sorted(one, key=rank.__getitem__) for one in parts
        ):
            return tuple(order)
    return tuple(union)


def _by_value(levels: list[str]) -> list[str]:
    """Long integers can share a double, so among those the exact value decides."""
    ranked = sorted(levels, key=lambda level: (isinstance(key := level_value(level), str), key))
    return [ranked[place] for place in np.argsort(read_numbers(ranked), kind="stable")]
