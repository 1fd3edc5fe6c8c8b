"""Which rows a `subset` picks."""

import numpy as np
import pandas as pd

from rlike.engine.design.request import passed_as_array
from rlike.errors import DataError
from rlike.language.formulas.deparse import deparse
from rlike.language.formulas.syntax import Call, Chain, Group, Node, Prefix
from rlike.language.functions.operators import positions
from rlike.language.values.kinds import Factor, Value, is_text

_COUNTING = ("seq", "seq_len", "seq_along", "which", "nrow")
_MOST_SHOWN = 8


def selection(node: Node, picked: Value, index: pd.Index) -> np.ndarray:
    if isinstance(picked, Factor) and is_text(picked):
        names, wanted = index.astype(str), picked.labels()
        if not names.is_unique or (names.get_indexer(wanted) < 0).any():
            raise DataError(
                "subset is text, but not all of it names single rows. Write a condition."
            )
        return np.asarray(names.get_indexer(wanted))
    is_array = node == passed_as_array("subset")
    if isinstance(picked, np.ndarray) and not _is_counting(node):
        _refuse_two_meanings(picked, index, is_array)
    return positions(picked, len(index), "subset" if is_array else f"subset = {deparse(node)}")


def _is_counting(node: Node) -> bool:
    """Whether an expression counts rows off, as 1:20 does, so that it can only mean positions."""
    match node:
        case Group(inner) | Prefix("-", inner):
            return _is_counting(inner)
        case Call("c", parts):
            return all(map(_is_counting, parts))
    return (isinstance(node, Chain) and node.operators == (":",)) or (
        isinstance(node, Call) and node.function in _COUNTING
    )


def _refuse_two_meanings(picked: np.ndarray, index: pd.Index, is_array: bool) -> None:
    sizes = np.abs(np.asarray(picked))
    if not len(sizes) or not np.isfinite(sizes).all():
        return
    has_numbers = pd.api.types.is_any_real_numeric_dtype(index.dtype)
    is_in_range = sizes.min() >= 1 and sizes.max() <= len(index)
    are_positions = has_numbers and is_in_range
    if are_positions and index.is_unique and (index[sizes.astype(np.intp) - 1] == sizes).all():
        return
    # An array is Python's, so its positions could also count from 0.
    if not is_array and not (has_numbers and sizes.min() >= 1 and index.isin(sizes).any()):
        return
    lines = ("df.loc[{}]", "df.iloc[{}]")
    if (picked < 0).any():
        lines = ("df.drop({})", "df.drop(df.index[{}])")
    meanings = {}
    if is_in_range:
        meanings["R's positions, from 1"] = lines[1].format(_shown(sizes - 1, "rows - 1"))
    if is_array and sizes.max() < len(index):
        meanings["Python's positions, from 0"] = lines[1].format(_shown(sizes, "rows"))
    if has_numbers and np.isin(sizes, index).all():
        meanings["the labels that results show"] = lines[0].format(_shown(sizes, "rows"))
    advice = "".join(f" For {meaning}, pass data={line}." for meaning, line in meanings.items())
    if len(sizes) > _MOST_SHOWN and meanings:
        advice += f" Here rows is an array of the numbers {sizes[0]:.0f}, {sizes[1]:.0f} and so on."
    if is_in_range:
        advice += (
            " If poly() or scale() must see all rows, as in R, keep subset and number the rows "
            "from 1: df.set_axis(range(1, len(df) + 1))."
        )
    if len(sizes) == len(index) and sizes.max() <= 1:
        advice = " For flags of 0 and 1, compare them: x == 1."
    raise DataError(
        "subset is numbers, which could be labels, or positions, and here those are different rows."
        + (advice or f" Some are neither, since the data have {len(index):,} rows.")
    )


def _shown(numbers: np.ndarray, in_short: str) -> str:
    """The numbers as Python code for an error message, or `in_short` if they are many."""
    return in_short if len(numbers) > _MOST_SHOWN else str(numbers.astype(int).tolist())
