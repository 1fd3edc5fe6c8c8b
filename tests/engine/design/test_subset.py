import re

import numpy as np
import pytest

from rlike import *
from rlike.datasets import mtcars

SAMPLE = [25, 4, 7, 1, 2, 23, 11, 14, 18, 19, 29, 21, 10, 32, 20, 30]  # R's, after set.seed(1).


def follow_advice(df, subset, rows):
    with pytest.raises(DataError) as caught:
        lm("mpg ~ wt", df, subset=subset, env={"rows": rows})
    lines = re.findall(r"For (.*?), pass data=(.*?)\.(?: |$)", str(caught.value))
    return {meaning: eval(line, {"df": df, "rows": rows}) for meaning, line in lines}


@pytest.mark.parametrize("df", [mtcars, mtcars.reset_index(drop=True)])
def test_the_first_advice_for_a_sample_of_rows_gives_rs_fit(df):
    set_seed(1)
    rows = sample(32, 16)
    first, *_ = follow_advice(df, rows, rows).values()
    assert list(coef(lm("mpg ~ wt", first))) == pytest.approx([44.196067, -7.815048])


@pytest.mark.parametrize("count", [3, 12])
@pytest.mark.parametrize("sign", ["", "-"])
@pytest.mark.parametrize("is_quoted", [False, True])
def test_each_advice_runs_and_picks_the_rows_that_it_names(count, sign, is_quoted):
    df, rows = mtcars.set_axis(range(31, -1, -1)), np.array(SAMPLE[:count])
    subset = f"{sign}rows" if is_quoted else -rows if sign else rows
    labels = {"R's": 32 - rows, "Python's": 31 - rows, "the": rows}
    advice = follow_advice(df, subset, rows)
    assert len(advice) == 3 - is_quoted
    for meaning, picked in advice.items():
        named = set(labels[meaning.split()[0]])
        assert set(picked.index) == (set(df.index) - named if sign else named)


def test_rows_numbered_from_one_give_rs_basis():
    with pytest.raises(DataError, match=r"df.set_axis\(range\(1, len\(df\) \+ 1\)\)"):
        lm("mpg ~ scale(wt)", mtcars, subset=SAMPLE)
    fit = lm("mpg ~ scale(wt)", mtcars.set_axis(range(1, len(mtcars) + 1)), subset=SAMPLE)
    assert coef(fit).iloc[1] == pytest.approx(-7.815048 * mtcars.wt.std())
