"""The generic `simulate`, and the frame that its methods return."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rlike.dispatch import generic
from rlike.errors import ArgumentError
from rlike.results.tables import PrintedFrame, labels
from rlike.stats.random.stream import as_count, drawing


@generic
def simulate(object: Any, nsim: int = 1, seed: float | None = None, **options: Any) -> Any:
    """Draw `nsim` new responses from a fit, one in each column.

    A `seed` serves for this call only; without one, the stream of `set_seed` goes on.

    >>> head(simulate(lm("dist ~ speed", data=cars), nsim=2, seed=1), 2)
            sim_1      sim_2
    1 -11.4840606   4.273244
    2   0.9748986 -11.262173
    """


def simulated(
    draw: Callable[[int], Any], rows: pd.Index, nsim: int, seed: float | None
) -> PrintedFrame:
    """`draw` gets the number of values wanted, and gives them one simulation after another."""
    if nsim < 1:
        raise ArgumentError(f"nsim must be 1 or more, not {nsim}.")
    with drawing(seed):
        values = np.asarray(draw(as_count(nsim * len(rows), "nsim times the number of rows")))
    names = [f"sim_{number}" for number in range(1, nsim + 1)]
    return PrintedFrame(values.reshape(nsim, len(rows)).T, rows, labels(names), copy=False)
