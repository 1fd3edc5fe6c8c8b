import json
import pickle

import numpy as np
import pandas as pd
import pytest

from rlike import *
from rlike.datasets import cars


@pytest.fixture
def fit():
    return lm("dist ~ speed", cars)


def test_statistic_is_a_plain_number_everywhere_but_print():
    r = cor([1, 2, 4], [1, 3, 4])
    assert (str(r), str(round(r, 2))) == ("[1] 0.9285714", "[1] 0.93")
    assert f"{r}" == json.dumps(r) == repr(float(r))
    assert type(r * 2) is float
    assert pd.Series([r]).dtype == float


def test_results_still_print_as_r_after_pandas_operations(fit):
    assert (
        str(np.exp(coef(fit) / 10).round(2)) == "(Intercept)       speed \n       0.17        1.48 "
    )
    assert str((confint(fit) * 2).round(1).tail(1)) == "      2.5 % 97.5 %\nspeed   6.2    9.5"
    assert str(anova(fit).head(1).round(3)).startswith(
        "Analysis of Variance Table\n\nResponse: dist"
    )


def test_any_reshaping_still_prints(fit):
    for table in (anova(fit), confint(fit), summary(cars), head(cars)):
        for changed in (
            table.T,
            table.reset_index(),
            table.describe(),
            table.isna(),
            table.iloc[:0],
        ):
            assert str(changed)
        assert str(table.iloc[0])
        assert str(table.dtypes)
    for vector in (resid(fit), summary(cars["dist"])):
        for changed in (
            vector > 0,
            vector.describe(),
            vector.to_frame(),
            vector.astype(str),
            vector[::-1],
        ):
            assert str(changed)


def test_results_line_up_with_the_frame(frame):
    shuffled = frame.sample(frac=1, random_state=1)
    shuffled.loc[5, "x"] = np.nan
    frame["fit"] = fitted(model := lm("y ~ x", shuffled))
    assert np.isnan(frame.loc[5, "fit"])
    assert frame.loc[6, "fit"] == pytest.approx(coef(model) @ [1, frame.loc[6, "x"]], rel=1e-14)


def test_naming_a_results_index_leaves_the_data_alone(frame):
    resid(lm("y ~ x", frame)).index.name = "row"
    assert frame.index.name is None


def test_fields_by_attribute_and_by_rs_name(fit):
    result = summary(fit)
    assert result["adj.r.squared"] == result.adj_r_squared
    assert {"r_squared", "fstatistic"} <= set(dir(result))
    assert "se_fit" in dir(predict(fit, se_fit=True))
    assert (result.r_sq, str(fit.coef), str(fit.res)) == (
        result.r_squared,
        str(coef(fit)),
        str(resid(fit)),
    )
    with pytest.raises(KeyError, match="r_squared"):
        result["rsquared"]


def test_html_is_the_text_with_labels_escaped(frame):
    frame["g"] = frame["g"].replace("b", "z<script>")
    fit = lm("y ~ g", frame)
    for result in (
        fit,
        summary(fit),
        coef(fit),
        confint(fit),
        head(frame),
        summary(frame["g"].astype("category")),
    ):
        page = result._repr_html_()
        assert page.startswith("<pre")
        assert "&lt;script&gt;" in page
        assert "<script>" not in page


def test_results_pickle(fit):
    for result in (
        summary(fit),
        anova(fit),
        coef(fit),
        summary(cars),
        summary(fit).sigma,
        predict(fit, se_fit=True),
    ):
        assert str(pickle.loads(pickle.dumps(result))) == str(result)


def test_a_million_values_stop_at_max_print():
    x = np.arange(10**6)
    printed = str(resid(lm("y ~ x", {"x": x, "y": np.sin(x)})))
    assert printed.endswith(
        """ [ reached 'max' / getOption("max.print") -- omitted 900001 entries ]"""
    )


def test_a_pickle_keeps_attributes(fit):
    for result in (predict(fit, type="terms"), model_matrix(fit), t_test(cars["dist"]).conf_int):
        assert "attr(," in str(result)
        assert str(pickle.loads(pickle.dumps(result))) == str(result)
    terms = predict(fit, type="terms")
    assert pickle.loads(pickle.dumps(terms)).constant == terms.constant


def test_an_end_is_a_copy_of_some_rows(fit):
    for whole in (resid(fit).rename("e"), summary(cars["dist"]), resid(fit).astype(str)):
        part = tail(head(whole, 3), 2)
        pd.testing.assert_series_equal(part, whole.iloc[1:3])
        part.iloc[0] = part.iloc[1]
        assert whole.iloc[1] != whole.iloc[2]


def test_naming_the_labels_of_one_result_leaves_the_next_alone(fit):
    coef(fit).index.name = "term"
    assert coef(fit).index.name is None


@pytest.mark.parametrize(
    ("column", "printed"),
    [
        (pd.Series([1.5]), "numeric(0)"),
        (pd.Series([True]), "logical(0)"),
        (pd.Series(["a"], dtype="string"), "character(0)"),
        (pd.Series(["a", "b"], dtype="category"), "factor()\nLevels: a b"),
        (pd.Series(pd.Categorical(["a", "b"], ordered=True)), "ordered()\nLevels: a < b"),
    ],
)
def test_an_empty_vector_prints_its_type(column, printed):
    assert str(head(column, 0)) == printed
