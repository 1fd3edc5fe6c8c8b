"""Arithmetic by cell gives what the columns of X give."""

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from rlike import lm
from rlike.engine.design.cells import CellGroups
from rlike.numerics.totals import added

_ROWS = 3000
_CONTRASTS = st.sampled_from(["contr.treatment", "contr.sum", "contr.helmert"])


def design_matrix(seed, right, contrast):
    random = np.random.default_rng(seed)
    data = pd.DataFrame({name: random.normal(size=_ROWS) for name in "yxz"})
    for name, size in zip("abcm", (20, 14, 3, 260), strict=True):
        data[name] = pd.Categorical(random.integers(size, size=_ROWS))
    fit = lm(f"y ~ {right}", data, subset="z < 2", contrasts={"c": contrast, "a": contrast})
    return fit.source.in_memory(""), random


@settings(max_examples=12)
@given(
    seed=st.integers(0, 1000),
    right=st.sampled_from(["a + b + c", "a*b + c", "c*a + m - 1", "x + c + c:a + b"]),
    contrast=_CONTRASTS,
    most_cells=st.sampled_from([0, 256, 1000]),
)
def test_totals_of_blocks_give_the_cross_products(seed, right, contrast, most_cells):
    matrix, random = design_matrix(seed, right, contrast)
    grouped = CellGroups([one for one in matrix.design.blocks if one.is_of_factors], most_cells)
    weights, others = random.uniform(size=len(matrix)), random.normal(size=(2, len(matrix)))

    def of_rows(rows):
        cells = [matrix.cells(one.factors, matrix.positions(rows)) for one in grouped.groups]
        return grouped.column_totals(cells, others[:, rows]) + grouped.weight_totals(
            cells, weights[rows]
        )

    tables, count = added(map(of_rows, [slice(0, 700), slice(700, None)])), len(grouped.groups)
    x = matrix.whole()[:, grouped.places]
    assert_allclose(grouped.products(tables[:count], 2), others @ x, atol=1e-9)
    assert_allclose(grouped.cross_products(tables[count:]), x.T * weights @ x, atol=1e-8)


@settings(max_examples=12)
@given(
    seed=st.integers(0, 1000),
    right=st.sampled_from(
        ["a*b + c", "c*poly(x, 2)*a", "x:m + a + c", "a + c:cbind(x, z):poly(z, 2)"]
    ),
    contrast=_CONTRASTS,
)
def test_looking_up_cells_gives_x_and_its_products(seed, right, contrast):
    matrix, random = design_matrix(seed, right, contrast)
    x, coefficients = matrix.whole(), random.normal(size=matrix.design.width)
    assert_allclose(matrix.times(coefficients), x @ coefficients, atol=1e-9)
    assert_allclose(matrix.sparse_block(slice(5, 90)).toarray(), x[5:90].T)
