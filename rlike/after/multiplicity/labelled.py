"""Arguments that have a number for each of several named things."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rlike.errors import ArgumentError, listing
from rlike.language.values.level_names import name_of
from rlike.stats.describe.inputs import vector


def by_labels(
    given: Any,
    argument: str,
    *namings: Sequence[str],
    fill: float | None = None,
    index: pd.Index | None = None,
) -> np.ndarray:
    """The numbers of an argument, in the order of the things that they are for.

    A dict or a Series is matched to one of the `namings` of those things, or a Series to the
    `index` of their table, or it is refused. With `fill`, it may leave some out. Numbers without
    labels, or whose labels only count them, come back as they are, whatever their length.
    """
    if not isinstance(given, Mapping | pd.Series):
        return vector(given, argument)
    is_series, keys = isinstance(given, pd.Series), list(given.keys())
    values = vector(given if is_series else list(given.values()), argument)
    labels = [" ".join(map(name_of, key if isinstance(key, tuple) else [key])) for key in keys]
    only_count = is_series and keys in (list(range(len(keys))), list(range(1, len(keys) + 1)))
    readings = [_matched(values, labels, names, None if only_count else fill) for names in namings]
    if is_series and index is not None:
        readings.append(_matched(values, labels, list(map(name_of, index)), None))
    found = [one for one in readings if one is not None]
    if any(not np.array_equal(one, found[0], equal_nan=True) for one in found):
        raise ArgumentError(
            f"The labels of {argument} can be matched in two ways. For levels, give a dict, or a "
            "table whose axes have the variables' names. To match by position, give a list."
        )
    if not (found or only_count):
        raise ArgumentError(
            f"{argument} names {listing(labels)}, but takes a number for each of "
            f"{listing(namings[0])}. Names must not repeat. To match by position, give a list."
        )
    return found[0] if found else values


def _matched(
    values: np.ndarray, labels: list[str], names: Sequence[str], fill: float | None
) -> np.ndarray | None:
    """A name that repeats gets the same number each time, unless only some things are named."""
    if labels == list(names):
        return values
    by_label, counts = dict(zip(labels, values.tolist(), strict=True)), Counter(names)
    # A 0 for a level that is not in use is harmless, so it is allowed.
    is_unknown = any(value != 0 and label not in counts for label, value in by_label.items())
    if fill is None:
        fits = by_label.keys() >= counts.keys()
    else:
        fits = bool(by_label.keys() & counts) and all(counts[label] < 2 for label in labels)
    if is_unknown or not fits or len(by_label) < len(labels):
        return None
    return np.array([by_label.get(name, fill) for name in names])
