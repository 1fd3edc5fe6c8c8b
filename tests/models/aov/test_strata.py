import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlike import *
from rlike import datasets
from rlike.datasets import iris, npk, oats, sleepstudy, warpbreaks

SPLIT_PLOT = "Y ~ N*V + Error(B/V)"


def repeated(subjects, seed=0, kept=1.0):
    random = np.random.default_rng(seed)
    data = pd.DataFrame(product(range(subjects), "abc", "pq", "uv"), columns=list("sabc"))
    data = data.assign(s=data["s"].astype("category"), y=random.normal(size=len(data)))
    return data[random.uniform(size=len(data)) < kept]


@settings(max_examples=25)
@given(
    st.sampled_from(["s", "s/a/b", "s/(a*b)", "s/(a*b*c)", "s + a", "a:b + s:a + s:c", "s*a"]),
    st.sampled_from([1, 0.9, 0.5]),
    st.integers(0, 99),
    st.sampled_from([5, 25]),  # Few subjects take dense matrices, and more take sparse ones.
)
def test_strata_are_the_sequential_sums_of_the_error_terms(errors, kept, seed, subjects):
    data = repeated(subjects, seed, kept)
    expected = summary(aov(f"y ~ {errors}", data))
    table = tidy(aov(f"y ~ Error({errors})", data))
    assert table["df"].tolist() == expected["Df"].tolist()
    np.testing.assert_allclose(table["sumsq"], expected["Sum Sq"], atol=1e-10)


def test_many_subjects_get_no_columns():
    data = repeated(6000).query("c == 'u'")
    table = tidy(aov("y ~ a*b + Error(s/(a*b))", data)).set_index("term")
    means = data.pivot_table("y", "s", "b", observed=True)
    paired = t_test(means["p"], means["q"], paired=True)
    assert table.loc["b", "p.value"] == pytest.approx(paired.p_value)


@pytest.mark.parametrize("covariate", ["I(x * 1e-9)", "I(x + 1e9)"])
def test_the_units_of_a_covariate_do_not_matter(covariate):
    data = oats.assign(x=np.arange(72) % 7)
    found, expected = (tidy(aov(f"Y ~ {x} + N + Error(B/V)", data)) for x in (covariate, "x"))
    np.testing.assert_allclose(found["sumsq"], expected["sumsq"], rtol=1e-8)


@pytest.mark.parametrize("contrast", ["contr.treatment", "contr.helmert"])
def test_means_have_the_errors_that_emmeans_gives_in_r(contrast):
    fit = aov(SPLIT_PLOT, oats.drop([1, 6, 30]), contrasts={"N": contrast})
    with pytest.warns(RlikeWarning, match="interacts"):
        means = summary(emmeans(fit, "~ V"))
    np.testing.assert_allclose(
        means["emmean"], 103.7536232 + np.array([3.6041667, 5.9469401, -9.5511068])
    )
    np.testing.assert_allclose(means["SE"][:2] ** 2, 8.042975 + np.array([25.73194, 21.5103]), 1e-6)
    assert means["df"].round(1).tolist() == [10.9, 11.0, 11.0]


def test_means_with_a_covariate_average_to_the_grand_mean():
    fit = aov("Y ~ N + V + x + Error(B/V)", oats.assign(x=10 + np.sin(np.arange(72))))
    assert summary(emmeans(fit, "~ N"))["emmean"].mean() == pytest.approx(oats["Y"].mean())


def test_strata_are_reached_by_name_and_survive_pickling_and_update():
    fit = pickle.loads(pickle.dumps(aov(SPLIT_PLOT, oats)))
    assert (fit["B:V"].df_residual, fit.Within.df_residual) == (10, 45)
    assert str(summary(fit)["Error: Within"]) == str(summary(fit.Within))
    assert update(fit, ". ~ . - N:V").Within.df_residual == 51


def test_the_parts_of_a_split_interaction_add_up():
    split = {"N": {"a": 1, "b": [2, 3]}, "V": {"x": 1, "y": 2}}
    table = summary(aov("Y ~ N*V", oats), split=split)[["Df", "Sum Sq"]]
    np.testing.assert_allclose(table.filter(like="N:V: ", axis=0).sum(), table.loc["N:V"])


def test_with_one_degree_of_freedom_the_four_tests_agree():
    fit = manova("cbind(Sepal.Length, Sepal.Width, Petal.Width) ~ Petal.Length", iris)
    tests = [summary(fit, test=name)["approx F"].iloc[0] for name in "PWHR"]
    np.testing.assert_allclose(tests, tests[0])


def test_a_balanced_term_shows_its_true_replicates_in_an_unbalanced_design():
    data = warpbreaks.assign(third=np.arange(54) % 4 == 0)
    tables = model_tables(aov("breaks ~ wool*tension + third", data), "means")
    assert (tables.n["wool:tension"] == 9).all(axis=None)
    assert str(tables).count("rep  9.00  9.00  9.00") == 2
    with pytest.warns(RlikeWarning, match="no standard errors"):
        assert model_tables(aov("breaks ~ third", data), se=True).se is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: aov("Reaction ~ Days + Error(Subject/Days)", sleepstudy), r"factor\(Days\)"),
        (lambda: aov("Y ~ N + Error(B) + Error(V)", oats), "one Error"),
        (lambda: aov(SPLIT_PLOT, oats, weights="Y"), "both weights and Error"),
        (lambda: residuals(aov(SPLIT_PLOT, oats)), "does not apply to a fit with Error"),
        (lambda: predict(aov(SPLIT_PLOT, oats), oats), "does not apply to a fit with Error"),
        (lambda: TukeyHSD(aov(SPLIT_PLOT, oats)), "does not apply to a fit with Error"),
        (lambda: model_tables(aov(SPLIT_PLOT, oats[1:])), "'N' is in several"),
        (lambda: summary(aov("Y ~ N", oats), split={"V": {"a": 1}}), "split names 'V'"),
        (lambda: summary(aov("Y ~ N", oats), split={"N": {"a": 0}}), "count from 1 to 3"),
        (lambda: manova("yield ~ N", npk), "several responses"),
        (lambda: summary(manova("cbind(Y, 2*Y) ~ N", oats)), "collinear"),
        (lambda: aov(lm("Y ~ N", oats), oats), "no use for 'data'"),
    ],
)
def test_what_aov_cannot_do_says_why(call, message):
    with pytest.raises(RlikeError, match=message):
        call()


@pytest.mark.parametrize("errors", ["B/V", "B/(N + V)", "B/(N * V)"])
def test_a_stratums_residuals_have_its_sum_of_squares(errors):
    fit = aov(f"Y ~ N + V + Error({errors})", oats, subset="Y > 65")
    for name, table in summary(fit).items():
        stratum = pickle.loads(pickle.dumps(fit[name.removeprefix("Error: ")]))
        parts = [np.square(one).sum() for one in (fitted(stratum), residuals(stratum))]
        rss = table["Sum Sq"].to_numpy()[table.index == "Residuals"].sum()
        assert parts == pytest.approx([table["Sum Sq"].sum() - rss, rss], abs=1e-8)


def test_type_three_tests_of_several_responses_do_not_depend_on_the_contrasts():
    formula, summed = "cbind(Y, log(Y)) ~ N * V", dict.fromkeys("NV", "contr.sum")
    tables = [Manova(lm(formula, oats[5:], contrasts=one), 3) for one in (None, summed)]
    np.testing.assert_allclose(*tables, rtol=1e-7)


def test_the_fit_of_each_response_is_made_after_edits_and_pickling_as_it_would_have_been(frame):
    expected = coef(manova("cbind(y, x) ~ g", frame, subset="z > -1"))
    fit = manova("cbind(y, x) ~ g", frame, subset="z > -1")
    restored = pickle.loads(pickle.dumps(fit))
    frame.loc[:, ["y", "x"]] = 0.0
    assert coef(fit).equals(expected) and coef(restored).equals(expected)
    assert resid(restored).equals(resid(fit)) and resid(fit).abs().to_numpy().min() > 0


@pytest.mark.parametrize("error", ["Subject", "Subject/day"])
def test_a_missing_cell_is_named_in_both_printouts(error):
    whole = datasets.sleepstudy.assign(day=lambda d: d.Days.astype("category"))
    gapped = whole.assign(Reaction=whole.Reaction.mask(whole.index == 13))
    formula = f"Reaction ~ day + Error({error})"
    for shown in (repr, lambda fit: repr(summary(fit))):
        assert "Note" not in shown(aov(formula, whole))
        assert " ".join(shown(aov(formula, gapped)).split()).endswith(
            "Note: Subject '309' lacks some cells of day, so effects are split between the strata "
            "and these tests can mislead. lmer() with (1 | Subject) allows for missing cells."
        )
