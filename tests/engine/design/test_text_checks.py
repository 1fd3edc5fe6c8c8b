import datetime
import re
from decimal import Decimal

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

from rlike import *


def frame_of(values):
    column = pd.Series(values).iloc[np.arange(90) % len(values)].reset_index(drop=True)
    return pd.DataFrame({"t": column, "y": np.sin(np.arange(90.0))})


@pytest.mark.parametrize(
    "values",
    [
        *(["1", "2", mark] for mark in (".", "", " ", "?", "-", "N/A", "n.a.", "NULL", "#DIV/0!")),
        ["7", "missing"],
        ["0", "1", "2", "3+", "."],
        ["1", "2", "None"],
        ["5 mg", "10 mg", "n/a"],
        ["a", "b", ""],
        ["a", "b", " "],
        [f"{n},5" for n in range(30)],
        [f"{n},200.50" for n in range(1, 30)],
        [f"{n} mg" for n in range(30)],
        [f"{n / 10}{unit}" for n in range(15) for unit in ("g", "kg")],
        [f"${n}" for n in range(30)],
        [f"{n} °C" for n in range(30)],
        ["<0.5", *(f"{n}.7" for n in range(30))],
        ["absent", *map(str, range(30))],
        [f"{n}.5" for n in range(30)],
        [f"{day}/03/2024" for day in range(1, 31)],
        ["1", "1.0", "2"],
        ["a", "A", "b"],
        [" a", " b"],
        ["New York", "New  York", "Rome"],
        ["Inc", "Inc.", "Ltd"],
        ["a", "a\u00a0", "b"],
        ["a", "\ufeffa", "b"],
        pd.period_range("2020", periods=3, freq="Q"),
        pd.period_range("2020", periods=3, freq="Y").tolist(),
        [datetime.time(9), datetime.time(12)],
    ],
    ids=lambda values: str(list(values[:3])),
)
def test_dirty_text_is_refused_until_it_is_called_a_factor(values):
    data = frame_of(values)
    with pytest.raises(DataError, match=r"'t' .* write factor\(t\)"):
        lm("y ~ t", data)
    assert lm("y ~ factor(t)", data).rank == len(values)
    assert lm("y ~ t", data.astype({"t": "category"})).rank == len(values)


@pytest.mark.parametrize(
    "values",
    [
        ["0", "1", "2", "3+"],
        ["0", "1", "2", "3 or more"],
        ["<1", "1", "2", "3-5"],
        ["18-24", "25-34", "35+"],
        ["1", "2", "3"],
        ["0 mg", "5 mg", "10 mg"],
        ["None", "5mg", "10mg"],
        ["24h", "48h"],
        ["0%", "5%", "10%"],
        ["0,5", "1,5"],
        ["1", "2", "control"],
        ["None", "1", "2", "3 or more"],
        ["2WD", "4WD", "unknown"],
        [*map(str, range(1, 23)), "X", "Y", "MT"],
        [f"{n:03}" for n in range(40)],
        [f"{n}{side}" for n in range(15) for side in "ab"],
        ["1st", "2nd", "3rd"],
        ["4th", "5th"],
        ["1a", "2a", "2b"],
        ["2WD", "4WD"],
        ["1980s", "1990s"],
        ["1 Low", "2 High"],
        ["1.2.3", "1.2.4"],
        ["yes", "no", "unknown"],
        ["+", "-"],
        ["2020-01-01", "2020-02-01"],
    ],
    ids=str,
)
def test_scales_and_labels_are_factors(values):
    assert lm("y ~ t", frame_of(values)).rank == len(values)


def test_the_advice_that_changes_no_data_comes_first_where_levels_may_be_real():
    with pytest.raises(DataError, match=r"'AA', 'Aa', 'aa'.*factor\(t\).*lower"):
        lm("y ~ t", frame_of(["AA", "Aa", "aa"]))


def test_a_formula_that_asks_for_labels_gets_them():
    years = frame_of(pd.date_range("1990", periods=30, freq="YS"))
    assert lm('y ~ format(t, "%Y")', years).rank == 30


def test_data_frame_does_not_make_periods_into_text():
    with pytest.raises(DataError, match="'t' holds periods"):
        lm("y ~ t", data_frame(t=list(pd.period_range("2020", periods=3, freq="M")), y=[1, 2, 4]))


def test_units_are_named_as_the_cause():
    with pytest.raises(DataError, match=r"numbers with units: '0.0cwt'.*Remove the units"):
        lm("y ~ t", frame_of([f"{n / 5}cwt" for n in range(30)]))


def test_twins_are_found_among_many_levels():
    names = [f"firm {number}" for number in range(3000)] + ["Firm 2999"]
    with pytest.raises(DataError, match="'firm 2999', 'Firm 2999'"):
        lm("y ~ t", {"t": names * 2, "y": np.arange(6002)})


@pytest.mark.parametrize(
    "values",
    [
        [Decimal(1), Decimal("2.5")],
        [datetime.time(9), datetime.time(12)],
        [datetime.date(2020, 1, 1), datetime.date(2020, 1, 5)],
    ],
    ids=str,
)
def test_objects_that_dask_made_text_are_refused(values):
    data = dd.from_pandas(frame_of(values), 2)
    with pytest.raises(DataError, match=r"'t' is text.*Dask"):
        lm("y ~ t", data)
    assert lm("y ~ factor(t)", data).rank == 2


def test_dask_judges_all_partitions_together():
    clean = frame_of(["1", "."] * 23 + ["a", "b", "c"] * 15)
    assert lm("y ~ t", dd.from_pandas(clean, 2)).rank == 5
    with pytest.raises(DataError, match="'a', 'A'"):
        lm("y ~ t", dd.from_pandas(frame_of(["a", "b"] * 23 + ["A", "b"] * 22), 2))


@pytest.mark.parametrize(
    "use",
    [
        lambda d: chisq_test(d.id, d.g),
        lambda d: fisher_test(d.g, d.id),
        lambda d: aov("y ~ g + Error(id)", d),
        lambda d: vcovCL(lm("y ~ g", d), "~ id"),
        lambda d: vcovCL(lm("y ~ g", d), [d.g, d.id]),
    ],
)
def test_two_spellings_are_not_two_groups_strata_or_clusters(use):
    d = data_frame(y=np.sin(np.arange(60.0)), g=["u", "v"] * 30, id=["ann", "Ann", "bo"] * 20)
    with pytest.raises(DataError, match="'ann', 'Ann'"):
        use(d)
    use(d.assign(id=factor(d.id)))


def test_blank_cells_are_no_group():
    d = data_frame(y=np.sin(np.arange(60.0)), g=["u", "v", ""] * 20)
    for use in (lambda: kruskal_test("y ~ g", data=d), lambda: lmer("y ~ (1 | g)", d)):
        with pytest.raises(DataError, match="na_strings"):
            use()


def test_a_spelling_outside_the_fitted_rows_does_not_count():
    d = data_frame(y=np.sin(np.arange(60.0)), id=["ann", "Ann", "bo"] * 20)
    fit = lm("y ~ 1", d, subset='id != "Ann"')
    assert vcovCL(fit, "~ id").equals(vcovCL(fit, "~ factor(id)"))


@pytest.mark.parametrize("mark", ["NIL", "not recorded", "N/K", "Refused", "(blank)"])
def test_a_missing_value_mark_in_words(mark):
    with pytest.raises(DataError, match="not a number"):
        lm("y ~ x", data_frame(y=np.sin(np.arange(12.0)), x=["1", "2", "3", mark] * 3))


@pytest.mark.parametrize("held", [lambda d: d, lambda d: dd.from_pandas(d, 5)])
@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([*"12345" * 6, "three"], "'three' is not a number"),
        ([*"12345" * 6, "2,5"], "'2,5' is not a number"),
        (["Did you vote?", "{id: 1}", *"01" * 9], "drop its row if that is a heading"),
        ([f"{n} kg" for n in (61, 70, 70, 74, 82, 90)], "with units"),
        (["1.2", "<0.5", "3.4", "<0.5", "0.9", "2.2"], "'<0.5' is not a number"),
        ([f"{day} March 2024" for day in range(1, 9)], "dates"),
    ],
)
def test_a_few_values_that_do_not_repeat_are_no_labels(values, cause, held):
    data = pd.DataFrame({"t": values, "y": np.sin(np.arange(len(values)))})
    with pytest.raises(DataError, match=cause):
        lm("y ~ t", held(data))


@pytest.mark.parametrize("values", [[*"012" * 6, "3+"], [*"abc" * 6, "7"], [*"abcdef", "1"]])
def test_a_rare_label_is_a_label(values):
    assert lm("y ~ t", {"t": values, "y": np.arange(len(values))}).rank == len({*values})


def test_what_made_numbers_text_is_found_on_an_incomplete_row():
    data = {"t": ["n/a", *"123" * 4], "y": [np.nan, *range(12)]}
    with pytest.raises(DataError, match="'n/a' is not a number"):
        lm("y ~ t", data)


@pytest.mark.parametrize("formula", ["t ~ y", "y ~ t"])
@pytest.mark.parametrize("marks", [",.", ".,", " ,", "'.", ("", ","), ("", ".")])
def test_the_advice_for_numbers_as_text_gives_the_numbers(formula, marks):
    values = 874.5 + 100.25 * np.arange(90)
    spelling = str.maketrans({",": marks[0], ".": marks[1]})
    frame = frame_of([f"{one:,}".translate(spelling) for one in values])
    with pytest.raises(DataError, match="to_numeric") as refusal:
        lm(formula, frame)
    steps = "".join(re.findall(r"[Aa]pply (\.str.*?) for", str(refusal.value)))
    assert pd.to_numeric(eval(f"frame.t{steps}")).tolist() == values.tolist()


@pytest.mark.parametrize("formula", ["y ~ t", "t ~ y"])
@pytest.mark.parametrize("first", ["\uff12\uff11", "21\xa0"])
def test_the_advice_converts_wide_digits_and_no_break_spaces(formula, first):
    frame = frame_of([first, *map(str, range(22, 111))])
    with pytest.raises(DataError, match="to_numeric") as refusal:
        lm(formula, frame)
    steps = "".join(re.findall(r"[Aa]pply (\.str.*?) for", str(refusal.value)))
    assert pd.to_numeric(eval(f"frame.t{steps}")).tolist() == list(range(21, 111))


@pytest.mark.parametrize("formula", ["y ~ t", "t ~ y"])
@pytest.mark.parametrize("negative", ["\u2212{:,}", "({:,})", "{:,}-"])
@pytest.mark.parametrize("step", [0.25, 100.25])
def test_the_advice_keeps_the_sign_of_negative_numbers(formula, negative, step):
    values = step * np.arange(-60, 30)
    frame = frame_of([(negative if one < 0 else "{:,}").format(abs(one)) for one in values])
    with pytest.raises(DataError, match="to_numeric") as refusal:
        lm(formula, frame)
    assert "units" not in str(refusal.value)
    steps = "".join(re.findall(r"[Aa]pply (\.str.*?) for", str(refusal.value)))
    assert pd.to_numeric(eval(f"frame.t{steps}")).tolist() == values.tolist()


def test_a_few_grades_that_end_in_a_minus_are_labels():
    fit = lm("y ~ t", frame_of(["1-", "2-", "3-"] * 30))
    assert list(fit.names) == ["(Intercept)", "t2-", "t3-"]


@pytest.mark.parametrize(
    ("values", "advice"),
    [
        (["no", "yes"], 't == "yes" ~ x'),
        (["1,874", "2,100"], "if commas mark thousands"),
        (["$1,874.5", "$20"], "Remove the units, then apply"),
        (["1.5", "2", "?"], r"'\?' is not a number.*coerce"),
        (["1,874.5", "2", "?"], "na_strings=. Then apply"),
    ],
)
def test_a_response_of_text_gets_the_advice_that_suits_it(values, advice):
    with pytest.raises(DataError, match=advice):
        lm("t ~ y", frame_of(values))


@pytest.mark.parametrize(
    ("twin", "cleaner"),
    [(" Usual care", ".str.strip()"), ("usual\xa0care", ".replace("), ("usual care.", ".replace(")],
)
def test_stripping_is_advised_only_where_it_joins_the_twins(twin, cleaner):
    with pytest.raises(DataError, match=re.escape(f"as with {cleaner}")):
        lm("y ~ t", frame_of(["usual care", twin, "drug"] * 30))
