"""Linear algebra on a small matrix for each group, all at once. Groups are on the last axis."""

from functools import partial
from typing import NamedTuple

import numpy as np

from rlike.engine.least_squares.triangle import sweep_groups


class GroupedRows(NamedTuple):
    columns: np.ndarray  # `columns[j]` is one whole column.
    codes: np.ndarray  # The group of each row.

    @classmethod
    def of(cls, matrices: np.ndarray) -> "GroupedRows":
        return cls(stacked(matrices), np.tile(np.arange(matrices.shape[2]), len(matrices)))

    @classmethod
    def join(cls, parts: list["GroupedRows"]) -> "GroupedRows":
        if len(parts) == 1:
            return parts[0]
        return cls(*(np.concatenate(field, axis=-1) for field in zip(*parts, strict=True)))


def stacked(matrices: np.ndarray) -> np.ndarray:
    """The columns that all groups' rows make together."""
    height, width, count = matrices.shape
    return matrices.transpose(1, 0, 2).reshape(width, height * count)


def sweep(rows: GroupedRows, leading: int, count: int) -> np.ndarray:
    """The `leading` rows of each group's triangle. The later columns become their residuals."""
    sums = partial(np.bincount, rows.codes, minlength=count)
    return sweep_groups(list(rows.columns), leading, rows.codes, sums)


def times(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.asarray(np.einsum("abj,bcj->acj", left, right))


def outer(matrices: np.ndarray) -> np.ndarray:
    """Each matrix times its transpose."""
    return np.asarray(np.einsum("acj,bcj->abj", matrices, matrices))


def whiten(factor: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, float]:
    """With L L' = I + factor factor': L⁻¹ right, and the sum of the log determinants of L L'.

    Gram-Schmidt on the rows of [factor I] finds L without squaring the condition number.
    """
    size, log_determinant = 2 * len(factor), 0.0
    rows = np.concatenate([factor, identities(factor), right], axis=1)
    for step, row in enumerate(rows, start=1):
        squares = np.einsum("cj,cj->j", row[:size], row[:size])
        log_determinant += np.log(squares).sum()
        row /= np.sqrt(squares)
        if step < len(rows):
            rows[step:] -= np.einsum("acj,cj->aj", rows[step:, :size], row[:size])[:, None] * row
    return rows[:, size:], log_determinant


def identities(like: np.ndarray) -> np.ndarray:
    return np.eye(len(like))[:, :, None].repeat(like.shape[2], axis=2)
