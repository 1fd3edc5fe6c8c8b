"""What must not change a result: units, origins, the kind of frame, and where the rows are held."""

import pickle
from functools import partial

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

from rlike import (
    ArgumentError,
    Surv,
    anova,
    basehaz,
    clogit,
    coef,
    cox_zph,
    coxph,
    na_exclude,
    predict,
    quantile,
    resid,
    summary,
    survdiff,
    survfit,
    survreg,
    tidy,
    vcov,
)
from rlike.datasets import infert, lung


@pytest.mark.parametrize("unit", [1 / 30.4375, 1e-12, 1e9 / 7])
def test_times_that_differ_only_by_rounding_are_tied_in_any_unit(rows, unit):
    days = rows(1, 200)
    entry = np.random.default_rng(1).uniform(0, 5000, 200)
    other = days.assign(
        start=(entry + days.start) * unit - entry * unit,
        time=(entry + days.time) * unit - entry * unit,
    )
    assert other.time.nunique() > days.time.nunique()
    for formula in ("Surv(time, status) ~ x", "Surv(start, time, status) ~ x"):
        ours, expected = coxph(formula, other), coxph(formula, days)
        assert_allclose(coef(ours), coef(expected), rtol=1e-12)
        assert_allclose(ours.concordance, expected.concordance, rtol=1e-12)
    assert coxph(formula, other, timefix=False).loglik[0] != pytest.approx(expected.loglik[0])
    ours, expected = (survfit("Surv(time, status) ~ g", d) for d in (other, days))
    assert_allclose(
        summary(ours, times=[2 * unit, 5 * unit]).surv, summary(expected, times=[2, 5]).surv
    )
    assert_allclose(*(survdiff("Surv(time, status) ~ g", d).chisq for d in (other, days)))


def test_seconds_since_1970_are_not_taken_for_rounding(rows):
    d = rows(2).assign(start=lambda d: d.start + 0.5, time=lambda d: d.time + 0.5)
    fits = [coxph(f"Surv(start + {one}, time + {one}, status) ~ x", d) for one in (0, 1.7e9)]
    assert_allclose(*map(coef, fits), rtol=1e-12)


def test_a_predictor_far_from_zero_overflows_nothing(rows):
    near = rows(3).assign(x=lambda d: (d.x * 64).round() / 64)
    far = near.assign(x=near.x + 1e9 + 1e6 * (near.g == "b"))
    results = []
    for d in (near, far):
        m = coxph("Surv(time, status) ~ x + strata(g)", d)
        curves, expected = (
            survfit(m, d.head(3)),
            predict(m, d.head(3), type="expected", se_fit=True),
        )
        results.append([coef(m), vcov(m), curves.surv, curves.std_err, resid(m), expected.se_fit])
    for ours, expected in zip(*results, strict=True):
        assert_allclose(ours, expected, rtol=1e-6, atol=1e-9)
    fits = [survreg("Surv(time, status) ~ x", near.assign(x=near.x + one)) for one in (0, 1e9)]
    assert_allclose(*(summary(m).table.iloc[1:] for m in fits), rtol=1e-6)
    assert_allclose(*(predict(m, se_fit=True).se_fit for m in fits), rtol=1e-6)


def test_whole_weights_are_repeated_rows(rows):
    d, formula = rows(4), "Surv(time, status) ~ g"
    repeated = d.loc[d.index.repeat(d.k)]
    for fit in (partial(coxph, ties="breslow"), survreg, survfit):
        pd.testing.assert_frame_equal(
            tidy(fit(formula, d, weights="k")), tidy(fit(formula, repeated))
        )


@pytest.mark.parametrize(
    "response",
    [
        "Surv(time, status - 1)",
        "Surv(time, event = status == 2)",
        "Surv(exit - entry, status)",
        "Surv(as.Date(exit) - as.Date(entry), exit > entry & status == 2)",
        "y",
        "bare",
    ],
)
def test_every_spelling_of_a_response_gives_one_fit(response):
    d = lung.assign(entry=pd.Timestamp("2020-01-01"))
    d["exit"] = d.entry + pd.to_timedelta(d.time.astype(float), "D")
    env = {"y": Surv(d.time, d.status), "bare": Surv(list(d.time), list(d.status))}
    m = coxph(f"{response} ~ age", d, env=env)
    pd.testing.assert_frame_equal(basehaz(m), basehaz(coxph("Surv(time, status) ~ age", lung)))


def test_the_codes_of_the_status_are_those_of_the_whole_column():
    deaths = survfit("Surv(time, status) ~ 1", lung, subset="status == 2")
    assert summary(deaths).table["events"] == 165


@pytest.mark.parametrize("fit", [coxph, survreg])
def test_results_by_row_land_on_their_rows(rows, fit):
    d = rows(5).set_axis(np.random.default_rng(5).permutation(60) * 3)
    d.iloc[4, 0] = np.nan
    m = fit("Surv(time, status) ~ x + z", d, na_action=na_exclude)
    bare = fit("Surv(time, status) ~ x + z", pl.from_pandas(d), na_action=na_exclude)
    for get in (predict, resid, lambda m: resid(m, "dfbeta"), lambda m: m.y):
        assert get(m).index.equals(d.index)
        assert isinstance(get(bare), np.ndarray)
        assert_allclose(get(bare), get(m))
    assert np.isnan(resid(m).iloc[4])
    by_cluster = resid(m, collapse=d.c.sample(frac=1, random_state=1))
    assert_allclose(by_cluster.sort_index(), resid(m).groupby(d.c).sum())


def test_labelled_starting_values_are_matched_by_name():
    m = coxph("Surv(time, status) ~ age + sex", lung)
    for init in (coef(m)[::-1], dict(coef(m)[::-1])):
        again = coxph("Surv(time, status) ~ age + sex", lung, init=init, iter_max=0)
        assert_allclose(coef(again), coef(m))
    with pytest.raises(ArgumentError, match="needs 'age', 'sex'"):
        coxph("Surv(time, status) ~ age + sex", lung, init=pd.Series([0, 0], ["age", "Sex"]))


def test_results_survive_a_pickle_that_has_no_unused_column(rows):
    d = rows(6).assign(secret="confidential")
    m, k = (
        coxph("Surv(time, status) ~ x + strata(g)", d, cluster="c"),
        survfit("Surv(time, status) ~ g", d),
    )
    results = [m, summary(m), k, summary(k), quantile(k), survfit(m, d.head(2)), cox_zph(m)]
    results += [survreg("Surv(time, status) ~ x", d), survdiff("Surv(time, status) ~ g", d)]
    for result in results:
        saved = pickle.dumps(result)
        assert str(pickle.loads(saved)) == str(result)
        assert b"confidential" not in saved
    assert_allclose(resid(pickle.loads(pickle.dumps(m)), "dfbeta"), resid(m, "dfbeta"))


def both_ways(d, function, formula, **arguments):
    """The partitions differ in their levels, and the first has no row in use."""
    d = d.sort_values("g", ignore_index=True)
    d.loc[:19, "time"] = np.nan
    return [function(formula, data, **arguments) for data in (dd.from_pandas(d, npartitions=4), d)]


@pytest.mark.parametrize(
    ("function", "formula", "arguments"),
    [
        (survfit, "Surv(time, status) ~ g + I(z > 0)", {}),
        (survfit, "Surv(start/10, time/10, status + 1) ~ g", {"weights": "w"}),
        (survdiff, "Surv(time, status) ~ g + strata(k)", {"rho": 1}),
    ],
)
def test_curves_on_dask_are_those_in_memory(rows, function, formula, arguments):
    pd.testing.assert_frame_equal(
        *map(tidy, both_ways(rows(7, 80), function, formula, **arguments))
    )


@pytest.mark.parametrize(
    ("function", "formula", "arguments"),
    [
        (coxph, "Surv(start, time, status) ~ x + strata(g, k)", {"weights": "w", "cluster": "c"}),
        (survreg, "Surv(time, status) ~ x + strata(g)", {"cluster": "c"}),
    ],
)
def test_fits_on_dask_are_those_in_memory(rows, function, formula, arguments):
    lazy, eager = both_ways(rows(8, 80), function, formula, **arguments)
    pd.testing.assert_frame_equal(tidy(lazy), tidy(eager))
    assert_allclose(resid(lazy, "deviance").compute().dropna(), resid(eager, "deviance"))
    assert_allclose(predict(lazy).compute().dropna(), predict(eager), atol=1e-12)


def test_what_needs_all_rows_is_left_out_on_dask(rows):
    lazy, eager = both_ways(rows(9, 80), coxph, "Surv(time, status) ~ x")
    expected = [line for line in str(summary(eager)).split("\n") if "Concordance" not in line]
    assert str(summary(lazy)).split("\n")[2:] == expected[2:]
    assert_allclose(survfit(lazy, {"x": [1]}).upper, survfit(eager, {"x": [1]}).upper)
    assert_allclose(anova(lazy), anova(eager))
    for call in (cox_zph, lambda m: m.concordance, lambda m: resid(m, "schoenfeld")):
        with pytest.raises(ArgumentError, match="needs all rows in memory"):
            call(lazy)
    formula = "case ~ induced + strata(stratum)"
    assert_allclose(*(coef(clogit(formula, d)) for d in (dd.from_pandas(infert, 2), infert)))
