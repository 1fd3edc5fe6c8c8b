"""Marks whose form depends on the size of the picture, and so is settled each time it is drawn.

Each `draw_` function stands in for an artist's own: `drawn.draw = partial(draw_x, drawn, ...)`.
"""

import zlib
from collections.abc import Iterator
from copy import copy
from typing import Any

import numpy as np
import pandas as pd

from rlike.plots.drawing import overdraw
from rlike.plots.drawing.canvas import from_extra, pyplot

_PIECE = 2000  # Corners of a line.
_MUCH_INK = 10**6  # The length in pixels beyond which a line must cross itself a lot.
_MOST_BATCHES = 200  # Each costs a call of matplotlib, which by then outweighs what it saves.


def _on_paper(ax: Any, points: Any) -> np.ndarray:
    """Pixels as complex numbers, which turn by multiplication."""
    return np.ascontiguousarray(ax.transData.transform(points), float).view(complex)[:, 0]


def _draw_strokes(drawn: Any, renderer: Any, *corners: np.ndarray) -> None:
    """Draw a stroke through each row of corners, in place of a line's own points."""
    path, strokes = np.column_stack([*corners, corners[0] * np.nan]).ravel(), copy(drawn)
    pixels = np.column_stack([path.real, path.imag])
    strokes.set_drawstyle("default")
    strokes.set_data(*drawn.axes.transData.inverted().transform(pixels).T)
    _draw_in_pieces(strokes, renderer)


def _draw_in_pieces(drawn: Any, renderer: Any) -> None:
    """matplotlib fails on a line that covers too many pixels at once."""
    with pyplot().rc_context({"agg.path.chunksize": _PIECE}):
        type(drawn).draw(drawn, renderer)


def draw_thinned(drawn: Any, is_joined: bool, renderer: Any) -> None:
    """Skip what is hidden of a long line, or of the segments between its corners in pairs."""
    if not drawn.get_visible():
        return
    with np.errstate(all="ignore"):
        corners = _on_paper(drawn.axes, drawn.get_path().vertices)
        if is_joined and np.nansum(np.abs(np.diff(corners))) < _MUCH_INK:
            return _draw_in_pieces(drawn, renderer)
    ends = np.column_stack([corners[:-1], corners[1:]]) if is_joined else corners.reshape(-1, 2)
    return _draw_visible(drawn, renderer, ends)


def _draw_visible(drawn: Any, renderer: Any, ends: np.ndarray) -> None:
    opacity = from_extra("matplotlib.colors").to_rgba(drawn.get_color())[3]
    layers = 1 / max(opacity, 0.01) ** 1.3  # Enough to look solid.
    side = int(max(drawn.figure.bbox.size)) + 1
    # Saving a figure draws it up to three times, in the same place.
    key = (side, layers, zlib.crc32(ends.astype(np.complex64).data))
    if vars(drawn).get("_visible_key") != key:
        drawn._visible_key, drawn._visible_ends = key, overdraw.visible(ends, side, layers)
    _draw_strokes(drawn, renderer, *drawn._visible_ends.T)


def draw_with_gaps(drawn: Any, points: float, renderer: Any) -> None:
    """Stop a line short of each of its corners."""
    corners, gap = _on_paper(drawn.axes, drawn.get_xydata()), renderer.points_to_pixels(points)
    steps = np.diff(corners)
    with np.errstate(all="ignore"):
        inwards = np.where(np.abs(steps) > 2 * gap, gap * steps / np.abs(steps), np.nan)
        _draw_strokes(drawn, renderer, corners[:-1] + inwards, corners[1:] - inwards)


def draw_heads(drawn: Any, tails: np.ndarray, inches: float, degrees: float, renderer: Any) -> None:
    """Draw the corners of a line as the tips of arrows."""
    tips, turn = _on_paper(drawn.axes, drawn.get_xydata()), np.exp(1j * np.radians(degrees))
    with np.errstate(all="ignore"):
        shafts = _on_paper(drawn.axes, tails) - tips
        back = shafts / np.abs(shafts) * renderer.points_to_pixels(72 * inches)
        heads = np.column_stack([tips + back * turn, tips, tips + back / turn])
        if len(tips) > 10 * _PIECE:
            _draw_visible(drawn, renderer, np.vstack([heads[:, :2], heads[:, 1:]]))
        else:
            _draw_strokes(drawn, renderer, *heads.T)


def draw_crowd(drawn: Any, renderer: Any) -> None:
    """Paint very many points quickly. The plot still holds them all."""
    names = ("offsets", "edgecolor", "facecolor", "sizes")
    whole = {name: getattr(drawn, f"get_{name}")() for name in names}
    own = {name: one for name, one in whole.items() if len(one) == len(whole["offsets"])}
    shown = np.arange(len(whole["offsets"]))
    if "sizes" in own:  # Diameters to half a point, which the eye cannot tell apart.
        own["sizes"] = (np.round(2 * np.sqrt(own["sizes"])) / 2) ** 2
    elif all(np.isin(whole[name][:, 3], (0, 1)).all() for name in ("edgecolor", "facecolor")):
        shown = _topmost(drawn)
    looks = [np.column_stack([one[shown]]) for name, one in own.items() if name != "offsets"]
    batch = copy(drawn)
    for rows, is_alike in _batches(shown, looks):
        for name, one in own.items():
            getattr(batch, f"set_{name}")(one[rows[:1] if is_alike and name != "offsets" else rows])
        type(drawn).draw(batch, renderer)


def _topmost(drawn: Any) -> np.ndarray:
    """Of opaque points on one pixel, only the last shows."""
    with np.errstate(all="ignore"):
        pixels = _on_paper(drawn.axes, np.ma.filled(drawn.get_offsets(), np.nan))
        pixels += 1.5 + 1.5j
    # Points off the figure, and missing ones, share the pixels of its rim.
    width, height = (int(side) + 3 for side in drawn.figure.bbox.size)
    column = np.fmin(np.fmax(pixels.real, 0), width - 1).astype(int)
    row = np.fmin(np.fmax(pixels.imag, 0), height - 1).astype(int)
    topmost = np.full(width * height, -1)
    topmost[row * width + column] = np.arange(len(row))
    return np.sort(topmost[topmost >= 0])


def _batches(shown: np.ndarray, looks: list[np.ndarray]) -> Iterator[tuple[np.ndarray, bool]]:
    """Points that look alike are stamped ten times faster. Taking turns keeps any from the top."""
    kinds = np.zeros(len(shown), dtype=int)
    for column in (column for look in looks for column in look.T):
        codes, distinct = pd.factorize(column)
        kinds = pd.factorize(kinds * len(distinct) + codes)[0]
    if (count := kinds.max(initial=0) + 1) > _MOST_BATCHES:
        yield shown, False
        return
    turns = min(_MOST_BATCHES // count, 10) if count > 1 else 1
    for rows, own in zip(np.array_split(shown, turns), np.array_split(kinds, turns), strict=True):
        for kind in pd.unique(own):
            yield rows[own == kind], True
