"""The one rule for matching a Series to rows.

Weights and their like follow their labels. A variable whose labels are in another order is
refused, since its order may be the point: a shuffle, or a sort.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import DataError, listing

LABELLED = (pd.Series, pd.DataFrame)


@lru_cache(maxsize=256)
def _index(names: tuple[Any, ...]) -> pd.Index:
    return pd.Index(names)


def labels(names: Iterable[Any]) -> pd.Index:
    """An index of names. Making one from text costs more than most small results do."""
    names = tuple(names)
    return _index(names).view() if len(names) < 100 else pd.Index(names)


def as_list(index: pd.Index) -> list[Any]:
    """`index.tolist()`, which for text takes five times as long as Arrow's own."""
    if isinstance(dtype := index.dtype, pd.StringDtype) and dtype.storage == "pyarrow":
        return index.array.__arrow_array__().to_pylist()  # type: ignore[no-any-return]
    return index.tolist()  # type: ignore[no-any-return]


def has_labels(column: Any) -> bool:
    """factor([...]) and its like are Series too, but their labels may be nobody's."""
    if not isinstance(column, LABELLED):
        return False
    start = vars(column).get("_made_up_from")
    if start is None and type(column).__name__ == "UnnamedVector" and column.name is None:
        start = 0
    return start is None or not column.index.equals(pd.RangeIndex(start, start + len(column)))


def on_rows(
    column: Any, index: pd.Index, name: str, *, reorder: bool, partial: bool = False
) -> Any | None:
    """A Series on the given rows, or None if it lacks some. `partial` lets those be NA."""
    if column.index is index or column.index.equals(index):
        return column
    if column.index.nlevels != index.nlevels:
        return None
    if len(column) != len(index) and not has_labels(column):  # They cannot say which rows to drop.
        return None
    if not column.index.is_unique:  # Labels that repeat cannot say which row is which.
        if not reorder and len(column) == len(index) and _same_labels(column.index, index):
            raise _other_order(name)
        return None
    places = column.index.get_indexer(index)
    found = places[places >= 0]
    if len(found) < len(index) and not (partial and len(found) >= len(column)):
        return None
    if not (reorder and has_labels(column)) and (np.diff(found) < 0).any():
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
    """`second`, to pair with `first` by position, unless it has its labels in another order."""
    return _paired(first, second, reorder=False)


def by_labels_of(first: Any, second: Any) -> Any:
    """`second`, reordered if it has the very labels of `first` in another order."""
    return _paired(first, second, reorder=True)


def _paired(first: Any, second: Any, *, reorder: bool) -> Any:
    if not (isinstance(first, LABELLED) and isinstance(second, LABELLED)):
        return second
    if first.index.equals(second.index) or len(first) != len(second):
        return second
    label = getattr(second, "name", None) if second.ndim == 1 else None
    name = "One of the Series" if label is None else f"The Series {label!r}"
    matched = on_rows(second, first.index, name, reorder=reorder)
    return second if matched is None else matched
