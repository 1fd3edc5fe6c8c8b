"""Adding points, lines and shapes to a plot."""

from functools import partial
from typing import Any, Unpack, overload

import numpy as np

from rlike.dispatch import generic, method
from rlike.errors import ArgumentError
from rlike.plots.drawing import by_item, canvas, fixed_size, marks, surround
from rlike.plots.drawing.coordinates import added_pair, by_column, on_axis
from rlike.plots.drawing.keywords import AddedLines, AddedSymbols, graphical, styled
from rlike.plots.drawing.returned import Axes


@graphical
def points(
    x: Any,
    y: Any = None,
    type: str = "p",
    *,
    data: Any = None,
    subset: Any = None,
    **graphics: Unpack[AddedSymbols],
) -> Axes:
    """Add points to a plot, from anything that `plot` takes. Returns the axes.

    >>> ax = plot("dist ~ speed", data=cars)
    >>> ax = points("dist ~ speed", data=cars, subset="dist > 80", pch=19, col="red")
    >>> len(ax.collections[1].get_offsets())
    5
    """
    return marks.trace(*added_pair(points, x, y, data, subset, styled(graphics, type=type)))


# The second form tells type checkers that methods have arguments of their own.
@overload
def lines(
    x: Any,
    y: Any = None,
    type: str = "l",
    *,
    data: Any = None,
    subset: Any = None,
    **options: Unpack[AddedSymbols],
) -> Axes: ...
@overload
def lines(x: Any, y: Any = None, **options: Any) -> Axes: ...
@generic  # type: ignore[misc]
@graphical
def lines(
    x: Any,
    y: Any = None,
    type: str = "l",
    *,
    data: Any = None,
    subset: Any = None,
    **options: Unpack[AddedSymbols],
) -> Any:
    """Join points in their order, or add a curve such as a `lowess`. Returns the axes.

    >>> ax = plot(cars)
    >>> lines(lowess(cars), col="red", lwd=2).lines[0].get_linewidth()
    2.0
    """


@method(lines, object)
@graphical
def _lines(
    x: Any,
    y: Any = None,
    type: str = "l",
    data: Any = None,
    subset: Any = None,
    **graphics: Unpack[AddedSymbols],
) -> Any:
    return marks.trace(*added_pair(lines, x, y, data, subset, styled(graphics, type=type)))


def _ends(ax: Any, x0: Any, y0: Any, x1: Any, y1: Any) -> np.ndarray:
    """An array that is indexed by segment, by its two ends, and by x and y."""
    if x1 is None and y1 is None:
        raise ArgumentError("Give x1, y1 or both, for the far ends.")
    given = x0, y0, x0 if x1 is None else x1, y0 if y1 is None else y1
    by_item.refuse_shuffles(*given)
    columns = map(on_axis, (ax.xaxis, ax.yaxis) * 2, map(by_column, given))
    return np.column_stack(by_item.recycled(*columns)).reshape(-1, 2, 2)


@graphical
def segments(
    x0: Any, y0: Any, x1: Any = None, y1: Any = None, **graphics: Unpack[AddedLines]
) -> Axes:
    """Add a line from each (x0, y0) to its (x1, y1). Returns the axes.

    >>> ax, model = plot(cars), lm("dist ~ speed", data=cars)
    >>> ax = segments(cars["speed"], cars["dist"], y1=fitted(model), col="gray")
    >>> len(ax.collections[1].get_segments())
    50
    """
    style = by_item.matched(styled(graphics), by_item.first_labels(x0, y0, x1, y1))
    ax = canvas.current_axes(style, "segments()")
    marks.segments(ax, _ends(ax, x0, y0, x1, y1), style)
    return ax


@graphical
def arrows(
    x0: Any,
    y0: Any,
    x1: Any = None,
    y1: Any = None,
    length: float = 0.25,
    angle: float = 30,
    code: int = 2,
    **graphics: Unpack[AddedLines],
) -> Axes:
    """Add arrows, with heads `length` inches long at the start (`code=1`), the end (2) or both (3).

    `angle=90, code=3` makes error bars. Returns the axes.

    >>> ax = arrows([10, 20], [20, 50], y1=[35, 75], angle=90, code=3, length=0.05, ax=plot(cars))
    >>> ax.collections[1].get_segments()[0].tolist()
    [[10.0, 20.0], [10.0, 35.0]]
    """
    if code not in range(4) or not 0 <= length < 100 or not np.isfinite(angle):
        raise ArgumentError("code must be 0, 1, 2 or 3, length in inches, and angle in degrees.")
    style = by_item.matched(styled(graphics), by_item.first_labels(x0, y0, x1, y1))
    ax = canvas.current_axes(style, "arrows()")
    ends = _ends(ax, x0, y0, x1, y1)
    marks.segments(ax, ends, style)
    for look, rows in by_item.alike(style, len(ends)):
        for tip in (end for end in (0, 1) if code & (end + 1)):
            heads = marks.line(ax, ends[rows, tip, 0], ends[rows, tip, 1], look | {"lty": 1})
            heads.draw = partial(fixed_size.draw_heads, heads, ends[rows, 1 - tip], length, angle)
    return ax


@graphical
def polygon(
    x: Any,
    y: Any = None,
    density: Any = None,
    angle: Any = 45,
    border: Any = True,
    **graphics: Unpack[AddedLines],
) -> Axes:
    """Add a polygon, filled with `col`. `border=None` leaves out its edge. Returns the axes.

    A missing value starts another polygon. `col=(1, 0, 0, 0.3)` is a translucent red, and
    `density` hatches with so many lines to the inch.

    >>> curve = density(faithful["eruptions"])
    >>> len(polygon(curve, col="lightblue", ax=plot(curve)).patches)
    1
    """
    style = styled({name: one for name, one in graphics.items() if name != "col"})
    ax, across, up, _ = added_pair(polygon, x, y, None, None, style)
    style |= {"col": graphics.get("col"), "border": border, "density": density, "angle": angle}
    corners = np.column_stack([across, up])
    pieces = np.split(corners, np.flatnonzero(~np.isfinite(corners).all(axis=1)))
    pieces = [own for piece in pieces if len(own := piece[np.isfinite(piece).all(axis=1)])]
    for piece, look in zip(pieces, by_item.styles(style, len(pieces)), strict=True):
        shape = canvas.pyplot().Polygon(piece, **marks.area_style(look), **marks.clipping(look))
        marks.shade([shape], look)
        ax.add_artist(shape)  # `add_patch` would visit each corner in Python.
        ax.update_datalim(piece)
    ax.autoscale_view()
    return ax


@graphical
def rect(
    xleft: Any,
    ybottom: Any,
    xright: Any,
    ytop: Any,
    density: Any = None,
    angle: Any = 45,
    *,
    border: Any = True,
    **graphics: Unpack[AddedLines],
) -> Axes:
    """Add rectangles, filled and edged as by `polygon`. Returns the axes.

    >>> len(rect([5, 15], 0, [10, 20], 50, col="gray", ax=plot(cars)).patches)
    2
    """
    ax = canvas.current_axes(styled(graphics), "rect()")
    (left, bottom), (right, top) = _ends(ax, xleft, ybottom, xright, ytop).transpose(1, 2, 0)
    x = np.ravel([left, right, right, left, left * np.nan], "F")
    y = np.ravel([bottom, bottom, top, top, top], "F")
    given = {**graphics, "density": density, "angle": angle, "border": border}
    return polygon(
        x, y, **by_item.matched(given, by_item.first_labels(xleft, ybottom, xright, ytop))
    )


@graphical
def rug(x: Any, ticksize: float = 0.03, side: int = 1, **graphics: Unpack[AddedLines]) -> Axes:
    """Mark each value with a tick along a side: 1 below, 2 left, 3 above or 4 right.

    `ticksize` is a share of the plot. Returns the axes.

    >>> ax = hist(faithful["eruptions"])
    >>> len(rug(faithful["eruptions"]).collections[0].get_segments())
    272
    """
    style = by_item.matched(styled(graphics, lwd=0.5), by_item.first_labels(x))
    ax = canvas.current_axes(style, "rug()")
    is_across = surround.side_name(side) in ("bottom", "top")
    marks.rug(ax, on_axis(ax.xaxis if is_across else ax.yaxis, x), style, side, ticksize)
    return ax
