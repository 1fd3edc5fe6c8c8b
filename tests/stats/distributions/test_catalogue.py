import json
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import rlike
from rlike import *
from rlike.datasets import mtcars

RECORDED = json.loads((Path(__file__).parent / "computed_by_r.json").read_text())
CONTINUOUS = [
    ("norm", (3, 2)),
    ("t", (4.5,)),
    ("t", (1e9,)),
    ("f", (300, 400)),
    ("chisq", (30,)),
    ("exp", (3,)),
    ("gamma", (1e7,)),
    ("beta", (400, 900)),
    ("logis", (1, 2)),
    ("lnorm", (0, 0.5)),
    ("tukey", (12, 40)),
    ("weibull", (3, 2)),
]


@pytest.mark.parametrize("case", RECORDED, ids=lambda case: f"{case['name']}{case['parameters']}")
def test_values_are_rs(case):
    def call(kind, at, **options):
        return getattr(rlike, kind + case["name"])(case[at], *case["parameters"], **options)

    assert_allclose(call("d", "x"), case["density"], rtol=1e-10)
    assert_allclose(call("p", "x"), case["lower"], rtol=1e-10)
    assert_allclose(call("p", "x", lower_tail=False, log_p=True), case["log_upper"], rtol=1e-10)
    assert_allclose(call("q", "lower"), case["x"], rtol=1e-9)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from(CONTINUOUS), st.floats(-100, 7), st.booleans())
def test_quantiles_undo_log_tails_beyond_underflow(family, size, lower):
    (name, parameters), options = family, {"lower_tail": lower, "log_p": True}
    log = -math.exp(min(size, 6) if name == "exp" else size)
    x = getattr(rlike, f"q{name}")(log, *parameters, **options)
    assert getattr(rlike, f"p{name}")(x, *parameters, **options) == pytest.approx(log, 1e-8, 0)


def test_a_binomial_tail_below_the_smallest_double_is_the_exact_sum():
    tail = sum(Fraction(math.comb(5000, k) * 3 ** (5000 - k), 4**5000) for k in range(41))
    expected = log_of(tail)
    assert pbinom(40, 5000, 0.25, log_p=True) == pytest.approx(expected, rel=1e-13)
    assert qbinom(expected + 1e-9, 5000, 0.25, log_p=True) == 41


def log_of(fraction):
    return math.log(fraction.numerator) - math.log(fraction.denominator)


def test_far_tails_of_counts_are_the_exact_sums():
    ways = sum(math.comb(2820, x) * math.comb(18300, 1800 - x) for x in range(1701, 1801))
    expected = log_of(Fraction(ways, math.comb(21120, 1800)))
    far = {"lower_tail": False, "log_p": True}
    assert phyper(1700, 2820, 18300, 1800, **far) == pytest.approx(expected, rel=1e-13)
    assert qhyper(expected + 1e-6, 2820, 18300, 1800, **far) == 1700
    # More than 9,000 failures are fewer than 19 successes in 9,019 trials. R gives -Inf.
    ways = sum(math.comb(9019, k) * 3 ** (9019 - k) for k in range(19))
    expected = log_of(Fraction(ways, 4**9019))
    assert pnbinom(9000, 19, 0.25, **far) == pytest.approx(expected, rel=1e-13)
    assert qnbinom(expected + 1e-6, 19, mu=57, **far) == 9000


def test_the_negative_binomial_takes_one_of_prob_and_mu():
    assert_allclose(dnbinom([0, 3], np.inf, mu=2), dpois([0, 3], 2), 1e-13)
    assert dnbinom([0, 1], 0, mu=2).tolist() == [1, 0]
    with pytest.raises(ArgumentError, match="either prob or mu"):
        pnbinom(1, 2, 0.5, 3)


def test_distributions_work_in_formulas_and_in_ks_test():
    fit = lm("pweibull(wt, 2, 3) ~ dnbinom(carb, size = 2, mu = 3)", mtcars)
    plain = {"y": pweibull(mtcars["wt"], 2, 3), "x": dnbinom(mtcars["carb"], 2, mu=3)}
    assert_allclose(coef(fit), coef(lm("y ~ x", plain)))
    assert ks_test([1, 2, 5, 7], "pgeom", 0.2).p_value == pytest.approx(0.5707, abs=1e-4)
    assert ks_test([1, 2, 5], "pweibull", 1, 2).p_value == ks_test([1, 2, 5], "pexp", 0.5).p_value


def test_noncentral_tails_keep_their_digits():
    # With one degree of freedom these are functions of a single normal value.
    x = np.array([1e-6, 4, 900, 1e4])
    expected = np.logaddexp(pnorm(3 - x**0.5, log_p=True), pnorm(-3 - x**0.5, log_p=True))
    assert_allclose(pchisq(x, 1, 9, lower_tail=False, log_p=True), expected, rtol=1e-9)
    assert pt(0, 7, 50, log_p=True) == pytest.approx(pnorm(-50, log_p=True), rel=1e-12)
    both = pt(40, 30, 2, lower_tail=False) + pt(-40, 30, 2)
    assert both == pytest.approx(pf(1600, 1, 30, 4, lower_tail=False), 1e-11, 0)


@pytest.mark.parametrize("lower", [True, False])
@pytest.mark.parametrize(("name", "count"), [("chisq", 2), ("f", 3), ("beta", 3)])
def test_small_noncentral_tails_agree_with_their_logs(name, count, lower):
    random = np.random.default_rng(2)
    x, parameters = 10 ** random.uniform(-6, 3, 600), 10 ** random.uniform(-1, 2, (count, 600))
    tail, x = getattr(rlike, f"p{name}"), x / (1 + x) if name == "beta" else x
    found, expected = tail(x, *parameters, lower), np.exp(tail(x, *parameters, lower, True))
    is_small = expected < 1e-4
    assert is_small.sum() > 20
    assert_allclose(found[is_small], expected[is_small], 1e-12, 1e-300)


def test_many_values_equal_a_few():
    counts = np.arange(120_000) % 30
    for function, parameters in ((dpois, (7,)), (pbinom, (25, 0.4)), (pnorm, (counts / 2,))):
        few = [one[-30:] if np.ndim(one) else one for one in parameters]
        assert_allclose(function(counts, *parameters)[-30:], function(counts[-30:], *few), 1e-15)


@pytest.mark.filterwarnings("ignore::rlike.RlikeWarning")
@pytest.mark.parametrize("name", ["norm", "t", "f", "chisq", "gamma", "beta", "binom", "tukey"])
def test_a_column_of_parameters_equals_each_on_its_own(name):
    columns = [[3, 200, 2, -1, np.nan]]
    columns += [[0.3, 1, 7, 2, 2]] * (name not in ("t", "chisq"))
    columns += [[0, 4, 0.5, 1, 1]] * (name in ("t", "chisq", "f", "beta"))
    for kind, at in (("d", 1.0), ("p", 0.4), ("p", 3.0), ("q", -0.5)):
        if function := getattr(rlike, kind + name, None):
            options = {"log" if kind == "d" else "log_p": True}
            each = [function(at, *row, **options) for row in zip(*columns, strict=True)]
            assert_allclose(function(at, *columns, **options), each, rtol=1e-9)


def test_labels_and_shapes_are_kept():
    assert pnorm(mtcars["wt"]).index.equals(mtcars.index)
    assert pnorm(3, mean=mtcars["wt"]).index.equals(mtcars.index)
    assert pnorm(mtcars).loc["Valiant", "wt"] == pnorm(3.46)
    assert pnorm([[0, 1], [2, 3]] @ np.eye(2))[0, 1] == pnorm(1)
    assert_allclose(pnorm(pl.Series([0, None])), [0.5, np.nan])
    assert_allclose(pnorm(pd.Series([0, None], dtype="Int64")), [0.5, np.nan])
    assert len(pnorm([])) == 0


def test_bad_values_give_nan_with_their_cause():
    with pytest.warns(RlikeWarning, match="sd must not be negative"):
        assert str(pnorm([1, None], sd=-1)) == "[1] NaN  NA"
    with pytest.warns(RlikeWarning, match="p is out of range"):
        assert np.isnan(qt(97.5, 10))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pnorm("a"), "q is text"),
        (lambda: pnorm([1, 2, 3], [1, 2]), "q has 3, mean has 2"),
        (lambda: pnorm(mtcars["wt"], mtcars["hp"].sort_values()), "order"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(RlikeError, match=message):
        call()


def test_df_and_dt_stay_out_of_the_star_import():
    assert not {"df", "dt"} & set(rlike.__all__)


def test_textbook_binomial_chances_are_exact():
    assert rlike.dbinom([0, 5, 10], 10, 0.5).tolist() == [1 / 1024, 252 / 1024, 1 / 1024]


@pytest.mark.parametrize(("name", "count"), [("chisq", 2), ("f", 3), ("beta", 3)])
def test_noncentral_densities_agree_with_their_logs(name, count):
    x, *parameters = 10 ** np.random.default_rng(1).uniform(-2, 2.4, (count + 1, 3000))
    density, x = getattr(rlike, f"d{name}"), x / (1 + x) if name == "beta" else x
    logs = density(x, *parameters, log=True)
    assert_allclose(density(x, *parameters), np.exp(logs), 1e-12, 1e-300)


@pytest.mark.parametrize(("name", "shapes"), [("t", [7]), ("f", [3, 20]), ("beta", [2, 5])])
def test_noncentral_quantiles_undo_their_tails(name, shapes):
    p = [1e-9, 1e-3, 0.4, 0.995]
    for lower in (True, False):
        x = getattr(rlike, f"q{name}")(p, *shapes, 2, lower)
        assert_allclose(getattr(rlike, f"p{name}")(x, *shapes, 2, lower), p, 1e-10)


@pytest.mark.parametrize("kind", [list, np.array, pl.Series])
def test_results_of_unlabelled_input_join_by_position(kind):
    data = mtcars.reset_index(drop=True).sort_values("hp")
    for function in (pnorm, lambda x: dgamma(2, 3, rate=x), lambda x: pnorm(scale(x))):
        joined = data.assign(found=function(kind(data["wt"].tolist())))
        assert_allclose(joined["found"], np.ravel(function(data["wt"])))
