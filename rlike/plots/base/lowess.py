"""The smoother of Cleveland (1979, JASA 74, 829-836), with the settings of his 1981 program."""

import math
import sys
from dataclasses import replace
from typing import Any

import numpy as np

from rlike.errors import ArgumentError, DataError
from rlike.language.evaluation.caller import Caller
from rlike.language.values.convert import to_pandas
from rlike.language.values.kinds import Time
from rlike.plots.drawing.coordinates import as_numbers, variables
from rlike.plots.drawing.returned import Coordinates
from rlike.results.bare import unlabelled
from rlike.stats.htests.observations import finite

# Cleveland counts a scaled distance below a thousandth as 0, and one within a thousandth of 1 as 1.
_NEGLIGIBLE = 0.001
# On each side of its centre, the tricube weight is a polynomial of degree 9, and the sums for a
# line need two degrees more. So 12 nodes are enough.
_NODES = np.cos((np.arange(12) + 0.5) * np.pi / 12)  # Chebyshev nodes keep rounding small.
_CHUNK = 2**16  # Weights to compute at a time: few enough to stay in the processor's cache.


def lowess(
    x: Any, y: Any = None, f: float = 2 / 3, iter: int = 3, delta: float | None = None
) -> Coordinates:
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
    across, up = smooth(across, up, f, iter, delta)
    if not len(across):
        raise DataError("lowess() needs a pair of values that are not missing.")
    if isinstance(time := pair[0].value, Time):  # So that it lands on an axis of times.
        across = to_pandas(replace(time, counts=across))
    return Coordinates(x=unlabelled(across), y=unlabelled(up))


@np.errstate(all="ignore")
def smooth(
    x: np.ndarray,
    y: np.ndarray,
    span: float = 2 / 3,
    passes: int = 3,
    delta: float | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The complete pairs' x in order, and the smooth at each."""
    complete = (np.isfinite(x) & np.isfinite(y)).nonzero()[0]
    order = complete[x[complete].argsort(kind="stable")]
    x, y, size = x[order], y[order], len(order)
    if size < 2:
        return x, y
    level, extent = y[size // 2], x[-1] - x[0]
    y, weights = y - level, np.ones(size)
    anchors = _anchors(x, extent / 100 if delta is None else delta)
    # The small addition keeps 2/3 of 30 from rounding down to 19.
    neighbours, centres = max(2, int(min(span, 1) * size * (1 + 1e-12))), x[anchors]
    first = (x[:-neighbours] + x[neighbours:]).searchsorted(2 * centres)
    radius = np.maximum(centres - x[first], x[first + (neighbours - 1)] - centres)
    radius = np.maximum(radius, sys.float_info.min)
    sums = _BlockSums(x, y, centres, radius)
    own, rounding = y[anchors], 2**-46 * np.abs(y).sum()
    for remaining in range(passes, -1, -1):
        fitted = np.interp(x, centres, _heights(sums(weights), own, extent))
        if not remaining:
            break
        sizes = np.abs(y - fitted)
        ordered = np.sort(sizes)
        scale = 3 * (ordered[(size - 1) // 2] + ordered[size // 2])  # Six times their median.
        # ?lowess: the passes stop when the median residual is effectively zero. Here that means a
        # scale below 2^-26 of the mean residual (half of the digits), or within the rounding error
        # of y.
        if scale <= max(2**-26 * sizes.sum(), rounding) / size:
            break
        weights = _taper(sizes / scale, 2)
    return x, fitted + level


def _taper(share: np.ndarray, power: int) -> np.ndarray:
    """The bisquare (2) or the tricube (3) of distances, as shares of their scale."""
    inner = 1 - (share * share if power == 2 else share * share * share)
    weights = inner * inner if power == 2 else inner * inner * inner
    weights[share <= _NEGLIGIBLE] = 1
    weights[share > 1 - _NEGLIGIBLE] = 0
    return np.asarray(weights)


def _anchors(x: np.ndarray, delta: float) -> np.ndarray:
    """Where lines are fitted: each time at the last point within delta, or else at the next."""
    found = [0]
    while (last := x[found[-1]]) < x[-1]:
        beyond = int(x.searchsorted(last + delta, "right"))
        found.append(beyond - 1 if x[beyond - 1] > last else beyond)
    return np.array(found)


def _heights(sums: np.ndarray, own: np.ndarray, extent: float) -> np.ndarray:
    """The height of each line at its centre, or the point's `own` y if no neighbour has weight.

    The rows of `sums` are those of the weights times 1, x, x^2, y and xy, with x from the centre.
    """
    means = sums / sums[0]
    mean, height = means[1], means[3]
    variance = means[2] - mean * mean
    variance[variance <= (_NEGLIGIBLE * extent) ** 2] = np.inf  # Points so close give no slope.
    return np.where(sums[0] > 0, height - mean * (means[4] - mean * height) / variance, own)


def _powers(offsets: np.ndarray, radius: np.ndarray, counts: np.ndarray) -> list[np.ndarray]:
    """The tricube weights times 1, x and x^2."""
    near = _taper(np.abs(offsets) / radius, 3) * counts
    return [near, first := near * offsets, first * offsets]


class _BlockSums:
    """Each line's weighted sums, at a cost of sqrt(n). Plain sums take seconds on a million rows.

    The sorted points are cut into blocks. Wherever the weight is one polynomial over a block, the
    block's sums equal those of twelve stand-in points that have the same moments. Only the four
    blocks in which the weight changes its form need their own points.
    """

    def __init__(
        self, x: np.ndarray, y: np.ndarray, centres: np.ndarray, radius: np.ndarray
    ) -> None:
        self.y, self.centres, self.radius = y, centres, radius
        # This length balances the work on stand-in points against that on real ones.
        self.length = math.isqrt(3 * len(x))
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

    def __call__(self, weights: np.ndarray) -> np.ndarray:
        masses = np.stack([self._blocks(weights), self._blocks(weights * self.y)], axis=1)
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
        sums = np.concatenate([self._sums(chunk, masses, condensed) for chunk in chunks])
        return sums.reshape(-1, 6).T[:5]

    def _sums(self, chunk: slice, masses: np.ndarray, condensed: np.ndarray) -> np.ndarray:
        mixed, centres = self.mixed[chunk], self.centres[chunk, None, None]
        radius = self.radius[chunk, None, None]
        is_plain = (mixed[:, :, None] != np.arange(len(masses))).all(axis=1)
        is_new = np.diff(mixed, prepend=-1) > 0  # A block that holds two changes counts once.
        total = np.zeros((len(mixed), 2, 3))
        for x, mass, counts in (
            (self.x[mixed], masses[mixed], is_new),
            (self.stand_ins, condensed, is_plain),
        ):
            powers = np.stack(_powers(x - centres, radius, counts[:, :, None]), axis=-1)
            total += (mass @ powers).sum(axis=1)
        return total
