"""Sums by group, where each row has the number of its group."""

import math
from collections.abc import Iterable
from functools import reduce
from operator import iadd
from typing import Any

import numpy as np


def totals(codes: np.ndarray, count: int, columns: Iterable[np.ndarray | None]) -> np.ndarray:
    """Each column's sum in each of `count` groups, as [column, group]. None counts the rows."""
    sums = [np.bincount(codes, column, count) for column in columns]
    return np.array(sums, dtype=float).reshape(len(sums), count)


def pair_totals(
    first: np.ndarray, second: np.ndarray, shape: tuple[int, int], weights: np.ndarray | None
) -> np.ndarray:
    """The sum of the weights in each pair of groups."""
    pairs = first * shape[1]
    pairs += second
    return np.bincount(pairs, weights, math.prod(shape)).reshape(shape)


def added(parts: Iterable[list[Any]]) -> list[Any]:
    """The sum of the parts' first entries, of their second, and so on. Arrays are reused."""
    return reduce(lambda total, part: list(map(iadd, total, part)), parts)
