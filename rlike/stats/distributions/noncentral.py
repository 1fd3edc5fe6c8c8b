"""The noncentral distributions.

SciPy gives ordinary values. It has no logs of far tails, gives 0 for some below 1e-30, and has
errors of 1e-16 in a tail of t however small that is. Such values are computed here instead, as
averages of central distributions.
"""

import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial, reduce
from typing import Any

import numpy as np
import scipy

from rlike.stats.distributions.averaging import NEGLIGIBLE, around_peak, in_batches, over_sigma
from rlike.stats.distributions.catalogue import BETA, CHI_SQUARED, NORMAL, F, T
from rlike.stats.distributions.distribution import Distribution, patched
from rlike.stats.distributions.incomplete import log_poisson

_COUNTS = 128  # The number of terms to sum in a Poisson mixture.
_SMALL_T, _SMALL = 1e-4, 1e-30  # Below these, SciPy's values are not used.
_LARGE = 1e5  # Beyond this in any argument, SciPy's series are slow or lose digits.
# SciPy's quantile is used only if its tail is within this relative error of the tail asked for.
_AGREEMENT = 1e-12


def _poisson_mixture(log_central: Callable[..., Any], x: Any, *parameters: Any) -> Any:
    """The log of a density or a tail, averaged over a Poisson count with mean ncp / 2.

    The last parameter is `ncp`. `log_central` gets the point, the count, and the others.
    """

    def of_rows(x: np.ndarray, *parameters: np.ndarray) -> Any:
        *others, ncp = parameters

        def log_term(counts: np.ndarray) -> Any:
            mean, *flat = (one.ravel() for one in np.broadcast_arrays(ncp / 2, x, counts, *others))
            weights = log_poisson(flat[1], mean)
            terms = np.where(weights == -np.inf, -np.inf, weights + log_central(*flat))
            return terms.reshape(len(x), -1)

        # By Bernstein's inequality, the Poisson weights beyond `half_width` are by themselves less
        # than the term for a count of 1.
        depth = np.fmin(2 * NEGLIGIBLE + np.abs(log_term(np.ones_like(x))), 1e15)
        half_width = ncp / 2 + np.sqrt(ncp * depth) + depth
        low, high = around_peak(log_term, np.zeros_like(x), half_width, _COUNTS)
        step = np.ceil((high - low + 1) / _COUNTS)  # In a wide peak, one term stands for several.
        terms = log_term(np.floor(low) + step * np.arange(_COUNTS + 1))
        return scipy.special.logsumexp(terms + np.log(step), axis=1)

    return in_batches(of_rows, x, *parameters)


def _t_log_density(x: Any, df: Any, ncp: Any) -> Any:
    def log_given(s: Any, x: Any, ncp: Any) -> Any:
        return np.log(s) + NORMAL.log_density(x * s, ncp, 1)

    return over_sigma(log_given, df, abs(ncp), x, ncp)


def _t_log_tail(x: Any, upper: bool, df: Any, ncp: Any) -> Any:
    return over_sigma(lambda s, x, ncp: NORMAL.far_tail(x * s, upper, ncp, 1), df, abs(ncp), x, ncp)


def _family(central: Distribution, log_density: Any, log_tail: Any, library: Any) -> Distribution:
    """`library` gets the name of a method of scipy.stats, such as "cdf", and its arguments."""
    least = _SMALL_T if central is T else _SMALL

    def quick(method: str, *given: Any) -> Any:
        is_ordinary = reduce(np.maximum, map(abs, given)) < _LARGE
        return patched(np.float64(np.nan), is_ordinary, partial(library, method), *given)

    def density(*given: Any) -> Any:
        found = quick("pdf", *given)
        return np.where((found > least) & (found < np.inf), found, np.nan)[()]

    def summed(*given: Any) -> Any:
        return np.exp(log_tail(*given).clip(max=0))

    def tail(x: Any, upper: bool, *parameters: Any) -> Any:
        found = quick("sf" if upper else "cdf", x, *parameters)
        return patched(found, ~(found > least), summed, x, upper, *parameters)

    def inverse(p: Any, upper: bool, *parameters: Any) -> Any:
        x = patched(np.nan, p > least, partial(quick, "isf" if upper else "ppf"), p, *parameters)
        holds = abs(quick("sf" if upper else "cdf", x, *parameters) / p - 1) < _AGREEMENT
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
        exact_density=density,
    )


def _mixture(central: Distribution, shifted: Callable[..., Any], library: Any) -> Distribution:
    """`shifted` gives, for a count, the factor on the point and the central parameters."""

    def log_density(x: Any, count: Any, *others: Any) -> Any:
        factor, *parameters = shifted(count, *others)
        return central.log_density(x * factor, *parameters) + np.log(factor)

    def log_tail(x: Any, upper: bool, *parameters: Any) -> Any:
        def for_count(x: Any, count: Any, *others: Any) -> Any:
            factor, *own = shifted(count, *others)
            return central.log_tail(x * factor, upper, *own)

        return _poisson_mixture(for_count, x, *parameters)

    return _family(central, partial(_poisson_mixture, log_density), log_tail, library)


def _of_scipy(name: str, method: str, x: Any, *parameters: Any) -> Any:
    """SciPy's value, or NaN if it gives up or if ncp is 0, where its upper tail of F is wrong."""
    function = getattr(getattr(scipy.stats, name), method)
    with suppress(OverflowError), warnings.catch_warnings(action="ignore"):
        return np.where(parameters[-1] != 0, function(x, *parameters), np.nan)[()]
    return np.float64(np.nan)


def _f_of_scipy(method: str, x: Any, df1: Any, df2: Any, ncp: Any) -> Any:
    """SciPy's density loses a digit for each power of 10 in x df1 / df2."""
    is_far = (x * df1 / df2 > 1000) & (method == "pdf")
    return np.where(is_far, np.nan, _of_scipy("ncf", method, x, df1, df2, ncp))[()]


def _beta_of_f(method: str, x: Any, a: Any, b: Any, ncp: Any) -> Any:
    """If x is beta, then b / a times its odds is F."""
    if method in ("ppf", "isf"):
        return 1 / (1 + b / a / _f_of_scipy(method, x, 2 * a, 2 * b, ncp))
    found = _f_of_scipy(method, b / a * x / (1 - x), 2 * a, 2 * b, ncp)
    return found * b / a / (1 - x) ** 2 if method == "pdf" else found


# The noncentral form of each family, used unless ncp is 0. Its last parameter is ncp.
NONCENTRAL = {
    T: _family(T, _t_log_density, _t_log_tail, partial(_of_scipy, "nct")),
    CHI_SQUARED: _mixture(CHI_SQUARED, lambda k, df: (1, df + 2 * k), partial(_of_scipy, "ncx2")),
    F: _mixture(F, lambda k, df1, df2: (df1 / (df1 + 2 * k), df1 + 2 * k, df2), _f_of_scipy),
    BETA: _mixture(BETA, lambda k, a, b: (1, a + k, b), _beta_of_f),
}


def in_force(family: Distribution, parameters: list[Any]) -> tuple[Distribution, list[Any]]:
    """The family that an ncp calls for, and the parameters that it takes."""
    if (noncentral := NONCENTRAL.get(family)) is None:
        return family, parameters
    return (noncentral, parameters) if np.any(parameters[-1]) else (family, parameters[:-1])
