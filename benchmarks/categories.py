"""`polr` and `multinom` with their printed summaries, and what follows them, beside their peers."""

import numpy as np
import pandas as pd

import rlike
from benchmarks.basics import compare
from benchmarks.r_session import RSession
from benchmarks.timing import milliseconds, peak_megabytes, seconds, show
from rlike import multinom, polr, summary

CLASSES = 5


def _predictors(random, rows, width):
    return pd.DataFrame({f"x{place}": random.normal(size=rows) for place in range(width)})


def _with_classes(data, codes):
    return data.assign(y=pd.Categorical.from_codes(codes, list("abcde")[:CLASSES]))


def ratings(rows, width):
    random = np.random.default_rng(1)
    data = _predictors(random, rows, width)
    latent = data.to_numpy() @ random.normal(size=width) / width**0.5 + random.logistic(size=rows)
    return _with_classes(data, np.searchsorted(np.linspace(-1.5, 1.5, CLASSES - 1), latent))


def choices(rows, width):
    random = np.random.default_rng(2)
    data = _predictors(random, rows, width)
    utilities = data.to_numpy() @ random.normal(size=(width, CLASSES)) / width**0.5
    return _with_classes(data, (utilities + random.gumbel(size=utilities.shape)).argmax(axis=1))


WORKLOADS = {
    "polr, 300 x 3": (polr, lambda: ratings(300, 3)),
    "polr, 200,000 x 10": (polr, lambda: ratings(200_000, 10)),
    "multinom, 300 x 3": (multinom, lambda: choices(300, 3)),
    "multinom, 100,000 x 10": (multinom, lambda: choices(100_000, 10)),
}
_R_PEERS = {
    polr: {"MASS": "MASS::polr({}, d, Hess = TRUE)", "ordinal": "ordinal::clm({}, data = d)"},
    multinom: {"nnet": "nnet::multinom({}, d, trace = FALSE)"},
}


def formula_of(data):
    return "y ~ " + " + ".join(data.columns.drop("y"))


def _statsmodels(data):
    import statsmodels.api as sm

    # Its quickest way: arrays, and the errors without the summary, which fits a null model too.
    y, x = data["y"].cat.codes.to_numpy(), sm.add_constant(data.drop(columns="y").to_numpy())
    return seconds(lambda: sm.MNLogit(y, x).fit(disp=False).bse)


def _fit_row(r, name):
    model, make = WORKLOADS[name]
    data = make()
    formula = formula_of(data)

    def run():
        return str(summary(model(formula, data)))

    ours, peers = seconds(run), {"statsmodels": _statsmodels(data)} if model is multinom else {}
    if r:
        r.load(data)
        for package, call in _R_PEERS[model].items():
            if r.has(package):
                peers[f"R's {package}"] = r.seconds(f"print(summary({call.format(formula)}))")
    best = min(peers, key=peers.get, default=None)
    beside = [best, milliseconds(peers[best]), f"{peers[best] / ours:.1f}x"] if best else [""] * 3
    return [name, milliseconds(ours), *beside, peak_megabytes(run)]


AFTER_A_FIT = [
    *("summary(m)", "drop1(m)", "Anova(m)", "poTest(m)", "predict(m, d)", "tidy(m)"),
    ("confint(m)", "print(suppressMessages(confint(m)))"),
    *("summary(k)", "Anova(k)", "confint(k)", "predict(k, d)", "tidy(k)"),
]


def _following(r, rows):
    d = ratings(rows, 4)
    formula = formula_of(d)
    if r and all(map(r.has, ("MASS", "nnet", "car", "broom"))):
        r.load(d)
        r.run(f"m <- polr({formula}, d, Hess = TRUE); k <- multinom({formula}, d, trace = FALSE)")
    else:
        r = None
    scope = vars(rlike) | {"d": d, "m": polr(formula, d), "k": multinom(formula, d)}
    compare(r, f"After polr (m) and multinom (k), {rows:,} rows", AFTER_A_FIT, scope)


def run():
    r = RSession.start()
    headers = ["Fit and summary", "rlike, ms", "Fastest peer", "ms", "Ratio", "Peak MB"]
    show("Ordered and unordered outcomes", [_fit_row(r, name) for name in WORKLOADS], headers)
    _following(r, 2_000)


if __name__ == "__main__":
    run()
