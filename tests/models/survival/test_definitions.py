"""The quick sums against their definitions, written out with loops."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats.contingency import odds_ratio

from rlike import clogit, coef, concordance, coxph, resid, survfit, vcov
from rlike.models.survival.risk import pairs
from rlike.models.survival.risk.runs import Runs

few_seeds = settings(max_examples=6)
seeds = given(seed=st.integers(0, 10**6))


def partial_likelihood(d, x, beta, efron):
    value, score, information = 0, 0, 0
    start, time, status, w, g = (
        d[name].to_numpy() for name in ("start", "time", "status", "w", "g")
    )
    eta = x @ beta
    for stratum, moment in set(zip(g[status], time[status], strict=True)):
        at_risk = (g == stratum) & (start < moment) & (time >= moment)
        failing = (status & (time == moment))[at_risk]
        own, own_eta, own_w = x[at_risk], eta[at_risk] - eta[at_risk].max(), w[at_risk]
        value += own_w[failing] @ own_eta[failing]
        score = score + own_w[failing] @ own[failing]
        for gone in np.arange(failing.sum()) / failing.sum():
            risk = own_w * np.exp(own_eta) * (1 - efron * gone * failing)
            mean, share = risk @ own / risk.sum(), own_w[failing].mean()
            value -= share * np.log(risk.sum())
            score = score - share * mean
            information = information + share * ((own - mean).T * risk) @ (own - mean) / risk.sum()
    return value, score, information


@few_seeds
@seeds
@pytest.mark.parametrize("ties", ["efron", "breslow"])
def test_a_cox_fit_is_at_the_maximum_of_the_partial_likelihood(rows, ties, seed):
    d = rows(seed)
    m = coxph("Surv(start, time, status) ~ x + z + strata(g)", d, weights="w", ties=ties)
    value, score, information = partial_likelihood(
        d, d[["x", "z"]].to_numpy(), coef(m).to_numpy(), ties == "efron"
    )
    assert_allclose(m.loglik[1], value, rtol=1e-12)
    assert_allclose(score, 0, atol=1e-5)
    assert_allclose(m.naive_var, np.linalg.inv(information), rtol=1e-9)
    assert_allclose(d.w @ resid(m, "score"), score, atol=1e-9)
    assert_allclose(d.w @ resid(m), 0, atol=1e-9)


def test_late_entrants_of_a_far_higher_risk_wipe_out_no_earlier_risk_set(rows):
    d = pd.concat([rows(1), rows(2)], ignore_index=True).assign(g="a")
    d.loc[60:, ["start", "time", "x"]] += 200
    m = coxph("Surv(start, time, status) ~ x", d, weights="w")
    value, score, information = partial_likelihood(d, d[["x"]].to_numpy(), m.estimates, True)
    assert coef(m).item() * 200 > 50
    assert_allclose(
        [m.loglik[1], m.naive_var.iloc[0, 0]], [value, 1 / information[0, 0]], rtol=1e-9
    )
    assert_allclose(score, 0, atol=1e-5)
    assert_allclose(d.w @ resid(m, "score"), 0, atol=1e-5)


@few_seeds
@seeds
def test_the_exact_likelihood_sums_over_every_choice_of_cases(rows, seed):
    d = rows(seed).assign(c=np.arange(60) // 7, status=lambda d: d.time < 4)
    m = clogit("status ~ x + z + strata(c)", d)
    value, score, information = 0, 0, 0
    for _, own in d.groupby("c"):
        x = own[["x", "z"]].to_numpy()
        choices = combinations(range(len(own)), own.status.sum())
        sums = np.array([x[list(chosen)].sum(axis=0) for chosen in choices])
        chances = np.exp(sums @ m.estimates)
        value += x[own.status].sum(axis=0) @ m.estimates - np.log(chances.sum())
        mean = chances @ sums / chances.sum()
        score = score + x[own.status].sum(axis=0) - mean
        information = information + ((sums - mean).T * chances) @ (sums - mean) / chances.sum()
    assert_allclose(m.loglik[1], value, rtol=1e-12)
    assert_allclose(score, 0, atol=1e-5)
    assert_allclose(vcov(m), np.linalg.inv(information), rtol=1e-9)


def test_a_set_too_large_to_count_its_choices_has_an_exact_likelihood():
    """With one binary predictor it is the noncentral hypergeometric, as in Fisher's test."""
    table = [[400, 300], [250, 450]]
    d = pd.DataFrame({"case": [1, 1, 0, 0], "x": [1, 0, 1, 0]}).iloc[
        np.arange(4).repeat(np.ravel(table))
    ]
    assert_allclose(np.exp(coef(clogit("case ~ x", d))), odds_ratio(table).statistic, rtol=1e-7)


@few_seeds
@seeds
@pytest.mark.parametrize(("score", "weights"), [("x", "w"), ("z", "w"), ("z", None)])
@pytest.mark.parametrize(("block", "few"), [(7, 0), (1000, 0), (1000, 1000)])
def test_the_concordance_counts_every_pair(rows, score, weights, block, few, seed):
    d = rows(seed, steps=20)
    start, time, status, x, g = (
        d[name].to_numpy() for name in ("start", "time", "status", score, "g")
    )
    w = d.w.to_numpy() if weights else np.ones(len(d))
    outlives = (time > time[:, None]) | ((time == time[:, None]) & ~status)
    comparable = (
        status[:, None] & outlives & (start < time[:, None]) & (g == g[:, None])
    ) * np.outer(w, w)
    order = np.sign(x - x[:, None])
    counts = [comparable[order == one].sum() for one in (1, -1, 0)]
    net = comparable * (order - (counts[0] - counts[1]) / sum(counts))
    influence = pd.Series(net.sum(axis=0) + net.sum(axis=1)) / (2 * sum(counts))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pairs, "_CACHED_ROWS", block)
        patch.setattr(pairs, "_FEW_ROWS", few)
        formula = f"Surv(start, time, status) ~ {score} + strata(g)"
        found = concordance(formula, d, weights=weights, cluster="c")
    assert_allclose(found.count.sum().iloc[:3], counts, atol=1e-9)
    assert_allclose(found.var, (influence.groupby(d.c).sum() ** 2).sum(), rtol=1e-9)


@few_seeds
@seeds
def test_a_robust_curve_has_the_errors_of_the_jackknife(rows, seed):
    d = rows(seed, size=24)

    def curve(weights):
        return survfit("Surv(start, time, status) ~ 1", d, weights=weights, cluster="c")

    steps = [1e-6 * (d.c == cluster) for cluster in d.c.unique()]
    slopes = [(curve(d.w * (1 + one)).surv - curve(d.w * (1 - one)).surv) / 2e-6 for one in steps]
    assert_allclose(curve(d.w).std_err, np.sqrt(np.square(slopes).sum(axis=0)), atol=1e-7)


def test_a_small_stratum_keeps_its_digits_after_a_large_one():
    runs, values = Runs(np.array([0, 0, 1, 1, 2])), np.array([1e20, 1e20, 1, 2, 1e20])
    assert runs.sums(values).tolist() == [1e20, 2e20, 1, 3, 1e20]
    assert runs.sums_to_end(values).tolist() == [2e20, 1e20, 3, 2, 1e20]
