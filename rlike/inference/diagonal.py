"""The diagonal of a covariance, under its names."""

from typing import Any

import pandas as pd

from rlike.errors import ArgumentError
from rlike.results.arrays import Array
from rlike.results.tables import Vector
from rlike.results.unlabelled import unlabelled


def diag(x: Any) -> Any:
    """The diagonal of a matrix. It keeps names that rows and columns share, unlike `np.diag`.

    >>> diag(vcovHC(lm("dist ~ speed", data=cars))) ** 0.5
    (Intercept)       speed
      5.9318033   0.4275372
    """
    values = Array.of(x).values
    if values.ndim != 2:
        raise ArgumentError("diag() takes a matrix. To make one, use np.diag() or np.eye().")
    values = values.diagonal().copy()
    if isinstance(x, pd.DataFrame) and (names := x.index[: len(values)]).equals(
        x.columns[: len(values)]
    ):
        return Vector(values, names.rename(None))
    return unlabelled(values)
