import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from rlike import *
from rlike import datasets
from rlike.datasets import airquality, mtcars


@pytest.mark.parametrize("name", dir(datasets))
def test_every_gap_in_a_data_set_compares_as_na(name):
    for _, column in getattr(datasets, name).items():
        assert (column == column.dropna().iloc[0]).isna().equals(column.isna())


@pytest.mark.parametrize(
    "values", [[1.5, None], ["a", None], [True, None], pd.Categorical(["a", None])]
)
def test_so_do_those_in_frames_that_rlike_makes(values):
    for frame in (data_frame(x=values), data_frame(x=pd.Series(values)), expand_grid(x=values)):
        assert (frame["x"] == values[0]).tolist() == [True, pd.NA]


def test_and_those_that_a_function_of_groups_gets_and_gives():
    x, g = np.array([90.5, np.nan, 70.5, 1]), list("aaab")
    assert tapply(x, g, lambda x: mean(x > 80, na_rm=True)).tolist() == [0.5, 0]
    assert aggregate(x, [g], lambda x: mean(x > 80, na_rm=True))["x"].tolist() == [0.5, 0]
    for function in (mean, np.mean):
        assert (tapply(x, g, function) > 0).tolist() == [pd.NA, True]
        assert (aggregate(x, [g], function)["x"] > 0).tolist() == [pd.NA, True]


def test_ifelse_keeps_labels_gaps_and_types():
    ozone = airquality["Ozone"].iloc[[5, 4, 0]]
    assert ifelse(ozone > 30, "high", "low").to_dict() == {6: "low", 5: None, 1: "high"}
    assert (ifelse(ozone > 30, ozone, 0) > 0).tolist() == [False, pd.NA, True]
    assert ifelse(mtcars["am"] == 1, 1, 0).dtype == np.int64
    assert ifelse(pl.Series([True, False]), 2**60 + 1, 0).tolist() == [2**60 + 1, 0]
    assert ifelse([True, False], factor(["u", "v"]), "w").tolist() == ["u", "w"]
    assert ifelse([False, False], "a", 2).tolist() == ["2", "2"]
    assert ifelse(True, [1, 2], 0).tolist() == [1, 2]
    assert len(ifelse([], 1, 2)) == 0
    days = pd.Series(pd.to_datetime(["2024-01-01", "2024-01-02"]))
    assert ifelse(days > "2024-01-01", days, None).tolist() == [pd.NaT, days[1]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((["a", "b"], 1, 2), "test is text"),
        (([True, False, True], [1, 2], 0), "lengths differ"),
        ((mtcars["am"] == 1, mtcars["wt"].sort_values(), 0), "another order"),
        (([True], pd.Timestamp(0), 1), "times"),
    ],
)
def test_ifelse_refuses(arguments, cause):
    with pytest.raises(DataError, match=cause):
        ifelse(*arguments)


def test_centres_and_scales_follow_their_names():
    train, expected = mtcars[["wt", "hp"]], scale(mtcars[["hp", "wt"]])
    for x in (mtcars[["hp", "wt"]], pl.from_pandas(mtcars[["hp", "wt"]])):
        assert np.allclose(scale(x, train.mean(), dict(train.std())), expected)
    assert np.allclose(scale(mtcars["wt"], mtcars.mean(), mtcars.std()), expected["wt"])
    given = cov_wt(mtcars[["hp", "wt"]], center=train.mean())
    assert np.allclose(given.cov, cov(mtcars[["hp", "wt"]]))
    assert np.allclose(cov2cor(cov(train)[["hp", "wt"]]), cor(train))


def test_weights_follow_their_labels():
    x, w = mtcars["mpg"][:9], mtcars["wt"].sort_values()
    assert weighted_mean(x, w) == approx(np.average(x, weights=mtcars["wt"][:9]))


@pytest.mark.parametrize(
    "call",
    [
        lambda d: scale(d, center=pd.Series({"wt": 1, "disp": 2})),
        lambda d: scale(d, scale=pd.Series([1, 2])),
        lambda d: cov_wt(d, center=pd.Series({"a": 1, "b": 2})),
        lambda d: cov_wt(d, d["wt"].reset_index(drop=True)),
        lambda d: weighted_mean(d["hp"], d["wt"].reset_index(drop=True)),
    ],
)
def test_other_labels_are_refused(call):
    with pytest.raises(DataError, match="to_numpy"):
        call(mtcars[["wt", "hp"]])


@pytest.mark.parametrize("name", ["All", "Gesamt"])
@pytest.mark.parametrize("use", [prop_table, addmargins, chisq_test, fisher_test])
def test_totals_are_not_counts(use, name):
    with pytest.raises(DataError, match=name):
        use(pd.crosstab(mtcars["cyl"], mtcars["am"], margins=True, margins_name=name))


def test_totals_serve_along_the_other_dimension():
    counts = table(mtcars["vs"], mtcars["am"])
    assert prop_table(addmargins(counts, 1), 1).loc["Sum"].tolist() == [19 / 32, 13 / 32]
    assert addmargins(addmargins(counts, 1), 2).equals(addmargins(counts))
    assert prop_table(table(["none", "partial", "total", "total"]))["total"] == 0.5


@given(st.integers(0, 1000), st.integers(-2, 1002))
def test_choose_is_exact(n, k):
    assert choose(n, k) == (float(math.comb(n, k)) if k >= 0 else 0)


def test_choose_in_a_formula_and_of_a_fraction():
    assert model_matrix("~ choose(cyl, 2)", mtcars).iloc[0, 1] == 15
    with pytest.raises(DataError, match=r"2\.4"):
        choose(5, 2.4)


@given(st.lists(st.integers(-5, 5), min_size=1, max_size=30), st.floats(-6, 6))
def test_ecdf_is_the_share_up_to_a_point(values, point):
    function = ecdf([*values, None])
    assert function(point) == approx(np.mean(np.array(values) <= point))
    assert function.sample().tolist() == sorted(values)


def test_cbind_of_new_data_and_predictions_is_data():
    new = pd.DataFrame({"wt": [2, 3], "car": ["a", None]}, [7, 5])
    fit = lm("mpg ~ wt", mtcars)
    for data in (new, pl.from_pandas(new), new.to_dict("list")):
        both = cbind(data, predict(fit, data, interval="confidence"))
        assert both.columns.tolist() == ["wt", "car", "fit", "lwr", "upr"]
        assert both.index.tolist() == ([7, 5] if data is new else [1, 2])
        assert both["fit"].tolist() == approx([26.59618, 21.25171])


def test_a_flat_table_of_a_crosstab_and_its_refusals():
    crossed = pd.crosstab([mtcars["vs"], mtcars["am"]], mtcars["cyl"])
    assert str(ftable(crossed)) == str(ftable(mtcars[["vs", "am", "cyl"]]))
    with pytest.raises(ArgumentError, match="row_vars"):
        ftable(crossed, row_vars="gear")
    with pytest.raises(ArgumentError, match="both"):
        ftable(crossed, row_vars="vs", col_vars="vs")


def test_one_quantile_is_one_number():
    top = quantile(mtcars["mpg"], 0.9)
    assert repr(top) == "  90% \n30.09 "
    assert (mtcars["mpg"] > top).sum() == 4
    assert (mtcars["mpg"] - top).max() == approx(3.81)
    assert repr(quantile(mtcars["mpg"], 0.9, names=False)) == "[1] 30.09"
    assert list(quantile(mtcars["mpg"], [0.9]).index) == ["90%"]


def test_the_summary_of_a_factor_maps_back_onto_its_values():
    counts = summary(factor(mtcars["cyl"].mask(mtcars["mpg"] > 33)))
    assert repr(counts) == "   4    6    8 NA's \n  10    7   14    1 "
    assert [counts["6"], counts["NA's"], mtcars["cyl"].map(counts).iloc[0]] == [7, 1, 7]


def test_none_is_refused_where_it_may_be_r_s_null():
    with pytest.raises(ArgumentError, match=r"na\.pass"):
        aggregate("cbind(Ozone, Temp) ~ Month", airquality, mean, na_action=None)
    x = pd.Series([1, None, 2])
    with pytest.raises(ArgumentError, match="makes NA a level"):
        factor(x, exclude=None)
    assert levels(factor(ifelse(x.isna(), "missing", x))) == ["1", "2", "missing"]
    assert levels(factor([1, 2], exclude=None)) == ["1", "2"]


def test_the_labels_of_a_factor_follow_their_own_labels():
    assert list(factor([0, 1], labels={1: "yes", 0: "no"})) == ["no", "yes"]
    assert list(factor(["a", "b"], labels=pd.Series({"b": "B", "a": "A"}))) == ["A", "B"]
    book = data_frame(code=[2, 1], name=["two", "one"])
    assert list(factor([1, 2], book["code"], book["name"])) == ["one", "two"]
    assert list(factor([1, 2], labels=book.set_index("code")["name"])) == ["one", "two"]
    with pytest.raises(DataError, match="labels"):
        factor(["a", "b"], labels={"a": "A", "c": "C"})


def test_a_baseline_that_may_be_a_level_or_a_position_is_refused():
    g = factor(mtcars["gear"])
    with pytest.raises(ArgumentError, match='position, which is the level "5"'):
        relevel(g, g.mode()[0])
    assert levels(relevel(g, 2)) == levels(relevel(g, "4")) == ["4", "3", "5"]
    assert coef(lm("mpg ~ relevel(g, 3)", mtcars)).index[-1].endswith("4")  # In quotes it is R.


def test_a_matrix_of_contrasts_follows_its_labels():
    d = mtcars.assign(cyl=factor(mtcars["cyl"]), g=factor(mtcars["gear"] - 2, levels=[3, 1, 2]))

    def fitted_with(name, matrix):
        return list(coef(lm(f"mpg ~ {name}", d, contrasts={name: matrix})))

    matrix = pd.DataFrame({"a": [1, -1, 0], "b": [1, 1, -2]}, index=[8, 6, 4])
    assert fitted_with("cyl", matrix) == approx(fitted_with("cyl", matrix.to_numpy()[::-1]))
    assert fitted_with("g", contr_sum(3)) == approx(fitted_with("g", "contr.sum"))
    with pytest.raises(DataError, match="labels"):
        fitted_with("cyl", matrix.set_axis([8, 6, 5]))


def test_nan_in_a_nullable_column_is_a_gap_too():
    d = read_csv(text="x,y\n0,1\nNA,2\n3,3")
    d["ratio"] = d["x"] / d["x"]
    assert list(na_omit(d).index) == list(na_omit(d["ratio"]).index) == [3]
    with pytest.raises(DataError, match="ratio"):
        na_fail(d.drop(2))


@pytest.mark.parametrize("make", [data_frame, expand_grid])
@pytest.mark.parametrize("values", [[8, 4, 8], [0.5, 1 / 3, 2], ["b", "a", "b"], ["1", "01", "1"]])
def test_a_frame_of_levels_merges_onto_their_factor(make, values):
    d = data_frame(g=factor(values))
    assert len(d.merge(make(g=levels(d["g"])), on="g")) == 3


def test_the_median_of_one_survival_curve_is_one_number():
    middle = median(survfit("Surv(time, status) ~ 1", datasets.lung))
    assert repr(middle) == " 50 \n310 "
    assert (datasets.lung["time"] - middle).iloc[0] == -4
