"""For each function that follows a fit, what makes its answer right, whatever the model.

The recorded cases tie each model's estimates to R's. These checks tie the rest to the estimates.
"""

import math
from functools import partial

import numpy as np
from numpy.testing import assert_allclose
from pytest import approx

import rlike
from rlike import *
from rlike.fits.capabilities import Estimates
from tests.conformance.models import MODELS, ROWS, fitted_model, table, variable_of

CHECKS = {}


class Subject:
    """A model's fit, and what it says of the slope of x."""

    def __init__(self, name):
        self.model, self.fit = MODELS[name], fitted_model(name)
        self.name, self.slope = name, self.model.slope

    @property
    def has_estimates(self):
        return isinstance(self.fit, Estimates)

    @property
    def smaller(self):
        return fitted_model(self.name, "x + g")

    @property
    def estimate(self):
        return self.fit.estimates[self.fit.names.index(self.slope)]

    @property
    def error(self):
        return math.sqrt(vcov(self.fit).loc[self.slope, self.slope])

    @property
    def ratio_of_z(self):
        """The likelihood ratio statistic for z, which Wald's is near."""
        return 2 * (logLik(self.fit) - logLik(self.smaller))

    @property
    def p_value_of_z(self):
        names = [one for one in self.fit.names if variable_of(one) == "z"]
        return linearHypothesis(self.fit, names, test="Chisq")["Pr(>Chisq)"].iloc[1]


def check(*names):
    def register(function):
        for name in names:
            CHECKS[name] = partial(function, function=getattr(rlike, name))

    return register


def p_value(table, row):
    (column,) = [name for name in table if name.startswith(("Pr(", "P(", "p.value"))]
    return table[column].iloc[row] if isinstance(row, int) else table.loc[row, column]


@check("summary")
def _(s, function):
    assert len(repr(function(s.fit)).splitlines()) > 4
    assert "<pre" in function(s.fit)._repr_html_()


@check("coef", "fixef")
def _(s, function):
    found = function(s.fit)
    tables = found.values() if isinstance(found, dict) else [found]  # By group, in a mixed model.
    assert any(np.isclose(np.asarray(one, float), s.estimate).any() for one in tables)


@check("vcov")
def _(s, function):
    found = function(s.fit)
    assert list(found.index) == list(found.columns) == s.fit.names
    assert_allclose(found, found.T, atol=1e-14)
    assert np.linalg.eigvalsh(found)[0] > 0
    assert 0.03 < s.error < 0.25 and abs(s.estimate) > 2 * s.error


@check("confint")
def _(s, function):
    found = np.asarray(function(s.fit, s.slope.rpartition(":")[2]), float).ravel()
    for side in (-1, 1):  # A profile is near the Wald interval.
        assert np.isclose(found, s.estimate + side * 1.96 * s.error, 0, s.error / 4).any()


@check("confint_default")
def _(s, function):
    found = function(s.fit).loc[s.slope]
    assert_allclose(found, s.estimate + qnorm([0.025, 0.975]) * s.error)


@check("coeftest")
def _(s, function):
    assert_allclose(function(s.fit).loc[s.slope].iloc[:2], [s.estimate, s.error])


@check("coefci")
def _(s, function):
    found = function(s.fit, df=math.inf).loc[s.slope]
    assert_allclose(found, s.estimate + qnorm([0.025, 0.975]) * s.error)


@check("linearHypothesis")
def _(s, function):
    found = function(s.fit, f"{s.slope} = 0.1", test="Chisq")["Chisq"].iloc[1]
    assert found == approx(((s.estimate - 0.1) / s.error) ** 2)


@check("deltaMethod")
def _(s, function):
    found = function(s.fit, f"exp(`{s.slope}`)").iloc[0]
    assert_allclose(found.iloc[:2], math.exp(s.estimate) * np.array([1, s.error]))


@check("glht")
def _(s, function):
    found = function(s.fit, [f"2 * {s.slope} = 0"])
    assert_allclose([coef(found).iloc[0], vcov(found).iloc[0, 0]], [2 * s.estimate, 4 * s.error**2])


@check("waldtest")
def _(s, function):
    assert p_value(function(s.fit, s.smaller, test="Chisq"), 1) == approx(s.p_value_of_z)


@check("logLik")
def _(s, function):
    assert function(s.fit).df > function(s.smaller).df
    df = function(s.fit).df - function(s.smaller).df
    assert pchisq(s.ratio_of_z, df, lower_tail=False) == approx(s.p_value_of_z, abs=0.03)


@check("AIC", "BIC")
def _(s, function):
    found = function(s.fit)
    penalty = 2 if function is AIC else math.log(nobs(s.fit))
    assert found == approx(-2 * logLik(s.fit) + penalty * logLik(s.fit).df)


@check("lrtest")
def _(s, function):
    assert function(s.fit, s.smaller)["Chisq"].iloc[1] == approx(s.ratio_of_z)


@check("anova")
def _(s, function):
    found = p_value(function(s.smaller, s.fit), 1)
    assert found == approx(s.p_value_of_z, abs=0.03) if s.has_estimates else found > 0.01


@check("Anova")
def _(s, function):
    assert p_value(function(s.fit), "z") == approx(s.p_value_of_z, abs=0.03)


@check("drop1")
def _(s, function):
    assert p_value(function(s.fit, test="Chisq"), "z") == approx(s.p_value_of_z, abs=0.03)


@check("add1")
def _(s, function):
    found = function(s.smaller, "~ . + z", test="Chisq")
    assert p_value(found, "z") == approx(s.p_value_of_z, abs=0.03)


@check("step", "stepAIC")
def _(s, function):
    chosen = function(s.fit, trace=0, k=5)
    assert "x" in chosen.terms.term_labels and "z" not in chosen.terms.term_labels


@check("extractAIC")
def _(s, function):
    larger, smaller = (function(fit).iloc[1] for fit in (s.fit, s.smaller))
    assert larger - smaller == approx(AIC(s.fit) - AIC(s.smaller), abs=1e-5)


@check("update")
def _(s, function):
    half = table().iloc[::2]
    assert_allclose(fitted_values(function(s.fit, data=half)), fitted_values(s.model.fit(half)))


def fitted_values(fit):
    return np.asarray(fitted(fit), float)


@check("predict")
def _(s, function):
    new = table().iloc[::-7]
    assert_same_rows(function(s.fit, new), function(s.fit).loc[new.index])


def assert_same_rows(found, own):
    assert found.index.equals(own.index)
    assert list(found) == (approx(list(own)) if found.dtype.kind == "f" else list(own))


@check("fitted")
def _(s, function):
    found = function(s.fit)
    assert found.index.equals(table().index)
    if s.model.fitted_type is not None:
        assert_allclose(found, predict(s.fit, **s.model.fitted_type))


@check("residuals")
def _(s, function):
    found = function(s.fit)
    assert found.index.equals(table().index)
    assert (np.abs(found.mean()) < found.std() / 2).all()


@check("emmeans")
def _(s, function):
    found = pairs(function(s.fit, "x", at=dict(x=[1, 0]), **s.model.means_options))
    if not s.model.means_options:
        assert_allclose(
            [found["estimate"].iloc[0], found["SE"].iloc[0]], [s.estimate, s.error], 0.02
        )


@check("emtrends")
def _(s, function):
    found = function(s.fit, "g", var="x", **s.model.means_options)
    if not s.model.means_options:
        assert_allclose(found["x.trend"], s.estimate)


@check("sandwich", "vcovHC", "NeweyWest")
def _(s, function):
    assert function(s.fit).loc[s.slope, s.slope] ** 0.5 == approx(s.error, rel=0.5)


@check("vcovCL")
def _(s, function):
    alone = function(s.fit, np.arange(ROWS), "HC0", cadjust=False)
    assert_allclose(alone, sandwich(s.fit), atol=1e-14)
    twice = s.model.fit(table().iloc[np.arange(ROWS).repeat(2)].reset_index())
    assert_allclose(function(twice, "~ index", "HC0", cadjust=False), alone, 0.05, 1e-4)


@check("vif")
def _(s, function):
    found = np.asarray(function(s.fit))
    assert found.min() >= 1 and found.reshape(len(found), -1)[:, 0].max() < 1.5


@check("hatvalues")
def _(s, function):
    assert function(s.fit).sum() == approx(s.fit.rank)


@check("cooks_distance")
def _(s, function):
    found = function(s.fit)
    assert found.min() >= 0 and 0.2 < found.sum() < 5


@check("rstandard", "rstudent")
def _(s, function):
    assert function(s.fit).std() == approx(1, abs=0.3)


@check("dfbeta")
def _(s, function):
    changes = function(s.fit)[s.slope]
    assert (changes**2).sum() ** 0.5 == approx(s.error, rel=0.3)
    row = changes.abs().idxmax()
    assert changes[row] * (s.estimate - coef(s.model.fit(table().drop(row)))[s.slope]) > 0


@check("simulate")
def _(s, function):
    found = function(s.fit, 50, seed=1)
    assert found.index.equals(table().index)
    assert np.mean(found.to_numpy(float)) == approx(fitted(s.fit).mean(), abs=0.25)


@check("tidy")
def _(s, function):
    found = function(s.fit)
    assert len(found) > 2 and "statistic" in found
    if "estimate" in found:
        found = function(s.fit, conf_int=True)
        row = found[np.isclose(found["estimate"].to_numpy(float), s.estimate)].iloc[0]
        assert row["std.error"] == approx(s.error)
        assert row["conf.low"] < s.estimate < row["conf.high"]


@check("glance")
def _(s, function):
    assert function(s.fit)["nobs"].item() in (ROWS, nobs(s.fit))


@check("augment")
def _(s, function):
    assert_same_rows(function(s.fit)[".fitted"], predict(s.fit))


@check("stargazer")
def _(s, function):
    shown = str(function(s.fit, type="text"))
    assert f"{s.estimate:.3f}" in shown and f"({s.error:.3f})" in shown


@check("plot", "plot_bands", "termplot")
def _(s, function):
    import matplotlib.pyplot as plt

    function(s.fit, *["x"] * (function is plot_bands))
    assert any(ax.has_data() for ax in plt.gcf().axes)


@check("bptest", "dwtest", "resettest")
def _(s, function):
    assert 0 <= function(s.fit).p_value <= 1
