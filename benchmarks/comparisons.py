"""Marginal means and multiple comparisons, each beside the same call in R. Both print them."""

import re
import warnings

import numpy as np
import pandas as pd

import rlike
from benchmarks.basics import compare
from benchmarks.large_factors import panel
from benchmarks.r_session import RSession

# `d` is the data, `m` the fit, `e` its means of a within b, and `g` all pairs of b from glht().
SETUP = [
    'm = lm("log(y) ~ a * b + factor(k) + a * x", d)',
    'e = emmeans(m, "~ a | b")',
    'g = glht(m, mcp(b="Tukey"))',
    'p = d["p"]',
]
CALLS = [
    "ref_grid(m)",
    'emmeans(m, "~ a | b")',
    'emmeans(m, "~ a", weights="proportional", type="response")',
    'emtrends(m, "~ a", var="x")',
    "joint_tests(m)",
    "pairs(e)",
    "confint(pairs(e))",
    'contrast(e, "consec")',
    "test(e)",
    "regrid(e)",
    "eff_size(e, 1, 30)",
    'glht(m, mcp(a="Tukey"))',
    'summary(glht(m, mcp(a="Tukey")))',
    'confint(glht(m, mcp(a="Tukey")))',
    'summary(g, test=adjusted("holm"))',
    *(f"summary(g, test={name}())" for name in ("univariate", "Ftest", "Chisqtest")),
    *(f"confint(g, calpha={name}_calpha())" for name in ("univariate", "adjusted")),
    "cld(g)",
    'pairwise_t_test(d["y"], d["a"])',
    'pairwise_wilcox_test(d["y"], d["a"])',
]
_DOTTED = re.compile(r"pairwise_\w+|p_adjust")


def experiment(rows):
    random = np.random.default_rng(1)
    data = pd.DataFrame(
        {
            "a": pd.Categorical.from_codes(np.arange(rows) % 5, list("ABCDE")),
            "b": pd.Categorical.from_codes(np.arange(rows) % 3, list("LMH")),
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
    return _DOTTED.sub(lambda found: found[0].replace("_", "."), code)


def _compare(r, title, data, setup, calls):
    scope = vars(rlike) | {"d": data}
    exec("; ".join(setup), scope)
    if r:
        r.load(data)
        r.run(in_r("; ".join(setup)))
    pairs = [(call, f"print({in_r(call)})") for call in calls]
    compare(r, f"{title}, {len(data):,} rows", pairs, scope)


def run():
    r = RSession.start()
    r = r if r and r.has("emmeans") and r.has("multcomp") else None
    if r:
        r.run("emm_options(msg.interaction = FALSE)")
    with warnings.catch_warnings(action="ignore", category=rlike.RlikeWarning):
        for rows, adjusted in ((50, 'p_adjust(p, "BH")'), (100_000, 'head(p_adjust(p, "BH"))')):
            _compare(r, "Comparisons", experiment(rows), SETUP, [*CALLS, adjusted])
        groups = ['m = aov("y ~ factor(g0)", d)']
        _compare(r, "200 groups", panel(2000, 1, (200,)), groups, ["TukeyHSD(m)"])
        firms = ['m = lm("y ~ x0 + factor(g0) + factor(g1)", d)']
        calls = ["joint_tests(m)", 'emmeans(m, "~ g1")']
        _compare(None, "4,000 levels", panel(40_000, 1, (4000, 3)), firms, calls)


if __name__ == "__main__":
    run()
