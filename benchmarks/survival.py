"""Survival analyses with their printed summary, beside R's survival and the one for Python."""

import importlib.util
import warnings

import numpy as np
import pandas as pd

import rlike
from benchmarks.r_session import RSession
from benchmarks.timing import milliseconds, peak_megabytes, seconds, show
from rlike.datasets import lung


def simulated(rows, columns, *, in_days=True, late_entry=False, strata=0):
    """Rows in no order, of which about 70% have an event."""
    random = np.random.default_rng(1)
    x = random.normal(size=(columns, rows))
    life = random.exponential(700, rows) * np.exp(-np.linspace(-0.3, 0.3, columns) @ x)
    end = random.uniform(0, 2500, rows)
    time = np.ceil(np.minimum(life, end)) if in_days else np.minimum(life, end)
    data = pd.DataFrame({f"x{place}": column for place, column in enumerate(x)})
    data = data.assign(time=time, status=(life <= end).astype(int))
    if late_entry:
        data["start"] = np.floor(time * random.random(rows))
    if strata:
        data["g"] = random.integers(strata, size=rows)
    return data


def _formula(data, response="Surv(time, status)", further=""):
    return f"{response} ~ {' + '.join(name for name in data if name[0] == 'x')}{further}"


def workloads():
    """A name, the function, its formula and the data."""
    small = lung[["time", "status", "age", "sex", "ph.ecog"]].dropna().astype(float)
    small = small.set_axis(["time", "status", "x0", "x1", "x2"], axis=1)
    yield "Cox, lung", "coxph", _formula(small), small
    data = simulated(1_000_000, 10)
    yield "Cox, 1,000,000 x 10, in days", "coxph", _formula(data), data
    data = simulated(200_000, 20, in_days=False)
    yield "Cox, 200,000 x 20, no ties", "coxph", _formula(data), data
    data = simulated(300_000, 6, late_entry=True)
    formula = _formula(data, "Surv(start, time, status)")
    yield "Cox, 300,000 x 6, start-stop", "coxph", formula, data
    data = simulated(100_000, 5, strata=20_000)
    formula = _formula(data, further=" + strata(g)")
    yield "Cox, 100,000 x 5, 20,000 strata", "coxph", formula, data
    data = simulated(1_000_000, 1, strata=4)
    yield "Kaplan-Meier, 1,000,000 in 4 groups", "survfit", "Surv(time, status) ~ g", data
    yield "Log-rank test, the same rows", "survdiff", "Surv(time, status) ~ g", data
    data = simulated(200_000, 10)
    yield "Weibull, 200,000 x 10", "survreg", _formula(data), data


def _is_summarised(function):
    """The summary of curves lists every time, so theirs is the printed table of medians."""
    return function in ("coxph", "survreg")


def ours(function, formula, data):
    analyse = getattr(rlike, function)
    fit = analyse(formula, data)
    return str(rlike.summary(fit) if _is_summarised(function) else fit)


def in_rust(function, formula, data):
    peer = importlib.import_module("survival")
    fit = getattr(peer, function)(formula, data=data)
    return peer.model_summary(fit) if _is_summarised(function) else fit


def _row(r, name, function, formula, data):
    peers = [None, None]
    if r:
        r.load(data)
        fit = f"{function}({formula}, d)"
        peers[0] = r.seconds(
            f"print(summary({fit}))" if _is_summarised(function) else f"print({fit})"
        )
    if importlib.util.find_spec("survival"):
        with warnings.catch_warnings(action="ignore"):
            peers[1] = seconds(lambda: in_rust(function, formula, data))
    time, best = seconds(lambda: ours(function, formula, data)), min(filter(None, peers), default=0)
    peak = peak_megabytes(lambda: ours(function, formula, data))
    return [name, *map(milliseconds, (time, *peers)), f"{best / time:.1f}x" if best else "", peak]


def run():
    r = RSession.start()
    r = r if r and r.has("survival") else None
    headers = ["", "rlike", "R", "survival (Rust)", "Against the fastest", "Peak MB"]
    rows = [_row(r, *workload) for workload in workloads()]
    show("Survival: the fit and its printed summary, in milliseconds", rows, headers)


if __name__ == "__main__":
    run()
