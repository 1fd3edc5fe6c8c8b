import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlike import ArgumentError, DataError, RlikeWarning, cor, sd
from rlike.datasets import iris


@settings(max_examples=30)
@given(
    st.integers(0, 999),
    st.sampled_from([12, 150]),
    st.sampled_from(["pearson", "spearman", "kendall"]),
)
def test_pairwise_is_pandas(seed, rows, method):
    random = np.random.default_rng(seed)
    data = pd.DataFrame(random.normal(size=(rows, 3)).round(1)).mask(random.random((rows, 3)) < 0.1)
    np.testing.assert_allclose(
        cor(data, use="pairwise", method=method), data.corr(method), atol=1e-13
    )


def test_pairwise_keeps_its_digits_when_the_dropped_rows_are_huge():
    result = cor([1e12, 1, 2, 4], [None, 1, 3, 4], use="pairwise")
    assert result == pytest.approx(13 / 14, rel=1e-14)


def test_many_blocks():
    data = np.random.default_rng(0).normal(1e6, 1, (300_000, 3))
    np.testing.assert_allclose(cor(data), np.corrcoef(data.T), atol=1e-11)


def test_a_constant_has_no_correlation():
    with pytest.warns(RlikeWarning, match="'x' does not vary"):
        assert str(cor([0.1] * 3, [1, 2, 3])) == "[1] NA"
    assert str(sd([1])) == "[1] NA"


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((iris,), DataError, "'Species' is a factor"),
        (([1, 2],), ArgumentError, "two vectors"),
        (([1, 2], [1, 2, 3]), DataError, "x has 2, y has 3"),
        (([1, 2], [1, None], "all.obs"), DataError, "missing values in 'y'"),
        (([1, 2], [1, 2], "most"), ArgumentError, "use must be"),
    ],
)
def test_errors(arguments, error, message):
    with pytest.raises(error, match=message):
        cor(*arguments)


@pytest.mark.parametrize("unit", [1e-120, 1.0, 1e120])
def test_a_matrix_is_symmetric_and_equal_columns_give_exactly_one(unit):
    values = np.random.default_rng(0).normal(size=(30, 40))
    data = pd.DataFrame(np.hstack([values * unit, -values * unit])).add_prefix("x")
    matrix = cor(data).to_numpy()
    assert (matrix == matrix.T).all()
    assert (matrix.diagonal(40) == -1).all()
    assert {cor(data[name], data[name]) for name in data} == {1}
