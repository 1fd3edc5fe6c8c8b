"""Making colours. Each function gives "#RRGGBB" or "#RRGGBBAA": one, or a list of several."""

import colorsys
from typing import Any

import numpy as np

from rlike.errors import ArgumentError
from rlike.plots.drawing import by_item
from rlike.stats.describe.inputs import vector


def _codes(full: float, **channels: Any) -> Any:
    given = (vector(one, name) for name, one in channels.items() if one is not None)
    shares = np.array(by_item.recycled(*given)).T / full
    if not ((shares >= 0) & (shares <= 1)).all():
        raise ArgumentError(f"The parts of a colour must lie between 0 and {full:g}.")
    digits = (255 * shares + 0.5).astype(np.uint8).tobytes().hex(" ", shares.shape[1])
    codes = ["#" + one for one in digits.upper().split()]
    return codes[0] if len(codes) == 1 else codes


def rgb(red: Any, green: Any, blue: Any, alpha: Any = None, *, maxColorValue: float = 1) -> Any:
    """Mix colours. An `alpha` below the maximum makes them translucent.

    >>> rgb(0, 0.5, 1, 0.3)
    '#0080FF4D'
    """
    return _codes(maxColorValue, red=red, green=green, blue=blue, alpha=alpha)


def gray(level: Any, alpha: Any = None) -> Any:
    """Greys, from 0 for black to 1 for white.

    >>> gray([0.1, 0.5, 0.9])
    ['#1A1A1A', '#808080', '#E6E6E6']
    """
    return _codes(1, level=level, green=level, blue=level, alpha=alpha)


def gray_colors(count: int) -> Any:
    """With the defaults of ?gray.colors: from 0.3 to 0.9, evenly after a gamma of 2.2."""
    return gray((np.linspace(0.3**2.2, 0.9**2.2, count) ** (1 / 2.2)).round(9))


def rainbow(n: int, *, alpha: Any = None) -> Any:
    """Colours of evenly spaced hues, starting from red.

    >>> rainbow(3)
    ['#FF0000', '#00FF00', '#0000FF']
    """
    if not 0 < n <= 10**6:
        raise ArgumentError(f"n must be from 1 to a million colours, not {n}.")
    red, green, blue = np.array([colorsys.hsv_to_rgb(hue / n, 1, 1) for hue in range(n)]).T
    return rgb(red, green, blue, alpha)


def adjustcolor(col: Any, alpha_f: float = 1) -> Any:
    """Multiply the opacity of colours by `alpha_f`.

    >>> adjustcolor("red", 0.3)
    '#FF00004D'
    """
    count = len(by_item.distinct("col", col)[1])
    red, green, blue, alpha = np.broadcast_to(by_item.rgba("col", col, count), (count, 4)).T
    return rgb(red, green, blue, (alpha * alpha_f).clip(0, 1))
