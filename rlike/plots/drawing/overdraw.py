"""Thinning very many segments to those that change the picture. Ends are complex pixels."""

import numpy as np
import pandas as pd
import scipy

_BATCH, _ROUNDS = 3000, 20  # Segments painted in a round.
_CHUNK = 2**15  # Segments walked at a time: few enough to stay in the processor's cache.


def visible(ends: np.ndarray, side: int, layers: float) -> np.ndarray:
    """Segments that paint a square as these do, if a pixel is full after so many layers."""
    ends = _clipped(ends.compress(np.isfinite(ends[:, 0] + ends[:, 1]), axis=0), side).round()
    if layers > 1:
        return _uncovered(ends, side + 1, layers)
    is_upright = ends[:, 0].real == ends[:, 1].real
    is_level = ~is_upright & (ends[:, 0].imag == ends[:, 1].imag)
    level = 1j * _merged(1j * ends[is_level].conj(), side + 2).conj()  # With x and y exchanged.
    slanted = ends[~is_upright & ~is_level]
    first, second = _pixels(slanted, side + 1).T
    pairs = pd.Series(np.minimum(first, second) * (side + 1) ** 2 + np.maximum(first, second))
    slanted = _uncovered(slanted[~pairs.duplicated().to_numpy()], side + 1, layers)
    return np.vstack([_merged(ends[is_upright], side + 2), level, slanted])


def _pixels(points: np.ndarray, side: int) -> np.ndarray:
    return (points.real + 0.5).astype(int) * side + (points.imag + 0.5).astype(int)


def _clipped(ends: np.ndarray, side: int) -> np.ndarray:
    """The parts inside the square (Liang and Barsky 1984)."""
    is_out = (ends.view(float) < 0) | (ends.view(float) > side)
    if not is_out.any():
        return ends
    is_cut = is_out.any(axis=1)
    start, step = ends[is_cut, :1], np.diff(ends[is_cut])
    with np.errstate(all="ignore"):
        near, far = ((edge - start.view(float)) / step.view(float) for edge in (0, side))
    enters = np.fmin(near, far).max(axis=1, initial=0)
    leaves = np.fmax(near, far).min(axis=1, initial=1)
    shown = enters < leaves
    parts = start[shown] + step[shown] * np.column_stack([enters, leaves])[shown]
    return np.vstack([ends[~is_cut], parts.view(float).clip(0, side).view(complex)])


def _merged(upright: np.ndarray, side: int) -> np.ndarray:
    """The runs of pixels that upright segments cover."""
    low, high = np.sort(_pixels(upright, side), axis=1).T
    depth = np.cumsum(np.bincount(low, minlength=side**2) - np.bincount(high, minlength=side**2))
    column, row = np.divmod(np.flatnonzero(np.diff(depth > 0, prepend=False)), side)
    return (column + 1j * row).reshape(-1, 2)


def _uncovered(ends: np.ndarray, side: int, layers: float) -> np.ndarray:
    """Paint a batch, drop the segments that lie wholly on full pixels, and repeat."""
    painted, paint = list[np.ndarray](), np.zeros(side**2, dtype=int)
    size = _BATCH * int(min(layers, 20) ** 0.5)
    while len(ends) > 2 * size and len(painted) < _ROUNDS:
        is_next = np.arange(len(ends)) % (len(ends) // size) == 0
        painted.append(ends[is_next])
        start, step = ends[is_next, 0], np.diff(ends[is_next])[:, 0]
        counts = np.abs(step).astype(int) + 2
        places = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        points = np.repeat(start, counts) + places * np.repeat(step / (counts - 1), counts)
        paint += np.bincount(_pixels(points, side), minlength=side**2)
        room = scipy.ndimage.distance_transform_edt(paint.reshape(side, side) >= layers)
        pieces = np.array_split(ends.compress(~is_next, axis=0), len(ends) // _CHUNK + 1)
        ends = np.vstack([one[_meets_a_gap(one, room.ravel(), side)] for one in pieces])
    return np.vstack([*painted, ends])


def _meets_a_gap(ends: np.ndarray, room: np.ndarray, side: int) -> np.ndarray:
    """Walk along each segment, in strides as long as the distance to the nearest gap."""
    found = room[_pixels(ends[:, 1], side)] == 0
    rows = np.flatnonzero(~found)
    point, step = ends[rows, 0], np.diff(ends[rows])[:, 0]
    left = np.abs(step)
    step /= np.maximum(left, 1)
    while len(rows):
        stride = room[_pixels(point, side)]
        found[rows[stride == 0]] = True
        stride += 2 * (stride > 0)  # A gap of a pixel or two closes under the line's width.
        point, left = point + stride * step, left - stride
        going = np.flatnonzero((stride > 0) & (left > 0))
        rows, point, step, left = rows[going], point[going], step[going], left[going]
    return found
