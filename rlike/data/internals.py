"""Reading a pandas frame through its private methods. The public ones make a Series each time,
which costs more than a statistic of a small column does. Nothing may write to these arrays.
"""

from collections.abc import Iterator
from typing import Any

import pandas as pd


def column_array(frame: pd.DataFrame, place: int) -> Any:
    return frame._get_column_array(place)


def column_arrays(frame: pd.DataFrame) -> Iterator[Any]:
    return (column_array(frame, place) for place in range(len(frame.columns)))


def column_types(frame: pd.DataFrame) -> set[Any]:
    return set(frame._mgr.get_dtypes())
