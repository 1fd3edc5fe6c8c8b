import numpy as np
import pandas as pd
import pytest

from rlike import RlikeError, emmeans, expand_grid, lm
from rlike.datasets import mtcars, warpbreaks
from rlike.plots.fits.emmip import emmip

FIT = lm("log(mpg) ~ factor(cyl) * wt + factor(am)", mtcars)


def test_each_panel_has_a_line_of_means_for_each_level():
    options = {"at": {"wt": [4, 2, 3]}, "type": "response"}
    figure = emmip(FIT, "cyl ~ wt | am", **options)
    means = emmeans(FIT, "~ cyl * wt | am", **options).query("am == 1 and cyl == 6")
    assert [ax.get_title() for ax in figure.axes] == ["am = 0", "am = 1"]
    expected = means.sort_values("wt")[["wt", "response"]].to_numpy(float)
    assert figure.axes[1].lines[1].get_xydata() == pytest.approx(expected)
    assert [one.get_text() for one in figure.axes[1].get_legend().get_texts()] == ["4", "6", "8"]


def test_intervals_are_drawn_on_request():
    ax, means = emmip(FIT, "~ am", CIs=True), emmip(FIT, "~ am", plotit=False)
    bounds = means[["lower.CL", "upper.CL"]].to_numpy().tolist()
    assert [list(line.get_ydata()) for line in ax.lines[1:]] == bounds


def test_a_formula_with_nothing_to_plot_across_is_refused():
    with pytest.raises(RlikeError, match="lines ~ across"):
        emmip(FIT, "am ~ 1")


def test_colours_with_labels_go_to_their_lines():
    fit = lm("breaks ~ wool * tension", warpbreaks)
    by_label = emmip(fit, "wool ~ tension", col=pd.Series({"B": "blue", "A": "red"}))
    colours = [line.get_color() for line in by_label.lines]
    in_order = emmip(fit, "wool ~ tension", col=["red", "blue"])
    assert colours == [line.get_color() for line in in_order.lines]


def test_the_intervals_of_many_lines_stay_at_their_own_level():
    data = expand_grid(a=list("pqr"), b=list("abcdefghijklmnopqrst"), copy=[1, 2])
    ax = emmip(lm("y ~ a * b", data.assign(y=np.sin(range(120)))), "b ~ a", CIs=True)
    # Each line is followed by its three intervals.
    shifts = [line.get_xdata() - np.array([1, 2, 3]) for line in ax.lines[::4]]
    np.testing.assert_allclose(shifts, np.linspace([-0.095] * 3, [0.095] * 3, 20))
