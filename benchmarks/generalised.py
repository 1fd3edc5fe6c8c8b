"""`glm` with its printed summary, and what follows it, beside its peers."""

import contextlib
import importlib.util
import io

import numpy as np
import pandas as pd

import rlike
from benchmarks.basics import compare
from benchmarks.r_session import RSession
from benchmarks.timing import milliseconds, peak_megabytes, seconds, show
from rlike import datasets, glm, lm, summary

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


TEXTBOOK = [
    ("am ~ wt", "binomial", "mtcars"),
    ("am ~ wt + hp", "binomial", "mtcars"),
    ("mpg ~ wt + hp", "Gamma", "mtcars"),
    ("breaks ~ wool + tension", "poisson", "warpbreaks"),
    ("low ~ age + lwt + factor(race) + smoke", "binomial", "birthwt"),
]


def _textbook_row(r, formula, family, name):
    """The two take turns, since the machine's speed drifts by more than they differ."""
    data, kind = getattr(datasets, name), getattr(rlike, family)
    r.load(data)
    times = [
        (
            seconds(lambda: str(summary(glm(formula, kind, data)))),
            r.seconds(f"print(summary(glm({formula}, {family}, d)))"),
        )
        for _ in range(5)
    ]
    ours, theirs = np.median(times, axis=0)
    steps, ratio = glm(formula, kind, data).iter, f"{theirs / ours:.2f}x"
    return [f"{name}, {formula}", family, steps, milliseconds(ours), milliseconds(theirs), ratio]


AFTER_A_FIT = [
    *("summary(m)", "anova(m)", "anova(small, m)", "drop1(m)", "Anova(m)"),
    *('add1(small, "~ . + x1 + g")', "confint_default(m)", "vcov(m)", "logLik(m)", "family(m)"),
    *("tidy(m)", "glance(m)", 'glm_nb("k ~ x0", d)'),
    ("confint(m)", "print(suppressMessages(confint(m)))"),
]
BY_ROW = ["predict(m)", "predict(m, d)", "fitted(m)", "residuals(m)", "weights(m)", "simulate(m)"]
STEP = ("silently(step, m)", "print(stats::step(m))")


def _silently(function, fit):
    with contextlib.redirect_stdout(io.StringIO()):
        return function(fit)


def _following(r, rows):
    d, family = logistic(rows, 6, 4)
    formula, d["k"] = formula_of(d), np.random.default_rng(3).negative_binomial(2, 0.3, rows)
    scope = {"d": d, "m": glm(formula, family, d), "small": glm("y ~ x0", family, d)}
    scope["silently"] = _silently
    if r and all(map(r.has, ("MASS", "car", "broom"))):
        r.load(d)
        r.run(f"m <- glm({formula}, {family}, d); small <- glm(y ~ x0, {family}, d)")
    else:
        r = None
    calls = [*AFTER_A_FIT, *BY_ROW, STEP]
    compare(r, f"After a logistic fit, {rows:,} rows", calls, vars(rlike) | scope)


def _large_factor_rows():
    """Each iteration should cost about what `lm` does."""
    data = counts(1_000_000, (15_000, 20))[0]
    formula = formula_of(data)
    linear = seconds(lambda: summary(lm(formula, data)).coefficients)
    ours = seconds(lambda: summary(glm(formula, "poisson", data)).coefficients)
    steps = glm(formula, "poisson", data).iter
    return [[milliseconds(linear), milliseconds(ours), steps, f"{ours / steps / linear:.1f}"]]


def run():
    r = RSession.start()
    headers = ["glm and summary", "rlike, ms", "Fastest peer", "ms", "Ratio", "Peak MB"]
    show("Generalised linear models", [_fit_row(r, name) for name in WORKLOADS], headers)
    if r:
        headers = ["glm and summary", "Family", "Iterations", "rlike, ms", "R, ms", "Ratio"]
        show("Textbook data", [_textbook_row(r, *one) for one in TEXTBOOK], headers)
    headers = ["lm, ms", "glm, ms", "Iterations", "Fits of lm in each"]
    show("1,000,000 rows, factors of 15,000 and 20", _large_factor_rows(), headers)
    for rows in (50, 250, 5_000):
        _following(r, rows)


if __name__ == "__main__":
    run()
