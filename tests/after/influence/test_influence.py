import numpy as np
import pytest

from rlike import *


def test_measures_are_what_leaving_the_row_out_does(frame):
    frame.loc[4, "x"] = np.nan
    formula = "y ~ x + I(2 * x) + g + offset(z)"
    fit, without = (lm(formula, data, weights="w") for data in (frame, frame.drop(9)))
    change, covariance = (coef(fit) - coef(without)).dropna(), vcov(fit, complete=False)
    np.testing.assert_allclose(dfbeta(fit).loc[9], change, rtol=1e-9)
    assert cooks_distance(fit)[9] == pytest.approx(
        change @ np.linalg.solve(covariance, change) / 4, rel=1e-9
    )
    ratio = np.linalg.det(vcov(without, complete=False)) / np.linalg.det(covariance)
    assert covratio(fit)[9] == pytest.approx(ratio, rel=1e-11)


def test_a_row_of_leverage_one_is_nan(frame):
    fit = lm("y ~ x + I(x == max(x))", frame)
    row = frame["x"].idxmax()
    assert hatvalues(fit)[row] == 1
    assert str(rstandard(fit).loc[[row]]).split() == [str(row), "NaN"]
    assert not dfbeta(fit).loc[row].any()


def test_blank_label_is_only_printed(frame):
    frame.loc[1, "x"] = np.nan
    distances = head(cooks_distance(lm("y ~ x", frame, weights="w", na_action=na_exclude)), 3)
    assert str(distances).split()[:3] == ["0", "<NA>", "2"]
    assert distances.index.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    "function",
    [
        *(hatvalues, rstudent, cooks_distance, dfbetas, covratio, vif, vcovHC, Anova),
        *(logLik, BIC, extractAIC, glance),
        lambda fit: influence_measures(fit).is_inf,
        lambda fit: drop1(fit, test="Chisq"),
        lambda fit: add1(fit, "~ . + z", test="F"),
        lambda fit: step(fit, trace=0).anova["AIC"],
        lambda fit: vcovCL(fit, "~ round(x)"),
        lambda fit: bptest(fit).statistic,
        lambda fit: TukeyHSD(fit)["g"],
        lambda fit: boxcox(fit, plotit=False).y,
    ],
)
def test_a_weight_of_zero_is_an_absent_row(frame, function):
    frame.loc[::7, "w"] = 0
    frame.loc[10, "x"] = np.nan
    zeros = lm("I(y + 9) ~ x + g", frame, weights="w", na_action=na_exclude)
    found, expected = function(zeros), function(update(zeros, subset="w > 0"))
    np.testing.assert_allclose(np.array(found, float), np.array(expected, float), rtol=1e-9)
    assert list(getattr(found, "index", [])) == list(getattr(expected, "index", []))


@pytest.mark.parametrize(
    "function", [hatvalues, AIC, drop1, step, vif, vcovHC, bptest, glance, plot]
)
def test_several_responses_are_refused(frame, function):
    with pytest.raises(ArgumentError, match="several responses"):
        function(lm("cbind(y, z) ~ x + g", frame))
