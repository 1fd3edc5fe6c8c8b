"""The maxima and their errors, against plain likelihoods and other models."""

import warnings

import numpy as np
import pandas as pd
import pytest
import scipy
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from rlike import *
from rlike.datasets import birthwt, housing, iris, mtcars

_DISTRIBUTIONS = {
    "logistic": "logistic",
    "probit": "norm",
    "loglog": "gumbel_r",
    "cloglog": "gumbel_l",
    "cauchit": "cauchy",
}


def _check_maximum(fit, row_likelihoods, weights):
    """By central differences, in steps of the standard errors."""
    steps, at = np.diag(1e-3 * fit.standard_errors), fit.estimates
    scores = np.array([row_likelihoods(at + one) - row_likelihoods(at - one) for one in steps])
    scores *= weights / (2 * steps.diagonal()[:, None])
    signs = [(1, 1), (-1, -1), (1, -1), (-1, 1)]
    curvature = [
        [
            sum(a * b * weights @ row_likelihoods(at + a * u + b * v) for a, b in signs)
            for u in steps
        ]
        for v in steps
    ]
    covariance = steps @ np.linalg.inv(np.array(curvature) / -4) @ steps
    assert_allclose(logLik(fit), weights @ row_likelihoods(at))
    assert np.abs(scores.sum(axis=1) * fit.standard_errors).max() < 1e-6
    assert_allclose(vcov(fit), covariance, atol=1e-6)
    assert_allclose(np.linalg.inv(fit.Hessian), covariance, atol=1e-6)
    assert_allclose(sandwich(fit), covariance @ scores @ scores.T @ covariance, atol=1e-5)


@pytest.mark.parametrize("method", _DISTRIBUTIONS)
def test_polr_is_the_maximum_of_its_likelihood(survey, method):
    fit = polr("y ~ x + offset(z / 3)", survey, "w", method=method)
    cdf, codes = getattr(scipy.stats, _DISTRIBUTIONS[method]).cdf, survey["y"].cat.codes.to_numpy()
    x, z = survey[["x", "z"]].to_numpy().T

    def probabilities(at):
        return np.diff(cdf(at[1:] - (at[0] * x + z / 3)[:, None]), prepend=0, append=1)

    _check_maximum(
        fit, lambda at: np.log(probabilities(at)[range(150), codes]), survey["w"].to_numpy()
    )
    assert_allclose(fitted(fit), probabilities(fit.estimates))
    for limit in confint(fit, level=0.9):
        held = update(fit, ". ~ offset(z / 3)", offset=limit * survey["x"])
        assert_allclose(deviance(held) - deviance(fit), 2.705543454, 1e-6)


def test_multinom_is_the_maximum_of_its_likelihood(survey):
    x, codes = model_matrix("~ x", survey).to_numpy(), survey["y"].cat.codes.to_numpy()

    def row_likelihoods(at):
        eta = x @ np.vstack([[0, 0], at.reshape(3, 2)]).T
        return scipy.special.log_softmax(eta, axis=1)[range(150), codes]

    _check_maximum(multinom("y ~ x", survey, "w"), row_likelihoods, survey["w"].to_numpy())


def test_two_classes_are_a_logistic_regression():
    fit = multinom("low ~ lwt + offset(smoke)", birthwt)
    plain = glm("low ~ lwt + offset(smoke)", binomial, birthwt, epsilon=1e-14)
    assert_allclose(coeftest(fit), coeftest(plain), 1e-6)
    assert_allclose(predict(fit, type="probs"), fitted(plain))
    assert_allclose(vcovCL(fit, "~ race"), vcovCL(plain, "~ race"), 1e-6)


def test_counts_are_weights():
    wide = housing.pivot(index=["Infl", "Type", "Cont"], columns="Sat", values="Freq")
    wide = wide.rename(columns=str).reset_index().assign(Never=0)
    wide.loc[24] = ["Low", "Tower", "Low", 0, 0, 0, 0]
    wide["Cont"] = wide["Cont"].astype(housing["Cont"].dtype)  # pandas 2 has made it text.
    fit = multinom("cbind(Low, Never, Medium, High) ~ Cont", wide)
    long = multinom("Sat ~ Cont", housing, "Freq")
    assert list(fit.lev) == ["Low", "Medium", "High"] and BIC(fit) == pytest.approx(BIC(long))
    assert_allclose(summary(fit).Wald_ratios.abs(), summary(long).Wald_ratios.abs())


@settings(max_examples=15)
@given(st.floats(-30, 30), st.floats(-1e6, 1e6), st.floats(-20, 20))
def test_units_do_not_matter(power, shift, weight_power):
    data = birthwt.assign(x=(birthwt["lwt"] + shift) * 10**power, w=10**weight_power)
    for model in (polr, multinom):
        plain = model("factor(race) ~ lwt + smoke", data)
        moved = model("factor(race) ~ x + smoke", data, "w")
        z, moved_z = (
            tidy(one).query("term in ('x', 'lwt')")["statistic"] for one in (plain, moved)
        )
        assert_allclose(moved_z / 10 ** (weight_power / 2), z, 1e-7)


@pytest.mark.parametrize("model", [polr, multinom])
def test_powers_of_a_year_lose_no_digits(survey, model):
    data = survey.assign(year=2000 + 15 * survey["x"])
    raw, plain = (
        tidy(model(f"y ~ {one} + I({one}^2) + I({one}^3)", data)) for one in ("year", "x")
    )
    is_cubic = raw["term"] == "I(year^3)"
    assert_allclose(raw["statistic"][is_cubic], plain["statistic"][is_cubic], 1e-6)


@pytest.mark.parametrize("method", _DISTRIBUTIONS)
def test_wild_offsets_and_starts_are_survived(survey, method):
    plain = polr("y ~ x", survey, method=method)
    shifted = polr("y ~ x + offset(300 * x + 1000)", survey, method=method)
    assert_allclose(shifted.estimates - plain.estimates, [-300, 1000, 1000, 1000], 1e-6)
    assert polr("y ~ x + offset(4 * z)", survey, method=method).converged
    started = polr("y ~ x", survey, start=[-30, 5, 6, 7], method=method)
    assert_allclose(started.estimates, plain.estimates, 1e-6)


def _separated(model, formula, data, **options):
    with pytest.warns(RlikeWarning, match="Separation"):
        fit = model(formula, data, **options)
    assert all("Separation: there is no finite" in str(one) for one in (fit, summary(fit)))
    return fit


@pytest.mark.parametrize("method", _DISTRIBUTIONS)
def test_a_level_that_is_all_in_the_top_class_has_no_finite_estimate(survey, method):
    survey.loc[survey["g"] == "c", "y"] = "high"
    fit = _separated(polr, "y ~ x + g", survey, method=method)
    rest = polr("y ~ x + g", survey[survey["g"] != "c"], method=method)
    assert fit.infinite == ["gc"]
    assert_allclose(coef(summary(fit)).drop("gc"), coef(summary(rest)), 1e-3)
    if method == "cauchit":
        with pytest.raises(DataError, match="another method"):
            confint(fit)
        return
    limits = confint(fit)
    assert_allclose(limits.iloc[:2], confint(rest), 1e-3)
    assert limits.iloc[2, 1] == np.inf
    held = update(fit, ". ~ x + I(g == 'b')", offset=limits.iloc[2, 0] * (survey["g"] == "c"))
    assert_allclose(deviance(held) - deviance(fit), 3.841459, 1e-3)


def test_complete_separation_of_ratings():
    fit = _separated(polr, "factor(y) ~ x", data_frame(x=range(1, 10), y=np.repeat([1, 2, 3], 3)))
    assert fit.infinite == ["x", "1|2", "2|3"]
    with pytest.warns(RlikeWarning, match="a limit is NA"):
        assert confint(fit).isna().all()


def test_a_coefficient_that_separation_leaves_free_has_no_estimate():
    """By symmetry it stays at 0, but any other value fits as well."""
    data = data_frame(y=[1, 1, 2, 2, 3, 3], g=list("aabbcc"), x=[-1, 1] * 3)
    assert "x" in _separated(polr, "factor(y) ~ g + x", data).infinite


def test_a_factor_of_many_levels():
    random = np.random.default_rng(0)
    data = data_frame(g=factor(np.arange(3150) % 350), x=random.normal(5, 1, 3150))
    fit = polr("factor(y) ~ x + g", data.assign(y=np.arange(3150) // 350 % 3), method="probit")
    scores = fit.row_scores()(fit.source.in_memory("")).sum(axis=1)
    assert fit.design.absorbed and np.abs(scores * fit.standard_errors).max() < 1e-7


def test_an_empty_cell_separates_one_coefficient(survey):
    data = survey[(survey["g"] != "c") | (survey["y"] != "mid")]
    assert _separated(multinom, "y ~ x + g", data).infinite == ["mid:gc"]
    assert len(_separated(multinom, "Species ~ Petal.Length", iris).infinite) == 4


def test_extreme_rows_are_not_separation(survey):
    survey.loc[survey["x"].idxmax(), ["x", "y"]] = 1e4, "high"
    with warnings.catch_warnings(action="error"):
        fits = [
            multinom("y ~ x", survey),
            *(polr("y ~ x", survey, method=m) for m in _DISTRIBUTIONS),
        ]
    assert all(one.converged and not one.infinite for one in fits)


def test_brants_test_is_the_published_one():
    """car's overall statistic is 6.39 here, as if each covariance between fits were symmetric."""
    fits = [glm(f"gear > {k} ~ qsec + drat", binomial, mtcars, epsilon=1e-14) for k in (3, 4)]
    x, (p, q) = model_matrix(fits[0]).to_numpy(), (fitted(one).to_numpy() for one in fits)
    first, second = (vcov(one).to_numpy() for one in fits)
    between = first @ (x.T * (q - p * q)) @ x @ second
    covariance = (first + second - between - between.T)[1:, 1:]
    gaps = (coef(fits[0]) - coef(fits[1])).to_numpy()[1:]
    expected = [gaps @ np.linalg.solve(covariance, gaps), *gaps**2 / covariance.diagonal()]
    assert_allclose(poTest(polr("factor(gear) ~ qsec + drat", mtcars))["Chisquare"], expected, 1e-6)


def test_brants_test_counts_weights_and_leaves_out_aliased_columns(survey):
    repeated = pd.DataFrame(survey.loc[survey.index.repeat(survey["w"])])
    weighted = poTest(polr("y ~ x + I(2 * x) + g", survey, "w"))
    assert_allclose(weighted, poTest(polr("y ~ x + g", repeated)))
    assert weighted["df"].tolist() == [6, 2, 2, 2]
