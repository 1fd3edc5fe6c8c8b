from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rlike import *
from rlike.datasets import cars, warpbreaks

power = 1


def test_variables_and_functions_are_read_afresh_in_the_fits_own_scope():
    k, bend, limit = 1, np.sqrt, 0
    fit = lm("dist ~ poly(speed, k) + bend(speed)", cars, subset="speed > limit")
    k, bend, limit = 3, np.log, 8  # noqa: F841
    assert_allclose(
        coef(update(fit)), coef(lm("dist ~ poly(speed, 3) + log(speed)", cars, subset="speed > 8"))
    )
    assert [update(fit).rank for _ in "a"] == [5]
    assert fit.rank == 3


def test_a_global_is_the_same_variable_in_any_function(monkeypatch):
    fit = (lambda: lm("dist ~ poly(speed, power)", cars))()
    monkeypatch.setitem(globals(), "power", 2)
    assert update(fit).rank == 3


def made_elsewhere(k):
    return lm("dist ~ poly(speed, k)", cars)


def test_another_scopes_name_counts_only_where_it_is_written():
    fit, k = made_elsewhere(2), 4
    assert update(fit).rank == 3
    assert update(fit, "log(.) ~ .").rank == 3
    assert update(fit, ". ~ poly(speed, k)").rank == k + 1
    assert update(fit, env={"k": 1}).rank == 2
    with pytest.raises(ArgumentError, match="'k' is in the fit's formula and in the new part"):
        update(fit, ". ~ . + I(speed > k)")


def test_a_fit_from_env_keeps_its_values():
    assert update(lm("dist ~ poly(speed, power)", cars, env={"power": 3})).rank == 4


def test_the_contrast_options_are_read_afresh():
    fit = lm("breaks ~ wool", warpbreaks)
    with options(contrasts=["contr.sum", "contr.poly"]):
        assert list(coef(update(fit)).index) == ["(Intercept)", "wool1"]


def test_a_misspelt_contrast_is_refused():
    with pytest.raises(ArgumentError, match="'wol'"):
        update(lm("breaks ~ wool", warpbreaks), contrasts={"wol": "contr.sum"})


def test_a_term_is_removed_under_any_scipen():
    fit = lm("dist ~ I(speed/100000)", cars)
    with options(scipen=100):
        assert update(fit, ". ~ . - I(speed/100000)").rank == 1


def test_data_with_other_rows_is_refused_and_both_pieces_of_advice_work():
    d = cars
    fit, copied = lm("dist ~ 1", d), lm("dist ~ 1", na_omit(d))
    d = d[d.speed > 10]
    for one in (fit, copied):
        with pytest.raises(ArgumentError, match="'d' has changed since the fit"):
            update(one, ". ~ speed")
        assert nobs(update(one, ". ~ speed", data=d)) == 41
        assert nobs(update(one, ". ~ speed", data=one.data)) == 50


def test_data_with_a_further_column_is_taken():
    d = cars
    fit = lm("dist ~ speed", d)
    d = d.assign(square=d.speed**2)
    wider = update(fit, ". ~ . + square")
    assert repr(wider.call) == "lm(formula = dist ~ speed + square, data = d)"
    assert update(wider, ". ~ . - speed").rank == 2
    d = d.assign(speed=d.speed * 1.6)
    with pytest.raises(ArgumentError, match="'d' has changed"):
        update(fit)


def test_reassigned_weights_are_refused():
    w = np.ones(50)
    fit = lm("dist ~ speed", cars, weights=w)
    w = 1 / cars.speed
    with pytest.raises(ArgumentError, match="Pass weights= again"):
        update(fit)
    assert_allclose(update(fit, weights=w).weights, w)


def test_another_functions_variable_of_the_same_name_is_no_change():
    fit, d = (lambda d: lm("dist ~ speed", d))(cars), warpbreaks  # noqa: F841
    assert nobs(update(fit)) == 50


def test_a_comprehensions_variable_is_not_the_one_that_the_fit_read():
    k = 2
    fit = lm("dist ~ poly(speed, k)", cars)
    assert [update(fit).rank for k in (3, 4)] == [k + 1] * 2


def test_a_reassigned_entry_or_attribute_is_refused():
    frames, study = {"a": cars}, SimpleNamespace(d=cars)
    fits = lm("dist ~ speed", frames["a"]), lm("dist ~ speed", study.d, weights=cars.speed)
    assert [nobs(update(fit)) for fit in fits] == [50, 50]
    frames["a"] = study.d = cars.head(9)
    for fit in fits:
        with pytest.raises(ArgumentError, match="has changed since the fit"):
            update(fit)
