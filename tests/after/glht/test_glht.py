import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlike import *
from rlike.after.glht.glht_results import _swept
from rlike.after.means.letters import alike_sets
from rlike.datasets import chickwts, mtcars, warpbreaks

FEEDS = lm("weight ~ feed", chickwts)
CARS = lm("mpg ~ factor(cyl) + wt + I(2 * wt)", mtcars)


def test_single_step_tests_of_equal_groups_are_tukeys():
    fit = aov("breaks ~ tension", warpbreaks)
    hypotheses, expected = glht(fit, mcp(tension="Tukey")), TukeyHSD(fit)["tension"]
    found = summary(hypotheses).test.pvalues
    assert found.tolist() == pytest.approx(expected["p adj"].tolist(), abs=1e-6)
    assert confint(hypotheses).confint["lwr"].tolist() == pytest.approx(expected["lwr"].tolist())


def test_single_step_tests_repeat_and_leave_the_random_state_alone():
    hypotheses, state = glht(FEEDS, mcp(feed="Tukey")), np.random.get_state()[1].copy()
    first = summary(hypotheses)
    assert first.test.pvalues.equals(summary(pickle.loads(pickle.dumps(hypotheses))).test.pvalues)
    assert (np.random.get_state()[1] == state).all()
    from_r = [0.3320, 0.0083, 0.9999, 0.1411]  # R's own vary in the fourth decimal.
    assert first.test.pvalues.iloc[2:6].tolist() == pytest.approx(from_r, abs=3e-4)
    assert " < 0.001 ***" in repr(first) and cld(first).tolist() == ["a", "b", "bc", "ac", "c", "a"]


def test_stepwise_procedures_gain_on_each_other():
    hypotheses = glht(FEEDS, mcp(feed="Tukey"))
    kinds = ("single-step", "free", "Westfall", "holm", "Shaffer")
    p = {kind: summary(hypotheses, test=adjusted(kind)).test.pvalues for kind in kinds}
    for weaker, stronger in [kinds[:2], kinds[1:3], kinds[3:], ("Shaffer", "Westfall")]:
        assert (p[stronger] <= p[weaker] + 1e-4).all() and p[stronger].sum() < p[weaker].sum()


def test_comparisons_do_not_depend_on_the_coding():
    expected = tidy(glht(FEEDS, mcp(feed="Sequen")))
    for fit in (update(FEEDS, "~ . - 1"), update(FEEDS, contrasts={"feed": "contr.helmert"})):
        pd.testing.assert_frame_equal(tidy(glht(fit, mcp(feed="Sequen"))), expected, atol=1e-4)


def test_rows_of_weights_may_be_a_dict_or_a_labelled_frame():
    rows = pd.DataFrame({"8": [1], "4": [-1]}, ["large"])
    for comparisons in (mcp(cyl=rows), mcp({"factor(cyl)": {"large": [-1, 0, 1]}})):
        found = coef(glht(CARS, comparisons))
        assert found.to_dict() == pytest.approx({"large": coef(CARS)["factor(cyl)8"]})


def test_a_hypothesis_is_named_by_what_it_estimates():
    hypotheses = glht(CARS, ["factor(cyl)6 = factor(cyl)8", "factor(cyl)6 + 1 = 0"])
    assert hypotheses.statements() == ["factor(cyl)6 - factor(cyl)8 == 0", "factor(cyl)6 == -1"]


def test_a_covariance_of_the_users_choice_is_used():
    found = summary(glht(FEEDS, vcov=vcovHC), test=univariate()).test.sigma
    assert found.tolist() == pytest.approx(coeftest(FEEDS, vcovHC)["Std. Error"].tolist())


def test_ignored_interactions_are_pointed_out():
    with pytest.warns(RlikeWarning, match="leave out 'wool:tension'"):
        glht(lm("breaks ~ wool * tension", warpbreaks), mcp(tension="Tukey"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: glht(CARS, mcp(wt="Tukey")), "factors with a main effect are 'factor.cyl.'"),
        (lambda: glht(CARS, mcp(cyl="Tuckey")), "must be one of"),
        (lambda: glht(CARS, mcp(cyl=[[1, 0, 0]])), "must add up to 0"),
        (lambda: glht(CARS, "hp = 0"), "'hp', which is not a coefficient"),
        (lambda: glht(CARS, "wt = 0"), "cannot be estimated"),
        (lambda: glht(FEEDS, ["feedlinseed <= 0", "feedsoybean >= 0"]), "mix the alternatives"),
        (
            lambda: summary(glht(FEEDS, ["feedlinseed = 0", "feedlinseed = 1"]), test=Ftest()),
            "contradict",
        ),
        (lambda: cld(glht(FEEDS, mcp(feed="Dunnett"))), "all pairs"),
        (lambda: cld(emmeans(FEEDS, "feed"), Letters="ab"), "need 3 different letters"),
    ],
)
def test_bad_hypotheses_are_refused_with_their_cause(call, message):
    with pytest.raises(RlikeError, match=message):
        call()


PAIRS = list(combinations(range(7), 2))


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.sets(st.sampled_from(PAIRS)))
def test_two_means_share_a_letter_unless_they_differ(differing):
    largest = alike_sets(range(7), sorted(differing))
    assert not any(one <= other or other <= one for one, other in combinations(largest, 2))
    for sets in (largest, _swept([set(one) for one in largest])):
        assert {pair for pair in PAIRS if not any(set(pair) <= one for one in sets)} == differing
        assert set().union(*sets) == set(range(7))


def test_named_equations_keep_their_right_sides_and_relations():
    fit = lm("breaks ~ wool + tension", warpbreaks)
    equations = {"wool": "woolB <= -3", "tension": "tensionM - tensionH <= 2"}
    named, plain = glht(fit, equations), glht(fit, list(equations.values()))
    assert (named.rhs.tolist(), named.alternative) == ([-3, 2], "greater")
    assert coef(named).index.tolist() == ["wool", "tension"]
    assert summary(named).test.pvalues.tolist() == summary(plain).test.pvalues.tolist()
