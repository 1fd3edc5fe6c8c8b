"""`legend`."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np

from rlike.errors import ArgumentError, choose
from rlike.language.values.row_labels import matched_to, row_index
from rlike.plots.drawing import by_item, canvas, marks, surround
from rlike.plots.drawing.colours import colour
from rlike.plots.drawing.coordinates import on_axis
from rlike.plots.drawing.keywords import AddedSymbols, Style, graphical, stated
from rlike.plots.drawing.returned import Legend

_PLACES = {"topleft": "upper left", "top": "upper center", "topright": "upper right"}
_PLACES |= {"left": "center left", "center": "center", "right": "center right"}
_PLACES |= {"bottomleft": "lower left", "bottom": "lower center", "bottomright": "lower right"}


@graphical
def legend(
    x: Any,
    y: Any = None,
    legend: Any = None,
    fill: Any = None,
    *,
    border: Any = True,
    density: Any = None,
    angle: Any = 45,
    title: str | None = None,
    title_col: Any = None,
    xjust: float = 0,
    yjust: float = 1,
    bty: str = "o",
    pt_bg: Any = None,
    pt_cex: Any = None,
    text_col: Any = None,
    text_font: int | None = None,
    box_col: Any = True,
    box_lty: int | str = 1,
    box_lwd: float = 1,
    ncol: int = 1,
    horiz: bool = False,
    inset: float | Sequence[float] = 0,
    x_intersp: float = 1,
    y_intersp: float = 1,
    seg_len: float = 2,
    **graphics: Unpack[AddedSymbols],
) -> Legend:
    """Add a legend at a place such as "topright", or with its top left corner at (x, y).

    Each entry shows a line if `lty` or `lwd` is given, a symbol if `pch` is, and a box if `fill`
    is. `xjust` and `yjust`, from 0 to 1, choose another corner. Returns matplotlib's legend.

    >>> ax = plot("Sepal.Length ~ Petal.Length", data=iris, col="Species")
    >>> key = legend("topleft", legend=levels(iris["Species"]), col=[1, 2, 3], pch=1)
    >>> key.get_texts()[0].get_text()
    'setosa'
    """
    if legend is None and isinstance(x, str):
        y, legend = None, y
    if legend is None or isinstance(x, str) == (y is not None) or ncol < 1 or not np.size(inset):
        raise ArgumentError('legend() takes a place, such as "topright" or x and y, and legend=.')
    texts = surround.words(legend, "legend")
    labels = row_index(legend)
    given = by_item.matched(stated(graphics), labels)
    ax = canvas.current_axes(given, "legend()")
    if isinstance(x, str):
        across, up = np.resize(inset, 2)
        anchor = (across, up, 1 - 2 * across, 1 - 2 * up)
        place: Style = {"loc": _PLACES[choose("x", x, _PLACES)], "bbox_to_anchor": anchor}
    else:
        corner = on_axis(ax.xaxis, x).min(), on_axis(ax.yaxis, y).max()
        row, column = np.rint(2 * np.clip([1 - yjust, xjust], 0, 1)).astype(int)
        anchored = list(_PLACES.values())[3 * row + column]
        place = {"loc": anchored, "bbox_to_anchor": corner, "bbox_transform": ax.transData}
    cex, fill = given.get("cex"), True if fill is None and density is not None else fill
    symbols = {"bg": pt_bg, "cex": cex if pt_cex is None else pt_cex}
    areas = {"fill": fill, "border": border, "density": density, "angle": angle}
    place |= {"ncols": len(texts) if horiz else ncol, "frameon": choose("bty", bty, "on") == "o"}
    place |= {"handletextpad": 0.8 * x_intersp, "labelspacing": y_intersp - 0.6}
    place["handlelength"] = seg_len if given.keys() & {"lty", "lwd"} else 1
    place["fontsize"] = surround.font(cex)["fontsize"]
    key = draw_legend(
        ax, texts, by_item.matched(stated(given | symbols | areas), labels), title=title, **place
    )
    box = {"col": given.get("bg", ax.figure.get_facecolor()), "border": box_col}
    key.get_frame().set(**marks.area_style(box | {"lty": box_lty, "lwd": box_lwd}))
    paints = by_item.each("col", matched_to(text_col, labels, "text_col"), len(texts))
    for words, paint in zip(key.get_texts(), paints, strict=True):
        words.set(**surround.font(cex, paint, text_font))
    key.get_title().set(**surround.font(cex, title_col))
    return key


def draw_legend(ax: Any, texts: Sequence[str], entries: Style, **place: Any) -> Any:
    """`entries` has R's arguments for the samples, and `place` matplotlib's for the whole."""
    if not texts:
        raise ArgumentError("A legend needs at least one entry.")
    if (earlier := ax.get_legend()) is not None:  # matplotlib keeps only one legend by itself.
        ax.add_artist(earlier).set_clip_on(False)
    looks = by_item.styles(entries, len(texts))
    usual = {"fancybox": False, "framealpha": None, "edgecolor": colour(True), "loc": "upper right"}
    key = ax.legend(list(map(_sample, looks)), texts, **usual | place)
    key.get_title().set_fontsize(key.get_texts()[0].get_fontsize())
    canvas.pyplot().setp([key.get_title(), *key.get_texts()], **canvas.PLAIN_TEXT)
    return key


def _sample(look: Style) -> Any:
    plt = canvas.pyplot()
    has_line = look.keys() & {"lty", "lwd"}
    sample = plt.Line2D([], [], **marks.line_style(look if has_line else look | {"lty": 0}))
    if look.get("pch") is not None:
        sample.set(**marks.marker_style(look))
    if "fill" not in look:
        return sample
    area = marks.area_style({"col": look["fill"], "border": look.get("border", True)})
    box = plt.Rectangle((0, 0), 1, 1, **area)
    marks.shade([box], {"angle": 45} | look)
    return (box, sample) if has_line or "pch" in look else box
