from unittest import mock

import numpy as np
import pandas as pd
import pytest

from rlike import lm, summary
from rlike.engine.least_squares import triangle


@pytest.mark.parametrize("shape", [(700, 150), (200, 150), (100, 150)])
def test_a_triangle_made_in_short_steps_is_the_same(shape):
    rows = np.random.default_rng(0).normal(size=shape)
    expected = triangle.triangle(rows)
    with mock.patch.object(triangle, "FLOPS_AT_ONCE", 1000):
        np.testing.assert_allclose(np.abs(triangle.triangle(rows)), np.abs(expected), atol=1e-11)
        merged = triangle.merge(np.array_split(rows, 9))
        np.testing.assert_allclose(np.abs(merged), np.abs(expected), atol=1e-11)
        np.testing.assert_allclose(triangle.cross_products(rows), rows.T @ rows, atol=1e-11)
        np.testing.assert_allclose(triangle.product(rows, rows.T), rows @ rows.T, atol=1e-11)


@pytest.mark.parametrize("unit", [1e-170, 1e170])
def test_slopes_by_group_do_not_depend_on_the_unit(unit):
    rows = np.arange(30_000)
    data = pd.DataFrame({"x": np.sin(rows), "g": rows % 20, "y": np.cos(rows**2.0)})
    expected, found = (
        summary(lm("y ~ x*factor(g)", one)).coefficients["t value"]
        for one in (data, data.assign(x=data["x"] * unit))
    )
    np.testing.assert_allclose(found, expected, rtol=1e-8)
