"""What a notebook shows of a plot's value: the picture once, and no text.

A notebook shows the value of a cell's last line, and then every figure that is still open. Only
the objects that rlike returns are changed here, and none of matplotlib's classes.
"""

import sys
from functools import partial
from typing import Any

from rlike.plots.drawing.device import is_open


class _Artists(list[Any]):
    """A list, such as the lines from `abline`, that is shown as its first member is."""

    def _ipython_display_(self) -> None:
        _show_if_closed(self[0])


def without_echo(result: Any) -> Any:
    """Keep a notebook from printing the name of what a plotting function returns."""
    if (plt := sys.modules.get("matplotlib.pyplot")) is None:
        return result
    if isinstance(result, plt.Figure):
        if "inline" in plt.get_backend():
            result._repr_mimebundle_ = partial(_close, result)
    elif isinstance(result, plt.Artist):
        result._ipython_display_ = partial(_show_if_closed, result)
    elif isinstance(result, list) and result and isinstance(result[0], plt.Artist):
        return _Artists(result)
    return result


def _close(figure: Any, **_: Any) -> None:
    """A figure is shown as a picture. Closing it keeps the notebook from showing it again."""
    sys.modules["matplotlib.pyplot"].close(figure)


def _show_if_closed(artist: Any) -> None:
    """An open figure will be shown anyway. One from an earlier cell is shown as it is now."""
    if not is_open(figure := artist.get_figure(root=True)):
        sys.modules["IPython.display"].display(figure)
