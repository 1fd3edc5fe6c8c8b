"""What is known of a distribution, and the one way in which its functions branch.

Each function takes single numbers and columns alike. Where a formula holds on some rows only,
`patched` applies it to those rows alone.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

_Function = Callable[..., Any]
UNDERFLOW = 1e-280  # Near the smallest double, SciPy's intermediate results lose digits.


@dataclass(frozen=True, eq=False)
class Distribution:
    rule: str  # What the parameters must satisfy, for a message.
    valid: _Function
    support: _Function  # Gives the two ends of the support.
    log_density: _Function
    tail: _Function  # Takes the point, whether the upper tail is meant, and the parameters.
    far_tail: _Function | None = None  # The log of `tail`, for where the tail itself underflows.
    # The inverse of `tail`. Where it is None or NaN, the quantile is found by a search.
    inverse: _Function | None = None
    moments: _Function | None = None  # The mean and variance. Only families of counts have them.
    exact_density: _Function | None = None  # Where it is None or NaN, `log_density` gives it.

    def density(self, *given: Any) -> Any:
        values = self.exact_density(*given) if self.exact_density else np.nan
        return patched(
            values, values != values, lambda *own: np.exp(self.log_density(*own)), *given
        )

    def log_tail(self, x: Any, upper: bool, *parameters: Any) -> Any:
        tail = self.tail(x, upper, *parameters)
        if self.far_tail is None:
            return np.log(tail)
        return patched(np.log(tail), tail < UNDERFLOW, self.far_tail, x, upper, *parameters)


def is_column(values: Any) -> bool:
    return isinstance(values, np.ndarray) and values.ndim > 0


def patched(values: Any, rows: Any, function: Callable[..., Any], *arguments: Any) -> Any:
    """The values, with a function of the arguments in their place on some rows."""
    if type(rows) is not np.ndarray:
        return function(*arguments) if rows else values
    if not (count := np.count_nonzero(rows)):
        return values
    if count == rows.size:
        return function(*arguments)
    values, rows = np.full(rows.shape, values, dtype=float), np.flatnonzero(rows)
    values.put(rows, function(*(one.take(rows) if is_column(one) else one for one in arguments)))
    return values
