"""Residuals as users get them: by row, weighted or not, or summed by subject."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.design.request import as_expression
from rlike.errors import ArgumentError, DataError
from rlike.fits.by_row import by_row
from rlike.fits.extract import residuals
from rlike.fits.fit import Fit
from rlike.language.evaluation.caller import Caller
from rlike.language.evaluation.namespace import Captured
from rlike.language.values.convert import to_pandas, to_value
from rlike.language.values.kinds import Value, missing_rows, take
from rlike.language.values.user_table import UserTable
from rlike.models.survival.risk.clusters import cluster_label
from rlike.results.tables import Table, Vector

ByRow = Callable[[DesignMatrix], np.ndarray]  # It gives [column, row].


def residual_table(
    fit: Fit, values: ByRow, columns: list[str] | None, weighted: bool, collapse: Any
) -> Any:
    """As in R, a single column is a vector."""
    columns = None if columns is None or len(columns) == 1 else columns
    task = partial(_weighted, values) if weighted and fit.is_weighted else values
    if collapse is False or collapse is None:
        return fit.source.map_rows(partial(_labelled, task, columns))
    matrix = fit.source.in_memory("collapse=")
    groups = np.asarray(to_pandas(collapsing_groups(fit, collapse)))
    sums = Table(np.atleast_2d(task(matrix)).T).groupby(groups, sort=False).sum()
    if columns is None:
        return Vector(sums.to_numpy()[:, 0].copy(), sums.index)
    return Table(sums.to_numpy().copy(), sums.index, columns)


def collapsing_groups(fit: Fit, collapse: Any) -> Value:
    """The fit's `cluster=` or `id=` for True; otherwise R text or a column."""
    frame = fit.source.in_memory("collapse=").frame
    if collapse is True:
        if (label := cluster_label(fit.source)) is None:
            raise ArgumentError("collapse=True needs a fit with id= or cluster=. Or give the ids.")
        return frame.value(label)
    if isinstance(collapse, str):
        node = as_expression("collapse", collapse, Captured())
        groups = fit.source.evaluate(node, Caller(residuals).scope)
    else:
        table = UserTable(Table(index=frame.index) if frame.has_labels else None)
        groups = to_value(table.aligned(collapse, "collapse", reorder=True), "collapse")
    if len(groups) == len(frame.index):
        groups = take(groups, frame.rows)
    if len(groups) != len(frame) or missing_rows(groups).any():
        raise DataError("collapse needs a value for each row of the data, with none missing.")
    return groups


def _weighted(values: ByRow, matrix: DesignMatrix) -> np.ndarray:
    return np.asarray(values(matrix) * matrix.frame.weights)


def _labelled(values: ByRow, columns: list[str] | None, matrix: DesignMatrix) -> Any:
    found = np.atleast_2d(values(matrix))
    return by_row(matrix.frame, found[0] if columns is None else found.T, columns)
