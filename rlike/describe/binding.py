"""Results side by side."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rlike.data.row_labels import LABELLED, has_labels
from rlike.data.user_table import is_table
from rlike.describe.inputs import numeric_columns
from rlike.errors import ArgumentError, DataError
from rlike.formulas.caller import Caller
from rlike.results.tables import Table


def cbind(*parts: Any, **named: Any) -> Table:
    """Numeric vectors and tables as the columns of one matrix. Their row labels must agree.

    A dict names a column that comes before an unnamed one. Single values are repeated.

    >>> m = lm("dist ~ speed", data=cars)
    >>> cbind(dict(b=coef(m)), confint(m)).round(1)
                    b 2.5 % 97.5 %
    (Intercept) -17.6 -31.2   -4.0
    speed         3.9   3.1    4.8
    """
    caller, given = Caller(cbind), list[tuple[str, Any]]()
    for place, part in enumerate(parts):
        label = caller.label(place, part)
        is_name = label.isidentifier()  # As in R, an expression gives its column no name.
        given += part.items() if isinstance(part, Mapping) else [(label * is_name, part)]
    given += named.items()
    if not given:
        raise ArgumentError("cbind() needs a vector or a table.")
    names, columns = [], []
    for name, part in given:
        found = numeric_columns(part, name or "a vector")
        names += found.names if is_table(part) and found.names else [name] * len(found.columns)
        columns += found.columns
    if len(lengths := {len(column) for column in columns} - {1}) > 1:
        raise DataError(f"The columns of cbind() differ in length: {sorted(lengths)}.")
    values = np.column_stack(np.broadcast_arrays(*columns))
    return Table(values, _shared_labels([part for _, part in given], len(values)), names)


def _shared_labels(parts: list[Any], length: int) -> pd.Index:
    labelled = [one for one in parts if isinstance(one, LABELLED) and has_labels(one)]
    indexes = [one.index for one in labelled if len(one) == length]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise DataError(
            "The parts of cbind() have different row labels. Pass .to_numpy() to pair the values "
            "by position, or .reindex(other.index) to pair them by label."
        )
    return indexes[0] if indexes else pd.RangeIndex(1, length + 1)
