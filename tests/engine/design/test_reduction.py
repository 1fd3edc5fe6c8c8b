"""The solver, with and without its shortcuts, against a plain dense QR."""

import tracemalloc
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlike import lm, model_matrix, summary
from rlike.engine.design import reduction

FORMULAS = [
    "x + z + a + b",
    "a * b + x",
    "x * a * b + z",
    "0 + a:x + b + z",
    "a:poly(x, 2):b + z:b",
    "x + I(2 * x) + a + I(a == 'p') + z",
    "o * z + a + offset(w)",
]


def dense_fit(x, y):
    """Keep each column that the kept ones do not explain, by projecting it afresh."""
    kept = []
    for column, values in enumerate(x.T):
        basis = np.linalg.qr(x[:, kept])[0]
        if np.linalg.norm(values - basis @ (basis.T @ values)) > 1e-7 * np.linalg.norm(values):
            kept.append(column)
    basis, upper = np.linalg.qr(x[:, kept])
    return kept, np.linalg.solve(upper, basis.T @ y), np.sum((y - basis @ (basis.T @ y)) ** 2)


@given(
    seed=st.integers(0, 10**6),
    right=st.sampled_from(FORMULAS),
    factors=st.lists(st.sampled_from("abo"), unique=True),
    weighted=st.booleans(),
    height=st.sampled_from([40, 300, 10_000]),
    powers=st.tuples(st.integers(-9, 9), st.integers(-9, 9)),
)
def test_any_cells_and_blocks_give_the_dense_fit(seed, right, factors, weighted, height, powers):
    random = np.random.default_rng(seed)
    data = pd.DataFrame({name: random.normal(3, 1, 1500) for name in "yxz"})
    data[["x", "z"]] *= 10.0 ** np.array(powers)
    data["a"], data["b"] = random.choice(list("pqrs"), 1500), random.choice(list("uvw"), 1500)
    data["o"] = pd.Categorical(random.integers(3, size=1500), ordered=True)
    data["w"] = random.choice([0, 0.01, 1, 30], 1500)
    data.loc[(data["a"] == "q") & (data["b"] == "v"), "y"] = np.nan  # An empty cell.
    fit = lm(f"y ~ {right}", data, weights="w" if weighted else None)
    matrix = fit.source.in_memory("")
    roots = np.sqrt(matrix.frame.weights) if weighted else np.ones(len(matrix))
    x = model_matrix(fit).to_numpy() * roots[:, None]
    kept, expected, rss = dense_fit(x, matrix.targets[0] * roots)

    with mock.patch.multiple(reduction, block_height=lambda _: height, _SORTED_AT_ONCE=600):
        triangle = reduction.reduce_rows(
            reduction.less_offset, matrix, [one for one in factors if one in fit.xlevels]
        )
    solution = triangle.solve()
    for found, estimates in (
        (solution, solution.divide(solution.effects[:, 0])),
        (fit.solution, fit.estimates[kept]),
    ):
        assert found.kept.tolist() == kept
        assert found.rss[0] == pytest.approx(rss, rel=1e-11)
        assert (np.abs(estimates - expected) < 1e-9 * found.unit_errors * rss**0.5).all()
    np.testing.assert_allclose(matrix.times(fit.estimates) * roots, x @ fit.estimates, atol=1e-9)


def test_wide_blocks_merge_into_the_dense_fit():
    values = np.random.default_rng(0).normal(size=(12_000, 91))
    fit = lm("x0 ~ .", pd.DataFrame(values).add_prefix("x"))
    expected = np.linalg.lstsq(
        np.column_stack([np.ones(12_000), values[:, 1:]]), values[:, 0], rcond=None
    )[0]
    np.testing.assert_allclose(fit.estimates, expected, atol=1e-14)


def test_memory_does_not_grow_with_the_columns_of_x():
    random, rows = np.random.default_rng(0), 300_000
    data = pd.DataFrame({"y": random.normal(size=rows), "x": random.normal(size=rows)})
    data["g"] = pd.Categorical(random.integers(200, size=rows))
    str(summary(lm("y ~ x + g", data.head(5000))))
    tracemalloc.start()
    str(summary(lm("y ~ x + g", data)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 64 * rows + 16e6
