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
    are_positions = has_numbers and ((sizes >= 1) & (sizes <= len(index))).all()
    if are_positions and index.is_unique and (index[sizes.astype(np.intp) - 1] == sizes).all():
        return
    # An array is Python's, so its positions could also count from 0.
    if not is_array and not (has_numbers and sizes.min() >= 1 and index.isin(sizes).any()):
        return
    labels, places = _shown(sizes), _shown(sizes if is_array else sizes - 1)
    by_label, by_position = f"df.loc[{labels}]", f"df.iloc[{places}]"
    if (picked < 0).any():
        by_label, by_position = f"df.drop({labels})", f"df.drop(df.index[{places}])"
    flags = " For 0/1 flags, compare: x == 1." * (len(sizes) == len(index) and sizes.max() <= 1)
    raise DataError(
        "subset is numbers, which could be labels, or positions, and here those are different "
        f"rows. For the labels that results show, pass data={by_label}. For positions from "
        f"{'0' if is_array else '1, as in R'}, pass data={by_position}.{flags}"
    )


def _shown(numbers: np.ndarray) -> str:
    return f"[{', '.join(f'{one:.0f}' for one in numbers[:8])}{', ...' * (len(numbers) > 8)}]"
