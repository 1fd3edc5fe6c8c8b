import numpy as np
import polars as pl
import pytest

from rlike import *
from rlike.datasets import cars


def test_odds_ratios_print_as_in_r():
    fit = lm("dist ~ speed", cars)
    estimate = coef(fit)
    table = cbind(coef(fit), estimate, confint(fit), one=1)
    assert str(np.round(table, 1)).splitlines() == [
        "                  estimate 2.5 % 97.5 % one",
        "(Intercept) -17.6    -17.6 -31.2   -4.0   1",
        "speed         3.9      3.9   3.1    4.8   1",
    ]


def test_columns_of_any_kind_keep_their_gaps():
    table = cbind(a=pl.Series([1, None]), b=[3, 4])
    np.testing.assert_array_equal(table, [[1, 3], [np.nan, 4]])


def test_other_labels_or_lengths_are_refused():
    with pytest.raises(DataError, match="to_numpy"):
        cbind(cars["speed"], cars["dist"].iloc[::-1])
    with pytest.raises(DataError, match="length"):
        cbind([1, 2], [1, 2, 3])
