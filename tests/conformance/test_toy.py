"""What the toy gets from the contract alone is what least squares gives for the logarithm."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rlike import *
from rlike.datasets import mtcars
from tests.conformance.toy import lognormal

RIGHT = "wt + I(2 * wt) + factor(cyl)"


@pytest.fixture(scope="module")
def fits():
    return lognormal(f"mpg ~ {RIGHT}", mtcars), lm(f"log(mpg) ~ {RIGHT}", mtcars)


def test_predictions_go_through_the_link(fits):
    toy, plain = fits
    assert_allclose(predict(toy, mtcars), predict(plain))
    assert_allclose(predict(toy, mtcars, type="response"), np.exp(predict(plain)))
    assert_allclose(fitted(toy), np.exp(fitted(plain)))


def test_every_parameter_has_a_z_test_and_an_interval(fits):
    toy, plain = fits
    assert list(confint(toy).index) == [*coef(plain).index, "log(sigma)"]
    assert list(coeftest(toy))[2] == "z value"
    shrinkage = df_residual(plain) / nobs(plain)
    assert_allclose(vcov(toy).iloc[:-1, :-1], shrinkage * vcov(plain), atol=1e-14)
    assert_allclose(vcov(toy).iloc[-1, -1], 1 / (2 * nobs(plain)))


def test_robust_errors_come_from_the_scores(fits):
    for covariance in (sandwich, lambda fit: vcovCL(fit, "~ carb", "HC0")):
        found, expected = map(covariance, fits)
        assert_allclose(found.iloc[:-1, :-1], expected)


def test_terms_are_tested_by_refitting(fits):
    found, expected = (drop1(fit, test="Chisq")["Pr(>Chi)"] for fit in fits)
    assert_allclose(found, expected)
    assert_allclose(Anova(fits[0])["Pr(>Chisq)"], expected.iloc[1:])


def test_marginal_means_come_back_through_the_link():
    toy, plain = (
        lognormal("mpg ~ wt + factor(cyl)", mtcars),
        lm("log(mpg) ~ wt + factor(cyl)", mtcars),
    )
    found, expected = (emmeans(fit, "cyl", type="response")["response"] for fit in (toy, plain))
    assert_allclose(found, expected)
