import numpy as np
import pandas as pd
import pytest

from rlike import *


def test_results_are_plain_frames(frame):
    fit = lm("y ~ x", frame)
    tables = [
        tidy(fit),
        glance(fit),
        augment(fit),
        tidy(summary(fit)),
        glance(anova(fit)),
        glance(bptest(fit)),
    ]
    assert {type(table) for table in tables} == {pd.DataFrame}


@pytest.mark.parametrize(("na_action", "rows"), [(na_omit, 58), (na_exclude, 59)])
def test_augment_stays_on_the_true_rows(frame, na_action, rows):
    frame.loc[3, "x"], frame.loc[5, "w"] = np.nan, 0
    fit = lm("y ~ log(x)", frame, subset=frame.index > 0, weights="w", na_action=na_action)
    for table in (augment(fit), augment(fit, frame), augment(fit, frame[::-1])):
        assert len(table) == rows
        assert table.loc[7, ["y", ".resid", ".cooksd"]].tolist() == [
            frame["y"][7],
            resid(fit)[7],
            cooks_distance(fit)[7],
        ]


def test_augment_adds_residuals_only_if_newdata_has_the_response(frame):
    fit = lm("log(w) ~ x", frame)
    np.testing.assert_allclose(augment(fit, newdata=frame)[".resid"], resid(fit), atol=1e-14)
    assert list(augment(fit, newdata=frame[["x"]])) == ["x", ".fitted"]


def test_several_responses_are_stacked(frame):
    assert tidy(lm("cbind(y, z) ~ x", frame))["response"].tolist() == ["y", "y", "z", "z"]


def test_tukey_intervals_may_be_asked_for(frame):
    intervals = TukeyHSD(aov("y ~ g", frame))
    assert tidy(intervals, conf_int=True).equals(tidy(intervals))


def test_augment_takes_its_own_result_and_a_frame_with_no_rows(frame):
    fit = lm("y ~ x", frame.set_axis([f"row {number}" for number in frame.index]))
    assert augment(fit, augment(fit)).equals(augment(fit))
    empty = augment(fit, newdata=frame[["x"]][:0], interval="confidence")
    assert (len(empty), list(empty)) == (0, ["x", ".fitted", ".lower", ".upper"])


def test_a_comparison_with_new_row_labels_gets_no_wrong_models(frame):
    table = anova(lm("y ~ 1", frame), lm("y ~ x", frame))
    assert tidy(table[::-1])["term"].tolist() == ["y ~ x", "y ~ 1"]
    assert tidy(table.reset_index(drop=True))["term"].tolist() == [0, 1]
    assert tidy(table.set_axis(["small", "large"]))["term"].tolist() == ["small", "large"]


def test_augment_refuses_data_with_other_labels(frame):
    with pytest.raises(DataError, match="data has the labels"):
        augment(lm("y ~ x", frame), frame.set_axis(frame.index + 1))


def test_augment_takes_a_fit_without_measures_of_influence(frame):
    table = augment(fit := lmer("y ~ x + (1 | g)", frame))
    np.testing.assert_allclose(table[".fitted"], fitted(fit))
    np.testing.assert_allclose(table[".fitted"] + table[".resid"], table["y"])
