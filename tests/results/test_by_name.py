import copy
import pickle

import numpy as np
import pandas as pd
import pytest

from rlike import *
from rlike.datasets import airquality, mtcars


@pytest.fixture
def counts():
    return table(cyl=mtcars["cyl"], am=mtcars["am"])


def test_a_cell_is_found_by_value_or_by_name(counts):
    found = counts.loc["4", "1"], counts.loc[4, 1], counts.at["4", 1], counts["1"]["4"]
    assert found == (8, 8, 8, 8)
    assert counts.loc["4"]["1"] == counts.T.loc["1", "4"] == addmargins(counts).loc["4", 1] == 8
    assert "1" in counts and 1 in counts and "7" not in counts
    assert counts["1"].get("4") == 8
    with pytest.raises(KeyError):
        counts.loc["5"]


def test_a_selection_by_name_keeps_the_values(counts):
    pd.testing.assert_frame_equal(counts.loc[["8", "4"], ["1"]], counts.loc[[8, 4], [1]])
    pd.testing.assert_frame_equal(counts.loc["4":"6"], counts.loc[4:6])
    pd.testing.assert_frame_equal(counts.reindex(["8", "4"]), counts.reindex([8, 4]))
    pd.testing.assert_frame_equal(counts.drop("6"), counts.drop(index=6))
    pd.testing.assert_frame_equal(counts.drop("0", axis=1), counts.drop(columns=[0]))
    assert counts.rename(columns={"0": "auto"}).columns.tolist() == ["auto", 1]
    assert counts["1"].rename({"4": "few"}).index.tolist() == ["few", 6, 8]


def test_true_and_false_are_labels_and_no_mask():
    counts = table(mtcars["am"] == 1, mtcars["vs"] == 1)
    flipped = counts.loc[["TRUE", "FALSE"], ["TRUE", "FALSE"]]
    assert flipped.to_numpy().tolist() == [[7, 6], [7, 12]]
    assert counts.loc[True, False] == 6


def test_three_dimensions():
    counts = xtabs("~ cyl + am + vs", mtcars)
    assert counts["4", "1", "1"] == counts.loc[4, "1", 1] == counts.loc["4"].loc["1", "1"] == 7
    assert str(counts.loc[:, :, "1"]) == str(counts.loc[:, :, 1])
    assert str(counts.xs("1", level="vs")) == str(counts.xs(1, level="vs"))
    assert ftable(counts).loc[("4", "1"), "1"] == 7


def test_an_edit_by_name_adds_no_twin(counts):
    counts.loc["4", "1"] = 0
    counts["0"] = counts["0"] + 1
    counts["all"] = counts.sum(axis=1)
    assert counts.loc[4].to_dict() == {0: 4, 1: 0, "all": 4}


def test_a_table_is_saved_and_shown(counts, tmp_path):
    counts.to_parquet(tmp_path / "t.parquet")
    assert pd.read_parquet(tmp_path / "t.parquet").loc[4].tolist() == [3, 8]
    assert counts.to_csv().splitlines()[:2] == ["cyl,0,1", "4,3,8"]
    assert counts.plot.bar().get_xlabel() == "cyl"
    assert counts.stack().sum() == counts.reset_index().melt("cyl")["value"].sum() == 32


RESULTS = [
    t_test(mtcars["mpg"]).conf_int,
    t_test(mtcars["mpg"]).statistic,
    scale(mtcars[["wt", "hp"]]),
    scale([1, 2, 4]),
    factor([4, None, 6]),
    ifelse([True, None], True, False),
    predict(lm("mpg ~ wt", mtcars), dict(wt=[2, 3]), interval="confidence"),
    model_matrix("~ factor(x)", dict(x=[1, 2, 3])),
    table(airquality["Ozone"] > 50, useNA="always"),
    ftable(xtabs("~ cyl + am + vs", mtcars)),
    ecdf(mtcars["wt"]),
    summary(ecdf(mtcars["wt"])),
    aggregate("mpg ~ am", mtcars, range),
]


@pytest.mark.parametrize("result", RESULTS, ids=lambda one: type(one).__name__)
def test_copies_and_pickles_print_alike(result):
    copies = copy.copy(result), copy.deepcopy(result), pickle.loads(pickle.dumps(result))
    assert list(map(repr, copies)) == [repr(result)] * 3


def test_a_frame_of_statistics_holds_numbers():
    test = t_test(mtcars["mpg"])
    frame = pd.DataFrame([dict(t=test.statistic, df=test.parameter, mean=test.estimate)])
    assert frame.dtypes.tolist() == [np.dtype(float)] * 3
    assert test.statistic["t"] == test.statistic and f"{test.statistic:.2f}" == "18.86"
