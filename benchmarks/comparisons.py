"""Marginal means and multiple comparisons, each beside the same call in R. Both print them."""

import re
import warnings

import numpy as np
import pandas as pd

import rlike
from benchmarks.basics import printing
from benchmarks.r_session import RSession
from benchmarks.timing import milliseconds, seconds, show

# `d` is the data, `m` the fit, `e` its means of a within b, and `g` all pairs of a from glht().
FIT = 'lm("log(y) ~ a * b + factor(k) + a * x", d)'
SETUP = f'm = {FIT}; e = emmeans(m, "~ a | b"); g = glht(m, mcp(b="Tukey"))'
CALLS = [
    'emmeans(m, "~ a | b")',
    'emmeans(m, "~ a", weights="proportional", type="response")',
    'emtrends(m, "~ a", var="x")',
    "joint_tests(m)",
    "pairs(e)",
    "confint(pairs(e))",
    'contrast(e, "consec")',
    'glht(m, mcp(a="Tukey"))',
    'summary(glht(m, mcp(a="Tukey")))',
    'confint(glht(m, mcp(a="Tukey")))',
    "cld(g)",
    'pairwise_t_test(d["y"], d["a"])',
    'head(p_adjust(d["p"], "BH"))',
]


def experiment(rows):
    random = np.random.default_rng(1)
    data = pd.DataFrame(
        {
            "a": pd.Categorical.from_codes(random.permutation(rows) % 5, list("ABCDE")),
            "b": pd.Categorical.from_codes(random.permutation(rows) % 3, list("LMH")),
            "k": random.integers(1, 4, rows),
            "x": random.normal(size=rows),
            "p": random.random(rows),
        }
    )
    effects = 3 * data["a"].cat.codes / rows**0.5
    return data.assign(y=np.exp(effects + data["x"] + random.normal(size=rows)))


def in_r(code):
    code = re.sub(r'"([^"]*~[^"]*)"', r"\1", code)
    code = re.sub(r'd\["(\w)"\]', r"d$\1", code)
    return code.replace("pairwise_t_test", "pairwise.t.test").replace("p_adjust", "p.adjust")


def compare(data, r):
    scope = vars(rlike) | {"d": data}
    exec(SETUP, scope)
    if r:
        r.load(data)
        r.run(in_r(SETUP))
    rows = []
    for call in CALLS:
        own = seconds(printing(call, scope))
        theirs = r.seconds(f"suppressMessages(print({in_r(call)}))") if r else None
        ratio = f"{theirs / own:.1f}" if theirs else ""
        rows.append([f"`{call}`", milliseconds(own), milliseconds(theirs), ratio])
    show(f"Comparisons, {len(data):,} rows", rows, ["Call", "rlike, ms", "R, ms", "R / rlike"])


def run():
    r = RSession.start()
    r = r if r and r.has("emmeans") and r.has("multcomp") else None
    with warnings.catch_warnings(action="ignore", category=rlike.RlikeWarning):
        for rows in (90, 100_000):
            compare(experiment(rows), r)
