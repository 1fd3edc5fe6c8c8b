"""P-values by simulation."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rlike.engine.design.matrix import spans
from rlike.errors import ArgumentError
from rlike.printing.numbers import format_number
from rlike.stats.htests.observations import warn_if_unused
from rlike.stats.random.stream import drawing

EQUAL = 1e-7  # Statistics this close in relative terms differ only by rounding.
_AT_ONCE = 10_000  # Draws in one batch: enough to hide the cost of a call, in little memory.
_MOST_REPLICATES = 10**8  # These give a p-value to four decimals.


def monte_carlo_p(as_extreme: Callable[[Any, int], np.ndarray], replicates: int) -> float:
    """The share of draws as extreme as the data, which count as one draw (Hope 1968).

    `as_extreme` takes a generator and a number of draws, and says which of them are as extreme.
    """
    with drawing() as stream:
        counts = (rows.stop - rows.start for rows in spans(replicates, _AT_ONCE))
        found = sum(np.count_nonzero(as_extreme(stream.numpy, count)) for count in counts)
    return (1 + found) / (1 + replicates)


def check_replicates(simulate: bool, B: int) -> None:
    if not 1 <= B <= _MOST_REPLICATES:
        raise ArgumentError(f"B must be 1 to {_MOST_REPLICATES:,}, not {B}.")
    warn_if_unused("without simulate_p_value=True", B=B != 2000 and not simulate)


def simulated_title(replicates: int) -> str:
    return f" with simulated p-value\n\t (based on {format_number(replicates)} replicates)"


def by_random_tables(counts: np.ndarray, score: Callable[..., Any], replicates: int) -> float:
    """How often a table with the same margins scores as high. `score` gets cells and places."""
    rows, columns = counts.sum(axis=1), counts.sum(axis=0)
    if rows.sum() >= 10**9:  # NumPy's limit.
        raise ArgumentError("The table is too large to simulate. Use chisq_test() without it.")
    observed = score(counts, *np.indices(counts.shape)).sum()

    def as_extreme(generator: np.random.Generator, count: int) -> np.ndarray:
        left, total = np.tile(rows[:, None], count), np.zeros(count)
        for column, size in enumerate(columns):
            wanted, below = np.full(count, size), left.sum(axis=0)
            for row, available in enumerate(left):
                below -= available
                cell = generator.hypergeometric(available, below, wanted)
                total += score(cell, row, column)
                available -= cell
                wanted -= cell
        return total >= observed - EQUAL

    return monte_carlo_p(as_extreme, replicates)
