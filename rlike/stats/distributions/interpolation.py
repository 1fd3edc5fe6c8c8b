"""A costly, smooth function at very many points, from its values at far fewer.

The leading bits of a double name a short stretch of the line, whatever its scale. Where a stretch
holds many points, a polynomial through Chebyshev's nodes stands in for the function, provided that
its last term is lost in rounding. All other points get the function itself.
"""

from collections.abc import Callable

import numpy as np

from rlike.stats.distributions.distribution import patched

_FRACTION_BITS = 45  # Of 52, which leaves 128 stretches between two powers of 2.
_STRETCHES = 2 ** (64 - _FRACTION_BITS)
_NODES = 8
_ROUNDING = 1e-14  # Relative. The terms fall quickly, so the first one left out is far smaller.
_LARGEST = 1e300  # So that no term overflows.
_SAMPLE_STEP = 8  # One point in so many tells which stretches are crowded.
FEWEST_POINTS = 100_000

_Function = Callable[[np.ndarray], np.ndarray]


def _stretch(x: np.ndarray) -> np.ndarray:
    return (x.view(np.uint64) >> _FRACTION_BITS).view(np.int64)


def interpolated(function: _Function, points: np.ndarray) -> _Function:
    """The same function, but quicker on those points."""
    counts = np.bincount(_stretch(points[::_SAMPLE_STEP]))
    crowded = np.flatnonzero(counts * _SAMPLE_STEP > 2 * _NODES).astype(np.uint64)
    nodes = np.polynomial.chebyshev.chebpts2(_NODES)
    offsets = np.rint((nodes + 1) / 2 * (2**_FRACTION_BITS - 1)).astype(np.uint64)
    values = function(((crowded << _FRACTION_BITS) + offsets[:, None]).view(float).ravel())
    values = values.reshape(_NODES, -1)
    # Powers of the place in the stretch, from -1 to 1, for the change since its start.
    values = np.where(abs(values) < _LARGEST, values, np.nan)
    terms = np.linalg.solve(np.vander(_place(offsets), _NODES), values - values[0])
    terms[-1] += values[0]
    last_chebyshev = np.abs(terms[0]) / 2 ** (_NODES - 2)
    usable = last_chebyshev < _ROUNDING * np.abs(values).min(axis=0)
    # The first column is for all other stretches.
    terms = np.column_stack([np.full(_NODES, np.nan), terms[:, usable]]).copy("C")
    columns = np.zeros(_STRETCHES, np.intp)
    columns[crowded[usable]] = np.arange(1, terms.shape[1])

    def quicker(x: np.ndarray) -> np.ndarray:
        own, place = columns.take(_stretch(x)), _place(x.view(np.uint64))
        total = terms[0].take(own)
        for row in terms[1:]:
            total *= place
            total += row.take(own)
        return np.asarray(patched(total, own == 0, function, x))

    return quicker


def _place(bits: np.ndarray) -> np.ndarray:
    return (bits & (2**_FRACTION_BITS - 1)).view(np.int64) * 2.0 ** (1 - _FRACTION_BITS) - 1
