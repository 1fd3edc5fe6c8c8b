import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import rlike
from rlike import *
from rlike.datasets import airquality, cars, diamonds


def report(fit, new):
    return [
        str(one)
        for one in (summary(fit), resid(fit), predict(fit, new), model_frame(fit), hatvalues(fit))
    ]


def test_numbers_are_rs_at_full_precision():
    result = summary(lm("dist ~ speed", cars))
    assert result.coefficients["Estimate"].tolist() == pytest.approx(
        [-17.579094890510895, 3.9324087591240855], rel=1e-14
    )
    assert result.coefficients["Std. Error"].tolist() == pytest.approx(
        [6.758440169379234, 0.41551277665712216], rel=1e-14
    )
    assert result.r_squared == pytest.approx(0.651079380758251, rel=1e-14)


@pytest.mark.parametrize("as_dict", [False, True])
def test_fit_does_not_follow_later_edits(frame, as_dict):
    frame["g"] = frame["g"].astype("category")
    data = {name: frame[name].array.copy() for name in frame} if as_dict else frame.copy()
    weights, knots = frame["w"].to_numpy().copy(), [3.0, 6.0]
    fit = lm("y ~ z + g + ns(x, knots = knots)", data, weights=weights)
    expected = report(pickle.loads(pickle.dumps(fit)), frame)
    for name in "yxzg":
        if as_dict:
            data[name][:30] = data[name][59]
        else:
            data.loc[:30, name] = data.loc[59, name]
    weights[:], knots[0] = 1, 2
    for result in (fit.residuals, fit.coefficients, fit.weights):
        result.iloc[0] = 0
    assert report(fit, frame) == expected


def test_pickle_leaves_out_the_scope_and_unused_columns(frame):
    secret, k = "in the scope", 2  # noqa: F841
    fit = lm("y ~ poly(x, k) + g", frame.assign(unused="in the frame"))
    stored = pickle.dumps(fit)
    assert b"in the scope" not in stored
    assert b"in the frame" not in stored
    copy = pickle.loads(stored)
    assert report(copy, frame) == report(fit, frame)
    assert str(update(copy, ". ~ . - g")) == str(update(fit, ". ~ . - g"))


def test_pickle_leaves_out_subtracted_columns_and_rows_outside_the_subset(frame):
    data = frame.assign(name="private name", g=frame["g"].replace("c", "private group"))
    fit = lm("y ~ . - name", data, subset=frame["g"] != "c")
    stored = pickle.dumps(fit)
    assert b"private" not in stored
    assert frame["y"].to_numpy()[2].tobytes() not in stored
    copy = pickle.loads(stored)
    assert (str(summary(copy)), str(anova(copy, fit))) == (str(summary(fit)), str(anova(fit, fit)))
    with pytest.raises(FormulaError, match="pass data="):
        update(copy, ". ~ x")


def test_response_on_the_right_is_left_out(frame):
    with pytest.warns(RlikeWarning, match="right side"):
        assert lm("y ~ y + x", frame).rank == 2


def test_parallel_fits_agree_with_serial_ones():
    formulas = ["price ~ .", "price ~ carat * cut", "log(price) ~ poly(x, 3)", "price ~ color"] * 3

    def estimates(formula):
        return lm(formula, diamonds).estimates.tolist()

    with ThreadPoolExecutor(4) as pool:
        for found, formula in zip(pool.map(estimates, formulas), formulas, strict=True):
            assert found == pytest.approx(estimates(formula), rel=1e-11)


def test_call_shows_what_was_written(frame):
    first = second = frame
    w, text = frame["w"], "y~x"
    calls = [
        lm(text, second, weights=1 / w**2),
        rlike.lm("y~x", data=first, offset=first["z"], na_action=rlike.na_exclude),
        lm("y~x", first[first.x > 2]),
        lm("y~x", na_omit(first), tol=1e-9),
    ]
    assert [fit.call.one_line() for fit in calls] == [
        "lm(formula = y ~ x, data = second, weights = 1/w^2)",
        "lm(formula = y ~ x, data = first, na.action = na.exclude, offset = first$z)",
        "lm(formula = y ~ x, data = first[first.x > 2])",
        "lm(formula = y ~ x, data = na.omit(first), tol = 1e-09)",
    ]


def test_call_without_source_never_fails(frame):
    assert str(lm(*["y ~ x", frame]).call) == "lm(formula = y ~ x, data = frame)"
    (fit,) = map(lm, ["y ~ x"], [frame.copy()])
    assert str(fit.call) == "lm(formula = y ~ x, data = <DataFrame>)"


def test_update_sees_new_columns_and_removes_arguments(frame):
    fit = lm("y ~ x", frame, weights="w")
    frame["t"] = frame["z"] ** 2
    assert str(update(fit, ". ~ . + t", weights=None)) == str(lm("y ~ x + t", frame))


def test_fields():
    fit = lm("Ozone ~ Wind + factor(Month)", airquality)
    assert (fit.rank, fit.df_residual, fit.weights, fit.offset) == (6, 110, None, None)
    assert fit.assign.tolist() == [0, 1, 2, 2, 2, 2]
    assert fit.xlevels == {"factor(Month)": ["5", "6", "7", "8", "9"]}
    assert fit.contrasts == {"factor(Month)": "contr.treatment"}
    assert fit.na_action.head(2).tolist() == [5, 10]
    x = model_matrix(fit)
    np.testing.assert_allclose(fit.qr.T @ fit.qr, x.T @ x, atol=1e-10)


def test_ill_conditioned_polynomial_gets_all_its_digits():
    x = np.arange(21.0)
    # A sixth difference is orthogonal to every quintic, so the exact coefficients stay 1.
    noise = 1e5 * np.pad([1, -6, 15, -20, 15, -6, 1], 7)
    fit = lm("y ~ poly(x, 5, raw = TRUE)", {"x": x, "y": np.polyval([1] * 6, x) + noise})
    np.testing.assert_allclose(coef(fit), 1, rtol=1e-14)


def test_a_huge_mean_costs_the_f_test_nothing():
    data = pd.DataFrame({"g": np.repeat(list("abc"), 5), "y": np.arange(15) % 7 / 8})
    expected = anova(lm("y ~ g", data))["F value"].iloc[0]
    assert anova(lm("I(y + 1e12) ~ g", data))["F value"].iloc[0] == pytest.approx(
        expected, rel=1e-13
    )


def test_tol_decides_what_is_aliased(frame):
    formula = "y ~ x + I(x + 1e-9 * z)"
    assert (lm(formula, frame).rank, lm(formula, frame, tol=1e-12).rank) == (2, 3)


def test_perfect_fit_is_flagged():
    with pytest.warns(RlikeWarning, match="essentially perfect"):
        assert "R-squared:      1" in str(summary(lm("y ~ x", {"x": range(9), "y": range(3, 12)})))
