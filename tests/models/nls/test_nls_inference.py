import numpy as np
import pytest
import scipy
from numpy.testing import assert_allclose

from rlike import *
from rlike.datasets import BOD, Puromycin, cars

KINETICS = "rate ~ Vm * conc/(K + conc)"


@pytest.fixture(scope="module")
def fit():
    return nls(KINETICS, Puromycin, dict(Vm=200, K=0.05))


def test_at_a_limit_the_profile_t_is_the_quantile(fit):
    for K in confint(fit, "K", level=0.9):
        held = nls(KINETICS, Puromycin, dict(Vm=200), env=dict(K=K))
        t = np.sqrt(deviance(held) - deviance(fit)) / sigma(fit)
        assert_allclose(t, scipy.stats.t.ppf(0.95, 21), 1e-8)
    assert_allclose(tidy(fit, conf_int=True).iloc[:, -2:], confint(fit))


def test_a_profile_that_levels_out_has_no_limit():
    limits = confint(nls("demand ~ A * (1 - exp(-k * Time))", BOD, dict(A=20, k=0.5)), "k", 0.99)
    assert limits.iloc[1] == np.inf


def test_intervals_of_a_line_are_those_of_lm(frame):
    curve = nls("y ~ a + b * log(x)", frame, dict(a=0, b=0), weights="1/x")
    line, new = lm("y ~ log(x)", frame, weights="1/x"), data_frame(x=[2, None, 20])
    for options in (dict(interval="confidence"), dict(interval="prediction", weights="1/x")):
        assert_allclose(predict(curve, new, **options), predict(line, new, **options), 1e-8)
    ours, theirs = (predict(one, new, se_fit=True) for one in (curve, line))
    for name in theirs:
        assert_allclose(ours[name], theirs[name], 1e-8)


def test_a_prediction_has_the_error_of_the_delta_method(fit):
    expected = deltaMethod(fit, "Vm * 0.3/(K + 0.3)")
    assert_allclose(predict(fit, dict(conc=[0.3]), se_fit=True).se_fit, expected["SE"])
    means = summary(emmeans(fit, "conc", at=dict(conc=0.3)))
    assert_allclose(means[["emmean", "SE"]], expected[["Estimate", "SE"]])


def test_anova_compares_only_what_is_comparable(fit):
    line, curve = lm("dist ~ 0 + speed", cars), nls("dist ~ a * speed^b", cars, dict(a=1, b=1))
    assert anova(curve, line)["Df"].iloc[1] == -1
    with pytest.raises(ArgumentError, match="Compare two fits"):
        anova(fit)
    with pytest.raises(DataError, match="different rows"):
        anova(fit, update(fit, subset="conc > 0.02"))
    with pytest.raises(ArgumentError, match="responses differ"):
        anova(fit, update(fit, "2 * . ~ ."))


@pytest.mark.parametrize("function", [drop1, step, hatvalues, cooks_distance, vif, Anova, termplot])
def test_what_needs_terms_refuses_by_name(fit, function):
    with pytest.raises(ArgumentError, match=r"nls\(\)"):
        function(fit)
