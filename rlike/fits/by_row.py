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


def linear_predictor(estimates: np.ndarray, matrix: DesignMatrix) -> np.ndarray:
    values, offset = matrix.times(estimates), matrix.frame.offset
    return values if offset is None else values + offset


def labelled_rows(function: Any, matrix: DesignMatrix) -> Vector:
    return by_row(matrix.frame, function(matrix))
