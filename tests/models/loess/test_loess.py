import pickle
import sys

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import rlike.numerics.loess
from rlike import *
from rlike.datasets import airquality, cars, iris, mtcars


@pytest.mark.parametrize("surface", ["direct", "interpolate"])
@pytest.mark.parametrize("family", ["gaussian", "symmetric"])
@pytest.mark.parametrize("right", ["x", "x + z"])
def test_predictions_on_the_fitted_rows_are_the_fitted_values(frame, surface, family, right):
    fit = loess(f"y ~ {right}", frame, "w", surface=surface, family=family)
    assert_allclose(predict(fit, frame), fitted(fit), 1e-9)
    assert_allclose(predict(pickle.loads(pickle.dumps(fit)), frame), fitted(fit), 1e-9)


@pytest.mark.parametrize("surface", ["direct", "interpolate"])
@pytest.mark.parametrize("weights", ["w", "2 + 0 * w"])
def test_errors_are_those_of_the_smoother_matrix(frame, surface, weights):
    fit = loess("y ~ x", frame := frame[:25], weights, surface=surface)
    smoother = np.array([fitted(update(fit, data=frame.assign(y=one))) for one in np.eye(25)]).T
    expected = fit.s * np.sqrt(smoother**2 @ (1 / fit.weights.to_numpy()))
    found = predict(fit, se=True, interval="confidence")
    assert_allclose(found.se_fit, expected, 1e-8)
    assert_allclose(found.fit["upr"] - found.fit["fit"], qt(0.975, found.df) * expected, 1e-8)


def test_errors_on_many_rows_are_near_the_exact_ones(monkeypatch):
    random = np.random.default_rng(1)
    data = dict(x=(x := random.lognormal(size=1500)), y=random.normal(size=1500))
    fit, new = loess("y ~ x", data), np.quantile(x, [0, 0.1, 0.5, 0.99, 1])
    exact = predict(fit, new, se=True).se_fit
    monkeypatch.setattr(rlike.numerics.loess, "_MOST_ROWS_FOR_ERRORS", 100)
    assert_allclose(predict(fit, new, se=True).se_fit, exact, 3e-3)


def test_results_join_by_label_or_by_position():
    data = airquality.sample(frac=1, random_state=1)
    fit = loess("Ozone ~ Temp", data)
    joined = data.assign(
        fit=fitted(fit), r=resid(fit), new=predict(fit, data["Temp"].sort_values())
    )
    complete = joined.dropna(subset="Ozone")
    assert_allclose(complete["fit"] + complete["r"], complete["Ozone"].astype(float))
    assert_allclose(complete["new"], complete["fit"])
    assert not isinstance(predict(fit, [70, 80]), pd.Series)
    assert summary(fit).enp == fit.enp == summary(fit)["enp"]


def test_a_singular_fit_warns():
    with pytest.warns(RlikeWarning, match="singular"):
        fit = loess("mpg ~ cyl", mtcars)
    assert_allclose(fitted(fit), mtcars.groupby("cyl")["mpg"].transform("mean"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (dict(span=0.05), "takes in 2 of the 50 rows"),
        (dict(span=2), "at most 1"),
        (dict(span=0.5, enp_target=4), "either span or enp_target"),
        (dict(degree=3), "0, 1 or 2"),
        (dict(parametric="speed"), "at least one predictor"),
        (dict(drop_square="time"), "the predictors are 'speed'"),
        (dict(control=dict(cells=1)), "cells"),
        (dict(subset="speed == 20"), "only one value"),
        (dict(formula="dist ~ 1"), "one to four"),
        (dict(formula="dist ~ poly(speed, 2)"), "several columns"),
        (dict(formula="dist ~ speed + offset(speed)"), "no offset"),
        (dict(formula="Sepal.Width ~ Species", data=iris), "'Species' is a factor"),
        (dict(data=dd.from_pandas(cars, 2)), r"loess\(\)"),
    ],
)
def test_faults_are_named(options, message):
    with pytest.raises(RlikeError, match=message):
        loess(**dict(formula="dist ~ speed", data=cars) | options)


def test_what_does_not_apply_is_refused():
    fit = loess("dist ~ log(speed)", cars)
    for function in (coef, vcov, confint, AIC, df_residual, tidy):
        with pytest.raises(ArgumentError, match=r"loess\(\)"):
            function(fit)
    with pytest.raises(ArgumentError, match="frame, with the columns speed"):
        predict(fit, [10])


def test_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "skmisc.loess", None)
    with pytest.raises(MissingExtraError, match=r"rlike\[loess\]"):
        loess("dist ~ speed", cars)
