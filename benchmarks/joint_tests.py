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
from benchmarks.r_session import RSession
from benchmarks.timing import milliseconds, show
from benchmarks.workloads import simulated

FITS = {
    "m": 'lm("y ~ x1 + x2 + x3 + x4 + f1", d)',
    "small": 'lm("y ~ x1 + x2", d)',
    "a": 'aov("y ~ f1 * f2", d)',
}
CALLS = [
    'linearHypothesis(m, ["x1 = x2", "x3 = 0"])',
    'linearHypothesis(m, ["x1 = x2", "x3 = 0"], white_adjust="hc3")',
    "waldtest(small, m, vcov=vcovHC)",
    "lrtest(small, m)",
    "coefci(m, vcov=vcovHC)",
    "Anova(m, white_adjust=True)",
    "sandwich(m)",
    'vcovHC(m, type="HC4")',
    "NeweyWest(m)",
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
]
REPEATED = 'summary(aov("y ~ group * a * b + Error(subject / (a * b))", d))'
_BUDGET = 0.25  # Seconds of repeats for each figure, since there are many.


def _in_r(code):
    code = re.sub(r'"([^"]*~[^"]*)"', r"\1", code).replace("[", "c(").replace("]", ")")
    return code.replace("_", ".").replace("dict(", "list(").replace("True", "TRUE")


def _best(run):
    times = []
    while not times or (times[0] < 1 and (len(times) < 3 or sum(times[1:]) < _BUDGET)):
        times.append(run())
    return min(times)


def _ours(code, scope):
    start = time.perf_counter()
    eval(code, scope)
    return time.perf_counter() - start


def _time(r, data, calls, fits):
    """For each call: our time, R's, and the ratio."""
    scope = vars(rlike) | {"d": data}
    scope |= {name: eval(code, scope) for name, code in fits.items()}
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


def run():
    warnings.simplefilter("ignore")
    r = RSession.start()
    if r and not all(r.has(package) for package in ("car", "lmtest", "sandwich")):
        r = None
    columns = [list(_time(r, _regression(rows), CALLS, FITS)) for rows in (60, 100_000)]
    rows = [[f"`{call}`", *one, *other] for call, one, other in zip(CALLS, *columns, strict=True)]
    show("In ms", rows, ["Call", "rlike, 60 rows", "R", "Ratio", "100,000 rows", "R", "Ratio"])
    rows = [
        [
            f"{subjects:,}",
            f"{1 - kept:.0%}",
            *next(_time(r if subjects <= 100 else None, _repeated(subjects, kept), [REPEATED], {})),
        ]
        for subjects, kept in ((12, 1), (100, 1), (5000, 1), (5000, 0.9), (50_000, 1))
    ]
    show(f"`{REPEATED}`, in ms", rows, ["Subjects", "Missing", "rlike", "R", "Ratio"])


if __name__ == "__main__":
    run()
