import numpy as np
import pandas as pd
import pytest

from rlike import ArgumentError, coef, contr_poly, lm


@pytest.mark.parametrize("levels", [3, 25, 90])
def test_polynomials_stay_orthonormal_and_of_their_degree(levels):
    basis, scores = contr_poly(levels).to_numpy(), np.arange(levels)
    np.testing.assert_allclose(basis.T @ basis, np.eye(levels - 1), atol=1e-13)
    np.testing.assert_allclose(np.triu(basis.T * scores @ basis, 2), 0, atol=1e-11)


def test_matrix_is_matched_to_the_levels_by_its_labels(frame):
    matrix = pd.DataFrame({"B": [0, 1, 0], "C": [1, 0, 0]}, index=["c", "b", "a"])
    fit = lm("y ~ g", frame, contrasts={"g": matrix})
    assert list(coef(fit).index) == ["(Intercept)", "gB", "gC"]
    np.testing.assert_allclose(coef(fit), coef(lm("y ~ g", frame)), rtol=1e-13)


@pytest.mark.parametrize(
    ("contrasts", "message"),
    [
        ({"g": "contr.sun"}, "must be one of"),
        ({"G": "contr.sum"}, "'G'"),
        ({"x": "contr.sum"}, "'x', which is numeric"),
        ({"g": np.eye(4)}, "its 3 levels"),
    ],
)
def test_bad_contrasts(frame, contrasts, message):
    with pytest.raises(ArgumentError, match=message):
        lm("y ~ x + g", frame, contrasts=contrasts)
