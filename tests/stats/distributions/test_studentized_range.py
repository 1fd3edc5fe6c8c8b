import numpy as np
import pytest
import scipy.stats
from numpy.testing import assert_allclose

from rlike import TukeyHSD, aov
from rlike.datasets import iris
from rlike.stats.distributions import studentized_range


@pytest.mark.parametrize(("means", "df"), [(2, 1), (3, 3), (5, 21), (30, 10), (200, 400)])
def test_tail_and_quantile_are_scipys(means, df):
    for level in (0.1, 0.95):
        width = studentized_range.quantile(level, means, df)
        assert scipy.stats.studentized_range.cdf(width, means, df) == pytest.approx(level, abs=1e-9)


@pytest.mark.parametrize("df", [2, 7.5, 300, 20_000])
def test_two_means_give_the_t_distribution_far_into_the_tail(df):
    ranges = np.array([0.01, 1, 4, 12, 45])
    expected = 2 * scipy.stats.t.sf(ranges / 2**0.5, df)
    assert_allclose(studentized_range.upper_tail(ranges, 2, df), expected, rtol=1e-11)


def test_a_far_tail_reaches_bonferronis_bound():
    bound = 6 * 5 * scipy.stats.t.sf(30 / 2**0.5, 20_000)
    assert_allclose(studentized_range.upper_tail(30, 6, 20_000), bound, rtol=1e-11)


def test_each_range_may_have_its_own_df():
    found = studentized_range.upper_tail([0, np.inf, np.nan, 3, 3], 4, [5, 5, 5, 9, np.nan])
    assert_allclose(found, [1, 0, np.nan, studentized_range.upper_tail(3, 4, 9), np.nan])


def test_tiny_tukey_p_values_keep_their_order():
    table = TukeyHSD(aov("Petal.Length ~ Species", iris))["Species"].sort_values("diff")
    assert (np.diff(table["p adj"]) < 0).all()
    assert 0 < table["p adj"].min() < 1e-80
