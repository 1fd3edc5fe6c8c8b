import numpy as np
import pytest
from numpy.testing import assert_allclose

from rlike import *
from rlike.datasets import menarche, mtcars, sleepstudy


@pytest.fixture(scope="module")
def fit():
    return lm("mpg ~ wt * hp + I(wt^2) + I(2 * hp)", mtcars)


def test_a_ratio_has_the_textbook_error():
    mixed = lmer("Reaction ~ Days + (1 | Subject)", sleepstudy)
    (a, b), covariance = fixef(mixed), np.asarray(vcov(mixed))
    slopes = np.array([-b / a**2, 1 / a])
    found = deltaMethod(mixed, "Days/(Intercept)").iloc[0]
    assert_allclose(found[:2], [b / a, np.sqrt(slopes @ covariance @ slopes)], 1e-13)


def test_names_need_no_backticks_where_they_read_as_r(fit):
    expected = deltaMethod(fit, "-wt/(2 * `I(wt^2)`) + `wt:hp` + `(Intercept)`")
    assert_allclose(deltaMethod(fit, "-wt/(2 * I(wt^2)) + wt:hp + Intercept"), expected)


def test_constants_and_functions_come_from_the_caller(fit):
    unit, square = 3, lambda x: x * x  # noqa: F841
    assert_allclose(deltaMethod(fit, "square(unit * wt)"), deltaMethod(fit, "9 * wt^2"), 1e-8)


def test_a_covariance_is_matched_by_its_labels(fit):
    expected, backwards = deltaMethod(fit, "wt/hp"), vcov(fit).iloc[::-1, ::-1]
    for estimates in (fit, coef(fit), dict(coef(fit)[["hp", "wt"]])):
        assert_allclose(deltaMethod(estimates, "wt/hp", vcov=backwards), expected)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("wt/hpp", {}, "'hpp' is not a parameter.*Did you mean 'hp'"),
        ("`I(2 * hp)`", {}, "aliased"),
        ("log(wt)", {}, "finite"),
        ("2", {}, "none of the parameters"),
        ("a", dict(parameterNames=["a"]), "one name for each"),
        ("a", dict(parameterNames=["a"] * 6), "two parameters"),
        ("wt", dict(constants=dict(wt=1)), "a constant too"),
        ("wt", dict(level=95), "between 0 and 1"),
    ],
)
def test_faults_are_named(fit, text, options, message):
    with pytest.raises(ArgumentError, match=message):
        deltaMethod(fit, text, **options)


def test_an_effective_dose_is_such_a_function():
    fit = glm("cbind(Menarche, Total - Menarche) ~ Age", quasibinomial, menarche)
    expected = deltaMethod(fit, "(log(9) - Intercept)/Age").iloc[:, :2]
    assert_allclose(dose_p(fit, ["(Intercept)", "Age"], p=0.9), expected, 1e-13)
    for options in (dict(p=50), dict(p=1), dict(cf=[1])):
        with pytest.raises(ArgumentError, match=r"p must|cf must"):
            dose_p(fit, **options)
