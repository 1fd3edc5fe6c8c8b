"""Joint tests, robust covariances, checks and ANOVA, each beside the same call in R.

Results are printed in both. Run it with `python -m benchmarks.joint_tests`.
"""

import re
import time
import warnings
from functools import partial

import numpy as np
import pandas as pd

import rlike
from benchmarks.large_factors import panel
from benchmarks.r_session import RSession
from benchmarks.timing import milliseconds, peak_megabytes, show
from benchmarks.workloads import simulated

FITS = {
    "m": 'lm("y ~ x1 + x2 + x3 + x4 + f1", d)',
    "small": 'lm("y ~ x1 + x2", d)',
    "a": 'aov("y ~ f1 * f2", d)',
    "several": 'lm("cbind(y, x1) ~ x2 + f1", d)',
    "joint": 'manova("cbind(y, x1, x2) ~ f1 * f2", d)',
    "v": "vcov(m)",
}
CALLS = [
    'linearHypothesis(m, ["x1 = x2", "x3 = 0"])',
    'linearHypothesis(m, ["x1 = x2", "x3 = 0"], white_adjust="hc3")',
    "waldtest(small, m, vcov=vcovHC)",
    "lrtest(small, m)",
    "coefci(m, vcov=vcovHC)",
    "Anova(m, white_adjust=True)",
    'matchCoefs(m, "x")',
    "stepAIC(m, trace=0)",
    "diag(v)",
    "sandwich(m)",
    "hccm(m)",
    "vcovHC(m)",
    'vcovHC(m, type="HC4")',
    "NeweyWest(m)",
    "bwNeweyWest(m)",
    'vcovCL(m, "~ firm")',
    'vcovCL(m, "~ firm", type="HC2")',
    "bgtest(m, order=2)",
    "resettest(m)",
    "ncvTest(m)",
    "outlierTest(m)",
    'leveneTest("y ~ f1 * f2", d)',
    'dwtest(m, order_by="~ x1", data=d)',
    "summary(influence_measures(m))",
    'model_tables(a, "means")',
    "summary(a, split=dict(f1=dict(first=1, second=2)))",
    'summary(manova("cbind(y, x1, x2) ~ f1 * f2", d), test="Wilks")',
    'aov("y ~ f1 * f2", d)',
    'lm("cbind(y, x1) ~ x2 + f1", d)',
    *(f"{name}(several)" for name in ("anova", "Manova", "vcov", "confint", "summary")),
    *("summary_manova(joint)", "summary_aov(joint)", "summary_lm(a)", "head(simulate(m))"),
]
PANEL = 'lm("y ~ x0 + x1 + x2 + x3 + factor(g0) + factor(g1)", d)'
AFTER_PANEL = [
    *("anova(m)", 'drop1(m, test="F")', "joint_tests(m)", 'vcovHC(m, "HC1")', "vcovHC(m)"),
    *('vcovCL(m, "~ g0")', 'vcovCL(m, "~ g0 + g1")'),
]
# Rows, numeric columns, each factor's levels, a fit, and what follows it.
WIDE = [
    (10**6, 4, (15_000, 20), PANEL, AFTER_PANEL),
    (10**6, 1, (300,), 'lm("y ~ x0 + factor(g0)", d)', ["dwtest(m)", "vcovCL(m)"]),
    (2000, 500, (), 'lm("y ~ .", d)', ["drop1(m)"]),
    (2000, 200, (), 'lm("sin(1000 * y) ~ .", d)', ["step(m, trace=0)"]),
]
REPEATED = 'summary(aov("y ~ group * a * b + Error(subject / (a * b))", d))'
_BUDGET = 0.25  # Seconds of repeats for each figure, since there are many.


def _in_r(code):
    code = re.sub(r'"([^"]*~[^"]*)"', r"\1", code).replace("[", "c(").replace("]", ")")
    return code.replace("_", ".").replace("dict(", "list(").replace("True", "TRUE")


def _best(run):
    times = []
    while not times or (times[0] < 3 and (len(times) < 3 or sum(times[1:]) < _BUDGET)):
        times.append(run())
    return min(times)


def _ours(code, scope):
    start = time.perf_counter()
    eval(code, scope)
    return time.perf_counter() - start


def _time(r, data, calls, fits):
    """For each call: our time, R's, and the ratio."""
    scope = vars(rlike) | {"d": data}
    for name, code in fits.items():
        scope[name] = eval(code, scope)
    if r:
        r.load(data)
        r.run("; ".join(f"{name} <- {_in_r(code)}" for name, code in fits.items()) or "0")
    for call in calls:
        ours = _best(partial(_ours, compile(f"str({call})", "<benchmark>", "eval"), scope))
        # This summary prints by itself.
        shown = _in_r(call) if "influence" in call else f"print({_in_r(call)})"
        timed = f"sink(nullfile()); t <- Sys.time(); {shown}; t <- Sys.time() - t; sink()"
        theirs = r and _best(lambda timed=timed: r.numbers(f'{timed}; as.numeric(t, "secs")')[0])
        yield [milliseconds(ours), milliseconds(theirs), f"{theirs / ours:.1f}x" if r else ""]


def _regression(rows):
    data = simulated(rows, 4, (4, 2))
    return data.assign(firm=np.arange(rows) % round(rows**0.75 / 2))


def _repeated(subjects, kept=1.0):
    random = np.random.default_rng(1)
    cells = pd.MultiIndex.from_product([range(subjects), range(4), range(3)])
    data = cells.to_frame(index=False, name=["subject", "a", "b"])
    data = data.assign(group=data["subject"] % 2).astype("category")
    data["y"] = random.normal(size=len(data))
    return data[random.uniform(size=len(data)) < kept]


def _wide(rows, numerics, levels, fit, calls):
    scope = vars(rlike) | {"d": panel(rows, numerics, levels)}
    scope["m"] = eval(fit, scope)
    shape = f"{rows:,} x {numerics}" + "".join(f", {count:,} levels" for count in levels)
    for call in (fit, *calls):
        best, peak = _best(partial(_ours, call, scope)), peak_megabytes(partial(eval, call, scope))
        yield [shape, f"`{call}`", milliseconds(best), peak]


def run():
    warnings.simplefilter("ignore")
    r = RSession.start()
    if r and not all(r.has(package) for package in ("car", "lmtest", "sandwich", "MASS")):
        r = None
    columns = [list(_time(r, _regression(rows), CALLS, FITS)) for rows in (50, 100_000)]
    rows = [[f"`{call}`", *one, *other] for call, one, other in zip(CALLS, *columns, strict=True)]
    show("In ms", rows, ["Call", "rlike, 50 rows", "R", "Ratio", "100,000 rows", "R", "Ratio"])
    rows = [
        [
            f"{subjects:,}",
            f"{1 - kept:.0%}",
            *next(_time(r if subjects <= 100 else None, _repeated(subjects, kept), [REPEATED], {})),
        ]
        for subjects, kept in ((12, 1), (100, 1), (5000, 1), (5000, 0.9), (50_000, 1))
    ]
    show(f"`{REPEATED}`, in ms", rows, ["Subjects", "Missing", "rlike", "R", "Ratio"])
    rows = [row for shape in WIDE for row in _wide(*shape)]
    show("Wide fits, without printing", rows, ["Data", "Call", "ms", "Peak MB"])


if __name__ == "__main__":
    run()
