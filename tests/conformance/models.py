"""Every model, on one table. In each, x and g matter and z is noise."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

import rlike
from tests.conformance.toy import lognormal

ROWS = 240


def table():
    random = np.random.default_rng(3)
    d = pd.DataFrame(random.normal(size=(ROWS, 3)), range(1, ROWS + 1), ["x", "z", "u"])
    d["g"], d["w"] = np.resize(["a", "b", "c"], ROWS), random.integers(1, 4, ROWS)
    d["site"] = np.repeat([f"s{one:02}" for one in range(20)], ROWS // 20)
    d["instrument"] = d.x + random.normal(size=ROWS) / 2
    eta = 0.5 * d.x + 0.6 * (d.g == "b") + np.repeat(random.normal(0, 0.5, 20), ROWS // 20)
    d["y"], d["positive"] = eta + d.u, np.exp(eta + d.u)
    d["count"] = random.poisson(np.exp(eta))
    d["spread"] = random.poisson(np.exp(eta) * random.gamma(2, 0.5, ROWS))
    d["grade"] = pd.cut(d.y, [-np.inf, -0.3, 0.7, np.inf], labels=["low", "mid", "high"])
    d["time"], d["status"] = random.exponential(np.exp(-eta)), random.random(ROWS) < 0.8
    return d


class Model(NamedTuple):
    function: Callable
    template: str  # {} is for the terms.
    slope: str = "x"  # The name of the coefficient of x.
    weights_repeat_rows: bool = True  # For the estimates, if not for their errors.
    runs_on_dask: bool = True
    fitted_type: dict | None = {"type": "response"}  # What `predict` needs, to give `fitted`.  # noqa: RUF012
    means_options: dict = {}  # noqa: RUF012

    def formula(self, terms="x + z + g"):
        return self.template.format(terms)

    def fit(self, data, terms="x + z + g", **arguments):
        return self.function(self.formula(terms), data=data, **arguments)


def _nls(terms, **arguments):
    parts = {"x": "x_slope * x", "z": "z_slope * z", "g": "sinh(shift * (g == 'b'))"}
    start = {"level": 0} | {
        {"x": "x_slope", "z": "z_slope", "g": "shift"}[one]: 0.1 for one in terms.split(" + ")
    }
    right = " + ".join(parts[one] for one in terms.split(" + "))
    return rlike.nls(f"y ~ level + {right}", start=start, **arguments)


def _loess(terms, **arguments):
    return rlike.loess(f"y ~ {terms.removesuffix(' + g')}", **arguments)


MODELS = {
    "lm": Model(rlike.lm, "y ~ {}"),
    "aov": Model(rlike.aov, "y ~ {}"),
    "glm": Model(partial(rlike.glm, family=rlike.poisson), "count ~ {}"),
    "glm_nb": Model(rlike.glm_nb, "spread ~ {}"),
    "lmer": Model(
        partial(rlike.lmer, REML=False), "y ~ {} + (1 | site)", weights_repeat_rows=False
    ),
    "glmer": Model(
        partial(rlike.glmer, family=rlike.poisson),
        "count ~ {} + (1 | site)",
        runs_on_dask=False,
    ),
    "coxph": Model(
        partial(rlike.coxph, ties="breslow"), "Surv(time, status) ~ {}", fitted_type={"type": "lp"}
    ),
    "survreg": Model(rlike.survreg, "Surv(time, status) ~ {}"),
    "polr": Model(rlike.polr, "grade ~ {}", fitted_type={"type": "probs"}),
    "multinom": Model(
        rlike.multinom,
        "grade ~ {}",
        "high:x",
        fitted_type={"type": "probs"},
        means_options={"mode": "latent"},
    ),
    "nls": Model(_nls, "{}", "x_slope", fitted_type={}),
    "loess": Model(_loess, "{}", weights_repeat_rows=False, runs_on_dask=False, fitted_type={}),
    "ivreg": Model(rlike.ivreg, "y ~ {} | instrument + z + g"),
    "toy": Model(lognormal, "positive ~ {}"),
}


@cache
def fitted_model(name, terms="x + z + g"):
    return MODELS[name].fit(table(), terms)


def variable_of(coefficient):
    return coefficient.rpartition(":")[2].removesuffix("_slope")
