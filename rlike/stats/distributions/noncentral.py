"""The noncentral distributions, as averages of central ones.

These are sums of positive terms, in logarithms, so that far tails keep their digits.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np
import scipy

from rlike.engine.design.matrix import spans
from rlike.stats.distributions.catalogue import BETA, CHI_SQUARED, INFINITE_DF, F, T
from rlike.stats.distributions.distribution import UNDERFLOW, Distribution, patched, some
from rlike.stats.distributions.incomplete import log_poisson
from rlike.stats.distributions.tails import log_sum

_NEGLIGIBLE = 40  # exp(-40) is below the precision of a double.
_COARSE, _FINE, _FINEST = 32, 128, 8192  # Nodes, to find a peak and to sum it.
_SMALL = 1e-4  # SciPy's tails have absolute errors, so smaller ones are summed here.
_AGREEMENT = 1e-12  # Of a tail at SciPy's quantile. It is rounding, 1e-16, over a small tail.
_TAME = 200  # With all arguments below this, SciPy's series keep 12 digits: see the tests.
_FIRST = np.arange(64.0)  # Counts: enough for most tails while ncp is below about 20.
_ROWS = 200  # At a time, since each has so many nodes.


def _around_peak(log_term: Callable[..., Any], low: Any, high: Any, least: float) -> Any:
    """Narrow each row's range to where its terms matter, or to the `least` width."""
    for _ in range(30):  # Each turn narrows it up to sixteen times.
        step = (high - low) / _COARSE
        terms = log_term(low + step * np.arange(_COARSE + 1))
        matters = terms >= terms.max(axis=1, keepdims=True) - _NEGLIGIBLE
        before, after = (one.argmax(axis=1, keepdims=True) for one in (matters, matters[:, ::-1]))
        low, high = low + step * (before - 1).clip(0), high - step * (after - 1).clip(0)
        if ((before + after < _COARSE / 2) | (high - low <= least)).all():
            break
    return low, high


def _in_batches(function: Callable[..., Any], *given: Any) -> Any:
    columns = np.broadcast_arrays(*given)
    stacked = np.reshape(columns, (len(given), -1, 1))
    found = [function(*stacked[:, rows]) for rows in spans(stacked.shape[1], _ROWS)]
    return np.concatenate(found).reshape(columns[0].shape)


def _at_counts(central: Callable[..., Any], counts: Any, x: Any, *parameters: Any) -> Any:
    """For each row and count, the log of its Poisson weight, and the central function's value."""
    *others, ncp = parameters
    mean, *flat = (one.ravel() for one in np.broadcast_arrays(ncp / 2, x, counts, *others))
    return log_poisson(flat[1], mean).reshape(len(x), -1), central(*flat).reshape(len(x), -1)


def _poisson_mixture(log_central: Callable[..., Any], x: Any, *parameters: Any) -> Any:
    """The log of a density or a tail, averaged over a Poisson count with mean ncp / 2.

    The last parameter is `ncp`. `log_central` gets the point, the count, and the others.
    """

    def of_rows(x: np.ndarray, *parameters: np.ndarray) -> Any:
        ncp = parameters[-1]

        def log_term(counts: np.ndarray) -> Any:
            weights, logs = _at_counts(log_central, counts, x, *parameters)
            return np.where(weights == -np.inf, -np.inf, weights + logs)

        # Beyond this, by Bernstein's inequality, the weights alone are less than the second term.
        depth = np.fmin(2 * _NEGLIGIBLE + np.abs(log_term(np.ones_like(x))), 1e15)
        half_width = ncp / 2 + np.sqrt(ncp * depth) + depth
        low, high = _around_peak(log_term, np.zeros_like(x), half_width, _FINE)
        step = np.ceil((high - low + 1) / _FINE)  # Terms of a wide peak stand for their neighbours.
        return log_sum(log_term(np.floor(low) + step * np.arange(_FINE + 1)) + np.log(step))

    return _in_batches(of_rows, x, *parameters)


def _first_terms(central: Callable[..., Any], x: Any, *parameters: Any) -> Any:
    """The same average of a tail, with no search and no logs. NaN where later counts matter."""

    def of_rows(x: np.ndarray, *parameters: np.ndarray) -> Any:
        weights, tails = _at_counts(central, _FIRST, x, *parameters)
        total = (np.exp(weights) * tails).sum(axis=1)
        doubt = scipy.special.gammainc(len(_FIRST), parameters[-1][:, 0] / 2) + UNDERFLOW
        return np.where(doubt < total * math.exp(-_NEGLIGIBLE), total, np.nan)

    return _in_batches(of_rows, x, *parameters)


def _over_estimates(log_normal: Callable[..., Any], x: Any, df: Any, ncp: Any) -> Any:
    """The log of the mean of a function of x s - ncp and log(s), where s^2 is chi-squared / df."""

    def of_rows(x: np.ndarray, df: np.ndarray, ncp: np.ndarray) -> Any:
        def log_term(logs: np.ndarray) -> Any:
            return df * (logs - np.expm1(2 * logs) / 2) + log_normal(x * np.exp(logs) - ncp, logs)

        lowest = np.log(np.finfo(float).tiny) - _NEGLIGIBLE / df
        low, high = _around_peak(log_term, lowest, np.full_like(x, _NEGLIGIBLE), 0)
        # The normal factor falls from 1 to 0 within about 1 / ncp.
        nodes = int(np.clip(np.max((high - low) * (8 + 2 * np.abs(ncp))), _FINE, _FINEST))
        step = (high - low) / nodes
        height = log_poisson(df[:, 0] / 2, df[:, 0] / 2) + np.log(df * step)[:, 0]
        return log_sum(log_term(low + step * np.arange(nodes + 1))) + height

    return _in_batches(of_rows, x, np.minimum(df, 1e13), ncp)  # More df only add rounding.


def _t_log_density(x: Any, df: Any, ncp: Any) -> Any:
    return _over_estimates(lambda z, logs: logs - (z * z + math.log(2 * math.pi)) / 2, x, df, ncp)


def _t_log_tail(x: Any, upper: bool, df: Any, ncp: Any) -> Any:
    return _over_estimates(lambda z, _: scipy.special.log_ndtr(-z if upper else z), x, df, ncp)


def _family(
    central: Distribution,
    log_density: Any,
    log_tail: Any,
    quick_tail: Any,
    quick_inverse: Any,
    short_sum: Any = lambda *_: np.nan,
) -> Distribution:
    """The quick functions are SciPy's. Its inverse is of the lower tail."""

    def small_tail(*given: Any) -> Any:
        found = short_sum(*given)
        return patched(found, np.isnan(found), lambda *rows: np.exp(log_tail(*rows)), *given)

    def tail(*given: Any) -> Any:
        quick = quick_tail(*given)
        return patched(quick, ~(quick > _SMALL), small_tail, *given)

    def inverse(p: Any, upper: bool, *parameters: Any) -> Any:
        x = quick_inverse(1 - p if upper else p, *parameters)
        holds = (p > _SMALL) & (abs(quick_tail(x, upper, *parameters) / p - 1) < _AGREEMENT)
        return np.where(holds, x, np.nan)[()]

    def valid(*parameters: Any) -> Any:
        *others, ncp = parameters
        is_positive = central.valid(*others) & (others[0] > 0)
        return is_positive & np.isfinite(ncp) & ((ncp >= 0) | (central is T))

    return Distribution(
        "the shapes or degrees of freedom must be positive, and ncp finite"
        + " and not negative" * (central is not T),
        valid,
        lambda *parameters: central.support(*[1.0] * (len(parameters) - 1)),
        log_density,
        tail,
        log_tail,
        inverse,
    )


def _mixture(
    central: Distribution, shifted: Callable[..., Any], lower_tail: Any, inverse: Any, series: Any
) -> Distribution:
    """`shifted` gives, for a count, the factor on the point and the central parameters.

    The mixture's density is the central one, times exp(-ncp / 2) and a hypergeometric `series`.
    """

    def quick_density(x: Any, *parameters: Any) -> Any:
        *others, ncp = parameters
        is_tame = reduce(np.maximum, (x, *parameters)) < _TAME
        ratio = np.exp(-ncp / 2) * patched(np.nan, is_tame, series, x, *parameters)
        density = central.density(x, *others)
        return np.where((density > UNDERFLOW) & (ratio < np.inf), density * ratio, np.nan)[()]

    def log_density(x: Any, count: Any, *others: Any) -> Any:
        factor, *parameters = shifted(count, *others)
        return central.log_density(x * factor, *parameters) + np.log(factor)

    def averaged(average: Any, tail: Any, x: Any, upper: bool, *parameters: Any) -> Any:
        def for_count(x: Any, count: Any, *others: Any) -> Any:
            factor, *own = shifted(count, *others)
            return tail(x * factor, upper, *own)

        return average(for_count, x, *parameters)

    family = _family(
        central,
        partial(_poisson_mixture, log_density),
        partial(averaged, _poisson_mixture, central.log_tail),
        lambda x, upper, *rest: 1 - lower_tail(x, *rest) if upper else lower_tail(x, *rest),
        inverse,
        partial(averaged, _first_terms, central.tail),
    )
    return replace(family, exact_density=quick_density)


def _quick_t(x: Any, upper: bool, df: Any, ncp: Any) -> Any:
    return scipy.special.nctdtr(df, -ncp, -x) if upper else scipy.special.nctdtr(df, ncp, x)


def _quick_f(x: Any, df1: Any, df2: Any, ncp: Any) -> Any:
    return scipy.special.ncfdtr(df1, np.minimum(df2, INFINITE_DF), ncp, x)


def _quick_f_inverse(p: Any, df1: Any, df2: Any, ncp: Any) -> Any:
    return scipy.special.ncfdtri(df1, np.minimum(df2, INFINITE_DF), ncp, p)


def _beta_series(x: Any, a: Any, b: Any, ncp: Any) -> Any:
    return scipy.special.hyp1f1(a + b, a, ncp * x / 2)


# The families that take over, with ncp as their last parameter, unless it is 0.
NONCENTRAL = {
    T: _family(
        T, _t_log_density, _t_log_tail, _quick_t, lambda p, *rest: scipy.special.nctdtrit(*rest, p)
    ),
    CHI_SQUARED: _mixture(
        CHI_SQUARED,
        lambda k, df: (1, df + 2 * k),
        lambda *given: scipy.special.chndtr(*given),
        lambda *given: scipy.special.chndtrix(*given),
        lambda x, df, ncp: scipy.special.hyp0f1(df / 2, ncp * x / 4),
    ),
    F: _mixture(
        F,
        lambda k, df1, df2: (df1 / (df1 + 2 * k), df1 + 2 * k, df2),
        _quick_f,
        _quick_f_inverse,
        lambda x, df1, df2, ncp: _beta_series(x / (x + df2 / df1), df1 / 2, df2 / 2, ncp),
    ),
    BETA: _mixture(
        BETA,
        lambda k, a, b: (1, a + k, b),
        lambda x, a, b, ncp: _quick_f(b / a * x / (1 - x), 2 * a, 2 * b, ncp),
        lambda p, a, b, ncp: 1 / (1 + b / a / _quick_f_inverse(p, 2 * a, 2 * b, ncp)),
        _beta_series,
    ),
}


def in_force(family: Distribution, parameters: list[Any]) -> tuple[Distribution, list[Any]]:
    """The family that an ncp calls for, and the parameters that it takes."""
    if (noncentral := NONCENTRAL.get(family)) is None:
        return family, parameters
    return (noncentral, parameters) if some(parameters[-1]) else (family, parameters[:-1])
