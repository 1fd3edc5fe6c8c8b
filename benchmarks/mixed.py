"""`lmer` with its printed summary, beside lme4, mixedlm and mixedlm-rs."""

import importlib.util
import warnings

import numpy as np
import pandas as pd

import rlike
from benchmarks.basics import compare
from benchmarks.r_session import RSession
from benchmarks.timing import milliseconds, peak_megabytes, seconds, show
from rlike import lmer, summary
from rlike.datasets import sleepstudy


def simulated(rows, **levels):
    """Rows in no order, with an intercept and a slope for each group of the first factor."""
    random = np.random.default_rng(1)
    data = pd.DataFrame({"x": random.normal(size=rows)})
    data["y"] = 1 + data["x"] / 2 + random.normal(size=rows)
    for place, (name, count) in enumerate(levels.items()):
        codes = random.integers(count, size=rows)
        data[name] = pd.Categorical.from_codes(codes, [f"{name}{one}" for one in range(count)])
        data["y"] += random.normal(size=count)[codes]
        data["y"] += 0 if place else random.normal(size=count)[codes] * data["x"] / 2
    return data


def workloads():
    """A name, the data, the random terms, and those as mixedlm-rs takes them, if it does."""
    small = sleepstudy.set_axis(["y", "x", "g"], axis=1)
    yield "sleepstudy, a random slope", small, "(x | g)", "~x"
    yield "400,000 rows, 4,000 intercepts", simulated(400_000, g=4000), "(1 | g)", "~1"
    yield "150,000 rows, 6,000 slopes", simulated(150_000, g=6000), "(x | g)", "~x"
    crossed = simulated(60_000, g=2500, h=900)
    yield "60,000 rows, 2,500 crossed with 900", crossed, "(1 | g) + (1 | h)", None


def _mixedlm(formula, data, _):
    return str(importlib.import_module("mixedlm").lmer(formula, data).summary())


def _mixedlm_rs(_, data, effects):
    model = importlib.import_module("mixedlm_rs").mixedlm
    return str(model("y ~ x", data, groups=data["g"], re_formula=effects).fit().summary())


def _row(r, name, data, random, effects):
    formula, peers = f"y ~ x + {random}", dict.fromkeys(["lme4", "mixedlm", "mixedlm_rs"])

    def ours():
        return str(summary(lmer(formula, data)))

    if r:
        r.load(data)
        peers["lme4"] = r.seconds(f"print(summary(lmer({formula}, d)))")
    for package, peer in (("mixedlm", _mixedlm), ("mixedlm_rs", _mixedlm_rs)):
        if effects and importlib.util.find_spec(package):
            with warnings.catch_warnings(action="ignore"):
                peers[package] = seconds(lambda peer=peer: peer(formula, data, effects))
    time, best = seconds(ours), min(filter(None, peers.values()), default=None)
    ratio = f"{best / time:.1f}x" if best else ""
    return [name, *map(milliseconds, (time, *peers.values())), ratio, peak_megabytes(ours)]


AFTER_A_FIT = [
    *("summary(m)", "anova(m)", "drop1(m)", "ranova(m)", "Anova(m)", "fixef(m)", "VarCorr(m)"),
    *("ngrps(m)", "isSingular(m)", "REMLcrit(m)", "vcov(m)", "ranef(m)", "coef(m)"),
    *("predict(m)", "predict(m, d)", "fitted(m)", "residuals(m)", "simulate(m)"),
]
PROFILE = [("confint(m)", "print(suppressMessages(confint(m)))")]


def _following(r, rows, calls):
    d = simulated(rows, g=rows // 5)
    if r:
        r.load(d)
        r.run("m <- lmerTest::lmer(y ~ x + (1 | g), d)")
    scope = vars(rlike) | {"d": d, "m": lmer("y ~ x + (1 | g)", d)}
    compare(r, f"After a mixed fit, {rows:,} rows", calls, scope)


def run():
    r = RSession.start()
    r = r if r and r.has("lme4") else None
    headers = ["", "rlike", "lme4", "mixedlm", "mixedlm-rs", "Against the fastest", "Peak MB"]
    rows = [_row(r, *workload) for workload in workloads()]
    show("Mixed models: the fit and its printed summary, in milliseconds", rows, headers)
    r = r if r and r.has("lmerTest") and r.has("car") else None
    _following(r, 50, AFTER_A_FIT + PROFILE)
    _following(r, 50_000, AFTER_A_FIT)


if __name__ == "__main__":
    run()
