import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from rlike import *
from rlike.datasets import cars


def test_data_frame_keeps_the_labels_that_it_is_given(frame):
    part = frame.iloc[::-3]
    for made in (data_frame(part), data_frame(k=1, x=part.x), data_frame(g=factor(part.g))):
        assert made.index.equals(part.index)
    assert data_frame(g=factor(frame.g)).index.equals(frame.index)
    assert data_frame(g=factor(["a", "b"]), x=[5, 6]).index.tolist() == [1, 2]


@pytest.mark.parametrize(
    "call",
    [
        lambda d, s: lm("s ~ x", d),
        lambda d, s: lm("y ~ log(s + 9)", d[d.z > 0]),
        lambda d, s: lm("s ~ x", env={"s": s, "x": d.x}),
        lambda d, s: lm("y ~ x", {"y": s, "x": d.x}),
        lambda d, s: lm("e$y ~ x", d, env={"e": s.to_frame()}),
        lambda d, s: cor(d.x, s),
        lambda d, s: cor(d.x.rename(lambda n: n // 2), s.rename(lambda n: n // 2)),
        lambda d, s: cor_test(d.x, s),
        lambda d, s: t_test(d.x, s, paired=True),
        lambda d, s: plot(d.x, s),
        lambda d, s: data_frame(x=d.x, y=s),
    ],
)
def test_a_shuffle_is_refused_with_both_fixes(frame, call):
    with pytest.raises(DataError, match=r"to_numpy\(\).*reindex\("):
        call(frame, frame.y.sample(frac=1, random_state=0))


def test_weights_and_their_like_follow_their_labels(frame):
    w, z, g = (frame[name].sample(frac=1, random_state=0) for name in "wzg")
    shuffled = w  # noqa: F841
    expected = lm("y ~ x", frame, weights="w", offset="z", subset="w < 1.9")
    for weights in (w, "shuffled"):
        fit = lm("y ~ x", frame, weights=weights, offset=z, subset=w < 1.9)
        assert_allclose(vcovCL(fit, g), vcovCL(expected, "~ g"))
    assert_allclose(cov_wt(frame[["x"]], w).cov, cov_wt(frame[["x"]], frame.w).cov)


@pytest.mark.parametrize(
    ("index", "subset", "positions"),
    [
        (range(60), "1:20", np.arange(20)),
        (range(60), "-(1:20)", np.arange(20, 60)),
        (range(60), "c(1:2, 5:6)", [0, 1, 4, 5]),
        (range(1, 61), "c(2, 4, 6)", [1, 3, 5]),
        (range(1, 61), [2, 4, 6], [1, 3, 5]),
        (range(1960, 2020), "-1", np.arange(1, 60)),
        ([f"r{n}" for n in range(60)], "-1", np.arange(1, 60)),
    ],
)
def test_numbers_with_one_meaning_are_rs_positions(frame, index, subset, positions):
    data = frame.set_axis(pd.Index(index))
    assert fitted(lm("y ~ x", data, subset=subset)).index.equals(data.index[positions])


@pytest.mark.parametrize(
    "use",
    [
        lambda d, w: vcovCL(lm("dist ~ speed", d), factor(w)),
        lambda d, w: coef(lm("dist ~ speed", d, subset=cut(w, [0, 15, 30], labels=False) == 1)),
    ],
)
def test_results_of_arrays_serve_by_position(use):
    d = cars.reset_index(drop=True)
    by_dist = d.sort_values("dist")
    assert np.allclose(use(by_dist, by_dist.speed.to_numpy()), use(d, d.speed))
    assert np.allclose(use(by_dist, d.speed), use(d, d.speed.to_numpy()))


@pytest.mark.parametrize(
    "weights",
    [
        lambda x, w: fitted(lm("w ~ x")),
        lambda x, w: 1 / (1 - hatvalues(lm("w ~ x"))),
        lambda x, w: predict(lm("w ~ x"), {"x": x}, interval="confidence")["fit"] ** 2,
    ],
)
def test_results_of_a_fit_to_arrays_serve_by_position(weights):
    data = pd.DataFrame({"x": [3.0, 1, 4, 2, 6], "y": [2.0, 7, 1, 8, 2], "w": [1.0, 4, 2, 3, 2]})
    given = weights(data["x"].to_numpy(), data["w"].to_numpy())
    assert lm("y ~ x", data, weights=given).weights.tolist() == given.tolist()
    assert lm("y ~ x", data.sort_values("x"), weights=given).weights.tolist() == given.tolist()
