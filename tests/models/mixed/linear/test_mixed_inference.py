"""What follows a mixed fit. Literal numbers are from lme4 2.0.6 and lmerTest 3.2.1."""

import numpy as np
import pytest
import scipy

from rlike import (
    RlikeError,
    VarCorr,
    anova,
    as_data_frame,
    confint,
    emmeans,
    fixef,
    glance,
    glht,
    linearHypothesis,
    lmer,
    logLik,
    model_matrix,
    plot,
    predict,
    ranef,
    resid,
    sigma,
    simulate,
    summary,
    tidy,
    update,
)
from rlike.datasets import ChickWeight, OrchardSprays, npk, oats, sleepstudy


@pytest.fixture(scope="module")
def fit():
    return lmer("Reaction ~ Days + (Days | Subject)", sleepstudy)


def test_profile_intervals(fit):
    in_r = [[14.38138, 37.71583], [3.80116, 8.75338], [-0.4815, 0.68499], [22.89827, 28.858]]
    in_r += [[237.6807, 265.12951], [7.35865, 13.57592]]
    assert confint(fit).to_numpy() == pytest.approx(np.array(in_r), rel=1e-4)


def test_an_end_of_a_profile_interval_is_where_the_likelihood_has_fallen_enough(fit):
    end = confint(fit, "Days", level=0.9).iloc[0, 1]
    held = lmer("Reaction ~ (Days | Subject)", sleepstudy, False, offset=end * sleepstudy["Days"])
    assert 2 * (logLik(fit.by_ml) - logLik(held)) == pytest.approx(2.705543454)


def test_profile_interval_stops_at_the_boundary():
    intervals = confint(lmer("decrease ~ (1 | rowpos)", OrchardSprays), "theta_")
    assert intervals.index.tolist() == [".sig01", ".sigma"]
    assert intervals.iloc[0, 0] == 0 < intervals.iloc[0, 1]


def test_any_correlation_fits_beside_a_variance_that_may_be_zero():
    intervals = confint(lmer("Y ~ N + (as.numeric(N) | B)", oats), "theta_").to_numpy()
    assert intervals[1, 0] == 0
    assert intervals[2].tolist() == [-1, 1]


def test_profile_interval_of_three_groups_reaches_far():
    """Balanced, so the deviance is a function of the sums of squares between and within."""
    groups = np.repeat([0, 1, 2], 20)
    y = 5.0 * groups + np.sin(np.arange(60.0))
    means = y.reshape(3, 20).mean(axis=1)
    between, within = 60 * means.var(), ((y - means[groups]) ** 2).sum()

    def deviance(sigma, total):
        return 57 * np.log(sigma**2) + within / sigma**2 + 3 * np.log(total) + between / total

    end = confint(lmer("y ~ (1 | g)", {"y": y, "g": groups}), ".sig01", level=0.999).iloc[0, 1]
    held = scipy.optimize.minimize_scalar(lambda s: deviance(s, s**2 + 20 * end**2), (0.5, 1)).fun
    assert held - deviance((within / 57) ** 0.5, between / 3) == pytest.approx(10.82756617)


def test_variance_of_a_column_of_zeros_may_be_anything():
    fit = lmer("Reaction ~ (z | Subject)", sleepstudy.assign(z=0.0))
    assert confint(fit, ".sig02").iloc[0].tolist() == [0, np.inf]


def test_type_three_does_not_depend_on_contrasts():
    usual = lmer("weight ~ Time * Diet + (1 | Chick)", ChickWeight)
    other = update(usual, contrasts={"Diet": "contr.helmert"})
    assert anova(other).to_numpy() == pytest.approx(anova(usual).to_numpy())


@pytest.mark.parametrize("kind", [2, 3])
def test_outer_factor_of_a_nesting_is_tested_over_all_inner_levels(kind):
    nested, crossed = (lmer(f"yield ~ N {sign} P + (1 | block)", npk[2:]) for sign in "/*")
    inner_first = update(nested, data=npk[2:].assign(P=npk["P"].cat.reorder_categories(["1", "0"])))
    rows = [anova(one, type=kind).loc["N"].to_numpy() for one in (nested, inner_first, crossed)]
    assert rows[0] == pytest.approx(rows[1])
    assert kind == 2 or rows[0] == pytest.approx(rows[2])


def test_restricted_likelihoods_of_other_fixed_effects_are_not_compared(fit):
    with pytest.raises(RlikeError, match="same fixed effects"):
        anova(fit, update(fit, ". ~ . - Days"), refit=False)
    with pytest.raises(RlikeError, match="different rows"):
        anova(fit, update(fit, subset="Days > 0"))
    with pytest.raises(RlikeError, match="no use for 'type'"):
        anova(fit, fit, type=2)


def test_predictions_for_new_missing_and_numbered_groups(fit):
    new = {"Days": [1, None, 1, 1], "Subject": [308, 309, None, 1]}
    average = fixef(fit).sum()
    expected = [fit.fitted_values[2], np.nan, average, average]
    assert predict(fit, new, allow_new_levels=True).tolist() == pytest.approx(expected, nan_ok=True)
    with pytest.raises(RlikeError, match="'Subject' has a new or missing level on the rows 3, 4"):
        predict(fit, new)


def test_predictions_without_random_effects_need_no_groups(fit):
    result = predict(fit, {"Days": [0]}, re_form="~0", se_fit=True)
    assert [result.fit.item(), result.se_fit.item()] == pytest.approx([251.405105, 6.824557])
    with pytest.raises(RlikeError, match="but the fit has"):
        predict(fit, re_form="~ (1 | Subject)")


def test_simulated_errors_have_the_variance_that_the_weights_give():
    weighted = lmer("Reaction ~ Days + (1 | Subject)", sleepstudy, weights="1 + 8 * (Days > 4)")
    spreads = simulate(weighted, 200, seed=1, use_u=True).std(axis=1)
    late = sleepstudy["Days"] > 4
    assert spreads[~late].mean() / spreads[late].mean() == pytest.approx(3, rel=0.03)


def test_results_as_frames(fit):
    variances, modes = as_data_frame(VarCorr(fit)), as_data_frame(ranef(fit))
    assert variances["vcov"].tolist() == pytest.approx([612.1, 35.072, 9.6044, 654.94], rel=1e-4)
    assert modes.iloc[0].tolist()[:3] == ["Subject", "(Intercept)", 308]
    assert modes.iloc[0].tolist()[3:] == pytest.approx([2.25855, 12.07086], rel=1e-4)
    table = tidy(fit, conf_int=True)
    assert table["term"].tolist()[2:5] == ["sd__(Intercept)", "cor__(Intercept).Days", "sd__Days"]
    assert table["df"][:2].tolist() == pytest.approx([17, 17])
    assert table["conf.high"][2] == pytest.approx(10.467286 + 2.1098156 * 1.545789)
    assert tidy(fit, effects="ran_vals")["estimate"].tolist() == modes["condval"].tolist()
    assert glance(fit)[["REMLcrit", "df.residual"]].iloc[0].tolist() == pytest.approx(
        [1743.628, 174]
    )


def test_shared_functions_agree_with_the_summary(fit):
    estimate, error, df, statistic, _ = summary(fit).coefficients.loc["Days"]
    assert linearHypothesis(fit, "Days = 0")["Chisq"].iloc[1] == pytest.approx(statistic**2)
    assert tidy(summary(glht(fit, "Days = 0")))["std.error"].item() == pytest.approx(error)
    means = as_data_frame(emmeans(fit, "~ Days", at={"Days": [1]}))
    assert means["emmean"].item() == pytest.approx(fixef(fit).iloc[0] + estimate)
    assert means["df"].item() == pytest.approx(df)


def test_correlations_are_printed_unless_refused_or_many():
    few = lmer("yield ~ 0 + N + (1 | block)", npk)
    assert str(summary(few)).splitlines()[-1].startswith("N1 0.")
    assert "Correlation" not in str(summary(few, correlation=False))
    many = lmer("weight ~ factor(Time) + Diet + (1 | Chick)", ChickWeight)
    assert "Correlation" not in str(summary(many))
    assert "Correlation" in str(summary(many, correlation=True))


def test_plots_show_the_residuals_and_the_sorted_effects(fit):
    points = plot(fit).collections[0].get_offsets()
    assert points[:, 1].tolist() == pytest.approx(resid(fit).tolist())
    intercepts, slopes = plot(ranef(fit)).axes
    table = ranef(fit).Subject.sort_values("(Intercept)")
    assert [one.get_text() for one in intercepts.get_yticklabels()] == list(map(str, table.index))
    bars, dots = slopes.collections
    assert dots.get_offsets()[:, 0].tolist() == table["Days"].tolist()
    assert np.ptp(bars.get_segments()[0][:, 0]) == pytest.approx(2 * 1.959964 * 2.30484, rel=1e-4)


def test_a_tidy_summary_keeps_its_degrees_of_freedom():
    fit = lmer("Reaction ~ Days + (1 | Subject)", sleepstudy)
    table = tidy(summary(fit, ddf="lme4"), conf_int=True, effects="fixed")
    assert table.columns.tolist()[2:] == [
        "estimate",
        "std.error",
        "statistic",
        "conf.low",
        "conf.high",
    ]
    np.testing.assert_allclose(table.iloc[:, -2:], confint(fit, "beta_", method="Wald"), 1e-14)


def dense_kenward_roger(fit, data, effects):
    """The adjusted covariance and each coefficient's df, from the paper's formulas on all of V."""
    x, weights = model_matrix(fit).to_numpy(), data["w"].to_numpy()
    parts, v = [np.diag(1 / weights)], np.diag(sigma(fit) ** 2 / weights)
    for group, names in effects.items():
        z = np.column_stack([np.ones(len(data)), *(data[name] for name in names)])
        same = data[group].to_numpy()[:, None] == data[group].to_numpy()
        v += same * (z @ VarCorr(fit)[group].to_numpy() @ z.T)
        for a, b in zip(*np.triu_indices(z.shape[1]), strict=True):
            parts.append(same * (np.outer(z[:, a], z[:, b]) + np.outer(z[:, b], z[:, a])))
    whitened = np.linalg.solve(v, x)
    phi = np.linalg.inv(x.T @ whitened)
    projected = (np.linalg.inv(v) - whitened @ phi @ whitened.T) @ parts
    w = np.linalg.inv(np.einsum("aij,bji->ab", projected, projected) / 2)
    bias = np.einsum("ab,aij,bjk->ik", w, whitened.T @ parts, projected @ whitened)
    slopes = (phi @ whitened.T @ parts @ whitened @ phi).diagonal(0, 1, 2) / phi.diagonal()
    return phi + 2 * phi @ bias @ phi, 2 / np.einsum("aj,ab,bj->j", slopes, w, slopes)


@pytest.mark.parametrize(
    ("random", "effects"),
    [
        ("(Days | Subject)", {"Subject": ["Days"]}),
        ("(Days | Subject) + (1 | batch)", {"Subject": ["Days"], "batch": []}),
    ],
)
def test_kenward_roger_with_weights_against_dense_algebra(random, effects):
    data = sleepstudy.sample(120, random_state=1).assign(batch=np.arange(120) % 7)
    data["w"] = 1 + data["batch"] % 3
    fit = lmer(f"Reaction ~ Days + {random}", data, weights="w")
    covariance, df = dense_kenward_roger(fit, data, effects)
    found = summary(fit, ddf="Kenward-Roger")
    np.testing.assert_allclose(found.vcov, covariance, 1e-7)
    np.testing.assert_allclose(found.coefficients["df"], df, 1e-7)


def test_means_use_kenward_roger_up_to_a_size_and_its_tests_need_reml(fit):
    assert "method: kenward-roger" in str(emmeans(fit, "Days"))
    assert "method: satterthwaite" in str(emmeans(fit, "Days", pbkrtest_limit=179))
    with pytest.raises(RlikeError, match="need a fit by REML"):
        anova(lmer("Y ~ N + (1 | B)", oats, REML=False), ddf="Kenward-Roger")
