import io
import os
import pickle

import numpy as np
import pandas as pd
import pytest

from rlike import DataError, FormulaError, coef, lm, nobs, predict, resid


def slope(fit):
    return coef(fit).iloc[1]


def test_data_then_rs_functions_then_the_scope(frame):
    x, log, shift = np.zeros(60), np.sqrt, 2  # noqa: F841
    expected = slope(lm("y ~ t", {"y": frame["y"], "t": np.log(frame["x"] + 2)}))
    assert slope(lm("y ~ log(x + shift)", frame)) == expected


def test_env_replaces_the_scope(frame):
    k = 2  # noqa: F841
    assert lm("y ~ poly(x, k)", frame, env={"k": 3}).rank == 4
    with pytest.raises(FormulaError, match="'k' is not in"):
        lm("y ~ poly(x, k)", frame, env={})


def test_scope_reaches_into_a_comprehension(frame):
    top = 2  # noqa: F841
    assert [lm("y ~ poly(x, top + k)", frame).rank for k in (0, 1)] == [3, 4]


def test_users_function_cannot_change_the_data_and_survives_a_pickle(frame):
    def double(values, times):
        values *= times
        return values

    before = frame.copy()
    fit = pickle.loads(pickle.dumps(lm("y ~ double(x, times = 2)", frame)))
    pd.testing.assert_frame_equal(frame, before)
    assert predict(fit, {"x": [3]}).item() == pytest.approx(coef(fit) @ [1, 6], rel=1e-14)


@pytest.mark.parametrize(
    "term",
    [
        "eval('1')",
        "open('f')",
        "len(x)",
        "`__import__`('os')",
        "run('1')",
        "os$sep",
        "os.getcwd()",
        "`__builtins__`$eval",
        "fit$`__class__`",
        "fit$sample",
    ],
)
def test_formula_never_reaches_python(frame, term):
    scope = {"os": os, "run": eval, "__builtins__": {"eval": eval}, "fit": lm("y ~ x", frame)}
    with pytest.raises(FormulaError):
        lm(f"y ~ {term}", frame, env=scope)


def test_numpy_spelling_gets_rs(frame):
    with pytest.raises(FormulaError, match=r"write log\(x\), not np.log\(x\)"):
        lm("y ~ np.log(x)", frame)


def test_unknown_name_suggests_near_ones_and_shows_the_columns():
    with pytest.raises(
        FormulaError, match=r"Did you mean 'Price '\? The columns are 'Price ', 'x'"
    ):
        lm("price ~ x", {"Price ": [1, 2], "x": [1, 2]})


@pytest.mark.parametrize(
    ("text", "hint"), [("y;x\n1;2\n", "sep=';'"), ("Report,\ny,x\n1,2\n", "skiprows=")]
)
def test_misread_file_is_exposed(text, hint):
    with pytest.raises(FormulaError, match=hint):
        lm("y ~ x", pd.read_csv(io.StringIO(text)))


def test_series_from_the_scope_is_matched_by_index(frame):
    other, part = frame["x"].copy(), frame.iloc[::2]
    assert slope(lm("y ~ other", part)) == slope(lm("y ~ x", part))
    other.index += 1
    with pytest.raises(DataError, match="'other' is a Series whose index does not match"):
        lm("y ~ other", frame)


def test_residuals_of_a_fit_with_dropped_rows_stay_on_their_rows(frame):
    frame.loc[3, "x"] = np.nan
    first = lm("y ~ x", frame)
    second = lm("resid(first) ~ z", frame)
    assert nobs(second) == 59
    assert slope(second) == slope(lm("r ~ z", frame.assign(r=resid(first))))
