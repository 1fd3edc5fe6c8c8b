"""`curve`: the graph of a function."""

from collections.abc import Callable
from typing import Any, Unpack

import numpy as np

from rlike.dispatch import method
from rlike.errors import ArgumentError, DataError, call_given
from rlike.language.evaluation.caller import Caller
from rlike.language.formulas.parse import parse
from rlike.language.formulas.syntax import Name, call, names_in
from rlike.language.values.user_table import UserTable
from rlike.plots.base.plot import plot
from rlike.plots.drawing import canvas, marks, surround
from rlike.plots.drawing.coordinates import in_table
from rlike.plots.drawing.keywords import SymbolPlot, graphical, styled
from rlike.plots.drawing.returned import Coordinates
from rlike.results.bare import unlabelled
from rlike.stats.describe.inputs import vector

_MOST_POINTS = 10**7  # 80 MB for each array of the calculation.


@graphical
def curve(
    expr: str | Callable[..., Any],
    from_: float | None = None,
    to: float | None = None,
    n: int = 101,
    add: bool = False,
    type: str = "l",
    xname: str = "x",
    **graphics: Unpack[SymbolPlot],
) -> Coordinates:
    """Draw R text in `x`, or a function of an array, at `n` points between `from_` and `to`.

    With `add=True` it spans the current plot. Returns `x` and `y`, and the axes in `ax`.

    >>> curve("x^2 - 1", 0, 3, n=4).y
    [1] -1  0  3  8
    """
    style = styled(graphics, type=type, add=add)
    ax = canvas.current_axes(style, "curve(add=True)") if add else None
    ends = ax.get_xlim() if ax is not None else vector(style.get("xlim", (0, 1)), "xlim")
    if len(ends) != 2:
        raise ArgumentError(f"xlim takes two limits, not {len(ends)}.")
    low, high = ends[0] if from_ is None else from_, ends[1] if to is None else to
    is_log = "x" in style.get("log", "") or (ax is not None and ax.get_xscale() == "log")
    least = 0 if is_log else -np.inf
    if not (1 < n <= _MOST_POINTS and least < low < np.inf and least < high < np.inf):
        raise ArgumentError("n must be 2 or more, and from_ and to finite, and positive for log.")
    x = (np.geomspace if is_log else np.linspace)(low, high, n)
    y, name = _evaluate(expr, x, xname, Caller(curve))
    ax = ax or canvas.fresh_axes(style)
    marks.trace(ax, x, y, style)
    surround.finish(ax, style, (None, xname, name))
    return Coordinates(x=unlabelled(x), y=unlabelled(y)).on(ax)


def _evaluate(expr: Any, x: np.ndarray, xname: str, caller: Caller) -> tuple[np.ndarray, str]:
    with np.errstate(all="ignore"):
        if isinstance(expr, str):
            node = parse(expr)
            if isinstance(node, Name) and node.name != xname:  # Such as "sin".
                node, expr = call(node.name, Name(xname)), f"{expr}({xname})"
            if xname not in names_in(node):
                raise ArgumentError(f"expr must be a function, or R text in {xname}, not {expr!r}.")
            heights, name = in_table(UserTable({xname: x}), node, caller.scope), expr
        else:
            own = getattr(expr, "__name__", "")
            name = f"{own if own.isidentifier() else 'f'}({xname})"
            heights = call_given(f"expr must take an array, but {name}", expr, x.copy())
    if len(y := vector(heights, "The value of expr")) != len(x):
        raise DataError(f"expr must give one value for each of the {len(x)} x, not {len(y)}.")
    return y, name


@method(plot, Callable)  # type: ignore[arg-type]
@graphical
def _plot_function(
    x: Callable[..., Any],
    y: float | None = None,
    from_: float | None = None,
    to: float | None = None,
    n: int = 101,
    add: bool = False,
    type: str = "l",
    **graphics: Unpack[SymbolPlot],
) -> Any:
    return curve(x, y if from_ is None else from_, to, n, add, type, **graphics).ax
