import datetime
import pickle
from decimal import Decimal

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from rlike import *
from rlike.language.values.exact import distinct
from rlike.language.values.level_names import number_names
from rlike.printing.numbers import number_label

Y = np.sin(np.arange(24.0) ** 2)
IDS = [None, *(2**60 + row % 4 for row in range(1, 24))]


@pytest.mark.parametrize(
    "column",
    [
        IDS,
        pd.array(IDS, "Int64"),
        pd.array(IDS, "UInt64"),
        pd.array(IDS, "int64[pyarrow]"),
        pl.Series(IDS),
        pa.chunked_array([IDS]),
        [one and Decimal(one) for one in IDS],
        [one and one * 2**10 for one in IDS],
        np.array([one and 1e15 + one % 4 for one in IDS], float),
        pd.to_datetime(pd.array(IDS, "Int64")),
        pd.to_timedelta(pd.array(IDS, "Int64")),
    ],
    ids=lambda column: type(column).__name__,
)
def test_long_integers_beside_a_gap_stay_apart(column):
    fit = pickle.loads(pickle.dumps(lm("y ~ factor(id)", {"id": column, "y": Y})))
    assert update(fit).rank == fit.rank == 4
    assert_allclose(predict(fit, {"id": column[1:3]}), fitted(fit).iloc[:2])


def test_long_integers_compare_exactly():
    data = {"id": IDS, "y": Y}
    assert nobs(lm("y ~ 1", data, subset=f"id == {2**60 + 1}")) == 6
    assert nobs(lm("y ~ 1", data, subset=f"id %in% c('{2**60 + 1}', '{2**60 + 2}')")) == 12
    with pytest.raises(FormulaError, match="Quote them"):
        lm("y ~ 1", data, subset=f"id %in% c({2**60 + 1}, {2**60 + 2})")


def test_long_integers_are_not_rounded_on_the_way_to_a_factor():
    data = {"id": IDS, "double": np.array(IDS, float), "y": Y}
    assert lm("y ~ factor(id %% 2)", data).rank == 2
    last = {"last": lambda ids: ["n" + str(one)[-1] for one in ids]}
    assert lm("y ~ last(id)", {"id": IDS[1:], "y": Y[1:]}, env=last).rank == 4
    for term in ("id + 1", "ifelse(y > 0, id, 0)", "double"):
        with pytest.raises(FormulaError, match="round long integers"):
            lm(f"y ~ factor({term})", data)


def test_times_are_named_one_by_one_as_in_r():
    times = pd.Timestamp("2020-01-01") + pd.to_timedelta([0, 0.25, 43200], "s")
    assert levels(factor(times)) == ["2020-01-01", "2020-01-01 00:00:00.25", "2020-01-01 12:00:00"]


def test_the_hour_that_comes_twice_is_two_levels():
    times = pd.date_range("2020-10-25 01:30", periods=4, freq="h", tz="Europe/Berlin")
    assert [level[11:] for level in levels(factor(times))] == [
        *("01:30:00", "02:30:00 +0200", "02:30:00 +0100", "03:30:00")
    ]


@pytest.mark.parametrize("term", ["t", "factor(t)", "I(t > '2020-01-01 00:00')"])
@pytest.mark.parametrize("container", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
def test_time_zones_survive_predict(term, container):
    times = pd.date_range("2020-01-01", periods=4, freq="h", tz="Asia/Tokyo").repeat(6)
    fit = lm(f"y ~ {term}", container(pd.DataFrame({"t": times, "y": Y})))
    for new in (times, times.tz_convert("UTC"), times.tz_localize(None)):
        assert_allclose(predict(fit, container(pd.DataFrame({"t": new}))), fitted(fit), atol=1e-8)


def test_a_zone_that_the_fit_lacks_is_refused():
    times = pd.date_range("2020-01-01", periods=24, freq="h")
    with pytest.raises(DataError, match="'t' has a time zone in newdata"):
        predict(lm("y ~ t", {"t": times, "y": Y}), {"t": times.tz_localize("Asia/Tokyo")})


def test_dates_among_times_are_midnights():
    times = [datetime.date(2020, 1, 1), *(datetime.datetime(2020, 1, 1, hour) for hour in (1, 2))]
    assert coef(lm("y ~ t", {"y": [0, 3600, 7200], "t": times}))["t"] == pytest.approx(1)


@pytest.mark.parametrize("term", ["factor(k)", "interaction(k, k > 0)", "as.character(k)"])
def test_partitions_of_integers_and_of_doubles_agree(term):
    parts = [pd.DataFrame({"k": [100000, 200000] * 6, "y": half}) for half in Y.reshape(2, -1)]
    parts[1]["k"] = parts[1]["k"].where(parts[1].index > 0)
    data = dd.from_map(lambda n: parts[n], [0, 1], meta=parts[0][:0], enforce_metadata=False)
    assert lm(f"y ~ {term}", data).rank == 2


@pytest.mark.parametrize("scipen", [-5, 0, 100])
def test_a_number_finds_its_level_under_any_scipen(scipen):
    data = {"k": [100000, 7] * 12, "x": [1e5, 7] * 12, "y": Y}
    fit = lm("y ~ factor(x)", data)
    with options(scipen=scipen):
        assert_allclose(predict(fit, data), fitted(fit))
        for subset in ("factor(k) == 100000", "factor(k) %in% 1e5", "x == '100000'"):
            assert nobs(lm("y ~ 1", data, subset=subset)) == 12


def test_constants_that_print_alike_stay_apart():
    data = {"x": [0.1, 0.3, 0.5], "y": [1, 2, 4]}
    assert coef(lm("y ~ I(x >= 0.3)", data)).iloc[1] == pytest.approx(2)
    assert coef(lm("y ~ I(x >= 0.30000000000000004)", data)).iloc[1] == pytest.approx(2.5)
    assert lm("y ~ I(x >= 0.3) + I(x >= 0.30000000000000004)", data).rank == 3


@given(st.floats(-1e15, 1e15, exclude_min=True, exclude_max=True))
def test_the_quick_name_of_a_double_is_the_formatters(value):
    assert number_names(np.array([value])) == [number_label(value)]


@given(st.lists(st.integers(-3, 9), min_size=1), st.sampled_from([0, 120, 2**62]))
def test_integers_in_a_small_range_get_the_codes_of_sorting(values, shift):
    column = (np.array(values) + shift - 9).astype(np.int8 if shift < 200 else np.int64)
    codes, found = distinct(column)
    assert (found.tolist(), codes.tolist()) == tuple(
        one.tolist() for one in np.unique(column, return_inverse=True)
    )


def test_clusters_that_pandas_rounded_are_refused():
    ids = pd.array([None, *(1234567890123456789 + 100 * (np.arange(59) % 20))], "Int64")
    d = pd.DataFrame({"id": ids, "y": np.sin(np.arange(60.0))})
    with pytest.raises(DataError, match="'id' is in doubles"):
        vcovCL(lm("y ~ 1", d.astype(float), subset="!is.na(id)"), "~ id")
