import datetime

import pandas as pd
import pytest

from rlike import DataError, as_data_frame, data_frame, factor, fitted, head, lm, summary, tail
from rlike.datasets import mtcars


def test_made_frames_count_from_one_and_users_frames_keep_their_labels(frame):
    made, copied = data_frame(x=[1, 2], g="a"), as_data_frame(head(frame))
    assert type(made) is type(copied) is pd.DataFrame
    assert (made.index.tolist(), made["g"].tolist(), copied.index[0]) == ([1, 2], ["a", "a"], 0)


def test_a_named_vector_labels_the_rows_and_aligns_the_others():
    made = data_frame(fit=fitted(lm("mpg ~ wt", mtcars)), mpg=mtcars["mpg"].sort_values())
    pd.testing.assert_series_equal(made["mpg"], mtcars["mpg"])


def test_copies_do_not_share_memory(frame):
    before = frame.copy()
    for copy in (as_data_frame(frame), head(frame), tail(frame, 60), data_frame(frame)):
        copy.iloc[0, 0] = 0
    pd.testing.assert_frame_equal(frame, before)


def test_unequal_lengths():
    with pytest.raises(DataError, match="'x' has 2, 'y' has 3"):
        data_frame(x=[1, 2], y=[1, 2, 3])


def test_factor_keeps_the_index():
    result = factor(mtcars["am"], labels=["auto", "manual"])
    assert (result["Mazda RX4"], list(result.cat.categories)) == ("manual", ["auto", "manual"])


def test_editing_a_factor_leaves_its_source_alone():
    source = pd.Series(["a", "b"], dtype="category")
    result = factor(source)
    result.iloc[0] = "b"
    assert source.tolist() == ["a", "b"]


def test_dates_and_times_print_as_in_r():
    days = [datetime.date(2020, 1, 1), datetime.date(2020, 1, 6), None, datetime.date(2021, 2, 4)]
    times = pd.Timestamp("2020-01-01 10:00") + pd.to_timedelta([0, 1, None, 285120], unit="s")
    data = data_frame(a=days, t=times, u=pd.to_timedelta([1, 2.5, None, 4], unit="D"))
    assert str(summary(data)).splitlines() == [
        "       a                    t                             u            ",
        " Min.   :2020-01-01   Min.   :2020-01-01 10:00:00   Min.   :1.00 days  ",
        " 1st Qu.:2020-01-03   1st Qu.:2020-01-01 10:00:00   1st Qu.:1.75 days  ",
        " Median :2020-01-06   Median :2020-01-01 10:00:01   Median :2.50 days  ",
        " Mean   :2020-05-15   Mean   :2020-01-02 12:24:00   Mean   :2.50 days  ",
        " 3rd Qu.:2020-07-21   3rd Qu.:2020-01-03 01:36:00   3rd Qu.:3.25 days  ",
        " Max.   :2021-02-04   Max.   :2020-01-04 17:12:00   Max.   :4.00 days  ",
        " NA's   :1            NA's   :1                     NA's   :1          ",
    ]
    assert str(summary(data["a"])).splitlines() == [
        "        Min.      1st Qu.       Median         Mean      3rd Qu.         Max. ",
        '"2020-01-01" "2020-01-03" "2020-01-06" "2020-05-15" "2020-07-21" "2021-02-04" ',
        "        NA's ",
        '         "1" ',
    ]
    assert str(tail(data, 2)).splitlines() == [
        "           a                   t       u",
        "3       <NA>                <NA> NA days",
        "4 2021-02-04 2020-01-04 17:12:00  4 days",
    ]
