import numpy as np
import pandas as pd
import pytest

from rlike import DataError, FormulaError, RlikeWarning, coef, fitted, lm, na_fail, nobs


@pytest.mark.parametrize(
    ("formula", "arguments", "message"),
    [
        ("y ~ g", {"subset": "g == 'a'"}, "'g' has only one level, 'a'"),
        ("y ~ log(x - min(x))", {}, r"'log\(x - min\(x\)\)' is infinite on the rows"),
        ("y ~ x", {"weights": "z"}, "weights = z is negative"),
        ("y ~ x", {"weights": "0 * x"}, "All weights are zero"),
        ("y ~ x", {"weights": [1, 2]}, "'weights' has 2 values, but data has 60"),
        ("y ~ short", {"env": {"short": [1, 2, 3]}}, "'short' has 3 values, but data has 60"),
        ("g ~ x", {}, "The response 'g' is text"),
        ("y ~ x + I(z * NA)", {}, r"no complete rows.*'I\(z \* NA\)' on 60"),
        ("y ~ I(z^0.5)", {"na_action": na_fail}, r"missing values in 'I\(z\^0.5\)'"),
        ("y ~ I(z^0.5)", {"na_action": "na.fail"}, "missing values"),
        ("y ~ x", {"subset": "x > 99"}, "no rows"),
        ("y ~ x", {"subset": [1, 2, 3]}, "labels, or positions"),
        ("y ~ x", {"subset": "0:9"}, "from 1 to 60"),
    ],
)
def test_bad_data_are_named(frame, formula, arguments, message):
    with pytest.raises(DataError, match=message):
        lm(formula, frame, **arguments)


def test_arrays_and_shuffled_series_act_like_text(frame):
    expected = coef(lm("y ~ x", frame, weights="w", subset="z > 0", offset="z"))
    for source in (
        frame.sample(frac=1, random_state=0),
        {name: frame[name].to_numpy() for name in frame},
    ):
        fit = lm("y ~ x", frame, weights=source["w"], subset=source["z"] > 0, offset=source["z"])
        pd.testing.assert_series_equal(coef(fit), expected)


def test_rows_lost_to_an_undefined_function_are_reported(frame):
    lost = int((frame["z"] < 0).sum())
    with pytest.warns(RlikeWarning, match=rf"log\(z\) is undefined \(NaN\) on {lost} rows"):
        assert nobs(lm("y ~ log(z)", frame)) == 60 - lost


def test_empty_rows_change_no_estimate(frame):
    padded = frame.reindex(range(-2, 63))
    fit = lm("y ~ x + g", padded, na_action="na.exclude")
    pd.testing.assert_series_equal(coef(fit), coef(lm("y ~ x + g", frame)))
    assert (nobs(fit), len(fitted(fit))) == (60, 65)


@pytest.mark.parametrize("term", ["name", "factor(number)"])
def test_an_id_is_refused(term):
    number = np.arange(30_000)
    with pytest.raises(FormulaError, match=r"30,000 levels on 30,000 rows.*ID"):
        lm(f"number ~ {term}", {"number": number, "name": [f"id{n}" for n in number]})


@pytest.mark.parametrize(
    ("spell", "shown"),
    [
        (lambda x: "?" if x < 1.5 else str(x), r"'\?'"),
        (lambda x: f"{x:.3f}".replace(".", ","), r"'\d,\d+'"),
        (lambda x: f"{1000 * x:,.0f}", r"'\d,\d+'"),
    ],
)
def test_numbers_read_as_text_are_refused(frame, spell, shown):
    frame["size"] = frame["x"].map(spell)
    with pytest.raises(
        DataError, match=rf"'size' is text.*{shown} is not a number.*to_numeric.*factor\(size\)"
    ):
        lm("y ~ size", frame)
    assert lm("y ~ factor(size)", frame).rank > 20
    assert lm("y ~ x - size", frame).rank == 2
