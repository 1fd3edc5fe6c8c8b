"""Reading the `start` of an iterative fit."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import ArgumentError, listing
from rlike.language.values.convert import to_value
from rlike.language.values.kinds import numbers


def read_start(start: Any, names: Sequence[str], argument: str = "start") -> np.ndarray | None:
    """A number for each parameter: by name if it has names, and otherwise in their order."""
    if start is None:
        return None
    if isinstance(start, pd.DataFrame) and start.shape[1] == 1:
        start = start.iloc[:, 0]
    if isinstance(start, Mapping):
        start = pd.Series(start)
    given = list(start.index) if isinstance(start, pd.Series) else []
    if given != list(names) and any(isinstance(label, str) for label in given):
        if len(set(given)) < len(given) or sorted(map(str, given)) != sorted(names):
            raise ArgumentError(
                f"{argument} is labelled {listing(given)}, but the parameters are "
                f"{listing(names)}. Give it their names, or pass a plain list to match by position."
            )
        start = start.loc[list(names)]
    values = numbers(to_value(start, argument), argument)
    if values.shape != (len(names),) or not np.isfinite(values).all():
        raise ArgumentError(
            f"{argument} needs a finite number for each of {listing(names)}: {len(names)} in all."
        )
    return values.copy()
