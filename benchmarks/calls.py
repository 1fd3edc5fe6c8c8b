"""The functions around a fit, each beside the same call in R. Results are printed in both."""

import warnings
from functools import partial

import rlike
from benchmarks.r_session import RSession
from benchmarks.timing import milliseconds, seconds, show
from benchmarks.workloads import simulated, sum_of

# Python, then R where the spelling rules alone do not give it. `d` is the data; `m`, `small` and
# `groups` are fits. head() keeps printing out of the time of results that have a value per row.
INTERFACE = [
    ('head(predict(m, d, interval="prediction"))', None),
    ("anova(m)", None),
    ("anova(small, m)", None),
    ("confint(m)", None),
    ('cor(d["x1"], d["y"])', "cor(d$x1, d$y)"),
    ("cor(numeric)", None),
    ('cor(numeric, method="spearman")', None),
    ("summary(d)", None),
    ("resid(m)", None),
    ("resid(m)._repr_html_()", "resid(m)"),
    ('predict(m, interval="confidence")', None),
]
KENDALL = [('cor(d["x1"], d["y"], method="kendall")', 'cor(d$x1, d$y, method = "kendall")')]
INFLUENCE = [("influence_measures(m).infmat.shape", "dim(influence.measures(m)$infmat)")]
STEP = [("step(m, trace=0)", None)]
INFERENCE = [
    ("head(hatvalues(m))", None),
    ("head(rstudent(m))", None),
    ("head(cooks_distance(m))", "head(cooks.distance(m))"),
    ("head(dfbetas(m))", None),
    ("AIC(m)", None),
    ('drop1(m, test="F")', None),
    ('add1(small, "~ . + x3 + f1")', "add1(small, ~ . + x3 + f1)"),
    ("Anova(m)", None),
    ("vif(m)", None),
    ("coeftest(m, vcovHC(m))", None),
    ('vcovCL(m, cluster="~ f1")', "vcovCL(m, cluster = ~ f1)"),
    ("bptest(m)", None),
    ("dwtest(m)", None),
    ("TukeyHSD(groups)", None),
    ('t_test(d["x1"], d["x2"])', "t.test(d$x1, d$x2)"),
    ('cor_test(d["x1"], d["y"])', "cor.test(d$x1, d$y)"),
    ('bartlett_test("y ~ f1", data=d)', "bartlett.test(y ~ f1, data = d)"),
    ("glance(m)", None),
    ("head(augment(m))", None),
]
EXTRACTION = [  # These read no rows, or print all of them, so they are timed on few rows only.
    *((f"{name}(m)", None) for name in ("BIC", "coef", "deviance", "fitted", "formula", "logLik")),
    *((f"{name}(m)", None) for name in ("nobs", "sigma", "vcov", "extractAIC", "alias", "predict")),
    *((f"{name}(m)", None) for name in ("rstandard", "dffits", "covratio", "dfbeta", "summary")),
    ("m", None),
    ("df_residual(m)", "df.residual(m)"),
    ("model_frame(m)", "model.frame(m)"),
    ("model_matrix(m)", "model.matrix(m)"),
    ("influence_measures(m)", "influence.measures(m)"),
    ('as_formula("y ~ x1")', 'as.formula("y ~ x1")'),
    ('update(m, ". ~ . - x1")', "update(m, . ~ . - x1)"),
    ("step(m, trace=0)", None),
    ("summary(groups)", None),
]


def _time(r, calls, rows, numerics, levels=()):
    """For each call: our time, R's, and the ratio."""
    data, formula = simulated(rows, numerics, levels), sum_of(numerics, len(levels))
    fits = {
        "m": ("lm", formula),
        "small": ("lm", "y ~ x1"),
        "groups": ("aov", "y ~ f1" if levels else "y ~ 1"),
    }
    scope = vars(rlike) | {"d": data, "numeric": data.select_dtypes("number")}
    scope |= {name: scope[function](text, data) for name, (function, text) in fits.items()}
    if r:
        r.load(data)
        r.run("numeric <- Filter(is.numeric, d)")
        r.run(
            "; ".join(f"{name} <- {function}({text}, d)" for name, (function, text) in fits.items())
        )

    def run(code):
        for name in fits:  # A fit remembers its sums over the rows, which would flatter repeats.
            vars(scope[name].source).pop("totals", None)
        return eval(code, scope)

    results = []
    for python, in_r in calls:
        code = compile(f"str({python})", "<benchmark>", "eval")
        ours = seconds(partial(run, code))
        theirs = r.seconds(f"print({in_r or python})") if r else None
        results.append(
            [milliseconds(ours), milliseconds(theirs), f"{theirs / ours:.1f}x" if r else ""]
        )
    return results


def _compare(r, calls, *sizes):
    columns = [_time(r, calls, *size) for size in sizes]
    rows = [
        [f"`{call}`", *(cell for one in cells for cell in one)]
        for (call, _), *cells in zip(calls, *columns, strict=True)
    ]
    headers = [
        title for size in sizes for title in (f"rlike, {size[0]:,} x {size[1]}", "R", "Ratio")
    ]
    show("In ms", rows, ["Call", *headers])


def interface():
    r = RSession.start()
    _compare(r, INTERFACE, (50, 3, (4,)), (10**6, 10, (8,)))
    _compare(r, EXTRACTION, (50, 3, (4,)))
    _compare(r, KENDALL, (50, 3), (20_000, 3))


def inference():
    warnings.simplefilter("ignore")
    r = RSession.start()
    if r and not all(r.has(package) for package in ("car", "lmtest", "sandwich", "broom")):
        r = None
    _compare(r, INFLUENCE, (10**6, 20))
    _compare(r, STEP, (10**5, 30))
    _compare(r, INFERENCE, (50, 3, (4,)), (500_000, 10, (8,)))
