"""Marks whose form depends on the size of the picture, and so is settled each time it is drawn."""

from functools import partial
from typing import Any

import numpy as np


def _on_paper(ax: Any, points: Any) -> np.ndarray:
    """Pixels as complex numbers, which turn by multiplication."""
    return np.asarray(ax.transData.transform(points) @ [1, 1j])


def _draw_strokes(drawn: Any, renderer: Any, *corners: np.ndarray) -> None:
    """Draw a stroke through each row of corners, in place of a line's own points."""
    path, own = np.column_stack([*corners, corners[0] * np.nan]).ravel(), drawn.get_data()
    pixels = np.column_stack([path.real, path.imag])
    drawn.set_data(*drawn.axes.transData.inverted().transform(pixels).T)
    try:
        type(drawn).draw(drawn, renderer)
    finally:
        drawn.set_data(*own)


def leave_gaps(drawn: Any, points: float) -> None:
    """Make a line stop short of each of its corners."""
    drawn.draw = partial(_draw_with_gaps, drawn, points)


def _draw_with_gaps(drawn: Any, points: float, renderer: Any) -> None:
    corners, gap = _on_paper(drawn.axes, drawn.get_xydata()), renderer.points_to_pixels(points)
    steps = np.diff(corners)
    with np.errstate(all="ignore"):
        inwards = np.where(np.abs(steps) > 2 * gap, gap * steps / np.abs(steps), np.nan)
        _draw_strokes(drawn, renderer, corners[:-1] + inwards, corners[1:] - inwards)


def draw_as_heads(drawn: Any, tails: np.ndarray, inches: float, degrees: float) -> None:
    """Make the corners of a line into the tips of arrows."""
    drawn.draw = partial(_draw_heads, drawn, tails, 72 * inches, np.exp(1j * np.radians(degrees)))


def _draw_heads(drawn: Any, tails: Any, points: float, turn: complex, renderer: Any) -> None:
    tips = _on_paper(drawn.axes, drawn.get_xydata())
    with np.errstate(all="ignore"):
        shafts = _on_paper(drawn.axes, tails) - tips
        back = shafts / np.abs(shafts) * renderer.points_to_pixels(points)
        _draw_strokes(drawn, renderer, tips + back * turn, tips, tips + back / turn)


def skip_hidden(drawn: Any) -> None:
    """Of opaque points on one pixel, paint only the last. The plot still holds them all."""
    drawn.draw = partial(_draw_topmost, drawn)


def _draw_topmost(drawn: Any, renderer: Any) -> None:
    whole = {
        name: getattr(drawn, f"get_{name}")() for name in ("offsets", "edgecolor", "facecolor")
    }
    with np.errstate(all="ignore"):
        across, up = (
            drawn.get_offset_transform().transform(np.ma.filled(whole["offsets"], np.nan)).T
        )
        # Points off the figure, and missing ones, share the pixels of its rim.
        width, height = (int(side) + 3 for side in drawn.figure.bbox.size)
        column = np.fmin(np.fmax(across + 1.5, 0), width - 1).astype(int)
        row = np.fmin(np.fmax(up + 1.5, 0), height - 1).astype(int)
    topmost = np.full(width * height, -1)
    topmost[row * width + column] = np.arange(len(row))
    shown = np.sort(topmost[topmost >= 0])
    drawn.set(**{name: one[shown] for name, one in whole.items() if len(one) == len(row)})
    try:
        type(drawn).draw(drawn, renderer)
    finally:
        drawn.set(**{name: one for name, one in whole.items() if len(one) == len(row)})
