"""Correct digits on NIST's Statistical Reference Datasets."""

import io
import re
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.r_session import RSession
from benchmarks.timing import show
from rlike import RlikeError, anova, coef, lm, nls


def _powers(degree):
    return "y ~ " + " + ".join(["x1", *(f"I(x1^{power})" for power in range(2, degree + 1))])


_REGRESSIONS = {
    "Norris": _powers(1),
    "Pontius": _powers(2),
    "Filip": _powers(10),
    "Longley": "y ~ .",
}
_REGRESSIONS |= {f"NoInt{number}": "y ~ 0 + x1" for number in (1, 2)}
_REGRESSIONS |= {f"Wampler{number}": _powers(5) for number in range(1, 6)}
_ANOVAS = ["SiRstv", "AtmWtAg", *(f"SmLs0{number}" for number in range(1, 10))]


def _read(folder, name):
    """A file's header, and its data."""
    header, _, rest = next(Path(folder).rglob(f"{name}.dat")).read_text().rpartition("Data:")
    data = pd.read_csv(io.StringIO(rest), sep=r"\s+", skiprows=1, header=None, dtype=str).astype(
        float
    )
    return header, data


def _digits(found, certified):
    error = np.max(np.abs(np.subtract(found, certified) / certified))
    return float(-np.log10(max(error, 1e-15))) if error == error else 0.0


def _row(name, *digits):
    return [name, *(f"{one:.1f}" for one in digits)]


def _nonlinear_set(path):
    """A file's model as a formula, its data, and each parameter's two starts and true value."""
    header, _, rest = path.read_text().rpartition("Data:")
    data = pd.read_csv(io.StringIO(rest), sep=r"\s+", dtype=str).astype(float)
    model = re.search(r"^ +((?:y|log\[y\]) += .*?)\+\s+e\s*$", header, re.MULTILINE | re.DOTALL)[1]
    formula = (
        " ".join(model.split()).translate(str.maketrans("=[]", "~()")).replace("arctan", "atan")
    )
    values = re.findall(r"^\s+b\d+ =\s+(\S+)\s+(\S+)\s+(\S+)", header, re.MULTILINE)
    return formula, data, np.array(values, dtype=float).T


def _nonlinear(folder, r):
    """With default settings. A fit that fails has 0 digits."""
    rows, scores = [], []
    for path in sorted(Path(folder).rglob("*.dat")):
        if "Nonlinear Least Squares" not in path.read_text():
            continue
        formula, data, (*starts, certified) = _nonlinear_set(path)
        ours, theirs = [], []
        for values in starts:
            start = {f"b{place}": value for place, value in enumerate(values.tolist(), start=1)}
            try:
                ours.append(_digits(coef(nls(formula, data, start)).to_numpy(), certified))
            except RlikeError:
                ours.append(0.0)
            if r:
                r.load(data)
                listed = ", ".join(f"{name} = {value}" for name, value in start.items())
                fit = f"coef(nls({formula}, d, list({listed})))"
                theirs.append(
                    _digits(r.numbers(f"tryCatch({fit}, error = function(e) NaN)"), certified)
                )
        scores.append(np.maximum(ours + theirs, 0))
        rows.append(_row(path.stem, *scores[-1]))
    rows.append(["With 7 digits", *map(str, (np.array(scores) >= 7).sum(axis=0))])
    headers = [
        f"{tool}, start {start}" for tool in ("rlike", "R")[: 1 + bool(r)] for start in (1, 2)
    ]
    show("Correct digits of the worst parameter of nls", rows, ["Set", *headers])


def run(folder):
    r = RSession.start()
    headers, scores = ["Set", "rlike", "R"][: 2 + bool(r)], {}
    for name, formula in _REGRESSIONS.items():
        header, data = _read(folder, name)
        data.columns = ["y", *(f"x{place}" for place in data.columns[1:])]
        certified = np.array(re.findall(r"^\s+B\d+\s+(\S+)", header, re.MULTILINE), dtype=float)
        scores[name] = [_digits(coef(lm(formula, data, tol=1e-12)).to_numpy(), certified)]
        if r:
            r.load(data)
            scores[name].append(
                _digits(r.numbers(f"coef(lm({formula}, d, tol = 1e-12))"), certified)
            )
    scores["Mean"] = np.mean(list(scores.values()), axis=0)
    show(
        "Correct digits of the worst coefficient",
        [_row(name, *one) for name, one in scores.items()],
        headers,
    )
    rows = []
    for name in _ANOVAS:
        header, data = _read(folder, name)
        data.columns = ["group", "y"]
        certified = float(re.search(r"^Between .*\s(\S+)\s*$", header, re.MULTILINE)[1])
        found = [anova(lm("y ~ factor(group)", data))["F value"].iloc[0]]
        if r:
            r.load(data)
            found += r.numbers("anova(lm(y ~ factor(group), d))$F[1]")
        rows.append(_row(name, *(_digits(one, certified) for one in found)))
    show("Correct digits of F", rows, headers)
    _nonlinear(folder, r)
