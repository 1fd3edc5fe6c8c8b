"""Autocorrelations of one series."""

import math
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd
import scipy

from rlike.dispatch import method
from rlike.errors import ArgumentError, DataError, choose
from rlike.language.evaluation.caller import Caller
from rlike.plots.base.plot import plot as plot_generic
from rlike.plots.drawing import canvas, marks, surround
from rlike.plots.drawing.keywords import LinePlot, graphical, styled
from rlike.plots.drawing.returned import Invisible
from rlike.printing import layout
from rlike.printing.numbers import format_numbers, round_number
from rlike.results.base import Record
from rlike.results.cells import row_names
from rlike.results.tables import UnnamedVector
from rlike.stats.describe.inputs import vector
from rlike.stats.htests.observations import finite

# For each type: its name in the printout, and its name on the plot's axis.
_NAMES = {
    "correlation": ("Autocorrelations", "ACF"),
    "covariance": ("Autocovariances", "ACF (cov)"),
    "partial": ("Partial autocorrelations", "Partial ACF"),
}


@dataclass(frozen=True, repr=False, eq=False)
class Autocorrelations(Invisible, Record):
    """`acf` is labelled by its `lag`. The axes, if it was drawn, are in `ax`."""

    acf: UnnamedVector
    type: str
    n_used: int
    series: str

    @property
    def lag(self) -> UnnamedVector:
        return UnnamedVector(self.acf.index.to_numpy(copy=True), self.acf.index)

    def _lines(self) -> list[str]:
        values = self.acf.tolist()
        is_scaled = self.type != "covariance"
        cells = format_numbers([round_number(one, 3) for one in values] if is_scaled else values, 3)
        heading = f"{_NAMES[self.type][0]} of series ‘{self.series}’, by lag"
        return ["", heading, "", *layout.named_vector(row_names(self.acf.index), cells)]


@graphical
def acf(
    x: Any,
    lag_max: int | None = None,
    type: str = "correlation",
    plot: bool = True,
    *,
    demean: bool = True,
    ci: float = 0.95,
    **graphics: Unpack[LinePlot],
) -> Autocorrelations:
    """Find and plot a series' autocorrelations, or with `type`, "covariance" or "partial" ones.

    The dashed lines hold the share `ci` of the autocorrelations of white noise.

    >>> head(acf(resid(lm("dist ~ speed", data=cars)), plot=False).acf, 3)
    [1]  1.0000000  0.1604322 -0.1314864
    """
    result = _autocorrelations(x, lag_max, choose("type", type, _NAMES), demean, Caller(acf))
    return result.on(_plot_autocorrelations(result, ci, **graphics)) if plot else result


@graphical
def pacf(
    x: Any,
    lag_max: int | None = None,
    plot: bool = True,
    *,
    ci: float = 0.95,
    **graphics: Unpack[LinePlot],
) -> Autocorrelations:
    """Find and plot a series' partial autocorrelations, as `acf(type="partial")` does.

    >>> head(pacf(resid(lm("dist ~ speed", data=cars)), plot=False).acf, 1)
    [1] 0.1604322
    """
    result = _autocorrelations(x, lag_max, "partial", True, Caller(pacf))
    return result.on(_plot_autocorrelations(result, ci, **graphics)) if plot else result


def _autocorrelations(
    x: Any, lag_max: int | None, kind: str, demean: bool, caller: Caller
) -> Autocorrelations:
    values = finite(vector(x, "x"), "x")
    if np.isnan(values).any() or len(values) < 2:
        raise DataError("x must have two values or more, and none missing: a gap shifts the lags.")
    first, size = int(kind == "partial"), len(values)
    last = min(int(10 * math.log10(size)) if lag_max is None else lag_max, size - 1)
    if last < first:
        raise ArgumentError(f"lag_max must be at least {first}.")
    if demean:  # Subtracting the first value first makes a constant series exactly zero.
        values = values - values[0]
        values -= values.sum() / size
    found = np.correlate(np.append(values, np.zeros(last)), values) / size
    if kind != "covariance":
        if not found[0]:
            raise DataError("x is constant, so it has no autocorrelations.")
        found = _partial(found / found[0]) if first else found / found[0]
    by_lag = UnnamedVector(found, pd.RangeIndex(first, last + 1))
    return Autocorrelations(by_lag, kind, size, caller.label("x", x))


def _partial(correlations: np.ndarray) -> np.ndarray:
    """The last coefficient of each autoregression, by the Durbin-Levinson recursion."""
    coefficients, found = np.empty((2, len(correlations) - 1))
    variance = 1.0
    for order in range(len(found)):
        earlier = coefficients[:order]
        last = (correlations[order + 1] - earlier.dot(correlations[order:0:-1])) / variance
        earlier -= last * earlier[::-1]
        coefficients[order] = found[order] = last
        variance *= 1 - last * last
    return found


@method(plot_generic, Autocorrelations)
@graphical
def _plot_autocorrelations(
    x: Autocorrelations, ci: float = 0.95, **graphics: Unpack[LinePlot]
) -> Any:
    if ci >= 1:
        raise ArgumentError(f"ci must be below 1, such as 0.95, not {ci}.")
    style = styled(graphics)
    ax = canvas.fresh_axes(style)
    marks.spikes(ax, x.lag.to_numpy(), x.acf.to_numpy(), style)
    ax.axhline(0, **marks.line_style({}))
    if ci > 0 and x.type != "covariance":
        bound = scipy.special.ndtri((1 + ci) / 2) / math.sqrt(x.n_used)
        for height in (bound, -bound):
            ax.axhline(height, **marks.line_style({"col": "blue", "lty": "dashed"}))
    ax.locator_params("x", integer=True)
    return surround.finish(ax, style, (f"Series  {x.series}", "Lag", _NAMES[x.type][1]))
