"""Classical tests, distributions and random numbers, each beside the same call in R."""

import re
import warnings
from functools import partial

import numpy as np
import pandas as pd

import rlike
from benchmarks.r_session import RSession
from benchmarks.timing import milliseconds, seconds, show

TESTS = [
    "chisq_test(group, half)",
    "fisher_test(half, other)",
    "wilcox_test(x)",
    'ks_test(x, "pnorm")',
    "var_test(x, u)",
    'oneway_test("x ~ group", d)',
    "fligner_test(x, group)",
]
VALUES = [
    *("pnorm(x)", "qnorm(u)", "pt(x, 7)", "qf(u, 3, 20)", "qchisq(u, 3)", "dbinom(count, 20, 0.3)"),
    *("runif(n)", "rnorm(n)", "rexp(n)", "rbinom(n, 1, u)", "sample(n)"),
]


def _compare(r, rows, calls):
    """Tests are printed. Values are too, if they are few."""
    random = np.random.default_rng(1)
    d = pd.DataFrame(
        {"x": random.normal(size=rows), "u": random.random(rows), "count": random.poisson(6, rows)}
    )
    for name, levels in {"group": "abcd", "half": "ab", "other": "ab"}.items():
        d[name] = pd.Categorical.from_codes(random.integers(len(levels), size=rows), list(levels))
    scope = vars(rlike) | dict(d) | {"d": d, "n": rows, "print": str}
    if r:
        r.load(d)
        r.run(f"list2env(d, globalenv()); n <- {rows}")
    for call in calls:
        code = f"print({call})" if call in TESTS or rows < 100 else call
        in_r = re.sub(r'"(.*~.*)"', r"\1", code).replace("_", ".")
        run = partial(eval, compile(code, "<benchmark>", "eval"), scope)
        yield _row(r, f"`{call}`", rows, run, in_r)


def _tukey(r):
    d = pd.DataFrame({"g": np.arange(2000) % 200, "y": np.random.default_rng(1).normal(size=2000)})
    fit = rlike.aov("y ~ factor(g)", d)
    if r:
        r.load(d)
        r.run("fit <- aov(y ~ factor(g), d)")
    label = "`TukeyHSD(fit)` of 200 groups"
    return _row(r, label, len(d), lambda: str(rlike.TukeyHSD(fit)), "print(TukeyHSD(fit))")


def _row(r, label, rows, run, in_r):
    ours, theirs = seconds(run), r.seconds(in_r) if r else None
    ratio = f"{theirs / ours:.1f}x" if r else ""
    return [label, f"{rows:,}", milliseconds(ours), milliseconds(theirs), ratio]


def run():
    warnings.simplefilter("ignore")
    r = RSession.start()
    rows = [
        *_compare(r, 10**6, TESTS + VALUES),
        *_compare(r, 50, [*TESTS[:4], "pnorm(x)", "rnorm(n)"]),
        _tukey(r),
    ]
    show("Tests and distributions, in ms", rows, ["Call", "Rows", "rlike", "R", "Ratio"])
