import numpy as np
import pytest

from rlike import *


def test_newdata_is_never_ignored_or_filled_from_the_scope(frame):
    x, y = frame["x"].to_numpy(), frame["y"].to_numpy()  # noqa: F841
    with pytest.raises(DataError, match="'x' is not in newdata"):
        predict(lm("y ~ x"), frame[["z"]])
    with pytest.raises(DataError, match=r"frame\$x"):
        predict(lm("frame$y ~ frame$x"), frame)
    with pytest.raises(DataError, match="offset"):
        predict(lm("y ~ x", frame, offset=x), frame)


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ({"x": [1], "g": ["d"]}, "'g' has the new level 'd'; the fit knows 'a', 'b', 'c'"),
        ({"x": ["1"], "g": ["a"]}, "'x' was fitted as type 'numeric'.*'text'"),
        ({"x": [1], "g": [1]}, "'g' was fitted as type 'text'.*'numeric'"),
        ({"x": [1, 2], "g": ["a"] * 3}, "lengths differ"),
    ],
)
def test_new_data_must_be_like_the_old(frame, new, message):
    with pytest.raises(DataError, match=message):
        predict(lm("y ~ x + g", frame), new)


def test_missing_and_no_rows(frame):
    fit = lm("y ~ x + g", frame)
    assert np.isnan(predict(fit, {"x": [None], "g": ["a"]})).all()
    assert predict(fit, frame.head(0), interval="confidence").shape == (0, 3)
    assert len(predict(lm("y ~ 1", frame), frame.head(3))) == 3


def test_what_the_fit_cannot_estimate_is_na(frame):
    fit = lm("y ~ x + t", frame.assign(t=2 * frame["x"]))
    with pytest.warns(RlikeWarning, match="rows 2, which depend on.*'t'"):
        result = predict(fit, data_frame(x=[1e6, 1], t=[2e6, 2.001]), interval="confidence")
    assert result.isna().to_numpy().tolist() == [[False] * 3, [True] * 3]


def test_an_empty_cell_is_not_estimable(frame):
    frame["h"] = np.where(frame["z"] > 0, "up", "down")
    fit = lm("y ~ g * h", frame, subset="!(g == 'c' & h == 'up')")
    with pytest.warns(RlikeWarning):
        assert (
            predict(fit, frame).isna().tolist()
            == ((frame["g"] == "c") & (frame["h"] == "up")).tolist()
        )


def test_terms_add_up_to_the_prediction(frame):
    fit = lm("y ~ x * g", frame)
    shares = predict(fit, type="terms")
    np.testing.assert_allclose(shares.sum(axis=1) + shares.constant, fitted(fit), rtol=1e-13)


def test_weighted_fit_asks_for_the_new_weights(frame):
    fit = lm("y ~ x", frame, weights="w")
    with pytest.warns(RlikeWarning, match="weights="):
        predict(fit, frame, interval="prediction")
    np.testing.assert_allclose(
        predict(fit, frame, interval="prediction", weights=frame["w"][::-1]),
        predict(fit, interval="prediction"),
    )
