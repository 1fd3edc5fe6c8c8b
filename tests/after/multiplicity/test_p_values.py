from itertools import combinations

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy
from hypothesis import given, settings
from hypothesis import strategies as st

from rlike import ArgumentError, DataError, p_adjust, pairwise_t_test, pairwise_wilcox_test, tidy
from rlike.datasets import chickwts, sleep

P_VALUES = st.lists(st.floats(0, 1), min_size=1, max_size=7)


def closed_testing(p, test):
    """A hypothesis falls only when every set that holds it does."""
    subsets = [one for size in range(len(p)) for one in combinations(range(len(p)), size + 1)]
    found = {one: min(1, test(np.sort([p[place] for place in one]))) for one in subsets}
    return [max(value for one, value in found.items() if place in one) for place in range(len(p))]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(P_VALUES)
def test_holm_and_hommel_are_closed_tests(p):
    simes = closed_testing(p, lambda one: min(len(one) * one / np.arange(1, len(one) + 1)))
    assert p_adjust(p, "hommel").tolist() == pytest.approx(simes)
    assert p_adjust(p).tolist() == pytest.approx(closed_testing(p, lambda one: len(one) * one[0]))


@settings(max_examples=20, derandomize=True, deadline=None)
@given(P_VALUES, st.sampled_from(["BH", "BY"]))
def test_false_discovery_rates_agree_with_scipy(p, method):
    expected = np.ravel(scipy.stats.false_discovery_control(p, method=method.lower()))
    assert p_adjust(p, method).tolist() == pytest.approx(expected)


def test_labels_and_gaps_are_kept():
    adjusted = p_adjust(pd.Series([0.01, None, 0.03], list("abc")), "bonferroni")
    assert repr(adjusted) == "   a    b    c \n0.02   NA 0.06 "
    assert p_adjust(pd.Series([0.01, 0.5], [7, 3])).to_dict() == {7: 0.02, 3: 0.5}
    assert p_adjust(pl.Series([0.01, None])).tolist()[0] == 0.01


def test_bad_p_values_are_refused():
    with pytest.raises(DataError, match="outside 0 to 1"):
        p_adjust([0.1, 3])
    with pytest.raises(ArgumentError, match="n is 1, but there are 2"):
        p_adjust([0.1, 0.2], n=1)


def test_pairwise_tests_take_any_columns_but_no_shuffled_index():
    expected = tidy(pairwise_t_test(chickwts["weight"], chickwts["feed"]))
    found = tidy(pairwise_t_test(pl.Series(chickwts["weight"]), chickwts["feed"].tolist()))
    pd.testing.assert_frame_equal(found, expected)
    with pytest.raises(DataError, match="in another order"):
        pairwise_t_test(chickwts["weight"], chickwts["feed"].sample(frac=1, random_state=0))


def test_a_gap_removes_only_its_own_pair():
    extra = sleep["extra"].mask(sleep.index == 3)
    found = pairwise_t_test(extra, sleep["group"], paired=True).p_value.iloc[0, 0]
    expected = scipy.stats.ttest_rel(extra.iloc[:10], extra.iloc[10:], nan_policy="omit").pvalue
    assert found == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("x", "g", "options", "message"),
    [
        ([1, 2, 3], "aaa", {}, "two or more groups"),
        ([1, 2, 3], "aab", {"pool_sd": False}, "'a', 'b' have too few values"),
        ([1, 2, 3], "aab", {"paired": True}, "a has 2, b has 1"),
        ([1, 2, 3], "ab", {}, "lengths differ"),
    ],
)
def test_groups_that_cannot_be_compared_are_named(x, g, options, message):
    with pytest.raises(DataError, match=message):
        pairwise_t_test(x, list(g), **options)


def test_pairwise_rank_tests_take_an_ordered_response():
    codes, groups = [0, 0, 1, 0, 1, 2, 2, 1, 2], list("aaabbbccc")
    ratings = pd.Categorical.from_codes(codes, ["lo", "mid", "hi"], ordered=True)
    found, expected = (pairwise_wilcox_test(x, groups, exact=False) for x in (ratings, codes))
    assert found.p_value.equals(expected.p_value)


def test_paired_differences_that_vary_only_by_rounding_are_refused():
    before = np.array([0.1, 0.7, 1.3, 2.9])
    with pytest.raises(DataError, match="none that vary"):
        pairwise_t_test(np.r_[before, before + 0.3], list("aaaabbbb"), paired=True)
