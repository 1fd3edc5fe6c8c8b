"""The units of the response and of the weights change no test, limit or warning."""

import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from rlike import *
from rlike.datasets import mtcars, trees, warpbreaks, women

_FACTORS = (1e-30, 1e-9, 1e-4, 1e7, 1e25)


def _report(fit, dispersion=None):
    """The tests and limits of the slopes, in units of their errors."""
    result = summary(fit, dispersion=dispersion)
    table = coef(result).iloc[1:]
    bounds = tidy(result, conf_int=True)[["conf.low", "conf.high"]].to_numpy(float)[1:]
    assert fit.converged
    return np.column_stack([table.iloc[:, 0], bounds]) / table.iloc[:, [1]].to_numpy()


@pytest.mark.parametrize(
    ("response", "kind"),
    [
        *[("size", gaussian(link)) for link in ("identity", "log", "inverse", "sqrt")],
        *[("size", Gamma(link)) for link in ("identity", "log", "inverse")],
        *[("size", inverse_gaussian(link)) for link in ("1/mu^2", "log", "identity")],
        *[("count", quasipoisson(link)) for link in ("log", "sqrt", "identity")],
    ],
    ids=lambda one: one if isinstance(one, str) else f"{one.family}-{one.link}",
)
def test_the_response_and_the_weights_may_have_any_unit(outcomes, response, kind):
    data = outcomes.assign(y=outcomes[response], w=1.0)
    expected = _report(glm("y ~ x + z", kind, data, epsilon=1e-12))
    for factor in _FACTORS:
        for scaled in (data.assign(y=data["y"] * factor), data.assign(w=factor)):
            found = _report(glm("y ~ x + z", kind, scaled, weights="w"))
            assert_allclose(found, expected, atol=3e-3, err_msg=str(factor))


@pytest.mark.filterwarnings("ignore:.*whole counts")
@pytest.mark.parametrize("link", ["logit", "probit", "cloglog", "cauchit"])
def test_binomial_weights_may_have_any_unit(outcomes, link):
    expected = _report(glm("hit ~ x + z", binomial(link), outcomes, epsilon=1e-12))
    for factor in _FACTORS:
        fit = glm("hit ~ x + z", binomial(link), outcomes.assign(w=factor), weights="w")
        assert_allclose(_report(fit, factor), expected, atol=3e-3, err_msg=str(factor))


@pytest.mark.parametrize("factor", _FACTORS)
def test_theta_does_not_depend_on_the_unit_of_the_weights(factor):
    plain = glm_nb("breaks ~ wool + tension", warpbreaks)
    fit = glm_nb("breaks ~ wool + tension", warpbreaks.assign(w=factor), weights="w")
    assert_allclose([fit.theta, *coef(fit)], [plain.theta, *coef(plain)], 1e-6)


def test_huge_counts_have_the_gamma_distribution_s_shape_for_theta():
    fit = glm_nb("I(round(Volume * 1e11)) ~ log(Girth)", trees)
    assert fit.converged
    gamma = glm("Volume ~ log(Girth)", Gamma("log"), trees)
    assert_allclose(coef(fit).iloc[1], coef(gamma).iloc[1], 1e-5)


@pytest.mark.parametrize("factor", _FACTORS)
@pytest.mark.parametrize("scaled", ["y", "w"])
def test_separation_and_the_boundary_are_found_in_any_unit(factor, scaled):
    data = data_frame(g=list("aaabbbccc"), x=[1, 2, 3] * 3, y=[0, 1, 3, 0, 0, 0, 1, 0, 4], w=1)
    data[scaled] = data[scaled] * factor
    with warnings.catch_warnings(action="ignore", category=RlikeWarning):
        apart, whole, edge = (
            glm(formula, quasipoisson(link), data, weights="w")
            for formula, link in (("y ~ g + x", "log"), ("y ~ x", "log"), ("y ~ g", "identity"))
        )
    assert (apart.infinite, whole.infinite) == (["gb"], [])
    assert (edge.boundary, whole.boundary) == (True, False)
    unit = factor if scaled == "y" else 1
    assert_allclose(coef(edge) / unit, [4 / 3, -4 / 3, 1 / 3], 1e-5)


@pytest.mark.parametrize("factor", _FACTORS)
@pytest.mark.parametrize("kind", [gaussian("log"), quasipoisson(), Gamma(), inverse_gaussian()])
def test_an_exact_fit_converges_in_any_unit(kind, factor):
    data = data_frame(g=list("abcde"), y=np.array([3.1, 4.7, 1.3, 5.9, 2.3]) * factor)
    fit = glm("y ~ g", kind, data)
    assert fit.converged
    assert_allclose(fitted(fit), data["y"], 1e-7)


def test_a_small_deviance_in_ordinary_units_keeps_rs_iterations():
    assert [glm("weight ~ height", one, women).iter for one in (Gamma, inverse_gaussian)] == [2, 2]


def test_a_start_with_labels_is_matched_by_them():
    best = coef(glm("am ~ wt + hp", binomial, mtcars))
    for start in (best, best[::-1], dict(best[::-1]), best[::-1].to_frame(), list(best)):
        assert glm("am ~ wt + hp", binomial, mtcars, start=start).iter == 1
    with pytest.raises(ArgumentError, match="start is labelled"):
        glm("am ~ wt + qsec", binomial, mtcars, start=best)


def test_starting_means_are_matched_to_their_rows():
    fit = glm("am ~ wt", binomial, mtcars)
    for given in ({"etastart": predict(fit)[::-1]}, {"mustart": fitted(fit)[::-1]}):
        again = glm("am ~ wt", binomial, mtcars, **given)
        assert again.iter == 1
        assert_allclose(vcov(again), vcov(fit), 1e-3)
        assert_allclose(hatvalues(again), hatvalues(fit), 1e-3)
    assert glm("am ~ wt", binomial, mtcars, mustart="(am + 1) / 3").iter == 7
    with pytest.raises(DataError, match="index does not match"):
        glm("am ~ wt", binomial, mtcars, mustart=pd.Series(np.full(32, 0.5)))
    with pytest.raises(ArgumentError, match="only one of"):
        glm("am ~ wt", binomial, mtcars, start=[0, 0], etastart="0 * wt")
