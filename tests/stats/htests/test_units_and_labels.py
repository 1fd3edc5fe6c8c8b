"""A test gives one answer in any units, and follows the labels of its arguments."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.stats
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from rlike import *
from rlike.datasets import mtcars

pytestmark = pytest.mark.filterwarnings("ignore::rlike.RlikeWarning")
GROUPS = np.arange(12) % 3
TESTS = {
    "paired": lambda x, y, mu: wilcox_test(x, y, paired=True),
    "paired with mu": lambda x, y, mu: wilcox_test(x, y, mu=mu, paired=True, conf_int=True),
    "pair": lambda x, y, mu: wilcox_test("Pair(x, y) ~ 1", {"x": x, "y": y}, mu=mu),
    "own differences": lambda x, y, mu: wilcox_test(x - y, mu=mu),
    "two samples": lambda x, y, mu: wilcox_test(x, y, mu=mu, conf_int=True),
    "fligner": lambda x, y, mu: fligner_test(x, GROUPS),
    "kruskal": lambda x, y, mu: kruskal_test(x - y, GROUPS),
    "friedman": lambda x, y, mu: friedman_test((x - y).reshape(4, 3)),
    "spearman": lambda x, y, mu: cor_test(x - y, GROUPS, method="spearman"),
    "kendall": lambda x, y, mu: cor_test(x - y, GROUPS, method="kendall"),
    "kolmogorov": lambda x, y, mu: ks_test(x + mu, y),
}


@pytest.mark.parametrize("name", TESTS)
@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.sampled_from([0.1, 2.54, 1 / 3, 1e-12, 1.7e19]))
def test_ties_are_the_same_in_any_units(name, seed, unit):
    x, y = np.random.default_rng(seed).integers(140, 150, (2, 12))
    whole, scaled = TESTS[name](x, y, 1), TESTS[name](x * unit, y * unit, unit)
    assert scaled.method == whole.method
    assert scaled.p_value == pytest.approx(whole.p_value, rel=1e-12)
    if whole.conf_int is not None:
        assert_allclose(scaled.conf_int, np.asarray(whole.conf_int) * unit, rtol=1e-11)


@pytest.mark.parametrize(
    "convert", [lambda x: (x / 10).astype(np.float32), lambda x: 1e9 + x / 10, lambda x: x + 1e15]
)
def test_differences_keep_their_ties_in_single_precision_and_far_from_zero(convert):
    pairs = np.array([[51, 47, 63, 59, 44, 56, 61, 49], [54, 50, 66, 56, 50, 62, 64, 58]])
    assert wilcox_test(*convert(pairs), paired=True).p_value == pytest.approx(0.03709, abs=1e-5)


@pytest.mark.parametrize(
    "convert", [lambda x: 1e9 + x, lambda x: 10 ** (30 * x), lambda x: np.float32(1000 + x / 20)]
)
def test_values_that_truly_differ_are_not_tied(convert):
    x, y = convert(np.random.default_rng(1).normal(size=(2, 3000))).astype(float)
    expected = scipy.stats.mannwhitneyu(x, y).pvalue
    assert wilcox_test(x, y).p_value == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("unit", [1, 0.1, 2.54, 1e-9])
def test_constant_differences_are_refused_in_any_units(unit):
    x = np.array([1003, 2507, 3811, 9209])
    with pytest.raises(DataError, match="constant"):
        t_test(x * unit, (x + 1) * unit, paired=True)
    with pytest.raises(DataError, match="constant"):
        wilcox_test((x + 1) * unit, x * unit, mu=unit, paired=True)
    with pytest.raises(DataError, match="constant"):
        shapiro_test(np.array([0.3, 0.1 + 0.2, 0.3]) * unit)


def test_rank_tests_take_ordered_responses():
    codes = np.array([0, 0, 1, 0, 1, 2, 2, 1, 2, 2, -1, 0])
    y = pd.Categorical.from_codes(codes, ["lo", "mid", "hi"], ordered=True)
    ordered = pd.DataFrame(
        {"y": y, "g": GROUPS, "half": np.arange(12) // 6, "b": np.arange(12) // 3}
    )
    numeric = ordered.assign(y=np.where(codes < 0, np.nan, codes))
    for call in (
        lambda d: kruskal_test("y ~ g", d),
        lambda d: kruskal_test([d.y[:5], d.y[5:]]),
        lambda d: wilcox_test("y ~ half", d),
        lambda d: wilcox_test(d.y[:5], d.y[5:], "less"),
        lambda d: ks_test("y ~ half", d),
        lambda d: friedman_test(d.y, d.g, d.b),
        lambda d: friedman_test(pd.DataFrame({k: d.y.array[k::3] for k in range(3)})),
        lambda d: cor_test("~ y + g", d, method="kendall"),
        lambda d: cor_test(d.y, d.g, method="spearman"),
    ):
        assert call(ordered).p_value == call(numeric).p_value
    for call in (
        lambda: t_test("y ~ half", ordered),
        lambda: wilcox_test(y[:6], y[6:], paired=True),
        lambda: wilcox_test("y ~ half", ordered, conf_int=True),
    ):
        with pytest.raises(DataError, match="evenly spaced"):
            call()
    with pytest.raises(DataError, match="same ordered levels"):
        wilcox_test(y, y.reorder_categories(["hi", "mid", "lo"]))


@pytest.mark.parametrize("kind", [dict, pd.Series])
def test_shares_and_trials_follow_their_labels(kind):
    shares, trials = kind({8: 0.5, 4: 0.3, 6: 0.2}), kind({6: 30, 8: 20, 4: 40})
    counted = mtcars["cyl"].value_counts()
    for x in (table(mtcars["cyl"]), counted, counted.to_dict()):
        expected = chisq_test([11, 7, 14], p=[0.3, 0.2, 0.5]).p_value
        assert chisq_test(x, p=shares).p_value == pytest.approx(expected)
        expected = prop_test([11, 7, 14], [40, 30, 20], [0.3, 0.2, 0.5]).p_value
        assert prop_test(x, trials, shares).p_value == pytest.approx(expected)
    both = table(mtcars["cyl"], mtcars["am"])
    expected = prop_test(both, p=[0.3, 0.2, 0.5]).p_value
    assert prop_test(both, p=shares).p_value == expected
    with pytest.raises(DataError, match="p has the labels"):
        chisq_test(counted, p=kind({8: 0.5, 4: 0.3, 5: 0.2}))


def test_weights_of_a_sample_follow_their_labels():
    weights = {"c": 0, "a": 0, "b": 1}
    for x in (list("abc"), pd.Series(list("abc")), pl.Series(list("abc"))):
        for prob in (weights, pd.Series(weights)):
            assert list(sample(x, 1, prob=prob)) == ["b"]
    assert list(sample(pd.Series([1, 2, 3], list("abc")), 1, prob=weights)) == [2]
    assert list(sample(3, 1, prob={3: 0, 1: 0, 2: 1})) == [2]
    assert list(sample(32, 1, prob=mtcars["carb"] == 8)) == [31]
    with pytest.raises(DataError, match="to_dict"):
        sample(3, 1, prob=pd.Series({3: 0, 1: 0, 2: 1}))
    with pytest.raises(DataError, match="prob has the labels"):
        sample(list("abd"), 1, prob=weights)


def test_columns_that_lost_different_rows_are_not_paired():
    d = pd.DataFrame({"x": [1, None, 4, 8, 3], "y": [2, 3, 9, None, 1]})
    for test in (lambda x, y: t_test(x, y, paired=True), cor_test, mcnemar_test, kruskal_test):
        with pytest.raises(DataError, match="whole columns"):
            test(d.x.dropna(), d.y.dropna())
    assert t_test(mtcars["wt"][:16], mtcars["wt"][16:], paired=True).parameter == 15


@pytest.mark.parametrize("test", [chisq_test, fisher_test, mcnemar_test, prop_test])
def test_totals_are_not_counts(test):
    columns = mtcars["vs"], mtcars["am"]
    for counts in (
        pd.crosstab(*columns, margins=True),
        pd.crosstab(*columns, margins=True, margins_name="Gesamt"),
        pd.crosstab(*columns, margins=True).iloc[:, :2],
        addmargins(table(*columns)),
    ):
        with pytest.raises(DataError, match="without margins"):
            test(counts)


def test_counts_that_add_up_by_chance_are_taken():
    assert chisq_test([[1, 1, 2], [1, 1, 2], [2, 2, 4]]).p_value == 1
    assert chisq_test({"none": 4, "some": 6, "all": 5}).parameter == 2


@pytest.mark.parametrize("function", [prop_test, prop_trend_test])
def test_the_totals_of_a_table_are_no_group(function):
    counts = pd.crosstab(mtcars["cyl"], mtcars["am"], margins=True)
    with pytest.raises(DataError, match="has totals, under 'All'"):
        function(counts[1], counts["All"])
