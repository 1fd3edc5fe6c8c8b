import traceback

import pytest

from rlike import *
from rlike.datasets import mtcars


@pytest.fixture(autouse=True)
def _as_for_users(monkeypatch):
    monkeypatch.delenv("RLIKE_TRACEBACK", raising=False)


def files_of(error):
    return [frame.filename for frame in traceback.extract_tb(error.__traceback__)]


@pytest.mark.parametrize(
    "call",
    [
        lambda: lm("mpg ~ wt + * 2", mtcars),
        lambda: lm("mpg ~ log(weight)", mtcars),
        lambda: lm("mpg ~ wt", mtcars, colour=1),
        lambda: summary(object()),
        lambda: predict(lm("mpg ~ wt", mtcars), {"hp": [1]}),
    ],
)
def test_a_traceback_ends_at_the_users_line(call):
    with pytest.raises(RlikeError) as caught:
        call()
    assert files_of(caught.value) == [__file__] * 2
    assert "".join(traceback.format_exception(caught.value)).count("  File ") == 2


def test_the_users_own_function_stays_in_the_traceback():
    with pytest.raises(FormulaError) as caught:
        lm("mpg ~ f(wt)", mtcars, env={"f": lambda x: 1 / 0})
    assert files_of(caught.value) == files_of(caught.value.__cause__) == [__file__]
    with pytest.raises(FormulaError) as caught:
        tapply(mtcars.mpg, mtcars.cyl, lambda x: lm("x ~ ~"))
    assert files_of(caught.value) == [__file__] * 2


def test_a_developer_can_have_the_whole_traceback(monkeypatch):
    monkeypatch.setenv("RLIKE_TRACEBACK", "full")
    with pytest.raises(FormulaError) as caught:
        lm("mpg ~ wt + * 2", mtcars)
    assert files_of(caught.value)[-1].endswith("parse.py")
