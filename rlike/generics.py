"""The functions that take both fits and data."""

from typing import Any, overload

import numpy as np
import pandas as pd

from rlike.data.columns import is_table
from rlike.describe.summaries import summarise_column, summarise_frame
from rlike.models.aov import AovModel, AovSummary, summarise_aov
from rlike.models.fit import LinearModel, Model, MultipleModel, require_model
from rlike.models.summary import LinearSummary, summarise, summarise_each


@overload
def summary(object: AovModel) -> AovSummary: ...
@overload
def summary(object: LinearModel, *, correlation: bool = False) -> LinearSummary: ...
@overload
def summary(object: Any, *, correlation: bool = False, maxsum: int | None = None) -> Any: ...
def summary(object: Any, *, correlation: bool = False, maxsum: int | None = None) -> Any:
    """Summarise a fit, a data frame or a column.

    For a fit, `correlation=True` also prints the correlation of the coefficients. For data,
    `maxsum` is the most levels of a factor to list.

    >>> summary(lm("dist ~ speed", data=cars)).r_squared
    [1] 0.6510794
    >>> summary(cars["speed"])
       Min. 1st Qu.  Median    Mean 3rd Qu.    Max.
        4.0    12.0    15.0    15.4    19.0    25.0
    """
    if isinstance(object, AovModel):
        return summarise_aov(object)
    if isinstance(object, Model):
        return summary_lm(object, correlation=correlation)
    if isinstance(object, np.ndarray) and object.ndim == 2:
        object = pd.DataFrame(object)
    return summarise_frame(object, maxsum) if is_table(object) else summarise_column(object, maxsum)


def summary_lm(object: Model, *, correlation: bool = False) -> Any:
    """The regression summary of a fit, even of one from `aov`.

    >>> summary_lm(aov("weight ~ group", data=PlantGrowth)).sigma
    [1] 0.6233746
    """
    model = require_model(object, "summary_lm")
    if isinstance(model, MultipleModel):
        return summarise_each(model, correlation)
    return summarise(model, correlation)
