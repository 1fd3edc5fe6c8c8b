"""`str(summary(lm(...)))` beside the same fit, with standard errors, in each peer."""

import importlib.util
import math
import os
import sys
import warnings
from functools import partial

import numpy as np

from benchmarks.r_session import RSession
from benchmarks.timing import milliseconds, seconds, show
from rlike import lm, summary

# Each peer gives a function to time. Its result is the RSS, and then the standard errors.


def _rlike(workload, data):
    if workload.as_polars:
        import polars

        data = polars.from_pandas(data)

    def run():
        fit = lm(workload.formula, data, weights=workload.weights)
        str(result := summary(fit))
        return lambda: [fit.rss, *result.coefficients["Std. Error"]]

    return run


def _statsmodels(workload, data):
    import statsmodels.formula.api as models
    from formulaic.transforms import poly

    scope = {"log": np.log, "poly": lambda x, degree: np.asarray(poly(x, degree))}
    model = partial(models.wls, weights=data[workload.weights]) if workload.weights else models.ols

    def run():
        from patsy import EvalEnvironment

        fit = model(workload.formula, data, eval_env=EvalEnvironment([scope])).fit()
        errors = fit.bse
        return lambda: [fit.ssr, *errors]

    return run


def _pyfixest(workload, data):
    import pyfixest

    def run():
        fit = pyfixest.feols(workload.formula, data, vcov="iid", weights=workload.weights)
        errors = fit.se()
        weights = data[workload.weights] if workload.weights else 1
        return lambda: [np.sum(weights * fit.resid() ** 2), *errors]

    return run


def _polars_ols(workload, data, *, converted=False):
    """From the pandas frame that the others get, or from one that is `converted` beforehand."""
    import polars
    import polars_ols

    response, *columns = workload.formula.replace("~", "+").split(" + ")
    if not all(name in data and data[name].dtype.kind in "if" for name in columns):
        return None

    def convert():
        return polars.from_pandas(data[[response, *columns]])

    ready = convert() if converted else None

    def run():
        query = polars_ols.compute_least_squares(
            response, *columns, add_intercept=True, mode="statistics"
        )
        result = (ready if converted else convert()).select(query).item()
        return lambda: [result["mse"] * len(data), *result["standard_errors"]]

    return run


_PYTHON_PEERS = {"statsmodels": _statsmodels, "pyfixest": _pyfixest, "polars_ols": _polars_ols}
_CONVERTED = "polars_ols, from Polars"
_R_PEERS = {
    "R lm": (
        "print(s <- summary(m <<- lm({0}, d, weights = {1})))",
        "deviance(m), coef(summary(m))[, 2]",
    ),
    "fixest": (
        'se(m <<- feols({0}, d, weights = {2}, vcov = "iid", notes = FALSE))',
        "m$ssr, se(m)",
    ),
}


def _check(peer, workload, ours, theirs):
    """The same RSS, as many coefficients, and one standard error that no coding changes."""
    agree = len(ours) == len(theirs) and math.isclose(ours[0], theirs[0], rel_tol=1e-7)
    if "*" not in workload.formula:
        agree = agree and np.isclose(theirs[1:], ours[2], rtol=1e-5, atol=0).any()
    if not agree:
        raise SystemExit(f"{peer} and rlike disagree on {workload.name}.")


def run(workloads):
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(20_000)  # The peers parse 500 terms by recursion.
    peers = {name: one for name, one in _PYTHON_PEERS.items() if importlib.util.find_spec(name)}
    for name in _PYTHON_PEERS.keys() - peers.keys():
        print(f"{name} is not installed, so it is left out.")
    if "polars_ols" in peers:
        peers[_CONVERTED] = partial(_polars_ols, converted=True)
    r = RSession.start()
    r_peers = [] if r is None else ["R lm", "fixest"][: 1 + r.has("fixest")]
    if "fixest" in r_peers:
        r.run(f"setFixest_nthreads({os.cpu_count()})")
    rows = []
    for workload in workloads:
        data, times = workload.data(), {}
        fit = _rlike(workload, data)
        ours, answer = seconds(fit), fit()()
        if r:
            r.load(data)
        for name in r_peers:
            weights = (
                (workload.weights, f"~{workload.weights}") if workload.weights else ("NULL",) * 2
            )
            times[name] = r.seconds(_R_PEERS[name][0].format(workload.formula, *weights))
            _check(name, workload, answer, r.numbers(f"c({_R_PEERS[name][1]})"))
            r.run("rm(m); gc()")
        for name, prepare in peers.items():
            if fit := prepare(workload, data):
                last = {}
                times[name] = seconds(lambda fit=fit, last=last: last.update(answer=fit()))
                _check(name, workload, answer, last["answer"]())
        same_input = [time for name, time in times.items() if name != _CONVERTED]
        ratios = [f"{min(one) / ours:.1f}x" if one else "" for one in (same_input, times.values())]
        others = [milliseconds(times.get(name)) for name in (*r_peers, *peers)]
        rows.append([workload.name, milliseconds(ours), *others, f"{workload.target}x", *ratios])
    headers = ["Workload", "rlike", *r_peers, *peers, "Target", "Ratio", "Ratio, any input"]
    show("Fit and summary, in ms", rows, headers)
