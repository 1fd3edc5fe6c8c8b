"""The d, p, q and r functions and samples, each beside the same call in R.

Fifty values are printed in both. Of a million, only their number is.
"""

import numpy as np
import pandas as pd

import rlike
from benchmarks.basics import compare
from benchmarks.r_session import RSession

# The column of points, and the parameters.
FAMILIES = {
    "norm": ("x", "0, 1"),
    "unif": ("u", "0, 1"),
    "exp": ("u", "1"),
    "logis": ("x", "0, 1"),
    "lnorm": ("u", "0, 1"),
    "t": ("x", "7"),
    "chisq": ("u", "3"),
    "f": ("u", "3, 20"),
    "gamma": ("u", "2"),
    "beta": ("u", "2, 5"),
    "binom": ("count", "20, 0.3"),
    "pois": ("count", "6"),
}
BY_ROW = [
    f"{letter}{name}({first}, {parameters})"
    for name, (points, parameters) in FAMILIES.items()
    for letter, first in zip("dpqr", (points, points, "u", "n"), strict=True)
] + [
    *("rbinom(n, 1, u)", "sample(n)", "sample(x)", "sample_int(n)", "sample(n, n, True)"),
    *("sample(n, 10, prob=u)", "sample(50, n, True, u50)", "sample(n, n, True, u)"),
]
SMALL_ONLY = [
    *("pnorm(1.96)", "qt(0.975, 10)", "pbinom(2, 10, 0.3)", "qbinom(0.5, 10, 0.3)", "rnorm(1)"),
    *("ptukey(u, 3, 12)", "qtukey(u, 3, 12)"),
    *(f"{letter}t(u, 7, ncp=1)" for letter in "dpq"),
    *(f"{letter}chisq(u, 3, ncp=2)" for letter in "dpq"),
    *(f"{letter}f(u, 3, 20, ncp=2)" for letter in "dpq"),
    ("set_seed(1)", "set.seed(1)"),
]


def _prepared(r, rows):
    random = np.random.default_rng(1)
    d = pd.DataFrame(
        {"x": random.normal(size=rows), "u": random.random(rows), "count": random.poisson(6, rows)}
    )
    if r:
        r.load(d)
        r.run("list2env(d, globalenv()); n <- nrow(d); u50 <- u[1:50]")
    return vars(rlike) | dict(d) | {"n": rows, "u50": d["u"].head(50)}


def _unprinted(call):
    return f"len({call})", f"length({call})".replace("_", ".").replace("True", "TRUE")


def run():
    r = RSession.start()
    compare(r, "Distributions, 50 values", BY_ROW + SMALL_ONLY, _prepared(r, 50))
    compare(r, "Distributions, 1,000,000 values", map(_unprinted, BY_ROW), _prepared(r, 10**6))


if __name__ == "__main__":
    run()
