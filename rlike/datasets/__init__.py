"""R's example data sets, with R's factor levels and row names.

Each import gives a fresh copy, so editing one changes no other:

>>> from rlike.datasets import mtcars
>>> mtcars.shape
(32, 11)
"""

import json
from functools import cache
from pathlib import Path

import pandas as pd

from rlike.language.values.factor_array import FactorArray
from rlike.language.values.level_names import level_values

_FOLDER = Path(__file__).parent
_CATALOGUE = json.loads(_FOLDER.joinpath("datasets.json").read_text("utf-8"))
__all__ = list(_CATALOGUE)


@cache
def _read(name: str) -> pd.DataFrame:
    entry = _CATALOGUE[name]
    factors, row_names = entry["factors"], 0 if entry["row_names"] else None
    types = dict.fromkeys(factors, str)
    frame = pd.read_csv(_FOLDER / f"{name}.csv.gz", dtype=types, index_col=row_names)
    for key, column in frame.items():
        if one := factors.get(key):
            codes = pd.Index(one["levels"]).get_indexer(column)
            levels = level_values(one["levels"], numbered=True)
            frame[key] = FactorArray.from_codes(codes, levels, one["ordered"])
        elif column.hasnans:
            frame[key] = column.convert_dtypes()
    frame.index = frame.index.rename(None) if entry["row_names"] else frame.index + 1
    return frame


def __getattr__(name: str) -> pd.DataFrame:
    if name not in _CATALOGUE:
        raise AttributeError(f"There is no data set {name!r}, only {', '.join(_CATALOGUE)}.")
    frame = _read(name).copy()
    frame.index, frame.columns = frame.index.copy(deep=True), frame.columns.copy(deep=True)
    return frame


def __dir__() -> list[str]:
    return __all__
