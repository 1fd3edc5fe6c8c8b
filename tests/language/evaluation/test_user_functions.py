import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from rlike import *
from rlike.datasets import cars

MIXING = {
    "cap that one row reaches": lambda v: np.minimum(v, v.mean() + 3 * v.std()),
    "cap that no row reaches": lambda v: np.minimum(v, v.mean() + 8 * v.std()),
    "winsorise": lambda v: np.clip(v, *np.nanquantile(v, [0.001, 0.999])),
    "fill a gap": lambda v: pd.Series(np.where(v == 3, np.nan, v)).fillna(v.mean()),
    "lag": lambda v: np.roll(v, 1),
    "running maximum": np.maximum.accumulate,
    "above the median": lambda v: v > np.median(v),
    "lump rare values": lambda v: np.where(pd.Series(v).duplicated(keep=False), v, 0),
}
BY_ROW = {
    "hinge": lambda v: np.maximum(v - 2, 0),
    "table": lambda v: [{1: 5, 2: 3, 3: 4, 4: 1, 90: 2}[one] for one in v],
    "labels": lambda v: pd.cut(v, [0, 2, 100]),
    "text": lambda v: np.where(v > 2, "high", "low"),
    "matrix": lambda v: np.column_stack([v, v**2]) @ [[0.1, 0.7], [0.3, 0.9]],
    "none": lambda v: [None if one == 90 else one for one in v],
}


@pytest.fixture
def data():
    x = np.resize([1.0, 2, 4], 200)
    x[[17, 150]] = 3, 90
    return pd.DataFrame({"x": x, "y": np.sin(np.arange(200.0))})


@pytest.mark.parametrize("name", MIXING)
def test_a_function_that_mixes_rows_is_refused_wherever_rows_come_apart(data, name):
    if "no row" in name:
        data = data[data.x < 90]
    fit = lm("y ~ f(x)", data, env={"f": MIXING[name]})
    with pytest.raises(FormulaError, match="depends on the other rows"):
        predict(fit, data.head(1))
    with pytest.raises(FormulaError, match="needs all rows"):
        lm("y ~ f(x)", dd.from_pandas(data, 2), env={"f": MIXING[name]})


def test_centring_is_found_even_if_each_partition_is_constant():
    data = pd.DataFrame({"x": np.repeat([1.0, 5], 10), "y": np.arange(20)})
    with pytest.raises(FormulaError, match="needs all rows"):
        lm("y ~ f(x)", dd.from_pandas(data, 2), env={"f": lambda v: v - v.mean()})


@pytest.mark.parametrize("name", BY_ROW)
def test_a_function_of_each_row_predicts(data, name):
    fit = lm("y ~ f(x)", data, env={"f": BY_ROW[name]})
    assert_allclose(predict(fit, data.head(3)), fitted(fit).head(3))


def test_row_numbers_are_not_reused_for_new_data():
    with pytest.raises(FormulaError, match="numbers the rows of the fit"):
        predict(lm("dist ~ I(1:50)", cars), cars[::-1])
