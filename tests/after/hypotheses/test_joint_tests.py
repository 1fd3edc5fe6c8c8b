import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlike import *
from rlike.datasets import airquality, mtcars, sleepstudy

FIT = lm("mpg ~ wt + hp + qsec", mtcars)
WEIGHTS = st.lists(st.integers(-9, 9), min_size=4, max_size=4).filter(any)


@given(WEIGHTS, st.floats(-1e6, 1e6))
def test_a_printed_equation_reads_back_as_its_row(weights, rhs):
    test = linearHypothesis(FIT, weights, rhs)
    again = linearHypothesis(FIT, test.heading[2])
    np.testing.assert_allclose(again.value, np.dot(weights, coef(FIT)) - rhs, rtol=1e-12)


@pytest.mark.parametrize(
    "text", ["wt = -2*hp", "wt + 2 hp", "-(wt/2) == hp", "`wt` - -2*hp = 0", "1e-1*wt + .2*hp"]
)
def test_spellings_of_one_hypothesis_give_the_restricted_fit(text):
    expected = anova(lm("mpg ~ I(hp - 2*wt) + qsec", mtcars), FIT)
    np.testing.assert_allclose(linearHypothesis(FIT, text), expected, rtol=1e-10)


def test_names_with_operators_spaces_and_common_starts(frame):
    frame["g"] = frame["g"].map({"a": "0-9", "b": "10 - 19", "c": "10 - 19 + more"})
    fit = lm("y ~ g + x + x:z + cut(w, c(0, 1, 2))", frame)
    test = linearHypothesis(
        fit, ["g10 - 19 + more = g10 - 19", "x:z - x = cut(w, c(0, 1, 2))(1,2]"]
    )
    b = coef(fit).to_numpy()
    np.testing.assert_allclose(test.value, [b[2] - b[1], b[5] - b[3] - b[4]])


def test_labelled_weights_are_matched_by_name():
    weights = pd.Series({"qsec": 1, "wt": -1})
    assert str(linearHypothesis(FIT, weights)) == str(linearHypothesis(FIT, "qsec = wt"))


@pytest.mark.parametrize(
    ("hypotheses", "message"),
    [
        ("weight = 0", "names 'weight', which is not a coefficient"),
        ("wt2 = 0", "names 'wt2'.*Did you mean 'wt'"),
        (["wt = hp", "hp = qsec", "wt - qsec = 1"], "'wt - qsec = 1' is redundant"),
        ("wt * hp = 0", "not one linear equation"),
        ("wt = hp = 0", "not one linear equation"),
        ("wt / 0 = 1", "not one linear equation"),
        ("wt = wt", "involves no coefficient"),
        ("wt >= 0", "one-sided"),
        ([0, 1], "has 2 weights, but needs one for each of the 4"),
        ([], "one hypothesis or more"),
        ([["wt"], [1, 2]], "must be numbers"),
    ],
)
def test_a_faulty_hypothesis_is_named(hypotheses, message):
    with pytest.raises(ArgumentError, match=message):
        linearHypothesis(FIT, hypotheses)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_with_aliasing_only_estimable_hypotheses_are_tested(frame, unit):
    frame["total"] = (frame["x"] + frame["z"]) * unit
    fit, plain = lm("y ~ x + z + total", frame), lm("y ~ x + z", frame)
    np.testing.assert_allclose(linearHypothesis(fit, "x = z"), linearHypothesis(plain, "x = z"))
    for text in ("x = 0", "total = 0"):
        with pytest.raises(ArgumentError, match=f"'{text}' cannot be estimated, since 'total'"):
            linearHypothesis(fit, text)


def test_too_few_clusters_for_a_joint_test():
    with pytest.raises(DataError, match="too few clusters"):
        linearHypothesis(FIT, ["wt", "hp", "qsec"], vcov=vcovCL(FIT, "~ cyl"))


def test_a_covariance_may_cover_only_some_coefficients():
    part, names = vcovHC(FIT).loc[["qsec", "wt"], ["qsec", "wt"]], ["wt", "qsec"]
    np.testing.assert_allclose(coeftest(FIT, part), coeftest(FIT, vcovHC).loc[names])
    np.testing.assert_allclose(coefci(FIT, vcov=part), coefci(FIT, names, vcov=vcovHC))
    assert str(linearHypothesis(FIT, names, vcov=part)) == str(
        linearHypothesis(FIT, names, vcov=vcovHC)
    )
    with pytest.raises(ArgumentError, match="does not cover 'hp'"):
        linearHypothesis(FIT, "hp = wt", vcov=part)


def test_a_joint_test_pickles_and_tidies_to_the_estimate_itself():
    test = pickle.loads(pickle.dumps(linearHypothesis(FIT, "wt = 1")))
    assert tidy(test)["estimate"].item() == pytest.approx(coef(FIT)["wt"])


def test_dropping_a_term_with_gaps_keeps_the_rows():
    fit, complete = lm("Ozone ~ Solar.R + Temp", airquality), na_omit(airquality)
    expected = lrtest(lm("Ozone ~ Solar.R + Temp", complete), lm("Ozone ~ Temp", complete))
    assert str(lrtest(fit, "Solar.R")) == str(expected)
    with pytest.raises(DataError, match="different rows"):
        lrtest(fit, lm("Ozone ~ Temp", airquality))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: waldtest(FIT, lm("mpg ~ disp", mtcars)), "among the other's"),
        (lambda: waldtest(FIT, "disp"), "terms to drop has 'disp'"),
        (lambda: waldtest(FIT, "wt", "hp", vcov=vcovHC(FIT)), "must be a function"),
        (lambda: waldtest(lm("mpg ~ wt + offset(hp)", mtcars), FIT), "offsets"),
        (lambda: linearHypothesis(FIT, "wt = 1", rhs=2), "leave out rhs"),
        (lambda: linearHypothesis(FIT, "wt", vcov=vcovHC, white_adjust=True), "leave out vcov"),
        (lambda: coefci(FIT, type="HC1"), "vcov is not a function"),
        (
            lambda: linearHypothesis(lmer("Reaction ~ (1 | Subject)", sleepstudy), [1], test="F"),
            "error_df",
        ),
    ],
)
def test_what_cannot_be_compared_is_refused(call, message):
    with pytest.raises(ArgumentError, match=message):
        call()


def test_restricted_likelihoods_never_compare_fixed_effects():
    formula = "Reaction ~ Days + (1 | Subject)"
    with pytest.warns(RlikeWarning, match="REML=False"):
        table = lrtest(lmer(formula, sleepstudy), "Days")
    np.testing.assert_allclose(table, lrtest(lmer(formula, sleepstudy, REML=False), "Days"))


@pytest.mark.parametrize("test", [waldtest, lrtest])
@pytest.mark.parametrize("dropped", ["z", "x", ". ~ . - z"])
def test_a_term_with_gaps_stays_when_another_is_dropped(frame, test, dropped):
    gapped = frame.assign(x=frame["x"].mask(frame.index % 9 == 0))
    tables = [test(lm("y ~ x + z", data), dropped) for data in (gapped, gapped.dropna())]
    np.testing.assert_allclose(*tables, rtol=1e-10)
    assert tables[0]["Df"].iloc[1] == -1


def test_an_offset_with_gaps_leaves_when_it_is_dropped(frame):
    gapped = frame.assign(z=frame["z"].mask(frame.index % 9 == 0))
    tables = [lrtest(lm("y ~ x + offset(z)", data), "y ~ 1") for data in (gapped, gapped.dropna())]
    np.testing.assert_allclose(*tables, rtol=1e-10)
