"""Where a plot goes."""

import importlib
import math
from typing import Any

import numpy as np

from rlike.errors import ArgumentError, MissingExtraError
from rlike.plots.drawing.device import Layout, device
from rlike.plots.drawing.keywords import Style
from rlike.plots.drawing.notebook import without_echo

PLAIN_TEXT = {"parse_math": False, "usetex": False}  # So that d$x is not read as mathematics.
MOST_PANELS = 36  # Six by six still leaves each two inches of the largest page.
_PANEL_INCHES, _PAGE_INCHES = (4.6, 3.7), 14  # A page has three panels across at full size.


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


def new_figure(size: tuple[float, float] | None = None) -> Any:
    state = device()
    figure = pyplot().figure(figsize=size, layout="constrained", facecolor=state.settings.get("bg"))
    state.figure, state.places = figure, []
    return without_echo(figure)


def _figure_for(rows: int, columns: int) -> Any:
    width, height = _PANEL_INCHES
    return new_figure((min(width * columns, _PAGE_INCHES), min(height * rows, _PAGE_INCHES)))


def given_axes(style: Style) -> list[Any]:
    given = list(np.ravel(np.array(style["ax"], dtype=object)))
    if not given or not all(isinstance(one, pyplot().Axes) for one in given):
        raise ArgumentError(f"ax takes matplotlib's axes, not a {type(style['ax']).__name__}.")
    return given


def fresh_axes(style: Style) -> Any:
    """Axes for a new plot: those given, the current ones if blank, or the next that `par` has."""
    if style.get("add"):
        return current_axes(style, "add=True")
    if "ax" in style:
        return given_axes(style)[0]
    last = pyplot().gca() if pyplot().get_fignums() else None
    if device().settings.pop("new", False) and last is not None:
        return last.figure.add_subplot(last.get_subplotspec() or 111, facecolor="none")
    if last is not None and not (last.has_data() or last.texts):
        return last
    return _next_axes()


def _next_axes() -> Any:
    state = device()
    if (layout := state.layout) is None:
        return new_figure().add_subplot(facecolor=state.settings.get("bg"))
    if state.figure is None or not state.places:
        state.places = _new_page(layout)
    figure = pyplot().figure(state.figure)
    return figure.add_subplot(state.places.pop(0), facecolor=state.settings.get("bg"))


def _new_page(layout: Layout) -> list[Any]:
    """Open a figure, and return the place of each plot: the rectangle around its cells."""
    places, widths, heights, respect = layout
    # A matrix may repeat a number many times to set sizes, which must not enlarge the page.
    figure = _figure_for(*(np.unique(places, axis=axis).shape[axis] for axis in (0, 1)))
    if respect:
        sides = np.array([np.asarray(one).sum() for one in (widths, heights)])
        figure.set_size_inches(sides * (figure.get_size_inches() / sides).min())
    cells = figure.add_gridspec(*places.shape, width_ratios=widths, height_ratios=heights)
    spans = (np.nonzero(places == number) for number in range(1, places.max() + 1))
    return [cells[min(rows) : max(rows) + 1, min(cols) : max(cols) + 1] for rows, cols in spans]


def current_axes(style: Style, function: str) -> Any:
    """Axes to add to. As in R, what is added does not move their limits."""
    if "ax" not in style and not pyplot().get_fignums():
        raise ArgumentError(
            f"{function} adds to a plot, so call plot() first (in the same cell), or pass ax=."
        )
    ax = given_axes(style)[0] if "ax" in style else pyplot().gca()
    hold_limits(ax)
    return ax


def has_own_figure(style: Style) -> bool:
    """Whether a call's panels get a figure to themselves."""
    return "ax" not in style and device().grid is None


def panels(count: int, style: Style, shape: tuple[int, int] | None = None) -> list[Any]:
    """Axes for several panels: those given, the next in the grid of `par`, or a new figure's."""
    if "ax" in style:
        if len(given := given_axes(style)) < count:
            raise ArgumentError(f"There are {count} panels to draw, but ax has {len(given)}.")
        return given[:count]
    if count == 1 or not has_own_figure(style):
        return [fresh_axes(style), *(_next_axes() for _ in range(count - 1))]
    columns = math.ceil(math.sqrt(count))
    rows, columns = shape or (math.ceil(count / columns), columns)
    figure = _figure_for(rows, columns)
    return [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def panels_on_one_scale(count: int, style: Style, axis: str) -> list[Any]:
    """Panels that share their "x" or "y" axis, if they have a figure to themselves."""
    first, *others = panels(count, style)
    for ax in others if has_own_figure(style) else ():
        getattr(ax, f"share{axis}")(first)
    return [first, *others]


def hold_limits(ax: Any) -> None:
    """Keep what is added next from moving the axes."""
    if ax.has_data():
        ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
