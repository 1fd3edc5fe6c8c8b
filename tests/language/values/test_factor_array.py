"""A level keeps its value and answers to its name, through whatever users do next."""

import copy
import datetime
import io
import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlike import *
from rlike.datasets import mtcars, sleepstudy


@pytest.fixture
def d():
    return mtcars.assign(cyl=factor(mtcars["cyl"]))


def assigned(d, column):
    d["cyl"] = column
    return d


STEPS = {
    "from an array": lambda d: assigned(d, factor(mtcars["cyl"].to_numpy())),
    "sort": lambda d: d.sort_values("cyl"),
    "filter": lambda d: d[d["mpg"] > 0].dropna().iloc[::-1],
    "sample": lambda d: d.sample(frac=1, random_state=0),
    "reindex": lambda d: d.reindex(d.index[::-1]).reset_index(),
    "concat": lambda d: pd.concat([d[:9], d[9:]]),
    "side by side": lambda d: pd.concat([d[["cyl"]], d[["mpg"]]], axis=1),
    "merge": lambda d: d.merge(pd.DataFrame({"am": [0, 1], "z": [5, 6]})),
    "merge on it": lambda d: d.merge(aggregate("wt ~ cyl", d, mean), on="cyl"),
    "groupby": lambda d: pd.concat(part for _, part in d.groupby("cyl", observed=True)),
    "melt": lambda d: d.melt(id_vars="cyl", value_vars="mpg"),
    "pickle": lambda d: pickle.loads(pickle.dumps(d)),
    "deepcopy": copy.deepcopy,
    "data_frame": data_frame,
    "astype": lambda d: d.astype({"cyl": "category"}),
    "relevel": lambda d: assigned(d, relevel(d["cyl"], "6")),
    "unused": lambda d: assigned(d, d["cyl"].cat.remove_unused_categories()),
    "add": lambda d: assigned(d, d["cyl"].cat.add_categories(5)),
    "reorder": lambda d: assigned(d, d["cyl"].cat.reorder_categories(["8", "6", "4"])),
    "set": lambda d: assigned(d, d["cyl"].cat.set_categories(["8", "6", "4"], ordered=True)),
    "as_ordered": lambda d: assigned(d, d["cyl"].cat.as_ordered()),
    "where": lambda d: assigned(d, d["cyl"].where(d["mpg"] > 0)),
    "model_frame": lambda d: model_frame("mpg ~ cyl", d),
}


@pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)
@pytest.mark.parametrize("four", [4, "4"], ids=repr)
def test_a_level_equals_its_number_and_its_name(d, step, four):
    d = step(d)
    cyl = d["cyl"]
    assert [(cyl == four).sum(), (cyl != four).sum(), cyl.isin([four, "6"]).sum()] == [11, 21, 18]
    assert len(d.query("cyl == @four", engine="python")) == 11


def test_other_libraries_get_the_numbers(d, tmp_path):
    d.to_parquet(tmp_path / "d.parquet")
    copies = [
        pd.read_parquet(tmp_path / "d.parquet"),
        pd.read_csv(io.StringIO(d.to_csv())),
        pa.Table.from_pandas(d).to_pandas(),
        dd.from_pandas(d, npartitions=2).compute(),
    ]
    assert [(one["cyl"] == 4).sum() for one in copies] == [11] * 4
    assert pl.from_pandas(d)["cyl"].cast(pl.Int64).to_list() == mtcars["cyl"].tolist()
    lazy = dd.from_pandas(d, npartitions=2)
    assert len(lazy[lazy["cyl"] == "4"]) == 11
    assert np.allclose(coef(lm("mpg ~ cyl", lazy)), coef(lm("mpg ~ factor(cyl)", mtcars)))


@pytest.mark.filterwarnings("ignore")
def test_plotnine_draws_a_box_for_each_level(d):
    from plotnine import aes, geom_boxplot, ggplot

    figure = (ggplot(d, aes("cyl", "mpg", fill="cyl")) + geom_boxplot()).draw()
    assert [label.get_text() for label in figure.axes[0].get_xticklabels()] == ["4", "6", "8"]


def test_columns_compare_by_name_too(d):
    for other in (mtcars["cyl"], mtcars["cyl"].astype(str), factor(mtcars["cyl"].astype(str))):
        assert (d["cyl"] == other).all()
    assert (factor(["4", "x"]) == 4).tolist() == [True, False]
    assert (ordered([4, 6, 8]) > "4").tolist() == [False, True, True]
    assert (sleepstudy["Subject"] != 308).sum() == (sleepstudy["Subject"] != "308").sum() == 170


def test_zero_padded_codes_stay_text():
    codes = factor(["01", "1"])
    assert codes.categories.tolist() == ["01", "1"]
    assert (codes == 1).tolist() == [False, True]


def test_a_gap_compares_as_na():
    g = factor(pd.Series(["a", None, "b"]))
    assert (g != "a").tolist() == [False, pd.NA, True]
    assert g[g != "a"].tolist() == ["b"]


def test_names_serve_to_edit_and_to_recode(d):
    d.loc[d["cyl"] == 8, "cyl"] = "6"
    assert d["cyl"].map({"4": "few", "6": "many"}).value_counts().to_dict() == dict(many=21, few=11)
    assert levels(d["cyl"].cat.rename_categories({"4": "few"})) == ["few", "6", "8"]


KEYS = st.one_of(
    st.lists(values, min_size=1, max_size=8)
    for values in (
        st.integers(-(2**62), 2**62),
        st.sampled_from([0.1, 1 / 3, 1e5, 2.0, 1e-20, np.inf]),
        st.sampled_from(np.float32([0.1, 2.5])),
        st.booleans(),
        st.sampled_from(["a", "4", "04", "TRUE"]),
        st.dates(datetime.date(1900, 1, 1), datetime.date(2100, 1, 1)),
        st.sampled_from(list(pd.date_range("2024-03-30", periods=4, freq="12h", tz="CET"))),
        st.sampled_from(list(pd.to_timedelta([1, 90], "min"))),
        st.sampled_from(list(pd.period_range("2024-01", periods=2, freq="M"))),
        st.sampled_from(list(pd.interval_range(0, 3))),
    )
)


@given(KEYS, st.sampled_from([pd.Series, lambda g: g.astype("category"), factor]))
def test_results_by_group_map_and_merge_back(keys, form):
    d = pd.DataFrame({"g": form(pd.Series(keys)), "y": 1.0})
    sizes = [keys.count(key) for key in keys]
    assert d["g"].map(tapply(d["y"], d["g"], sum)).tolist() == sizes
    assert d["g"].map(table(d["g"])).tolist() == sizes
    by_group = aggregate(d[["y"]], dict(g=d["g"]), sum), as_data_frame(table(g=d["g"]))
    # pandas merges no factor with times.
    is_time = isinstance(keys[0], pd.Timestamp | pd.Timedelta | pd.Period)
    for result in by_group[: 2 - is_time]:
        assert d[["g"]].merge(result, how="left").iloc[:, 1].tolist() == sizes


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_replace_finds_a_level_by_its_name():
    cyl = factor(mtcars["cyl"])
    assert (cyl.replace(4, 6) == "6").sum() == 18
    if int(pd.__version__.partition(".")[0]) >= 3:  # pandas 2 has no public hook for this.
        assert (cyl.replace("4", "6") == 6).sum() == (cyl.replace({"4": "6"}) == 6).sum() == 18
        assert (cyl.replace(["4", "6"], "8") == 8).all()
