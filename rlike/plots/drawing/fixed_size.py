"""Arrowheads, and the gaps in a line of type "b", which have a fixed size on the page.

Their places in the data's units change with the axes, so they are found each time that the plot
is drawn. Each function stands in for a line's own: `line.draw = partial(draw_x, line, ...)`.
"""

from copy import copy
from typing import Any

import numpy as np

from rlike.plots.drawing.canvas import pyplot


def draw_in_pieces(line: Any, renderer: Any) -> None:
    """matplotlib refuses a line that covers very many pixels, unless it may split it."""
    with pyplot().rc_context({"agg.path.chunksize": 2000}):
        type(line).draw(line, renderer)


def draw_with_gaps(line: Any, points: float, renderer: Any) -> None:
    """Draw a line that stops short of each of its corners by `points` on the page."""
    corners, gap = _pixels(line.axes, line.get_xydata()), renderer.points_to_pixels(points)
    steps = np.diff(corners)
    with np.errstate(all="ignore"):
        inwards = np.where(np.abs(steps) > 2 * gap, gap * steps / np.abs(steps), np.nan)
        _draw_strokes(line, renderer, corners[:-1] + inwards, corners[1:] - inwards)


def draw_heads(line: Any, tails: np.ndarray, inches: float, degrees: float, renderer: Any) -> None:
    """Draw an arrowhead at each of a line's corners, pointing away from its tail."""
    tips, turn = _pixels(line.axes, line.get_xydata()), np.exp(1j * np.radians(degrees))
    with np.errstate(all="ignore"):
        shafts = _pixels(line.axes, tails) - tips
        back = shafts / np.abs(shafts) * renderer.points_to_pixels(72 * inches)
        _draw_strokes(line, renderer, tips + back * turn, tips, tips + back / turn)


def _pixels(ax: Any, points: Any) -> np.ndarray:
    """Places on the page as complex numbers, so that multiplying turns a direction."""
    return np.ascontiguousarray(ax.transData.transform(points), float).view(complex)[:, 0]


def _draw_strokes(line: Any, renderer: Any, *corners: np.ndarray) -> None:
    """In the line's style, join the first entries of `corners`, then the second, and so on."""
    path, strokes = np.column_stack([*corners, corners[0] * np.nan]).ravel(), copy(line)
    pixels = np.column_stack([path.real, path.imag])
    strokes.set_data(*line.axes.transData.inverted().transform(pixels).T)
    draw_in_pieces(strokes, renderer)
