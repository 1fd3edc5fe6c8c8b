"""The numbers behind plots: lowess, density, acf and histogram breaks."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from rlike import *
from rlike.datasets import cars

ROW, LONG = np.arange(1, 91), np.arange(1, 5001)
WAVE = np.sin(ROW**2) * np.exp(np.cos(ROW))
VALUES = st.lists(st.integers(-1000, 1000).map(lambda n: n / 10), min_size=2, max_size=60)


@pytest.mark.parametrize(
    ("name", "smooth"),
    [
        ("cars", lambda: lowess(cars).y),
        ("narrow", lambda: lowess(np.round(4 * np.sin(ROW)), WAVE, f=0.2, iter=1).y),
        ("tied", lambda: lowess(np.maximum(0, ROW - 70), WAVE).y),
        ("every", lambda: lowess(WAVE, np.cos(ROW), delta=0, iter=0).y),
        ("long", lambda: lowess(np.exp(3 * np.sin(LONG)), np.tan(LONG**2) + np.sin(LONG)).y[::50]),
    ],
)
def test_lowess_is_rs(r, name, smooth):
    assert_allclose(smooth(), r["lowess"][name], atol=1e-10)


@settings(max_examples=30)
@given(VALUES)
def test_lowess_keeps_a_straight_line(x):
    x = np.arange(len(x) + 3) + np.pad(x, (0, 3)) / 300
    assert_allclose(lowess(x, 3 - 2 * x, f=1).y, 3 - 2 * x, atol=1e-9)


def test_lowess_leaves_out_gaps_and_keeps_times():
    times = pd.Series(pd.date_range("2024-01-01", periods=5, tz="Asia/Tokyo"))
    smooth = lowess(times, [1, 2, None, 4, 5], f=1)
    assert smooth.x.tolist() == times.drop(2).tolist()
    assert_allclose(smooth.y, [1, 2, 4, 5])


def test_densities_are_rs(r):
    for kernel, expected in r["density"].items():
        if kernel == "weighted":
            found = density(WAVE, 0.3, weights=ROW / ROW.sum(), from_=0, to=2, n=20)
        else:
            found = density(WAVE, kernel=kernel, n=20)
        assert_allclose(found.y, expected, atol=1e-11)


def test_bandwidths_are_rs(r):
    assert density(WAVE, "nrd").bw == pytest.approx(r["bandwidths"][0], rel=1e-11)
    found = [density(WAVE, rule).bw for rule in ("SJ", "SJ-dpi")]
    assert_allclose(found, r["bandwidths"][1:], rtol=2e-3)


def test_a_far_outlier_does_not_shrink_the_bandwidth():
    near, far = (density([*WAVE, outlier], "SJ").bw for outlier in (1e2, 1e9))
    assert far == pytest.approx(near, rel=1e-9)


def test_a_density_plot_has_rs_titles_and_its_numbers():
    estimate = density(cars["dist"])
    ax = plot(estimate)
    assert (ax.get_title(), ax.get_xlabel()) == (
        "density(x = cars$dist)",
        "N = 50   Bandwidth = 9.214",
    )
    assert_allclose(ax.lines[0].get_xydata().T, [estimate.x, estimate.y])


@pytest.mark.parametrize(
    ("place", "kind"), list(enumerate(["correlation", "covariance", "partial"]))
)
def test_acf_draws_rs_numbers(r, place, kind):
    result = acf(WAVE, type=kind)
    tops = np.array(result.ax.collections[0].get_segments())[:, 1]
    assert_allclose(tops.T, [result.lag, r["acf"][place]], atol=1e-11)
    bounds = [line.get_ydata()[0] for line in result.ax.lines[1:]]
    assert_allclose(bounds, [] if kind == "covariance" else np.array([1, -1]) * 1.959964 / 90**0.5)


def test_many_lags_agree_with_few():
    series = np.sin(LONG**2)
    assert_allclose(
        acf(series, 300, plot=False).acf[:11], acf(series, 10, plot=False).acf, atol=1e-14
    )


@settings(max_examples=50)
@given(VALUES, st.sampled_from(["Sturges", "Scott", "FD", 1, 30]), st.booleans())
def test_a_histogram_counts_every_value_once(x, breaks, right):
    result = hist(x, breaks, right=right, plot=False)
    assert result.counts.sum() == len(x)
    assert result.density @ np.diff(result.breaks) == pytest.approx(1)


def test_a_drawn_histogram_has_its_numbers_too():
    assert hist(cars["dist"]).counts.tolist() == [10, 18, 11, 6, 4, 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: density([1, None, 3]), "na_rm=True"),
        (lambda: density([1, 2], bw=0), "positive"),
        (lambda: acf([1, None, 3]), "none missing"),
        (lambda: acf([1, 1, 1]), "constant"),
        (lambda: lowess(cars, f=0), "positive"),
    ],
)
def test_errors(call, message):
    with pytest.raises(RlikeError, match=message):
        call()


def test_rounding_error_in_the_mean_of_a_constant_is_no_variation():
    with pytest.raises(DataError, match="constant"):
        acf([0.1] * 3, plot=False)
    assert acf([0.1] * 3, type="covariance", plot=False).acf.tolist() == [0, 0, 0]
    assert_allclose(density([0.1] * 30).bw, 0.9 * 0.1 * 30**-0.2, rtol=1e-14)


@pytest.mark.parametrize("decimals", [1, 15])
def test_many_normal_scores_keep_ties_in_their_order(decimals):
    values = np.random.default_rng(3).normal(size=5000).round(decimals)
    scores = qqnorm(values, plot_it=False).x
    assert scores.argsort().tolist() == np.argsort(values, kind="stable").tolist()
