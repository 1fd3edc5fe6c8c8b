"""The frames, groups and arguments that `lmer` takes or refuses."""

import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from rlike import (
    RlikeError,
    VarCorr,
    anova,
    as_data_frame,
    coef,
    confint,
    fitted,
    fixef,
    lm,
    lmer,
    logLik,
    predict,
    ranef,
    ranova,
    resid,
    simulate,
    summary,
)
from rlike.datasets import Pastes, airquality, oats, sleepstudy

SLOPES = "Reaction ~ Days + (Days | Subject)"
SHUFFLED = sleepstudy.sample(frac=1, random_state=1)
IDS = SHUFFLED["Subject"].astype(int)
FRAMES = [pd.DataFrame, pl.from_pandas, pa.table, lambda d: dd.from_pandas(d, 5, sort=False)]


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize(
    "ids", [IDS, IDS.astype(str), IDS / 4, pd.Timestamp("2020") + pd.to_timedelta(IDS, "D")]
)
def test_any_frame_and_any_type_of_group(frame, ids):
    data, usual = SHUFFLED.assign(Subject=ids), lmer(SLOPES, sleepstudy)
    fit = lmer(SLOPES, frame(data))
    assert ranef(fit).Subject.to_numpy() == pytest.approx(ranef(usual).Subject.to_numpy())
    assert predict(fit, data).sort_index().to_numpy() == pytest.approx(fitted(usual).to_numpy())


def test_long_ids_beside_a_gap_stay_apart():
    data = sleepstudy.assign(Subject=sleepstudy["Subject"].astype(int).astype("Int64") + 2**60)
    data.loc[1, "Subject"] = None
    fit, usual = lmer(SLOPES, data), lmer(SLOPES, sleepstudy[1:])
    assert ranef(fit).Subject.index[0] == 2**60 + 308
    for new in (data[1:], data[1:].astype({"Subject": str})):
        assert predict(fit, new).to_numpy() == pytest.approx(fitted(usual).to_numpy())


def test_dask_gives_what_memory_gives_with_an_empty_partition():
    options = {"subset": "as.numeric(as.character(Subject)) > 330", "weights": "Days + 1"}
    data = dd.from_pandas(sleepstudy, 5)
    lazy = lmer(SLOPES, data, **options)
    data = sleepstudy
    fit = lmer(SLOPES, data, **options)
    for function in (summary, anova, ranova):
        assert str(function(lazy)) == str(function(fit))
    assert resid(lazy).compute().to_numpy() == pytest.approx(resid(fit).to_numpy())
    assert confint(lazy, "Days").to_numpy() == pytest.approx(confint(fit, "Days").to_numpy())


def test_dask_takes_one_grouping_factor():
    with pytest.raises(RlikeError, match="several grouping factors needs all rows in memory"):
        lmer("Y ~ (1 | B/V)", dd.from_pandas(oats, 2))


def test_rows_of_weight_zero_do_not_count():
    fit = lmer(SLOPES, sleepstudy, weights="as.numeric(Days != 3)")
    fewer = lmer(SLOPES, sleepstudy, subset="Days != 3")
    assert (logLik(fit), fit.nobs) == pytest.approx((logLik(fewer), 162))
    assert anova(fit).to_numpy() == pytest.approx(anova(fewer).to_numpy())


def test_excluded_rows_come_back_as_gaps():
    fit = lmer("Ozone ~ Temp + (1 | Month)", airquality, na_action="na_exclude")
    for values in (fitted(fit), resid(fit), predict(fit), simulate(fit, seed=1)["sim_1"]):
        assert values.isna().tolist() == airquality["Ozone"].isna().tolist()


def test_ranova_keeps_the_rows_of_the_whole_model():
    fit = lmer("Wind ~ Temp + (Ozone | Month)", airquality)
    smaller = lmer("Wind ~ Temp + (1 | Month)", airquality.dropna(subset="Ozone"))
    assert ranova(fit)["logLik"].iloc[1] == pytest.approx(logLik(smaller))


@pytest.mark.parametrize(
    ("random", "names"),
    [
        ("(1 | B/V/N)", None),
        ("(1 | B:V)", ["B:V"]),
        ("(1 | V * N)", ["V:N", "N", "V"]),
        ("(x || B/V)", ["V.B", "V.B.1", "B", "B.1"]),
    ],
)
def test_terms_are_named_and_ordered_as_in_lme4(random, names):
    data = pd.concat([oats, oats.assign(Y=oats["Y"].to_numpy()[::-1])]).assign(x=np.arange(144) % 5)
    assert list(VarCorr(lmer(f"Y ~ {random}", data))) == (names or ["N:V:B", "V:B", "B"])


def test_combined_levels_are_sorted_by_their_first_factor():
    fit = lmer("strength ~ (1 | batch/cask)", Pastes.iloc[::-1])
    effects = ranef(fit)["cask:batch"]["(Intercept)"]
    assert effects[:2].to_dict() == pytest.approx({"a:A": 1.77469, "a:B": 0.88366}, abs=1e-4)


def test_fit_and_results_pickle():
    fit = lmer("Y ~ N + (1 | B/V)", oats, subset='N != "0.0cwt"')
    copy = pickle.loads(pickle.dumps(fit))
    for function in (summary, ranef, VarCorr, fitted):
        assert str(function(copy)) == str(pickle.loads(pickle.dumps(function(fit))))


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("Reaction ~ Days", "no random effect.*use lm"),
        ("Reaction ~ (1 | site)", "'site' has only one level"),
        ("Reaction ~ (1 | Subject:Days)", "'Subject:Days' has a level for each of the 180 rows"),
        ("Reaction ~ (factor(Days) | Subject)", "10 effects in each of 18 groups"),
        ("Reaction ~ (1 | Days > 4) + (1 | Subject)", "condition in I"),
        ("Reaction ~ (0 | Subject)", "needs an effect before the bar"),
        ("Reaction ~ (1 | poly(Days, 2))", "must be one column"),
        ("cbind(Reaction, Days) ~ (1 | Subject)", "one response"),
        ("I(2 * Days) ~ Days + (1 | Subject)", "fixed effects fit .* exactly"),
        ("log(as.numeric(Subject)) ~ (1 | Subject)", "no residual variance"),
    ],
)
def test_refusals_name_their_cause(formula, message):
    with pytest.raises(RlikeError, match=message):
        lmer(formula, sleepstudy.assign(site="a"))


@pytest.mark.parametrize("dtype", [float, np.float32])
def test_numbers_that_print_alike_are_one_group(dtype):
    steps = sleepstudy["Days"] * 0.1 + sleepstudy["Subject"].cat.codes % 7 * 0.1
    fit = lmer("Reaction ~ (1 | dose)", sleepstudy.assign(dose=steps.astype(dtype)))
    assert ranef(fit).dose.index.tolist() == [tenths / 10 for tenths in range(16)]
    assert len(set(predict(fit, {"dose": [0.1 + 0.2, 0.3]}))) == 1


@pytest.mark.parametrize("name", ["B", "V"])
def test_contrasts_of_a_factor_that_is_not_fixed_are_refused(name):
    with pytest.raises(RlikeError, match=f"'{name}', but applies to fixed factors only"):
        lmer("Y ~ N + (V | B)", oats, contrasts={name: "contr.sum"})


def test_a_misspelt_group_is_refused():
    data = sleepstudy.astype({"Subject": str})
    data.loc[1, "Subject"] = "308 "
    with pytest.raises(RlikeError, match="differ only in case, spaces or dots"):
        lmer(SLOPES, data)


def test_lm_points_to_lmer():
    with pytest.raises(RlikeError, match=r"lmer\(\) fits"):
        lm(SLOPES, sleepstudy)


@pytest.mark.parametrize(
    "ids",
    [
        *(IDS, IDS.astype(str), IDS / 4, IDS.astype("category"), "s" + IDS.astype(str)),
        *(pd.Timestamp("2020") + pd.to_timedelta(IDS, "D"), IDS > 340),
    ],
)
def test_effects_map_and_merge_back_onto_their_column(ids):
    data = SHUFFLED.assign(g=ids)
    fit = lmer("Reaction ~ 1 + (1 | g)", data)
    intercepts, long = coef(fit).g["(Intercept)"], as_data_frame(ranef(fit))
    assert data["g"].map(intercepts).tolist() == pytest.approx(fitted(fit).tolist())
    merged = data.merge(long, left_on="g", right_on="grp", how="left")["condval"]
    assert (merged + fixef(fit).item()).tolist() == pytest.approx(fitted(fit).tolist())


def test_a_group_is_found_by_its_name_too():
    table = ranef(lmer(SLOPES, sleepstudy)).Subject
    assert table.loc["308", "Days"] == table.loc[308, "Days"]


@pytest.mark.parametrize("nothing", [np.nan, pd.NA, "~0", "NA"])
def test_no_random_effects_has_several_spellings_but_none_is_ambiguous(nothing):
    fit = lmer(SLOPES, sleepstudy)
    assert predict(fit, {"Days": [0]}, re_form=nothing)[0] == pytest.approx(fixef(fit).iloc[0])
    for function in (predict, simulate):
        with pytest.raises(RlikeError, match="could be R's NULL or R's NA"):
            function(fit, re_form=None)


def test_effects_of_groups_of_several_types_can_be_saved(tmp_path):
    data = sleepstudy.assign(week=np.where(sleepstudy["Days"] < 5, "first", "second"))
    table = as_data_frame(ranef(lmer("Reaction ~ (1 | Subject) + (1 | week)", data)))
    table.to_parquet(tmp_path / "effects.parquet")
    assert table["grp"].iloc[[0, -1]].tolist() == ["308", "second"]
