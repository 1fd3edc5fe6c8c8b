"""Adding words to a plot: labels, titles and axes."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np

from rlike.errors import ArgumentError, DataError
from rlike.language.values.row_labels import row_index
from rlike.plots.drawing import by_item, canvas, marks, surround
from rlike.plots.drawing.coordinates import added_pair, by_column, on_axis
from rlike.plots.drawing.keywords import Lettering, Stroke, Style, Target, Ticks, graphical, styled
from rlike.plots.drawing.returned import Axes
from rlike.stats.describe.inputs import vector
from rlike.stats.htests.observations import is_formula

_MOST_TEXTS = 5000  # Each label is drawn separately, and with this many none is legible.
# For pos 1 to 4: the direction from the point, and the alignment.
_POSITIONS = {1: (0, -1, 0.5, 1), 2: (-1, 0, 1, 0.5), 3: (0, 1, 0.5, 0), 4: (1, 0, 0, 0.5)}
_LINE = 1.2  # The height of a line of text, in font sizes.
_OUTWARDS = {"bottom": (0, -1), "left": (-1, 0), "top": (0, 1), "right": (1, 0)}


class Words(Target, total=False):
    col: Any
    cex: Any
    font: int
    xpd: bool


class TitleLook(Lettering, Target, total=False):
    pass


class AxisLook(Ticks, Stroke, Target, total=False):
    pass


def _aligned(across: float, up: float) -> Style:
    """matplotlib aligns text by an end or by the middle, so R's `adj` goes to the nearest."""
    column, row = np.rint(2 * np.clip([across, up], 0, 1)).astype(int)
    return {"ha": ("left", "center", "right")[column], "va": ("bottom", "center", "top")[row]}


def _type_face(look: Style) -> Style:
    return surround.font(look.get("cex"), look.get("col"), look.get("font"))


@graphical
def text(
    x: Any,
    y: Any = None,
    labels: Any = None,
    *,
    adj: float | Sequence[float] = (0.5, 0.5),
    pos: Any = None,
    offset: float = 0.5,
    srt: float = 0,
    data: Any = None,
    subset: Any = None,
    **graphics: Unpack[Words],
) -> Axes:
    """Write labels at points, or below (`pos=1`), left of (2), above (3) or right of them (4).

    With a formula, `labels` may name a column. `srt` turns the text. Returns the axes.

    >>> ax = plot("mpg ~ wt", data=mtcars)
    >>> text(mtcars["wt"], mtcars["mpg"], mtcars.index, pos=4, cex=0.6).texts[0].get_text()
    'Mazda RX4'
    """
    alignment = vector(adj, "adj").tolist()
    if not 0 < len(alignment) < 3 or not (
        pos is None or np.isin(vector(pos, "pos"), (1, 2, 3, 4)).all()
    ):
        raise ArgumentError("pos must be 1, 2, 3 or 4, and adj one number or two.")
    if y is not None and not is_formula(x):
        x, y, labels = _points_and_labels(x, y, labels)
    style = styled(graphics, labels=labels, pos=pos)
    ax, across, up, style = added_pair(text, x, y, data, subset, style)
    if len(up) > _MOST_TEXTS:
        raise DataError(f"text() writes up to {_MOST_TEXTS:,} labels. Choose some rows.")
    texts = surround.words(style.get("labels", np.arange(len(up)) + 1), "labels")
    columns = by_item.recycled(across, up, np.array(texts, dtype=object))
    for *point, words, look in zip(*columns, by_item.styles(style, len(columns[0])), strict=True):
        *way, right, top = _POSITIONS.get(look.get("pos", 0), (0, 0, *[*alignment, 0.5][:2]))
        shift = np.multiply(way, offset * canvas.pyplot().rcParams["font.size"])
        place = _aligned(right, top) | {"rotation": srt, "rotation_mode": "anchor"}
        place |= {"textcoords": "offset points", "annotation_clip": False} | marks.clipping(look)
        if np.isfinite(point).all():
            ax.annotate(words, point, shift, **place, **_type_face(look))
    return ax


def _points_and_labels(x: Any, y: Any, labels: Any) -> tuple[Any, Any, Any]:
    if labels is None and np.asarray(y).dtype.kind in "OU":  # As in R's text(points, labels).
        return x, None, y
    x, y, labels = map(by_column, (x, y, labels))
    if by_item.is_single(x) != by_item.is_single(y):  # One height or place serves for all.
        count = len(y if by_item.is_single(x) else x)
        x, y = ([one] * count if by_item.is_single(one) else one for one in (x, y))
    return x, y, labels


@graphical
def title(
    main: str | None = None,
    sub: str | None = None,
    xlab: str | None = None,
    ylab: str | None = None,
    *,
    line: float | None = None,
    outer: bool = False,
    **graphics: Unpack[TitleLook],
) -> Axes:
    """Set a plot's titles, or with `outer=True` those of its whole page. Returns the axes.

    `line` has no effect, since the margins fit their content.

    >>> title("Stopping distances", ax=plot(cars)).get_title()
    'Stopping distances'
    """
    style = styled(graphics, main=main, sub=sub, xlab=xlab, ylab=ylab)
    ax = canvas.current_axes(style, "title()")
    if outer:
        surround.set_page_titles(ax.figure, style)
    else:
        surround.set_titles(ax, style)
    return ax


@graphical
def mtext(
    text: Any,
    side: int = 3,
    line: float = 0,
    outer: bool = False,
    at: Any = None,
    adj: float | None = None,
    *,
    las: int = 0,
    **graphics: Unpack[Words],
) -> Axes:
    """Write in a margin, so many lines out: 1 below, 2 left, 3 above or 4 right.

    `at` is a place on that axis, `adj` runs from 0 to 1 along it, and `outer=True` writes
    beside the whole page. Returns the axes.

    >>> mtext("(a)", adj=0, ax=plot(cars)).texts[0].get_text()
    '(a)'
    """
    style, name, texts = (
        styled(graphics),
        surround.side_name(side),
        surround.words(text, "text", row_index(at)),
    )
    ax, is_across = canvas.current_axes(style, "mtext()"), name in ("bottom", "top")
    along = 0.5 if adj is None else adj
    if outer:
        surround.write_beside_page(ax.figure, name, "\n".join(texts), along, _type_face(style))
        return ax
    axis, edge = ax.xaxis if is_across else ax.yaxis, float(name in ("top", "right"))
    places = np.array([along]) if at is None else on_axis(axis, at)
    columns = by_item.recycled(places, np.array(texts, dtype=object))
    lead = _LINE * canvas.pyplot().rcParams["font.size"]
    shift, order = np.multiply(_OUTWARDS[name], (line + 0.25) * lead), 1 if is_across else -1
    where = _aligned(along, 1 - edge) if is_across else _aligned(1 - edge, along)
    where |= {"xycoords": ("axes fraction" if at is None else "data", "axes fraction")[::order]}
    where |= {"textcoords": "offset points", "annotation_clip": False}
    where |= {"rotation": 90 * surround.is_upright(las, is_across)}
    for place, words, look in zip(*columns, by_item.styles(style, len(columns[0])), strict=True):
        ax.annotate(words, (place, edge)[::order], shift, **where, **_type_face(look))
    if name == "top" and line < 1 and ax.get_title():  # R's title is higher up than matplotlib's.
        own = {"fontproperties": ax.title.get_fontproperties(), "color": ax.title.get_color()}
        ax.set_title(ax.get_title(), pad=shift[1] + 1.25 * lead, **own)
    return ax


@graphical
def axis(
    side: int,
    at: Any = None,
    labels: Any = True,
    tick: bool = True,
    *,
    line: float = 0,
    pos: float | None = None,
    **graphics: Unpack[AxisLook],
) -> Axes:
    """Draw an axis on a side, 1 below, 2 left, 3 above or 4 right, and return the axes.

    It replaces the ticks that the side had, so `xaxt="n"` is optional. `pos` moves it to a
    coordinate, and `line` so many lines outwards.

    >>> ax = axis(1, at=[10, 20], labels=["slow", "fast"], ax=plot(cars, xaxt="n"))
    >>> [label.get_text() for label in ax.get_xticklabels()]
    ['slow', 'fast']
    """
    style, name = styled(graphics), surround.side_name(side)
    ax, letter = canvas.current_axes(style, "axis()"), "x" if side % 2 else "y"
    main = getattr(ax, f"{letter}axis")
    places = None if at is None else on_axis(main, at)
    texts = (
        None
        if labels is None or isinstance(labels, bool)
        else surround.words(labels, "labels", row_index(at))
    )
    if texts is not None and (places is None or len(places) != len(texts)):
        raise ArgumentError("labels needs at=, with one place for each.")
    owner = getattr(ax, f"secondary_{letter}axis")(name) if side > 2 else ax
    drawn, limits = getattr(owner, f"{letter}axis"), ax.axis()
    if is_time := surround.shows_times(main):
        surround.show_times(drawn, main.units)
    if texts is not None:
        surround.name_ticks(drawn, texts, places)
    elif places is not None:
        drawn.set_ticks(places)
        if not is_time:  # The axis may have shown names, not numbers, until now.
            drawn.set_major_formatter("{x:.10g}")
    ax.axis(limits)  # New ticks would otherwise widen the limits.
    outline, shown = marks.line_style(style), {name: tick, f"label{name}": labels is not False}
    drawn.set_tick_params(color=outline["color"], **shown)
    drawn.offsetText.set_visible(labels is not False)
    owner.spines[name].set(visible=tick or owner.spines[name].get_visible(), **outline)
    if pos is not None:
        owner.spines[name].set_position(("data", pos))
    elif line:
        lead = _LINE * canvas.pyplot().rcParams["font.size"]
        owner.spines[name].set_position(("outward", line * lead))
    surround.style_ticks(drawn, style)
    return ax
