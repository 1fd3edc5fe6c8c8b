"""Results side by side."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rlike.errors import ArgumentError, DataError
from rlike.language.evaluation.caller import Caller
from rlike.language.values.row_labels import LABELLED
from rlike.language.values.user_table import is_table
from rlike.results.bare import BareMatrix, on_rows_of
from rlike.results.tables import Table
from rlike.stats.describe.inputs import numeric_columns


def cbind(*parts: Any, **named: Any) -> Table | BareMatrix:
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
        names += (
            found.names
            if (is_table(part) or isinstance(part, BareMatrix)) and found.names
            else [name] * len(found.columns)
        )
        columns += found.columns
    if len(lengths := {len(column) for column in columns} - {1}) > 1:
        raise DataError(f"The columns of cbind() differ in length: {sorted(lengths)}.")
    values = np.array(np.broadcast_arrays(*columns)).T
    leader = _leader([part for _, part in given], len(values))
    return on_rows_of(leader, values, names)  # type: ignore[no-any-return]


def _leader(parts: list[Any], length: int) -> Any:
    """The first part that has a label for each row, or None."""
    labelled = [one for one in parts if isinstance(one, LABELLED) and len(one) == length]
    if not all(one.index.equals(labelled[0].index) for one in labelled):
        raise DataError(
            "The parts of cbind() have different row labels. Pass .to_numpy() to pair the values "
            "by position, or .reindex(other.index) to pair them by label."
        )
    return labelled[0] if labelled else None
