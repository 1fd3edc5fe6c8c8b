"""A fit's values on each row. These take no fit, so that Dask can ship them without its data."""

from typing import Any

import numpy as np

from rlike.design.frame import ModelFrame
from rlike.design.matrix import DesignMatrix
from rlike.results.tables import Table, Vector, labels


def by_row(frame: ModelFrame, values: np.ndarray, columns: list[str] | None = None) -> Any:
    """Values for the rows in use, under their labels."""
    padded, index = frame.padded(values)
    if columns is None:
        return Vector(padded, index, copy=False)
    return Table(padded, index, labels(columns), copy=False)


def fitted_values(estimates: np.ndarray, matrix: DesignMatrix) -> np.ndarray:
    values, offset = matrix.times(estimates), matrix.frame.offset
    return values if offset is None else values + offset


def residual_values(
    estimates: np.ndarray, response: int, weighted: bool, matrix: DesignMatrix
) -> np.ndarray:
    values = matrix.times(estimates)
    np.subtract(matrix.targets[response], values, out=values)
    if weighted and matrix.frame.weights is not None:
        values *= np.sqrt(matrix.frame.weights)
    return values


def labelled_rows(function: Any, matrix: DesignMatrix) -> Vector:
    return by_row(matrix.frame, function(matrix))
