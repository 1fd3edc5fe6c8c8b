"""Random generalised mixed models against R.

    python -m benchmarks.mixed_generalised_agreement [COUNT] [SEED] [PEER]

With the peer lme4, the responses are binomial and Poisson, and lme4's tolerances are tightened.
With glmmTMB they are Gamma and negative binomial.
"""

import sys
import warnings

import numpy as np
import pandas as pd

import rlike
from benchmarks.r_session import RSession
from benchmarks.timing import show
from rlike import glmer, glmer_nb, isSingular, logLik, summary

FIXED = ["1", "x", "x + a", "x * b", "a + b + z", "0 + a + x"]
SCALAR = ["(1 | g)", "(1 | g)", "(1 | g)", "(0 + x | g)", "(1 | g:b)"]
RANDOM = [
    *SCALAR,
    *("(x | g)", "(x || g)", "(0 + b | g)", "(x + z | g)", "(1 | g/b)", "(1 | top/g/b)"),
    *("(x | top) + (1 | g)", "(1 | g) + (1 | h)", "(x | g) + (1 | h)", "(1 | top/g) + (1 | h)"),
    *("(1 | g) + (1 | row)", "(1 | g) + (1 | h) + (1 | row)"),
]
FAMILIES = {
    "lme4": [*["binomial('logit')"] * 3, "binomial('probit')", "binomial('cloglog')"],
    "glmmTMB": ["Gamma('log')", "Gamma('log')", "Gamma('inverse')", "nbinom2()", "nbinom2()"],
}
FAMILIES["lme4"] += ["poisson('log')"] * 3
TIGHT = (
    "glmerControl(tolPwrss = 1e-13, optimizer = 'bobyqa', "
    "optCtrl = list(rhoend = 1e-9, maxfun = 2e4))"
)


def random_case(seed, peer="lme4"):
    """Unequal groups, variances that are often at or near zero, and often rare events."""
    random = np.random.default_rng(seed)
    family, terms = str(random.choice(FAMILIES[peer])), str(random.choice(RANDOM))
    groups = int(random.choice([5, 8, 12, 25, 60]))
    size = int(groups * random.uniform(3, 8)) + random.choice([5, 60])
    g = random.choice(groups, size, p=random.dirichlet(np.full(groups, random.choice([1, 20]))))
    codes = {"g": g, "top": g % max(3, groups // 4), "row": np.arange(size)}
    codes |= {"h": random.integers(random.choice([4, 9, 20]), size=size)}
    codes |= {"a": random.integers(3, size=size), "b": random.integers(2, size=size)}
    x, z = random.normal(size=(2, size))
    eta = x / 2 + codes["a"] / 3
    for name in ("g", "top", "h", "row"):
        shared = random.normal(size=codes[name].max() + 1)
        for column in (1, x / 2, z / 2, codes["b"]) if name == "g" else (1,) * (name in terms):
            own = shared if random.random() < 0.2 else random.normal(size=len(shared))
            eta += random.choice([0, 0, 0.1, 0.4, 1, 2]) * own[codes[name]] * column
    trials, centre = np.ones(size, dtype=int), random.choice([-4.5, -3.5, -2.5, 0, 1])
    if family.startswith("binomial"):
        if "row" in terms or random.random() < 0.3:
            trials = random.integers(1, 15, size)
        y = random.binomial(trials, 1 / (1 + np.exp(-eta - centre))) / trials
    elif family.startswith("Gamma"):
        shape = random.choice([2, 10, 50])
        y = random.gamma(shape, np.exp(eta / (1 if "log" in family else 8) + centre) / shape)
    else:
        noise = 1 if family.startswith("poisson") else random.gamma(2, 1 / 2, size)
        y = random.poisson(np.exp(eta + centre + 1) * noise)
    data = pd.DataFrame({"y": y, "x": x, "z": z, "w": trials, "o": random.normal(size=size) / 5})
    data = data.assign(**{name: [f"{name}{one}" for one in code] for name, code in codes.items()})
    offset = " + offset(o)" * (random.random() < 0.2 and "inverse" not in family)
    nodes = random.choice([0, 1, 1, 1, 7]) if terms in SCALAR else random.choice([0, *[1] * 9])
    formula = f"y ~ {random.choice(FIXED)}{offset} + {terms}"
    return data, formula, family, int(nodes) if peer == "lme4" else 1


def fit_case(data, formula, family, nodes):
    if family.startswith("nbinom"):
        return glmer_nb(formula, data)
    name, link = family.rstrip("')").split("('")
    return glmer(formula, data, getattr(rlike, name)(link), weights="w", nAGQ=nodes)


def peer_results(r, peer, data, formula, family, nodes):
    """The log-likelihood, the estimates and their errors; nothing if the peer fails."""
    r.load(data)
    call = f"glmer({formula}, d, {family}, {TIGHT}, weights = w, nAGQ = {nodes})"
    table = "coef(summary(m))"
    if peer == "glmmTMB":
        call, table = f"glmmTMB({formula}, d, {family})", table + "$cond"
    # With quadrature, lme4 leaves out the likelihood of means that equal the responses.
    saturated = (
        "dbinom(round(d$y * d$w), d$w, d$y, TRUE)"
        if "binomial" in family
        else "dpois(d$y, d$y, TRUE)"
    )
    likelihood = f"logLik(m) + sum({saturated})" if nodes > 1 else "logLik(m)"
    if peer == "glmmTMB":  # Its logLik is NA wherever it doubts the Hessian.
        likelihood = "-m$fit$objective"
    code = f"{{m <- {call}; c({likelihood}, {table}[, 1:2])}}"
    return r.numbers(f"tryCatch(suppressMessages({code}), error = function(e) NULL)")


def compare(seed, peer, theirs):
    try:
        fit = fit_case(*(case := random_case(seed, peer)))
    except rlike.DataError:
        if theirs:
            raise
        return None  # Both refuse it, as when there is no event at all.
    found = {"seed": seed, "formula": case[1], "family": case[2], "nAGQ": case[3]}
    found |= {"singular": isSingular(fit), "converged": fit.converged}
    found |= {"separated": "Separation" in str(fit), "below": np.nan}
    if theirs:
        ours = summary(fit).coefficients.to_numpy().T
        estimates, errors = np.reshape(theirs[1:], (2, -1))
        found["below"] = theirs[0] - logLik(fit)
        found["estimates"] = np.abs((ours[0] - estimates) / ours[1]).max()
        found["errors"] = np.abs(ours[1] / errors - 1).max()
    return found


def run(count=100, first=0, peer="lme4"):
    if not ((r := RSession.start()) and r.has(peer)):
        return
    seeds = range(int(first), int(first) + int(count))
    with warnings.catch_warnings(action="ignore"):
        found = (
            compare(one, peer, peer_results(r, peer, *random_case(one, peer))) for one in seeds
        )
        table = pd.DataFrame(filter(None, found))
    same = table[(table["below"].abs() < 1e-6) & ~table["separated"] & ~table["singular"]]
    rows = [
        ["Singular fits", table["singular"].sum()],
        ["Fits with separation", table["separated"].sum()],
        ["Fits that did not converge", (~table["converged"]).sum()],
        [f"Fits that {peer} could not make", table["below"].isna().sum()],
        [f"Largest shortfall from {peer}'s log-likelihood", f"{table['below'].max():.1e}"],
        [f"Fits above {peer}'s by over 0.001", (table["below"] < -1e-3).sum()],
        ["Fits at the same optimum, neither singular nor separated", len(same)],
    ]
    for name in ("estimates", "errors"):
        sizes = f"{same[name].median():.0e}, {same[name].max():.0e}"
        rows.append([f"There, relative differences of {name}: median, largest", sizes])
    show(f"{count} random generalised mixed models against {peer}", rows, ["", "Result"])


if __name__ == "__main__":
    run(*sys.argv[1:])
