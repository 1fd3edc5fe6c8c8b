import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from rlike import *

FORMULA, TIMES = "cbind(a, b, c) ~ group", dict(time=["a", "b", "c"])


def subjects(seed):
    wide = pd.DataFrame(np.random.default_rng(seed).normal(size=(12, 3)), columns=list("abc"))
    return wide.assign(group=list("pqr") * 4, id=list("ABCDEFGHIJKL"))


@settings(max_examples=10)
@given(st.integers(0, 1000), st.sampled_from([2, 3]))
def test_balanced_univariate_tests_are_those_of_error_strata(seed, kind):
    wide = subjects(seed)
    found = summary(Anova(lm(FORMULA, wide), kind, idata=TIMES, idesign="~ time")).univariate_tests
    long = wide.melt(["id", "group"], var_name="time")
    expected = tidy(aov("value ~ group * time + Error(id/time)", long)).dropna(subset="statistic")
    assert_allclose(found["F value"][expected["term"]], expected["statistic"].to_numpy(float))


def test_idata_that_names_the_responses_follows_them():
    fit, times = lm(FORMULA, subjects(1)), pd.DataFrame(TIMES, list("abc"))
    plain, turned = (
        summary(Anova(fit, idata=one, idesign="~ time")) for one in (times, times[::-1])
    )
    assert repr(plain) == repr(turned)


def test_a_summary_of_some_rows_has_only_those():
    table = Anova(lm(FORMULA, subjects(2)), idata=TIMES, idesign="~ time")
    assert list(summary(table.loc[["time"]]).univariate_tests.index) == ["time"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (dict(idata=TIMES), "both idata and idesign"),
        (dict(idata=dict(time=["a", "b"]), idesign="~ time"), "has 2 complete rows"),
        (dict(idata=dict(time=[1, 2, 3]), idesign="~ time"), "must be factors"),
    ],
)
def test_a_wrong_design_is_refused(given, message):
    with pytest.raises(ArgumentError, match=message):
        Anova(lm(FORMULA, subjects(3)), **given)


def test_mauchlys_test_does_not_depend_on_units():
    wide = subjects(4)
    tiny = wide.assign(**{name: wide[name] * 1e-9 for name in "abc"})
    assert_allclose(*(mauchly_test(lm(FORMULA, one), X="~1").p_value for one in (wide, tiny)))
