"""glmer's likelihood against numerical integration, its invariants, and what it refuses."""

import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy
from hypothesis import given, settings
from hypothesis import strategies as st

import rlike
from rlike import (
    Gamma,
    RlikeError,
    RlikeWarning,
    VarCorr,
    anova,
    binomial,
    confint,
    fitted,
    fixef,
    getME,
    glmer,
    glmer_nb,
    glmerControl,
    isSingular,
    logLik,
    poisson,
    predict,
    ranef,
    refit,
    resid,
    sigma,
    simulate,
    summary,
    tidy,
    update,
    vcov,
)
from rlike.datasets import airquality, cbpp, grouseticks, sleepstudy

HERDS = "cbind(incidence, size - incidence) ~ period + (1 | herd)"
RANDOM = np.random.default_rng(1)
GROUPS = np.repeat(np.arange(12), 8)
DATA = pd.DataFrame({"g": GROUPS, "x": RANDOM.normal(size=96), "h": RANDOM.integers(5, size=96)})
MEANS = np.exp(1 + DATA["x"] / 4 + RANDOM.normal(size=12)[GROUPS] / 2)
DATA["count"] = RANDOM.poisson(MEANS * RANDOM.gamma(3, 1 / 3, 96))
DATA["time"] = RANDOM.gamma(8, MEANS / 8)
DATA["event"] = DATA["count"] > 2


def density(fit, y, mu, spread):
    """Each row's log density, from SciPy. `spread` is the dispersion, or theta."""
    stats = scipy.stats
    return {
        "binomial": lambda: stats.bernoulli.logpmf(y, mu),
        "poisson": lambda: stats.poisson.logpmf(y, mu),
        "Gamma": lambda: stats.gamma.logpdf(y, 1 / spread, scale=mu * spread),
        "inverse.gaussian": lambda: stats.invgauss.logpdf(y, mu * spread, scale=1 / spread),
        "gaussian": lambda: stats.norm.logpdf(y, mu, spread**0.5),
        "Negative": lambda: stats.nbinom.logpmf(y, spread, spread / (spread + mu)),
    }[fit.family.family.split()[0]]()


def integrated(fit, intercept, slope, deviation, spread):
    """The log-likelihood, by the trapezoid rule on a fine grid of each group's effect."""
    grid = np.linspace(-8, 8, 401)
    y, x = (DATA[[name]].to_numpy(float) for name in (fit.terms.response, "x"))
    logs = density(fit, y, fit.family.linkinv(intercept + slope * x + deviation * grid), spread)
    by_group = logs.reshape(12, 8, -1).sum(axis=1) + scipy.stats.norm.logpdf(grid)
    return scipy.special.logsumexp(by_group, axis=1, b=grid[1] - grid[0]).sum()


@pytest.mark.parametrize(
    ("response", "family"),
    [
        *(("event", binomial(link)) for link in ("logit", "probit", "cloglog")),
        ("count", poisson),
        ("count", None),
        ("time", Gamma("log")),
        ("time", rlike.inverse_gaussian("log")),
        ("time", rlike.gaussian("log")),
    ],
)
def test_quadrature_finds_the_maximum_of_the_integrated_likelihood(response, family):
    formula = f"{response} ~ x + (1 | g)"
    fit = glmer(formula, DATA, family, nAGQ=40) if family else glmer_nb(formula, DATA, nAGQ=40)
    best = np.array(
        [*fixef(fit), getME(fit, "theta").item(), sigma(fit) ** 2 if family else fit.theta]
    )
    assert logLik(fit) == pytest.approx(integrated(fit, *best), abs=1e-6)
    for step in 1e-4 * np.eye(4):
        assert integrated(fit, *best + step) - integrated(fit, *best - step) == pytest.approx(
            0, abs=1e-6
        )
    assert logLik(update(fit, nAGQ=1)) == pytest.approx(logLik(fit), abs=0.2)


def test_gamma_and_negative_binomial_are_what_glmmTMB_gives():
    times = glmer("Reaction ~ Days + (1 | Subject)", sleepstudy, Gamma("log"))
    found = (
        logLik(times),
        getME(times, "theta").item(),
        sigma(times),
        *summary(times).coefficients["Std. Error"],
    )
    assert found == pytest.approx(
        [-883.5783, 0.1245866, 0.09664165, 0.03227096, 0.002506451], rel=2e-5
    )
    ticks = glmer_nb("TICKS ~ YEAR + (1 | BROOD)", grouseticks)
    found = (
        logLik(ticks),
        getME(ticks, "theta").item(),
        ticks.theta,
        *summary(ticks).coefficients["Std. Error"],
    )
    assert found == pytest.approx(
        [-916.5007, 1.228407, 3.309188, 0.237657, 0.3123691, 0.3379069], rel=2e-5
    )
    assert logLik(ticks).df == 5


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.integers(-9, 9), st.integers(-1000, 1000), st.integers(0, 99))
def test_units_origins_and_row_order_do_not_matter(power, origin, seed):
    formula = "count ~ x + (x | g) + (1 | h)"
    other = DATA.assign(x=(DATA["x"] + origin) * 10.0**power).sample(frac=1, random_state=seed)
    fit, changed = glmer(formula, DATA, poisson), glmer(formula, other, poisson)
    assert changed.converged
    assert logLik(changed) == pytest.approx(logLik(fit), abs=1e-8)
    assert vcov(changed).iloc[1, 1] * 100.0**power == pytest.approx(vcov(fit).iloc[1, 1], rel=1e-4)
    assert fitted(changed).sort_index().to_numpy() == pytest.approx(fitted(fit).to_numpy())


@pytest.mark.parametrize("unit", [1e-8, 1e9])
def test_the_units_of_a_gamma_response_do_not_matter(unit):
    fit, changed = (
        glmer(f"I(Reaction * {one}) ~ Days + (Days | Subject)", sleepstudy, Gamma)
        for one in (1, unit)
    )
    assert fixef(changed).to_numpy() * unit == pytest.approx(fixef(fit).to_numpy(), rel=1e-8)
    assert sigma(changed) == pytest.approx(sigma(fit))
    assert not isSingular(changed)


@pytest.mark.parametrize(
    ("response", "family"), [("event", binomial), ("count", poisson), ("time", Gamma("log"))]
)
def test_weights_count_as_repeated_rows(response, family):
    formula, repeats = f"{response} ~ x + (1 | g)", DATA["h"] % 3
    weighted = glmer(formula, DATA, family, weights=repeats)
    repeated = glmer(formula, DATA.loc[DATA.index.repeat(repeats)], family)
    assert logLik(weighted) == pytest.approx(logLik(repeated))
    assert vcov(weighted).to_numpy() == pytest.approx(vcov(repeated).to_numpy(), rel=1e-5)


def test_rows_keep_their_labels_and_gaps():
    data = airquality.sample(frac=1, random_state=1)
    fit = glmer(
        "Ozone ~ Temp + offset(log(Wind)) + (1 | Month)", data, poisson, na_action="na_exclude"
    )
    for values in (fitted(fit), resid(fit), predict(fit), simulate(fit, seed=1)["sim_1"]):
        assert values.isna().to_dict() == data["Ozone"].isna().to_dict()
    known = data.dropna(subset="Ozone")
    assert predict(fit, known, type="response").to_dict() == pytest.approx(
        fitted(fit).dropna().to_dict()
    )
    for again in (refit(fit, airquality["Ozone"]), refit(fit, known["Ozone"].to_numpy(float))):
        assert logLik(again) == pytest.approx(logLik(fit))


def test_polars_and_pickles_give_the_same_fit():
    fit = glmer("event ~ x + (1 | g)", DATA, binomial)
    for other in (pickle.loads(pickle.dumps(fit)), update(fit, data=pl.from_pandas(DATA))):
        assert np.asarray(fitted(other)) == pytest.approx(fitted(fit).to_numpy())
        assert str(ranef(other)) == str(ranef(fit))
        assert confint(other, "x").to_numpy() == pytest.approx(confint(fit, "x").to_numpy())


def test_refit_takes_a_simulation_and_smaller_models_keep_it():
    fit = glmer(HERDS, cbpp, binomial)
    drawn = simulate(fit, seed=1)
    direct = glmer(HERDS, cbpp.assign(incidence=drawn.iloc[:, 0]), binomial)
    assert rlike.drop1(refit(fit, drawn))["AIC"].tolist() == pytest.approx(
        rlike.drop1(direct)["AIC"].tolist()
    )
    with pytest.raises(RlikeError, match="56 rows and 1 columns"):
        refit(fit, cbpp["incidence"])


@pytest.mark.parametrize("family", [binomial, binomial("cloglog"), binomial("cauchit"), poisson])
def test_separation_names_the_infinite_estimates(family):
    data = cbpp.assign(incidence=cbpp["incidence"].where(cbpp["period"] != "4", 0))
    with pytest.warns(RlikeWarning, match="estimates of period4 are infinite"):
        fit = glmer("I(incidence > 1) ~ period + (1 | herd)", data, family)
    assert "Separation: the estimates of period4" in str(summary(fit))


def test_groups_that_separate_the_outcomes_are_named():
    with pytest.warns(RlikeWarning, match="no group of g has both outcomes"):
        glmer("I(g > 5) ~ x + (1 | g)", DATA, binomial)


def test_a_second_minimum_at_a_large_variance_is_found():
    data = DATA.assign(rare=DATA.index.isin([0, 1]))
    fit = glmer("rare ~ 1 + (1 | g)", data, binomial)
    for theta in (0.1, 1, 10, 30):
        assert logLik(update(fit, start=theta)) == pytest.approx(logLik(fit), abs=1e-7)


def test_a_fit_that_has_not_converged_says_so(monkeypatch):
    monkeypatch.setattr("rlike.models.mixed.common.search._MOST_STEPS", 0)
    with pytest.warns(RlikeWarning, match="has not converged"):
        fit = glmer(HERDS, cbpp, binomial)
    assert str(fit).endswith("Model failed to converge: the estimates are not the optimum")


def test_counts_without_overdispersion_have_an_infinite_theta():
    with pytest.warns(RlikeWarning, match="theta is infinite"):
        fit = glmer_nb("I(h + g) ~ x + (1 | g)", DATA)
    plain = glmer("I(h + g) ~ x + (1 | g)", DATA, poisson)
    assert (fit.theta, logLik(fit)) == pytest.approx((np.inf, logLik(plain)))
    assert anova(plain, fit)["Df"].iloc[1] == 1


def test_profile_limits_are_where_a_held_coefficient_costs_the_quantile():
    fit = glmer_nb("count ~ x + (1 | g)", DATA)
    for limit in confint(fit, "x").iloc[0]:
        held = glmer_nb("count ~ 1 + (1 | g)", DATA, offset=limit * DATA["x"])
        assert 2 * (logLik(fit) - logLik(held)) == pytest.approx(3.841459, abs=1e-5)


def test_odds_ratios_and_variances_as_tables(capsys):
    fit = glmer(HERDS, cbpp, binomial)
    table = tidy(fit, conf_int=True, exponentiate=True)
    assert table["term"].iloc[-1] == "sd__(Intercept)"
    assert table.iloc[:4, -2:].to_numpy() == pytest.approx(
        np.exp(confint(fit, "beta_", method="Wald")).to_numpy()
    )
    rlike.print_(VarCorr(fit), digits=2, comp="Variance")
    assert capsys.readouterr().out == " Groups Name        Variance\n herd   (Intercept) 0.41    \n"


def test_starts_are_matched_by_their_labels():
    fit = glmer(HERDS, cbpp, binomial)
    assert logLik(update(fit, start=getME(fit, ["theta", "fixef"]))) == pytest.approx(logLik(fit))
    with pytest.raises(RlikeError, match="start's fixef is labelled 'a'"):
        update(fit, start={"fixef": {"a": 1}})
    with pytest.raises(RlikeError, match="a finite number for each of 'herd"):
        update(fit, start=[1, 2])


def test_controls_change_the_checks_but_not_the_search():
    aliased = "event ~ x + I(2 * x) + (1 | h)"
    fit = glmer(aliased, DATA, binomial, glmerControl("Nelder_Mead", check_conv_singular="ignore"))
    assert isSingular(fit)
    assert str(fit).endswith("dropping 1 column / coefficient")
    with pytest.raises(RlikeError, match="would be aliased"):
        update(fit, control=glmerControl(check_rankX="stop.deficient"))
    pairs, control = (
        sleepstudy[sleepstudy["Days"] < 2],
        rlike.lmerControl(check_nobs_vs_nRE="ignore"),
    )
    assert "not uniquely" in str(rlike.lmer("Reaction ~ (Days | Subject)", pairs, control=control))


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("count ~ x", {}, r"no random effect.*use glm\(\)"),
        ("count ~ (1 | g)", {"family": rlike.quasipoisson}, "needs a likelihood"),
        ("count ~ (1 | g)", {"family": rlike.gaussian}, r"use lmer\(\)"),
        ("count ~ (x | g)", {"nAGQ": 5}, "single random term with one effect"),
        ("count ~ (1 | g)", {"nAGQ": -1}, "from 0 to 100"),
        ("time ~ (1 | g)", {}, "not whole counts"),
        ("I(h / 5) ~ (1 | g)", {"family": binomial}, "Give the trials"),
        ("I(0 * h) ~ (1 | g)", {}, "same on all rows"),
        ("I(g + 1) ~ (1 | g)", {"family": Gamma("log")}, "no dispersion"),
        ("I(g * h) ~ (1 | g)", {"family": poisson("identity")}, "at the edge"),
        ("count ~ (1 | g)", {"data": dd.from_pandas(DATA, 2)}, "data is a Dask frame"),
        ("count ~ (1 | g)", {"data": poisson, "family": DATA}, "data come before the family"),
    ],
)
def test_refusals_name_their_cause(formula, options, message):
    with pytest.raises(RlikeError, match=message):
        glmer(formula, **{"data": DATA, "family": poisson} | options)


def test_too_many_crossed_effects_are_refused():
    rows = np.arange(20_000)
    with pytest.raises(RlikeError, match=r"3,001 random effects.*limit is 3,000"):
        glmer(
            "y ~ (1 | a) + (1 | b)", {"y": rows % 2, "a": rows % 4000, "b": rows % 3001}, binomial
        )
