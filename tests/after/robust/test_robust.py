import math
from functools import partial

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

from rlike import *
from rlike.after.robust import scores


def test_cluster_labels_follow_the_rows_that_were_kept(frame):
    frame["firm"] = np.arange(60) // 4
    frame.loc[[2, 30], "x"] = np.nan
    fit, kept = lm("y ~ x", frame, subset="z > -1"), frame.query("z > -1").dropna()
    expected = vcovCL(lm("y ~ x", kept), "~ firm")
    firm = frame["firm"]
    for cluster in (
        "~ firm",
        firm,
        firm[::-1],
        firm.to_numpy(),
        frame[["firm"]],
        kept["firm"],
        kept["firm"].tolist(),
    ):
        np.testing.assert_allclose(vcovCL(fit, cluster), expected, rtol=1e-12)


@pytest.mark.parametrize(
    ("cluster", "message"),
    [
        ([1, 2], "has 2 rows"),
        ([1] * 60, "only one value"),
        ([None, 1, 2] * 20, "missing on the fitted rows 0, 3"),
    ],
)
def test_bad_clusters(frame, cluster, message):
    with pytest.raises(DataError, match=message):
        vcovCL(lm("y ~ x", frame), cluster)


def test_single_row_clusters_are_hc1(frame):
    fit = lm("y ~ x + g", frame, weights="w")
    np.testing.assert_allclose(vcovCL(fit), vcovHC(fit, "HC1"), rtol=1e-12)


def test_coeftest_matches_a_covariance_by_name(frame):
    fit = lm("y ~ x + z", frame)
    assert str(coeftest(fit, vcovHC(fit).iloc[::-1, ::-1])) == str(coeftest(fit, vcovHC))
    assert "z test of coefficients" in str(coeftest(fit, df=math.inf))
    with pytest.raises(ArgumentError, match="vcov is for"):
        coeftest(fit, vcov(lm("y ~ x + w", frame)))


def test_hc3_says_when_it_is_undefined(frame):
    with pytest.warns(RlikeWarning, match="leverage 1"):
        assert vcovHC(lm("y ~ I(x == max(x))", frame)).isna().all(axis=None)


@pytest.mark.parametrize(
    "make",
    [
        lambda codes: pd.array(codes + 2**60, "Int64"),
        lambda codes: pd.Timestamp("2024-01-01") + pd.to_timedelta(codes, "ns"),
    ],
)
def test_clusters_that_one_double_would_merge_stay_apart(frame, make):
    frame["firm"] = np.arange(60) // 4
    frame["id"] = make(frame["firm"].to_numpy())
    frame.loc[5, ["x", "id"]] = None
    fit = lm("y ~ x", frame)
    expected = vcovCL(fit, "~ firm")
    for cluster in ("~ id", frame["id"], frame["id"].dropna()[::-1]):
        np.testing.assert_allclose(vcovCL(fit, cluster), expected)
    np.testing.assert_allclose(vcovCL(lm("y ~ x", dd.from_pandas(frame, 3)), "~ id"), expected)


def test_clustered_hc3_is_the_jackknife(frame):
    frame["firm"] = np.repeat(np.arange(8), [1, 2, 2, 3, 7, 10, 15, 20])
    fit = lm("y ~ x + g", frame)
    moves = np.array(
        [coef(lm("y ~ x + g", frame[frame["firm"] != n])) - coef(fit) for n in range(8)]
    )
    np.testing.assert_allclose(vcovCL(fit, "~ firm", "HC3"), moves.T @ moves)


def test_clustered_hc2_is_defined_with_an_effect_for_each_cluster(frame):
    within = frame[["y", "x"]] - frame.groupby("g")[["y", "x"]].transform("mean")
    expected = vcovCL(lm("y ~ 0 + x", within), frame["g"], "HC2").loc["x", "x"]
    assert vcovCL(lm("y ~ x + g", frame), "~ g", "HC2").loc["x", "x"] == pytest.approx(expected)


COVARIANCES = [
    sandwich,
    partial(vcovHC, type="HC3"),
    partial(vcovHC, type="HC5"),
    partial(vcovCL, cluster="~ firm + g"),
    partial(vcovCL, cluster="~ firm", type="HC2"),
]


@pytest.mark.parametrize("covariance", [*COVARIANCES, NeweyWest])
def test_rows_of_weight_zero_are_absent(frame, covariance):
    frame = frame.assign(firm=np.arange(60) // 5, w=frame["w"].mask(frame.index < 7, 0))
    fits = [lm("y ~ x + z", rows, weights="w") for rows in (frame, frame[7:])]
    np.testing.assert_allclose(*map(covariance, fits))


@pytest.mark.parametrize("model", [partial(lm, weights="w"), partial(glm, family=poisson)])
def test_dask_gives_what_memory_gives(frame, model):
    frame = frame.assign(firm=[f"f{n % 7 + n // 30}" for n in range(60)], y=frame["y"].round())
    frame.loc[frame.index < 15, "x"] = np.nan  # All of one partition.
    fits = [model("abs(y) ~ x + g", data=rows) for rows in (frame, dd.from_pandas(frame, 4))]
    for covariance in COVARIANCES:
        np.testing.assert_allclose(*map(covariance, fits), rtol=1e-8)
    with pytest.raises(DataError, match="missing on 1 of the fitted rows"):
        vcovCL(fits[1], "~ ifelse(x == max(x, na.rm = TRUE), NA, 1)")


@pytest.mark.parametrize("term", ["firm", "factor(firm)"])
def test_dask_clusters_by_a_variable_of_the_model(frame, term):
    frame = frame.assign(firm=np.arange(60) // 5)
    fits = [lm(f"y ~ x + {term}", rows) for rows in (frame, dd.from_pandas(frame, 4))]
    np.testing.assert_allclose(*(vcovCL(fit, "~ firm") for fit in fits), rtol=1e-8)


@pytest.mark.parametrize("cluster", ["~ id", "~ g + id", "~ paste(id, g)"])
def test_dask_refuses_two_spellings_of_a_cluster_in_different_partitions(frame, cluster):
    rows = dd.from_pandas(frame.assign(id=["A", "b"] * 15 + ["a ", "c"] * 15), 2)
    with pytest.raises(DataError, match="differ only in case, spaces or dots"):
        vcovCL(lm("y ~ x", rows), cluster)
    without = lm("y ~ x", rows, subset='id != "a "')
    assert vcovCL(without, "~ id").equals(vcovCL(without, "~ factor(id)"))
    assert vcovCL(lm("y ~ x", rows), "~ factor(id)").notna().all(axis=None)


def _panel(levels):
    random = np.random.default_rng(3)
    data = pd.DataFrame(random.normal(size=(4 * levels, 3)), columns=["y", "x", "z"])
    return data.assign(firm=np.arange(len(data)) % levels, g=random.integers(9, size=len(data)))


@pytest.mark.parametrize("covariance", [*COVARIANCES, partial(vcovHC, type="const")])
def test_an_absorbed_factor_gives_what_its_dummies_give(covariance):
    data = _panel(260).assign(w=lambda rows: 1 + rows["g"])
    dummies = pd.get_dummies(data["firm"], dtype=float).to_numpy()[:, 1:]
    fit = lm("y ~ x + factor(firm)", data, weights="w")
    dense = lm("y ~ x + D", data, weights="w", env={"D": dummies})
    assert fit.design.absorbed and not dense.design.absorbed
    np.testing.assert_allclose(covariance(fit), covariance(dense), rtol=1e-6, atol=1e-10)


@pytest.mark.parametrize(
    "covariance", [vcovHC, partial(vcovCL, cluster="~ g"), partial(NeweyWest, lag=2, prewhite=0)]
)
def test_very_many_levels_are_left_out_unless_asked_for(covariance, monkeypatch):
    monkeypatch.setattr(scores, "_MOST_BY_DEFAULT", 100)
    fit, others = lm("y ~ x + factor(firm) + z", _panel(260)), ["(Intercept)", "x", "z"]
    assert coeftest(fit, covariance).index.tolist() == others
    np.testing.assert_allclose(covariance(fit), covariance(fit, complete=True).loc[others, others])


@pytest.mark.parametrize("lag", [0, 1, 2.5, 58, 59, 200])
def test_newey_west_is_its_sum_over_lags(frame, lag):
    fit = lm("y ~ x + z", frame)
    moves = np.linalg.pinv(model_matrix(fit)) * residuals(fit).to_numpy()
    distances = np.abs(np.subtract.outer(range(60), range(60)))
    expected = moves @ (1 - distances / (lag + 1)).clip(0) @ moves.T
    np.testing.assert_allclose(NeweyWest(fit, lag, prewhite=False), expected)
