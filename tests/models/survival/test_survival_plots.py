import numpy as np
import pytest
from numpy.testing import assert_allclose

from rlike import ArgumentError, cox_zph, coxph, lines, plot, survfit
from rlike.datasets import aml, heart, lung, veteran


def test_one_curve_starts_at_one_and_has_its_bands():
    k = survfit("Surv(time, status) ~ 1", aml)
    drawn = plot(k).lines
    assert [line.get_drawstyle() for line in drawn] == ["steps-post"] * 3
    for line, values in zip(drawn, (k.surv, k.lower, k.upper), strict=True):
        assert_allclose(line.get_xydata(), np.column_stack([[0, *k.time], [1, *values]]))


def test_several_curves_have_their_own_styles_and_marks():
    k = survfit("Surv(time, status) ~ x", aml)
    ax = plot(k, mark_time=True, legend=True, xmax=40)
    assert len({line.get_color() for line in ax.lines}) == len(ax.lines) == 2
    assert [line.get_xdata()[-1] for line in ax.lines] == [40, 40]
    assert [one.get_offsets()[:, 0].tolist() for one in ax.collections] == [[13, 28], [16]]
    assert [text.get_text() for text in ax.get_legend().texts] == list(k.strata.index)
    assert len(lines(k[1], conf_int=False).lines) == 3


@pytest.mark.parametrize(
    ("fun", "expected"),
    [
        ("event", lambda k: 1 - k.surv),
        ("cumhaz", lambda k: k.cumhaz),
        ("cloglog", lambda k: np.log(-np.log(k.surv))),
        (np.sqrt, lambda k: np.sqrt(k.surv)),
    ],
)
def test_fun_changes_the_scale(fun, expected):
    k = survfit("Surv(time, status) ~ 1", aml)
    ax = plot(k, fun=fun)
    assert_allclose(ax.lines[0].get_ydata()[-len(k.time) :], expected(k))
    assert ax.get_xscale() == ("log" if fun == "cloglog" else "linear")


def test_the_numbers_at_risk_stand_under_their_times():
    ax = plot(survfit("Surv(time, status) ~ sex", lung), at_risk=[0, 365, 1000])
    texts = [text.get_text() for text in ax.texts]
    assert texts == ["Number at risk", "sex=1", "138", "35", "2", "sex=2", "90", "30", "0"]
    ax.figure.canvas.draw()
    assert all(0 <= text.get_window_extent().y0 < ax.bbox.y0 for text in ax.texts)


def test_the_numbers_at_risk_count_only_those_who_have_entered():
    late = heart[heart.start > 0]
    ax = plot(survfit("Surv(start, stop, event) ~ 1", late), at_risk=[0, 10, 100])
    counts = [((late.start < time) & (late.stop >= time)).sum() for time in (0, 10, 100)]
    assert [text.get_text() for text in ax.texts[2:]] == list(map(str, counts))


def test_the_smooth_of_the_residuals_is_that_of_r():
    test = cox_zph(coxph("Surv(time, status) ~ celltype + karno", veteran))
    smooth, lower, _ = (line.get_ydata() for line in plot(test[2], nsmo=3).lines)
    assert_allclose(smooth, [-0.05188328, -0.02270813, -0.02575201], atol=1e-8)
    assert_allclose(lower, [-0.08498832, -0.03817010, -0.06135599], atol=1e-8)
    labels = [ax.get_ylabel() for ax in plot(test).axes]
    assert labels == ["Beta(t) for celltype", "Beta(t) for karno"]


def test_bands_need_intervals():
    with pytest.raises(ArgumentError, match="no intervals"):
        plot(survfit("Surv(time, status) ~ 1", aml, se_fit=False), conf_int=True)
