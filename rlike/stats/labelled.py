"""Arguments that have labels: they are matched by them, or refused."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from rlike.errors import DataError, listing
from rlike.language.values.row_labels import in_order_of, matched_to
from rlike.results.cells import row_names


def names_of(given: Any) -> pd.Index | None:
    """The keys of a dict, or the index of a Series or a frame."""
    if isinstance(given, Mapping):
        return pd.Index(list(given))
    return given.index if isinstance(given, pd.Series | pd.DataFrame) else None


def as_column(given: Any) -> Any:
    """A dict stands for R's named vector."""
    return pd.Series(given) if isinstance(given, Mapping) else given


def is_numbering(names: pd.Index) -> bool:
    """Whether labels only count the rows, from 0 or from 1."""
    numberings = (pd.RangeIndex(start, start + len(names)) for start in (0, 1))
    return names.dtype.kind == "i" and any(map(names.equals, numberings))


def matched(names: pd.Index | None, given: Any, argument: str) -> Any:
    """`matched_to`, for dicts too. Mere row numbers are not matched against other labels."""
    given = as_column(given)
    if names is None or not isinstance(given, pd.Series):
        return given
    own = given.index
    if (is_numbering(names) or is_numbering(own)) and not shares_labels(own, names):
        return given
    found = matched_to(given, names, argument)
    if len(found) < len(given):
        raise DataError(
            f"{argument} has the labels {listing(own)}, but needs only {listing(names)}."
        )
    return found


def shares_labels(first: pd.Index, second: pd.Index) -> bool:
    """Whether any label of one prints as a label of the other."""
    return not set(row_names(first)).isdisjoint(row_names(second))


def paired(first: Any, second: Any, name: str) -> Any:
    """`second`, to pair with `first` by position, unless their labels would pair other rows."""
    second = in_order_of(first, second)
    if not (isinstance(first, pd.Series) and isinstance(second, pd.Series)):
        return second
    own, other = first.index, second.index
    if len(own) == len(other) and own.nlevels == other.nlevels and not own.equals(other):
        is_moved = own.isin(other) & (own.to_numpy(object) != other.to_numpy(object))
        if is_moved.any():
            raise DataError(
                f"{name} has the row {listing(own[is_moved][:1])} in another place than the column "
                "it is paired with. Pass whole columns, since incomplete pairs are dropped, or "
                "pass .to_numpy() to pair the values by position, as R does."
            )
    return second
