"""Exact quartiles of values that are never in one place.

A double's bits, read as an integer, sort as the double does. Each pass counts the values by a
longer prefix of those bits, among those that can still be a quartile.
"""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np

from rlike.errors import DataError
from rlike.linalg.quantiles import QUARTILES, interpolate, neighbours

Tally: TypeAlias = tuple[np.ndarray, np.ndarray]  # Rising prefixes, and the count of each.
_BITS_PER_PASS = 22
_FEW_ENOUGH = 200_000


def _sortable(bits: np.ndarray) -> np.ndarray:
    """Flip the negative values' bits. This is its own inverse."""
    return np.asarray(bits ^ ((bits >> 63) & np.int64(2**63 - 1)))


def _tally(candidates: np.ndarray, unknown: int, remaining: int, values: np.ndarray) -> Tally:
    keys = _sortable(values.view(np.int64))
    if unknown < 64:
        keys = keys[np.isin(keys >> unknown, candidates, kind="sort")]
    return np.unique(keys >> remaining, return_counts=True)


def merge_tallies(parts: list[Tally]) -> Tally:
    prefixes, counts = map(np.concatenate, zip(*parts, strict=True))
    distinct, places = np.unique(prefixes, return_inverse=True)
    return distinct, np.bincount(places, counts).astype(np.int64)


def exact_quartiles(
    size: int, scan: Callable[[Callable[[np.ndarray], Tally]], Tally]
) -> np.ndarray:
    """`scan` applies a tally to each partition's values, and merges the results."""
    wanted, fractions = neighbours(size, QUARTILES)
    ranks = np.array(wanted)  # Among the values that are still candidates.
    candidates, unknown = np.zeros(0, dtype=np.int64), 64
    while unknown:
        remaining = 0 if size <= _FEW_ENOUGH else max(0, unknown - _BITS_PER_PASS)
        prefixes, counts = scan(partial(_tally, candidates, unknown, remaining))
        if counts.sum() != size:
            raise DataError(
                "The Dask data differ from one pass to the next. Call .persist() first."
            )
        places = np.searchsorted(counts.cumsum(), ranks, side="right")
        ruled_out = counts.copy()
        ruled_out[places] = 0
        ranks -= ruled_out.cumsum()[places]
        size -= int(ruled_out.sum())
        candidates, unknown = np.unique(prefixes[places]), remaining
    return interpolate(_sortable(prefixes[places]).view(float).tolist(), fractions)
