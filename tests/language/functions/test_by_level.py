import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from rlike import *

DATA = pd.DataFrame({"g": list("cabbcaab"), "k": [8, 4, 6, 6, 8, 4, 4, 6], "y": np.sin(range(8))})
EXPECTED = lm("y ~ x", DATA.assign(x=DATA.g.map({"a": 1, "b": 5, "c": 2})))


@pytest.mark.parametrize(
    ("term", "v"),
    [
        ("v[g]", [1, 5, 2]),
        ("v[factor(k)]", pd.Series([1, 5, 2])),
        ("v[g]", pd.Series([2, 1, 9, 5], list("cadb"))),
        ("v[factor(k)]", pd.Series([2, 1, 5], [8, 4, 6])),
    ],
)
def test_a_factor_picks_an_entry_for_each_level(term, v):
    for data in (DATA, dd.from_pandas(pd.concat([DATA] * 3), 2)):
        fit = lm(f"y ~ I({term})", data, env={"v": v})
        assert_allclose(coef(fit), coef(EXPECTED))
        assert_allclose(predict(fit, DATA[:1]), fitted(EXPECTED)[:1])


@pytest.mark.parametrize("v", [[1, 5], pd.Series([1, 5, 2], list("abd"))])
def test_each_level_needs_its_entry(v):
    with pytest.raises(FormulaError, match="v needs one"):
        lm("y ~ I(v[g])", DATA, env={"v": v})


def test_ranks_do_not_depend_on_the_units():
    data = DATA.assign(a=[54, 50, 13, 77, 31, 96, 22, 45], b=[51, 47, 10, 70, 24, 95, 21, 40])
    fits = [lm(f"y ~ rank(a / {unit} - b / {unit})", data) for unit in (1, 10)]
    assert_allclose(*map(coef, fits))


@pytest.mark.parametrize(
    ("exclude", "levels"),
    [("NULL", ["4", "6", "8", "NA"]), ("8", ["4", "6", "NA"]), ("c(8, NA)", ["4", "6"])],
)
def test_na_is_a_level_unless_it_is_excluded(exclude, levels):
    data = DATA.assign(k=DATA.k.mask(DATA.index == 2))
    for rows in (data, dd.from_pandas(data, 2)):
        (found,) = lm(f"y ~ factor(k, exclude = {exclude})", rows).xlevels.values()
        assert found == levels
