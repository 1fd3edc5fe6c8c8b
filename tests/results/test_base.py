import copy
import pickle

import pytest

import rlike
from rlike import *
from rlike.datasets import cars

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
