import numpy as np
import pandas as pd
import pytest

from rlike import *
from rlike.datasets import iris, warpbreaks


@pytest.mark.parametrize("groups", [5, 900])
@pytest.mark.parametrize("na_rm", [False, True])
@pytest.mark.parametrize(
    ("function", "name"),
    [(mean, "mean"), (median, "median"), (sd, "std"), (var, "var"), (sum, "sum"), (max, "max")],
)
def test_few_and_many_groups_agree_with_pandas(function, name, na_rm, groups):
    random = np.random.default_rng(groups)
    x, g = pd.Series(random.normal(size=9000) + 1e3), random.integers(0, groups, 9000)
    x[[3, 700]] = np.nan
    expected = x.groupby(g).agg(name)
    if not na_rm:
        expected[g[[3, 700]]] = np.nan
    np.testing.assert_allclose(tapply(x, g, function, na_rm=na_rm), expected, rtol=1e-11)


def test_a_function_cannot_change_the_data():
    x = np.array([3.0, 1, 2])
    assert tapply(x, [1, 1, 1], lambda part: part.sort() or part[0]).tolist() == [1]
    assert x.tolist() == [3, 1, 2]


def test_dates_stay_dates_and_a_gap_counts_wherever_it_is():
    days = pd.Series(pd.to_datetime(["2020-01-01", "2020-01-04", "2020-01-02", None]))
    latest = tapply(days, ["a", "a", "b", "b"], max)
    assert latest["a"] == pd.Timestamp("2020-01-04") and pd.isna(latest["b"])


def test_aggregate_takes_far_more_combinations_than_rows():
    ids = np.arange(3000)
    found = aggregate(ids, {"a": ids, "b": ids[::-1], "c": ids % 7}, sum)
    assert found["x"].tolist() == sorted(ids, key=lambda one: (one % 7, -one))


def test_named_results_become_columns():
    found = aggregate("breaks ~ wool", warpbreaks, lambda x: {"low": min(x), "high": max(x)})
    assert found.to_dict("list") == (
        {"wool": ["A", "B"], "breaks.low": [10, 13], "breaks.high": [70, 44]}
    )


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: aggregate("breaks ~ wool", warpbreaks), "FUN must be a function"),
        (lambda: aggregate(iris, [iris["Species"]], mean), "'Species' is a factor"),
        (lambda: aggregate("breaks ~ wool", warpbreaks, table), "unlike results"),
        (lambda: aggregate([1], [[1]], mean, subset="x > 0"), "formula with data and subset"),
        (lambda: tapply([1], [1], mean, tirm=0.1), "tirm"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(RlikeError, match=cause):
        call()


def test_gaps_may_be_passed_on_to_the_function():
    data = pd.DataFrame({"g": list("aabb"), "x": [1, None, 3, 4], "y": [1, 2, 3, 4]})
    found = aggregate("cbind(x, y) ~ g", data, mean, na_rm=True, na_action="na.pass")
    assert found[["x", "y"]].to_numpy().tolist() == [[1, 1.5], [3.5, 3.5]]
    assert aggregate("cbind(x, y) ~ g", data, mean, na_action=na_omit)["y"].tolist() == [1, 3.5]


@pytest.mark.filterwarnings("error")
def test_a_default_that_is_not_whole_among_whole_results():
    groups = pd.Categorical(["a", "a"], ["a", "b"])
    assert tapply([1, 2], groups, sum, default=0.5).tolist() == [3, 0.5]
    assert tapply([1, 2], groups, sum, default=0).dtype == np.int64
