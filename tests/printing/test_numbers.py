import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlike.printing.numbers import (
    UNDEFINED,
    format_numbers,
    format_p_values,
    round_decimals,
    round_number,
)

FINITE = st.floats(-1e300, 1e300)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1.5, -22.25], ["  1.50", "-22.25"]),
        ([100000.0], ["1e+05"]),
        ([123456.0], ["123456"]),
        ([1e-300, 1.0], ["1e-300", " 1e+00"]),
        ([-0.0, math.nan, UNDEFINED, -math.inf], ["   0", "  NA", " NaN", "-Inf"]),
    ],
)
def test_layout(values, expected):
    assert format_numbers(values) == expected


def test_p_values_have_a_floor():
    assert format_p_values([0.5, 1e-7, 0.0], 3) == ["0.5", "1e-07", "<2e-16"]


@given(st.lists(FINITE, min_size=1, max_size=8), st.integers(1, 15))
def test_cells_share_a_width_and_keep_their_digits(values, digits):
    cells = format_numbers(values, digits)
    assert len(set(map(len, cells))) == 1
    for value, cell in zip(values, cells, strict=True):
        assert float(cell) == pytest.approx(value, rel=10.0 ** (1 - digits), abs=1e-320)


@given(st.lists(FINITE, min_size=1, max_size=8))
def test_long_vectors_get_the_layout_of_short_ones(values):
    assert format_numbers(values * 201)[: len(values)] == format_numbers(values)


@given(st.lists(st.integers(-(10**6), 10**6), min_size=1), st.integers(-2, 4))
def test_arrays_round_as_single_numbers_do(thousandths, decimals):
    values = np.array(thousandths) / 1000
    expected = [round_number(value, decimals) for value in values.tolist()]
    assert round_decimals(values, decimals).tolist() == pytest.approx(expected, rel=1e-15)


def test_p_values_are_those_that_r_formatted():
    for line in (Path(__file__).parent / "p_values.tsv").read_text().splitlines():
        digits, values, shown = line.split("\t")
        found = format_p_values([float(one) for one in values.split(",")], int(digits))
        assert found == shown.split(","), line
