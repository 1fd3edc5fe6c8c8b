import inspect
import pickle
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
import pytest

import rlike
from rlike import *
from rlike.arguments.matching import checked
from rlike.datasets import airquality, cars

FIT = lm("dist ~ speed", cars)
NEW = data_frame(speed=[10])


def test_shortened_names():
    assert str(predict(FIT, new=NEW, se=True)) == str(predict(FIT, NEW, se_fit=True))
    assert str(predict(obj=FIT, int="conf", new=NEW)) == str(predict(FIT, NEW, interval="conf"))
    assert sd(airquality.Ozone, **{"na.rm": True}) == sd(airquality.Ozone, na=True)


def test_call_shows_shortened_names_in_full():
    d = cars
    fit = lm("dist ~ speed", dat=d, w="speed")
    assert str(fit.call) == "lm(formula = dist ~ speed, data = d, weights = speed)"
    assert update(FIT, to=0.001).call.one_line().endswith("data = cars, tol = 0.001)")


def test_a_column_name_is_not_a_shortened_argument():
    assert list(data_frame(r=[1], row=[2])) == ["r", "row"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lm("dist ~ speed", cars, qr=False), "'qr': if R has it, rlike lacks it"),
        (lambda: update(FIT, qr=False), "'qr': if R has it, rlike lacks it"),
        (lambda: predict(FIT, no_such=1), "'no_such': if R has it, rlike lacks it"),
        (lambda: cor_test(cars.speed, cars.dist, con=0.9), "could be any of"),
        (lambda: sd(cars.speed, True, na_rm=True), "twice"),
        (lambda: sd(cars.speed, na=True, na_rm=True), "twice"),
        (lambda: predict(FIT, se=True, se_fit=True), "twice"),
        (lambda: sd(), "needs the argument 'x'"),
        (lambda: summary(), "needs the argument 'object'"),
        (lambda: nobs(FIT, 1, 2, 3), "by position"),
        (lambda: coef(FIT, 1, 2, 3), "by position"),
        (lambda: sd(cars.speed, na_rm="FALSE"), "na_rm must be True or False, not 'FALSE'"),
        (lambda: update(FIT, tol="0.1"), "tol must be a number"),
        (lambda: confint(FIT, level=np.nan), "level must be a number"),
        (lambda: lm(cars, "dist ~ speed"), "The formula comes first"),
        (lambda: nobs(cars), "takes a fit"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ArgumentError, match=message):
        call()


def echo(annotation):
    def function(x):
        return x

    function.__annotations__["x"] = annotation
    return checked(function)


@pytest.mark.parametrize(
    ("annotation", "given", "expected"),
    [
        (int, np.int8(3), 3),
        (int, 3.0, 3),
        (float, np.float32(0.5), 0.5),
        (float, pd.Series([0.5], ["t"]), 0.5),
        (bool, np.True_, True),
        (bool | float, np.float64(1), 1.0),
        (bool | float, np.True_, True),
        (str, np.str_("a"), "a"),
        (str, ["a"], "a"),
        (str | Sequence[str], ["a"], ["a"]),
        (Sequence[str], "ab", ["ab"]),
        (int | Sequence[int], np.arange(2), [0, 1]),
        (tuple[float, float] | None, (np.int64(1), 2), (1, 2)),
        (Mapping[str, int], {"a": 2.0}, {"a": 2}),
    ],
)
def test_values_arrive_in_the_annotated_type(annotation, given, expected):
    assert repr(echo(annotation)(given)) == repr(expected)


@pytest.mark.parametrize(
    ("annotation", "given"),
    [
        (int, 2.5),
        (int, np.inf),
        (int, True),
        (float, True),
        (float, 1j),
        (bool, 2),
        (bool, None),
        (str, ["a", "b"]),
        (Sequence[str], ["a", 1]),
        (tuple[float, float], [1, 2, 3]),
        (Callable[..., int], "mean"),
    ],
)
def test_other_values_are_refused(annotation, given):
    with pytest.raises(ArgumentError, match="x must be"):
        echo(annotation)(given)


@pytest.mark.parametrize("name", rlike.__all__)
def test_exports_pickle_and_keep_their_help(name):
    value = getattr(rlike, name)
    assert pickle.loads(pickle.dumps(value)) is value
    assert value.__doc__ == inspect.unwrap(value).__doc__
