"""`nls` with its printed summary, beside R and SciPy; and the self-starting models against R's."""

import warnings

import numpy as np
import pandas as pd
from scipy.optimize import curve_fit

import rlike
from benchmarks.basics import compare
from benchmarks.r_session import RSession
from benchmarks.timing import milliseconds, peak_megabytes, seconds, show
from rlike import RlikeError, coef, deviance, loess, nls, summary

FORMULA = "y ~ A + (B - A)/(1 + exp((xmid - x)/scal))"
START = {"A": 0.5, "B": 4.0, "xmid": 0.0, "scal": 1.0}
_R_START = "list(" + ", ".join(f"{name} = {value}" for name, value in START.items()) + ")"


def logistic(x, A, B, xmid, scal):
    return A + (B - A) / (1 + np.exp((xmid - x) / scal))


def simulated(rows):
    random = np.random.default_rng(1)
    x = random.uniform(-4, 4, rows)
    return pd.DataFrame({"x": x, "y": logistic(x, 1, 5, 0.5, 0.8) + random.normal(0, 0.2, rows)})


def _row(r, rows, formula, start):
    data = simulated(rows)
    x, y = data["x"].to_numpy(), data["y"].to_numpy()

    def ours():
        return str(summary(nls(formula, data, start)))

    in_r = None
    if r and (start or rows < 100_000):  # R's self-start takes a minute on many rows.
        r.load(data)
        in_r = r.seconds(f"print(summary(nls({formula}, d{f', {_R_START}' * bool(start)})))")
    in_scipy = seconds(lambda: curve_fit(logistic, x, y, [*start.values()])) if start else None
    time = seconds(ours)
    ratios = [f"{peer / time:.1f}x" if peer else "" for peer in (in_r, in_scipy)]
    name = f"{rows:,} rows" + ("" if start else ", self-starting")
    return [name, *map(milliseconds, (time, in_r, in_scipy)), *ratios, peak_megabytes(ours)]


AFTER_A_FIT = [
    *("summary(m)", "predict(m, d)", "residuals(m)", "logLik(m)", "vcov(m)"),
    ("confint(m)", "print(suppressMessages(confint(m)))"),
    ('loess("y ~ x", d)', "print(loess(y ~ x, d))"),
    ("predict(smooth, d, se=True)", "print(predict(smooth, d, se = TRUE))"),
]


def run():
    r = RSession.start()
    starts = (FORMULA, START), ("y ~ SSfpl(x, A, B, xmid, scal)", None)
    show(
        "A four-parameter logistic with its printed summary (SciPy: the fit alone), in ms",
        [_row(r, rows, *start) for rows in (40, 500_000) for start in starts],
        ["", "rlike", "R", "SciPy", "Against R", "Against SciPy", "Peak MB"],
    )
    d = simulated(1000)
    if r:
        r.load(d)
        r.run(f"m <- nls({FORMULA}, d, {_R_START}); smooth <- loess(y ~ x, d)")
    scope = vars(rlike) | {"d": d, "m": nls(FORMULA, d, START), "smooth": loess("y ~ x", d)}
    compare(r, "After a curve, 1,000 rows", AFTER_A_FIT, scope)


def _true_values(random, reach):
    """For each model, parameters that put its bend somewhere in x from 0 to `reach`."""
    draw = random.uniform
    top, rate = 10 ** draw(-2, 3), np.log(draw(1.5, 10) / reach)
    middle, width = reach * draw(0.2, 0.8), reach * draw(0.04, 0.2)
    power, low = draw(0.8, 5), top * draw(-0.5, 2.5)
    return {
        "SSmicmen": {"Vm": top, "K": reach * 10 ** draw(-1.5, 0)},
        "SSlogis": {"Asym": top, "xmid": middle, "scal": width * random.choice([1, 1, -1])},
        "SSfpl": {"A": low, "B": top, "xmid": middle, "scal": width},
        "SSasymp": {"Asym": top, "R0": low, "lrc": rate},
        "SSasympOff": {"Asym": top, "lrc": rate, "c0": reach * draw(-0.1, 0.1)},
        "SSasympOrig": {"Asym": top, "lrc": rate},
        "SSgompertz": {"Asym": top, "b2": draw(1, 10), "b3": np.exp(-np.exp(rate))},
        "SSweibull": {
            "Asym": top,
            "Drop": top * draw(0.5, 1),
            "lrc": -power * np.log(middle),
            "pwr": power,
        },
        "SSbiexp": {"A1": top, "lrc1": rate + 1.2, "A2": top * draw(0.1, 1), "lrc2": rate - 1.2},
        "SSfol": {"lKe": rate - 1, "lKa": rate + draw(0.3, 2), "lCl": draw(-4, 1)},
    }


def random_curves(count, seed=1):
    """A model's name, its formula and data, on even, random or diluted x, with 0.5-10% noise."""
    random = np.random.default_rng(seed)
    for number in range(count):
        reach, rows = 10 ** random.uniform(-1, 3), random.integers(8, 60)
        name, values = list(_true_values(random, reach).items())[number % 10]
        designs = (
            np.linspace(0, 1, rows),
            random.uniform(size=rows),
            np.resize(0.6 ** np.arange(8), rows),
        )
        x = reach * designs[random.integers(3)]
        inputs = {"Dose": 4.0} if name == "SSfol" else {}
        y = np.asarray(getattr(rlike, name)(*inputs.values(), x, **values))
        y = y + random.normal(0, np.ptp(y) * 10 ** random.uniform(-2.3, -1), rows)
        formula = f"y ~ {name}({', '.join([*inputs, 'x', *values])})"
        yield name, formula, pd.DataFrame({"x": x, "y": y} | inputs)


def agreement(count=500, seed=1):
    r, counts = RSession.start(), {}
    for name, formula, data in random_curves(count, seed) if r else ():
        r.load(data)
        found = f"{{m <- nls({formula}, d); c(deviance(m), coef(m), sqrt(diag(vcov(m))))}}"
        in_r = r.numbers(f"tryCatch({found}, error = function(e) numeric())")
        try:
            with warnings.catch_warnings(action="ignore"):
                fit = nls(formula, data)
        except RlikeError:
            fit = None
        outcome = np.array([1, bool(in_r), bool(fit), bool(in_r) and not fit, 0, 0, 0])
        if in_r and fit:
            estimates, errors = np.reshape(in_r[1:], (2, -1))
            is_same = (np.abs(coef(fit).to_numpy() - estimates) < 0.01 * errors).all()
            outcome[4 if is_same else 5 if deviance(fit) < in_r[0] * (1 - 1e-7) else 6] = 1
        counts[name] = counts.get(name, 0) + outcome
    counts["All"] = sum(counts.values(), np.zeros(7, dtype=int))
    headers = ["", "Curves", "R converges", "rlike converges", "Only R"]
    headers += ["Same estimates", "A lower minimum", "Other"]
    show("Self-starting models", [[name, *map(str, one)] for name, one in counts.items()], headers)


if __name__ == "__main__":
    run()
    agreement()
