"""Exact quartiles of values that are never in one place.

A sample says where each quartile must be, so one pass can gather the few values there. Should
that miss, or should those be too many, it takes more passes. A double's bits, read as an integer,
sort as the double does, and each pass counts the values by a longer prefix of those bits, among
those that can still be a quartile.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rlike.errors import DataError
from rlike.numerics.quantiles import QUARTILES, interpolate, neighbours

Tally: TypeAlias = tuple[np.ndarray, np.ndarray]  # Rising prefixes, and the count of each.
_BITS_PER_PASS = 22  # Three passes then cover all 64.
FEW_ENOUGH = 200_000  # So few values can all be gathered in one place.
SAMPLE_SIZE = 40_000  # The brackets then hold about 7% of the values.
_MOST_GATHERED = 20_000_000  # 160 MB.
_STANDARD_ERRORS = 4.5  # A bracket this wide misses about once in 100,000 times.
_Scan: TypeAlias = Callable[[Callable[[np.ndarray], Any], Callable[[list[Any]], Any]], Any]


def exact_quartiles(
    size: int, scan: _Scan, sample: Sequence[tuple[np.ndarray, float]] = ()
) -> np.ndarray:
    """`scan` gives a function each partition's values to overwrite, and merges the results.

    `sample` has some values from each partition, and how many values each stands for.
    """
    ranks, fractions = neighbours(size, QUARTILES)
    edges = _brackets(size, sample)
    found = None if edges is None else _from_brackets(size, ranks, edges, scan)
    return interpolate(found or _from_prefixes(size, ranks, scan), fractions)


class _Gathered(NamedTuple):
    counts: np.ndarray  # How many values are below each edge, up to each edge, and in all.
    inside: list[np.ndarray]  # The values strictly within each bracket.
    low: float
    high: float

    @classmethod
    def of(cls, edges: np.ndarray, values: np.ndarray) -> "_Gathered":
        values.sort()
        below, through = (values.searchsorted(edges, side) for side in ("left", "right"))  # type: ignore[call-overload]
        inside = [
            values[start:stop].copy() for start, stop in zip(through[::2], below[1::2], strict=True)
        ]
        ends = values[[0, -1]] if len(values) else (np.inf, -np.inf)
        return cls(np.concatenate([below, through, [len(values)]]), inside, *ends)

    @classmethod
    def merge(cls, parts: list["_Gathered"]) -> "_Gathered":
        counts, inside, lows, highs = zip(*parts, strict=True)
        joined = list(map(np.concatenate, zip(*inside, strict=True)))
        return cls(np.sum(counts, axis=0), joined, min(lows), max(highs))


def _brackets(size: int, sample: Sequence[tuple[np.ndarray, float]]) -> np.ndarray | None:
    """A low and a high edge for each of the three quartiles."""
    if not any(len(values) for values, _ in sample):
        return None
    values = np.concatenate([values for values, _ in sample])
    weights = np.concatenate([np.full(len(values), weight) for values, weight in sample])
    margin = _STANDARD_ERRORS * 0.5 * np.linalg.norm(weights) / weights.sum()
    if 6 * margin * size > _MOST_GATHERED:
        return None
    order = np.argsort(values)
    shares = np.add.outer(QUARTILES[1:-1], [-margin, margin]).ravel()
    places = np.searchsorted(weights[order].cumsum(), shares * weights.sum())
    return np.asarray(values[order].take(places, mode="clip"))


def _from_brackets(
    size: int, ranks: list[int], edges: np.ndarray, scan: _Scan
) -> list[float] | None:
    whole = scan(partial(_Gathered.of, edges), _Gathered.merge)
    _check_size(whole.counts[-1], size)
    below, through = whole.counts[:-1].reshape(2, 3, 2)
    found = [whole.low] * 2
    for bracket, (inside, ends) in enumerate(zip(whole.inside, edges.reshape(3, 2), strict=True)):
        inside.sort()
        for rank in ranks[2 + 2 * bracket : 4 + 2 * bracket]:
            if not below[bracket, 0] <= rank < through[bracket, 1]:
                return None
            place = rank - through[bracket, 0]
            found.append(inside[place] if 0 <= place < len(inside) else ends[int(place >= 0)])
    return [*found, whole.high, whole.high]


def _check_size(found: int, expected: int) -> None:
    if found != expected:
        raise DataError("The Dask data differ from one pass to the next. Call .persist() first.")


def _sortable(bits: np.ndarray) -> np.ndarray:
    """Flip the negative values' bits. This is its own inverse."""
    return np.asarray(bits ^ ((bits >> 63) & np.int64(2**63 - 1)))


def _tally(candidates: np.ndarray, unknown: int, remaining: int, values: np.ndarray) -> Tally:
    keys = _sortable(values.view(np.int64))
    if unknown < 64:
        keys = keys[np.isin(keys >> unknown, candidates, kind="sort")]
    return np.unique(keys >> remaining, return_counts=True)


def _merge_tallies(parts: list[Tally]) -> Tally:
    prefixes, counts = map(np.concatenate, zip(*parts, strict=True))
    distinct, places = np.unique(prefixes, return_inverse=True)
    return distinct, np.bincount(places, counts).astype(np.int64)


def _from_prefixes(size: int, wanted: list[int], scan: _Scan) -> list[float]:
    ranks = np.array(wanted)  # Among the values that are still candidates.
    candidates, unknown = np.zeros(0, dtype=np.int64), 64
    while unknown:
        remaining = 0 if size <= FEW_ENOUGH else max(0, unknown - _BITS_PER_PASS)
        prefixes, counts = scan(partial(_tally, candidates, unknown, remaining), _merge_tallies)
        _check_size(counts.sum(), size)
        places = np.searchsorted(counts.cumsum(), ranks, side="right")
        ruled_out = counts.copy()
        ruled_out[places] = 0
        ranks -= ruled_out.cumsum()[places]
        size -= int(ruled_out.sum())
        candidates, unknown = np.unique(prefixes[places]), remaining
    return list(_sortable(prefixes[places]).view(float).tolist())
