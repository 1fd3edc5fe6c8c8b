"""What users give `polr` and `multinom`, and what they do with the results."""

import pickle

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

from rlike import *
from rlike.datasets import birthwt, housing, mtcars

both = pytest.mark.parametrize("model", [polr, multinom])


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("as.character(y) ~ x", "is text, which has no order.*ordered=True"),
        ("factor(as.character(y)) ~ x", "alphabetical order: 'high', 'low', 'mid', 'none'"),
        ("ordered(as.character(y)) ~ x", "alphabetical order"),
        ("factor(as.character(y), ordered = TRUE) ~ x", "alphabetical order"),
        ("factor(as.character(5 * w)) ~ x", "alphabetical order: '0', '10', '15', '5'"),
        ("w ~ x", r'write "factor\(w\) ~'),
        ("cbind(w, w) ~ x", "needs a factor"),
        ("x > 0 ~ z", "use glm"),
        ("factor(x) ~ z", "150 classes on 150 rows"),
    ],
)
def test_polr_refuses_a_response_without_an_order(survey, formula, message):
    with pytest.raises(DataError, match=message):
        polr(formula, survey)


def test_polr_takes_any_factor_whose_order_was_chosen(survey):
    expected = deviance(polr("y ~ x", survey))
    for levels, ordered in [
        (["none", "low", "mid", "high"], False),
        (["absent", "mild", "moderate", "severe"], True),
        (list("abcd"), False),
        (["grade 1", "grade 2", "grade 3", "grade 4"], False),
    ]:
        y = pd.Categorical.from_codes(survey["y"].cat.codes, levels, ordered)
        assert deviance(polr("y ~ x", survey.assign(y=y))) == pytest.approx(expected)
    inline = 'ordered(as.character(y), c("none", "low", "mid", "high")) ~ x'
    assert deviance(polr(inline, survey)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: multinom("x ~ z", d), "Is it an ID"),
        (lambda d: multinom("y ~ x", d[d["y"] == "low"]), "two or more classes"),
        (lambda d: multinom("y ~ x + offset(z)", d), "only for two classes"),
        (lambda d: multinom("cbind(w, x) ~ z", d), "none may be negative"),
        (lambda d: multinom("factor(1:150 %% 20) ~ factor(1:150 %% 120)", d), "up to 2,000"),
        (lambda d: multinom("y ~ x", d, maxit=0), "maxit must be"),
        (lambda d: polr("y ~ x", d, method="tobit"), "method must be one of"),
        (lambda d: polr("y ~ x", d, start=[0, 3, 2, 1]), "must increase"),
        (lambda d: polr("y ~ x", d, start=[0]), "4 in all"),
        (lambda d: anova(polr("y ~ x", d)), "two or more fits"),
        (lambda d: anova(polr("y ~ 1", d), polr("y ~ x", d, method="probit")), "methods"),
        (lambda d: anova(polr("y ~ 1", d), multinom("y ~ x", d)), "cannot compare"),
        (lambda d: predict(polr("y ~ x", d), se_fit=True), "no use for 'se_fit'"),
        (lambda d: residuals(polr("y ~ x", d)), "does not apply"),
        (lambda d: vif(multinom("y ~ x + z", d)), "does not apply"),
        (lambda d: poTest(multinom("y ~ x", d)), "does not apply"),
        (lambda d: poTest(polr("y ~ x", d, method="probit")), "logistic"),
        (lambda d: poTest(polr("y ~ g", d[(d["g"] != "c") | (d["y"] != "high")])), "above 'mid'"),
        (lambda d: plot_probabilities(polr("y ~ x", d), "z"), "The model has 'x'"),
        (lambda d: plot_probabilities(polr("y ~ x", d), at=dict(g="a")), "at has 'g'"),
    ],
)
def test_refusals_name_the_cause(survey, call, message):
    with pytest.raises(RlikeError, match=message):
        call(survey)


def test_an_unfinished_fit_says_so(survey):
    with pytest.warns(RlikeWarning, match="did not converge in 2 iterations"):
        assert "did not converge" in str(summary(multinom("y ~ x", survey, maxit=2)))


@both
def test_unused_levels_aliased_columns_and_gaps(survey, model):
    dirty = survey.assign(y=survey["y"].cat.set_categories(["never", *survey["y"].cat.categories]))
    dirty.loc[dirty.index[:3], "x"] = np.nan
    dirty.loc[dirty["w"] == 0, "y"] = "never"
    fit = model("y ~ x + I(2 * x)", dirty, "w", na_action=na_exclude)
    clean = model("y ~ x", survey.iloc[3:], "w")
    assert_allclose(tidy(fit).dropna()["std.error"].to_numpy(float), tidy(clean)["std.error"])
    assert np.isnan(coef(fit)["I(2 * x)"]).all() and "not defined because" in str(summary(fit))
    assert predict(fit).isna().tolist() == [True] * 3 + [False] * 147
    assert_allclose(fitted(fit).iloc[3:], fitted(clean))
    assert np.isnan(np.asarray(confint(fit, "I(2 * x)"))).all()
    assert_allclose(Anova(update(fit, ". ~ x")), Anova(clean))


@both
def test_rows_that_the_fit_cannot_estimate_are_missing(survey, model):
    fit = model("y ~ x + twice", survey.assign(twice=2 * survey["x"]))
    with pytest.warns(RlikeWarning, match="cannot estimate"):
        found = predict(fit, data_frame(x=[1, 1, None], twice=[2, 3, 0]))
    assert found.isna().tolist() == [False, True, True]


@both
def test_predicted_classes_join_and_compare_with_the_data(survey, model):
    fit = model("y ~ x + g", survey)
    best = fitted(fit).idxmax(axis=1)
    shuffled = survey.sort_values("x").assign(guess=predict(fit))
    assert (shuffled["guess"].astype(str) == best[shuffled.index]).all()
    assert (predict(fit) == survey["y"]).sum() == (best == survey["y"].astype(str)).sum()
    assert (survey["y"] == predict(fit)).sum() == np.trace(table(predict(fit), survey["y"]))
    ordered = pl.col("y").cast(str).cast(pl.Enum(list(survey["y"].cat.categories)))
    unlabelled = model("y ~ x + g", pl.from_pandas(survey).with_columns(ordered))
    assert (survey.assign(guess=predict(unlabelled))["guess"].astype(str) == best).all()
    assert_allclose(survey.assign(p=predict(unlabelled, type="p")["low"])["p"], fitted(fit)["low"])
    assert predict(fit, survey.iloc[:1], type="probs").shape == (1, 4)
    assert len(predict(fit, survey.iloc[:0])) == 0


def test_classes_keep_their_values():
    for fit in (multinom("gear ~ qsec", mtcars), polr("factor(gear) ~ qsec", mtcars)):
        assert ((predict(fit) == mtcars["gear"]) == (predict(fit).astype(int) == mtcars.gear)).all()
        assert (predict(fit) == 3).sum() == (predict(fit) == "3").sum() > 0
        assert (fitted(fit).idxmax(axis=1) == predict(fit)).all()
        assert fitted(fit)[3].equals(predict(fit, type="probs")["3"])
    assert (tidy(multinom("gear ~ qsec", mtcars))["y.level"] == 4).sum() == 2
    table = coef(multinom("gear ~ qsec", mtcars))
    assert table.loc[4, "qsec"] == table.loc["4", "qsec"]
    logical = multinom("am == 1 ~ wt", mtcars)
    assert (predict(logical) == (mtcars["am"] == 1)).sum() == 29


def test_the_usual_script_for_p_values_and_odds_ratios():
    fit = polr("Sat ~ Infl + Cont", housing, weights="Freq")
    ctable = coef(summary(fit))
    p = 2 * pnorm(abs(ctable["t value"]), lower_tail=False)
    assert_allclose(cbind(ctable, p=p)["p"], tidy(fit, p_values=True)["p.value"])
    ratios = np.exp(cbind(dict(OR=coef(fit)), confint(fit)))
    found = tidy(fit, conf_int=True, exponentiate=True)
    assert_allclose(ratios, found[["estimate", "conf.low", "conf.high"]][:3].to_numpy(float))
    assert found["coef.type"].tolist() == ["coefficient"] * 3 + ["scale"] * 2
    result = summary(multinom("Sat ~ Infl + Cont", housing, weights="Freq"))
    p = 2 * (1 - pnorm(abs(result.coefficients / result.standard_errors)))
    found = tidy(result.fit).set_index(["y.level", "term"])["p.value"]
    assert p.loc["High", "ContHigh"] == pytest.approx(found["High", "ContHigh"])
    assert confint(result.fit)["ContHigh", "2.5 %", "High"] == pytest.approx(0.12498, abs=1e-4)


@both
def test_stepwise_selection_and_tables_of_fits(survey, model):
    chosen = step(model("y ~ x + z", survey, "w"), "~ . + g", trace=0, k=8)
    assert "x" in chosen.terms.term_labels and "z" not in chosen.terms.term_labels
    shown = str(stargazer(chosen, type="text"))
    assert ("none|low" if model is polr else "high") in shown
    assert glance(chosen)["deviance"].item() == deviance(chosen)
    assert augment(chosen)[".fitted"].tolist() == predict(chosen).tolist()


@pytest.mark.parametrize("method", ["logistic", "loglog"])
def test_fits_and_their_means_pickle(survey, method):
    fit = polr("y ~ x + g", survey, method=method)
    results = summary(fit), summary(multinom("y ~ x", survey)), poTest(polr("y ~ x", survey))
    for one in (*results, emmeans(fit, "~ cut", mode="linear.predictor", type="response")):
        assert str(pickle.loads(pickle.dumps(one))) == str(one)


@pytest.mark.parametrize(
    ("model", "response"),
    [(polr, "y"), (multinom, "text"), (multinom, "number"), (multinom, "cbind(w, number, 1)")],
)
def test_dask_prints_what_memory_prints(survey, model, response):
    table = survey.assign(text=survey["y"].astype(str), number=5 * survey["y"].cat.codes)
    table = table.sort_values("y", ascending=False, ignore_index=True)  # Partitions lack classes.
    table.loc[50:99, "x"] = np.nan  # And one is empty.
    found = []
    for data in (table, dd.from_pandas(table, 3)):
        with dask.config.set(scheduler="synchronous"):
            fit = model(f"{response} ~ x", data)
            rows = dask.compute(fitted(fit), predict(fit), predict(fit, data, type="probs"))
            found.append([f"{summary(fit)}{sandwich(fit).round(6)}", *rows])
    assert found[0][0] == found[1][0]
    assert found[0][2].tolist() == found[1][2].tolist()
    assert_allclose(found[0][1], found[1][1])
    assert_allclose(found[0][3], found[1][3])


@both
def test_the_plot_draws_the_predicted_probabilities(survey, model):
    fit = model("y ~ x + g", survey)
    ax = plot_probabilities(fit, at=dict(g="b"))
    across = ax.lines[0].get_xdata()
    expected = predict(fit, data_frame(x=across, g="b"), type="probs")
    assert_allclose([one.get_ydata() for one in ax.lines], expected.T)
    assert [one.get_text() for one in ax.get_legend().get_texts()] == list(fit.lev)
    ax = plot_probabilities(fit, "g")
    means = emmeans(fit, "~ y | g", mode="prob")
    assert [one.get_text() for one in ax.get_xticklabels()] == list("abc")
    bars = [one.get_segments() for one in ax.collections if hasattr(one, "get_segments")]
    low, high = np.concatenate(bars)[:, :, 1].T
    p, error = (means[name].to_numpy().reshape(3, 4).T.ravel() for name in ("prob", "SE"))
    assert_allclose(
        np.log(high / (1 - high) / (low / (1 - low))), 2 * 1.959964 * error / (p - p * p), 1e-6
    )


def test_the_plot_takes_a_number_that_is_used_as_a_factor():
    ax = plot_probabilities(polr("factor(pmin(ftv, 2)) ~ factor(race) + lwt", birthwt))
    assert [one.get_text() for one in ax.get_xticklabels()] == ["1", "2", "3"]


@pytest.mark.parametrize(
    "labels",
    [
        ["low", "mid", "high"],
        ["Disagree", "Neutral", "Agree"],
        ["poor", "fair", "good"],
        ["5", "10", "15"],
    ],
)
def test_a_stored_factor_whose_sorting_scrambled_its_scale_is_refused(labels):
    data = dict(y=pd.Categorical(labels * 5), x=np.sin(np.arange(15)))
    with pytest.raises(DataError, match="alphabetical order"):
        polr("y ~ x", data)


def test_a_stored_factor_whose_order_happens_to_be_alphabetical_is_taken():
    y, x = pd.Categorical(["mild", "moderate", "severe"] * 5), np.sin(np.arange(15))
    with pytest.warns(RlikeWarning, match="'mild', 'moderate', 'severe'"):
        fit = polr("y ~ x", dict(y=y, x=x))
    assert coef(fit).equals(coef(polr("y ~ x", dict(y=y.as_ordered(), x=x))))
