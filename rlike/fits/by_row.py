"""Values by row. These functions take no fit, so that Dask can ship them without its data."""

from typing import Any

import numpy as np
import pandas as pd

from rlike.engine.design.frame import ModelFrame
from rlike.engine.design.matrix import DesignMatrix
from rlike.results.bare import BareVector, as_rows, without_labels
from rlike.results.tables import Table, Vector


def by_row(
    frame: ModelFrame, values: np.ndarray, columns: list[str] | None = None, kind: Any = None
) -> Any:
    """Values for the rows in use: under their labels, or as an array if the data had none.

    They print as a named vector or, with `columns`, as a matrix; or else as the type `kind` does.
    """
    return on_labels(frame, *frame.padded(values), columns, kind)


def on_labels(
    frame: ModelFrame,
    values: np.ndarray,
    index: pd.Index,
    columns: list[str] | None = None,
    kind: Any = None,
) -> Any:
    """As `by_row`, for values that are on the rows `index` of the frame."""
    kind = kind or (Vector if columns is None else Table)
    return as_rows(values, index if frame.has_labels else None, columns, kind, numbers=index)


def as_data_was(frame: ModelFrame, result: Vector | Table) -> Any:
    """A finished Series or table by row, which keeps its labels only if the data had any."""
    return result if frame.has_labels else without_labels(result)


def linear_predictor(estimates: np.ndarray, matrix: DesignMatrix) -> np.ndarray:
    values, offset = matrix.times(estimates), matrix.frame.offset
    return values if offset is None else values + offset


def labelled_rows(function: Any, matrix: DesignMatrix) -> Vector | BareVector:
    return by_row(matrix.frame, function(matrix))
