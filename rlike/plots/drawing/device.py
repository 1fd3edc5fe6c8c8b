"""The settings of `par`, which last from one plot to the next as they do on R's device."""

import sys
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Device:
    settings: dict[str, Any] = field(default_factory=dict)
    figure: Any = None  # The last that was opened under these settings.
    filled: int = 0  # How many places of its grid are taken.
    cell: int | None = None  # The notebook cell that made the settings.
    blocks: int = 0  # How many `with par(...)` are open.

    @property
    def grid(self) -> tuple[int, int] | None:
        shape = self.settings.get("mfrow") or self.settings.get("mfcol")
        return None if shape == (1, 1) else shape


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
