"""Showing tied values apart."""

from typing import Any, Unpack

import numpy as np
import pandas as pd

from rlike.errors import ArgumentError, choose
from rlike.language.evaluation.caller import Caller
from rlike.language.evaluation.site import Site, r_function
from rlike.language.values.kinds import Value
from rlike.plots.base.boxes import has_names, read_samples
from rlike.plots.drawing import by_item, canvas, marks, surround
from rlike.plots.drawing.keywords import SymbolPlot, graphical, styled
from rlike.plots.drawing.returned import Axes
from rlike.results.bare import BareVector, on_rows_of
from rlike.results.tables import UnnamedVector
from rlike.stats.describe.inputs import vector
from rlike.stats.random.draws import runif

_TIED = 1e-4  # Values closer than this share of the range look the same in a plot.
_STACKING = 0.03  # The step between stacked points, as a share of the whole axis of groups.


def _noise(count: int, amount: float) -> np.ndarray:
    if not 0 <= amount < np.inf:
        raise ArgumentError(f"The amount of jitter must be finite and not negative, not {amount}.")
    return amount * np.ravel(runif(count, -1, 1))


def jitter(x: Any, factor: float = 1, amount: float | None = None) -> UnnamedVector | BareVector:
    """Add uniform noise of up to `amount`, by default `factor` fifths of the gap between values.

    >>> set_seed(1)
    >>> jitter([0, 1])
    [1] -0.09379653  0.94884956
    """
    values = vector(x, "x")
    distinct = np.unique(values[np.isfinite(values)])
    if not amount and len(distinct):
        extent, gaps = np.ptp(distinct) or abs(distinct[0]) or 1, np.diff(distinct)
        gaps = gaps[gaps > _TIED * extent]
        is_by_gap = amount is None and len(distinct) > 1
        least = gaps.min() if len(gaps) else _TIED * extent
        amount = factor * (least / 5 if is_by_gap else extent / 50)
    return on_rows_of(x, values + _noise(len(values), amount or 0))  # type: ignore[no-any-return]


@r_function("jitter")
def _jitter(site: Site, x: Value, factor: Any = 1, amount: Value | None = None) -> np.ndarray:
    if site.new_rows:
        raise site.error("noise cannot be repeated on new data. Jitter a column, and fit that")
    if site.memory.partitioned:
        raise site.needs_all_rows()
    limit = None if amount is None else site.number(amount)
    return np.asarray(jitter(site.numbers(x), site.number(factor), limit))


@graphical
def stripchart(
    x: Any,
    data: Any = None,
    *,
    subset: Any = None,
    method: str = "overplot",
    jitter: float = 0.1,
    vertical: bool = False,
    group_names: Any = None,
    add: bool = False,
    **graphics: Unpack[SymbolPlot],
) -> Axes:
    """Draw the values of each group that `boxplot` would show in a row, and return the axes.

    `method` is "overplot", "jitter" or "stack", for points that coincide.

    >>> len(stripchart("weight ~ feed", chickwts, method="jitter", vertical=True).collections)
    6
    """
    method = choose("method", method, ("overplot", "jitter", "stack"))
    style, caller = styled(graphics, pch=0, add=add), Caller(stripchart)
    (names, samples, style), (_, name) = read_samples(x, (), data, subset, caller, style)
    if group_names is not None:
        names = surround.words(group_names, "group_names", names if has_names(x) else None)
    if len(names) != len(samples):
        raise ArgumentError(f"group_names needs an entry for each of the {len(samples)} groups.")
    ax = canvas.fresh_axes(style)
    for place, look in enumerate(by_item.styles(style, len(samples))):
        values = samples[place][~np.isnan(samples[place])]
        places = np.full(len(values), place + 1.0)
        if method == "jitter":
            places += _noise(len(values), jitter)
        elif method == "stack" and len(values):
            heights = pd.Series(values).groupby(values).cumcount().to_numpy()
            places += heights * min(_STACKING * len(samples), 0.45 / max(heights.max(), 1))
        across, up = (places, values) if vertical else (values, places)
        marks.points(ax, across, up, look)
    if not add:
        axis = ax.xaxis if vertical else ax.yaxis
        surround.name_ticks(axis, [""] if list(names) == ["1"] else names, margin=0.5)
    return surround.finish(ax, style, (None, None, name) if vertical else (None, name, None))
