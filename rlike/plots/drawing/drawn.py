"""Results that come with a plot."""

from typing import Any, Self

from rlike.plots.drawing.device import is_open
from rlike.results.base import Fields
from rlike.results.brief import brief


class WithAxes:
    """A result that has the axes of its plot, if it was drawn."""

    ax: Any = None

    def on(self, ax: Any) -> Self:
        object.__setattr__(self, "ax", ax)  # Some results are frozen.
        return self

    def __getstate__(self) -> Any:
        """A pickle holds the numbers, and not the figure with all that was plotted."""
        state: Any = super().__getstate__()
        return state and {name: one for name, one in state.items() if name != "ax"}


class Quiet(WithAxes):
    """R returns these invisibly. A notebook shows them only once their plot has been shown."""

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        is_pending = self.ax is not None and is_open(self.ax.figure)
        return {"text/plain": "", "text/html": ""} if is_pending else {"text/plain": brief(self)}


class Plotted(Quiet, Fields):
    """R's list of what a function plots, and in `ax` the axes, if it did."""
