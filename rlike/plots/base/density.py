"""Kernel density estimates, by binning and the fast Fourier transform, as ?density describes."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd

from rlike.dispatch import method
from rlike.errors import ArgumentError, DataError, choose, warn
from rlike.generics import summary
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.deparse import deparse_lines
from rlike.language.formulas.syntax import Call
from rlike.language.values.row_labels import matched_to, row_index
from rlike.plots.base.bandwidths import bandwidth
from rlike.plots.base.plot import plot
from rlike.plots.drawing import canvas, marks, surround
from rlike.plots.drawing.keywords import SymbolPlot, graphical, styled
from rlike.printing.numbers import format_general
from rlike.results.bare import BareVector, unlabelled
from rlike.results.base import Record, Statistic
from rlike.results.tables import labels
from rlike.stats.describe.inputs import check_same_length, vector

# Each kernel on (-1, 1), and its variance there.
_KERNELS: dict[str, tuple[Callable[[np.ndarray], Any], float]] = {
    "epanechnikov": (lambda u: 3 / 4 * (1 - u**2), 1 / 5),
    "rectangular": (lambda u: 1 / 2, 1 / 3),
    "triangular": (lambda u: 1 - u, 1 / 6),
    "biweight": (lambda u: 15 / 16 * (1 - u**2) ** 2, 1 / 7),
    "cosine": (lambda u: (1 + np.cos(np.pi * u)) / 2, 1 / 3 - 2 / np.pi**2),
    "optcosine": (lambda u: np.pi / 4 * np.cos(np.pi * u / 2), 1 - 8 / np.pi**2),
}
_LEAST_BINS, _EXTENSION = 512, 4  # Both are from ?density. The extension is in bandwidths.
_MOST_POINTS = 2**22  # 64 MB for each array of the transform, which is twice as long.


@dataclass(frozen=True, repr=False, eq=False)
class Density(Record):
    """The density `y` at the points `x`, from `n` values with the bandwidth `bw`."""

    x: BareVector
    y: BareVector
    bw: Statistic
    n: int
    call: str
    data_name: str

    def _lines(self) -> list[str]:
        heading = f"Data: {self.data_name} ({self.n} obs.);\tBandwidth 'bw' = {self._bandwidth()}"
        table = summary(pd.DataFrame(np.array([self.x, self.y]).T, None, labels("xy")))
        return ["", "Call:", f"\t{self.call}", "", heading, "", str(table)]

    def _bandwidth(self) -> str:
        return format_general(self.bw, 4).strip()


def density(
    x: Any,
    bw: float | str = "nrd0",
    adjust: float = 1,
    kernel: str = "gaussian",
    weights: Any = None,
    *,
    n: int = 512,
    from_: float | None = None,
    to: float | None = None,
    cut: float = 3,
    na_rm: bool = False,
) -> Density:
    """Estimate a density at `n` points, for `plot`, `lines` or `polygon`.

    `bw` is the kernel's standard deviation, or the rule "nrd0", "nrd" or "SJ"; it is multiplied by
    `adjust`. The points reach `cut` bandwidths beyond the data, or run `from_` `to`.

    >>> density(faithful["eruptions"]).bw
    [1] 0.334777
    """
    kernel, caller = choose("kernel", kernel, ("gaussian", *_KERNELS)), Caller(density)
    values, masses = _weighted_values(x, weights, na_rm)
    size, is_finite = len(values), np.isfinite(values)  # Infinite values keep their share.
    values, masses = values[is_finite], masses[is_finite]
    if len(values) < 1 + isinstance(bw, str):
        raise DataError("density() needs two finite values, or one and a number for bw.")
    width = adjust * (bandwidth(values, bw) if isinstance(bw, str) else bw)
    low = values.min() - cut * width if from_ is None else from_
    high = values.max() + cut * width if to is None else to
    if not (0 < width < np.inf and 0 < n <= _MOST_POINTS and -np.inf < low <= high < np.inf):
        raise ArgumentError("The bandwidth and n must be positive, and from_ must not exceed to.")
    bins = max(_LEAST_BINS, 2 ** math.ceil(math.log2(n)))
    margin = _EXTENSION * width
    grid, step = np.linspace(low - margin, high + margin, bins, retstep=True)
    lags = np.arange(2 * bins)
    bump = _kernel(kernel, np.minimum(lags, 2 * bins - lags) * step / width) / width
    binned = _binned((values - grid[0]) / step, masses, bins)
    heights = np.fft.irfft(np.fft.rfft(binned, 2 * bins) * np.fft.rfft(bump))[:bins].clip(0)
    points = np.linspace(low, high, n)
    given = {"x": x, "bw": bw, "adjust": adjust, "kernel": kernel, "weights": weights}
    given |= {"n": n, "from_": from_, "to": to, "cut": cut, "na_rm": na_rm}
    return Density(
        unlabelled(points),
        unlabelled(np.interp(points, grid, heights)),
        Statistic(width),
        size,
        _call(caller, given),
        caller.label("x", x),
    )


def _call(caller: Caller, given: dict[str, Any]) -> str:
    passed = {"x", *caller.keywords}
    names = [name for name in given if name in passed]
    written = tuple(caller.written(name, given[name]) for name in names)
    in_r = tuple(name.rstrip("_").replace("_", ".") for name in names)
    return "".join(deparse_lines(Call("density.default", written, in_r), 500))


def _weighted_values(x: Any, weights: Any, na_rm: bool) -> tuple[np.ndarray, np.ndarray]:
    values = vector(x, "x")
    if (is_missing := np.isnan(values)).any() and not na_rm:
        raise DataError("x has missing values. Pass na_rm=True to leave them out.")
    if weights is None:
        values = values[~is_missing]
        return values, np.full(len(values), 1 / max(1, len(values)))
    masses = vector(matched_to(weights, row_index(x), "weights"), "weights")
    check_same_length({"x": len(values), "weights": len(masses)})
    if not ((masses >= 0) & np.isfinite(masses)).all() or not masses[~is_missing].any():
        raise DataError("weights must be finite, not negative, and not all zero.")
    if math.isclose(masses.sum(), 1, rel_tol=2**-26):  # To half the digits, as all.equal tests.
        masses = masses / masses[~is_missing].sum()
    else:
        warn("The weights do not sum to 1, so the area under the density is not 1 either.")
    return values[~is_missing], masses[~is_missing]


def _binned(places: np.ndarray, masses: np.ndarray, bins: int) -> np.ndarray:
    """Each mass is shared between the two nearest points of the grid."""
    places = places.clip(-1, bins) + 1
    lower = places.astype(int)
    upper_share = masses * (places - lower)
    kept = np.bincount(lower, masses - upper_share, bins + 2)
    return np.asarray(kept[1:-1] + np.bincount(lower, upper_share, bins + 2)[:-2])


def _kernel(name: str, distances: np.ndarray) -> np.ndarray:
    """The kernel of variance 1."""
    if name == "gaussian":
        return np.asarray(np.exp(-(distances**2) / 2) / math.sqrt(2 * math.pi))
    shape, variance = _KERNELS[name]
    scaled = distances * math.sqrt(variance)
    return np.where(scaled < 1, shape(scaled) * math.sqrt(variance), 0)


@method(plot, Density)
@graphical
def _plot_density(
    x: Density, type: str = "l", zero_line: bool = True, **graphics: Unpack[SymbolPlot]
) -> Any:
    style = styled(graphics, type=type)
    ax = canvas.fresh_axes(style)
    marks.trace(ax, x.x.to_numpy(), x.y.to_numpy(), style)
    if zero_line:
        ax.axhline(0, **marks.line_style({"col": "gray", "lwd": 0.5}))
    heading, under = x.call.replace(".default", "", 1), f"N = {x.n}   Bandwidth = {x._bandwidth()}"
    return surround.finish(ax, style, (heading, under, "Density"))
