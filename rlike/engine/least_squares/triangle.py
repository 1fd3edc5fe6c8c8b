"""The triangle R of a QR. It has the cross-products of its rows, so it can stand in for them."""

from collections.abc import Iterable
from functools import cache

import numpy as np
import scipy

from rlike.numerics.threads import blas_for

# Python hears Ctrl-C only between calls of BLAS, so no call gets more than about a second's work.
FLOPS_AT_ONCE = 10**10


def _runs(height: int, flops_per_row: int) -> list[slice]:
    step = max(64, FLOPS_AT_ONCE // max(1, flops_per_row))
    return [slice(start, start + step) for start in range(0, height, step)]


def product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`left @ right`, in steps that can be interrupted."""
    result = np.empty((len(left), right.shape[1]))
    with blas_for(len(right)):
        for run in _runs(len(left), 2 * right.size):
            np.matmul(left[run], right, out=result[run])
    return result


def cross_products(rows: np.ndarray) -> np.ndarray:
    """`rows.T @ rows`, in steps that can be interrupted."""
    result = np.zeros((rows.shape[1],) * 2)
    for run in _runs(len(rows), rows.shape[1] ** 2):
        result += rows[run].T @ rows[run]
    return result


def divided(upper: np.ndarray, right: np.ndarray, *, transposed: bool = False) -> np.ndarray:
    """Solve R b = right, or R' b = right."""
    if not right.size:
        return right.copy()
    return np.asarray(scipy.linalg.lapack.dtrtrs(upper, right, trans=transposed)[0])


def extended(square: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The triangle of a square triangle and further rows."""
    result, width = np.array(square, order="F"), len(square)
    with blas_for(width):
        for run in _runs(len(rows), 2 * width**2):
            result = scipy.linalg.lapack.dtpqrt(0, min(32, width), result, rows[run], True)[0]
    return result


def triangle(rows: np.ndarray, *, overwrite: bool = False, by_numpy: bool = False) -> np.ndarray:
    """R of the QR of `rows`. With fewer rows than columns, it is a trapezoid.

    `by_numpy` spares the import of SciPy's LAPACK, for a few microseconds more at each call.
    """
    height, width = rows.shape
    if not height or not width:
        return np.zeros((0, width))
    if height * width * min(height, width) > FLOPS_AT_ONCE:
        return _by_panels(np.array(rows, order="F"))
    if by_numpy:
        factored = np.linalg.qr(rows, "raw")[0].T
    else:
        factored = scipy.linalg.lapack.dgeqrf(rows, lwork=64 * width, overwrite_a=overwrite)[0]
    if width <= min(height, 64):
        return np.where(_upper_mask(width), factored[:width], 0.0)
    return np.triu(factored[:width])


@cache
def _upper_mask(width: int) -> np.ndarray:
    """Making it takes longer than a small QR does."""
    return ~np.tri(width, k=-1, dtype=bool)


def _by_panels(rows: np.ndarray) -> np.ndarray:
    """Householder's QR, a few columns at a time."""
    height, width = rows.shape
    if height > 2 * width:
        return extended(triangle(rows[:width]), rows[width:])
    lapack = scipy.linalg.lapack
    for start in range(0, min(height, width), 64):
        stop = min(start + 64, height, width)
        panel, factors = lapack.dgeqrt(stop - start, rows[start:, start:stop])[:2]
        rows[start:, start:stop] = panel
        if stop < width:
            rows[start:, stop:] = lapack.dgemqrt(panel, factors, rows[start:, stop:], "L", "T")[0]
    return np.triu(rows[:width])


def merge(pieces: Iterable[np.ndarray], *, triangular: bool = False) -> np.ndarray:
    """The triangle of all the pieces' rows together, without holding many at once."""
    stack: list[np.ndarray] = []
    height, is_square = 0, False
    for piece in pieces:
        width = piece.shape[1]
        if width**3 > FLOPS_AT_ONCE and height >= width:
            square = stack[0] if is_square else triangle(np.vstack(stack))
            stack, height, is_square = [extended(square, piece)], width, True
            continue
        if triangular and len(stack) == 1 and height == width > 64:  # Skips the known zeros.
            stack[0] = scipy.linalg.lapack.dtpqrt(len(piece), 32, stack[0], piece)[0]
            continue
        if height > max(4 * width, 4096):
            stack = [triangle(np.vstack(stack))]
            height = len(stack[0])
        stack.append(piece)
        height += len(piece)
    if len(stack) == 1:
        return stack[0] if triangular or is_square else triangle(stack[0])
    return triangle(np.vstack(stack))


def column_norms(matrix: np.ndarray) -> np.ndarray:
    """Euclidean norms that do not overflow."""
    if matrix.size > 1000:
        squares = np.einsum("ij,ij->j", matrix, matrix)
        unsafe = ~((squares > 1e-280) & (squares < 1e280))
        norms = np.sqrt(squares)
        norms[unsafe] = np.hypot.reduce(matrix[:, unsafe], axis=0, initial=0)
        return np.asarray(norms)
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

    # Powers of two bring each leading column near 1, exactly, so that its squares stay in range.
    units = np.ldexp(1.0, np.frexp(np.abs(columns[:leading]).max(axis=1, initial=0))[1])
    columns[:leading] /= units[:, None]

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
    heads[1 : leading + 1] *= units[:, None, None]
    return heads
