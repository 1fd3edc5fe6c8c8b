"""The settings of `par`, which last from one plot to the next as they do on R's device."""

import sys
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np


class Layout(NamedTuple):
    """The plots of a page: `places` has in each cell the number of its plot, or 0 for none."""

    places: np.ndarray
    widths: np.ndarray | None = None
    heights: np.ndarray | None = None
    respect: bool = False  # Whether a unit of width is as long as a unit of height.


@dataclass
class Device:
    settings: dict[str, Any] = field(default_factory=dict)
    figure: Any = None  # The last figure that was opened under these settings.
    # The places in that figure that have no plot yet.
    places: list[Any] = field(default_factory=list)
    cell: int | None = None  # The notebook cell that made the settings.
    blocks: int = 0  # How many `with par(...)` are open.

    @property
    def grid(self) -> tuple[int, int] | None:
        shape = self.settings.get("mfrow") or self.settings.get("mfcol")
        return None if shape == (1, 1) else shape

    @property
    def layout(self) -> Layout | None:
        """The layout from `layout`, `mfrow` or `mfcol`. None if each plot has its own page."""
        if (shape := self.grid) is None:
            return None
        numbers = np.arange(shape[0] * shape[1]) + 1
        order: Any = "F" if "mfcol" in self.settings else "C"
        return self.settings.get("layout") or Layout(numbers.reshape(shape, order=order))


_DEVICE = Device()


def device() -> Device:
    """Settings end with their notebook cell, or when their figure is closed, as by `dev.off()`."""
    state, cell = _DEVICE, _notebook_cell()
    is_closed = state.figure is not None and not is_open(state.figure)
    if is_closed:
        state.figure = None
    if cell != state.cell or (is_closed and not state.blocks):
        state.settings, state.figure, state.cell = {}, None, cell
    return state


def is_open(figure: Any) -> bool:
    plt, manager = sys.modules["matplotlib.pyplot"], figure.canvas.manager
    if manager is None or not plt.fignum_exists(manager.num):
        return False
    # The number of a closed figure may have gone to a new one, which only selecting it reveals.
    current, numbered = plt.gcf(), plt.figure(manager.num)
    plt.figure(current)
    return numbered is figure


def _notebook_cell() -> int | None:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell.execution_count if hasattr(shell, "kernel") else None  # type: ignore[union-attr]


def magnification() -> float:
    return float(device().settings.get("cex", 1))
