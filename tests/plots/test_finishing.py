"""Colours, hatching, guides and the smaller plots. Numbers are R 4.5's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rlike import *
from rlike.datasets import cars, chickwts, trees


def test_colours_are_rs():
    assert rainbow(7)[:4] == ["#FF0000", "#FFDB00", "#49FF00", "#00FF92"]
    assert adjustcolor(["red", 2], 0.3) == ["#FF00004D", "#DF536B4D"]
    assert adjustcolor("#FF000080", 0.5) == "#FF000040"
    assert rgb(255, 0, [0, 16], maxColorValue=255) == ["#FF0000", "#FF0010"]
    with pytest.raises(ArgumentError, match="between 0 and 1"):
        rgb(255, 0, 0)


def test_jitter_is_rs_after_the_same_seed():
    set_seed(1)
    expected = [-0.0937965347432, 0.9488495598547, 1.0291413453408, 0.1632831159979]
    assert_allclose(jitter([0, 1, 1, 0]), expected)
    assert_allclose(jitter([5, 5]), [4.94033638621, 5.07967793699])
    assert_allclose(jitter([0, 0]), [0.01778701074421, 0.00643191169947])
    found = jitter([1, None, 3, 10], amount=0)
    assert_allclose(found, [1.04648105580, np.nan, 2.89415084696, 9.88356043091])
    assert jitter(cars["dist"].iloc[::-2]).index.equals(cars.index[::-2])


def test_a_stripchart_has_each_value_by_its_group():
    ax = stripchart("weight ~ feed", chickwts, method="jitter", vertical=True)
    x, y = ax.collections[0].get_offsets().T
    assert list(y) == list(chickwts.query("feed == 'casein'")["weight"])
    assert 0 < np.abs(x - 1).max() <= 0.1
    stacked = stripchart([1, 2, 1], method="stack").collections[0].get_offsets()
    assert_allclose(stacked, [[1, 1], [2, 1], [1, 1.03]])


def test_two_samples_and_partial_autocorrelations():
    drawn = qqplot([1, 2, None, 4, 8], [3, 1, 9]).ax.collections[0].get_offsets()
    assert drawn.tolist() == [[1, 1], [3, 3], [8, 9]]
    assert str(pacf(cars["dist"])) == str(acf(cars["dist"], type="partial"))


def test_hatching_reaches_the_legend():
    ax = barplot([[1, 2], [3, 4]], density=[6, 12], angle=[45, 90], legend_text=["a", "b"]).ax
    assert [bar.get_hatch() for bar in ax.patches] == ["/", "||"] * 2
    assert [key.get_hatch() for key in ax.get_legend().legend_handles] == ["||", "/"]


def test_guides_and_rectangles():
    ax = plot(cars, axes=False)
    box(bty="l"), grid(nx=False), rect(5, 0, 10, 50)
    assert [ax.spines[side].get_visible() for side in ("left", "top")] == [True, False]
    assert ax.get_ygridlines()[0].get_visible() and not ax.get_xgridlines()[0].get_visible()
    assert ax.patches[0].get_xy()[:4].tolist() == [[5, 0], [10, 0], [10, 50], [5, 50]]


def test_half_a_matrix_with_smoothers():
    panels = pairs(trees, lower_panel=False, smooth=True).axes
    assert not panels[3].collections
    assert_allclose(panels[1].lines[0].get_ydata(), lowess(trees["Height"], trees["Girth"]).y)


def test_empty_boxes_can_be_dropped():
    boxes = boxplot("weight ~ feed", chickwts, subset="weight > 350", drop=True, col="feed")
    assert list(boxes.names) == ["casein", "meatmeal", "sunflower"]
    assert len({one.get_facecolor() for one in boxes.ax.patches}) == 3


def test_points_show_on_top_of_boxes():
    ax = boxplot(cars["dist"]).ax
    points(1, 40)
    assert ax.collections[-1].zorder >= max(one.zorder for one in (*ax.patches, *ax.lines))


def test_jitter_works_inside_a_formula():
    set_seed(1)
    drawn = plot("jitter(dist, amount = 2) ~ jitter(speed)", cars).collections[0].get_offsets()
    set_seed(1)
    up, across = jitter(cars["dist"], amount=2), jitter(cars["speed"])
    assert drawn.T.tolist() == [across.tolist(), up.tolist()]
    with pytest.raises(FormulaError, match="noise cannot be repeated"):
        predict(lm("dist ~ jitter(speed)", cars), cars)
