"""Choosing how rows become a triangle."""

from rlike.design.absorption import absorb
from rlike.design.matrix import DesignMatrix
from rlike.design.reduction import WorkingResponse, reduce_rows
from rlike.linalg.solve import Triangle


def triangle_of(working: WorkingResponse, matrix: DesignMatrix) -> Triangle:
    if matrix.design.absorbed:
        return absorb(matrix, *working(matrix))
    return reduce_rows(working, matrix)


def merge_triangles(parts: list[Triangle]) -> Triangle:
    return type(parts[0]).merge(parts)
