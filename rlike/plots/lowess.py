"""The smoother of Cleveland (1979, JASA 74, 829-836), with the settings of his 1981 program."""

import math
from bisect import bisect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from rlike.data.convert import to_pandas
from rlike.data.values import Time
from rlike.errors import ArgumentError, DataError
from rlike.formulas.caller import Caller
from rlike.htests.observations import finite
from rlike.plots.coordinates import as_numbers, variables
from rlike.results.base import Fields
from rlike.results.tables import UnnamedVector

# Cleveland counts a distance below a thousandth of its scale as 0, and one that near to 1 as 1.
_NEGLIGIBLE = 0.001
# On each side of a point the tricube has degree 9, and a line's sums need two degrees more.
_NODES = np.cos((np.arange(12) + 0.5) * np.pi / 12)  # Chebyshev's, which keep rounding small.
_CHUNK = 2**16  # Weights at a time: few enough to stay in the processor's cache.


def lowess(
    x: Any, y: Any = None, f: float = 2 / 3, iter: int = 3, delta: float | None = None
) -> Fields:
    """Smooth y against x by robust local lines. `lines()` draws the result, `x` and `y`.

    Each line uses the share `f` of the points, and `iter` further passes discount outliers.
    Points within `delta` of a fitted one, by default 1% of the range, are interpolated.
    Incomplete pairs are left out.

    >>> head(lowess(cars["speed"], cars["dist"]).y, 3)
    [1]  4.965459  4.965459 13.124495
    """
    if not f > 0 or iter < 0 or (delta is not None and delta < 0):
        raise ArgumentError("f must be positive, and iter and delta must not be negative.")
    pair = variables(x, y, None, None, Caller(lowess), {}).pair()
    across, up = (finite(as_numbers(value), name) for name, value in pair)
    if (np.isnan(across) | np.isnan(up)).all():
        raise DataError("lowess() needs a pair of values that are not missing.")
    across, up = smooth(across, up, f, iter, delta, every=True)
    if isinstance(time := pair[0].value, Time):  # So that it lands on an axis of times.
        across = to_pandas(replace(time, counts=across))
    return Fields(x=UnnamedVector(across), y=UnnamedVector(up))


def smooth(
    x: np.ndarray,
    y: np.ndarray,
    span: float = 2 / 3,
    passes: int = 3,
    delta: float | None = None,
    every: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """The complete pairs' x in order, and the smooth at each. Of very many, only its corners."""
    complete = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    order = complete[np.argsort(x[complete], kind="stable" if len(x) < _CHUNK else None)]
    x, y = x[order], y[order]
    if len(x) < 2:
        return x, y
    level = y[len(y) // 2]
    y, weights = y - level, np.ones(len(x))
    anchors = _anchors(x, (x[-1] - x[0]) / 100 if delta is None else delta)
    # The small addition keeps 2/3 of 30 from rounding down to 19.
    neighbours, centres = max(2, int(min(span, 1) * len(x) * (1 + 1e-12))), x[anchors]
    first = (x[:-neighbours] + x[neighbours:]).searchsorted(2 * centres)
    radius = np.maximum(centres - x[first], x[first + neighbours - 1] - centres)
    radius = np.maximum(radius, np.finfo(float).tiny)
    is_small = len(x) * len(centres) < _CHUNK
    sums = _direct_sums(x, centres, radius) if is_small else _BlockSums(x, centres, radius)
    middle = [(len(x) - 1) // 2, len(x) // 2]  # Residuals are scaled by six times their median.
    for remaining in range(passes, -1, -1):
        fitted = np.interp(x, centres, _heights(sums(y, weights), y[anchors], x[-1] - x[0]))
        if not remaining:
            break
        sizes = np.abs(y - fitted)
        # ?lowess: it stops when the median residual is effectively zero. Here that is half of the
        # digits below the mean residual, or within the rounding error of y.
        floor = max(2**-26 * sizes.sum(), 2**-46 * np.abs(y).sum()) / len(y)
        if (scale := 3 * np.partition(sizes, middle)[middle].sum()) <= floor:
            break
        weights = _taper(sizes / scale, 2)
    kept = slice(None) if every or len(x) < _CHUNK else anchors
    return x[kept], fitted[kept] + level


def _taper(share: np.ndarray, power: int) -> np.ndarray:
    """The bisquare (2) or the tricube (3) of distances, as shares of their scale."""
    inner = 1 - (share * share if power == 2 else share * share * share)
    weights = inner * inner if power == 2 else inner * inner * inner
    weights[share <= _NEGLIGIBLE] = 1
    weights[share > 1 - _NEGLIGIBLE] = 0
    return np.asarray(weights)


def _anchors(x: np.ndarray, delta: float) -> np.ndarray:
    """Where lines are fitted: each time at the last point within delta, or else at the next."""
    found, values = [0], x.data  # A memory view, whose entries are read quickly.
    while (last := values[found[-1]]) < values[-1]:
        found.append(max(bisect(values, last), bisect(values, last + delta) - 1))
    return np.array(found)


@np.errstate(all="ignore")
def _heights(sums: np.ndarray, own: np.ndarray, extent: float) -> np.ndarray:
    """Of each line at its centre; or the point's `own`, if no neighbour has weight.

    `sums` has, for each centre, the weights, and weights times y, times 1, x and x^2 from there.
    """
    (_, mean, square), (height, product, _) = (sums / sums[:, :1, :1]).transpose(1, 2, 0)
    variance = square - mean * mean
    # Points too close together to give a slope get a constant.
    has_slope = variance > (_NEGLIGIBLE * extent) ** 2
    fitted = height - np.where(has_slope, mean * (product - mean * height) / variance, 0)
    return np.where(sums[:, 0, 0] > 0, fitted, own)


def _powers(offsets: np.ndarray, radius: np.ndarray, counts: Any = 1) -> np.ndarray:
    """The tricube weights times 1, x and x^2, in a new last dimension."""
    near = _taper(np.minimum(np.abs(offsets), radius) / radius, 3) * counts
    return np.stack([near, near * offsets, near * offsets * offsets], axis=-1)


def _direct_sums(x: np.ndarray, centres: np.ndarray, radius: np.ndarray) -> Callable[..., Any]:
    powers = _powers(x - centres[:, None], radius[:, None])
    return lambda y, weights: np.array([weights, weights * y]) @ powers


class _BlockSums:
    """The same sums, at a cost of sqrt(n) for each centre.

    The sorted points are cut into blocks. Wherever the weight is one polynomial over a block, the
    block's sums equal those of twelve stand-in points that have the same moments. Only the four
    blocks in which the weight changes its form need their own points.
    """

    def __init__(self, x: np.ndarray, centres: np.ndarray, radius: np.ndarray) -> None:
        self.centres, self.radius = centres, radius
        self.length = math.isqrt(3 * len(x))  # It balances the two costs.
        self.x = self._blocks(x, "edge")
        low, high = self.x[:, :1], self.x[:, -1:]
        middle, half = (low + high) / 2, (high - low) / 2
        self.within = (self.x - middle) / np.where(half > 0, half, 1)
        self.stand_ins = middle + half * _NODES
        changes = np.array([_NEGLIGIBLE - 1, -_NEGLIGIBLE, _NEGLIGIBLE, 1 - _NEGLIGIBLE])
        cuts = self.centres[:, None] + self.radius[:, None] * changes
        places = np.hstack([x.searchsorted(cuts[:, :2]), x.searchsorted(cuts[:, 2:], "right")])
        self.mixed = np.minimum(places, len(x) - 1) // self.length

    def _blocks(self, values: np.ndarray, padding: Any = "constant") -> np.ndarray:
        return np.pad(values, (0, -len(values) % self.length), padding).reshape(-1, self.length)

    def __call__(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        masses = np.stack([self._blocks(weights), self._blocks(weights * y)], axis=1)
        moments = np.empty((len(masses), 2, len(_NODES)))
        step = _CHUNK // self.length // 4 + 1
        for start in range(0, len(masses), step):
            within = self.within[start : start + step]
            powers = np.ones((len(_NODES), *within.shape))
            for degree in range(1, len(_NODES)):
                np.multiply(powers[degree - 1], within, out=powers[degree])
            moments[start : start + step] = masses[start : start + step] @ powers.transpose(1, 2, 0)
        condensed = moments @ np.linalg.inv(np.vander(_NODES, increasing=True))
        step = _CHUNK // (8 * self.length) + 1
        chunks = (slice(start, start + step) for start in range(0, len(self.centres), step))
        return np.concatenate([self._sums(chunk, masses, condensed) for chunk in chunks])

    def _sums(self, chunk: slice, masses: np.ndarray, condensed: np.ndarray) -> np.ndarray:
        mixed, centres = self.mixed[chunk], self.centres[chunk, None, None]
        radius = self.radius[chunk, None, None]
        is_plain = (mixed[:, :, None] != np.arange(len(masses))).all(axis=1)
        is_new = np.diff(mixed, prepend=-1) > 0  # Two changes may fall in one block.
        total = np.zeros((len(mixed), 2, 3))
        for x, mass, counts in (
            (self.x[mixed], masses[mixed], is_new),
            (self.stand_ins, condensed, is_plain),
        ):
            total += (mass @ _powers(x - centres, radius, counts[:, :, None])).sum(axis=1)
        return total
