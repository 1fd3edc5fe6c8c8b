"""The classical tests, each printed, beside the same call in R.

On 50 rows, 5 ms is fast enough. On a million, the ratio matters.
Columns are taken out of the frame `d` before the clock starts, as in basics.py.
"""

import numpy as np
import pandas as pd

import rlike
from benchmarks.basics import compare
from benchmarks.r_session import RSession

BY_ROW = [
    *("t_test(x, u)", 't_test("x ~ half", data=d)', 'oneway_test("x ~ group", d)'),
    *("wilcox_test(x)", "wilcox_test(x, u)", "kruskal_test(x, group)"),
    *("var_test(x, u)", "bartlett_test(x, group)", "fligner_test(x, group)"),
    *("cor_test(x, u)", 'cor_test(x, u, method="spearman")'),
    *('ks_test(x, "pnorm")', "ks_test(x, u)"),
    *("chisq_test(group, half)", "fisher_test(half, other)", "mcnemar_test(half, other)"),
    *("mantelhaen_test(half, other, group)", "Box_test(x, 10)"),
]
# Those that take counts, or that R refuses or takes minutes for on a million rows.
SMALL_ONLY = [
    *("shapiro_test(x)", 'cor_test(x, u, method="kendall")', "wilcox_test(x, u, conf_int=True)"),
    *("friedman_test(x, dose, subject)", "fisher_test(group, half)"),
    *("binom_test(14, 40)", "prop_test(14, 40)", "poisson_test(14, 10)"),
    *("power_t_test(n=20, delta=1)", "power_t_test(delta=1, power=0.9)"),
]


def prepared(r, rows):
    """The variables that the calls use, made in R too."""
    random = np.random.default_rng(1)
    d = pd.DataFrame({"x": random.normal(size=rows), "u": random.random(rows)})
    d["subject"], d["dose"] = np.divmod(np.arange(rows), 5)
    for name, levels in {"group": "abcd", "half": "ab", "other": "ab"}.items():
        d[name] = pd.Categorical.from_codes(random.integers(len(levels), size=rows), list(levels))
    if r:
        r.load(d)
        r.run("list2env(d, globalenv())")
    return vars(rlike) | dict(d) | {"d": d}


def run():
    r = RSession.start()
    for rows, calls in [(50, BY_ROW + SMALL_ONLY), (10**6, BY_ROW)]:
        compare(r, f"Tests, {rows:,} rows", calls, prepared(r, rows))
