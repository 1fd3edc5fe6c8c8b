from fractions import Fraction

import numpy as np
import pytest
import threadpoolctl
from hypothesis import given
from hypothesis import strategies as st

from rlike.numerics import precise
from rlike.numerics.comoments import Comoments
from rlike.numerics.polynomials import Recurrence
from rlike.numerics.quantiles import quantiles
from rlike.numerics.threads import parallel_map

SEEDS = st.integers(0, 10**6)
CUTS = st.lists(st.integers(0, 40), max_size=6).map(sorted)


@given(
    SEEDS, st.sampled_from([1, 2, 9, 2001, 5000]), st.lists(st.floats(0, 1), min_size=1, max_size=6)
)
def test_quantiles_are_numpys(seed, size, shares):
    values = np.random.default_rng(seed).normal(size=size).round(seed % 4)
    np.testing.assert_allclose(quantiles(values, shares), np.quantile(values, shares), atol=1e-11)


@given(SEEDS, CUTS)
def test_comoments_merge(seed, cuts):
    columns = np.random.default_rng(seed).normal(1e4, 1, (3, 40))
    merged = Comoments.merge(
        [Comoments.of(part.copy()) for part in np.split(columns, cuts, axis=1)]
    )
    np.testing.assert_allclose(merged.products / 39, np.cov(columns), atol=1e-11)


@given(SEEDS, CUTS)
def test_merged_polynomials_are_orthonormal_on_all_points(seed, cuts):
    points = np.sort(np.random.default_rng(seed).integers(1990, 2020, 40)).astype(float)
    basis = Recurrence.merge(
        [Recurrence.of(part, 4) for part in np.split(points, cuts)]
    ).polynomials(points)
    np.testing.assert_allclose(basis @ basis.T, np.eye(4), atol=1e-11)


@given(SEEDS)
def test_residuals_have_twice_the_digits(seed):
    random = np.random.default_rng(seed)
    columns, coefficients = random.normal(size=(5, 1)), random.normal(size=5)
    response = coefficients @ columns
    exact = Fraction(response[0]) - sum(
        Fraction(x) * Fraction(b) for x, b in zip(columns[:, 0], coefficients, strict=True)
    )
    assert precise.residual(columns, response, coefficients).sum() == pytest.approx(
        float(exact), abs=1e-29
    )


def test_parallel_map_keeps_order_and_gives_blas_its_threads_back():
    list(parallel_map(abs, [1, 2]))
    before = threadpoolctl.threadpool_info()
    assert list(parallel_map(abs, range(0, -50, -1))) == list(range(50))
    with pytest.raises(TypeError):
        list(parallel_map(abs, [1, "two"]))
    assert threadpoolctl.threadpool_info() == before
