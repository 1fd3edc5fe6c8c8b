import pickle
import re
import runpy
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from rlike import *
from rlike.datasets import ToothGrowth, airquality, birthwt, iris, mtcars, warpbreaks
from rlike.engine.rows.on_dask import DaskRows


@pytest.mark.parametrize("given_as", [binomial, binomial(), "binomial", binomial("logit")])
def test_a_family_is_a_function_a_call_or_a_name(given_as):
    assert_allclose(coef(glm("am ~ wt", given_as, mtcars)), [12.04036966, -4.02396995])


@pytest.mark.parametrize("response", ["hit == 1", "factor(hit)", "word", "cbind(hit, 1 - hit)"])
def test_binary_responses_agree(outcomes, response):
    data = outcomes.assign(word=np.where(outcomes["hit"], "yes", "no"))
    for table in (data, data.iloc[::-1], pl.from_pandas(data)):
        fit, plain = glm(f"{response} ~ x", binomial, table), glm("hit ~ x", binomial, data)
        assert_allclose([*coef(fit), AIC(fit)], [*coef(plain), AIC(plain)])


def test_rows_without_trials_do_not_count(outcomes):
    data = outcomes.copy()
    data.loc[:4, ["hits", "trials"]] = 0
    fit, rest = (glm("cbind(hits, trials - hits) ~ x", binomial, one) for one in (data, data[5:]))
    assert (nobs(fit), fit.df_null) == (55, 54)
    assert_allclose([BIC(fit), *rstandard(fit)], [BIC(rest), *rstandard(rest)])
    assert str(drop1(fit, test="Rao")) == str(drop1(rest, test="Rao"))


@pytest.mark.parametrize(
    ("formula", "kind", "message"),
    [
        ("Species ~ Petal.Width", binomial, "'Species' has the levels 'setosa', 'versicolor'"),
        ("Petal.Width ~ 1", binomial, "'Petal.Width' must be from 0 to 1 for binomial"),
        ("I(Petal.Width - 1) ~ 1", poisson, "must be 0 or more for poisson"),
        ("I(Petal.Width - 0.1) ~ 1", Gamma, "must be above 0 for Gamma"),
        ("cbind(Petal.Width, -Petal.Width) ~ 1", binomial, "none may be negative"),
        ("cbind(Petal.Width, Petal.Length) ~ 1", poisson, "has 2 columns"),
        ("cbind(0 * Petal.Width, 0) ~ 1", binomial, "has no trials"),
        ("Species ~ 1", poisson, "'Species' is a factor"),
    ],
)
def test_a_response_out_of_range_is_refused(formula, kind, message):
    with pytest.raises(DataError, match=message):
        glm(formula, kind, iris)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: glm("am ~ wt", mtcars), "family comes before the data"),
        (lambda: glm("am ~ wt", "logistic", mtcars), "family must be one of"),
        (lambda: glm("am ~ wt", binomial("tanh"), mtcars), "link must be one of"),
        (lambda: glm("am ~ wt", binomial, mtcars, start=[1]), "'wt': 2 in all"),
        (lambda: glm("am ~ wt", binomial, mtcars, maxit=0), "must be above 0"),
        (lambda: glm("am ~ wt", binomial, mtcars, control={"steps": 3}), "no argument 'steps'"),
        (lambda: step(glm("am ~ wt", quasibinomial, mtcars)), "has no AIC"),
        (lambda: predict(glm("am ~ wt", binomial, mtcars), interval="pred"), "normal errors"),
        (lambda: anova(*(glm("carb ~ wt", f, mtcars) for f in (poisson, Gamma))), "and Gamma"),
        (lambda: anova(glm("carb ~ 1", data=mtcars), lm("carb ~ wt", mtcars)), "from lm"),
    ],
)
def test_wrong_arguments_are_refused(call, message):
    with pytest.raises(ArgumentError, match=message):
        call()


def test_fractional_counts_warn():
    with pytest.warns(RlikeWarning, match="mpg does not give whole counts"):
        assert glm("mpg ~ wt", poisson, mtcars).aic == np.inf


@pytest.mark.parametrize(
    "function",
    [
        *(coef, vcov, fitted, deviance, sigma, logLik, AIC, BIC, nobs, df_residual, vif),
        *(hatvalues, rstandard, rstudent, cooks_distance, dffits, dfbetas, covratio, vcovHC),
        lambda m: residuals(m, "deviance"),
        lambda m: residuals(m, "partial"),
        lambda m: summary(m).coefficients,
        lambda m: predict(m, interval="prediction"),
        lambda m: predict(m, airquality, interval="confidence"),
        lambda m: predict(m, type="terms", se_fit=True).se_fit,
        lambda m: drop1(m, test="F").iloc[:, -2:],
        lambda m: add1(m, "~ . + Day", test="Chisq").iloc[:, -1],
        lambda m: anova(m)["Pr(>F)"].dropna(),
        lambda m: anova(update(m, ". ~ . - Wind"), m)["F"],
        lambda m: Anova(m, **({} if m.has_exact_tests else {"test_statistic": "F"})),
        lambda m: coef(step(m, "~ . + Day", trace=0)),
        lambda m: tidy(m).iloc[:, 1:],
        lambda m: simulate(update(m, na_action=na_omit), seed=1),
    ],
)
def test_a_gaussian_glm_is_lm(function):
    formula = "Ozone ~ Wind + Temp + factor(Month) + offset(Day)"
    given = {"data": airquality, "weights": "Day - 1", "na_action": na_exclude}
    found, expected = function(glm(formula, **given)), function(lm(formula, **given))
    assert_allclose(np.asarray(found, float), np.asarray(expected, float), 1e-8, 1e-10)


@settings(max_examples=25)
@given(st.floats(-100, 100), st.floats(-1e6, 1e6), st.sampled_from([binomial, poisson]))
def test_units_do_not_matter(power, shift, kind):
    plain = glm("low ~ lwt + smoke", kind, birthwt)
    moved = glm("low ~ I((lwt + shift) * 10^power) + smoke", kind, birthwt)
    assert moved.iter == plain.iter
    assert_allclose(*(summary(one).coefficients.iloc[1:, 2] for one in (moved, plain)), 1e-7)


def test_intervals_on_the_response_scale_are_those_of_the_link():
    fit = glm("mpg ~ wt", Gamma, mtcars)
    new = data_frame(wt=[3, -0.5])
    link = predict(fit, new, interval="confidence").to_numpy()
    means = predict(fit, new, type="response", interval="confidence").to_numpy()
    assert_allclose(means[0], 1 / link[0, [0, 2, 1]])
    assert link[1, 1] < 0 < link[1, 0] and means[1, 2] == np.inf


def test_a_fit_pickles():
    fit = glm("supp ~ len", binomial("probit"), ToothGrowth)
    copy = pickle.loads(pickle.dumps(summary(fit)))
    assert str(copy) == str(summary(fit))
    assert_allclose(confint(copy.fit), confint(fit))


def test_type_iii_does_not_depend_on_the_coding():
    sums = {"wool": "contr.sum", "tension": "contr.helmert"}
    for model in (lm, lambda *given, **named: glm(given[0], poisson, given[1], **named)):
        plain = Anova(model("breaks ~ wool * tension", warpbreaks), type=3)
        coded = Anova(model("breaks ~ wool * tension", warpbreaks, contrasts=sums), type=3)
        assert_allclose(plain, coded)
        assert "with sum-to-zero contrasts" in str(plain) and "sum-to-zero" not in str(coded)


def test_draws_have_the_family_s_moments():
    for fit in (
        glm("mpg ~ wt", Gamma, mtcars),
        glm("mpg ~ wt", inverse_gaussian, mtcars),
        glm_nb("hp ~ wt", mtcars),
    ):
        spread = np.sqrt(fit.dispersion * family(fit).variance(fitted(fit)))
        scores = simulate(fit, 2000, 1).sub(fitted(fit), axis=0).div(spread, axis=0).to_numpy()
        assert_allclose([scores.mean(), scores.std()], [0, 1], atol=0.02)


@pytest.mark.filterwarnings("ignore::rlike.RlikeWarning")
@pytest.mark.parametrize(
    ("formula", "kind"),
    [
        ("word ~ x + g", binomial),
        ("cbind(hits, trials - hits) ~ x + g + offset(z)", quasibinomial),
        ("I(count * (g != 'c')) ~ x + g", poisson),
        ("size ~ z + g", Gamma),
        ("hit ~ x", binomial("log")),
        ("count ~ x", None),
    ],
)
def test_dask_prints_what_memory_prints(outcomes, formula, kind):
    import dask
    import dask.dataframe

    table = outcomes.assign(word=np.where(outcomes["hit"], "yes", "no"))
    table = table.sort_values(["g", "hit"], ignore_index=True)
    table.loc[20:39, "x"] = np.nan  # So that a partition is empty.
    found = []
    for data in (table, dask.dataframe.from_pandas(table, 3)):
        with dask.config.set(scheduler="synchronous"):
            fit = glm(formula, kind, data) if kind else glm_nb(formula, data)
            rows = dask.compute(residuals(fit), predict(fit, type="response"))
            found.append((f"{summary(fit)}{anova(fit)}", pd.concat(rows)))
    assert found[0][0] == found[1][0]
    assert_allclose(found[0][1], found[1][1], atol=1e-6)


def test_dask_takes_one_pass_for_each_iteration(monkeypatch):
    import dask.dataframe

    passes, reduce = [], DaskRows.reduce
    monkeypatch.setattr(DaskRows, "reduce", lambda *given: passes.append(1) or reduce(*given))
    with dask.config.set(scheduler="synchronous"):
        fit = glm("low ~ lwt + smoke", binomial, dask.dataframe.from_pandas(birthwt, 2))
        assert "AIC: 230.34" in str(summary(fit))
    assert len(passes) == fit.iter + 1


@pytest.mark.parametrize("width", [3, 150])
def test_memory_does_not_grow_with_the_width(width):
    random = np.random.default_rng(0)
    data = pd.DataFrame({f"x{place}": random.random(50_000) for place in range(width)})
    data["y"] = random.poisson(1, 50_000)
    tracemalloc.start()
    with ThreadPoolExecutor(1) as pool:  # Off the main thread, one block is held at a time.
        pool.submit(glm, "y ~ .", poisson, data).result()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    copied = data.memory_usage().sum()  # A fit owns its columns.
    assert peak < 100 * len(data) + 16e6 + copied


def test_the_example_runs_from_data_to_a_plot(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(Path(__file__).parents[3] / "examples/logistic_regression.py"))
    assert re.search(r"smokeyes\W+2.817\W+1.324\W+6.228", capsys.readouterr().out)
    assert (tmp_path / "low_birth_weight.png").exists()


def test_a_known_theta_gives_the_fit_that_estimated_it():
    free = glm_nb("breaks ~ wool + tension", warpbreaks)
    held = glm("breaks ~ wool + tension", negative_binomial(free.theta), warpbreaks, epsilon=1e-14)
    assert_allclose(coef(held), coef(free), 1e-6)
    assert_allclose(AIC(held), AIC(free) - 2)
    assert_allclose(summary(held, dispersion=1).coefficients, summary(free).coefficients, 1e-3)


def test_influence_has_both_kinds_of_residual():
    found = influence(fit := glm("am ~ wt", binomial, mtcars))
    assert list(found) == ["hat", "coefficients", "sigma", "dev.res", "pear.res"]
    assert_allclose(found.pear_res, residuals(fit, "pearson"))


def test_a_tidy_summary_keeps_the_dispersion_that_it_was_given():
    fit = glm("carb ~ wt + I(2 * wt)", quasipoisson, mtcars)
    given = summary(update(fit, family=poisson), dispersion=fit.dispersion)
    table, estimated = tidy(given, conf_int=True), tidy(fit, conf_int=True)
    assert table["term"].tolist() == estimated["term"].tolist()[:2]
    assert_allclose(table.iloc[:, 1:5], coef(given), 1e-14)
    assert_allclose(table.iloc[:, 5:], estimated.iloc[:2, 5:].astype(float), 1e-12)


def test_a_family_s_functions_keep_labels_and_follow_them():
    fit = glm("carb ~ wt", poisson, mtcars)
    kind = family(fit)
    assert kind.linkinv(predict(fit)).equals(fitted(fit))
    assert_allclose(kind.dev_resids(fit.y, fitted(fit)[::-1]), residuals(fit) ** 2)
    unlabelled = predict(glm("carb ~ wt", poisson, mtcars.to_dict("list")))
    assert_allclose(mtcars.assign(mu=kind.linkinv(unlabelled))["mu"], fitted(fit))
    assert np.isnan(kind.variance(airquality["Ozone"])).sum() == 37
