import pytest
from numpy.testing import assert_allclose

from rlike import model_matrix

X = {"x": [4, 7, 12, 24, 25]}


@pytest.mark.parametrize(
    ("term", "first", "last"),
    [
        ("bs(x, knots = c(10, 25))", [0, 0, 0, 0, 0], [0, 0, 0, 1, 0]),
        ("bs(x, knots = c(4, 10))", [1, 0, 0, 0, 0], [0, 0, 0, 0, 1]),
        ("bs(x, knots = 25, degree = 1)", [0, 0], [1, 0]),
        ("ns(x, knots = c(4, 10))", [-0.4130, 0.5874, -0.3427], [-0.1537, 0.3760, 0.7807]),
    ],
)
def test_knots_on_the_boundary_give_rs_basis(term, first, last):
    assert_allclose(model_matrix(f"~ 0 + {term}", X).iloc[[0, -1]], [first, last], atol=5e-5)
