import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal

from rlike import head, tail
from rlike.results.tables import Table, Vector

GRID = np.arange(6.0).reshape(3, 2)


@pytest.mark.parametrize("copy", [None, True, False])
@pytest.mark.parametrize("index", [None, pd.Index(list("abc")), pd.RangeIndex(1, 4)])
@pytest.mark.parametrize(
    "values", [GRID[:, 0], np.arange(3), GRID[:, 0] > 1, pd.Categorical(list("uvu"))]
)
def test_a_vector_is_the_series_that_pandas_makes(values, index, copy):
    made = Vector(values, index, name="x", copy=copy)
    assert_series_equal(made, pd.Series(values, index, name="x"), check_series_type=False)
    assert made.to_frame().columns.tolist() == ["x"]


@pytest.mark.parametrize("values", [GRID, GRID.T, GRID.astype(int), GRID[:0], GRID[:, :0]])
def test_a_table_is_the_frame_that_pandas_makes(values):
    axes = [pd.Index(list("abc"[:size])) for size in values.shape]
    made, expected = Table(values, *axes), pd.DataFrame(values, *axes)
    assert not np.shares_memory(made.to_numpy(), values)
    for one in (made, expected):
        one["new"] = 1.5
        one.iloc[:, 0] *= 2
    assert_frame_equal(pd.DataFrame(made), expected)


def test_labels_of_another_length_are_refused():
    with pytest.raises(ValueError, match="does not match"):
        Vector(GRID[0], pd.RangeIndex(3))
    with pytest.raises(ValueError, match="Shape of passed values"):
        Table(GRID, pd.RangeIndex(2), pd.RangeIndex(3))


@pytest.mark.parametrize("n", [0, 2, -1, 9])
def test_the_ends_of_data_are_copies_with_their_names(n):
    data = pd.DataFrame({"x": [1.0, 2, 3], "g": pd.Categorical(list("uvu"))}, list("abc"))
    assert_frame_equal(pd.DataFrame(head(data, n)), data.head(n))
    assert_series_equal(tail(data["x"], n), data["x"].tail(n), check_series_type=False)
    assert not np.shares_memory(head(data, n)["x"].to_numpy(), data["x"].to_numpy())
