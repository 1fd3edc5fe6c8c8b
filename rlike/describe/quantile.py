"""`quantile`."""

from typing import Any

import numpy as np

from rlike.describe.inputs import vector
from rlike.errors import ArgumentError, DataError
from rlike.linalg.quantiles import QUARTILES, quantiles
from rlike.results.tables import UnnamedVector, Vector

# NumPy's names for R's types 1 to 9.
_TYPES = "inverted_cdf averaged_inverted_cdf closest_observation interpolated_inverted_cdf hazen"
_TYPES += " weibull linear median_unbiased normal_unbiased"


def quantile(
    x: Any, probs: Any = QUARTILES, na_rm: bool = False, names: bool = True, type: int = 7
) -> Vector:
    """Sample quantiles, by any of R's nine `type`s.

    >>> quantile(cars["dist"], [0.1, 0.9])
     10%  90%
    15.8 80.4
    """
    values, shares = vector(x, "x"), vector(probs, "probs")
    if not ((shares >= 0) & (shares <= 1)).all():
        raise ArgumentError(f"probs must lie between 0 and 1, not {probs!r}.")
    if type not in range(1, 10):
        raise ArgumentError(f"type must be a whole number from 1 to 9, not {type!r}.")
    present = values[~np.isnan(values)]
    if len(present) < len(values) and not na_rm:
        raise DataError(f"x has {len(values) - len(present)} missing values. Pass na_rm=True.")
    if type == 7 or not len(present):
        found = quantiles(present, shares.tolist(), overwrite=True)
    else:
        found = np.quantile(present, shares, method=_TYPES.split()[type - 1])  # type: ignore[call-overload]
    return (Vector if names else UnnamedVector)(found, [f"{100 * share:.7g}%" for share in shares])
