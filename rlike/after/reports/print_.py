"""Printing one result with other digits."""

import sys
from collections.abc import Sequence
from typing import Any

from rlike.errors import ArgumentError
from rlike.results.base import Printed, Statistic
from rlike.settings import printing_digits
from rlike.stats.describe.data_frames import head


def print_(x: Any, digits: int | None = None, *, comp: str | Sequence[str] | None = None) -> None:
    """R's `print`: any result, frame or column in R's layout, with `digits` significant digits.

    For `VarCorr`, `comp` chooses the columns "Variance" and "Std.Dev.".

    >>> print_(coef(lm("dist ~ speed", data=cars)), digits=3)
    (Intercept)       speed
         -17.58        3.93
    """
    if digits is not None and not 1 <= digits <= 22:
        raise ArgumentError(f"digits must be a whole number in 1..22, not {digits!r}.")
    if comp is not None:
        if not hasattr(type(x), "_with_comp"):
            raise ArgumentError("print_() has no use for comp with this object.")
        x = x._with_comp(comp)
    if isinstance(x, float) and not isinstance(x, Printed):
        x = Statistic(x)
    elif not isinstance(x, Printed) and not type(x).__module__.startswith("rlike."):
        x = head(x if hasattr(x, "__len__") and not isinstance(x, str) else [x], sys.maxsize)
    with printing_digits(digits or 0):
        print(x)
