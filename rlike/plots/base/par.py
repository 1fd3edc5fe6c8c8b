"""`par` and `layout`, which arrange plots on a page and set their defaults."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack, overload

import numpy as np

from rlike.errors import ArgumentError, choose
from rlike.plots.drawing import canvas, marks, surround
from rlike.plots.drawing.colours import colour
from rlike.plots.drawing.device import Layout, device
from rlike.plots.drawing.keywords import Surround, Symbols, graphical, stated
from rlike.results.arrays import Array
from rlike.stats.describe.inputs import vector

_STARTING = {"mfrow": (1, 1), "mfcol": (1, 1), "cex": 1, "lwd": 1, "lty": 1, "pch": 1, "las": 1}
_STARTING |= {"mar": (5.1, 4.1, 4.1, 2.1), "oma": (0, 0, 0, 0), "mgp": (3, 1, 0)}
_GRIDS = {"mfrow", "mfcol"}
_MOST_PANELS = 400  # Twenty by twenty, as for the largest `pairs`.


class ParKeywords(Surround, Symbols, total=False):
    mfrow: Sequence[int]
    mfcol: Sequence[int]
    new: bool
    ask: bool
    mar: Sequence[float]
    mai: Sequence[float]
    oma: Sequence[float]
    omi: Sequence[float]


class PreviousSettings(dict[str, Any]):
    """The values that `par` replaced. Passing them back, or leaving a `with`, restores them."""

    def __enter__(self) -> None:
        device().blocks += 1

    def __exit__(self, *exception: object) -> None:
        _apply(self)
        device().blocks -= 1

    def __repr__(self) -> str:
        return ""  # R's par() is silent at the prompt.

    def _ipython_display_(self) -> None:
        """Show nothing in a notebook either."""


@overload
def par(settings: str) -> Any: ...
@overload
def par(
    settings: Mapping[str, Any] | None = None,
    *,
    no_readonly: bool = False,
    **graphics: Unpack[ParKeywords],
) -> PreviousSettings: ...
@graphical
def par(
    settings: Mapping[str, Any] | str | None = None,
    *,
    no_readonly: bool = False,
    **graphics: Unpack[ParKeywords],
) -> Any:
    """Set defaults for the next plots, and return the old ones, which `par(old)` puts back.

    `mfrow=[rows, columns]` fills a grid by rows, and `mfcol` by columns; `new=True` draws the next
    plot over the last. Settings last until the end of a `with` block or of a notebook cell, or
    until their figure is closed. `mar`, `mai`, `oma`, `omi` and `mgp` have no effect, since the
    margins fit their content, nor has `ask`. A name, such as `par("usr")`, gives its value.

    >>> with par(mfrow=[1, 2]):
    ...     left, right = hist(cars["dist"]), qqnorm(cars["dist"])
    >>> left.figure is right.figure
    True
    """
    state, known = device(), ParKeywords.__annotations__
    if isinstance(settings, str):
        if (name := choose("settings", settings.replace(".", "_"), [*known, "usr"])) == "usr":
            return [*map(float, canvas.current_axes({}, 'par("usr")').axis())]
        grid = state.grid if name in _GRIDS else None
        return grid or state.settings.get(name, _STARTING.get(name))
    changes = {choose("A setting", key, known): one for key, one in (settings or {}).items()}
    changes |= graphics
    _check(changes)
    if changes.get("bg") is not None:
        changes["bg"] = colour(changes["bg"])
    names = set(known if no_readonly or not changes else changes)
    if names & _GRIDS:
        names |= _GRIDS
    previous = PreviousSettings({name: state.settings.get(name) for name in sorted(names)})
    _apply(changes)
    return previous


def layout(
    mat: Any, widths: Any = None, heights: Any = None, respect: bool = False
) -> PreviousSettings:
    """Arrange the next plots as a matrix, given row by row, shows. Plot 1 covers the cells with 1.

    A cell with 0 stays empty. `widths` and `heights` are relative, and with `respect` in one unit.
    The layout lasts as a grid from `par` does, and each replaces the other.

    >>> with layout([[1, 1], [2, 3]], heights=[2, 1]):
    ...     wide, left, right = plot(cars), hist(cars["speed"]), hist(cars["dist"])
    >>> wide.get_subplotspec().colspan
    range(0, 2)
    """
    places = Array.of(mat, "mat").values
    places = places[:, None] if places.ndim == 1 else places
    used = np.unique(places[places != 0])
    if places.ndim != 2 or not len(used) or (used != np.arange(len(used)) + 1).any():
        raise ArgumentError("mat must number the plots 1, 2, 3 and so on, with 0 for empty cells.")
    if places.size > _MOST_PANELS:
        raise ArgumentError(f"mat takes up to {_MOST_PANELS} cells. Set sizes with widths=.")
    rows, columns = places.shape
    sizes = _relative_sizes("widths", widths, columns), _relative_sizes("heights", heights, rows)
    previous = par(mfrow=places.shape)
    device().settings["layout"] = Layout(places.astype(int), *sizes, respect)
    return previous


def _relative_sizes(name: str, given: Any, count: int) -> np.ndarray:
    """The widths or heights of a layout. As in R, those that are not given are 1."""
    sizes = vector([1] if given is None else given, name)
    if len(sizes) > count or not (np.isfinite(sizes) & (sizes > 0)).all():
        raise ArgumentError(f"{name} takes up to {count} positive numbers for this matrix.")
    return np.append(sizes, np.ones(count - len(sizes)))


def _check(changes: Mapping[str, Any]) -> None:
    """Refuse a faulty setting now, since it would spoil every later plot."""
    given = stated(changes)
    if given.keys() >= _GRIDS:
        raise ArgumentError("par() takes mfrow or mfcol, not both.")
    for name, value in given.items():
        if name in _GRIDS:
            shape = np.ravel(value)
            is_whole = shape.shape == (2,) and np.isin(shape, range(1, _MOST_PANELS + 1)).all()
            if not is_whole or shape.prod() > _MOST_PANELS:
                raise ArgumentError(
                    f"{name} takes rows and columns, for up to {_MOST_PANELS} plots, not {value!r}."
                )
        elif name.startswith("col"):
            colour(value)
        elif name.startswith("cex"):
            surround.size(name, value)
        elif name in ("lty", "lwd"):
            marks.line_style({name: value})
        elif name == "pch":
            marks.symbol(value)
        elif name.startswith("font"):
            surround.font(face=value)
        elif name == "las":
            surround.is_upright(value, True)
        elif name in surround.LETTERS:
            surround.letter(given, name)


def _apply(changes: Mapping[str, Any]) -> None:
    state = device()
    if changes.keys() & _GRIDS:  # The next plot starts a page.
        shapes = {name: tuple(map(int, changes[name])) for name in stated(changes).keys() & _GRIDS}
        changes, state.figure = {**changes, **dict.fromkeys([*_GRIDS, "layout"]), **shapes}, None
    elif state.grid is None:  # Closing an earlier plot must not undo these settings.
        state.figure = None
    state.settings = stated({**state.settings, **changes})
