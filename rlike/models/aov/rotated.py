"""The rotated rows of a stratum, which are needed only for its residuals and fitted values.

Householder's QR of the error model rotates the rows so that each lies in one stratum. They are no
longer observations, but they are uncorrelated, and so suit a check of normality.
"""

from dataclasses import replace

import numpy as np
import scipy

from rlike.engine.design.design import Design
from rlike.engine.design.matrix import DesignMatrix
from rlike.engine.least_squares.solve import solve
from rlike.engine.least_squares.triangle import triangle
from rlike.engine.rows.source import RowSource
from rlike.numerics.limits import MAX_DENSE_COLUMNS, check_cells


def rotated_rows(source: RowSource) -> np.ndarray:
    """Q'[X Y], whose rows are in the order of the strata. R's Q is that of Helmert contrasts."""
    matrix = source.in_memory("Error()")
    design = matrix.design
    (special,) = design.terms.specials.values()
    codings = ("contr.helmert", "contr.poly")
    request = replace(source.recipe.request, contrasts={}, default_contrasts=codings)
    terms = replace(special.parts[0], intercept=design.intercept)
    errors = Design(terms, design.prototypes, request)
    what = "The error model, which a stratum's residuals need in full,"
    check_cells(len(matrix), errors.width, what, MAX_DENSE_COLUMNS**2)
    columns = DesignMatrix(errors, matrix.frame).whole()
    columns = columns[:, solve(triangle(columns), errors.width).kept]
    # The last row needs no reflection, and R gives it none.
    (reflections, scales), _ = scipy.linalg.qr(columns[:, : len(matrix) - 1], mode="raw")
    rows = np.hstack([matrix.whole(), matrix.targets.T])
    return np.asarray(scipy.linalg.lapack.dormqr("L", "T", reflections, scales, rows, rows.size)[0])
