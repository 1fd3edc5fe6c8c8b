"""Random survival analyses against R: `python -m benchmarks.survival_agreement [COUNT] [SEED]`.

Each check is a line of Python and a line of R, which give numbers or a printout.
"""

import sys
import warnings

import numpy as np
import pandas as pd

import rlike
from benchmarks.r_session import RSession
from benchmarks.timing import show

TERMS = ["x", "x + z", "x + a", "a * b", "x * b + z", "poly(x, 2) + b", "log(u) + a + offset(z/4)"]
STRATA = ["", "", " + strata(s)", " + strata(s, t2)", " + strata(s) + u:strata(s)"]
TOLERANCE = 1e-6


def random_data(random):
    """Heavy, light or no ties, late entry, weights, strata and clusters."""
    size = int(random.choice([70, 150, 400]))
    x, z = random.normal(size=(2, size))
    data = pd.DataFrame({"x": x, "z": z.round(1), "u": random.uniform(1, 9, size)})
    for name, levels in (("a", "pqr"), ("b", "mn"), ("s", "ijk"), ("t2", "vw")):
        data[name] = random.choice(list(levels), size)
    life = random.weibull(random.uniform(0.8, 2), size) * np.exp(-x / 2 - (data["b"] == "m") / 3)
    end = random.exponential(random.choice([1.5, 4, 100]), size)
    steps = random.choice([2, 6, 40, 0])
    time = np.minimum(life, end).to_numpy()
    start = time * random.random(size) * (random.random(size) < 0.5)
    if steps:  # The same times are reached by two routes, so they differ by rounding.
        time, start = np.ceil(time * steps), np.floor(start * steps) / 10
        time = np.where(random.random(size) < 0.5, time / 10, time * 0.1)
    data = data.assign(start=start, time=time, status=(life <= end) + int(random.integers(2)))
    data["w"] = (
        random.uniform(0.3, 3, size) if random.random() < 0.5 else random.integers(1, 4, size)
    )
    data["g"] = random.integers(size // 4, size=size)
    return data


def _options(**options):
    """The same arguments in Python and in R."""
    given = {name: one for name, one in options.items() if one not in (None, "log", "weibull")}
    in_r = {
        name.replace("_", "."): one if name in ("weights", "cluster") else f'"{one}"'
        for name, one in given.items()
    }
    return (
        "".join(f", {name}={one!r}" for name, one in given.items()),
        "".join(f", {name} = {one}" for name, one in in_r.items()),
    )


def _fit(function, formula, options):
    return f'{function}("{formula}", d{options[0]})', f"{function}({formula}, d{options[1]})"


def _fields(python, r, names):
    return [(f"{python}.{name}", f"{r}${name.replace('_', '.')}") for name in names.split()]


def _residuals(kinds):
    return [(f'resid(m, "{kind}")', f'resid(m, "{kind}")') for kind in kinds.split()]


def _predictions(kinds):
    return [
        pair
        for kind in kinds.split()
        for pair in _fields(
            f'predict(m, d.head(9), type="{kind}", se_fit=True)',
            f'predict(m, head(d, 9), type = "{kind}", se.fit = TRUE)',
            "fit se_fit",
        )
    ]


def random_analyses(random):
    """For each analysis: its name, the fit, the checks of numbers, and those of printouts."""
    is_late, is_weighted, is_clustered = random.random(3) < (0.4, 0.4, 0.25)
    response = "Surv(start, time, status)" if is_late else "Surv(time, status)"
    shared = {"weights": "w" if is_weighted else None, "cluster": "g" if is_clustered else None}
    terms, strata = random.choice(TERMS), random.choice(STRATA)
    both = [("m", "m"), ("summary(m)", "summary(m)")]

    kind = str(random.choice(["log", "log-log", "plain", "logit"]))
    groups = random.choice(["1", "b", "a + b"])
    times = "summary(m, times=[0.15, 0.35, 0.75])", "summary(m, times = c(0.15, 0.35, 0.75))"
    numbers = _fields("m", "m", "time n_risk n_event n_censor surv std_err cumhaz std_chaz lower")
    numbers += [
        ("summary(m).table", "summary(m)$table"),
        ("quantile(m).quantile", "quantile(m)$quantile"),
    ]
    fit = _fit("survfit", f"{response} ~ {groups}", _options(**shared, conf_type=kind))
    yield "survfit", fit, numbers, [*both, times]

    formula = (
        f"Surv(time, status) ~ {random.choice(['b', 'a', 'a + b'])}{STRATA[random.integers(4)]}"
    )
    rho = f", rho={random.choice([0, 1, 0.5])}"
    numbers = _fields("m", "m", "obs exp var chisq pvalue")
    yield "survdiff", _fit("survdiff", formula, (rho, rho)), numbers, both[:1]

    numbers = _fields("m", "m", "coefficients var loglik score wald_test concordance means")
    numbers += _residuals("martingale deviance score schoenfeld dfbeta dfbetas scaledsch")
    for scale in ("km", "rank", "log"):
        numbers += _fields(f'cox_zph(m, "{scale}")', f'cox.zph(m, "{scale}")', "table x var")
    # R lists the tied events of start-stop data in another order.
    numbers.append(
        ("np.sort(cox_zph(m).y, axis=0)", "apply(cox.zph(m)$y, 2, sort, na.last = TRUE)")
    )
    if "offset" not in terms:
        # With late entry, R's error for the expected events is not that of the delta method.
        numbers += _predictions("lp expected survival")[: 3 if is_late else None]
    curves = "survfit(m, d.head(3))", "survfit(m, head(d, 3))"
    numbers += _fields(*curves, "surv std_err upper")
    printed = [*both, ("cox_zph(m)", "cox.zph(m)"), ("concordance(m)",) * 2]
    if "offset" in terms:  # R leaves an offset out of its robust score test and its anova.
        printed = printed if not (is_weighted or is_clustered) else printed[:1] + printed[2:]
    elif not (is_weighted or is_clustered):
        printed.append(("anova(m)",) * 2)
    ties = str(random.choice(["efron", "breslow"]))
    fit = _fit("coxph", f"{response} ~ {terms}{strata}", _options(**shared, ties=ties))
    yield "coxph", fit, numbers, printed

    formula = f"time > median(time) ~ {terms} + strata({random.choice(['g', 'g %/% 4', 's'])})"
    numbers = _fields("m", "m", "coefficients var loglik score concordance residuals")
    yield "clogit", _fit("clogit", formula, ("", "")), numbers, []

    dist = str(random.choice(["weibull", "exponential", "lognormal", "loglogistic"]))
    strata = "" if dist == "exponential" else STRATA[random.integers(3)]
    numbers = _fields("m", "m", "coefficients var loglik scale")
    if "offset" not in terms:
        numbers += _predictions("response lp quantile uquantile")
    numbers += _residuals("response deviance working matrix")
    if not is_clustered:
        numbers += _residuals("dfbeta dfbetas ldcase ldresp ldshape")
    fit = _fit("survreg", f"Surv(time, status) ~ {terms}{strata}", _options(**shared, dist=dist))
    yield "survreg", fit, numbers, both[1:]


def _difference(ours, theirs):
    """The largest, relative to the typical size of the numbers."""
    ours, theirs = np.asarray(ours, dtype=float).ravel("F"), np.array(theirs)
    if ours.shape != theirs.shape or (np.isfinite(ours) != np.isfinite(theirs)).any():
        return np.inf
    ours, theirs = ours[np.isfinite(ours)], theirs[np.isfinite(ours)]
    size = np.abs(theirs) + np.abs(theirs).sum() / max(1, len(theirs)) + 1e-8
    return (np.abs(ours - theirs) / size).max(initial=0)


def _without_count_of_steps(text):
    return [line for line in text.rstrip("\n").split("\n") if "Newton-Raphson" not in line]


def compare(r, seed):
    random = np.random.default_rng(seed)
    scope = vars(rlike) | {"np": np, "d": random_data(random).rename(index=lambda place: place + 1)}
    r.load(scope["d"])
    for name, (python, in_r), numbers, printouts in random_analyses(random):
        scope["m"] = eval(python, scope)
        r.run(f"m <- {in_r}")
        if getattr(scope["m"], "note", ""):  # An infinite estimate has no digits to compare.
            continue
        for ours, theirs in numbers:
            if found := r.numbers(f"tryCatch(as.numeric({theirs}), error = function(e) NULL)"):
                yield seed, name, python, ours, _difference(eval(ours, scope), found)
        for ours, theirs in printouts:
            if text := "".join(r.run(f"try(print({theirs}), silent = TRUE)")).strip("\n"):
                texts = map(_without_count_of_steps, (str(eval(ours, scope)).strip("\n"), text))
                yield seed, name, python, f"print({ours})", float(next(texts) != next(texts))


def comparisons(seeds):
    if not ((r := RSession.start()) and r.has("survival")):
        return None
    with warnings.catch_warnings(action="ignore"):
        rows = [row for seed in seeds for row in compare(r, seed)]
    return pd.DataFrame(rows, columns=["seed", "analysis", "fit", "check", "difference"])


def run(count=100, first=0):
    if (table := comparisons(range(first, first + count))) is None:
        return
    table["differs"] = table["difference"] > TOLERANCE
    rows = []
    for name, own in table.groupby("analysis", sort=False):
        is_text = own["check"].str.startswith("print")
        counts = [
            f"{(~one).sum()} of {len(one)}"
            for one in (own["differs"][~is_text], own["differs"][is_text])
        ]
        rows.append([name, own["seed"].nunique(), *counts])
    headers = ["", "Fits", f"Results within {TOLERANCE:g}", "Printouts that are the same"]
    show(f"{count} random data sets against R's survival", rows, headers)
    if len(wrong := table[table["differs"]]):
        seeds = wrong.groupby(["analysis", "check"])["seed"].agg(list)
        rows = [[*key, len(own), own[:5]] for key, own in seeds.items()]
        show("Where they differ", rows, ["", "Check", "Count", "Seeds"])


if __name__ == "__main__":
    run(*map(int, sys.argv[1:]))
