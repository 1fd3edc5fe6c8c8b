"""The one rule for matching a Series to rows.

Arguments such as weights are matched by label. A variable whose labels are in another order is
refused, since the user may have shuffled or sorted it on purpose.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import DataError, listing
from rlike.language.values.level_names import names_of

LABELLED = (pd.Series, pd.DataFrame)


def labels(names: Iterable[Any]) -> pd.Index:
    """An index of names."""
    return names.view() if isinstance(names, pd.Index) else pd.Index(list(names))


def has_labels(column: Any) -> bool:
    return isinstance(column, LABELLED)


def row_index(given: Any) -> pd.Index | None:
    """The row labels of a column or a table, if it has any. A dict has those of its Series."""
    parts = given.values() if isinstance(given, Mapping) else [given]
    return next((one.index for one in parts if isinstance(one, LABELLED)), None)


def on_rows(
    column: Any, index: pd.Index, name: str, *, reorder: bool, partial: bool = False
) -> Any | None:
    """A Series on the given rows, or None if it lacks some. With `partial`, those rows are NA."""
    if column.index is index or column.index.equals(index):
        return column
    if column.index.nlevels != index.nlevels:
        return None
    if not column.index.is_unique:  # Labels that repeat cannot say which row is which.
        if not reorder and len(column) == len(index) and _same_labels(column.index, index):
            raise _other_order(name)
        return None
    places = column.index.get_indexer(index)
    found = places[places >= 0]
    if len(found) < len(index) and not (partial and len(found) >= len(column)):
        return None
    if not reorder and (np.diff(found) < 0).any():
        raise _other_order(name)
    return column.reindex(index)


def _same_labels(first: pd.Index, second: pd.Index) -> bool:
    return bool(first.isin(second).all() and second.isin(first).all())


def _other_order(name: str) -> DataError:
    return DataError(
        f"{name} has the labels of the other rows, but in another order. Pass .to_numpy() to pair "
        "the values by position, as R does, or .reindex(other.index) to pair them by label."
    )


def unmatched(column: Any, index: pd.Index, name: str) -> DataError:
    return DataError(
        f"{name} is a Series whose index does not match the rows of the data: it starts "
        f"{listing(column.index[:3])} and the rows start {listing(index[:3])}. "
        "Give both the same index, or pass .to_numpy() to match by position."
    )


def in_order_of(first: Any, second: Any) -> Any:
    """`second`, to pair with `first` by position. The same labels in another order are refused."""
    return _paired(first, second, reorder=False)


def by_labels_of(first: Any, second: Any) -> Any:
    """`second`, reordered if it has the very labels of `first` in another order."""
    return _paired(first, second, reorder=True)


def matched_to(given: Any, index: pd.Index | None, name: str) -> Any:
    """An argument with a value for each label of `index`. With labels, it is matched or refused."""
    if index is None or not isinstance(given, LABELLED):
        return given
    if (matched := on_rows(_spelled_as(given, index), index, name, reorder=True)) is None:
        raise DataError(
            f"{name} has the labels {listing(given.index, 5)}, but needs {listing(index, 5)}. "
            "Give it those, or pass .to_numpy() to match by position."
        )
    return matched


def _spelled_as(column: Any, index: pd.Index) -> Any:
    """Let the label "4" stand for 4, and 4 for "4"."""
    own = column.index
    if own.dtype == index.dtype or own.nlevels + index.nlevels > 2 or own.isin(index).any():
        return column
    named = dict(zip(names_of(index), index, strict=True))
    return column.set_axis(list(map(named.get, names_of(own), own)))


def _paired(first: Any, second: Any, *, reorder: bool) -> Any:
    if not (isinstance(first, LABELLED) and isinstance(second, LABELLED)):
        return second
    if first.index.equals(second.index) or len(first) != len(second):
        return second
    label = getattr(second, "name", None) if second.ndim == 1 else None
    name = "One of the Series" if label is None else f"The Series {label!r}"
    matched = on_rows(_spelled_as(second, first.index), first.index, name, reorder=reorder)
    return second if matched is None else matched
