"""`summary(lm(...)).coefficients` with large factors, beside peers that absorb them unreported."""

import importlib.util
import math
import os
import warnings

import numpy as np
import pandas as pd

from benchmarks.r_session import RSession
from benchmarks.timing import milliseconds, peak_megabytes, seconds, show
from rlike import lm, summary

# Rows, numeric columns, each factor's levels, and the target.
SHAPES = [
    (100_000, 1, (4000,), 1),
    (1_000_000, 4, (15_000, 20), 2),
    (250_000, 1, (700, 500), 0.5),
    (5_000_000, 1, (500_000,), None),
]


def panel(rows, numerics, levels):
    random = np.random.default_rng(1)
    data = pd.DataFrame({f"x{place}": random.normal(size=rows) for place in range(numerics)})
    data["y"] = data.sum(axis=1) + random.normal(size=rows)
    for place, count in enumerate(levels):
        data[f"g{place}"] = codes = random.integers(count, size=rows)
        data["y"] += random.normal(size=count)[codes]
    return data


def _measure(r, rows, numerics, levels, target):
    data = panel(rows, numerics, levels)
    left = "y ~ " + " + ".join(data.filter(like="x"))
    factors = list(data.filter(like="g"))
    formula = " + ".join([left, *(f"factor({name})" for name in factors)])
    absorbed = f"{left} | {' + '.join(factors)}"

    def ours():
        return summary(lm(formula, data)).coefficients

    time, error, peers = seconds(ours), ours().loc["x0", "Std. Error"], [None, None]
    if r:
        r.load(data)
        r.run("; ".join(f"d${name} <- as.integer(d${name})" for name in factors))
        peers[0] = r.seconds(f'se(m <<- feols({absorbed}, d, vcov = "iid", notes = FALSE))')
        if not math.isclose(r.numbers("se(m)")[0], error, rel_tol=1e-5):
            raise SystemExit(f"fixest and rlike disagree on {formula}.")
    if importlib.util.find_spec("pyfixest"):
        import pyfixest

        peers[1] = seconds(lambda: pyfixest.feols(absorbed, data, vcov="iid").se())
    fastest = min(filter(None, peers), default=None)
    return [
        f"{rows:,} x {numerics}, levels {' and '.join(f'{count:,}' for count in levels)}",
        *map(milliseconds, (time, *peers)),
        f"{target}x" if target else "",
        f"{fastest / time:.1f}x" if fastest else "",
        peak_megabytes(ours),
    ]


def run(shapes=SHAPES):
    warnings.simplefilter("ignore")
    r = RSession.start()
    if r and r.has("fixest"):
        r.run(f"setFixest_nthreads({os.cpu_count()})")
    else:
        r = None
    headers = ["Workload", "rlike", "fixest", "pyfixest", "Target", "Ratio", "Peak MB"]
    show("Coefficients and their errors, in ms", [_measure(r, *one) for one in shapes], headers)
