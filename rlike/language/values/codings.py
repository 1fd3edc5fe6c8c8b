"""The matrices that code a factor's levels as columns."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rlike.errors import ArgumentError, choose
from rlike.language.values.convert import to_value
from rlike.language.values.kinds import Matrix, numbers
from rlike.language.values.level_columns import MANY_LEVELS, LevelColumns
from rlike.language.values.row_labels import matched_to
from rlike.settings import CONTRAST_NAMES


class Coding(NamedTuple):
    """`columns[j][level]` is the value of column j on a row at that level."""

    columns: Any  # An array, or LevelColumns.
    suffixes: tuple[str, ...]


def dummies(levels: Sequence[str]) -> Coding:
    count = len(levels)
    return Coding(LevelColumns(count) if count > MANY_LEVELS else np.eye(count), tuple(levels))


def contrast_name(name: str) -> str:
    """Accept `contr.sum`, `contr_sum` and `sum` alike."""
    short = name.replace("_", ".").removeprefix("contr.")
    return choose("contrasts", f"contr.{short}", CONTRAST_NAMES)


def named_coding(name: str, levels: Sequence[str], base: int = 1) -> Coding:
    """One of R's five codings. `base` is the treatment level that gets no column, from 1."""
    count = len(levels)
    if name in ("contr.treatment", "contr.SAS"):
        base = count if name == "contr.SAS" else base
        if not 1 <= base <= count:
            raise ArgumentError(f"base must lie between 1 and {count}, not {base}.")
        columns = np.eye(count).take([*range(base - 1), *range(base, count)], axis=0)
        return Coding(columns, (*levels[: base - 1], *levels[base:]))
    if name == "contr.poly":
        suffixes = [".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, count))]
        return Coding(_orthogonal_polynomials(count), tuple(suffixes[: count - 1]))
    return Coding(_balanced(name, count), tuple(map(str, range(1, count))))


@lru_cache(maxsize=16)
def _balanced(name: str, count: int) -> np.ndarray:
    # Imported on first use: formulaic takes half as long to load as pandas.
    from formulaic.transforms.contrasts import HelmertContrasts, SumContrasts

    contrasts = SumContrasts() if name == "contr.sum" else HelmertContrasts()
    columns = np.array(contrasts.get_coding_matrix(range(count)), dtype=float).T.copy()
    columns.flags.writeable = False
    return columns


@lru_cache(maxsize=16)
def _orthogonal_polynomials(count: int) -> np.ndarray:
    """Arnoldi's iteration, which unlike a QR of the powers stays accurate for many levels."""
    scores = np.arange(count) - (count - 1) / 2
    basis = np.full((count, count), count**-0.5)
    for degree in range(1, count):
        column = scores * basis[degree - 1]
        for _ in range(2):
            column -= (basis[:degree] @ column) @ basis[:degree]
        column += (-1) ** degree * column[::-1]  # Exact symmetry, so that zeros are exact.
        basis[degree] = column / np.linalg.norm(column)
    basis[np.abs(basis) < 1e-15 * (count < 20)] = 0
    basis.flags.writeable = False
    return basis[1:]


class Contrast(NamedTuple):
    """A request for a coding: by name, or as a function or a matrix."""

    given: Any
    width: int | None = None
    base: int = 1

    def level_columns(self, count: int) -> LevelColumns | None:
        """The coding without its matrix, if there are many levels and it has such a form."""
        if count <= MANY_LEVELS or not isinstance(self.given, str) or self.width is not None:
            return None
        name = contrast_name(self.given)
        base = {"contr.treatment": self.base, "contr.SAS": count, "contr.sum": count}.get(name, 0)
        return LevelColumns(count, base - 1, name == "contr.sum") if 1 <= base <= count else None

    def coding(self, levels: Sequence[str], label: str) -> Coding:
        if columns := self.level_columns(len(levels)):
            assert columns.base is not None
            if columns.sums_to_zero:
                return Coding(columns, tuple(map(str, range(1, len(levels)))))
            return Coding(columns, (*levels[: columns.base], *levels[columns.base + 1 :]))
        if isinstance(self.given, str):
            full = named_coding(contrast_name(self.given), levels, self.base)
        else:
            matrix = self.given(list(levels)) if callable(self.given) else self.given
            full = _completed(_read_matrix(matrix, levels, f"The contrast for {label}"))
        return Coding(full.columns[: self.width], full.suffixes[: self.width])


def _names_levels(matrix: pd.DataFrame) -> bool:
    """Whether a matrix's row labels name levels. Those of `contr_sum(3)` only number the rows."""
    if isinstance(matrix.index, pd.RangeIndex):
        return False
    numbering = [str(row) for row in range(1, len(matrix) + 1)]
    return not (getattr(matrix, "coding", "") and list(matrix.index) == numbering)


def _read_matrix(matrix: Any, levels: Sequence[str], name: str) -> Matrix:
    if isinstance(matrix, pd.DataFrame):
        if _names_levels(matrix):
            matrix = matched_to(matrix, pd.Index(levels), name)
        if not all(isinstance(column, str) for column in matrix.columns):
            matrix = matrix.to_numpy()
    value = to_value(matrix, name)
    columns = np.atleast_2d(numbers(value, name)).copy()
    if columns.shape[1] != len(levels) or not np.isfinite(columns).all():
        raise ArgumentError(
            f"{name} needs one row of numbers for each of its {len(levels)} levels in use; "
            f"it has {columns.shape[1]} rows."
        )
    return Matrix(columns, value.names if isinstance(value, Matrix) else None)


def _completed(given: Matrix) -> Coding:
    """Add orthogonal columns until the coding spans all differences between levels."""
    width, count = given.columns.shape
    if width < count - 1:
        basis = np.linalg.qr(np.vstack([np.ones(count), given.columns]).T, mode="complete")[0]
        names = given.names and (*given.names, *[""] * (count - 1 - width))
        given = Matrix(np.vstack([given.columns, basis.T[width + 1 :]]), names)
    return Coding(given.columns[: count - 1], given.suffixes()[: count - 1])
