"""The graphical arguments that all plots share, and `par`."""

import inspect
import itertools
import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import nbclient
import nbformat
import numpy as np
import pytest
from matplotlib.colors import to_hex
from numpy.testing import assert_array_equal

from rlike import *
from rlike.datasets import airquality, cars, iris, mtcars
from rlike.plots.drawing import marks

X, Y = cars["speed"], cars["dist"]


def edges(ax):
    return [to_hex(one) for one in ax.collections[0].get_edgecolor()]


def place(ax):
    spec = ax.get_subplotspec()
    return spec.rowspan.start, spec.colspan.start


def test_help_shows_the_keywords_and_short_names_work():
    assert {"lwd", "main", "las"} <= inspect.signature(hist).parameters.keys() & inspect.signature(
        plot
    ).parameters.keys()
    assert plot(X, Y, ty="l", lw=3).lines[0].get_linewidth() == 3


def test_the_calls_that_type_checkers_see_also_run():
    assert runpy.run_path(str(Path(__file__).with_name("typed_calls.py")))["ax"].get_title() == "a"


def test_main_none_leaves_out_a_histograms_title():
    assert (hist(Y, main=None).get_title(), hist(Y).get_title()) == ("", "Histogram of Y")


def test_colour_names_are_rs(r):
    for name, (code,) in r["colours"].items():
        assert edges(plot([1], col=name)) == [code.lower()]


def test_symbols_take_size_fill_and_width():
    drawn = plot(X, Y, pch=21, bg="gold", cex=2, lwd=2).collections[0]
    usual = plot(X, Y).collections[0]
    assert to_hex(drawn.get_facecolor()[0]) == "#ffd700"
    assert drawn.get_sizes() == 4 * usual.get_sizes()
    assert drawn.get_linewidth()[0] == 2 * usual.get_linewidth()[0]


def test_col_and_pch_may_name_a_column_or_be_r_text():
    ax = plot("Sepal.Width ~ Petal.Width", iris, pch="Species", subset="Sepal.Length > 5")
    sizes = iris[iris["Sepal.Length"] > 5]["Species"].value_counts(sort=False)
    assert [len(one.get_offsets()) for one in ax.collections] == sizes.tolist()
    ax = plot("dist ~ speed", cars, col="ifelse(dist > 100, 'red', 'blue')")
    assert edges(ax).index("#ff0000") == 48


def test_a_colour_name_comes_before_a_column_and_a_column_before_an_abbreviation(frame):
    data, k = frame.assign(red=frame["g"]), frame["g"]  # noqa: F841
    counts = [len(set(edges(plot("y ~ x", data, col=name)))) for name in ("red", "g", "k")]
    assert counts == [1, 3, 1]


def test_a_column_with_zeros_loses_no_points():
    assert set(edges(plot("mpg ~ wt", mtcars, col="am"))) == {"#000000", "#df536b"}


def test_colours_and_labels_follow_the_rows_of_a_fit():
    fit = lm("Ozone ~ Wind", airquality, subset="Month > 5")
    (ax,) = plot(fit, 1, col="Month", labels_id="Day", id_n=1).axes
    used = airquality.loc[resid(fit).index]
    assert edges(ax) == edges(plot(used["Wind"], col=used["Month"]))
    assert ax.texts[0].get_text() == str(used["Day"][resid(fit).abs().idxmax()])


def test_marked_labels_do_not_overlap():
    figure = plot(lm("mpg ~ wt", mtcars), id_n=12)
    figure.canvas.draw()
    for ax in figure.axes:
        boxes = [one.get_window_extent() for one in ax.texts if one.get_color() != "0.5"]
        assert len(boxes) == 12
        assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))


def test_the_test_of_equal_leverages_is_rs(r):
    data = {"y": np.sin(np.arange(1, 13)), "g": np.repeat([*"abc"], 4)}
    for excess, (is_constant,) in r["constant_leverage"].items():
        fit = lm("y ~ g", data, weights=[1 + float(excess), *[1] * 11])
        assert plot(fit, 5).axes[0].get_title().startswith("Constant") == is_constant


def test_values_that_a_logarithmic_axis_drops_are_reported():
    with pytest.warns(RlikeWarning, match="not positive"):
        assert plot(X, Y - 2, log="y").get_yscale() == "log"


def test_spikes_show_on_a_logarithmic_axis():
    spikes = plot([2, 10], type="h", log="y").collections[0].get_segments()
    assert [one[:, 1].tolist() for one in spikes] == [[1, 2], [1, 10]]
    ax = plot([2, 10], type="h", log="y", ylim=[0.1, 10])
    points([5], type="h")
    assert [one.get_segments()[0][0, 1] for one in ax.collections] == [0.1, 0.1]


def test_an_empty_plot_keeps_its_limits_and_is_not_reused():
    ax = plot(X, Y, type="n")
    assert ax.axis() == plot(X, Y).axis()
    assert plt.gca() is not ax


def test_many_marks_look_as_they_would_if_drawn_one_by_one(monkeypatch):
    x, y = np.random.default_rng(1).normal(size=(2, 3000))
    pictures = []
    for many in (100, 10_000):
        monkeypatch.setattr(marks, "MANY", many)
        ax = plot(x, y, pch=19, col=["red", "blue"])
        drawn = np.vstack([one.get_offsets() for one in ax.collections])
        assert_array_equal(np.sort(drawn[:, 0]), np.sort(x))
        segments(x[:2000], 2.5, y1=3 + y[:2000] / 10, lwd=3, ax=ax)
        ax.figure.canvas.draw()
        pictures.append(np.asarray(ax.figure.canvas.buffer_rgba())[..., :3] < 200)
    assert (pictures[0].any(axis=2) != pictures[1].any(axis=2)).mean() < 0.02
    red, blue = (
        (pictures[0][..., 2] & ~pictures[0][..., 0]),
        pictures[0][..., 0] & ~pictures[0][..., 2],
    )
    assert 0.7 < red.sum() / blue.sum() < 1.4  # Neither colour hides the other.


def test_a_grid_fills_by_rows_or_columns_and_then_starts_a_page():
    par(mfrow=[2, 2])
    axes = [hist(Y), *plot(lm("dist ~ speed", cars), [1, 2]).axes[1:], boxplot(Y).ax, plot(X)]
    assert list(map(place, axes)) == [(0, 0), (0, 1), (1, 0), (1, 1), (0, 0)]
    assert axes[0].figure is axes[3].figure is not axes[4].figure
    par(mfcol=[2, 2])
    assert [place(plot(X)) for _ in range(3)] == [(0, 0), (1, 0), (0, 1)]
    assert lines(Y) is plt.gcf().axes[-1]


def test_settings_are_restored_by_a_block_or_by_hand():
    with par(mfrow=[1, 2], pch=19, col="red"):
        first = plot(X)
        plt.close()
        assert (edges(first), par("mfrow")) == (["#ff0000"], (1, 2))
    before = par(mfcol=[3, 1], mar=[1, 1, 1, 1])
    par(before)
    assert plot(X).get_subplotspec().get_geometry()[:2] == (1, 1)
    assert edges(plot(X)) == ["#000000"]


def test_resetting_the_grid_leaves_the_figure_to_be_saved():
    par(mfrow=[1, 2])
    figure = plot(X).figure
    par(mfrow=[1, 1])
    assert plt.gcf() is figure


def test_closing_the_figure_ends_the_grid():
    par(mfrow=[1, 2])
    plot(X)
    plt.close()
    assert par("mfrow") == (1, 1)


def test_new_draws_over_the_last_plot():
    under = plot(X)
    par(new=True)
    over = plot(Y, axes=False)
    assert over.figure.axes == [under, over]
    assert plot(X).figure is not under.figure


def test_a_notebook_forgets_the_grid_and_shortens_long_results(monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    sources = [
        "from rlike import *\npar(mfrow=[2, 2]); plot([1]); boxplot([1, 2])",
        "par(mfrow=[3, 3])",
        "print(plot([1]).get_subplotspec().get_geometry()[:2])",
        "resid(lm('y ~ 1', dict(y=range(5000))))",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    first, _, later, long = nbclient.NotebookClient(notebook).execute().cells
    assert ["image/png" in one.data for one in first.outputs] == [True]
    assert later.outputs[0].text == "(1, 1)\n"
    for shown in long.outputs[0].data.values():
        assert "4,960 of 5,000 values omitted" in shown
        assert len(shown) < 2000


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: plot("Sepal.Width ~ Petal.Width", iris, pch="Specis"), "Did you mean 'Species'"),
        (lambda: plot(X, Y, pch="column"), "not a symbol"),
        (lambda: plot(X, Y, col=["red", "bleu"]), "'bleu' is not a colour"),
        (lambda: plot(X, Y, col=X[:9]), "col has the labels"),
        (lambda: plot(X, Y, xlim=5), "two finite limits"),
        (lambda: plot(X, Y, which=1), "no use for 'which'"),
        (lambda: hist(X, pch=1), "no argument 'pch'"),
        (lambda: par(mfrow=[0, 1]), "rows and columns"),
        (lambda: par(las=9), "las must be"),
    ],
)
def test_errors(call, message):
    with pytest.raises(RlikeError, match=message):
        call()


@pytest.mark.parametrize("na_action", [na_omit, na_exclude])
def test_colours_follow_the_rows_of_a_mixed_model(na_action):
    fit = lmer("Ozone ~ Wind + (1 | Month)", airquality, subset="Day > 3", na_action=na_action)
    used = airquality.loc[resid(fit).index]
    expected = edges(plot(used["Wind"], col=used["Month"]))
    assert edges(plot(fit, col=airquality["Month"])) == expected
    assert edges(plot(fit, col="Month")) == expected
