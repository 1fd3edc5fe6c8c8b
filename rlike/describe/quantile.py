"""`quantile`."""

from typing import Any

import numpy as np

from rlike.describe.inputs import vector
from rlike.errors import DataError
from rlike.linalg.quantiles import QUARTILES
from rlike.linalg.statistics import has_gaps, present, sample_quantiles
from rlike.results.tables import UnnamedVector, Vector


def quantile(
    x: Any, probs: Any = QUARTILES, na_rm: bool = False, names: bool = True, type: int = 7
) -> Vector:
    """Sample quantiles, by any of R's nine `type`s.

    >>> quantile(cars["dist"], [0.1, 0.9])
     10%  90%
    15.8 80.4
    """
    values, shares = vector(x, "x"), vector(probs, "probs")
    if not na_rm and has_gaps(values):
        raise DataError(f"x has {np.isnan(values).sum()} missing values. Pass na_rm=True.")
    found = sample_quantiles(present(values), shares, type)
    return (Vector if names else UnnamedVector)(found, [f"{100 * share:.7g}%" for share in shares])
