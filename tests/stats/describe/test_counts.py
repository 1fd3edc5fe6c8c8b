import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlike import *
from rlike.datasets import mtcars

ROWS = st.lists(st.tuples(st.integers(0, 20), st.none() | st.integers(0, 9)), min_size=1)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(ROWS)
def test_each_cell_counts_its_rows(rows):
    counts = table(*map(list, zip(*rows, strict=True)), useNA="always")
    assert counts.to_numpy().sum() == len(rows)
    for first, second in set(rows):
        label = "<NA>" if second is None else str(second)
        assert counts.loc[str(first), label] == rows.count((first, second))


def test_a_variable_names_its_dimension():
    cyl = mtcars["cyl"]
    counts = table(cyl, mtcars["am"], d=mtcars["vs"])
    assert counts.index.names == ["cyl", "", "d"]
    assert counts["4", "1", "1"] == 7


def test_layout_lasts_through_pandas_and_pickle():
    counts = pickle.loads(pickle.dumps(xtabs("~ cyl + am + vs", mtcars)))
    assert str(counts.loc["4"]) == "   vs\nam  0 1\n  0 0 3\n  1 1 7"
    assert str(xtabs("~ am + vs", mtcars).T * 2) == "   am\nvs   0  1\n  0 24 12\n  1 14 14"


def test_polars_columns_count_as_pandas_ones_do():
    columns = {"g": ["b", "A", None, "b"], "k": [1, None, 2, 1]}
    assert str(table(pl.DataFrame(columns))) == str(table(pd.DataFrame(columns)))


def test_rows_on_which_the_subset_is_na_are_not_counted():
    d = data_frame(g=["a", "a", None, "b"], x=[1, None, 1, 0])
    assert xtabs("~ g", d, subset="x > 0", addNA=True).to_dict() == {"a": 1, "<NA>": 1}


def test_shares_keep_the_labels_of_any_frame():
    shares = prop_table(pd.crosstab(mtcars["cyl"], mtcars["am"]), "cyl")
    assert shares.loc[4, 1] == 8 / 11


def test_an_empty_table_has_empty_shares():
    assert prop_table(table([None], [None])).shape == (0, 0)


def test_margins_by_several_functions():
    margins = addmargins([[1, 2], [3, 6]], 2, {"Mean": mean, "Total": sum})
    assert margins[["Mean", "Total"]].to_numpy().tolist() == [[1.5, 3], [4.5, 9]]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: table([1, 2], [1, 2, 3]), "lengths differ"),
        (lambda: table(np.arange(20_000), np.arange(20_000)), "too large"),
        (lambda: table([1], dnn=["a", "b"]), "dnn has 2"),
        (lambda: xtabs("~ am * vs", mtcars), "joined by"),
        (lambda: prop_table([[1, 2]], 0), "1 is the rows"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(RlikeError, match=cause):
        call()
