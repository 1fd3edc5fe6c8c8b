"""Samples and permutations, drawn from the stream as R draws them."""

from numbers import Real
from operator import length_hint
from typing import Any

import numpy as np
import pandas as pd
import scipy

from rlike.errors import ArgumentError, DataError
from rlike.language.values.convert import to_pandas, to_value
from rlike.language.values.kinds import Matrix
from rlike.language.values.user_table import is_table
from rlike.results.bare import BareVector, unlabelled
from rlike.stats.distributions.evaluation import as_numbers
from rlike.stats.labelled import is_numbering, matched, names_of, shares_labels
from rlike.stats.random.stream import (
    BLOCK,
    Stream,
    as_count,
    as_uniform,
    draw_starts,
    drawing,
)

_MOST_LISTED, _MOST_SEARCHED = 10**7, 200  # Where R changes its method: see ?sample.
# A value is "reasonably probable" (?sample) above this multiple of the mean weight. To see it in R,
# give 200 values a large weight and one more a small one: the draws change as that passes 0.1.
_PROBABLE = 0.1


def sample(x: Any, size: float | None = None, replace: bool = False, prob: Any = None) -> Any:
    """Draw `size` of the values in `x`, by default all. One number `x` stands for 1, 2, ..., x.

    The result has no labels, so `d["y"] = sample(d["y"])` does shuffle. `prob` gives weights.
    If they have labels, those are matched to the labels of `x`, or else to its values.

    >>> set_seed(1)
    >>> sample(10, 4)
    [1] 9 4 7 1
    """
    if isinstance(x, Real) and float(x) >= 1:
        return sample_int(float(x), size, replace, prob)
    if isinstance(x, range):
        return unlabelled(x.start + x.step * _places(len(x), size, replace, _for_values(x, prob)))
    if is_table(x) or isinstance(value := to_value(x, "x"), Matrix):
        raise DataError("x must be one column. To draw rows, write d.iloc[sample(len(d)) - 1].")
    values = x.array if isinstance(x, pd.Series | pd.Index) else to_pandas(value)
    names = names_of(prob) if isinstance(x, pd.Series) else None
    if names is not None and (names.isin(x.index).all() or not names.isin(values).all()):
        prob = matched(x.index, prob, "prob")
    else:
        prob = _for_values(values, prob)
    return unlabelled(values.take(_places(len(values), size, replace, prob)))


def sample_int(
    n: float, size: float | None = None, replace: bool = False, prob: Any = None
) -> BareVector:
    """Draw from the numbers 1, 2, ..., n. The other arguments are those of `sample`.

    >>> set_seed(1)
    >>> sample_int(6, 5, replace=True)
    [1] 1 4 1 2 5
    """
    if not 0 <= n <= 2**52:
        raise ArgumentError(f"The number of values to draw from must be 0 to 2^52, not {n!r}.")
    places = _places(int(n), size, replace, _for_values(range(1, int(n) + 1), prob))
    return (places + 1).view(BareVector)


def _for_values(values: Any, prob: Any) -> Any:
    """The weights in the order of the values, if labelled by value as in value_counts()."""
    if isinstance(prob, dict):
        return matched(pd.Index(values), prob, "prob")
    if not isinstance(prob, pd.Series) or len(prob) != len(values):
        return prob
    names, own = pd.Index(values), prob.index
    if own.dtype.kind == "O":
        return matched(names, prob, "prob") if shares_labels(own, names) else prob
    if not (is_numbering(own) or own.equals(names)) and own.isin(names).all():
        raise DataError(
            "The labels of prob may name the values to draw, or rows. Pass prob.to_dict() to match "
            "them to the values, or prob.to_numpy() to match by position."
        )
    return prob


def _weights(prob: Any, count: int) -> np.ndarray | None:
    if prob is None:
        return None
    weights = np.atleast_1d(as_numbers(prob, "prob"))
    if len(weights) != count:
        raise DataError(f"prob has {len(weights)} weights, for {count} values.")
    if not (weights.min(initial=0) == 0 < (total := weights.sum()) < np.inf):
        raise DataError("prob must be finite, not negative, and not all zero.")
    return np.asarray(weights / total)


def _places(count: int, size: float | None, replace: bool, prob: Any) -> np.ndarray:
    """The positions of a sample among `count` values, from 0."""
    weights = _weights(prob, count)
    size = as_count(count if size is None else size, "size")
    available = count if weights is None else np.count_nonzero(weights)
    if size > available and not (replace and available):
        raise ArgumentError(
            f"{size:,} values cannot be drawn from {available:,}"
            + (". Pass replace=True." if available else ".")
        )
    if not size:
        return np.empty(0, np.int64)
    with drawing() as stream:
        if weights is not None:
            if replace and np.count_nonzero(weights * count > _PROBABLE) > _MOST_SEARCHED:
                return _by_alias(stream, weights, size)
            return _weighted(stream.uniform(size), weights, replace)
        if replace:
            return _below(stream, count, size)
        if count > _MOST_LISTED and size <= count / 2:
            return _distinct(stream, count, size)
        return _from_pool(count, _below_falling(stream, count, size))


def _candidates(
    stream: Stream, bits: int, count: int, overlapping: bool = False
) -> tuple[np.ndarray, int]:
    """The next `count` numbers of `bits` bits, and how many words each takes.

    Only the upper 16 bits of each word are used.
    """
    width = bits // 16 + 1
    step = 1 if overlapping else width
    halves = stream.peek((count - 1) * step + width) >> 16
    values = halves[::step][:count].astype(np.uint32 if width <= 2 else np.int64, copy=False)
    for place in range(1, width):
        values = values << 16 | halves[place::step][:count]
    return values & (2**bits - 1), width


def _rounded(uniform: np.ndarray, limits: Any) -> np.ndarray:
    if np.max(limits) >= 2**31:
        raise ArgumentError('sample_kind="Rounding" draws from fewer than 2^31 values.')
    return np.asarray(uniform * limits, dtype=np.int64)


def _below(stream: Stream, limit: int, size: int) -> np.ndarray:
    """Numbers below a limit, by rejecting the candidates that reach it."""
    if stream.rounds:
        return _rounded(stream.uniform(size), limit)
    bits, parts = (limit - 1).bit_length(), []
    while size:
        values, width = _candidates(stream, bits, min(2 * size + 16, BLOCK))
        accepted = np.flatnonzero(values < limit)[:size]
        parts.append(values.take(accepted))
        size -= len(accepted)
        stream.skip(width * (len(values) if size else accepted[-1] + 1))
    return np.concatenate(parts, dtype=np.int64)


def _below_falling(stream: Stream, limit: int, size: int) -> np.ndarray:
    """Like `_below`, but the limit falls by one with each draw."""
    if stream.rounds:
        return _rounded(stream.uniform(size), limit - np.arange(size))
    picks: list[int] = []
    while (left := size - len(picks)) > 0:
        top = limit - len(picks) - 1
        bits = top.bit_length()
        # Below this limit, a candidate takes one word fewer.
        lowest = max(top - left + 1, (1 << (bits // 16 * 16)) // 2)
        values, width = _candidates(stream, bits, min(2 * left + 8, BLOCK))
        rest, mask = iter(values.tolist()), 2**bits - 1
        for value in rest:
            if value & mask <= top:
                picks.append(value & mask)
                if (top := top - 1) < lowest:
                    break
                mask = (1 << top.bit_length()) - 1
        stream.skip(width * (len(values) - length_hint(rest)))
    return np.array(picks)


def _from_pool(count: int, picks: np.ndarray) -> np.ndarray:
    """Each pick leaves the pool, and the last in the pool takes its place.

    With the pool reversed these are row interchanges, which LAPACK applies in order.
    """
    pool = np.arange(count - 1, -1, -1, dtype=np.int32)
    rows = pool.view(np.float32)[:, None]  # LAPACK only moves them, so any bits will do.
    scipy.linalg.lapack.slaswp(rows, count - 1 - picks, overwrite_a=True)
    return pool[: len(picks)].astype(np.int64)


def _distinct(stream: Stream, count: int, size: int) -> np.ndarray:
    """For a pool too large to list: draw again for each repeat."""
    found: dict[int, None] = {}
    while len(found) < size:
        found |= dict.fromkeys(_below(stream, count, size - len(found)).tolist())
    return np.fromiter(found, np.int64, size)


def _weighted(uniform: np.ndarray, weights: np.ndarray, replace: bool) -> np.ndarray:
    order = _heaviest_first(weights)
    if replace:
        return order.take(weights[order].cumsum()[:-1].searchsorted(uniform))
    # A binary tree: node k is the sum of nodes 2k and 2k + 1, and the leaves are the weights.
    first = width = 1 << (len(order) - 1).bit_length()
    sums = np.zeros(2 * first)
    sums[first:][: len(order)] = weights[order]
    while width := width // 2:
        children = sums[2 * width : 4 * width]
        sums[width : 2 * width] = children[::2] + children[1::2]
    tree: Any = sums.data  # Its entries are Python's own floats, which a loop reads quickly.
    places = []
    for share in uniform.tolist():
        node, goal = 1, share * tree[1]
        while node < first:
            node *= 2
            if goal > tree[node] and tree[node + 1]:
                goal -= tree[node]
                node += 1
        places.append(node - first)
        tree[node] = 0.0
        while node := node // 2:
            tree[node] = tree[2 * node] + tree[2 * node + 1]
    return order.take(places)


def _heaviest_first(weights: np.ndarray) -> np.ndarray:
    """Equal weights come out in the order that heapsort leaves (Knuth 5.2.3, Algorithm H)."""
    ordered = weights[order := (-weights).argsort()]
    if not np.any(ordered[1:] == ordered[:-1]):
        return order
    keys, heap = weights.tolist(), list(range(len(weights)))

    def sift(item: int, place: int, end: int) -> None:
        while (child := 2 * place + 1) < end:
            child += child + 1 < end and keys[heap[child + 1]] < keys[heap[child]]
            if keys[item] <= keys[heap[child]]:
                break
            heap[place], place = heap[child], child
        heap[place] = item

    for place in reversed(range(len(heap) // 2)):
        sift(heap[place], place, len(heap))
    for end in reversed(range(1, len(heap))):
        item, heap[end] = heap[end], heap[0]
        sift(item, 0, end)
    return np.array(heap)


def _alias_table(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Walker's method: equal cells, each shared by a light value and one that fills it up."""
    shares = weights * len(weights)
    light, heavy = np.flatnonzero(shares < 1).tolist(), np.flatnonzero(shares >= 1).tolist()
    aliases = np.arange(len(weights))
    kept: Any = shares.data
    # A heavy value that has given enough to become light joins those that wait to be filled.
    givers, waiting = aliases.data, iter(light)
    for giver in reversed(heavy):
        left = kept[giver]
        for cell in waiting:
            givers[cell] = giver
            left += kept[cell] - 1
            if left < 1:
                light.append(giver)
                break
        kept[giver] = left
    return shares, aliases


def _by_alias(stream: Stream, weights: np.ndarray, size: int) -> np.ndarray:
    """Draw by Walker's method. The word after an accepted cell chooses between its two values."""
    (kept, aliases), limit, parts = _alias_table(weights), len(weights), []
    if stream.rounds:  # Then one word chooses both the cell and the value in it.
        coins, cells = np.modf(stream.uniform(size) * limit)
        cells = cells.astype(np.int64)
        return np.where(coins < kept.take(cells), cells, aliases.take(cells))
    bits = (limit - 1).bit_length()
    while size:
        values, width = _candidates(stream, bits, min(4 * size + 16, BLOCK), overlapping=True)
        is_accepted = values < limit
        starts = draw_starts(np.arange(width, width + len(values)) + is_accepted)
        starts = starts.compress(is_accepted.take(starts))[:size]
        if not len(starts):
            stream.skip(width)
            continue
        cells, coins = values.take(starts), stream.words(starts[-1] + width + 1)[starts + width]
        parts.append(np.where(as_uniform(coins) < kept.take(cells), cells, aliases.take(cells)))
        size -= len(starts)
    return np.concatenate(parts)
