"""Box plots."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from rlike.errors import ArgumentError, DataError
from rlike.language.evaluation.caller import Caller
from rlike.language.values.groups import Cells, grouping
from rlike.language.values.kinds import Factor, Value
from rlike.language.values.row_labels import matched_to
from rlike.language.values.user_table import UserTable, is_table
from rlike.plots.drawing import by_item, canvas, marks, surround
from rlike.plots.drawing.coordinates import variables
from rlike.plots.drawing.keywords import Style, SymbolPlot, graphical, styled
from rlike.plots.drawing.returned import Plotted
from rlike.results.arrays import positions
from rlike.results.bare import BareVector, unlabelled
from rlike.results.tables import Table, labels
from rlike.stats.describe.inputs import vector
from rlike.stats.describe.summaries import fivenum
from rlike.stats.htests.observations import is_formula

_MOST_BOXES = 1000  # More are thinner than a pixel.
_NOTCH = 1.58  # ?boxplot.stats: a notch reaches this many box lengths, divided by sqrt(n).


class BoxStatistics(Plotted):
    """R's list. `stats` and `conf` have a column for each box. `group` goes with `out`."""

    stats: Table
    n: BareVector
    conf: Table
    out: BareVector
    group: BareVector
    names: BareVector


class Box(NamedTuple):
    stats: list[float]  # Whisker, hinge, median, hinge, whisker.
    size: int
    outliers: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, whisker_length: float = 1.5) -> "Box":
        """R's box runs between Tukey's hinges, the medians of the two halves."""
        if not len(values := values[~np.isnan(values)]):
            return cls([np.nan] * 5, 0, values)
        _, low, median, high, _ = fivenum(values).tolist()
        margin = whisker_length * (high - low) if whisker_length else np.inf
        is_out = (values < low - margin) | (values > high + margin)
        inside = values[~is_out]
        return cls([inside.min(), low, median, high, inside.max()], len(values), values[is_out])

    @property
    def notch(self) -> list[float]:
        _, low, median, high, _ = self.stats
        margin = _NOTCH * (high - low) / math.sqrt(self.size or np.nan)
        return [median - margin, median + margin]


class Boxes(NamedTuple):
    """The name, the values and the style of each box."""

    names: Sequence[str]
    values: Sequence[np.ndarray]
    style: Style

    @classmethod
    def by_levels(cls, values: np.ndarray, groups: Sequence[Value], style: Style) -> "Boxes":
        """A box for each combination of levels, even if it has no values."""
        factors, names = list(map(grouping, groups)), [""]
        if (cells := Cells.of_all(factors)).size > _MOST_BOXES:
            raise DataError(
                f"That makes {cells.size:,} boxes. Is a grouping an ID or a measurement?"
            )
        for place, factor in enumerate(factors):
            names = [f"{name}{'.' * bool(place)}{one}" for one in factor.levels for name in names]
        pieces = cells.split(values)
        samples = [pieces.get(place, values[:0]) for place in range(cells.size)]
        return cls(names, samples, by_item.matched(by_item.of_cells(style, cells), names))

    def draw(self, ax: Any) -> None:
        draw_boxes(ax, self.names, list(map(Box.of, self.values)), self.style)


def draw_boxes(
    ax: Any, names: Sequence[str], boxes: Sequence[Box], style: Style, **shape: Any
) -> None:
    """`shape` has matplotlib's positions, widths, orientation and so on, where not the usual."""
    shape = {"positions": np.arange(len(boxes)) + 1.0, "widths": np.full(len(boxes), 0.8)} | shape
    keys = ("whislo", "q1", "med", "q3", "whishi", "cilo", "cihi", "fliers")
    drawn = ax.bxp(
        [dict(zip(keys, (*box.stats, *box.notch, []), strict=True)) for box in boxes],
        patch_artist=True,
        manage_ticks=False,
        zorder=1,  # The same as points have, so that points added later lie on top.
        **shape,
    )
    is_upright = shape.get("orientation", "vertical") == "vertical"
    looks = by_item.styles({"col": "lightgray", "border": True} | style, len(boxes))
    for place, (box, look) in enumerate(zip(boxes, looks, strict=True)):
        edge = look | {"col": look["border"]}
        outline, ends = marks.line_style(edge), slice(2 * place, 2 * place + 2)
        drawn["boxes"][place].set(**marks.area_style(look))
        canvas.pyplot().setp(drawn["caps"][ends], **outline)
        canvas.pyplot().setp(drawn["whiskers"][ends], **marks.line_style({"lty": 2} | edge))
        thick = {"linewidth": 3 * outline["linewidth"], "solid_capstyle": "butt", "zorder": 1}
        drawn["medians"][place].set(**outline | thick)
        if len(box.outliers):
            places = np.full(len(box.outliers), shape["positions"][place])
            x, y = (places, box.outliers) if is_upright else (box.outliers, places)
            own = {name: look[f"out{name}"] for name in ("col", "pch") if f"out{name}" in look}
            marks.points(ax, x, y, edge | own)
    if not style.get("add"):
        surround.name_ticks(ax.xaxis if is_upright else ax.yaxis, names, shape["positions"], 0.6)


@graphical
def boxplot(
    x: Any,
    *others: Any,
    data: Any = None,
    subset: Any = None,
    range: float = 1.5,
    names: Any = None,
    horizontal: bool = False,
    notch: bool = False,
    varwidth: bool = False,
    outline: bool = True,
    outcol: Any = None,
    outpch: Any = None,
    drop: bool = False,
    boxwex: float = 0.8,
    at: Any = None,
    border: Any = True,
    add: bool = False,
    plot: bool = True,
    **graphics: Unpack[SymbolPlot],
) -> BoxStatistics:
    """Draw a box for each group of a formula, each column of a frame, or each vector.

    Whiskers reach the last value within `range` box lengths, and `outline` shows those beyond.
    `drop` leaves out empty groups. Returns R's list: stats, n, conf, out, group and names. The
    axes are its `ax`.

    >>> boxplot("weight ~ feed", data=chickwts, col="lightblue").out
    [1] 423 392 226
    """
    if range < 0:
        raise ArgumentError("range must not be negative.")
    style = styled(graphics, col="lightgray", border=border, add=add, outcol=outcol, outpch=outpch)
    (own, samples, style), titles = read_samples(x, others, data, subset, Caller(boxplot), style)
    if drop:
        kept = [place for place, sample in enumerate(samples) if len(sample)]
        columns = {name: one for name, one in style.items() if isinstance(one, np.ndarray | Factor)}
        style |= by_item.at(columns, kept, len(samples))
        own, samples = [own[one] for one in kept], [samples[one] for one in kept]
    boxes = [Box.of(sample, range) for sample in samples]
    if not any(box.size for box in boxes):
        raise DataError("There are no values to plot.")
    known = own if has_names(x) else None
    names = own if names is None else surround.words(names, "names", known)
    at = matched_to(at, None if known is None else pd.Index(known), "at")
    places = np.arange(len(boxes)) + 1.0 if at is None else vector(at, "at")
    if not len(names) == len(places) == len(boxes):
        raise ArgumentError(f"names and at need an entry for each of the {len(boxes)} boxes.")
    result = _as_list(names, boxes)
    if not plot:
        return result
    ax, sizes = canvas.fresh_axes(style), np.sqrt(result["n"].to_numpy())
    spacing = np.diff(np.unique(places)).min(initial=np.inf) if at is not None else 1
    widths = boxwex * min(spacing, 1) * (sizes / sizes.max() if varwidth else np.ones(len(boxes)))
    draw_boxes(
        ax,
        [""] if list(names) == ["1"] else names,
        boxes if outline else [box._replace(outliers=box.outliers[:0]) for box in boxes],
        style,
        positions=places,
        widths=widths / (2 if len(boxes) == 1 else 1),
        shownotches=notch,
        orientation="horizontal" if horizontal else "vertical",
    )
    if horizontal:  # As in R, xlim and ylim turn with the boxes.
        turned = {"xlim": "ylim", "ylim": "xlim"}
        style = {turned.get(name, name): one for name, one in style.items()}
    return result.on(surround.finish(ax, style, (None, *(titles[::-1] if horizontal else titles))))


def has_names(x: Any) -> bool:
    """Whether the samples are groups or columns, and not vectors that are only numbered."""
    return is_formula(x) or is_table(x)


def read_samples(
    x: Any, others: Sequence[Any], data: Any, subset: Any, caller: Caller, style: Style
) -> tuple[Boxes, tuple[Any, Any]]:
    """The boxes, and the titles of the axes."""
    if is_formula(x):
        if len(others) + (data is not None) > 1:
            raise ArgumentError("Give one formula and its data.")
        across, up, style = variables(x, None, others[0] if others else data, subset, caller, style)
        if up is None:
            raise ArgumentError('Give a formula such as "y ~ group".')
        values, title = vector(up.value, repr(up.name)), " : ".join(one.name for one in across)
        return Boxes.by_levels(values, [one.value for one in across], style), (title, up.name)
    if data is not None or subset is not None:
        raise ArgumentError('data= and subset= need a formula, such as "y ~ group".')
    if is_table(x) and not others:
        table = UserTable(x, "x")
        samples = [vector(table[name], f"The column {name!r}") for name in table.names]
        return Boxes(table.names, samples, by_item.matched(style, table.names)), (None, None)
    if isinstance(x, np.ndarray) and x.ndim == 2 and not others:
        x = list(x.T)
    is_nested = isinstance(x, list | tuple) and len(x) and not by_item.is_single(x[0])
    samples = [vector(one, "x") for one in (*(x if is_nested else [x]), *others)]
    names = [str(place) for place, _ in enumerate(samples, start=1)]
    return Boxes(names, samples, style), (None, None)


def _as_list(names: Sequence[str], boxes: Sequence[Box]) -> BoxStatistics:
    groups = np.arange(1, len(boxes) + 1).repeat([len(box.outliers) for box in boxes])
    return BoxStatistics(
        stats=_by_column([box.stats for box in boxes]),
        n=unlabelled(np.array([box.size for box in boxes], float)),
        conf=_by_column([box.notch for box in boxes]),
        out=unlabelled(np.concatenate([box.outliers for box in boxes])),
        group=unlabelled(groups),
        names=unlabelled(np.array(names, dtype=object)),
    )


def _by_column(columns: list[list[float]]) -> Table:
    cells = np.array(columns).T
    return Table(cells, *map(labels, map(positions, cells.shape, (0, 1))), copy=False)
