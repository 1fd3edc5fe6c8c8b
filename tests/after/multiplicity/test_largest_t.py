import numpy as np
import pytest
import scipy

from rlike.after.multiplicity.largest_t import Dunnett, LargestT
from rlike.after.multiplicity.named_contrasts import pairwise
from rlike.stats.distributions import studentized_range

STATISTICS = np.array([0.5, 1.5, 2.5, 3.5, 5.0])


@pytest.mark.parametrize(("means", "error"), [(3, 1e-6), (4, 2e-4), (6, 3e-4), (12, 6e-4)])
@pytest.mark.parametrize("df", [5, 60, np.inf])
def test_all_pairs_of_equal_groups_have_the_studentized_range(means, error, df):
    weights = pairwise(list(map(str, range(means))))[1]
    largest = LargestT.of(weights @ weights.T, two_sided=True)
    exact = studentized_range.upper_tail(STATISTICS * 2**0.5, means, df)
    assert largest.upper_tail(STATISTICS, df) == pytest.approx(exact, abs=error)
    assert largest.upper_tail(STATISTICS, df) == pytest.approx(exact, rel=0.03)
    quantile = studentized_range.quantile(0.95, means, df) / 2**0.5
    assert largest.quantile(0.95, df) == pytest.approx(quantile, rel=error)


@pytest.mark.parametrize("two_sided", [True, False])
@pytest.mark.parametrize("size", [2, 5])
def test_full_rank_agrees_with_scipy(size, two_sided):
    root = np.random.default_rng(size).normal(size=(size, size + 2))
    correlations = np.corrcoef(root)
    largest = LargestT.of(4 * correlations, two_sided=two_sided)
    for statistic in [1.0, 2.8] if two_sided else [-0.5, 0.0, 2.8]:
        upper = np.full(size, statistic)
        lower = -upper if two_sided else np.full(size, -np.inf)
        inside = scipy.stats.multivariate_t.cdf(
            upper, shape=correlations, df=9, lower_limit=lower, maxpts=50_000, random_state=0
        )
        found = largest.upper_tail(np.array([statistic]), 9)[0]
        assert found == pytest.approx(1 - inside, abs=4e-4)


def test_a_far_tail_of_dunnetts_reaches_bonferronis_bound():
    statistics = np.array([14.0, 20, 30])
    bound = 100 * scipy.special.stdtr(2000, -statistics)
    np.testing.assert_allclose(Dunnett(50, 2).upper_tail(statistics, 2000), bound, rtol=1e-9)
