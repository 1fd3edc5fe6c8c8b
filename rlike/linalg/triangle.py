"""The triangle R of a QR. It has the cross-products of its rows, so it can stand in for them."""

from collections.abc import Iterable

import numpy as np
import scipy


def triangle(rows: np.ndarray, *, overwrite: bool = False) -> np.ndarray:
    """R of the QR of `rows`. With fewer rows than columns, it is a trapezoid."""
    height, width = rows.shape
    if not height or not width:
        return np.zeros((0, width))
    factored = scipy.linalg.lapack.dgeqrf(rows, lwork=64 * width, overwrite_a=overwrite)[0]
    return np.triu(factored[:width])


def merge(pieces: Iterable[np.ndarray], *, triangular: bool = False) -> np.ndarray:
    """The triangle of all the pieces' rows together, without holding many at once."""
    stack: list[np.ndarray] = []
    height = 0
    for piece in pieces:
        width = piece.shape[1]
        if triangular and len(stack) == 1 and height == width > 64:  # Skips the known zeros.
            stack[0] = scipy.linalg.lapack.dtpqrt(len(piece), 32, stack[0], piece)[0]
            continue
        if height > max(4 * width, 4096):
            stack = [triangle(np.vstack(stack))]
            height = len(stack[0])
        stack.append(piece)
        height += len(piece)
    if len(stack) == 1:
        return stack[0] if triangular else triangle(stack[0])
    return triangle(np.vstack(stack))


def column_norms(matrix: np.ndarray) -> np.ndarray:
    """Euclidean norms that do not overflow."""
    return np.asarray(np.hypot.reduce(matrix, axis=0, initial=0))


def sweep_cells(
    columns: np.ndarray, starts: np.ndarray, root_weights: np.ndarray | None, leading: int
) -> np.ndarray:
    """Within each cell, project out a constant and then the `leading` first columns.

    A cell is a run of rows that begins at one of `starts`. `columns[j]` is one weighted column,
    and is left holding what remains. This is modified Gram-Schmidt on all cells at once.
    `heads[j, k, cell]` is row k of the cell's own triangle, at column j of [1, columns].
    """
    sizes = np.diff(starts, append=columns.shape[1])
    heads = np.zeros((len(columns) + 1, leading + 1, len(starts)))
    cells, spare = np.repeat(np.arange(len(starts)), sizes), np.empty(columns.shape[1])

    def cell_sums(column: np.ndarray, basis: np.ndarray | None) -> np.ndarray:
        return np.add.reduceat(
            column if basis is None else np.multiply(column, basis, spare), starts
        )

    for step in range(leading + 1):
        basis = columns[step - 1] if step else root_weights
        heads[step, step] = norms = np.sqrt(sizes if basis is None else cell_sums(basis, basis))
        norms = np.where(norms > 0, norms, 1)
        for column, head in zip(columns[step:], heads[step + 1 :, step], strict=True):
            head[:] = cell_sums(column, basis) / norms
            projection = (head / norms).take(cells, out=spare, mode="clip")
            column -= projection if basis is None else np.multiply(projection, basis, spare)
    return heads
