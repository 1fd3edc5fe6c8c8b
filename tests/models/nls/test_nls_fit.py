import copy
import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from rlike import *
from rlike.datasets import BOD, DNase, Puromycin, cars

KINETICS, START = "rate ~ Vm * conc/(K + conc)", dict(Vm=200, K=0.05)
BY_STATE = "rate ~ Vm[state] * conc/(K + conc)"


@pytest.fixture(scope="module")
def kinetics():
    return nls(KINETICS, Puromycin, START)


def test_a_linear_model_gives_what_lm_gives(frame):
    curve = nls("y ~ a + b * x + c * z", frame, dict(a=0, b=0, c=0), weights="w")
    line = lm("y ~ x + z", frame, weights="w")
    for function in (coef, vcov, confint, logLik, sandwich, fitted, resid, sigma):
        assert_allclose(function(curve), function(line), 1e-8)


def test_the_gradient_is_zero_to_rounding(kinetics):
    (Vm, K), conc = coef(kinetics), Puromycin["conc"]
    for slope in (conc / (K + conc), Vm * conc / (K + conc) ** 2):
        cosine = slope @ resid(kinetics) / np.linalg.norm(slope) / deviance(kinetics) ** 0.5
        assert abs(cosine) < 1e-9


@pytest.mark.parametrize(
    "formula", ["y ~ a * exp(-k * x)", "~ y - a * exp(-k * x)", "y ~ decay(x, a, k)"]
)
def test_data_without_noise_fit(formula):
    x = np.arange(12.0)
    env = dict(decay=lambda x, a, k: a * np.exp(-k * x))
    fit = nls(formula, dict(x=x, y=3 * np.exp(-x / 4)), dict(a=1, k=1), env=env)
    assert_allclose(coef(fit), [3, 0.25], 1e-13)
    assert_allclose(confint(fit), [[3, 3], [0.25, 0.25]], 1e-12)
    assert "to convergence" in str(summary(fit))


def test_as_many_rows_as_parameters_fit_exactly():
    fit = nls("y ~ a * x^b", dict(x=[1, 2], y=[3, 12]), dict(a=1, b=1))
    assert_allclose(coef(fit), [3, 2])
    assert "NaN on 0 degrees" in str(summary(fit))


@pytest.mark.parametrize("start", [dict(A=0, k=0.5), dict(A=1, k=20), dict(A=1e4, k=1e-4)])
def test_starts_at_which_gauss_newton_fails(start):
    fit = nls("demand ~ A * (1 - exp(-k * Time))", BOD, start)
    assert_allclose(coef(fit), [19.1425753, 0.5310914], 1e-7)


@settings(max_examples=15)
@given(st.integers(-100, 100), st.integers(-30, 30), st.integers(-50, 50))
def test_units_do_not_matter(kinetics, of_rate, of_conc, of_weights):
    units = np.array([10.0**of_rate, 10.0**of_conc])
    data = dict(rate=Puromycin["rate"] * units[0], conc=Puromycin["conc"] * units[1])
    fit = nls(KINETICS, data, coef(kinetics) * units * 2, weights=np.full(23, 10.0**of_weights))
    assert_allclose(coef(summary(fit)).iloc[:, :2].T / units, coef(summary(kinetics)).T[:2], 1e-7)


def test_without_a_start_the_best_minimum_is_kept(kinetics):
    with pytest.warns(RlikeWarning, match="'Vm', 'K' are taken to be the parameters"):
        assert_allclose(coef(nls(KINETICS, Puromycin)), coef(kinetics), 1e-7)


def test_a_fit_that_has_not_converged_says_so():
    with pytest.raises(DataError, match="exceeded maximum of 1"):
        nls(KINETICS, Puromycin, START, nls_control(maxiter=1))
    with pytest.warns(RlikeWarning, match="did not converge"):
        fit = nls(KINETICS, Puromycin, START, dict(maxit=1, warnOnly=True))
    assert not fit.convInfo.isConv and not glance(fit)["isConv"].item()
    for shown in (fit, summary(fit)):
        assert "till stop: 1" in str(shown) and "Reason stopped" in str(shown)
    with pytest.raises(ArgumentError, match="has not converged"):
        confint(fit)


def test_a_minimum_at_infinity_is_not_convergence():
    data = dict(conc=np.arange(1.0, 9), rate=np.arange(1.0, 9) ** 1.2)
    with pytest.raises(DataError, match=r"did not converge|singular gradient"):
        nls(KINETICS, data, dict(Vm=20, K=5), lower=0)


@pytest.mark.parametrize(
    ("formula", "start", "message"),
    [
        ("dist ~ c + a * b * speed", dict(a=1, b=1, c=1), "parameters 'a', 'b' apart"),
        ("dist ~ a + b * (speed > 99)", dict(a=1, b=1), "'b' has no effect"),
        ("dist ~ a * log(speed - b)", dict(a=1, b=5), r"not finite at the start \(a = 1, b = 5\)"),
        ("dist ~ a * sqrt(speed - b)", dict(a=1, b=4), "derivative in 'b' .* rows 1, 2"),
        ("dist ~ a * speed", dict(a=1, speed=1), "'speed' is both a parameter and a column"),
        ("dist ~ a * sped", dict(a=1), "'sped' has no start.*Did you mean 'speed'"),
        ("dist ~ a * speed", dict(a=1, b=1), "start has 'b'"),
        ("dist ~ a * speed", [1], "must name each parameter"),
        ("dist ~ a * speed", dict(a=None), "no NA"),
        ("dist ~ a * speed", dict(a="one"), "numbers are needed"),
        ("dist ~ a * speed", dict(a=np.inf), "finite"),
        ("dist ~ a * speed", dict(a=[1, 2]), "several values"),
        ("dist/a ~ a * speed", dict(a=1), "on the left"),
        ("dist ~ speed", None, "has no parameters"),
        ("dist ~ a[speed/3]", dict(a=[1, 2]), "must be a factor"),
        ("dist ~ a[speed]", dict(a=[1, 2]), r"write factor\(speed\)"),
        ("dist ~ a * c(1, 2) * speed", dict(a=1), "has 2 values"),
        ("dist ~ a * np.exp(speed)", dict(a=1), "write exp"),
        ("dist ~ f(speed, a)", dict(a=1), "one value for each of the 50 rows"),
        ("dist ~ SSlogis(speed, A, m)", None, "arguments must be"),
    ],
)
def test_faults_are_named(formula, start, message):
    with pytest.raises(RlikeError, match=message):
        nls(formula, cars, start, env=dict(f=lambda x, a: a * x[:3]))


def test_starts_by_group_are_matched_by_label():
    expected = coef(nls(BY_STATE, Puromycin, dict(Vm=[200, 150], K=0.05)))
    means = tapply(Puromycin["rate"], Puromycin["state"], "max")[::-1]
    for start in (expected, START, dict(Vm=means, K=1), expected[::-1]):
        assert_allclose(coef(nls(BY_STATE, Puromycin, start))[expected.index], expected, 1e-7)
    with pytest.warns(RlikeWarning):
        start = dict(Vm=dict(untreated=1, treated=2), K=1)
        fit = nls(BY_STATE, Puromycin, start, dict(maxiter=0, warnOnly=True))
    assert coef(fit).tolist() == [2, 1, 1]
    for values, message in (dict(a=1, b=2), "the levels are"), ([1, 2, 3], "needs 2"):
        with pytest.raises(ArgumentError, match=message):
            nls(BY_STATE, Puromycin, dict(Vm=values, K=0.05))


def test_new_data_pick_a_group_by_its_level():
    fit = nls(BY_STATE, Puromycin, START)
    far = predict(fit, dict(conc=[1e12], state=["untreated"]))
    assert_allclose(far, coef(fit)["Vm2"])
    with pytest.raises(RlikeError, match="other"):
        predict(fit, dict(conc=[1], state=["other"]))
    assert list(coef(update(fit, subset='state == "untreated"')).index) == ["Vm", "K"]


def test_bounds_are_matched_by_name():
    for upper in (dict(Vm=180), pd.Series(dict(K=1, Vm=180)), [180, np.inf]):
        fit = nls(KINETICS, Puromycin, dict(Vm=150, K=0.05), upper=upper)
        assert coef(fit)["Vm"] == 180
        assert_allclose(coef(fit)["K"], coef(nls(KINETICS, Puromycin, dict(K=1), env=dict(Vm=180))))
    assert confint(fit).loc["Vm", "97.5%"] == 180
    held = nls(KINETICS, Puromycin, START, lower=dict(K=0.05), upper=dict(K=0.05))
    assert coef(held)["K"] == 0.05
    for bounds, message in (
        (dict(upper=dict(V=1)), "names 'V'"),
        (dict(upper=[1, 2, 3]), "has 3 values"),
        (dict(upper=100), "start of Vm"),
        (dict(lower=300, upper=250), "above its upper"),
    ):
        with pytest.raises(ArgumentError, match=message):
            nls(KINETICS, Puromycin, START, **bounds)


def test_the_callers_constants_and_functions_are_kept(kinetics):
    def fit():
        unit = 2  # noqa: F841

        def saturation(conc, K):
            return conc / (K + conc)

        return nls("rate ~ unit * half * saturation(conc, K)", Puromycin, dict(half=100, K=0.05))

    for one in (fit(), pickle.loads(pickle.dumps(fit())), copy.deepcopy(fit())):
        assert_allclose(predict(one, Puromycin[:1]), fitted(kinetics)[:1], 1e-8)
        assert_allclose(confint(one), confint(kinetics).div([2, 1], axis=0), 1e-6)


def test_variables_outside_a_frame(kinetics):
    d = Puromycin  # noqa: F841
    assert_allclose(coef(nls("d$rate ~ Vm * d$conc/(K + d$conc)", start=START)), coef(kinetics))
    rate, conc = Puromycin["rate"].tolist(), Puromycin["conc"].to_numpy()
    fit = nls(KINETICS, start=START)
    assert not isinstance(fitted(fit), pd.Series)
    assert_allclose(predict(fit, dict(conc=[0.02])), fitted(kinetics)[:1])
    assert_allclose(
        coef(nls(KINETICS, pl.DataFrame(dict(rate=rate, conc=conc)), START)), coef(kinetics)
    )


def test_a_dict_may_hold_constants():
    fit = nls("y ~ a * x^power", dict(x=[1, 2, 3], y=[2, 8, 18], power=2), dict(a=1))
    assert_allclose(predict(fit, dict(x=[4])), 32)


def test_a_summary_of_the_rows_is_kept_for_new_data():
    fit = nls("dist ~ a * exp(b * (speed - mean(speed)))", cars, dict(a=40, b=0.1))
    assert_allclose(predict(fit, cars[:2]), fitted(fit)[:2])
    assert_allclose(predict(fit, cars[:1]), fitted(fit)[:1])


def test_results_keep_the_labels_of_their_rows():
    data = Puromycin.sample(frac=1, random_state=1).assign(rate=lambda d: d.rate.mask(d.index == 3))
    fit = nls(KINETICS, data, START)
    data = data.assign(fit=fitted(fit), resid=resid(fit), again=predict(fit, data.sort_index()))
    assert np.isnan(data.loc[3, "fit"])
    assert_allclose((data["fit"] + data["resid"]).dropna(), data["rate"].dropna())
    assert_allclose(data["fit"].drop(3), data["again"].drop(3))


def test_update_changes_the_expression(kinetics):
    wider = update(kinetics, ". ~ base + .", start=dict(coef(kinetics), base=0))
    assert str(formula(wider)) == "rate ~ base + (Vm * conc/(K + conc))"
    assert deviance(wider) < deviance(kinetics)
    assert_allclose(coef(update(kinetics, algorithm="port", lower=0)), coef(kinetics), 1e-7)
    with pytest.raises(ArgumentError, match="no offset"):
        update(kinetics, offset="conc")


def test_trace_prints_each_iteration(capsys):
    fit = nls(KINETICS, Puromycin, START, trace=True, weights="1/conc")
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == "90230.48    (6.63e-01): par = (200 0.05)"
    assert len(lines) == fit.convInfo.finIter + 1


@pytest.mark.parametrize("rows", [300, 40_000])
def test_dask_and_samples_change_nothing(rows):
    random = np.random.default_rng(rows)
    data = pd.DataFrame(dict(x=random.uniform(1, 9, rows), w=random.uniform(1, 2, rows)))
    data["g"] = np.where(np.arange(rows) < 3, "c", np.where(np.arange(rows) < rows / 2, "b", "a"))
    data["y"] = (2 + (data.g == "b")) * np.exp(-data.x / 4) + random.normal(0, 0.1, rows)
    data.loc[::17, "y"] = np.nan
    options = dict(start=dict(a=1, k=1), weights="w", subset="x < 8.5")
    model = "y ~ a[g] * exp(-k * (x - min(x)))"
    fit, lazy = (nls(model, one, **options) for one in (data, dd.from_pandas(data, 3)))
    for function in (coef, vcov, logLik, sandwich):
        assert_allclose(function(lazy), function(fit), 1e-6)
    assert_allclose(resid(lazy).compute(), resid(fit), atol=1e-8)
    new = predict(lazy, dd.from_pandas(data[:9], 2), interval="confidence").compute()
    assert_allclose(new, predict(fit, data[:9], interval="confidence"), 1e-6)
    assert abs(resid(fit) @ (fitted(fit) * fit.weights)) < 1e-8 * rows


def test_dask_starts_itself_and_refuses_what_needs_all_rows():
    lazy, model = dd.from_pandas(DNase, 3), "density ~ SSlogis(log(conc), A, m, s)"
    assert_allclose(confint(nls(model, lazy)), confint(nls(model, DNase)), 1e-7)
    with pytest.raises(DataError, match="depends on the other rows"):
        nls("density ~ f(conc, a)", lazy, dict(a=1), env=dict(f=lambda x, a: a * x / x.sum()))


def test_clustered_errors_on_dask():
    d = Puromycin.assign(batch=np.arange(len(Puromycin)) % 5)
    here, lazy = (
        nls("rate ~ Vm[state] * conc / (K + conc)", data, start=dict(Vm=[200, 160], K=0.05))
        for data in (d, dd.from_pandas(d, npartitions=3))
    )
    for cluster in ("~ batch", "~ batch + conc"):
        np.testing.assert_allclose(vcovCL(lazy, cluster), vcovCL(here, cluster), rtol=1e-6)
