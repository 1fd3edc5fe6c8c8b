"""Plots of nullable columns, factors of numbers and unlabelled rows; and Series as options."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.colors import to_hex
from numpy.testing import assert_allclose, assert_array_equal

from rlike import *
from rlike.datasets import mtcars

NUMBERS = {
    "x": [1, 2, None, 4, 5, 6, 7, 8, 9, 10, 11, 12],
    "y": [2.5, 1, 3, None, 6, 4, 9, 7, 8, 12, 10, 15],
    "k": [8, 4, 10, 8, None, 4, 10, 8, 4, 10, 8, 4],
}
PLAIN = pd.DataFrame(NUMBERS, dtype=float)
CALLS = [
    lambda d: plot(d["x"], d["y"], col=d["k"], cex=d["x"]),
    lambda d: plot("y ~ x", d, type="b", pch="k"),
    lambda d: plot(factor(d["k"]), d["y"]),
    lambda d: plot(d["x"], d["y"], col=factor(d["k"]), type="h"),
    lambda d: text(d["x"], d["y"], d["k"], ax=plot([1])),
    lambda d: segments(d["x"], d["y"], y1=0, col=d["k"], ax=plot([1])),
    lambda d: lines(lowess(d["x"], d["y"]), ax=rug(d["x"], ax=hist(d["y"]))),
    lambda d: boxplot("y ~ k", d).ax,
    lambda d: stripchart("y ~ k", d),
    lambda d: barplot(tapply(d["y"], d["k"], np.mean)).ax,
    lambda d: mosaicplot("~ k + I(x > 5)", d, main=""),
    lambda d: matplot(d["x"], d[["y", "k"]]),
    lambda d: qqnorm(d["y"], col=d["k"]),
    lambda d: plot(lm("y ~ x + factor(k)", d, na_action=na_exclude), 1, col="k").axes[0],
    lambda d: termplot(lm("y ~ x + factor(k)", d), terms=2, partial_resid=True).axes[0],
    lambda d: avPlots(lm("y ~ x + k", d), "~ x", col=d["k"]).axes[0],
    lambda d: plot_bands(lm("y ~ x + factor(k)", d)),
    lambda d: plot(fitted(m := lm("y ~ x", d)), resid(m), cex=cooks_distance(m)),
    lambda d: matlines(d["x"], predict(lm("y ~ x", d), d, interval="confidence"), ax=plot([1])),
]


def marks(ax):
    """The numbers behind all that is drawn."""
    parts = [one.get_xydata() for one in ax.lines]
    parts += [one.get_path().transformed(one.get_patch_transform()).vertices for one in ax.patches]
    parts += [one.xy for one in ax.texts]
    for one in ax.collections:
        parts += [np.ma.filled(one.get_offsets(), np.nan), one.get_edgecolor()]
        parts += [path.vertices for path in one.get_paths()]
    return np.concatenate([np.ravel(one) for one in parts])


def ticks(ax):
    return [one.get_text() for one in ax.get_xticklabels()]


def edges(ax):
    return [to_hex(one) for drawn in ax.collections for one in drawn.get_edgecolor()]


def fills(ax):
    return [to_hex(one.get_facecolor()) for one in ax.patches]


@pytest.mark.parametrize("call", CALLS)
def test_every_kind_of_column_gives_one_picture(call):
    expected = marks(call(PLAIN))
    for data in (PLAIN.convert_dtypes().set_axis(range(24, 0, -2)), pl.DataFrame(NUMBERS)):
        assert_allclose(marks(call(data)), expected, atol=1e-12)


def test_levels_that_are_numbers_keep_their_order_and_spelling():
    k = factor(PLAIN["k"])
    for ax in (plot(k), plot(k, PLAIN["y"]), barplot(table(k)).ax, mosaicplot(table(k))):
        assert ticks(ax) == ["4", "8", "10"]


def test_a_series_by_row_is_matched_by_its_labels():
    fit, backwards = lm("mpg ~ wt", mtcars), mtcars["gear"].iloc[::-1]
    for draw in (
        lambda col: plot(mtcars["wt"], mtcars["mpg"], col=col),
        lambda col: plot("mpg ~ wt", mtcars, subset="hp > 100", col=col),
        lambda col: qqnorm(mtcars["wt"], col=col),
        lambda col: plot(fit, 1, col=col).axes[0],
    ):
        assert edges(draw(backwards)) == edges(draw(mtcars["gear"]))
        with pytest.raises(DataError, match="col has the labels"):
            draw(backwards.reset_index(drop=True))
    marked = plot(fit, 1, id_n=1, labels_id=mtcars["hp"].iloc[::-1]).axes[0].texts[0]
    assert marked.get_text() == "66"  # The Fiat 128.


def test_a_series_goes_by_position_where_the_data_have_no_labels():
    col = pd.Series(["red", "blue"], index=[1, 0])
    assert edges(plot([1, 2], [3, 4], col=col)) == ["#ff0000", "#0000ff"]
    assert edges(plot("y ~ x", dict(x=[1, 2], y=[3, 4]), col=col)) == ["#ff0000", "#0000ff"]


def test_a_series_by_group_is_matched_to_the_groups():
    names, col = pd.Series({8: "c", 4: "a", 6: "b"}), pd.Series({6: "blue", 8: "black", 4: "red"})
    means = tapply(mtcars["mpg"], mtcars["cyl"], np.mean)
    ax = barplot(means, names_arg=names, col=col).ax
    assert (ticks(ax), fills(ax)) == (["a", "b", "c"], ["#ff0000", "#0000ff", "#000000"])
    assert ticks(boxplot("mpg ~ cyl", mtcars, names=names).ax) == ["a", "b", "c"]
    key = legend("top", legend=names, fill=col)
    assert to_hex(key.legend_handles[0].get_facecolor()) == "#000000"
    for refused in (
        lambda: boxplot("mpg ~ cyl", mtcars, names=pd.Series([*"abc"])),
        lambda: barplot(means, col=pd.Series([1, 2, 3])),
        lambda: segments(means, 0, y1=1, col=pd.Series([1, 2, 3])),
        lambda: density(mtcars["wt"], weights=pd.Series(np.full(32, 1 / 32))),
    ):
        with pytest.raises(DataError, match="has the labels"):
            refused()


def test_results_by_row_have_labels_only_if_their_input_had():
    y = PLAIN["y"].set_axis(range(24, 0, -2))
    for function in (jitter, lambda y: qqnorm(y, plot_it=False).x):
        assert function(y).index.equals(y.index)
        assert isinstance(function(y.to_numpy()), np.ndarray)
    assert isinstance(lowess(PLAIN["x"], PLAIN["y"]).y, np.ndarray)  # Its rows are sorted.


def test_the_rows_of_an_unlabelled_fit_are_marked_as_they_print():
    fit = lm("y ~ x", NUMBERS)
    worst = plot(fit, 1, id_n=1).axes[0].texts[0].get_text()
    assert_array_equal(qqPlot(resid(fit), id=dict(n=1)), [int(worst)])
