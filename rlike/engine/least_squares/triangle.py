"""The triangle R of a QR. It has the cross-products of its rows, so it can stand in for them."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import scipy

from rlike.numerics.threads import blas_for

# Python hears Ctrl-C only between calls of BLAS, so no call gets more than about a second's work.
FLOPS_AT_ONCE = 10**10
_NOISE = 1e-12  # A column with less than this share of its length left is only rounding error.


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
    # LAPACK's dtrtrs would wake BLAS's threads however small the system.
    solved = scipy.linalg.blas.dtrsm(1.0, upper, right.reshape(len(right), -1), trans_a=transposed)
    return np.asarray(solved).reshape(right.shape)


def extended(square: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The triangle of a square triangle and further rows."""
    result, width = np.array(square, order="F"), len(square)
    with blas_for(width):
        for run in _runs(len(rows), 2 * width**2):
            result = scipy.linalg.lapack.dtpqrt(0, min(32, width), result, rows[run], True)[0]
    return result


def triangle(rows: np.ndarray, *, overwrite: bool = False) -> np.ndarray:
    """R of the QR of `rows`. With fewer rows than columns, it is a trapezoid."""
    height, width = rows.shape
    if not height or not width:
        return np.zeros((0, width))
    if height * width * min(height, width) > FLOPS_AT_ONCE:
        return _by_panels(np.array(rows, order="F"))
    factored = scipy.linalg.lapack.dgeqrf(rows, lwork=64 * width, overwrite_a=overwrite)[0]
    places = np.arange(width)  # np.triu takes longer than a small QR, of which some fits make many.
    return np.where(places[:height, None] <= places, factored[:width], 0.0)


def _by_panels(rows: np.ndarray) -> np.ndarray:
    """Householder's QR, a few columns at a time, so that it can be interrupted."""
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
    # hypot is slow per entry, but it is a single call, and small iterative fits need norms often.
    if matrix.size <= 1000:
        return np.asarray(np.hypot.reduce(matrix, axis=0, initial=0))
    norms = np.sqrt(np.einsum("ij,ij->j", matrix, matrix))
    is_unsafe = ~((norms > 1e-140) & (norms < 1e140))
    norms[is_unsafe] = np.hypot.reduce(matrix[:, is_unsafe], axis=0, initial=0)
    return np.asarray(norms)


def sweep_groups(
    columns: Sequence[Any], leading: int, codes: np.ndarray, sums: Callable[[np.ndarray], Any]
) -> np.ndarray:
    """The first rows of each group's triangle, as [row, column, group].

    This is modified Gram-Schmidt on the `leading` columns, for all groups at once. `codes` has
    each row's group, and `sums` adds up a column by group. A first column of ones may be None.
    The later columns are left holding what the leading ones do not explain, so that with the
    result they have the cross-products that the rows had.
    """
    spare, triangles = np.empty(len(codes)), list[np.ndarray]()

    def times(values: np.ndarray, basis: np.ndarray | None) -> np.ndarray:
        return values if basis is None else np.multiply(values, basis, spare)

    for step, basis in enumerate(columns[:leading]):
        squares = sums(np.ones(len(codes)) if basis is None else times(basis, basis))
        explained = sum(earlier[step] ** 2 for earlier in triangles)
        scales = np.where(squares > _NOISE**2 * explained, squares, np.inf) ** -0.5
        triangles.append(row := np.zeros((len(columns), len(squares))))
        row[step] = squares * scales
        for entry, column in zip(row[step + 1 :], columns[step + 1 :], strict=True):
            entry[:] = sums(times(column, basis)) * scales
            column -= times((entry * scales).take(codes, out=spare, mode="clip"), basis)
    return np.array(triangles)
