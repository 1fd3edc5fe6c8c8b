import numpy as np
import pytest

from rlike import DataError, data_frame, lmer


def test_groups_that_pandas_rounded_are_refused():
    ids = [np.nan, *(1234567890123456789 + 100 * (np.arange(59) % 20)).astype(float)]
    with pytest.raises(DataError, match="'id' is in doubles"):
        lmer("y ~ (1 | id)", data_frame(y=np.sin(np.arange(60.0)), id=ids))
