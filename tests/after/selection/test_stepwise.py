import numpy as np
import pytest

from rlike import *


@pytest.mark.parametrize(
    "start", ["y ~ x * g + z * w", "y ~ 0 + I(w > 1) + g + w:g + x", "y ~ x + I(2 * x) + z + w"]
)
def test_each_step_has_the_aic_of_a_real_fit(frame, start):
    fit = lm(start, frame, weights="w", offset="z/2")
    path = step(fit, k=9, trace=0).anova
    assert len(path) > 1
    for move, criterion in zip(path["Step"], path["AIC"], strict=True):
        fit = update(fit, f". ~ . {move}")
        assert criterion == pytest.approx(extractAIC(fit, k=9)[1], rel=1e-12)


def test_dropping_a_variable_with_gaps_keeps_the_rows(frame):
    frame.loc[:4, "w"] = np.nan
    with pytest.warns(RlikeWarning, match="stay on the 55 rows"):
        best = step(lm("y ~ x + z + w", frame), k=4, trace=0)
    assert (list(coef(best).index), nobs(best)) == (["(Intercept)", "x", "z"], 55)
    assert best.anova["Resid. Dev"].iloc[-1] == pytest.approx(deviance(best), rel=1e-12)


def test_candidates_with_gaps_put_all_models_on_the_common_rows(frame):
    frame.loc[:4, "z"] = np.nan
    with pytest.warns(RlikeWarning, match="missing in z, so all models use 55 of the 60 rows"):
        table = add1(lm("y ~ x", frame), "~ . + z + w")
    assert table["RSS"].iloc[0] == pytest.approx(deviance(lm("y ~ x", frame[5:])), rel=1e-12)


def test_edited_data_are_not_mixed_with_the_fitted_ones(frame):
    fit = lm("y ~ x + w", frame)
    expected = str(step(fit, trace=0))
    frame.loc[:, :] = frame.sort_values("y", ignore_index=True)
    assert str(step(fit, trace=0)) == expected
    with pytest.raises(FormulaError, match="edited since"):
        add1(fit, "~ . + z")


def test_bad_scopes(frame):
    fit = lm("y ~ x", frame)
    with pytest.raises(ArgumentError, match="lower scope has 'z'"):
        step(fit, {"lower": "~ z"})
    with pytest.raises(ArgumentError, match="scope has 'z'"):
        drop1(fit, "z")
    with pytest.raises(ArgumentError, match="no term"):
        add1(fit, "~ x")
