"""Arguments that have a value for each row, or for each hypothesis, find their own."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

from rlike import *
from rlike.datasets import OBrienKaiser

_random, _rows = np.random.default_rng(1), np.arange(60)
DATA = pd.DataFrame(_random.uniform(1, 2, (60, 3)), _rows + 1, ["x", "y", "w"]).convert_dtypes()
DATA = DATA.assign(dose=_rows % 3 * 2 + 4, firm=_rows // 5, time=_random.permutation(60))
DATA.loc[[3, 60], "x"] = pd.NA
FIT = lm("y ~ x + factor(dose)", DATA)
SHUFFLED = DATA.sample(frac=1, random_state=2)
FORMS = [SHUFFLED, DATA.dropna(), SHUFFLED.dropna()]


@pytest.mark.parametrize("rows", FORMS)
def test_rows_are_found_by_their_labels(rows):
    assert_allclose(vcovCL(FIT, factor(rows.firm)), vcovCL(FIT, "~ firm"))
    assert_allclose(NeweyWest(FIT, order_by=rows.time), NeweyWest(FIT, order_by="~ time"))
    assert_allclose(bptest(FIT, "~ w", data=rows).p_value, bptest(FIT, "~ w").p_value)
    expected = predict(FIT, interval="prediction", weights="w")
    assert_allclose(predict(FIT, interval="prediction", weights=rows.w), expected)


def test_a_fit_without_labels_takes_a_series_by_position():
    fit, rows = lm("y ~ x + factor(dose)", pl.from_pandas(DATA)), DATA.reset_index(drop=True)
    assert_allclose(vcovCL(fit, rows.firm), vcovCL(FIT, "~ firm"))
    assert_allclose(bptest(fit, "~ w", data=rows).p_value, bptest(FIT, "~ w").p_value)


def test_rows_under_other_labels_are_refused():
    with pytest.raises(DataError, match="'data' is missing on the fitted rows"):
        bptest(FIT, "~ w", data=DATA.drop(10))
    with pytest.raises(DataError, match="weights"):
        predict(FIT, interval="prediction", weights=DATA.w.drop([10, 11]))


def test_times_as_text_are_taken_only_if_they_sort_in_order():
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(DATA.time, "D")
    assert_allclose(NeweyWest(FIT, order_by=days.dt.strftime("%F")), NeweyWest(FIT, order_by=days))
    for text in (DATA.time.astype(str), *map(days.dt.strftime, ["%d/%m/%Y", "%d.%m.%y", "%b %d"])):
        with pytest.raises(DataError, match="alphabetical order"):
            NeweyWest(FIT, order_by=text)


def test_tables_of_means_map_back_onto_their_column():
    means = model_tables(aov("y ~ factor(dose)", DATA), "means").tables["factor(dose)"]
    assert_allclose(DATA.dose.map(means), DATA.groupby("dose").y.transform("mean").astype(float))
    assert means.loc[4] == means.loc["4"]


def test_tests_of_variance_ignore_the_units():
    tiny = lm("I(y * 1e-100) ~ x + factor(dose)", DATA)
    assert_allclose([bptest(tiny).p_value, ncvTest(tiny).p], [bptest(FIT).p_value, ncvTest(FIT).p])


def test_hypotheses_follow_their_labels():
    assert_allclose(linearHypothesis(FIT, {"x": 1})["F"], linearHypothesis(FIT, "x")["F"])
    with pytest.raises(ArgumentError, match="rhs is labelled"):
        linearHypothesis(FIT, ["x", "factor(dose)6"], rhs=pd.Series([1, 2], [1, 0]))


def test_idata_follows_the_names_of_the_responses():
    fit = lm("cbind(pre.1, pre.2, pre.3, pre.4) ~ 1", OBrienKaiser)
    named = pd.DataFrame({"h": list("abca")}, ["pre.2", "pre.1", "pre.3", "pre.4"])
    found = [mauchly_test(fit, M="~h", X="~1", idata=one) for one in (named, {"h": list("baca")})]
    assert_allclose(found[0].p_value, found[1].p_value)


def test_a_square_table_is_no_covariance():
    with pytest.raises(ArgumentError, match="not symmetric"):
        coeftest(FIT, np.asarray(coeftest(FIT)))
