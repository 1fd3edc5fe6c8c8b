"""`ivreg` with its printed summary, beside R's ivreg, and fixest for its errors alone."""

import math
import os

import numpy as np
import pandas as pd

from benchmarks.r_session import RSession
from benchmarks.timing import milliseconds, peak_megabytes, seconds, show
from rlike import coef, ivreg, summary

SHAPES = [(50, 2), (1_000_000, 2), (1_000_000, 10)]  # Rows, and exogenous regressors.


def market(rows, count):
    random = np.random.default_rng(1)
    names = [*(f"x{place}" for place in range(count)), "z1", "z2"]
    data = pd.DataFrame({name: random.normal(size=rows) for name in names})
    shock = random.normal(size=rows)
    data["p"] = data.z1 + data.z2 + shock + random.normal(size=rows)
    return data.assign(y=data.p + data.x0 + shock + random.normal(size=rows))


def _measure(r, rows, count):
    data = market(rows, count)
    left = "y ~ " + " + ".join(data.filter(like="x"))
    formula, peers = f"{left} | p | z1 + z2", [None, None]

    def ours():
        return str(summary(ivreg(formula, data)))

    time = seconds(ours)
    if r:
        r.load(data)
        peers[0] = r.seconds(f'se(m <<- feols({left} | p ~ z1 + z2, d, vcov = "iid"))')
        if not math.isclose(r.numbers("coef(m)")[1], coef(ivreg(formula, data))["p"]):
            raise SystemExit(f"fixest and rlike disagree on {formula}.")
        peers[1] = r.seconds(f"print(summary(ivreg({formula}, data = d)))")
    ratio = f"{min(peers) / time:.1f}x" if r else ""
    return [
        f"{rows:,} x {count + 1}",
        *map(milliseconds, (time, *peers)),
        ratio,
        peak_megabytes(ours),
    ]


def run():
    r = RSession.start()
    if r and r.has("fixest") and r.has("ivreg"):
        r.run(f"setFixest_nthreads({os.cpu_count()})")
    else:
        r = None
    headers = ["Workload", "rlike", "fixest", "ivreg", "Ratio", "Peak MB"]
    show("ivreg with its printed summary, in ms", [_measure(r, *one) for one in SHAPES], headers)
