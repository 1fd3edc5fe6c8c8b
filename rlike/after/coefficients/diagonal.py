"""The diagonal of a covariance, under its names."""

from typing import Any

import pandas as pd

from rlike.errors import ArgumentError
from rlike.results.arrays import Array
from rlike.results.bare import unlabelled
from rlike.results.tables import Vector


def diag(x: Any) -> Vector:
    """The diagonal of a matrix. It keeps names that rows and columns share, unlike `np.diag`.

    >>> diag(vcovHC(lm("dist ~ speed", data=cars))) ** 0.5
    (Intercept)       speed
      5.9318033   0.4275372
    """
    is_frame = isinstance(x, pd.DataFrame)
    values = Array.of(x).values
    if values.ndim != 2:
        raise ArgumentError("diag() takes a matrix. To make one, use np.diag() or np.eye().")
    values = values.diagonal().copy()
    if is_frame and x.index.tolist()[: len(values)] == x.columns.tolist()[: len(values)]:
        names = x.index.view() if len(x) == len(values) else x.index[: len(values)]
        return Vector(values, names if names.name is None else names.rename(None), copy=False)
    return unlabelled(values)
