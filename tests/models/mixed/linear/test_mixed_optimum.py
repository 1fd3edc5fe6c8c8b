"""The criterion, its derivatives and its minimum, against the definitions on dense matrices."""

import numpy as np
import pandas as pd
import pytest
import scipy
from hypothesis import given, settings
from hypothesis import strategies as st

from rlike import DataError, REMLcrit, VarCorr, fitted, isSingular, lmer, logLik, ranef, summary
from rlike.datasets import OrchardSprays, sleepstudy
from rlike.models.mixed.linear import condense
from rlike.models.mixed.linear.derivatives import Point

STRUCTURES = [
    "(x | g)",
    "(x || g) + (1 | top)",
    "(x | top/g/b)",
    "(x | g) + (b | h)",
    "(1 | top/g) + (x | h)",
]


def unbalanced(seed, rows=150):
    random = np.random.default_rng(seed)
    g = random.choice(12, rows, p=random.dirichlet(np.full(12, 3)))
    h, b, x = random.integers(5, size=rows), random.integers(2, size=rows), random.normal(size=rows)
    y = random.normal(size=rows) + random.normal(size=12)[g] + random.normal(size=12)[g] * x
    y += random.normal(size=5)[h] + random.normal(size=4)[g % 4]
    groups = {"g": g, "top": g % 4, "h": h, "b": np.array(["u", "v"])[b]}
    return pd.DataFrame({"y": y, "x": x + 2, "w": random.uniform(0.5, 2, rows), **groups})


class Dense:
    """The model with V written out. Σ is in the basis of the fit's own effects."""

    def __init__(self, fit):
        self.fit, matrix = fit, fit.source.in_memory("the test")
        rows, frame = slice(0, len(matrix)), matrix.frame
        self.x, self.y, self.weights = matrix.whole(), matrix.targets[0], frame.weights
        self.factors = [
            (one, one.groups.codes(frame), one.fill(np.empty((one.width, len(frame))), frame, rows))
            for one in fit.random.factors
        ]

    def variance(self, covariance):
        total = np.diag(1 / self.weights)
        for factor, codes, z in self.factors:
            total += z.T @ covariance[factor.span, factor.span] @ z * (codes == codes[:, None])
        return total

    def criterion(self, covariance):
        v, df = self.variance(covariance), len(self.y) - self.fit.REML * self.x.shape[1]
        weighted = np.linalg.solve(v, self.x).T
        left = self.y - self.x @ np.linalg.solve(weighted @ self.x, weighted @ self.y)
        of_x = self.fit.REML * np.linalg.slogdet(weighted @ self.x)[1]
        of_y = df * (1 + np.log(2 * np.pi * left @ np.linalg.solve(v, left) / df))
        return np.linalg.slogdet(v)[1] + of_x + of_y


@pytest.fixture(params=["dense", "sparse"])
def method(request, monkeypatch):
    monkeypatch.setattr(condense, "_SPARSE_OVERHEAD", 1e30 if request.param == "dense" else -1e30)


@pytest.mark.parametrize("reml", [True, False])
@pytest.mark.parametrize("random", STRUCTURES)
def test_criterion_and_derivatives_follow_the_definition(random, reml, method):
    fit = lmer(f"y ~ x + {random}", unbalanced(1), reml, weights="w")
    dense, units = Dense(fit), fit.point.entries.patterns
    noise = np.random.default_rng(2).normal(size=units.shape[1:]) * units.sum(axis=0)
    point = Point(fit.objective, np.eye(len(noise)) + noise / 4)

    def at(change):
        moved = np.diag(point.deviations**2) + np.tensordot(change, units, 1)
        return dense.criterion(point.frame @ moved @ point.frame.T)

    step = np.random.default_rng(3).normal(size=len(units)) * 2e-4
    assert point.value == pytest.approx(at(0 * step), abs=1e-9)
    assert point.gradient @ step == pytest.approx((at(step) - at(-step)) / 2, rel=1e-5)
    bend = at(step) + at(-step) - 2 * point.value
    assert step @ point.hessian(2) @ step == pytest.approx(bend, rel=1e-4)


@pytest.mark.parametrize("random", STRUCTURES)
def test_modes_and_their_variances_follow_the_definition(random, method):
    fit = lmer(f"y ~ x + {random}", unbalanced(4), weights="w")
    dense, root = Dense(fit), fit.point.covariance.root
    covariance = root @ root.T
    inverse = np.linalg.inv(dense.variance(covariance))
    left = inverse @ (dense.y - dense.x @ fit.estimates)
    assert fitted(fit).to_numpy() == pytest.approx(dense.y - left / dense.weights)
    for factor, codes, z in dense.factors:
        basis = scipy.linalg.block_diag(*(term.basis for term in factor.terms))
        own, first = covariance[factor.span, factor.span], factor.groups.in_order[0][0]
        with_y = own @ z * (codes == first)
        expected = basis @ (own - with_y @ inverse @ with_y.T) @ basis.T * fit.dispersion
        effects, name = ranef(fit), factor.groups.name
        assert effects[name].iloc[0].to_numpy() == pytest.approx(basis @ with_y @ left, abs=1e-9)
        assert effects.postVar[name][..., 0] == pytest.approx(expected, abs=1e-9)


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.sampled_from(STRUCTURES))
def test_no_covariance_nearby_or_far_is_better(seed, random):
    fit = lmer(f"y ~ x + {random}", unbalanced(seed, 80))
    root, mask = fit.point.covariance.root, fit.point.entries.patterns.sum(axis=0)
    noises = np.random.default_rng(seed).normal(size=(20, *root.shape)) * mask
    others = root + noises * np.geomspace(1e-4, 1, 20)[:, None, None]
    assert fit.converged
    assert min(Point(fit.objective, one).value for one in others) > fit.criterion() - 1e-9


def test_finds_the_lower_of_two_minima():
    """Two large groups pull the variance to zero, and some single rows pull it up."""
    random = np.random.default_rng(35)
    g = np.repeat(range(8), [40, 40, 1, 1, 1, 1, 1, 1])
    y = random.normal(size=len(g)) * np.where(g > 1, 2, 1)
    fit = lmer("y ~ (1 | g)", {"y": y, "g": g})
    values = np.array(
        [Point(fit.objective, np.eye(1) * one).value for one in np.arange(0, 4, 0.02)]
    )
    is_minimum = np.diff(np.sign(np.diff(values, prepend=np.inf))) > 0
    assert is_minimum.sum() == 2
    assert fit.criterion() <= values.min() + 1e-9


@pytest.mark.parametrize("slope", ["Days * 1e-9", "Days * 1e9", "Days + 1e8"])
def test_units_and_origin_of_a_slope_do_not_matter(slope):
    fit = lmer(f"Reaction ~ Days + (I({slope}) | Subject)", sleepstudy)
    assert REMLcrit(fit) == pytest.approx(1743.628271958, abs=1e-6)
    assert fit.test_df == pytest.approx([17, 17])
    assert not isSingular(fit)


def test_a_small_variance_is_exact_beside_a_huge_one():
    shifts = np.random.default_rng(0).normal(size=18)[sleepstudy["Subject"].cat.codes]
    data = sleepstudy.assign(Reaction=sleepstudy["Reaction"] + 1e8 * shifts)
    fit = lmer("Reaction ~ Days + (Days | Subject)", data)
    assert VarCorr(fit).Subject.stddev["Days"] == pytest.approx(5.922133, rel=1e-6)
    assert fit.test_df == pytest.approx([17, 17])


def test_boundary_is_reached_exactly_and_is_printed():
    fit = lmer("decrease ~ 1 + (1 | rowpos)", OrchardSprays)
    assert VarCorr(fit).rowpos.iloc[0, 0] == 0
    assert fit.test_df == pytest.approx([63])
    for result in (fit, summary(fit)):
        assert str(result).endswith("boundary (singular) fit: see help('isSingular')")


def test_a_fit_that_has_not_converged_says_so(monkeypatch):
    monkeypatch.setattr("rlike.models.mixed.linear.optimise._MOST_SCORING", 0)
    monkeypatch.setattr("rlike.models.mixed.common.search._MOST_STEPS", 0)
    with pytest.warns(match="has not converged"):
        fit = lmer("Reaction ~ Days + (Days | Subject)", sleepstudy)
    assert "failed to converge" in str(fit)
    assert "failed to converge" in str(summary(fit))


def test_variances_that_the_data_cannot_tell_are_reported():
    assert "not uniquely determined" in str(lmer("Reaction ~ Subject + (1 | Subject)", sleepstudy))


@pytest.mark.parametrize("random", STRUCTURES)
def test_blocks_of_rows_merge(random, monkeypatch):
    whole = lmer(f"y ~ x + {random}", unbalanced(5))
    monkeypatch.setattr(condense, "spans", lambda rows, _: [slice(0, 7), slice(7, rows)])
    assert logLik(lmer(f"y ~ x + {random}", unbalanced(5))) == pytest.approx(logLik(whole))


def test_nested_factors_pass_the_limit_that_crossed_ones_have():
    random = np.random.default_rng(0)
    inner = np.arange(24_000) // 2
    y = random.normal(size=24_000) + random.normal(size=12_000)[inner]
    data = {"y": y, "inner": inner, "outer": inner // 2, "other": np.arange(24_000) % 6001}
    assert lmer("y ~ (1 | outer) + (1 | inner)", data).converged
    with pytest.raises(DataError, match=r"'other' would cross 'inner'.*limit is 5,000"):
        lmer("y ~ (1 | other) + (1 | inner)", data)


@pytest.mark.parametrize("seed", range(3))
def test_factors_with_nearly_the_same_groups_converge(seed):
    random = np.random.default_rng(seed)
    inner = random.integers(8000, size=3000)  # Most groups have one row, in both factors.
    effects = random.normal(size=(2, 8000))
    y = effects[0, inner] + effects[1, inner // 2] + random.normal(size=3000)
    assert lmer("y ~ (1 | outer/inner)", {"y": y, "inner": inner, "outer": inner // 2}).converged
