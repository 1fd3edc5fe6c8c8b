"""A table is what it shows, and an argument with labels is matched by them."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from rlike import *
from rlike.datasets import InsectSprays, mtcars, warpbreaks

MEANS = emmeans(lm("count ~ spray", InsectSprays), "~ spray")
GROUPED = emmeans(lm("log(breaks) ~ wool * tension", warpbreaks), "~ tension | wool")
TABLES = [
    pairs(MEANS),
    pairs(GROUPED, type="response"),
    contrast(MEANS, "eff", null=range(6)),
    confint(MEANS, adjust="sidak", level=0.9),
    summary(GROUPED, infer=True, adjust="holm", cross_adjust="bonferroni", null=[3.5, 3, 3]),
]


def same(first, second):
    pd.testing.assert_frame_equal(pd.DataFrame(first), pd.DataFrame(second))


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(0, 4), st.lists(st.integers(0, 5), min_size=1, unique=True))
def test_selecting_rows_commutes_with_every_view(which, rows):
    table = TABLES[which]
    for view in (tidy, summary, confint, test, regrid, lambda x: tidy(x, conf_int=True)):
        same(view(table.iloc[rows]), view(table).iloc[rows])
    assert list(predict(table.iloc[rows])) == list(predict(table).iloc[rows])


def test_selected_contrasts_keep_tukeys_adjustment():
    table = pairs(MEANS)
    one = table[table["contrast"] == "C - D"].reset_index(drop=True)
    assert tidy(one)["adj.p.value"].item() == approx(0.4921, abs=1e-4)
    assert "family of 6 estimates" in repr(confint(one))
    drawn = plot(one).lines[0].get_xdata()
    plt.close("all")
    assert list(drawn) == approx([-7.532742, 1.866075])  # From R's TukeyHSD.


def test_another_adjustment_is_for_the_rows_that_are_shown():
    raw = pairs(MEANS, adjust="none").p_value.iloc[:3]
    found = summary(pairs(MEANS).head(3), adjust="holm")
    assert list(found.p_value) == approx(list(p_adjust(raw, "holm")))


def test_letters_stay_on_their_rows_and_keep_the_intervals():
    table = confint(MEANS, adjust="sidak", level=0.9).iloc[[5, 2, 0]]
    lettered = cld(table)
    same(lettered.drop(columns=".group").loc[table.index], table)
    assert list(table.assign(g=lettered[".group"])["g"]) == ["  2", " 1 ", "  2"]


def test_an_edited_table_is_read_as_it_stands_or_refused():
    edited = MEANS.assign(spray=list("uvwxyz"))
    edited[["emmean", "lower.CL", "upper.CL"]] *= 100
    assert list(tidy(edited, conf_int=True)["estimate"]) == list(edited["emmean"])
    assert list(predict(edited)) == list(edited["emmean"])
    same(confint(edited), edited)
    ax = plot(edited)
    plt.close("all")
    assert list(ax.lines[0].get_xdata()) == list(edited[["lower.CL", "upper.CL"]].iloc[0])
    assert ax.get_yticklabels()[0].get_text() == "u"
    for call in (pairs, cld, test, regrid, vcov, lambda x: confint(x, level=0.9)):
        with pytest.raises(RlikeError, match="as they were"):
            call(MEANS.assign(emmean=MEANS["emmean"] * 100))


def test_tidy_keeps_p_values_and_columns_of_the_users_own():
    table = pairs(MEANS)
    assert list(tidy(table.assign(**{"p.value": 0.5}))["adj.p.value"]) == [0.5] * 15
    assert list(tidy(MEANS.assign(dose=range(6)))["dose"]) == list(range(6))


CARS = mtcars.assign(cyl=factor(mtcars.cyl), gear=factor(mtcars.gear))
FIT = lm("mpg ~ cyl + gear + factor(am)", CARS)


def test_means_by_a_factor_of_numbers_go_back_onto_it():
    means = emmeans(FIT, "cyl")
    expected = [means["emmean"].iloc[(cyl - 4) // 2] for cyl in mtcars.cyl.astype(int)]
    assert list(CARS.cyl.map(means.set_index("cyl")["emmean"])) == expected
    assert list(CARS.merge(means, "left", on="cyl")["emmean"]) == expected
    assert list(mtcars.merge(tidy(means), "left", on="cyl")["estimate"]) == expected
    assert list(means.cyl == 6) == list(means.cyl == "6") == [False, True, False]
    letters = cld(glht(FIT, mcp(cyl="Tukey")))
    assert CARS.cyl.map(letters).iloc[0] == letters["6"] == letters[6]


def test_at_takes_a_level_as_a_number_or_as_text():
    numbers = emmeans(FIT, "~ cyl * am", at=dict(cyl=[8, 4], am=1))
    same(emmeans(FIT, "~ cyl * am", at=dict(cyl=["8", "4"], am="1")), numbers)


@pytest.mark.parametrize(
    "weights",
    [
        pd.crosstab(CARS.gear, CARS.am),
        pd.crosstab(CARS.am, CARS.gear),
        table(CARS.am, CARS.gear),
        pd.crosstab(CARS.am, CARS.gear).stack().iloc[::-1].to_dict(),
    ],
)
def test_weights_follow_their_labels(weights):
    same(emmeans(FIT, "cyl", weights=weights), emmeans(FIT, "cyl", weights="proportional"))


def test_weights_with_other_labels_are_refused():
    for weights in (pd.crosstab(CARS.am, CARS.gear, margins=True), dict(a=1, b=2)):
        with pytest.raises(RlikeError, match="weights names"):
            emmeans(FIT, "cyl", weights=weights)


@pytest.mark.parametrize("form", [dict, pd.Series])
def test_other_arguments_follow_their_labels(form):
    means = emmeans(FIT, "cyl")
    same(test(means, null=form({8: 15, 4: 25, 6: 20})), test(means, null=[25, 20, 15]))
    same(test(GROUPED, null=form(dict(H=1, M=2, L=3))), test(GROUPED, null=[3, 2, 1]))
    ends = form({8: 1, 4: -1})
    same(contrast(means, dict(ends=ends)), contrast(means, dict(ends=[-1, 0, 1])))
    same(contrast(means, [ends]), contrast(means, [-1, 0, 1]))
    expected = [coef(FIT)["cyl8"]]
    for linfct in (
        mcp(cyl=[ends]),
        mcp(cyl=dict(a=ends)),
        [form(dict(cyl8=1))],
        form(dict(cyl8=1)),
    ):
        assert list(coef(glht(FIT, linfct))) == approx(expected)
    assert list(glht(FIT, mcp(cyl="Dunnett"), rhs=form({"8 - 4": 2, "6 - 4": 1})).rhs) == [1, 2]
    with pytest.raises(RlikeError, match="null names"):
        test(means, null=form({4: 25}))


def test_a_column_of_a_table_follows_its_rows():
    nulls, shuffled = MEANS["emmean"], MEANS.sort_values("emmean")
    assert list(test(shuffled, null=nulls)["t.ratio"]) == [0] * 6
    first = (MEANS["spray"] == "A") * 1.0
    assert contrast(shuffled, dict(a=first))["estimate"].item() == approx(14.5)


def test_adjusted_p_values_have_labels_only_if_the_input_has():
    genes = data_frame(p=[0.001, 0.8, 0.04, 0.5])
    for p in (genes.p.tolist(), genes.p.to_numpy(), genes.p.sort_values()):
        assert list(genes.assign(q=p_adjust(p, "BH")).q) == approx([0.004, 0.8, 0.08, 2 / 3])
    assert isinstance(p_adjust([0.1]), np.ndarray)
