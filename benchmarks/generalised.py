"""`glm` with its printed summary, and what follows it, beside its peers."""

import contextlib
import importlib.util
import io

import numpy as np
import pandas as pd

from benchmarks.r_session import RSession
from benchmarks.timing import milliseconds, peak_megabytes, seconds, show
from rlike import anova, confint, glm, step, summary

_SLOW = 5_000_000  # From this many cells of X, only the quick peers run.


def logistic(rows, numerics, levels=0):
    random = np.random.default_rng(1)
    data = pd.DataFrame({f"x{place}": random.normal(size=rows) for place in range(numerics)})
    eta = data.to_numpy() @ random.normal(size=numerics) / numerics**0.5 - 0.5
    if levels:
        codes = random.integers(levels, size=rows)
        data["g"], eta = (
            pd.Categorical.from_codes(codes, list("abcdefgh")[:levels]),
            eta + codes / 8,
        )
    return data.assign(y=random.binomial(1, 1 / (1 + np.exp(-eta))).astype(float)), "binomial"


def counts(rows, sizes=(40, 20, 6)):
    random = np.random.default_rng(2)
    data = pd.DataFrame({"x0": random.normal(size=rows), "x1": random.uniform(size=rows)})
    eta = 0.2 * data["x0"] - 0.3 * data["x1"]
    for place, size in enumerate(sizes):
        codes = random.integers(size, size=rows)
        data[f"g{place}"] = pd.Categorical.from_codes(codes, [f"l{one}" for one in range(size)])
        eta += random.normal(0, 0.3, size)[codes]
    return data.assign(y=random.poisson(np.exp(eta)).astype(float)), "poisson"


WORKLOADS = {
    "250 x 4, logistic": lambda: logistic(250, 4),
    "50,000 x 8 and a factor, logistic": lambda: logistic(50_000, 8, 4),
    "1,000,000 x 20, logistic": lambda: logistic(1_000_000, 20),
    "600,000, Poisson, factors of 40, 20, 6": lambda: counts(600_000),
}


def formula_of(data):
    return "y ~ " + " + ".join(data.columns.drop("y"))


def _python_peers(data, family, is_large):
    formula, peers = formula_of(data), {}
    if importlib.util.find_spec("glum"):
        import glum

        model = glum.GeneralizedLinearRegressor(family=family, alpha=0, drop_first=True)
        predictors = data.drop(columns="y")
        peers["glum"] = lambda: model.fit(predictors, data["y"])  # It prints no errors.
    if not is_large:
        import statsmodels.api as sm

        kind = getattr(sm.families, family.title())()
        peers["statsmodels"] = lambda: str(
            sm.GLM.from_formula(formula, data, family=kind).fit().summary()
        )
    return {name: seconds(run) for name, run in peers.items()}


def _r_peers(r, data, family, is_large):
    formula = formula_of(data)
    factors = " + ".join(data.select_dtypes("category"))
    absorbed = formula_of(data.select_dtypes("number")) + (f" | {factors}" if factors else "")
    calls = {
        "fixest": f"feglm({absorbed}, d, '{family}')",
        "fastglm": f"fastglm(model.matrix({formula}, d), d$y, {family}(), method = 2)",
        "speedglm": f"speedglm({formula}, d, family = {family}())",
        "stats": f"glm({formula}, {family}, d)",
    }
    r.load(data)
    chosen = [name for name in list(calls)[: 1 if is_large else None] if r.has(name)]
    return {f"R's {name}": r.seconds(f"print(summary({calls[name]}))") for name in chosen}


def _fit_row(r, name):
    data, family = WORKLOADS[name]()
    formula = formula_of(data)

    def run():
        return str(summary(glm(formula, family, data)))

    is_large = len(data) * glm(formula, family, data).rank > _SLOW
    ours, peers = seconds(run), _python_peers(data, family, is_large)
    peers |= _r_peers(r, data, family, is_large) if r else {}
    best = min(peers, key=peers.get)
    ratio, memory = f"{peers[best] / ours:.1f}x", peak_megabytes(run)
    return [name, milliseconds(ours), best, milliseconds(peers[best]), ratio, memory]


def _following_rows(r, rows):
    data, family = logistic(rows, 6, 4)
    fit = glm(formula_of(data), family, data)
    if r:
        r.load(data)
        r.run(f"m <- glm({formula_of(data)}, {family}, d)")
    for function in (confint, anova, step):
        with contextlib.redirect_stdout(io.StringIO()):
            ours = seconds(lambda: print(function(fit)))  # noqa: B023
        theirs = r and r.seconds(f"print(suppressMessages({function.__name__}(m)))")
        ratio = f"{theirs / ours:.1f}x" if r else ""
        yield [function.__name__, f"{rows:,}", milliseconds(ours), milliseconds(theirs), ratio]


def run():
    r = RSession.start()
    headers = ["glm and summary", "rlike, ms", "Fastest peer", "ms", "Ratio", "Peak MB"]
    show("Generalised linear models", [_fit_row(r, name) for name in WORKLOADS], headers)
    rows = [row for size in (250, 5_000) for row in _following_rows(r, size)]
    show("After a logistic fit", rows, ["Call", "Rows", "rlike, ms", "R, ms", "Ratio"])


if __name__ == "__main__":
    run()
