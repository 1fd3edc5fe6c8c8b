import numpy as np
import pytest
from numpy.testing import assert_allclose

from rlike import *
from rlike.datasets import DNase, Puromycin, airquality, mtcars


def test_the_smooth_of_crplots_is_cars():
    """R's car draws 50 points, of which these are the 1st, the 20th and the last."""
    line = crPlots(lm("mpg ~ wt + hp", mtcars, weights="gear"), "~ wt").axes[0].lines[-1]
    assert_allclose(line.get_ydata()[[0, 19, 49]], [8.5019675691, -0.3358139843, -6.8277756123])


def test_too_few_rows_get_no_smooth():
    with pytest.warns(RlikeWarning, match="left out"):
        assert len(crPlots(lm("mpg ~ wt", mtcars[:4])).axes[0].lines) == 1


def test_a_grouped_parameter_gets_a_curve_for_each_level():
    fit = nls("rate ~ SSmicmen(conc, Vm[state], K)", Puromycin)
    ax = plot_bands(fit)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("conc", "rate")
    for line, Vm in zip(ax.lines, coef(fit)[:2], strict=True):
        assert_allclose(line.get_ydata(), SSmicmen(line.get_xdata(), Vm, coef(fit)["K"]))


def test_on_a_log_axis_the_curve_has_even_steps():
    ax = plot_bands(nls("density ~ SSlogis(log(conc), A, m, s)", DNase), log="x")
    assert np.ptp(np.diff(np.log(ax.lines[0].get_xdata()))) < 1e-12


def test_a_smooth_is_drawn_over_its_rows():
    fit = loess("Ozone ~ Temp", airquality, na_action="na.exclude")
    ax = plot_bands(fit)
    assert_allclose(ax.collections[0].get_offsets(), fit.model[["Temp", "Ozone"]].astype(float))
    assert_allclose(ax.lines[0].get_ydata(), predict(fit, ax.lines[0].get_xdata()))


def test_twelve_curves_have_their_own_colours_and_a_legend_beside_them(frame):
    ax = plot_bands(lm("y ~ x + g", frame.assign(g=np.resize(list("abcdefghijkl"), 60))))
    ax.figure.canvas.draw()
    assert len({str(line.get_color()) for line in ax.lines}) == 12
    legend = ax.get_legend().get_window_extent()
    assert ax.bbox.x1 <= legend.x0 and legend.x1 <= ax.figure.bbox.x1
    assert "prediction" not in ax.get_title()
