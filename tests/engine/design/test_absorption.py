"""A fit that absorbs its largest factor gives what the dense fit gives."""

import pickle
import tracemalloc
from contextlib import contextmanager
from unittest import mock

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from rlike import *
from rlike.engine.design import design
from rlike.language.values import codings

FORMULAS = [
    "firm",
    "x + firm",
    "firm + x + year",
    "year + x*z + firm + flag",
    "0 + firm + x",
    "0 + year + firm + x",
    "size + x + firm",  # The dummies span size, so one of them gives way.
    "firm + size + x",
    "sector + size + firm + year",
    "firm + sector + year*flag",
    "x + I(2*x) + firm + x:year",
    "island + firm + x",  # Two groups of firms that share no level.
    "stamp + firm + offset(z)",
]


def panel(seed, firms=40, rows=600):
    random = np.random.default_rng(seed)
    firm, year = random.integers(firms, size=rows), random.integers(7, size=rows)
    data = pd.DataFrame({name: random.normal(3, 1, rows) for name in "yxz"})
    return data.assign(
        firm=pd.Categorical(firm),
        year=pd.Categorical(year),
        sector=pd.Categorical(firm % 6),
        island=pd.Categorical(firm % 2 * 3 + year % 3),
        flag=random.random(rows) < 0.4,
        size=np.sin(firm) + 5,
        stamp=1.7e9 + 1e7 * np.cos(firm) + random.normal(0, 100, rows),
        w=random.choice([0.1, 1, 30], rows),
        gaps=np.where(np.isin(firm, [0, 7]), 0, 1.0),
    )


@contextmanager
def absorbing(fewest):
    with (
        mock.patch.object(codings, "MANY_LEVELS", fewest),
        mock.patch.object(design, "MANY_LEVELS", fewest),
    ):
        yield


def assert_same(found, expected, tolerance=1e-8):
    assert list(found.index) == list(expected.index)
    found, expected = np.asarray(found, dtype=float), np.asarray(expected, dtype=float)
    assert_allclose(found, expected, rtol=tolerance, atol=tolerance)


@pytest.mark.filterwarnings("ignore::rlike.RlikeWarning")
@settings(max_examples=60)
@given(
    seed=st.integers(0, 1000),
    right=st.sampled_from(FORMULAS),
    weights=st.sampled_from([None, "w", "w * gaps"]),
    coding=st.sampled_from(["contr.treatment", "contr.SAS", "contr.sum"]),
)
def test_every_result_is_that_of_the_dense_fit(seed, right, weights, coding):
    data, new = panel(seed), panel(seed + 1)
    tolerance = 1e-4 if "stamp" in right else 1e-8

    def results():
        fit = lm(f"y ~ {right}", data, weights=weights, contrasts={"firm": coding})
        tables = [coef(fit), summary(fit).coefficients, vcov(fit), anova(fit), drop1(fit)]
        tables += [Anova(fit), hatvalues(fit), predict(fit, new, interval="confidence")]
        return fit, [*tables, pd.Series([summary(fit).r_squared, logLik(fit, REML=True)])]

    _, expected = results()
    with absorbing(20):
        fit, found = results()
    assert fit.design.absorbed.term == ("firm",)
    for one, other in zip(found, expected, strict=True):
        assert_same(one, other, tolerance)


@pytest.mark.parametrize("right", ["x + firm + year", "sector + size + firm"])
def test_partitions_merge_into_the_same_fit(right):
    data = panel(3, firms=300, rows=3000).sort_values("year")
    expected = lm(f"y ~ {right}", data, weights="w")
    found = lm(f"y ~ {right}", dd.from_pandas(data.reset_index(), 11), weights="w")
    assert found.design.absorbed
    assert_same(summary(found).coefficients, summary(expected).coefficients)


def test_several_responses_selection_and_pickles():
    data = panel(5)

    def results():
        both, small = lm("cbind(y, z) ~ x + firm + year", data), lm("y ~ firm + x", data)
        chosen = step(small, "~ . + year + z + flag", trace=0)
        copy = pickle.loads(pickle.dumps(small))
        return (
            confint(both),
            anova(both),
            add1(small, "~ . + year + z"),
            coef(chosen),
            confint(copy),
        )

    expected = results()
    with absorbing(20):
        for one, other in zip(results(), expected, strict=True):
            assert_same(one, other)


def test_memory_follows_the_levels_not_their_square():
    data = panel(1, firms=30_000, rows=120_000)
    tracemalloc.start()
    fit = lm("y ~ x + firm + year", data)
    for function in (summary, anova, Anova, drop1, confint, tidy, hatvalues, sandwich):
        function(fit)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6
    with pytest.raises(DataError, match=r"29,\d+ by 29,\d+, or 6.9 GB"):
        vcov(fit)
