"""Where a plot goes, and its titles."""

import importlib
import math
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from rlike.errors import ArgumentError, MissingExtraError

Limits: TypeAlias = tuple[float, float] | list[float] | None
Titles: TypeAlias = tuple[str | None, str | None, str | None]
PLAIN_TEXT = {"parse_math": False, "usetex": False}  # So that d$x is not read as mathematics.


def from_extra(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"Plots need {module.partition('.')[0]}. Install rlike's plot extra, rlike[plot]: "
            'in a clone, pip install ".[plot]".'
        ) from error


def pyplot() -> Any:
    return from_extra("matplotlib.pyplot")


def ink() -> Any:
    """The colour of plain marks, which follows the user's matplotlib style."""
    return pyplot().rcParams["text.color"]


def new_figure(size: tuple[float, float] | None = None) -> Any:
    figure = pyplot().figure(figsize=size, layout="constrained")
    if "inline" in pyplot().get_backend():
        # A notebook shows a cell's value, and then every open figure. Closing avoids a repeat.
        figure._repr_mimebundle_ = partial(_close, figure)
    return figure


def _close(figure: Any, **_: Any) -> None:
    pyplot().close(figure)


def fresh_axes(ax: Any) -> Any:
    """Axes for a new plot: those given, or the current ones if still blank, or a new figure's."""
    if ax is not None:
        return ax
    if pyplot().get_fignums() and not (pyplot().gca().has_data() or pyplot().gca().texts):
        return pyplot().gca()
    return new_figure().add_subplot()


def current_axes(ax: Any, function: str) -> Any:
    """Axes to add to."""
    if ax is None and not pyplot().get_fignums():
        raise ArgumentError(
            f"{function}() adds to a plot, so call plot() first (in the same cell), or pass ax=."
        )
    return pyplot().gca() if ax is None else ax


def panels(count: int, ax: Any) -> list[Any]:
    """Axes for several panels in one figure."""
    if ax is None and count > 1:
        columns = math.ceil(math.sqrt(count))
        rows = math.ceil(count / columns)
        figure = new_figure((4.6 * columns, 3.7 * rows))
        return [figure.add_subplot(rows, columns, place + 1) for place in range(count)]
    given = list(np.ravel(fresh_axes(ax)))
    if len(given) < count:
        raise ArgumentError(f"There are {count} panels to draw, but ax has {len(given)}.")
    return given[:count]


def annotate(
    ax: Any, titles: Titles, limits: tuple[Limits, Limits], defaults: Titles = (None, None, None)
) -> Any:
    """Set R's (main, xlab, ylab) and (xlim, ylim)."""
    setters = (ax.set_title, ax.set_xlabel, ax.set_ylabel)
    for setter, given, default in zip(setters, titles, defaults, strict=True):
        if (text := default if given is None else given) is not None:
            setter(text, **PLAIN_TEXT)
    dates = from_extra("matplotlib.dates")
    if isinstance(locator := ax.xaxis.get_major_locator(), dates.AutoDateLocator):
        ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))  # Full dates overlap.
    for setter, ends in zip((ax.set_xlim, ax.set_ylim), limits, strict=True):
        if ends is not None:
            setter(*ends)
    return ax


def hold_limits(ax: Any) -> None:
    """Keep what is added next from moving the axes, as in R."""
    if ax.has_data():
        ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
