"""A function that mixes rows is right on new data and in partitions, or is refused there."""

import pickle

import dask.dataframe as dd
import numpy as np
import polars as pl
import pytest

from rlike import *
from rlike.datasets import longley

RANDOM = np.random.default_rng(4)
D = data_frame(
    y=RANDOM.normal(size=40),
    x=RANDOM.uniform(size=40),
    z=RANDOM.uniform(size=40),
    g=np.repeat(["ab", "Cd", "ae", "Cd"], 10),
    k=[1, 2, None, 2] * 9 + [3] * 4,
)
BY_PLACE = ["c(NA, diff(x))", "c(0, head(x, -1))", "rank(x)", "cumsum(x)", "seq_along(x)", "seq(x)"]
BY_PLACE += ["c(0, x[-40])"]
LEARNED_IN_MEMORY = [
    "I(x - ave(x, g))",
    "ave(x, g, z > 0.5, FUN = median)",
    "reorder(g, x, max)",
    "reorder(X = -x, x = g)",
    "I(x - head(x, 1))",
    "I((x - mean(x, trim = 0.2))/IQR(x))",
    "I(x/mad(x) - weighted.mean(x, z))",
]
ANYWHERE = [
    "paste(g, k)",
    "addNA(k)",
    "addNA(k, ifany = TRUE)",
    "I(x/nrow(x))",
    "rowMeans(cbind(x, k), na.rm = TRUE)",
    'grepl("^[[:upper:]]", g)',
    "substr(g, 1, 1)",
    "as.logical(k - 1)",
    "qlogis(x)",
]


@pytest.mark.parametrize("term", LEARNED_IN_MEMORY + ANYWHERE)
def test_new_rows_get_what_they_got_in_the_fit(term):
    fit = pickle.loads(pickle.dumps(lm(f"y ~ {term}", D, na_action=na_exclude)))
    for rows in ([31, 3, 14], [38]):
        np.testing.assert_allclose(predict(fit, D.loc[rows]), fitted(fit).loc[rows])


@pytest.mark.parametrize("term", BY_PLACE)
def test_new_rows_have_no_place(term):
    with pytest.raises(FormulaError, match="depends on the other rows"):
        predict(lm(f"y ~ {term}", D), D.iloc[::-1])


@pytest.mark.parametrize("term", ANYWHERE)
def test_partitions_give_the_same_fit(term):
    whole, parts = lm(f"y ~ {term}", D), lm(f"y ~ {term}", dd.from_pandas(D, npartitions=4))
    assert coef(parts).to_dict() == pytest.approx(coef(whole).to_dict())


@pytest.mark.parametrize("term", BY_PLACE + LEARNED_IN_MEMORY)
def test_partitions_are_refused(term):
    with pytest.raises(FormulaError, match="needs all rows at once"):
        lm(f"y ~ {term}", dd.from_pandas(D, npartitions=4))


def test_a_group_that_the_fit_did_not_see_has_no_average():
    with pytest.raises(FormulaError, match="did not see"):
        predict(lm("y ~ ave(x, g, k)", D), data_frame(x=0, g="ab", k=3))


@pytest.mark.parametrize(
    ("formula", "rows"),
    [
        ("diff(log(GNP)) ~ diff(Employed)", slice(1, None)),
        ("tail(GNP, -2) ~ head(GNP, -2)", slice(2, None)),
        ("head(diff(GNP), -1) ~ 1", slice(1, -1)),
        ("GNP[-1] ~ GNP[-nrow(longley)]", slice(1, None)),
    ],
)
def test_a_shorter_model_keeps_the_labels_of_its_response(formula, rows):
    assert resid(lm(formula, longley)).index.equals(longley.index[rows])
    assert len(resid(lm(formula, pl.from_pandas(longley)))) == len(range(16)[rows])


def test_variables_of_unlike_lengths_are_refused():
    for formula in ("diff(y) ~ x", "y ~ diff(x)"):
        with pytest.raises(DataError, match="lengths differ"):
            lm(formula, D)


def test_a_missing_value_has_no_rank_and_no_group_average():
    assert nobs(lm("y ~ rank(k)", D)) == nobs(lm("y ~ ave(x, k)", D)) == D["k"].count()


def test_dates_need_their_format_or_their_origin():
    d = data_frame(y=[1, 2, 4], text=["05/01/2024", "13/01/2024", "01/02/2024"])
    d["serial"] = [45296, 45304, 45323]
    written = lm('y ~ as.Date(text, "%d/%m/%Y")', d)
    counted = lm('y ~ as.Date(serial, origin = "1899-12-30")', d)
    assert coef(written).tolist() == coef(counted).tolist()
    with pytest.raises(FormulaError, match="which day is 0"):
        lm("y ~ as.Date(serial)", d)
