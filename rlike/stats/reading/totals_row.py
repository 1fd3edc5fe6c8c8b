"""The row of totals that a spreadsheet has below its data, which would pass for one more case."""

import re

import numpy as np
import pandas as pd

from rlike.errors import DataError, listing

_LABEL = re.compile(r"\s*(?:grand |overall )?(?:totals?|sums?)\W*", re.IGNORECASE)
_ROUNDING = 1e-3  # A spreadsheet saves rounded numbers, but adds up the exact ones.


def check_totals(frame: pd.DataFrame, places: np.ndarray) -> None:
    """Refuse a last row of sums. `places` has the number of rows in the file before each row."""
    numbers = frame.select_dtypes("number")
    values = numbers.to_numpy(float, na_value=np.nan)
    filled = np.flatnonzero(~np.isnan(values).all(axis=1))
    if not len(filled):
        return
    row = filled[-1]  # Lines of notes may follow the totals.
    sums = list(numbers.columns[_are_sums(values[row], values[:row])])
    # One column can add up by chance, so it counts only if the row is labelled as a total.
    if len(sums) > 1 or (sums and _is_labelled(frame, row)):
        raise DataError(
            f"Row {row + 1} is a row of totals: it has the sums of {listing(sums, 5)} over the "
            f"rows above. Pass nrows={places[row]} to leave it out, or nrows={places[-1] + 1} to "
            "read every row."
        )


def _is_labelled(frame: pd.DataFrame, row: int) -> bool:
    cells = [frame.index[row], *frame.iloc[row]]
    return any(isinstance(cell, str) and _LABEL.fullmatch(cell) for cell in cells)


def _are_sums(last: np.ndarray, above: np.ndarray) -> np.ndarray:
    # The end of 1, 2, 3 or of a series that doubles is no total, and is at most twice the largest.
    is_largest = np.abs(last) / 2 > np.nanmax(np.abs(above), axis=0, initial=0)
    with np.errstate(all="ignore"):
        return np.asarray(is_largest & (np.abs(np.nansum(above, axis=0) / last - 1) < _ROUNDING))
