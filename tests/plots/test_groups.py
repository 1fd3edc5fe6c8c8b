"""Box plots, bar plots and plots of several series."""

import pickle

import numpy as np
import polars as pl
import pytest
from matplotlib.colors import to_hex
from numpy.testing import assert_allclose, assert_array_equal

from rlike import *
from rlike.datasets import chickwts, iris, mtcars, trees, warpbreaks

COUNTS = table(mtcars["am"], mtcars["cyl"])


def ticks(axis):
    return [one.get_text() for one in axis.get_ticklabels()]


def fills(ax):
    return [to_hex(one.get_facecolor()) for one in ax.patches]


def test_boxplot_draws_the_numbers_that_it_returns(r):
    result = boxplot("weight ~ feed", pl.from_pandas(chickwts), horizontal=True, ylim=[0, 500])
    assert_allclose(result.stats, r["boxes"])
    spans = [one.get_path().get_extents().intervalx for one in result.ax.patches]
    assert_allclose(spans, result.stats.iloc[[1, 3]].T)
    assert_array_equal(result.ax.collections[0].get_offsets().T, [result.out, result.group])
    assert (result.ax.get_xlim(), result.ax.get_xlabel()) == ((0, 500), "weight")


def test_a_level_with_no_rows_keeps_its_place():
    result = boxplot("Sepal.Width ~ Species", iris[50:])
    assert (result.n.tolist(), ticks(result.ax.xaxis)[0]) == ([0, 50, 50], "setosa")


def test_a_column_colours_each_box_and_bar_by_its_own_rows():
    means = aggregate("Sepal.Width ~ Species", iris, mean)[::-1]
    for ax in (
        boxplot("Sepal.Width ~ Species", iris, col="Species").ax,
        plot("Sepal.Width ~ Species", iris, col=iris["Species"]),
        barplot("Sepal.Width ~ Species", means, col="Species").ax,
    ):
        assert fills(ax) == ["#000000", "#df536b", "#61d04f"]


def test_stacked_bars_have_rs_greys_and_a_legend_in_their_order():
    ax = barplot(COUNTS, legend_text=True).ax
    assert [(one.get_y(), one.get_height()) for one in ax.patches[:4]] == [
        (0, 3),
        (3, 8),
        (0, 4),
        (4, 3),
    ]
    assert fills(ax)[:3] == ["#4d4d4d", "#e6e6e6", "#4d4d4d"]
    assert [one.get_text() for one in ax.get_legend().get_texts()] == ["1", "0"]
    assert ticks(ax.xaxis) == ["4", "6", "8"]


def test_midpoints_are_rs_and_carry_labels(r):
    cells = np.arange(1, 11).reshape(2, 5).T
    middles = barplot(cells, beside=True, space=[0.1, 0.7], width=[1, 2, 3, 4, 5])
    assert_allclose(middles, r["bars"])
    text(middles, cells, cells)
    for bar, label in zip(middles.ax.patches, middles.ax.texts, strict=True):
        assert label.xy == pytest.approx((bar.get_center()[0], bar.get_height()))


def test_several_rows_for_one_bar_are_refused():
    with pytest.raises(DataError, match="aggregate"):
        barplot("weight ~ feed", chickwts)


def test_plot_of_a_table_gives_spikes_or_a_mosaic():
    spikes = plot(table(mtcars["cyl"])).collections[0].get_segments()
    assert [tuple(one[1]) for one in spikes] == [(4, 11), (6, 7), (8, 14)]
    areas = [one.get_width() * one.get_height() for one in plot(COUNTS).patches]
    assert_allclose(areas, COUNTS.to_numpy().ravel() / 32)


def test_matplot_recycles_styles_over_columns():
    ax = matplot(trees["Girth"], trees, type="l", col=["red", "blue"])
    assert [(one.get_color(), one.get_linestyle()) for one in ax.lines] == [
        ("red", "-"),
        ("blue", "--"),
        ("red", ":"),
    ]
    assert_array_equal(ax.lines[2].get_xydata(), trees[["Girth", "Volume"]])


def test_interaction_plot_draws_each_cell_and_orders_its_legend():
    wool, tension, breaks = (warpbreaks[name] for name in ("wool", "tension", "breaks"))
    ax = interaction_plot(wool, tension, breaks, fun=median)
    assert_allclose([one.get_ydata() for one in ax.lines], tapply(breaks, [tension, wool], median))
    key = ax.get_legend()
    assert [one.get_text() for one in key.get_texts()] == ["L", "M", "H"]
    assert [one.get_linestyle() for one in key.legend_handles] == [":", "--", "-"]
    assert ax.get_ylabel() == "median of  breaks"


def test_results_pickle_without_their_figure():
    for result in (boxplot(trees), acf(trees["Girth"]), curve("x"), qqPlot(trees["Girth"])):
        again = pickle.loads(pickle.dumps(result))
        assert (str(again), again.ax) == (str(result), None)


def test_a_pickled_profile_leaves_its_figure_behind():
    profile = boxcox(lm("Volume ~ Girth", trees))
    copied = pickle.loads(pickle.dumps(profile))
    assert profile.ax.get_xlabel() == "λ"
    assert (copied.ax, copied.lambda_) == (None, profile.lambda_)


def test_no_border_and_a_faulty_angle():
    assert plot("weight ~ feed", chickwts, border=None).patches[0].get_edgecolor()[3] == 0
    for angle in (None, "steep"):
        with pytest.raises(ArgumentError, match="angle must be a number of degrees"):
            barplot([1, 2], density=10, angle=angle)


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda fails: curve(fails), "expr"),
        (lambda fails: hist([1, 2], fails), "breaks"),
        (lambda fails: interaction_plot([1], [1], [1], fails), "fun"),
    ],
)
def test_a_function_that_fails_is_named(call, name):
    with pytest.raises(ArgumentError, match=f"^{name} .*failed: AttributeError"):
        call(lambda values: values.iloc[0])


def test_boxes_of_huge_and_infinite_values():
    stats = boxplot([[1e308, 1.5e308, 1.7e308], [1, *[np.inf] * 3]], plot=False).stats
    assert_allclose(stats.iloc[:, 0], [1e308, 1.25e308, 1.5e308, 1.6e308, 1.7e308], rtol=1e-15)
    assert stats.iloc[:, 1].tolist() == [1, *[np.inf] * 4]
