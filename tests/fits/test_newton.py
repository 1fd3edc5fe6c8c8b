import math

import numpy as np
import pytest
import scipy
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from rlike.fits.newton import Derivatives, Quadratic, descend, maximise
from rlike.fits.profile import newton_rise, profile_interval


def logistic(x, y, weight=1.0):
    def derivatives(point):
        eta = x @ point
        mu = scipy.special.expit(eta)
        value = (y * eta - np.logaddexp(0, eta)).sum()
        information = x.T * (mu * scipy.special.expit(-eta)) @ x
        return Derivatives(weight * value, weight * x.T @ (y - mu), weight * information)

    return derivatives


def sample(seed):
    random = np.random.default_rng(seed)
    x = np.column_stack([np.ones(60), random.normal(size=(60, 2))])
    return x, 1.0 * (random.logistic(size=60) < x[:, 1])


@settings(max_examples=25)
@given(st.integers(0, 100), st.integers(-12, 12), st.integers(-12, 12))
def test_neither_units_nor_weights_nor_the_start_matter(seed, power, weight):
    (x, y), units = sample(seed), np.array([1, 10.0**power, 1])
    usual = maximise(logistic(x, y), np.zeros(3))
    found = maximise(logistic(x * units, y, 10.0**weight), np.array([4, -3, 5]) / units)
    assert found.converged and not found.infinite.any()
    assert_allclose(found.estimates * units, usual.estimates, 1e-7, 1e-9)
    assert_allclose(usual.last.score, 0, atol=1e-8)


def test_only_the_separating_estimate_is_infinite():
    x, y = sample(1)
    x[:, 2], y[:5] = np.arange(60) < 5, 1
    assert maximise(logistic(x, y), np.zeros(3)).infinite.tolist() == [False, False, True]


def test_a_start_where_the_likelihood_is_convex():
    def cauchy(point):
        (gap,) = point - 3
        slope, curvature = -2 * gap / (1 + gap**2), 2 * (1 - gap**2) / (1 + gap**2) ** 2
        return Derivatives(-math.log1p(gap**2), np.array([slope]), np.array([[curvature]]))

    assert_allclose(maximise(cauchy, np.array([40.0])).estimates, 3)


def test_a_search_that_is_cut_short_says_so():
    assert not maximise(logistic(*sample(2)), np.zeros(3), most_steps=1).converged


def test_the_deviance_has_risen_by_the_cutoff_at_each_limit():
    derivatives = logistic(*sample(3))
    best = maximise(derivatives, np.zeros(3))
    rise = newton_rise(derivatives, best, 1)
    for limit in profile_interval(rise, best.estimates[1], best.covariance[1, 1] ** 0.5, 2):
        held = maximise(derivatives, np.array([0, limit, 0]), held=[1])
        assert 2 * (best.last.value - held.last.value) == pytest.approx(4)


@pytest.mark.parametrize(
    ("rise", "bounds", "expected"),
    [
        (lambda b: b**2, (-1, math.inf), (-1, 2)),
        (lambda b: b**2 if b < 0 else -math.expm1(-b), (-math.inf, math.inf), (-2, math.inf)),
        (lambda b: b**2 if b < 1 else math.nan, (-math.inf, math.inf), (-2, math.nan)),
        (lambda b: -math.expm1(-abs(b)) if abs(b) < 99 else math.nan, (-1e9, 1e9), (-1e9, 1e9)),
    ],
    ids=["a bound", "a profile that levels off", "a model that fails", "fails far out"],
)
def test_limits_that_the_cutoff_does_not_set(rise, bounds, expected):
    assert_allclose(profile_interval(rise, 0, 0.3, 2, bounds), expected)


class Valley(Quadratic):
    """The loss sqrt(1 + x²), on which whole Newton steps from beyond 1 diverge."""

    def __init__(self, x):
        self.x, self.loss = x, math.hypot(1, x)

    def moved(self, share):
        x = self.x - share * self.x * (1 + self.x**2)
        return Valley(x) if abs(x) < 50 else None

    def highest_loss(self, share):
        return self.loss


def test_steps_are_cut_until_they_are_valid_and_lower():
    end, steps, has_ended = descend(Valley(30), lambda _, here: abs(here.x) < 1e-9, 100)
    assert has_ended and steps < 20 and abs(end.x) < 1e-9
    assert descend(Valley(30), lambda *_: False, 2)[1:] == (2, False)


def test_a_search_that_finds_no_lower_point_stays_where_it_is():
    start = Valley(30)
    start.loss = 0
    assert descend(start, lambda *_: False, 100) == (start, 0, False)


def test_the_finite_limit_of_an_infinite_estimate_is_exact_however_far_away():
    limits = profile_interval(lambda b: 8 / (1 + max(b, 0)), 1e7, 1e6, 2, (-math.inf, 1e7))
    assert limits[0] == pytest.approx(1, abs=1e-5)


def test_a_flat_start_towards_zero_is_no_sign_of_an_infinite_limit():
    def rise(b):
        return math.exp(b) if b < 5 else math.nan

    assert profile_interval(rise, -100, 1, 2, (-100, math.inf))[1] == pytest.approx(math.log(4))


def test_a_fit_that_failed_from_afar_is_tried_again_from_nearby():
    fitted = [0]

    def rise(b):
        if min(abs(b - one) for one in fitted) > 0.5:
            return math.nan
        fitted.append(b)
        return b**2

    assert_allclose(profile_interval(rise, 0, 0.4, 2), (-2, 2))
