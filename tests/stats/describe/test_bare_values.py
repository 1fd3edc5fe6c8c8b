"""A result that was made from bare values has no labels, so it serves by position."""

import pickle

import numpy as np
import polars as pl
import pytest

from rlike import *
from rlike.datasets import cars

RESULTS = {
    "array": lambda values: scale(values, center=False),
    "arithmetic": lambda values: 1 + np.exp(scale(values)),
    "pickle": lambda values: pickle.loads(pickle.dumps(scale(values, center=False))),
    "polars": lambda values: scale(pl.Series("w", values), center=False),
    "matrix": lambda values: scale(values[:, None], center=False),
    "column of a dict": lambda values: scale({"w": values}, center=False)["w"],
    "scale of a result": lambda values: scale(scale(values, center=False), center=False),
    "cut of a result": lambda values: cut(scale(values), 3, labels=False),
    "gaps of a result": lambda values: complete_cases(scale(values)) * values,
    "head of a matrix": lambda values: head(values[:, None], 50)[:, 0],
    "na_omit of a matrix": lambda values: na_omit(values[:, None])[:, 0],
}


@pytest.mark.parametrize("make", RESULTS.values(), ids=RESULTS)
def test_results_of_bare_values_are_weights_by_position(make):
    d = cars.reset_index(drop=True).sort_values("dist")
    weights = make(d["speed"].to_numpy(float))
    assert lm("dist ~ speed", d, weights=weights).weights.tolist() == np.ravel(weights).tolist()


def test_bare_values_do_not_choose_rows():
    """The labels 1 to 40 would take the 2nd to the 41st value."""
    weights = scale(cars["speed"].to_numpy(), center=False)
    with pytest.raises(DataError, match="50"):
        lm("dist ~ speed", cars.iloc[:40], weights=weights)


def test_real_labels_are_still_followed():
    d = cars.reset_index(drop=True)
    expected = coef(lm("dist ~ speed", d, weights="speed"))
    for data, weights in [
        (d, scale(d["speed"], center=False)),
        (d, scale(d, center=False)["speed"]),
        (d, cbind(w=d["speed"])["w"]),
    ]:
        found = coef(lm("dist ~ speed", data.sort_values("dist"), weights=weights))
        np.testing.assert_allclose(found, expected, rtol=1e-12)


def test_a_matrix_without_row_labels_keeps_the_names_of_its_columns():
    X = cbind(a=cars["speed"].to_numpy(), b=np.arange(50) % 3)
    assert coef(lm("dist ~ X", cars)).index.tolist() == ["(Intercept)", "Xa", "Xb"]
    assert coef(lm("a ~ b", scale(X))).index.tolist() == ["(Intercept)", "b"]
    for table in (cor(X), prop_table(X), as_data_frame(X), np.log(X + 1)[:3], na_omit(X)):
        assert list(table.columns) == ["a", "b"]
    assert aggregate(X, [X["b"]], max)["b"].tolist() == [0, 1, 2]
