"""What plotting functions return.

matplotlib is optional and slow to import, so only editors and type checkers see its types.
"""

from typing import TYPE_CHECKING, Any, Self

from rlike.plots.drawing.device import is_open
from rlike.results.bare import BareVector
from rlike.results.base import Fields
from rlike.results.tables import UnnamedVector

if TYPE_CHECKING:
    import matplotlib.axes
    from matplotlib.figure import Figure as Figure
    from matplotlib.legend import Legend as Legend
    from matplotlib.lines import Line2D as Line2D

    class Axes(matplotlib.axes.Axes):
        """matplotlib's axes. Their `figure` is a whole one, which can be saved."""

        @property  # type: ignore[misc]
        def figure(self) -> Figure: ...

    class AxesOrFigure(Axes, Figure):  # type: ignore[misc]
        """Axes for one panel, and a figure for several. The data decide, so both are offered."""

        axes: Any

else:
    Axes = AxesOrFigure = Figure = Legend = Line2D = object


class WithAxes:
    """A result that has the axes of its plot in `ax`, or None there if it was not drawn."""

    ax: Axes = None  # type: ignore[assignment]

    def on(self, ax: Any) -> Self:
        object.__setattr__(self, "ax", ax)  # Some results are frozen.
        return self

    def __getstate__(self) -> Any:
        """A pickle holds the numbers, and not the figure with all that was plotted."""
        state: Any = super().__getstate__()
        return state and {name: one for name, one in state.items() if name != "ax"}


class Invisible(WithAxes):
    """R returns these invisibly. A notebook shows them only once their plot has been shown."""

    @property
    def _ipython_display_(self) -> Any:
        return (lambda: None) if self.ax is not None and is_open(self.ax.figure) else None


class Plotted(Invisible, Fields):
    """R's list of what a function plots, and in `ax` the axes, if it did."""


class Coordinates(Plotted):
    """Points, which `plot`, `lines` and `points` take."""

    x: UnnamedVector | BareVector
    y: UnnamedVector | BareVector
