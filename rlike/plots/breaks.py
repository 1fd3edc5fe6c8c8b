"""Round numbers for histograms and contours."""

import math
from typing import Any

import numpy as np

from rlike.describe.inputs import vector
from rlike.errors import ArgumentError, choose


def pretty(low: float, high: float, intervals: float) -> np.ndarray:
    """About so many intervals of 1, 2 or 5 times a power of ten, as R's `pretty` documents."""
    cell = (high - low) / intervals or abs(low) or 1
    unit = base = 10.0 ** math.floor(math.log10(cell))
    for multiple, bias in ((2, 1.5), (5, 2.75), (10, 1.5)):
        if multiple * base - cell < bias * (cell - unit):
            unit = multiple * base
    first, last = math.floor(low / unit + 1e-10), math.ceil(high / unit - 1e-10)
    return np.arange(min(first, last - 1), last + 1) * unit


def histogram(values: np.ndarray, breaks: Any, right: bool) -> tuple[np.ndarray, np.ndarray]:
    """The edges, and the count in each bin."""
    low, high, size = values.min(), values.max(), len(values)
    if isinstance(breaks, str):
        rule = choose("breaks", breaks.lower(), ("sturges", "scott", "fd", "freedman-diaconis"))
        if rule == "sturges":
            breaks = math.ceil(math.log2(size) + 1)
        else:
            spread = 2 * np.ptp(np.quantile(values, [0.25, 0.75])) if rule != "scott" else 0
            width = (spread or 3.5 * values.std(ddof=size > 1)) / size ** (1 / 3)
            breaks = math.ceil((high - low) / width) if width else 1
    edges = np.sort(vector(breaks, "breaks"))
    if len(edges) == 1 and 1 <= edges[0] <= 10**6:
        edges = pretty(low, high, edges[0])
    if len(edges) < 2 or not (np.diff(edges) > 0).all():
        raise ArgumentError("breaks must be a number of bins, or distinct edges.")
    # A value on an edge must not change bins through rounding.
    fuzz = 1e-7 * np.median(np.diff(edges))
    fuzzy = edges + (fuzz if right else -fuzz)
    fuzzy[[0, -1]] = edges[0] - fuzz, edges[-1] + fuzz
    if low < fuzzy[0] or high > fuzzy[-1]:
        raise ArgumentError(f"breaks must span the data, which run from {low:g} to {high:g}.")
    return edges, np.histogram(values, fuzzy)[0]
