"""Results side by side."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import ArgumentError, DataError
from rlike.language.evaluation.caller import Caller
from rlike.language.values.convert import to_value
from rlike.language.values.kinds import Time, is_text
from rlike.language.values.row_labels import LABELLED
from rlike.language.values.user_table import is_table
from rlike.results.bare import on_rows_of
from rlike.results.tables import PrintedFrame, Table
from rlike.stats.describe.data_frames import data_frame, plain_column
from rlike.stats.describe.inputs import is_data_frame, vector
from rlike.stats.describe.shared_functions import every_column


def cbind(*parts: Any, **named: Any) -> Table:
    """Vectors and tables side by side. Their row labels must agree.

    The result is a matrix, or a data frame if a part is one or holds anything but numbers.
    A dict names a column that comes before an unnamed one. Single values are repeated.

    >>> m = lm("dist ~ speed", data=cars)
    >>> cbind(dict(b=coef(m)), confint(m)).round(1)
                    b 2.5 % 97.5 %
    (Intercept) -17.6 -31.2   -4.0
    speed         3.9   3.1    4.8
    """
    caller, given = Caller(cbind), list[tuple[str, Any]]()
    expressions = set()  # As in R, an expression gives a column of a matrix no name.
    for place, part in enumerate(parts):
        label = caller.label(place, part)
        given += part.items() if isinstance(part, Mapping) else [(label, part)]
        if not isinstance(part, Mapping) and not label.isidentifier():
            expressions.add(len(given) - 1)
    given += named.items()
    if not given:
        raise ArgumentError("cbind() needs a vector or a table.")
    is_frame = any(_is_data(part, name) for name, part in given)
    pairs = [
        pair
        for place, (name, part) in enumerate(given)
        for pair in _columns("" if place in expressions and not is_frame else name, part)
    ]
    names = [name for name, _ in pairs]
    columns = [
        (plain_column if is_frame else vector)(one, name or "a vector") for name, one in pairs
    ]
    if len(lengths := {len(column) for column in columns} - {1}) > 1:
        raise DataError(f"The columns of cbind() differ in length: {sorted(lengths)}.")
    leader = _leader([part for _, part in given], length := next(iter(lengths), 1))
    if not is_frame:
        return on_rows_of(leader, np.array(np.broadcast_arrays(*columns)).T, names)
    index = pd.RangeIndex(1, length + 1) if leader is None else leader.index
    frame = data_frame({str(place): one for place, one in enumerate(columns)}, row_names=index)
    return PrintedFrame(frame.set_axis(names, axis=1))


def _is_data(part: Any, name: str) -> bool:
    if is_table(part):
        return is_data_frame(part)
    return isinstance(value := to_value(part, name), Time) or is_text(value)


def _columns(name: str, part: Any) -> list[tuple[str, Any]]:
    if is_table(part) and not isinstance(part, np.ndarray):
        return every_column(part, name)
    if not (isinstance(part, np.ndarray) and part.ndim == 2):
        return [(name, part)]
    names = getattr(part, "columns", [name] * part.shape[1])
    return list(zip(names, np.asarray(part).T, strict=True))


def _leader(parts: list[Any], length: int) -> Any:
    """The first part that has a label for each row, or None."""
    labelled = [one for one in parts if isinstance(one, LABELLED) and len(one) == length]
    if not all(one.index.equals(labelled[0].index) for one in labelled):
        raise DataError(
            "The parts of cbind() have different row labels. Pass .to_numpy() to pair the values "
            "by position, or .reindex(other.index) to pair them by label."
        )
    return labelled[0] if labelled else None
