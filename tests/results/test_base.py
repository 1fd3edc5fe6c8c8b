import copy
import gc
import pickle
import weakref

import numpy as np
import pandas as pd
import pytest

import rlike
from rlike import *
from rlike.datasets import cars
from rlike.results.base import Fields

FIT = lm("dist ~ speed", cars)


@pytest.mark.parametrize("result", [FIT, summary(FIT), t_test(cars.dist)], ids=type)
def test_a_pickle_from_another_version_is_refused_before_its_classes_are_sought(
    result, monkeypatch
):
    pickled, version = pickle.dumps(result), rlike.__version__
    assert str(pickle.loads(pickled)) == str(copy.deepcopy(result)) == str(result)
    monkeypatch.setattr(rlike, "__version__", "9.9")
    name = type(result).__name__.encode()
    with pytest.raises(DataError, match=f"version {version}, but this is version 9.9"):
        pickle.loads(pickled.replace(name, name[::-1]))


@pytest.mark.parametrize(
    ("name", "way"),
    [("summary", r"summary\(m\)"), ("params", r"coef\(m\)"), ("rsquared", "r_squared")],
)
def test_a_habit_from_statsmodels_gets_a_hint(name, way):
    with pytest.raises(AttributeError, match=way):
        getattr(FIT, name)


def test_the_start_of_a_name_finds_an_entry_of_a_list():
    result = predict(FIT, se_fit=True)
    assert result.se is result["se.fit"]


@pytest.mark.parametrize("rows", [50, 40_000])
def test_a_stored_summary_frees_the_frame(rows):
    array = np.random.default_rng(0).normal(size=(rows, 9))
    data = pd.DataFrame(array, columns=[f"x{n}" for n in range(9)], copy=False)
    stored, expected = (summary(lm("x0 ~ x1", data)) for _ in range(2))
    expected = str(expected)
    alive = [weakref.ref(data), weakref.ref(array)]
    del data, array
    gc.collect()
    assert [one() is None for one in alive] == [True, True]
    assert str(stored) == expected


def test_single_values_in_a_list_print_as_in_r():
    shown = str(Fields(a=True, b="done", c=0.75, d=100000, e=None)).splitlines()[1::3]
    assert shown == ["[1] TRUE", '[1] "done"', "[1] 0.75", "[1] 100000", "NULL"]
