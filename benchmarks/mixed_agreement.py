"""Random mixed models against lmerTest: `python -m benchmarks.mixed_agreement [COUNT] [SEED]`."""

import sys
import warnings

import numpy as np
import pandas as pd

from benchmarks.r_session import RSession
from benchmarks.timing import show
from rlike import anova, isSingular, lmer, logLik, sigma, summary

FIXED = ["1", "x", "x + a", "x * a", "a * b", "a * b + z", "0 + a + x", "x * z + b"]
RANDOM = [
    *("(1 | g)", "(x | g)", "(0 + x | g)", "(x || g)", "(a | g)", "(0 + b | g)", "(x + z | g)"),
    *("(1 | g/b)", "(1 | g:a)", "(x | g/b)", "(1 | top/g/b)", "(x | top) + (1 | g)"),
    *("(1 | g) + (1 | h)", "(x | g) + (1 | h)", "(x | g) + (z | h)", "(x || g) + (b | h)"),
    *("(1 | top/g) + (1 | h)", "(1 | g) + (1 | h) + (1 | g:b)"),
]


def random_case(seed):
    """Unbalanced groups, variances that are often at or near zero, and sometimes odd units."""
    random = np.random.default_rng(seed)
    groups = int(random.choice([5, 8, 12, 25, 60]))
    size, crossed = int(groups * random.uniform(6, 14)) + 30, int(random.choice([4, 9, 20]))
    if random.random() < 0.06:  # Enough for the sparse method.
        groups, size, crossed = 170, 1500, 150
    g = random.choice(groups, size, p=random.dirichlet(np.full(groups, random.choice([1, 20]))))
    codes = {"g": g, "top": g % max(3, groups // 4), "h": random.integers(crossed, size=size)}
    codes |= {"a": random.integers(3, size=size), "b": random.integers(2, size=size)}
    x, z = random.normal(size=(2, size))
    y = random.normal(size=size) + x / 2 + codes["a"] / 3
    for group in (g, codes["top"], codes["h"], 2 * g + codes["b"]):
        shared = random.normal(size=group.max() + 1)
        for column in (1, x, z, codes["b"]):
            own = shared if random.random() < 0.2 else random.normal(size=len(shared))
            y += random.choice([0, 0, 0.05, 0.3, 1, 3]) * own[group] * column
    if random.random() < 0.2:
        x = x * random.choice([0.05, 20]) + random.choice([0, 3])
    data = pd.DataFrame({"y": y, "x": x, "z": z, "w": random.uniform(0.3, 3, size)})
    data = data.assign(**{name: [f"{name}{one}" for one in code] for name, code in codes.items()})
    formula = f"y ~ {random.choice(FIXED)} + {random.choice(RANDOM)}"
    return data, formula, bool(random.random() < 0.7), "w" if random.random() < 0.25 else None


def compare(r, seed):
    """How far the criterion is above lme4's, and how the tests differ from its best fit's."""
    data, formula, reml, weights = random_case(seed)
    fit = lmer(formula, data, reml, weights=weights)
    r.load(data)
    r.run(f"m <- quietly(lmer({formula}, d, {str(reml).upper()}, weights = {weights or 'NULL'}))")
    criterion, tight = -2 * logLik(fit), "list(xtol_abs = 1e-12, ftol_abs = 1e-14, xtol_rel = 0)"
    above = criterion - r.numbers("-2 * logLik(m)")[0]
    # The same model. Far from the origin of a slope, lmerTest's numerical Hessian fails.
    centred = formula.replace("(x | ", "(scale(x) | ").replace("(x + z | ", "(scale(x) + z | ")
    r.run(f"m <- quietly(update(m, {centred}, control = lmerControl(optCtrl = {tight})))")
    found = {"seed": seed, "formula": formula, "singular": isSingular(fit), "above": above}
    found |= {"converged": fit.converged, "tight": criterion - r.numbers("-2 * logLik(m)")[0]}
    ours = summary(fit).coefficients.to_numpy().T
    theirs = np.reshape(r.numbers("summary(m)$coefficients"), ours.shape)
    found["estimates"] = np.abs((ours[0] - theirs[0]) / ours[1]).max()
    found["errors"], found["df"] = np.abs(ours[1:3] / theirs[1:3] - 1).max(axis=1)
    found["sigma"] = abs(sigma(fit) / r.numbers("sigma(m)")[0] - 1)
    for kind in (1, 2, 3) if fit.terms.terms else ():
        ours = anova(fit, type=kind)[["DenDF", "F value"]].to_numpy().T.ravel()
        theirs = np.array(r.numbers(f"unlist(quietly(anova(m, type = {kind}))[, 4:5])"))
        found[f"type {kind}"] = np.max(np.abs(ours - theirs) / (ours + 1))
    return found


def comparisons(seeds):
    if not ((r := RSession.start()) and r.has("lmerTest")):
        return None
    r.run("quietly <- suppressMessages")
    with warnings.catch_warnings(action="ignore"):
        return pd.DataFrame([compare(r, seed) for seed in seeds])


def run(count=100, first=0):
    if (table := comparisons(range(first, first + count))) is None:
        return
    same = table[table["tight"].abs() < 1e-7]
    rows = [
        ["Singular fits", table["singular"].sum()],
        ["Fits that did not converge", (~table["converged"]).sum()],
        ["Largest excess over lme4's criterion", f"{table['above'].max():.1e}"],
        ["Fits below lme4's criterion by over 0.001", (table["above"] < -1e-3).sum()],
        ["Fits at the optimum that lme4 finds with tight tolerances", len(same)],
    ]
    for name in table.columns[6:]:
        rows.append(
            [
                f"There, {name}: median, largest",
                f"{same[name].median():.0e}, {same[name].max():.0e}",
            ]
        )
    show(f"{count} random mixed models against lmerTest", rows, ["", "Result"])


if __name__ == "__main__":
    run(*map(int, sys.argv[1:]))
