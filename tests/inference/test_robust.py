import math

import numpy as np
import pytest

from rlike import *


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
        ([1, 2], "has 2 labels"),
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
