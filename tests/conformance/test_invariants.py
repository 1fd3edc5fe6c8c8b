"""What must not change a fit, whatever the model."""

import pickle

import dask.dataframe as dd
import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

from rlike import *
from tests.conformance.models import MODELS, ROWS, fitted_model, table, variable_of

pytestmark = pytest.mark.parametrize("name", MODELS)


def numbers(fit):
    """Estimates and their errors, or for a smoother, its curve."""
    if not hasattr(fit, "estimates"):
        return np.asarray(predict(fit, table()))
    return np.concatenate([fit.estimates, fit.standard_errors])


def assert_same(fit, name):
    assert_allclose(numbers(fit), numbers(fitted_model(name)), 1e-6, 1e-8)


def test_the_order_of_the_rows(name):
    shuffled = table().sample(frac=1, random_state=1)
    assert_same(fit := MODELS[name].fit(shuffled), name)
    assert_allclose(fitted(fit).sort_index(), fitted(fitted_model(name)), 1e-6, 1e-8)


def test_the_index(name):
    for index in ([f"r{one}" for one in range(ROWS)], np.arange(ROWS) // 2):
        assert_same(fit := MODELS[name].fit(table().set_axis(index)), name)
        assert list(fitted(fit).index) == list(index)


@pytest.mark.parametrize(("times", "plus"), [(1e-9, 0), (1e9, 0), (1, 1e4)])
def test_the_units_of_a_predictor(name, times, plus):
    fit = MODELS[name].fit(table().assign(z=lambda d: d.z * times + plus))
    usual = fitted_model(name)
    assert_allclose(fitted(fit), fitted(usual), 1e-5, 1e-6)
    if hasattr(fit, "estimates"):
        places = [n for n, one in enumerate(fit.names) if variable_of(one) in ("x", "z")]
        found, expected = ((one.estimates / one.standard_errors)[places] for one in (fit, usual))
        assert_allclose(found, expected, 1e-5)


def test_weights_against_repeated_rows(name):
    model, d = MODELS[name], table()
    if model.weights_repeat_rows:
        weighted, repeated = model.fit(d, weights="w"), model.fit(d.loc[d.index.repeat(d.w)])
        assert_allclose(weighted.estimates, repeated.estimates, 1e-6, 1e-8)
    else:  # They are precisions, so only equal weights change nothing.
        assert_allclose(fitted(model.fit(d, weights="w^0")), fitted(fitted_model(name)), 1e-6)


def test_a_row_with_a_gap_is_a_row_left_out(name):
    d = table()
    gapped = MODELS[name].fit(d.assign(x=d.x.astype("Float64").mask(d.index % 9 == 0)))
    assert_allclose(numbers(gapped), numbers(MODELS[name].fit(d[d.index % 9 != 0])), 1e-6, 1e-8)


def test_polars(name):
    frame = pl.from_pandas(table()).with_columns(
        pl.col("grade").cast(pl.Enum(["low", "mid", "high"]))
    )
    assert_same(fit := MODELS[name].fit(frame), name)
    assert isinstance(fitted(fit), np.ndarray)


def test_dask(name):
    frame = dd.from_pandas(table().sort_values("g"), npartitions=3, sort=False)
    if MODELS[name].runs_on_dask:
        assert_same(MODELS[name].fit(frame), name)
    else:
        with pytest.raises(RlikeError, match=f"(?s){name}.*Dask"):
            MODELS[name].fit(frame)


def test_pickling(name):
    fit = MODELS[name].fit(table().assign(secret="PRIVATE".lower()))
    stored = pickle.dumps(fit)
    assert b"private" not in stored
    assert_same(loaded := pickle.loads(stored), name)
    assert repr(loaded) == repr(fit)
    assert_allclose(fitted(loaded), fitted(fit))


def test_a_later_edit_of_the_data(name):
    d = table()
    fit = MODELS[name].fit(d)
    assert d.equals(table())
    d.loc[:, "x"] = 0.0
    assert_allclose(fitted(fit), fitted(fitted_model(name)))
