"""Histograms, on R's round breaks."""

import math
import sys
from itertools import cycle
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from rlike.dispatch import method
from rlike.errors import ArgumentError, DataError, call_given, choose
from rlike.language.evaluation.caller import Caller
from rlike.numerics.quantiles import quantiles
from rlike.plots.base.plot import plot as plot_generic
from rlike.plots.drawing import canvas, marks, surround
from rlike.plots.drawing.keywords import LinePlot, graphical, styled
from rlike.plots.drawing.returned import Axes
from rlike.printing.layout import escape
from rlike.results.bare import BareVector, unlabelled
from rlike.results.base import Fields
from rlike.stats.describe.inputs import vector

_FUZZ = 1e-7  # ?hist: a value within this share of a bin from a break counts as on the break.
_MOST_BINS = 10**6  # As in ?hist.


class Histogram(Fields):
    """R's list: breaks, counts, density, mids, xname and equidist."""

    breaks: BareVector
    counts: BareVector
    density: BareVector
    mids: BareVector
    xname: str
    equidist: bool

    def _lines(self) -> list[str]:
        vectors = Fields({name: one for name, one in self.items() if isinstance(one, BareVector)})
        name = ["$xname", f'[1] "{escape([self["xname"]])[0]}"', ""]
        is_even = ["$equidist", f"[1] {str(self['equidist']).upper()}", ""]
        return [*vectors._lines(), *name, *is_even, 'attr(,"class")', '[1] "histogram"']


if TYPE_CHECKING:

    class DrawnHistogram(Axes, Histogram):  # type: ignore[misc]
        """The axes, which have the entries of the list too, or with `plot=False` only the list."""

else:
    DrawnHistogram = object


def pretty(low: float, high: float, intervals: float) -> np.ndarray:
    """About so many intervals of 1, 2 or 5 times a power of ten, with the defaults of ?pretty."""
    size = max(abs(low), abs(high))
    is_one_value = high - low <= 100 * math.ulp(size)
    # A single value gets a cell of shrink.sml times its size.
    cell = (0.75 * size or 1) if is_one_value else (high - low) / int(intervals)
    cell = max(cell, 10 * sys.float_info.min)  # So that its power of ten is a float.
    unit = base = 10.0 ** math.floor(math.log10(cell))
    for multiple, bias in ((2, 1.5), (5, 2.75), (10, 1.5)):  # high.u.bias and u5.bias.
        if multiple * base - cell < bias * (cell - unit):
            unit = multiple * base
    # 0.3 / 0.1 falls just short of 3, which must not add an interval.
    slack = 4 * math.ulp(size) / unit
    first, last = math.floor(low / unit + slack), math.ceil(high / unit - slack)
    return np.arange(min(first, last - 1), last + 1) * unit


def _bins(values: np.ndarray, rule: str) -> int:
    """The number of bins, by the rules of ?nclass.Sturges."""
    rule = choose("breaks", rule.lower(), ("sturges", "scott", "fd", "freedman-diaconis"))
    if rule == "sturges":
        return math.ceil(math.log2(len(values)) + 1)
    width = 0.0
    # The spread is that of the quartiles, to five digits. If they coincide, quantiles further out
    # are tried.
    if rule != "scott":
        units = 10.0 ** (np.floor(np.log10(np.abs(values) + (values == 0))) - 4)
        rounded, tail = np.round(values / units) * units, 1 / 4
        while not width and tail >= 1 / 512:
            width = np.ptp(quantiles(rounded, [tail, 1 - tail])) / (1 - 2 * tail)
            tail /= 2
    width = (width or 3.5 * values.std(ddof=len(values) > 1)) / len(values) ** (1 / 3)
    return min(max(1, math.ceil(np.ptp(values) / width)), _MOST_BINS) if width else 1


def _histogram(values: np.ndarray, breaks: Any, right: bool, lowest: bool, name: str) -> Histogram:
    low, high = float(values.min()), float(values.max())
    breaks = call_given("breaks", breaks, values) if callable(breaks) else breaks
    edges = np.sort(vector(_bins(values, breaks) if isinstance(breaks, str) else breaks, "breaks"))
    if len(edges) == 1 and 1 <= edges[0] <= _MOST_BINS:
        edges, lowest = pretty(low, high, edges[0]), True
    widths = edges[1:] - edges[:-1] if np.isfinite(edges).all() else np.empty(0)
    if not (len(widths) and widths.all()):
        raise ArgumentError("breaks must be a number of bins, or distinct and finite edges.")
    ordered = np.sort(widths)
    fuzz = _FUZZ * ordered[len(widths) // 2]
    fuzzy = edges + (fuzz if right else -fuzz)
    if lowest:
        fuzzy[0], fuzzy[-1] = edges[0] - fuzz, edges[-1] + fuzz
    if low < fuzzy[0] or high > fuzzy[-1]:
        raise ArgumentError(f"breaks must span the data, which run from {low:g} to {high:g}.")
    counts = np.histogram(values, fuzzy)[0]
    return Histogram(
        breaks=unlabelled(edges),
        counts=unlabelled(counts),
        density=unlabelled(counts / (len(values) * widths)),
        mids=unlabelled((edges[:-1] + edges[1:]) / 2),
        xname=name,
        equidist=bool(ordered[-1] - ordered[0] < _FUZZ * (edges[-1] - edges[0])),
    )


@graphical
def hist(
    x: Any,
    breaks: Any = "Sturges",
    freq: bool | None = None,
    *,
    probability: bool | None = None,
    include_lowest: bool = True,
    right: bool = True,
    nclass: int | None = None,
    labels: Any = False,
    border: Any = True,
    density: Any = None,
    angle: Any = 45,
    add: bool = False,
    plot: bool = True,
    **graphics: Unpack[LinePlot],
) -> DrawnHistogram:
    """Draw a histogram on R's breaks, and return its axes. `plot=False` returns R's list.

    `breaks` is "Sturges", "Scott", "FD", a rough number of bins, or the edges. Bars show counts
    if they are equally wide, unless `freq=False` asks for densities. The axes have the list's
    entries too: breaks, counts, density and mids.

    >>> hist(cars["dist"], plot=False).counts
    [1] 10 18 11  6  4  1
    """
    values = vector(x, "x")
    if not len(values := values[np.isfinite(values)]):
        raise DataError("x has no finite values to plot.")
    if freq is not None and freq == probability:
        raise ArgumentError("probability is the opposite of freq, so give only one.")
    name = Caller(hist).label("x", x)
    result = _histogram(values, breaks if nclass is None else nclass, right, include_lowest, name)
    if not plot:
        return result  # type: ignore[return-value]
    freq = freq if probability is None else not probability
    for title in ("main", "xlab", "ylab"):  # R's main=NULL leaves the title out.
        if graphics.get(title, "") is None:
            graphics[title] = ""  # type: ignore[literal-required]
    ax = _plot_histogram(result, freq, labels, border, density, angle, add, **graphics)
    vars(ax).update(result)
    return ax


@method(plot_generic, Histogram)
@graphical
def _plot_histogram(
    x: Histogram,
    freq: bool | None = None,
    labels: Any = False,
    border: Any = True,
    density: Any = None,
    angle: Any = 45,
    add: bool = False,
    **graphics: Unpack[LinePlot],
) -> Any:
    style = styled(graphics, col="lightgray" if density is None else True, lwd=0.8, add=add)
    style |= {"border": border, "density": density, "angle": angle}
    freq = x.equidist if freq is None else freq
    edges, heights = x.breaks.to_numpy(), x["counts" if freq else "density"].to_numpy()
    ax = canvas.fresh_axes(style)
    marks.bars(ax, (x.mids.to_numpy(), heights, np.diff(edges), 0), style)
    if labels is not False:
        texts = surround.words(heights.round(3) if labels is True else labels, "labels")
        for middle, height, text in zip(x.mids, heights, cycle(texts or [""])):
            ax.text(middle, height, text, ha="center", va="bottom", **surround.font())
    titles = (f"Histogram of {x.xname}", x.xname, "Frequency" if freq else "Density")
    return surround.finish(ax, style, titles)
