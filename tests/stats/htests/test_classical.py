import itertools
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.stats
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from rlike import *
from rlike.datasets import ToothGrowth, cars, mtcars, sleepstudy
from rlike.stats.htests import wilcoxon

pytestmark = pytest.mark.filterwarnings("ignore::rlike.RlikeWarning")
quick = settings(max_examples=30, derandomize=True, deadline=None)


def test_a_single_statistic_is_a_number_and_prints_under_its_name():
    test = t_test(mtcars["mpg"])
    assert f"{test.statistic:.2f} {test.parameter:g} {test.estimate:.1f}" == "18.86 31 20.1"
    assert float(test.statistic) == test.statistic["t"]
    assert abs(test.statistic) > 2
    assert str(test.statistic) == "       t \n18.85693 "


def test_results_pickle():
    for test in (chisq_test(mtcars["cyl"], mtcars["am"]), power_t_test(20, 1)):
        assert str(pickle.loads(pickle.dumps(test))) == str(test)


def test_polars_columns_and_frames_give_the_same():
    frame = pl.DataFrame(ToothGrowth.astype({"supp": object}).to_dict("list"))
    for test in (wilcox_test, kruskal_test, fligner_test, var_test, oneway_test, ks_test):
        assert str(test("len ~ supp", frame)) == str(test("len ~ supp", ToothGrowth))
    expected = fisher_test(ToothGrowth["supp"], ToothGrowth["len"] > 20).p_value
    assert fisher_test(frame["supp"], frame["len"] > 20).p_value == expected


@quick
@given(st.lists(st.integers(0, 2), min_size=9, max_size=9))
def test_fisher_sums_all_tables_that_are_no_likelier(cells):
    counts = np.reshape(cells, (3, 3))
    rows, columns = counts.sum(axis=1), counts.sum(axis=0)

    def chance(table):
        margins = scipy.special.factorial([*rows, *columns]).prod()
        return margins / scipy.special.factorial([*table.ravel(), rows.sum()]).prod()

    chances = []
    for corner in itertools.product(*(range(min(a, b) + 1) for a in rows[:2] for b in columns[:2])):
        top = np.reshape(corner, (2, 2))
        top = np.column_stack([top, rows[:2] - top.sum(axis=1)])
        if (table := np.vstack([top, columns - top.sum(axis=0)])).min() >= 0:
            chances.append(chance(table))
    expected = sum(one for one in chances if one <= chance(counts) * (1 + 1e-9))
    assert fisher_test(counts).p_value == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize("counts", [[[3, 1], [1, 5]], [[181, 127], [20, 114]], [[0, 4], [5, 1]]])
def test_fishers_odds_ratio_is_the_exact_root(counts):
    test, expected = fisher_test(counts), scipy.stats.contingency.odds_ratio(counts)
    assert float(test.estimate) == pytest.approx(expected.statistic, rel=1e-9)
    assert_allclose(test.conf_int, expected.confidence_interval(), rtol=1e-9)


def test_simulated_p_values_near_the_exact_ones_and_follow_the_seed():
    counts, x, y = [[3, 1, 4], [1, 5, 2]], cars["speed"][:20], cars["speed"][8:25]
    many = {"simulate_p_value": True, "B": 20_000}
    set_seed(1)
    first = fisher_test(counts, **many).p_value
    assert first == pytest.approx(fisher_test(counts).p_value, abs=0.01)
    assert chisq_test([3, 9], **many).p_value == pytest.approx(binom_test(3, 12).p_value, abs=0.01)
    expected = fisher_test([[3, 1], [1, 3]]).p_value
    assert chisq_test([[3, 1], [1, 3]], **many).p_value == pytest.approx(expected, abs=0.01)
    expected = ks_test(x, y).p_value
    assert ks_test(x, y, exact=False, **many).p_value == pytest.approx(expected, abs=0.01)
    set_seed(1)
    assert fisher_test(counts, **many).p_value == first


@quick
@given(st.lists(st.integers(-9, 9), min_size=16, max_size=40, unique=False), st.booleans())
def test_shifts_found_by_bisection_are_those_found_by_sorting(values, is_one):
    samples = [np.sort(values) / 7] if is_one else [np.sort(values[k::2]) / 7 for k in (0, 1)]
    places = [0, 5, 31, 63]
    if is_one:
        shifts = np.add.outer(*samples * 2)[np.triu_indices(len(values))] / 2
    else:
        shifts = np.subtract.outer(*samples).ravel()
    assert_allclose(wilcoxon._ordered_shifts(samples, places), np.sort(shifts)[places], atol=1e-15)


def test_wilcoxons_normal_interval_ends_where_the_test_turns():
    x, y = (group["len"] for _, group in ToothGrowth.groupby("supp", observed=True))
    low, high = wilcox_test(x, y, conf_int=True).conf_int
    for inside, beyond in ((low + 1e-6, low - 1e-6), (high - 1e-6, high + 1e-6)):
        assert wilcox_test(x, y, mu=beyond).p_value < 0.05 < wilcox_test(x, y, mu=inside).p_value


@pytest.mark.parametrize("unknown", ["n", "delta", "sd", "sig_level"])
def test_power_finds_each_quantity_again(unknown):
    known = {"n": 14, "delta": 3e-6, "sd": 4e-6, "sig_level": 0.01}
    found = power_t_test(**known | {unknown: None}, power=power_t_test(**known).power)
    assert found[unknown] == pytest.approx(known[unknown], rel=1e-9)


@pytest.mark.parametrize(
    "call",
    [
        lambda: wilcox_test([1, 2, 4], conf_level=0.9),
        lambda: chisq_test([30, 40], B=10),
        lambda: fisher_test([[1, 2], [3, 4]], simulate_p_value=True),
    ],
)
def test_an_option_with_no_effect_is_pointed_out(call):
    with pytest.warns(RlikeWarning, match="has no effect"):
        call()


def test_mcnemar_pairs_levels_by_name():
    x, y = list("aaabbbbbab"), list("abbbaaaaab")
    assert mcnemar_test(x, pd.Categorical(y, ["b", "a"])).p_value == mcnemar_test(x, y).p_value


def test_shares_under_the_labels_of_a_table_never_go_to_the_wrong_count():
    shares = pd.Series({8: 0.5, 4: 0.3, 6: 0.2})
    expected = chisq_test([11, 7, 14], p=[0.3, 0.2, 0.5]).p_value
    assert chisq_test(table(mtcars["cyl"]), p=shares).p_value == expected


@pytest.mark.parametrize(
    "call",
    [
        lambda x: cor_test(x, np.sin(x), method="kendall", exact=True),
        lambda x: wilcox_test(x + 1, exact=True),
        lambda x: wilcox_test(x, x + 0.5, exact=True),
        lambda x: ks_test(x, x + 0.5, exact=True),
        lambda x: fisher_test(x % 7, x % 11),
    ],
)
def test_an_exact_test_that_is_too_large_names_the_alternative(call):
    with pytest.raises(RlikeError, match=r"too large\. Pass (exact=False|simulate_p_value=True)"):
        call(np.arange(20_000))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: chisq_test([[1, 0], [2, 0]]), r"no counts for '\[,2\]'"),
        (lambda: chisq_test([1, -2]), "negative"),
        (lambda: chisq_test([1, 2], p=[0.5, 0.6]), "sum to 1"),
        (lambda: chisq_test([[1, 2], [3, 4]], p=[0.5, 0.5]), "one row"),
        (lambda: chisq_test(["a", "b"]), "text"),
        (lambda: fisher_test([[1.5, 2], [3, 4]]), "whole"),
        (lambda: fisher_test([[1, 2, 3], [3, 4, 5]], alternative="less"), "2 x 2"),
        (lambda: mcnemar_test([[1, 2, 3], [3, 4, 5]]), "square"),
        (lambda: binom_test(5, 4), "successes"),
        (lambda: prop_test([0, 0], [3, 4]), "same outcome"),
        (lambda: wilcox_test([0, 0]), "constant"),
        (lambda: wilcox_test([None], [1]), "no values"),
        (lambda: kruskal_test([1, 2, 3]), "groups"),
        (lambda: friedman_test("Reaction ~ Days | Subject", sleepstudy[1:]), "'308' has not"),
        (lambda: friedman_test("Reaction ~ Days", sleepstudy), r"group \| block"),
        (lambda: ks_test([1, 2], "pois"), "must be one of"),
        (lambda: ks_test([1, 2], "pnorm", men=3), "men"),
        (lambda: ks_test([1, 2]), "two samples"),
        (lambda: t_test(cars["dist"], data=cars), "go with a formula"),
        (lambda: t_test("Pair(speed, dist) ~ I(dist > 9)", cars), "one column"),
        (lambda: oneway_test("mpg ~ carb", mtcars), "'6' has only one value"),
        (lambda: wilcox_test(cars["speed"], cars["dist"][::-1], paired=True), "another order"),
        (lambda: mantelhaen_test([[1, 2], [3, 4]]), "2 x 2 x 2"),
        (lambda: mantelhaen_test(mtcars["am"], mtcars["vs"]), "all of x, y and z"),
        (lambda: mantelhaen_test(mtcars["am"], mtcars["vs"], mtcars["vs"]), "never shares"),
        (lambda: mantelhaen_test(np.ones((3, 2, 2)), exact=True), "2 x 2"),
        (lambda: poisson_test([1, 2, 3]), "one count or two"),
        (lambda: poisson_test(1.5), "whole"),
        (lambda: poisson_test(1, 0), "T must be positive"),
        (lambda: prop_trend_test([1, 2], [5, 5], [1, 1]), "different scores"),
        (lambda: prop_trend_test([1, None], [5, 5]), "missing"),
        (lambda: Box_test([1, 2, 4], 3), "below the 3 values"),
        (lambda: power_prop_test(30, 0.9, power=0.8), "No p2"),
        (lambda: power_t_test(n=10), "Exactly one"),
        (lambda: power_t_test(delta=0, power=0.8), "No n"),
    ],
)
def test_what_cannot_be_tested_says_why(call, message):
    with pytest.raises(RlikeError, match=message):
        call()


def test_a_formula_comes_once_and_its_gaps_can_be_refused():
    data = {"y": [1.0, 2, None, 4, 6], "g": list("aabbb")}
    with pytest.raises(ArgumentError, match="either the argument 'x' or a formula"):
        t_test([1, 2, 3], formula="y ~ g", data=data)
    with pytest.raises(DataError, match="missing values in 'y'"):
        kruskal_test(formula="y ~ g", data=data, na_action=na_fail)
    with pytest.raises(ArgumentError, match="na_action"):
        t_test([1, 2, 3], na_action=na_fail)


@pytest.mark.parametrize("test", [kruskal_test, oneway_test, bartlett_test, leveneTest])
def test_two_spellings_are_not_two_groups(test):
    with pytest.raises(DataError, match="'no'"):
        test("y ~ g", {"y": np.arange(9.0) ** 2, "g": ["No", "no", "Yes"] * 3})


@pytest.mark.parametrize("size", [1, 2, 4, 9, 50, 99])
@pytest.mark.parametrize("power", [1, 1.4, 2, 3, 50])
def test_the_exact_one_sample_kolmogorov_test_agrees_with_scipy(size, power):
    values = np.random.default_rng(size).random(size) ** power
    expected = scipy.stats.kstest(values, "uniform", method="exact").pvalue
    assert_allclose(ks_test(values, "punif").p_value, expected, rtol=1e-9)


@pytest.mark.parametrize("shift", [0, 0.5, 3])
def test_the_exact_two_sample_test_keeps_the_digits_of_tiny_p_values(shift):
    x, y = np.split(np.random.default_rng(1).normal(size=450), [200])
    expected = scipy.stats.ks_2samp(x + shift, y, method="exact").pvalue
    assert_allclose(ks_test(x + shift, y, exact=True).p_value, expected, rtol=1e-11)


@pytest.mark.parametrize(("width", "gap"), [(43, "\n"), (44, " ")])
def test_lines_break_as_in_r_at_any_width(width, gap):
    with options(width=width):
        printed = str(t_test(cars["speed"], mu=16.2))
    assert f"\nt = -1.0698, df = 49, p-value ={gap}0.2899\n" in printed


def test_tidy_has_brooms_columns():
    tested = ["estimate", "statistic", "p.value", "parameter", "conf.low", "conf.high"]
    for test in (poisson_test(3, 2), mantelhaen_test(mtcars["am"], mtcars["vs"], mtcars["cyl"])):
        assert list(tidy(test)) == [*tested, "method", "alternative"]
    for test in (Box_test(cars["dist"]), prop_trend_test([1, 5], [9, 9])):
        assert list(tidy(test)) == ["statistic", "p.value", "parameter", "method"]
    assert list(tidy(power_prop_test(50, 0.5, 0.75))) == ["n", "sig.level", "power", "p1", "p2"]


@pytest.mark.parametrize("unknown", ["n", "p1", "p2", "sig_level"])
def test_the_power_of_proportions_finds_each_quantity_again(unknown):
    known = {"n": 4e6, "p1": 1e-5, "p2": 2e-5, "sig_level": 0.01}
    found = power_prop_test(**known | {unknown: None}, power=power_prop_test(**known).power)
    assert found[unknown] == pytest.approx(known[unknown], rel=1e-9)


def test_the_expected_count_is_the_one_that_the_rate_ratio_gives():
    assert poisson_test([1, 1], [3, 1], r=2).parameter == pytest.approx(2 * 6 / 7)  # R gives 2.4.


@pytest.mark.parametrize("counts", [[[3, 1], [1, 5]], [[0, 4], [5, 1]], [[9000, 10], [20, 8000]]])
def test_one_stratum_with_information_gives_fishers_test(counts):
    found = mantelhaen_test(np.dstack([counts, [[3, 4], [0, 0]], [[1, 0], [0, 0]]]), exact=True)
    for field in ("p_value", "estimate", "conf_int"):
        assert_allclose(found[field], fisher_test(counts)[field], rtol=1e-9)


def test_matched_pairs_give_the_binomial_test_of_those_that_disagree():
    strata = np.dstack([np.eye(2)] * 700 + [1 - np.eye(2)] * 100)
    found, expected = mantelhaen_test(strata, exact=True), binom_test(700, 800)
    assert found.p_value == pytest.approx(expected.p_value, rel=1e-9, abs=0)
    assert_allclose(found.conf_int, expected.conf_int / (1 - expected.conf_int), rtol=1e-9)
