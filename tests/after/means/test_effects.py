import numpy as np
import pandas as pd
import pytest
import scipy

from rlike import *
from rlike.after.multiplicity.largest_t import Dunnett, LargestT
from rlike.datasets import PlantGrowth


@pytest.mark.parametrize("df", [1, 4, 60, 1e6, np.inf])
def test_dunnett_agrees_with_the_integral_over_directions(df):
    statistics = np.array([0.0, 0.3, 2, 3.5, 6])
    general = LargestT.of(np.eye(2) + 1, two_sided=True).upper_tail(statistics, df)
    assert Dunnett(2, 2).upper_tail(statistics, df) == pytest.approx(general, rel=1e-4)


def test_dunnett_holds_for_thousands_of_groups():
    def within(control):
        ends = scipy.special.ndtr(control + np.array([-4, 4]) * 2**0.5)
        return scipy.stats.norm.pdf(control) * (ends[1] - ends[0]) ** 4000

    expected = 1 - scipy.integrate.quad(within, -9, 9)[0]
    assert Dunnett(4000, 2).upper_tail(np.array([4.0]), np.inf) == pytest.approx(expected, 1e-6)


def test_hundreds_of_levels_are_compared_with_a_control():
    random = np.random.default_rng(0)
    data = pd.DataFrame({"g": np.arange(1200) % 400, "y": random.normal(size=1200)})
    fit = lm("y ~ factor(g)", data)
    found = contrast(emmeans(fit, "g"), "trt.vs.ctrl", adjust="none")
    expected = summary(fit).coefficients.to_numpy()[1:]
    assert found[["estimate", "SE", "t.ratio", "p.value"]].to_numpy() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: eff_size(emmeans(m, "group"), 0, 10), "sigma and edf"),
        (lambda m: eff_size(m, 1, 10), "eff_size"),
        (lambda m: emmeans(m, "group", ref=2), "for contrasts"),
        (lambda m: regrid(pairs(emmeans(m, "group")), "log"), "not above 0"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(RlikeError, match=message):
        call(lm("weight ~ group", PlantGrowth))
