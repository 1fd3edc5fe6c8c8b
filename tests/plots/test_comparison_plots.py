from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pytest

from rlike import *
from rlike.datasets import chickwts, warpbreaks

FIT = lm("log(breaks) ~ wool + tension", warpbreaks)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def intervals(ax, axis=0):
    return np.array([line.get_data()[axis] for line in ax.lines if line.get_marker() in ("|", "_")])


def test_each_group_gets_a_panel_with_its_intervals_and_letters():
    means = cld(emmeans(FIT, "~ tension | wool", type="response"), Letters="abc")
    first, second = plot(means).axes
    assert (second.get_title(), second.get_xlabel()) == ("wool = B", "response")
    assert [tick.get_text() for tick in second.get_yticklabels()] == ["H", "M", "L"]
    assert intervals(second) == pytest.approx(means[["lower.CL", "upper.CL"]].to_numpy()[3:])
    assert [text.get_text() for text in first.texts] == ["a", "ab", "b"]
    low, high = first.get_xlim()
    assert low < means.lower_CL.min() and high > means.upper_CL.max()


def test_contrasts_get_their_adjusted_intervals():
    compared = pairs(emmeans(FIT, "tension"))
    expected = confint(compared)[["lower.CL", "upper.CL"]].to_numpy()
    assert intervals(plot(compared, horizontal=False), 1) == pytest.approx(expected)


def test_hypotheses_run_from_the_top_and_may_be_unbounded():
    hypotheses = glht(FIT, mcp(tension="Dunnett"), alternative="less")
    ax = plot(hypotheses)
    assert ax.get_title() == "95% family-wise confidence level"
    assert intervals(ax)[::-1, 1] == pytest.approx(confint(hypotheses).confint["upr"].to_numpy())
    assert np.isfinite(ax.get_xlim()).all()


@pytest.mark.parametrize("adjust", ["tukey", "none"])
def test_arrows_overlap_unless_the_means_differ(adjust):
    means = emmeans(lm("weight ~ feed", chickwts), "feed").sort_values("emmean")
    tips = {}
    for arrow in plot(means, comparisons=True, adjust=adjust).texts:
        tips.setdefault(round(arrow.xy[1]), [arrow.xyann[0]]).append(arrow.xy[0])
    apart = [max(tips[low]) < min(tips[high]) for low, high in combinations(range(6), 2)]
    assert apart == (pairs(means, adjust=adjust).p_value < 0.05).tolist()
