"""Arguments with labels follow them, and two coefficients of one name are told apart."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from rlike import *
from rlike.datasets import airquality, mtcars


@pytest.fixture
def fit():
    return lm("mpg ~ wt + hp", mtcars)


@pytest.fixture
def twins():
    data = pd.DataFrame(dict(y=mtcars.mpg, Q1=pd.Categorical(mtcars.vs + 1), Q12=mtcars.wt))
    return lm("y ~ Q1 + Q12", data)


def test_right_sides_follow_their_labels(fit):
    rows = pd.DataFrame([[0, 1, 0], [0, 0, 1]], index=["wt", "hp"])
    expected = linearHypothesis(fit, ["wt = -4", "hp = 0"])["F"].iloc[1]
    for given in (["wt", "hp"], rows):
        for rhs in (pd.Series(dict(hp=0, wt=-4)), dict(hp=0, wt=-4)):
            assert linearHypothesis(fit, given, rhs)["F"].iloc[1] == approx(expected)
    for given in (["wt", "(Intercept)"], rows.to_numpy()):
        with pytest.raises(ArgumentError, match="rhs is labelled 'hp', 'wt'"):
            linearHypothesis(fit, given, dict(hp=0, wt=-4))


def test_a_covariance_follows_the_labels_of_its_columns(fit):
    turned = vcov(fit).iloc[::-1, ::-1].reset_index(drop=True)
    assert np.allclose(coeftest(fit, turned), coeftest(fit))


def test_a_square_table_of_tests_is_no_covariance():
    fit = lm("mpg ~ wt + hp + qsec", mtcars)
    with pytest.raises(ArgumentError, match="its columns are 'Estimate'"):
        coeftest(fit, coeftest(fit))


def test_waldtest_tells_apart_two_coefficients_of_one_name(twins):
    expected = drop1(twins, test="F")["F value"]
    for term in ("Q1", "Q12"):
        assert waldtest(twins, term)["F"].iloc[1] == approx(expected[term])


@pytest.mark.parametrize(
    "call",
    [
        lambda fit: confint(fit, "Q12"),
        lambda fit: coefci(fit, "Q12"),
        lambda fit: linearHypothesis(fit, "Q12 = 0"),
        lambda fit: linearHypothesis(fit, pd.Series({"Q12": 1})),
    ],
)
def test_a_name_that_two_coefficients_share_is_refused(twins, call):
    with pytest.raises(ArgumentError, match="2 coefficients"):
        call(twins)


@pytest.mark.parametrize("criterion", [AIC, BIC])
def test_criteria_compare_only_fits_to_the_same_rows(criterion):
    with pytest.raises(DataError, match=r"different rows \(153 and 116\).*Ozone"):
        criterion(lm("Temp ~ Wind", airquality), lm("Temp ~ Wind + Ozone", airquality))
    halves = [lm("mpg ~ wt", mtcars.iloc[start::2]) for start in (0, 1)]
    with pytest.raises(DataError, match="different rows"):
        criterion(*halves)
    assert len(criterion(lm("mpg ~ wt", mtcars), lm("log(mpg) ~ wt", mtcars))) == 2
