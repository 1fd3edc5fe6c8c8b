"""Faulty or unsupported input is refused by name, and a doubtful fit says so."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from rlike import (
    ArgumentError,
    DataError,
    FormulaError,
    RlikeWarning,
    anova,
    clogit,
    cox_zph,
    coxph,
    lm,
    predict,
    resid,
    step,
    summary,
    survdiff,
    survfit,
    survreg,
    update,
)
from rlike.datasets import heart, infert, lung

D = lung.assign(
    outcome=np.where(lung.status == 2, "dead", "alive"),
    cause=lung.status + (lung.age > 70),
    spared=(lung.status == 1) & (lung.age > 70),
    day=pd.Timestamp("2020-01-01"),
    exit=pd.Timestamp("2021-01-01"),
)


@pytest.mark.parametrize("function", [survfit, survdiff, coxph, survreg])
@pytest.mark.parametrize(
    ("response", "message"),
    [
        ("Surv(time, outcome)", r"status 'outcome' is text.*outcome == "),
        ("Surv(time, factor(cause))", "Competing risks"),
        ("Surv(time, cause)", r"status 'cause' has the codes 1, 2, 3.*cause == 3"),
        ("Surv(status, time)", "status 'time' has many values"),
        ("Surv(time - 12, status)", "'time - 12' is negative on the rows 57, 73, 79, 108"),
        ("Surv(age + 0.5, time, status)", r"'time' is before 'age \+ 0.5' on the rows 30"),
        ("Surv(time, status == 3)", "no events: by 'status == 3'"),
        ("Surv(as.numeric(exit - day)/365.25, status)", "would count seconds"),
        ("Surv(day, status)", "'day' holds dates"),
        ("Surv(time, time, type = 'interval2')", "interval censoring"),
        ("Surv(time, status, type = 'left')", "left censoring"),
        ("Surv(time, status, type = 'mstate')", "multi-state"),
        ("time", r"must be times with their status"),
        ("cbind(time, status)", "other codes than 0 and 1"),
    ],
)
def test_a_faulty_response_is_refused(function, response, message):
    with pytest.raises((DataError, FormulaError), match=message):
        function(f"{response} ~ sex", D)


@pytest.mark.parametrize(
    ("term", "message"),
    [
        ("tt(age)", "time transforms"),
        ("frailty(inst, dist = 'gauss')", "frailty terms"),
        ("pspline(age, df = 4)", "penalised"),
        ("ridge(age, theta = 1)", "penalised"),
        ("age:cluster(inst)", "cluster"),
    ],
)
def test_an_unsupported_term_is_refused(term, message):
    with pytest.raises(FormulaError, match=message):
        coxph(f"Surv(time, status) ~ sex + {term}", D)


def cox(terms="age + sex", **arguments):
    return coxph(f"Surv(time, status) ~ {terms}", D, **arguments)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lm("Surv(time, status) ~ age", D), "censored time"),
        (lambda: survfit("Surv(time, status) ~ sex * ph.ecog", D), "interaction"),
        (lambda: survfit("Surv(time, status) ~ sex", D)[0], "number from 1 to 2"),
        (lambda: survfit("Surv(time, status) ~ sex", D, id="inst"), "their times overlap"),
        (lambda: survfit("Surv(time, status) ~ sex", D, start_time=1000), "last time for sex=2"),
        (lambda: summary(survfit("Surv(time, status) ~ 1", D), times=2000), "extend=True"),
        (lambda: survfit(cox(), D, weights="age"), "no use for 'weights'"),
        (lambda: survfit("Surv(time, status) ~ ifelse(age > 60, 'Male', 'male')", D), "'Male'"),
        (lambda: survdiff("Surv(time, status) ~ strata(sex)", D), "no groups"),
        (lambda: survdiff("Surv(time, status) ~ sex + strata(sex)", D), "cannot be compared"),
        (lambda: cox("age + strata(ifelse(age > 60, 'a', ''))"), "blank cells"),
        (lambda: cox(cluster="ifelse(age > 60, 'Leeds', 'leeds ')"), "differ only in case"),
        (lambda: cox(weights="sex - 1"), "138 weights are zero"),
        (lambda: cox(cluster="inst", robust=False), "asks for robust errors"),
        (lambda: cox("age + I(2 * age)", singular_ok=False), r"'I\(2 \* age\)' adds nothing"),
        (lambda: coxph("Surv(start, stop, event) ~ age", heart, robust=True), "id= or cluster="),
        (lambda: anova(cox(cluster="sex")), "robust errors"),
        (lambda: anova(cox("age"), cox("age + strata(sex)")), "other strata"),
        (lambda: resid(cox(ties="exact"), "score"), "exact likelihood"),
        (lambda: predict(cox("age + strata(sex)"), {"age": [50], "sex": [3]}), "new level '3'"),
        (lambda: cox_zph(cox("1")), "no coefficients"),
        (lambda: clogit("case ~ induced + strata(stratum)", infert, weights="age"), "no weights"),
        (lambda: survfit(clogit("case ~ induced + strata(stratum)", infert)), "no survival curves"),
        (lambda: survreg("Surv(time - 5, status) ~ age", D), "'time - 5' is zero on the rows 57"),
        (lambda: survreg("Surv(start, stop, event) ~ age", heart), "start and stop"),
        (lambda: survreg("Surv(time, status) ~ age", D, dist="gaussian"), "not supported"),
    ],
)
def test_a_call_that_has_no_answer_is_refused(call, message):
    with pytest.raises((ArgumentError, DataError, FormulaError), match=message):
        call()


def test_the_advice_for_a_negative_time_works():
    assert coxph("Surv(time - 12, status) ~ age", D, subset="time >= 12").n == 224


@pytest.mark.parametrize("function", [coxph, survreg])
def test_a_group_with_no_events_has_an_infinite_estimate(function):
    with pytest.warns(RlikeWarning, match="estimate of 'sparedTRUE' is infinite"):
        m = function("Surv(time, status) ~ age + spared", D)
    for printout in (m, summary(m)):
        assert "Note: The estimate of 'sparedTRUE' is infinite" in str(printout)
    others = function("Surv(time, status) ~ age", D, subset="!spared")
    assert_allclose(m.coefficients["age"], others.coefficients["age"], rtol=1e-6)


def test_a_fit_that_was_cut_short_says_so():
    with pytest.warns(RlikeWarning, match="did not converge"):
        assert "did not converge" in str(update(cox(), iter_max=1))


def test_a_row_that_is_never_at_risk_counts_as_missing():
    d = heart.assign(start=heart.start.mask(heart.index == 1, 50 + 1e-14))
    with pytest.warns(RlikeWarning, match="'stop' equals 'start'"):
        assert coxph("Surv(start, stop, event) ~ age", d).n == 171


def test_the_error_of_a_risk_is_that_of_the_delta_method():
    log, risk = (predict(cox(), D.head(), type=one, se_fit=True) for one in ("lp", "risk"))
    assert_allclose(risk.se_fit, log.se_fit * risk.fit)


def test_an_offset_is_in_every_model_of_an_anova():
    table = anova(cox("age + sex + offset(age/10)"))
    assert_allclose(table["loglik"].iloc[:2], cox("age + offset(age/10)").loglik)


def test_step_keeps_the_strata_of_an_interaction_that_it_drops():
    chosen = step(cox("age:strata(sex)"), k=10, trace=0)
    assert str(chosen.terms) == "Surv(time, status) ~ strata(sex)"
