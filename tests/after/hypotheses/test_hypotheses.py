from unittest import mock

import numpy as np
import pytest
import scipy.stats

from rlike import *
from rlike.checks.durbin_watson import _chance_negative
from rlike.engine.design import matrix


@pytest.mark.parametrize(("first", "second", "ratio"), [(1, 1, 0.5), (3, 40, 0.05), (40, 5, 0.01)])
def test_quadratic_form_keeps_its_digits_in_the_tail(first, second, ratio):
    chance = _chance_negative(np.repeat([1, -ratio], [first, second]))
    assert chance == pytest.approx(
        scipy.stats.f.cdf(ratio * second / first, first, second), rel=1e-9
    )


@pytest.mark.parametrize("exact", [True, False])
def test_dwtest_is_right_with_aliasing_offsets_and_blocks(frame, exact):
    expected = dwtest(lm("I(y - z) ~ x + g", frame), exact=exact).p_value
    with mock.patch.object(matrix.DesignMatrix, "runs", lambda self: matrix.spans(len(self), 9)):
        found = dwtest(lm("y ~ x + I(2 * x) + g + offset(z)", frame), exact=exact).p_value
    assert found == pytest.approx(expected, rel=1e-10)


def test_the_unit_of_the_weights_changes_no_test(frame):
    one, other = (aov("y ~ g + x", frame, weights=weights) for weights in ("w", "100 * w"))
    assert bptest(one).p_value == pytest.approx(bptest(other).p_value, rel=1e-11)
    np.testing.assert_allclose(TukeyHSD(one).g, TukeyHSD(other).g, rtol=1e-11)


def test_weighted_bptest_regresses_the_squared_weighted_residuals(frame):
    fit = lm("y ~ x", frame, weights="w")
    expected = 60 * summary(lm("I(w * resid(fit)^2) ~ x", frame)).r_squared
    assert bptest(fit).statistic == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: t_test("y ~ g", d), "exactly two groups, not 'a', 'b', 'c'"),
        (lambda d: t_test([1, 1, 1]), "constant"),
        (lambda d: t_test([1], [2]), "too few"),
        (lambda d: t_test("y ~ I(z > 0)", d, paired=True), "which rows pair up"),
        (lambda d: cor_test(d["x"], d["g"]), "'g'.* is text"),
        (lambda d: cor_test("y ~ x", d), r"~ a \+ b"),
        (lambda d: shapiro_test(np.arange(5001)), "3 to 5,000"),
        (lambda d: bartlett_test([1, 2, 3], ["a", "a", "b"]), "'b' has only one value"),
        (lambda d: dwtest(lm("y ~ x", d, weights="w")), "weighted"),
        (lambda d: bptest(lm("y ~ 1", d)), "a predictor"),
        (lambda d: TukeyHSD(aov("y ~ x", d)), r"write factor\(x\)"),
        (lambda d: lm("y ~ x + Error(g)", d), "strata"),
        (lambda d: vif(lm("y ~ x + I(2 * x)", d)), r"aliased: 'I\(2 \* x\)'"),
        (lambda d: Anova(lm("y ~ x + I(2 * x)", d), type=3), "aliased"),
    ],
)
def test_what_does_not_apply_says_so(frame, call, message):
    with pytest.raises(RlikeError, match=message):
        call(frame)
