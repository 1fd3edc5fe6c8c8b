"""Predictions in R's layout, for the fit's rows or new ones, in memory or on Dask."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.design.recipe import Recipe
from rlike.engine.rows.opening import is_lazy, map_table
from rlike.errors import ArgumentError
from rlike.fits.by_row import by_row
from rlike.fits.fit import Fit
from rlike.language.values.user_table import UserTable
from rlike.results.arrays import positions
from rlike.results.bare import unlabelled
from rlike.results.base import Fields
from rlike.results.tables import Table, UnnamedVector


class UnnamedRows(Table):
    """A table that keeps its row labels, but prints as R's matrix without them."""

    def _titles(self, labels: pd.Index, axis: int) -> list[str]:
        is_whole = axis == 0 and len(labels) == len(self)
        return positions(len(labels), 0) if is_whole else super()._titles(labels, axis)


class Prediction(NamedTuple):
    """A request for predictions. It holds no rows, so that Dask can ship it."""

    # From a matrix and whether its rows are new, this gives the predictions and their variances.
    # Several predictions for each row come as a matrix.
    values: Callable[[DesignMatrix, bool], tuple[np.ndarray, np.ndarray]]
    se_fit: bool
    further: tuple[str, ...]  # The variables that are needed besides those of X.
    is_named: bool  # Whether R prints the rows' labels.
    drops_row: bool = False  # Whether a matrix of one row becomes a vector, as it does in R.

    def for_fit(self, fit: Fit, newdata: Any) -> Any:
        if self.se_fit and (fit.source.is_lazy if newdata is None else is_lazy(newdata)):
            raise ArgumentError("se_fit=True needs rows in memory. Give some as newdata=.")
        if newdata is None:
            return fit.source.map_rows(self.on)
        task = partial(self._replace(drops_row=not is_lazy(newdata))._on_new, fit.recipe)
        return map_table(task, newdata, fit.recipe.columns())

    def _on_new(self, recipe: Recipe, newdata: Any) -> Any:
        return self.on(recipe.matrix(UserTable(newdata, "newdata"), self.further), is_new=True)

    def on(self, matrix: DesignMatrix, is_new: bool = False) -> Any:
        def shown(values: np.ndarray) -> Any:
            if values.ndim == 1:
                return by_row(matrix.frame, values, kind=None if self.is_named else UnnamedVector)
            if len(values) == len(matrix.frame.index) == 1 and self.drops_row:
                return unlabelled(values[0])
            return by_row(matrix.frame, values, positions(values.shape[1], 1), UnnamedRows)

        with np.errstate(all="ignore"):
            found, variances = self.values(matrix, is_new)
        if not self.se_fit:
            return shown(found)
        return Fields({"fit": shown(found), "se.fit": shown(np.sqrt(variances))})
