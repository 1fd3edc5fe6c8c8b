import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from rlike import *
from rlike.datasets import mtcars


def market(seed, rows=80):
    random = np.random.default_rng(seed)
    d = pd.DataFrame(random.normal(size=(rows, 4)), columns=["z1", "z2", "x", "u"])
    d["g"], d["w"] = np.resize(list("abcd"), rows), random.uniform(0.5, 2, rows)
    d["p"] = d.z1 + d.z2 + d.u + random.normal(size=rows)
    return d.assign(y=d.p + d.x + d.u + random.normal(size=rows), firm=np.arange(rows) // 5)


@settings(max_examples=15)
@given(st.integers(0, 1000))
def test_the_stages_and_diagnostics_are_those_of_plain_regressions(seed):
    d = market(seed)
    fit = ivreg("y ~ x + g | p | z1 + z2", d, weights="w")
    first = lm("p ~ x + g + z1 + z2", d, weights="w")
    d["explained"] = fitted(first)
    assert_allclose(coef(fit), coef(lm("y ~ explained + x + g", d, weights="w")))
    robust = lambda one: vcovCL(one, cluster="~ firm")  # noqa: E731
    tests = summary(fit, vcov=robust).diagnostics["statistic"]
    augmented = lm("y ~ p + x + g + explained", d, weights="w")
    expected = (
        waldtest(first, ["z1", "z2"], vcov=robust),
        waldtest(augmented, "explained", vcov=robust),
    )
    assert_allclose(tests.iloc[:2], [one["F"].iloc[1] for one in expected])


def test_an_offset_is_taken_from_the_response_throughout():
    d = market(1)
    shifted, plain = (
        summary(ivreg(f"{left} | z1 + z2", d)) for left in ("y ~ p + offset(x)", "I(y - x) ~ p")
    )
    assert_allclose(shifted.diagnostics, plain.diagnostics)
    assert_allclose(shifted.r_squared, plain.r_squared)


def test_a_repeated_instrument_changes_nothing():
    d = market(2)
    found, expected = (
        summary(ivreg(f"y ~ p | {one}", d)).diagnostics for one in ("z1 + I(2*z1) + z2", "z1 + z2")
    )
    assert_allclose(found, expected)


def test_too_few_instruments_are_refused():
    with pytest.raises(DataError, match=r"'wt', 'hp'\. Each needs an instrument of its own"):
        ivreg("mpg ~ wt + hp | disp", mtcars)


def test_four_parts_are_refused():
    with pytest.raises(FormulaError, match="has 4 parts"):
        ivreg("mpg ~ wt | hp | disp | cyl", mtcars)


def test_a_gap_in_an_instrument_drops_its_row():
    d = market(3)
    d.loc[4, "z2"] = np.nan
    fit = ivreg("y ~ p + x | z1 + z2 + x", d, na_action=na_exclude)
    assert nobs(fit) == 79 and list(d.index[resid(fit).isna()]) == [4]
    assert waldtest(fit, "x")["Res.Df"].tolist() == [76, 77]


def test_a_factor_of_many_levels():
    d = market(4, 3000)
    fit = ivreg("y ~ factor(firm) | p | z1", d)
    within = d[["y", "p", "z1"]] - d.groupby("firm")[["y", "p", "z1"]].transform("mean")
    assert_allclose(coef(fit)["p"], coef(ivreg("y ~ p | z1", within))["p"])
    assert np.isfinite(predict(fit, d.head(), interval="confidence")).all(axis=None)


def test_clustered_errors_on_dask():
    d = market(5)
    fits = (ivreg("y ~ x + g | p | z1 + z2", one) for one in (d, dd.from_pandas(d, npartitions=3)))
    assert_allclose(*(vcovCL(fit, cluster="~ firm") for fit in fits))


@pytest.mark.parametrize(
    ("formula", "advice"),
    [("mpg ~ wt | cyl", "pyfixest.*ivreg"), ("mpg ~ wt + (1 | cyl)", "random effect.*glmer")],
)
def test_lm_says_what_a_bar_may_mean(formula, advice):
    with pytest.raises(FormulaError, match=advice):
        lm(formula, mtcars)
