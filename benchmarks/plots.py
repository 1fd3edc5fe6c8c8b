"""Each plot saved as a PNG, and the numbers behind plots and reports beside R's."""

import io
import re
import time

import numpy as np
import pandas as pd

import rlike
from benchmarks.basics import printing
from benchmarks.r_session import RSession
from benchmarks.timing import milliseconds, seconds, show

PLOTS = [
    "plot(d.x, d.y)",
    'plot("y ~ x", d, col="g", pch="h")',
    'plot(d.y, type="l")',
    'plot(d.y, type="h")',
    "plot(d.x, d.y); lines(lowess(d.x, d.y)); rug(d.x)",
    "plot(d.x, d.y); segments(d.x, d.y, y1=d.z)",
    "plot(density(d.y))",
    "hist(d.y)",
    "plot(ecdf(d.y))",
    'mosaicplot("~ g + h", d, shade=True)',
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
# Each call, and the package that R needs for it. Results on few rows are printed in both.
NUMBERS = {
    "lowess(d.x, d.y)": "stats",
    "density(d.y)": "stats",
    'density(d.y, bw="SJ")': "stats",
    "acf(d.y, plot=False)": "stats",
    "pacf(d.y, plot=False)": "stats",
    "hist(d.y, plot=False)": "graphics",
    "boxplot(d.y, plot=False)": "graphics",
    'boxplot("y ~ g", d, plot=False)': "graphics",
    "qqnorm(d.y, plot_it=False)": "stats",
    "qqplot(d.x, d.y, plot_it=False)": "stats",
    "jitter(d.y)": "base",
    "boxcox(positive, plotit=False)": "MASS",
    "termplot(m, plot=False)": "stats",
    "tidy(m)": "broom",
    "glance(m)": "broom",
    "augment(m)": "broom",
    'stargazer(m, positive, type="text")': "stargazer",
}
# The input of these does not grow with the rows.
SMALL_ONLY = {
    "barplot(table(d.g, d.h), plot=False)": "graphics",
    "rgb(0, 0.5, 1, 0.3)": "grDevices",
    "gray(0.5)": "grDevices",
    "rainbow(7)": "grDevices",
    'adjustcolor("red", 0.3)': "grDevices",
    "tidy(anova(m))": "broom",
    "kable(anova(m))": "knitr",
}
FITS = 'm = lm("y ~ x + z + g", d); positive = lm("exp(y) ~ x", d)'


def _data(rows):
    random = np.random.default_rng(1)
    x, z, noise = random.normal(size=(3, rows))
    g, h = (pd.Categorical.from_codes(random.integers(0, 3, rows), [*"abc"]) for _ in range(2))
    return pd.DataFrame({"x": x, "z": z, "g": g, "h": h, "y": x + z + g.codes + noise})


def _plots():
    import matplotlib.pyplot as plt

    def draw(code, scope):
        start = time.perf_counter()
        exec(code, scope)
        plt.savefig(io.BytesIO(), format="png")
        plt.close("all")
        return time.perf_counter() - start

    small, large = _scope(50), _scope(10**6)
    for scope in (small, large):
        scope["logit"] = rlike.glm("y > 1 ~ x + z + g", rlike.binomial, scope["d"])
    rows = []
    for code in PLOTS:  # Once each on many rows, where they take up to seconds.
        times = min(draw(code, small) for _ in range(3)), draw(code, large)
        rows.append([f"`{code}`", *map(milliseconds, times)])
    show("Saved as PNG, in ms", rows, ["Plot", "50 rows", "1,000,000 rows"])


def _scope(rows):
    scope = vars(rlike) | {"d": _data(rows)}
    exec(FITS, scope)
    return scope


def _in_r(python):
    unquoted = re.sub(r'"([^"]*~[^"]*)"', r"\1", python)
    return re.sub(r"\bd\.", "d$", unquoted).replace("False", "FALSE").replace("_", ".")


def _numbers():
    r, rows = RSession.start(), []
    for size, calls in ((50, NUMBERS | SMALL_ONLY), (10**6, NUMBERS)):
        scope, is_printed = _scope(size), size == 50
        if r:
            r.load(scope["d"])
            r.run(_in_r(FITS))
        for call, package in calls.items():
            shown = call if is_printed else f"type({call})"
            ours, theirs = seconds(printing(shown, scope)), None
            if r and r.has(package):
                theirs = r.seconds(f"print({_in_r(call)})" if is_printed else _in_r(call))
            ratio = f"{theirs / ours:.1f}x" if theirs else ""
            rows.append([f"`{call}`", f"{size:,}", milliseconds(ours), milliseconds(theirs), ratio])
    show("In ms", rows, ["Call", "Rows", "rlike", "R", "Ratio"])


def run():
    _plots()
    _numbers()
