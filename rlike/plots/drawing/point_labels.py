"""Choosing the extreme points, and labelling them so that no label runs over another."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from rlike.errors import ArgumentError
from rlike.plots.drawing.canvas import from_extra
from rlike.plots.drawing.surround import font

MOST_LABELS = 200  # More than a panel has room for.
_GAP = 5  # The gap between a mark and its label, in points.


def largest(sizes: np.ndarray, count: int) -> np.ndarray:
    """The positions of the largest absolute values, in order, without those that are missing."""
    sizes = np.nan_to_num(np.abs(sizes), nan=-1)
    if not (count := min(count, len(sizes))):
        return np.empty(0, dtype=int)
    candidates = np.flatnonzero(sizes >= max(np.partition(sizes, -count)[-count], 0))
    return candidates[np.argsort(-sizes[candidates], kind="stable")[:count]]


def marked_count(id: bool | Mapping[str, int]) -> int:
    """How many rows car's `id` asks for."""
    if isinstance(id, bool):
        return 2 * id
    if set(id) != {"n"} or not 0 <= id["n"] <= MOST_LABELS:
        raise ArgumentError(f"id takes True, False, or dict(n=) with up to {MOST_LABELS} rows.")
    return id["n"]


def label_points(ax: Any, x: Any, y: Any, texts: Sequence[str], cex: float = 0.8) -> None:
    """Label points. Once the plot has its final size, the first labels get the best places."""
    place = {"textcoords": "offset points", "ha": "left", "va": "center", "in_layout": False}
    labels = [
        ax.annotate(text, point, (_GAP, 0), **place, **font(cex))
        for text, *point in zip(texts, x, y, strict=True)
    ]
    arranger = from_extra("matplotlib.artist").Artist()
    arranger.draw = partial(_arrange, ax, labels)
    # The arranger is drawn before the labels, so that it can still move them.
    ax.add_artist(arranger).set(zorder=-1, in_layout=False)


def _arrange(ax: Any, labels: Sequence[Any], renderer: Any) -> None:
    """Put each label beside its point, or else in the nearest free place above or below."""
    point, room, taken = renderer.points_to_pixels(1), ax.bbox, np.empty((0, 4))
    if (key := ax.get_legend()) is not None:
        taken = key.get_window_extent(renderer).extents[None]
    marked = ax.transData.transform(np.reshape([label.xy for label in labels], (-1, 2)))
    steps = np.arange(1, 2 * len(labels) + 1) / 2
    lines = np.repeat([0, *np.column_stack([steps, -steps]).ravel()], 2)
    for label in labels:
        width, height = label.get_window_extent(renderer).size + point
        x, y = ax.transData.transform(label.xy)
        sides = [_GAP * point, -_GAP * point - width][:: 1 if 2 * x < room.x0 + room.x1 else -1]
        left, bottom = x + np.resize(sides, len(lines)), y + (lines - 0.5) * height
        boxes = np.column_stack([left, bottom, left + width, bottom + height])
        meets = (boxes[:, None, :2] < taken[:, 2:]) & (boxes[:, None, 2:] > taken[:, :2])
        is_outside = ((boxes[:, :2] < room.min) | (boxes[:, 2:] > room.max)).any(axis=1)
        hides = (boxes[:, None, :2] < marked + point) & (boxes[:, None, 2:] > marked - point)
        faults = 2 * is_outside + np.any(hides.all(axis=2), axis=1)
        best = np.argmin(4 * np.any(meets.all(axis=2), axis=1) + faults)
        label.xyann = (left[best] - x) / point, lines[best] * height / point
        taken = np.vstack([taken, boxes[best]])
