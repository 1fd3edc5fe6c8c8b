import io
import sys

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.text import Text

from rlike import *
from rlike.datasets import airquality, cars, chickwts, faithful, iris, mtcars, swiss


@pytest.mark.parametrize(
    ("name", "x", "arguments"),
    [
        ("eruptions", faithful["eruptions"], {}),
        ("catholic", swiss["Catholic"], {"breaks": 20}),
        ("ozone", airquality["Ozone"], {"breaks": "FD"}),
        ("wt", mtcars["wt"], {"breaks": "Scott"}),
        ("left", cars["speed"], {"right": False}),
    ],
)
def test_histogram_has_rs_breaks(r, name, x, arguments):
    bars = hist(x, **arguments).patches
    assert [bar.get_x() for bar in bars] == pytest.approx(r["hist"][name]["breaks"][:-1])
    assert [bar.get_height() for bar in bars] == r["hist"][name]["counts"]


def test_boxes_have_rs_hinges_and_whiskers(r):
    lines = plot("weight ~ feed", data=chickwts).lines
    whiskers = np.array(
        [
            [*lines[n].get_ydata()[::-1], lines[n + 4].get_ydata()[0], *lines[n + 1].get_ydata()]
            for n in range(0, 36, 6)
        ]
    )
    np.testing.assert_allclose(whiskers.T, r["boxes"])


def test_qq_plot_and_its_line(r):
    values = cars["dist"].head(9)
    ax = qqnorm(values)
    np.testing.assert_allclose(ax.collections[0].get_offsets()[:, 0], r["qq"]["x"], atol=1e-9)
    assert np.interp([-0.6744897502, 0.6744897502], *qqline(values).get_data()) == pytest.approx(
        [10, 22]
    )


def test_abline_adds_to_the_current_plot_without_moving_it():
    ax = plot(cars["speed"], cars["dist"], main="Cars", xlim=(0, 30), col="gray50", pch=19)
    limits, fit = ax.get_ylim(), lm("dist ~ speed", cars)
    line, level = abline(fit, h=500, col=2, lty="dashed")
    assert line.get_ydata() == pytest.approx(predict(fit, {"speed": [0, 30]}).tolist())
    assert (line.axes, ax.get_ylim(), level.get_ydata()[0]) == (ax, limits, 500)
    assert (line.get_color(), line.get_linestyle()) == ("#DF536B", "--")
    assert (ax.get_title(), ax.get_xlabel()) == ("Cars", "cars$speed")


def test_a_new_plot_takes_blank_axes_but_never_used_ones():
    _, (left, right) = plt.subplots(1, 2)
    assert hist(cars["dist"]) is right
    assert plot("dist ~ speed", cars, ax=left) is left
    assert plot("dist ~ speed", cars).figure is not left.figure


def test_colours_follow_the_rows_that_are_plotted():
    ax = plot("Sepal.Width ~ Petal.Width", iris, subset="Species != 'setosa'", col=iris["Species"])
    assert [to_hex(one) for one in ax.collections[0].get_edgecolors()[[0, -1]]] == [
        "#df536b",
        "#61d04f",
    ]


def test_pairs_puts_the_column_across_and_the_row_up():
    np.testing.assert_array_equal(
        pairs("~ dist + speed", cars).axes[1].collections[0].get_offsets(), cars
    )


def test_tukey_intervals():
    result = TukeyHSD(aov("weight ~ feed", chickwts))
    (ax,) = plot(result).axes
    np.testing.assert_array_equal(
        [line.get_xdata() for line in ax.lines[:15]], result.feed[["lwr", "diff", "upr"]]
    )
    assert ax.get_yticklabels()[0].get_text() == "horsebean-casein"


def test_bands_are_the_predictions_for_each_level():
    fit = lm("mpg ~ log(wt) * factor(am) + hp", mtcars)
    ax = plot_bands(fit, level=0.9)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["0", "1"]
    grid, curve = ax.lines[1].get_data()
    for place, interval in ((4, "prediction"), (5, "confidence")):
        band = predict(
            fit, data_frame(wt=grid, am=1, hp=mtcars["hp"].mean()), interval=interval, level=0.9
        )
        heights = ax.collections[place].get_paths()[0].vertices[:, 1]
        assert (heights.min(), heights.max()) == pytest.approx(
            (band["lwr"].min(), band["upr"].max())
        )
    np.testing.assert_allclose(curve, band["fit"])


def test_dollars_stay_dollars_and_settings_stay_put(frame):
    odd, before = r"$\oops$", dict(plt.rcParams)
    data = (
        frame.assign(g=frame["g"].replace("a", odd))
        .rename(columns={"x": odd})
        .rename(index=lambda n: f"{odd}{n}")
    )
    fit = lm(r"y ~ `$\\oops$` + g", data)
    for drawn in (
        plot(fit, main=odd),
        plot_bands(fit),
        plot("y ~ g", data),
        pairs(data),
        plot(TukeyHSD(fit)),
        hist(data["y"], main=odd),
    ):
        drawn.figure.savefig(io.BytesIO(), dpi=30)
        texts = [text for text in drawn.figure.findobj(Text) if "oops" in text.get_text()]
        assert texts
        assert not any(text.get_parse_math() for text in texts)
    assert dict(plt.rcParams) == before


def test_without_the_extra_a_call_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(MissingExtraError, match=r"rlike\[plot\]"):
        hist([1, 2])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: abline(h=0), r"call plot\(\) first"),
        (lambda: plot(lm("dist ~ speed", cars), which=7), "1 to 6"),
        (lambda: plot("dist ~ speed", cars, col="nocolour"), "not a colour"),
        (lambda: hist(cars["dist"], breaks=[0, 10]), "must span"),
        (lambda: plot_bands(lm("weight ~ feed", chickwts)), "numeric column"),
    ],
)
def test_errors(call, message):
    with pytest.raises(ArgumentError, match=message):
        call()
