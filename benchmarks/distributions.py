"""The distribution functions that a user could wait for, each beside the same call in R.

These are the ones that search or integrate, on as many values as a large table has.
"""

import numpy as np
import pandas as pd

import rlike
from benchmarks.basics import compare
from benchmarks.r_session import RSession

CALLS = [
    *("ptukey(q, 20, 100)", "qtukey(u, 20, 100)", "qt(u, 7, ncp=1)", "qchisq(u, 3, ncp=2)"),
    *("qf(u, 3, 20, ncp=2)", "qnbinom(u, 1.5, mu=40)", "qhyper(u, 5000, 9000, 4000)"),
]


def run():
    r, shares = RSession.start(), np.random.default_rng(1).uniform(0.01, 0.99, 1000)
    d = pd.DataFrame({"u": shares, "q": 7 * shares})
    if r:
        r.load(d)
        r.run("list2env(d, globalenv())")
    calls = [(f"len({call})", f"length({call})") for call in CALLS]
    compare(r, "Distributions, 1,000 values", calls, vars(rlike) | dict(d))


if __name__ == "__main__":
    run()
