import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from rlike import lm, resid

SHARING = {
    "matrix": lambda a: pd.DataFrame(a.T, columns=["x", "y"], copy=False),
    "dict": lambda a: pd.DataFrame({"x": a[0], "y": a[1]}, copy=False),
    "series": lambda a: {"x": pd.Series(a[0], copy=False), "y": pd.Series(a[1], copy=False)},
    "arrays": lambda a: {"x": a[0], "y": a[1]},
    "polars": lambda a: pl.DataFrame({"x": a[0], "y": a[1]}),
    "arrow": lambda a: pa.table({"x": a[0], "y": a[1]}),
    "arrow-backed": lambda a: SHARING["arrow"](a).to_pandas(types_mapper=pd.ArrowDtype),
}


@pytest.mark.parametrize("rows", [50, 130_000])
@pytest.mark.parametrize("name", SHARING)
@pytest.mark.parametrize("in_scope", [False, True])
def test_a_fit_does_not_follow_edits_to_memory_that_it_shared(name, rows, in_scope):
    array = np.random.default_rng(0).normal(size=(2, rows))
    data = SHARING[name](array)
    fit = lm("y ~ x", env={"x": data["x"], "y": data["y"]}) if in_scope else lm("y ~ x", data)
    before = resid(fit).tolist()
    array[:, 7] = 99
    assert resid(fit).tolist() == before


def test_a_fit_does_not_follow_an_edit_behind_pandas_back():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(130_000, 2)), columns=["x", "y"])
    expected, fit = resid(lm("y ~ x", data.copy())), lm("y ~ x", data)
    data["x"].array[:] = 0
    assert resid(fit).equals(expected)
