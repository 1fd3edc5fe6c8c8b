import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from rlike import DataError, as_data_frame, coef, lm, nobs, predict, summary

CONTAINERS = {
    "nullable": lambda d: d.convert_dtypes(),
    "arrow-backed": lambda d: d.convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda d: d.astype(object),
    "decimals": lambda d: d.assign(x=[None if pd.isna(x) else Decimal(x) for x in d["x"]]),
    "categorical": lambda d: d.astype({"g": "category"}),
    "polars": pl.from_pandas,
    "polars categorical": lambda d: pl.from_pandas(d).cast({"g": pl.Categorical}),
    "polars enum": lambda d: pl.from_pandas(d).cast({"g": pl.Enum(["a", "b", "c"])}),
    "arrow": pa.Table.from_pandas,
    "arrow dictionary": lambda d: pa.Table.from_pandas(d.astype({"g": "category"})),
    "lists": lambda d: d.to_dict("list"),
    "series": lambda d: dict(d.items()),
    "records": lambda d: d.to_records(index=False),
    "shuffled": lambda d: d.sample(frac=1, random_state=0),
    "repeated index": lambda d: d.set_axis([0] * len(d)),
    "multi-index": lambda d: d.set_index(["k", "z"], drop=False),
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_every_container_gives_the_same_fit(frame, name):
    frame["k"], frame["flag"] = np.arange(60) % 7, (frame["z"] > 0).astype(object)
    frame.loc[1, "x"] = frame.loc[2, "g"] = frame.loc[3, "flag"] = None
    expected = lm("y ~ x * g + k + flag", frame)
    data = CONTAINERS[name](frame)
    fit = lm("y ~ x * g + k + flag", data)
    pd.testing.assert_series_equal(coef(fit), coef(expected), rtol=1e-12)
    assert nobs(fit) == 57
    assert np.nansum(predict(fit, data)) == pytest.approx(predict(expected, frame).sum(), rel=1e-12)
    assert "Median" in str(summary(data))
    assert len(as_data_frame(data)) == 60


DAYS = [datetime.date(2024, 1, 1) + datetime.timedelta(n) for n in range(4)]


@pytest.mark.parametrize(
    ("column", "per_day"),
    [
        (DAYS, 1),
        (np.array(DAYS, "M8[D]"), 1),
        (pl.Series(DAYS), 1),
        (pd.Series(DAYS, dtype="date32[pyarrow]"), 1),
        (pd.to_datetime(DAYS), 86400),
        (pd.to_datetime(DAYS).tz_localize("UTC"), 86400),
        (pl.Series(DAYS).cast(pl.Datetime("ms", "UTC")), 86400),
    ],
)
def test_dates_count_days_and_timestamps_seconds(column, per_day):
    fit = lm("y ~ t", {"y": [0, 2, 1, 3], "t": column})
    assert coef(fit).tolist() == pytest.approx([0.3 - 0.8 * 19723, 0.8 / per_day], rel=1e-12)
    for new in (DAYS[:1], pd.to_datetime(DAYS[:1])):
        assert predict(fit, {"t": new}).item() == pytest.approx(0.3, rel=1e-9)
    with pytest.raises(DataError, match="'t' was fitted as type"):
        predict(fit, {"t": ["2024-01-01"]})


def test_fit_does_not_follow_edits_to_a_polars_frame(frame):
    data = pl.from_pandas(frame).rechunk()
    fit = lm("y ~ x", data)
    expected = fit.residuals.tolist()
    data[0, "x"] = data[0, "y"] = 99.0
    assert fit.residuals.tolist() == expected


@pytest.mark.parametrize(
    "column", [pd.array([0, 2**64 - 2048], "UInt64"), np.array([0, 2.0**64 - 2048], ">f8")]
)
def test_unusual_number_types_keep_their_values(column):
    assert coef(lm("y ~ x", {"y": [0, 2.0**64], "x": column}))["x"] == pytest.approx(1)
    assert lm("y ~ factor(x)", {"y": [0, 1], "x": column}).rank == 2


def test_an_accent_is_the_same_however_it_is_stored():
    assert lm("y ~ g", {"y": [1, 2, 4], "g": ["caf\u00e9", "cafe\u0301", "tea"]}).rank == 2


def test_a_number_finds_its_level_whatever_its_type():
    fit = lm("y ~ factor(k)", {"y": [1, 2, 3, 5], "k": [100000, 100000, 7, 7]})
    assert predict(fit, {"k": [1e5]}).item() == pytest.approx(1.5)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pd.DataFrame([[1, 2, 3]], columns=["y", "x", "x"]), "more than one column named 'x'"),
        ({"y": [1, 2], "x": [1j, 2j]}, "'x' holds complex"),
        ({"y": [1, 2], "x": [[1], [2, 3]]}, "'x' holds values that are not"),
        (pl.LazyFrame({"y": [1]}), "collect"),
        ("data.csv", "not a table"),
    ],
)
def test_unusable_data_are_named(data, message):
    with pytest.raises(DataError, match=message):
        lm("y ~ x", data)


def test_columns_under_names_of_any_kind():
    data = pd.DataFrame([[1.0, 2, 0], [2, 1, 0], [4, 5, 1]])
    expected = lm("`0` ~ `1`", data).estimates.tolist()
    tuples = pd.MultiIndex.from_tuples([("a", ""), ("b", "c"), ("b", "d")])
    for names in (tuples, pd.date_range("2020", periods=3), [0, 1.5, None], ["a", "b", "b "]):
        named = data.set_axis(names, axis=1)
        assert lm("`{}` ~ `{}`".format(*named), named).estimates.tolist() == expected
