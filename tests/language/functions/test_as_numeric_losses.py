import pytest

from rlike import RlikeWarning, data_frame, lm, nobs


def test_text_that_becomes_missing_is_reported():
    d = data_frame(y=[1, 2, 4, 3, 9.0], x=["1", "2,5", "3", None, "7"])
    with pytest.warns(RlikeWarning, match="on 1 rows, as in '2,5'"):
        assert nobs(lm("y ~ as.numeric(x)", d)) == 3
