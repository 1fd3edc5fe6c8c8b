"""A fit's values on each row. These take no fit, so that Dask can ship them without its data."""

from typing import Any

import numpy as np
import pandas as pd

from rlike.engine.design.frame import ModelFrame
from rlike.engine.design.matrix import DesignMatrix
from rlike.results.tables import Table, Vector, labels


def by_row(frame: ModelFrame, values: np.ndarray, columns: list[str] | None = None) -> Any:
    """Values for the rows in use, under their labels."""
    return on_labels(frame, *frame.padded(values), columns)


def on_labels(
    frame: ModelFrame, values: np.ndarray, index: pd.Index, columns: list[str] | None = None
) -> Any:
    if columns is None:
        result: Any = Vector(values, index, copy=False)
    else:
        result = Table(values, index, labels(columns), copy=False)
    return result if frame.has_labels else result.on_rows_of(values)


def linear_predictor(estimates: np.ndarray, matrix: DesignMatrix) -> np.ndarray:
    values, offset = matrix.times(estimates), matrix.frame.offset
    return values if offset is None else values + offset


def labelled_rows(function: Any, matrix: DesignMatrix) -> Vector:
    return by_row(matrix.frame, function(matrix))
