"""The likelihood of a fit, and the criteria built on it."""

import math
from collections.abc import Callable
from typing import Any, SupportsIndex, overload

import numpy as np

from rlike.after.hypotheses.nested import check_same_rows
from rlike.dispatch import generic, method, require
from rlike.fits.capabilities import Likelihood
from rlike.fits.fit import Fit
from rlike.fits.submodels import Submodels
from rlike.language.evaluation.caller import Caller
from rlike.printing.numbers import format_number
from rlike.results.base import Statistic
from rlike.results.tables import PrintedFrame, UnnamedVector


class LogLik(Statistic):
    """A log-likelihood, with its number of parameters and of observations."""

    df: int
    nobs: int

    @classmethod
    def of(cls, value: float, df: int, nobs: int) -> "LogLik":
        result = cls(value)
        result.df, result.nobs = df, nobs
        return result

    def __round__(self, digits: SupportsIndex | None = None) -> Any:
        rounded = super().__round__(digits)
        return rounded if digits is None else LogLik.of(rounded, self.df, self.nobs)

    def _lines(self) -> list[str]:
        return [f"'log Lik.' {format_number(self)} (df={self.df})"]


@generic
def logLik(object: Fit, REML: bool | None = None) -> Any:
    """The log-likelihood at the fit, or with `REML` the restricted one.

    >>> logLik(lm("dist ~ speed", data=cars))
    'log Lik.' -206.5784 (df=3)
    """


@method(logLik, Likelihood)
def _log_likelihood(fit: Likelihood) -> LogLik:
    return LogLik.of(fit.log_likelihood, fit.parameter_count, fit.nobs)


def _criterion(
    name: str, models: tuple[Fit, ...], penalty: Callable[[int], float], caller: Caller
) -> Any:
    likelihoods = [logLik(require(model, Likelihood, name)) for model in models]
    values = [-2 * one + penalty(one.nobs) * one.df for one in likelihoods]
    if len(models) == 1:
        return Statistic(values[0])
    for place, other in enumerate(models[1:], start=2):
        check_same_rows(models[0], other, f"{name}() cannot compare models 1 and {place}:")
    labels = [caller.label(place, model) for place, model in enumerate(models)]
    labels = [str(n) if label.startswith("<") else label for n, label in enumerate(labels, start=1)]
    return PrintedFrame({"df": [one.df for one in likelihoods], name: values}, labels)


@overload
def AIC(object: Fit, *, k: float = 2) -> Statistic: ...
@overload
def AIC(object: Fit, other: Fit, /, *others: Fit, k: float = 2) -> PrintedFrame: ...
def AIC(object: Fit, *others: Fit, k: float = 2) -> Any:
    """Akaike's criterion, with `k` per parameter. Several models give a table.

    >>> AIC(lm("dist ~ speed", data=cars))
    [1] 419.1569
    """
    return _criterion("AIC", (object, *others), lambda _: k, Caller(AIC))


@overload
def BIC(object: Fit) -> Statistic: ...
@overload
def BIC(object: Fit, other: Fit, /, *others: Fit) -> PrintedFrame: ...
def BIC(object: Fit, *others: Fit) -> Any:
    """Schwarz's criterion. Several models give a table.

    >>> BIC(lm("dist ~ speed", data=cars))
    [1] 424.8929
    """
    return _criterion("BIC", (object, *others), math.log, Caller(BIC))


def extractAIC(fit: Submodels, scale: float = 0, k: float = 2) -> UnnamedVector:
    """The number of coefficients, and the AIC that `step` uses.

    >>> extractAIC(lm("dist ~ speed", data=cars))
    [1]   2.000 275.263
    """
    fits = fit.term_fits()
    model = fits.fit(fits.columns)
    return UnnamedVector(np.array([model.rank, fits.criterion(model, scale, k)]), copy=False)
