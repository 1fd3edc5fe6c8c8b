import io

import numpy as np
import pytest

from rlike import *
from rlike.datasets import airquality, cars, mtcars, trees, warpbreaks

FITS = {
    "plain": lm("dist ~ speed", cars),
    "weighted": lm("mpg ~ wt + hp", mtcars, weights="carb - 1"),
    "missing": lm("Ozone ~ Wind + Temp", airquality),
}


def columns(drawn):
    return np.column_stack([drawn["x"], drawn["y"]])


def marked(ax):
    return [text.get_text() for text in ax.texts if text.get_color() != "0.5"]


@pytest.mark.parametrize("name", FITS)
@pytest.mark.parametrize("which", [1, 2, 3, 5, 6])
def test_points_smoother_and_marks_are_rs(r, name, which):
    (ax,), expected = plot(FITS[name], which=which).axes, r[name][which - 1]
    np.testing.assert_allclose(
        ax.collections[0].get_offsets(), columns(expected["p"][0]), atol=1e-9
    )
    assert marked(ax) == expected["labels"][-1]
    if which != 2:
        np.testing.assert_allclose(ax.lines[0].get_xydata(), columns(expected["l"][0]), atol=1e-8)


@pytest.mark.parametrize("name", FITS)
def test_cooks_spikes_and_contours_are_rs(r, name):
    spikes, leverage = plot(FITS[name], which=[4, 5]).axes
    tops = [segment[1] for segment in spikes.collections[0].get_segments()]
    np.testing.assert_allclose(tops, columns(r[name][3]["h"][0]), atol=1e-9)
    assert marked(spikes) == r[name][3]["labels"][-1]
    for line, expected in zip(leverage.lines[3:], r[name][4]["l"][1:], strict=True):
        np.testing.assert_allclose(line.get_xydata(), columns(expected), rtol=1e-9)


def test_default_panels_have_rs_titles():
    assert [
        (ax.get_title(), ax.get_xlabel(), ax.get_ylabel()) for ax in plot(FITS["plain"]).axes
    ] == [
        ("Residuals vs Fitted", "Fitted values", "Residuals"),
        ("Q-Q Residuals", "Theoretical Quantiles", "Standardized residuals"),
        ("Scale-Location", "Fitted values", "√|Standardized residuals|"),
        ("Residuals vs Leverage", "Leverage", "Standardized residuals"),
    ]


def test_balanced_design_plots_against_levels():
    (ax,) = plot(aov("breaks ~ wool * tension", warpbreaks), which=5).axes
    assert ax.get_title().startswith("Constant Leverage")
    assert [label.get_text() for label in ax.get_xticklabels()] == ["A", "B"]


@pytest.mark.parametrize("formula", ["y ~ 1", "y ~ 0 + x", "y ~ g", "y ~ x + I(2 * x)"])
def test_odd_models_draw(frame, formula):
    figure = plot(lm(formula, frame), which=range(1, 7))
    figure.savefig(io.BytesIO(), dpi=30)
    assert all(np.isfinite(ax.lines[0].get_xydata()).all() for ax in figure.axes if ax.lines)


def test_leverage_one_is_left_out_with_a_warning(frame):
    with pytest.warns(RlikeWarning, match="leverage 1"):
        (ax,) = plot(lm("y ~ z + I(x == max(x))", frame), which=2).axes
    assert len(ax.collections[0].get_offsets()) == 59


def test_boxcox_profile_is_that_of_mass(r):
    fit = lm("Volume ~ log(Height) + log(Girth)", trees)
    np.testing.assert_allclose(boxcox(fit, plotit=False).y, r["boxcox"]["y"], atol=1e-9)
    result, fine = boxcox(fit), boxcox(fit, np.linspace(-0.1, 0, 1001), plotit=False)
    assert result.lambda_ == pytest.approx(fine.x[fine.y.argmax()], abs=1e-3)
    np.testing.assert_array_equal(result.ax.lines[0].get_ydata(), result.y)
    assert boxcox(fit, data=trees, plotit=False).lambda_ == result.lambda_
    with pytest.raises(ArgumentError, match="not the fit's own"):
        boxcox(fit, data=cars)
    with pytest.raises(DataError, match="must be positive"):
        boxcox("I(dist - 2) ~ speed", data=cars)
