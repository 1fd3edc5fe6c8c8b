"""Ties that do not depend on the units.

In doubles, 5.4 - 5.1 and 5.0 - 4.7 differ, though 54 - 51 and 50 - 47 do not. So each value has a
`noise`, which bounds its rounding error, and values within their noise of each other are equal.
"""

import numpy as np

from rlike.numerics.statistics import present

_COMPUTED = 1e-12  # A difference that the user took may have lost four of its sixteen digits.


@np.errstate(all="ignore")
def noise_of(values: np.ndarray) -> np.ndarray:
    """A bound on each value's error from a few steps of arithmetic, such as a change of units."""
    sizes = np.abs(values, dtype=float)
    sizes[~np.isfinite(sizes)] = 0
    singles = sizes.astype(np.float32)
    # Values with long fractions that fit a float32 exactly were stored as float32, and so have its
    # rounding error.
    if (singles == sizes).all() and (sizes * 1024 % 1).any():
        return np.spacing(singles).astype(float)
    # Whole numbers are exact. Far from 0, as with times, small steps are the data and not noise.
    is_exact = (sizes == np.rint(sizes)) & (sizes < 2**53)
    spread = np.ptp(known) if len(known := present(values)) else 0
    return np.asarray(2 * np.spacing(sizes) * ~is_exact + _COMPUTED * np.fmin(sizes, spread))


@np.errstate(all="ignore")
def tied_ranks(values: np.ndarray, noise: np.ndarray | None = None) -> np.ndarray:
    """Ranks from 1 along the last axis, with ties at their average. No value may be NaN."""
    if not values.size:
        return np.empty(values.shape)
    width, noise = values.shape[-1], noise_of(values) if noise is None else noise
    order = (
        values.reshape(-1, width).argsort() + np.arange(0, values.size, width)[:, None]
    ).ravel()
    rising, noise = values.take(order), noise.take(order)
    steps = np.diff(rising, prepend=np.nan)
    is_first = steps > noise + np.roll(noise, 1)
    is_first[::width] = True
    if not is_first.all():
        # A long run of close neighbours is dense data, in which only equal values are tied.
        starts, sizes = _runs(is_first)
        spans = rising[starts + sizes - 1] - rising[starts]
        is_dense = spans > 2 * np.maximum.reduceat(noise, starts)
        is_first |= is_dense.repeat(sizes) & (steps > 0)
    starts, sizes = _runs(is_first)
    ranks = np.empty(values.size)
    ranks[order] = (starts % width + (sizes + 1) / 2).repeat(sizes)
    return ranks.reshape(values.shape)


def _runs(is_first: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    starts = np.flatnonzero(is_first)
    return starts, np.diff(starts, append=len(is_first))


def is_constant(values: np.ndarray, *operands: np.ndarray) -> bool:
    """Whether values differ only by rounding: their own, or that of the columns they came from."""
    ends = [values.argmin(), values.argmax()] if len(values) else []
    noise = sum(noise_of(one[ends]).sum() for one in operands or [values])
    return not ends or bool(values[ends[1]] <= values[ends[0]] + noise)
