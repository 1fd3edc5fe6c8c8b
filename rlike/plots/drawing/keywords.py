"""R's graphical arguments, in the groups that plots take them in.

A function ends in `**graphics: Unpack[Group]`, which editors read, and is marked `@graphical`,
which spells the group out for `help()` and for the check of arguments. `styled` then lays
them over the defaults.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cache, wraps
from typing import Any, TypeAlias, TypedDict, TypeVar, get_args

from rlike.plots.drawing.device import device
from rlike.plots.drawing.notebook import without_echo

_Function = TypeVar("_Function", bound=Callable[..., Any])
Style: TypeAlias = dict[str, Any]  # The arguments that have a value; see `styled`.


class Target(TypedDict, total=False):
    ax: Any


class Lettering(TypedDict, total=False):
    cex_main: float
    cex_sub: float
    cex_lab: float
    col_main: Any
    col_sub: Any
    col_lab: Any
    font_main: int
    font_sub: int
    font_lab: int


class Ticks(TypedDict, total=False):
    las: int
    cex_axis: float
    col_axis: Any
    font_axis: int
    mgp: Sequence[float]  # No effect: it spaces R's margins, and these fit their content.


class Surround(Lettering, Ticks, total=False):
    """What `par` can set for the frames of all plots."""

    ann: bool
    bty: str
    xaxt: str
    yaxt: str
    xaxs: str
    yaxs: str
    pty: str
    xpd: bool


class Page(Surround, Target, total=False):
    """What every new plot takes."""

    main: str | None
    sub: str | None
    xlab: str | None
    ylab: str | None
    xlim: Any
    ylim: Any
    log: str
    axes: bool
    frame_plot: bool
    asp: float


class Stroke(TypedDict, total=False):
    col: Any
    lty: Any
    lwd: Any


class Symbols(Stroke, total=False):
    pch: Any
    cex: Any
    bg: Any


class AddedLines(Stroke, Target, total=False):
    xpd: bool


class AddedSymbols(Symbols, AddedLines, total=False):
    pass


class LinePlot(Page, Stroke, total=False):
    pass


class SymbolPlot(Page, Symbols, total=False):
    pass


@cache
def _keywords(group: Any) -> list[inspect.Parameter]:
    return [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, declared in reversed(group.__annotations__.items())
        for kind in [declared if declared is Any else declared | None]
    ]


def graphical(function: _Function) -> _Function:
    """Show the function's group as keywords, and keep notebooks from printing the axes' name.

    A generic, with `**options`, stays open to other keywords.
    """

    @wraps(function)
    def draw(*arguments: Any, **keywords: Any) -> Any:
        return without_echo(function(*arguments, **keywords))

    signature = inspect.signature(function)
    *own, rest = signature.parameters.values()
    keywords = _keywords(*get_args(rest.annotation))
    tail = [rest.replace(annotation=Any)] if rest.name == "options" else []
    draw.__signature__ = signature.replace(parameters=[*own, *keywords, *tail])  # type: ignore[attr-defined]
    return draw  # type: ignore[return-value]


def styled(given: Mapping[str, Any], **defaults: Any) -> Style:
    """A call's graphical arguments, over the function's own defaults, over those of `par`."""
    # In `par`, bg is the page's colour, and cex multiplies all other sizes.
    lasting = {name: one for name, one in device().settings.items() if name not in ("bg", "cex")}
    return stated(lasting, defaults, given)


def stated(*layers: Mapping[str, Any]) -> Style:
    """The last value of each argument. None is no value, except that it is R's NA for a border."""
    entries = (entry for layer in layers for entry in layer.items())
    return {name: one for name, one in entries if one is not None or name == "border"}
