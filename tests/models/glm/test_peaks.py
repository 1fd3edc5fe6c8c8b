"""Cauchit fits whose likelihood has several peaks."""

import dask.dataframe as dd
import numpy as np
import pytest
import scipy
from numpy.testing import assert_allclose

from rlike import *

_CAUCHIT = binomial("cauchit")
_TWO_PEAKS = data_frame(
    x=[0.2, 1.2, 0.1, -0.4, 0.4, -1.0, -0.2, 1.1, -0.5, -0.8, -1.7, 1.3],
    z=[-0.9, 0.2, -0.3, 0.1, -0.8, -0.6, -1.6, 0.1, 0.1, -0.7, 1.5, 0.5],
    w=[0.9, -0.4, -0.7, 0.9, -1.8, 0.9, 1.2, -1.4, 0.2, 1.6, -1.0, 0.6],
    y=[0, 0, 1, 1, 1, 1, 0, 1, 1, 0, 0, 1],
)


def _deviances(y, eta):
    return -2 * scipy.stats.cauchy.logcdf((2 * np.asarray(y) - 1) * eta).sum(axis=-1)


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ([6, -8, -6, -5, -6, 6, 7, 2, -9, -8, -3, -1], [1, 0, 0, 1, 0, 1, 1, 1, 0, 0, 0, 0]),
        ([5, -3, 3, -6, 8, -8, -4, 3, -9, -1, -7, 9], [0, 0, 1, 0, 1, 1, 0, 1, 0, 0, 0, 1]),
        ([-8, 5, 1, 5, -1, -1, -7, -8, -8, 9, -3, -3], [0, 0, 1, 1, 0, 0, 0, 0, 0, 1, 0, 0]),
    ],
)
def test_limits_are_those_of_a_whole_grid(x, y):
    fit = glm("y ~ x", _CAUCHIT, data_frame(x=x, y=y))
    columns, grid = model_matrix(fit).to_numpy().T, np.sinh(np.linspace(-6, 6, 20_001))[:, None]
    for own, other, limits in zip(columns, columns[::-1], confint(fit).to_numpy(), strict=True):
        least = [_deviances(y, limit * own + grid * other).min() for limit in limits]
        assert_allclose(least, fit.deviance + scipy.stats.chi2.ppf(0.95, 1), atol=1e-4)


def test_the_fit_is_the_higher_peak_unless_it_is_given_a_start():
    fit = glm("y ~ .", _CAUCHIT, _TWO_PEAKS)
    rows = model_matrix(fit).to_numpy()
    best = scipy.optimize.differential_evolution(
        lambda b: _deviances(_TWO_PEAKS["y"], b.T @ rows.T),
        [(-10, 10)] * 4,
        vectorized=True,
        updating="deferred",
        tol=1e-4,
        seed=1,
    )
    assert fit.converged
    assert_allclose(fit.deviance, best.fun, 1e-6)
    assert glm("y ~ .", _CAUCHIT, _TWO_PEAKS, start=[0, 0, 0, 0]).deviance > fit.deviance + 0.5


def test_weights_offsets_and_dask_reach_the_search():
    data = _TWO_PEAKS.assign(n=[1, 1, 2, 1, 1, 0, 1, 1, 1, 1, 1, 1])
    repeated = glm("y ~ x + z + w", _CAUCHIT, data.loc[data.index.repeat(data["n"])])
    fit = glm("y ~ x + z + w + offset(x)", _CAUCHIT, dd.from_pandas(data, 2), weights="n")
    assert_allclose(fit.deviance, repeated.deviance, 1e-6)
    assert_allclose(confint(fit, "x") + 1, confint(repeated, "x"), 1e-4)


@pytest.mark.parametrize(
    ("kind", "seed"), [(inverse_gaussian("log"), 61), (gaussian("inverse"), 238)]
)
def test_a_fit_does_not_rest_where_the_deviance_levels_off(kind, seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=random.choice([12, 12, 30, 100]))
    shape = random.choice([0.5, 1, 2, 8])
    y = random.gamma(shape, np.exp(0.6 * x) / shape)
    best = scipy.optimize.minimize(
        lambda b: kind.dev_resids(y, kind.linkinv(b[0] + b[1] * x)).sum(),
        [kind.linkfun(y.mean()), 0],
        method="Nelder-Mead",
    )
    assert_allclose(glm("y ~ x", kind, data_frame(x=x, y=y)).deviance, best.fun, 1e-6)
