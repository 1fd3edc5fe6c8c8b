import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest

from rlike import *
from rlike.datasets import cars


@pytest.mark.parametrize("test", [dwtest, bgtest])
def test_order_by_is_sorting_the_rows(frame, test):
    frame.loc[4, "x"] = np.nan
    frame["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(frame["z"].rank(), "D")
    fit, expected = lm("y ~ x", frame), test(lm("y ~ x", frame.sort_values("z")))
    for order_by in ("~ z", "day", frame["z"][::-1], frame["z"].to_numpy(), pl.Series(frame["z"])):
        assert test(fit, order_by=order_by).p_value == pytest.approx(expected.p_value)
    assert test(fit, order_by="~ z", data=frame[::-1]).p_value == pytest.approx(expected.p_value)


def test_weights_count_as_in_the_transformed_model(frame):
    frame["w"] = frame["w"].mask(frame.index == 9, 0)
    fit = lm("y ~ x", frame, weights="w")
    scaled = lm("I(y * sqrt(w)) ~ 0 + sqrt(w) + I(x * sqrt(w))", frame.drop(9))
    for options in ({}, {"order": 2, "type": "F", "fill": None}):
        assert bgtest(fit, **options).p_value == pytest.approx(bgtest(scaled, **options).p_value)
    cubic = anova(fit, lm("y ~ poly(x, 3)", frame, weights="w"))
    assert resettest(fit).p_value == pytest.approx(cubic["Pr(>F)"][2])


def test_reset_counts_only_the_powers_that_add_something(frame):
    frame["binary"] = (frame["z"] > 0) * 1
    assert resettest("y ~ x + binary", type="regressor", data=frame).parameter.tolist() == [2, 55]


def test_reset_does_not_depend_on_the_origin(frame):
    far = resettest(lm("I(y + 1e6) ~ I(x + 1e5)", frame), type="regressor")
    assert far.p_value == pytest.approx(resettest(lm("y ~ x", frame)).p_value, rel=1e-6)


def test_a_variance_formula_without_an_intercept_gets_one(frame):
    fit = lm("y ~ x", frame)
    for terms in ("z", "g + z"):
        expected = ncvTest(fit, f"~ {terms}")
        assert ncvTest(fit, f"~ 0 + {terms}").p == pytest.approx(expected.p)


def test_levene_trims_in_a_formula_too(frame):
    by_columns = leveneTest(frame["y"], frame["g"], center="mean", trim=0.2)
    np.testing.assert_allclose(leveneTest("y ~ g", frame, "mean", trim=0.2), by_columns)
    np.testing.assert_allclose(leveneTest("y ~ g", frame, np.median), leveneTest("y ~ g", frame))


def test_outliers_keep_their_labels(frame):
    frame.index = [f"row {n}" for n in range(60)]
    frame.loc["row 3", "x"], frame.loc["row 40", "y"] = np.nan, 99
    fit = lm("y ~ x", frame, na_action=na_exclude)
    assert outlierTest(fit).rstudent.to_dict() == {"row 40": rstudent(fit)["row 40"]}
    assert "row 40" in summary(influence_measures(fit)).index


@pytest.mark.parametrize("check", [ncvTest, outlierTest, lambda m: summary(influence_measures(m))])
def test_results_pickle(check):
    result = check(lm("dist ~ speed", cars))
    assert str(pickle.loads(pickle.dumps(result))) == str(result)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: bgtest(lm("y ~ x", d), order=0), "order from 1"),
        (lambda d: bgtest(lm("y ~ x", d), order_by="~ x + z"), "one variable"),
        (lambda d: dwtest(lm("y ~ x", d), order_by=[1, 2]), "has 2 rows"),
        (lambda d: resettest(lm("y ~ g", d)), "does not span"),
        (lambda d: resettest(lm("y ~ x", d), power=1), "from 2"),
        (lambda d: ncvTest(lm("y ~ 1", d)), "a predictor"),
        (lambda d: ncvTest(glm("w ~ x", Gamma, d)), "does not apply"),
        (lambda d: outlierTest(lm("y ~ x", d[:3])), "two residual degrees"),
        (lambda d: leveneTest("y ~ x", d), r"write factor\(x\)"),
        (lambda d: leveneTest("y ~ g + I(z > 0)", d), "crossed"),
        (lambda d: leveneTest("y ~ g", d, trim=0.1), "no use for 'trim'"),
        (lambda d: leveneTest(d["y"], ["a"] * 60), "two groups"),
    ],
)
def test_what_cannot_be_checked_says_why(frame, call, message):
    with pytest.raises(RlikeError, match=message):
        call(frame)


@pytest.mark.parametrize("function", [dwtest, vcovCL])
def test_memory_does_not_grow_with_rows_times_columns(function):
    rows = np.arange(40_000)
    fit = lm("y ~ factor(g)", {"y": np.sin(rows**2.0), "g": rows % 200})
    tracemalloc.start()
    function(fit)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 40_000 * 200 / 3


@pytest.mark.parametrize("check", [dwtest, bgtest, resettest, bptest])
def test_an_absorbed_factor_is_checked_as_its_dummies_are(check):
    rows = np.arange(1000)
    data = {"y": np.sin(rows**2.0), "x": np.cos(rows**3.0), "g": rows * 7 % 270}
    dummies = pd.get_dummies(data["g"], dtype=float).to_numpy()[:, 1:]
    fit, dense = lm("y ~ x + factor(g)", data), lm("y ~ x + D", data, env={"D": dummies})
    assert fit.design.absorbed
    assert check(fit).p_value == pytest.approx(check(dense).p_value)


@pytest.mark.parametrize("check", [bptest, ncvTest])
def test_a_check_leaves_the_fit_as_it_was(frame, check):
    fit = lm("y ~ x", frame)
    before, first = residuals(fit).copy(), str(check(fit))
    assert residuals(fit).equals(before) and str(check(fit)) == first


def test_sums_over_several_runs_of_rows_miss_none():
    random = np.random.default_rng(1)
    data = data_frame(y=random.normal(size=200_001), g=random.choice(list("ab"), 200_001))
    errors = residuals(fit := aov("y ~ g", data)).to_numpy()
    expected = np.square(np.diff(errors)).sum() / np.square(errors).sum()
    assert float(dwtest(fit).statistic) == pytest.approx(expected, rel=1e-12)
    weighted = aov("y ~ g", data, weights=random.uniform(size=len(data)))
    for one in (fit, weighted):
        np.testing.assert_allclose(TukeyHSD(one).g[["lwr", "upr"]], confint(one, "gb"), rtol=1e-5)
