import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from rlike import lm
from rlike.engine.design.reweighting import Reweighting

_ROWS = 40_001
_RANDOM = np.random.default_rng(5)
_DATA = pd.DataFrame(
    {name: _RANDOM.normal(size=_ROWS) for name in "xzy"}
    | {
        name: _RANDOM.integers(size, size=_ROWS)
        for name, size in zip("abc", (30, 12, 3), strict=True)
    }
).astype(dict.fromkeys("abc", "category"))


@pytest.mark.parametrize(
    ("formula", "groups", "uses_products"),
    [
        ("y ~ x + z + c", 0, True),
        ("y ~ I(x + 1e6) + z", 0, True),
        ("y ~ a + x + b + c", 2, True),
        ("y ~ b * c + x:c + C(a, contr.sum) - 1", 2, True),
        ("y ~ a + b", 2, True),
        ("y ~ x + I(x + z / 1e4)", 0, False),
        ("y ~ x + I(2 * x) + a", 1, False),
        ("y ~ I(x * 1e-170) + z", 0, False),
    ],
)
def test_every_route_gives_weighted_least_squares(formula, groups, uses_products):
    expected = lm(formula, _DATA, weights="exp(z)", subset="x < 2")
    matrix = expected.source.in_memory("")
    blocks, point = Reweighting(matrix), np.full(matrix.design.width, 1e-7)

    def weigh(rows, values):
        return matrix.frame.weights[rows], matrix.targets[0, rows] - values, len(values)

    triangle, misfit, _ = blocks.triangle(point, weigh)
    assert (len(blocks.grouped.groups), blocks.uses_products, misfit) == (
        groups,
        uses_products,
        len(matrix),
    )
    solution = triangle.solve()
    assert_allclose(solution.estimates, expected.estimates, 1e-8)
    assert_allclose(solution.unit_errors, expected.solution.unit_errors, 1e-10)
    assert_allclose(solution.rss, expected.rss, 1e-10)
