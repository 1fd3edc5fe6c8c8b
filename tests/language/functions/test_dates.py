import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

from rlike import *

DAYS = pd.DataFrame(
    {"day": pd.date_range("2021-11-03", periods=60, freq="17D"), "y": np.sin(np.arange(1, 61))}
)


@pytest.mark.parametrize(
    ("term", "level", "rank", "estimate"),
    [  # From R 4.5.
        ("quarters(day)", "Q2", 4, -0.00397653462401263),
        ('format(day, "%Y")', "2022", 4, -0.34059101571541),
        ('format(day, "%b")', "Aug", 12, 0.16943234437563),
        ("weekdays(day)", "Monday", 7, 0.105510862408665),
        ("months(day, TRUE)", "Aug", 12, 0.16943234437563),
        ('as.numeric(format(day, "%j"))', "", 2, 0.000301752108429287),
    ],
)
def test_parts_of_a_date_are_rs(term, level, rank, estimate):
    for data in (DAYS, DAYS.assign(day=DAYS.day.dt.date), dd.from_pandas(DAYS, 7)):
        fit = lm(f"y ~ {term}", data)
        assert (fit.rank, coef(fit).index[1]) == (rank, term + level)
        assert coef(fit).iloc[1] == pytest.approx(estimate, rel=1e-10)
    assert predict(fit, DAYS[5:6]).item() == pytest.approx(fitted(lm(f"y ~ {term}", DAYS))[5])


def test_a_time_is_read_on_its_own_clock_and_a_gap_stays_a_gap():
    times = pd.to_datetime(["2024-03-31 23:30", None, "2024-04-01 00:30"])
    data = {"t": times.tz_localize("America/New_York")}
    found = model_frame('~ quarters(t) + format(t, "%d %H")', data)
    assert found.to_numpy().tolist() == [["Q1", "31 23"], ["Q2", "01 00"]]


@pytest.mark.parametrize(
    ("term", "cause"),
    [
        ("quarters(as.character(day))", r"Write as.Date\("),
        ("format(y)", "y is numeric"),
        ("format(day)", "give the format"),
        ('format(day, "%q")', "no code %q"),
    ],
)
def test_what_is_no_date_or_no_format_is_refused(term, cause):
    with pytest.raises(FormulaError, match=cause):
        lm(f"y ~ {term}", DAYS)
