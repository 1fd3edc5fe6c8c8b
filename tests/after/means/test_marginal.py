import itertools
import pickle
import tracemalloc
from functools import partial

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import dblquad

from rlike import *
from rlike.datasets import birthwt, chickwts, mtcars, warpbreaks

pytestmark = pytest.mark.filterwarnings("ignore:These means may mislead")


def design(seed, rows=150):
    random = np.random.default_rng(seed)
    data = pd.DataFrame(
        {
            "a": random.choice(list("pqr"), rows, p=[0.5, 0.3, 0.2]),
            "b": random.choice([10, 20], rows, p=[0.3, 0.7]),
            "c": pd.Categorical(random.choice(list("zyx"), rows), list("zyx")),
            "x": random.uniform(1, 5, rows),
            "w": random.uniform(1, 2, rows),
            "y": random.normal(9, 1, rows),
        }
    )
    return data.assign(x=data["x"].mask(random.random(rows) < 0.05))


FORMULA = "y ~ a * factor(b) + c * log(x)"


@settings(max_examples=8, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.sampled_from(["contr.treatment", "contr.sum", "contr.poly"]))
def test_means_are_averages_of_predictions_whatever_the_contrasts(seed, coding):
    data = design(seed)
    fit = lm(FORMULA, data, contrasts={"a": coding, "c": coding})
    grid = pd.DataFrame(itertools.product("pqr", [10, 20], "xyz"), columns=list("abc"))
    grid["fit"] = predict(fit, grid.assign(x=data["x"].mean()))
    expected = grid.groupby("a")["fit"].mean()
    assert emmeans(fit, "a")["emmean"].tolist() == pytest.approx(expected.tolist(), rel=1e-12)


def test_flat_and_cell_weights_pass_over_a_nest_that_has_no_data_for_a_mean():
    """As they pass over any empty cell. R's emmeans gives NA, though its help page says this."""
    data = design(1).query("not (a == 'r' and c == 'x')")
    data = data.assign(plot=data["a"] + data["b"].astype(str))
    fit = lm("y ~ a + plot + c", data)
    raw = data.groupby("c", observed=True)["y"].mean()
    np.testing.assert_allclose(emmeans(fit, "~ c", weights="cells")["emmean"], raw)
    cells = data.assign(fit=fitted(fit)).groupby(["c", "plot"], observed=True)["fit"].mean()
    flat = cells.groupby("c", observed=True).mean()
    np.testing.assert_allclose(emmeans(fit, "~ c", weights="flat")["emmean"], flat)


def test_joint_tests_are_type_three_tests():
    fit = lm("y ~ a * c", design(1), contrasts={"a": "contr.sum", "c": "contr.sum"})
    expected = Anova(fit, type=3)["F value"].iloc[1:-1].tolist()
    assert joint_tests(lm("y ~ a * c", design(1))).F_ratio.tolist() == pytest.approx(expected)


def test_effects_that_empty_cells_confound_are_tested_together():
    table = joint_tests(lm("mpg ~ factor(cyl) * factor(gear)", mtcars))
    assert table["model term"].tolist() == ["cyl", "gear", "cyl:gear", "(confounded)"]
    assert table["df1"].tolist() == [1, 1, 3, 2]
    # R has these to three decimals, and works out the last from such rounded values.
    assert table.F_ratio.tolist() == pytest.approx([8.023, 1.219, 0.710, 28.145], abs=2e-3)


@pytest.mark.parametrize("weights", ["equal", "proportional", "cells"])
@pytest.mark.parametrize("formula", [FORMULA, "log(y) ~ a * c + x", "y ~ factor(c) + a + b"])
def test_dask_fits_give_the_same_tables(formula, weights):
    data = design(2).sort_values(["a", "b"], ignore_index=True)
    whole = lm(formula, data, weights="w", subset="y > 7.5")
    parted = lm(formula, dd.from_pandas(data, npartitions=4), weights="w", subset="y > 7.5")
    found, expected = (emmeans(fit, "~ c | a", weights=weights) for fit in (parted, whole))
    pd.testing.assert_frame_equal(found, expected, rtol=1e-10)


def test_dask_fits_give_trends_tests_and_hypotheses():
    data = design(3)
    fits = lm(FORMULA, data), lm(FORMULA, dd.from_pandas(data, npartitions=3))
    for call in (
        joint_tests,
        lambda fit: emtrends(fit, "c", var="x", vcov=vcovHC),
        lambda fit: tidy(glht(fit, mcp(a="GrandMean", interaction_average=True))),
    ):
        pd.testing.assert_frame_equal(*map(call, fits), rtol=1e-8)


def test_polars_data_and_pickled_fits_give_the_same_table():
    data = design(4).drop(columns="c")
    expected = emmeans(fit := lm("y ~ a * factor(b) + log(x)", data), "~ a | b")
    assert repr(emmeans(pickle.loads(pickle.dumps(fit)), "~ a | b")) == repr(expected)
    assert repr(emmeans(update(fit, data=pl.from_pandas(data)), "~ a | b")) == repr(expected)


def test_a_pickled_fit_to_a_subset_keeps_the_variables_behind_its_terms():
    fit = lm(FORMULA, design(1), subset="w > 1.2")
    twice = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(fit))))
    assert str(emmeans(twice, "~ b | c")) == str(emmeans(fit, "~ b | c"))


def test_later_edits_of_the_data_do_not_move_the_means():
    data = design(5)
    fit = lm(FORMULA, data)
    before = emmeans(fit, "a")
    data["x"] *= 10
    pd.testing.assert_frame_equal(emmeans(fit, "a"), before)


def test_text_that_looks_like_numbers_may_be_made_a_factor():
    data = design(7).assign(code=[f"{place % 30:03}" for place in range(150)])
    means = emmeans(lm("y ~ factor(code)", data), "code", at={"code": ["007", "001"]})
    assert means["emmean"].tolist() == pytest.approx(
        data.groupby("code")["y"].mean().iloc[[7, 1]].tolist()
    )


def test_what_a_factor_is_reordered_by_is_no_variable_of_the_grid():
    found = emmeans(lm("weight ~ reorder(feed, weight)", chickwts), "feed")
    assert str(found) == str(emmeans(lm("weight ~ feed", chickwts), "feed"))


def test_dates_are_covariates():
    data = design(6).assign(day=pd.date_range("2020-01-01", periods=150))
    fit = lm("y ~ a + day", data)
    assert emmeans(fit, "day")["day"].item() == data["day"].mean()
    new = pd.DataFrame({"a": list("pqr"), "day": pd.Timestamp("2020-02-01")})
    found = emmeans(fit, "a", at={"day": pd.Timestamp("2020-02-01")})["emmean"]
    assert found.tolist() == pytest.approx(predict(fit, new).tolist())


def many_factors():
    random = np.random.default_rng(0)
    data = pd.DataFrame({f"f{n}": pd.Categorical(random.integers(0, 10, 2000)) for n in range(20)})
    return lm("y ~ . + f0:f1", data.assign(y=random.normal(size=2000)))


@pytest.mark.parametrize("weights", ["equal", "proportional", "outer", "cells"])
def test_averaging_never_builds_the_grid(weights):
    fit = many_factors()  # Its grid has 10^20 rows.
    tracemalloc.start()
    means = emmeans(fit, "f0", weights=weights)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10e6
    if weights == "cells":
        raw = fit.model.groupby("f0", observed=True)["y"].mean()
        assert means["emmean"].tolist() == pytest.approx(raw.tolist())


def test_an_oversized_grid_is_refused_with_its_sizes():
    with pytest.raises(ArgumentError, match=r"100,000,000,000,000,000,000 combinations.*10 of f0"):
        ref_grid(many_factors())


def test_a_logarithm_to_another_base_is_undone_in_that_base():
    fits = (lm(f"{y} ~ wool", warpbreaks) for y in ("log(breaks, 10)", "log(breaks)"))
    other, natural = (emmeans(fit, "wool", type="response") for fit in fits)
    pd.testing.assert_frame_equal(other, natural)


def test_an_interval_across_the_pole_of_the_inverse_link_is_unbounded():
    fit = glm("y ~ g", Gamma, data_frame(y=[1, 50, 2, 3], g=list("aabb")))
    means = emmeans(fit, "g", type="response")
    assert (means.lower_CL < means["response"]).all() and np.isinf(means.upper_CL).all()


def test_averaging_over_an_interaction_warns():
    with pytest.warns(RlikeWarning, match="average over 'wool', which interacts with 'tension'"):
        emmeans(lm("breaks ~ wool * tension", warpbreaks), "tension")


def test_a_predictor_may_be_named_like_a_column_of_results():
    means = emmeans(lm("weight ~ df", chickwts.rename(columns={"feed": "df"})), "df")
    assert means.columns.tolist()[:4] == ["df.1", "emmean", "SE", "df"]
    assert len(pairs(means)) == 15


FIT = lm("mpg ~ factor(cyl) + wt + log(hp)", mtcars)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: emmeans(FIT, "~ cyll"), "specs names 'cyll'.*Did you mean 'cyl'"),
        (lambda: emmeans(FIT, "cyl", at={"disp": 1}), "at names 'disp'"),
        (lambda: emmeans(FIT, "cyl", at={"cyl": 5}), "new level '5'"),
        (lambda: emmeans(FIT, "cyl", at={"wt": "a"}), "at gives 'wt' as text"),
        (lambda: emmeans(FIT, "cyl", at={"wt": [None, 1]}), "none of them missing"),
        (lambda: emmeans(FIT, "cyl", at={"hp": 0}), r"'log\(hp\)' has no"),
        (lambda: emmeans(FIT, "wt", weights=[1, 2]), "weights needs 3 numbers"),
        (lambda: emmeans(FIT, "cyl", lmer_df="asymptotic"), "emmeans.. has no argument .lmer_df."),
        (lambda: emmeans(FIT, "cyl", adjust="bogus"), "adjust must be one of"),
        (lambda: emmeans(FIT, "cyl", level=95), "between 0 and 1"),
        (lambda: emmeans(ref_grid(FIT), "cyl", at={"wt": 2}), "'at' needs the fit"),
        (lambda: emmeans(mtcars, "cyl"), "takes a fit"),
        (lambda: emtrends(FIT, "cyl", var="cyl"), "one numeric predictor"),
        (lambda: emtrends(FIT, "cyl"), "needs the variable"),
        (lambda: pairs(emmeans(FIT, "wt")), "nothing to compare"),
        (lambda: pairs(emmeans(FIT, "cyl"), bogus=1), "no argument 'bogus'"),
        (lambda: contrast(emmeans(FIT, "cyl"), {"a": [1, -1]}), "each of the 3 levels"),
        (lambda: contrast(emmeans(FIT, "cyl"), "poly", ref=1), "'ref' has no use"),
        (lambda: contrast(emmeans(FIT, "cyl"), "dunnett", ref=0), "positions from 1"),
        (lambda: test(emmeans(FIT, "cyl"), null=[1, 2]), "one number, or 3"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(RlikeError, match=message):
        call()


def test_contrasts_may_name_their_levels():
    means = emmeans(lm("weight ~ feed", chickwts), "feed")
    found = contrast(means, {"one": {"soybean": 1, "casein": -1}})["estimate"].item()
    assert found == pytest.approx(means["emmean"][5] - means["emmean"][1])


def test_dunnett_is_exact_for_equal_groups():
    fit = lm("breaks ~ tension", warpbreaks)
    found = contrast(emmeans(fit, "tension"), "trt.vs.ctrl").p_value
    general = summary(glht(fit, mcp(tension="Dunnett"))).test

    def density(x, y):  # Of two t statistics on 51 degrees of freedom, correlated by a half.
        return (1 + (x * x - x * y + y * y) / 0.75 / 51) ** -26.5 / (np.pi * 3**0.5)

    exact = [1 - dblquad(density, -t, t, -t, t, epsabs=1e-13)[0] for t in general.tstat.abs()]
    assert found.tolist() == pytest.approx(exact, rel=1e-8)
    assert general.pvalues.tolist() == pytest.approx(exact, abs=1e-6)


def test_tables_stay_data_frames_and_keep_their_layout():
    means = emmeans(lm("breaks ~ wool * tension", warpbreaks), "~ tension | wool")
    lines = repr(means).splitlines()
    for same in (pickle.loads(pickle.dumps(means)), means.copy(), means.round(6)):
        assert isinstance(same, pd.DataFrame) and repr(same) == repr(means)
    assert repr(head(means, 3)).splitlines() == [*lines[:6], lines[-1]]
    assert repr(means[["wool", "df"]].head(1)) == "  wool df\n1    A 48"
    assert "extra" in repr(means.assign(extra=1.5)) and "Empty" not in repr(means.head(0))
    assert len(pd.concat([means, means]).groupby("wool", observed=True)["SE"].mean()) == 2
    assert tidy(means[["wool", "SE"]]).columns.tolist() == ["wool", "std.error"]
    assert "Median" in repr(summary(means[["emmean", "SE"]]))
    assert type(as_data_frame(means)) is pd.DataFrame


def test_selected_rows_are_compared_by_their_labels():
    means = emmeans(lm("weight ~ feed", chickwts), "feed")
    chosen = means.sort_values("emmean").head(2).reset_index(drop=True)
    compared = pairs(pickle.loads(pickle.dumps(chosen)))
    assert compared["contrast"].tolist() == ["horsebean - linseed"]
    assert compared["estimate"].item() == pytest.approx(-58.55)
    with pytest.raises(ArgumentError, match="labels as they were"):
        pairs(means.assign(feed=list("abcdef")))
    with pytest.warns(RlikeWarning, match='"sidak" is used'):
        assert "sidak method for 6 estimates" in repr(summary(means, adjust="tukey"))


def test_a_table_on_the_scale_of_a_link_can_be_pickled():
    means = emmeans(glm("breaks ~ wool", Gamma, warpbreaks), "~ wool", type="response")
    assert str(confint(pickle.loads(pickle.dumps(means)))) == str(means)


def test_a_pickled_table_holds_no_rows_of_the_data():
    sizes = [
        len(pickle.dumps(emmeans(glm("low ~ factor(race) + lwt", binomial, data), "race")))
        for data in (birthwt, pd.concat([birthwt] * 20))
    ]
    assert sizes[1] < sizes[0] + 100


def test_a_group_that_cannot_be_tested_leaves_the_others_their_chi_squared_tests():
    fit = glm("breaks ~ wool * tension", poisson, warpbreaks.query("wool == 'A' or tension != 'L'"))
    means = emmeans(fit, "~ tension | wool", at={"tension": "L"})
    joint, single = test(means, null=3.7, joint=True), test(means, null=3.7)
    assert 0 < single["p.value"].iloc[0] < 1
    np.testing.assert_allclose(joint["p.value"], single["p.value"], rtol=1e-10)


@pytest.mark.parametrize(("response", "end"), [("log10(breaks)", 0), ("log(breaks + 2)", -2)])
def test_an_open_end_of_an_interval_is_back_transformed_too(response, end):
    means = emmeans(lm(f"{response} ~ wool", warpbreaks), "~ wool", type="response", side="<")
    assert means["lower.CL"].tolist() == [end, end]


@pytest.mark.parametrize(("mean", "shown"), [(388.13, "388"), (389.13, "389.1")])
def test_digits_step_up_where_r_s_do(mean, shown):
    """R 4.5 printed these for `emmeans(lm(y ~ 1), ~ 1)`, with y at the mean less and plus 1."""
    means = emmeans(lm("y ~ 1", data_frame(y=[mean - 1, mean + 1])), "~ 1")
    assert str(means).splitlines()[1].split()[1] == shown


@pytest.mark.parametrize("model", [lm, partial(glm, family=poisson), partial(lm, weights="w")])
@pytest.mark.parametrize("options", [{}, {"by": "c"}, {"weights": "proportional", "df": 9}])
@pytest.mark.parametrize("coding", ["contr.treatment", "contr.sum"])
def test_a_large_factor_is_tested_as_its_means_would_be(model, options, coding):
    data = design(2, 1200).assign(firm=[f"f{n % 260}" for n in range(1200)])
    fit = model("round(y) ~ x + firm + a * c", data=data, contrasts={"firm": coding})
    assert fit.design.absorbed
    quick = joint_tests(fit, **options)
    by_means = joint_tests(fit, vcov=vcov(fit), **options)
    pd.testing.assert_frame_equal(pd.DataFrame(quick), pd.DataFrame(by_means), rtol=1e-8)


def test_a_factor_with_more_levels_than_a_grid_may_have_is_tested():
    data = design(3, 36_000).assign(firm=np.arange(36_000) % 12_000)
    fit = lm("y ~ b + factor(firm)", data)
    np.testing.assert_allclose(joint_tests(fit)["F.ratio"], Anova(fit)["F value"][:2], rtol=1e-8)


@pytest.mark.parametrize("weights", ["equal", "proportional", "cells"])
def test_means_over_a_large_factor_are_those_over_its_dummies(weights):
    data = design(4, 1200).assign(firm=[f"f{n % 260}" for n in range(1200)])
    formula = "y ~ firm + a * x"
    absorbed, dense = lm(formula, data), lm(formula, data, contrasts={"firm": "contr.helmert"})
    assert absorbed.design.absorbed and not dense.design.absorbed
    for means in (partial(emmeans, specs="a"), partial(emtrends, specs="firm", var="x")):
        found, expected = (means(fit, weights=weights).iloc[:, 1:] for fit in (absorbed, dense))
        np.testing.assert_allclose(found, expected, rtol=1e-7, atol=1e-10)


def test_proportional_weights_count_the_trials():
    d = dict(a=list("pppqqq"), b=list("uvvuvv"), s=[50, 1, 2, 70, 3, 2], f=[50, 9, 8, 30, 7, 8])
    fit = glm("cbind(s, f) ~ a + b", binomial, d)
    means = emmeans(fit, "~ a", weights="proportional", type="response")
    assert list(means["prob"]) == pytest.approx([0.4258560657, 0.6281097067])


def test_a_trend_includes_the_slope_of_an_offset():
    """R's emtrends leaves it out, so that its slope is not that of its own means."""
    fit = lm("mpg ~ wt + offset(2 * wt)", mtcars)
    ends = emmeans(fit, "wt", at={"wt": [2, 3]})["emmean"]
    assert emtrends(fit, "1", "wt")["wt.trend"].item() == pytest.approx(ends.diff().iloc[1])
