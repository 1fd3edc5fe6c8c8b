"""Sample quantiles, by R's default rule (type 7)."""

from collections.abc import Sequence

import numpy as np

QUARTILES = (0.0, 0.25, 0.5, 0.75, 1.0)


def neighbours(size: int, shares: Sequence[float]) -> tuple[list[int], list[float]]:
    """The ranks, from 0, on either side of each quantile, and how far between them it lies."""
    places = [1 + (size - 1) * share for share in shares]
    ranks = [min(int(place) + side, size) - 1 for place in places for side in (0, 1)]
    return ranks, [place - int(place) for place in places]


def interpolate(ranked: Sequence[float], fractions: Sequence[float]) -> np.ndarray:
    """The quantiles, from the values at the ranks that `neighbours` names."""
    pairs = zip(ranked[::2], ranked[1::2], fractions, strict=True)
    return np.array(
        [(1 - t) * low + t * high if t and low != high else low for low, high, t in pairs]
    )


def quantiles(
    values: np.ndarray, shares: Sequence[float], *, overwrite: bool = False
) -> np.ndarray:
    """Quantiles of values with no NaN. NumPy's own are several times slower than this."""
    if not len(values):
        return np.full(len(shares), np.nan)
    ranks, fractions = neighbours(len(values), shares)
    values = values if overwrite else values.copy()
    if len(shares) > 12:  # So many selections cost more than one sort.
        values.sort()
    else:
        _select(values, sorted(set(ranks)))
    return interpolate(values[ranks].tolist(), fractions)


def _select(values: np.ndarray, ranks: list[int]) -> None:
    """Move the value of each rank to its sorted place. NumPy vectorises only one rank at a time."""
    if not ranks:
        return
    middle = len(ranks) // 2
    rank = ranks[middle]
    if rank in (0, len(values) - 1):
        extreme = values.argmax() if rank else values.argmin()
        values[rank], values[extreme] = values[extreme], values[rank]
    else:
        values.partition(rank)
    _select(values[:rank], ranks[:middle])
    _select(values[rank + 1 :], [later - rank - 1 for later in ranks[middle + 1 :]])
