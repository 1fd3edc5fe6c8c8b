import datetime

import numpy as np
import pandas as pd
import pytest

from rlike import DataError, FormulaError, coef, fitted, lm, model_frame, nobs, predict


def values(expression, **columns):
    return (
        model_frame(f"~ ifelse(is.na({expression}), -9, {expression})", columns).iloc[:, 0].tolist()
    )


def test_logic_knows_when_na_does_not_matter():
    a, b = [True, False, None], [None] * 3
    assert values("a & b", a=a, b=b) == [-9, 0, -9]
    assert values("a | b", a=a, b=b) == [1, -9, -9]
    assert values("!a", a=a) == [0, 1, -9]


def test_integers_never_overflow():
    big = np.array([2_000_000_000, 3], dtype=np.int32)
    assert values("x * x", x=big) == [4e18, 9]
    fit = lm("y ~ 0 + a:b", {"y": [4e18, 9], "a": big, "b": big})
    assert coef(fit).item() == pytest.approx(1, rel=1e-15)


@pytest.mark.parametrize(
    "term",
    [
        "I(x - mean(x))",
        "I((x - min(x))/(max(x) - min(x)))",
        "I(x/sd(x))",
        "I(x > median(x))",
        "cut(x, 3)",
        "scale(x)",
        "poly(x, z, degree = 2)",
        "ns(x, 3)",
        "as.numeric(factor(g))",
        "relevel(factor(g), 'c')",
        "I(x - x[1])",
        "I(x - trimmed(x))",
        "I(x/length(x))",
    ],
)
def test_prediction_uses_what_the_training_data_gave(frame, term):
    fit = lm(f"y ~ {term}", frame, env={"trimmed": lambda x: np.sort(x)[5:-5].mean()})
    for rows in ([7], [8, 4]):
        np.testing.assert_allclose(
            predict(fit, frame.iloc[rows]), fitted(fit).iloc[rows], rtol=1e-13
        )


def test_function_that_mixes_rows_is_not_repeated_on_new_data(frame):
    fit = lm("y ~ centre(x)", frame, env={"centre": lambda x: x - x.mean()})
    with pytest.raises(FormulaError, match=r"centre\(x\).*depends on the other rows"):
        predict(fit, frame.head())


def test_dates_compare_with_iso_text(frame):
    frame["day"] = pd.date_range("2024-01-01", periods=60)
    assert nobs(lm("y ~ x", frame, subset="day >= '2024-02-01'")) == 29
    frame["day"] = [datetime.date(2024, 1, 1) + datetime.timedelta(n) for n in range(60)]
    assert nobs(lm("y ~ x", frame, subset="day < as.Date('2024-01-05') + 1")) == 5


@pytest.mark.parametrize(
    ("term", "error", "message"),
    [
        ("log(g)", DataError, "'g' is text"),
        ("I(g > 2)", DataError, "'g' is text"),
        ("I(x + c(1, 2))", DataError, "lengths differ"),
        ("poly(round(w), 3)", FormulaError, "less than the number of distinct"),
        ("log(x, bse = 2)", FormulaError, "no argument 'bse'"),
        ("lg10(x)", FormulaError, "Did you mean 'log10'"),
        ("I(x > True)", FormulaError, "write TRUE"),
    ],
)
def test_errors_name_the_term(frame, term, error, message):
    with pytest.raises(error, match=message):
        lm(f"y ~ {term}", frame)
