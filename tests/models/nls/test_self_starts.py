import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import rlike
from rlike import *
from rlike.datasets import DNase, Puromycin

TRUE_VALUES = {
    "SSmicmen": dict(Vm=5, K=2),
    "SSlogis": dict(Asym=5, xmid=4, scal=-1.2),
    "SSfpl": dict(A=8, B=2, xmid=6, scal=0.7),
    "SSgompertz": dict(Asym=5, b2=4, b3=0.6),
    "SSweibull": dict(Asym=5, Drop=4, lrc=-3, pwr=2.2),
    "SSasymp": dict(Asym=1, R0=6, lrc=-1),
    "SSasympOff": dict(Asym=-5, lrc=-1, c0=1),
    "SSasympOrig": dict(Asym=5, lrc=-1),
    "SSbiexp": dict(A1=5, lrc1=0.5, A2=2, lrc2=-1.8),
    "SSfol": dict(lKe=-1.5, lKa=0.4, lCl=-2),
}


@pytest.mark.parametrize("name", TRUE_VALUES)
@settings(max_examples=8)
@given(seed=st.integers(0, 10**6), noise=st.sampled_from([0, 0.02]))
def test_each_model_finds_the_minimum_near_the_truth(name, seed, noise):
    random, values = np.random.default_rng(seed), TRUE_VALUES[name]
    x, dose = np.append(0, random.uniform(0, 10, 39)), ["4"] * (name == "SSfol")
    y = getattr(rlike, name)(*map(float, dose), x, **values) + random.normal(0, noise, 40)
    model, data = f"y ~ {name}({', '.join([*dose, 'x', *values])})", dict(x=x, y=y)
    assert_allclose(coef(nls(model, data)), coef(nls(model, data, values)), 1e-6)


def test_a_control_of_dose_zero_starts_itself():
    dose = np.repeat([0, 0.1, 0.3, 1, 3, 10, 30], 2)
    data = dict(dose=dose, y=100 - 90 * dose / (2 + dose))
    assert_allclose(coef(nls("y ~ SSfpl(log(dose), A, B, m, s)", data)), [100, 10, np.log(2), 1])


@pytest.mark.parametrize("level", [0.0, 1.0, 100.0])
@pytest.mark.parametrize("right", ["SSlogis(conc, A, m, s)", "SSfpl(conc, A, B, m, s)"])
def test_flat_data_have_no_midpoint(level, right):
    with pytest.raises(DataError, match="singular gradient"):
        nls(f"rate ~ {right}", Puromycin.assign(rate=level))


def test_years_serve_as_the_input():
    year = np.arange(1950, 2020, 3)
    data = dict(year=year, y=SSlogis(year, 300, 1990, 9))
    assert_allclose(getInitial("y ~ SSlogis(year, A, m, s)", data), [300, 1990, 9])


def test_parameters_may_be_fixed_grouped_named_or_partly_started():
    def fit(right, data=Puromycin, start=None):
        return coef(nls(f"{data.columns[-1 if data is DNase else 1]} ~ {right}", data, start))

    plain = fit("V * conc/(K + conc)", start=dict(V=200, K=0.05))
    assert_allclose(fit("SSmicmen(K = K, conc, V)"), plain, 1e-7)
    assert_allclose(fit("SSmicmen(conc, V, K)", start=dict(V=100)), plain, 1e-7)
    grouped = fit("V[state] * conc/(K + conc)", start=dict(V=200, K=0.05))
    assert_allclose(fit("SSmicmen(conc, V[state], K)"), grouped, 1e-7)
    fixed = fit("SSfpl(log(conc), 0, A, m, s)", DNase)
    assert_allclose(fixed, fit("SSlogis(log(conc), A, m, s)", DNase), 1e-7)


def test_the_functions_take_any_column():
    x = pd.Series([1, None, 3], ["c", "b", "a"], "Int64")
    found = SSmicmen(x, Vm=pd.Series([4, 0, 8], x.index), K=1)
    assert found.index.equals(x.index)
    assert_allclose(found, [2, np.nan, 6])
    bare = SSmicmen(pl.Series([1, None]), 4, 1)
    assert not isinstance(bare, pd.Series)
    assert_allclose(bare, [2, np.nan])
    assert str(SSmicmen(1, 4, 1)) == "[1] 2"
    assert_allclose(model_frame("~ SSmicmen(x, K = 1, 4)", dict(x=[1, 3])).T, [[2, 3]])
    with pytest.raises(FormulaError, match="needs a self-starting model"):
        getInitial("rate ~ a * conc", Puromycin)
