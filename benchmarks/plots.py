"""Each plot on a million rows, saved as a PNG, and the numbers behind plots beside R's."""

import io
import time
from functools import partial

import numpy as np
import pandas as pd

import rlike
from benchmarks.r_session import RSession
from benchmarks.timing import milliseconds, seconds, show

PLOTS = [
    "plot(d.x, d.y)",
    'plot("y ~ x", d, col="g", pch="h")',
    'plot(d.y, type="l")',
    'plot(d.x, d.y, type="l")',
    'plot(d.y, type="h")',
    'plot(d.x, d.y, type="n"); segments(d.x, d.y, d.z, d.x)',
    "plot(d.x, d.y); lines(lowess(d.x, d.y)); rug(d.x)",
    "plot(d.x, d.y); segments(d.x, d.y, y1=d.z)",
    "plot(density(d.y))",
    "hist(d.y)",
    'boxplot("y ~ g", d)',
    "barplot(table(d.g, d.h))",
    'matplot(d.x, d[["y", "z"]])',
    "interaction_plot(d.g, d.h, d.y)",
    "acf(d.y)",
    "qqnorm(d.y); qqline(d.y)",
    'pairs(d[["x", "y", "z"]])',
    "plot(m)",
    "plot(logit)",
    "plot_bands(m)",
    "termplot(m, se=True, partial_resid=True)",
    "avPlots(m)",
    "crPlots(m)",
    "qqPlot(m)",
]
NUMBERS = ["lowess(d$x, d$y)", "density(d$y)", "acf(d$y, plot=FALSE)", "hist(d$y, plot=FALSE)"]


def _data(rows):
    random = np.random.default_rng(1)
    x, z, noise = random.normal(size=(3, rows))
    g, h = (pd.Categorical.from_codes(random.integers(0, 3, rows), [*"abc"]) for _ in range(2))
    return pd.DataFrame({"x": x, "z": z, "g": g, "h": h, "y": x + z + g.codes + noise})


def _plots():
    import matplotlib.pyplot as plt

    data = _data(10**6)
    scope = vars(rlike) | {"d": data, "m": rlike.lm("y ~ x + z + g", data)}
    scope["logit"] = rlike.glm("y > 1 ~ x + z + g", rlike.binomial, data)

    def draw(code):
        exec(code, scope)
        plt.savefig(io.BytesIO(), format="png")
        plt.close("all")

    draw("plot([1])")
    rows = []
    for code in PLOTS:  # Once each: they take up to seconds.
        start = time.perf_counter()
        draw(code)
        rows.append([f"`{code}`", milliseconds(time.perf_counter() - start)])
    show("1,000,000 rows, saved as PNG", rows, ["Plot", "ms"])


def _numbers():
    r, rows = RSession.start(), []
    for size in (50, 10**6):
        scope = vars(rlike) | {"d": _data(size)}
        if r:
            r.load(scope["d"])
        for in_r in NUMBERS:
            code = compile(in_r.replace("$", ".").replace("FALSE", "False"), "<benchmark>", "eval")
            ours, theirs = seconds(partial(eval, code, scope)), r and r.seconds(in_r)
            ratio = f"{theirs / ours:.1f}x" if r else ""
            rows.append([f"`{in_r}`", f"{size:,}", milliseconds(ours), milliseconds(theirs), ratio])
    show("In ms", rows, ["Call", "Rows", "rlike", "R", "Ratio"])


def run():
    _plots()
    _numbers()
