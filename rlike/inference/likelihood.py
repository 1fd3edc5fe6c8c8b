"""The likelihood of a fit, and the criteria built on it."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rlike.errors import warn
from rlike.models.caller import Caller
from rlike.models.fit import LinearModel, require_single
from rlike.printing.numbers import format_number
from rlike.results.base import Statistic
from rlike.results.tables import Column, Frame


class LogLik(Statistic):
    """A log-likelihood, with its number of parameters and of observations."""

    df: int
    nobs: int

    def _lines(self) -> list[str]:
        return [f"'log Lik.' {format_number(self)} (df={self.df})"]


def _log(value: float) -> float:
    return math.log(value) if value else -math.inf


def logLik(object: LinearModel, REML: bool = False) -> LogLik:
    """The normal log-likelihood at the fit, or with `REML` the restricted one.

    >>> logLik(lm("dist ~ speed", data=cars))
    'log Lik.' -206.5784 (df=3)
    """
    fit = require_single(object, "logLik")
    size = fit.df_residual if REML else fit.sample.census.observations
    log_weights = fit.sample.totals.log_weights if fit.is_weighted else 0.0
    value = (log_weights - size * (1 + _log(2 * math.pi * fit.rss / max(size, 1)))) / 2
    if REML:
        value -= np.log(np.abs(fit.solution.factor.diagonal())).sum()
    result = LogLik(value)
    result.df, result.nobs = fit.rank + 1, size
    return result


def _criterion(
    name: str, models: tuple[LinearModel, ...], penalty: Callable[[int], float], caller: Caller
) -> Any:
    likelihoods = [logLik(require_single(model, name)) for model in models]
    values = [-2 * one + penalty(one.nobs) * one.df for one in likelihoods]
    if len(models) == 1:
        return Statistic(values[0])
    if len(sizes := {one.nobs for one in likelihoods}) > 1:
        warn(
            f"The models were fitted to different rows ({sorted(sizes)}), so their {name}s cannot "
            "be compared. Fit all to the same rows, for example to na_omit(data)."
        )
    labels = [caller.label(place, model) for place, model in enumerate(models)]
    labels = [str(n) if label.startswith("<") else label for n, label in enumerate(labels, start=1)]
    return Frame({"df": [one.df for one in likelihoods], name: values}, labels)


def AIC(object: LinearModel, *others: LinearModel, k: float = 2) -> Any:
    """Akaike's criterion, with `k` per parameter. Several models give a table.

    >>> AIC(lm("dist ~ speed", data=cars))
    [1] 419.1569
    """
    return _criterion("AIC", (object, *others), lambda _: k, Caller(AIC))


def BIC(object: LinearModel, *others: LinearModel) -> Any:
    """Schwarz's criterion. Several models give a table.

    >>> BIC(lm("dist ~ speed", data=cars))
    [1] 424.8929
    """
    return _criterion("BIC", (object, *others), math.log, Caller(BIC))


def selection_score(rss: float, rank: int, rows: int, scale: float, k: float) -> float:
    """AIC up to a constant; or Mallows's Cp, if the variance is known to be `scale`."""
    return (rss / scale - rows if scale else rows * _log(rss / rows)) + k * rank


def extractAIC(fit: LinearModel, scale: float = 0, k: float = 2) -> Column:
    """The number of coefficients, and the AIC that `step` uses.

    >>> extractAIC(lm("dist ~ speed", data=cars))
    [1]   2.000 275.263
    """
    rank, rows = require_single(fit, "extractAIC").rank, fit.sample.census.observations
    return Column([rank, selection_score(fit.rss, rank, rows, scale, k)])
