import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rlike.numerics.recycling import recycle


@given(st.lists(st.integers(0, 9), min_size=1, max_size=7), st.integers(0, 30))
def test_values_repeat_in_order(values, count):
    expected = [values[place % len(values)] for place in range(count)]
    assert recycle(np.array(values), count).tolist() == expected
