"""Fits on which R fails, or is silently wrong."""

import warnings

import numpy as np
import pandas as pd
import pytest
import scipy
from numpy.testing import assert_allclose

from rlike import *
from rlike.datasets import birthwt, mtcars, warpbreaks


def _gradient(fit):
    """The squared length of the score, in standard errors."""
    eta, kind = fit.linear_predictors, family(fit)
    scores = weights(fit) * (fit.y - fitted(fit)) * kind.mu_eta(eta) / kind.variance(fitted(fit))
    score = scores.to_numpy() @ model_matrix(fit).to_numpy()
    return score @ vcov(fit).to_numpy() @ score


@pytest.mark.parametrize(
    ("formula", "kind", "data"),
    [
        ("low ~ age + lwt + smoke + ui", binomial("log"), birthwt),
        ("carb ~ wt", inverse_gaussian, head(mtcars).assign(carb=[4, 4, 1, 1, 9, 1])),
        ("I(carb - 1) ~ hp", gaussian("log"), mtcars),
        ("I(carb^3) ~ qsec", poisson("identity"), mtcars),
        ("am ~ hp + offset(-9 * wt)", binomial, mtcars),
    ],
)
def test_a_maximum_is_found_without_a_start(formula, kind, data):
    fit = glm(formula, kind, data)
    assert fit.converged and fit.deviance <= fit.null_deviance
    assert _gradient(fit) < 1e-4


def test_the_null_model_with_an_offset_is_a_minimum():
    fit = glm("am ~ wt + offset(-9 * wt)", binomial, mtcars)

    def deviance_at(intercept):
        return 2 * np.logaddexp(0, (1 - 2 * mtcars["am"]) * (intercept - 9 * mtcars["wt"])).sum()

    assert_allclose(fit.null_deviance, scipy.optimize.minimize_scalar(deviance_at).fun)


def test_a_bad_start_is_survived():
    fit = glm("am ~ wt", binomial, mtcars, start=[-20, 9])
    assert_allclose(coef(fit), coef(glm("am ~ wt", binomial, mtcars)), 1e-6)


def test_an_unfinished_fit_says_so():
    with pytest.warns(RlikeWarning, match="did not converge in 2 iterations"):
        fit = glm("am ~ wt", binomial, mtcars, maxit=2)
    assert not fit.converged and not fit.infinite
    assert "did not converge" in str(fit) and "did not converge" in str(summary(fit))


def test_a_fit_on_the_boundary_says_so():
    data = data_frame(y=[0, 0, 0, 1, 5, 9], x=range(6))
    with pytest.warns(RlikeWarning, match="boundary"):
        fit = glm("y ~ x", poisson("identity"), data)
    assert fit.boundary
    assert_allclose(coef(fit), [0, 1], atol=1e-3)


@pytest.mark.parametrize(("kind", "side"), [(binomial("log"), -1), (poisson("sqrt"), 1)])
def test_a_fit_on_the_boundary_is_the_constrained_maximum(frame, kind, side):
    y = ((frame["x"] + frame["z"] > 5) * (1 if side < 0 else frame["x"] ** 2 // 9)).to_numpy()
    with pytest.warns(RlikeWarning, match="boundary"):
        fit = glm("y ~ x + z", kind, frame.assign(y=y))
    # The deviance is convex, so the conditions of Karush, Kuhn and Tucker prove a minimum: its
    # gradient is a sum, with no negative multiple, of the constraints that are met exactly.
    rows, eta, mu = (np.asarray(one) for one in (model_matrix(fit), predict(fit), fitted(fit)))
    terms = ((mu - y) * kind.mu_eta(eta) / kind.variance(mu))[:, None] * rows
    on_edge = np.abs(eta) < 1e-5
    unexplained = scipy.optimize.nnls(side * rows[on_edge].T, terms.sum(axis=0))[1]
    assert fit.converged and on_edge.any() and (side * eta > 0).all()
    assert unexplained < 1e-6 * np.abs(terms).sum()


def test_no_valid_means_is_an_error():
    with pytest.raises(DataError, match="No coefficients were found"):
        glm("y ~ x - 1", poisson("identity"), data_frame(y=[1, 2, 3], x=[-1, 1, 2]))


_LEVELS = data_frame(g=list("aaabbbccc"), x=[1, 2, 3] * 3, y=[0, 1, 0, 0, 0, 0, 1, 0, 1])


@pytest.mark.parametrize(
    ("formula", "kind", "data", "infinite"),
    [
        ("y ~ x", binomial, data_frame(x=range(6), y=[0, 0, 0, 1, 1, 1]), ["(Intercept)", "x"]),
        ("y ~ x", binomial, data_frame(x=[-1, 0, 0, 1], y=[0, 0, 1, 1]), ["x"]),
        ("y ~ g + x", binomial, _LEVELS, ["gb"]),
        ("y ~ g + x", quasibinomial, _LEVELS, ["gb"]),
        ("y ~ g + x", binomial("cauchit"), _LEVELS, ["gb"]),
        ("y ~ g", binomial("log"), _LEVELS, ["gb"]),
        ("y ~ g + x", poisson, _LEVELS, ["gb"]),
        ("y ~ g + x", poisson, _LEVELS.replace({"g": {"a": "z"}}), ["(Intercept)", "gc", "gz"]),
        ("y ~ 1", poisson, data_frame(y=[0, 0, 0]), ["(Intercept)"]),
    ],
)
def test_separation_names_the_infinite_coefficients(formula, kind, data, infinite):
    with pytest.warns(RlikeWarning, match="Separation"):
        fit = glm(formula, kind, data)
    assert fit.infinite == infinite
    assert f"no finite estimate of {infinite[0]!r}" in str(summary(fit))


def test_rows_of_no_weight_do_not_hide_separation():
    data = _LEVELS.assign(y=[0, 1, 0, 1, 0, 0, 1, 0, 1], w=[1, 1, 1, 0, 1, 1, 1, 1, 1])
    with pytest.warns(RlikeWarning, match="estimate of 'gb'"):
        glm("y ~ g", binomial, data, weights="w")


def test_extreme_rows_are_not_separation():
    data = data_frame(x=[-900, 1, 2, 3, 4, 5, 6, 900], y=[0, 0, 0, 1, 0, 1, 1, 1])
    assert not glm("y ~ x", binomial, data).infinite


@pytest.mark.parametrize("levels", [30, 2000])
def test_separation_among_many_rows_and_levels(levels):
    random = np.random.default_rng(3)
    data = pd.DataFrame({"g": np.arange(40_000) % levels, "x": random.normal(size=40_000)})
    data["y"] = random.poisson(3 * np.exp(data["x"] / 4)) * ~data["g"].isin([7, 21])
    with pytest.warns(RlikeWarning, match="Separation"):
        fit = glm("y ~ x + factor(g)", poisson, data)
    assert fit.infinite == ["factor(g)7", "factor(g)21"]
    rest = glm("y ~ x + factor(g)", poisson, data[~data["g"].isin([7, 21])])
    assert_allclose(coef(fit)["x"], coef(rest)["x"])
    assert_allclose(confint(fit, "x"), confint(rest, "x"), 1e-6)
    if levels > 1000:
        with pytest.raises(ArgumentError, match="Choose some"):
            confint(fit)


@pytest.mark.parametrize(
    ("formula", "kind"),
    [
        ("hit ~ x + z", binomial("probit")),
        ("count ~ x + z", quasipoisson),
        ("size ~ x + z", inverse_gaussian),
    ],
)
def test_profile_limits_are_roots(outcomes, formula, kind):
    fit = glm(formula, kind, outcomes, epsilon=1e-12)
    for limit in confint(fit, "z", level=0.9):
        held = update(fit, ". ~ x", offset=limit * outcomes["z"])
        assert_allclose((held.deviance - fit.deviance) / fit.dispersion, 2.705543454, 1e-6)


def test_a_separated_coefficient_has_one_finite_limit():
    with pytest.warns(RlikeWarning, match="Separation"):
        fit = glm("y ~ g - 1", poisson, _LEVELS)
    # With no events on three rows, the deviance is 6 exp(b).
    assert_allclose(confint(fit, "gb"), [-np.inf, np.log(3.841458821 / 6)], 1e-6)
    assert tidy(fit, conf_int=True, exponentiate=True)["conf.low"].iloc[1] == 0


def test_theta_is_the_maximum_of_the_likelihood():
    fit = glm_nb("breaks ~ wool + tension", warpbreaks, weights="1 + (wool == 'A')")

    def likelihood(theta):
        logs = scipy.stats.nbinom.logpmf(fit.y, theta, theta / (theta + fitted(fit)))
        return logs @ weights(fit).to_numpy()

    low, best, high = (likelihood(fit.theta + gap) for gap in (-1e-3, 0, 1e-3))
    assert_allclose(logLik(fit), best)
    assert abs(high - low) < 1e-9
    assert_allclose(fit.SE_theta, 1e-3 / (2 * best - low - high) ** 0.5, 1e-4)


def test_counts_without_overdispersion_have_an_infinite_theta():
    with pytest.warns(RlikeWarning, match="theta is infinite"):
        fit = glm_nb("carb ~ wt", mtcars)
    assert fit.theta == np.inf and "Theta:  Inf" in str(summary(fit))
    assert_allclose(coef(fit), coef(glm("carb ~ wt", poisson, mtcars)), 1e-7)


def test_negative_binomial_printouts():
    small = glm_nb("breaks ~ wool", data=warpbreaks)
    large = update(small, ". ~ . + tension")
    assert str(large.call).endswith("init.theta = 9.944385436, link = log)")
    assert str(summary(large)).split("\n")[-7:] == [
        *("Number of Fisher Scoring iterations: 1", "", ""),
        *("              Theta:  9.94 ", "          Std. Err.:  2.56 ", ""),
        " 2 x log-likelihood:  -398.764 ",
    ]
    assert str(anova(large, small)).split("\n")[:6] == [
        *("Likelihood ratio tests of Negative Binomial Models", "", "Response: breaks"),
        "           Model    theta Resid. df    2 x log-lik.   Test    df LR stat.",
        "1           wool 6.960797        52       -413.9747                      ",
        "2 wool + tension 9.944385        50       -398.7638 1 vs 2     2 15.21091",
    ]


def test_limits_on_the_boundary_are_those_of_the_valid_means():
    data = data_frame(g=list("aaabbb"), y=[0, 0, 0, 1, 4, 2])
    half_rise = scipy.stats.chi2.ppf(0.95, 1) / 2
    for link, upper in (("identity", half_rise / 3), ("sqrt", np.sqrt(half_rise / 3))):
        with pytest.warns(RlikeWarning, match="boundary"):
            fit = glm("y ~ g", poisson(link), data)
        assert_allclose(confint(fit, "(Intercept)"), [0, upper], atol=1e-6)


def test_limits_of_a_fit_that_is_both_separated_and_on_the_boundary():
    data = data_frame(g=list("aabbcc"), y=[1, 1, 0, 0, 0, 1])
    with pytest.warns(RlikeWarning):
        fit = glm("y ~ g - 1", binomial("log"), data)
    lowest = -scipy.stats.chi2.ppf(0.95, 1) / 4
    expected = [[lowest, 0], [-np.inf, np.log(-np.expm1(lowest))]]
    assert_allclose(confint(fit).iloc[:2], expected, atol=1e-6)


@pytest.mark.parametrize("link", ["log", "cauchit"])
def test_extreme_weights_do_not_change_the_rank(link):
    random = np.random.default_rng(1)
    for _ in range(25):
        data = data_frame(g=list("abcd" * 3), h=random.permutation(list("uv" * 6)))
        data["y"] = random.integers(0, 2, 12)
        with warnings.catch_warnings(action="ignore", category=RlikeWarning):
            fit = glm("y ~ g * h", binomial(link), data)
        cells = data.groupby(["g", "h"])["y"]
        is_separated = (cells.max() == 0) | (cells.min() == 1) & (link != "log")
        assert (fit.rank, bool(fit.infinite)) == (cells.ngroups, is_separated.any())


def test_the_finite_limit_of_a_separated_cauchit_fit():
    with pytest.warns(RlikeWarning):
        fit = glm("y ~ g - 1", binomial("cauchit"), _LEVELS)
    chance = -np.expm1(-scipy.stats.chi2.ppf(0.95, 1) / 6)  # For no events on three rows.
    assert_allclose(confint(fit, "gb"), [-np.inf, scipy.stats.cauchy.ppf(chance)], atol=1e-5)


@pytest.mark.parametrize("unit", [1e-8, 1, 1e8])
def test_the_limits_of_a_separated_fit_follow_the_units(unit):
    data = data_frame(x=np.array([-1, 0, 0, 2]) * unit, y=[0, 0, 1, 1])
    with pytest.warns(RlikeWarning, match="Separation"):
        fit = glm("y ~ x - 1", binomial, data)

    def rise(b):
        return 2 * np.logaddexp(0, [-b, -2 * b]).sum() - scipy.stats.chi2.ppf(0.95, 1)

    assert_allclose(confint(fit, "x") * unit, [scipy.optimize.brentq(rise, -5, 5), np.inf], 1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_a_large_theta_converges_though_rounding_hides_its_last_digits(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=1000)
    y = random.poisson(np.exp(6 + x / 2) * random.gamma(3000, 1 / 3000, 1000))
    fit = glm_nb("y ~ x", dict(x=x, y=y))
    mu = np.asarray(fitted(fit))

    def likelihood(theta):
        return scipy.stats.nbinom.logpmf(y, theta, theta / (theta + mu)).sum()

    nearby = fit.theta + np.array([-0.01, 0.01]) * fit.SE_theta
    assert fit.converged and likelihood(fit.theta) > max(map(likelihood, nearby))
