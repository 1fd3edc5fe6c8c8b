"""A fit's rows with its results beside them, under the column names of the R package broom."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rlike.after.influence.influence import Influence
from rlike.after.prediction.predict import predict
from rlike.errors import ArgumentError, DataError, choose
from rlike.fits.capabilities import NormalErrors, WorkingFit
from rlike.fits.fit import frame_as_pandas
from rlike.language.formulas.syntax import names_in
from rlike.language.values.row_labels import by_labels_of
from rlike.language.values.user_table import UserTable
from rlike.results.cells import row_names
from rlike.stats.describe.data_frames import as_data_frame


def augment(
    x: WorkingFit,
    data: Any = None,
    newdata: Any = None,
    *,
    se_fit: bool = False,
    interval: str = "none",
    conf_level: float = 0.95,
    type_predict: str | None = None,
    type_residuals: str | None = None,
) -> pd.DataFrame:
    """The model frame, or the fitted `data`, with fitted values, residuals and influence added.

    With `newdata`, it adds predictions. The rows keep their labels. For `glm`, `type_predict` is
    "link" or "response", and `type_residuals` is "deviance" or "pearson".

    >>> augment(lm("dist ~ speed", data=cars)).columns.tolist()
    ['dist', 'speed', '.fitted', '.resid', '.hat', '.sigma', '.cooksd', '.std.resid']
    """
    if isinstance(x, NormalErrors) and (type_predict or type_residuals):
        raise ArgumentError("augment() takes type_predict and type_residuals only for glm().")
    scale = type_predict and choose("type_predict", type_predict, ("link", "response"))
    kind = choose("type_residuals", type_residuals or "deviance", ("deviance", "pearson"))
    rows = Influence(x, "augment") if newdata is None else None
    base = as_data_frame(newdata) if rows is None else _fitted_rows(rows, data)
    result = predict(x, newdata, se_fit=se_fit, interval=interval, level=conf_level, type=scale)
    predictions = np.atleast_2d(np.asarray(result.fit if se_fit else result).T)
    columns = dict(zip((".fitted", ".lower", ".upper"), predictions, strict=False))
    if se_fit:
        columns[".se.fit"] = result.se_fit.to_numpy()
    if rows is not None:
        padded = rows.frame.padded
        residuals = rows.residuals_of_type("response" if isinstance(x, NormalErrors) else kind)
        standardised = rows.standardised if kind == "deviance" else rows.standardised_pearson
        columns |= {".resid": padded(residuals)[0], ".hat": padded(rows.hat, 0)[0]}
        columns[".sigma"] = padded(rows.sigma, rows.mean_deviance**0.5)[0]
        columns |= {".cooksd": padded(rows.cooks)[0], ".std.resid": padded(standardised)[0]}
    elif isinstance(x, NormalErrors) and _has_response(x, base):
        columns[".resid"] = x.recipe.response(UserTable(newdata, "newdata")) - columns[".fitted"]
    counts_rows = isinstance(base.index, pd.RangeIndex) and base.index.step == 1
    if not counts_rows and ".rownames" not in base:
        base.insert(0, ".rownames", row_names(base.index))
    return base.assign(**columns)


def _has_response(fit: WorkingFit, table: pd.DataFrame) -> bool:
    names = names_in(fit.terms.variables[str(fit.terms.response)])
    return set(names) & fit.recipe.columns() <= set(map(str, table))


def _fitted_rows(rows: Influence, data: Any) -> pd.DataFrame:
    """The rows that results by row are given for."""
    frame = rows.frame
    if data is None:
        shown = replace(frame, complete=None) if frame.pads else frame
        return frame_as_pandas(shown)
    table = as_data_frame(data)
    positions = frame.selected if frame.pads else frame.rows
    if len(table) == len(frame.index):
        table = by_labels_of(pd.Series(index=frame.index), table)
        return table if positions is None else table.iloc[positions].copy()
    if positions is None or len(table) != len(positions):
        raise DataError(
            f"data has {len(table)} rows, but the fitted data had {len(frame.index)}. Use newdata=."
        )
    return table
