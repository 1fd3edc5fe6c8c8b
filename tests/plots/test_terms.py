"""Plots of single terms, and qqPlot, against what R and car draw."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rlike import *
from rlike.datasets import airquality, cars, menarche, mtcars

FITS = {
    "linear": lm("mpg ~ log(wt) + factor(cyl)", mtcars, weights="gear"),
    "counts": glm("carb ~ log(wt) + factor(cyl)", poisson, mtcars),
}


def assert_points(ax, drawn):
    assert_allclose(ax.collections[0].get_offsets().T, [drawn["x"], drawn["y"]], atol=1e-8)


def assert_line(line, expected, atol=1e-8):
    assert_allclose(np.polyfit(*line.get_data(), 1)[::-1], expected, atol=atol)


@pytest.mark.parametrize("name", FITS)
def test_added_variable_plots_are_cars(r, name):
    axes, expected = avPlots(FITS[name]).axes, r[name]["av"]
    for ax, points, line in zip(axes, expected["p"], expected["abline"], strict=True):
        assert_points(ax, points)
        assert_line(ax.lines[0], line)
    assert [[text.get_text()] for ax in axes for text in ax.texts] == expected["labels"]


def test_the_smaller_glm_keeps_the_offset_the_weights_and_the_rows():
    arguments = {"data": airquality, "weights": "Month - 4", "subset": "Day > 2"}
    whole = glm("Ozone ~ Wind + Temp + offset(log(Day))", poisson, **arguments)
    smaller = glm("Ozone ~ Temp + offset(log(Day))", poisson, **arguments)
    (ax,) = avPlots(whole, "~ Wind").axes
    assert_allclose(ax.collections[0].get_offsets()[:, 1], residuals(smaller, "pearson"))


@pytest.mark.parametrize("name", FITS)
def test_component_plus_residual_plots_are_cars(r, name):
    (numeric, boxes), expected = crPlots(FITS[name]).axes, r[name]["cr"]
    assert_points(numeric, expected["p"][0])
    assert_line(numeric.lines[0], expected["abline"][0])
    assert [label.get_text() for label in boxes.get_xticklabels()] == ["4", "6", "8"]


@pytest.mark.parametrize("name", FITS)
def test_termplot_is_rs(r, name):
    tables, (curve, levels) = (
        termplot(FITS[name], se=True, plot=False),
        termplot(FITS[name], se=True).axes,
    )
    for key, rows in r[name]["term"].items():
        assert_allclose(
            tables[key].astype(float),
            [[float(one) for one in row.values()] for row in rows],
            atol=1e-8,
        )
    assert_allclose(curve.lines[1].get_xydata().T, [tables.wt.x, tables.wt.y + 2 * tables.wt.se])
    assert_allclose(np.array(levels.collections[0].get_segments())[:, 0, 1], tables.cyl.y)
    assert curve.get_ylim() == levels.get_ylim()


def test_partial_residuals_skip_excluded_rows_and_those_of_no_weight():
    fit = lm("Ozone ~ Wind + Temp", airquality, weights="Month - 5", na_action="na.exclude")
    expected = residuals(fit, "partial")["Temp"][airquality["Month"] > 5].dropna()
    for figure in (termplot(fit, terms=2, partial_resid=True), crPlots(fit, "~ . - Wind")):
        assert_allclose(figure.axes[0].collections[0].get_offsets()[:, 1], expected)


def test_two_terms_of_one_variable_keep_their_tables():
    assert list(termplot(lm("dist ~ speed + I(speed^2)", cars), plot=False)) == [
        "speed",
        "I(speed^2)",
    ]


def test_interactions_are_not_passed_off_as_main_effects():
    fit = lm("mpg ~ wt * hp", mtcars)
    with pytest.warns(RlikeWarning, match="interactions"):
        assert len(termplot(fit).axes) == 2
    with pytest.raises(ArgumentError, match="interactions"):
        crPlots(fit)


def band(ax):
    lower, upper = (line.get_ydata() for line in ax.lines[:2])
    return np.sort([*lower, *upper])


def test_simulated_envelope_is_cars_after_the_same_seed(r):
    set_seed(1)
    result, expected = qqPlot(lm("mpg ~ wt", mtcars)), r["envelope"]
    assert_points(result.ax, expected["p"][0])
    assert_allclose(band(result.ax), np.sort(expected["band"][0]), atol=1e-9)
    assert_line(result.ax.lines[2], expected["abline"][0], atol=1e-4)  # R's rlm stops there.
    assert result.to_dict() == {"Fiat 128": 18, "Toyota Corolla": 20}


def test_envelope_of_a_sample_is_cars(r):
    result, expected = qqPlot(cars["dist"], "chisq", df=5), r["chisq"]
    assert_points(result.ax, expected["p"][0])
    assert_allclose(band(result.ax), np.sort(expected["band"][0]), atol=1e-9)
    assert_line(result.ax.lines[2], expected["abline"][0])


def test_qqplot_returns_true_labels():
    values = cars["dist"].set_axis(range(100, 150))
    assert values.loc[qqPlot(values)].tolist() == [120, 93]


@pytest.mark.parametrize("which", [1, 2, 3, 5, 6])
def test_diagnostics_of_a_glm_are_rs(r, which):
    fit = glm("cbind(Menarche, Total - Menarche) ~ Age", binomial, menarche)
    (ax,), expected = plot(fit, which).axes, r["logit"][which - 1]
    assert_points(ax, expected["p"][0])
    assert [one.get_text() for one in ax.texts if one.get_color() != "0.5"] == expected["labels"][
        -1
    ]
    if which == 2:
        assert_line(ax.lines[0], expected["abline"][0])
    else:
        assert_allclose(ax.lines[0].get_ydata(), expected["l"][0]["y"], atol=1e-8)


def test_bands_of_a_glm_are_on_the_scale_of_the_response():
    fit = glm("cbind(Menarche, Total - Menarche) ~ Age", binomial, menarche)
    ax = plot_bands(fit)
    points, shade = ax.collections
    assert_allclose(
        points.get_offsets()[:, 1], menarche["Menarche"] / menarche["Total"], atol=1e-15
    )
    grid, curve = ax.lines[0].get_data()
    link = predict(fit, {"Age": grid}, se_fit=True)
    assert_allclose(curve, plogis(link.fit))
    lower = shade.get_paths()[0].vertices[1:201, 1]
    assert_allclose(lower, plogis(link.fit - qnorm(0.975) * link.se_fit))
    assert np.polyfit(*abline(fit)[0].get_data(), 1)[::-1] == pytest.approx(coef(fit).tolist())
