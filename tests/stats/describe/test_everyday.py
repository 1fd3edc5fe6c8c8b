"""Single numbers, grids, scales, structure and the parts of formulas."""

import pickle
import statistics

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlike import *
from rlike.datasets import airquality, cars, iris, mtcars, trees


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.integers(-50, 50), min_size=1, max_size=12), st.sampled_from([0, 0.1, 0.3]))
def test_centres_follow_their_definitions(x, trim):
    left_out = int(len(x) * trim)
    assert mean(x, trim) == statistics.mean(sorted(x)[left_out : len(x) - left_out])
    assert median([*x, None], na_rm=True) == statistics.median(x)
    assert mad(x, constant=1) == statistics.median(abs(one - median(x)) for one in x)
    assert weighted_mean([*x, None], [2] * len(x) + [0]) == pytest.approx(mean(x))


def test_a_long_constant_is_its_own_mean():
    assert mean(np.full(30_001, 0.1)) == 0.1


def test_the_mean_of_dates_is_a_date():
    assert mean(pd.to_datetime(["2020-01-01", "2020-01-03"])) == pd.Timestamp("2020-01-02")


def test_inside_and_outside_a_formula_agree():
    inside = model_frame(lm("mpg ~ cut(wt, 3) + scale(hp) + I(qsec/mad(qsec))", mtcars))
    assert inside.iloc[:, 1].tolist() == cut(mtcars["wt"], 3).tolist()
    assert inside.iloc[:, 2].tolist() == scale(mtcars["hp"]).tolist()
    assert inside.iloc[:, 3].tolist() == (mtcars["qsec"] / mad(mtcars["qsec"])).tolist()


@pytest.mark.parametrize("breaks", [5, 200])
def test_a_value_on_a_break_goes_to_the_closed_side(breaks):
    edges = np.arange(breaks)
    codes = [cut([0, 2, np.nan], edges, False, right=right) for right in (True, False)]
    np.testing.assert_array_equal(codes, [[np.nan, 2, np.nan], [1, 3, np.nan]])


def test_results_by_row_line_up_with_the_frame():
    d = airquality.iloc[[9, 2, 4]]
    d = d.assign(n=seq(3), ok=complete_cases(d), z=scale(d["Day"]), band=cut(d["Day"], [0, 4, 10]))
    assert d["n"].tolist() == [1, 2, 3]
    assert d["ok"].tolist() == [False, True, False]
    assert d["z"].idxmax() == 10
    assert d["band"].tolist() == ["(4,10]", "(0,4]", "(4,10]"]


def test_scale_keeps_what_it_used():
    assert scale([1, 3, 5]).attrs == {"scaled:center": 3, "scaled:scale": 2}


def test_a_sequence_rounds_and_prints_as_in_r():
    assert str(round(seq(0.15, 0.35, by=0.1), 1)) == str(np.round(seq(0.1, 0.3, 0.1), 1))
    assert str(round(seq(0.5, 2.5))) == "[1] 0 2 2"


def test_weights_follow_their_labels_and_groups_in_another_order_are_refused():
    x, w = mtcars["mpg"], mtcars["wt"]
    assert weighted_mean(x, w.sort_values()) == weighted_mean(x, w)
    with pytest.raises(DataError, match="another order"):
        tapply(x, mtcars["am"].sort_values(), mean)


def test_a_nameless_series_keeps_its_labels():
    assert list(data_frame(band=cut(pd.Series([1, 5]), 2)).index) == [0, 1]


def test_seq_ends_exactly():
    assert seq(0, 0.3, by=0.1)[-1] == seq(0.1, 0.3, length_out=7)[-1] == 0.3


def test_gaps_of_any_type_make_a_row_incomplete():
    columns = {"x": [1.0, None, 1, 1], "g": ["a", "a", None, "a"]}
    for frame in (pd.DataFrame(columns), pl.DataFrame(columns)):
        assert complete_cases(frame).tolist() == [True, False, False, True]


def test_structure_shows_any_column():
    frame = pd.DataFrame({"id": pd.array([2**53 + 1, None]), "lists": [[1], [2]]})
    assert str(str_(frame)).splitlines()[1:] == (
        [" $ id   : int  9007199254740993 NA", " $ lists:List of 2"]
    )


def test_terms_are_fields_and_still_a_formula():
    found = pickle.loads(pickle.dumps(terms("y ~ a + a:b + offset(w) - 1")))
    assert found["term.labels"] == ["a", "a:b"]
    assert found.factors["a:b"].tolist() == [0, 2, 1, 0]
    assert (found.order.tolist(), found.offset.tolist(), found.intercept) == ([1, 2], [4], 0)
    assert 'attr(,"variables")\nlist(y, a, b, offset(w))\n' in str(found)
    assert terms(lm("Volume ~ .", trees)).variables == ["Volume", "Girth", "Height"]
    assert terms("y ~ x + (z | g)").variables == ["y", "x", "z | g"]
    assert coef(lm(terms("dist ~ .", cars), cars)).equals(coef(lm("dist ~ speed", cars)))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: mean(iris["Species"]), "'Species' is a factor"),
        (lambda: mean(cars), "one column"),
        (lambda: mean(1, 2), "pass one vector"),
        (lambda: weighted_mean([1, 2, 3], [1, 2]), "lengths differ"),
        (lambda: scale(data_frame(a=[1, 2], b=[1, 1])), "'b' is constant"),
        (lambda: seq(10, 1, by=1), "never reaches"),
        (lambda: seq(1, 2, 1, 5), "at most three"),
        (lambda: expand_grid(a=range(10**5), b=range(10**5)), "10,000,000,000 rows"),
        (lambda: cov2cor([[1, 2, 3]]), "square"),
        (lambda: reformulate("stop dist"), "backticks"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(RlikeError, match=cause):
        call()


def test_no_levels_print_as_empty_text():
    assert str(levels(factor([]))) == "character(0)"


def test_complete_cases_of_a_frame_finds_the_gaps_of_every_type():
    columns = {
        "masked": pd.arrays.FloatingArray(np.array([np.nan, 1, 1, 1, 1]), np.zeros(5, bool)),
        "lists": [[1], None, [2], [3], [4]],
        "times": pd.to_datetime([0, 1, None, 3, 4], utc=True),
        "groups": pd.Categorical(["a", "a", "a", None, "b"]),
    }
    found = complete_cases(pd.DataFrame(columns, index=list("vwxyz")))
    assert found.to_dict() == {"v": False, "w": False, "x": False, "y": False, "z": True}
