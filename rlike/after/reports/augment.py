"""A fit's rows with its results beside them, under the column names of the R package broom."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rlike.after.influence.influence import Influence
from rlike.after.prediction.predict import predict
from rlike.errors import ArgumentError, DataError
from rlike.fits.capabilities import NormalErrors, WorkingFit
from rlike.fits.curves import CurveFit
from rlike.fits.extract import residuals
from rlike.fits.fit import Fit, frame_as_pandas
from rlike.language.formulas.syntax import names_in
from rlike.language.values.row_labels import matched_to, row_index
from rlike.language.values.user_table import UserTable
from rlike.results.cells import row_names
from rlike.stats.describe.data_frames import as_data_frame


def augment(
    x: Fit,
    data: Any = None,
    newdata: Any = None,
    *,
    se_fit: bool = False,
    interval: str = "none",
    conf_level: float = 0.95,
    type_predict: str | None = None,
    type_residuals: str | None = None,
) -> pd.DataFrame:
    """The model frame, or the fitted `data`, with fitted values and residuals added.

    A fit that has measures of influence adds those too. With `newdata`, it adds predictions. The
    rows keep their labels. `type_predict` and `type_residuals` are the `type` of `predict` and of
    `residuals`.

    >>> augment(lm("dist ~ speed", data=cars)).columns.tolist()
    ['dist', 'speed', '.fitted', '.resid', '.hat', '.sigma', '.cooksd', '.std.resid']
    """
    if newdata is not None and (data is not None or type_residuals):
        raise ArgumentError("With newdata, augment() has no use for data or type_residuals.")
    base = _fitted_rows(x, data) if newdata is None else as_data_frame(newdata)
    options: Any = {} if interval == "none" else dict(interval=interval, level=conf_level)
    result = predict(x, newdata, se_fit=se_fit, type=type_predict, **options)
    columns = _predictions(result.fit if se_fit else result, has_bounds=bool(options))
    if se_fit:
        columns[".se.fit"] = result.se_fit.to_numpy()
    if newdata is None:
        columns |= _residuals(x, type_residuals)
    elif isinstance(x, NormalErrors | CurveFit) and _has_response(x, base):
        columns[".resid"] = x.recipe.response(UserTable(newdata, "newdata")) - columns[".fitted"]
    counts_rows = isinstance(base.index, pd.RangeIndex) and base.index.step == 1
    if not counts_rows and ".rownames" not in base:
        base.insert(0, ".rownames", row_names(base.index))
    return base.assign(**columns)


def _predictions(values: Any, *, has_bounds: bool) -> dict[str, Any]:
    if np.ndim(values) == 1:
        is_factor = isinstance(values.dtype, pd.CategoricalDtype)
        return {".fitted": pd.Series(values).array.copy() if is_factor else np.asarray(values)}
    names = (
        [".fitted", ".lower", ".upper"]
        if has_bounds
        else [f".fitted.{one}" for one in values.columns]
    )
    return dict(zip(names, np.asarray(values).T, strict=True))


def _residuals(fit: Fit, type: str | None) -> dict[str, Any]:
    """A model that has no one residual for each row gets none."""
    try:
        values = np.asarray(residuals(fit, **({"type": type} if type else {})))
    except ArgumentError:
        if type:
            raise
        return {}
    if values.ndim > 1:
        return {}
    if not isinstance(fit, WorkingFit):
        return {".resid": values}
    rows = Influence(fit, "augment")
    padded, is_pearson = rows.frame.padded, type is not None and "pearson".startswith(type)
    return {
        ".resid": values,
        ".hat": padded(rows.hat, 0)[0],
        ".sigma": padded(rows.sigma, rows.mean_deviance**0.5)[0],
        ".cooksd": padded(rows.cooks)[0],
        ".std.resid": padded(rows.standardised_pearson if is_pearson else rows.standardised)[0],
    }


def _has_response(fit: Fit, table: pd.DataFrame) -> bool:
    if fit.terms.response is None:
        return False
    names = names_in(fit.terms.variables[str(fit.terms.response)])
    return set(names) & fit.recipe.columns() <= set(map(str, table))


def _fitted_rows(fit: Fit, data: Any) -> pd.DataFrame:
    """The rows that results by row are given for."""
    frame = fit.source.in_memory("augment()").frame
    if data is None:
        if not frame.has_labels:  # Frames that rlike makes count from 1.
            frame = replace(frame, index=pd.RangeIndex(1, len(frame.index) + 1))
        return frame_as_pandas(replace(frame, complete=None) if frame.pads else frame)
    table, positions = as_data_frame(data), frame.selected if frame.pads else frame.rows
    labels = frame.index if positions is None else frame.index[positions]
    is_whole = len(table) == len(frame.index)
    if not is_whole and len(table) != len(labels):
        raise DataError(
            f"data has {len(table)} rows, but the fitted data had {len(frame.index)}. Use newdata=."
        )
    if frame.has_labels and row_index(data) is not None:
        table = matched_to(table, frame.index if is_whole else labels, "data")
    return table.iloc[positions].copy() if is_whole and positions is not None else table
