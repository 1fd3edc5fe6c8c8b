"""Adding to a plot."""

import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.text import Text
from numpy.testing import assert_allclose, assert_array_equal

from rlike import *
from rlike.datasets import airquality, cars, mtcars

X, Y = cars["speed"], cars["dist"]


@pytest.fixture
def ax():
    return plot(X, Y)


def test_additions_never_move_the_axes(ax):
    limits = ax.axis()
    lines([0, 99], [0, 999])
    points(99, 999)
    segments(0, 0, 99, 999)
    arrows(0, 0, 99, 999)
    polygon([0, 99, 0], [0, 999, 999])
    rug([99])
    axis(1, at=[0, 99])
    text(99, 999, "far")
    curve("x^3", 0, 99, add=True)
    assert ax.axis() == limits


def test_lines_take_pairs_formulas_and_results(ax):
    for given in ((X, Y), ("dist ~ speed", cars), (cars,), (cars.to_numpy(),)):
        assert_array_equal(lines(*given).lines[-1].get_xydata(), cars)
    for result in (lowess(cars), density(X)):
        assert_array_equal(lines(result).lines[-1].get_xydata().T, [result.x, result.y])


def test_a_line_from_a_formula_breaks_at_gaps():
    drawn = plot("Ozone ~ Day", airquality, subset="Month == 5", type="l").lines[0]
    assert_array_equal(drawn.get_ydata(), airquality["Ozone"][:31].astype(float))


def test_segments_recycle_their_ends_and_styles(ax):
    segments([5, 6, 7], 0, y1=[10, 20, 30], col=["red", "blue"])
    red, blue = ax.collections[1:]
    assert_array_equal(red.get_segments(), [[[5, 0], [5, 10]], [[7, 0], [7, 30]]])
    assert to_hex(blue.get_color()[0]) == "#0000ff"


def test_arrow_heads_have_their_size_on_paper(ax):
    arrows(10, 20, y1=80, angle=90, code=3, length=0.5, col="red")
    ax.figure.canvas.draw()
    pixels = np.asarray(ax.figure.canvas.buffer_rgba()).astype(int)
    rows, columns = np.nonzero(pixels[..., 0] - pixels[..., 1] > 100)
    assert np.ptp(columns) == pytest.approx(ax.figure.dpi, abs=3)
    assert np.ptp(rows) == pytest.approx(
        np.ptp(ax.transData.transform([[10, 20], [10, 80]])[:, 1]), abs=3
    )


def test_a_gap_starts_another_polygon(ax):
    polygon([5, 6, 7, None, 8, 9, 10], [0, 9, 0, None, 0, 9, 0], col=[2, 3], border=None)
    first, second = ax.patches
    assert_array_equal(second.get_xy()[:3], [[8, 0], [9, 9], [10, 0]])
    assert (to_hex(first.get_facecolor()), first.get_edgecolor()[3]) == ("#df536b", 0)


def test_rug_marks_each_value(ax):
    assert {one[0, 1] for one in rug(Y, side=2).collections[1].get_segments()} == set(Y)


def test_curve_takes_text_a_name_or_a_function():
    slope = 3  # noqa: F841
    assert curve("slope * x", 0, 2, n=3).y.tolist() == [0, 3, 6]
    assert_allclose(curve("sqrt", 1, 100, n=3, log="x").y, [1, 10**0.5, 10])
    added = curve(np.log10, n=3, add=True)
    assert (added.x.iloc[0], added.x.iloc[-1]) == added.ax.get_xlim()
    assert_array_equal(added.ax.lines[-1].get_ydata(), np.log10(added.x))


def test_text_labels_the_rows_that_are_plotted(ax):
    text("dist ~ speed", data=cars, subset="dist > 90", labels="dist", pos=3)
    assert [(one.get_text(), *one.xy) for one in ax.texts] == [
        ("92", 24, 92),
        ("93", 24, 93),
        ("120", 24, 120),
    ]
    assert ax.texts[0].get_va() == "bottom"


def test_legends_show_what_was_given_and_add_up(ax):
    first = legend("topleft", ["a", "b"], col=["red", 4], lty=[1, 2], pch=[19, None])
    second = legend(15, 40, [1.5, 2], fill=[2, 3], bty="n")
    assert [
        (one.get_color(), one.get_linestyle(), one.get_marker()) for one in first.legend_handles
    ] == [
        ("red", "-", "o"),
        ("#2297E6", "--", "None"),
    ]
    assert [one.get_text() for one in second.get_texts()] == ["1.5", "2"]
    assert to_hex(second.legend_handles[1].get_facecolor()) == "#61d04f"
    assert {first, second} <= set(ax.get_children())


def test_axis_after_a_plot_without_axes():
    ax = plot(X, Y, axes=False)
    assert not ax.get_xticklabels()
    axis(1, [10, 20], ["slow", "fast"], las=2)
    axis(4, at=[50])
    assert [(one.get_text(), one.get_rotation()) for one in ax.get_xticklabels()] == [
        ("slow", 90),
        ("fast", 90),
    ]
    assert [one.get_visible() for one in ax.spines.values()] == [False, False, True, False]
    assert ax.child_axes[0].get_yticks().tolist() == [50]


def test_titles_and_margin_text_are_outside_the_plot(ax):
    title("Top", sub="Under")
    mtext("Right", side=4)
    mtext("Page", outer=True)
    ax.figure.canvas.draw()
    under, right = (one.get_window_extent() for one in ax.texts)
    assert 0 <= under.y0 < under.y1 <= ax.xaxis.label.get_window_extent().y0
    assert ax.bbox.x1 < right.x0 < right.x1 <= ax.figure.bbox.x1
    assert (ax.get_title(), ax.figure.get_suptitle()) == ("Top", "Page")


def test_abline_on_logarithmic_axes_is_a_line_of_logarithms():
    plot("mpg ~ wt", mtcars, log="xy")
    x, y = abline(1.5, -0.5)[0].get_data()
    assert_allclose(y, 10**1.5 / np.sqrt(x))


def test_times_are_shown_in_their_own_zone():
    times = pd.Series(pd.date_range("2024-03-01 09:00", periods=9, freq="h", tz="Asia/Tokyo"))
    ax = plot(times, range(9), xlim=["2024-03-01 09:00", "2024-03-01 17:00"])
    (line,) = abline(v="2024-03-01 12:00")
    ax.figure.canvas.draw()
    assert [one.get_text() for one in ax.get_xticklabels()][::8] == ["09:00", "17:00"]
    assert line.get_xdata()[0] == ax.collections[0].get_offsets()[3, 0]


def test_added_words_stay_plain_text(ax):
    odd = r"$\oops$"
    legend("top", [odd], title=odd, lty=1)
    text(10, 10, odd)
    mtext(odd)
    axis(1, 10, odd)
    title(odd, odd, odd, odd, outer=True)
    barplot({odd: 1}, legend_text=True)
    for number in plt.get_fignums():
        plt.figure(number).savefig(io.BytesIO(), dpi=30)
        assert not any(
            one.get_parse_math() for one in plt.gcf().findobj(Text) if odd in one.get_text()
        )


@pytest.mark.parametrize(
    "call",
    [
        lambda shuffled: plot(X, shuffled),
        lambda shuffled: lines(X, shuffled),
        lambda shuffled: segments(X, Y, X, shuffled),
        lambda shuffled: matlines(X, shuffled),
        lambda shuffled: lowess(X, shuffled),
        lambda shuffled: interaction_plot(X > 9, X > 15, shuffled),
    ],
)
def test_a_shuffled_series_is_refused(ax, call):
    with pytest.raises(RlikeError, match="another order"):
        call(Y.sample(frac=1, random_state=1))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: legend("up", "a"), "topleft"),
        (lambda: axis(5), "side is 1"),
        (lambda: text(X, Y, ["a", "b", "c"]), "lengths differ"),
        (lambda: curve("2"), "R text in x"),
        (lambda: abline(h="a"), "no place"),
        (lambda: segments(1, 1), "x1, y1"),
        (lambda: abline(h=1, pch=2), "no argument 'pch'"),
    ],
)
def test_errors(ax, call, message):
    with pytest.raises(ArgumentError, match=message):
        call()


@pytest.mark.parametrize(
    "draw",
    [
        lambda x, col: segments(x, 0, y1=9, col=col),
        lambda x, col: arrows(x, 0, y1=9, col=col),
        lambda x, col: rect(x, 0, x + 1, 9, col=col),
        lambda x, col: barplot(x, col=col),
    ],
)
def test_colours_in_another_order_follow_their_labels(draw):
    x, pictures = mtcars["wt"].sort_values(), []
    for col in (mtcars["cyl"], mtcars["cyl"][x.index].to_numpy()):
        plot(x, ylim=[0, 9])
        drawn = draw(x, col)
        canvas = getattr(drawn, "ax", drawn).figure.canvas
        canvas.draw()
        pictures.append(bytes(canvas.buffer_rgba()))
    assert pictures[0] == pictures[1]
