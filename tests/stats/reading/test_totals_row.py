import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlike import datasets, read_csv, read_csv2, read_table
from rlike.errors import DataError

CASES = "site,dose,count\na,1.5,10\nb,2.5,12\nc,2,NA\nd,3,9\ne,1,11\n"


def advised(read, text, **options):
    """The frames that the error's two values of nrows give."""
    with pytest.raises(DataError, match="row of totals") as refusal:
        read(text=text, **options)
    counts = re.findall(r"nrows=(\d+)", str(refusal.value))
    return [read(text=text, nrows=int(count), **options) for count in counts]


def test_the_error_names_the_row_and_its_columns():
    with pytest.raises(DataError) as refusal:
        read_csv(text=CASES + "Total,10,42\n")
    assert str(refusal.value) == (
        "Row 6 is a row of totals: it has the sums of 'dose', 'count' over the rows above. "
        "Pass nrows=5 to leave it out, or nrows=6 to read every row."
    )


@pytest.mark.parametrize(
    ("ending", "further"),
    [
        ("Total,10,42\n", 1),
        (",10,42\n", 1),
        ("GRAND TOTAL:,,42\n", 1),
        ("Sum,10.004,\n", 1),
        ("\n,,\nTotal,10,42\n,,\n", 1),
        ("Total,10,42\nSource: a survey,,\n", 2),
    ],
)
@pytest.mark.parametrize("gap", ["", ",,\n\n"])
def test_the_advice_gives_the_clean_data_or_all_rows(ending, further, gap):
    clean, whole = advised(read_csv, CASES.replace("c,2", f"{gap}c,2") + ending)
    pd.testing.assert_frame_equal(clean, read_csv(text=CASES))
    assert len(whole) == 5 + further


@pytest.mark.parametrize(
    ("read", "text", "options"),
    [
        (read_csv2, "Report\nid;x\n1;1,5\n2;2,5\n3;2\nTotal;6\n", dict(skip=1)),
        (read_table, "x\na 1.5\nb 2.5 # a note\n# another\nc 2\ntotal 6\n", {}),
        (read_csv, "id,x\na,1.5\nb,2.5\nc,2\nTotal,6\n", dict(row_names="id")),
        (read_csv, "id,x\na,1.5\nb,2.5\nc,2\nTotal,6\n", dict(stringsAsFactors=True)),
    ],
)
def test_every_layout_is_checked(read, text, options):
    assert advised(read, text, **options)[0]["x"].tolist() == [1.5, 2.5, 2]


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1,1\n2,2\n3,3\n",
        "x,y\n0,0\n0,0\n0,0\n0,0\n",
        "x,y\n1,1\nInf,Inf\n",
        "x,y\n1,5\n1,3\n1,4\n3,4\n",
        "loss,code\nnone,1\npartial,2\ntotal,3\n",
        CASES + "total,2,10\n",
        "n,bytes\n" + "".join(f"{2**power},{8 * 2**power}\n" for power in range(20)),
        "x,y\n",
    ],
)
def test_a_last_row_that_only_resembles_totals_is_read(text):
    assert len(read_csv(text=text)) == text.count("\n") - 1


@pytest.mark.parametrize("name", ["mtcars", "airquality", "longley", "women", "cbpp"])
def test_real_data_are_read_until_totals_are_added(name):
    data = getattr(datasets, name).select_dtypes("number")
    text = data.to_csv(index=False)
    clean, _ = advised(read_csv, text + ",".join(map(str, data.sum())) + "\n")
    pd.testing.assert_frame_equal(clean, read_csv(text=text))


@given(st.integers(0, 2**32 - 1), st.integers(8, 60))
def test_totals_of_rounded_numbers_are_found(seed, rows):
    values = np.random.default_rng(seed).uniform(50, 150, (rows, 2))
    text = pd.DataFrame(np.vstack([values, values.sum(axis=0)])).round(2).to_csv(index=False)
    assert len(advised(read_csv, text)[0]) == rows
