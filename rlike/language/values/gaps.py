"""Columns whose gaps compare as NA, where NumPy's NaN and None compare as False."""

from typing import Any

import numpy as np
import pandas as pd

from rlike.language.values.factor_array import FactorArray

_NULLABLE = {
    "floating": "Float64",
    "mixed-integer-float": "Float64",
    "integer": "Int64",
    "boolean": "boolean",
    "string": "string",
}


def nullable(column: Any) -> Any:
    """An array or a Series in a nullable type, if it has gaps and pandas has one for it."""
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        factor = FactorArray(column)
        return (
            pd.Series(factor, column.index, name=column.name)
            if isinstance(column, pd.Series)
            else factor
        )
    if getattr(dtype, "na_value", None) is pd.NA or dtype.kind not in "fOU":
        return column
    if not np.any(pd.isna(column)):
        return column
    if not (kind := _NULLABLE.get(pd.api.types.infer_dtype(column, skipna=True))):
        return column
    kind = "Float32" if dtype == np.float32 else kind
    return column.astype(kind) if isinstance(column, pd.Series) else pd.array(column, dtype=kind)
