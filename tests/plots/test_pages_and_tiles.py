"""`layout`, `mosaicplot`, and the steps of an `ecdf`."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import settings as trials
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

from rlike import *
from rlike.datasets import housing, mtcars

HOMES = xtabs("Freq ~ Infl + Sat + Cont", housing)


def span(ax):
    spec = ax.get_subplotspec()
    return list(spec.rowspan), list(spec.colspan)


def areas(ax):
    return [tile.get_width() * tile.get_height() for tile in ax.patches]


def fills(ax):
    return [to_hex(tile.get_facecolor()) for tile in ax.patches]


def test_a_layout_places_plots_by_number_and_then_starts_a_page():
    layout([[2, 0], [1, 3], [1, 3]], widths=[3], heights=[1, 2, 2])
    axes = [plot([1]) for _ in range(4)]
    assert list(map(span, axes)) == [([1, 2], [0]), ([0], [0]), ([1, 2], [1]), ([1, 2], [0])]
    assert axes[0].figure is axes[2].figure is not axes[3].figure
    assert list(axes[0].get_gridspec().get_width_ratios()) == [3, 1]
    assert par("mfrow") == (3, 2)


def test_a_layout_and_a_grid_replace_each_other():
    with layout([[1, 1], [2, 3]]):
        par(pch=19)
        assert span(plot([1])) == ([0], [0, 1])
        par(mfrow=[2, 2])
        assert span(plot([1])) == ([0], [0])
        layout([2, 1])
        assert span(plot([1])) == ([1], [0])
    assert plot([1]).get_gridspec().get_geometry() == (1, 1)


@trials(max_examples=15)
@given(arrays(int, array_shapes(min_dims=1, max_dims=4, max_side=3), elements=st.integers(0, 9)))
def test_tiles_have_the_areas_of_their_counts_and_never_overlap(counts):
    counts.flat[0] += 1
    ax = mosaicplot(counts, ax=Figure().add_subplot())
    assert_allclose(areas(ax), counts.ravel() / counts.sum())
    boxes = [tile.get_bbox() for tile in ax.patches]
    assert all(box.count_overlaps(boxes) <= 1 for box in boxes)


def test_formulas_count_rows_or_sum_a_table():
    expected = table(mtcars.cyl, mtcars.am).to_numpy().ravel() / 32
    columns = pl.DataFrame({name: mtcars[name].tolist() for name in ("cyl", "am")})
    for ax in (mosaicplot("~ cyl + am", columns), mosaicplot("cyl ~ am", mtcars)):
        assert_allclose(areas(ax), expected)
        assert [one.get_text() for one in ax.get_xticklabels()] == ["4", "6", "8"]
    assert (ax.get_title(), ax.get_xlabel(), ax.get_ylabel()) == ("mtcars", "cyl", "am")
    margin = xtabs("Freq ~ Cont + Sat", housing)
    assert_allclose(areas(mosaicplot("~ Cont + Sat", HOMES)), areas(plot(margin)))
    assert_allclose(areas(mosaicplot(ftable(HOMES))), areas(plot(HOMES)))


def test_colours_go_by_the_last_variable_and_shades_by_residual():
    counts = table(mtcars.cyl, mtcars.am)
    assert fills(mosaicplot(counts, color=["red", "blue"])) == ["#ff0000", "#0000ff"] * 3
    assert fills(mosaicplot(counts, color=True))[:2] == ["#4d4d4d", "#e6e6e6"]
    # R's residuals are -1.38, 1.67, -0.08, 0.09, 1.28 and -1.55.
    ax = mosaicplot(counts, shade=[1, 1.5])
    assert fills(ax) == ["#ff8080", "#0000ff", "#ffffff", "#ffffff", "#8080ff", "#ff0000"]
    assert [tile.get_linestyle() == "--" for tile in ax.patches] == [1, 0, 1, 0, 0, 1]


def test_an_ecdf_is_drawn_as_steps_to_the_edges():
    ax = plot(ecdf([1, 2, 2, None, 4]))
    steps, dots = ax.collections
    left, right = ax.get_xlim()
    expected = [[left, 0, 1, 0], [1, 0.25, 2, 0.25], [2, 0.75, 4, 0.75], [4, 1, right, 1]]
    assert_allclose(np.reshape(steps.get_segments(), (4, 4)), expected)
    assert dots.get_offsets().tolist() == [[1, 0.25], [2, 0.75], [4, 1]]
    lines(ecdf([3]), verticals=True, do_points=False)
    assert ax.lines[-1].get_xydata().tolist() == [[left, 0], [3, 1], [right, 1]]
    assert plot(ecdf([0, 9]), add=True) is ax and ax.get_xlim() == (left, right)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: layout([[1, 3]]), "1, 2, 3"),
        (lambda: layout([[1, 2]], heights=[1, 2]), "up to 1 positive"),
        (lambda: mosaicplot(pd.crosstab(mtcars.cyl, mtcars.am, margins=True)), "has totals"),
        (lambda: barplot(pd.crosstab(mtcars.cyl, mtcars.am, margins=True)), "has totals"),
        (lambda: plot(addmargins(table(mtcars.cyl, mtcars.am))), "has totals"),
        (lambda: mosaicplot([[1, -1], [1, 1]]), "not negative"),
        (lambda: mosaicplot("~ mpg + wt + hp", mtcars), "a measurement"),
        (lambda: mosaicplot(HOMES, shade=True, color=True), "no use"),
        (lambda: mosaicplot("Freq ~ Sat", HOMES), "no left side"),
    ],
)
def test_errors(call, message):
    with pytest.raises(RlikeError, match=message):
        call()
