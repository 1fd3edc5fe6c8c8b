"""`glmer` with its printed summary, beside lme4, glmmTMB and glmm.

`python -m benchmarks.mixed_generalised all` also runs R on the large data, which takes minutes.
"""

import importlib.util
import sys
import warnings

import numpy as np
import pandas as pd

from benchmarks.r_session import RSession
from benchmarks.timing import milliseconds, peak_megabytes, seconds, show
from rlike import glmer, summary


def simulated(rows, family, slopes=False, **levels):
    """Rows in no order, with an intercept for each group of each factor."""
    random = np.random.default_rng(1)
    data = pd.DataFrame({"x": random.normal(size=rows), "z": random.normal(size=rows)})
    eta = 0.3 + data["x"] / 2 - data["z"] / 4
    for name, count in levels.items():
        codes = random.integers(count, size=rows)
        data[name] = pd.Categorical.from_codes(codes, [f"{name}{one}" for one in range(count)])
        intercepts, others = random.normal(size=(2, count))
        eta += (
            0.7 * intercepts[codes] + slopes * (0.15 * intercepts + 0.3 * others)[codes] * data["x"]
        )
    is_count = family == "poisson"
    data["y"] = (
        random.poisson(np.exp(eta)) if is_count else random.binomial(1, 1 / (1 + np.exp(-eta)))
    )
    return data


def workloads():
    """A name, the family, the random terms and the data."""
    yield "300 binary rows, 20 groups", "binomial", "(1 | g)", simulated(300, "binomial", g=20)
    data = simulated(200_000, "binomial", g=5000)
    yield "200,000 binary rows, 5,000 intercepts", "binomial", "(1 | g)", data
    data = simulated(50_000, "poisson", slopes=True, g=2000)
    yield "50,000 counts, 2,000 correlated slopes", "poisson", "(1 + x | g)", data
    data = simulated(20_000, "binomial", g=300, h=100)
    yield "20,000 binary rows, 300 crossed with 100", "binomial", "(1 | g) + (1 | h)", data


def _row(r, name, family, random, data):
    formula, peers = f"y ~ x + z + {random}", dict.fromkeys(["glmer", "glmmTMB", "glmm"])

    def ours():
        return str(summary(glmer(formula, data, family)))

    if r:
        r.load(data)
        for function in ("glmer", "glmmTMB"):
            peers[function] = r.seconds(f"print(summary({function}({formula}, d, {family})))")
    if importlib.util.find_spec("glmm"):
        fit = importlib.import_module("glmm").fit
        with warnings.catch_warnings(action="ignore"):
            peers["glmm"] = seconds(lambda: str(fit(data, formula, family).summary_object()))
    time, best = seconds(ours), min(filter(None, peers.values()), default=None)
    ratios = [f"{one / time:.1f}x" if one else "" for one in (peers["glmer"], best)]
    return [name, *map(milliseconds, (time, *peers.values())), *ratios, peak_megabytes(ours)]


def run(everything=False):
    r = RSession.start()
    r = r if r and r.has("lme4") and r.has("glmmTMB") else None
    rows = [_row(r if everything or len(one[3]) < 1000 else None, *one) for one in workloads()]
    headers = ["", "rlike", "lme4", "glmmTMB", "glmm", "Against lme4", "Against the fastest"]
    title = "Generalised mixed models: the fit and its printed summary, in milliseconds"
    show(title, rows, [*headers, "Peak MB"])


if __name__ == "__main__":
    run("all" in sys.argv[1:])
